"""The road model's part in a phase: curves, and vehicles that would overlap."""

from itertools import combinations

from rallymarshal.car_wars.combat.actions import Collide, Maneuver
from rallymarshal.car_wars.combat.collisions import enter_collision, resolve_collision
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.counters import meet_debris
from rallymarshal.car_wars.combat.decisions import Choice, Topic
from rallymarshal.car_wars.combat.driving import (
    apply_maneuver,
    find_braking_row,
    find_driving_fault,
    set_speed,
)
from rallymarshal.car_wars.combat.enums import CollisionType, HazardType, ManeuverType, Roadside
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.geometry import (
    get_box,
    get_lateral_gap,
    get_longitudinal_gap,
    get_road_edges,
    has_room,
)
from rallymarshal.car_wars.combat.movement import list_move_order, make_move
from rallymarshal.car_wars.combat.risk_limits import choose_overlap
from rallymarshal.car_wars.vehicles import Location


def finish_moves(fight: Fight) -> None:
    """Move all who haven't moved in this phase, and resolve the curves and contacts."""
    if fight.are_moves_finished:
        return
    order = list_move_order(fight)
    for combatant in order:
        make_move(fight, combatant)
    fight.are_moves_finished = True
    if not fight.conditions.is_arena:
        for pair in combinations(order, 2):
            if _have_met(fight, *pair):
                vehicle, other = sorted(pair, key=lambda c: (c.is_pedestrian, -abs(c.phase.travel)))
                if vehicle.state.speed:
                    _resolve_overlap(fight, vehicle, other)
        for vehicle in order if fight.conditions.roadside is not Roadside.OPEN else ():
            _resolve_roadside(fight, vehicle)
    for vehicle in order:
        state = vehicle.state
        if (
            state.is_curve_pending
            and abs(vehicle.phase.travel) >= 1
            and not vehicle.phase.has_maneuvered
            and not find_driving_fault(vehicle)
        ):
            apply_maneuver(
                fight,
                vehicle,
                Maneuver(vehicle.id, ManeuverType.BEND, fight.rules.road.curve_degrees),
            )
        if state.contact is not None:
            boxes = get_box(fight, vehicle), get_box(fight, fight.combatants[state.contact])
            if get_longitudinal_gap(*boxes) > 0 or get_lateral_gap(*boxes) >= 0:
                state.contact = None


def _resolve_roadside(fight: Fight, vehicle: Combatant) -> None:
    """Apply the debris or the wall to a vehicle that has moved beyond an edge of the road."""
    state, box, (left, right) = vehicle.state, get_box(fight, vehicle), get_road_edges(fight)
    offset = min(max(box.offset, left + box.width / 2), right - box.width / 2)
    if offset == box.offset or vehicle.is_pedestrian or not (vehicle.phase.travel and state.speed):
        return
    if fight.conditions.roadside is Roadside.DEBRIS:
        meet_debris(fight, vehicle, HazardType.DEBRIS)
        return
    state.offset, wall_dp = offset, fight.conditions.wall_dp
    face = Location.RIGHT if (box.offset - offset) * vehicle.facing > 0 else Location.LEFT
    enter_collision(fight, Collide(vehicle.id, CollisionType.SIDESWIPE_SAME, None, wall_dp, face))


def _have_met(fight: Fight, first: Combatant, second: Combatant) -> bool:
    """Return whether this phase's moves took the two from apart into, or through, each other."""
    after = second.state.position - first.state.position
    before = after - second.phase.travel + first.phase.travel
    if abs(after) >= fight.rules.road.vehicle_length and before * after > 0:
        return False
    if (
        (first.is_pedestrian and second.is_pedestrian)
        or first.state.airborne_distance
        or second.state.airborne_distance
    ):
        return False
    boxes = get_box(fight, first), get_box(fight, second)
    reach = (boxes[0].length + boxes[1].length) / 2
    return (
        get_lateral_gap(*boxes) < 0
        and abs(before) >= reach
        and (abs(after) < reach or before * after < 0)
    )


def _find_passing_shift(fight: Fight, vehicle: Combatant, other: Combatant) -> float | None:
    box, other_box = get_box(fight, vehicle), get_box(fight, other)
    clearance = (box.width + other_box.width) / 2
    shifts = [
        other_box.offset + side * clearance - box.offset
        for side in (-vehicle.facing, vehicle.facing)
    ]
    limit = fight.rules.maneuvers.steep_drift_distance
    return next(
        (s for s in sorted(shifts, key=abs) if abs(s) <= limit and has_room(fight, vehicle, s)),
        None,
    )


def _resolve_overlap(fight: Fight, vehicle: Combatant, other: Combatant) -> None:
    state, can_drive = vehicle.state, not find_driving_fault(vehicle)
    is_opposed = other.state.direction != state.direction
    pace = 0 if is_opposed else other.state.speed
    shift = _find_passing_shift(fight, vehicle, other) if can_drive else None
    can_brake = (
        can_drive
        and not vehicle.is_steered_from_sidecar
        and not vehicle.turn.has_changed_speed
        and pace < state.speed
        and not (is_opposed and other.state.speed)
        and find_braking_row(fight, state.speed - pace) is not None
    )
    choices = [
        *[Choice.DRIFT] * (shift is not None),
        *[Choice.BRAKE] * can_brake,
        Choice.RAM,
        Choice.NO_CONTACT,
    ]
    is_touching = state.contact == other.id or other.state.contact == vehicle.id
    # Half moves can close the gap between vehicles of equal speed, which is no collision.
    is_level = not is_opposed and state.speed <= pace
    prompt = f"{vehicle.name} would run into {other.name}"
    proposal = choose_overlap(fight, vehicle, other, choices) if state.tactic else choices[0]
    choice = (
        Choice.RAM
        if is_level
        else fight.request_decision(vehicle, Topic.OVERLAP, other.id, prompt, choices, proposal)
    )
    reach = state.direction * (get_box(fight, vehicle).length + get_box(fight, other).length) / 2
    if choice is Choice.DRIFT and shift is not None:
        state.offset += shift
        is_steep = abs(shift) > fight.rules.maneuvers.drift_distance
        apply_maneuver(
            fight,
            vehicle,
            Maneuver(vehicle.id, ManeuverType.STEEP_DRIFT if is_steep else ManeuverType.DRIFT),
        )
    elif choice is Choice.BRAKE:
        state.position = other.state.position - reach
        set_speed(fight, vehicle, pace)
    elif choice is Choice.RAM and not is_level:
        if is_touching:
            other.state.position = state.position + reach
            return
        if not other.is_pedestrian:
            state.position = other.state.position - reach
        resolve_collision(
            fight, vehicle, other, CollisionType.HEAD_ON if is_opposed else CollisionType.REAR_END
        )
