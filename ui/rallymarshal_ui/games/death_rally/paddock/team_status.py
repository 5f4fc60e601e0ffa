"""The status and balances that the Paddock page shows beside a team's name."""

from rallymarshal.core.ids import TeamId
from rallymarshal.core.ledger import Account
from rallymarshal.games.death_rally.commands import roster
from rallymarshal.games.death_rally.rules.accounts import get_arrears_account, get_debt_account
from rallymarshal.storage.database import Database


def format_team_status(db: Database, team_id: TeamId) -> str:
    rally = roster.find_unsettled_rally(db, team_id)
    return f"In {rally.name}" if rally else "Between rallies"


def get_liability_accounts(team_id: TeamId) -> dict[str, Account]:
    return {"Debt": get_debt_account(team_id), "Arrears": get_arrears_account(team_id)}
