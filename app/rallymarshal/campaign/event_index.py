"""The one place that lists, counts and numbers a campaign's events. It omits nested events."""

import datetime
from collections.abc import Mapping

from rallymarshal.campaign.nested_games import NESTED_GAME_IDS
from rallymarshal.core.dates import format_date
from rallymarshal.core.ids import EventId
from rallymarshal.storage import aggregates
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Event, EventDate, EventState


@cached_query
def list_event_ids(db: Database) -> tuple[EventId, ...]:
    """Return the ids of the listed events, oldest first."""
    return aggregates.list_event_ids(db, excluded_games=NESTED_GAME_IDS)


@cached_query
def get_event_numbers(db: Database) -> Mapping[EventId, int]:
    """Return the 1-based number of each listed event."""
    return {event_id: number for number, event_id in enumerate(list_event_ids(db), 1)}


@cached_query
def get_event_dates(db: Database) -> Mapping[EventId, datetime.date]:
    """Return the date of each event that has one."""
    return {row.event_id: row.day for row in db.find_rows(EventDate)}


def format_event_name(db: Database, event: Event) -> str:
    """Return text such as `12. Munich-Stockholm`. A nested event has no number."""
    number = get_event_numbers(db).get(event.id)
    return f"{number}. {event.name}" if number else event.name


def format_event_title(db: Database, event: Event) -> str:
    """Return the numbered name, followed by the date if the event has one."""
    parts = format_event_name(db, event), format_date(get_event_dates(db).get(event.id))
    return " · ".join(filter(None, parts))


def count_events(db: Database) -> int:
    return len(list_event_ids(db))


def list_events(db: Database) -> tuple[Event, ...]:
    """Return the listed events, oldest first."""
    return db.find_rows(Event.Filter(id=list_event_ids(db)))


def find_newest_events(db: Database, limit: int = 1, offset: int = 0) -> tuple[Event, ...]:
    """Return up to limit listed events, newest first, skipping offset events."""
    return db.find_rows(Event.Filter(id=list_event_ids(db)[::-1][offset : offset + limit]))[::-1]


def find_newest_events_with_nested(db: Database, limit: int, offset: int = 0) -> tuple[Event, ...]:
    """Like find_newest_events, but including the nested events."""
    return db.find_newest_rows(Event.Filter(), limit, offset)


def find_latest_event(db: Database) -> Event | None:
    return next(iter(find_newest_events(db)), None)


def find_unsettled_events(db: Database) -> tuple[Event, ...]:
    """Return the listed events that are open or over, oldest first."""
    events = db.find_rows(Event.Filter(state=(EventState.OPEN, EventState.OVER)))
    return tuple(event for event in events if event.game not in NESTED_GAME_IDS)
