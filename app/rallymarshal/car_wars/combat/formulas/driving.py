"""The arithmetic of movement, handling and crashes."""

import math
from collections.abc import Iterable
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from rallymarshal.car_wars.combat.enums import CrashResult
from rallymarshal.car_wars.combat.table_rows import ControlRow, CrashRow
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.core.explanations import Term
from rallymarshal.core.rule_tables import find_range_row

SQUARE = 0.25
"""In inches."""
_SEVERITIES = {result: index for index, result in enumerate(CrashResult)}


class Certainty(StrEnum):
    SAFE = "safe"
    LOST = "lost"


type ControlTarget = int | Certainty
"""The lowest 1d6 that keeps control, or the result if there is no roll."""


class Jump(NamedTuple):
    distance: float
    difficulty: int


def get_phase_distance(
    rules: CombatRules, speed: float, phase: int, is_pedestrian: bool = False
) -> float:
    """Return the inches moved in phase, which counts from 1."""
    if is_pedestrian:
        return get_phase_distance(rules, speed / SQUARE, phase) * SQUARE
    inches, remainder = divmod(speed, 50)
    return inches + min(max(remainder / 10 - rules.movement.phase_order[phase - 1], 0), 1)


def round_speed(rules: CombatRules, speed: float) -> float:
    return speed // rules.movement.speed_step * rules.movement.speed_step


def get_reflex_bonus(rules: CombatRules, roll: int, skill: int = 0) -> int:
    return sum(roll + skill >= needed for needed in rules.reflexes.bonus_rolls)


def find_control_row(rules: CombatRules, speed: float) -> ControlRow:
    return find_range_row(rules.handling.control, math.ceil(speed))


def get_control_target(rules: CombatRules, speed: float, status: int) -> ControlTarget:
    row = find_control_row(rules, speed)
    index = row.status - status
    if index < 0 or not speed:
        return Certainty.SAFE
    return row.needs[index] if index < len(row.needs) else Certainty.LOST


def get_control_chance(target: ControlTarget) -> Fraction:
    return (
        Fraction(target is Certainty.SAFE)
        if isinstance(target, Certainty)
        else Fraction(7 - target, 6)
    )


def apply_difficulty(
    rules: CombatRules, speed: float, status: int, difficulty: int
) -> tuple[int, ControlTarget]:
    """Return the new handling status and its control roll. D0 needs no roll."""
    status = max(status - difficulty, rules.handling.min_status)
    return status, get_control_target(rules, speed, status) if difficulty else Certainty.SAFE


def recover_status(
    rules: CombatRules, status: int, handling_class: int, skill: int = 0, reflex_bonus: int = 0
) -> int:
    gain = handling_class + skill + reflex_bonus * rules.switches.recovery_includes_reflexes
    status = min(status + max(gain, rules.handling.min_recovery), handling_class + reflex_bonus)
    return max(status, rules.handling.min_status)


def list_crash_terms(
    rules: CombatRules,
    speed: float,
    difficulty: int | None,
    skill: int = 0,
    is_off_road: bool = False,
) -> list[Term]:
    """Return the modifiers of a crash roll. A difficulty of None adds no term."""
    terms = [Term(find_control_row(rules, speed).crash, f"at {speed:g} mph"), Term(-skill, "skill")]
    if difficulty is not None:
        terms.append(Term(difficulty - rules.crashes.base_difficulty, f"for D{difficulty}"))
    if is_off_road:
        terms.append(Term(rules.crashes.off_road_modifier, "off-road"))
    return terms


def sum_terms(terms: Iterable[Term]) -> int:
    return sum(term.amount for term in terms)


def resolve_crash(
    rules: CombatRules, table: int, roll: int, terms: Iterable[Term]
) -> tuple[int, CrashRow]:
    """Return the total, and its row of crash table 1 or 2."""
    total = roll + sum_terms(terms)
    return total, find_range_row(
        rules.crashes.table_1 if table == 1 else rules.crashes.table_2, total
    )


def select_worst_result(results: Iterable[CrashResult]) -> CrashResult:
    return max(results, key=_SEVERITIES.__getitem__)


def is_at_least(result: CrashResult | None, threshold: CrashResult) -> bool:
    return result is not None and _SEVERITIES[result] >= _SEVERITIES[threshold]


def resolve_jump(rules: CombatRules, speed: float) -> Jump:
    hazards = rules.hazards
    distance = max(speed - hazards.jump_free_speed, 0) / hazards.jump_speed_step
    return Jump(distance, hazards.jump + int(distance // hazards.jump_distance_step))


def get_off_road_roll_count(rules: CombatRules, speed: float) -> int:
    return max(math.ceil((speed - rules.off_road.free_speed) / rules.off_road.speed_step), 0)
