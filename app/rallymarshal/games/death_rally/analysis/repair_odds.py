"""The exact probability of completing a pit job in the remaining hours."""

from collections.abc import Sequence
from fractions import Fraction

lazy import icepool

from rallymarshal.games.death_rally.rules.repairs import Worker


def compute_completion_probability(workers: Sequence[Worker], successes: int) -> Fraction:
    """Return the probability of at least `successes`, from the same targets as real rolls.

    It is 1 if any capable worker has unlimited hours.
    """
    total = icepool.Die([0])
    for worker in workers:
        if worker.is_capable:
            if worker.attempts is None:
                return Fraction(1)
            success_die = (2 @ icepool.d6 >= (worker.target_roll or 0)).map({True: 1, False: 0})
            total += worker.attempts @ success_die
    return Fraction(total.quantity(">=", successes), total.denominator())
