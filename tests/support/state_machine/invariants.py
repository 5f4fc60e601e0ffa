"""What must hold of a campaign after any command."""

from collections import Counter
from contextlib import suppress
from itertools import product

from rallymarshal.campaign import event_index
from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.corrections.commands import Correction, evaluate_correction
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.autoplay import play_stage
from rallymarshal.campaign.ledger.postings import get_balance, to_postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.state import (
    describe_event_progress,
    evaluate_rules,
    get_latest_result,
    get_stage_state,
    get_standings,
)
from rallymarshal.campaign.views import season
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ledger import get_dead_account
from rallymarshal.exporters.export_types import ExportRequest
from rallymarshal.exporters.service import build_document
from rallymarshal.games.death_rally.commands.tracked_fights.play import stop_fight
from rallymarshal.storage.rows import (
    Balance,
    Entrant,
    Event,
    EventState,
    LedgerLine,
    RefereeAction,
    Stage,
    Team,
    Vehicle,
)

_MAX_BALANCES = {"dead": 1, "captive": 1}
_COUNT_ACCOUNT_TYPES = {*_MAX_BALANCES, "clone", "wounds", "kills", "stock", "damage", "skill"}


def assert_invariants(db):
    assert audit_campaign(db) == []
    for stage in db.find_rows(Stage.Filter(result=None)):
        assert db.get_row(Event, stage.event_id).state is EventState.OPEN
        stored_postings = to_postings(
            db, db.find_rows(LedgerLine.Filter(stage_id=stage.id, action_id=None))
        )
        assert Counter(stored_postings) == Counter(evaluate_rules(db, stage)[1].postings)
        _assert_no_dead_starters(db, get_stage_state(db, stage.id))
        build_public_view(db, stage.event_id)
    for row in db.find_rows(Balance.Filter(kind=tuple(_COUNT_ACCOUNT_TYPES))):
        assert 0 <= row.total <= _MAX_BALANCES.get(row.kind, row.total), row
    cars = db.find_rows(Vehicle.Filter(sold=False))
    seated_ids = [
        character_id
        for car in cars
        for character_id in (car.driver_id, car.gunner_id)
        if character_id
    ]
    assert len(seated_ids) == len(set(seated_ids))
    rallies = [
        event for event in event_index.find_unsettled_events(db) if event.game == "death-rally"
    ]
    rally_counts = Counter(
        team
        for e in rallies
        for team in {car.team_id for car in db.find_rows(Entrant.Filter(event_id=e.id))}
    )
    assert all(rally_count == 1 for team, rally_count in rally_counts.items() if team)
    for event in db.find_rows(Event):
        _assert_single_payout(db, event)


def _assert_no_dead_starters(db, stage_state):
    if stage_state.event.game == "death-rally" and not stage_state.context.locked:
        for crew in stage_state.result.crews.values():
            assert not any(get_balance(db, get_dead_account(character)) for character in crew)


def _assert_single_payout(db, event):
    """Whatever is paid after the first payout of its kind is a correction."""
    for kind in lifecycle.PAYOUT_KINDS:
        payouts = [
            db.find_rows(LedgerLine.Filter(action_id=a.id))
            for a in db.find_rows(RefereeAction.Filter(event_id=event.id, kind=kind))
        ]
        assert event.state is EventState.SETTLED or not any(payouts)
        for postings in [postings for postings in payouts if postings][1:]:
            assert all(posting.reason.text.startswith("Correction") for posting in postings)


def assert_empty_correction_is_noop(campaign):
    """A correction that changes no answer changes nothing, whatever has happened since."""
    for first_stage in campaign.db.find_newest_rows(Stage.Filter(number=1), 3):
        if first_stage.result is not None:
            empty_correction = Correction(first_stage.id)
            preview = campaign.preview_command(evaluate_correction, correction=empty_correction)
            assert preview.is_ready, (preview.required_questions, preview.conflicts)
            assert not preview.differences, preview.differences
            assert not preview.conflicts, preview.conflicts
            assert preview.after == preview.before


def assert_open_events_are_playable(campaign):
    for event in campaign.db.find_rows(Event.Filter(state=EventState.OPEN)):
        command = stop_fight if event.game == "car-wars-fight" else play_stage
        campaign.preview_command(command, event_id=event.id)


def assert_reports_render(db):
    for event in db.find_newest_rows(Event, 2):
        for export_type, is_referee_view in product(("report", "bulletin"), (False, True)):
            with suppress(ValidationError):  # An event may have no stage to tell of.
                build_document(db, ExportRequest(export_type, is_referee_view, event.id))


def snapshot_views(db):
    """What the referee and the players are shown, much of it from remembered queries."""
    views = {
        "pending": list_pending_items(db),
        "season": season.compute_season_table(db),
        "living": teams.get_living_characters(db, tuple(team.id for team in db.find_rows(Team))),
        "no event": build_public_view(db, None),
    }
    for event in db.find_newest_rows(Event, 3):
        views[event.id] = (
            build_public_view(db, event.id, include_charts=True),
            get_standings(db, event.id),
            get_latest_result(db, event.id),
            describe_event_progress(db, event.id),
        )
    return views
