"""Fight odds, their worker process and automatic play, through the window."""

import multiprocessing
import subprocess
import sys
from functools import partial

import pytest
from PySide6.QtCore import QObject

from rallymarshal.campaign.service import Campaign
from rallymarshal_ui.framework.background_job import BackgroundJob
from rallymarshal_ui.games.death_rally.analysis import fight_odds
from rallymarshal_ui.games.death_rally.analysis.risk_table import RiskTablePanel
from rallymarshal_ui.games.death_rally.analysis.what_if import WhatIfDialog
from rallymarshal_ui.games.death_rally.combat.proposal_panel import ProposalPanel
from rallymarshal_ui.games.death_rally.race.planner import PlannerPanel
from support.tracked_fights import create_armed_rally
from support.window_driver import get_table_texts, process_paint_events

TIMEOUT_MS = 120_000


@pytest.fixture
def rally(tmp_path, monkeypatch):
    monkeypatch.setattr(fight_odds, "FULL_FIGHT_COUNT", 4)
    monkeypatch.setattr(fight_odds, "_BATCH_COMBATANT_COUNT", 4)
    return create_armed_rally(Campaign.create_file(tmp_path / "odds.rally", seed="odds"))


@pytest.fixture
def planner(driver, rally, qtbot):
    rally.play_until_fights(A1=60, B1=60)
    driver.window.set_campaign(rally.campaign)
    qtbot.waitUntil(lambda: driver.window.findChild(PlannerPanel) is not None)
    return driver.window.findChild(PlannerPanel)


@pytest.fixture
def second_stage(driver, rally):
    """B1 starts behind A1, whose last published speed is 60 mph."""
    rally.play_until_fights(A1=60, B1=55)
    rally.close_stage()
    driver.window.set_campaign(rally.campaign)
    driver.press_keys("Enter")
    rally.announce_conditions()
    driver.enter_texts(41)


def wait_for_odds(qtbot, estimator):
    qtbot.waitUntil(
        lambda: estimator.tally is not None and not estimator.is_busy, timeout=TIMEOUT_MS
    )


def test_card_shows_odds_except_in_privacy_mode(driver, planner, qtbot):
    wait_for_odds(qtbot, planner.odds)
    qtbot.waitUntil(lambda: planner.odds_label.text() == "Estimates from 4 automatic fights")
    assert ", wrecked " in get_table_texts(planner.line_up)[0][-1]
    planner.odds_checkbox.click()
    qtbot.waitUntil(lambda: len(planner.line_up.cell_model.columns) == 11)
    for row in get_table_texts(planner.line_up):
        assert sum(int(text.removesuffix("%")) for text in row[4:7]) == 100
    driver.session.set_privacy_mode(True)
    qtbot.waitUntil(lambda: planner.odds.odds_input is None)
    assert planner.odds_label.text() == ""
    assert [row[-1:] for row in get_table_texts(planner.line_up)] == [["drives on"]] * 2


def test_killed_worker_is_replaced_and_play_is_untouched(driver, planner, rally, qtbot):
    wait_for_odds(qtbot, planner.odds)
    expected_tally, odds_input, result = planner.odds.tally, planner.odds.odds_input, rally.result
    workers = multiprocessing.active_children()
    assert workers
    planner.odds.set_input(None)
    planner.odds.set_input(odds_input)
    for worker in workers:
        worker.kill()
    wait_for_odds(qtbot, planner.odds)
    assert (planner.odds.tally, rally.result) == (expected_tally, result)


def test_failing_task_gives_none_and_stale_task_gives_nothing(qtbot):
    parent, results = QObject(), []
    job = BackgroundJob(parent, results.append)
    job.start_task(partial(int, "not a number"))
    qtbot.waitUntil(lambda: not job.is_running, timeout=TIMEOUT_MS)
    job.start_task(partial(int, "1"))
    job.start_task(partial(int, "2"))
    qtbot.waitUntil(lambda: not job.is_running, timeout=TIMEOUT_MS)
    assert results == [None, 2]


def test_busy_worker_exits_with_its_parent():
    script = (
        "import os, time; from rallymarshal.analysis.worker_pool import get_executor;"
        "print(get_executor().submit(int, '7').result(), flush=True);"
        "get_executor().submit(time.sleep, 3600); os._exit(0)"
    )
    # The worker inherits the pipe, so this returns only once it has exited too.
    process = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=True
    )
    assert process.stdout == "7\n"


def test_risk_table_odds_use_published_speed(driver, second_stage, qtbot):
    line = driver.window.findChild(RiskTablePanel).fight_odds
    wait_for_odds(qtbot, line.estimator)
    speeds = [(c.name, c.speed) for c in line.estimator.odds_input.setup.combatants]
    assert speeds == [("A1", 60), ("B1", 66)]
    assert "4 automatic fights" in line.caption.text()
    driver.session.set_privacy_mode(True)
    qtbot.waitUntil(lambda: line.estimator.odds_input is None)
    assert line.caption.text() == ""


def test_what_if_odds_wait_until_unrevealed_speed_is_replaced(driver, second_stage, rally, qtbot):
    driver.session.open_dialog(WhatIfDialog)
    dialog = driver.dialog
    assert dialog.odds.estimator.odds_input is None
    assert dialog.odds.caption.text().startswith("Odds never use an unrevealed speed.")
    driver.press_keys("Tab")
    driver.type_text("45")
    wait_for_odds(qtbot, dialog.odds.estimator)
    assert [c.speed for c in dialog.odds.estimator.odds_input.setup.combatants] == [45, 55]
    assert dialog.odds.caption.text() == "Fight 1: estimates from 4 automatic fights"


def test_designer_tries_draft_from_both_positions(driver, planner, qtbot):
    driver.press_keys("Ctrl+8", "D")
    for odds, row_index in ((driver.dialog.front_odds, 0), (driver.dialog.back_odds, 1)):
        wait_for_odds(qtbot, odds.estimator)
        assert get_table_texts(odds.table)[row_index][0] == "New car"


def test_one_key_plays_out_from_card_and_one_undoes_it(driver, planner, rally):
    driver.press_keys("P")
    assert rally.result.fights[0].done
    driver.press_keys("Ctrl+Z")
    assert not rally.result.fights[0].done


def test_tracker_shows_proposal_and_plays_out_the_rest(driver, planner, rally):
    driver.press_keys("T", "Shift+Space", "2", "A")
    panel = driver.window.findChild(ProposalPanel)
    assert panel.labels[0].text().startswith("2  B1: ")
    driver.press_keys("A")
    assert panel.isHidden()
    driver.press_keys("Enter", "P", "Enter")
    assert driver.result.fights[0].done


def test_what_if_shows_odds_of_four_cars_without_scrolling(driver, campaign, qtbot):
    rally = create_armed_rally(campaign, "W1 X1 Y1 Z1")
    rally.play_until_fights(W1=60, X1=60, Y1=60, Z1=60)
    driver.window.set_campaign(campaign)
    driver.session.show_event(rally.event_id)
    driver.session.open_dialog(WhatIfDialog)
    odds = driver.dialog.odds
    assert odds.estimator.odds_input is not None
    qtbot.waitUntil(lambda: odds.estimator.tally is not None, timeout=TIMEOUT_MS)
    process_paint_events()
    assert (len(odds.table.cell_model.rows), odds.table.verticalScrollBar().maximum()) == (4, 0)
