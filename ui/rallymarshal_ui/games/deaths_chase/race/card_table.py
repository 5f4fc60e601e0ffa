"""The Race Order as a row of buttons: one for each racer, and one for each of their cards."""

from collections.abc import Iterator, Mapping
from functools import partial

from PySide6.QtCore import QRectF, Signal

from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_ordinal
from rallymarshal.games.deaths_chase.rules.cards import format_card
from rallymarshal.games.deaths_chase.rules.result import RoundResult
from rallymarshal_ui.games.deaths_chase.race import card_faces
from rallymarshal_ui.games.deaths_chase.race.formatting import (
    describe_card,
    format_movement,
    get_visible_cards,
)
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, RIGHT
from rallymarshal_ui.widgets.button_panel import ButtonPanel, ButtonSpec
from rallymarshal_ui.widgets.display_list import DisplayList

HEIGHT = 176
_MIN_SEAT_WIDTH, _MAX_SEAT_WIDTH = 112, 250


class CardTable(ButtonPanel):
    clicked = Signal(int, str)
    """The racer, and the clicked card or an empty string."""

    def __init__(self) -> None:
        super().__init__("Race Order and cards")
        self._result: RoundResult | None = None
        self._entrant_infos: Mapping[int, EntrantInfo] = {}
        self._current_racer: int | None = None

    def show_round(
        self,
        result: RoundResult,
        entrant_infos: Mapping[int, EntrantInfo],
        current_racer: int | None,
    ) -> None:
        self._result, self._entrant_infos = result, entrant_infos
        self._current_racer = current_racer
        self.setMinimumWidth(theme.scale_pixels(_MIN_SEAT_WIDTH) * len(result.order))
        self.update_content()

    def compute_seat_rects(self) -> dict[int, QRectF]:
        order = self._result.order if self._result else []
        available_width = max(self.width(), self.minimumWidth())
        width = min(available_width / max(len(order), 1), theme.scale_pixels(_MAX_SEAT_WIDTH))
        return {
            r: QRectF(index * width + 3, 1, width - 6, self.height() - 2)
            for index, r in enumerate(order)
        }

    def build_content(self, background: DisplayList) -> Iterator[ButtonSpec]:
        result, seat_rects = self._result, self.compute_seat_rects()
        if result is None:
            return
        for position, (racer, seat_rect) in enumerate(seat_rects.items(), 1):
            name = self._entrant_infos[racer].name
            position_text = format_ordinal(position) if result.is_dealt else ""
            yield ButtonSpec(
                ", ".join(filter(None, (name, position_text, describe_card(result, racer)[0]))),
                seat_rect,
                partial(self._draw_seat, position=position, racer=racer, seat_rect=seat_rect),
                partial(self.clicked.emit, racer, ""),
            )
        for racer, seat_rect in seat_rects.items():
            yield from self._list_card_buttons(result, racer, seat_rect)

    def _list_card_buttons(
        self, result: RoundResult, racer: int, seat_rect: QRectF
    ) -> Iterator[ButtonSpec]:
        hand, kept_card = get_visible_cards(result, racer), result.kept_cards.get(racer)
        area = seat_rect.adjusted(7, theme.scale_pixels(54), -7, -theme.scale_pixels(27))
        for rect, card in zip(card_faces.compute_hand_rects(area, len(hand)), hand, strict=True):
            card_text = (
                format_card(card) + ", kept" * (card == kept_card) if card else "undrawn card"
            )
            yield ButtonSpec(
                f"{self._entrant_infos[racer].name}: {card_text}",
                rect,
                partial(card_faces.draw_hand_card, rect=rect, card=card, kept_card=kept_card),
                partial(self.clicked.emit, racer, card or ""),
            )

    def _draw_seat(
        self, display_list: DisplayList, position: int, racer: int, seat_rect: QRectF
    ) -> None:
        result, entrant_info, px = self._result, self._entrant_infos[racer], theme.scale_pixels
        assert result is not None
        is_target = (
            result.active_racer is not None
            and result.turns[result.active_racer].racer_ahead == racer
        )
        outline = "accent" if racer == self._current_racer else "muted" if is_target else ""
        display_list.add_box(seat_rect, "ground", outline, 6)
        top = QRectF(seat_rect.left() + 9, seat_rect.top() + px(8), seat_rect.width() - 18, px(18))
        display_list.add_plate(
            QRectF(top.left(), top.top(), px(28), px(18)), entrant_info.number, entrant_info.colour
        )
        if result.is_dealt:
            position_gain = result.count_places_gained(racer)
            movement_text = format_movement(position_gain)
            tone, font = "accent" if position == 1 else "muted", theme.get_font(12, bold=True)
            text_width = display_list.add_text(top, format_ordinal(position), tone, font, RIGHT)
            movement_rect = top.adjusted(0, 0, -text_width - 5, 0)
            display_list.add_text(
                movement_rect,
                movement_text,
                "good" if position_gain > 0 else "bad",
                theme.get_font(11),
                RIGHT,
            )
        display_list.add_text(
            top.translated(0, px(22)), entrant_info.name, font=theme.get_font(bold=True)
        )
        footer_rect = QRectF(
            seat_rect.left() + 4, seat_rect.bottom() - px(25), seat_rect.width() - 8, px(22)
        )
        display_list.add_text(
            footer_rect, *describe_card(result, racer), theme.get_font(12), CENTRE
        )
