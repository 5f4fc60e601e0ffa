"""The projector's scene sequence, displays and key bindings."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QRectF, QSize

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.commands import open_stage
from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal_ui.games.death_rally.projector.pre_race_scenes import format_route
from rallymarshal_ui.projector import scenes
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.projector.notices import NoticeBar
from rallymarshal_ui.projector.scene_controller import SceneController
from support import random_play
from support.projector import render_all_scenes, render_scene
from support.rallies import RallyDriver
from support.window_driver import process_paint_events


class SceneObserver:
    """Drives a SceneController with a manual clock."""

    def __init__(self, campaign, event_id):
        self.now = 0
        self.scene_controller = SceneController(
            build_public_view(campaign.db, event_id), clock=lambda: self.now
        )
        campaign.listeners.append(
            lambda _: self.scene_controller.show_view(build_public_view(campaign.db, event_id))
        )

    def advance_clock(self, seconds=0):
        self.scene_controller.build_display_list(QSize(160, 90))
        self.now += seconds
        self.scene_controller.advance_frame()
        self.scene_controller.stop_timer()
        return self.scene_controller.frame.item.name

    def collect_scene_names(self, scene_count):
        return [self.advance_clock(20) for _ in range(scene_count)]


@pytest.fixture
def rally(campaign, window):
    return RallyDriver(campaign, stage_count=2)


@pytest.fixture
def projector(driver, rally):
    driver.window.set_campaign(rally.campaign)
    return Projector.get_instance(driver.session)


def test_scenes_follow_rally_from_route_to_prizes(rally):
    observer = SceneObserver(rally.campaign, rally.event_id)
    assert [observer.advance_clock(), *observer.collect_scene_names(2)] == [
        "Route and entrants",
        "Title",
        "Route and entrants",
    ]
    rally.announce_conditions()
    assert [observer.advance_clock(), *observer.collect_scene_names(2)] == [
        "Briefing",
        "Speeds",
        "Speeds",
    ]
    rally.reveal_speeds(A1=60, B1=60, C1=80)
    assert observer.advance_clock(60) == "Reveal"
    rally.roll_hazards()
    assert [observer.advance_clock(), *observer.collect_scene_names(2)] == [
        "Hazards",
        "Fight",
        "Fight",
    ]
    rally.close_stage()
    assert observer.advance_clock(5) == "Replay"
    assert observer.scene_controller.frame.progress == 0.5
    rally.campaign.execute_command(open_stage, event_id=rally.event_id)
    assert [observer.advance_clock(), *observer.collect_scene_names(2)] == [
        "Replay",
        "Standings",
        "Standings",
    ]

    rally.play_until_fights(A1=60, B1=70, C1=80)
    rally.close_stage()
    rally.campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    assert observer.collect_scene_names(8) == [
        *("Standings", "Podium", "Prizes and sponsorship", "Gap to the leader"),
        *("Positions by stage", "Prestige won, by team", "Title", "Standings"),
    ]


def test_fast_input_does_not_skip_reveal_or_hazard_scenes(rally):
    observer = SceneObserver(rally.campaign, rally.event_id)
    rally.play_until_fights(A1=60, B1=60, C1=80)
    assert [observer.advance_clock(), *observer.collect_scene_names(2)] == [
        "Reveal",
        "Hazards",
        "Fight",
    ]


def test_disabled_animation_skips_replay_and_transitions(rally):
    observer = SceneObserver(rally.campaign, rally.event_id)
    observer.scene_controller.is_animated = False
    rally.play_until_fights(A1=60, B1=70, C1=80)
    rally.close_stage()
    assert observer.advance_clock() == "Standings"
    assert (
        observer.scene_controller.frame.progress,
        observer.scene_controller.frame.fade_progress,
    ) == (1, 1)


def test_thirteen_cars_span_two_pages(campaign, window):
    rally = RallyDriver(campaign, cars=" ".join(f"{team}1" for team in "ABCDEFGHIJKLM"))
    observer = SceneObserver(campaign, rally.event_id)
    assert (observer.advance_clock(16), observer.scene_controller.frame.page) == (
        "Route and entrants",
        1,
    )
    assert observer.advance_clock(15) == "Title"


def test_public_view_has_risk_table_and_previous_positions(rally):
    rally.play_until_fights(A1=60, B1=70, C1=80)
    rally.close_stage()
    rally.announce_conditions()
    event = build_public_view(rally.db, rally.event_id).event
    risks = {risk.mph: (risk.eta, risk.modifier) for risk in event.public_schedule.speed_rows}
    assert (risks[40], risks[60], risks[120]) == ((54_000, 0), (36_000, 1), (18_000, 13))
    assert scenes.get_previous_positions(event) == {}
    rally.reveal_speeds(A1=90, B1=70, C1=60)
    rally.roll_hazards()
    rally.close_stage()
    before = scenes.get_previous_positions(build_public_view(rally.db, rally.event_id).event)
    assert {rally.names[car]: position for car, position in before.items()} == {
        "C1": 1,
        "B1": 2,
        "A1": 3,
    }


def test_route_formats_as_town_sequence():
    assert format_route(["Paris to Reims", "Reims to Lyon", "", "Mali", "Mali"]) == (
        "Paris › Reims › Lyon › Mali ×2"
    )


@pytest.mark.parametrize("game", ADAPTERS)
def test_every_game_renders_podium_scene(campaign, window, game):
    event_id = random_play.start_sample_event(campaign, game)
    team = teams.get_active_teams(campaign.db)[0]
    campaign.execute_command(
        teams.edit_team, team_id=team.id, name="<b>R&D</b> שלום 🏁" * 10, colour="#ffffff"
    )
    campaign.execute_command(play_event, event_id=event_id)
    images = render_all_scenes(campaign, event_id, progress=0.5)
    assert {"Title", "Standings", "Podium"} <= images.keys()
    assert images["Podium"] != images["Standings"]


def test_single_screen_enables_privacy_mode_until_disabled(driver, projector):
    driver.press_keys("F5")
    assert projector.window.isVisible()
    assert not projector.window.isFullScreen()
    assert driver.session.is_privacy_mode
    assert NoticeBar.get_instance(driver.session).isVisible()
    driver.press_keys("F5")
    assert not projector.window.isVisible()
    assert driver.session.is_privacy_mode
    driver.press_keys("F5", "Shift+F4")
    assert projector.window.isVisible()
    assert not driver.session.is_privacy_mode
    assert not NoticeBar.get_instance(driver.session).isVisible()


def test_projector_shows_title_until_next_input(driver, projector, rally):
    rally.announce_conditions()
    driver.session.has_changes = False
    driver.press_keys("F5")
    assert projector.scene_controller.frame.item.name == "Title"
    rally.submit_answers({answer_keys.get_speed_key(rally.ids["A1"]): 60})
    process_paint_events()
    assert projector.scene_controller.frame.item.name == "Speeds"


def test_pin_freeze_blank_and_rotate_have_single_key_bindings(driver, projector, rally):
    def get_scene_name():
        process_paint_events()
        return projector.scene_controller.frame.item.name

    def capture_image():
        process_paint_events()
        return projector.window.grab().toImage()

    projector.set_animated(False)
    rally.announce_conditions()
    driver.press_keys("F5", "F6")
    rally.reveal_speeds(A1=60, B1=70, C1=80)
    assert (get_scene_name(), projector.pause_reason) == ("Briefing", "pinned to Briefing")
    driver.press_keys("Shift+F6")
    assert get_scene_name() == "Speeds"
    driver.press_keys("F6")
    assert (get_scene_name(), projector.pause_reason) == ("Reveal", "")

    driver.press_keys("F8")
    frozen = capture_image()
    rally.submit_answers({answer_keys.get_speed_key(rally.ids["A1"]): 90})
    assert capture_image() == frozen
    driver.press_keys("F8")
    assert capture_image() != frozen

    driver.press_keys("F9")
    assert capture_image().pixelColor(100, 60).name() == "#000000"
    assert (
        NoticeBar.get_instance(driver.session).active_notices["paused"].text
        == "The projector is blank."
    )
    driver.press_keys("F9", "F7")
    assert projector.pause_reason == "rotating"


def test_rotation_visits_every_scene(rally):
    rally.announce_conditions()
    observer = SceneObserver(rally.campaign, rally.event_id)
    observer.scene_controller.set_rotating(True)
    names = observer.scene_controller.scene_names
    assert set(observer.collect_scene_names(2 * len(names))) == set(names)


def test_preview_updates_while_projector_is_off(driver, projector, rally):
    projector.set_animated(False)
    dock = driver.race_window.docks["projector"]
    dock.raise_()
    driver.press_keys("Esc")
    before = dock.panel.letterbox.grab().toImage()
    rally.announce_conditions()
    process_paint_events()
    assert dock.panel.letterbox.grab().toImage() != before
    assert not driver.session.is_privacy_mode


def test_closing_campaign_closes_projector(driver, projector):
    driver.press_keys("F5")
    window, notices = projector.window, NoticeBar.get_instance(driver.session)
    driver.window.close_campaign()
    assert not window.isVisible()
    assert not notices.isVisible()


def run_multi_screen_script(tmp_path, **x_offsets):
    """Run `support.two_screens` in a subprocess, because Qt reads its screens at startup."""
    screens = [{"name": "Laptop", "x": 0, "y": 0, "width": 1366, "height": 768}]
    screens += [
        {"name": name, "x": x, "y": 0, "width": 1024, "height": 768}
        for name, x in x_offsets.items()
    ]
    (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
    environment = os.environ | {
        "QT_QPA_PLATFORM": "offscreen:configfile=screens.json",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = [sys.executable, "-m", "support.two_screens"]
    process = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


@pytest.mark.parametrize("x_offsets", [{"Beamer": 0}, {"Beamer": 1366, "Television": 0}])
def test_mirrored_display_keeps_privacy_mode_enabled(tmp_path, x_offsets):
    steps = run_multi_screen_script(tmp_path, **x_offsets)
    assert [step["is_privacy_mode"] for step in steps.values()] == [True] * 6 + [False]
    assert steps["shown"]["full"] == ("Television" in x_offsets)


def test_wake_lock_does_not_block_ui_thread(driver, projector, monkeypatch):
    requested, granted, released = (threading.Event() for _ in range(3))

    @contextmanager
    def acquire_slow_wake_lock(on_fail):
        requested.set()
        granted.wait(20)
        yield
        released.set()

    monkeypatch.setattr("wakepy.keep.presenting", acquire_slow_wake_lock)
    driver.press_keys("F5")
    assert requested.wait(20)
    driver.press_keys("F5")
    assert not released.is_set()
    granted.set()
    assert released.wait(20)


def test_projector_handles_second_screen_unplug_and_selection(tmp_path):
    external_state = {"on": "Beamer", "full": True, "is_privacy_mode": False, "focus": "referee"}
    laptop_state = {"on": "Laptop", "full": False, "is_privacy_mode": True, "focus": "referee"}
    assert run_multi_screen_script(tmp_path, Beamer=1366) == {
        "shown": external_state,
        "unplugged": {"on": None, "full": False, "is_privacy_mode": True, "focus": "referee"},
        "replugged": external_state | {"is_privacy_mode": True},
        "laptop chosen": laptop_state,
        "reopened": laptop_state,
        "beamer chosen": external_state | {"is_privacy_mode": True},
        "referee view": external_state,
    }


def test_rows_from_other_page_animate_in_from_edge(qapp):
    tops = {}

    def draw_scene(canvas):
        previous_indexes = [20, 25, *range(28)]
        for area, item in canvas.draw_rows(
            QRectF(0, 0, 1000, 720), range(30), previous_indexes=previous_indexes
        ):
            tops[item] = area.top()

    render_scene(draw_scene, progress=0)
    assert [tops[item] for item in range(4)] == [720, 720, 0, 60]
    assert list(tops)[-1] == 0  # The leader is painted last, over the rows that it overtakes.
    render_scene(draw_scene, progress=1)
    assert [tops[item] for item in range(4)] == [0, 60, 120, 180]
