"""The library of saved and stock designs."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.car_wars.design.stats import DesignStats, compute_stats
from rallymarshal.car_wars.design.stock import list_stock_designs
from rallymarshal.core.errors import UserError, ValidationError
from rallymarshal.games.death_rally.commands import designs
from rallymarshal.storage.rows import SavedDesign
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.designer.catalog_items import create_number_column
from rallymarshal_ui.games.death_rally.designer.draft import Draft, DraftEditor
from rallymarshal_ui.models.cells import Cell, Column
from rallymarshal_ui.models.item_table import ItemColumn
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_button, create_label, create_line_edit
from rallymarshal_ui.widgets.item_view import ItemTableView
from rallymarshal_ui.widgets.keyboard import get_key_name, get_primary_key_name


class LibraryItem(NamedTuple):
    design: VehicleDesign
    saved_design_id: int | None
    """None for a stock design."""
    body_name: str
    stat_line: str
    """Or, if stats is None, the reason that the catalog can't price the design."""
    stats: DesignStats | None
    role: str = ""
    description: str = ""


def _create_item(catalog: Catalog, design: VehicleDesign, saved_id: int | None) -> LibraryItem:
    try:
        stats, stat_line = compute_stats(catalog, design), format_stat_line(catalog, design)
    except ValidationError as error:
        return LibraryItem(design, saved_id, "", str(error), None)
    return LibraryItem(design, saved_id, catalog.bodies[design.body_id].name, stat_line, stats)


_COLUMNS: tuple[ItemColumn[LibraryItem], ...] = (
    ItemColumn(
        Column("Design"),
        lambda i: Cell(i.design.name, bold=True, note=i.role, explanation=i.description),
    ),
    ItemColumn(Column("Source", 80), lambda i: Cell("Saved" if i.saved_design_id else "Stock")),
    ItemColumn(Column("Body", 140), lambda item: Cell(item.body_name)),
    create_number_column("Cost", 90, lambda i: i.stats.total_cost if i.stats else None, "$"),
    create_number_column("HC", 56, lambda i: i.stats.hc if i.stats else None),
    create_number_column("Top speed", 96, lambda i: i.stats.top_speed if i.stats else None),
)


class LibraryDialog(CommandDialog):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session, "Design library", "Open", width=760)
        self.require_private_access(None)
        self._editor = DraftEditor.get_instance(session)
        self.search_edit = create_line_edit(placeholder="Search names and parts")
        self.table = ItemTableView(
            "Designs",
            _COLUMNS,
            lambda item: (item.saved_design_id, item.design.name),
            placeholder_text="No design matches. Change the search.",
        )
        self.table.setMinimumHeight(min(theme.scale_pixels(340), session.window.height() // 2))
        self.stat_line_label = create_label(role="muted", wrap=True)
        self.stat_line_label.setFixedHeight(theme.scale_pixels(72))
        self.delete_button = create_button("Delete", self._delete_design)
        self.button_layout.insertWidget(0, self.delete_button)
        for widget in (self.search_edit, self.table, self.stat_line_label):
            self.body.addWidget(widget)
        self.search_edit.textChanged.connect(self._filter_items)
        self.search_edit.installEventFilter(self)
        self.table.current_cell_changed.connect(self._show_selection)
        self.table.row_activated.connect(self.accept)
        self._load_items()

    def submit_form(self) -> None:
        if (item := self.table.current_item) is None:
            raise ValidationError("Select a design.")
        self._editor.set_draft(Draft(item.design))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_key_press = event.type() == QEvent.Type.KeyPress
        if is_key_press and isinstance(event, QKeyEvent) and get_key_name(event) in ("Up", "Down"):
            self.table.keyPressEvent(event)
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if get_primary_key_name(event) == "Delete":
            self.delete_button.click()
        else:
            super().keyPressEvent(event)

    def _load_items(self) -> None:
        catalog = self._editor.catalog
        items = [
            _create_item(catalog, row.content, row.id) for row in self.db.find_rows(SavedDesign)
        ]
        items += [
            _create_item(catalog, stock.design, None)._replace(
                role=stock.role, description=stock.description
            )
            for stock in list_stock_designs()
        ]
        self.table.set_items(items)
        self._filter_items()

    def _filter_items(self) -> None:
        words = self.search_edit.text().casefold().split()
        self.table.set_filter(
            lambda item: all(w in f"{item.role} {item.stat_line}".casefold() for w in words)
        )
        self.table.ensure_selection()
        self._show_selection()

    def _show_selection(self) -> None:
        item = self.table.current_item
        self.stat_line_label.setText(item.stat_line if item else "")
        self.delete_button.setEnabled(bool(item and item.saved_design_id))

    def _delete_design(self) -> None:
        if (item := self.table.current_item) and item.saved_design_id:
            try:
                self.execute_command(
                    designs.delete_saved_design, saved_design_id=item.saved_design_id
                )
            except UserError as error:
                self.show_error(error)
            self._load_items()
