"""Word-wrapped text in a table cell."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from rallymarshal.core.text import add_bidi_marks
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import LEFT

_FLAGS = LEFT | Qt.TextFlag.TextWordWrap
_FONT_SIZE = 12


@dataclass(frozen=True)
class WrappedText:
    """A paint callback that compares by value, so that an unchanged cell is not repainted."""

    text: str
    tone: str = "text"

    def __call__(self, painter: QPainter, area: QRectF) -> None:
        painter.setFont(theme.get_font(_FONT_SIZE))
        painter.setPen(theme.get_colour(self.tone))
        painter.drawText(area, _FLAGS, add_bidi_marks(self.text))

    def measure_height(self, width: int) -> int:
        metrics = QFontMetrics(theme.get_font(_FONT_SIZE))
        return metrics.boundingRect(0, 0, width, 0, _FLAGS, self.text).height()
