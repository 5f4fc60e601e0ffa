import pytest
from hypothesis import given
from hypothesis import strategies as st

from rallymarshal.core import answer_types
from rallymarshal.core.dice import Dice, DiceSum, create_rng
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.money import format_money, parse_money
from rallymarshal.core.standings import compute_positions
from rallymarshal.core.times import format_time, parse_time
from rallymarshal.games.death_rally.rules.speeds import SPEED_TYPE


@pytest.mark.parametrize(
    ("text", "tenths"),
    [("1:35.2", 952), ("1:02:03", 37230), ("90", 900), ("-0:30", -300), ("1:35,25", 953)],
)
def test_parse_time_accepts_common_formats(text, tenths):
    assert parse_time(text) == tenths


@given(st.integers(-(10**8), 10**8))
def test_time_and_money_formats_round_trip(amount):
    assert parse_time(format_time(amount)) == amount
    assert parse_money(format_money(amount)) == amount


@pytest.mark.parametrize(
    ("parse", "text", "cause"),
    [
        (answer_types.TWO_D6.parse_text, "13", "2d6 can't roll 13: it gives 2 to 12"),
        (answer_types.TWO_D6.parse_text, "7.5", "isn't a whole number"),
        (answer_types.TWO_D6.parse_text, "7 3", "A d6 has no face 7"),
        (answer_types.TWO_D6.parse_text, "0+6", "A d6 has no face 0"),
        (answer_types.TWO_D6.parse_text, "1 2 3", "2d6 needs 2 faces, not 3"),
        (answer_types.TWO_D6.parse_text, "5+", "isn't a number"),
        (answer_types.D6.parse_text, "1 2", "1d6 needs 1 face, not 2"),
        (SPEED_TYPE.parse_text, "0", "0 mph is impossible"),
        (SPEED_TYPE.parse_text, "nan", "isn't a number"),
        (answer_types.FacesAnswer(Dice(3)).parse_text, "674", "no face 7"),
        (parse_time, "1:75", "stop at 59"),
        (parse_money, "1,20", "isn't an amount"),
        (Dice.from_notation, "9999d6", "1 to 1,000 dice"),
    ],
)
def test_invalid_input_error_states_cause(parse, text, cause):
    with pytest.raises(ValidationError, match=cause):
        parse(text)


@pytest.mark.parametrize(
    ("text", "miles"), [("1,200", 1200), ("1,200.5", 1200.5), ("1,2", 1.2), ("0,125", 0.125)]
)
def test_comma_is_thousands_or_decimal_separator(text, miles):
    assert answer_types.FloatAnswer("miles", 0.1, 10_000).parse_text(text) == miles


def test_integer_answer_parses_bounds_from_input_hint():
    answer_type = answer_types.IntegerAnswer(-1000, 1000)
    assert [
        answer_type.parse_text(bound) for bound in answer_type.get_input_hint().split(" to ")
    ] == [-1000, 1000]
    with pytest.raises(ValidationError, match="isn't a whole number"):
        answer_type.parse_text("3,0")


def test_dice_depend_only_on_seed_and_key():
    def roll_dice(*path):
        return Dice(8).roll_faces(create_rng(*path))

    assert roll_dice("seed", 1, "hazard/1") == roll_dice("seed", 1, "hazard/1")
    assert (
        len(
            {
                roll_dice("seed", 1, "hazard/1"),
                roll_dice("seed", 1, "hazard/2"),
                roll_dice("b", 1, "hazard/1"),
            }
        )
        == 3
    )
    assert set(Dice(200).roll_faces(create_rng("seed"))) == {1, 2, 3, 4, 5, 6}


def test_equal_scores_share_position():
    assert compute_positions({1: 30, 2: 20, 3: 10, 4: 20}) == {3: 1, 2: 2, 4: 2, 1: 4}


def test_explanation_formats_breakdown():
    terms = Term(8, "rolled"), Term(-3, "HC"), Term(0, "road"), Term(11, "speed")
    assert (
        Explanation("Hazard", terms=terms).format_breakdown() == "8 rolled − 3 HC + 11 speed = 16"
    )


@pytest.mark.parametrize(
    ("notation", "text", "expected"),
    [
        ("2d6", "5 5", 10),
        ("2d6", "5+4", 9),
        ("2d6", " 1 + 6 ", 7),
        ("2d6", "11", 11),
        ("2d6", "+5", 5),
        ("3d6+2", "1 2 3", 8),
        ("3d6+2", "8", 8),
        ("d66", "3 4", 34),
        ("1d8+1d12-1d4", "8 12 3", 17),
    ],
)
def test_roll_is_typed_as_total_or_faces(notation, text, expected):
    assert answer_types.RollAnswer(DiceSum.from_notation(notation)).parse_text(text) == expected


@pytest.mark.parametrize(("sides", "text", "expected"), [(6, "6+1", (6, 1)), (10, "10+4", (10, 4))])
def test_faces_are_separated_by_plus(sides, text, expected):
    assert answer_types.FacesAnswer(Dice(2, sides)).parse_text(text) == expected
