"""The differences that a correction makes to an event's postings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.ledger.accounts import get_account_owner
from rallymarshal.core.ids import StageId
from rallymarshal.core.ledger import Account
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, LedgerLine, RefereeAction, Stage


@dataclass(frozen=True)
class Difference:
    stage: int | None
    """None for the settlement."""
    owner: str
    account: Account
    text: str
    before: int
    after: int


PostingTotals = Counter[tuple[int | None, Account, str]]


def sum_event_postings(db: Database, event: Event) -> PostingTotals:
    numbers = {stage.id: stage.number for stage in db.find_rows(Stage.Filter(event_id=event.id))}
    rows, sums = db.find_rows(LedgerLine.Filter(event_id=event.id)), PostingTotals()
    payouts = {
        action.id
        for action in db.find_rows(
            RefereeAction.Filter(event_id=event.id, kind=lifecycle.PAYOUT_KINDS)
        )
    }
    for row, posting in zip(rows, postings.to_postings(db, rows), strict=True):
        number = None if row.action_id in payouts else numbers.get(row.stage_id or StageId(0), 1)
        sums[number, posting.account, posting.reason.text] += posting.amount
    return sums


def compute_differences(
    db: Database, before: PostingTotals, after: PostingTotals
) -> list[Difference]:
    differences = [
        Difference(key[0], get_account_owner(db, key[1])[0], *key[1:], before[key], after[key])
        for key in {**before, **after}
        if before[key] != after[key]
    ]
    return sorted(differences, key=lambda change: (change.stage is None, change.stage or 0))


def compute_net_changes(differences: Iterable[Difference]) -> dict[Account, int]:
    """Return the non-zero net change of each account, which an adjustment can post instead."""
    net: Counter[Account] = Counter()
    for change in differences:
        net[change.account] += change.after - change.before
    return {account: amount for account, amount in net.items() if amount}
