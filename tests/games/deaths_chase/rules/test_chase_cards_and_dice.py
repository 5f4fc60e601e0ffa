import pytest
from hypothesis import given
from hypothesis import strategies as st

from rallymarshal.core.dice import create_rng
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_tables import find_range_row, load_rules
from rallymarshal.games.deaths_chase.rules import cards, traits
from rallymarshal.games.deaths_chase.rules.cards import CardDrawAnswer
from rallymarshal.games.deaths_chase.rules.tables import Rules
from rallymarshal.games.deaths_chase.rules.traits import Outcome, TraitRoll

RULES = load_rules(Rules)


def test_cards_sort_by_rank_then_suit_with_red_joker_highest():
    assert len(set(cards.DECK)) == 54
    hand = ["2C", "BJ", "KS", "10H", "AC", "KD", "RJ", "KC", "KH", "9S"]
    assert (
        CardDrawAnswer(10).format_value(CardDrawAnswer(10).validate_value(hand))
        == "Red Joker Black Joker A♣ K♠ K♥ K♦ K♣ 10♥ 9♠ 2♣"
    )


@pytest.mark.parametrize(
    ("text", "hand"),
    [
        ("QH", ["QH"]),
        ("10c", ["10C"]),
        ("qh10c, 2♠ td", ["QH", "10C", "2S", "10D"]),
        ("rj jb", ["RJ", "BJ"]),
        ("Black Joker JH", ["BJ", "JH"]),
    ],
)
def test_card_parser_accepts_all_notations(text, hand):
    assert cards.parse_cards(text) == hand


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1H 2H", "“1H” isn't a card"),
        ("Q 2H", "“Q” isn't a card"),
        ("QH", "draws 2 cards, not 1"),
        ("QH qh", "Q♥ has already been drawn"),
        ("QH AS", "A♠ has already been drawn"),
    ],
)
def test_invalid_hand_is_rejected(text, message):
    with pytest.raises(ValidationError, match=message):
        CardDrawAnswer(2, frozenset({"AS"})).parse_text(text)


@pytest.mark.parametrize(
    ("ranks", "expected"),
    [
        ("2C", ("No attack", None, "Disaster", "crash", -4)),
        ("3C 4C 5C 6C 7C 8C 9C 10C", ("Long", -4, "Major obstacle", "collision", -2)),
        ("JC QC", ("Medium", -2, "Minor obstacle", "collision", 0)),
        ("KC AC BJ RJ", ("Short", 0, "Distraction", "distraction", 0)),
    ],
)
def test_card_table_values(ranks, expected):
    for card in ranks.split():
        row = find_range_row(RULES.cards, cards.get_card_rank(card))
        assert (row.range, row.attack, row.complication, row.risk, row.piloting) == expected


def test_out_of_control_table_values():
    names = [find_range_row(RULES.out_of_control, total).name for total in range(2, 13)]
    assert names == ["Roll over", "Spin", "Spin", *["Skid"] * 5, "Slip", "Slip", "Flip"]


def test_simulated_damage_table_values():
    wounds = [find_range_row(RULES.simulated_damage, total).wounds for total in range(2, 13)]
    assert wounds == [*[None] * 7, 0, 0, 1, 2]


@pytest.mark.parametrize(
    ("dice", "best", "modifier", "outcome"),
    [
        ((8, 6), 3, 0, Outcome(3, False, 0, False)),
        ((8, 6), 4, 0, Outcome(4, True, 0, False)),
        ((8, 6), 7, 0, Outcome(7, True, 0, False)),
        ((8, 6), 7, 1, Outcome(8, True, 1, False)),
        ((8, 6), 14, -2, Outcome(12, True, 2, False)),
        ((8, 6), 1, 4, Outcome(5, False, 0, True)),
        ((8,), 1, 4, Outcome(5, True, 0, False)),
    ],
)
def test_trait_roll_computes_success_raises_and_critical_failure(dice, best, modifier, outcome):
    assert traits.evaluate_trait_roll(RULES.trait, dice, best, modifier) == outcome


@pytest.mark.parametrize(
    ("text", "die_totals"),
    [("7 3", (7, 3)), ("8+8+1, 6 + 2", (17, 8)), ("13 2", (13, 2)), ("8", (8,)), ("6+1", (7,))],
)
def test_trait_roll_parser_sums_aces(text, die_totals):
    assert TraitRoll((8, 6)).parse_text(text) == die_totals


@pytest.mark.parametrize(
    ("dice", "text", "message"),
    [
        ((8, 6), "8 3", "A d8 can't stop on 8"),
        ((8, 6), "3 12", "A d6 can't stop on 12"),
        ((6, 6), "6", "A d6 can't stop on 6"),
        ((8,), "8", "A d8 can't stop on 8"),
        ((8,), "3 3", "one total for each die .*, not 2"),
        ((8, 6), "5+2 3", "Leave the modifiers out"),
        ((8, 6), "0 3", "1 to 999 with its aces, not 0"),
        ((8, 6), "x", "isn't a number"),
    ],
)
def test_invalid_trait_roll_is_rejected(dice, text, message):
    with pytest.raises(ValidationError, match=message):
        TraitRoll(dice).parse_text(text)


def test_maximum_face_aces_without_limit():
    class StubRandom:
        random = iter([0.99, 0.99, 0.99, 0.0, 0.5]).__next__

    assert TraitRoll((4, 6)).roll_value(StubRandom) == (13, 4)


@given(st.integers(), st.sampled_from([4, 6, 8, 10, 12]))
def test_generated_trait_roll_round_trips_through_parser(seed, sides):
    answer_type = TraitRoll((sides, 6))
    die_totals = answer_type.roll_value(create_rng("dice", seed))
    assert answer_type.parse_text(" ".join(map(str, die_totals))) == die_totals
