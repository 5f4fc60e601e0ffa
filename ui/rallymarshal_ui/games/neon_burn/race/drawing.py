"""Draws dice and slots, for both the referee window and the projector."""

import math
from collections.abc import Mapping, Sequence

from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.neon_burn.rules.result import Die, DieStatus, Grade, SegmentResult
from rallymarshal.games.neon_burn.rules.setup import TRAFFIC
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, LEFT, draw_text
from rallymarshal_ui.widgets.display_list import DisplayList

_TRAFFIC = EntrantInfo(TRAFFIC, "Traffic", "T", "#6b7486")
_CORNERS = ((-1, -1), (1, 1), (-1, 1), (1, -1))
_PIPS = {
    1: ((0, 0),),
    2: _CORNERS[2:],
    3: (*_CORNERS[2:], (0, 0)),
    4: _CORNERS,
    5: (*_CORNERS, (0, 0)),
    6: (*_CORNERS, (-1, 0), (1, 0)),
}
_CELL_WIDTH_RATIO = 1.3
_ELIMINATED_STATUSES = (DieStatus.MATCHED, DieStatus.BEATEN, DieStatus.NO_ROOM)


def add_traffic_entrant(entrant_infos: Mapping[int, EntrantInfo]) -> dict[int, EntrantInfo]:
    """Return a copy of `entrant_infos` with an entry for `TRAFFIC`."""
    return {**entrant_infos, TRAFFIC: _TRAFFIC}


def draw_die(
    painter: QPainter,
    area: QRectF,
    face: int,
    colour: str,
    status: DieStatus = DieStatus.OPEN,
    *,
    is_hollow: bool = False,
) -> None:
    """Draw a die. A matched die gets a cross, and any other eliminated die a diagonal line."""
    size, centre, fill = area.width(), area.center(), theme.get_colour(colour)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setOpacity(0.55 if status in _ELIMINATED_STATUSES else 1)
    painter.setPen(QPen(fill, max(size / 20, 1.2)) if is_hollow else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if is_hollow else fill)
    painter.drawRoundedRect(area, size / 5, size / 5)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill if is_hollow else theme.get_contrast_colour(fill))
    for x, y in _PIPS[face]:
        painter.drawEllipse(centre + QPointF(x, y) * size * 0.255, size * 0.095, size * 0.095)
    painter.setOpacity(1)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    tone = (
        "accent" if status is DieStatus.KEPT else "bad" if status is DieStatus.MATCHED else "text"
    )
    painter.setPen(
        QPen(
            theme.get_colour(tone),
            max(size / (16 if status is DieStatus.KEPT else 26), 1.4),
            Qt.PenStyle.SolidLine,
            Qt.PenCapStyle.RoundCap,
        )
    )
    if status is DieStatus.KEPT:
        gap = size / 11
        painter.drawRoundedRect(area.adjusted(-gap, -gap, gap, gap), size / 3.6, size / 3.6)
    elif status in _ELIMINATED_STATUSES:
        painter.drawLine(area.bottomLeft(), area.topRight())
        if status is DieStatus.MATCHED:
            painter.drawLine(area.topLeft(), area.bottomRight())
    painter.restore()


class DiceRow(Struct, frozen=True):
    """Paints a row of dice of one grade, scaled to fit, or as digits if they would be too small."""

    dice: tuple[tuple[int, DieStatus], ...]
    grade: Grade
    colour: str

    @classmethod
    def from_dice(cls, dice: Sequence[Die], grade: Grade, entrant_info: EntrantInfo) -> DiceRow:
        return cls(tuple((die.face, die.status) for die in dice), grade, entrant_info.colour)

    def __call__(self, painter: QPainter, area: QRectF) -> None:
        size = min(area.height() * 0.72, area.width() / max(len(self.dice), 1) / 1.26)
        colour = {Grade.FAILURE: "bad", Grade.BASIC: "muted"}.get(self.grade, self.colour)
        if size < area.height() * 0.33:
            text = "".join(str(face) for face, _ in self.dice)
            draw_text(
                painter, area, text, colour, theme.get_pixel_font(int(area.height() * 0.4), True)
            )
            return
        for index, (face, status) in enumerate(self.dice):
            rect = QRectF(
                area.left() + index * size * 1.26, area.center().y() - size / 2, size, size
            )
            draw_die(painter, rect, face, colour, status, is_hollow=self.grade is not Grade.BONUS)


def compute_grid_rects(area: QRectF, count: int, column_count: int, gap: float) -> list[QRectF]:
    row_count = math.ceil(count / column_count)
    width, height = (area.width() + gap) / column_count, (area.height() + gap) / row_count
    return [
        QRectF(
            area.left() + index % column_count * width,
            area.top() + index // column_count * height,
            0,
            0,
        ).adjusted(0, 0, width - gap, height - gap)
        for index in range(count)
    ]


def describe_survivor(
    result: SegmentResult, dice: Sequence[Die], entrant_infos: Mapping[int, EntrantInfo]
) -> tuple[str, str]:
    """Return the text and tone of a slot's caption. The text is empty until elimination ends."""
    if result.elimination_steps < 2 or not dice:
        return "", "muted"
    survivor = next((die for die in dice if die.status is DieStatus.KEPT), None)
    return (entrant_infos[survivor.owner].name, "accent") if survivor else ("Nothing", "muted")


def draw_slot_frame(
    display_list: DisplayList,
    area: QRectF,
    number: int,
    caption: tuple[str, str],
    em: int,
    fill: str,
) -> None:
    """Draw a slot without its dice. `em` is the text size in pixels."""
    display_list.add_box(area, fill, radius=em / 2)
    font = theme.get_pixel_font(em, True)
    number_rect = QRectF(area.left() + em * 0.6, area.top() + em * 0.6, em * 1.7, em * 1.7)
    display_list.add_box(number_rect, "raised", radius=em / 3)
    display_list.add_text(number_rect, str(number), "text", font, CENTRE)
    text_rect = QRectF(number_rect.topRight(), QPointF(area.right() - em / 3, number_rect.bottom()))
    display_list.add_text(text_rect.adjusted(em / 2, 0, 0, 0), *caption, font, LEFT)


def compute_die_cells(slot_area: QRectF, dice_count: int, em: int) -> list[QRectF]:
    """Return a cell for each die and its label, in the grid that makes the dice largest."""
    if not dice_count:
        return []
    area = slot_area.adjusted(em / 2, em * 2.7, -em / 2, -em / 3)

    def compute_die_size(column_count: int) -> float:
        row_height = area.height() / math.ceil(dice_count / column_count)
        return min(
            area.width() / column_count / _CELL_WIDTH_RATIO,
            max((row_height - em * 1.3) / 1.2, row_height / 2),
            em * 3.4,
        )

    row_count = math.ceil(dice_count / max(range(dice_count, 0, -1), key=compute_die_size))
    column_count = math.ceil(dice_count / row_count)  # Balances the rows: 3 + 3, not 5 + 1.
    size = compute_die_size(column_count)
    row_height = min(size * 1.2 + em * 1.3, area.height() / row_count)
    block = QRectF(0, 0, column_count * size * _CELL_WIDTH_RATIO, row_count * row_height)
    block.moveCenter(area.center())
    return compute_grid_rects(block, dice_count, column_count, 0)


def draw_placed_die(
    display_list: DisplayList, cell: QRectF, die: Die, entrant_info: EntrantInfo, em: int
) -> None:
    """Draw `die` above its owner's number. It is hollow if its slot is only suggested."""
    size = cell.width() / _CELL_WIDTH_RATIO
    rect = QRectF(cell.left() + size * 0.15, cell.top() + size * 0.08, size, size)
    display_list.add_command(
        draw_die, rect, die.face, entrant_info.colour, die.status, is_hollow=die.slot is None
    )
    label_rect = QRectF(
        cell.left(), rect.bottom() + size * 0.1, cell.width(), cell.height() - size * 1.18
    )
    font = theme.get_pixel_font(max(int(min(em, label_rect.height() * 0.9, size * 0.55)), 1), True)
    display_list.add_text(label_rect, f"#{entrant_info.number}", "muted", font, CENTRE)
