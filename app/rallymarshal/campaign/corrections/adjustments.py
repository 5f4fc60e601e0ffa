"""Adjustments: new postings that offset a mistake without changing past stages."""

from collections.abc import Mapping

from rallymarshal.campaign import log
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.stages.state import get_event_game
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, EventState


def can_adjust(event: Event, account: Account) -> bool:
    """Return whether account is adjustable. The entrant accounts of a settled event are not."""
    return account.owner_type is not OwnerType.ENTRANT or event.state is not EventState.SETTLED


def list_default_accounts(db: Database, event: Event) -> list[Account]:
    entrant_infos, total_name = (
        entrants.get_entrant_infos(db, event.id),
        get_event_game(db, event.id).total_name,
    )
    totals = [
        Account(total_name.lower(), OwnerType.ENTRANT, entrant)
        for entrant in entrant_infos
        if total_name
    ]
    return totals + [ledger.get_cash_account(team) for team in entrants.get_team_ids(db, event.id)]


def post_adjustments(
    db: Database, *, event_id: EventId, amounts: Mapping[Account, int], reason: str
) -> None:
    event = db.get_row(Event, event_id)
    if not any(amounts.values()):
        raise ValidationError("Enter at least one amount.")
    log.set_undo_label(db, f"Adjust {event.name}")
    for account, amount in amounts.items():
        if not can_adjust(event, account):
            raise ValidationError(f"{event.name} is settled, so its results can only be corrected.")
        if amount and account.owner_type is OwnerType.ENTRANT:
            get_adapter(event.game).adjust_total(db, account, amount, reason)
        elif amount:
            teams.adjust_account(db, account=account, amount=amount, reason=reason)
