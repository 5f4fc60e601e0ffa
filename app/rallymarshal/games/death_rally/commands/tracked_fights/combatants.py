"""Builds the combat engine's combatants from the garage, the roster and designs."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign.ledger.postings import get_balances
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.car_wars.catalog.names import find_entry_id
from rallymarshal.car_wars.combat.designed import SEAT_ROLES
from rallymarshal.car_wars.combat.enums import Role
from rallymarshal.car_wars.combat.setup import CombatantSetup, PersonSetup
from rallymarshal.car_wars.combat.tables import DEFAULT_TACTIC, CombatRules
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.vehicles import Design, Effect, Part, get_grenade_type
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, EventId, TeamId, VehicleId
from rallymarshal.core.ledger import Balances, OwnerType
from rallymarshal.core.text import clean_name
from rallymarshal.games.death_rally.commands import crew_damage, designs, garage
from rallymarshal.games.death_rally.commands.tracked_fights.queries import get_live_fight
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules import accounts, skills, vehicle_state
from rallymarshal.games.death_rally.rules.personal_gear import list_carried_parts
from rallymarshal.games.death_rally.rules.setup import Suit
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Team, Vehicle

_NAMED_EFFECTS = (
    Effect.COMPUTER,
    Effect.ANTILOCK_BRAKES,
    Effect.HD_SHOCKS,
    Effect.NO_PAINT_WINDSHIELD,
)
"""The effects that need no location and no target, so that a part's name is sufficient."""


class FightEntry(Struct, frozen=True):
    """A vehicle for a duel, or one that joins a fight. Nothing that happens to it is posted."""

    source: VehicleId | VehicleDesign
    """A team's vehicle, with its present crew and damage; or a saved, stock or generated design."""
    speed: float = 60
    name: str = ""
    side: str = ""
    """If empty, the combatant has no allies."""
    driving: int | None = 0
    gunner: int | None = 0
    """Both are the skill levels of a crew that has no characters."""


def build_entry_combatant(
    db: Database, entry: FightEntry, others: Collection[CombatantSetup]
) -> CombatantSetup:
    """Return the combatant of entry, with an id and names that none of others has."""
    if isinstance(entry.source, VehicleDesign):
        vehicle = Vehicle(team_id=TeamId(0), name=entry.source.name or "Vehicle")
        vehicle = designs.apply_design_figures(designs.get_catalog(db), vehicle, entry.source)
    else:
        vehicle = garage.require_unsold_vehicle(db, entry.source)
    crew = {Role(role): c for role, c in crew_damage.get_available_crew(db, vehicle).items()}
    balances = get_balances(db, OwnerType.CHARACTER, crew.values())
    combatant = build_vehicle_combatant(
        db, vehicle, crew, balances, crew_damage.get_suits(db, crew.values())
    )
    name = clean_name(entry.name, "combatant") if entry.name else vehicle.name
    name = _find_unique_name(name, {other.name for other in others})
    combatant = replace(combatant, name=name, side=entry.side or name, speed=entry.speed)
    if not crew:
        combatant = replace(combatant, crew=_build_anonymous_crew(combatant, entry))
    return assign_identity(combatant, others)


def build_joining_combatant(db: Database, event_id: EventId, entry: FightEntry) -> CombatantSetup:
    """Return the setup for a `Join` action in the fight with event_id.

    A team's vehicle can join only a duel this way. `start.build_joining_car` is for a stage.
    """
    live = get_live_fight(db, event_id)
    if live.terms.link and not isinstance(entry.source, VehicleDesign):
        raise ValidationError("A team's vehicle joins a stage's fight only as a car of that stage.")
    combatants = live.fight.combatants.values()
    return build_entry_combatant(db, entry, [combatant.setup for combatant in combatants])


def build_vehicle_combatant(
    db: Database,
    vehicle: Vehicle,
    crew: Mapping[Role, CharacterId],
    skill_balances: Balances,
    suits: Mapping[CharacterId, Suit],
) -> CombatantSetup:
    """Return vehicle with its present damage, ammunition and wounds. Then call assign_identity."""
    rules, sheet = get_rally_rules(db), vehicle.design
    balances = get_balances(db, OwnerType.VEHICLE, (vehicle.id,))
    wounds = get_balances(db, OwnerType.CHARACTER, crew.values())
    losses = dict(+vehicle_state.compute_losses(vehicle.id, sheet, balances))
    occupants = vehicle_state.build_occupants(rules, sheet, dict(crew.items()), suits, {})
    shots_fired = {
        part.name: count
        for part in sheet.parts
        if (count := balances.get(accounts.get_shots_fired_account(vehicle.id, part.name)))
    }
    people: list[PersonSetup] = []
    for role, character_id in crew.items():
        driving_skill = skills.get_driving_skill(vehicle.kind, sheet.is_reversed)
        driving, gunner, handgunner, paramedic, running = (
            skills.get_skill_level(
                rules, skill_balances.get(accounts.get_skill_account(character_id, skill), 0)
            )
            for skill in (
                driving_skill,
                skills.GUNNER,
                skills.HANDGUNNER,
                skills.PARAMEDIC,
                "Running",
            )
        )
        seat = occupants[character_id].seat
        is_passenger = any(p.name == seat and p.effect is Effect.PASSENGER for p in sheet.parts)
        taken_names = {p.name for p in people} | {p.name for p in sheet.parts} | losses.keys()
        person = PersonSetup(
            _find_unique_name(db.get_row(Character, character_id).name, taken_names),
            Role.PASSENGER if is_passenger else role,
            seat,
            character_id,
            driving,
            gunner,
            handgunner,
            paramedic,
            running or 0,
            dp=rules.wounds.dead,
        )
        person = _equip_person(person, sheet.parts, shots_fired)
        if suit := suits.get(character_id):
            suit_type = Effect.IMPROVED_BODY_ARMOR if suit.is_improved else Effect.BODY_ARMOR
            suit_type = Effect.IMPACT_ARMOR if suit.is_impact_armor else suit_type
            person = replace(person, armor_dp=suit.dp, gear=(*person.gear, suit_type))
        if wound_count := wounds.get(accounts.get_wounds_account(character_id)):
            losses[person.name] = wound_count
        people.append(person)
    hc_loss = rules.snow_tires.hc_loss * vehicle.snow_tires
    hc, hc_fast, hc_off_road = (
        None if value is None else value - hc_loss
        for value in (vehicle.hc, vehicle.hc_fast, vehicle.hc_off_road)
    )
    return CombatantSetup(
        id=0,
        name=vehicle.name,
        side=db.get_row(Team, vehicle.team_id).name if vehicle.team_id else vehicle.name,
        kind=vehicle.kind,
        sheet=_resolve_accessories(db, sheet, losses),
        crew=tuple(people),
        weight=vehicle.weight,
        hc=hc,
        hc_fast=hc_fast,
        hc_off_road=hc_off_road,
        top_speed=vehicle.top_speed,
        losses=losses,
        lost_wheels=vehicle_state.list_lost_wheels(vehicle.id, sheet, balances),
        lost_accessories=vehicle_state.list_lost_accessories(sheet, losses),
        shots_fired=shots_fired,
    )


def get_style_tactic(db: Database, style: str) -> str:
    """Return the tactic of a team with style. A player's team has neither."""
    return (
        style if not style or style in get_active_rules(db, CombatRules).tactics else DEFAULT_TACTIC
    )


def assign_identity(
    combatant: CombatantSetup, others: Collection[CombatantSetup]
) -> CombatantSetup:
    """Return combatant with the next free id, and a number after each name that others use."""
    taken_names = {person.name for other in others for person in other.crew}
    taken_names |= {part.name for part in combatant.sheet.parts}
    crew, losses = [], dict(combatant.losses)
    for person in combatant.crew:
        name = _find_unique_name(person.name, taken_names)
        taken_names.add(name)
        crew.append(replace(person, name=name))
        if name != person.name:
            losses.pop(name, None)
            losses |= (
                {name: combatant.losses[person.name]} if person.name in combatant.losses else {}
            )
            losses.pop(person.name, None)
    return replace(
        combatant,
        id=max((other.id for other in others), default=0) + 1,
        name=_find_unique_name(combatant.name, {other.name for other in others}),
        crew=tuple(crew),
        losses=losses,
    )


def _resolve_accessories(db: Database, sheet: Design, losses: Mapping[str, int]) -> Design:
    """Give each working accessory of a manual sheet the effect of the catalog entry of its name."""
    if sheet.revision_id:
        return sheet
    accessories = designs.get_catalog(db).accessories
    entries = {id_: e for id_, e in accessories.items() if e.effect in _NAMED_EFFECTS}

    def resolve_part(part: Part) -> Part:
        is_destroyed = vehicle_state.is_part_destroyed(part, losses)
        if part.effect or is_destroyed or not (entry_id := find_entry_id(entries, part.name)):
            return part
        return replace(part, effect=entries[entry_id].effect, amount=entries[entry_id].amount)

    return replace(sheet, parts=tuple(map(resolve_part, sheet.parts)))


def _find_unique_name(name: str, taken_names: Collection[str]) -> str:
    candidates = (name, *(f"{name} ({number})" for number in range(2, len(taken_names) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken_names)


def _build_anonymous_crew(combatant: CombatantSetup, entry: FightEntry) -> tuple[PersonSetup, ...]:
    parts = combatant.sheet.parts
    seats = {p.name: SEAT_ROLES[p.effect] for p in parts if p.effect in SEAT_ROLES}
    if seats and Role.DRIVER not in seats.values():
        raise ValidationError(f"{combatant.name} has no driver.")
    return tuple(
        _equip_person(
            PersonSetup(
                f"{combatant.name} {seat.lower() or role}",
                role,
                seat,
                driving=entry.driving,
                gunner=entry.gunner,
            ),
            parts,
            combatant.shots_fired,
            is_armor_included=True,
        )
        for seat, role in (seats or {"": Role.DRIVER}).items()
    )


def _equip_person(
    person: PersonSetup,
    parts: Iterable[Part],
    shots_fired: Mapping[str, int],
    *,
    is_armor_included: bool = False,
) -> PersonSetup:
    """Add the personal gear of the seat, less shots_fired, which is by part name.

    A character's body armor is the suit that they wear, so the sheet's is excluded by default.
    """
    carried, hand_shots = list_carried_parts(person, parts), Counter[str]()
    for part in (p for p in carried if p.effect is Effect.HAND_WEAPON):
        hand_shots[part.catalog_id] += shots_fired.get(part.name, 0)
    armor_effects = (Effect.BODY_ARMOR, Effect.IMPROVED_BODY_ARMOR, Effect.IMPACT_ARMOR)
    gear_effects = (Effect.FIREPROOF_SUIT, Effect.LIGHT_INTENSIFIER, Effect.PORTABLE_EXTINGUISHER)
    gear = [p for p in carried if p.effect in gear_effects + armor_effects * is_armor_included]
    return replace(
        person,
        armor_dp=max((p.dp or 0 for p in gear if p.effect in armor_effects), default=0),
        gear=tuple(p.effect for p in gear if p.effect),
        hand_weapons=tuple(p.catalog_id for p in carried if p.effect is Effect.HAND_WEAPON),
        grenades=tuple(
            get_grenade_type(p.catalog_id)
            for p in carried
            if p.effect is Effect.GRENADE and not shots_fired.get(p.name)
        ),
        shots_fired=dict(+hand_shots),
    )
