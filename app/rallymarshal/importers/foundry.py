"""Reads Foundry VTT's RollTable JSON, and converts its markup to plain text."""

import re
from html.parser import HTMLParser

import msgspec
from msgspec import Struct

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import clean_text
from rallymarshal.importers.mapping import SourceMapping
from rallymarshal.importers.questions import Answers, NumberedRow
from rallymarshal.importers.sources import Diagnostics
from rallymarshal.importers.table_rows import MAX_ROWS, RawTable, TableRow

_LABEL = r"(?:\{([^{}]{0,200})\})?"
_LINK = re.compile(rf"[@&]\w{{1,20}}\[([^\[\]]{{0,200}})\]{_LABEL}")
_INLINE_ROLL = re.compile(rf"\[\[(?:/\w+ )?(.{{1,200}}?)(?:#[^\]]*)?\]\](?!\]){_LABEL}")
_INLINE_TAGS = frozenset({"a", "b", "i", "u", "s", "em", "strong", "span", "sub", "sup", "code"})


class _Result(Struct):
    range: list[int | None] | None = None
    weight: int | None = None
    text: str | None = None
    name: str | None = None
    description: str | None = None


class _RollTable(Struct):
    results: list[_Result]
    name: str | None = None
    formula: str | None = None
    description: str | None = None


class _TextExtractor(HTMLParser):
    """Collects the text outside `<section class="secret">`, which only a game master may see."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self.has_secret = "", False
        self._secret_tag, self._secret_depth = "", 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._secret_depth:
            self._secret_depth += tag == self._secret_tag
        elif {*(dict(attrs).get("class") or "").split()} & {"secret", "revealed"} == {"secret"}:
            self._secret_tag, self._secret_depth, self.has_secret = tag, 1, True
        self.text += " " * (tag not in _INLINE_TAGS)

    def handle_endtag(self, tag: str) -> None:
        self._secret_depth -= self._secret_depth > 0 and tag == self._secret_tag
        self.text += " " * (tag not in _INLINE_TAGS)

    def handle_data(self, data: str) -> None:
        self.text += "" if self._secret_depth else data


def parse_foundry_table(text: str, answers: Answers, diagnostics: Diagnostics) -> RawTable:
    try:
        table = msgspec.json.decode(text, type=_RollTable, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValidationError(f"The JSON isn't a single Foundry VTT RollTable: {error}.") from error
    rows, incomplete_rows = [], []
    for number, result in enumerate(table.results[: MAX_ROWS + 1], 1):
        markups = result.text, result.name, result.description
        texts = [_convert_markup(markup, number, diagnostics) for markup in markups if markup]
        label, *rest = dict.fromkeys(filter(None, texts)) or ["(blank)"]
        bounds = [bound for bound in result.range or () if bound is not None]
        if bounds and None in (result.range or ()):
            incomplete_rows.append(number)
        rolls = (bounds[0], bounds[-1]) if bounds else None
        rows.append(TableRow(number, label, "\n".join(rest), rolls, max(result.weight or 1, 1)))
    lines: list[NumberedRow] = [(row.row, [row.text]) for row in rows]
    mapping = SourceMapping.from_lines(lines, answers, diagnostics)
    for number in incomplete_rows:
        mapping.resolve_row(
            number, None, "The range has only one bound, so it is read as one roll."
        )
    has_ranges = any(row.rolls for row in rows)
    rows = [
        row
        for row in rows
        if mapping.resolve_row(row.row, bool(row.rolls) or not has_ranges, "its range is empty.")
    ]
    formula = (table.formula or "").strip()
    if re.fullmatch(r"\(?(?:1?d6\*10|10\*1?d6)\)?\+1?d6", formula.replace(" ", "")):
        formula = "d66"
    description = _convert_markup(table.description or "", 0, diagnostics)
    return RawTable(rows, table.name or "", formula, description)


def _convert_markup(markup: str, row: int, diagnostics: Diagnostics) -> str:
    extractor = _TextExtractor()
    extractor.feed(clean_text(markup))
    extractor.close()
    if extractor.has_secret:
        diagnostics.add_note(row, "A secret section is left out, since a roll can be public.")
    text = _LINK.sub(lambda match: match[2] or match[1].rpartition(".")[2], extractor.text)
    return " ".join(_INLINE_ROLL.sub(lambda match: match[2] or match[1], text).split())
