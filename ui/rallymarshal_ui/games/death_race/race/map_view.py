"""The map in the referee window. A click selects a piece, and a drag moves it."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QToolTip

from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.death_race.rules.result import RaceResult
from rallymarshal.games.death_race.rules.tables import PieceType
from rallymarshal_ui.games.death_race.race import piece_rows, road_map
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE
from rallymarshal_ui.widgets.display_list import DisplayList, DisplayListView

_MapState = tuple[RaceResult, Mapping[int, EntrantInfo], str | None, Collection[str] | None]


class MapView(DisplayListView):
    """A picture of the sections on the table. The piece table is its accessible equivalent."""

    clicked = Signal(str)
    dragged = Signal(str, int)

    def __init__(self) -> None:
        super().__init__()
        self.hit_regions = road_map.HitRegions()
        self._state: _MapState | None = None
        self._dragged_piece_id: str | None = None
        self.setAccessibleName("Road map")
        self.setMinimumHeight(theme.scale_pixels(170))

    def show_race(
        self,
        race: RaceResult,
        entrant_infos: Mapping[int, EntrantInfo],
        selected_id: str | None,
        selectable_ids: Collection[str] | None,
    ) -> None:
        self._state = race, entrant_infos, selected_id, selectable_ids
        self.setAccessibleDescription(_describe_road(race))
        self.update_display_list()

    def build_display_list(self) -> DisplayList:
        display_list = DisplayList()
        if self._state:
            race, entrant_infos, selected_id, selectable_ids = self._state
            bounds = QRectF(self.rect()).adjusted(4, 0, -4, -4)
            legend_width = theme.scale_pixels(128)
            display_list.add_box(bounds, "ground", radius=6)
            area, size = bounds.adjusted(4, 4, -legend_width - 8, -4), theme.scale_pixels(12)
            self.hit_regions = road_map.draw_table_sections(
                display_list,
                area,
                race,
                entrant_infos,
                size,
                selected_id=selected_id,
                selectable_ids=selectable_ids,
            )
            self._draw_legend(
                display_list, bounds.adjusted(bounds.width() - legend_width - 6, 6, -6, -6), race
            )
        return display_list

    def _draw_legend(self, display_list: DisplayList, area: QRectF, race: RaceResult) -> None:
        display_list.add_box(area, "panel")
        line_height, font = theme.scale_pixels(20), theme.get_font(11)
        title = QRectF(area.left(), area.top() + 4, area.width(), line_height)
        display_list.add_text(
            title, "Route overview", "muted", theme.get_font(11, bold=True), CENTRE
        )
        road_map.draw_route(
            display_list, area.adjusted(4, line_height + 4, -4, -3 * line_height - 10), race, 3
        )
        for index, kind in enumerate(PieceType):
            top = area.bottom() - (3 - index) * line_height - 6
            token = QRectF(area.left() + 14, top + 4, line_height - 8, line_height - 8)
            display_list.add_command(road_map.paint_token, token, kind)
            label_rect = QRectF(
                area.left() + 14 + line_height, top, area.width() - line_height - 14, line_height
            )
            display_list.add_text(label_rect, kind.capitalize(), "muted", font)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._state:
            race, text = self._state[0], ""
            if piece := race.pieces.get(self.hit_regions.find_piece(event.pos().toPointF()) or ""):
                text = f"{piece.name}\n{piece_rows.format_piece_details(race, piece)}".strip()
            elif number := self.hit_regions.find_section(event.pos().toPointF()):
                text = f"Section {number}: {race.road[number - 1].title.lower()}"
            QToolTip.showText(event.globalPos(), format_tooltip(text), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        piece = self.hit_regions.find_piece(event.position())
        if piece and event.button() == Qt.MouseButton.LeftButton:
            self._dragged_piece_id = piece
            self.setCursor(Qt.CursorShape.ClosedHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged_id, self._dragged_piece_id = self._dragged_piece_id, None
        self.unsetCursor()
        piece = self._state[0].pieces.get(dragged_id) if dragged_id and self._state else None
        section = self.hit_regions.find_section(event.position())
        if piece and section not in (None, piece.section):
            self.dragged.emit(piece.id, section)
        elif piece:
            self.clicked.emit(piece.id)


def _describe_road(race: RaceResult) -> str:
    """Return one sentence for each section on the table, with its shape and its pieces."""
    pieces = [piece for piece in race.pieces.values() if road_map.is_piece_visible(piece)]
    sentences = []
    for section in race.sections_on_table:
        names = ", ".join(piece.name for piece in pieces if piece.section == section.number)
        sentences.append(f"Section {section.number}, {section.title.lower()}: {names or 'empty'}.")
    return " ".join(sentences)
