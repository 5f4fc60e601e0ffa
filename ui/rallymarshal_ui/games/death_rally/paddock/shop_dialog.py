"""The shop: one searchable list of designs, parts, tires and ammunition."""

from contextlib import suppress

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from rallymarshal.campaign.ledger.postings import get_balance
from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.design.model import TireSpec
from rallymarshal.core import ledger
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId
from rallymarshal.core.money import format_money
from rallymarshal.games.death_rally.commands import designs, shop
from rallymarshal.games.death_rally.commands.shop import Offer
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column
from rallymarshal_ui.models.item_table import ItemColumn
from rallymarshal_ui.pages.teams.forms import CommandDialog, PriceEdit
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import parse_optional
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_checkbox,
    create_hbox,
    create_label,
    create_line_edit,
    wrap_layout,
)
from rallymarshal_ui.widgets.item_view import ItemTableView

_COLUMNS = (
    ItemColumn[Offer](Column("Item", 330), lambda offer: Cell(offer.name)),
    ItemColumn[Offer](Column("Category", 120), lambda offer: Cell(offer.category.capitalize())),
    ItemColumn[Offer](Column("Details"), lambda offer: Cell(offer.note, "muted")),
    ItemColumn[Offer](
        Column("Price", 90, True),
        lambda offer: Cell(format_money(offer.price)),
        lambda offer: offer.price,
    ),
)
_NAVIGATION_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


class ShopDialog(CommandDialog):
    def __init__(self, session: CampaignSession, team_id: TeamId) -> None:
        cash = format_money(get_balance(session.db, ledger.get_cash_account(team_id)))
        intro = f"The team has {cash}. A design goes to the garage, and anything else into stock."
        super().__init__(session, "Shop", "Buy", intro, 900)
        self.require_private_access(team_id)
        self.team_id, self._catalog = team_id, designs.get_catalog(self.db)
        self._offers = [*shop.list_design_offers(self.db), *shop.list_offers(self._catalog)]
        self.search = create_line_edit(placeholder="Search by name, code or category")
        self.search.setAccessibleName("Search")
        self.search.installEventFilter(self)
        self.table = ItemTableView[Offer](
            "Catalog",
            _COLUMNS,
            lambda offer: (offer.category, offer.name, offer.note),
            placeholder_text="Nothing matches. Change the search text.",
        )
        self.table.setMinimumHeight(theme.scale_pixels(250))
        self.body.insertWidget(0, self.search)
        self.body.insertWidget(1, self.table, 1)
        self.quantity = self.add_field("Quantity", create_line_edit("1"))
        self.cost = self.add_field("Total cost", PriceEdit())
        vehicles = teams.get_team_vehicles(self.db, team_id)
        owned_designs = filter(None, (designs.get_vehicle_design(self.db, v) for v in vehicles))
        self.tire_size = ValueComboBox(
            [(body.name, body_id) for body_id, body in self._catalog.bodies.items()],
            next((design.body_id for design in owned_designs), None),
        )
        self.tire_size.setAccessibleName("Tire size")
        self.tire_size.setSizeAdjustPolicy(self.tire_size.SizeAdjustPolicy.AdjustToContents)
        self.tire_options = {
            option_id: create_checkbox(option.name)
            for option_id, option in self._catalog.tire_options.items()
        }
        tire_row = create_hbox(self.tire_size, *self.tire_options.values(), STRETCH, spacing=12)
        self.form.addRow(create_label("Tires", "muted"), wrap_layout(tire_row))
        self.search.textChanged.connect(self._search_offers)
        self.tire_size.currentIndexChanged.connect(self._show_offers)
        for box in self.tire_options.values():
            box.toggled.connect(self._show_offers)
        self.table.current_cell_changed.connect(self._show_price)
        self.quantity.textChanged.connect(self._show_price)
        self.table.row_activated.connect(self.accept)
        self._show_offers()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Move the table's selection with the arrow keys of the search field."""
        if isinstance(event, QKeyEvent) and event.key() in _NAVIGATION_KEYS:
            return QApplication.sendEvent(self.table, event)
        return super().eventFilter(watched, event)

    def submit_form(self) -> None:
        if (offer := self.table.current_item) is None:
            raise ValidationError("Select an item to buy.")
        quantity = parse_optional(self.quantity, parse_integer) or 0
        self.execute_command(
            shop.buy_offer,
            team_id=self.team_id,
            offer=offer,
            quantity=quantity,
            cost=self.cost.value,
            override=self.override_reason,
        )
        self.session.show_message(f"Bought {quantity} × {offer.name}.", "good")

    def _show_offers(self) -> None:
        option_ids = tuple(id_ for id_, box in self.tire_options.items() if box.isChecked())
        offers, words = list(self._offers), self.search.text().casefold().split()
        for type_id in self._catalog.tires:
            with suppress(ValidationError):  # A type that excludes an option is not listed.
                spec = TireSpec(type_id, option_ids)
                offers.append(shop.create_tire_offer(self._catalog, self.tire_size.value, spec))
        matches = [
            offer
            for offer in offers
            if all(
                word in f"{offer.name} {offer.category} {offer.note}".casefold() for word in words
            )
        ]
        if words:
            matches.sort(key=lambda offer: not offer.name.casefold().startswith(words[0]))
        self.table.set_items(matches)
        self.table.ensure_selection()
        self._show_price()

    def _search_offers(self) -> None:
        self._show_offers()
        self.table.setCurrentIndex(self.table.cell_model.index(0, 0))

    def _show_price(self) -> None:
        offer = self.table.current_item
        self.cost.setEnabled(not (offer and offer.design))
        self.cost.setPlaceholderText("")
        with suppress(ValidationError):  # Submitting reports an invalid quantity.
            if offer:
                quantity = parse_integer(self.quantity.text())
                self.cost.set_default_price(shop.compute_offer_price(offer, quantity))
