"""A line edit that can hide both its text and the length of its text."""

import re

from PySide6.QtCore import QRectF
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QStyle, QStyleOptionFrame, QWidget

from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, draw_text
from rallymarshal_ui.widgets.keyboard import get_key_name

REDACTED_TEXT = "•••"

_COPY, _CUT = QKeySequence.StandardKey.Copy, QKeySequence.StandardKey.Cut
_SELECT_ALL = QKeySequence.StandardKey.SelectAll
_EDIT_KEY_PATTERN = re.compile(r"(?:\w+\+)*(?:Left|Right|Home|End|Backspace|Delete)")


class RedactableLineEdit(QLineEdit):
    """Shows its caret without the focus too, because its owner may forward key events to it."""

    def __init__(self, parent: QWidget, max_length: int) -> None:
        super().__init__(parent)
        self.setMaxLength(max_length)
        self.cursorPositionChanged.connect(self._repaint_caret)

    @property
    def is_redacted(self) -> bool:
        return self.echoMode() is QLineEdit.EchoMode.NoEcho

    def set_redacted(self, is_redacted: bool) -> None:
        """Show REDACTED_TEXT for any text, and withhold the text from copy and screen readers."""
        self.setEchoMode(QLineEdit.EchoMode.NoEcho if is_redacted else QLineEdit.EchoMode.Normal)

    def is_edit_key(self, event: QKeyEvent) -> bool:
        """Return whether event moves the caret in, selects, copies or deletes the current text."""
        if not self.text():
            return False
        if event.matches(_COPY) or event.matches(_CUT):
            return self.hasSelectedText()
        return event.matches(_SELECT_ALL) or bool(_EDIT_KEY_PATTERN.fullmatch(get_key_name(event)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.is_redacted:
            self.end(False)  # The click moved the invisible caret to the start of the text.

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.is_redacted and self.text():
            self.initStyleOption(option := QStyleOptionFrame())
            with QPainter(self) as painter:
                panel = QStyle.PrimitiveElement.PE_PanelLineEdit
                self.style().drawPrimitive(panel, option, painter, self)
                draw_text(painter, QRectF(self.rect()), REDACTED_TEXT, "text", self.font(), CENTRE)
            return
        super().paintEvent(event)
        if not self.hasFocus() and not self.hasSelectedText():
            caret = self.cursorRect()
            with QPainter(self) as painter:
                colour = theme.get_colour("text")
                painter.fillRect(caret.center().x() + 1, caret.top(), 1, caret.height(), colour)

    def _repaint_caret(self) -> None:
        self.update()
