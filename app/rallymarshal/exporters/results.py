"""Standings and stage results of any game, as tables."""

from collections.abc import Sequence

from rallymarshal.campaign.views.export_data import EventRecord, StageRecord
from rallymarshal.core.explanations import Unit
from rallymarshal.core.standings import Standing
from rallymarshal.exporters.document import Amount, CellValue, Table
from rallymarshal.exporters.extensions import EXPORT_LAYOUTS


def get_total_value(event: EventRecord, row: Standing) -> CellValue:
    if row.total is None or event.game.total_unit is Unit.NUMBER:
        return row.total
    return Amount(row.total, event.game.total_unit)


def build_standings_table(event: EventRecord, standings: Sequence[Standing], title: str) -> Table:
    rows = []
    for row in standings:
        entrant_info = event.entrants[row.entrant]
        deficit = (row.total or 0) - (standings[0].total or 0)
        has_time_gap = event.game.total_unit is Unit.TIME and row.position and deficit
        gap = Amount(deficit, Unit.TIME, is_gap=True) if has_time_gap else None
        rows.append(
            [
                row.position,
                entrant_info,
                entrant_info.team,
                get_total_value(event, row),
                gap,
                row.status,
            ]
        )
    total = event.game.total_name or "Total"
    return Table(title, ["Pos", "Entrant", "Team", total, "Gap", "Status"], rows)


def get_stage_title(event: EventRecord, stage: StageRecord) -> str:
    if layout := EXPORT_LAYOUTS.get(event.game.id):
        return layout.get_stage_title(stage.result)
    return f"{event.game.unit.capitalize()} {stage.number}"


def describe_stage_conditions(event: EventRecord, stage: StageRecord) -> str:
    layout = EXPORT_LAYOUTS.get(event.game.id)
    return layout.describe_conditions(stage.result) if layout else ""


def build_stage_table(event: EventRecord, stage: StageRecord) -> Table:
    """Return stage's results in the game's layout, or its standings if the game has no layout."""
    if layout := EXPORT_LAYOUTS.get(event.game.id):
        rows = list(layout.build_stage_rows(event, stage.result))
        return Table("Results", layout.stage_columns, rows)
    return build_standings_table(event, stage.standings, "Results")
