"""A regular Segment. At Difficulty 2, the pool `2` has no Failure and no Bonus."""

import pytest

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.stages.commands import roll_question, submit_answers
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.result import DieStatus, Grade, Step
from rallymarshal.games.neon_burn.rules.setup import Kit, get_resource_account
from rallymarshal.games.neon_burn.rules.tables import Segment, SpecialRule
from support.burns import BurnDriver, set_house_rule


def test_pool_dice_are_graded_against_difficulty(campaign):
    burn = BurnDriver(campaign, Segment(3, 3), kits={"Ann": Kit(dice=5)}).enter_answers("61463")
    faces_by_grade = [
        [die.face for die in burn.result.list_dice_by_grade(burn.ids["Ann"], grade)]
        for grade in Grade
    ]
    assert faces_by_grade == [[1], [3], [6, 6, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("66431", "1 to 4 dice, not 5"),
        (",", "1 to 4 dice, not 0"),
        ("67", "no face 7"),
        ("60", "no face 0"),
        ("six", "isn't a pool"),
    ],
)
def test_invalid_pool_is_rejected(campaign, text, message):
    with pytest.raises(ValidationError, match=message):
        BurnDriver(campaign).enter_answers(text)


def test_racer_can_roll_fewer_dice_but_field_must_roll_seven(campaign):
    burn = BurnDriver(campaign, field=Kit())
    burn.run_stage_command(submit_answers, values={answer_keys.build_dice_key(burn.ids["Ann"]): 2})
    burn.run_stage_command(roll_question, key=burn.question.key)
    burn.enter_answers("2", "2")
    assert len(burn["Ann"].dice) == 2
    with pytest.raises(ValidationError, match="has 7 dice, not 6"):
        burn.enter_answers("222222")


@pytest.mark.parametrize(
    ("faces", "statuses", "kept"),
    [
        ("664", [DieStatus.MATCHED, DieStatus.MATCHED, DieStatus.KEPT], {"Cy": [4]}),
        ("555", [DieStatus.MATCHED, DieStatus.MATCHED, DieStatus.MATCHED], {}),
        ("653", [DieStatus.KEPT, DieStatus.BEATEN, DieStatus.BEATEN], {"Ann": [6]}),
    ],
)
def test_slot_eliminates_matches_then_all_but_highest_die(campaign, faces, statuses, kept):
    burn = BurnDriver(campaign).enter_answers(*faces, 1, 1, 1)
    assert [die.status for die in burn.result.get_slots()[1]] == [DieStatus.OPEN] * 3
    burn.enter_answers("")
    first_step_statuses = [
        status if status is DieStatus.MATCHED else DieStatus.OPEN for status in statuses
    ]
    assert [die.status for die in burn.result.get_slots()[1]] == first_step_statuses
    burn.enter_answers("")
    assert [die.status for die in burn.result.get_slots()[1]] == statuses
    assert burn.get_kept_faces() == kept


def test_own_dice_match_and_single_slot_is_assigned_automatically(campaign):
    assert BurnDriver(campaign, Segment(2, 1)).enter_answers(
        "66", "3", "2", "", ""
    ).get_kept_faces() == {"Bo": [3]}


def test_field_placement_proposal_prefers_winning_then_blocking_slots(campaign):
    burn = BurnDriver(campaign, field=Kit(dice=3)).enter_answers("6", "5", "2", "663", 1, 2)
    assert [(die.face, die.proposed_slot) for die in burn["The Field"].dice] == [
        (6, 2),
        (6, 3),
        (3, 1),
    ]
    burn = BurnDriver(campaign, Segment(2, 2), field=Kit(dice=2)).enter_answers(
        "6", "5", "2", "65", 1, 2
    )
    assert [(die.face, die.proposed_slot) for die in burn["The Field"].dice] == [(6, 2), (5, 1)]


def test_each_failure_costs_one_point_of_chosen_resource(campaign):
    burn = BurnDriver(campaign, kits={"Ann": Kit(dice=5, stats={"Lift": 1})}).enter_answers(
        "11111", "2", "2"
    )
    assert burn.options == ["Fuel", "Integrity", "Focus", "Position", "Lift"]
    burn.enter_answers("Lift")
    assert burn.options == ["Fuel", "Integrity", "Focus", "Position"]
    burn.enter_answers("f", "i", "o", "p")
    remaining = {"Fuel": 5, "Integrity": 5, "Focus": 5, "Position": -1, "Lift": 0}
    assert burn["Ann"].resources == remaining
    assert burn.finish_segment()["Ann"].resources == remaining


def test_proposed_payment_never_eliminates_racer(campaign):
    low_resource_kit = Kit(stats={"Fuel": 2, "Integrity": 1, "Focus": 1})
    burn = BurnDriver(campaign, kits={"Ann": low_resource_kit}).enter_answers(
        "111", "2", "2", "", "", ""
    )
    assert burn["Ann"].payments == ["Fuel", "Position", "Position"]


def test_field_pays_and_gains_position_automatically(campaign):
    burn = BurnDriver(campaign, field=Kit()).enter_answers("2", "2", "2", "1111116", 1, "", "")
    assert burn.result.step is Step.CLOSE
    assert burn["The Field"].resources == {"Position": -2}


@pytest.mark.parametrize("resource", ["Fuel", "Integrity"])
def test_racer_is_eliminated_at_zero_resource_and_places_no_dice(campaign, resource):
    burn = BurnDriver(campaign, kits={"Ann": Kit(stats={resource: 1})}).enter_answers(
        "611", "2", "2", resource
    )
    assert burn.result.step is Step.CLOSE
    assert burn.finish_segment().question.prompt == "Pool for Bo"
    assert burn.standings[-1] == (None, "Ann", 0, f"no {resource}")
    assert f"Ann is out in Segment 1, with no {resource}" in log.get_recent_headlines(
        burn.db, burn.event_id
    )


@pytest.mark.parametrize(("dice", "expected_size"), [(4, 3), (1, 1)])
def test_zero_focus_reduces_pool_by_one_to_minimum_of_one(campaign, dice, expected_size):
    burn = BurnDriver(campaign, kits={"Ann": Kit(dice, {"Focus": 1})}).enter_answers(
        "1", "2", "2", "Focus"
    )
    assert burn.finish_segment()["Ann"].pool.total == expected_size


def test_bonus_gains_position_or_rams_rival_at_equal_current_position(campaign):
    burn = BurnDriver(campaign).enter_answers("63", "5", "2", 1, 2, 3, "", "")
    assert burn.options == ["+1 Position", "Ram: Bo −1 Integrity", "Ram: Cy −1 Integrity"]
    burn.enter_answers("Ram: Cy", "p")
    assert burn.options == ["+1 Position", "Ram: Cy −1 Integrity"]
    burn.enter_answers("p")
    assert [burn[name].position for name in ("Ann", "Bo", "Cy")] == [1, 1, 0]
    assert burn["Cy"].resources["Integrity"] == 5
    explanation = postings.explain_balance(
        burn.db, get_resource_account(burn.ids["Cy"], "Integrity"), "Integrity"
    )
    assert explanation.format_breakdown() == "6 at the start − 1 rammed by Ann in Segment 1 = 5"


def test_racer_eliminated_by_ram_spends_no_bonuses(campaign):
    burn = BurnDriver(campaign, kits={"Bo": Kit(stats={"Integrity": 1})})
    burn.enter_answers("6", "5", "2", 1, 2, "", "", "Ram: Bo")
    assert (burn.result.step, burn["Bo"].position) == (Step.CLOSE, 0)


def test_initial_order_uses_roll_off_and_rerolls_ties(campaign):
    burn = BurnDriver(campaign, resolve_roll_off=False).enter_answers(3, 5, 3, 2, 2, 1, 4)
    assert (burn.order, burn.result.step) == (["Bo", "Cy", "Ann"], Step.ROLL)


def test_placing_order_is_stable_sort_by_position(campaign):
    burn = BurnDriver(campaign).enter_answers("2", "2", "6").finish_segment()
    assert burn.order == ["Cy", "Ann", "Bo"]
    burn.enter_answers("2", "6", "2").finish_segment()
    assert burn.order == ["Cy", "Ann", "Bo"]
    burn.enter_answers("1", "2", "2", "Position")
    assert burn.order == ["Ann", "Cy", "Bo"]


def test_special_rules_modify_difficulty_width_and_pools_within_limits(campaign):
    segments = Segment(2, 3, special=SpecialRule("Ice", 1, -1, -2)), Segment(5, 6)
    burn = BurnDriver(campaign, *segments, environment=SpecialRule("Fog", 1, 2, 1))
    assert (
        burn.result.difficulty.format_breakdown()
        == "2 Segment + 1 special rule + 1 environment = 4"
    )
    assert (burn.result.width.total, burn["Ann"].pool.total) == (4, 3)
    result = burn.enter_answers("4", "4", "4").finish_segment().result
    assert (result.difficulty.total, result.width.total, burn["Ann"].pool.total) == (5, 6, 5)
    result = burn.enter_answers("5", "5", "5").finish_segment().result
    assert (result.title, result.lap, result.difficulty.total) == ("Segment 3 of 6", 2, 4)


def test_referee_can_override_difficulty(campaign):
    burn = BurnDriver(campaign)
    burn.run_stage_command(submit_answers, values={answer_keys.DIFFICULTY: 4}, note="Oil")
    assert burn.result.difficulty.format_breakdown() == "2 Segment + 2 referee = 4"


def test_finish_tie_is_resolved_by_roll_off(campaign):
    burn = BurnDriver(campaign, laps=1).enter_answers("6", "6", "2", 1, 2).finish_segment()
    assert burn.result.step is Step.ROLL_OFF
    burn.enter_answers(4, 4, 2, 5, "")
    assert burn.standings == [(1, "Bo", 1, ""), (2, "Ann", 1, ""), (3, "Cy", 0, "")]
    assert log.get_recent_headlines(burn.db, burn.event_id, 1) == [
        "Bo wins with 1 Position point, after a roll-off"
    ]


@pytest.mark.parametrize(
    ("can_win", "standings"),
    [
        (True, [(1, "The Field", 1, ""), (2, "Ann", 0, "")]),
        (False, [(1, "Ann", 0, ""), (None, "The Field", 1, "can't win")]),
    ],
)
def test_field_wins_only_if_switch_is_enabled(campaign, can_win, standings):
    set_house_rule(campaign, "switches.field_can_win", can_win)
    burn = BurnDriver(campaign, laps=1, kits={"Bo": None, "Cy": None}, field=Kit(dice=1))
    assert burn.enter_answers("2", "6").finish_segment().standings == standings


def test_race_ends_when_no_named_racer_remains(campaign):
    burn = BurnDriver(campaign, kits={"Ann": Kit(stats={"Fuel": 1}), "Bo": None, "Cy": None})
    assert burn.enter_answers("1", "Fuel").finish_segment().result.finish == []
    assert log.get_recent_headlines(burn.db, burn.event_id, 1) == ["Nobody finishes the race"]


def test_house_rules_change_failure_cost_and_bonus_value(campaign):
    for path, value in {"failure.cost": 4, "bonus.position": 3, "racer.fuel": 9}.items():
        set_house_rule(campaign, path, value)
    burn = BurnDriver(campaign).enter_answers("61", "2", "2", "Fuel").finish_segment()
    assert (burn["Ann"].resources["Fuel"], burn["Ann"].position) == (5, 3)
