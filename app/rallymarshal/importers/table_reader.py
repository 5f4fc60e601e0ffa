"""Reads rows from CSV, TSV, XLSX or ODS, and locates the header below any title rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from operator import itemgetter

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.importers import workbooks
from rallymarshal.importers.questions import CellValue, NumberedRow, Question
from rallymarshal.importers.sources import Diagnostics, ImportSource

SEPARATORS = "\t;,|"
_HEADER_SEARCH_ROWS = 60
_EXPORT_SHEET_NAMES = {"All standings", "Ledger"}
"""Identify an exported campaign, whose other sheets only restate the one that is read."""
_DECIMAL = re.compile(r"-?\d{1,9},\d{1,2}")
_INVISIBLE_CHARACTER = re.compile("[\ufeff\u200b\u2060\u00ad]")


@dataclass(frozen=True)
class ParsedSheet:
    header_row: int
    titles: list[str]
    rows: list[NumberedRow]
    """The rows below the header, padded to len(titles) cells."""
    decimal_comma: bool = False
    title_rows: Sequence[NumberedRow] = ()
    """The rows above the header."""


@lru_cache(maxsize=1024)
def normalize_title(title: str) -> str:
    """Return a key that is equal for `Top speed (mph)` and `TOP_SPEED mph`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", title).casefold()))


def format_cell_value(value: CellValue) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return " ".join(str(value).split())


def _score_unknown_header(keys: list[str]) -> int:
    """Rate a row by its count of words, for a sheet whose titles no importer recognizes."""
    word_count = sum(key[:1].isalpha() for key in keys)
    return word_count if word_count > 1 else 0


def parse_delimited_text(text: str, separator: str) -> Iterator[NumberedRow]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    row_number = 1
    try:
        for cells in reader:
            workbooks.check_sheet_size(row_number, 0)
            if line := _clean_cells(cells):
                yield row_number, line
            row_number = reader.line_num + 1
    except csv.Error as error:
        raise ValidationError(
            f"Row {row_number} can't be read. Is a quotation mark left open?"
        ) from error


def iterate_sheet_rows(rows: Sequence[Sequence[CellValue]]) -> Iterator[NumberedRow]:
    return (
        (row_number, line)
        for row_number, cells in enumerate(rows, 1)
        if (line := _clean_cells(cells))
    )


def find_sheet(
    source: ImportSource,
    score_header: Callable[[list[str]], int],
    diagnostics: Diagnostics,
    progress: ProgressCallback,
    *,
    allow_unknown_titles: bool = False,
) -> ParsedSheet | None:
    """Return the rows below the header that score_header rates highest, or None if all rate 0.

    The first rows of every sheet of a workbook are tried, or of a text with each of SEPARATORS.
    With allow_unknown_titles, the row with the most words is the fallback.
    """
    readers: dict[str, Callable[[], Iterator[NumberedRow]]]
    if source.is_workbook:
        sheets = workbooks.load_sheets(source, diagnostics, progress)
        readers = {name: partial(iterate_sheet_rows, rows) for name, rows in sheets.items()}
    else:
        text = source.decode_text()
        readers = {
            separator: partial(parse_delimited_text, text, separator) for separator in SEPARATORS
        }
    candidates = [
        ([normalize_title(format_cell_value(cell)) for cell in cells], name, row_number)
        for name, lines in readers.items()
        for row_number, cells in _read_first_rows(lines())
    ]
    scores = [(score_header(keys), keys, name, row) for keys, name, row in candidates]
    if allow_unknown_titles and not any(score for score, *_ in scores):
        scores = [(_score_unknown_header(keys), keys, name, row) for keys, name, row in candidates]
    score, keys, reader_name, header_row = max(scores, key=itemgetter(0), default=(0, [], "", 0))
    if not score:
        return None
    if source.is_workbook and len(readers) > 1:
        # Another sheet may hold more data if its header rates nearly as high, or adds a column.
        other_names = (
            name
            for other_score, other_keys, name, _ in scores
            if name != reader_name and other_score
            if 3 * other_score > 2 * score or score_header(keys + other_keys) > score
        )
        if (other_name := next(other_names, "")) and _EXPORT_SHEET_NAMES - readers.keys():
            text = f"Only one sheet is read, but “{reader_name}” and “{other_name}” both have data."
            question = Question("sheet", reader_name)
            diagnostics.add_error(0, f"{text} Choose the sheet.", question)
        else:
            diagnostics.add_note(
                0, f"Read from the sheet “{reader_name}”. To read another, use Sheet or --sheet."
            )
    all_rows = list(readers[reader_name]())
    title_rows = [line for line in all_rows if line[0] < header_row]
    (_, header), *data_rows = all_rows[len(title_rows) :]
    titles = [format_cell_value(cell) for cell in header]
    if reader_name != ",":  # There, an extra cell comes from an unquoted comma.
        titles += [""] * (max((len(cells) for _, cells in data_rows), default=0) - len(titles))
    workbooks.check_sheet_size(len(data_rows), len(titles))
    lines = []
    for row_number, cells in data_rows:
        if cells == header or _is_separator_row(cells):
            continue
        if len(cells) > len(titles) and source.answers.rows.get(row_number, True):
            diagnostics.add_error(
                row_number,
                "This row has more cells than the header. Quote any cell that has a comma.",
            )
        lines.append((row_number, (cells + [""] * len(titles))[: len(titles)]))
    # Pasted cells are tab-separated in every locale, so only the values reveal a decimal comma.
    all_cells = (cell for _, cells in lines for cell in cells)
    has_decimal_comma = reader_name == ";" or any(
        isinstance(c, str) and _DECIMAL.fullmatch(c) for c in all_cells
    )
    return ParsedSheet(header_row, titles, lines, has_decimal_comma, title_rows)


def _read_first_rows(lines: Iterator[NumberedRow]) -> list[NumberedRow]:
    """Stop at a parse error: with the wrong separator, a quotation mark may never close."""
    first_rows: list[NumberedRow] = []
    try:
        first_rows.extend(islice(lines, _HEADER_SEARCH_ROWS))
    except ValidationError:
        return first_rows
    return first_rows


def _is_separator_row(cells: Sequence[CellValue]) -> bool:
    """Return whether cells are a comment or the `|---|---|` below a Markdown header."""
    first = format_cell_value(cells[0])
    if len(cells) == 1 and first.startswith("# "):
        return True
    return all(isinstance(c, str) and not c.strip("-=: ") for c in cells) and "--" in str(cells)


def _clean_cells(cells: Sequence[CellValue]) -> list[CellValue]:
    """Strip whitespace, trailing empty cells and the apostrophe that escapes a formula."""
    line = [
        _INVISIBLE_CHARACTER.sub("", cell).strip() if isinstance(cell, str) else cell
        for cell in cells
    ]
    while line and line[-1] == "":
        line.pop()
    workbooks.check_sheet_size(0, len(line))
    return [
        c[1:] if isinstance(c, str) and c.startswith(("'-", "'=", "'+", "'@")) else c for c in line
    ]
