"""Parses a random table that has no header row: one result a line, with or without rolls."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, zip_longest

from msgspec import Struct

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import clean_text
from rallymarshal.importers import table_reader
from rallymarshal.importers.mapping import SourceMapping
from rallymarshal.importers.questions import NumberedRow
from rallymarshal.importers.table_rows import (
    DICE,
    ROLLS,
    RawTable,
    TableRow,
    check_restarts,
    find_dice,
    parse_rolls,
    parse_weight,
    strip_markup,
)
from rallymarshal.importers.vocabulary import get_pattern

_PERCENT = r"\d{1,3}(?:\.\d{1,2})? ?%"
_ODDS = rf"(?P<odds>{_PERCENT}|{ROLLS})"
_MARK = r" ?(?:[-=]+>|[:)\]|=→]+|\.(?!\d)|,(?= [^\W\d])|[-–—]+(?= |[^\W\d])) ?"
_LEADING_ODDS = re.compile(
    rf"(?:(?:on an?|rolls?(?: of)?) |[(\[#])?{_ODDS}(?:(?P<mark>(?:{_MARK})+)| |$)(?P<text>.*)",
    re.I,
)
_TRAILING_ODDS = re.compile(
    rf"(?P<text>.+?)(?P<mark> ?[(\[:,;] ?| [-–—] | ?\.{{2,}} ?| ){_ODDS}[)\]]?"
)
_POSSIBLE_ODDS = re.compile(
    r"^\W*(?:\w+ )?\d+(?: ?[-%+/,] ?\d|\W*[-:%+)])|\d-\d|(?:\d ?%|[x×,;:(] ?\d+)\W*$"
    r"|^\d+[x×] |^(?:otherwise|else|any other|doubles|odds?|evens?)\b ?[-:–]",
    re.I,
)
_FREQUENCY = rf"(?:\w+ (?:as )?)?{get_pattern('table', 'frequency')}"
_ODDS_IN_WORDS = re.compile(
    rf"(?:^|[(\[,;:\t–—]| -) ?{_FREQUENCY}\W*(?:$|[)\]])"
    rf"|^\W*{_FREQUENCY}(?:(?: \w+)?:|[)\]]| [-–—])"
    rf"|^#+ {_FREQUENCY}\b",
    re.I,
)
_BLOCK_GAP = re.compile(rf"(?:\t| {{2}})\s*(?={ROLLS}\W)")
_BULLET = re.compile(r"^[-*+•·–] +")
_DICE_IN_WORDS = re.compile(r"(?i)(?:roll )?\d (?:six-sided )?di[ec]")
_NUMBER = re.compile(r"\d+")
_WORD_AND_NUMBER = re.compile(r"[^\W\d]{1,8} (\d{1,5})\b")


class _Line(Struct):
    row: int
    text: str
    description: str
    match: re.Match[str] | None


def split_list(text: str, *, is_csv: bool) -> list[NumberedRow]:
    """Return the lines of text, split into cells if a separator follows most rolls."""
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip(" \t,;")]
    if len(lines) > 1 and re.fullmatch(r"[ |:]*-{2,}[-|: ]*", lines[1][1]) and "|" in lines[0][1]:
        (number, heading), _, *lines = lines  # The heading of a Markdown table is its title.
        cells: list[NumberedRow] = [(n, [*line.strip("| ").split("|")]) for n, line in lines]
        return [(number, [f"# {heading.strip('| ')}"]), *cells]
    if "," not in text or not _has_roll_lists(lines):
        for separator in (separator for separator in table_reader.SEPARATORS if separator in text):
            pattern = re.compile(rf'(?i)[ |"*]*{ROLLS}[ "*]*{re.escape(separator)}')
            match_count = sum(bool(pattern.match(line.replace("–", "-"))) for _, line in lines)
            if 2 * match_count >= len(lines):
                return list(table_reader.parse_delimited_text(text, separator))
        if is_csv:
            rows = table_reader.parse_delimited_text(text, ",")
            return [(n, [", ".join(map(str, cells))]) for n, cells in rows]
    return [(n, [*_BLOCK_GAP.split(line.strip())]) for n, line in lines]


def parse_list(mapping: SourceMapping) -> RawTable:
    """Parse the rows after an optional title (`d20 Weather`) and `###` description."""
    lines = list(_split_lines(mapping.parse_rows(lambda row, cells: (row, cells))))
    has_odds, table = _match_odds(lines), RawTable([])
    is_confirmed = False
    for index, line in enumerate(lines):
        previous = table.rows[-1] if table.rows else None
        if line.match and not _is_wrapped_text(line, previous, lines[index + 1 : index + 6]):
            with mapping.diagnostics.capture_errors(line.row):
                odds = line.match["odds"]
                row = TableRow(line.row, line.match["text"], line.description)
                if "%" in odds:
                    row.weight = parse_weight(odds)
                else:
                    row.rolls = parse_rolls(odds)
                table.rows.append(row)
            continue
        if not previous and _parse_title(table, line, has_odds=has_odds):
            continue
        # A second table has dice in its title. In a plain list, a final number may be a weight.
        is_suspect = re.search(rf"(?i)^\W*{DICE}\b" if has_odds else r"\d\W{0,9}$", line.text)
        if not has_odds:
            is_suspect = is_suspect or _ODDS_IN_WORDS.search(line.text[:300])
        if not is_confirmed and (is_suspect or _POSSIBLE_ODDS.search(line.text[:300])):
            outcome = "part of another row" if has_odds else "one of equally likely results"
            reason = f"“{line.text[:40]}” seems to state odds, but would be read as {outcome}."
            is_confirmed = mapping.resolve_row(line.row, None, reason) and not has_odds
        if previous and not previous.text:
            previous.text, previous.description = line.text, line.description
        elif previous and (has_odds or not line.text):
            mapping.diagnostics.add_note(
                line.row, "This row has no roll, so it is added to the row above."
            )
            texts = previous.description, line.text, line.description
            previous.description = clean_text(" ".join(filter(None, texts)))
        elif has_odds and table.name:
            table.description = f"{table.description} {line.text}".strip()
        elif has_odds:
            table.name = line.text
        else:
            table.rows.append(TableRow(line.row, line.text, line.description))
    if all(row.rolls == (1, 1) for row in table.rows):  # Markdown may number every item `1.`
        for row in table.rows:
            row.rolls = None
    _check_range_words(mapping, table.rows)
    check_restarts(mapping, table.rows)
    return table


def _check_range_words(mapping: SourceMapping, rows: Sequence[TableRow]) -> None:
    """Ask about a row such as `1 do 3 Oil` before a row from 4: `do` may mean `to`."""
    for row, following in zip_longest(rows, rows[1:]):
        if (match := _WORD_AND_NUMBER.match(row.text)) and row.rolls:
            high, next_rolls = int(match[1]), following.rolls if following else None
            is_range_end = high == next_rolls[0] - 1 if next_rolls else row.text[0].islower()
            if is_range_end and row.rolls[1] < high:
                reason = f"“{match[0]}” may be the end of a range. Write {row.rolls[0]}-{high}."
                mapping.resolve_row(row.row, None, reason)


def _has_roll_lists(lines: Sequence[tuple[int, str]]) -> bool:
    """Return whether commas list rolls, as in `1,2 Oil` and `3,4 Ice`, and don't separate cells."""
    texts = [text for _, line in lines if re.match(r"-?\d+[^\ddD]", text := strip_markup(line))]
    odds = [match["odds"] for text in texts if (match := _LEADING_ODDS.fullmatch(text))]
    with suppress(ValidationError):
        if len(odds) == len(texts) and any("," in text for text in odds):
            items = (item for text in odds for item in re.split(", ?(?:or |and )?", text))
            return _is_contiguous(map(parse_rolls, items))
    return False


def _is_contiguous(spans: Iterable[tuple[int, int]]) -> bool:
    return all(low == high + 1 for (_, high), (low, _) in pairwise(sorted(spans)))


def _stack_blocks(rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """Return the side-by-side blocks of rows in sequence, or rows if their rolls don't join up."""
    blocks: dict[int, list[tuple[int, list[str]]]] = {}
    for number, cells in rows:
        starts = [n for n, cell in enumerate(cells) if n == 0 or _LEADING_ODDS.fullmatch(cell)]
        for index, (start, end) in enumerate(pairwise([*starts, len(cells)])):
            blocks.setdefault(index, []).append((number, cells[start:end]))
    merged = [entry for block in blocks.values() for entry in block]
    with suppress(ValidationError):
        matches = (_LEADING_ODDS.fullmatch(cells[0]) for _, cells in merged)
        if len(blocks) > 1 and _is_contiguous(parse_rolls(m["odds"]) for m in matches if m):
            return merged if all(re.search(r"[^\W\d]", "".join(c)) for _, c in merged) else rows
    return rows


def _split_lines(rows: Sequence[NumberedRow]) -> Iterator[_Line]:
    """Yield each row as a line, or as several if the table is printed in side-by-side blocks."""
    texts = [(n, [text for cell in cells if (text := strip_markup(cell))]) for n, cells in rows]
    if any(len(cells) > 1 for _, cells in texts):
        texts = _stack_blocks(texts)
    for number, (first, *rest) in (entry for entry in texts if entry[1]):
        if rest and re.fullmatch(rf"(?i)(?:{_ODDS}|{DICE})[.:]?", first):
            first = f"{first.rstrip('.:')}: {rest.pop(0)}"
        elif rest and re.fullmatch(_ODDS, rest[0]):
            first = f"{first}: {rest.pop(0)}"
        text, _, description = _BULLET.sub("", first).partition("###")
        if text.strip("-=_ ") or description:
            yield _Line(number, text.strip(), " ".join([description, *rest]).strip(), None)


def _match_odds(lines: Sequence[_Line]) -> bool:
    """Set the match of each line that states odds, and return whether the list has any.

    A number, as in `3 bikers`, is a roll only if most numbers are delimited or they ascend.
    """
    for pattern in (_LEADING_ODDS, _TRAILING_ODDS):
        matches = [
            pattern.fullmatch(line.text[: 300 if pattern is _TRAILING_ODDS else None])
            for line in lines
        ]
        found = [match for match in matches if match]
        delimited_count = sum(
            not m["odds"].isdigit()
            or (pattern is _LEADING_ODDS and bool(m["mark"] or not m["text"]))
            for m in found
        )
        numbers = [int(_NUMBER.findall(match["odds"])[0]) for match in found]
        steps = [b - a for a, b in pairwise(numbers) if b]
        is_ascending = (
            len(found) > 1
            and pattern is _LEADING_ODDS
            and (
                (min(steps, default=1) > 0 and 2 * len(found) >= len(lines))
                or (numbers[0] == 1 and {1, 2, 3} <= {*numbers} and 4 * len(found) >= len(lines))
            )
        )
        is_frequent = 2 * len(found) >= len(lines) or (pattern is _LEADING_ODDS and len(found) > 1)
        if is_ascending or (is_frequent and 2 * delimited_count > len(found)):
            for line, match in zip(lines, matches, strict=True):
                is_title = line is lines[0] and pattern is _TRAILING_ODDS and find_dice(line.text)
                line.match = None if is_title or _DICE_IN_WORDS.match(line.text) else match
            return True
    return False


def _is_wrapped_text(line: _Line, previous: TableRow | None, following: Sequence[_Line]) -> bool:
    """Return whether line's number is out of sequence, and the sequence continues without it."""
    match = line.match
    if not (match and previous and previous.rolls) or match["mark"] or not match["odds"].isdigit():
        return False
    expected = previous.rolls[1] + 1
    numbers = [int(_NUMBER.findall(n.match["odds"])[0]) for n in following if n.match]
    if int(match["odds"]) == expected:
        return not previous.text or (expected in numbers[:1] and match["text"][:1].islower())
    return expected in numbers[:2] or (
        not numbers and match["text"][:1].islower() and not previous.text[:1].islower()
    )


def _parse_title(table: RawTable, line: _Line, *, has_odds: bool) -> bool:
    """Store line in table and return True, if it is a title, a heading or a description."""
    text = line.text.lstrip("# ")
    if not table.dice and (dice := find_dice(text)):
        before, after = dice.string[: dice.start()], dice.string[dice.end() :]
        # In a plain list, `2d6 fans` is a result.
        if has_odds or not after.strip(" :)]") or (not before and dice[0][0] in "dD1"):
            name = re.sub(r"(?i)^roll\b", "", before).strip(" :-([") or after.lstrip(" :,-–—)]")
            table.dice, table.name = dice[0], name or table.name
            return True
    if not text:
        table.description = line.description.replace("\\n", "\n")
    elif line.text.startswith("#") or (text.endswith(":") and not has_odds):
        table.name = table.name or text.removesuffix(":")
    else:
        return False
    return True
