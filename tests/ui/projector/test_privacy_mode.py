import pytest
from msgspec import to_builtins
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from rallymarshal.campaign import notes
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.core import ledger
from rallymarshal.core.directories import get_user_directories
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.rules.encounters import get_encounter_rows
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import Note
from rallymarshal_ui.framework import settings
from rallymarshal_ui.projector.notices import NoticeBar
from rallymarshal_ui.shell.main_window import MainWindow
from support.rallies import RallyDriver, set_house_rule
from support.stages import get_crew_ids
from support.window_driver import WindowDriver, process_paint_events


def restart_window(qtbot, driver):
    path = driver.session.campaign.file.path
    driver.window.close()
    window = MainWindow()
    qtbot.addWidget(window)
    window.open_campaign(path)
    window.showNormal()
    window.resize(1366, 768)
    return WindowDriver(window)


def capture_window(driver):
    process_paint_events()
    return driver.window.grab().toImage()


@pytest.fixture(params=["Limpet mine", "Barricade"])
def rally(request, driver, campaign):
    """A rally at C1's encounter check, where 12 gives the encounter and 2 gives none."""
    row = get_encounter_rows(load_rules(Rules))[request.param]
    set_house_rule(campaign, "encounters", [{**to_builtins(row), "upto": None}])
    rally = RallyDriver(campaign, encounters=True)
    campaign.execute_command(
        teams.set_opening_balances,
        balances={ledger.get_prestige_account(get_crew_ids(rally, "C1")[0]): 5},
    )
    rally.play_until_fights(A1=60, B1=60, C1=80)
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    return rally


def test_privacy_mode_persists_until_disabled(qtbot, driver, campaign, tmp_path):
    driver.window.set_campaign(campaign)
    driver.press_keys("F5", "F5")
    assert driver.session.is_privacy_mode
    driver.window.set_campaign(Campaign.create_file(tmp_path / "other.rally"))
    assert driver.session.is_privacy_mode
    (get_user_directories().user_config_path / "settings.ini").write_text("")
    driver = restart_window(qtbot, driver)
    assert driver.session.is_privacy_mode
    (button,) = NoticeBar.get_instance(driver.session).findChildren(QPushButton)
    assert button.text() == "Show referee view"
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    assert not driver.session.is_privacy_mode
    assert not restart_window(qtbot, driver).session.is_privacy_mode


def test_disabling_with_the_projector_off_does_not_exempt_the_next_f5(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.press_keys("F5", "F5", "Shift+F4")
    assert not driver.session.is_privacy_mode
    driver.press_keys("F5")
    assert driver.session.is_privacy_mode


def test_corrupt_cover_setting_enables_privacy_mode(driver, campaign):
    settings.write_setting(f"covered/{campaign.info.uid}", '[{"event":1,"sta')
    driver.window.set_campaign(campaign)
    assert driver.session.is_privacy_mode


def test_open_secret_roll_is_not_prompted(driver, rally):
    driver.press_keys("F5", "F5")
    check_frame = capture_window(driver)
    driver.enter_texts(2)
    no_encounter_frame = capture_window(driver)
    driver.press_keys("Ctrl+Z", "Shift+F4")
    driver.enter_texts(12)
    assert driver.race_window.input_controller.get_prompt() == "Encounter table for C1"
    driver.press_keys("F5", "F5")
    assert capture_window(driver) == no_encounter_frame != check_frame
    driver.press_keys("Ctrl+Z")
    assert (rally.result.checks, rally.result.encounters) == ({}, {})
    driver.press_keys("Ctrl+Y")
    driver.session.show_message("")
    assert capture_window(driver) == no_encounter_frame


def test_undo_and_redo_preserve_typed_secret_rolls(driver, rally):
    driver.enter_texts(12)
    for _ in ("table", "kit or mine"):
        rally.submit_answers(
            {
                question.key: question.answer_type.dice.maximum
                for question in rally.stage_state.context.open_questions
                if question.reveals_secret
            }
        )
    assert rally.stage_state.open_secret_roll_keys == frozenset()
    expected_answers = dict(rally.stage_state.answers)
    driver.press_keys("F5", "F5", "Ctrl+Z")
    assert rally.result.checks == {}
    driver.press_keys("Ctrl+Y")
    assert (rally.stage_state.answers, rally.campaign.redo_label) == (expected_answers, None)


def test_undo_stops_at_an_unrelated_step(driver, rally):
    driver.enter_texts(12)
    for text in ("First", "Second"):
        driver.session.run_command(notes.save_note, note=Note(text=text, team_id=1))
    driver.press_keys("F5", "F5", "Ctrl+Z")
    assert [note.text for note in rally.db.find_rows(Note)] == ["First"]
    assert rally.stage_state.open_secret_roll_keys == frozenset()


def test_first_frame_in_privacy_mode_hides_encounter(qtbot, driver, rally):
    frames = []
    for check in (2, 12):
        driver.enter_texts(check)
        (get_user_directories().user_config_path / "privacy-mode").touch()
        driver = restart_window(qtbot, driver)
        frames.append(capture_window(driver))
        driver.press_keys("Ctrl+Z", "Shift+F4")
    assert frames[0] == frames[1]


def test_secret_roll_is_not_prompted_when_it_cannot_be_saved(driver, rally):
    driver.enter_texts(12)
    rally.campaign.file.path.unlink()
    driver.press_keys("F5", "F5")
    assert len(rally.stage_state.open_secret_roll_keys) == 1
    assert driver.session.stage_state.open_secret_roll_keys == frozenset()
