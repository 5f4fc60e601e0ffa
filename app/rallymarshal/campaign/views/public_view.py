"""The public view, which is the only campaign data that the projector receives."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from rallymarshal.campaign import log
from rallymarshal.campaign.events.prizes import Prize, compute_prize_share, get_prizes
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import (
    get_event_game,
    get_latest_result,
    get_latest_stage_state,
    get_standings,
)
from rallymarshal.campaign.views import campaign_charts, event_charts, season
from rallymarshal.campaign.views.season_records import CampaignRecord as CampaignRecord
from rallymarshal.campaign.views.season_records import list_records
from rallymarshal.campaign.views.season_results import SeasonResults as SeasonResults
from rallymarshal.campaign.views.season_results import build_season_results
from rallymarshal.core.charts import Chart, StageSummary
from rallymarshal.core.explanations import Unit
from rallymarshal.core.ids import EventId
from rallymarshal.core.rule_context import Audience
from rallymarshal.core.standings import EntrantInfo, Standing
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import CampaignInfo, Event, EventState, LogEntry

_HEADLINE_COUNT = 5


class EventView(Struct, frozen=True):
    game: str
    name: str
    finished: bool
    settled: bool
    entrants: Mapping[int, EntrantInfo]
    standings: tuple[Standing, ...]
    total_name: str
    total_unit: Unit
    stage_closed: bool
    result: Any
    """The result of the latest stage, evaluated from its published answers only."""
    sealed_entrants: frozenset[int]
    """The ids of the entrants that have a sealed answer."""
    headlines: tuple[str, ...]
    id: EventId = EventId(0)
    closed_stages: tuple[StageSummary[Any], ...] = ()
    """The last two closed stages, as published."""
    public_schedule: Any = None
    """The value of GameAdapter.build_public_schedule."""
    charts: tuple[Chart, ...] = ()
    prizes: tuple[Prize, ...] = ()
    """The offered prizes, starting with first place."""
    forecast: Any = None
    """The game's forecast, which the UI sets once it is computed."""

    def get_prize(self, position: int) -> Prize:
        tie_count = sum(row.position == position for row in self.standings)
        return compute_prize_share(self.prizes, position, tie_count)


class TeamStanding(Struct, frozen=True):
    team: EntrantInfo
    position: int | None
    points: int
    wins: int


class PublicView(Struct, frozen=True):
    campaign: str
    event: EventView | None = None
    season: tuple[TeamStanding, ...] = ()
    headlines: tuple[str, ...] = ()
    """The campaign's latest published headlines, oldest first."""
    charts: tuple[Chart, ...] = ()
    season_results: SeasonResults | None = None
    """The current season. Like records, it is present only with the charts."""
    records: tuple[CampaignRecord, ...] = ()


@cached_query
def build_public_view(
    db: Database, event_id: EventId | None, *, include_charts: bool = False
) -> PublicView:
    """Return the public view. While the event is open, it has charts only if include_charts."""
    include_charts = (
        include_charts
        or event_id is None
        or db.get_row(Event, event_id).state is not EventState.OPEN
    )
    headlines = db.find_newest_rows(LogEntry.Filter(headline=True, public=True), _HEADLINE_COUNT)
    return PublicView(
        campaign=db.get_row(CampaignInfo, 1).name,
        event=None if event_id is None else build_event_view(db, event_id, include_charts),
        season=_build_season_standings(db),
        headlines=tuple(entry.text for entry in reversed(headlines)),
        charts=campaign_charts.build_campaign_charts(db, published=True) if include_charts else (),
        season_results=build_season_results(db) if include_charts else None,
        records=list_records(db) if include_charts else (),
    )


@cached_query
def _build_season_standings(db: Database) -> tuple[TeamStanding, ...]:
    return tuple(
        TeamStanding(row.entrant_info, row.position, row.points, row.wins)
        for row in season.compute_season_table(db)
    )


def build_event_view(db: Database, event_id: EventId, include_charts: bool = False) -> EventView:
    event, game = db.get_row(Event, event_id), get_event_game(db, event_id)
    stage_state = get_latest_stage_state(db, event_id)
    questions = stage_state.context.questions.values() if stage_state else ()
    return EventView(
        game=event.game,
        name=event.name,
        finished=event.state is not EventState.OPEN,
        settled=event.state is EventState.SETTLED,
        entrants=entrants.get_entrant_infos(db, event_id),
        standings=tuple(get_standings(db, event_id, published=True)),
        total_name=game.total_name,
        total_unit=game.total_unit,
        stage_closed=stage_state is not None and stage_state.closed,
        result=get_latest_result(db, event_id, published=True),
        sealed_entrants=frozenset(
            q.entrant
            for q in questions
            if q.audience is Audience.SEALED and q.entrant and q.value is not None
        ),
        headlines=tuple(log.get_recent_headlines(db, event_id)),
        id=event_id,
        prizes=get_prizes(db, event_id),
        closed_stages=event_charts.get_stage_history(db, event_id, published=True, limit=2),
        public_schedule=get_adapter(event.game).build_public_schedule(db, event),
        charts=event_charts.build_event_charts(db, event_id, published=True)
        if include_charts
        else (),
    )
