"""The tracker's road view. A click on a marker selects its combatant."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent

from rallymarshal.car_wars.combat.public_view import PublicFight
from rallymarshal_ui.games.death_rally.road_view import draw_road
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.display_list import DisplayList, DisplayListView


class RoadPanel(DisplayListView):
    combatant_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._content: tuple[PublicFight, Mapping[int, str], int | None] | None = None
        self.markers: dict[int, QRectF] = {}
        self.setAccessibleName("Road")
        self.setMinimumHeight(110)

    def show_fight(
        self, view: PublicFight, colours: Mapping[int, str], selected_id: int | None
    ) -> None:
        self._content = view, colours, selected_id
        self.update_display_list()

    def build_display_list(self) -> DisplayList:
        display_list = DisplayList()
        if self._content:
            view, colours, selected_id = self._content
            self.markers = draw_road(
                display_list,
                QRectF(self.rect()).adjusted(8, 0, -8, 0),
                view,
                colours,
                text_size=min(theme.scale_pixels(14), max(self.height() // 10, 12)),
                selected_id=selected_id,
            )
        return display_list

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for combatant_id, rect in self.markers.items():
            if rect.contains(event.position()):
                self.combatant_clicked.emit(combatant_id)
                return
