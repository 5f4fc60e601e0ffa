"""The risk table, forecast, What if dialog and referee-run teams, through the window."""

import pytest
from PySide6.QtCore import QTimer

from rallymarshal.campaign.corrections.commands import Correction, evaluate_correction
from rallymarshal.campaign.service import Campaign
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.storage.rows import Stage, Team
from rallymarshal_ui.games.death_rally.analysis import forecaster
from rallymarshal_ui.games.death_rally.analysis.forecaster import Forecaster
from rallymarshal_ui.projector.control import Projector
from support.projector import render_scene
from support.rallies import RallyDriver
from support.window_driver import get_table_texts


@pytest.fixture
def rally(driver, tmp_path, monkeypatch):
    monkeypatch.setattr(forecaster, "_PAUSE_MS", 0)
    rally = RallyDriver(
        Campaign.create_file(tmp_path / "odds.rally", seed="odds"), encounters=False
    )
    rally.play_until_fights(A1=100, B1=90, C1=80)
    rally.close_stage()
    driver.window.set_campaign(rally.campaign)
    driver.press_keys("Enter")
    return rally


def wait_for_forecast(qtbot, driver):
    worker = Forecaster.get_instance(driver.session)
    worker.get_forecast_data()
    qtbot.waitUntil(lambda: not worker.is_busy, timeout=60_000)
    return worker.get_forecast_data()


def test_risk_table_follows_car_of_current_speed_question(driver, rally):
    rally.announce_conditions()
    driver.enter_texts(100)
    risk_panel = driver.race_window.docks["odds"].panel
    assert risk_panel.isVisible()
    assert risk_panel.catch_up_label.text() == "112.5 mph catches A1, 4:00.0 ahead at 100 mph"
    rows = {row[0]: row[1:] for row in get_table_texts(risk_panel.table)}
    assert rows["125"] == [
        "28:48.0",
        "+8",
        "–",
        "8%",
        "19%",
        "31%",
        "25%",
        "8%",
        "6%",
        "3%",
        "3:45.0",
    ]
    assert {"90 last", "112.5 catches"} <= rows.keys()


def test_forecast_updates_after_play_undo_correction_and_reopen(qtbot, driver, rally):
    first = wait_for_forecast(qtbot, driver)
    rally.play_until_fights(A1=60, B1=100, C1=80)
    rally.close_stage()
    second = wait_for_forecast(qtbot, driver)
    assert (second.after_stage, second.estimate.run_count, second.charts[0].steps) == (
        2,
        1000,
        ("1", "2"),
    )
    assert [s.points[:1] for s in second.charts[0].series] == [
        s.points for s in first.charts[0].series
    ]

    driver.press_keys("Ctrl+Z")
    assert Forecaster.get_instance(driver.session).get_forecast_data().after_stage == 1
    assert wait_for_forecast(qtbot, driver) == first
    driver.press_keys("Ctrl+Y")
    assert wait_for_forecast(qtbot, driver) == second

    stage = rally.db.find_last_row(Stage.Filter(number=1))
    correction = Correction(stage.id, {answer_keys.get_speed_key(rally.ids["C1"]): 20})
    rally.campaign.execute_command(evaluate_correction, correction=correction)
    corrected = wait_for_forecast(qtbot, driver)
    assert corrected.charts[0].series[2].points == (0, 0) != second.charts[0].series[2].points

    path = rally.campaign.file.path
    driver.window.close_campaign()
    driver.window.open_campaign(path)
    assert wait_for_forecast(qtbot, driver) == corrected


def test_forecast_page_and_what_if_dialog_work_by_keyboard(qtbot, driver, rally):
    driver.window.show_page("forecast")
    page = driver.window.workspace.currentWidget()
    wait_for_forecast(qtbot, driver)
    assert page.note.text() == "Estimate after stage 1, from 1,000 runs"
    assert get_table_texts(page.forecast_table)[0][::2] == ["A1", "100%"]
    assert get_table_texts(page.loans)[1] == ["B", "$25,000", "0", "3 more", "2 more"]

    undo_label = rally.campaign.undo_label
    driver.press_keys("W")
    driver.type_text("60")
    driver.press_keys("Tab")
    driver.type_text("75")
    assert get_table_texts(driver.dialog.fights) == [["1. A1 and B1"]]
    assert get_table_texts(driver.dialog.table)[0] == [
        "1",
        "▲1",
        "B1",
        "40:00.0",
        "1:20:00.0",
        "",
        "1",
    ]
    driver.type_text("z")
    assert (get_table_texts(driver.dialog.table), driver.dialog.table.placeholder_text[:3]) == (
        [],
        "A1:",
    )
    driver.press_keys("Enter")
    assert (driver.dialog, rally.campaign.undo_label) == (None, undo_label)

    driver.session.set_privacy_mode(True)
    assert get_table_texts(page.loans) == []


def test_secret_speed_does_not_affect_scenes_or_privacy_mode_views(qtbot, driver, rally):
    rally.announce_conditions()
    driver.session.set_privacy_mode(True)
    projector = Projector.get_instance(driver.session)

    def capture_views(mph):
        rally.submit_answers({answer_keys.get_speed_key(rally.ids["A1"]): mph})
        wait_for_forecast(qtbot, driver)
        images = {}
        for name in ("Speeds", "Risk table", "Forecast", "Estimated chance of winning"):
            projector.pin_scene(name)
            assert projector.scene_controller.frame.item.name == name
            images[name] = [
                render_scene(projector.scene_controller.frame.item.scene, page=n) for n in (0, 1)
            ]
        assert images["Speeds"][1] == images["Risk table"][0]
        for name in ("forecast", "odds"):
            driver.window.show_dock(driver.race_window.docks[name])
            driver.press_keys()
            images[name] = driver.race_window.docks[name].panel.grab().toImage()
        driver.press_keys("F3")
        what_if_values = (
            [edit.text() for edit in driver.dialog.speeds.values()],
            get_table_texts(driver.dialog.table),
        )
        driver.press_keys("Esc")
        return images, what_if_values

    assert capture_views(45) == capture_views(162.5)


def test_forecaster_stops_when_campaign_closes(driver, rally):
    worker = Forecaster.get_instance(driver.session)
    worker.get_forecast_data()
    assert worker.is_busy
    driver.window.close_campaign()
    assert not any(timer.isActive() for timer in worker.findChildren(QTimer))
    assert worker.get_forecast_data() is None


def test_single_player_races_referee_teams_in_field_of_eight(driver, tmp_path):
    driver.window.set_campaign(Campaign.create_file(tmp_path / "field.rally", seed="field"))
    driver.press_keys("Ctrl+Shift+T", *["Ctrl+Shift+R"] * 3, "Ctrl+N", "Enter")
    styles = [team.style for team in driver.session.db.find_rows(Team)]
    assert styles == ["", "balanced", "reckless", "cautious"]
    driver.press_keys("Space", "Enter")
    driver.enter_texts(31, 32, "")
    assert len(driver.result.speeds) == 8

    stage_state = driver.session.stage_state
    rivals = list(stage_state.result.speeds)[2:5:2]
    driver.race_window.input_controller.submit_answer(57, answer_keys.get_speed_key(rivals[0]))
    driver.race_window.input_controller.submit_answer(57, answer_keys.get_speed_key(rivals[1]))
    driver.enter_texts(*[2] * 8)
    assert driver.result.fights[0].fight.cars == tuple(rivals)
    driver.press_keys("S")
    assert driver.result.fights[0].done
