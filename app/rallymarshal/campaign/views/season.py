"""The season table: teams and one-off racers ranked across settled events of any game."""

import itertools
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign import event_index, log
from rallymarshal.campaign.extensions import PACK_NAMES
from rallymarshal.campaign.roster.entrants import get_default_colour
from rallymarshal.campaign.rules.season_rules import PointsScale, SeasonRules
from rallymarshal.campaign.rules.seasons import Season, insert_season, list_seasons
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.ids import EventId, TeamId
from rallymarshal.core.standings import EntrantInfo, compute_positions
from rallymarshal.core.text import clean_name, format_ordinal
from rallymarshal.storage import aggregates
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Event, EventState, Team

type CompetitorKey = TeamId | str
"""A team's id, or the case-folded name of a one-off racer."""
type EndedScales = tuple[tuple[PointsScale, tuple[EventId, ...]], ...]
"""The stored scale of each ended season, with the ids of its events."""


class SeasonRow(Struct, frozen=True):
    key: CompetitorKey
    entrant_info: EntrantInfo
    position: int
    points: int
    wins: int
    podiums: int
    explanation: Explanation
    finishes: Mapping[EventId, tuple[int, ...]]
    """The positions that count in each event entered, best first. Empty if unranked."""
    event_points: Mapping[EventId, int]

    @property
    def name(self) -> str:
        return self.entrant_info.name

    @property
    def events(self) -> int:
        return len(self.finishes)

    def format_finish(self, event_id: EventId) -> str:
        """Return text such as `1, 4`, a dash if unranked, or "" if not entered."""
        if event_id not in self.finishes:
            return ""
        return ", ".join(map(str, self.finishes[event_id])) or "–"


def start_season(db: Database, *, name: str) -> None:
    """Start a season, which includes every unsettled event."""
    settled = db.find_last_row(Event.Filter(state=EventState.SETTLED))
    unsettled = tuple(event.id for event in event_index.find_unsettled_events(db))
    season = Season(clean_name(name, "season"), settled.id if settled else 0, unsettled)
    insert_season(db, season)
    log.write_log_entry(db, f"Start the season {season.name}", public=True)


def list_season_event_ids(db: Database, season: int | None = -1) -> tuple[EventId, ...]:
    """Return the settled events of the season at that index, or of all seasons for None."""
    return _list_settled_event_ids(db, *_get_season_bounds(db, season))


def list_season_events(db: Database, season: int | None = -1) -> tuple[Event, ...]:
    return db.find_rows(Event.Filter(id=list_season_event_ids(db, season)))


@cached_query
def _list_settled_event_ids(
    db: Database, start: aggregates.SeasonStart, end: aggregates.SeasonStart | None
) -> tuple[EventId, ...]:
    settled_ids = set(aggregates.list_settled_event_ids(db, start, end))
    return tuple(event_id for event_id in event_index.list_event_ids(db) if event_id in settled_ids)


def _get_season_bounds(
    db: Database, season: int | None
) -> tuple[aggregates.SeasonStart, aggregates.SeasonStart | None]:
    if season is None:
        return (0, ()), None
    start, *later_seasons = ((s.after_event, s.carried_over) for s in list_seasons(db)[season:])
    return start, later_seasons[0] if later_seasons else None


list_finishes = cached_query(aggregates.list_finishes)


def compute_season_table(db: Database, season: int | None = -1) -> tuple[SeasonRow, ...]:
    """Return the rows by points, with ties broken by wins, then second places, and so on."""
    return rank_competitors(db, list_season_event_ids(db, season), list_ended_scales(db))


def list_ended_scales(db: Database) -> EndedScales:
    return tuple(
        (next_season.previous_scale, list_season_event_ids(db, index))
        for index, next_season in enumerate(list_seasons(db)[1:])
        if next_season.previous_scale
    )


@cached_query
def rank_competitors(
    db: Database, event_ids: tuple[EventId, ...], ended_scales: EndedScales
) -> tuple[SeasonRow, ...]:
    """Cached by its arguments, because every RefereeAction invalidates the list of seasons."""
    rules = get_active_rules(db, SeasonRules)
    scales = dict.fromkeys(event_ids, rules.scale) | {
        event_id: scale for scale, ended_ids in ended_scales for event_id in ended_ids
    }
    positions: defaultdict[CompetitorKey, dict[EventId, list[int]]] = defaultdict(dict)
    names: dict[CompetitorKey, str] = {}
    for finish in list_finishes(db, event_ids):
        if not finish.team_id and finish.name in PACK_NAMES:
            continue
        key = finish.team_id or finish.name.casefold()
        names[key] = finish.name
        event_positions = positions[key].setdefault(finish.event_id, [])
        if finish.position:
            event_positions.append(finish.position)
    entrant_infos = _build_competitor_infos(db, names)
    rows, scores = list[SeasonRow](), dict[int, tuple[int, ...]]()
    for key, by_event in positions.items():
        finishes = {
            event_id: tuple(sorted(ranks)[: 1 if scales[event_id].best_entrant_only else None])
            for event_id, ranks in by_event.items()
        }
        all_ranks = sorted(itertools.chain.from_iterable(finishes.values()))
        counts = Counter(all_ranks)
        scored_counts = Counter(
            (rank, scales[event_id].get_points(rank))
            for event_id, ranks in finishes.items()
            for rank in ranks
            if rank <= len(scales[event_id].points)
        )
        terms = (
            Term(points * count, f"({count} × {format_ordinal(rank)})")
            for (rank, points), count in sorted(scored_counts.items())
        )
        explanation = rules.build_explanation("scale", "Points", *terms)
        # Comparing sorted positions is countback. The sentinel ranks fewer finishes lower.
        scores[len(rows)] = (-explanation.total, *all_ranks, sys.maxsize)
        rows.append(
            SeasonRow(
                key,
                entrant_infos[key],
                position=0,
                points=explanation.total,
                wins=counts[1],
                podiums=counts[1] + counts[2] + counts[3],
                explanation=explanation,
                finishes=finishes,
                event_points={
                    event_id: sum(map(scales[event_id].get_points, ranks))
                    for event_id, ranks in finishes.items()
                },
            )
        )
    ranked_rows = (replace(rows[i], position=n) for i, n in compute_positions(scores).items())
    return tuple(sorted(ranked_rows, key=lambda row: (row.position, row.entrant_info.id)))


def _build_competitor_infos(
    db: Database, names: Mapping[CompetitorKey, str]
) -> dict[CompetitorKey, EntrantInfo]:
    """One-off racers are numbered after the teams, in the order of names. Each id is its number."""
    teams = db.find_rows(Team)
    infos: dict[CompetitorKey, EntrantInfo] = {
        team.id: EntrantInfo(team.number, team.name, str(team.number), team.colour, team.id)
        for team in teams
    }
    first_number = max((team.number for team in teams), default=0) + 1
    for number, key in enumerate([key for key in names if key not in infos], first_number):
        infos[key] = EntrantInfo(number, names[key], str(number), get_default_colour(number))
    return infos
