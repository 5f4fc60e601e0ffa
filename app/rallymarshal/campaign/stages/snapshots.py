"""The stored snapshot of a stage's input, which is refreshed until the stage is locked."""

from collections.abc import Mapping

import msgspec

from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules.versions import ensure_active_version
from rallymarshal.campaign.stages import persistence
from rallymarshal.campaign.stages.state import StoredStageInput, get_stage_state
from rallymarshal.core.ids import StageId
from rallymarshal.core.ledger import Account
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import pack_value, unpack_value
from rallymarshal.storage.rows import Event, EventState, Stage


def refresh_stage_inputs(db: Database) -> None:
    """Update unlocked open stages from the current roster, ledger and house rules."""
    for event in db.find_rows(Event.Filter(state=EventState.OPEN)):
        stage = db.find_last_row(Stage.Filter(event_id=event.id))
        if stage is None or stage.result is not None:
            continue
        stage_state = get_stage_state(db, stage.id)
        updated = stage
        if not stage_state.context.locked:
            updated = db.update_row(
                updated, stage_input=snapshot_stage_input(db, event, stage.number, stage.id)
            )
        else:
            get_adapter(event.game).refresh_locked_stage(db, stage)
            if not db.count_rows(Stage.Filter(id=stage.id)):
                continue  # The adapter deleted a nested event.
            updated = db.get_row(Stage, stage.id)
        if stage_state.game.has_live_rules or not stage_state.answers:
            updated = db.update_row(
                updated, rules_id=ensure_active_version(db, stage_state.game.rules_type)
            )
        if updated != stage:
            persistence.persist_stage_outcome(db, stage.id)


def replace_stage_setup(db: Database, stage: Stage, setup: object) -> None:
    stage_input = unpack_value(stage.stage_input, StoredStageInput)
    db.update_row(stage, stage_input=pack_value(msgspec.structs.replace(stage_input, setup=setup)))


def adjust_input_balances(
    db: Database, stage: Stage, deltas: Mapping[Account, int], public_deltas: Mapping[Account, int]
) -> Stage:
    """Add deltas and public_deltas to the stage's initial balances, and return the updated row."""
    if not any(deltas.values()) and not any(public_deltas.values()):
        return stage
    stage_input = unpack_value(stage.stage_input, StoredStageInput)
    old = {account: (total, published) for account, total, published in stage_input.balances}
    balances = tuple(
        (account, total + deltas.get(account, 0), published + public_deltas.get(account, 0))
        for account, (total, published) in sorted((dict.fromkeys(deltas, (0, 0)) | old).items())
    )
    return db.update_row(
        stage, stage_input=pack_value(msgspec.structs.replace(stage_input, balances=balances))
    )


def snapshot_stage_input(
    db: Database, event: Event, number: int, stage_id: StageId | None = None
) -> bytes:
    """Return the packed input of stage number, excluding the postings of stage_id."""
    if get_adapter(event.game).game.has_static_input:
        return pack_value(StoredStageInput(None, (), ()))
    totals = entrants.get_event_balances(db, event.id)
    published = entrants.get_event_balances(db, event.id, published=True)
    for posting in get_stage_state(db, stage_id).context.postings if stage_id else ():
        totals[posting.account] = totals.get(posting.account, 0) - posting.amount
        published[posting.account] = (
            published.get(posting.account, 0) - posting.amount * posting.public
        )
    return pack_value(
        StoredStageInput(
            setup=get_adapter(event.game).build_setup(db, event, number),
            entrants=tuple(entrants.get_entrant_infos(db, event.id).values()),
            balances=tuple(
                (account, totals.get(account, 0), published.get(account, 0))
                for account in sorted(totals.keys() | published.keys())
            ),
        )
    )
