"""Death Rally's tables in the shared exports."""

from collections.abc import Iterator, Sequence
from itertools import batched

from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.views.export_data import EventRecord, ExportData
from rallymarshal.core.explanations import Unit
from rallymarshal.core.ids import EventId
from rallymarshal.core.times import SECOND
from rallymarshal.exporters.document import Amount, CellValue, Table
from rallymarshal.exporters.layouts import ExportLayout, Rows, SkillFormatter, join_title
from rallymarshal.games.death_rally.importers import past_results
from rallymarshal.games.death_rally.rules import conditions, skills
from rallymarshal.games.death_rally.rules.public_schedule import PublicSchedule
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database

_STAGES_PER_TABLE = 8
_HALL_OF_FAME_SIZE = 10


def _build_stage_rows(event: EventRecord, result: StageResult) -> Rows:
    times = {car: time.total for car, time in result.times.items()}
    for car in sorted(result.starts, key=lambda car: (car not in times, times.get(car, 0))):
        entrant_info, hazard = event.entrants[car], result.hazards.get(car)
        encounter = result.encounters.get(car)
        yield [
            entrant_info,
            entrant_info.team,
            result.speeds.get(car),
            hazard.row.name if hazard else "",
            encounter.row.name if encounter else "",
            Amount(times[car], Unit.TIME) if car in times else None,
            result.unfinished.get(car, ""),
        ]


def _build_stage_time_tables(event: EventRecord) -> Iterator[Table]:
    """Yield the closed stages' times, one column a stage and _STAGES_PER_TABLE to a table."""
    closed_stages = [stage for stage in event.stages if stage.closed]
    for stages in batched(closed_stages, _STAGES_PER_TABLE, strict=False):
        rows = []
        for row in event.standings:
            times = (stage.result.times.get(row.entrant) for stage in stages)
            cells = (Amount(time.total, Unit.TIME) if time else None for time in times)
            rows.append([event.entrants[row.entrant], *cells])
        yield Table("Stage times", ["Car", *(str(stage.number) for stage in stages)], rows)


def _build_earnings_tables(event: EventRecord) -> Iterator[Table]:
    if isinstance(event.public_schedule, PublicSchedule):
        names = {
            entrant_info.team_id: entrant_info.team for entrant_info in event.entrants.values()
        }
        rows: list[list[CellValue]] = [
            [names[t.team_id], Amount(t.prizes, Unit.MONEY), Amount(t.sponsorship, Unit.MONEY)]
            for t in event.public_schedule.earnings
            if t.team_id in names
        ]
        yield Table("Earnings", ["Team", "Prizes", "Sponsorship"], rows)


def _build_hall_of_fame(data: ExportData) -> Table:
    members = [(m, team) for team in data.teams for m in team.members if m.prestige > 0]
    members.sort(key=lambda pair: -pair[0].prestige)
    rows: list[list[CellValue]] = [
        [m.name, team.entrant_info, m.prestige, m.kills, "dead" if m.dead else ""]
        for m, team in members[:_HALL_OF_FAME_SIZE]
    ]
    return Table(
        "Hall of fame", ["Name", "Team", "Prestige", "Kills", "Fate"], rows
    ).drop_empty_columns()


def _build_results_table(db: Database, event_id: EventId) -> Table:
    header, *rows = past_results.build_result_rows(db, event_id)
    index = header.index("Time (seconds)")
    header[index] = "Time"
    timed_rows: list[Sequence[CellValue]] = [
        [*row[:index], Amount(round(float(row[index]) * SECOND), Unit.TIME), *row[index + 1 :]]
        for row in rows
    ]
    return Table("Results", [*map(str, header)], timed_rows)


def _create_skill_formatter(db: Database) -> SkillFormatter:
    rules = get_active_rules(db, Rules)
    return lambda points, skill: skills.format_skill_level(
        skills.get_skill_level(rules, points, skill)
    )


LAYOUT = ExportLayout[StageResult](
    stage_columns=["Car", "Team", "Speed", "Hazard", "Encounter", "Time", "Status"],
    build_stage_rows=_build_stage_rows,
    get_stage_title=lambda result: join_title(f"Stage {result.number}", result.name),
    describe_conditions=lambda result: (
        conditions.describe_conditions(result.conditions) if result.conditions else ""
    ),
    build_summary_tables=_build_stage_time_tables,
    build_report_tables=_build_earnings_tables,
    build_yearbook_tables=lambda data: [_build_hall_of_fame(data)],
    build_results_table=_build_results_table,
    create_skill_formatter=_create_skill_formatter,
)
