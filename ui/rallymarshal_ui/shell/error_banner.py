"""A banner at the top of the window that shows an error until it is resolved."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QPushButton

from rallymarshal_ui.widgets.factories import create_button, create_hbox, create_label, create_vbox

BannerAction = tuple[str, str, Callable[[], object]]
"""A button's text, shortcut and callback."""


class ErrorBanner(QFrame):
    """Takes no focus, so type-ahead never activates a button. Each button has a shortcut."""

    def __init__(self, role: str) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.title_label = create_label(role="strong")
        self.text_label = create_label(wrap=True)
        self.buttons: list[QPushButton] = []
        self._layout = create_hbox((create_vbox(self.title_label, self.text_label, spacing=1), 1))
        self._layout.setContentsMargins(14, 8, 12, 8)
        self.setLayout(self._layout)
        self.hide()

    def show_message(self, title: str, text: str, actions: Sequence[BannerAction]) -> None:
        if (title, text) != (self.title_label.text(), self.text_label.text()):
            self.title_label.setText(title)
            self.text_label.setText(text)
            self.setAccessibleName(f"{title}. {text}")
            for old_button in self.buttons:
                old_button.hide()
                old_button.deleteLater()
            self.buttons = []
            for name, keys, callback in actions:
                shortcut = QKeySequence(keys)
                shortcut_text = shortcut.toString(QKeySequence.SequenceFormat.NativeText)
                self.buttons.append(
                    new_button := create_button(f"{name}  ({shortcut_text})", callback)
                )
                QShortcut(shortcut, new_button, new_button.click)
                self._layout.addWidget(new_button)
        self.show()
