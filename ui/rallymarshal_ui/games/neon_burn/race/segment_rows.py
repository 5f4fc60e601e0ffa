"""The rows of the Segment table: each racer's dice by grade, and their resources."""

from enum import IntEnum
from functools import partial

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import StageState
from rallymarshal.core.text import format_signed
from rallymarshal.games.neon_burn.commands.kits import format_stats
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.result import Die, Grade, SegmentResult, Step
from rallymarshal.games.neon_burn.rules.setup import (
    FOCUS,
    FUEL,
    INTEGRITY,
    POSITION,
    RESOURCES,
    TRAFFIC,
    get_resource_account,
)
from rallymarshal.storage.rows import Stage
from rallymarshal_ui.framework.input_controller import InputController, NullInputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.neon_burn.race.drawing import DiceRow, add_traffic_entrant
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell

COLUMNS = (
    Column("Racer"),
    Column("Pool", 54),
    Column("Failures", 110),
    Column("Basics", 84),
    Column("Bonuses", 150),
    Column("Position", 70, align_right=True),
    Column("Fuel", 44, align_right=True),
    Column("Integrity", 72, align_right=True),
    Column("Focus", 54, align_right=True),
    Column("Notes"),
)


class ColumnIndex(IntEnum):
    RACER = 0
    POOL = 1
    FAILURES = 2
    BONUSES = 4


COLUMN_BY_STEP = {
    Step.LINE_UP: ColumnIndex.POOL,
    Step.ROLL: ColumnIndex.POOL,
    Step.PAY: ColumnIndex.FAILURES,
    Step.PLACE: ColumnIndex.BONUSES,
    Step.SPEND: ColumnIndex.BONUSES,
    Step.ROLL_OFF: ColumnIndex.POOL,
}

_GRADE_COMPARISONS = {Grade.FAILURE: "below", Grade.BASIC: "equal to", Grade.BONUS: "above"}


class SegmentRowBuilder:
    def __init__(
        self, stage_state: StageState, result: SegmentResult, input_controller: InputController
    ) -> None:
        self._result, self._input_controller = result, input_controller
        self._entrant_infos = add_traffic_entrant(
            entrants.get_entrant_infos(input_controller.session.db, stage_state.event.id)
        )
        self._is_latest = stage_state.stage == input_controller.session.db.find_last_row(
            Stage.Filter(event_id=stage_state.event.id)
        )
        self._question, self._questions = input_controller.question, stage_state.context.questions

    def build_rows(self) -> list[Row]:
        order = dict.fromkeys([*(self._result.finish or ()), *self._result.racers])
        return [Row(racer, self._build_cells(racer)) for racer in order]

    def _build_cells(self, racer: int) -> list[Cell]:
        state = self._result.racers[racer]
        return [
            create_entrant_cell(
                self._entrant_infos[racer], tone="faint" if state.out_reason else "text"
            ),
            self._build_pool_cell(racer),
            *(self._build_grade_cell(racer, grade) for grade in Grade),
            *(
                self._build_resource_cell(racer, name)
                for name in (POSITION, FUEL, INTEGRITY, FOCUS)
            ),
            self._build_notes_cell(racer),
        ]

    def _get_outline_tone(self, racer: int, column_index: ColumnIndex) -> str:
        question = self._question
        if (
            question
            and question.entrant == racer
            and COLUMN_BY_STEP.get(Step(question.step)) is column_index
        ):
            return "bad" if self._input_controller.is_input_invalid else "accent"
        return ""

    def _build_pool_cell(self, racer: int) -> Cell:
        state, outline = self._result.racers[racer], self._get_outline_tone(racer, ColumnIndex.POOL)
        if self._result.step in (Step.LINE_UP, Step.ROLL_OFF):
            input_text = self._input_controller.input_text if outline else ""
            return Cell(
                input_text or " ".join(map(str, state.roll_off[-2:])), bold=True, outline=outline
            )
        if state.pool is None:
            return Cell()
        size_question = self._questions.get(answer_keys.build_dice_key(racer))
        max_dice = state.pool.total
        dice_count = len(state.dice) or (size_question and size_question.value) or max_dice
        if dice_count < max_dice:
            return Cell(
                str(dice_count),
                "warn",
                note=f"of {max_dice}",
                explanation=state.pool,
                outline=outline,
            )
        return Cell(f"{max_dice}d6", "muted", explanation=state.pool, outline=outline)

    def _build_grade_cell(self, racer: int, grade: Grade) -> Cell:
        result, dice = self._result, self._result.racers[racer].dice
        if result.difficulty is None:
            return Cell()
        if (
            self._input_controller.input_text
            and self._input_controller.key == answer_keys.build_pool_key(racer)
        ):
            faces = sorted(
                (int(c) for c in self._input_controller.input_text if c in "123456"), reverse=True
            )
            dice = [Die(racer, index, face) for index, face in enumerate(faces)]
        dice = [die for die in dice if result.grade_die(die) is grade]
        column_index = {Grade.FAILURE: ColumnIndex.FAILURES, Grade.BONUS: ColumnIndex.BONUSES}.get(
            grade
        )
        text = " ".join(str(die.face) for die in dice)
        comparison = f"{_GRADE_COMPARISONS[grade]} the Difficulty of {result.difficulty.total}"
        explanation = f"{text or 'Nothing'}: {comparison}"
        return Cell(
            text,
            explanation=explanation,
            outline=self._get_outline_tone(racer, column_index) if column_index else "",
            paint_callback=DiceRow.from_dice(dice, grade, self._entrant_infos[racer]),
        )

    def _build_resource_cell(self, racer: int, name: str) -> Cell:
        state = self._result.racers[racer]
        if name not in state.resources:
            return Cell()
        remaining = state.resources[name]
        session = self._input_controller.session
        if self._is_latest and self._result.closed:  # Include adjustments made after the close.
            remaining = postings.get_balance(
                session.db, get_resource_account(racer, name), published=session.is_privacy_mode
            )
        explain_balance = partial(
            postings.explain_balance,
            session.db,
            get_resource_account(racer, name),
            name,
            published=session.is_privacy_mode,
        )
        explanation = (
            explain_balance
            if self._is_latest
            else f"{name} as Segment {self._result.number} closed"
        )
        if name == POSITION:
            change_text = (
                f"({format_signed(remaining - state.start_position)})"
                if remaining != state.start_position
                else ""
            )
            return Cell(
                str(remaining).replace("-", "−"),
                bold=True,
                note=change_text,
                explanation=explanation,
            )
        return Cell(
            str(remaining),
            "bad" if remaining <= 0 else "warn" if remaining <= 2 else "text",
            explanation=explanation,
        )

    def _build_notes_cell(self, racer: int) -> Cell:
        result, state = self._result, self._result.racers[racer]
        if state.out_reason:
            return Cell(f"Out: {state.out_reason}", "bad")
        if racer == TRAFFIC:
            fallout_text = (
                ""
                if self._input_controller.session.is_privacy_mode
                else f"Fallout {result.fallout}"
            )
            return Cell(fallout_text, "muted")
        parts = [f"paid {', '.join(state.payments)}"] if state.payments else []
        parts = [*state.attacks, *parts]
        if result.finish and state.roll_off:
            parts.insert(0, f"roll-off {', '.join(map(str, state.roll_off))}")
        stats = {
            name: remaining for name, remaining in state.resources.items() if name not in RESOURCES
        }
        text = "; ".join(parts) or format_stats(stats)
        return Cell(text[:1].upper() + text[1:], "muted")


def build_past_stage_table(
    session: CampaignSession, stage_state: StageState
) -> tuple[tuple[Column, ...], list[Row]]:
    return COLUMNS, SegmentRowBuilder(
        stage_state, stage_state.result, NullInputController(session, None)
    ).build_rows()
