"""Text search of an account's ledger lines, with the data for their running balance."""

from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from rallymarshal.storage.database import Database
from rallymarshal.storage.log_search import build_word_conditions
from rallymarshal.storage.rows import Event, LedgerLine, Stage
from rallymarshal.storage.tables import TABLES

NO_EVENT = "Between events"


class LedgerMatch(NamedTuple):
    line: LedgerLine
    later_sum: int
    """The sum of the later lines below before_id, matching or not."""


def search_ledger(
    db: Database,
    balance_id: int,
    search_text: str,
    *,
    units: Mapping[str, str],
    sign: int,
    limit: int,
    before_id: int | None,
) -> list[LedgerMatch]:
    """Return up to limit lines that match search_text, newest first, with ids below before_id.

    A sign of 1 or -1 selects only gains or losses. units has each game's term for a stage.
    """
    line, event, stage = TABLES[LedgerLine], TABLES[Event], TABLES[Stage]
    magnitude = sa.func.abs(line.c.amount)
    unit = sa.case(dict(units), value=event.c.game) if units else sa.null()
    text = sa.func.printf(
        "%s %s %s %d $%,d",
        sa.func.coalesce(event.c.name, NO_EVENT),
        sa.case((stage.c.id.is_not(None), sa.func.printf("after %s %d", unit, stage.c.number))),
        sa.func.json_extract(line.c.reason, "$.text"),
        magnitude,
        magnitude,
        type_=sa.Text,
    )
    scope = [
        line.c.balance_id == balance_id,
        *([] if before_id is None else [line.c.id < before_id]),
    ]
    joined = line.outerjoin(event, event.c.id == line.c.event_id).outerjoin(
        stage, stage.c.id == line.c.stage_id
    )
    select = sa.select(line).select_from(joined).order_by(line.c.id.desc()).limit(limit)
    select = select.where(
        *scope, line.c.amount * sign >= 0, *build_word_conditions(text, search_text)
    )
    db.tracker.record_reads([Event])
    lines = db.select_rows(LedgerLine, select, {})
    if not lines:
        return []
    later_sum = sa.func.sum(line.c.amount).over(order_by=line.c.id.desc()) - line.c.amount
    scanned = sa.select(line.c.id, later_sum.label("since")).where(
        *scope, line.c.id >= lines[-1].id
    )
    rows = scanned.subquery()
    sums_query = sa.select(rows).where(rows.c.id.in_([match.id for match in lines]))
    sums = {row.id: row.since for row in db.execute_query(sums_query, {}, reads=[LedgerLine])}
    return [LedgerMatch(match, sums[match.id]) for match in lines]
