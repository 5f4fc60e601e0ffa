from fractions import Fraction

import pytest

from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.deaths_chase.analysis.piloting_odds import compute_piloting_odds
from rallymarshal.games.deaths_chase.rules.tables import Rules

STANDARD_RULES = load_rules(Rules, {"switches.everyone_gets_a_card": False})


@pytest.mark.parametrize(
    ("dice", "modifier", "success", "raised"),
    [
        ((8,), 0, Fraction(5, 8), Fraction(1, 8)),
        ((8, 6), 0, 1 - Fraction(3, 8) * Fraction(3, 6), 1 - Fraction(7, 8) * Fraction(31, 36)),
        (
            (4, 6),
            -2,
            1 - Fraction(13, 16) * Fraction(5, 6),
            1 - Fraction(61, 64) * Fraction(33, 36),
        ),
        ((8, 6), 7, Fraction(47, 48), Fraction(47, 48)),
        ((4,), -20, Fraction(1, 4**6), Fraction(1, 4**7)),
    ],
)
def test_piloting_odds_are_exact(dice, modifier, success, raised):
    odds = compute_piloting_odds(STANDARD_RULES, dice, modifier)
    assert (odds.success, odds.card, odds.raised) == (success, success, raised)


def test_piloting_odds_apply_house_rules():
    assert compute_piloting_odds(load_rules(Rules), (8, 6), 0).card == 1
    assert compute_piloting_odds(load_rules(Rules), (8, 6), 0).critical == Fraction(1, 48)
    assert compute_piloting_odds(
        load_rules(Rules, {"trait.success": 2}), (8,), 0
    ).raised == Fraction(3, 8)
