"""Columns and cells of the stage table."""

from enum import IntEnum

from msgspec.structs import replace

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import StageState, get_latest_result, load_stage_input
from rallymarshal.core.explanations import Basis, Explanation, Term, Unit
from rallymarshal.core.rule_context import Question
from rallymarshal.core.text import format_signed
from rallymarshal.core.times import format_gap, format_time
from rallymarshal.games.death_rally.rules import answer_keys, fights, speeds
from rallymarshal.games.death_rally.rules.result import FightState, Hit, StageResult
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.widgets.keyboard import format_key
from rallymarshal_ui.widgets.redactable_edit import REDACTED_TEXT


class ColumnIndex(IntEnum):
    CAR = 0
    START = 1
    SPEED = 2
    ETA = 3
    HAZARD = 4
    ENCOUNTER = 5
    FIGHT = 6
    TIME = 7
    TOTAL = 8


COLUMNS = (
    Column("Car"),
    Column("Start", 88, align_right=True),
    Column("Speed", 54, align_right=True),
    Column("ETA", 76, align_right=True),
    Column("Hazard", 138),
    Column("Encounter", 136),
    Column("Fight"),
    Column("Time", 76, align_right=True),
    Column("Total", 88, align_right=True),
)

_BLANK = Cell()
_COLUMN_BY_STEP = {
    "speeds": ColumnIndex.SPEED,
    "hazards": ColumnIndex.HAZARD,
    "encounters": ColumnIndex.ENCOUNTER,
}


def find_question_cell(question: Question | None) -> tuple[int, ColumnIndex] | None:
    """Return the (entrant id, column) that displays question, or None if no cell does."""
    if (
        question
        and question.entrant
        and question.key == answer_keys.get_salvage_key(question.entrant)
    ):
        return question.entrant, ColumnIndex.TIME
    if (
        question
        and question.entrant
        and question.key.startswith(answer_keys.get_encounter_key(question.entrant, ""))
    ):
        return question.entrant, ColumnIndex.ENCOUNTER
    if question and question.entrant and question.step in _COLUMN_BY_STEP:
        return question.entrant, _COLUMN_BY_STEP[question.step]
    return None


def find_current_cell(input_controller: InputController) -> tuple[int, ColumnIndex] | None:
    """Return the current question's cell, or None if privacy mode hides its entrant."""
    question = input_controller.question
    return (
        None
        if question is None or input_controller.is_question_hidden(question)
        else find_question_cell(question)
    )


def find_cell_key(stage_state: StageState, car: int, column: int) -> str | None:
    """Return the key of the cell's open question, else of its roll, else None."""
    if column == ColumnIndex.FIGHT:
        cards = [c for c in list_played_fights(stage_state.result) if car in c.fight.cars]
        cards.sort(key=lambda card: card.done)
        return answer_keys.get_done_key(cards[0].fight.id) if cards else None
    candidates = [
        question
        for question in stage_state.context.questions.values()
        if find_question_cell(question) == (car, column)
        and (question.answer_type.rollable or not question.optional)
    ]
    candidates.sort(key=lambda question: (not question.is_open, not question.answer_type.rollable))
    return candidates[0].key if candidates else None


def list_played_fights(result: StageResult) -> list[FightState]:
    """Return the fights of result that are not peaceful passes."""
    return [card for card in result.fights if not card.fight.peaceful]


class StageRowBuilder:
    """Builds a row for each car. In privacy mode it reads only the published result."""

    def __init__(self, stage_state: StageState, input_controller: InputController) -> None:
        db, self.stage_state, self.input_controller = (
            input_controller.session.db,
            stage_state,
            input_controller,
        )
        self.is_privacy_mode = input_controller.session.is_privacy_mode
        self.result: StageResult = get_latest_result(
            db, stage_state.event.id, published=self.is_privacy_mode
        )
        self.entrant_infos = entrants.get_entrant_infos(db, stage_state.event.id)
        self.rules = load_stage_input(db, stage_state.stage).rules

    def build_rows(self) -> list[Row]:
        result, input_controller, rows = self.result, self.input_controller, []
        current_cell, leader_start = (
            find_current_cell(input_controller),
            min(result.starts.values(), default=0),
        )
        for car, start in result.starts.items():
            crew = ", ".join(result.people[seat] for seat in result.crews[car]) or "No crew"
            name = create_entrant_cell(self.entrant_infos[car])
            time = result.times.get(car)
            cells = [
                replace(name, explanation=f"{name.explanation}\n{crew}"),
                self._create_start_cell(start, leader_start),
                self._create_speed_cell(car),
                self._create_eta_cell(car),
                self._create_hazard_cell(car),
                self._create_encounter_cell(car),
                self._create_fight_cell(car),
                self._create_time_cell(car, time) if time else _BLANK,
                self._create_total_cell(car, time) if time else _BLANK,
            ]
            if current_cell and current_cell[0] == car:
                cells[current_cell[1]] = input_controller.highlight_cell(cells[current_cell[1]])
            rows.append(Row(car, cells))
        return rows

    def _create_start_cell(self, start: int, leader_start: int) -> Cell:
        terms = Term(start, "total so far"), Term(-leader_start, "leader's total")
        explanation = Explanation(
            "Starts behind the leader by", basis=Basis.RULE, terms=terms, unit=Unit.TIME
        )
        return Cell(
            format_gap(start - leader_start) if start > leader_start else "–",
            "muted",
            explanation=explanation,
        )

    def _create_speed_cell(self, car: int) -> Cell:
        result, question = (
            self.result,
            self.stage_state.context.questions.get(answer_keys.get_speed_key(car)),
        )
        if car in result.speeds:
            return Cell(f"{result.speeds[car]:g}", bold=True, explanation="Declared speed, in mph")
        if question and question.value is not None:
            value_text = self.input_controller.format_value(question)
            return Cell(
                "DNS" if value_text == speeds.NO_START else value_text,
                bold=True,
                explanation="Secret",
            )
        if question and question.default == speeds.NO_START:
            explanation = f"The car is disabled. Press {format_key('Enter')} to confirm no start."
            return Cell("DNS", "faint", explanation=explanation)
        if question and question.default:
            explanation = f"Previous speed. Press {format_key('Enter')} to repeat it."
            return Cell(f"{question.default:g}", "faint", explanation=explanation)
        if result.revealed:
            return Cell("DNS", "muted", explanation="Did not start")
        if result.conditions and question is None:
            return Cell(
                "DNS", "warn", explanation="No driver. Assign one with Event › Change seats."
            )
        return _BLANK

    def _create_eta_cell(self, car: int) -> Cell:
        result = self.result
        if car not in result.etas or result.conditions is None:
            return _BLANK
        explanation = speeds.explain_eta(self.rules, result.conditions.miles, result.speeds[car])
        return Cell(format_time(result.etas[car]), explanation=explanation)

    def _create_hazard_cell(self, car: int) -> Cell:
        question = self.stage_state.context.questions.get(answer_keys.get_off_road_hc_key(car))
        if question and question.is_open:
            return Cell(f"Off-road HC {question.default}?", "warn")
        if hazard := self.result.hazards.get(car):
            row = hazard.row
            if hazard.damage and not hazard.damage.done:
                return Cell(f"{hazard.total}  Damage?", "warn", True, explanation=hazard.breakdown)
            if hazard.drivable is None:
                return Cell(f"{hazard.total}  Drivable?", "bad", True, explanation=hazard.breakdown)
            if not hazard.drivable:
                return Cell(
                    f"{hazard.total}  Immobilized", "bad", True, explanation=hazard.breakdown
                )
            if not row.effect:
                return Cell(
                    str(hazard.total).replace("-", "−"), note="clear", explanation=hazard.breakdown
                )
            tone = "bad" if row.ask else "warn"
            if hits := hazard.damage.hits if hazard.damage else ():
                lines = [f"{hit.part.capitalize()}: {format_signed(-hit.absorbed)}" for hit in hits]
                note = format_signed(-sum(hit.absorbed for hit in hits))
                explanation = "\n".join([format_explanation(hazard.breakdown), *lines])
                return Cell(f"{hazard.total}  {row.name}", tone, note=note, explanation=explanation)
            return Cell(f"{hazard.total}  {row.name}", tone, explanation=hazard.breakdown)
        if modifier := self.result.modifiers.get(car):
            return Cell(
                f"2d6 {format_signed(modifier.total) if modifier.total else ''}",
                "faint",
                explanation=modifier,
            )
        return _BLANK

    def _create_encounter_cell(self, car: int) -> Cell:
        check, encounter = self.result.checks.get(car), self.result.encounters.get(car)
        if encounter:
            name = encounter.row.name if encounter.revealed else f"Secret: {encounter.row.name}"
            note = encounter.ending.name.lower() if encounter.ending else ""
            return Cell(name, "accent", note=note, explanation=check or "Set by the referee")
        if self.is_privacy_mode:
            return Cell(REDACTED_TEXT, "faint") if self.result.projected else _BLANK
        questions = self.stage_state.context.questions
        if (
            (table := questions.get(answer_keys.get_encounter_key(car, "table")))
            and table.is_open
            and check
        ):
            return Cell(f"{check.total}  Which?", "accent", True, explanation=check)
        if check:
            return Cell(str(check.total), note="clear", explanation=check)
        if answer_keys.get_encounter_key(car, "check") in questions:
            return Cell("2d6", "faint")
        if car in self.result.projected:
            return Cell(
                "–",
                "faint",
                explanation="No check: the target is out of reach, or encounters are off.",
            )
        return _BLANK

    def _create_fight_cell(self, car: int) -> Cell:
        result, parts, tone = self.result, [], "text"
        for number, card in enumerate(list_played_fights(result), 1):
            if outcome := card.outcomes.get(car):
                description = fights.describe_outcome(
                    outcome,
                    lambda other: self.entrant_infos[other].name,
                    finishes=car not in result.unfinished,
                )
                is_pending = not card.done and description == "drives on"
                parts.append(f"Fight {number}" if is_pending else f"{number} · {description}")
                tone = "bad" if outcome.wrecked else "accent" if is_pending else tone
        parts += [
            f"{result.people[seat]} {'dead' if result.fates[seat].is_fatal else 'injured'}"
            for seat in result.crews[car]
            if seat in result.fates
        ]
        if car in result.salvage:
            parts.append(f"salvages {result.salvage[car]} min")
        if parts:
            return Cell("; ".join(parts), tone)
        return Cell("–", "faint") if car in result.projected else _BLANK

    def _create_time_cell(self, car: int, time: Explanation) -> Cell:
        return Cell(
            format_time(time.total),
            "bad" if car in self.result.unfinished else "text",
            explanation=time,
        )

    def _create_total_cell(self, car: int, time: Explanation) -> Cell:
        start, total = self.result.starts[car], self.result.totals[car]
        terms = (
            Term(start, "so far"),
            Term(time.total, "this stage"),
            Term(total - start - time.total, "adjusted by the referee"),
        )
        explanation = Explanation("Total time", basis=Basis.RULE, terms=terms, unit=Unit.TIME)
        is_leader = self.result.positions.get(car) == 1
        return Cell(
            format_time(total), "accent" if is_leader else "text", True, explanation=explanation
        )


def create_hit_cell(hit: Hit) -> Cell:
    if hit.penetrating:
        return Cell(
            format_signed(-hit.absorbed),
            "bad",
            True,
            f"{hit.penetrating} through, to place",
            explanation=hit.explanation,
        )
    note = (
        ""
        if hit.remaining_dp is None
        else f"{hit.remaining_dp} left"
        if hit.remaining_dp
        else "destroyed"
    )
    return Cell(
        format_signed(-hit.absorbed),
        "bad" if hit.remaining_dp == 0 else "warn",
        True,
        note,
        explanation=hit.explanation,
    )
