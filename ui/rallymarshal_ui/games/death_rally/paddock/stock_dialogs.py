"""The dialogs that buy and sell spares."""

from collections.abc import Callable
from contextlib import suppress

from rallymarshal.car_wars.vehicles import Part, Tire
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId
from rallymarshal.games.death_rally.commands import stock
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.paddock.part_fields import PartFields, TireSelector
from rallymarshal_ui.pages.teams.forms import CommandDialog, PriceEdit
from rallymarshal_ui.widgets.dialog import parse_optional
from rallymarshal_ui.widgets.factories import ValueComboBox, create_line_edit


def _add_purchase_fields(
    dialog: CommandDialog, team_id: TeamId, get_part: Callable[[], Part], default_quantity: int
) -> Callable[[], None]:
    """Add the quantity and cost fields, and return the callback that recomputes the cost."""
    quantity_edit, cost = (
        dialog.add_field("Quantity", create_line_edit(str(default_quantity))),
        dialog.add_field("Total cost", PriceEdit()),
    )

    def update_price() -> None:
        # The input may be incomplete. Submitting reports the error.
        with suppress(ValidationError):
            cost.set_default_price(
                stock.compute_list_price(get_part(), parse_integer(quantity_edit.text()))
            )

    quantity_edit.textChanged.connect(update_price)
    update_price()
    dialog.on_submit = lambda: dialog.execute_command(
        stock.buy_spares,
        team_id=team_id,
        part=get_part(),
        number=parse_optional(quantity_edit, parse_integer) or 0,
        cost=cost.value,
        override=dialog.override_reason,
    )
    return update_price


def create_buy_part_dialog(session: CampaignSession, team_id: TeamId) -> CommandDialog:
    intro = "Parts go into stock until they are installed. Ammunition is counted in shots."
    dialog = CommandDialog(session, "Buy parts", "Buy", intro)
    dialog.require_private_access(team_id)
    fields = PartFields(dialog, Part("", "weapon"), is_spare=True)
    fields.price.textChanged.connect(_add_purchase_fields(dialog, team_id, lambda: fields.part, 1))
    return dialog


def create_buy_tires_dialog(session: CampaignSession, team_id: TeamId) -> CommandDialog:
    dialog = CommandDialog(
        session, "Buy tires", "Buy", "Tires go into stock until they are installed.", 600
    )
    dialog.require_private_access(team_id)
    selector = TireSelector(dialog, get_rally_rules(session.db))
    update_price = _add_purchase_fields(
        dialog, team_id, lambda: stock.convert_tire_to_part(selector.tire or Tire("")), 4
    )
    for signal in selector.change_signals:
        signal.connect(update_price)
    return dialog


def create_sell_stock_dialog(session: CampaignSession, team_id: TeamId, name: str) -> CommandDialog:
    dialog = CommandDialog(
        session, "Sell spares", "Sell", "Enter a price of 0 to discard the spares."
    )
    dialog.require_private_access(team_id)
    quantities = stock.get_stock_counts(session.db, team_id).items()
    spare = dialog.add_field(
        "Spare",
        ValueComboBox(
            [(f"{spare_name} ({n} in stock)", spare_name) for spare_name, n in quantities], name
        ),
    )
    quantity_edit, price = (
        dialog.add_field("Quantity", create_line_edit("1")),
        dialog.add_field("Total price", PriceEdit()),
    )

    def update_price() -> None:
        with suppress(ValidationError):
            quantity = parse_integer(quantity_edit.text())
            price.set_default_price(
                stock.compute_spare_resale_price(session.db, team_id, spare.value, quantity)
            )

    quantity_edit.textChanged.connect(update_price)
    spare.currentIndexChanged.connect(update_price)
    update_price()
    quantity_edit.setFocus()
    quantity_edit.selectAll()
    dialog.on_submit = lambda: dialog.execute_command(
        stock.sell_spares,
        team_id=team_id,
        name=spare.value,
        number=parse_optional(quantity_edit, parse_integer) or 0,
        price=price.value,
    )
    return dialog
