"""Aggregate queries over ranges of events, for the campaign charts and the season table."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from rallymarshal.core.ids import EntrantId, EventId, TeamId
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Balance, Entrant, Event, EventState, LedgerLine, RefereeAction
from rallymarshal.storage.tables import TABLES

SeasonStart = tuple[int, tuple[int, ...]]
"""(event id, earlier event ids). A season has the events above that id, and the earlier ones."""


def list_event_ids(db: Database, *, excluded_games: Collection[str]) -> tuple[EventId, ...]:
    event = TABLES[Event]
    select = sa.select(event.c.id).where(event.c.game.not_in(excluded_games)).order_by(event.c.id)
    return tuple(row.id for row in db.execute_query(select, {}, reads=[Event]))


def get_last_action_ids(db: Database, event_ids: Sequence[EventId]) -> dict[EventId, int]:
    """Return each event's last action id, which orders it among the actions outside events."""
    action = TABLES[RefereeAction]
    select = sa.select(action.c.event_id, sa.func.max(action.c.id)).where(
        action.c.event_id.in_(event_ids)
    )
    return {
        row[0]: row[1]
        for row in db.execute_query(select.group_by(action.c.event_id), {}, reads=[RefereeAction])
    }


def sum_balance_changes(
    db: Database,
    kinds: Sequence[str],
    event_ids: Sequence[EventId],
    after_action_id: int,
    *,
    published: bool,
) -> list[tuple[int, EventId | None, int, int]]:
    """Return (balance id, event id, action id, amount) for the accounts of kinds.

    Lines are grouped by event for event_ids, and by action outside events after after_action_id.
    """
    line, balance, action = TABLES[LedgerLine], TABLES[Balance], TABLES[RefereeAction]
    # Joining by `+ 0` disables the index, which would scan each balance's whole history.
    select = sa.select(line.c.balance_id).join(balance, balance.c.id == line.c.balance_id + 0)
    select = select.where(balance.c.kind.in_(kinds), line.c.public if published else sa.true())
    total = sa.func.sum(line.c.amount)
    event_query = select.add_columns(line.c.event_id, sa.literal(0), total)
    event_query = event_query.where(line.c.event_id.in_(event_ids))
    action_ids = sa.select(action.c.id).where(
        action.c.event_id.is_(None), action.c.id > after_action_id
    )
    action_query = select.add_columns(sa.null(), line.c.action_id, total).where(
        line.c.action_id.in_(action_ids)
    )
    return [
        tuple(row)
        for query, group_column in (
            (event_query, line.c.event_id),
            (action_query, line.c.action_id),
        )
        for row in db.execute_query(
            query.group_by(group_column, line.c.balance_id), {}, reads=[LedgerLine]
        )
    ]


def _select_settled_events(start: SeasonStart, end: SeasonStart | None) -> sa.Select[EventId]:
    event = TABLES[Event]

    def build_start_condition(boundary: SeasonStart) -> sa.ColumnElement[bool]:
        return (event.c.id > boundary[0]) | event.c.id.in_(boundary[1])

    select = sa.select(event.c.id).where(
        event.c.state == EventState.SETTLED, build_start_condition(start)
    )
    return select if end is None else select.where(~build_start_condition(end))


def list_settled_event_ids(
    db: Database, start: SeasonStart, end: SeasonStart | None
) -> tuple[EventId, ...]:
    return tuple(
        row.id for row in db.execute_query(_select_settled_events(start, end), {}, reads=[Event])
    )


class FinishRow(NamedTuple):
    event_id: EventId
    entrant_id: EntrantId
    team_id: TeamId | None
    name: str
    position: int | None


def list_finishes(db: Database, event_ids: Sequence[EventId]) -> list[FinishRow]:
    """Return the result of every entrant of event_ids, in entry order."""
    column = TABLES[Entrant].c
    select = sa.select(column.event_id, column.id, column.team_id, column.name, column.position)
    select = select.where(column.event_id.in_(event_ids)).order_by(column.id)
    return [FinishRow(*row) for row in db.execute_query(select, {}, reads=[Entrant])]


def list_one_off_entries(db: Database) -> list[tuple[str, str, EventId, EntrantId]]:
    """Return (name, game, event id, entrant id) of each entrant without a team, newest first."""
    entrant, event = TABLES[Entrant], TABLES[Event]
    select = sa.select(entrant.c.name, event.c.game, event.c.id, entrant.c.id)
    select = select.join_from(entrant, event).where(entrant.c.team_id.is_(None))
    rows = db.execute_query(select.order_by(entrant.c.id.desc()), {}, reads=[Entrant, Event])
    return [tuple(row) for row in rows]
