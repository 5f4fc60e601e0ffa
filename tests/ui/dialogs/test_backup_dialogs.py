import os
import shutil
import subprocess
import sys
import threading

import pytest
from PySide6.QtWidgets import QApplication

from rallymarshal.campaign import recovery
from rallymarshal.campaign.service import Campaign
from rallymarshal.core.errors import WriteError
from rallymarshal.storage.backups import BackupTrigger
from rallymarshal_ui.framework.exception_hook import get_log_path
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.shell.workspace import NavigationBar
from support import faults
from support.faults import add_team, linux_only, list_team_names
from support.files import build_subprocess_environment
from support.rallies import RallyDriver
from support.window_driver import get_table_texts


@pytest.fixture
def wait_for_dialog(driver, qtbot):
    """Return a function that waits until no dialog has a running task."""

    def wait_until_idle():
        QApplication.processEvents()
        qtbot.waitUntil(lambda: not (driver.dialog and driver.dialog.is_busy), timeout=20_000)

    return wait_until_idle


@pytest.fixture
def exception_hook(window, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    window.fault_monitor.exception_hook.install_hooks()


def test_opening_creates_background_backup(window, campaign, qtbot):
    campaign.close()
    window.open_campaign(campaign.file.path)
    qtbot.waitUntil(lambda: bool(campaign.backups.list_backups()))
    assert [backup.trigger for backup in campaign.backups.list_backups()] == [BackupTrigger.OPENING]


def test_restore_by_keyboard_backs_up_current_state(driver, campaign, wait_for_dialog):
    add_team(campaign, "A")
    campaign.backups.create_backup(BackupTrigger.STAGE)
    add_team(campaign, "B")
    driver.window.set_campaign(campaign)
    assert get_table_texts(driver.trigger_menu_item("Backups").table)[0][0] == "No event yet"
    driver.press_keys("Enter")
    wait_for_dialog()
    assert list_team_names(driver.session.campaign) == ["A"]
    driver.session.campaign.backups.create_backup(BackupTrigger.OPENING)
    assert driver.trigger_menu_item("Backups").table.current_key.trigger == "Before a restore"
    driver.press_keys("Enter")
    wait_for_dialog()
    assert list_team_names(driver.session.campaign) == ["A", "B"]


def test_failed_restore_leaves_campaign_open(driver, campaign, wait_for_dialog):
    faults.corrupt_root_page(campaign.backups.create_backup(BackupTrigger.STAGE).path, "team")
    add_team(campaign, "A")
    driver.window.set_campaign(campaign)
    dialog = driver.trigger_menu_item("Backups")
    driver.press_keys("Enter")
    wait_for_dialog()
    assert dialog.error_label.text().endswith("is damaged. Choose another.")
    assert list_team_names(driver.session.campaign) == ["A"]


def test_save_copy_writes_file_and_keeps_campaign_open(driver, campaign, wait_for_dialog, tmp_path):
    add_team(campaign, "A")
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+Shift+S", "Enter")
    wait_for_dialog()
    with Campaign.open_snapshot(tmp_path / "test (copy).rally") as copy:
        assert list_team_names(copy) == ["A"]
    assert driver.session.campaign is campaign


def test_integrity_check_passes_then_lists_fault(driver, campaign, wait_for_dialog):
    add_team(campaign, "A")
    driver.window.set_campaign(campaign)
    dialog = driver.trigger_menu_item("Check campaign")
    wait_for_dialog()
    assert dialog.result_label.text() == "No errors found in test.rally."
    driver.press_keys("Enter")
    assert driver.dialog is None
    faults.execute_sql(campaign.file.path, "UPDATE balance SET total = 7 WHERE id = 1")
    dialog = driver.trigger_menu_item("Check campaign")
    wait_for_dialog()
    assert "The cash of A is 7 " in get_table_texts(dialog.faults_table)[0][0]


def test_write_error_banner_shows_until_next_successful_write(driver, campaign):
    driver.window.set_campaign(campaign)
    error_banner, free_disk_space = (
        driver.window.fault_monitor.error_banner,
        faults.simulate_full_disk(campaign),
    )
    assert not driver.session.run_command(faults.write_large_log_entry)
    driver.press_keys("Down")
    assert error_banner.isVisible()
    assert error_banner.title_label.text().startswith("NOT SAVED")
    assert "disk is full" in error_banner.text_label.text()
    free_disk_space()
    assert driver.session.run_command(faults.write_large_log_entry)
    assert not error_banner.isVisible()


@linux_only
def test_play_continues_in_new_file_after_deletion(driver, campaign, wait_for_dialog, empty_home):
    rally = RallyDriver(campaign)
    driver.window.set_campaign(campaign)
    campaign.file.path.unlink()
    driver.press_keys("Enter")
    driver.enter_texts(4)
    assert "removed" in driver.window.fault_monitor.error_banner.text_label.text()
    assert rally.stage_state.answers == {}
    driver.trigger_menu_item("Continue in new file")
    wait_for_dialog()
    driver.press_keys("Enter")
    wait_for_dialog()
    assert driver.session.campaign.file.path == empty_home / "test (continued).rally"
    assert list_team_names(driver.session.campaign) == ["A", "B", "C"]
    assert not driver.window.fault_monitor.error_banner.isVisible()


def test_overwritten_file_is_detected_and_offers_backup(driver, campaign, wait_for_dialog):
    add_team(campaign, "A")
    campaign.backups.create_backup(BackupTrigger.STAGE)
    driver.window.set_campaign(campaign)
    wait_for_dialog()
    campaign.file.path.write_text("Something else")
    os.utime(campaign.file.path, (1, 1))
    driver.window.fault_monitor.check_file()
    driver.window.fault_monitor.error_banner.buttons[0].click()
    wait_for_dialog()
    driver.press_keys("Enter")
    wait_for_dialog()
    assert list_team_names(driver.session.campaign) == ["A"]
    assert campaign.file.path.read_text() == "Something else"


def test_corrupt_file_offers_backup_and_is_preserved(driver, campaign, wait_for_dialog, tmp_path):
    add_team(campaign, "A")
    campaign.backups.create_backup(BackupTrigger.STAGE)
    campaign.close()
    os.truncate(campaign.file.path, 5000)
    driver.window.open_campaign(campaign.file.path)
    wait_for_dialog()
    assert "truncated" in driver.dialog.intro_label.text()
    driver.press_keys("Enter")
    wait_for_dialog()
    assert driver.session.campaign.file.path == tmp_path / "test (restored).rally"
    assert list_team_names(driver.session.campaign) == ["A"]
    assert campaign.file.path.stat().st_size == 5000


def test_corrupt_undo_step_blocks_commands_until_acknowledged(window, campaign, qtbot):
    for name in "AB":
        add_team(campaign, name)
    campaign.close()
    faults.execute_sql(campaign.file.path, "UPDATE undo_step SET changes = x'00' WHERE id = 1")
    window.open_campaign(campaign.file.path)
    qtbot.waitUntil(window.fault_monitor.error_banner.isVisible)
    assert not window.session.run_command(faults.write_large_log_entry)
    window.fault_monitor.error_banner.buttons[1].click()
    assert window.session.run_command(faults.write_large_log_entry)


def test_read_only_campaign_offers_copy(driver, campaign, wait_for_dialog, empty_home):
    campaign.close()
    campaign.file.path.chmod(0o444)
    driver.window.open_campaign(campaign.file.path)
    wait_for_dialog()
    assert "is read-only" in driver.dialog.intro_label.text()
    driver.press_keys("Enter")
    wait_for_dialog()
    assert driver.session.campaign.file.path == empty_home / "test (continued).rally"


def test_locked_campaign_shows_message_without_opening(driver, campaign, wait_for_dialog):
    driver.window.open_campaign(campaign.file.path)
    wait_for_dialog()
    assert "open in another copy" in driver.dialog.intro_label.text()
    driver.press_keys("Enter")
    assert (driver.dialog, driver.session) == (None, None)


def raise_key_error(*_):
    raise KeyError("the mine is at mile 12")


def test_panel_exception_is_logged_once_and_play_continues(
    driver, campaign, exception_hook, monkeypatch
):
    driver.window.set_campaign(campaign)
    navigation_bar, warning_banner = (
        driver.window.workspace.navigation_bar,
        driver.window.fault_monitor.warning_banner,
    )
    with monkeypatch.context() as patch:
        patch.setattr(NavigationBar, "refresh_view", raise_key_error)
        driver.press_keys("Ctrl+Shift+T")
        assert warning_banner.title_label.text() == "Rally Marshal hit a bug (KeyError)"
        assert "mine" not in warning_banner.text_label.text()
        warning_banner.buttons[1].click()
        driver.press_keys("Ctrl+Shift+T", "Ctrl+Shift+T")
        assert navigation_bar._error_label.isVisible()
    driver.press_keys("Ctrl+Shift+T")
    assert not warning_banner.isVisible()
    assert not navigation_bar._error_label.isVisible()
    assert len(list_team_names(campaign)) == 4
    assert get_log_path().read_text().count("KeyError: 'the mine is at mile 12'") == 1


def test_panel_exception_propagates_without_exception_hook(driver, campaign, qtbot, monkeypatch):
    driver.window.set_campaign(campaign)
    QApplication.processEvents()
    with qtbot.captureExceptions() as exceptions, monkeypatch.context() as patch:
        patch.setattr(NavigationBar, "refresh_view", raise_key_error)
        add_team(campaign, "A")
    assert [exception_type for exception_type, *_ in exceptions] == [KeyError]


def test_application_survives_exceptions_in_painting_and_slots(campaign):
    """Runs in a subprocess, because a failure is a segmentation fault."""
    RallyDriver(campaign)
    campaign.close()
    command = [sys.executable, "-m", "support.buggy_program", campaign.file.path]
    process = subprocess.run(
        command, capture_output=True, text=True, env=build_subprocess_environment()
    )
    assert (process.returncode, process.stdout) == (0, "4 teams, notice shown\n"), process.stderr
    log = get_log_path().read_text()
    assert [log.count(f"Error: {source}") > 0 for source in ("cell", "size", "slot")] == [True] * 3
    assert log.count("Seen") < 10


def test_error_banner_button_has_keyboard_shortcut(driver, campaign, wait_for_dialog):
    driver.window.set_campaign(campaign)
    campaign.on_save_error(WriteError("The disk is full."))
    QApplication.processEvents()
    driver.press_keys("Alt+C")
    wait_for_dialog()
    assert driver.dialog.windowTitle() == "Continue in new file"


def test_projector_state_persists_after_restore(driver, campaign, wait_for_dialog):
    campaign.backups.create_backup(BackupTrigger.STAGE)
    driver.window.set_campaign(campaign)
    Projector.get_instance(driver.session).toggle_window()
    Projector.get_instance(driver.session).toggle_blank()
    driver.trigger_menu_item("Backups").accept()
    wait_for_dialog()
    projector = Projector.get_instance(driver.session)
    assert driver.session.campaign is not campaign
    assert (projector.displays.is_on, projector.pause_reason, driver.session.is_privacy_mode) == (
        True,
        "blank",
        True,
    )


def test_continuing_after_an_overwrite_keeps_every_entry(
    driver, campaign, wait_for_dialog, tmp_path
):
    old_copy = recovery.save_copy(campaign, tmp_path / "old.rally")
    driver.window.set_campaign(campaign)
    driver.press_keys(*["Ctrl+Shift+T"] * 5)
    expected = list_team_names(campaign)
    shutil.copyfile(old_copy, campaign.file.path)
    driver.window.fault_monitor.check_file()
    driver.press_keys("Alt+C")
    wait_for_dialog()
    assert driver.dialog.source_label.text().endswith("It holds every entry.")
    driver.press_keys("Enter")
    wait_for_dialog()
    assert driver.session.campaign is not campaign
    assert (list_team_names(driver.session.campaign), len(expected)) == (expected, 5)


def test_quitting_takes_a_backup(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+Shift+T", "Ctrl+Q")
    campaign.backups.wait_until_idle()
    newest = campaign.backups.list_backups()[0]
    assert (newest.trigger, newest.stamp) == (BackupTrigger.CLOSING, campaign.file.stamp)


@pytest.mark.parametrize(
    ("keys", "expected_name", "expected_teams"),
    [
        (["Enter"], "test (restored).rally", ["Aurora", "Blitz"]),
        (["Tab", "Tab", "Tab", "Space"], "test.rally", ["Aurora"]),
    ],
)
def test_older_file_offers_both_versions(
    driver, campaign, wait_for_dialog, tmp_path, keys, expected_name, expected_teams
):
    add_team(campaign, "Aurora")
    old_copy = recovery.save_copy(campaign, tmp_path / "old.rally")
    add_team(campaign, "Blitz")
    campaign.close()
    old_copy.replace(campaign.file.path)
    driver.window.open_campaign(campaign.file.path)
    wait_for_dialog()
    file_progress, local_progress = driver.dialog.source_label.text().split("\n\n")
    assert ("Aurora" in file_progress, "Blitz" in local_progress) == (True, True)
    driver.press_keys(*keys)
    wait_for_dialog()
    opened = driver.session.campaign
    assert (opened.file.path.name, list_team_names(opened)) == (expected_name, expected_teams)


def test_save_copy_reports_that_it_kept_both(driver, campaign, wait_for_dialog, tmp_path):
    target = recovery.save_copy(campaign, tmp_path / "stick.rally")
    with Campaign.open_file(target) as copy:
        add_team(copy, "A")
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+Shift+S", "Ctrl+A")
    driver.enter_texts(target)
    wait_for_dialog()
    assert driver.message == (
        "stick.rally has entries that this campaign lacks, so it was not replaced. "
        "Saved the copy beside it as stick (other).rally"
    )


def test_privacy_mode_hides_the_last_entry_of_each_version(
    driver, campaign, wait_for_dialog, tmp_path
):
    old_copy = recovery.save_copy(campaign, tmp_path / "old.rally")
    add_team(campaign, "Blitz")
    driver.window.set_campaign(campaign)
    driver.press_keys("F5", "Ctrl+W")
    old_copy.replace(campaign.file.path)
    driver.window.open_campaign(campaign.file.path)
    wait_for_dialog()
    assert (
        driver.dialog.source_label.text()
        == "The file: No event yet.\n\nThis computer: No event yet."
    )
