"""Draws playing cards at any size, for both the referee window and the projector."""

import math
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF

from rallymarshal.games.deaths_chase.rules import cards
from rallymarshal.games.deaths_chase.rules.cards import Card
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, draw_box
from rallymarshal_ui.widgets.display_list import DisplayList

ASPECT_RATIO = 0.72

# The colours of a card don't depend on the theme.
_BACKGROUND, _DIMMED_BACKGROUND, _BORDER, _RED, _BLACK = (
    "#fbfaf5",
    "#a9aeb8",
    "#737d8f",
    "#c81e32",
    "#14171f",
)


def draw_card(painter: QPainter, area: QRectF, card: Card | None, *, dim: bool = False) -> None:
    """Draw the face of `card`, or a placeholder for an undrawn card if it is None."""
    width, height = area.width(), area.height()
    if card is None:
        draw_box(painter, area, "raised", "line", width / 9)
        inset = width / 7
        draw_box(painter, area.adjusted(inset, inset, -inset, -inset), "", "faint", width / 16)
        return
    draw_box(painter, area, _DIMMED_BACKGROUND if dim else _BACKGROUND, _BORDER, width / 9)
    colour, is_joker = _RED if cards.is_red(card) else _BLACK, cards.is_joker(card)
    painter.setPen(theme.get_colour(colour))
    if is_joker:
        painter.setFont(theme.get_pixel_font(int(height * 0.18), True))
        painter.drawText(area.adjusted(0, height * 0.04, 0, -height * 0.68), CENTRE, "JOKER")
        _draw_pip(painter, "*", area.center() + QPointF(0, height * 0.14), width * 0.74, colour)
        return
    painter.setFont(theme.get_pixel_font(int(height * 0.42), True))
    painter.drawText(area.topLeft() + QPointF(width * 0.09, height * 0.41), card[:-1])
    _draw_pip(
        painter,
        card[-1],
        area.topLeft() + QPointF(width * 0.4, height * 0.71),
        width * 0.56,
        colour,
    )


def draw_card_label(painter: QPainter, area: QRectF, card: Card | None) -> None:
    """Draw the rank and suit of `card` side by side, in a wide and low `area`."""
    draw_box(painter, area, _BACKGROUND if card else "raised", _BORDER, 5)
    if card is None:
        return
    colour, is_joker = _RED if cards.is_red(card) else _BLACK, cards.is_joker(card)
    painter.setPen(theme.get_colour(colour))
    painter.setFont(theme.get_pixel_font(28, True))
    painter.drawText(area.adjusted(0, 0, -28, 0), CENTRE, "Jk" if is_joker else card[:-1])
    centre = QPointF(area.right() - 17, area.center().y())
    _draw_pip(painter, "*" if is_joker else card[-1], centre, 23, colour)


def compute_hand_rects(area: QRectF, card_count: int, *, centred: bool = True) -> list[QRectF]:
    """Return `card_count` rects in a row, which overlap if `area` is too narrow."""
    width = area.height() * ASPECT_RATIO
    stride = min(width * 1.08, (area.width() - width) / max(card_count - 1, 1))
    left = area.left() + centred * (area.width() - width - stride * (card_count - 1)) / 2
    return [
        QRectF(left + index * stride, area.top(), width, area.height())
        for index in range(card_count)
    ]


def draw_hand_card(
    display_list: DisplayList, rect: QRectF, card: Card | None, kept_card: Card | None
) -> None:
    """Draw one card of a hand. It is smaller and dimmed if another card is `kept_card`."""
    is_discarded = kept_card is not None and card != kept_card
    dx, dy = rect.width() * 0.08 * is_discarded, rect.height() * 0.16 * is_discarded
    display_list.add_command(draw_card, rect.adjusted(dx, dy, -dx, 0), card, dim=is_discarded)


def _draw_pip(painter: QPainter, suit: str, centre: QPointF, size: float, colour: str) -> None:
    painter.save()
    painter.translate(centre)
    painter.scale(size / 100, size / 100)
    painter.fillPath(_build_pip_path(suit), theme.get_colour(colour))
    painter.restore()


@cache
def _build_pip_path(suit: str) -> QPainterPath:
    """Return the outline of `suit`, about 100 units wide. Some fonts lack the suit glyphs."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    if suit == "*":
        points = ((n * math.pi / 5, 21 if n % 2 else 52) for n in range(10))
        path.addPolygon(QPolygonF([QPointF(r * math.sin(a), -r * math.cos(a)) for a, r in points]))
    elif suit == "D":
        path.moveTo(0, -54)
        for x, y, control_x, control_y in (
            (42, 0, 18, -24),
            (0, 54, 18, 24),
            (-42, 0, -18, 24),
            (0, -54, -18, -24),
        ):
            path.quadTo(control_x, control_y, x, y)
    elif suit == "C":
        for x, y, radius in ((0, -27, 24), (-26, 9, 24), (26, 9, 24), (0, 0, 12)):
            path.addEllipse(QPointF(x, y), radius, radius)
    else:
        y_scale, y_offset = (1.0, 0) if suit == "H" else (-0.85, -10)
        path.moveTo(0, 50 * y_scale + y_offset)
        path.cubicTo(
            -88,
            -16 * y_scale + y_offset,
            -26,
            -74 * y_scale + y_offset,
            0,
            -26 * y_scale + y_offset,
        )
        path.cubicTo(
            26, -74 * y_scale + y_offset, 88, -16 * y_scale + y_offset, 0, 50 * y_scale + y_offset
        )
    if suit in "CS":
        stem = QPainterPath(QPointF(0, 0))
        stem.quadTo(3, 40, 19, 51)
        stem.lineTo(-19, 51)
        stem.quadTo(-3, 40, 0, 0)
        return path.united(stem)
    return path
