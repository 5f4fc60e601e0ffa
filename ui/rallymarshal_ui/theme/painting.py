"""Painting functions that several widgets share. A tone is a palette name or `#rrggbb`."""

from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPen, QStaticText

from rallymarshal.core.text import add_bidi_marks
from rallymarshal_ui.theme import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter

_ANCHORS = {LEFT: 0, RIGHT: 1, CENTRE: 0.5}
_ELIDE = Qt.TextElideMode.ElideRight
_NO_PEN, _NO_BRUSH = Qt.PenStyle.NoPen, Qt.BrushStyle.NoBrush
_ANTIALIASING = QPainter.RenderHint.Antialiasing


def elide_text(text: str, width: float) -> str:
    """Return text elided to width pixels in the default font."""
    return QFontMetrics(theme.get_font()).elidedText(text, _ELIDE, int(width))


@lru_cache(maxsize=512)
def measure_text(text: str, font: QFont) -> int:
    """Return the width in pixels at which text is not elided."""
    return QFontMetrics(font).horizontalAdvance(text)


def draw_text(
    painter: QPainter,
    area: QRectF,
    text: str,
    tone: str = "text",
    font: QFont | None = None,
    align: Qt.AlignmentFlag = LEFT,
) -> float:
    """Draw one line of text, elided to fit area, and return its width."""
    font = font or theme.get_font()
    static_text, text_rect = layout_text(area, text, font, align)
    draw_static_text(painter, text_rect, static_text, tone, font)
    return text_rect.width()


def layout_text(
    area: QRectF, text: str, font: QFont, align: Qt.AlignmentFlag
) -> tuple[QStaticText, QRectF]:
    """Return text elided to fit area, and its rectangle when aligned within area."""
    available_width = area.width()
    static_text, width, height = _prepare_static_text(text, font, int(available_width))
    left = area.left() + (available_width - width) * _ANCHORS[align]
    return static_text, QRectF(left, area.top() + (area.height() - height) / 2, width, height)


def draw_static_text(
    painter: QPainter, text_rect: QRectF, static_text: QStaticText, tone: str, font: QFont
) -> None:
    painter.setFont(font)
    painter.setPen(theme.get_colour(tone))
    painter.drawStaticText(text_rect.topLeft(), static_text)


@lru_cache(maxsize=2048)
def _prepare_static_text(
    text: str, font: QFont, available_width: int
) -> tuple[QStaticText, float, float]:
    """Return (static text, width, height). Cached, because shaping costs more than painting."""
    metrics = QFontMetrics(font)
    if metrics.horizontalAdvance(text) > available_width:
        text = metrics.elidedText(text, _ELIDE, available_width)
    static_text = QStaticText(add_bidi_marks(text))
    static_text.setTextFormat(Qt.TextFormat.PlainText)
    static_text.prepare(font=font)
    return static_text, static_text.size().width(), static_text.size().height()


def draw_box(
    painter: QPainter, area: QRectF, fill: str = "", outline: str = "", radius: float = 4
) -> None:
    painter.setRenderHint(_ANTIALIASING)
    painter.setPen(QPen(theme.get_colour(outline), 1.5) if outline else _NO_PEN)
    painter.setBrush(theme.get_colour(fill) if fill else _NO_BRUSH)
    painter.drawRoundedRect(area, radius, radius)


def draw_plate(painter: QPainter, area: QRectF, number: str, colour: str) -> None:
    """Draw the racing number on a box filled with the team's colour."""
    draw_box(painter, area, colour, radius=area.height() / 5)
    painter.setFont(
        theme.get_pixel_font(int(area.height() * (0.64 if len(number) < 3 else 0.56)), True)
    )
    painter.setPen(theme.get_contrast_colour(theme.get_colour(colour)))
    painter.drawText(area, CENTRE, number)
