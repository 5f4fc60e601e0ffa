"""Selects characters for empty seats."""

from collections.abc import Set

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.vehicles import Effect
from rallymarshal.core.ids import CharacterId, TeamId, VehicleId
from rallymarshal.games.death_rally.commands import pit_stop
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.accounts import get_skill_account
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Vehicle

SECOND_SEAT_EFFECTS = frozenset({Effect.GUNNER, Effect.PASSENGER})


def find_best_substitute(db: Database, team_id: TeamId, skill: str) -> CharacterId | None:
    seated_ids = {
        s for v in teams.get_team_vehicles(db, team_id) for s in (v.driver_id, v.gunner_id)
    }
    candidates = [
        character_id
        for character_id in pit_stop.list_fit_character_ids(db, team_id)
        if character_id not in seated_ids
    ]
    return max(
        candidates,
        key=lambda character_id: postings.get_balance(db, get_skill_account(character_id, skill)),
        default=None,
    )


def fill_seats(db: Database, vehicle_id: VehicleId, effects: Set[Effect | None]) -> None:
    """Fill each empty seat whose occupant is among effects with the best unseated character."""
    vehicle = db.get_row(Vehicle, vehicle_id)
    if Effect.DRIVER in effects and not vehicle.driver_id:
        skill = skills.get_driving_skill(vehicle.kind, vehicle.design.is_reversed)
        vehicle = db.update_row(vehicle, driver_id=find_best_substitute(db, vehicle.team_id, skill))
    if effects & SECOND_SEAT_EFFECTS and not vehicle.gunner_id:
        db.update_row(vehicle, gunner_id=find_best_substitute(db, vehicle.team_id, skills.GUNNER))
