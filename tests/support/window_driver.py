"""Drives the real window with real key presses, and counts them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from rallymarshal_ui.shell.actions import list_actions

_KEY_ALIASES = {"Enter": "Return"}


class WindowDriver:
    def __init__(self, window):
        self.window = window
        self.key_press_count = 0

    @property
    def session(self):
        return self.window.session

    @property
    def race_window(self):
        return self.window.race_page.race_window

    @property
    def result(self):
        return self.session.stage_state.result

    @property
    def dialog(self):
        """The dialog that is open, or None."""
        return next((d for d in reversed(self.window.findChildren(QDialog)) if d.isVisible()), None)

    @property
    def message(self):
        return self.window.command_bar.message

    def _get_focus_widget(self):
        QApplication.processEvents()
        top_widget = self.dialog or self.window
        if not top_widget.isActiveWindow():
            top_widget.activateWindow()
            QTest.qWaitForWindowActive(top_widget, 2000)
        return top_widget.focusWidget() or top_widget

    def press_keys(self, *keys):
        """Press each of keys, which are names such as `Enter`, `Shift+Space`, `Ctrl+Z` or `W`."""
        for key in keys:
            *modifiers, name = key.split("+")
            combination = QKeySequence("+".join([*modifiers, _KEY_ALIASES.get(name, name)]))[0]
            QTest.keyClick(
                self._get_focus_widget(), combination.key(), combination.keyboardModifiers()
            )
            self.key_press_count += 1
        QApplication.processEvents()

    def type_text(self, text):
        for character in text:
            if character.isascii():
                QTest.keyClick(self._get_focus_widget(), character)
            else:
                action = QTest.KeyAction.Click
                no_modifier = Qt.KeyboardModifier.NoModifier
                QTest.sendKeyEvent(
                    action, self._get_focus_widget(), Qt.Key.Key_unknown, character, no_modifier
                )
            self.key_press_count += 1

    def enter_texts(self, *texts):
        for text in texts:
            self.type_text(str(text))
            self.press_keys("Enter")

    def trigger_menu_item(self, text):
        """Trigger the menu item that starts with text, and return the dialog that it opens."""
        action = next(action for action in list_actions() if action.text.startswith(text))
        self.window.menu_bar.items[action].trigger()
        QApplication.processEvents()
        return self.dialog


def process_paint_events():
    """Run the event loop repeatedly: a table lays out in one pass and paints in the next."""
    for _ in range(3):
        QApplication.processEvents()


def get_table_texts(table):
    return [[cell.plain_text for cell in row.cells] for row in table.cell_model.rows]
