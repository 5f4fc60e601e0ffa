"""Death's Chase's tables in the shared exports."""

from rallymarshal.campaign.views.export_data import EventRecord
from rallymarshal.exporters.layouts import ExportLayout, Rows
from rallymarshal.games.deaths_chase.rules import cards
from rallymarshal.games.deaths_chase.rules.result import RoundResult


def _build_stage_rows(event: EventRecord, result: RoundResult) -> Rows:
    for position, racer in enumerate([*result.order, *result.crashed], 1):
        entrant_info, state = event.entrants[racer], result.states[racer]
        check, turn = result.checks.get(racer), result.turns.get(racer)
        yield [
            position if result.is_dealt and racer in result.order else None,
            entrant_info,
            entrant_info.team,
            str(check.outcome) if check and check.outcome else "",
            cards.format_card(result.kept_cards[racer]) if racer in result.kept_cards else "",
            turn.declaration.value if turn and turn.declaration else "",
            state.bennies,
            state.wounds,
            state.out,
        ]


LAYOUT = ExportLayout[RoundResult](
    stage_columns=[
        "Pos",
        "Racer",
        "Team",
        "Piloting",
        "Card",
        "Declared",
        "Bennies",
        "Wounds",
        "Status",
    ],
    build_stage_rows=_build_stage_rows,
    get_stage_title=lambda result: result.title,
)
