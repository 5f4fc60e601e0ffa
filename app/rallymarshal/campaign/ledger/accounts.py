"""The owner and visibility of an account."""

from rallymarshal.core.ids import TeamId
from rallymarshal.core.ledger import Account, OwnerType, get_account_kind
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Entrant, Team, Vehicle


def get_account_owner(db: Database, account: Account) -> tuple[str, TeamId | None]:
    """Return the name and team id of the account's owner."""
    if account.owner_type is OwnerType.TEAM:
        team = db.get_row(Team, account.id)
        return team.name, team.id
    row: Character | Vehicle | Entrant
    if account.owner_type is OwnerType.CHARACTER:
        row = db.get_row(Character, account.id)
    elif account.owner_type is OwnerType.VEHICLE:
        row = db.get_row(Vehicle, account.id)
    else:
        row = db.get_row(Entrant, account.id)
    return row.name, row.team_id


def is_public(account: Account) -> bool:
    """Return whether the referee's adjustments to account are published."""
    return not get_account_kind(account.kind).is_private
