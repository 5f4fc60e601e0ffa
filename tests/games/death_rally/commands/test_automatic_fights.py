"""Automatic combatants in a stored fight, and playing a fight out."""

import pytest

from rallymarshal.car_wars.combat.actions import FinishTurn, NextPhase, SetTactic
from rallymarshal.core.dice import create_rng
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import encounters
from rallymarshal.games.death_rally.commands.tracked_fights import automatic, play, queries, start
from rallymarshal.games.death_rally.rules.accounts import get_shots_fired_account
from rallymarshal.storage.rows import Event
from support.rallies import RallyDriver
from support.tracked_fights import FightDriver, create_armed_rally


@pytest.fixture
def rally(campaign):
    rally = create_armed_rally(campaign)
    rally.play_until_fights(A1=60, B1=60)
    return rally


def play_out(rally):
    fight_id = rally.result.fights[0].fight.id
    return rally.run_stage_command(automatic.play_out_stage_fight, fight_id=fight_id)


def count_shots(rally):
    return sum(
        rally.get_balance(get_shots_fired_account(rally.get_vehicle(car).id, weapon))
        for car in ("A1", "B1")
        for weapon in ("Front gun", "Back gun")
    )


def test_play_out_spends_real_ammunition_as_one_undo_step(rally):
    event_id = play_out(rally)
    fight = queries.get_live_fight(rally.db, event_id).fight
    shot_count = sum(sum(c.state.shots_fired.values()) for c in fight.combatants.values())
    assert rally.result.fights[0].done
    assert count_shots(rally) == shot_count > 0
    rally.campaign.undo_step()
    assert not rally.result.fights[0].done
    assert (count_shots(rally), rally.db.count_rows(Event)) == (0, 1)
    assert queries.get_live_fight(rally.db, play_out(rally)).fight.state == fight.state


def test_play_out_finishes_fight_from_middle_of_turn(rally):
    driver = FightDriver.start_in_rally(rally)
    driver.submit_action(NextPhase())
    driver.run_command(automatic.play_out_fight)
    assert driver.live.is_over
    with pytest.raises(ValidationError, match="The fight is over"):
        driver.run_command(automatic.play_out_fight)


def test_play_out_rejects_vehicle_without_design(campaign):
    rally = RallyDriver(campaign, "A1 B1")
    rally.play_until_fights(A1=60, B1=60)
    with pytest.raises(ValidationError, match=r"A1 has no design. Settle this fight by dice"):
        play_out(rally)


def test_enemies_are_automatic_and_their_dice_are_never_requested(campaign):
    rally = create_armed_rally(campaign)
    rally.play_until_fights(A1=60, B1=70)
    rally.run_stage_command(encounters.force_encounter, car=rally.ids["A1"], name="Punks")
    fight_id = rally.result.fights[0].fight.id
    driver = FightDriver(
        campaign, rally.run_stage_command(start.start_tracked_fight, fight_id=fight_id)
    )
    assert [c.state.tactic for c in driver.live.fight.combatants.values()] == ["", *["punks"] * 3]
    owners, rng = set(), create_rng("typed")
    while not driver.live.fight.combatants[1].state.losses:
        if question := driver.live.question:
            owners.add(question.key.split("/")[1])
            driver.answer_questions(question.default or question.answer_type.roll_value(rng))
        else:
            driver.run_command(play.submit_fight_action, action=FinishTurn())
    assert owners == {"1", "road"}


def test_turn_of_two_automatic_cars_awaits_nothing(rally):
    driver = FightDriver.start_in_rally(rally)
    for action in (SetTactic(1, "balanced"), SetTactic(2, "balanced"), *[FinishTurn()] * 4):
        driver.run_command(play.submit_fight_action, action=action)
    assert (driver.live.fight.turn, driver.live.question) == (5, None)
