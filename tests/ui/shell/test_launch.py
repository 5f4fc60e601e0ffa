"""A first rally, from the start screen to settlement by keyboard only, and a failed launch."""

import sqlite3
from contextlib import closing

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.games.death_rally.rules.result import Step
from rallymarshal.storage.encoding import pack_value
from rallymarshal.storage.rows import EventState
from support.launches import run_application
from support.rallies import RallyDriver
from support.window_driver import get_table_texts


def test_full_rally_is_playable_by_keyboard_from_start_screen(driver, empty_home):
    driver.press_keys("Enter")
    driver.enter_texts("Thursday")
    assert (empty_home / "Thursday.rally").exists()
    for team, car in (("Jackals", "Hound"), ("Wolves", "Fang")):
        driver.press_keys("Enter")
        for text in (team, "$12,000", car):
            driver.type_text(text)
            driver.press_keys("Tab")
        driver.enter_texts("3")
    driver.press_keys("Enter", "Tab", "Tab")
    driver.enter_texts("1")

    driver.enter_texts(4, 3, 1, "")  # 40 miles of good road, in good weather.
    driver.enter_texts(80, 100, "")
    driver.enter_texts(7, 12)
    assert get_table_texts(driver.race_window.race_screen.table) == [
        ["Hound", "–", "80", "30:00.0", "6 clear", "–", "–", "30:00.0", "30:00.0"],
        ["Fang", "–", "100", "24:00.0", "15  Panic stop", "–", "–", "24:00.0", "24:00.0"],
    ]
    assert driver.result.step is Step.CLOSE
    driver.press_keys("Ctrl+Enter", "Enter", "Ctrl+Enter")

    assert driver.session.current_event.state is EventState.SETTLED
    assert get_table_texts(driver.race_window.race_screen.settlement.teams) == [
        ["Jackals", "$12,000", "$3,000", "$0", "$25,000", "$15,000", "$0", "$85,000", "$10,000"],
        ["2nd prize Hound", "", "$3,000", *[""] * 6],
        ["Wolves", "$12,000", "$5,000", "$5,000", "$25,000", "$22,000", "$0", "$78,000", "$3,000"],
        ["1st prize Fang", "", "$5,000", *[""] * 6],
    ]
    assert audit_campaign(driver.session.db) == []


def test_exception_while_opening_the_file_still_shows_the_window(campaign, tmp_path):
    RallyDriver(campaign)
    campaign.close()
    with closing(sqlite3.connect(tmp_path / "test.rally")) as connection, connection:
        connection.execute("UPDATE rules_version SET tables = ?", [pack_value({"unknown": 1})])
    script = """
        monitor = window.fault_monitor
        print(window.isVisible(), window.session, monitor.warning_banner.isVisible())
    """
    assert run_application(tmp_path, script).stdout == "True None True\n"
