"""Dice tricks, and the referee's adjustments."""

import pytest

from rallymarshal.campaign.corrections.commands import Correction, apply_correction
from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.campaign.stages.state import get_latest_result
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.result import Step
from rallymarshal.games.neon_burn.rules.setup import (
    ChangeDie,
    Kit,
    MoveDie,
    NoteEffect,
    RerollDie,
    TradeResource,
)
from rallymarshal.storage.rows import RefereeAction
from support.burns import RULES, BurnDriver


@pytest.fixture
def burn(campaign):
    return BurnDriver(
        campaign, kits={"Ann": Kit(tricks=tuple(RULES.tricks.values()))}, field=Kit(1)
    )


def get_faces(burn, name):
    return [die.face for die in burn[name].dice]


def test_reroll_trick_is_limited_by_use_count(burn):
    ann = burn.ids["Ann"]
    burn.enter_answers("126", "2", "2", "2")
    for face in (1, 5):
        burn.play_trick(RerollDie, "Ann", "Second wind", ann, 100)
        assert burn.question.prompt == "Reroll of Ann's 1"
        burn.enter_answers(face)
    assert (get_faces(burn, "Ann"), burn.result.step) == ([6, 5, 2], Step.PLACE)
    burn.finish_segment().enter_answers("1")
    with pytest.raises(ValidationError, match="Ann has no uses of Second wind left"):
        burn.play_trick(RerollDie, "Ann", "Second wind", burn.ids["Ann"], 100)


def test_changing_die_preserves_other_placements(burn):
    burn.enter_answers("65", "6", "2", "2", 1, 2, 1)
    burn.play_trick(ChangeDie, "Ann", "Perfect line", burn.ids["Bo"], 600, 4)
    assert burn.enter_answers("", "").get_kept_faces() == {"Ann": [6, 5]}


def test_move_trick_changes_slot_of_placed_die(burn):
    burn.enter_answers("6", "6", "2", "2", 1, 1)
    burn.play_trick(MoveDie, "Ann", "Late swerve", burn.ids["Ann"], 600, 3)
    assert burn.enter_answers("", "").get_kept_faces() == {"Ann": [6], "Bo": [6]}


def test_trade_applies_between_two_payments(burn):
    burn.adjust_resource("Ann", "Focus", -5)
    burn.enter_answers("11", "2", "2", "2", "Focus")
    assert "Focus" not in burn.options
    burn.play_trick(TradeResource, "Ann", "Reroute power", "Fuel", "Focus", burn.question.key)
    burn.enter_answers("Focus")
    assert burn["Ann"].resources == {"Fuel": 5, "Integrity": 6, "Focus": 0, "Position": 0}


def test_note_trick_is_logged_privately(burn):
    previous_result = get_latest_result(burn.db, burn.event_id, published=True)
    burn.play_trick(NoteEffect, "Ann", "Crowd pleaser", "A sponsor calls")
    log_message = burn.stage_state.context.messages[0]
    assert (log_message.text, log_message.public) == (
        "Ann plays Crowd pleaser, and notes: A sponsor calls",
        False,
    )
    assert get_latest_result(burn.db, burn.event_id, published=True) == previous_result


@pytest.mark.parametrize(
    ("answers", "trick", "message"),
    [
        ((), (RerollDie, "Ann", "Second wind", 1, 600), "too early"),
        (("6",), (RerollDie, "Ann", "Second wind", 1, 3), "no such die"),
        (("6",), (RerollDie, "Bo", "Second wind", 1, 600), "no such trick"),
        (("6",), (ChangeDie, "Ann", "Second wind", 1, 600, 3), "no such trick"),
        (("6",), (ChangeDie, "Ann", "Perfect line", 1, 600, 7), "no face 7"),
        (("6", 2, 2, 2), (MoveDie, "Ann", "Late swerve", 1, 600, 2), "isn't in a slot"),
        (("6", 2, 2, 2, 1), (MoveDie, "Ann", "Late swerve", 1, 600, 4), "no slot 4"),
        (("6", 2, 2, 2, 1, ""), (MoveDie, "Ann", "Late swerve", 1, 600, 2), "dice are final"),
        ((), (TradeResource, "Ann", "Reroute power", "Fuel", "Fuel", "pool/1"), "two different"),
        ((), (NoteEffect, "Ann", "Crowd pleaser", " "), "Enter the effect of Crowd pleaser"),
    ],
)
def test_invalid_trick_is_rejected_without_changing_result(burn, answers, trick, message):
    previous_result = burn.enter_answers(*answers).result
    with pytest.raises(ValidationError, match=message):
        burn.play_trick(*trick)
    assert burn.result == previous_result


def test_stat_added_by_referee_can_pay_for_failures(burn):
    burn.adjust_resource("Bo", "Handling", 2)
    burn.adjust_resource("Bo", "handling", 1)
    burn.enter_answers("2", "2", "2", "2").finish_segment().enter_answers(
        "2", "1", "2", "2", "Handling"
    )
    assert burn["Bo"].resources["Handling"] == 2


def test_adjustment_persists_after_its_question_is_removed(burn):
    burn.enter_answers("1", "6", "2", "2")
    burn.adjust_resource("Cy", "Position", 2)
    burn.play_trick(ChangeDie, "Ann", "Perfect line", burn.ids["Ann"], 100, 2)
    assert (burn.result.step, burn["Cy"].position) == (Step.PLACE, 2)


def test_racer_eliminated_during_placement_stops_placing(burn):
    burn.enter_answers("65", "2", "2", "2", 1)
    burn.adjust_resource("Ann", "Fuel", -6)
    assert burn.result.step is Step.ELIMINATE
    assert burn.enter_answers("", "")["Ann"].position == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("Bo", "Fuel", -7), "Bo has only 6 Fuel"),
        (("The Field", "Fuel", 1), "has only Position, and no Fuel"),
        (("Bo", "Fuel", 0), "by 1 to 999"),
        (("Bo", " ", 1), "needs a name"),
    ],
)
def test_invalid_adjustment_is_rejected(burn, change, message):
    with pytest.raises(ValidationError, match=message):
        burn.adjust_resource(*change)


def test_placements_and_tricks_follow_faces_when_pool_is_reentered(burn):
    ann = burn.ids["Ann"]
    burn.enter_answers("3621", "2", "2", "2").play_trick(
        ChangeDie, "Ann", "Perfect line", ann, 100, 5
    )
    burn.enter_answers(1, 2, 3)
    burn.run_stage_command(submit_answers, values={answer_keys.build_pool_key(ann): [1, 2, 6, 3]})
    assert [(die.face, die.slot) for die in burn["Ann"].dice] == [(6, 1), (5, 2), (3, 3), (2, None)]


def test_deleting_reroll_action_discards_only_its_own_roll(burn):
    burn.enter_answers("1", "2", "2", "2")
    for face in (1, 6):
        burn.play_trick(RerollDie, "Ann", "Second wind", burn.ids["Ann"], 100)
        burn.enter_answers(face)
    first_action = burn.db.find_rows(RefereeAction.Filter(in_stage=True))[0]
    deletion = Correction(first_action.stage_id, deleted_action_ids=(first_action.id,))
    burn.campaign.execute_command(apply_correction, correction=deletion)
    assert get_faces(burn, "Ann") == [6]
