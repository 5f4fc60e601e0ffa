"""The change of speed that an automatic driver proposes at the start of a turn."""

import math
from typing import NamedTuple

from rallymarshal.car_wars.combat.actions import MAX_SPEED, ChangeSpeed, Maneuver
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.control import get_max_status
from rallymarshal.car_wars.combat.driving import list_maneuver_terms, validate_speed_change
from rallymarshal.car_wars.combat.enums import ManeuverType
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import round_speed, sum_terms
from rallymarshal.car_wars.combat.movement import get_section_index
from rallymarshal.car_wars.combat.pursuit import is_heading_wrong
from rallymarshal.car_wars.combat.queries import find_objection
from rallymarshal.car_wars.combat.risk_limits import (
    get_tactic,
    is_armor_low,
    is_braking_acceptable,
    is_risk_acceptable,
)
from rallymarshal.car_wars.vehicles import Location

MPH_PER_INCH = 10
"""The speed that covers one inch in a turn."""
_SPEED_STEP = 5
_DEFAULT_ACCELERATION = 5


class _Goal(NamedTuple):
    speed: float
    reason: str
    is_urgent: bool = False
    """If true, it is worth braking with a D."""


def propose_speed(
    fight: Fight, vehicle: Combatant, enemy: Combatant
) -> tuple[ChangeSpeed, str] | None:
    """Return the action with its reason, or None to hold the speed. enemy is the nearest."""
    speed, goal = vehicle.state.speed, _choose_goal(fight, vehicle, enemy)
    if goal.speed >= speed and _is_curve_ahead(fight, vehicle):
        safe_speed = _find_curve_speed(fight, vehicle, speed, vehicle.state.handling)
        goal = _Goal(safe_speed, "for the curve") if safe_speed < speed else goal
    if goal.speed > speed:
        gain = min(
            get_tactic(fight, vehicle).speed_gain or math.inf,
            _DEFAULT_ACCELERATION
            if vehicle.sheet.acceleration is None
            else vehicle.sheet.acceleration,
        )
        limit = min(goal.speed, speed + gain, vehicle.setup.top_speed or MAX_SPEED)
        if not get_tactic(fight, vehicle).speed_gain:
            limit = _find_curve_speed(fight, vehicle, limit, vehicle.state.handling)
        new_speed = max(limit, speed)
    else:
        new_speed = max(goal.speed, speed - _find_max_braking(fight, vehicle, goal.is_urgent), 0)
    action = ChangeSpeed(vehicle.id, round_speed(fight.rules, new_speed))
    if action.speed == speed or find_objection(validate_speed_change, fight, action):
        return None
    return action, goal.reason


def _choose_goal(fight: Fight, vehicle: Combatant, enemy: Combatant) -> _Goal:
    state, movement = vehicle.state, get_tactic(fight, vehicle).movement
    lead = (enemy.state.position - state.position) * state.direction
    if movement == "hold":
        return _Goal(0, "to stay put")
    if state.is_reversing:
        return _Goal(0 if state.speed else _SPEED_STEP, "to stop reversing")
    if is_heading_wrong(fight, vehicle, enemy):
        return _Goal(fight.rules.maneuvers.pivot_speed, "to turn round", True)
    if movement in ("charge", "flee"):
        return _Goal(MAX_SPEED if lead > 0 or movement == "flee" else state.speed, "to close")
    is_same_direction = enemy.state.direction == state.direction
    pace = enemy.state.speed if is_same_direction else 0
    if movement == "follow":
        return _choose_following_goal(fight, state.speed, lead, pace)
    if enemy.is_pedestrian or not pace:
        return _Goal(MAX_SPEED, f"to get past {enemy.name}")
    if lead <= 0:
        if has_weapon_in_arc(vehicle, Location.BACK) and not is_armor_low(fight, vehicle, "back"):
            closing_speed = pace - state.speed
            is_engaged = state.sustained or closing_speed > 0 or fight.turn == 1
            if (
                is_engaged
                and state.speed
                and closing_speed <= fight.rules.automatic.max_closing_speed
            ):
                return _Goal(state.speed, "")
        return _Goal(MAX_SPEED, f"to get away from {enemy.name}")
    if is_armor_low(fight, vehicle, "front") and lead > 2 * fight.rules.road.vehicle_length:
        return _Goal(
            pace - fight.rules.automatic.max_closing_speed, "to yield: its armor is low", True
        )
    if fight.turn > 1 and not state.sustained and state.speed <= pace:
        top_speed = min(vehicle.setup.top_speed or MAX_SPEED, pace + _SPEED_STEP)
        if _find_curve_speed(fight, vehicle, top_speed, get_max_status(fight, vehicle)) <= pace:
            return _Goal(0, "to yield: it can neither gain nor hit")
    target_speed = max(pace + fight.rules.automatic.max_closing_speed, state.speed)
    return _Goal(target_speed, f"to pass {enemy.name}")


def _choose_following_goal(fight: Fight, speed: float, lead: float, pace: float) -> _Goal:
    """Return the speed from which braking with no D matches pace at the following range."""
    automatic = fight.rules.automatic
    gap = lead - fight.rules.road.vehicle_length - automatic.following_range
    free_braking = fight.rules.movement.braking[0].max_roll or 0
    margin = math.sqrt(2 * free_braking * MPH_PER_INCH * abs(gap)) - free_braking
    min_margin = _SPEED_STEP * (abs(gap) >= automatic.following_range)
    margin = min(max(margin, min_margin), automatic.max_closing_speed) // _SPEED_STEP * _SPEED_STEP
    goal_speed, reason = pace + math.copysign(margin, gap), "to stay in close range"
    if gap > automatic.following_range:
        reason = "to close in" if goal_speed > speed else "to avoid overshooting"
    return _Goal(goal_speed, reason, True)


def has_weapon_in_arc(vehicle: Combatant, arc: Location) -> bool:
    return any(
        arc in vehicle.get_covered_arcs(part) and not vehicle.find_weapon_fault(part)
        for part in vehicle.weapons.values()
    )


def _is_curve_ahead(fight: Fight, vehicle: Combatant) -> bool:
    state = vehicle.state
    first = get_section_index(fight, state.position)
    return any(0 < (index - first) * state.direction <= 2 for index in fight.state.curves)


def _find_curve_speed(fight: Fight, vehicle: Combatant, limit: float, status: int) -> float:
    """Return the highest speed up to limit at which a curve is an acceptable risk at status.

    It is never below the speed of the control table's second row, so that nobody stops for a curve.
    """
    bend = Maneuver(vehicle.id, ManeuverType.BEND, fight.rules.road.curve_degrees)
    difficulty = sum_terms(list_maneuver_terms(fight, vehicle, bend))
    floor = fight.rules.handling.control[:2][-1].max_roll or 0
    while limit > floor and not is_risk_acceptable(
        fight, vehicle, difficulty, limit, status, margin=1
    ):
        limit = (math.ceil(limit / _SPEED_STEP) - 1) * _SPEED_STEP
    return limit


def _find_max_braking(fight: Fight, vehicle: Combatant, is_urgent: bool) -> float:
    rows = fight.rules.movement.braking[: 3 if is_urgent else 1]
    losses = (row.max_roll for row in reversed(rows) if row.max_roll)
    return next((loss for loss in losses if is_braking_acceptable(fight, vehicle, loss)), 0)
