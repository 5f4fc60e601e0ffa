"""The command bar's entry, buttons and announcements, in the real window."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAccessible, QInputMethodEvent, QInputMethodQueryEvent, qBlue, qRed
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from rallymarshal.core.answer_types import TextAnswer
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal_ui.framework.command_bar import EntryState, KeyBinding
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.pages.race.widgets import DicePad, QuestionTile, StepBar
from support.rallies import RallyDriver
from support.window_driver import process_paint_events


@pytest.fixture
def command_bar(window):
    return window.command_bar


@pytest.fixture
def rally(driver, campaign):
    """A rally whose current question is the speed of A1."""
    rally = RallyDriver(campaign)
    driver.window.set_campaign(campaign)
    rally.announce_conditions()
    return rally


def get_speed(rally, car):
    answer = rally.stage_state.answers.get(answer_keys.get_speed_key(rally.ids[car]))
    return answer and answer.value


def click_widget(widget):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)
    QApplication.processEvents()


def list_button_texts(command_bar):
    return [button.text() for button in command_bar.buttons if button.isVisible()]


def is_input_method_enabled(widget):
    QApplication.sendEvent(widget, query := QInputMethodQueryEvent(Qt.InputMethodQuery.ImEnabled))
    return query.value(Qt.InputMethodQuery.ImEnabled)


@pytest.mark.parametrize(
    ("keys", "expected_speed", "is_entry_clicked"),
    [
        (["Left", "1"], 110, False),
        (["Home", "Delete", "9"], 90, False),
        (["Home", "Right", "2", "End", "Backspace", "5"], 125, True),
        (["Shift+Left", "5"], 15, True),
        (["Ctrl+A", "7", "5"], 75, False),
        (["Shift+Left", "Ctrl+C", "End", "Ctrl+V"], 100, False),
        (["Shift+Home", "Ctrl+X", "1", "Ctrl+V"], 110, True),
    ],
)
def test_caret_and_selection_edit_answer(
    driver, rally, command_bar, keys, expected_speed, is_entry_clicked
):
    if is_entry_clicked:
        click_widget(command_bar.entry)
        assert command_bar.entry.hasFocus()
    driver.type_text("10")
    driver.press_keys(*keys, "Enter")
    assert get_speed(rally, "A1") == expected_speed
    assert driver.race_window.race_screen.table.hasFocus()


def test_arrow_keys_move_in_table_while_entry_is_empty(driver, rally):
    table = driver.race_window.race_screen.table
    column_index = table.currentIndex().column()
    driver.press_keys("Right")
    assert table.currentIndex().column() == column_index + 1


def test_focused_entry_keeps_down_and_undo(driver, rally, command_bar):
    click_widget(command_bar.entry)
    driver.press_keys("5", "Down")
    assert (command_bar.prompt, command_bar.entry.text()) == ("Speed for B1", "")
    driver.enter_texts(80)
    click_widget(command_bar.entry)
    driver.press_keys("5", "Ctrl+Z")
    assert (get_speed(rally, "B1"), command_bar.entry.text()) == (None, "")


@pytest.mark.parametrize(
    ("keys", "expected_text"),
    [(["9"], "9"), (["Backspace"], "10"), (["Home", "2"], "210q"), (["Esc"], "")],
)
def test_rejected_text_is_selected_and_editable(driver, rally, command_bar, keys, expected_text):
    driver.enter_texts("10q")
    assert command_bar.entry.selectedText() == "10q"
    assert command_bar.message_label.text() == driver.message != ""
    driver.press_keys(*keys)
    assert (command_bar.entry.text(), driver.message) == (expected_text, "")
    assert driver.race_window.input_controller.input_text == expected_text


def test_paste_enters_single_value(driver, rally):
    QApplication.clipboard().setText(" 92.5\n")
    driver.press_keys("Ctrl+V", "Enter")
    assert (get_speed(rally, "A1"), driver.dialog) == (92.5, None)


def test_paste_of_table_opens_import_dialog(driver, rally, command_bar):
    QApplication.clipboard().setText("Stage\tCar\tTime\n1\tAnt\t1:00.0")
    driver.press_keys("Ctrl+V")
    assert driver.dialog.windowTitle().startswith("Import")
    assert command_bar.entry.text() == ""
    driver.dialog.reject()


@pytest.mark.parametrize("is_entry_clicked", [False, True])
def test_input_method_enters_only_committed_text(driver, rally, command_bar, is_entry_clicked):
    if is_entry_clicked:
        click_widget(command_bar.entry)
    focus_widget = driver.window.focusWidget()
    assert is_input_method_enabled(focus_widget) == is_entry_clicked
    QApplication.sendEvent(focus_widget, QInputMethodEvent("はちじゅう", []))
    assert driver.race_window.input_controller.input_text == ""
    (commit_event := QInputMethodEvent()).setCommitString("85")
    QApplication.sendEvent(focus_widget, commit_event)
    driver.press_keys("Enter")
    assert get_speed(rally, "A1") == 85


def test_free_text_question_enables_input_method_on_table(driver, rally, monkeypatch):
    controller = driver.race_window.input_controller
    question = replace(controller.question, answer_type=TextAnswer())
    monkeypatch.setattr(InputController, "question", question)
    controller.state_changed.emit()
    assert is_input_method_enabled(driver.race_window.race_screen.table)


def test_privacy_mode_withholds_text_and_length(driver, rally, command_bar):
    driver.session.set_privacy_mode(True)
    driver.type_text("5")
    expected_image = command_bar.grab().toImage()
    QApplication.clipboard().setText("unchanged")
    driver.type_text("2.5")
    driver.press_keys("Ctrl+A", "Ctrl+C")
    assert command_bar.grab().toImage() == expected_image
    assert QApplication.clipboard().text() == "unchanged"
    interface = QAccessible.queryAccessibleInterface(command_bar.entry)
    assert interface.text(QAccessible.Text.Value) == ""


def test_prompts_and_messages_are_announced_once(driver, rally, announcements):
    driver.enter_texts(80, "fast")
    error_message = driver.message
    driver.enter_texts(90, 70)
    reveal_text = driver.window.command_bar.key_bindings[0].text
    assert announcements == [
        ("Speed for B1", False),
        (error_message, True),
        ("Speed for C1", False),
        (f"Enter: {reveal_text}", False),
    ]


def test_button_triggers_binding_and_leaves_focus(driver, rally, command_bar):
    driver.type_text("80")
    assert list_button_texts(command_bar) == ["Submit", "Clear"]
    click_widget(command_bar.buttons[0])
    assert get_speed(rally, "A1") == 80
    assert driver.race_window.race_screen.table.hasFocus()


def test_bindings_that_do_not_fit_are_in_overflow_menu(command_bar):
    selected_numbers = []
    bindings = [
        KeyBinding(str(number), "W" * 30, lambda number=number: selected_numbers.append(number))
        for number in range(1, 10)
    ]
    command_bar.show_prompt("Car", bindings)
    menu = command_bar.overflow_button.menu()
    menu.aboutToShow.emit()
    assert (len(list_button_texts(command_bar)), len(menu.actions())) == (4, 5)
    assert command_bar.rect().contains(command_bar.overflow_button.geometry())
    menu.actions()[0].trigger()
    assert selected_numbers == [5]


def test_long_message_is_elided_to_fit(command_bar):
    command_bar.show_message("Too long. " * 200, "bad")
    label = command_bar.message_label
    assert label.text().endswith("…")
    assert label.heightForWidth(label.width()) <= label.height()


def test_updates_request_no_window_layout(command_bar):
    event_types = []

    class EventRecorder(QObject):
        def eventFilter(self, watched, event):
            event_types.append(event.type())
            return False

    for _ in range(4):  # The initial layout of the window takes several passes.
        process_paint_events()
    command_bar.parentWidget().installEventFilter(recorder := EventRecorder())
    command_bar.show_prompt("Speed", [KeyBinding("Enter", "Submit", tuple)], EntryState("80"))
    command_bar.show_message("Too fast.", "bad")
    command_bar.show_prompt("Hazard roll", [], EntryState("", "2d6"))
    process_paint_events()
    command_bar.parentWidget().removeEventFilter(recorder)
    assert QEvent.Type.LayoutRequest not in event_types


def test_dice_pad_draws_no_outcome_as_a_warning(driver, campaign):
    RallyDriver(campaign)
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    dice_pad = DicePad(driver.race_window.input_controller)
    dice_pad.resize(1000, 80)
    dice_pad.update_faces()
    assert dice_pad.buttons[-1].accessibleDescription() == "12 120 miles"
    image = dice_pad.grab().toImage()
    colours = {image.pixelColor(x, y).rgb() for x in range(1000) for y in range(34, 60)}
    assert max(qRed(rgb) - qBlue(rgb) for rgb in colours) < 60


def test_tiles_dice_pad_and_step_bar_are_accessible_controls(driver, campaign):
    rally = RallyDriver(campaign)
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    tiles = {tile.accessibleName(): tile for tile in driver.window.findChildren(QuestionTile)}
    driver.enter_texts(10)
    assert tiles["Length"].accessibleDescription() == "100 miles 10 on 2d6"
    click_widget(tiles["Weather"])
    assert driver.window.command_bar.prompt == "Weather roll"
    driver.press_keys("Esc")
    rally.announce_conditions()
    rally.reveal_speeds(A1=60, B1=60, C1=60)
    QApplication.processEvents()
    buttons = driver.window.findChild(DicePad).buttons
    assert [button.text() for button in buttons] == [str(total) for total in range(2, 13)]
    click_widget(buttons[3])
    assert rally.stage_state.answers[answer_keys.get_hazard_key(rally.ids["A1"])].value == 5
    states = [label.accessibleDescription() for label in driver.window.findChild(StepBar).labels]
    assert states == ["completed", "completed", "current", "pending", "pending", "pending"]


def test_placeholder_keeps_its_measured_font_when_style_changes(driver, rally, command_bar):
    driver.session.show_message("Too fast", "bad")
    process_paint_events()
    assert (command_bar.entry.text(), command_bar.entry.font().pixelSize()) == ("", 12)
