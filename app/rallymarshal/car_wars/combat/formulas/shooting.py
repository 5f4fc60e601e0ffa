"""The arithmetic of shots, grenade scatter and ignition."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

from rallymarshal.car_wars.combat.enums import Arc, Posture, TargetPart
from rallymarshal.car_wars.combat.state import FirePoints
from rallymarshal.car_wars.combat.table_rows import ScatterRow, parse_dice
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.damage.formulas import halve_up
from rallymarshal.car_wars.vehicles import VehicleKind, WeaponStats
from rallymarshal.core.explanations import Term
from rallymarshal.core.rule_tables import find_range_row

MIN_ROLL, MAX_ROLL = 2, 12
_HIT_CHANCES = {
    needed: Fraction(sum(6 - abs(roll - 7) for roll in range(needed, 13)), 36)
    for needed in range(3, 14)
}


class RelativeMotion(NamedTuple):
    target_speed: float
    firer_speed: float
    target_arc: Arc
    """The target's arc that holds the firer."""
    firer_arc: Arc
    is_approaching: bool = False


class ShotFactors(Struct):
    """All that decides the roll to hit. Each default adds no modifier."""

    weapon_base: int
    distance: float = 2
    has_point_blank_bonus: bool = True
    skill: int = 0
    aid: int = 0
    consecutive_turn_count: int = 1
    motion: RelativeMotion | None = None
    size: int = 0
    part: TargetPart | None = None
    posture: Posture | None = None
    visibility: tuple[str, ...] = ()
    smoke_distance: float = 0
    difficulty: int = 0
    other_terms: list[Term] = []


def get_size_modifier(
    rules: CombatRules,
    kind: VehicleKind,
    arc: Arc,
    end_modifier: int | None = None,
    side_modifier: int | None = None,
) -> int:
    """Return the record sheet's modifier for arc, or the default for kind if it has none."""
    if arc is Arc.SIDE:
        return rules.shooting.side_modifiers[kind] if side_modifier is None else side_modifier
    return rules.shooting.end_modifiers[kind] if end_modifier is None else end_modifier


def get_trike_top_part(target_arc: Arc) -> TargetPart | None:
    """Return the part that modifies a shot at a trike's top. There is none from the back arc."""
    return None if target_arc is Arc.BACK else TargetPart.TRIKE_TOP


def list_speed_terms(rules: CombatRules, motion: RelativeMotion) -> list[Term]:
    shooting = rules.shooting
    speed, difference = motion.target_speed, abs(motion.target_speed - motion.firer_speed)
    if motion.target_arc is not Arc.SIDE:
        is_pursuit = motion.firer_arc not in (Arc.SIDE, motion.target_arc)
        speed = (difference if is_pursuit else speed) / 2
    elif motion.firer_arc is Arc.SIDE and not motion.is_approaching:
        speed = difference
    penalty = max(int((speed - shooting.speed_from) // shooting.speed_step) + 1, 0)
    return [
        Term(-min(penalty, shooting.max_speed_penalty), "speed"),
        Term(0 if motion.target_speed else shooting.target_at_rest_modifier, "target at rest"),
        Term(0 if motion.firer_speed else shooting.firer_at_rest_modifier, "firer at rest"),
    ]


def count_smoke_steps(rules: CombatRules, smoke_distance: float) -> int:
    return math.ceil(smoke_distance / rules.shooting.smoke_distance)


def list_to_hit_terms(rules: CombatRules, shot: ShotFactors) -> list[Term]:
    """Return terms that add up to the roll needed, so that a bonus is negative."""
    shooting = rules.shooting
    if shot.distance < shooting.point_blank_range:
        range_term = Term(shooting.point_blank_modifier * shot.has_point_blank_bonus, "point-blank")
    else:
        range_term = Term(-int(shot.distance // shooting.range_step), "range")
    sustained_index = min(shot.consecutive_turn_count, len(shooting.sustained)) - 1
    modifiers = [
        range_term,
        Term(shot.skill, "skill"),
        Term(shot.aid, "computer"),
        Term(shooting.sustained[max(sustained_index, 0)], "sustained fire"),
        *(list_speed_terms(rules, shot.motion) if shot.motion else ()),
        Term(shot.size, "target size"),
        *([Term(shooting.parts[shot.part], shot.part.replace("_", " "))] if shot.part else ()),
        *([Term(shooting.postures[shot.posture], "pedestrian")] if shot.posture else ()),
        *(Term(shooting.visibility[name], name.replace("_", " ")) for name in shot.visibility),
        Term(-count_smoke_steps(rules, shot.smoke_distance), "smoke or paint"),
        Term(-shot.difficulty, "maneuvers and hazards"),
        *shot.other_terms,
    ]
    return [
        Term(shot.weapon_base, "weapon"),
        *(Term(-m.amount, m.label) for m in modifiers if m.amount),
    ]


def is_hit(roll: int, needed: int) -> bool:
    return roll > MIN_ROLL and roll >= needed


def get_hit_chance(needed: int) -> Fraction:
    return _HIT_CHANCES[min(max(needed, MIN_ROLL + 1), MAX_ROLL + 1)]


def get_area_damage(damage: int, is_flame: bool = False) -> int:
    """Return what each of several pedestrians takes."""
    return damage if is_flame else halve_up(damage)


def find_scatter_row(rules: CombatRules, needed: int, roll: int) -> ScatterRow | None:
    """Return None for a natural 12, which doesn't scatter."""
    if roll == MAX_ROLL:
        return None
    return find_range_row(
        rules.throwing.scatter, 0 if is_hit(roll, needed) else max(needed - roll, 1)
    )


def get_scatter_squares(
    rules: CombatRules, row: ScatterRow, raw_roll: int, is_point_blank: bool = False
) -> int:
    """raw_roll is the total of the row's dice, without their modifier."""
    squares = max(raw_roll + parse_dice(row.dice).modifier, row.minimum)
    return min(squares, rules.throwing.point_blank_squares) if is_point_blank else squares


def create_fire_points(stats: WeaponStats, turn: int) -> FirePoints:
    return FirePoints(stats.fire_modifier, turn + stats.fire_turns)


def sum_fire_points(hits: Iterable[FirePoints], turn: int) -> int:
    return sum(hit.points for hit in hits if hit.last_turn >= turn)


def is_ignited(roll: int, fire_points: int) -> bool:
    return roll <= fire_points
