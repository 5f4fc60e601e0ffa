"""The result of a fight, for the stage, the garage and the books."""

from enum import StrEnum

from msgspec import Struct

from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.enums import Outcome, Presence
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.state import Attacker


class Condition(StrEnum):
    UNHURT = "unhurt"
    WOUNDED = "wounded"
    UNCONSCIOUS = "unconscious"
    DEAD = "dead"


class PersonSummary(Struct, frozen=True, omit_defaults=True):
    name: str
    character_id: int | None
    combatant: int
    """The one that the person entered the fight in."""
    condition: Condition
    wounds: int = 0
    armor_loss: int = 0
    """Both are of this fight only."""
    attacker: Attacker | None = None
    """Who knocked out or killed the person."""
    is_on_foot: bool = False
    shots_fired: dict[str, int] = {}
    grenades_used: dict[str, int] = {}
    save_count: int = 0
    has_fired_vehicle_weapon: bool = False
    has_used_hand_weapon: bool = False
    has_attacked_on_foot: bool = False


class VehicleSummary(Struct, frozen=True, omit_defaults=True):
    combatant: int
    presence: Presence
    is_drivable: bool
    is_killed: bool = False
    killer: Attacker | None = None
    has_exploded: bool = False
    is_burning: bool = False
    was_abandoned_intact: bool = False
    losses: dict[str, int] = {}
    """The net points lost in this fight, by part name. People are in PersonSummary."""
    unplaced_damage: int = 0
    unplaced_collision_damage: int = 0
    """The part of unplaced_damage that body armor doesn't stop."""
    lost_wheels: tuple[str, ...] = ()
    lost_accessories: tuple[str, ...] = ()
    shots_fired: dict[str, int] = {}
    """In this fight, by part name."""


class FightSummary(Struct, frozen=True, omit_defaults=True):
    outcome: Outcome | None
    """None while the fight goes on."""
    turn_count: int
    remaining_sides: tuple[str, ...]
    vehicles: tuple[VehicleSummary, ...]
    """From front to back."""
    people: tuple[PersonSummary, ...]
    escaped: int | None = None
    restart_count: int = 0
    getaways: dict[int, bool] = {}
    """As in FightState. It includes each getaway that a restart followed."""


def summarize_fight(fight: Fight) -> FightSummary:
    state, combatants = fight.state, fight.combatants.values()
    origins = {person.name: c for c in combatants for person in c.setup.crew}
    vehicles = sorted(
        (c for c in combatants if not c.is_pedestrian), key=lambda c: -c.state.position
    )
    return FightSummary(
        outcome=state.outcome,
        turn_count=state.turn - 1,
        remaining_sides=tuple(dict.fromkeys(c.setup.side for c in combatants if c.is_fighting)),
        vehicles=tuple(_summarize_vehicle(fight, vehicle) for vehicle in vehicles),
        people=tuple(_summarize_person(p, c, origins[p.name]) for c in combatants for p in c.crew),
        escaped=state.escaped,
        restart_count=state.restart_count,
        getaways=dict(state.getaways),
    )


def _subtract_counts(after: dict[str, int], before: dict[str, int]) -> dict[str, int]:
    return {
        name: change for name, value in after.items() if (change := value - before.get(name, 0))
    }


def _summarize_vehicle(fight: Fight, vehicle: Combatant) -> VehicleSummary:
    state, setup = vehicle.state, vehicle.setup
    personal = {name for p in fight.people.values() for name in (p.name, p.armor_name)}
    return VehicleSummary(
        vehicle.id,
        Presence.SURRENDERED if state.has_surrendered else state.presence,
        vehicle.can_move,
        state.is_killed,
        killer=state.attacker if state.is_killed else None,
        has_exploded=state.has_exploded,
        is_burning=state.is_burning,
        was_abandoned_intact=state.was_abandoned_intact,
        losses={
            n: loss
            for n, loss in _subtract_counts(state.losses, setup.losses).items()
            if n not in personal
        },
        unplaced_damage=state.unplaced_damage,
        unplaced_collision_damage=min(state.unplaced_collision_damage, state.unplaced_damage),
        lost_wheels=tuple(w for w in state.lost_wheels if w not in setup.lost_wheels),
        lost_accessories=tuple(
            a for a in state.lost_accessories if a not in setup.lost_accessories
        ),
        shots_fired=_subtract_counts(state.shots_fired, setup.shots_fired),
    )


def _summarize_person(person: Person, host: Combatant, origin: Combatant) -> PersonSummary:
    state, losses = person.state, _subtract_counts(host.state.losses, origin.setup.losses)
    condition = Condition.WOUNDED if person.wounds else Condition.UNHURT
    if not person.is_conscious:
        condition = Condition.DEAD if person.is_dead else Condition.UNCONSCIOUS
    return PersonSummary(
        person.name,
        person.setup.character_id,
        origin.id,
        condition,
        wounds=losses.get(person.name, 0),
        armor_loss=losses.get(person.setup.armor_name, 0),
        attacker=state.attacker,
        is_on_foot=host.is_pedestrian,
        shots_fired=_subtract_counts(state.shots_fired, person.setup.shots_fired),
        grenades_used=dict(state.grenades_used),
        save_count=state.save_count,
        has_fired_vehicle_weapon=state.has_fired_vehicle_weapon,
        has_used_hand_weapon=state.has_used_hand_weapon,
        has_attacked_on_foot=state.has_attacked_on_foot,
    )
