"""Changing an unpublished value leaves every scene pixel-identical."""

import pytest
from msgspec.structs import replace

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.core import ledger
from rallymarshal.games.death_rally.commands import rallies
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.accounts import (
    get_clone_account,
    get_damage_account,
    get_debt_account,
)
from rallymarshal.games.death_rally.rules.event_tables import StagePlan
from rallymarshal.storage.rows import Team
from rallymarshal_ui.projector.control import Projector
from support import random_play
from support.projector import render_all_scenes
from support.rallies import RallyDriver
from support.secrets import iterate_answers, mutate_all_secrets
from support.window_driver import process_paint_events

pytestmark = pytest.mark.usefixtures("qapp")


def render_rally_scenes(rally):
    return render_all_scenes(rally.campaign, rally.event_id)


def find_changed_scenes(before, after):
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def test_speeds_and_derived_values_are_hidden_until_reveal(campaign):
    rally = RallyDriver(campaign)
    rally.announce_conditions()
    no_speeds = render_rally_scenes(rally)
    speeds = [answer_keys.get_speed_key(car) for car in rally.names]
    rally.submit_answers(dict(zip(speeds, (60, 60, 60), strict=True)))
    before = render_rally_scenes(rally)
    assert "Speeds" in find_changed_scenes(no_speeds, before)

    rally.submit_answers(dict(zip(speeds, (5, 122.5, "no start"), strict=True)))
    assert not find_changed_scenes(before, render_rally_scenes(rally))

    rally.submit_answers({answer_keys.REVEAL: True})
    revealed = render_rally_scenes(rally)
    rally.submit_answers({speeds[0]: 6})
    assert "Reveal" in find_changed_scenes(revealed, render_rally_scenes(rally))


def test_conditions_are_hidden_until_announced(campaign):
    rally = RallyDriver(campaign)
    before = render_rally_scenes(rally)
    rally.submit_answers(
        {
            answer_keys.MILES: 30,
            answer_keys.ROAD: "Autobahn",
            answer_keys.WEATHER: "Good",
            answer_keys.NIGHT: True,
        }
    )
    assert not find_changed_scenes(before, render_rally_scenes(rally))
    rally.submit_answers({answer_keys.ANNOUNCE: True})
    assert "Briefing" in find_changed_scenes(before, render_rally_scenes(rally))


def test_route_scene_hides_future_conditions(tmp_path):
    def render_route(file_name, second_stage):
        plan = replace(
            rallies.create_custom_plan(stage_count=2), stages=(StagePlan("Ghent"), second_stage)
        )
        with Campaign.create_file(tmp_path / file_name, name="Cup", seed=file_name) as campaign:
            return render_rally_scenes(RallyDriver(campaign, plan=plan))

    baseline = render_route("a.rally", StagePlan("Bruges"))
    off_road_stage = StagePlan("Bruges", miles=9, road="Off-road", climate="arctic", night=True)
    assert not find_changed_scenes(baseline, render_route("b.rally", off_road_stage))
    assert "Route and entrants" in find_changed_scenes(
        baseline, render_route("c.rally", StagePlan("Ostend"))
    )


def test_encounter_does_not_affect_scenes_until_revealed(campaign):
    rally = RallyDriver(campaign, encounters=True)
    rally.play_until_fights(A1=60, B1=70, C1=80)
    rally.close_stage()
    rally.play_until_fights(A1=60, B1=140, C1=80)
    before = render_rally_scenes(rally)
    assert "Fight" in before

    rally.submit_answers({answer_keys.get_encounter_key(rally.ids["C1"], "check"): 12})
    rally.submit_answers({answer_keys.get_encounter_key(rally.ids["C1"], "table"): 2})
    rally.submit_answers({answer_keys.get_encounter_key(rally.ids["A1"], "forced"): "Punks"})
    assert len(rally.result.encounters) == 2
    assert not find_changed_scenes(before, render_rally_scenes(rally))

    rally.submit_answers({answer_keys.get_encounter_key(rally.ids["C1"], "shown"): "Bandits"})
    assert "Fight" in find_changed_scenes(before, render_rally_scenes(rally))


def test_mine_never_affects_scenes(tmp_path):
    def render_stage(file_name, encounter):
        with Campaign.create_file(tmp_path / file_name, name="Cup", seed="same") as campaign:
            rally = RallyDriver(campaign)
            rally.play_until_fights(A1=60, B1=70, C1=80)
            car = rally.ids["A1"]
            rally.submit_answers({answer_keys.get_encounter_key(car, "forced"): encounter})
            before_close = render_rally_scenes(rally)
            if encounter == "Limpet mine":
                rally.submit_answers({answer_keys.get_blast_key(car): 4})
            rally.close_stage()
            return before_close, render_rally_scenes(rally)

    before_close, after_close = render_stage("clear.rally", "none")
    with_mine = render_stage("mined.rally", "Limpet mine")
    assert not find_changed_scenes(before_close, with_mine[0])
    assert not find_changed_scenes(after_close, with_mine[1])
    assert "Standings" in find_changed_scenes(before_close, after_close)


def test_ledger_is_hidden_until_published(campaign):
    rally = RallyDriver(campaign, stage_count=1)
    rally.play_until_fights(A1=60, B1=70, C1=80)
    rally.close_stage()
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    car, before = rally.get_vehicle("A1"), render_rally_scenes(rally)
    private_accounts = (
        ledger.get_cash_account(car.team_id),
        get_debt_account(car.team_id),
        get_clone_account(car.driver_id, "programmed"),
        get_damage_account(car.id, "front"),
    )
    for account in private_accounts:
        campaign.execute_command(
            teams.adjust_account, account=account, amount=3, reason="A note for the referee"
        )
    assert not find_changed_scenes(before, render_rally_scenes(rally))

    team = campaign.db.get_row(Team, car.team_id)
    campaign.execute_command(
        teams.edit_team, team_id=team.id, name="A", colour=team.colour, is_ledger_public=True
    )
    assert find_changed_scenes(before, render_rally_scenes(rally)) == {"Cash", "Debt"}
    charts = {chart.id: chart for chart in build_public_view(campaign.db, rally.event_id).charts}
    assert [series.name for series in charts["cash"].series] == ["A"]


def test_notes_previews_errors_and_paths_are_not_projected(driver, campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=60, B1=70, C1=80)
    time = {answer_keys.get_stage_time_key(rally.ids["A1"]): 30_000}
    rally.run_stage_command(submit_answers, values=time, note="He was rude")
    driver.window.set_campaign(campaign)
    projector = Projector.get_instance(driver.session)
    projector.set_animated(False)
    driver.press_keys("F5", "Shift+F4")
    projector.pin_scene("Standings")
    before, scene_images = projector.window.grab().toImage(), render_rally_scenes(rally)

    rally.run_stage_command(submit_answers, values=time, note="A bribe, from /home/referee")
    campaign.preview_command(rallies.withdraw_entrant, entrant_id=rally.ids["B1"])
    assert not driver.session.run_command(lifecycle.settle_event, event_id=rally.event_id)
    process_paint_events()
    assert projector.window.grab().toImage() == before
    assert not find_changed_scenes(scene_images, render_rally_scenes(rally))

    campaign.execute_command(rallies.withdraw_entrant, entrant_id=rally.ids["B1"])
    process_paint_events()
    assert projector.window.grab().toImage() != before


@pytest.mark.parametrize("game", ADAPTERS)
def test_scenes_of_every_game_are_independent_of_private_data(campaign, game):
    event_id, db = random_play.start_sample_event(campaign, game), campaign.db

    def capture_with_mutated_secrets(capture):
        return campaign.preview_command(lambda db: (mutate_all_secrets(db, event_id), capture())[1])

    def build_view():
        return build_public_view(db, event_id, include_charts=True)

    for step in iterate_answers(campaign, event_id, 40):
        assert capture_with_mutated_secrets(build_view) == build_view()
        if step % 25 == 8:
            before = render_all_scenes(campaign, event_id)
            assert not find_changed_scenes(
                before, capture_with_mutated_secrets(lambda: render_all_scenes(campaign, event_id))
            )

    before = render_all_scenes(campaign, event_id)
    team = db.get_row(Team, next(iter(entrants.get_entrant_infos(db, event_id).values())).team_id)
    campaign.execute_command(teams.edit_team, team_id=team.id, name=team.name, colour="#ffffff")
    assert "Standings" in find_changed_scenes(before, render_all_scenes(campaign, event_id))
