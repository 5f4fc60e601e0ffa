"""Reopening a past stage, to play the event again from there."""

from collections.abc import Sequence

from rallymarshal.campaign import log
from rallymarshal.campaign.corrections.conflicts import Conflict
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.stages import persistence
from rallymarshal.campaign.stages.snapshots import adjust_input_balances
from rallymarshal.campaign.stages.state import evaluate_rules
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId
from rallymarshal.core.ledger import OwnerType, sum_postings
from rallymarshal.core.rule_context import CLOSE, get_action_key
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Answer, Event, LedgerLine, RefereeAction, Stage

_RETAINED_ACTIONS_NOTICE = (
    "Payments, adjustments and other entries between stages are kept: don't enter them twice"
)


def can_replay(db: Database, event_id: EventId) -> bool:
    return (
        db.find_last_row(RefereeAction.Filter(event_id=event_id, kind=lifecycle.PAYOUT_KINDS))
        is None
    )


def reopen_stage(
    db: Database, event: Event, stage: Stage, later_stages: Sequence[Stage]
) -> list[Conflict]:
    """Reopen stage, and delete the later stages and its invalid inputs. Return what was removed."""
    if not can_replay(db, event.id):
        raise ValidationError(
            f"{event.name} has paid out, so it can't be replayed. Adjust instead."
        )
    dropped = [other for other in later_stages if other.number > stage.number]
    previous_stage = db.find_last_row(Stage.Filter(event_id=event.id, number=stage.number - 1))
    later_actions = db.find_rows(
        RefereeAction.Filter(stage_id=tuple(s.id for s in (stage, *dropped)), in_stage=False)
    )
    rows = db.find_rows(LedgerLine.Filter(action_id=tuple(action.id for action in later_actions)))
    for row in (*later_actions, *rows):
        db.update_row(row, stage_id=previous_stage.id if previous_stage else None)
    # An adjustment of a total now comes before the stage, so the stage must start from it.
    totals = [
        posting
        for posting in postings.to_postings(db, rows)
        if posting.account.owner_type is OwnerType.ENTRANT
    ]
    public_deltas = sum_postings(posting for posting in totals if posting.public)
    stage = adjust_input_balances(db, stage, sum_postings(totals), public_deltas)
    for other in reversed(dropped):
        actions = db.find_rows(RefereeAction.Filter(stage_id=other.id))
        lifecycle.discard_stage(db, other)
        for action in actions:
            get_adapter(event.game).on_action_deleted(db, action)
    lifecycle.reopen_event(db, event)
    stage = db.update_row(stage, result=None, published_result=None)
    db.delete_rows(*db.find_rows(Answer.Filter(stage_id=stage.id, key=CLOSE)))
    removal_messages = []
    while (context := evaluate_rules(db, stage)[1]).invalid_inputs:
        answers = db.find_rows(Answer.Filter(stage_id=stage.id, key=tuple(context.invalid_inputs)))
        indexed_actions = enumerate(
            db.find_rows(RefereeAction.Filter(stage_id=stage.id, in_stage=True))
        )
        # Delete answers first, then one action at a time: each deletion can validate the rest.
        invalid_actions = (
            []
            if answers
            else [
                a for index, a in indexed_actions if get_action_key(index) in context.invalid_inputs
            ][:1]
        )
        if not answers and not invalid_actions:
            break
        removal_messages += [
            f"To enter again: {context.invalid_inputs[answer.key]}" for answer in answers
        ]
        removal_messages += [f"Removed: {action.text}" for action in invalid_actions]
        db.delete_rows(*answers, *invalid_actions)
    for text in removal_messages:
        log.write_log_entry(db, text, event_id=event.id, stage_id=stage.id)
    persistence.persist_stage_outcome(db, stage.id)
    notices = [Conflict(stage.number, _RETAINED_ACTIONS_NOTICE)] if later_actions else []
    return notices + [
        Conflict(stage.number, text, is_consequence=True) for text in removal_messages
    ]
