"""Range checks on balances, such as for a correction that reverts an amount already consumed."""

from collections.abc import Iterable, Iterator, Mapping

from rallymarshal.campaign.ledger.accounts import get_account_owner, is_public
from rallymarshal.campaign.ledger.postings import get_balance, post_action
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ledger import Account, Posting, get_account_kind, get_account_kinds
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event


def format_account_title(db: Database, account: Account) -> str:
    account_name = f"{account.detail} {account.kind}".strip()
    return f"{get_account_owner(db, account)[0]}: {account_name}"


def validate_counts(db: Database, accounts: Iterable[Account], recovery_hint: str) -> None:
    """Raise ValidationError, ending in recovery_hint, if a counted account is out of range."""
    for account in _compute_excesses(db, accounts):
        raise ValidationError(
            f"Later play depends on this ({format_account_title(db, account)}), "
            f"so it can't be changed. {recovery_hint}"
        )


def iter_subtotal_errors(db: Database, accounts: Iterable[Account]) -> Iterator[str]:
    """Yield a message for each subtotal that is outside 0..total, where accounts has either."""
    subtotal_kinds = [kind for kind in get_account_kinds().values() if kind.subtotal_of]
    subtotals = {
        account._replace(kind=kind.name): kind
        for account in accounts
        for kind in subtotal_kinds
        if account.kind in (kind.name, kind.subtotal_of)
    }
    for account, kind in subtotals.items():
        subtotal = get_balance(db, account)
        total = get_balance(db, account._replace(kind=kind.subtotal_of))
        if not 0 <= subtotal <= total:
            format_amount = kind.unit.format_amount
            yield (
                f"The {kind.label} of {get_account_owner(db, account)[0]} "
                f"({format_amount(subtotal)}) must be between {format_amount(0)} and its "
                f"{get_account_kind(kind.subtotal_of).label} ({format_amount(total)})."
            )


def validate_subtotals(db: Database, accounts: Iterable[Account]) -> None:
    """Raise ValidationError with the first message of iter_subtotal_errors, if any."""
    if message := next(iter_subtotal_errors(db, accounts), None):
        raise ValidationError(message)


def find_violated_accounts(db: Database, changes: Mapping[Account, int]) -> set[Account]:
    """Return the counted accounts that changes would put out of range."""
    return set(
        _compute_excesses(db, (account for account, delta in changes.items() if delta), changes)
    )


def write_off_excess(db: Database, event: Event, accounts: Iterable[Account]) -> None:
    """Post the amounts that bring accounts back into range after a stage is discarded."""
    explanation = Explanation("Put right during a stage that didn't count")
    if postings := [
        Posting(account, -excess, explanation, is_public(account))
        for account, excess in _compute_excesses(db, accounts).items()
    ]:
        post_action(db, "write-off", postings, event=event)


def _compute_excesses(
    db: Database, accounts: Iterable[Account], changes: Mapping[Account, int] = {}
) -> dict[Account, int]:
    counted = (
        account for account in sorted(set(accounts)) if get_account_kind(account.kind).is_counted
    )
    totals = {a: get_balance(db, a) + changes.get(a, 0) for a in counted}
    return {
        account: total if total < 0 else total - 1
        for account, total in totals.items()
        if total < 0 or (total > 1 and get_account_kind(account.kind).is_flag)
    }
