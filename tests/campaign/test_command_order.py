"""Regression tests for command sequences that the state machine found."""

import pytest

from rallymarshal.campaign.corrections.commands import (
    Conflict,
    Correction,
    apply_correction,
    evaluate_correction,
)
from rallymarshal.campaign.events import lifecycle, prizes
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.commands import open_stage, roll_question
from rallymarshal.car_wars.vehicles import Part
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import (
    fights,
    past_rallies,
    pit_jobs,
    pit_stop,
    roster,
    stock,
)
from rallymarshal.games.death_rally.rules import answer_keys, overtakes
from rallymarshal.games.death_rally.rules.result import Fate
from support.rallies import RallyDriver
from support.stages import enable_damage_tracking, get_crew_ids, get_team_cash, get_vehicle_damage


def test_rally_ended_before_first_stage_resumes_with_new_driver(campaign):
    rally = RallyDriver(campaign)
    car = rally.get_vehicle("A1").id
    campaign.execute_command(roster.change_seats, vehicle_id=car, driver_id=None, gunner_id=None)
    campaign.execute_command(lifecycle.end_event, event_id=rally.event_id)
    cars = {rally.ids["A1"]: past_rallies.EntrantDetails("A", 3)}
    campaign.execute_command(
        past_rallies.resume_rally, event_id=rally.event_id, stage_count=3, cars=cars
    )
    campaign.execute_command(open_stage, event_id=rally.event_id)
    assert sorted(rally.names[car] for car in rally.result.starts) == ["A1", "B1", "C1"]


@pytest.fixture
def repaired_rally(campaign):
    """A rally in which A1's tires are damaged by a hazard, and replaced in the same open stage."""
    rally = RallyDriver(campaign)
    enable_damage_tracking(rally, "A1")
    rally.announce_conditions()
    rally.reveal_speeds(A1=100, B1=60, C1=60)
    rally.roll_hazards(A1=9)
    while not get_vehicle_damage(rally, "A1"):
        rally.run_stage_command(roll_question, key=rally.stage_state.context.open_questions[0].key)
    car = rally.get_vehicle("A1")
    spare = campaign.execute_command(
        stock.buy_spares,
        team_id=car.team_id,
        part=Part("Solid", "tire", 9, 50),
        number=4,
        override="Agreed",
    )
    job = pit_jobs.PitJob(pit_jobs.JobType.TIRES, car.id, spare=spare)
    mechanic = teams.get_living_characters(rally.db, (car.team_id,))[-1].id
    campaign.execute_command(pit_stop.perform_job, job=job, mechanics=[mechanic], override="Agreed")
    assert get_vehicle_damage(rally, "A1") == {}
    return rally


def test_repaired_damage_cannot_be_reverted(repaired_rally):
    with pytest.raises(ValidationError, match=r"depends on this \(A1: .* tire damage\)"):
        repaired_rally.submit_answers({answer_keys.get_hazard_key(repaired_rally.ids["A1"]): 2})


def test_ending_early_leaves_replaced_tire_at_zero_damage(campaign, repaired_rally):
    campaign.execute_command(lifecycle.end_event, event_id=repaired_rally.event_id)
    assert get_vehicle_damage(repaired_rally, "A1") == {}


@pytest.fixture
def prepaid_rally(campaign):
    rally = RallyDriver(campaign, stage_count=1)
    campaign.execute_command(prizes.set_prizes, event_id=rally.event_id, prizes=[prizes.Prize(900)])
    rally.play_until_fights(A1=70, B1=60, C1=50)
    rally.close_stage()
    campaign.execute_command(past_rallies.settle_without_payout, event_id=rally.event_id)
    return rally


def test_correcting_prepaid_rally_pays_no_prize(campaign, prepaid_rally):
    correction = Correction(
        prepaid_rally.stage_state.stage.id, {answer_keys.get_speed_key(prepaid_rally.ids["A1"]): 75}
    )
    campaign.execute_command(apply_correction, correction=correction)
    assert get_team_cash(prepaid_rally, "A1") == 10_000


def test_replaying_prepaid_rally_is_rejected(campaign, prepaid_rally):
    correction = Correction(prepaid_rally.stage_state.stage.id, replay_from=1)
    with pytest.raises(ValidationError, match="has paid out"):
        campaign.execute_command(apply_correction, correction=correction)


def test_wreck_in_peaceful_pass_is_rejected(campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=70, B1=60, C1=50)
    cars = list(rally.ids.values())
    rally.run_stage_command(
        fights.edit_fight_plan, edit=lambda plan: overtakes.add_fight((), cars, cars)
    )
    fight = rally.result.fights[0].fight.id
    rally.run_stage_command(
        fights.edit_fight_plan, edit=lambda plan: overtakes.toggle_peaceful(plan, fight)
    )
    with pytest.raises(ValidationError, match="isn't in a fight"):
        rally.run_stage_command(fights.toggle_wrecked, fight_id=fight, car=cars[0])


def test_retroactive_death_reports_later_raced_stages_as_conflicts(campaign):
    rally = RallyDriver(campaign)
    driver, first = get_crew_ids(rally, "A1")[0], rally.stage_state.stage.id
    campaign.execute_command(teams.rename_character, character_id=driver, name="Ann")
    for _ in range(2):
        rally.play_until_fights(A1=60, B1=60, C1=60)
        rally.close_stage()
    campaign.execute_command(open_stage, event_id=rally.event_id)
    correction = Correction(first, {answer_keys.get_fate_key(driver): Fate.MUNDANE})
    preview = campaign.preview_command(evaluate_correction, correction=correction)
    assert preview.conflicts == [Conflict(2, "Ann raced, but would have been dead")]
    campaign.execute_command(apply_correction, correction=correction)
    assert driver not in rally.result.crews[rally.ids["A1"]]
