"""The campaign's records, from settled events and published totals only."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from rallymarshal.campaign import event_index
from rallymarshal.campaign.views import season
from rallymarshal.campaign.views.season import SeasonRow
from rallymarshal.core.ids import EventId
from rallymarshal.core.text import join_names
from rallymarshal.core.times import format_gap
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Balance, Character, Event

_MAX_NAMED_HOLDERS = 2


class CampaignRecord(Struct, frozen=True):
    title: str
    value: str
    holder: str
    """The holders' names, or their count if there are many."""


def list_records(db: Database) -> tuple[CampaignRecord, ...]:
    """Return the records of all seasons. One that nobody has set is omitted."""
    event_ids = season.list_season_event_ids(db, None)
    if not event_ids:
        return ()
    return (
        *_list_finish_records(db, event_ids, season.list_ended_scales(db)),
        *_iter_margin_records(db, event_ids),
        *_iter_prestige_record(db),
    )


@cached_query
def _list_finish_records(
    db: Database, event_ids: tuple[EventId, ...], ended_scales: season.EndedScales
) -> list[CampaignRecord]:
    rows = season.rank_competitors(db, event_ids, ended_scales)
    measures: dict[str, Callable[[SeasonRow], int]] = {
        "Most wins": lambda row: row.wins,
        "Most podiums": lambda row: row.podiums,
        "Most wins in a row": _count_consecutive_wins,
        "Most events": lambda row: row.events,
    }
    return [
        record
        for title, measure in measures.items()
        for record in _iter_record(title, [(row.name, measure(row)) for row in rows])
    ]


def _count_consecutive_wins(row: SeasonRow) -> int:
    """Return the longest run of wins among the events that the competitor entered."""
    runs = groupby(1 in positions for positions in row.finishes.values())
    return max((len(list(run)) for is_win, run in runs if is_win), default=0)


def _iter_margin_records(db: Database, event_ids: tuple[EventId, ...]) -> Iterator[CampaignRecord]:
    """Yield the smallest and largest time between first and second place."""
    finishes = [row for row in season.list_finishes(db, event_ids) if row.position in (1, 2)]
    selection = Balance.Filter(kind="time", entrant_id=tuple(row.entrant_id for row in finishes))
    totals = {row.entrant_id: row.published_total for row in db.find_rows(selection)}
    times = {(row.event_id, row.position): totals.get(row.entrant_id) for row in finishes}
    margins = {
        event_id: second - first
        for event_id in event_ids
        if (first := times.get((event_id, 1))) and (second := times.get((event_id, 2)))
        if second >= first
    }
    for title, select in (("Closest finish", min), ("Largest margin", max)) if margins else ():
        event = db.get_row(Event, select(margins, key=margins.__getitem__))
        name = event_index.format_event_name(db, event)
        yield CampaignRecord(title, format_gap(margins[event.id]), name)


def _iter_prestige_record(db: Database) -> Iterator[CampaignRecord]:
    balances = db.find_rows(Balance.Filter(kind="prestige"))
    totals = {row.character_id: row.published_total for row in balances if row.character_id}
    best_total = max(totals.values(), default=0)
    holder_ids = tuple(key for key, total in totals.items() if total == best_total)
    holders = db.find_rows(Character.Filter(id=holder_ids))
    yield from _iter_record("Most prestige", [(holder.name, best_total) for holder in holders])


def _iter_record(title: str, scores: Sequence[tuple[str, int]]) -> Iterator[CampaignRecord]:
    """Yield the record of the highest of the (name, score) pairs, if that score is positive."""
    if (best_score := max((score for _, score in scores), default=0)) > 0:
        names = [name for name, score in scores if score == best_score]
        is_crowded = len(names) > _MAX_NAMED_HOLDERS
        holder = f"Shared by {len(names)}" if is_crowded else join_names(names)
        yield CampaignRecord(title, f"{best_score:,}", holder)
