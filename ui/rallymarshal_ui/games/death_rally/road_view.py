"""Draws the road of a fight from the public view, for the tracker and the projector."""

import math
from collections.abc import Mapping
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from rallymarshal.car_wars.combat.enums import CounterKind, Roadside
from rallymarshal.car_wars.combat.fight import TURN_START
from rallymarshal.car_wars.combat.geometry import Box, format_range, measure_range
from rallymarshal.car_wars.combat.public_view import PublicCombatant, PublicFight
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, draw_plate, measure_text
from rallymarshal_ui.widgets.display_list import DisplayList

SIDE_COLOURS = ("#4f9dff", "#ff7a59", "#3fc9a2", "#c58bff", "#f2c94c", "#ff7eb6", "#8a94a6")

_MIN_SPAN, _SPAN_STEP = 16, 4
"""In inches. The span grows in steps, so that the scale doesn't change with every move."""
_COUNTER_TONES = {
    CounterKind.FLAMING_OIL: "warn",
    CounterKind.FLAME_CLOUD: "warn",
    CounterKind.MINES: "bad",
    CounterKind.SPIKES: "bad",
    CounterKind.PAINT: "accent",
    CounterKind.TEAR_GAS: "good",
}


def assign_colours(fight: PublicFight, known: Mapping[int, str] | None = None) -> dict[int, str]:
    """Return a colour for each combatant id: that in known, or else one for its side."""
    return {
        c.id: (known or {}).get(c.id) or SIDE_COLOURS[fight.sides.index(c.side) % len(SIDE_COLOURS)]
        for c in fight.combatants
    }


def is_lining_up(fight: PublicFight) -> bool:
    """Return whether the reflex rolls, which decide positions and handling, may still be open."""
    return (fight.turn, fight.phase) == (1, TURN_START)


def draw_road(
    display_list: DisplayList,
    area: QRectF,
    fight: PublicFight,
    colours: Mapping[int, str],
    *,
    text_size: int,
    selected_id: int | None = None,
) -> dict[int, QRectF]:
    """Draw the road in area, with the race running to the right. Return each marker's rectangle.

    colours is by combatant id. text_size is in the units of area, and scales every marker.
    """
    painter = _RoadPainter(display_list, area, fight, text_size)
    painter.draw_surface()
    painter.draw_roadside()
    painter.draw_counters()
    markers = painter.place_markers()
    if not is_lining_up(fight):
        painter.draw_ranges(markers)
    for combatant in fight.combatants:
        painter.draw_marker(combatant, markers[combatant.id], colours[combatant.id])
    if selected_id is not None and selected_id in markers:
        margin = text_size / 4
        outline = markers[selected_id].adjusted(-margin, -margin, margin, margin)
        display_list.add_box(outline, "", "text", text_size / 2)
    return markers


class _RoadPainter:
    """Positions along the road are to scale. The width is stretched to fill the area."""

    def __init__(
        self, display_list: DisplayList, area: QRectF, fight: PublicFight, text_size: int
    ) -> None:
        self._list, self._area, self._fight, self._size = display_list, area, fight, text_size
        self._font = theme.get_pixel_font(text_size)
        self._road = area.adjusted(0, text_size * 1.6, 0, -text_size * 1.8)
        positions = [combatant.box.position for combatant in fight.combatants] or [0]
        extent = max(positions) - min(positions) + 3
        span = max(math.ceil(extent / _SPAN_STEP) * _SPAN_STEP, _MIN_SPAN)
        self._centre = (max(positions) + min(positions)) / 2
        self._scale = max(area.width() - 5 * text_size, 1) / span
        offsets = [combatant.box.offset for combatant in fight.combatants]
        self._left_edge = min([fight.road_edges[0], *(offset - 0.4 for offset in offsets)])
        right_edge = max([fight.road_edges[1], *(offset + 0.4 for offset in offsets)])
        self._lateral_scale = self._road.height() / (right_edge - self._left_edge)

    def draw_surface(self) -> None:
        left_edge, right_edge = self._fight.road_edges
        surface = QRectF(self._road)
        surface.setTop(self._get_y(left_edge))
        surface.setBottom(self._get_y(right_edge))
        self._list.add_fill(surface, "ground")
        for start, end in self._fight.curves:
            width = (end - start) * self._scale
            curve = QRectF(self._get_x(start), surface.top(), width, surface.height()) & surface
            if not curve.isEmpty():
                self._list.add_fill(curve, "lit")
                if curve.width() > 3.5 * self._size:
                    curve.setHeight(self._size * 1.5)
                    self._list.add_text(curve, "Curve", "accent", self._font, CENTRE)
        lane_count = 1 if self._fight.conditions.is_off_road else round(right_edge - left_edge)
        for index in range(lane_count + 1):
            top = surface.top() + surface.height() * index / max(lane_count, 1)
            line = QRectF(surface.left(), top, surface.width(), 0)
            self._list.add_command(_paint_line, line, 0 < index < lane_count, self._size / 10)

    def draw_roadside(self) -> None:
        """Draw a wall as a solid band along each edge, and debris as a broken one."""
        roadside = self._fight.conditions.roadside
        if roadside is Roadside.OPEN:
            return
        thickness, left, right = self._size / 3, self._road.left(), self._road.right()
        length = right - left if roadside is Roadside.WALL else thickness * 2
        left_edge, right_edge = self._fight.road_edges
        for top in (self._get_y(left_edge), self._get_y(right_edge) - thickness):
            for index in range(math.ceil((right - left - length + 1) / (length * 2))):
                band = QRectF(left + index * length * 2, top, length, thickness)
                self._list.add_fill(band, "warn")

    def draw_counters(self) -> None:
        items = [(counter.kind.value, counter.box) for counter in self._fight.counters]
        items += [("grenade", box) for box in self._fight.grenades]
        tones = {kind.value: tone for kind, tone in _COUNTER_TONES.items()} | {"grenade": "bad"}
        label_end, last_name = self._area.left(), ""
        for name, box in sorted(items, key=lambda item: item[1].position):
            rect, tone = self._get_rect(box, self._size * 0.6, 0.6), tones.get(name, "muted")
            if not self._area.contains(rect):
                continue
            self._list.opacity = 0.55
            self._list.add_box(rect, tone, radius=self._size / 4)
            self._list.opacity = 1
            width = measure_text(name, self._font) + self._size / 2
            left = max(rect.center().x() - width / 2, label_end)
            is_repeat = name == last_name and rect.left() < label_end + 3 * width
            if not is_repeat and left < rect.right() + width and left + width < self._area.right():
                label = QRectF(left, self._area.top(), width, self._size * 1.5)
                self._list.add_text(label, name, tone, self._font, CENTRE)
                label_end, last_name = label.right(), name

    def place_markers(self) -> dict[int, QRectF]:
        """Return the markers from back to front, moved apart where they would cover each other."""
        markers: dict[int, QRectF] = {}
        for combatant in sorted(self._fight.combatants, key=lambda c: (c.box.position, -c.id)):
            rect = self._get_rect(combatant.box, self._size * (2.4 if combatant.kind else 1.6), 1.6)
            while overlaps := [other for other in markers.values() if other.intersects(rect)]:
                rect.moveLeft(max(other.right() for other in overlaps) + 1)
            markers[combatant.id] = rect
        limit = self._area.right() - self._size / 2
        placed: list[QRectF] = []
        for rect in reversed(markers.values()):
            rect.moveRight(min(rect.right(), limit))
            while overlaps := [other for other in placed if other.intersects(rect)]:
                rect.moveRight(min(other.left() for other in overlaps) - 1)
            placed.append(rect)
        return markers

    def draw_ranges(self, markers: Mapping[int, QRectF]) -> None:
        boxes = {combatant.id: combatant.box for combatant in self._fight.combatants}
        line_end = self._area.left()
        for back, front in pairwise(markers):
            left, right = markers[back].center().x(), markers[front].center().x()
            text = format_range(measure_range(boxes[back], boxes[front]))
            gap = (right - left - measure_text(text, self._font) - self._size / 2) / 2
            if gap >= 0 and left >= line_end:
                line_end = right
                label = QRectF(left, self._road.bottom() + 2, right - left, self._size * 1.7)
                self._list.add_text(label, text, "text", self._font, CENTRE)
                for start in (left + 2, right - gap):
                    line = QRectF(start, label.center().y(), max(gap - 2, 0), 0)
                    self._list.add_command(_paint_line, line, False, self._size / 12)

    def draw_marker(self, combatant: PublicCombatant, rect: QRectF, colour: str) -> None:
        self._list.opacity = 0.45 if combatant.is_wrecked else 1
        facing = combatant.facing if combatant.kind else 0
        self._list.add_command(_paint_marker, rect, str(combatant.id), colour, facing)
        self._list.opacity = 1
        if combatant.is_burning:
            self._list.add_box(rect.adjusted(-2, -2, 2, 2), "", "warn")
        if combatant.is_wrecked:
            self._list.add_command(_paint_strike, rect)

    def _get_x(self, position: float) -> float:
        return self._area.center().x() + (position - self._centre) * self._scale

    def _get_y(self, offset: float) -> float:
        return self._road.top() + (offset - self._left_edge) * self._lateral_scale

    def _get_rect(self, box: Box, min_width: float, min_line_count: float) -> QRectF:
        height = box.width * min(self._scale, self._lateral_scale)
        rect = QRectF(
            0, 0, max(box.length * self._scale, min_width), max(height, self._size * min_line_count)
        )
        rect.moveCenter(QPointF(self._get_x(box.position), self._get_y(box.offset)))
        return rect


def _paint_line(painter: QPainter, area: QRectF, is_dashed: bool, width: float) -> None:
    pen = QPen(theme.get_colour("line" if is_dashed else "faint"), width)
    if is_dashed:
        pen.setDashPattern([10, 10])
    painter.setPen(pen)
    painter.drawLine(area.topLeft(), area.topRight())


def _paint_marker(painter: QPainter, area: QRectF, number: str, colour: str, facing: int) -> None:
    """Draw a plate with a point at the end that faces forward. A facing of 0 has none."""
    length = min(area.width() / 4, area.height() / 2) * facing
    body = area.adjusted(max(-length, 0), 0, min(-length, 0), 0)
    if facing:
        edge = body.right() - 2 if facing > 0 else body.left() + 2
        tip = QPointF(area.right() if facing > 0 else area.left(), area.center().y())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.get_colour(colour))
        painter.drawPolygon(
            QPolygonF([QPointF(edge, area.top()), tip, QPointF(edge, area.bottom())])
        )
    draw_plate(painter, body, number, colour)


def _paint_strike(painter: QPainter, area: QRectF) -> None:
    painter.setPen(QPen(theme.get_colour("bad"), area.height() / 10))
    painter.drawLine(area.bottomLeft(), area.topRight())
