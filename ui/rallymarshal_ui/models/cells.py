"""A read-only table model over formatted cells, which signals only the cells that changed."""

from collections.abc import Callable, Sequence
from itertools import islice, starmap
from typing import Any

from msgspec import Struct
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRectF,
    Qt,
)
from PySide6.QtGui import QPainter

from rallymarshal.core.explanations import Explanation
from rallymarshal.core.standings import EntrantInfo
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme.painting import LEFT, RIGHT

ModelIndex = QModelIndex | QPersistentModelIndex

# Cached because enum look-ups inside data() nearly triple the cost of a repaint.
_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_ALIGNMENT, _HORIZONTAL = Qt.ItemDataRole.TextAlignmentRole, Qt.Orientation.Horizontal
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_ROOT = QModelIndex()
_MAX_CELL_SIGNALS = 24
"""With more changed cells, one repaint of the viewport costs less than a signal for each."""


class Column(Struct, frozen=True):
    title: str
    width: int = 0
    """In pixels at 100% zoom. Columns of width 0 share the remaining width."""
    align_right: bool = False
    is_fixed_width: bool = False
    """If true, a narrow table scrolls horizontally instead of shrinking this column."""
    tooltip: str = ""
    min_width: int = 0
    """The minimum of a column of width 0, in pixels at 100% zoom."""


class Cell(Struct, frozen=True):
    text: str = ""
    tone: str = "text"
    bold: bool = False
    note: str = ""
    """Secondary text, drawn muted after text."""
    plate: tuple[str, str] | None = None
    """A racing number and its colour."""
    explanation: Explanation | str | Callable[[], Explanation | str] | None = None
    outline: str = ""
    paint_callback: Callable[[QPainter, QRectF], None] | None = None
    """Replaces the painting of text, which the clipboard and screen readers still use."""

    @property
    def plain_text(self) -> str:
        return f"{self.text} {self.note}".strip()

    def format_tooltip_text(self) -> str:
        explanation = self.explanation() if callable(self.explanation) else self.explanation
        return format_explanation(explanation) if explanation else self.plain_text


def create_entrant_cell(entrant_info: EntrantInfo, *, note: str = "", tone: str = "text") -> Cell:
    explanation = "\n".join(filter(None, (entrant_info.name, entrant_info.team)))
    return Cell(
        entrant_info.name, tone, True, note, (entrant_info.number, entrant_info.colour), explanation
    )


class Row(Struct, frozen=True):
    key: Any
    """Identifies the row, so that it stays selected when the rows are replaced."""
    cells: Sequence[Cell]


class CellModel[R: Row = Row](QAbstractTableModel):
    def __init__(self, columns: Sequence[Column], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.columns = list(columns)
        self.rows: list[R] = []
        self._fetch_rows: Callable[[int], Sequence[R]] | None = None

    def set_columns(self, columns: Sequence[Column]) -> None:
        self.beginResetModel()
        self.columns, self.rows = list(columns), []
        self.endResetModel()

    def set_rows(
        self, rows: Sequence[R], fetch_rows: Callable[[int], Sequence[R]] | None = None
    ) -> None:
        """Replace the rows. fetch_rows(offset) returns the next page when the view scrolls."""
        self._fetch_rows = None
        old_rows, common_count = self.rows, min(len(rows), len(self.rows))
        if len(old_rows) > common_count:
            self.beginRemoveRows(_ROOT, common_count, len(old_rows) - 1)
            self.rows = old_rows[:common_count]
            self.endRemoveRows()
        self.rows = list(rows[:common_count])
        self._emit_changed_cells(old_rows)
        self._append_rows(rows[common_count:])
        self._fetch_rows = fetch_rows

    def fetch_all_rows(self) -> None:
        while self.canFetchMore(_ROOT):
            self.fetchMore(_ROOT)

    def get_cell(self, index: ModelIndex) -> Cell:
        return self.rows[index.row()].cells[index.column()]

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return _FLAGS if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: ModelIndex, role: int = _DISPLAY) -> object:
        if role == _DISPLAY and index.isValid():
            return self.get_cell(index).plain_text
        if role == _TOOLTIP and index.isValid():
            return format_tooltip(self.get_cell(index).format_tooltip_text())
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if orientation == _HORIZONTAL and 0 <= section < len(self.columns):
            if role == _DISPLAY:
                return self.columns[section].title
            if role == _TOOLTIP and self.columns[section].tooltip:
                return format_tooltip(self.columns[section].tooltip)
            if role == _ALIGNMENT:
                return RIGHT if self.columns[section].align_right else LEFT
        return None

    def canFetchMore(self, parent: ModelIndex) -> bool:
        return self._fetch_rows is not None and not parent.isValid()

    def fetchMore(self, parent: ModelIndex) -> None:
        fetch_rows, self._fetch_rows = self._fetch_rows, None
        if fetch_rows and (rows := fetch_rows(len(self.rows))):
            self._append_rows(rows)
            self._fetch_rows = fetch_rows

    def _emit_changed_cells(self, old_rows: Sequence[R]) -> None:
        """dataChanged repaints the whole viewport for a range, but one cell for one index."""
        changed_cells = (
            (row_index, column_index)
            for row_index, (old_row, new_row) in enumerate(zip(old_rows, self.rows, strict=False))
            if old_row != new_row
            for column_index, (old_cell, new_cell) in enumerate(
                zip(old_row.cells, new_row.cells, strict=True)
            )
            if old_cell != new_cell
        )
        positions = list(islice(changed_cells, _MAX_CELL_SIGNALS + 1))
        if len(positions) > _MAX_CELL_SIGNALS:
            last_index = self.index(len(self.rows) - 1, len(self.columns) - 1)
            self.dataChanged.emit(self.index(0, 0), last_index)
        else:
            for index in starmap(self.index, positions):
                self.dataChanged.emit(index, index)

    def _append_rows(self, rows: Sequence[R]) -> None:
        if rows:
            self.beginInsertRows(_ROOT, len(self.rows), len(self.rows) + len(rows) - 1)
            self.rows += rows
            self.endInsertRows()
