"""Exact probabilities of a Piloting roll, computed with the rule functions that play uses."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

lazy import icepool

from rallymarshal.games.deaths_chase.rules import traits
from rallymarshal.games.deaths_chase.rules.result import Check
from rallymarshal.games.deaths_chase.rules.tables import Rules


class PilotingOdds(NamedTuple):
    success: Fraction
    card: Fraction
    raised: Fraction
    """The probability of at least one raise."""
    critical: Fraction


def compute_check_odds(rules: Rules, check: Check) -> PilotingOdds:
    """Return the odds of one roll of `check`, without Benny rerolls."""
    return compute_piloting_odds(rules, check.dice, check.modifiers.total)


@lru_cache(maxsize=512)
def compute_piloting_odds(rules: Rules, dice: tuple[int, ...], modifier: int) -> PilotingOdds:
    """Return the odds of the highest of the acing `dice` (given by sides) plus `modifier`."""
    # Totals above raise_threshold all have the same flags, so limiting the depth is exact.
    raise_threshold = max(rules.trait.success + rules.trait.per_raise - modifier, 2)
    highest_die = icepool.d(dice[0]).explode(depth=raise_threshold // dice[0] + 1)
    for sides in dice[1:]:
        highest_die = icepool.highest(
            highest_die, icepool.d(sides).explode(depth=raise_threshold // sides + 1)
        )
    counts = [0, 0, 0, 0]
    for total, quantity in highest_die.items():
        outcome = traits.evaluate_trait_roll(rules.trait, dice, total, modifier)
        flags = (
            outcome.success,
            traits.count_earned_cards(rules, outcome),
            outcome.raises,
            outcome.critical,
        )
        counts = [
            subtotal + quantity * bool(flag) for subtotal, flag in zip(counts, flags, strict=True)
        ]
    return PilotingOdds(*(Fraction(count, highest_die.denominator()) for count in counts))
