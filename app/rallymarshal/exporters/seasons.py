"""Season standings, the grid of results and the campaign's records, as tables and a report."""

from collections.abc import Sequence
from itertools import batched

from rallymarshal.campaign.views.export_data import (
    ExportData,
    SeasonEvent,
    SeasonResults,
    SeasonRow,
)
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.standings import compute_positions
from rallymarshal.core.text import format_count
from rallymarshal.exporters.document import Block, CellValue, Chapter, Document, Table

_EVENTS_PER_PRINTED_GRID = 12
_STANDINGS_COLUMNS = ("Pos", "Team", "Points", "Wins", "Podiums", "Events")


def build_season_table(season: SeasonResults) -> Table:
    rows = [_build_standings_row(row, row.position) for row in season.rows]
    return Table(season.name, _STANDINGS_COLUMNS, rows)


def build_team_points_table(season: SeasonResults) -> Table:
    """Return the teams ranked by points alone, which is what the JSON key `standings` holds."""
    rows = [row for row in season.rows if row.entrant_info.team_id]
    rows.sort(key=lambda row: row.entrant_info.team_id or 0)
    positions = compute_positions({index: -row.points for index, row in enumerate(rows)})
    table_rows = [_build_standings_row(rows[index], rank) for index, rank in positions.items()]
    return Table(season.name, _STANDINGS_COLUMNS, table_rows)


def build_records_table(data: ExportData) -> Table:
    rows = [[record.title, record.value, record.holder] for record in data.records]
    return Table("Records", ["Record", "Value", "Holder"], rows)


def tabulate_season_grid(data: ExportData) -> Table:
    """Return the latest season's standings, with a column for each event."""
    if not data.seasons:
        return Table("Season", _STANDINGS_COLUMNS, [])
    season = data.seasons[-1]
    rows = [
        [*_build_standings_row(row, row.position), *_list_finishes(row, season.events)]
        for row in season.rows
    ]
    return Table("Season", [*_STANDINGS_COLUMNS, *(event.title for event in season.events)], rows)


def build_season_report(data: ExportData) -> Document:
    """Return a chapter for each season, newest first. The first also has the records."""
    if not data.seasons:
        raise ValidationError("No event has been settled yet, so there are no season results.")
    chapters: list[Chapter] = []
    for season in reversed(data.seasons):
        standings = build_season_table(season)
        blocks: list[Block] = [Table("Standings", standings.columns, standings.rows), season.chart]
        for events in batched(season.events, _EVENTS_PER_PRINTED_GRID, strict=False):
            rows = [
                [row.position, row.entrant_info, *_list_finishes(row, events)]
                for row in season.rows
            ]
            columns = ["Pos", "Team", *(str(event.number) for event in events)]
            blocks.append(Table("Positions by event", columns, rows))
        blocks.append(Table("Events", ["Event"], [[event.title] for event in season.events]))
        if not chapters and data.records:
            blocks.append(build_records_table(data))
        chapters.append(Chapter(season.name, format_count(len(season.events), "event"), blocks))
    return Document("Season report", data.campaign, data.referee, chapters)


def _build_standings_row(row: SeasonRow, position: int) -> list[CellValue]:
    return [position, row.entrant_info, row.points, row.wins, row.podiums, row.events]


def _list_finishes(row: SeasonRow, events: Sequence[SeasonEvent]) -> list[CellValue]:
    """A single position is a number, so that a spreadsheet can compute with it."""
    texts = (row.format_finish(event.id) for event in events)
    return [int(text) if text.isdigit() else text for text in texts]
