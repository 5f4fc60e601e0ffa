"""The exact odds of each row of a random table."""

from bisect import bisect_right
from fractions import Fraction
from functools import lru_cache

lazy import icepool

from rallymarshal.core.dice import DiceSum
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.random_tables import DiceTable

MAX_ROLLS = 10_000
MAX_DICE, MAX_SIDES = 10, 100


def validate_table_dice(dice: DiceSum) -> None:
    all_sides = [dice.sides] * dice.count + [abs(sides) for sides in dice.extra_sides]
    max_sides = MAX_ROLLS if len(all_sides) == 1 else MAX_SIDES
    if len(all_sides) > MAX_DICE or not all(1 <= sides <= max_sides for sides in all_sides):
        raise ValidationError(
            f"A table can't be rolled on {dice}. Use one die of up to {MAX_ROLLS:,} sides, or up "
            f"to {MAX_DICE} dice of up to {MAX_SIDES}."
        )


def compute_row_probabilities(table: DiceTable) -> list[Fraction]:
    cumulative_counts, dice = _compute_cumulative_counts(table.dice), table.dice

    def get_cumulative_count(roll: int) -> int:
        return (
            0 if roll < dice.minimum else cumulative_counts[min(roll, dice.maximum) - dice.minimum]
        )

    return [
        Fraction(
            max(get_cumulative_count(e.high) - get_cumulative_count(e.low - 1), 0),
            cumulative_counts[-1],
        )
        for e in table.entries
    ]


def format_precise_percent(probability: Fraction) -> str:
    return f"{float(probability * 100):.3g}%"


@lru_cache(maxsize=16)
def _compute_cumulative_counts(dice: DiceSum) -> tuple[int, ...]:
    if dice.is_d66:
        return tuple(bisect_right(dice.totals, n) for n in range(dice.minimum, dice.maximum + 1))
    total = dice.count @ icepool.d(dice.sides)
    for sides in dice.extra_sides:
        total += icepool.d(abs(sides))  # Subtracting a die instead only shifts the totals.
    return tuple(total.quantities("<="))
