"""Loads the part of a campaign that an ExportRequest selects, in the requested edition."""

from itertools import islice

from msgspec.structs import replace

from rallymarshal.campaign import event_index
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.views import export_data
from rallymarshal.campaign.views.export_data import EventRecord, ExportData, TeamRecord
from rallymarshal.campaign.views.season_records import list_records
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ProgressCallback, iterate_with_progress
from rallymarshal.core.text import format_count, join_names
from rallymarshal.exporters.export_types import ExportRequest
from rallymarshal.exporters.extensions import EXPORT_LAYOUTS
from rallymarshal.exporters.layouts import SkillFormatter
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, Team

_PREVIEW_EVENT_COUNT = 3
_PREVIEW_POSTING_COUNT = 200


def get_event_by_number(db: Database, number: int | None) -> tuple[Event, int]:
    """Return the event and its 1-based number: the latest event if number is None."""
    event_count = event_index.count_events(db)
    if not event_count:
        raise ValidationError("The campaign has no event yet.")
    if number is None:
        number = event_count
    elif not 1 <= number <= event_count:
        raise ValidationError(
            f"There is no event {number}: the campaign has {format_count(event_count, 'event')}."
        )
    return event_index.find_newest_events(db, 1, event_count - number)[0], number


def get_requested_team(db: Database, request: ExportRequest) -> Team:
    """Return the active team whose name, or else number, is request.team."""
    active_teams, query = teams.get_active_teams(db), request.team.strip().casefold()
    if not active_teams:
        raise ValidationError("The campaign has no teams yet.")
    teams_by_key = {str(team.number): team for team in active_teams}
    teams_by_key |= {team.name.casefold(): team for team in active_teams}
    if query not in teams_by_key:
        cause = f"There is no team “{request.team[:60]}”" if query else "No team is specified"
        raise ValidationError(f"{cause}. The teams are {join_names(t.name for t in active_teams)}.")
    return teams_by_key[query]


def load_event_record(db: Database, request: ExportRequest) -> EventRecord:
    event, number = get_event_by_number(db, request.event)
    return export_data.build_event_record(
        db, event, number, published=not request.referee, detailed=True
    )


def load_export_data(
    db: Database, request: ExportRequest, *, with_event: bool = False, with_teams: bool = False
) -> ExportData:
    """Return the campaign's name and edition, with request.event and the teams if selected."""
    return replace(
        export_data.create_export_data(db, published=not request.referee),
        events=[load_event_record(db, request)] if with_event else (),
        teams=_load_teams(db, request) if with_teams else (),
    )


def load_campaign_data(
    db: Database, request: ExportRequest, progress: ProgressCallback
) -> ExportData:
    """Return the events, seasons, charts and teams. `attach_ledger` adds the ledger."""
    published = not request.referee
    events = list(enumerate(event_index.list_events(db), 1))
    if request.is_preview:
        events = events[-_PREVIEW_EVENT_COUNT:]
    return replace(
        load_export_data(db, request, with_teams=True),
        events=[
            export_data.build_event_record(db, event, number, published=published)
            for number, event in iterate_with_progress(events, progress)
        ],
        seasons=export_data.list_season_results(db),
        records=list_records(db),
        charts=export_data.build_export_charts(
            db, published=published, all_events=not request.is_preview
        ),
    )


def load_season_data(db: Database, request: ExportRequest) -> ExportData:
    """Return the seasons that have results, and the records."""
    seasons = export_data.list_season_results(db)
    return replace(load_export_data(db, request), seasons=seasons, records=list_records(db))


def attach_ledger(
    db: Database, data: ExportData, request: ExportRequest, progress: ProgressCallback
) -> ExportData:
    postings = export_data.iter_ledger_records(
        db, published=not request.referee, on_progress=progress
    )
    return replace(
        data, ledger=list(islice(postings, _PREVIEW_POSTING_COUNT if request.is_preview else None))
    )


def _load_teams(db: Database, request: ExportRequest) -> list[TeamRecord]:
    return export_data.build_team_records(
        db, published=not request.referee, format_level=_create_skill_formatter(db)
    )


def _create_skill_formatter(db: Database) -> SkillFormatter:
    for layout in EXPORT_LAYOUTS.values():
        if layout.create_skill_formatter:
            return layout.create_skill_formatter(db)
    return lambda _points, _skill: ""
