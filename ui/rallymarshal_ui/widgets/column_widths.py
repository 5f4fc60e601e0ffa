"""Distributes a table's width. Qt's stretch mode would shrink the name column to zero."""

import re
from collections.abc import Mapping, Sequence

from rallymarshal_ui.models.cells import Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import measure_text

_MIN_NAME_WIDTH, _MIN_COLUMN_WIDTH, _MIN_SHRINKABLE_WIDTH = 108, 34, 100
_MAX_SHRINK_RATIO, _MAX_NAME_SHRINK_RATIO = 0.35, 0.2
_CELL_PADDING, _PLATE_WIDTH = 16, 35
_FIGURE_PATTERN = re.compile(r"\W{0,3}\d[\d\W]{0,24}[a-zA-Z]{0,3}")


def is_figure(text: str) -> bool:
    """Return whether text is a number, sum, time or list of them, with an optional short unit."""
    return _FIGURE_PATTERN.fullmatch(text) is not None


def measure_figures(rows: Sequence[Row]) -> dict[int, int]:
    """Return, by column index, the pixel width that the column's longest figure needs."""
    widths = {}
    for index, cells in enumerate(zip(*(row.cells for row in rows), strict=True)):
        figures = (cell for cell in cells if not cell.paint_callback and is_figure(cell.text))
        if cell := max(figures, key=lambda cell: (len(cell.text), cell.bold), default=None):
            plate_width = theme.scale_pixels(_PLATE_WIDTH) if cell.plate else 0
            text_width = measure_text(cell.text, theme.get_font(bold=cell.bold))
            widths[index] = text_width + plate_width + _CELL_PADDING
    return widths


def compute_column_widths(
    columns: Sequence[Column], available_width: int, figure_widths: Mapping[int, int]
) -> list[int]:
    """Return pixel widths. Wide text columns shrink first; the sum may exceed available_width.

    No column is narrower than its value in figure_widths.
    """
    widths = [theme.scale_pixels(column.width or _MIN_COLUMN_WIDTH) for column in columns]
    stretch_indexes = [index for index, column in enumerate(columns) if not column.width]
    name_indexes = [index for index in stretch_indexes if not columns[index].align_right][:1]
    for index in name_indexes:
        widths[index] = min(theme.scale_pixels(_MIN_NAME_WIDTH), available_width)
    min_widths = [
        max(theme.scale_pixels(column.min_width), figure_widths.get(index, 0))
        for index, column in enumerate(columns)
    ]
    widths = list(map(max, widths, min_widths, strict=True))
    extra_width = available_width - sum(widths)
    if extra_width < 0:
        shrinkable_indexes = [
            index
            for index, column in enumerate(columns)
            if column.width >= _MIN_SHRINKABLE_WIDTH
            and not (column.align_right or column.is_fixed_width)
        ]
        shrink_ratio = min(
            -extra_width / max(sum(widths[index] for index in shrinkable_indexes), 1),
            _MAX_SHRINK_RATIO,
        )
        for index in shrinkable_indexes:
            widths[index] = max(int(widths[index] * (1 - shrink_ratio)), min_widths[index])
        excess_width = sum(widths) - available_width
        for index in name_indexes:  # A name gives up width only if that avoids a scroll bar.
            spare_width = widths[index] - min_widths[index]
            if 0 < excess_width <= min(widths[index] * _MAX_NAME_SHRINK_RATIO, spare_width):
                widths[index] -= excess_width
        return widths
    # Stretch columns get equal widths, except one whose minimum exceeds that width.
    remaining_width = extra_width + sum(widths[index] for index in stretch_indexes)
    for assigned_count, index in enumerate(
        sorted(stretch_indexes, key=lambda index: -widths[index])
    ):
        widths[index] = max(
            widths[index], remaining_width // (len(stretch_indexes) - assigned_count)
        )
        remaining_width -= widths[index]
    return widths
