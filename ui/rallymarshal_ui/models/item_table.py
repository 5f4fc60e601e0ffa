"""A table model over typed items, and its proxy, for lists that users sort, filter or edit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

from PySide6.QtCore import QObject, QSortFilterProxyModel, Qt, Signal

from rallymarshal.core.errors import UserError
from rallymarshal_ui.models.cell_editors import CellEditor, CheckBoxEditor
from rallymarshal_ui.models.cells import Cell, CellModel, Column, ModelIndex, Row

type SortKey = float | str | None
"""Numbers sort before text, and text ignores case. None sorts last in both directions."""

type ItemQuery[T] = Callable[[ItemOrder[T] | None], Iterable[T]]
"""Returns every item in the given order, or in the default order for None."""

# Cached because enum look-ups inside data() and flags() dominate the cost of a repaint.
_DISPLAY, _EDIT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole
_CHECK_STATE = Qt.ItemDataRole.CheckStateRole
_CHECKED, _UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_EDITABLE = Qt.ItemFlag.ItemIsEditable
_CHECKABLE = _EDITABLE | Qt.ItemFlag.ItemIsUserCheckable
_ASCENDING = Qt.SortOrder.AscendingOrder


@dataclass(frozen=True, eq=False)
class ItemColumn[T]:
    """Defines how one column displays, sorts and edits items of type T."""

    header: Column
    create_cell: Callable[[T], Cell]
    """Returns the display text and style, with the tooltip in Cell.explanation."""
    get_sort_key: Callable[[T], SortKey] | None = None
    """If None, the column sorts by its display text."""
    create_editor: Callable[[T], CellEditor] | None = None
    """If None, the column is read-only."""


@dataclass(frozen=True)
class ItemOrder[T]:
    column: ItemColumn[T]
    is_descending: bool


def sort_items[T](items: Iterable[T], order: ItemOrder[T] | None) -> Iterable[T]:
    """Return items in a stable sort by order. If order is None, items is not consumed."""
    if order is None:
        return items
    column = order.column
    get_key = column.get_sort_key or (lambda item: column.create_cell(item).plain_text or None)
    keyed_items: list[tuple[tuple[bool, float | str], T]] = []
    blank_items = []
    for item in items:
        if (key := get_key(item)) is None:
            blank_items.append(item)
        else:
            keyed_items.append(
                ((True, key.casefold()) if isinstance(key, str) else (False, key), item)
            )
    keyed_items.sort(key=itemgetter(0), reverse=order.is_descending)
    return [item for _, item in keyed_items] + blank_items


class ItemRow[T](Row, frozen=True):
    item: T


class ItemTableModel[T](CellModel[ItemRow[T]]):
    """Has one row for each item of a query. get_key returns an item's stable identity."""

    edit_rejected = Signal(int, int, str)
    """Emitted with the row index, column index and error message when setData fails."""

    def __init__(
        self,
        columns: Sequence[ItemColumn[T]],
        get_key: Callable[[T], object],
        parent: QObject | None = None,
    ) -> None:
        super().__init__([column.header for column in columns], parent)
        self.item_columns = list(columns)
        self._get_key = get_key
        self._query: ItemQuery[T] = lambda _: ()
        self._page_size: int | None = None
        self.sort_column_index, self._sort_order = -1, _ASCENDING

    def set_item_columns(self, columns: Sequence[ItemColumn[T]]) -> None:
        """Replace the columns. The rows and the sort are kept only if the titles are equal."""
        headers = [column.header for column in columns]
        self.item_columns = list(columns)
        if [header.title for header in headers] == [header.title for header in self.columns]:
            self.columns = headers
        else:
            self._query, self._fetch_rows, self.sort_column_index = lambda _: (), None, -1
            self.set_columns(headers)

    def set_query(self, query: ItemQuery[T], page_size: int | None = None) -> None:
        """Load the items of query: all of them, or page_size at a time as the view scrolls.

        query runs again whenever the sort order changes.
        """
        self._query, self._page_size = query, page_size
        order = None
        if self.sort_column_index >= 0:
            column = self.item_columns[self.sort_column_index]
            order = ItemOrder(column, self._sort_order != _ASCENDING)
        items = iter(query(order))

        def fetch_rows(_offset: int) -> list[ItemRow[T]]:
            return [self._create_row(item) for item in islice(items, page_size)]

        self.set_rows(fetch_rows(0), fetch_rows if page_size else None)

    def create_editor(self, index: ModelIndex) -> CellEditor | None:
        """Return the editor definition of the cell at index, or None if it is read-only."""
        if index.isValid() and (create := self.item_columns[index.column()].create_editor):
            return create(self.rows[index.row()].item)
        return None

    def sort(self, column: int, order: Qt.SortOrder = _ASCENDING) -> None:
        """Sort all items, loaded or not. A column of -1 restores the default order."""
        self.sort_column_index, self._sort_order = column, order
        self.set_query(self._query, self._page_size)

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        flags = super().flags(index)
        if editor := self.create_editor(index):
            return flags | (_CHECKABLE if isinstance(editor, CheckBoxEditor) else _EDITABLE)
        return flags

    def data(self, index: ModelIndex, role: int = _DISPLAY) -> object:
        if role == _EDIT and (editor := self.create_editor(index)):
            return editor.text
        if role == _CHECK_STATE and isinstance(editor := self.create_editor(index), CheckBoxEditor):
            return _CHECKED if editor.is_checked else _UNCHECKED
        return super().data(index, role)

    def setData(self, index: ModelIndex, value: object, role: int = _EDIT) -> bool:
        """Commit value if it differs. The owner of the items then calls set_query again."""
        editor = self.create_editor(index)
        if role == _CHECK_STATE and isinstance(editor, CheckBoxEditor):
            value = editor.format_state(value in (_CHECKED, _CHECKED.value))
        elif editor is None or role != _EDIT:
            return False
        try:
            if value != editor.text:
                editor.commit(str(value))
        except UserError as error:
            self.edit_rejected.emit(index.row(), index.column(), str(error))
            return False
        return True

    def _create_row(self, item: T) -> ItemRow[T]:
        cells = [column.create_cell(item) for column in self.item_columns]
        return ItemRow(self._get_key(item), cells, item)


class ItemProxyModel[T](QSortFilterProxyModel):
    """Filters an ItemTableModel by a predicate, and forwards sorting to it.

    A proxy's own sort would order only the pages that are loaded.
    """

    def __init__(self, source: ItemTableModel[T], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.source = source
        self._predicate: Callable[[T], bool] | None = None
        self.setSourceModel(source)

    @property
    def columns(self) -> Sequence[Column]:
        return self.source.columns

    @property
    def rows(self) -> Sequence[ItemRow[T]]:
        """The loaded rows that pass the filter, in display order."""
        rows, predicate = self.source.rows, self._predicate
        return rows if predicate is None else [row for row in rows if predicate(row.item)]

    def get_cell(self, index: ModelIndex) -> Cell:
        return self.source.get_cell(self.mapToSource(index))

    def create_editor(self, index: ModelIndex) -> CellEditor | None:
        return self.source.create_editor(self.mapToSource(index))

    def set_filter(self, predicate: Callable[[T], bool] | None) -> None:
        """Show only the items that satisfy predicate, or all items if it is None."""
        self.beginFilterChange()
        self._predicate = predicate
        self.endFilterChange(self.Direction.Rows)
        self.apply_filter()

    def apply_filter(self) -> None:
        """Load every page if there is a filter, so that no match is missed.

        A long paged list should therefore filter in its query.
        """
        if self._predicate:
            self.source.fetch_all_rows()
            self.beginFilterChange()
            self.endFilterChange(self.Direction.Rows)

    def filterAcceptsRow(self, source_row: int, source_parent: ModelIndex) -> bool:
        return self._predicate is None or self._predicate(self.source.rows[source_row].item)

    def sort(self, column: int, order: Qt.SortOrder = _ASCENDING) -> None:
        self.source.sort(column, order)
        self.apply_filter()
