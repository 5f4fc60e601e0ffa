"""The lifecycle of an event in any game: creating, ending and settling it."""

import itertools
from collections.abc import Sequence

from msgspec import Struct

from rallymarshal.campaign import event_index, log
from rallymarshal.campaign.events import dates, prizes
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.ledger import constraints, postings
from rallymarshal.campaign.roster import careers, entrants
from rallymarshal.campaign.stages.state import get_latest_stage_state, get_standings
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, EntrantId, EventId, TeamId, VehicleId
from rallymarshal.core.text import clean_name, join_names
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import pack_value
from rallymarshal.storage.rows import (
    Answer,
    Entrant,
    Event,
    EventDate,
    EventState,
    LogEntry,
    Note,
    RefereeAction,
    Stage,
    Team,
)

MAX_ENTRANTS = 500
SETTLEMENT_KIND = "settlement"
"""The action kind under which an adapter posts its game's payouts."""
PAYOUT_KINDS = (prizes.PRIZES_PAID_KIND, SETTLEMENT_KIND)
"""The action kinds of all payouts."""


class EventEntry(Struct, frozen=True):
    name: str
    team_id: TeamId | None = None
    vehicle_id: VehicleId | None = None
    character_id: CharacterId | None = None


def create_event(
    db: Database,
    *,
    game: str,
    name: str,
    entries: Sequence[EventEntry],
    is_played_today: bool = True,
) -> tuple[Event, list[EntrantId]]:
    """Return the new event and its entrant ids. The caller then calls set_terms and open_stage."""
    name = clean_name(name, "event")
    if not 1 <= len(entries) <= MAX_ENTRANTS:
        raise ValidationError(
            f"An event takes 1 to {MAX_ENTRANTS} entrants; this has {len(entries)}."
        )
    event = db.insert_row(Event(game=game, name=name, terms=b""))
    numbers = itertools.count(max((team.number for team in db.find_rows(Team)), default=0) + 1)
    ids = [
        db.insert_row(
            Entrant(
                event_id=event.id,
                name=clean_name(entry.name, "entrant"),
                team_id=entry.team_id,
                vehicle_id=entry.vehicle_id,
                character_id=entry.character_id,
                number=0 if entry.team_id else next(numbers),
            )
        ).id
        for entry in entries
    ]
    if event.id in event_index.get_event_numbers(db):
        careers.assign_initial_crews(db, event.id)
        if is_played_today:
            dates.record_start_date(db, event.id)
    log.write_log_entry(db, f"Start {name}", event_id=event.id, public=True)
    return event, ids


def set_terms(db: Database, event: Event, terms: Struct) -> Event:
    return db.update_row(event, terms=pack_value(terms))


def end_event(db: Database, *, event_id: EventId) -> None:
    """End the event early. An open stage is discarded unless the adapter can close it early."""
    event = db.get_row(Event, event_id)
    if event.state is not EventState.OPEN:
        raise ValidationError(f"{event.name} is already over.")
    log.write_log_entry(
        db, f"{event.name} is ended early", event_id=event_id, public=True, headline=True
    )
    stage_state, adapter = get_latest_stage_state(db, event_id), get_adapter(event.game)
    if stage_state and not stage_state.closed:
        if adapter.can_close_early(stage_state.result):
            adapter.close_stage_early(db, stage_state.stage.id)
        else:
            discard_stage(db, stage_state.stage)
            constraints.write_off_excess(
                db, event, (posting.account for posting in stage_state.context.postings)
            )
    db.update_row(db.get_row(Event, event_id), state=EventState.OVER)


def reopen_event(db: Database, event: Event) -> None:
    db.update_row(event, state=EventState.OPEN)
    for entrant in db.find_rows(Entrant.Filter(event_id=event.id)):
        db.update_row(entrant, position=None)


def discard_stage(db: Database, stage: Stage) -> None:
    """Delete stage with its answers, actions, postings and messages. Input log entries remain."""
    get_adapter(db.get_row(Event, stage.event_id).game).on_stage_discarding(db, stage)
    postings.sync_stage_postings(db, stage, [])
    log.sync_stage_messages(db, stage, [])
    for entry in db.find_rows(LogEntry.Filter(stage_id=stage.id)):
        db.update_row(entry, stage_id=None)
    db.delete_rows(
        *db.find_rows(Answer.Filter(stage_id=stage.id)),
        *db.find_rows(RefereeAction.Filter(stage_id=stage.id)),
        stage,
    )


def delete_nested_event(db: Database, event_id: EventId) -> None:
    """Delete an event that has no entrants, with its stages and log entries. Notes are kept."""
    db.delete_rows(*db.find_rows(LogEntry.Filter(event_id=event_id)))
    for stage in reversed(db.find_rows(Stage.Filter(event_id=event_id))):
        discard_stage(db, stage)
    db.delete_rows(*db.find_rows(RefereeAction.Filter(event_id=event_id)))
    db.delete_rows(*db.find_rows(EventDate.Filter(event_id=event_id)))
    for note in db.find_rows(Note.Filter(event_id=event_id)):
        db.update_row(note, event_id=None, stage_number=None)
    db.delete_rows(db.get_row(Event, event_id))


def settle_event(db: Database, *, event_id: EventId) -> None:
    event = db.get_row(Event, event_id)
    if event.state is EventState.SETTLED:
        raise ValidationError(f"{event.name} is already settled, and never pays twice.")
    if event.state is EventState.OPEN:
        raise ValidationError(f"{event.name} isn't over yet. Finish it, or end it early.")
    log.write_log_entry(db, f"Settle {event.name}", event_id=event_id)
    record_positions(db, event)
    if prize_postings := prizes.compute_prize_postings(db, event_id):
        postings.post_action(db, prizes.PRIZES_PAID_KIND, prize_postings, event=event)
    get_adapter(event.game).settle_event(db, event)
    db.update_row(event, state=EventState.SETTLED)


def record_positions(db: Database, event: Event) -> None:
    """Store each entrant's final position, and log the winners if they have changed."""
    has_stages = db.find_last_row(Stage.Filter(event_id=event.id)) is not None
    standings = get_standings(db, event.id) if has_stages else ()
    entrant_infos = entrants.get_entrant_infos(db, event.id)
    rows = {entrant.id: entrant for entrant in db.find_rows(Entrant.Filter(event_id=event.id))}
    for standing in standings:
        db.update_row(rows[EntrantId(standing.entrant)], position=standing.position)
    winners = [standing.entrant for standing in standings if standing.position == 1]
    if winners and set(winners) != {row.id for row in rows.values() if row.position == 1}:
        names = join_names(entrant_infos[winner].name for winner in winners)
        text = f"{names} {'wins' if len(winners) == 1 else 'win'} {event.name}"
        text = f"After a correction, {text}" if any(r.position for r in rows.values()) else text
        log.write_log_entry(db, text, event_id=event.id, public=True, headline=True)


def get_current_event(db: Database) -> Event | None:
    """Return the unsettled event with the latest log entry, or else the newest event."""
    return _find_last_played(db, event_index.find_unsettled_events(db))


def get_resumed_event(db: Database) -> Event | None:
    """Like `get_current_event`, but an open nested event, such as a tracked fight, counts too."""
    open_events = db.find_rows(Event.Filter(state=EventState.OPEN))
    return _find_last_played(db, (*event_index.find_unsettled_events(db), *open_events))


def _find_last_played(db: Database, events: tuple[Event, ...]) -> Event | None:
    def get_last_log_id(event: Event) -> int:
        entry = db.find_last_row(LogEntry.Filter(event_id=event.id))
        return entry.id if entry else 0

    return max(events, key=get_last_log_id, default=None) or event_index.find_latest_event(db)
