"""Checks every row of the rule tables that a stage uses."""

import pytest

from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.rule_tables import find_range_row, load_rules
from rallymarshal.games.death_rally.rules import conditions, hazards, skills, speeds
from rallymarshal.games.death_rally.rules.event_tables import StagePlan
from rallymarshal.games.death_rally.rules.setup import Car
from rallymarshal.games.death_rally.rules.tables import Rules

RULES = load_rules(Rules)


@pytest.mark.parametrize(
    ("roll", "expected_row"),
    [
        (1, ("Autobahn", 3, -1, 0, False, True)),
        (2, ("Autobahn", 3, -1, 0, False, True)),
        (3, ("Good road", 3, 0, 0, False, False)),
        (4, ("Bad road", 3, 1, 0, True, False)),
        (5, ("Back road", 2, 2, 0, True, False)),
        (6, ("Off-road", None, 3, 1, False, False)),
        (8, ("Off-road", None, 3, 1, False, False)),
    ],
)
def test_road_table_rows(roll, expected_row):
    r = conditions.get_road_for_roll(RULES, RULES.climates["temperate"], roll)
    assert (r.name, r.lanes, r.dh, r.d, r.debris, r.bans_dropped_weapons) == expected_row


def test_desert_has_minimum_road_modifier_and_no_autobahn():
    def list_road_names(modifier):
        desert = RULES.climates["desert"]
        return [conditions.get_road_for_roll(RULES, desert, n, modifier).name for n in (1, 2, 3, 4)]

    assert list_road_names(0) == ["Good road", "Good road", "Bad road", "Back road"]
    assert list_road_names(2) == ["Good road", "Bad road", "Back road", "Off-road"]


GOOD_WEATHER = ("Good", 0, 0, 0)
EXPECTED_WEATHER = {
    "temperate": [
        *[GOOD_WEATHER] * 3,
        ("Light rain", 1, -2, 1),
        ("Heavy rain", 2, -3, 2),
        ("Fog", 2, -3, 3),
    ],
    "arctic": [
        *[GOOD_WEATHER] * 2,
        *(("Light snow", 2, -2, 2), ("Heavy snow", 3, -3, 3)),
        *(("Ice", 4, 0, 4), ("Blizzard", 4, -4, 5)),
    ],
    "desert": [
        *[GOOD_WEATHER] * 3,
        ("Heat haze", 0, -2, 1),
        ("Dust cloud", 1, -3, 2),
        ("Sandstorm", 3, -4, 4),
    ],
}


@pytest.mark.parametrize("climate", EXPECTED_WEATHER)
def test_weather_table_rows(climate):
    rows = [find_range_row(RULES.climates[climate].weather, roll) for roll in range(1, 7)]
    assert [(w.name, w.d, w.visibility, w.dh) for w in rows] == EXPECTED_WEATHER[climate]


@pytest.mark.parametrize(
    ("totals", "expected_row"),
    [
        ((-9, 9), ("Nothing", 0, False, 0)),
        ((10, 11), ("Small obstacle", 0, False, 0)),
        ((12, 13), ("Obstacle", 0, False, 0)),
        ((14, 15), ("Panic stop", 0, False, 1)),
        ((16, 17), ("Large obstacle", 0, False, 1)),
        ((18,), ("Hits a tree", 15, True, 3)),
        ((19,), ("Rolls", 30, True, 4)),
        ((20, 45), ("Rolls and burns", 30, True, 5)),
    ],
)
def test_hazard_table_rows(totals, expected_row):
    actual = {find_range_row(RULES.hazards, total).name for total in totals}
    r = find_range_row(RULES.hazards, totals[0])
    assert (actual, r.delay, r.ask, r.stops_in_six) == ({expected_row[0]}, *expected_row[1:])


def test_encounter_table_rows():
    assert [find_range_row(RULES.encounters, roll).name for roll in range(2, 13)] == [
        *("Bandits", "Local ace", "Barricade", "Punks", "Limpet mine", "TV report"),
        *("Celebrity romance", "Sponsor's challenge", "Pleased sponsor", "Drunken fans"),
        "Terrorists",
    ]


def test_skill_levels_match_point_thresholds():
    thresholds = [10, 20, 30, 40, 60, 80, 100, 130, 160, 190]
    assert [skills.get_skill_level(RULES, points) for points in thresholds] == list(range(10))
    assert [skills.get_skill_level(RULES, points - 1) for points in thresholds] == [None, *range(9)]
    assert skills.get_skill_level(RULES, 100, skills.MECHANIC) == 3


@pytest.mark.parametrize(
    ("car", "level", "mph", "off_road", "hc"),
    [
        ({"hc_fast": 4}, 0, 60, False, 3),
        ({"hc_fast": 4}, 0, 61, False, 4),
        ({"hc_fast": 4, "hc_off_road": 1}, 0, 70, True, 2),
        ({}, 0, 50, True, 0),
        ({"kind": VehicleKind.CYCLE}, 0, 50, True, 1),
        ({"kind": VehicleKind.TRIKE}, 0, 50, True, 2),
        ({}, None, 50, False, 1),
        ({"kind": VehicleKind.CYCLE, "snow_tires": True}, None, 50, False, -1),
        ({"kind": VehicleKind.TRIKE}, None, 50, False, 0),
    ],
)
def test_effective_hc_applies_all_modifiers(car, level, mph, off_road, hc):
    assert (
        hazards.compute_effective_hc(RULES, Car(1, 1, 1, 3, **car), level, mph, off_road=off_road)[
            0
        ]
        == hc
    )


def test_eta_rounds_half_up_exactly():
    assert speeds.compute_eta(1, 96) == 375
    assert speeds.compute_eta(1, 64) == 563  # 56.25 seconds
    assert speeds.compute_eta(0.3, 96) == 113  # 11.25, which floats put just below


@pytest.mark.parametrize(
    ("is_enabled", "expected_short"), [(False, ("1d6", 1)), (True, ("1d6", 10))]
)
def test_stage_length_dice_follow_switch(is_enabled, expected_short):
    rules = load_rules(Rules, {"switches.long_short_stages": is_enabled})
    actual = [conditions.get_length_dice(rules, StagePlan(short=s)) for s in (False, True)]
    assert [(str(dice), miles) for dice, miles in actual] == [("2d6", 10), expected_short]


DEFAULT_STAGE = (False, None, 0, "temperate", False)
EXPECTED_STAGES = {
    "paris-dakar": [(False, None, 2, "desert", False)] * 10,
    "munich-stockholm": [(False, "Autobahn", 0, "temperate", False)] * 4
    + [DEFAULT_STAGE]
    + [(False, None, 1, "arctic", False)] * 3,
    "dublin-athens": [DEFAULT_STAGE] * 15,
    "bombard-rac": [(True, None, 2, "temperate", number == 4) for number in range(1, 6)],
    "death-de-france": [DEFAULT_STAGE] * 3
    + [(False, "Back road", 0, "arctic", False)] * 2
    + [(True, "Off-road", 0, "desert", False)] * 2
    + [DEFAULT_STAGE] * 5,
}


@pytest.mark.parametrize("event_key", EXPECTED_STAGES)
def test_built_in_events_have_expected_stages(event_key):
    stages = RULES.events[event_key].stages
    assert [
        (s.short, s.road, s.road_modifier, s.climate, s.night) for s in stages
    ] == EXPECTED_STAGES[event_key]
