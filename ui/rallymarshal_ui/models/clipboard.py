"""Formats a table as tab-separated values, so that a spreadsheet parses its numbers."""

import re
from collections.abc import Sequence

from rallymarshal.core.text import escape_formula
from rallymarshal_ui.models.cells import Cell, Column, Row

_NUMBER_PATTERN = re.compile(
    r"([+−-]?)\$?((?:[1-9]\d{0,2}(?:,\d{3})+|0|[1-9]\d*)(?:\.\d+)?%?)(?: mph)?"
)
_TIME_PATTERN = re.compile(r"([+−-]?)(?:(\d+):)?(\d{1,2}):(\d\d\.\d)")


def format_tsv(columns: Sequence[Column], rows: Sequence[Row]) -> str:
    """Return the header and rows as TSV. The notes of numeric cells get a separate column."""
    lines: list[list[str]] = [[] for _ in range(len(rows) + 1)]
    for index, column in enumerate(columns):
        cells = [row.cells[index] for row in rows]
        has_note_column = any(cell.note and _format_number(cell) for cell in cells)
        output_columns = [
            [
                _escape_text(column.title),
                *(_format_number(c) or _format_text_cell(c, has_note_column) for c in cells),
            ]
        ]
        if has_note_column:
            notes = (Cell(cell.note) for cell in cells)
            output_columns.append(
                [
                    _escape_text(f"{column.title} note"),
                    *(_format_number(n) or _format_text_cell(n) for n in notes),
                ]
            )
        for line, *texts in zip(lines, *output_columns, strict=True):
            line += texts
    return "\n".join("\t".join(line) for line in lines)


def _format_number(cell: Cell) -> str:
    if cell.plate:
        return ""
    if match := _NUMBER_PATTERN.fullmatch(cell.text):
        digits = match[2].replace(",", "")
    elif match := _TIME_PATTERN.fullmatch(cell.text):
        # Always include the hours, because some spreadsheets parse M:SS as H:MM.
        digits = f"{match[2] or 0}:{match[3]:0>2}:{match[4]}"
    else:
        return ""
    return digits if match[1] in ("", "+") else f"-{digits}"


def _format_text_cell(cell: Cell, has_note_column: bool = False) -> str:
    text = cell.text if has_note_column else cell.plain_text
    return "" if text == "–" else _escape_text(text)


def _escape_text(text: str) -> str:
    text = escape_formula(" ".join(text.split()))
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text
