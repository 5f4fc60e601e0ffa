"""The second bindings of the keys that a Mac laptop has behind Fn."""

import re
from pathlib import Path

import pytest
from PySide6.QtGui import QKeySequence

import rallymarshal_ui
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal_ui.games.death_rally.race.privacy_screen import PrivacyScreen
from rallymarshal_ui.widgets import keyboard
from rallymarshal_ui.widgets.keyboard import ALTERNATE_KEYS
from support.rallies import RallyDriver
from support.window_driver import get_table_texts

KEY_LITERAL = re.compile(r'(?<=")(?:(?:Ctrl|Shift|Alt)\+)*\w+(?=[",])')
FN_KEY = re.compile(r"(\w+\+)*F\d+|Delete|(\w+\+)+(Delete|Insert)")


@pytest.fixture
def rally(driver, campaign):
    rally = RallyDriver(campaign)
    driver.window.set_campaign(campaign)
    rally.announce_conditions()
    return rally


def test_every_fn_key_has_an_alternate_that_no_page_binds():
    keys = {
        key
        for path in Path(rallymarshal_ui.__file__).parent.rglob("*.py")
        if path.name != "keyboard.py"
        for key in KEY_LITERAL.findall(path.read_text(encoding="utf-8"))
    }
    assert set(filter(FN_KEY.fullmatch, keys)) <= set(ALTERNATE_KEYS)
    alternates = set(ALTERNATE_KEYS.values())
    assert len(alternates) == len(ALTERNATE_KEYS)
    assert keys & alternates == {"Ctrl+Backspace"}  # The command bar's text keeps this key.


def test_alternates_trigger_their_menu_items_on_every_page(driver, rally, monkeypatch):
    window, triggered = driver.window, []
    monkeypatch.setattr(window, "trigger_action", lambda action: triggered.append(action.shortcut))
    function_keys = [key for key in ALTERNATE_KEYS if key[-1].isdecimal()]
    for page in window.page_specs:
        window.show_page(page.id)
        triggered.clear()
        driver.press_keys(*map(ALTERNATE_KEYS.get, function_keys))
        assert triggered == function_keys, page.id


def test_alternate_enters_and_leaves_the_privacy_screen(driver, rally):
    driver.press_keys("Ctrl+L")
    screen = driver.window.findChild(PrivacyScreen)
    driver.press_keys("Ctrl+L")
    assert screen.is_unlocking
    driver.enter_texts("referee")
    assert driver.window.menu_bar.isEnabled()


def test_ctrl_backspace_deletes_text_first_and_then_the_answer(driver, rally):
    key = answer_keys.get_speed_key(rally.ids["A1"])
    driver.enter_texts(90)
    driver.press_keys("Up")
    driver.enter_texts("fast")
    driver.press_keys("Ctrl+Backspace")
    assert (driver.window.command_bar.entry.text(), rally.stage_state.answers[key].value) == (
        "",
        90,
    )
    driver.press_keys("Ctrl+Backspace")
    assert key not in rally.stage_state.answers


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("linux", ["Delete or Ctrl+Backspace", "Shift+F5 or Ctrl+Shift+D", "F5"]),
        ("darwin", ["⌘⌫ or ⌦", "⇧⌘D or ⇧F5", "⇧⌘P"]),
    ],
)
def test_shortcuts_dialog_lists_both_keys(driver, monkeypatch, platform, expected):
    monkeypatch.setattr(keyboard, "PLATFORM", platform)
    driver.press_keys("Ctrl+/")
    keys = {text: key for t in driver.dialog.tables.values() for key, text in get_table_texts(t)}
    labels = [keys["Clear the selected answer"], keys["Choose display"], keyboard.format_key("F5")]
    assert labels == expected


def test_menu_item_has_both_keys(window):
    (item,) = [item for spec, item in window.menu_bar.items.items() if spec.shortcut == "F1"]
    assert set(item.shortcuts()) == {QKeySequence("F1"), QKeySequence("Ctrl+Shift+H")}


def test_manual_lists_every_alternate():
    manual = (Path(__file__).parents[3] / "docs" / "first-rally.md").read_text(encoding="utf-8")
    assert [
        key for key, other in ALTERNATE_KEYS.items() if f"| {key} | {other} |" not in manual
    ] == []
