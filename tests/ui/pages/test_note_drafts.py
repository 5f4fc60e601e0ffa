import signal
import sys

import pytest
from PySide6.QtCore import QByteArray

from rallymarshal.campaign import notes
from rallymarshal.storage.rows import Note
from rallymarshal_ui.framework import settings
from rallymarshal_ui.games.death_race.race.plant_dialog import PlantDialog
from rallymarshal_ui.pages.teams.notes import NoteDialog, create_team_note_dialog
from support.death_races import start_death_race
from support.launches import run_application
from support.rallies import RallyDriver


@pytest.fixture
def session(driver, campaign):
    RallyDriver(campaign)
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    return driver.session


def get_editor_text(driver):
    return driver.dialog.text.toPlainText()


def test_draft_survives_escape_and_page_change_until_saved(driver, session):
    driver.press_keys("Ctrl+J")
    driver.type_text("The marshal")
    driver.press_keys("Tab", "Down", "Esc", "Ctrl+2", "Ctrl+J")
    driver.type_text(" is bribed")
    driver.press_keys("Ctrl+Enter", "Ctrl+J")
    assert session.db.find_rows(Note) == (Note(id=1, text="The marshal is bribed", team_id=1),)
    assert get_editor_text(driver) == ""


def test_each_subject_has_its_own_draft(driver, session):
    for team_id, text in ((1, "One"), (2, "Two")):
        session.open_dialog(create_team_note_dialog, team_id)
        driver.type_text(text)
        driver.press_keys("Esc")
    session.open_dialog(create_team_note_dialog, 1)
    assert get_editor_text(driver) == "One"


def test_draft_of_a_stored_note_is_restored_and_discarded(driver, session):
    session.run_command(notes.save_note, note=Note(text="Owes", team_id=1))
    session.open_dialog(NoteDialog, session.db.get_row(Note, 1))
    driver.type_text(" $5")
    driver.press_keys("Esc", "Ctrl+J")
    assert get_editor_text(driver) == ""
    driver.press_keys("Esc")
    session.open_dialog(NoteDialog, session.db.get_row(Note, 1))
    assert get_editor_text(driver) == "Owes $5"
    driver.dialog.discard_button.click()
    driver.press_keys("Esc")
    session.open_dialog(NoteDialog, session.db.get_row(Note, 1))
    assert get_editor_text(driver) == "Owes"


def test_draft_is_hidden_but_kept_in_privacy_mode(driver, session):
    driver.press_keys("Ctrl+J")
    driver.type_text("Secret")
    driver.trigger_menu_item("Show projector")
    driver.press_keys("Ctrl+J")
    assert driver.dialog is None
    driver.press_keys("Shift+F4", "Ctrl+J")
    assert get_editor_text(driver) == "Secret"


def test_planted_event_note_keeps_a_draft_until_planted(driver, campaign):
    start_death_race(campaign)
    driver.window.set_campaign(campaign)
    driver.session.open_dialog(PlantDialog)
    driver.dialog.note.setFocus()
    driver.type_text("Ambush")
    driver.press_keys("Esc")
    driver.session.open_dialog(PlantDialog)
    assert driver.dialog.note.text() == "Ambush"
    driver.press_keys("Enter")
    driver.session.open_dialog(PlantDialog)
    assert driver.dialog.note.text() == ""


@pytest.mark.skipif(sys.platform == "win32", reason="Requires POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGINT", "SIGKILL"])
def test_draft_survives_a_signal(driver, campaign, tmp_path, signal_name):
    RallyDriver(campaign)
    campaign.close()
    script = f"""
        driver.press_keys("Enter", "Ctrl+J")
        driver.type_text("Half a tho")
        QTimer.singleShot(0, lambda: os.kill(os.getpid(), signal.{signal_name}))
        raise SystemExit(application.exec())
    """
    process = run_application(tmp_path, script)
    # Only closeEvent writes the geometry.
    close_event_ran = not settings.read_setting("geometry", QByteArray()).isEmpty()
    expected = (-signal.SIGKILL, False) if signal_name == "SIGKILL" else (0, True)
    assert (process.returncode, close_event_ran) == expected, process.stderr
    driver.window.open_campaign(tmp_path / "test.rally")
    driver.press_keys("Ctrl+J")
    assert get_editor_text(driver) == "Half a tho"
