"""The stored ledger: writing postings, and reading balances."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import UNSET

from rallymarshal.core.explanations import Basis, Explanation, Term
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.core.ledger import Account, OwnerType, Posting, sum_postings
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import (
    Balance,
    Event,
    LedgerLine,
    Match,
    RefereeAction,
    Stage,
    match_public,
)

_MAX_EXPLANATION_TERMS = 12
_CORRECTION_PREFIX = "Correction: "


def to_account(row: Balance) -> Account:
    for owner_type, owner_id in (
        (OwnerType.CHARACTER, row.character_id),
        (OwnerType.ENTRANT, row.entrant_id),
        (OwnerType.TEAM, row.team_id),
        (OwnerType.VEHICLE, row.vehicle_id),
    ):
        if owner_id is not None:
            return Account(row.kind, owner_type, owner_id, row.detail)
    raise ValueError(f"Balance {row.id} has no owner id")


@cached_query
def get_balance_rows(
    db: Database, owner_type: OwnerType, ids: tuple[int, ...]
) -> dict[Account, Balance]:
    selection = msgspec.structs.replace(Balance.Filter(), **{f"{owner_type}_id": ids})
    return {to_account(row): row for row in db.find_rows(selection)}


def get_balances(
    db: Database, owner_type: OwnerType, ids: Iterable[int], *, published: bool = False
) -> dict[Account, int]:
    """Return the non-zero balances of the owners with ids."""
    return {
        account: amount
        for account, row in get_balance_rows(db, owner_type, tuple(ids)).items()
        if (amount := row.published_total if published else row.total)
    }


def get_balance(db: Database, account: Account, *, published: bool = False) -> int:
    row = get_balance_rows(db, account.owner_type, (account.id,)).get(account)
    return 0 if row is None else row.published_total if published else row.total


def find_ledger_lines(
    db: Database, account: Account, stage_id: Match[StageId] = UNSET
) -> tuple[LedgerLine, ...]:
    row = get_balance_rows(db, account.owner_type, (account.id,)).get(account)
    return db.find_rows(LedgerLine.Filter(balance_id=row.id, stage_id=stage_id)) if row else ()


def to_postings(db: Database, rows: Sequence[LedgerLine]) -> list[Posting]:
    ids = tuple({row.balance_id for row in rows})
    accounts = (
        {row.id: to_account(row) for row in db.find_rows(Balance.Filter(id=ids))} if ids else {}
    )
    return [
        Posting(accounts[r.balance_id], r.amount, r.reason, r.public, r.is_irreversible)
        for r in rows
    ]


def sum_event_changes(db: Database, event_id: EventId) -> dict[Account, int]:
    """Return the net change of each account in the event."""
    sums = db.sum_column(LedgerLine.Filter(event_id=event_id), "amount", ["balance_id"])
    rows = db.find_rows(Balance.Filter(id=tuple(balance_id for (balance_id,) in sums)))
    return {to_account(row): sums[row.id,] for row in rows}


def explain_balance(
    db: Database, account: Account, title: str, *, published: bool = False
) -> Explanation:
    """Return the balance as a sum of its latest lines. If published, omit the referee's reasons."""
    row = get_balance_rows(db, account.owner_type, (account.id,)).get(account)
    public = match_public(published)
    rows = (
        db.find_newest_rows(
            LedgerLine.Filter(balance_id=row.id, public=public), _MAX_EXPLANATION_TERMS
        )
        if row
        else ()
    )
    terms = [
        Term(
            ledger_line.amount,
            ledger_line.reason.text if ledger_line.reason.rule or not published else "awarded",
        )
        for ledger_line in reversed(rows)
    ]
    if earlier_total := get_balance(db, account, published=published) - sum(
        term.amount for term in terms
    ):
        terms.insert(0, Term(earlier_total, "earlier"))
    return Explanation(title, basis=Basis.RULE, terms=tuple(terms), unit=account.unit)


def post_action(
    db: Database,
    kind: str,
    postings: Sequence[Posting],
    *,
    event: Event | None = None,
    detail: object = None,
) -> RefereeAction:
    """Insert an action of kind outside any stage, with its postings.

    Its stage_id is that of the latest closed stage of event.
    """
    stages = db.find_newest_rows(Stage.Filter(event_id=event.id), 2) if event else ()
    action = db.insert_row(
        RefereeAction(
            event_id=event.id if event else None,
            stage_id=next((stage.id for stage in stages if stage.result is not None), None),
            kind=kind,
            detail=msgspec.to_builtins(detail or {}),
        )
    )
    _apply_postings(db, postings, (), action.event_id, action.stage_id, action.id)
    return action


def delete_action(db: Database, action: RefereeAction) -> list[Posting]:
    """Delete an action that post_action inserted, and return its deleted postings."""
    rows = db.find_rows(LedgerLine.Filter(action_id=action.id))
    postings = to_postings(db, rows)
    _apply_postings(db, (), rows, action.event_id, action.stage_id, action.id)
    db.delete_rows(action)
    return postings


def post_difference(
    db: Database, kind: str, due: Sequence[Posting], *, event: Event, detail: object = None
) -> dict[Account, int]:
    """Post the difference between due and what the event's actions of kind have posted.

    Irreversible postings are ignored. Return the change of each account.
    """
    action_ids = tuple(
        action.id for action in db.find_rows(RefereeAction.Filter(event_id=event.id, kind=kind))
    )
    paid = to_postings(
        db, db.find_rows(LedgerLine.Filter(action_id=action_ids, is_irreversible=False))
    )
    shortfalls: Counter[tuple[Account, str, bool]] = Counter()
    for sign, postings in (
        (1, [posting for posting in due if not posting.is_irreversible]),
        (-1, paid),
    ):
        for posting in postings:
            text = posting.reason.text.removeprefix(_CORRECTION_PREFIX)
            shortfalls[posting.account, text, posting.public] += sign * posting.amount
    corrections = [
        Posting(account, amount, Explanation(_CORRECTION_PREFIX + text), public)
        for (account, text, public), amount in shortfalls.items()
        if amount
    ]
    if corrections or detail:
        post_action(db, kind, corrections, event=event, detail=detail)
    return sum_postings(corrections)


def sync_stage_postings(db: Database, stage: Stage, postings: Sequence[Posting]) -> set[Account]:
    """Make the stage's stored lines equal postings, and return the accounts that changed."""
    expected = Counter(postings)
    stored = db.find_rows(LedgerLine.Filter(stage_id=stage.id, action_id=None))
    stale, changed_accounts = [], set()
    for row, posting in zip(stored, to_postings(db, stored), strict=True):
        if expected[posting]:
            expected[posting] -= 1
        else:
            stale.append(row)
            changed_accounts.add(posting.account)
    added = list(expected.elements())
    _apply_postings(db, added, stale, stage.event_id, stage.id, None)
    return changed_accounts | {posting.account for posting in added}


def _apply_postings(
    db: Database,
    added: Sequence[Posting],
    removed: Sequence[LedgerLine],
    event_id: EventId | None,
    stage_id: StageId | None,
    action_id: int | None,
) -> None:
    """Insert added, delete removed, and update the running totals of their accounts."""
    deltas: defaultdict[Account, list[int]] = defaultdict(lambda: [0, 0])
    for sign, postings in ((1, added), (-1, to_postings(db, removed))):
        for posting in postings:
            deltas[posting.account][0] += sign * posting.amount
            deltas[posting.account][1] += sign * posting.amount * posting.public
    rows: dict[Account, Balance] = {}
    for owner_type in {account.owner_type for account in deltas}:
        rows |= get_balance_rows(
            db, owner_type, tuple({a.id for a in deltas if a.owner_type == owner_type})
        )
    db.update_rows(
        Balance,
        {
            row.id: {"total": row.total + total, "published_total": row.published_total + published}
            for account, (total, published) in deltas.items()
            if (total or published) and (row := rows.get(account))
        },
    )
    for account, (total, published) in deltas.items():
        if account not in rows:
            row = Balance(
                kind=account.kind, detail=account.detail, total=total, published_total=published
            )
            owner_column = {f"{account.owner_type}_id": account.id}
            rows[account] = db.insert_row(msgspec.structs.replace(row, **owner_column))
    db.delete_rows(*removed)
    db.insert_rows(
        [
            LedgerLine(
                balance_id=rows[posting.account].id,
                event_id=event_id,
                stage_id=stage_id,
                action_id=action_id,
                amount=posting.amount,
                reason=posting.reason,
                public=posting.public,
                is_irreversible=posting.is_irreversible,
            )
            for posting in added
            if posting.amount
        ]
    )
