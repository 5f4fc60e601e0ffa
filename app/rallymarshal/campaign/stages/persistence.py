"""Persists the output of a stage's rules: frozen values, postings, messages and the result."""

from collections.abc import Sequence

import msgspec

from rallymarshal.campaign import log
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.ledger import constraints
from rallymarshal.campaign.ledger.postings import sync_stage_postings
from rallymarshal.campaign.stages.state import (
    evaluate_rules,
    get_answers,
    get_event_game,
    get_stage_state,
)
from rallymarshal.core.ids import StageId
from rallymarshal.core.ledger import Account, Posting
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import pack_value
from rallymarshal.storage.rows import Answer, AnswerSource, EventState, Stage


def persist_stage_outcome(db: Database, stage_id: StageId) -> None:
    """Evaluate an open stage and store its output. Close it if its rules report that."""
    stage_state = get_stage_state(db, stage_id)
    if stage_state.closed:
        return
    changed_accounts = store_outcome(
        db, stage_state.stage, stage_state.result, stage_state.context, stage_state.context.postings
    )
    constraints.validate_counts(db, changed_accounts, "Undo the later entry first.")
    if stage_state.context.closed:
        get_adapter(stage_state.event.game).on_stage_closed(
            db, stage_state.event, stage_state.result
        )
        if stage_state.game.is_last_stage(stage_state.result):
            db.update_row(stage_state.event, state=EventState.OVER)


def store_outcome(
    db: Database, stage: Stage, result: object, context: RuleContext, postings: Sequence[Posting]
) -> set[Account]:
    """Store frozen values, answer visibility, postings, messages and, if closed, result.

    Return the accounts that changed.
    """
    players = Audience.PLAYERS
    public_keys = {key for key, q in context.questions.items() if q.audience is players}
    db.update_rows(
        Answer,
        {
            answer.id: {"public": not answer.public}
            for key, answer in get_answers(db, stage.id).items()
            if answer.public != (key in public_keys)
        },
    )
    db.insert_rows(
        [
            Answer(
                stage_id=stage.id,
                key=key,
                value=msgspec.to_builtins(value),
                source=AnswerSource.DERIVED,
                public=key in public_keys,
            )
            for key, value in context.new_frozen_values.items()
        ]
    )
    changed_accounts = sync_stage_postings(db, stage, postings)
    log.sync_stage_messages(db, stage, context.messages)
    if context.closed:
        is_redacted = get_event_game(db, stage.event_id).has_redacted_results
        published = None if is_redacted else evaluate_rules(db, stage, published=True)[0]
        db.update_row(stage, result=pack_value(result), published_result=pack_value(published))
    return changed_accounts
