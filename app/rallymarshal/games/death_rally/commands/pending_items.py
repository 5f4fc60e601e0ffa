"""Pending items for ransoms, clones, seats, wheels, plants, unplaced damage and arrears."""

from collections.abc import Sequence

from rallymarshal.campaign.game_adapter import PendingItem
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.core import ledger
from rallymarshal.core.ids import EventId
from rallymarshal.core.ledger import Balances, OwnerType
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.commands import clones, roster
from rallymarshal.games.death_rally.rules.accounts import (
    get_arrears_account,
    get_captive_account,
    get_wounds_account,
)
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Character, Team, Vehicle
lazy from rallymarshal.games.death_rally.commands import garage, hits

RANSOM, CLONE, SEAT, WHEELS, ARREARS = "ransom", "clone", "seat", "wheels", "arrears"
DAMAGE, PLANT = "damage", "plant"


@cached_query
def list_pending_paddock_items(db: Database) -> list[PendingItem]:
    active_teams = teams.get_active_teams(db)
    team_ids = tuple(team.id for team in active_teams)
    members = db.find_rows(Character.Filter(team_id=team_ids, dismissed=False))
    accounts = postings.get_balances(db, OwnerType.CHARACTER, (member.id for member in members))
    accounts |= postings.get_balances(db, OwnerType.TEAM, team_ids)
    vehicle_ids = (v.id for v in db.find_rows(Vehicle.Filter(team_id=team_ids, sold=False)))
    accounts |= postings.get_balances(db, OwnerType.VEHICLE, vehicle_ids)
    return [
        item
        for team in active_teams
        for item in _list_team_pending_items(
            db, team, [m for m in members if m.team_id == team.id], accounts
        )
    ]


def format_settlement_warning(db: Database, event_id: EventId) -> str:
    """Return the count of pending clones and ransoms as text, or "" if there are none.

    They matter at settlement because the dead earn no sponsorship and free clones expire.
    """
    team_ids = entrants.get_team_ids(db, event_id)
    pending_items = [
        p
        for p in list_pending_paddock_items(db)
        if p.kind in (RANSOM, CLONE) and p.team_id in team_ids
    ]
    return (
        format_count(len(pending_items), "clone or ransom", "clones or ransoms")
        if pending_items
        else ""
    )


def _list_team_pending_items(
    db: Database, team: Team, members: Sequence[Character], accounts: Balances
) -> list[PendingItem]:
    items = []
    for member in members:
        is_dead = ledger.get_dead_account(member.id) in accounts
        if get_captive_account(member.id) in accounts:
            subject = f"The body of {member.name}" if is_dead else member.name
            text = (
                f"{subject} is held for {format_money(clones.compute_ransom(db, member.id).total)}"
            )
            items.append(PendingItem(RANSOM, text, team.id, member.id))
        elif is_dead and (state := clones.get_next_clone_state(db, member.id)):
            text = f"{member.name} is dead, and a {state} clone waits"
            items.append(PendingItem(CLONE, text, team.id, member.id))
    available_ids = {
        m.id
        for m in members
        if not {ledger.get_dead_account(m.id), get_captive_account(m.id)} & accounts.keys()
    }
    for vehicle in teams.get_team_vehicles(db, team.id):
        for account, amount in hits.get_unplaced_damage(vehicle.id, accounts).items():
            text = hits.describe_unplaced_damage(vehicle, account, amount)
            items.append(PendingItem(DAMAGE, text, team.id, vehicle_id=vehicle.id, account=account))
        if roster.find_vehicle_entrant(db, vehicle, open_only=True):
            if vehicle.driver_id not in available_ids:
                text = f"{vehicle.name} has no driver"
                items.append(PendingItem(SEAT, text, team.id, vehicle_id=vehicle.id))
            for seat in (vehicle.driver_id, vehicle.gunner_id):
                is_wounded = seat in available_ids and get_wounds_account(seat or 0) in accounts
                if seat and is_wounded and roster.is_knocked_out(db, seat):
                    text = f"{db.get_row(Character, seat).name} is knocked out, in {vehicle.name}"
                    items.append(PendingItem(SEAT, text, team.id, seat, vehicle_id=vehicle.id))
            if vehicle.tracked and garage.is_immobilized(vehicle, accounts):
                text = f"{vehicle.name} can't be driven until it has new tires"
                items.append(PendingItem(WHEELS, text, team.id, vehicle_id=vehicle.id))
            if vehicle.tracked and garage.find_destroyed_plant(vehicle, accounts):
                text = f"{vehicle.name} can't be driven until it has a working power plant"
                items.append(PendingItem(PLANT, text, team.id, vehicle_id=vehicle.id))
    if arrears := accounts.get(get_arrears_account(team.id)):
        items.append(
            PendingItem(ARREARS, f"{team.name} is {format_money(arrears)} in arrears", team.id)
        )
    return items
