"""A random table's rows as a source states them, and the grammar of rolls, weights and dice."""

import re
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from itertools import pairwise

from msgspec import Struct

from rallymarshal.core.errors import ValidationError
from rallymarshal.importers.mapping import SourceMapping
from rallymarshal.importers.questions import CellValue
from rallymarshal.importers.table_reader import format_cell_value
from rallymarshal.importers.value_parsers import parse_decimal
from rallymarshal.importers.vocabulary import get_pattern

MAX_ROWS = 2000
UNBOUNDED = 10**6

_TERM = r"\d{0,2}d(?:\d{1,5}|%)"
DICE = rf"{_TERM}(?:[kd][hl]?\d*\b)?(?: ?[-+*x×/] ?(?:{_TERM}|\d{{1,4}}(?!\d)))*"
"""Also matches formulas that Dice can't roll, so that none is read as its first term."""

_RANGE_WORD = get_pattern("table", "range")
_SPAN = rf"-?\d{{1,5}}(?:(?: ?- ?| {_RANGE_WORD} | ?\.\.\.? ?| ?~ ?)-?\d{{1,5}}(?![\dd]))?"
_LIST_SEPARATOR = r",? (?:or|and|&) |, ?|/"
_BELOW, _ABOVE = get_pattern("table", "below"), get_pattern("table", "above")
_OR_LESS = rf" (?:or|and) {get_pattern('table', 'or_less')}"
_OR_MORE = rf" ?\+| (?:or|and) {get_pattern('table', 'or_more')}"
ROLLS = (
    rf"(?:(?:{_BELOW}|{_ABOVE}) ?-?\d{{1,5}}"
    rf"|{_SPAN}(?:(?:{_LIST_SEPARATOR}){_SPAN}){{0,20}}(?:{_OR_LESS}|{_OR_MORE})?)"
)
_PLAIN_RANGE = re.compile(r"(0?[1-9]\d{0,3})(?:-(0?[1-9]\d{0,3}))?")
_MARKUP_CHARACTER = re.compile("[*_`−‑‒–—]|--")
_NUMBER_WORDS = {"one": "1", "a": "1", "two": "2", "three": "3", "four": "4"}


class TableRow(Struct):
    row: int
    text: str
    description: str = ""
    rolls: tuple[int, int] | None = None
    weight: int | Fraction = 1


@dataclass
class RawTable:
    rows: list[TableRow]
    name: str = ""
    dice: str = ""
    description: str = ""


def check_restarts(mapping: SourceMapping, rows: list[TableRow]) -> None:
    """Ask about each row that starts at the first row's roll, as a second or nested table does."""
    starts = [(row, row.rolls[0]) for row in rows if row.rolls]
    for row, start in starts[1:]:
        if start == starts[0][1]:
            reason = f"The rolls start again at “{row.text[:40]}”, which may begin another table."
            mapping.resolve_row(row.row, None, reason)


def strip_markup(value: CellValue) -> str:
    """Return value without Markdown emphasis, and with typeset dashes before digits as `-`."""
    if not _MARKUP_CHARACTER.search(text := format_cell_value(value)):
        return text
    text = re.sub(r"(\*\*|__|`|(?<!\w)[*_])(?=\S)(.{1,300}?)\1", r"\2", text)
    return re.sub(r"[−‑‒–](?=\d)|(?<=\d)(?:--|—)(?=\d)|(?<=\d )[−–](?= \d+\b)", "-", text)


def find_dice(text: str) -> re.Match[str] | None:
    """Find dice in a title, written as `2d6` or as `two dice`. The match's string is normalized."""
    text = re.sub(
        r"(?i)\b(\d|one|a|two|three|four) (?:six-sided |(d\d+)s?\b|(?=di[ec]))(?:dice|die)?",
        lambda match: _NUMBER_WORDS.get(match[1].lower(), match[1]) + (match[2] or "d6"),
        text[:300],
    )
    return re.search(rf"(?i)(?<!\w){DICE}(?!\w)", text)


def parse_rolls(value: CellValue) -> tuple[int, int]:
    """Return the lowest and the highest roll of `3-5`, `1, 2`, `≤4` or `10+`."""
    if isinstance(value, str) and (match := _PLAIN_RANGE.fullmatch(value)):
        return int(match[1]), int(match[2] or match[1])
    if isinstance(value, date):
        raise ValidationError("The spreadsheet has turned this range into a date. Type it as text.")
    if not re.fullmatch(ROLLS, text := strip_markup(value).casefold().rstrip(".:")):
        raise ValidationError(f"“{text[:40]}” isn't a roll or a range such as 3-5.")
    spans = []
    for span in re.findall(_SPAN, text):
        bounds = re.findall(r"(?:(?<!\d)(?<!\d )-)?\d+", span)
        high = 10 ** len(bounds[-1]) if re.fullmatch("00+", bounds[-1]) else int(bounds[-1])
        spans.append((int(bounds[0]) if len(bounds) > 1 else high, high))
    if any(low != previous + 1 for (_, previous), (low, _) in pairwise(spans)):
        raise ValidationError(f"The rolls “{text[:40]}” aren't consecutive. Give each its own row.")
    low, high = spans[0][0], spans[-1][1]
    is_strict = not re.match("[≤≥]|.=|up to", text)
    if re.match(_BELOW, text):
        return -UNBOUNDED, high - is_strict
    if re.match(_ABOVE, text):
        return low + is_strict, UNBOUNDED
    is_open_below, is_open_above = re.search(_OR_LESS, text), re.search(_OR_MORE, text)
    return -UNBOUNDED if is_open_below else low, UNBOUNDED if is_open_above else high


def parse_weight(value: CellValue) -> int | Fraction:
    """Return an int for a count, and a Fraction for a chance such as `25%`, `1/4` or `1 in 4`."""
    text = strip_markup(value)
    if match := re.fullmatch(r"(\d{1,5}) ?(?:/|in) ?([1-9]\d{0,4})", text):
        weight = Fraction(int(match[1]), int(match[2]))
    else:
        weight = Fraction(parse_decimal(text.removesuffix("%"))) / (100 if "%" in text else 1)
    if weight <= 0:
        raise ValidationError(f"The weight must be more than 0, not {text[:40]}.")
    return int(weight) if weight.denominator == 1 else weight
