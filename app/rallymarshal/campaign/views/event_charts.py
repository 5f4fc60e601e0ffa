"""The history of an event's closed stages, and the charts built from it."""

from collections import Counter
from functools import partial
from itertools import accumulate
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import (
    get_event_game,
    get_latest_result,
    get_standings,
    load_stored_result,
)
from rallymarshal.core import ledger
from rallymarshal.core.charts import Chart, Marker, MarkerType, Series, StageSummary
from rallymarshal.core.ids import EventId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.encoding import unpack_value
from rallymarshal.storage.rows import Character, LedgerLine, Stage, Team, match_public


class _StoredEntrants(Struct):
    """The entrants field of StoredStageInput, which decodes without the rest."""

    entrants: tuple[EntrantInfo, ...]


def sum_changes_by_stage(
    db: Database, event_id: EventId, balance_ids: tuple[int, ...], *, published: bool
) -> dict[int | None, dict[int, int]]:
    """Return the change of each of balance_ids by stage id, including actions after the stage.

    The key None has the changes before the first stage.
    """
    selection = LedgerLine.Filter(event_id=event_id, public=match_public(published))
    selected_ids = set(balance_ids)
    deltas: dict[int | None, dict[int, int]] = {}
    for (stage, row), amount in db.sum_column(
        selection, "amount", ["stage_id", "balance_id"]
    ).items():
        if row in selected_ids:
            deltas.setdefault(stage, {})[row] = amount
    return deltas


@cached_query
def get_closed_stages(db: Database, event_id: EventId) -> tuple[Stage, ...]:
    stages = (
        stage for stage in db.find_rows(Stage.Filter(event_id=event_id)) if stage.result is not None
    )
    return tuple(sorted(stages, key=lambda stage: stage.number))


@cached_query
def get_stage_history(
    db: Database, event_id: EventId, *, published: bool = False, limit: int = 0
) -> tuple[StageSummary[Any], ...]:
    """Return the closed stages, oldest first: all of them, or the last limit if that is not 0."""
    game, entrant_infos = get_event_game(db, event_id), entrants.get_entrant_infos(db, event_id)
    rows = postings.get_balance_rows(db, OwnerType.ENTRANT, tuple(entrant_infos))
    accounts = {row.id: account for account, row in rows.items()}
    deltas = sum_changes_by_stage(db, event_id, tuple(accounts), published=published)
    running_totals = Counter(deltas.get(None, {}))
    summaries = []
    stages = get_closed_stages(db, event_id)
    for index, stage in enumerate(stages):
        running_totals.update(deltas.get(stage.id, {}))
        if limit and index < len(stages) - limit:
            continue
        result = load_stored_result(db, stage, published=published)
        withdrawn_ids = {
            entrant_info.id
            for entrant_info in unpack_value(stage.stage_input, _StoredEntrants).entrants
            if entrant_info.withdrawn
        }
        balances: dict[Account, int] = {accounts[row]: n for row, n in running_totals.items() if n}
        stage_entrants = {
            entrant_id: replace(entrant_info, withdrawn=entrant_id in withdrawn_ids)
            for entrant_id, entrant_info in entrant_infos.items()
        }
        standings = tuple(game.compute_standings(result, stage_entrants, balances))
        summaries.append(
            StageSummary(stage.number, result, standings, tuple(game.list_markers(result)))
        )
    return tuple(summaries)


@cached_query
def build_game_charts(
    db: Database, event_id: EventId, *, published: bool = False
) -> tuple[Chart, ...]:
    """Return the game's non-empty charts. The open stage counts only if has_live_charts."""
    summaries = get_stage_history(db, event_id, published=published)
    game = get_event_game(db, event_id)
    if game.has_live_charts and (
        stage := db.find_last_row(Stage.Filter(event_id=event_id, result=None))
    ):
        result = get_latest_result(db, event_id, published=published)
        standings = get_standings(db, event_id, published=published)
        summaries += (StageSummary(stage.number, result, standings),)
    charts = (
        game.build_charts(summaries, entrants.get_entrant_infos(db, event_id)) if summaries else ()
    )
    return tuple(chart for chart in charts if chart.get_ranked_series())


@cached_query
def build_event_charts(
    db: Database, event_id: EventId, *, published: bool = False
) -> tuple[Chart, ...]:
    """Return the game's charts, followed by charts of the prestige gained in the event."""
    charts = build_game_charts(db, event_id, published=published)
    return charts + _build_prestige_charts(db, event_id, published) if charts else ()


def _build_prestige_charts(db: Database, event_id: EventId, published: bool) -> tuple[Chart, ...]:
    entrant_infos, summaries = (
        entrants.get_entrant_infos(db, event_id),
        get_stage_history(db, event_id, published=published),
    )
    teams = db.find_rows(Team.Filter(id=entrants.get_team_ids(db, event_id)))
    members = db.find_rows(Character.Filter(team_id=tuple(team.id for team in teams)))
    rows = postings.get_balance_rows(
        db, OwnerType.CHARACTER, tuple(member.id for member in members)
    )
    ids = {a: row.id for a, row in rows.items() if a.kind in ("prestige", "dead")}
    deltas = sum_changes_by_stage(db, event_id, tuple(ids.values()), published=published)
    steps = [
        deltas.get(stage_id, {})
        for stage_id in (None, *(s.id for s in get_closed_stages(db, event_id)))
    ]

    def get_gains(account: Account) -> list[int]:
        return [step.get(ids.get(account, 0), 0) for step in steps]

    by_team, by_character = [], []
    for team in teams:
        create_series, member_gains = (
            partial(Series, number=str(team.number), colour=team.colour),
            [],
        )
        for member in (member for member in members if member.team_id == team.id):
            if any(prestige_gains := get_gains(ledger.get_prestige_account(member.id))):
                death_steps = (
                    index
                    for index, n in enumerate(get_gains(ledger.get_dead_account(member.id)))
                    if n > 0
                )
                markers = tuple(
                    (index, Marker(MarkerType.DEATH, f"{member.name} died"))
                    for index in death_steps
                )
                member_gains.append(prestige_gains)
                by_character.append(
                    create_series(
                        member.name, points=tuple(accumulate(prestige_gains)), markers=markers
                    )
                )
        markers = tuple(
            (
                index,
                replace(
                    marker, text=f"{entrant_infos[entrant_id].name}: {marker.text or marker.kind}"
                ),
            )
            for index, stage in enumerate(summaries, 1)
            for entrant_id, marker in stage.markers
            if entrant_infos[entrant_id].team_id == team.id
        )
        points = accumulate(
            sum(prestige_gains[index] for prestige_gains in member_gains)
            for index in range(len(steps))
        )
        by_team.append(create_series(team.name, points=tuple(points), markers=markers))
    create_chart = partial(
        Chart,
        step_name=build_game_charts(db, event_id, published=published)[0].step_name,
        steps=("Start", *(str(stage.number) for stage in summaries)),
    )
    charts = (
        create_chart(id="team-prestige", title="Prestige won, by team", series=tuple(by_team)),
        create_chart(id="prestige", title="Prestige won, by character", series=tuple(by_character)),
    )
    return charts if by_character else ()
