"""A button that holds a value with several parts, and opens a form to edit it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton

from rallymarshal_ui.widgets.factories import escape_mnemonics


class FormField[T](QPushButton):
    """create_form(field) returns a dialog that starts from `value` and calls `set_value`."""

    def __init__(
        self,
        value: T,
        format_value: Callable[[T], str],
        create_form: Callable[[FormField[T]], QDialog],
    ) -> None:
        super().__init__()
        self._format_value = format_value
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.clicked.connect(lambda: create_form(self).open())
        self.set_value(value)

    def set_value(self, value: T) -> None:
        self.value = value
        self.setText(escape_mnemonics(self._format_value(value) or "Add…"))
