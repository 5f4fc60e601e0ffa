"""Converts ExportData to flat tables for spreadsheets, and to JSON."""

from collections.abc import Sequence

import msgspec

from rallymarshal.campaign.views.export_data import (
    EventRecord,
    ExportData,
    LedgerRecord,
    LogRecord,
    SeasonResults,
    TeamRecord,
)
from rallymarshal.core.charts import Chart
from rallymarshal.core.explanations import Unit
from rallymarshal.core.standings import Standing
from rallymarshal.core.times import SECOND
from rallymarshal.exporters import results, seasons
from rallymarshal.exporters.document import Amount, CellValue, Table, to_raw_value

FORMAT_VERSION = 1

_AS_OF_COLUMN = "As of"
_LEDGER_COLUMNS = ["Event", "Stage", "Team", "Holder", "Account", "Amount", "Balance", "Reason"]


def tabulate_standings(event: EventRecord) -> Table:
    return _build_standings_table(event, has_as_of_column=bool(event.standings_as_of))


def _build_standings_table(event: EventRecord, *, has_as_of_column: bool) -> Table:
    table = results.build_standings_table(event, event.standings, "Standings")
    if not has_as_of_column:
        return table
    rows = [[*row, event.standings_as_of] for row in table.rows]
    return Table(table.title, [*table.columns, _AS_OF_COLUMN], rows)


def tabulate_all_standings(events: Sequence[EventRecord]) -> Table:
    has_as_of_column = any(event.standings_as_of for event in events)
    rows = [
        [event.number, event.name, event.game.title, *row]
        for event in events
        for row in _build_standings_table(event, has_as_of_column=has_as_of_column).rows
    ]
    columns = ["No.", "Event", "Game", "Pos", "Entrant", "Team", "Total", "Gap", "Status"]
    if has_as_of_column:
        columns.append(_AS_OF_COLUMN)
    return Table("All standings", columns, rows)


def tabulate_stages(events: Sequence[EventRecord], title: str) -> Table:
    """Return one table of all closed stages. events must be non-empty and of one game."""
    tables = [(e, s, results.build_stage_table(e, s)) for e in events for s in e.stages if s.closed]
    rows = [[e.number, e.name, s.number, *row] for e, s, table in tables for row in table.rows]
    columns = ["No.", "Event", events[0].game.unit.capitalize()]
    return Table(title, [*columns, *(tables[0][2].columns if tables else ())], rows)


def tabulate_seasons(data: ExportData) -> Table:
    tables = [seasons.build_season_table(season) for season in data.seasons]
    rows = [[table.title, *row] for table in tables for row in table.rows]
    return Table("Seasons", ["Season", *(tables[0].columns if tables else ())], rows)


def tabulate_ledger(data: ExportData) -> Table:
    if not data.referee:
        return Table("Ledger", _LEDGER_COLUMNS, [*map(_build_ledger_row, data.ledger)])
    rows = [
        [*_build_ledger_row(p), p.reason.format_breakdown(), "yes" if p.secret else ""]
        for p in data.ledger
    ]
    return Table("Ledger", [*_LEDGER_COLUMNS, "Working", "Secret"], rows)


def _build_ledger_row(record: LedgerRecord) -> list[CellValue]:
    account = record.account
    amounts = (
        Amount(n, account.unit) if account.unit else n for n in (record.amount, record.balance)
    )
    name = f"{account.kind}: {account.detail}" if account.detail else account.kind
    context = record.event, record.stage, record.team, record.owner
    return [*context, name, *amounts, record.reason.text]


def campaign_to_json(data: ExportData) -> dict[str, object]:
    """Return the JSON document that docs/export.md specifies, without its `records` key."""
    return {
        "format": "rally-marshal-campaign",
        "version": FORMAT_VERSION,
        "edition": "referee" if data.referee else "players",
        "campaign": data.campaign,
        "seasons": [
            {"name": table.title, "standings": _table_to_json(table)}
            for table in map(seasons.build_team_points_table, data.seasons)
            if table.rows
        ],
        "season_grids": [*map(_season_to_json, data.seasons)],
        "campaign_records": _table_to_json(seasons.build_records_table(data)),
        "teams": [*map(_team_to_json, data.teams)],
        "events": [*map(_event_to_json, data.events)],
        "charts": [*map(_chart_to_json, data.charts)],
        "ledger": _table_to_json(tabulate_ledger(data)),
    }


def _season_to_json(season: SeasonResults) -> dict[str, object]:
    numbers = {event.id: event.number for event in season.events}
    grid = _table_to_json(seasons.build_season_table(season))
    for item, row in zip(grid, season.rows, strict=True):
        item["finishes"] = [
            {"event": numbers[event_id], "positions": ranks, "points": row.event_points[event_id]}
            for event_id, ranks in row.finishes.items()
        ]
    return {
        "name": season.name,
        "standings": grid,
    }


def _table_to_json(table: Table) -> list[dict[str, object]]:
    """Return one object for each row, keyed by the lower-case column titles."""
    keys = ["position" if title == "Pos" else title.lower() for title in table.columns]
    return [dict(zip(keys, map(to_raw_value, row), strict=True)) for row in table.rows]


def _event_to_json(event: EventRecord) -> dict[str, object]:
    def standings_to_json(rows: Sequence[Standing]) -> list[dict[str, object]]:
        table = results.build_standings_table(event, rows, "")
        return _table_to_json(
            Table("", ["Pos", "Entrant", "Team", "Total", "Gap", "Status"], table.rows)
        )

    def messages_to_json(messages: Sequence[LogRecord]) -> object:
        return msgspec.to_builtins(messages)

    return {
        "number": event.number,
        "name": event.name,
        "date": event.date.isoformat() if event.date else None,
        "game": event.game.id,
        "finished": event.finished,
        "entrants": [
            {
                "name": info.name,
                "number": info.number,
                "team": info.team,
                "withdrawn": info.withdrawn,
            }
            for info in event.entrants.values()
        ],
        "standings": standings_to_json(event.standings),
        "standings_as_of": event.standings_as_of or None,
        "story": messages_to_json(event.initial_messages),
        "stages": [
            {
                "number": stage.number,
                "title": results.get_stage_title(event, stage),
                "conditions": results.describe_stage_conditions(event, stage),
                "closed": stage.closed,
                "results": _table_to_json(results.build_stage_table(event, stage)),
                "standings": standings_to_json(stage.standings),
                "story": messages_to_json(stage.messages),
            }
            for stage in event.stages
        ],
        "charts": [_chart_to_json(chart) for chart in event.charts if chart.is_in_json],
    }


def _team_to_json(team: TeamRecord) -> dict[str, object]:
    return {
        "name": team.entrant_info.name,
        "number": team.entrant_info.number,
        "colour": team.entrant_info.colour,
        "books": team.money or None,
        "members": [
            msgspec.to_builtins(member)
            | {
                "skills": {
                    s: {"points": n, "level": level} for s, (n, level) in member.skills.items()
                }
            }
            for member in team.members
        ],
        "vehicles": msgspec.to_builtins(team.vehicles),
        "notes": team.notes,
    }


def _chart_to_json(chart: Chart) -> dict[str, object]:
    def convert_point(value: float | None) -> float | None:
        return value / SECOND if value and chart.unit is Unit.TIME else value

    return {
        "title": chart.title,
        "steps": [chart.get_step_title(index) for index in range(len(chart.steps))],
        "series": [
            {"name": s.name, "points": [*map(convert_point, s.points)]} for s in chart.series
        ],
    }
