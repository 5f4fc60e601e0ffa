"""Builds the turn-by-turn reports of tracked fights."""

from collections.abc import Iterator

from rallymarshal.campaign import event_index
from rallymarshal.campaign.views.export_data import LogRecord
from rallymarshal.car_wars.combat.events import Event as FightEvent
from rallymarshal.car_wars.combat.fight import TURN_END, TURN_START
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId
from rallymarshal.core.rule_context import Audience
from rallymarshal.exporters.document import Chapter, Document, MessageList
from rallymarshal.exporters.export_types import ExportRequest
from rallymarshal.exporters.loading import get_event_by_number
from rallymarshal.games.death_rally.commands import fights
from rallymarshal.games.death_rally.commands.tracked_fights import queries
from rallymarshal.games.death_rally.rules.fight_game import CAR_WARS_FIGHT
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import CampaignInfo, Event, Stage

_STEP_NAMES = {TURN_START: "Start", TURN_END: "End"}


def build_fight_reports(db: Database, request: ExportRequest) -> Document:
    """Return a chapter for each fight of the event, and each duel begun before the next event."""
    chapters = [
        _build_chapter(db, event_id, subtitle, published=not request.referee)
        for event_id, subtitle in _iter_fights(db, request)
    ]
    if not chapters:
        raise ValidationError("There is no tracked fight or duel to report.")
    return Document("Fight reports", db.get_row(CampaignInfo, 1).name, request.referee, chapters)


def _iter_fights(db: Database, request: ExportRequest) -> Iterator[tuple[EventId, str]]:
    event_ids = event_index.list_event_ids(db)
    duel_ids = [event.id for event in db.find_rows(Event.Filter(game=CAR_WARS_FIGHT.id))]
    if event_ids or request.event is not None:
        event, number = get_event_by_number(db, request.event)
        for stage in db.find_rows(Stage.Filter(event_id=event.id)):
            for tracked in fights.get_tracked_results(db, stage.id).values():
                yield tracked.event_id, f"{event.name} · stage {stage.number}"
        duel_ids = [
            duel_id
            for duel_id in duel_ids
            if max(sum(event_id < duel_id for event_id in event_ids), 1) == number
        ]
    for duel_id in duel_ids:
        if queries.get_fight_terms(db, duel_id).link is None:
            yield duel_id, "Duel"


def _build_chapter(db: Database, event_id: EventId, subtitle: str, *, published: bool) -> Chapter:
    blocks = [
        MessageList(f"Turn {record.number}", [*map(_format_event, record.events)])
        for record in queries.list_turn_records(db, event_id, published=published)
        if record.events
    ]
    return Chapter(db.get_row(Event, event_id).name, subtitle, blocks)


def _format_event(event: FightEvent) -> LogRecord:
    step = _STEP_NAMES.get(event.phase, f"Phase {event.phase}")
    return LogRecord(f"{step}: {event.text}", secret=event.audience is not Audience.PLAYERS)
