"""Draws the road and its pieces, for both the referee window and the projector."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen, QPolygonF

from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.death_race.rules.result import Piece, RaceResult, Section
from rallymarshal.games.death_race.rules.tables import PieceType
from rallymarshal_ui.games.death_race.race.geometry import ROAD_WIDTH, Arc, fit_sections
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE
from rallymarshal_ui.widgets.display_list import DisplayList

# The colours of the road and its pieces don't depend on the theme.
_TARMAC, _NEWEST_TARMAC, _MARKING, _OUTLINE = "#303745", "#3c4557", "#c9d0dc", "#12151c"
_KERB, _OUT_OF_CONTROL, _SELECTED = "#e5484d", "#ff5a5a", "#ffc23d"
TOKEN_COLOURS = {
    PieceType.PEDESTRIAN: "#f2f4f8",
    PieceType.BIKE: "#8fe3d0",
    PieceType.VEHICLE: "#b9c8ff",
}

_FLAT_CAP, _NO_PEN = Qt.PenCapStyle.FlatCap, Qt.PenStyle.NoPen


@dataclass
class HitRegions:
    """The areas in which pieces and sections were drawn, for hit testing."""

    pieces: dict[str, QRectF] = field(default_factory=dict)
    sections: dict[int, QPolygonF] = field(default_factory=dict)

    def find_piece(self, point: QPointF) -> str | None:
        return next((key for key, area in self.pieces.items() if area.contains(point)), None)

    def find_section(self, point: QPointF) -> int | None:
        rule = Qt.FillRule.OddEvenFill
        return next((n for n, s in self.sections.items() if s.containsPoint(point, rule)), None)


def draw_table_sections(
    display_list: DisplayList,
    area: QRectF,
    race: RaceResult,
    entrant_infos: Mapping[int, EntrantInfo],
    text_size: int,
    *,
    selected_id: str | None = None,
    selectable_ids: Collection[str] | None = None,
) -> HitRegions:
    """Draw the sections on the table with their pieces, and return their hit regions.

    If `selectable_ids` is given, the other pieces are dimmed.
    """
    inner_rect = area.adjusted(text_size, text_size / 2, -text_size, -text_size / 2)
    arcs = fit_sections(
        race.sections_on_table, inner_rect, ROAD_WIDTH / 2 + 0.2, inner_rect.width() / 4.6
    )
    hit_regions = HitRegions()
    for section, arc in zip(race.sections_on_table, arcs, strict=True):
        number = section.number
        outline = hit_regions.sections[number] = arc.build_outline()
        tarmac = _NEWEST_TARMAC if number == race.laid_count else _TARMAC
        end_flags = number == 1, number == race.length
        display_list.add_command(_paint_section, outline.boundingRect(), arc, tarmac, *end_flags)
    for section, arc in zip(race.sections_on_table, arcs, strict=True):
        slots = assign_slots(race, section.number)
        for piece, (fraction, rect) in zip(slots, _compute_slots(arc, len(slots)), strict=True):
            if piece is None:
                continue
            is_dimmed = selectable_ids is not None and piece.id not in selectable_ids
            bearing = arc.compute_bearing(fraction)
            draw_piece(display_list, rect, race, piece, entrant_infos, bearing, is_dimmed=is_dimmed)
            if piece.id == selected_id:
                display_list.add_command(_paint_ring, _expand_rect(rect, 1 / 6), _SELECTED)
            hit_regions.pieces[piece.id] = rect
    for section, arc in zip(race.sections_on_table, arcs, strict=True):
        _draw_labels(display_list, area, arc, section, text_size)
    return hit_regions


def assign_slots(race: RaceResult, section_number: int) -> list[Piece | None]:
    """Return the piece in each slot of a section, with None for an empty slot.

    The dead keep their slots and one is reserved for a rammer, so a kill moves no survivor.
    """
    pieces = [p for p in race.pieces.values() if p.section == section_number and not p.gone]
    cars: list[Piece | None] = [piece for piece in pieces if piece.racer]
    others = [piece if piece.in_play else None for piece in pieces if not piece.racer]
    return [*others, *(cars or [None])]


def draw_route(display_list: DisplayList, area: QRectF, race: RaceResult, width: float) -> None:
    """Draw every laid section as a line, highlighting those on the table."""
    display_list.add_command(_paint_route, area, race.road, race.rearmost, width)


def _paint_route(
    painter: QPainter, area: QRectF, road: Sequence[Section], rearmost: int, width: float
) -> None:
    inner_rect = area.adjusted(2 * width, 2 * width, -2 * width, -2 * width)
    arcs = fit_sections(road, inner_rect, 0.1, inner_rect.width() / 8)
    for tone, run in (("faint", arcs[: rearmost - 1]), ("accent", arcs[rearmost - 1 :])):
        if run:
            # A section is only a few pixels long here, so a curve needs few points.
            points = [
                arc.compute_point(fraction)
                for arc in run
                for fraction in ((0, 0.25, 0.5, 0.75) if arc.turn else (0,))
            ]
            painter.setPen(_create_pen(tone, width, Qt.PenCapStyle.RoundCap))
            painter.drawPolyline([*points, run[-1].compute_point(1)])
    painter.setPen(_NO_PEN)
    painter.setBrush(theme.get_colour("text"))
    painter.drawEllipse(arcs[0].compute_point(0), width, width)


def paint_token(painter: QPainter, rect: QRectF, kind: PieceType, letter: str = "") -> None:
    """Paint a disc for a pedestrian, a diamond for a bike or a square for a vehicle."""
    painter.setPen(_create_pen(_OUTLINE, 1))
    painter.setBrush(theme.get_colour(TOKEN_COLOURS[kind]))
    centre, half = rect.center(), rect.width() / 2
    if kind is PieceType.PEDESTRIAN:
        painter.drawEllipse(centre, half * 0.92, half * 0.92)
    elif kind is PieceType.BIKE:
        corners = ((0, -1), (1, 0), (0, 1), (-1, 0))
        painter.drawPolygon([centre + QPointF(x, y) * half * 1.12 for x, y in corners])
    else:
        painter.drawRoundedRect(rect, half / 4, half / 4)
    painter.setFont(
        theme.get_pixel_font(int(rect.height() * (0.62 if len(letter) < 2 else 0.46)), True)
    )
    painter.setPen(theme.get_colour(_OUTLINE))
    painter.drawText(rect, CENTRE, letter)


def is_piece_visible(piece: Piece) -> bool:
    return not piece.gone and (piece.in_play or piece.racer is not None)


def _create_pen(tone: str, width: float, cap: Qt.PenCapStyle = _FLAT_CAP) -> QPen:
    return QPen(theme.get_colour(tone), width, Qt.PenStyle.SolidLine, cap)


def _paint_section(
    painter: QPainter, _: QRectF, arc: Arc, tarmac: str, is_first: bool, is_last: bool
) -> None:
    painter.setPen(_create_pen(_OUTLINE, arc.scale / 70))
    painter.setBrush(theme.get_colour(tarmac))
    painter.drawPolygon(arc.build_outline())
    for edge in (-ROAD_WIDTH / 2, ROAD_WIDTH / 2):
        line = arc.build_polyline(edge)
        painter.setPen(_create_pen(_MARKING, arc.scale / (28 if arc.turn else 70)))
        painter.drawPolyline(line)
        if arc.turn:
            painter.setPen(_create_pen(_KERB, arc.scale / 28))
            painter.drawLines(line[:-1])
    painter.setOpacity(0.35)
    painter.setPen(_create_pen(_MARKING, arc.scale / 70))
    for dash in range(4):
        painter.drawLine(arc.compute_point((dash + 0.25) / 4), arc.compute_point((dash + 0.75) / 4))
    painter.setOpacity(1)
    if is_first:
        painter.setPen(_create_pen(_MARKING, arc.scale / 24))
        painter.drawLine(
            arc.compute_point(0.02, -ROAD_WIDTH / 2), arc.compute_point(0.02, ROAD_WIDTH / 2)
        )
    if is_last:
        _paint_finish_line(painter, arc)


def _paint_finish_line(painter: QPainter, arc: Arc) -> None:
    painter.setPen(_NO_PEN)
    side = ROAD_WIDTH / 10
    for row in range(2):
        for lane in range(10):
            fraction, lateral_offset = 1 + (row - 1) * side, lane * side - ROAD_WIDTH / 2
            corners = ((0, 0), (side, 0), (side, side), (0, side))
            painter.setBrush(theme.get_colour(_OUTLINE if (row + lane) % 2 else "#ffffff"))
            painter.drawPolygon(
                [arc.compute_point(fraction + x, lateral_offset + y) for x, y in corners]
            )


def _draw_labels(
    display_list: DisplayList, area: QRectF, arc: Arc, section: Section, size: int
) -> None:
    """Draw the section's number on the outside of a curve, and its events on the other side."""
    side = 1 if section.turn < 0 else -1
    offset, font = ROAD_WIDTH / 2 + size * 0.95 / arc.scale, theme.get_pixel_font(size, True)
    rect = QRectF(0, 0, size * 3, size * 1.5)
    rect.moveCenter(arc.compute_point(0.5, side * offset))
    display_list.add_text(rect, str(section.number), "muted", font, CENTRE)
    if section.events:
        text = ", ".join(dict.fromkeys(section.events))
        rect.setWidth(min(QFontMetrics(font).horizontalAdvance(text) + size, size * 13))
        extra_offset = (
            abs(math.sin(arc.compute_bearing(0.5))) * (rect.width() - size) / 2 / arc.scale
        )
        rect.moveCenter(arc.compute_point(0.5, -side * (offset + extra_offset)))
        rect.moveLeft(max(min(rect.left(), area.right() - rect.width()), area.left()))
        rect.moveTop(max(min(rect.top(), area.bottom() - rect.height()), area.top()))
        _draw_line(
            display_list,
            QLineF(arc.compute_point(0.5, -side * ROAD_WIDTH / 2), rect.center()),
            "accent",
            size / 6,
        )
        display_list.add_box(rect, "accent", radius=size / 3)
        display_list.add_text(rect, text, "on_accent", font, CENTRE)


def _compute_slots(arc: Arc, piece_count: int) -> Sequence[tuple[float, QRectF]]:
    """Return each piece's fraction along `arc` and its rect, with the best-fitting lane count."""

    def compute_size(lane_count: int) -> float:
        inner = 0.86 if arc.turn and lane_count > 1 else 0.98
        return min(
            ROAD_WIDTH * 0.86 / lane_count,
            inner * 0.86 / max(-(-piece_count // lane_count), 1),
            0.3,
        )

    lane_count = max(range(min(piece_count, 2) or 1, 12), key=compute_size)
    row_count, side, slots = -(-piece_count // lane_count), compute_size(lane_count) * arc.scale, []
    for index in range(piece_count):
        row_index, lane = divmod(index, lane_count)
        fraction = (row_index + 0.5) / row_count
        rect = QRectF(0, 0, side, side)
        rect.moveCenter(
            arc.compute_point(fraction, ((lane + 0.5) / lane_count - 0.5) * ROAD_WIDTH * 0.96)
        )
        slots.append((fraction, rect))
    return slots


def draw_piece(
    display_list: DisplayList,
    rect: QRectF,
    race: RaceResult,
    piece: Piece,
    entrant_infos: Mapping[int, EntrantInfo],
    bearing: float = 0,
    *,
    is_dimmed: bool = False,
) -> None:
    """Draw the token or plate of `piece`. `bearing` is the road's direction in radians."""
    is_out = piece.racer is not None and race.racers[piece.racer].out_section_count is not None
    display_list.opacity = 0.25 if is_dimmed else 0.6 if is_out else 1
    _draw_token(display_list, rect, piece, entrant_infos, bearing, is_out)
    if piece.rammer is not None:
        draw_control_ring(display_list, rect)
    display_list.opacity = 1


def draw_control_ring(display_list: DisplayList, rect: QRectF) -> None:
    display_list.add_command(_paint_ring, _expand_rect(rect, 1 / 6), _OUT_OF_CONTROL)


def draw_straightened_section(
    display_list: DisplayList, area: QRectF, section: Section, *, is_last: bool
) -> None:
    """Draw `section` as a rectangle. A curve has kerbs, and the last a finish line."""
    display_list.add_fill(area, _TARMAC)
    stripe_count = 2 * max(round(area.width() / 48), 1) if section.turn else 1
    width, height = area.width() / stripe_count, 8 if section.turn else 3
    for top in (area.top(), area.bottom() - height):
        for index in range(stripe_count):
            stripe = QRectF(area.left() + index * width, top, width, height)
            display_list.add_fill(stripe, _KERB if index % 2 else _MARKING)
    if section.number == 1:
        display_list.add_fill(QRectF(area.left(), area.top(), 6, area.height()), _MARKING)
    side = area.height() / 32
    for index in range(64 * is_last):
        column, row = divmod(index, 32)
        square = QRectF(area.right() - (column + 1) * side, area.top() + row * side, side, side)
        display_list.add_fill(square, _OUTLINE if (row + column) % 2 else "#ffffff")


def _draw_token(
    display_list: DisplayList,
    rect: QRectF,
    piece: Piece,
    entrant_infos: Mapping[int, EntrantInfo],
    bearing: float,
    is_out: bool,
) -> None:
    if piece.racer is None:
        display_list.add_command(paint_token, rect, piece.kind, piece.tag)
        if piece.oncoming is not None:
            heading = bearing + math.pi * piece.oncoming
            display_list.add_command(
                _paint_arrow, _expand_rect(rect, 0.3), heading, TOKEN_COLOURS[piece.kind]
            )
        return
    entrant_info, inset = entrant_infos[piece.racer], rect.height() / 12
    display_list.add_plate(
        rect.adjusted(0, inset, 0, -inset), entrant_info.number, entrant_info.colour
    )
    if is_out:
        _draw_line(
            display_list, QLineF(rect.bottomLeft(), rect.topRight()), _OUTLINE, rect.width() / 12
        )


def _draw_line(display_list: DisplayList, line: QLineF, tone: str, width: float) -> None:
    display_list.add_command(
        _paint_line, QRectF(line.p1(), line.p2()).normalized(), line, tone, width
    )


def _paint_line(painter: QPainter, _: QRectF, line: QLineF, tone: str, width: float) -> None:
    painter.setPen(_create_pen(tone, width))
    painter.drawLine(line)


def _paint_ring(painter: QPainter, area: QRectF, tone: str) -> None:
    width = area.width() / 12
    painter.setPen(_create_pen(tone, width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    ring = area.adjusted(width / 2, width / 2, -width / 2, -width / 2)
    painter.drawRoundedRect(ring, 3 * width, 3 * width)


def _expand_rect(rect: QRectF, ratio: float) -> QRectF:
    margin = rect.width() * ratio
    return rect.adjusted(-margin, -margin, margin, margin)


def _paint_arrow(painter: QPainter, rect: QRectF, bearing: float, colour: str) -> None:
    painter.save()
    painter.translate(rect.center())
    painter.rotate(math.degrees(bearing))
    painter.scale(rect.width(), rect.width())
    painter.setPen(_NO_PEN)
    painter.setBrush(theme.get_colour(colour))
    painter.drawPolygon([QPointF(0.5, 0), QPointF(0.39, -0.1), QPointF(0.39, 0.1)])
    painter.restore()
