"""Loads XLSX and ODS, after checking limits: a few bytes can describe billions of cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any
from xml.parsers import expat

lazy import python_calamine as calamine

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.core.text import join_names
from rallymarshal.importers.sources import Diagnostics, ImportSource
from rallymarshal.importers.workbook_text import TextCounter

type Sheets = dict[str, Sequence[Sequence[Any]]]
type ErrorCells = dict[tuple[str, int, int], str]
"""The displayed error of ODS formula cells, by sheet name and 1-based row and column."""

MAX_UNCOMPRESSED_BYTES = 60_000_000
MAX_ROWS = 110_000
MAX_COLUMNS = 500
MAX_CELLS = 2_000_000
MAX_TEXT_LENGTH = 60_000_000

ERROR_CELL = re.compile(r"#(?:[A-Z][A-Z/0_]{1,14}[!?]|N/A|NV|GETTING_DATA|#{2,})|Err:\d{3}")

_CELL_REFERENCE = re.compile(r"([A-Za-z]{1,7})(\d{1,12})")
_CHUNK_SIZE = 1 << 18


def check_sheet_size(row_count: int, column_count: int, extra_cells: int = 0) -> None:
    if (
        row_count > MAX_ROWS
        or column_count > MAX_COLUMNS
        or row_count * column_count + extra_cells > MAX_CELLS
    ):
        raise ValidationError(
            f"The sheet is over the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS} columns "
            f"or {MAX_CELLS:,} cells."
        )


def check_text_length(text_length: int) -> None:
    if text_length > MAX_TEXT_LENGTH:
        raise ValidationError(
            f"The workbook's cells expand to over the limit of {MAX_TEXT_LENGTH:,} characters."
        )


def load_sheets(
    source: ImportSource, diagnostics: Diagnostics, progress: ProgressCallback
) -> Sheets:
    """Return rows by sheet name: only source.sheet if it is set, or else the visible sheets."""
    sheets, hidden_names = _load_all_sheets(source, progress)
    diagnostics.sheet_names = list(sheets)
    sheet_name = source.sheet.casefold()
    if sheet_name and sheet_name not in map(str.casefold, sheets):
        raise ValidationError(
            f"{source.title} has no sheet “{source.sheet}”, only {join_names(sheets)}."
        )
    return {
        name: rows
        for name, rows in sheets.items()
        if (name.casefold() == sheet_name if sheet_name else name not in hidden_names)
    }


def _load_all_sheets(source: ImportSource, progress: ProgressCallback) -> tuple[Sheets, set[str]]:
    """Return every worksheet, and the names of the hidden ones."""
    try:
        error_cells = _scan_workbook(source, progress)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        sheets: Sheets = {}
        cell_count = text_length = 0
        for sheet in workbook.sheets_metadata:
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                loaded_sheet = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                sheets[sheet.name] = rows = [
                    [cell.value if isinstance(cell, calamine.CellError) else cell for cell in row]
                    for row in loaded_sheet.to_python(skip_empty_area=False, preserve_errors=True)
                ]
                # OpenOffice stores an error as the value 0, and only its text shows the error.
                for (name, row, column), text in error_cells.items():
                    if name == sheet.name and 0 < row <= len(rows) and 0 < column <= len(rows[0]):
                        rows[row - 1][column - 1] = text
                # Sheets can share an archive member, which _scan_workbook counts once.
                cell_count += sum(map(len, rows))
                text_length += sum(
                    len(cell) for row in rows for cell in row if isinstance(cell, str)
                )
                check_sheet_size(0, 0, cell_count)
                check_text_length(text_length)
        visible = calamine.SheetVisibleEnum.Visible
        return sheets, {s.name for s in workbook.sheets_metadata if s.visible != visible}
    except (
        *(calamine.CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError),
        *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
    ) as error:
        raise ValidationError(f"{source.title} isn't a valid XLSX or ODS file: {error}.") from error


def _scan_workbook(source: ImportSource, progress: ProgressCallback) -> ErrorCells:
    """Return the ODS error cells. Raise ValidationError if source is over a limit."""
    error_cells: ErrorCells = {}
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        total_bytes = sum(member.file_size for member in archive.infolist())
        bytes_read = cell_count = 0
        if total_bytes > MAX_UNCOMPRESSED_BYTES:
            raise ValidationError(
                f"{source.title} unpacks to over {MAX_UNCOMPRESSED_BYTES // 1_000_000} MB."
            )
        if "xl/workbook.bin" in map(str.lower, archive.namelist()):
            raise ValidationError(
                f"{source.title} is a binary workbook. Save it as XLSX, ODS or CSV."
            )
        text_counter = TextCounter()
        for member in archive.infolist():
            # Reading to the end also detects a member whose declared file_size is false.
            with archive.open(member) as file:
                content = b"".join(iter(partial(file.read, _CHUNK_SIZE), b""))
            # An XLSX worksheet can have any member name, so it is recognized by its content.
            has_cells = b"sheetData" in content or member.filename.lower().endswith(
                ("content.xml", "sharedstrings.xml")
            )
            parser, cell_counter = _create_parser(cell_count, text_counter)
            for offset in range(0, len(content), _CHUNK_SIZE):
                chunk = content[offset : offset + _CHUNK_SIZE]
                if has_cells:
                    parser.Parse(chunk)
                progress(bytes_read := bytes_read + len(chunk), total_bytes)
            cell_count = cell_counter.cell_count
            error_cells |= cell_counter.error_cells
        check_text_length(text_counter.compute_total_length())
    return error_cells


def _create_parser(
    cell_count: int, text_counter: TextCounter
) -> tuple[expat.XMLParserType, _CellCounter]:
    parser, cell_counter = expat.ParserCreate(), _CellCounter(cell_count)

    def start_element(tag: str, attributes: dict[str, str]) -> None:
        cell_counter.start_element(tag, attributes)
        text_counter.start_element(tag, attributes)

    def add_text(text: str) -> None:
        cell_counter.add_text(text)
        text_counter.add_text(text)

    parser.buffer_text = True
    parser.StartElementHandler = start_element
    parser.EndElementHandler = text_counter.end_element
    parser.CharacterDataHandler = add_text
    parser.StartDoctypeDeclHandler = _reject_doctype
    return parser, cell_counter


def _reject_doctype(*_: object) -> None:
    raise ValueError("it has a DOCTYPE declaration")


class _CellCounter:
    """Counts the cells in the bounding range of each sheet's filled cells, from XML events."""

    def __init__(self, previous_cell_count: int) -> None:
        self._previous_cell_count = previous_cell_count
        self._row = self._column = self._row_count = self._column_count = 0
        self._sheet_name, self._is_formula = "", False
        self.error_cells: ErrorCells = {}

    @property
    def cell_count(self) -> int:
        return self._previous_cell_count + self._row_count * self._column_count

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._column += 1
                if reference := _CELL_REFERENCE.fullmatch(attributes.get("r", "")):
                    self._row, self._column = int(reference[2]), 0
                    for letter in reference[1].upper():
                        self._column = self._column * 26 + ord(letter) - 64
            case "v" | "is":
                self._record_filled_cell()
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "table":
                self._sheet_name = attributes.get("table:name", "")
                self._previous_cell_count = self.cell_count
                self._row = self._row_count = self._column_count = 0
            case "table-row":
                self._row += int(attributes.get("table:number-rows-repeated", 1))
                self._column = 0
            case "table-cell" | "covered-table-cell":
                self._column += int(attributes.get("table:number-columns-repeated", 1))
                self._is_formula = "table:formula" in attributes
                if any("value" in name or "formula" in name for name in attributes):
                    self._record_filled_cell()

    def add_text(self, text: str) -> None:
        if self._is_formula and ERROR_CELL.fullmatch(text) and not text.startswith("##"):
            self.error_cells[self._sheet_name, self._row, self._column] = text

    def _record_filled_cell(self) -> None:
        self._row_count, self._column_count = (
            max(self._row_count, self._row),
            max(self._column_count, self._column),
        )
        check_sheet_size(self._row_count, self._column_count, self._previous_cell_count)
