"""The read-only table view, with cell explanations and copying as tab-separated values."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from PySide6.QtCore import (
    QAbstractItemModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QRectF,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolTip,
)

from rallymarshal.core.charts import get_team_number
from rallymarshal_ui.models.cells import Cell, CellModel, Column, ModelIndex, Row
from rallymarshal_ui.models.clipboard import format_tsv
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, LEFT, RIGHT, draw_box, draw_plate, draw_text
from rallymarshal_ui.widgets.column_widths import compute_column_widths, measure_figures
from rallymarshal_ui.widgets.factories import show_popup_menu
from rallymarshal_ui.widgets.keyboard import get_typed_text, is_navigation_key

_SELECTED, _FOCUSED = QStyle.StateFlag.State_Selected.value, QStyle.StateFlag.State_HasFocus.value


class CellSource(Protocol):
    """An item model whose rows are listed in display order."""

    @property
    def columns(self) -> Sequence[Column]: ...

    @property
    def rows(self) -> Sequence[Row]: ...

    def get_cell(self, index: ModelIndex) -> Cell: ...


class CellDelegate(QStyledItemDelegate):
    def __init__(self, model: CellSource) -> None:
        super().__init__()
        self._model = model
        self.highlighted_team = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        cell, state, cell_rect = (
            self._model.get_cell(index),
            option.state.value,
            QRectF(option.rect),
        )
        if state & _SELECTED or index.row() % 2:
            painter.fillRect(
                option.rect, theme.get_colour("chosen" if state & _SELECTED else "stripe")
            )
        if self.highlighted_team and self._is_highlighted(index.row()):
            painter.fillRect(option.rect, theme.get_colour("lit"))
            if not index.column():
                painter.fillRect(
                    cell_rect.adjusted(0, 0, 3 - cell_rect.width(), 0), theme.get_colour("accent")
                )
        if cell.outline or state & _FOCUSED:
            fill = "ground" if cell.outline else ""
            draw_box(painter, cell_rect.adjusted(2, 2, -2, -2), fill, cell.outline or "line")
        area = cell_rect.adjusted(7, 0, -7, 0)
        self.paint_decoration(painter, option, index, area)
        if cell.paint_callback:
            cell.paint_callback(painter, area)
            return
        if cell.plate:
            width, height = theme.scale_pixels(28), theme.scale_pixels(18)
            plate = QRectF(area.left(), area.center().y() - height / 2, width, height)
            draw_plate(painter, plate, *cell.plate)
            area.setLeft(plate.right() + 7)
        align_right = self._model.columns[index.column()].align_right
        if cell.text:
            font = theme.get_font(bold=cell.bold)
            text_width = (
                draw_text(painter, area, cell.text, cell.tone, font, RIGHT if align_right else LEFT)
                + 6
            )
            area.adjust(0 if align_right else text_width, 0, -text_width if align_right else 0, 0)
        if cell.note and area.width() > 20:
            draw_text(
                painter,
                area,
                cell.note,
                "muted",
                theme.get_font(12),
                RIGHT if align_right else LEFT,
            )

    def paint_decoration(
        self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex, area: QRectF
    ) -> None:
        """Override to paint before the cell's content, and to shrink area to make room."""

    def _is_highlighted(self, row: int) -> bool:
        plates = (cell.plate for cell in self._model.rows[row].cells if cell.plate)
        return any(get_team_number(number) == self.highlighted_team for number, _ in plates)


class BaseTableView[M: CellSource](QTableView):
    """Handles the navigation, explain and copy keys. Other keys propagate to the parent."""

    row_height = 26

    current_cell_changed = Signal()
    """Emitted when the user, not the program, changes the current cell."""
    row_activated = Signal(object)
    """Emitted with the key of a double-clicked row."""

    def __init__(self, name: str, model: M, delegate: CellDelegate, placeholder_text: str) -> None:
        super().__init__()
        self.placeholder_text = placeholder_text
        """The instruction that is shown while there are no rows."""
        self.cell_model: M = model
        self._suppress_signals = False
        self._figure_widths: dict[int, int] = {}
        self.setAccessibleName(name)
        assert isinstance(model, QAbstractItemModel)
        model.setParent(self)
        self.setModel(model)
        delegate.setParent(self)
        self._delegate: CellDelegate = delegate
        self.setItemDelegate(self._delegate)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        # Otherwise Qt first repaints every ancestor behind a changed cell.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(False)
        # Otherwise the header repaints whenever the current cell changes.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(model, self))
        self.selectionModel().currentChanged.connect(self._on_current_changed)
        model.rowsInserted.connect(self._on_rows_inserted)
        self.doubleClicked.connect(self._on_double_clicked)
        self._update_section_sizes()

    @contextmanager
    def _preserve_selection(self) -> Iterator[None]:
        """Select the current row's key again after the block has changed the rows."""
        key, column_index = self.current_key, self.currentIndex().column()
        self._suppress_signals = True
        try:
            yield
        finally:
            self._suppress_signals = False
        self._fit_figures()
        self.executeDelayedItemsLayout()  # Avoids one paint before the layout and one after.
        if key is not None and key != self.current_key:
            self.select_key(key, column_index)
        if not self.cell_model.rows:
            self.viewport().update()

    def ensure_selection(self) -> None:
        """Select the first row if no row is selected."""
        if self.current_key is None and (rows := self.cell_model.rows):
            self.select_key(rows[0].key)

    @property
    def current_key(self) -> Any:
        index = self.currentIndex()
        return self.cell_model.rows[index.row()].key if index.isValid() else None

    def select_key(self, key: object, column_index: int = 0) -> None:
        """Select the row with key, or none, without emitting `current_cell_changed`."""
        row_index = next((n for n, row in enumerate(self.cell_model.rows) if row.key == key), -1)
        self._suppress_signals = True
        self.setCurrentIndex(self.model().index(row_index, column_index))
        self._suppress_signals = False

    def show_explanation(self) -> None:
        if (index := self.currentIndex()).isValid():
            position = self.viewport().mapToGlobal(self.visualRect(index).bottomLeft())
            QToolTip.showText(
                position,
                format_tooltip(self.cell_model.get_cell(index).format_tooltip_text()),
                self,
            )

    def to_tsv(self) -> str:
        while self.model().canFetchMore(QModelIndex()):
            self.model().fetchMore(QModelIndex())
        return format_tsv(self.cell_model.columns, self.cell_model.rows)

    def copy_table(self) -> None:
        QGuiApplication.clipboard().setText(self.to_tsv())

    @property
    def copy_menu_item(self) -> tuple[str, Callable[[], object]]:
        """The (text, callback) item for a custom context menu."""
        return "Copy table", self.copy_table

    def get_menu_items(self) -> list[tuple[str, Callable[[], object]] | None]:
        return [("Explain value", self.show_explanation), self.copy_menu_item]

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_popup_menu(self.viewport(), event.pos(), self.get_menu_items())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_table()
        elif get_typed_text(event) == "?":
            self.show_explanation()
        elif is_navigation_key(event):
            super().keyPressEvent(event)
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        top_window = self.window()
        while parent := top_window.parentWidget():
            top_window = parent.window()
        self._delegate.highlighted_team = top_window.property("highlighted_team") or ""
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.get_colour("panel"))
        super().paintEvent(event)
        if not self.cell_model.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.get_colour("muted"))
                area = self.viewport().rect().adjusted(16, 0, -16, 0)
                painter.drawText(area, CENTRE | Qt.TextFlag.TextWordWrap, self.placeholder_text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_column_widths()
        super().resizeEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.StyleChange):
            self._update_section_sizes()

    def _update_section_sizes(self) -> None:
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(theme.scale_pixels(self.row_height))
        self._figure_widths = measure_figures(self.cell_model.rows)
        self._update_column_widths()

    def _fit_figures(self) -> None:
        if (figure_widths := measure_figures(self.cell_model.rows)) != self._figure_widths:
            self._figure_widths = figure_widths
            self._update_column_widths()

    def _on_rows_inserted(self, _parent: QModelIndex, first: int, last: int) -> None:
        """Widen the columns for the figures of a page that scrolling has loaded."""
        if not self._suppress_signals:
            for index, width in measure_figures(self.cell_model.rows[first : last + 1]).items():
                self._figure_widths[index] = max(width, self._figure_widths.get(index, 0))
            self._update_column_widths()

    def _update_column_widths(self) -> None:
        widths = compute_column_widths(
            self.cell_model.columns, self.viewport().width(), self._figure_widths
        )
        if all(self.columnWidth(index) == width for index, width in enumerate(widths)):
            return
        # Qt handles `sectionResized` on a timer, and would paint the table a second time.
        with QSignalBlocker(self.horizontalHeader()):
            for index, width in enumerate(widths):
                self.setColumnWidth(index, width)
        self.updateGeometries()
        self.viewport().update()

    def _on_current_changed(self) -> None:
        if not self._suppress_signals:
            self.current_cell_changed.emit()

    def _on_double_clicked(self) -> None:
        self.row_activated.emit(self.current_key)


class TableView(BaseTableView[CellModel]):
    """Shows rows of formatted cells in a fixed order. See ItemTableView for sorting and editing."""

    def __init__(self, name: str, columns: Sequence[Column], *, placeholder_text: str = "") -> None:
        model = CellModel(columns)
        super().__init__(name, model, CellDelegate(model), placeholder_text)

    def set_columns(self, columns: Sequence[Column]) -> None:
        if list(columns) != self.cell_model.columns:
            self.cell_model.set_columns(columns)
            self._update_section_sizes()

    def set_rows(
        self, rows: Sequence[Row], fetch_rows: Callable[[int], Sequence[Row]] | None = None
    ) -> None:
        """Replace the rows, keeping the selected key. fetch_rows(offset) returns a further page."""
        with self._preserve_selection():
            self.cell_model.set_rows(rows, fetch_rows)
