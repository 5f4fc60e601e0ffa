"""Builds the stage bulletin, the event report and the yearbook."""

from collections.abc import Iterator, Sequence

from rallymarshal.campaign.views.export_data import EventRecord, ExportData, TeamRecord
from rallymarshal.core.dates import format_date
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Unit
from rallymarshal.core.standings import Standing
from rallymarshal.core.text import format_count, format_ordinal, join_names
from rallymarshal.exporters import results, seasons
from rallymarshal.exporters.document import (
    Amount,
    Block,
    CellValue,
    Chapter,
    Document,
    MessageList,
    Podium,
    Table,
    Text,
    format_value,
)
from rallymarshal.exporters.extensions import EXPORT_LAYOUTS


def build_bulletin(data: ExportData, number: int | None) -> Document:
    """Return the bulletin for stage number of the last event in data.

    If number is None, use the latest closed stage, or the open stage if none is closed.
    """
    event = data.events[-1]
    stages = [stage for stage in event.stages if number in (None, stage.number)]
    if not stages:
        stage_label = (
            f"{event.game.unit} {number}" if number is not None else f"{event.game.unit} yet"
        )
        raise ValidationError(f"{event.name} has no {stage_label}.")
    stage = next((stage for stage in reversed(stages) if stage.closed), stages[-1])
    title = "Standings" if stage.closed else "Provisional standings"
    # The final standings also exclude an entrant that withdrew after the last stage.
    is_final = event.finished and stage.closed and stage is event.stages[-1]
    standings = event.standings if is_final else stage.standings
    blocks: list[Block] = [
        results.build_stage_table(event, stage).drop_empty_columns(),
        MessageList("Log", stage.messages),
        results.build_standings_table(event, standings, title).drop_empty_columns(),
        *(event.charts[:1] if not any(s.closed for s in event.stages[stage.number :]) else ()),
    ]
    subtitle = (
        event.name,
        results.describe_stage_conditions(event, stage),
        "" if stage.closed else "in progress",
    )
    chapter = Chapter(
        results.get_stage_title(event, stage),
        _join_with_dots(*subtitle),
        _drop_empty_blocks(blocks),
    )
    return Document("Bulletin", data.campaign, data.referee, [chapter])


def build_event_report(data: ExportData) -> Document:
    event = data.events[-1]
    layout = EXPORT_LAYOUTS.get(event.game.id)
    game_tables = layout.build_report_tables(event) if layout else ()
    summary = [*_build_summary(event), *game_tables, *event.charts]
    detail: list[Block] = [MessageList("Before the start", event.initial_messages)]
    for stage in event.stages:
        table = results.build_stage_table(event, stage).drop_empty_columns()
        title = _join_with_dots(
            results.get_stage_title(event, stage), results.describe_stage_conditions(event, stage)
        )
        detail += [Table(title, table.columns, table.rows), MessageList("", stage.messages)]
    chapters = [Chapter(event.name, _format_subtitle(event), _drop_empty_blocks(summary))]
    if blocks := _drop_empty_blocks(detail):
        chapters.append(Chapter("Results in detail", event.name, blocks))
    return Document("Report", data.campaign, data.referee, chapters)


def build_yearbook(data: ExportData) -> Document:
    events = data.events
    blocks: list[Block] = [
        *map(seasons.build_season_table, data.seasons),
        seasons.build_records_table(data),
        Table(
            "Events", ["No.", "Event", "Game", "Winner", "Team"], [*map(_build_winner_row, events)]
        ),
        *data.charts,
        *(
            table
            for layout in EXPORT_LAYOUTS.values()
            for table in layout.build_yearbook_tables(data)
        ),
        _build_teams_table(data.teams).drop_empty_columns(),
    ]
    subtitle = _join_with_dots(
        format_count(len(events), "event"), format_count(len(data.teams), "team")
    )
    overview = _drop_empty_blocks(blocks) or [Text("No events yet.")]
    chapters = [Chapter(data.campaign, subtitle, overview)]
    for event in events:
        blocks = [
            *_build_summary(event),
            *event.charts[:1],
            MessageList("Before the start", event.initial_messages),
        ]
        blocks += [MessageList(results.get_stage_title(event, s), s.messages) for s in event.stages]
        chapters.append(Chapter(event.name, _format_subtitle(event), _drop_empty_blocks(blocks)))
    return Document("Yearbook", data.campaign, data.referee, chapters)


def _join_with_dots(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _format_subtitle(event: EventRecord) -> str:
    return _join_with_dots(
        f"Event {event.number}", format_date(event.date), event.game.title, event.progress
    )


def _drop_empty_blocks(blocks: Sequence[Block]) -> list[Block]:
    return [
        block
        for block in blocks
        if not (isinstance(block, Table) and not block.rows)
        and not (isinstance(block, MessageList) and not block.lines)
    ]


def _build_summary(event: EventRecord) -> Iterator[Block]:
    def format_placing(row: Standing) -> tuple[str, str]:
        return format_ordinal(row.position or 0), format_value(results.get_total_value(event, row))

    if event.finished and (top_rows := [row for row in event.standings if row.position][:3]):
        yield Podium(
            [
                (format_placing(r)[0], event.entrants[r.entrant], format_placing(r)[1])
                for r in top_rows
            ]
        )
    title = "Final standings" if event.finished else "Standings"
    if event.standings_as_of:
        title = f"Standings {event.standings_as_of}"
    elif len(event.stages) > 1 and not event.stages[-1].closed:
        title = f"Standings during {event.game.unit} {event.stages[-1].number}"
    yield results.build_standings_table(event, event.standings, title).drop_empty_columns()
    if layout := EXPORT_LAYOUTS.get(event.game.id):
        yield from layout.build_summary_tables(event)


def _build_winner_row(event: EventRecord) -> list[CellValue]:
    winners = [event.entrants[row.entrant] for row in event.standings if row.position == 1]
    cells: list[CellValue] = [
        join_names(winner.name for winner in winners),
        join_names(winner.team for winner in winners if winner.team),
    ]
    if not event.finished:
        cells = ["in progress", ""]
    elif len(winners) == 1:
        cells[0] = winners[0]
    return [event.number, event.name, event.game.title, *cells]


def _build_teams_table(teams: Sequence[TeamRecord]) -> Table:
    rows: list[list[CellValue]] = [
        [
            team.entrant_info,
            ", ".join(vehicle.name for vehicle in team.vehicles),
            sum(not member.dead for member in team.members),
            *(Amount(team.money[k], Unit.MONEY) if team.money else None for k in ("cash", "owed")),
        ]
        for team in teams
    ]
    return Table("Teams", ["Team", "Vehicles", "Members", "Cash", "Debt"], rows)
