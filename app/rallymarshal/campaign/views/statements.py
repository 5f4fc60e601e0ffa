"""An account's ledger lines with their running balance, read in pages."""

from collections.abc import Iterator

from msgspec import Struct

from rallymarshal.campaign.extensions import ADAPTERS, get_adapter
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.stages.state import format_stage_name
from rallymarshal.core.ledger import Account
from rallymarshal.storage.database import Database
from rallymarshal.storage.ledger_search import NO_EVENT, search_ledger
from rallymarshal.storage.rows import Event, LedgerLine, Stage

PAGE_SIZE = 60


class StatementEntry(Struct, frozen=True):
    line: LedgerLine
    period: str
    balance: int
    """The account's balance after this line, including lines that the filter excludes."""


def iter_statement(
    db: Database, account: Account, *, sign: int = 0, search: str = ""
) -> Iterator[StatementEntry]:
    """Yield the lines that match search, newest first. sign 1 or -1 selects gains or losses."""
    row = postings.get_balance_rows(db, account.owner_type, (account.id,)).get(account)
    if row is None:
        return
    balance, before_id = row.total, None
    units = {game: get_adapter(game).game.unit for game in ADAPTERS if search}
    while matches := search_ledger(
        db, row.id, search, units=units, sign=sign, limit=PAGE_SIZE, before_id=before_id
    ):
        yield from (
            StatementEntry(line, _format_period(db, line), balance - later_sum)
            for line, later_sum in matches
        )
        if len(matches) < PAGE_SIZE:
            return
        last, later_sum = matches[-1]
        balance, before_id = balance - later_sum - last.amount, last.id


def _format_period(db: Database, line: LedgerLine) -> str:
    if line.event_id is None:
        return NO_EVENT
    name = db.get_row(Event, line.event_id).name
    if line.stage_id is None:
        return name
    stage = format_stage_name(db, line.event_id, db.get_row(Stage, line.stage_id).number)
    return f"{name}, {'after ' if line.action_id else ''}{stage}"
