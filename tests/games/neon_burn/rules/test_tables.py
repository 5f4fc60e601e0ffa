"""The values of Neon Burn's rule tables, and the odds computed from them."""

from fractions import Fraction
from itertools import product

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rallymarshal.core.dice import create_rng
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_tables import (
    find_range_row,
    get_default_tables,
    get_rule_metadata,
    load_rules,
)
from rallymarshal.games.neon_burn.analysis import pool_odds
from rallymarshal.games.neon_burn.commands.kits import validate_limits
from rallymarshal.games.neon_burn.rules.result import Grade, grade_face
from rallymarshal.games.neon_burn.rules.tables import Rules, Track
from rallymarshal.games.neon_burn.rules.tracks import generate_random_track
from support.burns import RULES

to_tuple = msgspec.structs.astuple
NO_SPECIAL_RULE = ("", 0, 0, 0)


def test_default_rule_values():
    assert to_tuple(RULES.racer) == (4, 1, 6, 6, 6, 1)
    assert (RULES.field.dice, RULES.failure.cost, RULES.roll_off.dice) == (7, 1, 1)
    assert to_tuple(RULES.bonus) == to_tuple(RULES.trade) == (1, 1)
    assert (RULES.rally.bonuses_a_slot, RULES.drag.max_difficulty) == (1, 1)
    assert to_tuple(RULES.traffic)[:4] == (3, True, 6, 1)
    modifiers = [find_range_row(RULES.traffic.varies, roll).difficulty for roll in range(1, 7)]
    assert modifiers == [-1, -1, 0, 0, 1, 1]
    assert to_tuple(RULES.switches) == (True, False, False, True)


def test_default_weapons_and_tricks():
    assert [to_tuple(weapon) for weapon in RULES.weapons.values()] == [
        ("Pulse cannon", "ahead", 2, "Integrity", 1),
        ("Mines", "behind", 2, "Integrity", 1),
        ("Ram spikes", "both", 0, "Integrity", 2),
        ("Siphon", "both", 1, "Fuel", 1),
        ("Dazzler", "behind", 3, "Focus", 2),
        ("Tractor beam", "ahead", 3, "Position", 1),
    ]
    assert [to_tuple(trick) for trick in RULES.tricks.values()] == [
        ("Second wind", "reroll", 2),
        ("Perfect line", "change", 1),
        ("Late swerve", "move", 2),
        ("Reroute power", "trade", 3),
        ("Crowd pleaser", "note", 1),
    ]


def test_default_tracks():
    tracks = {
        track.name: (track.laps, [(s.difficulty, s.width) for s in track.segments])
        for track in RULES.tracks.values()
    }
    assert tracks == {
        "Harbour Lights": (2, [(1, 5), (3, 3), (2, 2), (2, 4)]),
        "Spire Descent": (1, [(1, 6), (3, 3), (2, 2), (4, 4), (3, 1), (1, 5)]),
    }


@pytest.mark.parametrize(
    ("roll", "layout", "difficulty", "width", "special", "environment"),
    [
        (2, (3, 2), 0, 1, ("Magnetic drag", 0, 0, -1), ("Acid rain", 1, 0, 0)),
        (3, (3, 2), 1, 2, ("Wreckage", 0, -1, 0), ("Acid rain", 1, 0, 0)),
        (4, (3, 3), 1, 2, NO_SPECIAL_RULE, NO_SPECIAL_RULE),
        (5, (3, 3), 2, 3, NO_SPECIAL_RULE, NO_SPECIAL_RULE),
        (6, (4, 2), 2, 3, NO_SPECIAL_RULE, NO_SPECIAL_RULE),
        (7, (4, 2), 2, 3, NO_SPECIAL_RULE, NO_SPECIAL_RULE),
        (8, (5, 2), 3, 4, NO_SPECIAL_RULE, NO_SPECIAL_RULE),
        (9, (8, 1), 3, 4, NO_SPECIAL_RULE, NO_SPECIAL_RULE),
        (10, (8, 1), 4, 5, NO_SPECIAL_RULE, NO_SPECIAL_RULE),
        (11, (6, 2), 4, 5, ("Boost strip", 0, 0, 1), ("Low gravity", 0, 1, 0)),
        (12, (6, 2), 5, 6, ("Blackout", 1, 0, 0), ("Ion storm", 0, 0, -1)),
    ],
)
def test_random_track_table_values(roll, layout, difficulty, width, special, environment):
    table = RULES.random_track
    layout_row = find_range_row(table.layouts, roll)
    assert (layout_row.segments, layout_row.laps) == layout
    assert find_range_row(table.difficulties, roll).value == difficulty
    assert find_range_row(table.widths, roll).value == width
    assert to_tuple(find_range_row(table.specials, roll).rule) == special
    assert to_tuple(find_range_row(table.environments, roll).rule) == environment


@given(st.integers())
def test_random_track_is_valid_and_has_6_to_12_segments(seed):
    track = generate_random_track(RULES.random_track, create_rng(seed))
    assert validate_limits(track, Track, "track") == track
    assert 6 <= track.length <= 12
    assert track.laps == 1 or 3 <= len(track.segments) <= 6


def test_every_table_and_switch_has_metadata():
    tables = get_default_tables(Rules.game)
    assert set(get_rule_metadata(Rules.game)) == {
        *tables,
        *(f"switches.{s}" for s in tables["switches"]),
    }


@pytest.mark.parametrize(
    ("path", "value"),
    [("racer.dice", 0), ("field.dice", 31), ("random_track.widths", []), ("traffic.varies", [])],
)
def test_invalid_house_rule_is_rejected(path, value):
    with pytest.raises(ValidationError):
        load_rules(Rules, {path: value})


def test_odds_of_four_dice_at_difficulty_three():
    failures = pool_odds.compute_grade_probabilities(4, 3, Grade.FAILURE)
    assert failures == tuple(Fraction(n, 81) for n in (16, 32, 24, 8, 1))
    assert pool_odds.compute_grade_probabilities(4, 3, Grade.BONUS) == tuple(
        Fraction(n, 16) for n in (1, 4, 6, 4, 1)
    )
    assert pool_odds.compute_mean_grade_count(4, 3, Grade.FAILURE) == Fraction(4, 3)


@pytest.mark.parametrize("difficulty", range(6))
@pytest.mark.parametrize("grade", Grade)
def test_odds_match_exhaustive_enumeration(difficulty, grade):
    rolls = product(range(1, 7), repeat=3)
    counts = [sum(grade_face(face, difficulty) is grade for face in faces) for faces in rolls]
    expected = tuple(Fraction(counts.count(number), 216) for number in range(4))
    assert pool_odds.compute_grade_probabilities(3, difficulty, grade) == expected
