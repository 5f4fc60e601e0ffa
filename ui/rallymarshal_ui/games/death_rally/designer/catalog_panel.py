"""The searchable catalog list, whose rows can be dragged to the vehicle."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, Qt
from PySide6.QtGui import QDrag, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal_ui.games.death_rally.designer.catalog_items import (
    CATALOG_COLUMNS,
    CatalogItem,
    iter_catalog_items,
)
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from rallymarshal_ui.widgets.item_view import ItemTableView
from rallymarshal_ui.widgets.keyboard import get_key_name

PART_MIME_TYPE = "application/x-rally-marshal-part"
"""Marks a drag of the catalog's selected row."""


class CatalogTable(ItemTableView[CatalogItem]):
    def __init__(self) -> None:
        super().__init__(
            "Catalog",
            CATALOG_COLUMNS,
            lambda item: item.key,
            placeholder_text="No part matches. Change the search, or add a custom part.",
        )
        self._press_position = QPoint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press_position = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distance = (event.position().toPoint() - self._press_position).manhattanLength()
        is_dragged = event.buttons() & Qt.MouseButton.LeftButton and self.current_item
        if is_dragged and distance >= QApplication.startDragDistance():
            drag, mime_data = QDrag(self), QMimeData()
            mime_data.setData(PART_MIME_TYPE, b"")
            drag.setMimeData(mime_data)
            drag.setPixmap(
                self.viewport().grab(self.visualRect(self.currentIndex().siblingAtColumn(0)))
            )
            drag.exec(Qt.DropAction.CopyAction)


class CatalogPanel(QFrame):
    def __init__(
        self, add_item: Callable[[], object], add_custom_part: Callable[[], object]
    ) -> None:
        super().__init__()
        self._catalog: Catalog | None = None
        self._items: list[CatalogItem] = []
        self.search_edit = create_line_edit(placeholder="Search parts")
        self.group_combo = ValueComboBox[str]([("All parts", "")])
        self.group_combo.setAccessibleName("Part type")
        self.table = CatalogTable()
        self.description_label = create_label(role="muted", wrap=True)
        self.description_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.description_label.setFixedHeight(theme.scale_pixels(36))
        self.search_edit.textChanged.connect(self._filter_items)
        self.search_edit.installEventFilter(self)
        self.group_combo.activated.connect(self._filter_items)
        self.table.current_cell_changed.connect(self._show_description)
        self.table.row_activated.connect(lambda: add_item())
        filters = create_hbox((self.search_edit, 3), (self.group_combo, 2), spacing=6)
        buttons = create_hbox(
            create_button("Add", add_item, "small"),
            STRETCH,
            create_button("Custom part…", add_custom_part, "small"),
        )
        self.setProperty("role", "card")
        self.setLayout(
            create_vbox(
                filters, (self.table, 1), self.description_label, buttons, spacing=6, margin=6
            )
        )

    def show_catalog(self, catalog: Catalog) -> None:
        if catalog is not self._catalog:
            self._catalog, self._items = catalog, list(iter_catalog_items(catalog))
            groups = {item.group: item.group for item in self._items}
            self.group_combo.set_options(
                [("All parts", ""), *groups.items()], self.group_combo.value
            )
            self._filter_items()

    def focus_search(self) -> None:
        self.search_edit.setFocus()
        self.search_edit.selectAll()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In the search field, Up and Down move the selection, and Enter and Esc leave it."""
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        match get_key_name(event):
            case "Up" | "Down":
                self.table.keyPressEvent(event)
            case "Enter":
                self.table.setFocus()
            case "Esc":
                self.search_edit.clear()
                self.table.setFocus()
            case _:
                return False
        return True

    def _filter_items(self) -> None:
        text, group = self.search_edit.text(), self.group_combo.value
        items = [i for i in self._items if group in ("", i.group) and i.matches_search(text)]
        self.table.set_items(items)
        if exact_match := next((item for item in items if item.is_named(text)), None):
            self.table.select_key(exact_match.key)
        self.table.ensure_selection()
        self._show_description()

    def _show_description(self) -> None:
        item = self.table.current_item
        self.description_label.setText(item.description if item else "")
