"""Opens the tracker from a rally stage, after asking for the figures that its cars lack."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.car_wars.catalog.names import find_entry_id
from rallymarshal.car_wars.combat.combatant import SIDES
from rallymarshal.car_wars.vehicles import Location, WeaponFamily, parse_armor
from rallymarshal.core.ids import StageId
from rallymarshal.games.death_rally.commands import designs, fights
from rallymarshal.games.death_rally.commands.tracked_fights import figures, start
from rallymarshal.games.death_rally.commands.tracked_fights.figures import (
    VehicleFigures,
    WeaponFigures,
)
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Vehicle
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.games.death_rally.combat.form_host import FormHost
from rallymarshal_ui.games.death_rally.combat.inline_form import (
    InlineForm,
    list_optional,
    list_options,
)
from rallymarshal_ui.widgets.dialog import parse_optional

_NUMBER_TITLES = {
    "hc": "HC",
    "weight": "Weight, lb",
    "top_speed": "Top speed",
    "acceleration": "Acceleration",
}
_NEW_WEAPON_COUNT = 3


class FightLauncher(FormHost):
    def __init__(self, input_controller: InputController, focus_target: QWidget) -> None:
        super().__init__(input_controller, focus_target)
        self._session = input_controller.session
        self.setContentsMargins(8, 6, 8, 0)

    def track_fight(self, fight_id: str, cars: Sequence[int]) -> None:
        """Open the tracker for the stage's fight with fight_id, between the entrants in cars."""
        session, vehicles = self._session, list[Vehicle]()
        assert session.stage_state is not None
        if tracked := fights.get_tracked_results(session.db, session.stage_id).get(fight_id):
            session.show_event(tracked.event_id)
            return
        if not session.is_privacy_mode:
            setup = load_stage_input(session.db, session.stage_state.stage).setup
            vehicles = [session.db.get_row(Vehicle, setup.cars[car].vehicle) for car in cars]
        incomplete = [vehicle for vehicle in vehicles if _lacks_figures(vehicle)]
        session.try_operation(partial(self._ask_or_start, session.stage_id, fight_id, incomplete))

    def _ask_or_start(self, stage_id: StageId, fight_id: str, vehicles: Sequence[Vehicle]) -> None:
        campaign = self._session.campaign
        if not vehicles:
            self._session.show_event(
                campaign.execute_command(
                    start.start_tracked_fight, stage_id=stage_id, fight_id=fight_id
                )
            )
            return
        form = _create_figures_form(self._session.db, vehicles[0])

        def continue_with(remaining: Sequence[Vehicle]) -> None:
            self._session.try_operation(partial(self._ask_or_start, stage_id, fight_id, remaining))

        def save_figures() -> None:
            if (values := form.build_value()) != VehicleFigures():
                campaign.execute_command(
                    figures.supply_vehicle_figures, vehicle_id=vehicles[0].id, figures=values
                )
            continue_with(vehicles[1:])

        self.show_form(
            form,
            [
                KeyBinding("Enter", "Next car" if vehicles[1:] else "Start", save_figures),
                KeyBinding("Shift+Enter", "Start without them", partial(continue_with, ())),
            ],
        )


def _lacks_figures(vehicle: Vehicle) -> bool:
    """A vehicle that has every other figure is taken to be unarmed on purpose."""
    missing = figures.find_missing_figures(vehicle)
    return any((missing.numbers, missing.faces, missing.wheels, missing.weapons))


def _create_figures_form(db: Database, vehicle: Vehicle) -> InlineForm[VehicleFigures]:
    missing = figures.find_missing_figures(vehicle)
    form = InlineForm[VehicleFigures](
        f"Figures that {vehicle.name} lacks. Leave blank any that you keep on paper"
    )
    numbers = {name: form.add_number(_NUMBER_TITLES[name]) for name in missing.numbers}
    tire_dp = form.add_number("Tire DP") if missing.wheels else None
    armor_edits: dict[str, QLineEdit] = {
        face: form.add_number(f"{face.capitalize()} armor") for face in missing.faces
    }
    catalog_weapons = designs.get_catalog(db).weapons
    options = list_optional("None", ((entry.name, key) for key, entry in catalog_weapons.items()))
    locations = list_options((*SIDES, Location.TURRET))
    weapon_combos = []
    for name in missing.weapons or [""] * _NEW_WEAPON_COUNT * missing.is_unarmed:
        matches = (key for label, key in options if name.casefold().startswith(label.casefold()))
        catalog_id = find_entry_id(catalog_weapons, name) or next(matches, None)
        weapon = form.add_choice(name or "Weapon", options, catalog_id, span=2)
        is_dropped = catalog_id and catalog_weapons[catalog_id].family is WeaponFamily.DROPPED
        location = form.add_choice("Mounted", locations, Location.BACK if is_dropped else None)
        weapon_combos.append((name, weapon, location))

    def build_figures() -> VehicleFigures:
        weapons: dict[str, WeaponFigures] = {}
        for name, weapon, location in weapon_combos:
            if catalog_id := weapon.value:
                base_name = catalog_weapons[catalog_id].name
                count = sum(each.catalog_id == catalog_id for each in weapons.values())
                new_name = f"{base_name} {count + 1}" if count else base_name
                weapons[name or new_name] = WeaponFigures(catalog_id, location.value)
        weight, top_speed, acceleration = (
            numbers[name].optional_number if name in numbers else None
            for name in ("weight", "top_speed", "acceleration")
        )
        armor = {face: parse_optional(edit, parse_armor) for face, edit in armor_edits.items()}
        return VehicleFigures(
            numbers["hc"].optional_integer if "hc" in numbers else None,
            weight,
            top_speed,
            acceleration,
            {face: points for face, points in armor.items() if points is not None},
            tire_dp.optional_integer if tire_dp else None,
            weapons,
        )

    form.build_value = build_figures
    return form
