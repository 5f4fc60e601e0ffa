"""Rolling, storing and deleting the answers of a stage."""

import msgspec
from msgspec import Struct

from rallymarshal.campaign import log
from rallymarshal.campaign.rules import seeds
from rallymarshal.campaign.stages.state import get_answers, get_event_game
from rallymarshal.core.answer_types import Confirmation
from rallymarshal.core.ids import StageId
from rallymarshal.core.rule_context import Audience, Question
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Answer, AnswerSource, LogEntry, Stage


class AnswerInput(Struct, frozen=True):
    question: Question
    value: object
    source: AnswerSource = AnswerSource.TYPED
    rerolls: int = 0
    note: str = ""


def roll_answer(db: Database, stage: Stage, question: Question, rerolls: int = 0) -> AnswerInput:
    value = question.answer_type.roll_value(
        seeds.create_stage_rng(db, stage, question.key, rerolls)
    )
    return AnswerInput(question, value, AnswerSource.ROLLED, rerolls)


def store_answers(db: Database, stage_id: StageId, answer_inputs: list[AnswerInput]) -> None:
    """Validate, store and log answer_inputs. The caller then calls persist_stage_outcome."""
    stage, stored = db.get_row(Stage, stage_id), get_answers(db, stage_id)
    answers, entries = [], []
    for answer_input in answer_inputs:
        question = answer_input.question
        value = question.answer_type.validate_value(answer_input.value)
        public = question.audience is Audience.PLAYERS
        if old := stored.get(question.key):
            db.delete_rows(old)
        answers.append(
            Answer(
                stage_id=stage_id,
                key=question.key,
                value=msgspec.to_builtins(value),
                source=answer_input.source,
                public=public,
                rerolls=answer_input.rerolls,
                note=answer_input.note,
            )
        )
        log.set_undo_label(db, question.prompt if public else f"An entry under {question.step}")
        text = _format_log_text(answer_input, value)
        entries.append(
            LogEntry(step=db.command.step_id, event_id=stage.event_id, stage_id=stage_id, text=text)
        )
    db.insert_rows(answers)
    if get_event_game(db, stage.event_id).logs_inputs:
        db.insert_rows(entries)


def delete_answer(db: Database, stage_id: StageId, question: Question) -> None:
    if stored := get_answers(db, stage_id).get(question.key):
        db.delete_rows(stored)
        event_id = db.get_row(Stage, stage_id).event_id
        text = f"Cleared: {question.prompt}"
        log.write_log_entry(db, text, label="Clear an entry", event_id=event_id, stage_id=stage_id)


def _format_log_text(answer_input: AnswerInput, value: object) -> str:
    answer_type, text = answer_input.question.answer_type, answer_input.question.prompt
    if not isinstance(answer_type, Confirmation):
        text += f"{'' if text.endswith('?') else ':'} {answer_type.format_value(value)}"
    if answer_type.rollable:
        text += " (rerolled)" if answer_input.rerolls else f" ({answer_input.source})"
    return f"{text}. Override: {answer_input.note}" if answer_input.note else text
