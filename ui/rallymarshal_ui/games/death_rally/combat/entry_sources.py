"""What can enter a duel or join a fight, and the form for joining."""

from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.combat.actions import Action, Join
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.setup import CombatantSetup, PersonSetup
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.core.ids import EventId, VehicleId
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import clean_name
from rallymarshal.games.death_rally.commands import designs
from rallymarshal.games.death_rally.commands.tracked_fights import (
    combatants,
    joining,
    queries,
    start,
)
from rallymarshal.games.death_rally.commands.tracked_fights.combatants import FightEntry
from rallymarshal.storage.database import Database
from rallymarshal_ui.games.death_rally.combat.inline_form import (
    InlineForm,
    list_optional,
    list_options,
)
from rallymarshal_ui.widgets.factories import ValueComboBox

_GRENADE_COUNT = 2
_RALLY_CAR_NOTE = "It joins with its own crew and damage, and its results reach the stage."
_DESIGN_NOTE = (
    "Nothing is kept for a design. For a rally car that is not listed, "
    "add a fight with Edit plan on the stage."
)


def list_entry_sources(db: Database) -> list[tuple[str, VehicleId | VehicleDesign]]:
    """Return the teams' vehicles, and then the saved and stock designs."""
    vehicles = [
        (f"{vehicle.name} ({team.name})", vehicle.id)
        for team in teams.get_active_teams(db)
        for vehicle in teams.get_team_vehicles(db, team.id)
    ]
    return [*vehicles, *((design.name, design) for design in designs.list_library_designs(db))]


def create_vehicle_join_form(
    db: Database, event_id: EventId, fight: Fight, combatant: Combatant
) -> InlineForm[Action]:
    form = InlineForm[Action]("A vehicle joins at the back")
    live = queries.get_live_fight(db, event_id)
    sources: list[tuple[str, EntrantInfo | VehicleId | VehicleDesign]] = []
    if live.terms.link:
        sources += [(f"{c.name} ({c.number})", c) for c in joining.list_joinable_cars(db, live)]
        sources += [(design.name, design) for design in designs.list_library_designs(db)]
    else:
        sources += list_entry_sources(db)
    source = form.add_choice("Vehicle", sources, span=3)
    side = _add_side_choice(form, fight)
    speed = form.add_number("mph")
    name = form.add_text("Name, if not its own")
    driving, gunner = form.add_number("Driver skill", 0), form.add_number("Gunner skill", 0)

    def update_fields() -> None:
        is_rally_car = isinstance(source.value, EntrantInfo)
        speed.setPlaceholderText("Declared" if is_rally_car else f"{combatant.state.speed:g}")
        for field in (name, driving, gunner):
            field.setEnabled(not is_rally_car)
        if live.terms.link:
            form.breakdown_label.setText(_RALLY_CAR_NOTE if is_rally_car else _DESIGN_NOTE)

    source.currentIndexChanged.connect(update_fields)
    update_fields()

    def build_action() -> Join:
        vehicle, mph = source.value, speed.optional_number
        if isinstance(vehicle, EntrantInfo):
            return Join(start.build_joining_car(db, event_id, vehicle.id, mph, side.value))
        entry = FightEntry(
            vehicle,
            combatant.state.speed if mph is None else mph,
            name.text().strip(),
            side.value,
            driving.optional_integer,
            gunner.optional_integer,
        )
        return Join(combatants.build_joining_combatant(db, event_id, entry))

    form.build_value = build_action
    return form


def create_person_join_form(fight: Fight, combatant: Combatant) -> InlineForm[Action]:
    form, rules = InlineForm[Action]("A person on foot joins"), fight.rules
    name, side = form.add_text("Name", "Pedestrian"), _add_side_choice(form, fight)
    weapons = [(entry.name, key) for key, entry in rules.hand_weapons.items() if entry.load]
    weapon = form.add_choice("Weapon", list_optional("None", weapons), span=2)
    skill = form.add_number("Handgunner", 0, "Untrained")
    grenade = form.add_choice("Grenades", list_optional("None", list_options(rules.grenades)))
    grenade_count = form.add_choice("How many", [(str(n), n) for n in range(1, 7)], _GRENADE_COUNT)
    position = form.add_number(
        "Position, inches", combatant.state.position + rules.road.starting_gap
    )
    offset = form.add_number("Offset to the right", rules.road.lane_width)
    reload_count = form.add_choice("Spare loads", [(str(n), n) for n in range(7)])
    power_pack = form.add_checkbox("Power pack")

    def enable_supplies() -> None:
        entry = rules.hand_weapons.get(weapon.value or "")
        reload_count.setEnabled(bool(entry and entry.shots))
        power_pack.setEnabled(bool(entry and entry.pack_shots))

    weapon.currentIndexChanged.connect(enable_supplies)
    enable_supplies()

    def build_action() -> Join:
        weapon_ids = (weapon.value,) if weapon.value else ()
        person = PersonSetup(
            clean_name(name.text(), "person"),
            handgunner=skill.optional_integer,
            hand_weapons=weapon_ids,
            reloads=weapon_ids * reload_count.value if reload_count.isEnabled() else (),
            has_power_pack=power_pack.isEnabled() and power_pack.isChecked(),
            grenades=(grenade.value,) * grenade_count.value if grenade.value else (),
        )
        setup = CombatantSetup(
            0,
            person.name,
            side.value or person.name,
            None,
            crew=(person,),
            position=position.number,
            offset=offset.number,
        )
        return Join(combatants.assign_identity(setup, [c.setup for c in fight.combatants.values()]))

    form.build_value = build_action
    return form


def _add_side_choice(form: InlineForm[Action], fight: Fight) -> ValueComboBox[str]:
    sides = dict.fromkeys(combatant.setup.side for combatant in fight.combatants.values())
    return form.add_choice("Side", [("Its own", ""), *((side, side) for side in sides)], span=2)
