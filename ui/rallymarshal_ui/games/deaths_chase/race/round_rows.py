"""The rows of the round table."""

from collections.abc import Mapping
from enum import IntEnum
from fractions import Fraction

from msgspec import Struct
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import StageState, load_stage_input, load_stored_result
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_rounded_percent, join_names
from rallymarshal.games.deaths_chase.analysis import piloting_odds
from rallymarshal.games.deaths_chase.rules import cards
from rallymarshal.games.deaths_chase.rules.result import Check, RoundResult
from rallymarshal.games.deaths_chase.rules.setup import ChaseStageInput
from rallymarshal.games.deaths_chase.rules.tables import Rules
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.deaths_chase.race.formatting import (
    describe_action,
    describe_card,
    format_dice,
    format_events,
    format_total,
    get_outcome_tone,
)
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import draw_text, measure_text


class ColumnIndex(IntEnum):
    PILOT, PILOTING, CARD_ODDS, RAISE_ODDS, ROLL, CARD, TURN, WOUNDS, BENNIES = range(9)


COLUMNS = (
    Column("Pilot", 180),
    Column("Piloting", 104),
    Column("Card", 52, align_right=True),
    Column("Raise", 52, align_right=True),
    Column("Roll", 130),
    Column("Kept", 58),
    Column("Turn"),
    Column("Wounds", 62, align_right=True),
    Column("Bennies", 62, align_right=True),
)


class _EventsPainter(Struct, frozen=True):
    """Draws the newest `events` that fit. Unlike a closure, it keeps equal cells equal."""

    events: tuple[str, ...]
    name: str
    tone: str

    def __call__(self, painter: QPainter, area: QRectF) -> None:
        events, text = self.events, format_events(self.events, self.name)
        while events[1:] and measure_text(text, theme.get_font()) > area.width():
            events = events[1:]
            text = f"… {format_events(events, self.name)}"
        draw_text(painter, area, text, self.tone)


def format_probability(probability: Fraction) -> str:
    return format_rounded_percent(probability) if probability else "0%"


def build_round_rows(
    stage_input: ChaseStageInput, result: RoundResult, entrant_infos: Mapping[int, EntrantInfo]
) -> list[Row]:
    return [
        Row(racer, _build_cells(stage_input, result, entrant_infos[racer]))
        for racer in (*result.order, *result.crashed)
    ]


def build_past_stage_table(
    session: CampaignSession, stage_state: StageState
) -> tuple[list[Column], list[Row]]:
    result = (
        load_stored_result(session.db, stage_state.stage, published=session.is_privacy_mode)
        or stage_state.result
    )
    entrant_infos = entrants.get_entrant_infos(session.db, stage_state.event.id)
    column_indexes = (ColumnIndex.PILOT, ColumnIndex.ROLL, ColumnIndex.CARD, ColumnIndex.TURN)
    return [COLUMNS[index] for index in column_indexes], [
        Row(row.key, [row.cells[index] for index in column_indexes])
        for row in build_round_rows(
            load_stage_input(session.db, stage_state.stage), result, entrant_infos
        )
    ]


def _build_cells(
    stage_input: ChaseStageInput, result: RoundResult, entrant_info: EntrantInfo
) -> list[Cell]:
    rules, racer = stage_input.rules, entrant_info.id
    state, aircraft = result.states[racer], stage_input.setup.pilots[racer].aircraft
    wounds = rules.build_explanation(
        "wounds", f"{state.wounds} of the {rules.wounds.wrecked_at} that wreck it"
    )
    return [
        create_entrant_cell(entrant_info, note=aircraft, tone="faint" if state.out else "text"),
        *_build_roll_cells(rules, result.checks.get(racer)),
        _build_card_cell(rules, result, racer),
        _build_turn_cell(result, racer, entrant_info.name),
        Cell(str(state.wounds or "–"), "bad" if state.wounds else "faint", explanation=wounds),
        Cell(
            str(state.bennies or "–"),
            "text" if state.bennies else "faint",
            explanation="Bennies left",
        ),
    ]


def _build_roll_cells(rules: Rules, check: Check | None) -> list[Cell]:
    if check is None:
        return [Cell()] * 4
    odds, outcome = piloting_odds.compute_check_odds(rules, check), check.outcome
    explanation = rules.build_explanation(
        "trait",
        f"Before any Benny, the chance of a card is {odds.card}, of a success {odds.success}, "
        f"of a raise {odds.raised}, and of a critical failure {odds.critical}",
    )
    roll = Cell()
    if outcome:
        tone = get_outcome_tone(outcome)
        roll = Cell(format_total(outcome), tone, True, f"· {outcome}", explanation=check.breakdown)
    return [
        Cell(format_dice(check), explanation=check.modifiers),
        Cell(format_probability(odds.card), "muted", explanation=explanation),
        Cell(format_probability(odds.raised), "muted", explanation=explanation),
        roll,
    ]


def _build_card_cell(rules: Rules, result: RoundResult, racer: int) -> Cell:
    card = result.kept_cards.get(racer)
    if card is None:
        return Cell("none", "faint") if result.draws.get(racer) == 0 else Cell()
    meaning, tone = describe_card(result, racer)
    draw_text = f"Drew {join_names(map(cards.format_card, result.hands[racer]))}. {meaning}"
    is_joker = cards.is_joker(card)
    explanation = rules.build_explanation("joker" if is_joker else "cards", draw_text)
    return Cell(
        "Joker" if is_joker else cards.format_card(card),
        tone if cards.is_club(card) else "text",
        True,
        explanation=explanation,
    )


def _build_turn_cell(result: RoundResult, racer: int, name: str) -> Cell:
    state, turn = result.states[racer], result.turns.get(racer)
    action = describe_action(result, racer)
    if turn is None:
        if racer in result.turn_queue:
            queue_index = result.turn_queue.index(racer)
            return Cell(f"in {queue_index + 1} turns" if queue_index else "next", "faint")
        return Cell(action, "bad") if action else Cell("; ".join(map(str, state.notes)), "muted")
    breakdowns = [
        r
        for r in (*(check.breakdown for check in turn.checks), turn.attack, *turn.damage_rolls)
        if r
    ]
    explanation = "\n".join(
        [*turn.events, *(f"{r.text}: {r.format_breakdown()}" for r in breakdowns)]
    )
    tone = "bad" if state.out else "accent" if racer == result.active_racer else "text"
    summary = format_events(turn.events, name)
    return Cell(
        summary or action or "To act",
        tone if summary or not action else "muted",
        explanation=explanation,
        paint_callback=_EventsPainter(tuple(turn.events), name, tone) if summary else None,
    )
