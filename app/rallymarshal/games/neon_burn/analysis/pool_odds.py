"""Exact probabilities of a Neon Burn pool, computed with the `grade_face` that play uses."""

from fractions import Fraction
from functools import cache

lazy import icepool

from rallymarshal.games.neon_burn.rules.result import Grade, grade_face


@cache
def compute_grade_probabilities(
    dice_count: int, difficulty: int, target_grade: Grade
) -> tuple[Fraction, ...]:
    """Return, at index n, the probability that exactly n dice have `target_grade`."""
    distribution = dice_count @ icepool.d6.map(
        lambda face: int(grade_face(face, difficulty) is target_grade)
    )
    return tuple(distribution.probability(number) for number in range(dice_count + 1))


def compute_mean_grade_count(dice_count: int, difficulty: int, target_grade: Grade) -> Fraction:
    return sum(
        (
            n * p
            for n, p in enumerate(compute_grade_probabilities(dice_count, difficulty, target_grade))
        ),
        Fraction(),
    )
