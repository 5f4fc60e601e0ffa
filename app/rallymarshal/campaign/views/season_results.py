"""A season's grid of competitors by event, and its chart of points. All of it is public."""

from itertools import accumulate

from msgspec import Struct

from rallymarshal.campaign import event_index
from rallymarshal.campaign.rules.seasons import list_seasons
from rallymarshal.campaign.views import season
from rallymarshal.campaign.views.season import EndedScales, SeasonRow
from rallymarshal.core.charts import Chart, Marker, MarkerType, Series
from rallymarshal.core.ids import EventId
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Event

ALL_SEASONS = "All seasons"

_WIN_MARKER = Marker(MarkerType.WIN, "Won")


class SeasonEvent(Struct, frozen=True):
    id: EventId
    number: int
    title: str
    """The number, name and date."""


class SeasonResults(Struct, frozen=True):
    name: str
    events: tuple[SeasonEvent, ...]
    """The settled events, oldest first."""
    rows: tuple[SeasonRow, ...]
    chart: Chart


def build_season_results(db: Database, index: int | None = -1) -> SeasonResults:
    """Return the results of the season at index, or of all seasons for None."""
    name = ALL_SEASONS if index is None else list_seasons(db)[index].name
    event_ids = season.list_season_event_ids(db, index)
    return _build_results(db, name, event_ids, season.list_ended_scales(db))


@cached_query
def _build_results(
    db: Database, name: str, event_ids: tuple[EventId, ...], ended_scales: EndedScales
) -> SeasonResults:
    numbers = event_index.get_event_numbers(db)
    events = tuple(
        SeasonEvent(event.id, numbers[event.id], event_index.format_event_title(db, event))
        for event in db.find_rows(Event.Filter(id=event_ids))
    )
    rows = season.rank_competitors(db, event_ids, ended_scales)
    chart = Chart(
        id="season-points",
        title="Season points",
        step_name="Event",
        steps=("Start", *(str(event.number) for event in events)),
        step_titles=("Start", *(event.title for event in events)),
        series=tuple(_build_series(row, event_ids) for row in rows),
    )
    return SeasonResults(name, events, rows, chart)


def _build_series(row: SeasonRow, event_ids: tuple[EventId, ...]) -> Series:
    gains = (row.event_points.get(event_id, 0) for event_id in event_ids)
    wins = tuple(
        (step, _WIN_MARKER)
        for step, event_id in enumerate(event_ids, 1)
        if 1 in row.finishes.get(event_id, ())
    )
    info = row.entrant_info
    return Series(info.name, info.number, info.colour, tuple(accumulate(gains, initial=0)), wins)
