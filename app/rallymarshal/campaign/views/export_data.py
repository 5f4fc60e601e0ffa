"""A campaign as plain values, which are the only input of the exporters.

If published is true, the values come only from published results, ledger lines and log entries.
"""

import datetime
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from rallymarshal.campaign import event_index
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.ledger.accounts import is_public
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.rules.seasons import list_seasons
from rallymarshal.campaign.stages.state import (
    describe_event_progress,
    get_latest_result,
    get_standings,
    get_standings_report,
)
from rallymarshal.campaign.views import campaign_charts, event_charts
from rallymarshal.campaign.views.season import SeasonRow as SeasonRow
from rallymarshal.campaign.views.season_records import CampaignRecord
from rallymarshal.campaign.views.season_results import SeasonEvent as SeasonEvent
from rallymarshal.campaign.views.season_results import SeasonResults as SeasonResults
from rallymarshal.campaign.views.season_results import build_season_results
from rallymarshal.car_wars.vehicles import Design, VehicleKind
from rallymarshal.core.account_kinds import ExportField
from rallymarshal.core.charts import Chart
from rallymarshal.core.explanations import Explanation, Unit
from rallymarshal.core.game import AnyGame
from rallymarshal.core.ids import EventId, StageId, TeamId
from rallymarshal.core.ledger import Account, OwnerType, get_account_kind, get_account_kinds
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.core.standings import EntrantInfo, Standing
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import (
    Balance,
    CampaignInfo,
    Character,
    Entrant,
    Event,
    EventState,
    LedgerLine,
    LogEntry,
    Note,
    Stage,
    Team,
    Vehicle,
    match_public,
)


class LogRecord(Struct, frozen=True):
    text: str
    headline: bool = False
    secret: bool = False


class StageRecord(Struct, frozen=True):
    number: int
    closed: bool
    result: Any
    standings: Sequence[Standing]
    messages: Sequence[LogRecord]


class EventRecord(Struct, frozen=True, kw_only=True):
    number: int
    """The 1-based index of the event in the campaign."""
    name: str
    date: datetime.date | None = None
    game: AnyGame
    finished: bool
    progress: str
    entrants: dict[int, EntrantInfo]
    standings: Sequence[Standing]
    standings_as_of: str
    """See `StandingsReport.as_of`."""
    stages: Sequence[StageRecord]
    initial_messages: Sequence[LogRecord]
    charts: Sequence[Chart]
    public_schedule: Any = None
    """None unless the record is detailed."""


class MemberRecord(Struct, frozen=True):
    name: str
    seat: str
    prestige: int
    kills: int
    dead: bool
    skills: dict[str, tuple[int, str]]
    """(points, level) by skill name."""


class VehicleRecord(Struct, frozen=True, kw_only=True):
    name: str
    kind: VehicleKind
    hc: int | None
    top_speed: float | None
    crew: tuple[str, ...]
    weight: float | None = None
    design: Design | None = None
    """None if the team's ledger is private."""
    damage: dict[str, int] = {}


class TeamRecord(Struct, frozen=True):
    entrant_info: EntrantInfo
    money: dict[str, int]
    """Balances by account kind. Empty if the team's ledger is private."""
    members: Sequence[MemberRecord]
    vehicles: Sequence[VehicleRecord]
    notes: Sequence[str]


class LedgerRecord(Struct, frozen=True):
    event: str
    stage: int | None
    team: str
    owner: str
    account: Account
    amount: int
    balance: int
    reason: Explanation
    secret: bool


class ExportData(Struct, frozen=True, kw_only=True):
    """The data of one export. Fields that were not requested are empty."""

    campaign: str
    referee: bool
    events: Sequence[EventRecord] = ()
    seasons: Sequence[SeasonResults] = ()
    records: Sequence[CampaignRecord] = ()
    charts: Sequence[Chart] = ()
    teams: Sequence[TeamRecord] = ()
    ledger: Sequence[LedgerRecord] = ()


def create_export_data(db: Database, *, published: bool) -> ExportData:
    return ExportData(campaign=db.get_row(CampaignInfo, 1).name, referee=not published)


def list_season_results(db: Database) -> list[SeasonResults]:
    """Return the results of each season that has any."""
    seasons = (build_season_results(db, index) for index in range(len(list_seasons(db))))
    return [results for results in seasons if results.rows]


def build_export_charts(db: Database, *, published: bool, all_events: bool) -> Sequence[Chart]:
    return campaign_charts.build_campaign_charts(db, published=published, all_events=all_events)


def build_event_record(
    db: Database, event: Event, number: int, *, published: bool, detailed: bool = False
) -> EventRecord:
    """Return the record of event. If detailed, add its public schedule and prestige charts."""
    messages = _group_messages(db, event.id, published)
    report = get_standings_report(db, event.id, published=published)
    stages = [
        StageRecord(stage.number, True, stage.result, stage.standings, messages[stage.number])
        for stage in event_charts.get_stage_history(db, event.id, published=published)
    ]
    if open_stage := db.find_last_row(Stage.Filter(event_id=event.id, result=None)):
        result = get_latest_result(db, event.id, published=published)
        standings = get_standings(db, event.id, published=published)
        stages.append(
            StageRecord(open_stage.number, False, result, standings, messages[open_stage.number])
        )
    build_charts = event_charts.build_event_charts if detailed else event_charts.build_game_charts
    progress = describe_event_progress(db, event.id, published=published)
    return EventRecord(
        number=number,
        name=event.name,
        date=event_index.get_event_dates(db).get(event.id),
        game=get_adapter(event.game).game,
        finished=event.state is not EventState.OPEN,
        progress=progress.removeprefix(f"{event.name}, "),
        entrants=entrants.get_entrant_infos(db, event.id),
        standings=report.rows,
        standings_as_of=report.as_of,
        stages=stages,
        initial_messages=messages[0],
        charts=build_charts(db, event.id, published=published),
        public_schedule=get_adapter(event.game).build_public_schedule(db, event)
        if detailed
        else None,
    )


def _group_messages(
    db: Database, event_id: EventId, published: bool
) -> defaultdict[int, list[LogRecord]]:
    """Return messages by stage number. Those between stages join the previous stage, or 0."""
    numbers = {stage.id: stage.number for stage in db.find_rows(Stage.Filter(event_id=event_id))}
    messages, latest_number = defaultdict[int, list[LogRecord]](list), 0
    for entry in db.find_rows(LogEntry.Filter(event_id=event_id, public=match_public(published))):
        if entry.public or entry.is_stage_message or entry.headline:
            number = numbers.get(entry.stage_id or StageId(0), latest_number)
            messages[number].append(LogRecord(entry.text, entry.headline, not entry.public))
            latest_number = max(latest_number, number)
    for note in () if published else db.find_rows(Note.Filter(event_id=event_id)):
        number = note.stage_number or 0
        messages[number if number in numbers.values() else 0].append(
            LogRecord(f"Note: {note.text}", secret=True)
        )
    return messages


def sum_withheld_amounts(db: Database, *, published: bool) -> dict[int, int]:
    """If published, return by balance id the sum of the private lines of open events.

    Even a public ledger omits those lines until the event is over.
    """
    open_event_ids = tuple(
        event.id for event in db.find_rows(Event.Filter(state=EventState.OPEN)) if published
    )
    sums = db.sum_column(
        LedgerLine.Filter(event_id=open_event_ids, public=False), "amount", ["balance_id"]
    )
    return {balance: amount for (balance,), amount in sums.items()}


def _list_exported_kinds(field: ExportField) -> list[str]:
    return [kind.name for kind in get_account_kinds().values() if kind.export_field == field]


def build_team_records(
    db: Database, *, published: bool, format_level: Callable[[int, str], str]
) -> list[TeamRecord]:
    """Return a record of each active team. format_level formats (points, skill name)."""
    withheld = sum_withheld_amounts(db, published=published)
    money_kinds = [kind.name for kind in get_account_kinds().values() if kind.unit is Unit.MONEY]

    def get_private_totals(
        owner_type: OwnerType, owner_id: int, kinds: Sequence[str]
    ) -> dict[str, int]:
        rows = postings.get_balance_rows(db, owner_type, (owner_id,)).values()
        totals = {
            row.detail or row.kind: row.total - withheld.get(row.id, 0)
            for row in rows
            if row.kind in kinds
        }
        return {name: total for name, total in sorted(totals.items()) if total}

    records = []
    for team in teams.get_active_teams(db):
        is_visible, cars = (
            team.is_ledger_public or not published,
            teams.get_team_vehicles(db, team.id),
        )
        characters = db.find_rows(Character.Filter(team_id=team.id, dismissed=False))
        names = {character.id: character.name for character in characters}
        seats = {car.gunner_id: f"gunner of {car.name}" for car in cars}
        seats |= {car.driver_id: f"driver of {car.name}" for car in cars}
        members = []
        for character in characters:
            balances = postings.get_balances(
                db, OwnerType.CHARACTER, [character.id], published=published
            )
            totals_by_kind = {account.kind: amount for account, amount in balances.items()}
            skills = {
                a.detail: (points, format_level(points, a.detail))
                for a, points in sorted(balances.items())
                if get_account_kind(a.kind).export_field == "skills"
            }
            kill_count = sum(totals_by_kind.get(kind, 0) for kind in _list_exported_kinds("kills"))
            scores = totals_by_kind.get("prestige", 0), kill_count
            seat = seats.get(character.id, "")
            members.append(
                MemberRecord(character.name, seat, *scores, "dead" in totals_by_kind, skills)
            )
        vehicles = [
            VehicleRecord(
                name=car.name,
                kind=car.kind,
                hc=car.hc,
                top_speed=car.top_speed,
                crew=tuple(
                    names[character_id]
                    for character_id in (car.driver_id, car.gunner_id)
                    if character_id in names
                ),
                weight=car.weight if is_visible else None,
                design=car.design if is_visible else None,
                damage=get_private_totals(OwnerType.VEHICLE, car.id, _list_exported_kinds("damage"))
                if is_visible
                else {},
            )
            for car in cars
        ]
        money = (
            dict.fromkeys(money_kinds, 0) | get_private_totals(OwnerType.TEAM, team.id, money_kinds)
            if is_visible
            else {}
        )
        notes = (
            [] if published else [note.text for note in db.find_rows(Note.Filter(team_id=team.id))]
        )
        entrant_info = EntrantInfo(team.id, team.name, str(team.number), team.colour, team.id)
        records.append(TeamRecord(entrant_info, money, members, vehicles, notes))
    return records


def iter_ledger_records(
    db: Database, *, published: bool, on_progress: ProgressCallback
) -> Iterator[LedgerRecord]:
    """Yield the ledger lines, oldest first, omitting secrets if published."""
    all_teams = {team.id: team for team in db.find_rows(Team)}
    owners: dict[tuple[OwnerType, int], tuple[str, TeamId | None]] = {
        (OwnerType.TEAM, t.id): (t.name, t.id) for t in all_teams.values()
    }
    owners |= {(OwnerType.CHARACTER, c.id): (c.name, c.team_id) for c in db.find_rows(Character)}
    owners |= {(OwnerType.VEHICLE, v.id): (v.name, v.team_id) for v in db.find_rows(Vehicle)}
    owners |= {(OwnerType.ENTRANT, e.id): (e.name, e.team_id) for e in db.find_rows(Entrant)}
    accounts = {row.id: postings.to_account(row) for row in db.find_rows(Balance)}
    events = {event.id: event for event in db.find_rows(Event)}
    numbers = {
        stage_id: number for (stage_id,), number in db.sum_column(Stage, "number", ["id"]).items()
    }
    running_totals: defaultdict[int, int] = defaultdict(int)
    total = db.count_rows(LedgerLine)
    for index, line in enumerate(db.iter_rows(LedgerLine)):
        on_progress(index, total)
        account, event = accounts[line.balance_id], events[line.event_id] if line.event_id else None
        name, team_id = owners[account.owner_type, account.id]
        team, reason = all_teams[team_id] if team_id else None, line.reason
        if published and not is_public(account):
            if account.unit is not Unit.MONEY or not (team and team.is_ledger_public):
                continue
            if not line.public and event and event.state is EventState.OPEN:
                continue
        elif published and not line.public:
            continue
        if published:
            # The referee's reasons are private, and a stage's private line may name a secret.
            is_safe = reason.rule and (line.public or line.action_id)
            reason = Explanation(reason.text if is_safe else "")
        running_totals[line.balance_id] += line.amount
        yield LedgerRecord(
            event.name if event else "",
            numbers.get(line.stage_id),
            team.name if team else "",
            name,
            account,
            line.amount,
            running_totals[line.balance_id],
            reason,
            secret=not (published or line.public),
        )
