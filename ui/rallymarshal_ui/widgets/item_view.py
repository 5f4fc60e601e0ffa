"""A table view over typed items, with sorting by header, filtering and in-cell editing."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit

from rallymarshal_ui.models.cell_editors import CheckBoxEditor
from rallymarshal_ui.models.item_table import (
    ItemColumn,
    ItemProxyModel,
    ItemQuery,
    ItemTableModel,
    sort_items,
)
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_label
from rallymarshal_ui.widgets.item_delegate import ItemDelegate
from rallymarshal_ui.widgets.table_view import BaseTableView

_ASCENDING, _DESCENDING = Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder
_ERROR_LABEL_WIDTH = 380


class ItemTableView[T](BaseTableView[ItemProxyModel[T]]):
    """Clicks on a header cycle through ascending, descending and the default order.

    The selection follows the item's key, as returned by get_key, through every update.
    """

    edit_rejected = Signal(str)
    """Emitted with the error message that is shown beside the cell."""

    def __init__(
        self,
        name: str,
        columns: Sequence[ItemColumn[T]],
        get_key: Callable[[T], object],
        *,
        placeholder_text: str = "",
    ) -> None:
        source = ItemTableModel(columns, get_key)
        proxy = ItemProxyModel(source)
        delegate = ItemDelegate(proxy)
        super().__init__(name, proxy, delegate, placeholder_text)
        source.setParent(self)
        self.item_model = source
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicator(-1, _ASCENDING)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort_rows)
        self.error_label = create_label(role="cell_error", wrap=True)
        self.error_label.setParent(self.viewport())
        self.error_label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.error_label.hide()
        source.edit_rejected.connect(self._show_error)
        delegate.closeEditor.connect(self.error_label.hide)
        self.current_cell_changed.connect(self.error_label.hide)

    @property
    def current_item(self) -> T | None:
        index = self.cell_model.mapToSource(self.currentIndex())
        return self.item_model.rows[index.row()].item if index.isValid() else None

    def set_item_columns(self, columns: Sequence[ItemColumn[T]]) -> None:
        """Replace the columns. Different titles also clear the rows and the sort."""
        self.item_model.set_item_columns(columns)
        if self.item_model.sort_column_index < 0:
            self.horizontalHeader().setSortIndicator(-1, _ASCENDING)
        self._update_section_sizes()

    def set_items(self, items: Iterable[T]) -> None:
        """Show items, whose own order is the default order."""
        self.set_query(partial(sort_items, tuple(items)))

    def set_query(self, query: ItemQuery[T], page_size: int | None = None) -> None:
        """Show the items of query, page_size at a time if that is given."""
        self.error_label.hide()
        with self._preserve_selection():
            self.item_model.set_query(query, page_size)
            self.cell_model.apply_filter()

    def set_filter(self, predicate: Callable[[T], bool] | None) -> None:
        """Show only the items that satisfy predicate, or all items if it is None."""
        with self._preserve_selection():
            self.cell_model.set_filter(predicate)

    def edit_current_cell(self, key_event: QKeyEvent | None = None) -> None:
        """Edit the current cell, or the row's first editable cell if it is read-only.

        key_event is a typed character that starts the new value. Without it, a checkbox toggles.
        """
        current, model = self.currentIndex(), self.cell_model
        indexes = (current, *map(current.siblingAtColumn, range(model.columnCount())))
        index = next(filter(model.create_editor, indexes), QModelIndex())
        if (editor := model.create_editor(index)) is None:
            return
        self.setCurrentIndex(index)
        if isinstance(editor, CheckBoxEditor) and key_event is None:
            model.setData(index, editor.format_state(not editor.is_checked))
            return
        self.edit(index)
        widget = self.indexWidget(index)
        if isinstance(widget, QLineEdit):
            widget.selectAll()
        if key_event:
            QApplication.sendEvent(widget, key_event)

    def get_menu_items(self) -> list[tuple[str, Callable[[], object]] | None]:
        items = super().get_menu_items()
        header, column_index = self.horizontalHeader(), self.currentIndex().column()
        if header.isHidden() or column_index < 0:
            return items
        title, sort = self.cell_model.columns[column_index].title, header.setSortIndicator
        return [
            *items,
            None,
            (f"Sort ascending by {title}", partial(sort, column_index, _ASCENDING)),
            (f"Sort descending by {title}", partial(sort, column_index, _DESCENDING)),
            ("Default order", partial(sort, -1, _ASCENDING)),
        ]

    def _sort_rows(self, column_index: int, order: Qt.SortOrder) -> None:
        self.error_label.hide()
        with self._preserve_selection():
            self.cell_model.sort(column_index, order)
        self.scrollToTop()

    def _show_error(self, source_row: int, column_index: int, message: str) -> None:
        """Show message below the cell, or above it if the viewport has no room below."""
        index = self.cell_model.mapFromSource(self.item_model.index(source_row, column_index))
        cell_rect, viewport, label = self.visualRect(index), self.viewport(), self.error_label
        label.setText(message)
        width = min(theme.scale_pixels(_ERROR_LABEL_WIDTH), viewport.width())
        height = label.heightForWidth(width)
        fits_below = cell_rect.bottom() + height < viewport.height()
        top = cell_rect.bottom() + 1 if fits_below else cell_rect.top() - height
        label.setGeometry(
            max(min(cell_rect.left(), viewport.width() - width), 0), top, width, height
        )
        label.show()
        label.raise_()
        self.edit_rejected.emit(message)
