"""Finds and clicks the buttons of a panel by accessible name."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication


def _list_visible_buttons(panel):
    QApplication.processEvents()
    return [button for button in panel.findChildren(QAbstractButton) if button.isVisible()]


def list_button_names(panel):
    """Return the accessible names of the enabled buttons, in stacking order."""
    return [b.accessibleName() for b in _list_visible_buttons(panel) if b.isEnabled()]


def click_button(panel, name):
    """Click the window at the centre of the button `name`, so that Qt does the hit testing."""
    (button,) = (b for b in _list_visible_buttons(panel) if b.accessibleName() == name)
    position = button.mapTo(panel.window(), button.rect().center())
    QTest.mouseClick(panel.window().windowHandle(), Qt.MouseButton.LeftButton, pos=position)
