"""Death Race's tables in the shared exports."""

from rallymarshal.campaign.views.export_data import EventRecord
from rallymarshal.exporters.layouts import ExportLayout, Rows
from rallymarshal.games.death_race.rules.result import RaceResult


def _build_stage_rows(event: EventRecord, result: RaceResult) -> Rows:
    for score in result.scores:
        entrant_info = event.entrants.get(score.racer or 0)
        kill_method = score.method.value if score.method else ""
        yield [
            score.section,
            entrant_info,
            entrant_info.team if entrant_info else "",
            score.description,
            kill_method,
            score.points,
        ]


LAYOUT = ExportLayout[RaceResult](
    stage_columns=["Section", "Racer", "Team", "Scored", "How", "Points"],
    build_stage_rows=_build_stage_rows,
    get_stage_title=lambda _: "The race",
    describe_conditions=lambda result: f"{result.laid_count} of {result.length} sections laid",
)
