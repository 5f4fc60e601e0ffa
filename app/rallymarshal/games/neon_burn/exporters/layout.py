"""Neon Burn's tables in the shared exports."""

from rallymarshal.campaign.views.export_data import EventRecord
from rallymarshal.exporters.layouts import ExportLayout, Rows, join_title
from rallymarshal.games.neon_burn.rules.result import SegmentResult
from rallymarshal.games.neon_burn.rules.setup import FOCUS, FUEL, INTEGRITY, POSITION


def _build_stage_rows(event: EventRecord, result: SegmentResult) -> Rows:
    for racer, state in result.racers.items():
        if entrant_info := event.entrants.get(racer):
            dice = " ".join(str(die.face) for die in state.dice)
            resources = (state.resources.get(name) for name in (POSITION, FUEL, INTEGRITY, FOCUS))
            yield [entrant_info, entrant_info.team, dice, *resources, state.out_reason]


def _describe_conditions(result: SegmentResult) -> str:
    terms = {"Difficulty": result.difficulty, "Width": result.width}
    return ", ".join(
        f"{name} {explanation.total}" for name, explanation in terms.items() if explanation
    )


LAYOUT = ExportLayout[SegmentResult](
    stage_columns=["Racer", "Team", "Dice", POSITION, FUEL, INTEGRITY, FOCUS, "Status"],
    build_stage_rows=_build_stage_rows,
    get_stage_title=lambda result: join_title(result.title, result.name),
    describe_conditions=_describe_conditions,
)
