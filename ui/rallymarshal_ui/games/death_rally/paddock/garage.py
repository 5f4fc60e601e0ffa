"""The Garage tab: a team's vehicles, their equipment and their damage."""

from collections.abc import Callable
from functools import partial
from textwrap import shorten

from msgspec.structs import replace

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.core.ids import VehicleId
from rallymarshal.games.death_rally.commands import garage
from rallymarshal.games.death_rally.commands.garage import ComponentState, ComponentType
from rallymarshal.storage.rows import Character, Team, Vehicle
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.team_panel import TeamPage
from rallymarshal_ui.games.death_rally.paddock import crew_dialogs, vehicle_dialog
from rallymarshal_ui.games.death_rally.paddock.damage_dialog import DamageDialog, record_click
from rallymarshal_ui.games.death_rally.paddock.diagram import DamageDiagram
from rallymarshal_ui.games.death_rally.paddock.garage_columns import (
    EQUIPMENT_COLUMNS,
    VEHICLE_COLUMNS,
    EquipmentItem,
    VehicleItem,
    explain_hc,
)
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.pages.teams.tab import TeamTab, create_card
from rallymarshal_ui.widgets.factories import create_hbox, create_label, create_vbox
from rallymarshal_ui.widgets.item_view import ItemTableView
from rallymarshal_ui.widgets.keyboard import format_shortcuts
lazy from rallymarshal_ui.games.death_rally.designer.garage_actions import (
    convert_from_stat_line,
    open_refit,
)

_MAX_STAT_LINE_LENGTH = 500
_NO_EQUIPMENT_TEXT = "Press E to enter tires and armor, or P to add a weapon or accessory."


def _format_penalties(item: VehicleItem) -> str:
    if item.handling.is_disabled:
        return "It can't start a stage: it has lost its power plant or too many wheels."
    explanation = explain_hc(item, item.vehicle.hc) if item.handling.terms else None
    return f"HC: {explanation.format_breakdown()}" if explanation else ""


class GarageTab(TeamTab):
    title = "Garage"

    def __init__(self, page: TeamPage) -> None:
        super().__init__(page)
        self.table = ItemTableView(
            "Vehicles",
            VEHICLE_COLUMNS,
            lambda item: item.vehicle.id,
            placeholder_text="The garage is empty. Press A to add a vehicle.",
        )
        self.parts = ItemTableView(
            "Equipment",
            EQUIPMENT_COLUMNS,
            lambda item: item.component.name,
        )
        self.diagram, self.caption = DamageDiagram(), create_label(role="muted", wrap=True)
        self.caption.setContentsMargins(7, 0, 7, 2)
        self.penalty_label = create_label(role="warn", wrap=True)
        self.penalty_label.setContentsMargins(7, 0, 7, 0)
        self.stat_line = create_label(role="muted", wrap=True)
        self.stat_line.setContentsMargins(7, 0, 7, 0)
        bind_selected = partial(self.bind_row_dialog, self.table)
        vehicles = self.create_button_bar(
            KeyBinding("D", "Damage", bind_selected(DamageDialog)),
            KeyBinding("E", "Edit", bind_selected(vehicle_dialog.create_edit_vehicle_dialog)),
            KeyBinding("S", "Seats", bind_selected(crew_dialogs.create_vehicle_seats_dialog)),
            KeyBinding(
                "A", "Add or buy", self.bind_team_dialog(vehicle_dialog.create_add_vehicle_dialog)
            ),
            KeyBinding("F", "Refit", lambda: self._run_vehicle_action(open_refit)),
            KeyBinding("V", "Convert", lambda: self._run_vehicle_action(convert_from_stat_line)),
            KeyBinding("X", "Sell", bind_selected(vehicle_dialog.create_sell_vehicle_dialog)),
            KeyBinding("R", "Remove", bind_selected(vehicle_dialog.create_remove_vehicle_dialog)),
        )
        edit_component = self.bind_row_dialog(self.parts, self._create_component_dialog)
        parts = self.create_button_bar(
            KeyBinding("P", "Add part", bind_selected(vehicle_dialog.create_edit_part_dialog)),
            KeyBinding("I", "Edit item", edit_component),
        )
        self.table.current_cell_changed.connect(self.invalidate_view)
        self.table.row_activated.connect(bind_selected(vehicle_dialog.create_edit_vehicle_dialog))
        self.parts.row_activated.connect(edit_component)
        self.diagram.damage_requested.connect(self._record_damage)
        left = create_vbox(
            (create_card("VEHICLES", self.table, self.penalty_label, vehicles), 2),
            (create_card("EQUIPMENT", self.parts, self.stat_line, parts), 3),
        )
        self.setLayout(
            create_hbox((left, 2), (create_card("DAMAGE", (self.diagram, 1), self.caption), 1))
        )
        self.setFocusProxy(self.table)

    def refresh_view(self) -> None:
        self.table.set_items(
            map(self._load_vehicle, teams.get_team_vehicles(self.db, self.team_id))
        )
        self.table.ensure_selection()
        vehicle = item.vehicle if (item := self.table.current_item) else None
        self.penalty_label.setText(_format_penalties(item) if item else "")
        self.penalty_label.setVisible(bool(self.penalty_label.text()))
        is_hidden = self.is_data_hidden
        components = (
            list(garage.get_components(self.db, vehicle.id).values())
            if vehicle and not is_hidden
            else []
        )
        self.parts.placeholder_text = PRIVACY_MODE_MESSAGE if is_hidden else _NO_EQUIPMENT_TEXT
        equipment = [
            component
            for component in components
            if component.component_type is not ComponentType.ARMOR and component.part.name
        ]
        equipment.sort(key=lambda component: component.component_type is ComponentType.TIRE)
        self.parts.set_items(map(self._load_equipment, equipment))
        self.parts.ensure_selection()
        stat_line = vehicle.stat_line if vehicle and not is_hidden else ""
        self.stat_line.setText(shorten(stat_line, _MAX_STAT_LINE_LENGTH, placeholder="…"))
        self.stat_line.setVisible(bool(stat_line))
        self.caption.clear()
        if vehicle is None or is_hidden:
            self.diagram.show_placeholder(PRIVACY_MODE_MESSAGE if vehicle else "")
            return
        self.diagram.show_vehicle(
            vehicle, self.db.get_row(Team, self.team_id).colour, components, {}
        )
        self.caption.setText(
            format_shortcuts(
                "Click to add 1 damage, or Shift+click for 5. Right-click to remove it."
            )
            if vehicle.tracked
            else "Damage isn't tracked for this vehicle. Enter any damage to start tracking."
        )

    def _run_vehicle_action(self, action: Callable[[CampaignSession, VehicleId], object]) -> None:
        if (vehicle_id := self.table.current_key) is None:
            self.session.show_message("No row is selected in Vehicles.", "bad")
        else:
            self.session.try_operation(lambda: action(self.session, vehicle_id))

    def _load_vehicle(self, vehicle: Vehicle) -> VehicleItem:
        if self.is_data_hidden:
            vehicle = replace(vehicle, weight=None, cost=None)
        crew_ids = filter(None, (vehicle.driver_id, vehicle.gunner_id))
        crew_names = [self.db.get_row(Character, crew_id).name for crew_id in crew_ids]
        if self.session.is_privacy_mode:
            return VehicleItem(vehicle, crew_names, garage.DamagedHandling())
        return VehicleItem(vehicle, crew_names, garage.compute_damaged_handling(self.db, vehicle))

    def _load_equipment(self, component: ComponentState) -> EquipmentItem:
        title = f"Lost: {component.name}"
        explain_loss = partial(postings.explain_balance, self.db, component.account, title)
        return EquipmentItem(component, explain_loss)

    def _create_component_dialog(self, session: CampaignSession, name: str) -> CommandDialog:
        vehicle_id = self.table.current_key
        component = garage.get_component(self.db, vehicle_id, name)
        if component.component_type is ComponentType.TIRE:
            return vehicle_dialog.create_edit_vehicle_dialog(session, vehicle_id)
        part = garage.get_component(self.db, vehicle_id, component.location).part
        return vehicle_dialog.create_edit_part_dialog(session, vehicle_id, part)

    def _record_damage(self, name: str, points: int) -> None:
        self.session.try_operation(
            lambda: record_click(self.session, self.table.current_key, name, points)
        )
