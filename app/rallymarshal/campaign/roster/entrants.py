"""An event's entrants and their balances."""

from collections import Counter
from collections.abc import Sequence

from msgspec import UNSET

from rallymarshal.campaign.ledger import postings
from rallymarshal.core.ids import EventId, TeamId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Character, Entrant, Match, Team, Vehicle

# Distinguishable by hue and lightness on both dark and light backgrounds.
COLOURS = (
    *("#e5484d", "#3e9bff", "#f5a524", "#30b46c", "#a878f5", "#12b5c9"),
    *("#f06fb4", "#9db52c", "#f2763a", "#7385f0", "#b98b62", "#8a9bb0"),
)


def get_default_colour(number: int) -> str:
    return COLOURS[(number - 1) % len(COLOURS)]


@cached_query
def get_entrant_infos(db: Database, event_id: EventId) -> dict[int, EntrantInfo]:
    """Return the entrants by id, in entry order. A team's entrants share its number: 3A, 3B."""
    entrants = db.find_rows(Entrant.Filter(event_id=event_id))
    teams = {team.id: team for team in db.find_rows(Team)}
    vehicle_ids = tuple(e.vehicle_id for e in entrants if e.vehicle_id)
    names = {vehicle.id: vehicle.name for vehicle in db.find_rows(Vehicle.Filter(id=vehicle_ids))}
    entrant_counts = Counter(entrant.team_id for entrant in entrants)
    seen_counts: Counter[int | None] = Counter()
    entrant_infos: dict[int, EntrantInfo] = {}
    for entrant in entrants:
        team = teams[entrant.team_id] if entrant.team_id else None
        seen_counts[entrant.team_id] += 1
        number = team.number if team else entrant.number
        letter = (
            chr(65 + (seen_counts[team.id] - 1) % 26)
            if team and entrant_counts[team.id] > 1
            else ""
        )
        entrant_infos[entrant.id] = EntrantInfo(
            id=entrant.id,
            name=names[entrant.vehicle_id] if entrant.vehicle_id else entrant.name,
            number=f"{number}{letter}",
            colour=team.colour if team else get_default_colour(number),
            team_id=entrant.team_id,
            team=team.name if team else "",
            withdrawn=entrant.withdrawn,
            tiebreak=entrant.tiebreak,
        )
    return entrant_infos


def get_team_ids(
    db: Database, event_id: EventId, withdrawn: Match[bool] = UNSET
) -> tuple[TeamId, ...]:
    """Return the sorted ids of the teams that have an entrant in the event."""
    entrants = db.find_rows(Entrant.Filter(event_id=event_id, withdrawn=withdrawn))
    return tuple(sorted({entrant.team_id for entrant in entrants if entrant.team_id}))


def get_event_balances(
    db: Database, event_id: EventId, *, published: bool = False
) -> dict[Account, int]:
    """Return the non-zero balances of the event's entrants, vehicles, teams and characters."""
    entrants = db.find_rows(Entrant.Filter(event_id=event_id))
    teams = get_team_ids(db, event_id)
    owner_ids: dict[OwnerType, Sequence[int]] = {
        OwnerType.ENTRANT: [e.id for e in entrants],
        OwnerType.VEHICLE: [e.vehicle_id for e in entrants if e.vehicle_id],
        OwnerType.TEAM: teams,
        OwnerType.CHARACTER: [
            c.id for c in db.find_rows(Character.Filter(team_id=teams, dismissed=False))
        ],
    }
    balances: dict[Account, int] = {}
    for owner_type, ids in owner_ids.items():
        balances |= postings.get_balances(db, owner_type, ids, published=published)
    return balances
