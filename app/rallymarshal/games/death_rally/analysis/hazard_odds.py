"""Exact hazard and encounter probabilities, from the same tables as real play."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache

from msgspec import Struct
lazy import icepool

from rallymarshal.core.answer_types import TWO_D6
from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.core.times import MINUTE
from rallymarshal.games.death_rally.rules import encounters, hazards
from rallymarshal.games.death_rally.rules.result import Conditions, StageResult
from rallymarshal.games.death_rally.rules.road_tables import HazardRow
from rallymarshal.games.death_rally.rules.setup import Car, RallyStageInput
from rallymarshal.games.death_rally.rules.tables import Rules


class HazardOdds(Struct, frozen=True):
    probabilities: tuple[Fraction, ...]
    """One for each row of the hazard table."""
    delay: Fraction
    """The mean delay in tenths of a second, assuming that the car stays drivable."""
    crash: Fraction
    """The probability of a row that has a delay or asks whether the car is drivable."""


class RiskRow(Struct, frozen=True):
    mph: float
    terms: tuple[Term, ...]
    modifier: int
    odds: HazardOdds


@cache
def get_roll_distribution() -> tuple[tuple[tuple[int, int], ...], int]:
    """Return the (total, combination count) pairs of 2d6, and the sum of the counts."""
    die = TWO_D6.dice.count @ icepool.d(TWO_D6.dice.sides)
    return tuple(die.items()), die.denominator()


@lru_cache(maxsize=512)
def compute_hazard_odds(rows: tuple[HazardRow, ...], modifier: int) -> HazardOdds:
    rolls, denominator = get_roll_distribution()
    row_counts = dict.fromkeys(map(id, rows), 0)
    delay = crash = 0
    for roll, count in rolls:
        row = find_range_row(rows, roll + modifier)
        row_counts[id(row)] += count
        delay += count * row.delay * MINUTE
        crash += count * bool(row.ask or row.delay)
    probabilities = tuple(_get_fraction(count, denominator) for count in row_counts.values())
    return HazardOdds(
        probabilities, Fraction(delay, denominator), _get_fraction(crash, denominator)
    )


@cache
def _get_fraction(numerator: int, denominator: int) -> Fraction:
    return Fraction(numerator, denominator)


def build_risk_rows(
    rules: Rules, car: Car, level: int | None, conditions: Conditions, speeds: Iterable[float]
) -> list[RiskRow]:
    risk_rows = []
    for mph in speeds:
        terms = hazards.compute_modifier_terms(rules, car, level, mph, conditions)
        modifier = sum([term.amount for term in terms])
        risk_rows.append(
            RiskRow(mph, terms, modifier, compute_hazard_odds(rules.hazards, modifier))
        )
    return risk_rows


def list_row_ranges(rows: tuple[HazardRow, ...]) -> list[tuple[int | None, int | None]]:
    """Return the inclusive (minimum, maximum) total of each row. None is unbounded."""
    ends = [row.max_roll for row in rows[:-1]]
    starts = [None if end is None else end + 1 for end in ends]
    return list(zip([None, *starts], [*ends, None], strict=True))


def format_row_ranges(rows: tuple[HazardRow, ...]) -> list[str]:
    def format_range(low: int | None, high: int | None) -> str:
        if low is None:
            return "Any" if high is None else f"≤{high}"
        return f"{low}+" if high is None else str(low) if low == high else f"{low}–{high}"

    return [format_range(*bounds) for bounds in list_row_ranges(rows)]


def compute_encounter_probability(
    stage_input: RallyStageInput, result: StageResult, car: Car
) -> tuple[Fraction, Explanation]:
    """Return the probability, given that `car` stays drivable, and its check's modifiers."""
    rules = stage_input.rules
    terms = encounters.compute_check_terms(stage_input, car, result.starts)
    explanation = rules.build_explanation("encounter_check", "Added to the encounter check", *terms)
    target_roll = rules.encounter_check.target - explanation.total
    rolls, denominator = get_roll_distribution()
    probability = _get_fraction(
        sum(count for roll, count in rolls if roll >= target_roll), denominator
    )
    return probability * rules.switches.encounters, explanation
