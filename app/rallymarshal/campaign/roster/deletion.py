"""Deletion of a team or vehicle that has never entered an event."""

from rallymarshal.campaign import log
from rallymarshal.campaign.roster import teams
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId, VehicleId
from rallymarshal.core.money import format_money
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import (
    Balance,
    Character,
    Entrant,
    Event,
    LedgerLine,
    Note,
    RefereeAction,
    Spare,
    Team,
    Vehicle,
)


def remove_vehicle(db: Database, *, vehicle_id: VehicleId, refund: int = 0) -> None:
    vehicle = db.get_row(Vehicle, vehicle_id)
    _require_never_entered(db, vehicle.name, "Sell", Entrant.Filter(vehicle_id=vehicle_id))
    log.write_log_entry(db, f"Remove the vehicle {vehicle.name}")
    if refund < 0:
        raise ValidationError(f"A refund can't be below $0; this is {format_money(refund)}.")
    if refund:
        cash, reason = ledger.get_cash_account(vehicle.team_id), f"Refund for {vehicle.name}"
        teams.adjust_account(db, account=cash, amount=refund, reason=reason)
    _delete_accounts(db, Balance.Filter(vehicle_id=vehicle_id))
    db.delete_rows(vehicle)


def remove_team(db: Database, *, team_id: TeamId) -> None:
    team = db.get_row(Team, team_id)
    characters, vehicles = (
        db.find_rows(Character.Filter(team_id=team_id)),
        db.find_rows(Vehicle.Filter(team_id=team_id)),
    )
    character_ids = tuple(character.id for character in characters)
    vehicle_ids = tuple(vehicle.id for vehicle in vehicles)
    log.write_log_entry(db, f"Remove the team {team.name}")
    for entrants, balances in (
        (Entrant.Filter(team_id=team_id), Balance.Filter(team_id=team_id)),
        (Entrant.Filter(character_id=character_ids), Balance.Filter(character_id=character_ids)),
        (Entrant.Filter(vehicle_id=vehicle_ids), Balance.Filter(vehicle_id=vehicle_ids)),
    ):
        _require_never_entered(db, team.name, "Retire", entrants)
        _delete_accounts(db, balances)
    owned_rows = (
        *db.find_rows(Note.Filter(team_id=team_id)),
        *db.find_rows(Spare.Filter(team_id=team_id)),
    )
    db.delete_rows(*owned_rows, *vehicles, *characters, team)


def _require_never_entered(
    db: Database, name: str, alternative: str, entrants: Entrant.Filter
) -> None:
    if entrant := db.find_last_row(entrants):
        event = db.get_row(Event, entrant.event_id).name
        raise ValidationError(
            f"{name} is part of the history of {event}. {alternative} it instead."
        )


def _delete_accounts(db: Database, balances: Balance.Filter) -> None:
    """Delete the selected balances, their lines, and the actions that have no line left."""
    accounts = db.find_rows(balances)
    lines = db.find_rows(LedgerLine.Filter(balance_id=tuple(account.id for account in accounts)))
    db.delete_rows(*lines, *accounts)
    actions = db.find_rows(
        RefereeAction.Filter(id=tuple({line.action_id for line in lines if line.action_id}))
    )
    db.delete_rows(
        *(
            action
            for action in actions
            if not db.find_last_row(LedgerLine.Filter(action_id=action.id))
        )
    )
