"""Renders tables as CSV and XLSX. Numbers stay numeric, and text never becomes a formula."""

import csv
import io
from collections.abc import Sequence
from datetime import datetime

lazy import xlsxwriter

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Unit
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.core.text import escape_formula
from rallymarshal.core.times import HOUR
from rallymarshal.exporters.document import Amount, Table, format_value, to_raw_value

_MAX_ROWS = 1_048_575
_WIDTH_SAMPLE_ROWS = 200


def render_csv(table: Table) -> bytes:
    """Return UTF-8 CSV with times in seconds. Excel needs the byte-order mark to detect UTF-8."""
    titles = []
    for column, title in enumerate(table.columns):
        cells = [row[column] for row in table.rows if row[column] is not None]
        is_time_column = cells and all(isinstance(c, Amount) and c.unit is Unit.TIME for c in cells)
        titles.append(f"{title} (seconds)" if is_time_column else title)
    writer = csv.writer(buffer := io.StringIO())
    for row in (titles, *table.rows):
        writer.writerow(
            escape_formula(cell) if isinstance(cell, str) else cell
            for cell in map(to_raw_value, row)
        )
    return buffer.getvalue().encode("utf-8-sig")


def render_xlsx(tables: Sequence[Table], progress: ProgressCallback) -> bytes:
    """Return a workbook with one sheet for each table, named by its title."""
    if oversized := next((table for table in tables if len(table.rows) > _MAX_ROWS), None):
        raise ValidationError(
            f"{oversized.title} exceeds the XLSX limit of {_MAX_ROWS:,} rows. Export it as CSV."
        )
    # Excel shows a negative time only under the 1904 calendar.
    workbook = xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True, "date_1904": True})
    # A fixed timestamp makes the output deterministic.
    workbook.set_properties({"created": datetime(2000, 1, 1)})
    header_format = workbook.add_format({"bold": True, "bottom": 1, "bg_color": "#f1f3f7"})
    time_format = workbook.add_format({"num_format": "[h]:mm:ss.0"})
    money_format = workbook.add_format({"num_format": '"$"#,##0'})
    completed_count, total = 0, sum(len(table.rows) for table in tables)
    for table in tables:
        sheet = workbook.add_worksheet(table.title)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table.rows), len(table.columns) - 1)
        for column, title in enumerate(table.columns):
            max_width = max(
                (len(format_value(row[column])) for row in table.rows[:_WIDTH_SAMPLE_ROWS]),
                default=0,
            )
            sheet.set_column(column, column, min(max(max_width, len(title)) + 4, 50))
            sheet.write_string(0, column, title, header_format)
        for row_index, row in enumerate(table.rows, 1):
            progress(completed_count := completed_count + 1, total + 1)
            for column, value in enumerate(row):
                if isinstance(value, Amount) and value.unit is Unit.TIME:
                    sheet.write_number(row_index, column, value.value / (24 * HOUR), time_format)
                elif isinstance(value, Amount):
                    sheet.write_number(row_index, column, value.value, money_format)
                elif isinstance(value, int | float):
                    sheet.write_number(row_index, column, value)
                elif (text := format_value(value)).startswith("<r>") and text.endswith("</r>"):
                    # write_string would treat text as rich-text XML and not escape it.
                    sheet.write_rich_string(row_index, column, text[0], text[1], text[2:])
                elif text:
                    sheet.write_string(row_index, column, text)
    workbook.close()
    return buffer.getvalue()
