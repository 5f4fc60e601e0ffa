"""Entry validation for races of individuals: living team members, and racers without a team."""

from collections.abc import Iterator, Sequence

from rallymarshal.campaign import event_index
from rallymarshal.campaign.events.lifecycle import MAX_ENTRANTS, EventEntry
from rallymarshal.campaign.extensions import PACK_NAMES
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.state import get_event_game, get_latest_result
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, EntrantId, EventId
from rallymarshal.core.text import clean_name, format_count
from rallymarshal.storage import aggregates
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Character, Entrant, Event, EventState, Team

_ENTRY_SEARCH_LIMIT = 20

type RacerId = CharacterId | str
"""A character's id, or the name of a one-off racer."""


def list_candidates(db: Database) -> dict[Team, list[EventEntry]]:
    """Return an entry for each living character, by active team. Empty teams are omitted."""
    active = teams.get_active_teams(db)
    members = teams.get_living_characters(db, tuple(team.id for team in active))
    entries_by_team = {
        team: [_create_entry(m) for m in members if m.team_id == team.id] for team in active
    }
    return {team: entries for team, entries in entries_by_team.items() if entries}


def build_team_entries(
    db: Database, *, min_count: int = 1, max_count: int = MAX_ENTRANTS
) -> list[EventEntry]:
    """Return one entry for each team, padded to min_count with racers without a team."""
    entries = [members[0] for members in list_candidates(db).values()][:max_count]
    return entries + [EventEntry(f"Privateer {n}") for n in range(1, min_count - len(entries) + 1)]


def validate_entries(
    db: Database,
    entries: Sequence[EventEntry],
    *,
    min_count: int = 1,
    max_count: int = MAX_ENTRANTS,
) -> list[EventEntry]:
    """Return entries with each character's stored name and team, or raise ValidationError."""
    if len(entries) < min_count:
        raise ValidationError(f"This race needs at least {format_count(min_count, 'racer')}.")
    if len(entries) > max_count:
        raise ValidationError(
            f"This race takes at most {format_count(max_count, 'racer')}; it has {len(entries):,}."
        )
    validated = [_validate_entry(db, entry) for entry in entries]
    seen: set[object] = set()
    for entry in validated:
        # Characters may share a name, because their team colours distinguish them.
        identity = entry.character_id or entry.name.casefold()
        if identity in seen:
            raise ValidationError(f"{entry.name} is entered twice.")
        seen.add(identity)
    return validated


def list_one_off_names(db: Database) -> list[str]:
    """Return the name of each racer who has entered without a team, most recent first."""
    names: dict[str, str] = {}
    for name, *_ in _list_one_off_entries(db):
        names.setdefault(name.casefold(), name)
    return list(names.values())


def iter_past_entries(db: Database, racer: RacerId, game: str) -> Iterator[tuple[Event, EntrantId]]:
    """Yield the racer's recent events of game, newest first, each with the racer's entrant id."""
    if isinstance(racer, str):
        entries = [
            (event_id, entrant_id)
            for name, entry_game, event_id, entrant_id in _list_one_off_entries(db)
            if (name.casefold(), entry_game) == (racer.strip().casefold(), game)
        ][:_ENTRY_SEARCH_LIMIT]
    else:
        rows = db.find_newest_rows(Entrant.Filter(character_id=racer), _ENTRY_SEARCH_LIMIT)
        entries = [(row.event_id, row.id) for row in rows]
    for event_id, entrant_id in entries:
        if (event := db.get_row(Event, event_id)).game == game:
            yield event, entrant_id


def find_last_entry(db: Database, racer: RacerId, game: str) -> tuple[Event, EntrantId] | None:
    return next(iter_past_entries(db, racer, game), None)


def list_line_up(db: Database, event_id: EventId) -> list[EventEntry]:
    """Return the event's entries, without the characters who can no longer race."""
    candidates = {e.character_id: e for team in list_candidates(db).values() for e in team}
    entries = (
        candidates.get(row.character_id) if row.team_id else EventEntry(row.name)
        for row in db.find_rows(Entrant.Filter(event_id=event_id))
        if row.team_id or row.name not in PACK_NAMES
    )
    return [entry for entry in entries if entry]


@cached_query
def _list_one_off_entries(db: Database) -> list[tuple[str, str, EventId, EntrantId]]:
    numbers = event_index.get_event_numbers(db)
    entries = aggregates.list_one_off_entries(db)
    return [entry for entry in entries if entry[2] in numbers and entry[0] not in PACK_NAMES]


def find_casualties(db: Database, event: Event) -> dict[Character, str]:
    """Return the cause for each living character whom the finished event may have killed."""
    result = None if event.state is EventState.OPEN else get_latest_result(db, event.id)
    causes = get_event_game(db, event.id).get_casualties(result) if result else {}
    entrants = [db.get_row(Entrant, racer) for racer in causes]
    alive = {
        c.id: c
        for c in teams.get_living_characters(db, tuple(e.team_id for e in entrants if e.team_id))
    }
    return {alive[e.character_id]: causes[e.id] for e in entrants if e.character_id in alive}


def _create_entry(character: Character) -> EventEntry:
    return EventEntry(character.name, character.team_id, character_id=character.id)


def _validate_entry(db: Database, entry: EventEntry) -> EventEntry:
    if entry.character_id is None:
        return EventEntry(clean_name(entry.name, "racer"), entry.team_id, entry.vehicle_id)
    character = db.get_row(Character, entry.character_id)
    team = db.get_row(Team, character.team_id)
    if character.dismissed:
        raise ValidationError(f"{character.name} has left {team.name}, and can't race for it.")
    if character not in teams.get_living_characters(db, (team.id,)):
        raise ValidationError(f"{character.name} is dead, and can't race.")
    if team.retired:
        raise ValidationError(f"{character.name} can't race: {team.name} has retired.")
    return EventEntry(character.name, team.id, entry.vehicle_id, character.id)
