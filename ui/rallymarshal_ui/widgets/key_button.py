"""A tool button that shows a key and the action that the key triggers."""

from functools import lru_cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton, QWidget

from rallymarshal.core.text import add_bidi_marks
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, draw_box, draw_text, measure_text
from rallymarshal_ui.widgets.keyboard import format_key

_PADDING, _SPACING = 7, 6
_MAX_PRIMARY_TEXT_WIDTH, _MAX_TEXT_WIDTH = 520, 220


def measure_key_button(key: str, text: str) -> int:
    """Return the preferred width of a KeyButton that shows key and text."""
    max_width = theme.scale_pixels(_MAX_PRIMARY_TEXT_WIDTH if _is_primary(key) else _MAX_TEXT_WIDTH)
    text_width = min(measure_text(text, theme.get_font()), max_width)
    return _measure_key_cap(key) + _SPACING + text_width + 2 * _PADDING


@lru_cache(maxsize=128)
def _format_captions(key_label: str, text: str) -> tuple[str, str]:
    return add_bidi_marks(text).replace("&", "&&"), format_tooltip(f"{text} ({key_label})")


def _is_primary(key: str) -> bool:
    return key.endswith("Enter")


def _measure_key_cap(key: str) -> int:
    label_width = measure_text(format_key(key), theme.get_font(11, bold=True))
    return max(label_width + 12, theme.scale_pixels(20))


class KeyButton(QToolButton):
    """Never takes the focus, since its key does the same from wherever the focus is."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.key, self._text = "", ""
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def set_action(self, key: str, text: str) -> None:
        """key is a portable key name. The tooltip has the whole text, which may be elided."""
        if (key, text) != (self.key, self._text):
            self.key, self._text = key, text
            caption, tooltip = _format_captions(format_key(key), text)
            self.setText(caption)
            self.setToolTip(tooltip)
            self.update()

    def sizeHint(self) -> QSize:
        return self.size()  # The parent sets the width from measure_key_button.

    def paintEvent(self, event: QPaintEvent) -> None:
        area, is_primary = QRectF(self.rect()), _is_primary(self.key)
        height = theme.scale_pixels(20)
        cap = QRectF(_PADDING, (area.height() - height) / 2, _measure_key_cap(self.key), height)
        is_hovered = self.underMouse()
        with QPainter(self) as painter:
            if is_hovered:
                draw_box(painter, area, "chosen" if self.isDown() else "panel", radius=5)
            draw_box(painter, cap, "accent" if is_primary else "raised")
            key_tone, key_font = (
                "on_accent" if is_primary else "text",
                theme.get_font(11, bold=True),
            )
            draw_text(painter, cap, format_key(self.key), key_tone, key_font, CENTRE)
            area.adjust(cap.right() + _SPACING, 0, -_PADDING, 0)
            draw_text(painter, area, self._text, "text" if is_primary or is_hovered else "muted")
