"""Commands that open a stage of any game, answer its questions and record its actions."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from rallymarshal.campaign import log
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.rules.versions import ensure_active_version
from rallymarshal.campaign.stages import persistence
from rallymarshal.campaign.stages.answers import (
    AnswerInput,
    delete_answer,
    roll_answer,
    store_answers,
)
from rallymarshal.campaign.stages.snapshots import snapshot_stage_input
from rallymarshal.campaign.stages.state import (
    StageState,
    evaluate_rules,
    format_stage_name,
    get_answers,
    get_latest_stage_state,
    get_stage_state,
)
from rallymarshal.core.encoding import get_tag
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.core.rule_context import CLOSE, Question, RuleContext
from rallymarshal.core.text import clean_text, join_names
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Event, EventState, RefereeAction, Stage

AnswerChooser = Callable[[Any, Question], object | None]
"""Maps the partial result and a question to its answer, ROLL, or None to leave it open."""

ROLL = object()


def open_stage(db: Database, *, event_id: EventId) -> StageId:
    event = db.get_row(Event, event_id)
    game = get_adapter(event.game).game
    last = db.find_last_row(Stage.Filter(event_id=event_id))
    if event.state is not EventState.OPEN:
        raise ValidationError(f"{event.name} is over.")
    if last and last.result is None:
        raise ValidationError(f"Close {format_stage_name(db, event_id, last.number)} first.")
    number = last.number + 1 if last else 1
    stage = db.insert_row(
        Stage(
            event_id=event_id,
            number=number,
            rules_id=ensure_active_version(db, game.rules_type),
            stage_input=snapshot_stage_input(db, event, number),
        )
    )
    name = format_stage_name(db, event_id, number)
    log.set_undo_label(db, f"Start {name}")
    if game.logs_inputs:
        log.write_log_entry(db, f"Start {name}", event_id=event_id, stage_id=stage.id)
    persistence.persist_stage_outcome(db, stage.id)
    return stage.id


def open_next_stage(db: Database, *, event_id: EventId) -> StageId:
    """Run the maintenance of referee-run teams, then open the next stage and return its id."""
    event = db.get_row(Event, event_id)
    get_adapter(event.game).run_between_stages(db, event, interactive=True)
    db.command.label = ""  # Let open_stage set the undo label.
    return open_stage(db, event_id=event_id)


def submit_answers(
    db: Database, *, stage_id: StageId, values: Mapping[str, object], note: str = ""
) -> None:
    """Store values by key, in order. None deletes an answer. note is the override reason."""
    for key, value in values.items():
        question = _require_question(db, stage_id, key)
        if value is None:
            delete_answer(db, stage_id, question)
        else:
            store_answers(db, stage_id, [AnswerInput(question, value, note=clean_text(note))])
    persistence.persist_stage_outcome(db, stage_id)
    _notify_adapter(db, stage_id, [key for key, value in values.items() if value is not None])


def roll_question(db: Database, *, stage_id: StageId, key: str, include_step: bool = False) -> None:
    """Roll the open question with key, and if include_step, every open roll in its step."""
    question = _require_question(db, stage_id, key)
    if question.value is not None:
        raise ValidationError("This question is already answered. Reroll it, or type a new value.")
    if include_step or question.rolls_with_step:
        log.set_undo_label(db, f"Roll the {question.step}")
    if not question.answer_type.rollable:
        raise ValidationError("This answer can't be rolled. Enter it instead.")
    store_answers(db, stage_id, [roll_answer(db, db.get_row(Stage, stage_id), question)])
    if include_step or question.rolls_with_step:
        answer_open_questions(db, stage_id=stage_id, choose=create_step_chooser(question.step))
    persistence.persist_stage_outcome(db, stage_id)


def create_step_chooser(step: str) -> AnswerChooser:
    """Return a chooser that rolls the open rollable questions of step, and no others."""
    return lambda _, q: ROLL if q.is_open and q.answer_type.rollable and q.step == step else None


def roll_secret_questions(db: Database, *, event_id: EventId) -> None:
    """Roll the open questions whose prompts would reveal a secret."""
    stage_state = get_latest_stage_state(db, event_id)
    if stage_state and stage_state.open_secret_roll_keys:
        answer_open_questions(db, stage_id=stage_state.stage.id, choose=_choose_secret_roll)


@cached_query
def preview_secret_rolls(db: Database, event_id: EventId) -> StageState | None:
    """Return the latest stage state as roll_secret_questions would leave it, storing nothing."""
    stage_state = get_latest_stage_state(db, event_id)
    if stage_state is None or not stage_state.open_secret_roll_keys:
        return stage_state
    _, result, context = _collect_answers(db, stage_state.stage, _choose_secret_roll)
    return dataclasses.replace(stage_state, result=result, context=context)


def _choose_secret_roll(_result: object, question: Question) -> object | None:
    return ROLL if question.reveals_secret else None


def reroll_question(db: Database, *, stage_id: StageId, key: str, note: str = "") -> None:
    question = _require_question(db, stage_id, key)
    old = get_answers(db, stage_id).get(key)
    answer_input = roll_answer(
        db, db.get_row(Stage, stage_id), question, old.rerolls + 1 if old else 0
    )
    store_answers(db, stage_id, [msgspec.structs.replace(answer_input, note=clean_text(note))])
    persistence.persist_stage_outcome(db, stage_id)
    _notify_adapter(db, stage_id, [key])


def answer_open_questions(db: Database, *, stage_id: StageId, choose: AnswerChooser) -> None:
    """Store the answers of choose until it returns None for every open question."""
    choices, _, _ = _collect_answers(db, _require_open_stage(db, stage_id).stage, choose)
    store_answers(db, stage_id, choices)
    persistence.persist_stage_outcome(db, stage_id)


def _collect_answers(
    db: Database, stage: Stage, choose: AnswerChooser
) -> tuple[list[AnswerInput], object, RuleContext]:
    """Return the answers that choose gives, and the resulting stage result and context."""
    collected: dict[str, AnswerInput] = {}
    while True:
        trial_answers = {key: answer_input.value for key, answer_input in collected.items()}
        result, context = evaluate_rules(db, stage, trial_answers=trial_answers)
        choices = [
            (q, choose(result, q))
            for q in context.questions.values()
            if q.key not in collected
            and (q.is_open or (q.is_asked_in_autoplay and q.value is None))
        ]
        new_answers = {
            q.key: roll_answer(db, stage, q) if value is ROLL else AnswerInput(q, value)
            for q, value in choices
            if value is not None
        }
        if len(new_answers) > 1:
            new_answers.pop(CLOSE, None)  # The other answers may yet raise new questions.
        if not new_answers:
            return list(collected.values()), result, context
        collected |= new_answers


def record_action(
    db: Database, *, stage_id: StageId, action: Struct, text: str, public: bool = False
) -> None:
    """Store a game action. Raise ValidationError if it makes any input of the stage invalid."""
    stage_state = _require_open_stage(db, stage_id)
    db.insert_row(
        RefereeAction(
            event_id=stage_state.event.id,
            stage_id=stage_id,
            in_stage=True,
            kind=get_tag(type(action)),
            detail=msgspec.to_builtins(action),
            text=text,
            public=public,
        )
    )
    log.set_undo_label(db, text if public else "A private entry")
    if stage_state.game.logs_inputs:
        log.write_log_entry(db, text, event_id=stage_state.event.id, stage_id=stage_id)
    for key, message in get_stage_state(db, stage_id).context.invalid_inputs.items():
        if key not in stage_state.context.invalid_inputs:
            raise ValidationError(message)
    persistence.persist_stage_outcome(db, stage_id)


def close_stage(db: Database, *, stage_id: StageId) -> None:
    unresolved = [
        q.prompt for q in _require_open_stage(db, stage_id).context.open_questions if q.key != CLOSE
    ]
    if unresolved:
        raise ValidationError(f"Still open: {_summarize_prompts(unresolved)}.")
    submit_answers(db, stage_id=stage_id, values={CLOSE: True})


def _notify_adapter(db: Database, stage_id: StageId, answered_keys: Sequence[str]) -> None:
    if answered_keys:
        get_adapter(get_stage_state(db, stage_id).event.game).on_answers_submitted(
            db, stage_id, answered_keys
        )


def _summarize_prompts(prompts: Sequence[str]) -> str:
    """Join prompts, merging those that differ only in the subject after ` for `."""
    groups: dict[str, list[str]] = {}
    for prompt in prompts:
        prefix, separator, subject = prompt.removesuffix("?").partition(" for ")
        groups.setdefault(prefix + separator, []).append(subject)
    return "; ".join(
        prefix + join_names(filter(None, subject)) for prefix, subject in groups.items()
    )


def _require_open_stage(db: Database, stage_id: StageId) -> StageState:
    stage_state = get_stage_state(db, stage_id)
    if stage_state.closed:
        raise ValidationError(
            f"That {stage_state.game.unit} is closed. Undo, or correct it from the timeline."
        )
    return stage_state


def _require_question(db: Database, stage_id: StageId, key: str) -> Question:
    question = _require_open_stage(db, stage_id).context.questions.get(key)
    if question is None:
        raise ValidationError(f"Stage {stage_id} has no question with key {key!r}.")
    return question
