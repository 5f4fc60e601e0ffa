"""Helpers for paddock commands: prices, payments, log entries and ledger postings."""

from collections.abc import Sequence

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger.accounts import is_public
from rallymarshal.campaign.ledger.postings import get_balance, post_action
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.car_wars.vehicles import get_tire_part_name
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Unit
from rallymarshal.core.ids import TeamId
from rallymarshal.core.ledger import Account, Posting
from rallymarshal.core.money import format_money
from rallymarshal.games.death_rally.rules.accounts import get_lost_wheel_account
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Team


def get_rally_rules(db: Database) -> Rules:
    return get_active_rules(db, Rules)


def create_posting(account: Account, amount: int, reason: Explanation | str) -> Posting:
    reason = Explanation(reason) if isinstance(reason, str) else reason
    return Posting(account, amount, reason, public=is_public(account), is_irreversible=True)


def create_zeroing_posting(db: Database, account: Account, reason: Explanation | str) -> Posting:
    return create_posting(account, -get_balance(db, account), reason)


def resolve_price(
    text: str, proposed_price: Explanation, entered_price: int | None
) -> tuple[int, Explanation]:
    """Return the price and its explanation: `entered_price` if given, else `proposed_price`."""
    if entered_price is None or entered_price == proposed_price.total:
        return proposed_price.total, Explanation(
            text, proposed_price.rule, proposed_price.basis, proposed_price.terms, Unit.MONEY
        )
    if not 0 <= entered_price <= teams.MAX_AMOUNT:
        raise ValidationError(
            f"A price must be from $0 to {format_money(teams.MAX_AMOUNT)}, "
            f"not {format_money(entered_price)}."
        )
    return entered_price, Explanation(text)


def create_payment_posting(
    db: Database,
    team_id: TeamId,
    cost: int,
    reason: Explanation | str,
    override: str,
    violations: Sequence[str] = (),
) -> Posting:
    """Return the posting that pays `cost`. An overdraft or any `violations` require `override`.

    Pass all other violations here. If they were confirmed separately, their override reason would
    also allow an overdraft that the referee was never shown.
    """
    cash = get_balance(db, ledger.get_cash_account(team_id))
    if cost > max(cash, 0):
        name = db.get_row(Team, team_id).name
        violations = [
            *violations,
            f"That costs {format_money(cost)}, and {name} has {format_money(cash)}.",
        ]
    if violations:
        log.require_override(db, " ".join(violations), override)
    return create_posting(ledger.get_cash_account(team_id), -cost, reason)


def record_transaction(
    db: Database,
    team_id: TeamId,
    action_type: str,
    text: str,
    postings: Sequence[Posting],
    *,
    public: bool = False,
) -> None:
    """Write `text` to the log, and post the nonzero `postings` as one action.

    A private step's undo label uses only `action_type` and the team name, because privacy mode
    shows it.
    """
    event = teams.find_team_event(db, team_id, [Rules.game])
    label = "" if public else f"{action_type.capitalize()} for {db.get_row(Team, team_id).name}"
    log.write_log_entry(db, text, label=label, event_id=event.id if event else None, public=public)
    postings = [*postings, *_list_wheel_replacements(db, postings)]
    post_action(db, action_type, [posting for posting in postings if posting.amount], event=event)


def _list_wheel_replacements(db: Database, postings: Sequence[Posting]) -> list[Posting]:
    """Return the postings that restore the wheel of each tire whose damage `postings` reduce."""
    accounts = dict.fromkeys(
        get_lost_wheel_account(posting.account.id, posting.account.detail)
        for posting in postings
        if posting.account.kind == "damage"
        and posting.account.detail.endswith(get_tire_part_name(""))
        and posting.amount < 0
    )
    return [create_zeroing_posting(db, account, "Wheel replaced") for account in accounts]
