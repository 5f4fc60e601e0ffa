"""The date on which each event was played."""

import datetime

from rallymarshal.campaign import event_index, log
from rallymarshal.core.dates import format_date
from rallymarshal.core.ids import EventId
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import CampaignInfo, Event, EventDate


def get_today() -> datetime.date:
    return datetime.datetime.now().astimezone().date()


def record_start_date(db: Database, event_id: EventId) -> None:
    """Date a new event today, except in a simulated campaign, which must be reproducible."""
    if not db.get_row(CampaignInfo, 1).simulated:
        db.insert_row(EventDate(event_id=event_id, day=get_today()))


def set_event_date(db: Database, *, event_id: EventId, day: datetime.date | None) -> None:
    """Replace the event's date. A day of None removes it."""
    name = event_index.format_event_name(db, db.get_row(Event, event_id))
    db.delete_rows(*db.find_rows(EventDate.Filter(event_id=event_id)))
    if day:
        db.insert_row(EventDate(event_id=event_id, day=day))
    # No event_id, because an event's latest log entry makes it the current event.
    log.write_log_entry(db, f"Date of {name}: {format_date(day) or 'none'}")
