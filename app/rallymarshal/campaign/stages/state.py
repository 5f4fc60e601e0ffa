"""The state of a stage: evaluated from its answers if open, and read from the file if closed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import GenericAlias
from typing import Any

import msgspec
from msgspec import Struct

from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules.versions import load_stored_rules
from rallymarshal.core.game import AnyGame, StageInput
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.core.rule_context import Question, RuleContext
from rallymarshal.core.standings import EntrantInfo, Standing
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.encoding import unpack_value
from rallymarshal.storage.rows import Answer, Event, EventState, RefereeAction, RulesVersion, Stage


class StoredStageInput(Struct, frozen=True):
    setup: object
    entrants: tuple[EntrantInfo, ...]
    balances: tuple[tuple[Account, int, int], ...]
    """Each account with its total and its published total."""


@dataclass(frozen=True)
class StageState:
    event: Event
    stage: Stage
    game: AnyGame
    result: Any
    answers: Mapping[str, Answer]
    context: RuleContext
    """Empty for a closed stage, whose rules aren't run again."""

    @property
    def closed(self) -> bool:
        return self.stage.result is not None

    @cached_property
    def first_open_question(self) -> Question | None:
        return next(iter(self.context.open_questions), None)

    @cached_property
    def open_secret_roll_keys(self) -> frozenset[str]:
        """The keys of the unanswered rolls whose prompt alone would reveal a secret."""
        return frozenset(
            question.key for question in self.context.open_questions if question.reveals_secret
        )


def get_event_game(db: Database, event_id: EventId) -> AnyGame:
    return get_adapter(db.get_row(Event, event_id).game).game


@lru_cache(maxsize=8)
def _decode_stage_input(
    blob: bytes, game: AnyGame, published: bool
) -> tuple[object, dict[int, EntrantInfo], dict[Account, int]]:
    stored: StoredStageInput = unpack_value(blob, StoredStageInput)
    setup = msgspec.convert(stored.setup, game.setup_type, str_keys=True)
    return (
        game.redact_setup(setup) if published else setup,
        {entrant_info.id: entrant_info for entrant_info in stored.entrants},
        {
            account: published_total if published else total
            for account, total, published_total in stored.balances
        },
    )


def _decode_actions(details: list[object], game: AnyGame) -> list[object]:
    """Convert details in one call, because each call analyzes the action type again."""
    return list(msgspec.convert(details, GenericAlias(list, game.action_type), str_keys=True))


def load_stored_result(db: Database, stage: Stage, *, published: bool = False) -> Any:
    if stage.result is None or stage.published_result is None:
        return None
    game = get_event_game(db, stage.event_id)
    if published and game.has_redacted_results:
        return game.redact_result(unpack_value(stage.result, game.result_type))
    return unpack_value(stage.published_result if published else stage.result, game.result_type)


def format_stage_name(db: Database, event_id: EventId, number: int) -> str:
    """Return the game's name for stage number, such as `stage 3` or `lap 2, round 2`."""

    def get_previous() -> object:
        previous_stage = db.find_last_row(Stage.Filter(event_id=event_id, number=number - 1))
        return load_stored_result(db, previous_stage) if previous_stage else None

    return get_event_game(db, event_id).format_stage_name(number, get_previous)


def load_stage_input(
    db: Database, stage: Stage, *, published: bool = False
) -> StageInput[Any, Any, Any]:
    game = get_event_game(db, stage.event_id)
    setup, entrant_infos, balances = (
        (unpack_value(db.get_row(Event, stage.event_id).terms, game.setup_type), {}, {})
        if game.has_static_input
        else _decode_stage_input(stage.stage_input, game, published)
    )
    previous_stage = db.find_last_row(
        Stage.Filter(event_id=stage.event_id, number=stage.number - 1)
    )
    return StageInput(
        number=stage.number,
        rules=load_stored_rules(db, game.rules_type, stage.rules_id),
        setup=setup,
        entrants=entrant_infos,
        balances=balances,
        previous=load_stored_result(db, previous_stage, published=published)
        if previous_stage
        else None,
    )


@cached_query
def get_answers(db: Database, stage_id: StageId) -> dict[str, Answer]:
    return {answer.key: answer for answer in db.find_rows(Answer.Filter(stage_id=stage_id))}


def evaluate_rules(
    db: Database,
    stage: Stage,
    *,
    published: bool = False,
    trial_answers: Mapping[str, object] | None = None,
) -> tuple[Any, RuleContext]:
    """Return the stage's result and context, from its public inputs only if published.

    trial_answers override the stored answers, and are not stored.
    """
    game = get_event_game(db, stage.event_id)
    if published and game.has_redacted_results:
        result, _ = evaluate_rules(db, stage, trial_answers=trial_answers)
        return game.redact_result(result), RuleContext({})
    answers = [a for a in get_answers(db, stage.id).values() if a.public or not published]
    actions = [
        a
        for a in db.find_rows(RefereeAction.Filter(stage_id=stage.id, in_stage=True))
        if a.public or not published
    ]
    values = {a.key: a.value for a in answers} | msgspec.to_builtins(dict(trial_answers or {}))
    notes = {} if published else {a.key: a.note for a in answers if a.note}

    def evaluate_stage() -> tuple[object, RuleContext]:
        details = [action.detail for action in actions]
        decoded_actions = _decode_actions(details, game) if details else []
        context = RuleContext(values, decoded_actions, notes=notes)
        return game.evaluate_stage(
            load_stage_input(db, stage, published=published), context
        ), context

    # Caching by inputs avoids reevaluation after a secret answer, or after storing trial_answers.
    previous_stage = db.find_last_row(
        Stage.Filter(event_id=stage.event_id, number=stage.number - 1)
    )
    tables = db.get_row(RulesVersion, stage.rules_id)
    inputs = (
        stage,
        previous_stage,
        tables,
        game.has_static_input and db.get_row(Event, stage.event_id).terms,
        msgspec.json.encode(sorted(values.items())),
        actions,
        notes,
    )
    return db.cache.get_if_same_inputs((evaluate_rules, game, published), inputs, evaluate_stage)


@cached_query
def get_stage_state(db: Database, stage_id: StageId) -> StageState:
    stage = db.get_row(Stage, stage_id)
    if stage.result is None:
        result, context = evaluate_rules(db, stage)
    else:
        result, context = load_stored_result(db, stage), RuleContext({})
    event = db.get_row(Event, stage.event_id)
    return StageState(
        event, stage, get_adapter(event.game).game, result, get_answers(db, stage_id), context
    )


@cached_query
def get_latest_stage_state(db: Database, event_id: EventId) -> StageState | None:
    stage = db.find_last_row(Stage.Filter(event_id=event_id))
    return get_stage_state(db, stage.id) if stage else None


def list_open_stage_states(db: Database, game: str) -> list[StageState]:
    """Return the state of each open stage of game."""
    events = db.find_rows(Event.Filter(state=EventState.OPEN, game=game))
    latest = (get_latest_stage_state(db, event.id) for event in events)
    return [stage_state for stage_state in latest if stage_state and not stage_state.closed]


@cached_query
def get_latest_result(db: Database, event_id: EventId, *, published: bool = False) -> Any:
    stage = db.find_last_row(Stage.Filter(event_id=event_id))
    if stage is None:
        return None
    if stage.result is not None:
        return load_stored_result(db, stage, published=published)
    return (
        evaluate_rules(db, stage, published=True)[0]
        if published
        else get_stage_state(db, stage.id).result
    )


@cached_query
def get_standings(
    db: Database, event_id: EventId, *, published: bool = False
) -> Sequence[Standing]:
    entrant_infos = entrants.get_entrant_infos(db, event_id)
    return get_event_game(db, event_id).compute_standings(
        get_latest_result(db, event_id, published=published),
        entrant_infos,
        postings.get_balances(db, OwnerType.ENTRANT, entrant_infos, published=published),
    )


class StandingsReport(Struct, frozen=True):
    rows: Sequence[Standing]
    as_of: str = ""
    """Such as `after stage 2`. Empty unless a stage with provisional totals is open."""
    is_provisional: bool = False


def get_standings_report(
    db: Database, event_id: EventId, *, published: bool, provisional: bool = False
) -> StandingsReport:
    """Return the standings to print or export. An open stage's estimates count if provisional."""
    game, stage = (
        get_event_game(db, event_id),
        db.find_last_row(Stage.Filter(event_id=event_id, result=None)),
    )
    if stage is None or not game.has_provisional_standings:
        return StandingsReport(get_standings(db, event_id, published=published))
    if provisional:
        as_of = f"provisional, during {game.unit} {stage.number}"
        return StandingsReport(get_standings(db, event_id, published=published), as_of, True)
    stage_input = load_stage_input(db, stage, published=published)
    rows = game.compute_standings(
        stage_input.previous, entrants.get_entrant_infos(db, event_id), stage_input.balances
    )
    as_of = (
        f"after {game.unit} {stage.number - 1}" if stage_input.previous else f"before {game.unit} 1"
    )
    return StandingsReport(rows, as_of)


def describe_event_progress(db: Database, event_id: EventId, *, published: bool = False) -> str:
    event = db.get_row(Event, event_id)
    if event.state is not EventState.OPEN:
        is_over = event.state is EventState.OVER
        return f"{event.name}, {'finished and not yet settled' if is_over else 'settled'}"
    result = get_latest_result(db, event_id, published=published)
    game = get_event_game(db, event_id)
    return f"{event.name}, {game.describe_progress(result) if result else 'about to start'}"
