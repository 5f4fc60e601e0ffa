"""Column definitions for the season page's grid, events and records."""

import datetime
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct

from rallymarshal.campaign.views.season import SeasonRow
from rallymarshal.campaign.views.season_results import SeasonEvent
from rallymarshal.core.dates import format_date
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_count, format_ordinal, join_names
from rallymarshal.storage.rows import Event
from rallymarshal_ui.models.cells import Cell, Column, create_entrant_cell
from rallymarshal_ui.models.item_table import ItemColumn

_BLANK_CELL = Cell()
_COUNTBACK_NOTE = "Equal points are ranked by wins, then second places, and so on."


class SettledEvent(Struct, frozen=True):
    event: Event
    number: int
    date: datetime.date | None
    game_title: str
    winner: EntrantInfo | None
    is_tied: bool


def create_grid_columns(events: Sequence[SeasonEvent]) -> list[ItemColumn[SeasonRow]]:
    """Return the standings columns, followed by a column of positions for each of events."""
    return [
        ItemColumn(
            Column("Pos", 44, align_right=True), _create_position_cell, lambda r: r.position
        ),
        ItemColumn(
            Column("Team", min_width=210),
            lambda row: create_entrant_cell(
                row.entrant_info, note="" if row.entrant_info.team_id else "one-off"
            ),
        ),
        ItemColumn(
            Column("Points", 64, align_right=True),
            lambda row: Cell(str(row.points), bold=True, explanation=row.explanation),
            lambda row: row.points,
        ),
        _create_count_column("Wins", 56, lambda row: row.wins),
        _create_count_column("Podiums", 76, lambda row: row.podiums),
        _create_count_column("Events", 64, lambda row: row.events),
        *(
            ItemColumn(
                Column(f"#{event.number}", 52, align_right=True, tooltip=event.title),
                partial(_create_finish_cell, event),
                partial(_get_best_position, event),
            )
            for event in events
        ),
    ]


def _create_position_cell(row: SeasonRow) -> Cell:
    tone = "accent" if row.position == 1 else "muted"
    return Cell(str(row.position), tone, True, explanation=_COUNTBACK_NOTE)


def _create_count_column(
    title: str, width: int, get_count: Callable[[SeasonRow], int]
) -> ItemColumn[SeasonRow]:
    header = Column(title, width, align_right=True)
    return ItemColumn(header, lambda row: Cell(str(get_count(row)), "muted"), get_count)


def _get_best_position(event: SeasonEvent, row: SeasonRow) -> int | None:
    return min(row.finishes.get(event.id, ()), default=None)


def _create_finish_cell(event: SeasonEvent, row: SeasonRow) -> Cell:
    if (positions := row.finishes.get(event.id)) is None:
        return _BLANK_CELL

    def explain_finish() -> str:
        result = join_names(map(format_ordinal, positions)) or "Not ranked"
        return f"{event.title}\n{result}: {format_count(row.event_points[event.id], 'point')}"

    is_podium = bool(positions) and positions[0] <= 3
    tone = "accent" if 1 in positions else "text" if is_podium else "muted"
    return Cell(row.format_finish(event.id), tone, is_podium, explanation=explain_finish)


def _create_winner_cell(item: SettledEvent) -> Cell:
    if item.winner is None:
        return Cell("Nobody", "muted")
    return create_entrant_cell(
        item.winner, note="and others, tied" if item.is_tied else item.winner.team
    )


EVENT_COLUMNS: list[ItemColumn[SettledEvent]] = [
    ItemColumn(
        Column("No.", 44, align_right=True),
        lambda item: Cell(str(item.number), "muted"),
        lambda item: item.number,
    ),
    ItemColumn(Column("Event", 160), lambda item: Cell(item.event.name, bold=True)),
    ItemColumn(
        Column("Date", 98),
        lambda item: Cell(format_date(item.date), "muted"),
        lambda item: item.date.toordinal() if item.date else None,
    ),
    ItemColumn(Column("Game", 108), lambda item: Cell(item.game_title, "muted")),
    ItemColumn(Column("Winner"), _create_winner_cell),
]
RECORD_COLUMNS = [Column("Record", 160), Column("Value", 100, align_right=True), Column("Holder")]
