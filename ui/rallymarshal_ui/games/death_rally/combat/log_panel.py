"""The dock with everything that has happened in the fight, newest first."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, islice

from PySide6.QtGui import QResizeEvent

from rallymarshal.campaign.stages.state import StageState, load_stored_result
from rallymarshal.car_wars.combat.events import Event, EventKind
from rallymarshal.car_wars.combat.state import PHASE_COUNT
from rallymarshal.core.ids import StageId
from rallymarshal.core.rule_context import Audience
from rallymarshal.storage.rows import Stage
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.combat.tracker import Tracker
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_vbox
from rallymarshal_ui.widgets.table_view import TableView
from rallymarshal_ui.widgets.wrapped_text import WrappedText
lazy from rallymarshal_ui.pages.timeline.page import open_stage_entries

_PAGE_SIZE = 24
_CELL_PADDING = 7
_COLUMNS = (Column("Turn", 50, align_right=True), Column("Event"))
_TONES = {
    EventKind.HIT: "warn",
    EventKind.COLLISION: "warn",
    EventKind.CRASH: "bad",
    EventKind.CASUALTY: "bad",
    EventKind.KILL: "bad",
    EventKind.FIRE: "bad",
    EventKind.END: "accent",
}


class FightLogPanel(RacePanel):
    """Loads only the turns that are scrolled to, so its cost doesn't grow with the fight."""

    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self._tracker = Tracker.get_instance(input_controller)
        self._closed_turns: dict[StageId, tuple[bytes, tuple[Event, ...]]] = {}
        self.table = _LogTable()
        self.table.horizontalHeader().hide()
        self.table.row_activated.connect(self._correct_turn)
        self.setLayout(create_vbox(self.table))

    def refresh_view(self) -> None:
        rows = self._iter_rows()
        self.table.set_rows(
            list(islice(rows, _PAGE_SIZE)), lambda _offset: list(islice(rows, _PAGE_SIZE))
        )
        self.table.fit_row_heights()

    def _iter_rows(self) -> Iterator[Row]:
        selection = Stage.Filter(event_id=self.event_id)
        for offset in count(0, _PAGE_SIZE):
            turns = self.session.db.find_newest_rows(selection, _PAGE_SIZE, offset)
            if not turns:
                return
            for turn in turns:
                yield from self._iter_turn_rows(turn)

    def _iter_turn_rows(self, turn: Stage) -> Iterator[Row]:
        events = [
            event
            for event in self._load_events(turn)
            if event.audience is Audience.PLAYERS or not self.session.is_privacy_mode
        ]
        if not events and turn.result:
            cells = [Cell(str(turn.number), "faint"), Cell("Moves only", "faint")]
            yield Row((turn.id, -1), cells)
        for index, event in reversed(list(enumerate(events))):
            is_in_phase = 1 <= event.phase <= PHASE_COUNT
            tone = _TONES.get(event.kind, "text") if event.audience is Audience.PLAYERS else "muted"
            time_cell = Cell(
                f"{turn.number}.{event.phase}" if is_in_phase else str(turn.number),
                "faint",
                explanation="Turn and phase. Double-click to correct this turn.",
            )
            paint = WrappedText(event.text, tone)
            text_cell = Cell(event.text, explanation=event.explanation, paint_callback=paint)
            yield Row((turn.id, index), [time_cell, text_cell])

    def _load_events(self, turn: Stage) -> tuple[Event, ...]:
        if turn.result is None:
            return tuple(self._tracker.live.fight.events)
        cached = self._closed_turns.get(turn.id)
        if cached is None or cached[0] != turn.result:
            cached = turn.result, load_stored_result(self.session.db, turn).events
            self._closed_turns[turn.id] = cached
        return cached[1]

    def _correct_turn(self, key: tuple[StageId, int]) -> None:
        open_stage_entries(self.session, self.session.db.get_row(Stage, key[0]))


class _LogTable(TableView):
    """Makes each row as tall as its wrapped text."""

    row_height = 34

    def __init__(self) -> None:
        super().__init__(
            "Fight log", _COLUMNS, placeholder_text="Every roll and hit will be listed here."
        )
        self.cell_model.rowsInserted.connect(self.fit_row_heights)

    def fit_row_heights(self) -> None:
        width, min_height = (
            self.columnWidth(1) - 2 * _CELL_PADDING,
            theme.scale_pixels(self.row_height),
        )
        for index, row in enumerate(self.cell_model.rows):
            height = _measure_text_height(row.cells[1].text, width, theme.scale)
            self.setRowHeight(index, max(height + 2, min_height))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_row_heights()


@lru_cache(maxsize=1024)
def _measure_text_height(text: str, width: int, _scale: float) -> int:
    """_scale is only part of the cache key."""
    return WrappedText(text).measure_height(width)


def build_past_turn_table(
    _session: CampaignSession, turn_state: StageState
) -> tuple[Sequence[Column], list[Row]]:
    """Return the events of one turn in order, for the Timeline."""
    rows = [
        Row(
            index,
            [
                Cell(str(event.phase) if 1 <= event.phase <= PHASE_COUNT else "", "faint"),
                Cell(event.text, _TONES.get(event.kind, "text"), explanation=event.explanation),
            ],
        )
        for index, event in enumerate(turn_state.result.events)
    ]
    quiet_row = Row(0, [Cell(), Cell("Moves only", "muted")])
    return (Column("Phase", 60), Column("Event")), rows or [quiet_row]
