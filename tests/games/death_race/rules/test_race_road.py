import pytest
from hypothesis import given
from hypothesis import strategies as st

from rallymarshal.core.dice import create_rng
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_tables import get_default_tables, get_rule_metadata, load_rules
from rallymarshal.games.death_race.rules.result import RacerState
from rallymarshal.games.death_race.rules.setup import Move, SetState, Starter
from rallymarshal.games.death_race.rules.tables import Rules
from support.death_races import RaceDriver


def test_every_table_and_switch_has_metadata():
    tables = get_default_tables("death-race")
    paths = {*tables, *(f"switches.{name}" for name in tables["switches"])} - {"switches"}
    assert paths == set(get_rule_metadata("death-race"))


def test_default_rule_values():
    rules = load_rules(Rules)
    assert (rules.car.budget, rules.track.usual_length, rules.track.long_length) == (65_000, 25, 50)
    assert (rules.age_dice.pedestrian, rules.age_dice.occupant) == ("1d100", "1d60+16")
    assert [event.name for event in rules.events] == [
        *("Roadblock", "Sanctioned op's ambush", "Rival gang", "Militia"),
        *("Media jetcopter", "Fans", "Police"),
    ]


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("contents", [{"name": "Again", "holds": "twice"}], "can't roll twice more"),
        ("light_pedestrians.count", "100d6", "count must roll 0 to 20, but 100d6 rolls 100 to 600"),
        ("age_dice.pedestrian", "old", "isn't dice"),
        ("track.on_table", 3, r"on_table \(3\) must be at least"),
        ("ages", [], "must increase on each row of ages"),
    ],
)
def test_invalid_rule_tables_are_rejected(path, value, message):
    with pytest.raises(ValidationError, match=message):
        load_rules(Rules, {path: value})


@pytest.mark.parametrize(("die", "skill"), [(1, 2), (2, 3), (3, 3), (4, 3), (5, 4), (6, 5)])
def test_drive_skill_follows_table(die, skill):
    assert RaceDriver(starter=Starter()).enter_dice(die).result.pieces["racer/1"].skill == skill


def test_three_opening_straights_are_empty_and_count_toward_length():
    race = RaceDriver(length=4)
    assert [(s.title, s.contents) for s in race.result.road] == [("Straight", ())] * 3
    assert race.sections == [1, 1, 1, 1]
    assert [question.prompt for question in race.lay_section(1, 1).context.open_questions] == [
        "1st across the line"
    ]


@pytest.mark.parametrize(
    ("dice", "title", "turn"),
    [
        *(((die,), "Straight", 0) for die in (1, 2, 3, 4)),
        ((5, 1, 1), "Bend left", -60),
        ((6, 2, 2), "Bend right", 60),
        ((5, 3, 3), "Bend left", -60),
        ((5, 4, 4), "Bend right", 60),
        ((5, 5, 5), "Corner left", -90),
        ((6, 6, 6), "Corner right", 90),
    ],
)
def test_section_shape_follows_dice(dice, title, turn):
    section = RaceDriver().lay_section(*dice, 1).result.road[-1]
    assert (section.title, section.turn) == (title, turn)


def test_straight_follows_curve_and_third_curve_reverses_without_roll():
    race = (
        RaceDriver()
        .lay_section(5, 1, 1, 1)
        .lay_section(1)
        .lay_section(5, 5, 1, 1)
        .lay_section(1)
        .lay_section(5, 1, 1)
        .lay_section(1)
        .lay_section(5, 1, 2, 1)
    )
    assert [section.turn for section in race.result.road[3:]] == [-60, 0, -90, 0, 60, 0, 60]


LIGHT_WEAPONS = (
    ["Automatic pistol"] * 2 + ["Shotgun"] * 2 + ["20mm grenade launcher", "Assault rifle"]
)
HEAVY_WEAPONS = [
    *["Assault rifle"] * 2,
    "20mm grenade launcher",
    "RPG launcher",
    "7.62mm minigun",
    "RPG launcher",
]


@pytest.mark.parametrize(
    ("contents", "weapons", "summary"),
    [
        (2, LIGHT_WEAPONS, "6 lightly armed pedestrians"),
        (3, HEAVY_WEAPONS, "6 heavily armed pedestrians"),
    ],
)
def test_each_pedestrian_rolls_weapon_and_age(contents, weapons, summary):
    race = RaceDriver().lay_section(
        1, contents, 6, *(n for die in range(1, 7) for n in (die, 94 + die))
    )
    assert [piece.weapon for piece in race.non_racer_pieces] == weapons
    assert [piece.people[0].age for piece in race.non_racer_pieces] == [95, 96, 97, 98, 99, 100]
    assert race.result.road[-1].contents == (summary,)


def test_bikes_share_direction_and_roll_individual_worth_speed_and_skill():
    race = RaceDriver().lay_section(1, 4, 3, 2, *(1, 2, 1, 17), *(2, 7, 5, 40), *(3, 12, 6, 76))
    assert [(p.name, p.worth, p.oncoming, p.mph, p.skill) for p in race.non_racer_pieces] == [
        ("Bike", 20_000, True, 20, 2),
        ("Bike", 30_000, True, 70, 4),
        ("Bike", 40_000, True, 120, 5),
    ]


@pytest.mark.parametrize(
    ("die", "name", "worth", "oncoming"),
    [
        (1, "Renegade", 50_000, False),
        (2, "Renegade", 50_000, True),
        (3, "Renegade", 65_000, False),
        (4, "Renegade", 75_000, True),
        (5, "Interceptor", 100_000, False),
        (6, "Interceptor", 125_000, True),
    ],
)
def test_vehicle_attributes_follow_dice(die, name, worth, oncoming):
    (piece,) = RaceDriver().lay_section(1, 5, die, die, 9, 2, 30).non_racer_pieces
    assert (piece.name, piece.worth, piece.oncoming) == (name, worth, oncoming)
    assert (piece.mph, piece.skill, len(piece.people)) == (90, 3, 1)


def test_contents_roll_of_6_requests_two_more_rolls():
    race = RaceDriver().lay_section(1, 6, 2, 5, *(1, 3, 40), *(5, 1, 7, 1, 30))
    assert race.result.road[-1].contents == ("1 lightly armed pedestrian", "Interceptor")


def test_nested_contents_roll_excludes_6():
    answer_type = RaceDriver().enter_dice(1, 6).context.open_questions[0].answer_type
    with pytest.raises(ValidationError, match="Roll that die again"):
        answer_type.parse_text("6")
    assert {answer_type.roll_value(create_rng("dice", n)) for n in range(200)} == {1, 2, 3, 4, 5}


@pytest.mark.parametrize(
    ("is_quiet", "expected_rows"),
    [
        (False, ["Nothing", "Lightly", "Heavily", "Bikes", "A", "Roll"]),
        (True, ["Nothing", "Nothing", "Lightly", "Heavily", "Bikes", "A"]),
    ],
)
def test_quiet_roads_subtracts_1_from_contents_roll(is_quiet, expected_rows):
    answer_type = (
        RaceDriver({"switches.quiet_roads": is_quiet})
        .enter_dice(1)
        .context.open_questions[0]
        .answer_type
    )
    assert [answer_type.describe_roll(die).split()[0] for die in range(1, 7)] == expected_rows
    assert load_rules(Rules).switches.quiet_roads is False


def test_quiet_roads_roll_of_2_gives_empty_section():
    assert RaceDriver({"switches.quiet_roads": True}).lay_section(1, 2).non_racer_pieces == []


def test_prerolled_road_is_laid_one_section_at_a_time():
    race = RaceDriver(length=6, is_prerolled=True).enter_dice(5, 6, 2, 1, 1, 1, 1)
    assert [section.title for section in race.result.prerolled_sections] == [
        "Corner right",
        *["Straight"] * 2,
    ]
    assert (
        race.result.laid_count,
        race.lay_section().result.laid_count,
        race.lay_section().result.laid_count,
    ) == (3, 4, 5)


def test_field_advances_to_three_sections_behind_newest_or_to_curve():
    race = RaceDriver().lay_empty_sections(2).record_actions(Move("racer/2", 1))
    assert race.sections == [2, 1, 2, 2]
    assert race.lay_section(5, 1, 1, 1).sections == [3, 2, 3, 3]
    assert race.lay_section(1).sections == [6, 5, 6, 6]
    assert race.lay_empty_sections(2).sections == [6, 5, 6, 6]


def test_eighth_section_removes_first_and_leaves_its_racers_behind():
    race = RaceDriver().lay_empty_sections(4).record_actions(Move("racer/2", 1), Move("racer/3", 2))
    assert (len(race.result.sections_on_table), race.result.at_risk) == (7, (2,))
    race.lay_empty_sections(1)
    assert [section.number for section in race.result.sections_on_table] == [2, 3, 4, 5, 6, 7, 8]
    assert (race.result.racers[2].state, race.result.running) == (RacerState.LEFT_BEHIND, [1, 3, 4])
    assert race.record_actions(Move("racer/1", 1)).errors == [
        "Section 1 isn't on the table, which has sections 2 to 8."
    ]


def test_wreck_retains_section_and_state_when_road_advances():
    race = (
        RaceDriver()
        .lay_empty_sections(2)
        .record_actions(SetState(1, RacerState.IMMOBILIZED))
        .lay_empty_sections(6)
    )
    assert (race.sections[0], race.result.racers[1].state) == (2, RacerState.IMMOBILIZED)


def test_piece_tags_stay_unique_beyond_alphabet_size():
    race = RaceDriver()
    for _ in range(5):
        race.lay_section(1, 2, 6, *(1, 30) * 6)
    tags = [piece.tag for piece in race.non_racer_pieces]
    assert (tags[:2], tags[23:26], len(set(tags))) == (["A", "B"], ["Z", "A2", "B2"], 30)


@given(st.integers(0, 10**6))
def test_random_dice_generate_valid_road(seed):
    race = RaceDriver(length=20, is_prerolled=True)
    while dice := [
        question for question in race.context.open_questions if question.answer_type.rollable
    ]:
        race.answers |= {
            q.key: q.answer_type.roll_value(create_rng(str(seed), q.key)) for q in dice
        }
        race.evaluate_stage()
    sides = "".join("S" if not s.turn else "LR"[s.turn > 0] for s in race.result.prerolled_sections)
    assert len(sides) == 17
    assert not any(pair in sides for pair in ("LL", "LR", "RL", "RR"))
    assert not any(run in sides.replace("S", "") for run in ("LLL", "RRR"))
