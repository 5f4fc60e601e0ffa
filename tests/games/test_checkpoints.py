"""Restoring a checkpoint gives the output of a full replay, and skips the earlier work."""

import pytest

from rallymarshal.campaign.stages.state import get_latest_stage_state, load_stage_input
from rallymarshal.core.checkpoints import CheckpointCache
from rallymarshal.core.rule_context import RuleContext
from rallymarshal.games.death_race.rules import race, road
from rallymarshal.games.death_race.rules.setup import Move
from support import random_play
from support.death_races import RaceDriver


def get_outputs(result, context):
    questions = [(q.key, q.value, q.prompt, q.step, q.audience) for q in context.questions.values()]
    outputs = context.messages, context.postings, context.notices, context.new_frozen_values
    return result, questions, *outputs, context.invalid_inputs


@pytest.mark.parametrize("game", ["death-race", "deaths-chase", "death-rally"])
def test_checkpointed_evaluation_equals_full_replay(campaign, monkeypatch, game):
    event_id = random_play.start_sample_event(campaign, game)
    for step in range(45):
        campaign.undo_step() if step % 7 == 6 else random_play.advance_one_step(campaign, event_id)
        state = get_latest_stage_state(campaign.db, event_id)
        if state.closed:
            continue
        context = RuleContext({k: a.value for k, a in state.answers.items()}, state.context.actions)
        with monkeypatch.context() as patch:
            patch.setattr(CheckpointCache, "restore_state", lambda *_: None)
            patch.setattr(CheckpointCache, "save_state", lambda *_: None)
            result = state.game.evaluate_stage(load_stage_input(campaign.db, state.stage), context)
        assert get_outputs(state.result, state.context) == get_outputs(result, context)


def test_new_answer_with_probed_prefix_discards_checkpoint():
    cache, context = CheckpointCache(), RuleContext({"speed/1": 90})
    assert not context.has_answer_with_prefix("result/")
    cache.save_state("saved", context)
    assert cache.restore_state(RuleContext({"speed/1": 90, "tally/1": 2}), bool) == "saved"
    assert cache.restore_state(RuleContext({"speed/1": 90, "result/1-2": 7}), bool) is None


def test_edit_of_earlier_answer_or_action_discards_checkpoint():
    driver = RaceDriver().lay_empty_sections(2).record_actions(Move("racer/1", 4))
    assert driver.lay_empty_sections(1).sections == [4, 2, 2, 2]
    driver.actions.clear()
    assert driver.evaluate_stage().sections == [3, 3, 3, 3]
    driver.submit_answer("racer/1/age/1", 44)
    assert driver.result.pieces["racer/1"].people[0].age == 44


def test_entry_rolls_only_next_section(monkeypatch):
    driver, numbers = RaceDriver().lay_empty_sections(15), []
    roll_section = road.roll_section

    def record_section(requester, previous_sections):
        numbers.append(len(previous_sections) + 1)
        return roll_section(requester, previous_sections)

    monkeypatch.setattr(race.road, "roll_section", record_section)
    driver.enter_dice(1)
    assert numbers == [19]
