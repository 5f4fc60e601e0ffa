"""Key events as each platform and keyboard layout reports them."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from rallymarshal.storage.rows import AdHocRoll
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.games.death_rally.race.privacy_screen import PrivacyScreen
from rallymarshal_ui.widgets import keyboard
from support.files import dump_tables
from support.paddock import PaddockDriver
from support.rallies import RallyDriver
from support.window_driver import get_table_texts

NONE = Qt.KeyboardModifier.NoModifier
CTRL = Qt.KeyboardModifier.ControlModifier
ALT = Qt.KeyboardModifier.AltModifier
META = Qt.KeyboardModifier.MetaModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
KEYPAD = Qt.KeyboardModifier.KeypadModifier
GROUP_SWITCH = Qt.KeyboardModifier.GroupSwitchModifier


def create_key_event(key, modifiers=NONE, text="", native_code=0):
    """native_code is the virtual key code on macOS, and the scan code elsewhere."""
    codes = (0, native_code) if keyboard.PLATFORM == "darwin" else (native_code, 0)
    key_code = ord(key) if isinstance(key, str) else key
    return QKeyEvent(QEvent.Type.KeyPress, key_code, modifiers, *codes, 0, text)


def send_key(driver, *event_fields):
    """Deliver the event to the native window, as the platform plugin does."""
    QApplication.processEvents()
    window = (driver.dialog or driver.window).windowHandle()
    QApplication.sendEvent(window, create_key_event(*event_fields))
    QApplication.processEvents()


@pytest.fixture(autouse=True)
def set_platform(monkeypatch):
    monkeypatch.setattr(keyboard, "PLATFORM", "linux")
    return lambda platform: monkeypatch.setattr(keyboard, "PLATFORM", platform)


@pytest.fixture
def stage(driver, campaign):
    RallyDriver(campaign, "A1 B1 C1")
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")


@pytest.fixture
def fight(driver, stage):
    driver.enter_texts(6, 3, 1, "", 80, 80, 80, "", 2, 2, 2)


@pytest.mark.parametrize(
    ("platform", "event_fields", "expected_name", "expected_text"),
    [
        ("linux", ("W", SHIFT, "W", 25), "W", "W"),
        ("linux", ("W", ALT, "w", 25), "Alt+W", ""),
        ("linux", ("W", META, "w", 25), "Meta+W", ""),
        ("linux", ("R", CTRL | SHIFT, "\x12", 27), "Ctrl+Shift+R", ""),
        ("linux", (Qt.Key.Key_Enter, KEYPAD, "\r"), "Enter", ""),
        ("linux", (Qt.Key.Key_Space, SHIFT, " "), "Shift+Space", " "),
        ("linux", (Qt.Key.Key_Return, GROUP_SWITCH, "\r"), "AltGr+Enter", ""),
        ("linux", ("[", GROUP_SWITCH, "[", 17), "[", "["),
        ("linux", ("[", CTRL | ALT, "[", 34), "Ctrl+Alt+[", ""),
        ("linux", ("Ω", GROUP_SWITCH | SHIFT, "Ω", 24), "Ω", "Ω"),
        ("linux", ("1", SHIFT, "1", 10), "1", "1"),  # AZERTY
        ("linux", ("Z", NONE, "z", 25), "Z", "z"),  # AZERTY
        ("linux", ("Ü", NONE, "ü", 34), "Ü", "ü"),
        ("linux", ("Х", NONE, "х", 34), "[", "х"),
        ("linux", ("К", CTRL, "к", 27), "Ctrl+R", ""),
        ("linux", ("Κ", NONE, "κ", 45), "K", "κ"),  # Greek
        ("linux", ("ั", NONE, "ั", 29), "Y", "ั"),  # Thai
        ("win32", ("8", CTRL | ALT, "[", 9), "[", "["),
        ("win32", ("L", CTRL | ALT, "ł", 38), "ł", "ł"),
        ("win32", ("W", CTRL | ALT, "w", 17), "Ctrl+Alt+W", ""),
        ("win32", ("1", CTRL | ALT, "1", 2), "Ctrl+Alt+1", ""),
        ("darwin", (Qt.Key.Key_Return, META, "\r", 36), "Meta+Enter", ""),
        ("darwin", (Qt.Key.Key_Up, KEYPAD, "\uf700", 126), "Up", ""),
        ("darwin", ("5", ALT, "[", 23), "[", "["),
        ("darwin", ("Π", ALT, "π", 35), "π", "π"),
        ("darwin", ("Ф", NONE, "ф", 0), "A", "ф"),
        ("darwin", ("Ь", NONE, "ь", 46), "M", "ь"),
    ],
)
def test_key_name_and_text(set_platform, platform, event_fields, expected_name, expected_text):
    set_platform(platform)
    event = create_key_event(*event_fields)
    assert keyboard.get_key_name(event) == expected_name
    assert keyboard.get_typed_text(event) == expected_text


def test_binding_for_typed_letter_precedes_us_key():
    bindings = [KeyBinding("W", "Wrecked", tuple), KeyBinding("Ц", "Цель", tuple)]
    assert keyboard.find_binding(create_key_event("Ц", NONE, "ц", 25), bindings).text == "Цель"


def test_modified_keys_record_nothing_in_fight(driver, campaign, fight):
    expected = dump_tables(campaign)
    driver.press_keys("Alt+W", "Meta+W", "Ctrl+Alt+W", "Alt+Enter", "Meta+Enter", "Meta+Space")
    assert dump_tables(campaign) == expected
    assert driver.race_window.input_controller.input_text == ""


@pytest.mark.parametrize(("platform", "code"), [("linux", 25), ("win32", 17), ("darwin", 13)])
def test_russian_letter_records_wreck(driver, fight, set_platform, platform, code):
    set_platform(platform)
    send_key(driver, "Ц", NONE, "ц", code)
    assert get_table_texts(driver.race_window.race_screen.table)[0][6].startswith("1 · wrecked")


def test_russian_shortcut_opens_palette_and_text_stays_cyrillic(driver, stage):
    send_key(driver, "Л", CTRL, "л", 45)
    assert driver.dialog.windowTitle() == "Commands"
    send_key(driver, "Л", NONE, "л", 45)
    assert driver.dialog.search_edit.text() == "л"


def test_privacy_screen_exit_word_is_typed_on_russian_layout(driver, stage):
    driver.enter_texts(6, 3, 1, "")
    privacy_screen = PrivacyScreen(driver.session)
    driver.press_keys("F4")
    for letter, code in zip("куаукуу", (27, 26, 41, 26, 27, 26, 26), strict=True):
        send_key(driver, letter.upper(), NONE, letter, code)
    assert driver.window.focusWidget() is privacy_screen.entry
    driver.press_keys("Enter")
    assert driver.race_window.isVisible()


@pytest.mark.parametrize(
    ("platform", "modifiers"), [("linux", GROUP_SWITCH), ("win32", CTRL | ALT), ("darwin", ALT)]
)
def test_altgr_brackets_switch_team(driver, campaign, set_platform, platform, modifiers):
    PaddockDriver(campaign)
    RallyDriver(campaign, "B1 C1")
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+2")
    page = driver.window.workspace.pages["paddock"]
    set_platform(platform)
    send_key(driver, "]", modifiers, "]")
    assert page.team_id == 2
    send_key(driver, "[", modifiers, "[")
    assert page.team_id == 1


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("win32", "Ctrl+Shift+Z, Ctrl+Enter, Ctrl++ or Shift+Space. Enter a team."),
        ("darwin", "⇧⌘Z, ⌘Return, ⌘+ or ⇧Space. Enter a team."),
    ],
)
def test_shortcuts_in_text_use_platform_names(set_platform, platform, expected):
    set_platform(platform)
    text = "Ctrl+Shift+Z, Ctrl+Enter, Ctrl++ or Shift+Space. Enter a team."
    assert keyboard.format_shortcuts(text) == expected


def test_macos_names_in_palette_shortcut_dialog_and_manual(driver, stage, set_platform):
    set_platform("darwin")
    driver.press_keys("Ctrl+K")
    assert ["Edit", "Redo", "⇧⌘Z"] in get_table_texts(driver.dialog.results_table)
    driver.press_keys("Esc", "Ctrl+/")
    keys = [row[0] for row in get_table_texts(driver.dialog.tables["While playing"])]
    assert keys[:7] == ["Return", "Space", "⇧Space", "⌘R", "⌘⌫ or ⌦", "Esc", "⌘Return"]
    driver.press_keys("Esc", "F1")
    assert "⌘Return closes the stage" in driver.dialog.browser.toPlainText()


@pytest.mark.parametrize(("query", "expected_row"), [("", 0), ("no such command", -1)])
def test_palette_up_at_top_does_not_recurse(driver, query, expected_row):
    driver.press_keys("Ctrl+K")
    driver.type_text(query)
    driver.press_keys("Up", "Down", "Up", "Up")
    assert driver.dialog.results_table.currentIndex().row() == expected_row


def test_ignored_event_forwarded_to_child_is_handled_once(qtbot):
    received_keys = []

    class Parent(QWidget):
        def keyPressEvent(self, event):
            received_keys.append(event.key())
            keyboard.forward_key_event(self, child, event)

    qtbot.addWidget(parent := Parent())
    child = QWidget(parent)
    qtbot.keyClick(parent, Qt.Key.Key_Up)
    assert received_keys == [Qt.Key.Key_Up]


@pytest.mark.parametrize("in_event", [True, False], ids=["dock", "dialog"])
def test_dice_box_takes_typed_total(driver, campaign, in_event, request):
    if in_event:
        request.getfixturevalue("stage")
    else:
        driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+D", "8", "Enter", "Shift+Backtab")
    driver.type_text("3d6")
    driver.press_keys("Tab")
    driver.enter_texts(17)
    driver.press_keys("Esc", "Ctrl+D", "4", "Enter")
    rolls = [
        (roll.subject, roll.total, roll.breakdown)
        for roll in driver.session.db.find_rows(AdHocRoll)
    ]
    assert rolls[:2] == [("2d6", 8, "typed"), ("3d6", 17, "typed")]
    assert rolls[2][1:] == (4, "typed")
