"""The privacy screen, on which players enter secret speeds."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.roster import teams
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.storage.rows import Team
from rallymarshal_ui.games.death_rally.race.privacy_screen import PrivacyScreen
from support.rallies import RallyDriver


@pytest.fixture
def rally(driver, campaign):
    rally = RallyDriver(campaign, cars="A1 A2 B1 C1")
    team = campaign.db.find_last_row(Team.Filter(name="B"))
    campaign.execute_command(
        teams.edit_team, team_id=team.id, name="B", colour=team.colour, style="balanced"
    )
    driver.window.set_campaign(campaign)
    rally.announce_conditions()
    return rally


def get_player_speeds(rally):
    """Return the speeds by car name, without B1, whose speed is chosen automatically."""
    answers = {
        name: rally.stage_state.answers.get(answer_keys.get_speed_key(car))
        for name, car in rally.ids.items()
    }
    return {name: answer.value for name, answer in answers.items() if answer and name != "B1"}


def open_privacy_screen(driver):
    driver.press_keys("F4")
    return driver.window.findChild(PrivacyScreen)


def close_privacy_screen(driver):
    driver.press_keys("F4")
    driver.enter_texts("Referee")


def test_each_player_team_enters_speeds_and_privacy_mode_persists(driver, rally):
    open_privacy_screen(driver)
    driver.enter_texts("", 110, 95, "", "x", "", 77)
    assert get_player_speeds(rally) == {"A1": 110, "A2": 95, "C1": "no start"}
    close_privacy_screen(driver)
    assert driver.session.is_privacy_mode
    assert driver.race_window.isVisible()
    driver.press_keys("Enter")
    assert rally.result.revealed
    assert not driver.session.is_privacy_mode


def test_rendering_reveals_neither_digits_nor_input_length(driver, rally):
    def capture_after_typing(text):
        driver.press_keys("Backspace")
        driver.type_text(text)
        return driver.window.grab().toImage()

    open_privacy_screen(driver)
    driver.press_keys("Enter")
    assert capture_after_typing("5") == capture_after_typing("122.5") != capture_after_typing("")


def test_input_is_validated_editable_and_saved_only_after_last_car(driver, rally):
    privacy_screen = open_privacy_screen(driver)
    driver.enter_texts("", "fast")
    assert privacy_screen.error
    assert "fast" not in privacy_screen.error
    driver.enter_texts("")
    assert privacy_screen.error
    driver.enter_texts(11)
    assert get_player_speeds(rally) == {}
    driver.press_keys("Backspace")
    driver.enter_texts(110, 95)
    assert get_player_speeds(rally) == {"A1": 110, "A2": 95}


def test_buttons_and_entry_work_with_mouse_and_paste(driver, rally):
    def click_widget(widget):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)

    privacy_screen = open_privacy_screen(driver)
    click_widget(privacy_screen.confirm_button)
    assert driver.window.focusWidget() is privacy_screen.entry
    QApplication.clipboard().setText("110")
    driver.press_keys("Ctrl+V")
    click_widget(privacy_screen.confirm_button)
    driver.type_text("9")
    click_widget(privacy_screen.entry)
    driver.type_text("5")
    click_widget(privacy_screen.confirm_button)
    assert get_player_speeds(rally) == {"A1": 110, "A2": 95}
    click_widget(privacy_screen.unlock_button)
    driver.type_text("eferee")
    driver.press_keys("Home", "R")
    assert privacy_screen.entry.displayText() == "referee"
    click_widget(privacy_screen.confirm_button)
    assert driver.race_window.isVisible()


def test_speed_is_withheld_from_screen_reader_and_clipboard(driver, rally, announcements):
    privacy_screen = open_privacy_screen(driver)
    driver.enter_texts("", "fast")
    driver.type_text("110")
    QApplication.clipboard().setText("unchanged")
    driver.press_keys("Ctrl+A", "Ctrl+C", "Ctrl+Z")
    interface = QAccessible.queryAccessibleInterface(privacy_screen.entry)
    assert interface.text(QAccessible.Text.Value) == ""
    assert (privacy_screen.entry.text(), QApplication.clipboard().text()) == ("110", "unchanged")
    assert [(text.partition(".")[0], is_urgent) for text, is_urgent in announcements[-4:]] == [
        ("Pass the laptop to A", False),
        ("Speed of A1", False),
        ("Invalid speed", True),
        ("Speed of A1", False),
    ]


def test_privacy_screen_blocks_all_window_shortcuts(driver, rally):
    floating_dock = driver.race_window.docks["log"]
    floating_dock.setFloating(True)
    privacy_screen = open_privacy_screen(driver)
    driver.enter_texts("", 110, 95)
    undo_label = rally.campaign.undo_label
    driver.press_keys("Ctrl+Z", "Ctrl+2", "Alt+E", "F1", "F2", "Shift+F5", "Tab", "Esc", "Ctrl+W")
    assert (get_player_speeds(rally), rally.campaign.undo_label) == (
        {"A1": 110, "A2": 95},
        undo_label,
    )
    visible_widgets = [w for w in driver.window.findChildren(QWidget) if w.isVisible()]
    assert visible_widgets == [
        privacy_screen,
        privacy_screen.confirm_button,
        privacy_screen.unlock_button,
    ]
    assert privacy_screen.hasFocus()
    assert QApplication.activePopupWidget() is None
    assert privacy_screen.geometry() == driver.window.rect()
    close_privacy_screen(driver)
    assert floating_dock.isVisible()


def test_accidental_input_does_not_close_privacy_screen(driver, rally):
    privacy_screen = open_privacy_screen(driver)
    driver.enter_texts("", 110, 95)
    driver.press_keys("F4", "Shift+F4", "Enter", "F4", "F4", "Space", "Enter", "Enter")
    driver.enter_texts(77, "ref", "yes")
    assert (privacy_screen.isVisible(), driver.session.is_privacy_mode) == (True, True)
    driver.press_keys("Esc")
    driver.enter_texts("", 80)
    assert get_player_speeds(rally) == {"A1": 110, "A2": 95, "C1": 80}
    assert not rally.result.revealed


def test_closing_privacy_screen_reveals_no_speed(driver, rally):
    def capture_frames(*inputs):
        open_privacy_screen(driver)
        driver.enter_texts("", *inputs)
        driver.press_keys("F4")
        driver.type_text(str(inputs[0]))
        prompt_frame = driver.window.grab().toImage()
        driver.press_keys("Enter")
        driver.type_text("referee")
        QTest.keyClick(driver.window.focusWidget(), Qt.Key.Key_Return)
        first_frame = driver.window.grab().toImage()
        driver.press_keys("Shift+F4", "Ctrl+Z")
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return prompt_frame, first_frame

    capture_frames(60, 60)  # The first pass lets the layout stabilize.
    assert capture_frames(5, 10) == capture_frames(122.5, 140)


def test_privacy_screen_requires_open_speed_questions(driver, rally):
    rally.reveal_speeds(A1=60, A2=60, B1=60, C1=60)
    assert open_privacy_screen(driver) is None
    assert "No player has a secret speed" in driver.message


def test_undo_and_redo_of_announcement_reveal_no_speed(driver, rally):
    open_privacy_screen(driver)
    driver.enter_texts("", 110, 95)
    close_privacy_screen(driver)
    driver.press_keys("Ctrl+Z", "Ctrl+Z")
    assert rally.result.conditions is None
    driver.press_keys("Ctrl+Y", "Ctrl+Y")
    assert get_player_speeds(rally)["A1"] == 110
    assert driver.session.is_privacy_mode


def test_privacy_mode_survives_reopen_and_ends_with_rally(driver, rally):
    open_privacy_screen(driver)
    driver.enter_texts("", 110, 95)
    close_privacy_screen(driver)
    path = rally.campaign.file.path
    driver.window.close_campaign()
    driver.window.open_campaign(path)
    assert driver.session.is_privacy_mode
    driver.session.run_command(lifecycle.end_event, event_id=rally.event_id)
    assert not driver.session.is_privacy_mode
