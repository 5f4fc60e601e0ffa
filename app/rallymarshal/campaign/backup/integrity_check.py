"""Checks the integrity of a campaign's file, ledger, undo history and stages."""

from collections import Counter
from collections.abc import Callable

import msgspec

from rallymarshal.campaign.extensions import ADAPTERS, NESTED_ADAPTERS
from rallymarshal.campaign.ledger import constraints, postings
from rallymarshal.campaign.ledger.accounts import get_account_owner
from rallymarshal.campaign.stages.state import get_stage_state, load_stage_input, load_stored_result
from rallymarshal.core.errors import CorruptFileError
from rallymarshal.core.text import format_count
from rallymarshal.storage import integrity
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Balance, Event, LedgerLine, Stage, UndoStep
from rallymarshal.storage.undo import get_next_undo

ProgressCallback = Callable[[float], object]
"""Receives the completed fraction, from 0 to 1. It may raise to cancel."""

_MAX_ERRORS = 50


def audit_campaign(db: Database, on_progress: ProgressCallback = lambda _: None) -> list[str]:
    """Return a message for each inconsistency, or an empty list if there is none."""
    try:
        errors = (
            integrity.find_integrity_errors(db, lambda: on_progress(0))
            or _check_accounts(db)
            or [
                *_check_totals(db),
                *constraints.iter_subtotal_errors(
                    db, map(postings.to_account, db.find_rows(Balance))
                ),
                *_check_undo_history(db),
                *_check_events(db, on_progress),
            ]
            or integrity.check_digest(db)
        )
    except CorruptFileError as error:
        return [str(error)]
    if len(errors) > _MAX_ERRORS:
        errors[_MAX_ERRORS:] = [f"And {format_count(len(errors) - _MAX_ERRORS, 'more error')}."]
    return errors


def _check_accounts(db: Database) -> list[str]:
    rows = db.find_rows(Balance)
    if owner_errors := [
        f"Account {row.id} doesn't have exactly one owner."
        for row in rows
        if (row.team_id, row.character_id, row.vehicle_id, row.entrant_id).count(None) != 3
    ]:
        return owner_errors
    return [
        f"The {account.detail or account.kind} account of {get_account_owner(db, account)[0]} "
        "is duplicated."
        for account, occurrences in Counter(map(postings.to_account, rows)).items()
        if occurrences > 1
    ]


def _check_totals(db: Database) -> list[str]:
    sums = db.sum_column(LedgerLine, "amount", ["balance_id", "public"])
    errors = []
    for row in db.find_rows(Balance):
        published = sums.get((row.id, True), 0)
        total = published + sums.get((row.id, False), 0)
        if (row.total, row.published_total) != (total, published):
            account = postings.to_account(row)
            errors.append(
                f"The {account.detail or account.kind} of {get_account_owner(db, account)[0]} "
                f"is {row.total} ({row.published_total} published), "
                f"but its lines add up to {total} ({published} published)."
            )
    return errors


def _check_undo_history(db: Database) -> list[str]:
    undo_step, last = get_next_undo(db), db.find_last_row(UndoStep)
    is_contiguous = db.count_rows(UndoStep) == (last.id if last else 0)
    if is_contiguous and db.count_rows(UndoStep.Filter(undone=False)) == (
        undo_step.id if undo_step else 0
    ):
        return []
    return ["The undo history has a gap."]


def _check_events(db: Database, on_progress: ProgressCallback) -> list[str]:
    errors, events = [], db.find_rows(Event)
    for index, event in enumerate(events):
        on_progress(index / len(events))
        if event.game not in ADAPTERS and event.game not in NESTED_ADAPTERS:
            errors.append(f"{event.name} is of an unknown game, “{event.game}”.")
            continue
        stages = sorted(
            db.find_rows(Stage.Filter(event_id=event.id)), key=lambda stage: stage.number
        )
        if [stage.number for stage in stages] != list(range(1, len(stages) + 1)):
            errors.append(f"A stage of {event.name} is missing.")
        for stage in stages:
            if error := _check_stage(db, stage, is_last=stage is stages[-1]):
                errors.append(f"Stage {stage.number} of {event.name} {error}.")
        db.cache.invalidate_table(Stage)  # Otherwise the cache would retain every stage.
    return errors


def _check_stage(db: Database, stage: Stage, *, is_last: bool) -> str:
    if stage.result is None and not is_last:
        return "is open, though a later one has started"
    if (stage.result is None) != (stage.published_result is None):
        return "is only half closed"
    try:
        load_stage_input(db, stage)
        load_stored_result(db, stage, published=True)
        load_stored_result(db, stage)
        if stage.result is None:
            get_stage_state(db, stage.id)
    except (CorruptFileError, msgspec.MsgspecError) as error:
        return f"can't be read ({error.__cause__ or error})"
    return ""
