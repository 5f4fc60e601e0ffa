"""What the referee's screen and automatic play ask of a fight. Nothing here changes it.

See also `aiming.plan_fire`, `grenades.plan_throw`, `turn.propose_outcome`, `lineup.find_escaping`
and `reminders`.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from rallymarshal.car_wars.combat.actions import ChangeSpeed, Fire, Maneuver
from rallymarshal.car_wars.combat.aiming import FirePlan, plan_fire
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.control import get_max_status, list_difficulty_terms
from rallymarshal.car_wars.combat.driving import (
    find_braking_row,
    list_braking_terms,
    list_maneuver_terms,
    validate_maneuver,
    validate_speed_change,
)
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import (
    ControlTarget,
    apply_difficulty,
    get_control_chance,
    round_speed,
    sum_terms,
)
from rallymarshal.car_wars.combat.geometry import get_move_distance, measure_range, project_box
from rallymarshal.car_wars.combat.movement import list_move_order
from rallymarshal.car_wars.combat.weapons import find_action_fault
from rallymarshal.car_wars.vehicles import Effect
from rallymarshal.core.errors import OverrideRequiredError, ValidationError
from rallymarshal.core.explanations import Explanation, Term


class Move(NamedTuple):
    combatant: int
    speed: float
    distance: float
    """In this phase."""
    has_moved: bool
    handling: int
    max_handling: int


class Objection(NamedTuple):
    message: str
    can_override: bool


class Risk(NamedTuple):
    """What a maneuver, a hazard or braking would cost now."""

    difficulty: int
    explanation: Explanation
    new_status: int
    target: ControlTarget
    chance: Fraction
    """Of keeping control."""
    objection: Objection | None = None
    tire_damage: str = ""
    """To each tire, from braking."""


def compute_visibility(fight: Fight) -> int:
    """Return the to-hit modifier of the weather and the night, with no light intensifier."""
    modifiers, conditions = fight.rules.shooting.visibility, fight.conditions
    return conditions.visibility + sum(modifiers.get(name, 0) for name in conditions.features)


def compute_road_difficulty(fight: Fight) -> int:
    """Return what the road and the weather add to the D of a maneuver, with no snow tires."""
    rules, conditions = fight.rules, fight.conditions
    return (
        sum(rules.handling.surfaces.get(name, 0) for name in conditions.features)
        + rules.maneuvers.off_road * conditions.is_off_road
        + conditions.weather_difficulty
    )


def list_moves(fight: Fight) -> list[Move]:
    """Return this phase's moves in order."""
    return [
        Move(
            c.id,
            c.state.speed,
            abs(c.phase.travel) if c.phase.has_moved else get_move_distance(fight, c),
            c.phase.has_moved,
            c.state.handling,
            0 if c.is_pedestrian else get_max_status(fight, c),
        )
        for c in list_move_order(fight)
    ]


def find_objection[T](
    validate: Callable[[Fight, T], object], fight: Fight, action: T
) -> Objection | None:
    try:
        validate(fight, action)
    except ValidationError as error:
        return Objection(str(error), isinstance(error, OverrideRequiredError))
    return None


def assess_maneuver(fight: Fight, action: Maneuver) -> Risk:
    vehicle = fight.get_vehicle(action.combatant)
    terms = list_maneuver_terms(fight, vehicle, action)
    return _assess_terms(
        fight, vehicle, "maneuvers", terms, find_objection(validate_maneuver, fight, action)
    )


def assess_hazard(fight: Fight, combatant_id: int, difficulty: int) -> Risk:
    vehicle = fight.get_vehicle(combatant_id)
    return _assess_terms(
        fight,
        vehicle,
        "hazards",
        list_difficulty_terms(fight, vehicle, difficulty, "hazard", is_maneuver=False),
    )


def assess_speed_change(fight: Fight, action: ChangeSpeed) -> Risk:
    combatant = fight.get_combatant(action.combatant)
    row = (
        None
        if combatant.is_pedestrian
        else find_braking_row(fight, combatant.state.speed - round_speed(fight.rules, action.speed))
    )
    terms = list_braking_terms(fight, combatant, row) if row else []
    risk = _assess_terms(
        fight, combatant, "movement", terms, find_objection(validate_speed_change, fight, action)
    )
    is_damaging = (
        row and row.tire_damage != "0" and not combatant.has_accessory(Effect.ANTILOCK_BRAKES)
    )
    return risk._replace(tire_damage=row.tire_damage) if row and is_damaging else risk


def list_free_people(fight: Fight, combatant_id: int) -> list[str]:
    """Return the names of those who still have this turn's firing action."""
    combatant = fight.combatants[combatant_id]
    return [p.name for p in combatant.crew if not find_action_fault(fight, combatant, p)]


def list_weapon_ids(combatant: Combatant) -> list[str]:
    """Return each value that Fire.weapon can take: links, mounted weapons, then hand weapons."""
    hand_weapons = (weapon for person in combatant.crew for weapon in person.setup.hand_weapons)
    return [*combatant.links, *combatant.weapons, *dict.fromkeys(hand_weapons)]


def list_enemies(fight: Fight, combatant: Combatant) -> list[Combatant]:
    """Return those of other sides that are still fighting, nearest first."""
    enemies = [
        c
        for c in fight.combatants.values()
        if c.is_fighting and c.setup.side != combatant.setup.side
    ]
    if len(enemies) < 2:
        return enemies
    box = project_box(fight, combatant)
    return sorted(enemies, key=lambda c: measure_range(box, project_box(fight, c)))


def iter_fire_options(fight: Fight, combatant_id: int) -> Iterator[tuple[Fire, FirePlan]]:
    """Yield each legal pair of weapon and enemy, with no part picked."""
    firer = fight.get_combatant(combatant_id)
    for target in list_enemies(fight, firer) if list_free_people(fight, combatant_id) else ():
        for weapon in list_weapon_ids(firer):
            action = Fire(combatant_id, weapon, target.id)
            if plan := try_plan_fire(fight, action):
                yield action, plan


def estimate_damage(plan: FirePlan) -> float:
    """Return the mean damage of the aimed shots, before armor."""
    total = 0.0
    for shot in plan.shots:
        stats, hand, target = shot.weapon.stats, shot.weapon.hand, shot.line.target
        percent = (
            hand.vehicle_percent
            if hand and target and not target.is_pedestrian and not shot.item
            else 100
        )
        if stats.damage:
            total += (
                float(shot.chance)
                * stats.rolls
                * max(stats.damage.minimum + stats.damage.maximum, 0)
                / 2
                * percent
                / 100
            )
    return total


def propose_fire(fight: Fight, combatant_id: int) -> tuple[Fire, FirePlan] | None:
    """Return the last shot if it can be repeated, or else the one with the best mean damage."""
    last = fight.get_combatant(combatant_id).state.last_shot
    if last and fight.combatants[last.target].is_fighting:
        action = Fire(combatant_id, last.weapon, last.target, part=last.part)
        if plan := try_plan_fire(fight, action):
            return action, plan
    return max(
        iter_fire_options(fight, combatant_id),
        key=lambda option: estimate_damage(option[1]),
        default=None,
    )


def try_plan_fire(fight: Fight, action: Fire) -> FirePlan | None:
    try:
        return plan_fire(fight, action)
    except ValidationError:
        return None


def _assess_terms(
    fight: Fight,
    vehicle: Combatant,
    rule: str,
    terms: Sequence[Term],
    objection: Objection | None = None,
) -> Risk:
    difficulty = max(sum_terms(terms), 0)
    status, target = apply_difficulty(
        fight.rules, vehicle.state.speed, vehicle.state.handling, difficulty
    )
    explanation = fight.rules.build_explanation(rule, f"D{difficulty}", *terms)
    return Risk(difficulty, explanation, status, target, get_control_chance(target), objection)
