"""The road model's measurements: distances, ranges, arcs and lines of fire."""

import math
from typing import NamedTuple

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.enums import Arc, CounterKind, Posture
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import SQUARE, get_phase_distance
from rallymarshal.car_wars.combat.state import RoadCounter
from rallymarshal.car_wars.vehicles import Location

CLOUDS = (CounterKind.SMOKE, CounterKind.PAINT, CounterKind.TEAR_GAS, CounterKind.FLAME_CLOUD)


class Box(NamedTuple):
    """A rectangle on the road, by its centre."""

    position: float
    offset: float
    length: float = 0
    width: float = 0


def get_move_distance(fight: Fight, combatant: Combatant) -> float:
    """Return the inches that combatant moves in the present phase at its present speed."""
    state, phase = combatant.state, fight.state.phase
    if combatant.is_pedestrian and state.speed:
        person = combatant.crew[0]
        if combatant.turn.acted or not person.is_able or person.state.busy_until >= fight.turn:
            return 0
        if state.posture is Posture.PRONE:
            return SQUARE * (phase in fight.rules.pedestrians.crawl_phases)
    return get_phase_distance(fight.rules, state.speed, phase, combatant.is_pedestrian)


def get_box(fight: Fight, combatant: Combatant) -> Box:
    """Return where combatant is now."""
    state, road = combatant.state, fight.rules.road
    if combatant.is_pedestrian:
        return Box(state.position, state.offset, SQUARE, SQUARE)
    return Box(state.position, state.offset, road.vehicle_length, road.widths[combatant.kind])


def project_box(fight: Fight, combatant: Combatant) -> Box:
    """Return where combatant will be once it has moved in this phase."""
    box = get_box(fight, combatant)
    if combatant.phase.has_moved:
        return box
    travel = combatant.state.direction * get_move_distance(fight, combatant)
    return Box(box.position + travel, box.offset, box.length, box.width)


def get_counter_box(fight: Fight, counter: RoadCounter) -> Box:
    return Box(
        counter.position, counter.offset, fight.rules.counters.length, fight.rules.counters.width
    )


def get_lateral_gap(first: Box, second: Box) -> float:
    """Return the gap across the road between the nearest edges. An overlap is negative."""
    return abs(first.offset - second.offset) - (first.width + second.width) / 2


def get_longitudinal_gap(first: Box, second: Box) -> float:
    return abs(first.position - second.position) - (first.length + second.length) / 2


def is_overlapping(first: Box, second: Box) -> bool:
    return get_lateral_gap(first, second) < 0 and get_longitudinal_gap(first, second) < 0


def measure_range(first: Box, second: Box) -> float:
    gaps = max(get_longitudinal_gap(first, second), 0), max(get_lateral_gap(first, second), 0)
    return round(math.hypot(*gaps), 2)


def format_range(distance: float) -> str:
    """Return distance in whole squares, rounded down so that its range modifier is the same."""
    return f'{distance // SQUARE * SQUARE:g}"'


def find_face(box: Box, facing: int, other: Box) -> Location:
    """Return the face of box whose arc holds the centre of other. The diagonals cut the arcs."""
    ahead, right = (other.position - box.position) * facing, (other.offset - box.offset) * facing
    if abs(right) * box.length < abs(ahead) * box.width or not right:
        return Location.FRONT if ahead >= 0 else Location.BACK
    return Location.RIGHT if right > 0 else Location.LEFT


def get_arc(face: Location) -> Arc:
    return Arc.FRONT if face is Location.FRONT else Arc.BACK if face is Location.BACK else Arc.SIDE


def get_lane_count(fight: Fight) -> int:
    return (
        fight.rules.road.off_road_lanes if fight.conditions.is_off_road else fight.conditions.lanes
    )


def get_road_edges(fight: Fight) -> tuple[float, float]:
    """Return the offsets of the left and right edges."""
    lane_count, width = get_lane_count(fight), fight.rules.road.lane_width
    left = -((lane_count - 1) // 2 + 0.5) * width
    return left, left + lane_count * width


def has_room(fight: Fight, combatant: Combatant, shift: float) -> bool:
    """Return whether adding shift to the offset keeps combatant clear of others, and inside
    the edge of the road that it moves toward.
    """
    box = project_box(fight, combatant)._replace(offset=combatant.state.offset + shift)
    left, right = get_road_edges(fight)
    margin = right - box.offset if shift > 0 else box.offset - left
    return margin >= box.width / 2 and not any(
        other is not combatant and is_overlapping(box, project_box(fight, other))
        for other in fight.list_present()
    )


def is_lit(fight: Fight, counter: RoadCounter) -> bool:
    return counter.kind is CounterKind.FLAMING_OIL and fight.state.clock > counter.created_at


def measure_smoke(fight: Fight, firer: Box, target: Box) -> float:
    """Return the inches of smoke and paint on the line between the two centres."""
    low, high = sorted((firer.position, target.position))
    size, covered_until, total = fight.rules.counters, low, 0.0
    clouds = [
        c
        for c in fight.state.counters
        if low < c.position < high and (c.kind in CLOUDS or is_lit(fight, c))
    ]
    for cloud in sorted(clouds, key=lambda counter: counter.position):
        fraction = (cloud.position - firer.position) / (target.position - firer.position)
        line_offset = firer.offset + fraction * (target.offset - firer.offset)
        if abs(cloud.offset - line_offset) <= size.width / 2:
            end = min(cloud.position + size.length / 2, high)
            total += end - max(cloud.position - size.length / 2, covered_until)
            covered_until = end
    return total
