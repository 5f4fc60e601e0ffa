"""A wrapped label that reserves its height, since a dock ignores the height of wrapped text."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel

from rallymarshal.core.text import add_bidi_marks
from rallymarshal_ui.models.text import format_tooltip, insert_break_points
from rallymarshal_ui.theme import theme

_MAX_LINE_COUNT = 2


class ClampedLabel(QLabel):
    """Elides text that needs more than _MAX_LINE_COUNT lines. The tooltip has all of it."""

    def __init__(self, role: str = "") -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setMinimumWidth(1)  # One long word must not widen the window.
        self._full_text = ""

    def set_full_text(self, text: str) -> None:
        if text == self._full_text:
            return
        self._full_text = text
        self.setToolTip(format_tooltip(text))
        self._fit_text()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_text()

    def _fit_text(self) -> None:
        self.setMinimumHeight(0)  # It would be a lower bound of heightForWidth.
        max_height = (_MAX_LINE_COUNT + 0.5) * self.fontMetrics().lineSpacing()
        for length in range(len(self._full_text), -1, -8):
            ellipsis = "…" * (length < len(self._full_text))
            self.setText(add_bidi_marks(insert_break_points(self._full_text[:length] + ellipsis)))
            if self.heightForWidth(self.width()) <= max_height:
                break
        # Unscaled, so that large text leaves a small screen room for the other panels.
        height = max(self.heightForWidth(self.width()), 0)
        self.setMinimumHeight(round(height / max(theme.scale, 1)))
