"""Random key presses raise no exception on any page. pytest-qt fails on one in a slot.

For a longer run, set RANDOM_KEY_COUNT (per page) and RANDOM_KEY_SEED.
"""

import os
import random
import string

import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from rallymarshal.storage.rows import Team
from rallymarshal_ui.shell.actions import list_pages
from support.tracker import TrackerDriver

KEY_COUNT = int(os.environ.get("RANDOM_KEY_COUNT", "20"))
SEED = os.environ.get("RANDOM_KEY_SEED", "1")
KEYS = (
    *string.ascii_uppercase,
    *string.digits * 2,
    *("Enter", "Tab", "Down") * 6,
    *("Space", "Esc", "Up") * 3,
    *("Left", "Right", "Home", "End", "Delete", "Backspace", "F2", "+", "-", "?", "[", "]", "="),
    *("Shift+Space", "Shift+Enter", "Shift+Tab", "Ctrl+Enter", "Ctrl+Z", "Ctrl+Y", "Ctrl+G"),
)
MAX_DIALOG_KEY_COUNT = 25


@pytest.fixture(autouse=True)
def mock_desktop(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(QFileDialog, "open", lambda _: None)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: ("", ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, **__: "")
    monkeypatch.setattr(QPrintDialog, "exec", lambda _: 0)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)


def close_popups_and_dialogs(driver):
    while popup := QApplication.activePopupWidget():
        popup.close()
    for _ in range(5):
        if dialog := driver.dialog:
            dialog.reject()


def press_random_keys(driver, generator):
    dialog_key_count = 0
    for _ in range(KEY_COUNT):
        if popup := QApplication.activePopupWidget():
            QTest.keySequence(popup, generator.choice(("Down", "Down", "Return", "Esc")))
        else:
            driver.press_keys(generator.choice(KEYS))
        dialog_key_count = dialog_key_count + 1 if driver.dialog else 0
        if dialog_key_count > MAX_DIALOG_KEY_COUNT:
            close_popups_and_dialogs(driver)
        yield


def test_random_keys_leave_the_campaign_usable(window):
    window.open_demo()
    driver, generator = TrackerDriver(window), random.Random(SEED)
    for page in list_pages():
        window.workspace.show_page(page.id)
        for _ in press_random_keys(driver, generator):
            if not driver.dialog:
                window.workspace.show_page(page.id)
        close_popups_and_dialogs(driver)
    driver.open_duel()
    event_id = driver.session.event_id
    for _ in press_random_keys(driver, generator):
        if driver.session.event_id != event_id and not driver.dialog:
            driver.open_duel()
            event_id = driver.session.event_id
    close_popups_and_dialogs(driver)
    assert driver.session.fault is None
    assert driver.session.db.find_rows(Team.Filter())
