"""The race history of teams and characters in all games, and the list of deaths."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from rallymarshal.campaign import event_index
from rallymarshal.core.ids import CharacterId, EntrantId, EventId, TeamId
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import (
    Balance,
    Character,
    CrewAssignment,
    Entrant,
    Event,
    LedgerLine,
    Vehicle,
)

PAGE_SIZE = 40


class CareerEntry(Struct, frozen=True):
    event: Event
    entrant: Entrant
    crew: tuple[str, ...]


class DeathRecord(Struct, frozen=True):
    character: Character
    cause: str
    event: str


def assign_initial_crews(db: Database, event_id: EventId) -> None:
    """Record each entrant's character, or else its vehicle's driver and gunner, as its crew."""
    crews: dict[int, tuple[int | None, ...]] = {}
    for entrant in db.find_rows(Entrant.Filter(event_id=event_id)):
        crews[entrant.id] = (entrant.character_id,)
        if entrant.vehicle_id and not entrant.character_id:
            vehicle = db.get_row(Vehicle, entrant.vehicle_id)
            crews[entrant.id] = vehicle.driver_id, vehicle.gunner_id
    record_crews(db, crews)


def record_crews(
    db: Database, crews: Mapping[int, Iterable[int | None]], *, replace_existing: bool = False
) -> None:
    """Add crews, which are keyed by entrant id. If replace_existing, delete other assignments."""
    expected = [
        (EntrantId(entrant), CharacterId(character_id))
        for entrant, crew in crews.items()
        for character_id in crew
        if character_id
    ]
    existing = {
        (r.entrant_id, r.character_id): r
        for r in db.find_rows(CrewAssignment.Filter(entrant_id=tuple(map(EntrantId, crews))))
    }
    if replace_existing:
        db.delete_rows(*(row for pair, row in existing.items() if pair not in expected))
    db.insert_rows(
        [
            CrewAssignment(entrant_id=e, character_id=c)
            for e, c in expected
            if (e, c) not in existing
        ]
    )


def list_team_career(db: Database, team_id: TeamId, offset: int = 0) -> list[CareerEntry]:
    """Return up to PAGE_SIZE of the team's entries, newest first, skipping offset."""
    selection = Entrant.Filter(team_id=team_id, event_id=event_index.list_event_ids(db))
    return [
        _build_career_entry(db, entrant)
        for entrant in db.find_newest_rows(selection, PAGE_SIZE, offset)
    ]


def list_character_career(
    db: Database, character_id: CharacterId, offset: int = 0
) -> list[CareerEntry]:
    rows = db.find_newest_rows(CrewAssignment.Filter(character_id=character_id), PAGE_SIZE, offset)
    return [_build_career_entry(db, db.get_row(Entrant, row.entrant_id)) for row in rows]


def list_deaths(db: Database, offset: int = 0) -> list[DeathRecord]:
    """Return up to PAGE_SIZE of the characters who are publicly dead, skipping offset."""
    deaths = []
    for account in db.find_newest_rows(
        Balance.Filter(kind="dead", published_total=(1, 2)), PAGE_SIZE, offset
    ):
        line = db.find_last_row(LedgerLine.Filter(balance_id=account.id))
        event = (
            db.get_row(Event, line.event_id).name if line and line.event_id else "Between events"
        )
        character = db.get_row(Character, account.character_id or 0)
        deaths.append(DeathRecord(character, line.reason.text if line else "", event))
    return deaths


def _build_career_entry(db: Database, entrant: Entrant) -> CareerEntry:
    crew = (
        db.get_row(Character, r.character_id).name
        for r in db.find_rows(CrewAssignment.Filter(entrant_id=entrant.id))
    )
    return CareerEntry(db.get_row(Event, entrant.event_id), entrant, tuple(crew))
