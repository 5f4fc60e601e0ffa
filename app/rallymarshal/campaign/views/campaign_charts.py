"""Charts of prestige and team accounts across events.

Values are computed backward from the current balances, so the cost of charting the recent events
doesn't depend on the campaign's length.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import replace

from rallymarshal.campaign import event_index
from rallymarshal.campaign.ledger import postings
from rallymarshal.core import ledger
from rallymarshal.core.charts import Chart, Marker, MarkerType, Series
from rallymarshal.core.ids import EventId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.core.text import capitalize_first
from rallymarshal.storage import aggregates
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import (
    Balance,
    Character,
    Entrant,
    Event,
    EventState,
    RefereeAction,
    Team,
)

RECENT_EVENT_COUNT = 20
"""The number of events in a chart, unless all_events is true."""

BalanceHistories = dict[Account, tuple[int, ...]]


@cached_query
def build_campaign_charts(
    db: Database, *, published: bool = False, all_events: bool = False
) -> tuple[Chart, ...]:
    total = event_index.count_events(db)
    newest = event_index.find_newest_events(db, total if all_events else RECENT_EVENT_COUNT + 1)[
        ::-1
    ]
    events = newest if all_events else newest[-RECENT_EVENT_COUNT:]
    if not events:
        return ()
    previous_event_id = newest[0].id if len(newest) > len(events) else None
    numbers = range(total - len(events) + 1, total + 1)
    titles = [event_index.format_event_title(db, event) for event in events]
    template = Chart(
        id="",
        title="",
        step_name="Event",
        steps=("Before" if previous_event_id else "Start", *map(str, numbers), "Now"),
        step_titles=(f"Before {events[0].name}", *(event.name for event in events), "Now"),
        step_tooltips=(f"Before {titles[0]}", *titles, "Now"),
        series=(),
    )
    teams = db.find_rows(Team)
    wins = defaultdict(list)
    step_by_event = {event.id: index for index, event in enumerate(events, 1)}
    for entrant in db.find_rows(Entrant.Filter(event_id=tuple(step_by_event), position=1)):
        wins[entrant.team_id].append(
            (step_by_event[entrant.event_id], Marker(MarkerType.WIN, "Won"))
        )

    def build_team_series(team: Team, points: Sequence[int]) -> Series:
        return Series(team.name, str(team.number), team.colour, tuple(points), tuple(wins[team.id]))

    prestige_histories = _compute_balance_histories(
        db, ("prestige", "dead"), events, previous_event_id, published=published
    )
    character_series = _build_character_series(db, prestige_histories, teams)
    by_team = []
    for team in teams:
        member_series = [series for member, series in character_series if member.team_id == team.id]
        histories = [
            prestige_histories[ledger.get_prestige_account(m.id)]
            for m, _ in character_series
            if m.team_id == team.id
        ]
        series = build_team_series(team, [sum(points) for points in zip(*histories, strict=True)])
        deaths = tuple(marker for member in member_series for marker in member.markers)
        by_team += [replace(series, markers=series.markers + deaths)] if member_series else []
    charts = [
        _build_chart(template, "campaign-team-prestige", "Prestige by team, campaign", by_team),
        _build_chart(
            template,
            "campaign-prestige",
            "Prestige by character, campaign",
            [s for _, s in character_series],
        ),
    ]
    if visible_teams := [team for team in teams if team.is_ledger_public or not published]:
        kinds = [kind for kind in ledger.get_account_kinds().values() if kind.is_charted]
        team_histories = _compute_balance_histories(
            db,
            tuple(kind.name for kind in kinds),
            events,
            previous_event_id,
            published=False,
            finished_only=published,
        )
        for kind in kinds:
            histories_by_team = {
                account.id: points
                for account, points in team_histories.items()
                if (account.kind, account.owner_type) == (kind.name, OwnerType.TEAM)
            }
            series_list = [
                build_team_series(team, points)
                for team in visible_teams
                if (points := histories_by_team.get(team.id))
            ]
            chart = _build_chart(template, kind.label, capitalize_first(kind.label), series_list)
            charts.append(replace(chart, unit=kind.unit))
    return tuple(chart for chart in charts if any(any(s.points) for s in chart.series))


def _compute_balance_histories(
    db: Database,
    kinds: tuple[str, ...],
    events: Sequence[Event],
    previous_event_id: EventId | None,
    *,
    published: bool,
    finished_only: bool = False,
) -> BalanceHistories:
    """Return the balance of each account of kinds before events, after each one, and now.

    If finished_only, open events are excluded, because their lines may reveal a secret.
    """
    step_by_event = {event.id: index for index, event in enumerate(events, 1)}
    open_event_ids = (
        [event.id for event in db.find_rows(Event.Filter(state=EventState.OPEN))]
        if finished_only
        else []
    )
    event_ids = [previous_event_id or EventId(0), *step_by_event]
    last_action_ids = aggregates.get_last_action_ids(db, event_ids)
    boundaries = list(accumulate((last_action_ids.get(event_id, 0) for event_id in event_ids), max))
    deltas: defaultdict[int, list[int]] = defaultdict(lambda: [0] * (len(events) + 2))
    withheld: defaultdict[int, int] = defaultdict(int)
    changes = aggregates.sum_balance_changes(
        db, kinds, [*step_by_event, *open_event_ids], boundaries[0], published=published
    )
    initial_action_ids = _find_initial_action_ids(db, boundaries[0])
    for balance, event, action, amount in changes:
        if event in open_event_ids:
            withheld[balance] += amount
        elif event or action not in initial_action_ids:
            step = step_by_event[event] if event else bisect_left(boundaries, action)
            deltas[balance][step] += amount
    histories = {}
    for row in db.find_rows(Balance.Filter(kind=kinds)):
        current = (row.published_total if published else row.total) - withheld[row.id]
        start = current - sum(deltas[row.id])
        histories[postings.to_account(row)] = tuple(
            start + gain for gain in accumulate(deltas[row.id])
        )
    return histories


def _find_initial_action_ids(db: Database, after_action_id: int) -> set[int]:
    """Return the ids of opening balance actions, which count toward a series' first point."""
    return {
        action.id
        for action in db.find_rows(RefereeAction.Filter(event_id=None, kind="opening"))
        if action.id > after_action_id
    }


def _build_character_series(
    db: Database, prestige_histories: BalanceHistories, teams: Sequence[Team]
) -> list[tuple[Character, Series]]:
    """Return a series for each character with prestige. It ends at an unreverted death."""
    teams_by_id = {team.id: team for team in teams}
    character_ids = [
        a.id
        for a in prestige_histories
        if a.kind == "prestige" and a.owner_type is OwnerType.CHARACTER
    ]
    character_series = []
    for member in db.find_rows(Character.Filter(id=tuple(character_ids))):
        points: tuple[int | None, ...] = prestige_histories[ledger.get_prestige_account(member.id)]
        if not any(points):
            continue
        dead = prestige_histories.get(ledger.get_dead_account(member.id), (0,))
        death_steps = [index for index in range(1, len(dead)) if dead[index] > dead[index - 1]]
        if dead[-1]:
            end = death_steps[-1] + 1 if death_steps else 0
            points = points[:end] + (None,) * (len(points) - end)
        markers = tuple(
            (index, Marker(MarkerType.DEATH, f"{member.name} died")) for index in death_steps
        )
        team = teams_by_id[member.team_id]
        character_series.append(
            (member, Series(member.name, str(team.number), team.colour, points, markers))
        )
    return character_series


def _build_chart(
    template: Chart, chart_id: str, title: str, series_list: Sequence[Series]
) -> Chart:
    """Return a chart of series_list, without the last step unless a value changed in it."""
    if any(series.points[-1] not in (None, series.points[-2]) for series in series_list):
        return replace(template, id=chart_id, title=title, series=tuple(series_list))
    end = len(template.steps) - 1
    truncated = (
        replace(s, points=s.points[:end], markers=tuple(m for m in s.markers if m[0] < end))
        for s in series_list
    )
    steps, titles = template.steps[:end], template.step_titles[:end]
    return replace(
        template, id=chart_id, title=title, steps=steps, step_titles=titles, series=tuple(truncated)
    )
