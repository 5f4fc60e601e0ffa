"""The drift that an automatic driver proposes, to clear what lies ahead, to aim or to ram."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rallymarshal.car_wars.combat.actions import Maneuver
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.control import get_max_status
from rallymarshal.car_wars.combat.driving import validate_maneuver
from rallymarshal.car_wars.combat.enums import CounterKind, ManeuverType
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import SQUARE
from rallymarshal.car_wars.combat.geometry import (
    Box,
    find_face,
    get_box,
    get_counter_box,
    get_lateral_gap,
    get_road_edges,
)
from rallymarshal.car_wars.combat.queries import find_objection
from rallymarshal.car_wars.combat.risk_limits import (
    get_closing_speed,
    get_tactic,
    intends_ram,
    is_maneuver_acceptable,
)
from rallymarshal.car_wars.combat.tactics.speed import MPH_PER_INCH, has_weapon_in_arc
from rallymarshal.car_wars.vehicles import Location

_CLEARANCES = {
    CounterKind.MINES: SQUARE,
    CounterKind.SPIKES: SQUARE,
    CounterKind.OIL: 0,
    CounterKind.FLAMING_OIL: 0,
    CounterKind.OBSTACLE: 0,
    CounterKind.DEBRIS: 0,
}
"""The lateral gap at which each counter is harmless."""


class _Obstruction(NamedTuple):
    box: Box
    """Widened by its clearance."""
    name: str


def propose_drift(
    fight: Fight, vehicle: Combatant, enemy: Combatant
) -> tuple[Maneuver, str] | None:
    """Return the action with its reason, or None to drive straight. enemy is the nearest."""
    state = vehicle.state
    if fight.conditions.is_arena or state.is_curve_pending:
        return None
    if get_tactic(fight, vehicle).movement == "charge":
        shift, reason = enemy.state.offset - state.offset, f"to ram {enemy.name}"
        if get_closing_speed(vehicle, enemy) <= 0 or abs(shift) < SQUARE:
            return None
    else:
        shift, reason = _find_clear_shift(fight, vehicle)
        if not shift:
            shift, reason = _find_aiming_shift(fight, vehicle, enemy), f"to aim at {enemy.name}"
        if not shift:
            return None
    side: Literal[1, -1] = 1 if shift * vehicle.facing > 0 else -1
    action = Maneuver(vehicle.id, ManeuverType.DRIFT, side=side)
    if find_objection(validate_maneuver, fight, action):
        return None
    return (action, reason) if is_maneuver_acceptable(fight, vehicle, action) else None


def _find_clear_shift(fight: Fight, vehicle: Combatant) -> tuple[float, str]:
    """Return the smallest change of offset that clears every obstruction, or 0 if none does."""
    if not (obstructions := list(_iter_obstructions(fight, vehicle))):
        return 0, ""
    box = get_box(fight, vehicle)
    if not (blocker := next((o for o in obstructions if get_lateral_gap(box, o.box) < 0), None)):
        return 0, ""
    (left, right), step = get_road_edges(fight), fight.rules.maneuvers.drift_distance
    for shift in (count * side * step for count in range(1, 5) for side in (-1, 1)):
        moved = box._replace(offset=box.offset + shift)
        if left <= moved.offset - box.width / 2 <= right - box.width and all(
            get_lateral_gap(moved, o.box) >= 0 for o in obstructions
        ):
            return shift, f"to clear {blocker.name}"
    return 0, ""


def _find_aiming_shift(fight: Fight, vehicle: Combatant, enemy: Combatant) -> float:
    """Return the drift toward enemy of a pursuer whose front weapons don't bear, or else 0."""
    state, step = vehicle.state, fight.rules.maneuvers.drift_distance
    lead = (enemy.state.position - state.position) * state.direction
    difference = enemy.state.offset - state.offset
    if (
        get_tactic(fight, vehicle).movement != "follow"
        or not 0 < lead <= fight.rules.automatic.lookahead
        or abs(difference) < step
        or state.handling < get_max_status(fight, vehicle)
        or not has_weapon_in_arc(vehicle, Location.FRONT)
    ):
        return 0
    box, shift = get_box(fight, vehicle), math.copysign(step, difference)
    moved = box._replace(offset=box.offset + shift)
    is_useful = find_face(box, vehicle.facing, get_box(fight, enemy)) is not Location.FRONT and all(
        get_lateral_gap(moved, o.box) >= 0 for o in _iter_obstructions(fight, vehicle)
    )
    return shift * is_useful


def _iter_obstructions(fight: Fight, vehicle: Combatant) -> Iterator[_Obstruction]:
    state, lookahead = vehicle.state, fight.rules.automatic.lookahead
    for counter in fight.state.counters:
        distance = (counter.position - state.position) * state.direction
        if 0 < distance <= lookahead and counter.kind in _CLEARANCES:
            box = get_counter_box(fight, counter)
            width = box.width + 2 * _CLEARANCES[counter.kind]
            yield _Obstruction(box._replace(width=width), f"the {counter.kind}")
    for other in fight.combatants.values():
        distance = (other.state.position - state.position) * state.direction
        # An oncoming enemy follows an early drift, so the dodge is left to the last moment.
        is_charging = (
            other.state.speed and other.state.direction != state.direction and other.is_fighting
        )
        if distance <= 0 or not other.is_present or is_charging:
            continue
        reach = get_closing_speed(vehicle, other) / MPH_PER_INCH + fight.rules.road.vehicle_length
        is_closing = reach > fight.rules.road.vehicle_length
        if is_closing and distance <= reach and not intends_ram(fight, vehicle, other):
            yield _Obstruction(get_box(fight, other), other.name)
