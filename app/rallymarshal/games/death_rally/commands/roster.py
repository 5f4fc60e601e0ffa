"""A Death Rally team's vehicles, and who sits in them."""

from msgspec.structs import asdict

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, TeamId, VehicleId
from rallymarshal.core.text import join_names
from rallymarshal.games.death_rally.commands.vehicle_validation import validate_vehicle
from rallymarshal.games.death_rally.rules.accounts import get_captive_account, get_wounds_account
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Entrant, Event, EventState, Vehicle


def find_unsettled_rally(db: Database, team_id: TeamId) -> Event | None:
    return teams.find_team_event(db, team_id, [Rules.game])


def find_vehicle_entrant(
    db: Database, vehicle: Vehicle, *, open_only: bool = False
) -> Entrant | None:
    """Return the vehicle's entrant in its team's unsettled rally. None if absent or withdrawn."""
    rally = find_unsettled_rally(db, vehicle.team_id)
    if rally is None or (open_only and rally.state is not EventState.OPEN):
        return None
    entrants = db.find_rows(Entrant.Filter(event_id=rally.id))
    return next((e for e in entrants if e.vehicle_id == vehicle.id and not e.withdrawn), None)


def save_vehicle(db: Database, *, vehicle: Vehicle, override: str = "") -> VehicleId:
    """Insert `vehicle` if its id is 0, otherwise update it. Return its id."""
    for violation in find_new_vehicle_violations(db, validate_vehicle(db, vehicle)):
        log.require_override(db, violation, override)
    return store_vehicle(db, vehicle)


def find_new_vehicle_violations(db: Database, vehicle: Vehicle) -> list[str]:
    is_added_during_rally = not vehicle.id and find_unsettled_rally(db, vehicle.team_id)
    return ["A team can't add a car during a rally."] if is_added_during_rally else []


def store_vehicle(db: Database, vehicle: Vehicle) -> VehicleId:
    vehicle = validate_vehicle(db, vehicle)
    if not vehicle.id:
        log.write_log_entry(db, f"Add the vehicle {vehicle.name}")
        return db.insert_row(vehicle).id
    if vehicle.hc is None and find_unsettled_rally(db, vehicle.team_id):
        raise ValidationError(f"{vehicle.name} needs an HC while its team is in a rally.")
    old_vehicle = db.get_row(Vehicle, vehicle.id)
    if upsert_vehicle(db, vehicle) != old_vehicle:
        log.write_log_entry(db, f"Edit the vehicle {vehicle.name}")
    return vehicle.id


def upsert_vehicle(db: Database, vehicle: Vehicle) -> Vehicle:
    """Insert `vehicle` if its id is 0, otherwise update it, with no validation or log entry."""
    if not vehicle.id:
        return db.insert_row(vehicle)
    return db.update_row(db.get_row(Vehicle, vehicle.id), **asdict(vehicle))


def get_available_characters(db: Database, team_ids: tuple[TeamId, ...]) -> list[Character]:
    """Return the teams' living characters who aren't captives."""
    members = teams.get_living_characters(db, team_ids)
    accounts = postings.get_balances(
        db, ledger.OwnerType.CHARACTER, (member.id for member in members)
    )
    return [member for member in members if get_captive_account(member.id) not in accounts]


def is_knocked_out(db: Database, character_id: CharacterId) -> bool:
    limit = get_active_rules(db, Rules).wounds.knocked_out
    return postings.get_balance(db, get_wounds_account(character_id)) >= limit


def unseat_character(db: Database, character: Character) -> None:
    for vehicle in db.find_rows(Vehicle.Filter(driver_id=character.id)):
        db.update_row(vehicle, driver_id=None)
    for vehicle in db.find_rows(Vehicle.Filter(gunner_id=character.id)):
        db.update_row(vehicle, gunner_id=None)


def change_seats(
    db: Database,
    *,
    vehicle_id: VehicleId,
    driver_id: CharacterId | None,
    gunner_id: CharacterId | None,
    override: str = "",
) -> None:
    """Seat the characters, vacating their other seats. A revealed stage keeps its crews."""
    vehicle = db.get_row(Vehicle, vehicle_id)
    seated_ids = {driver_id, gunner_id} - {None}
    if driver_id is not None and driver_id == gunner_id:
        raise ValidationError("One character can't take both seats.")
    if unavailable_ids := seated_ids - {
        c.id for c in get_available_characters(db, (vehicle.team_id,))
    }:
        name = db.get_row(Character, unavailable_ids.pop() or 0).name
        raise ValidationError(f"{name} can't race: only the team's living, free members can.")
    moved_ids = {driver_id} - {vehicle.driver_id} | {gunner_id} - {vehicle.gunner_id}
    if knocked_out_names := [
        db.get_row(Character, character_id).name
        for character_id in moved_ids
        if character_id and is_knocked_out(db, character_id)
    ]:
        log.require_override(
            db,
            f"Knocked out, and unfit to race: {join_names(sorted(knocked_out_names))}.",
            override,
        )
    for other in db.find_rows(Vehicle.Filter(team_id=vehicle.team_id)):
        if other.id != vehicle_id:
            seats = {"driver_id": other.driver_id, "gunner_id": other.gunner_id}
            db.update_row(
                other,
                **{
                    seat: None for seat, character_id in seats.items() if character_id in seated_ids
                },
            )
    db.update_row(vehicle, driver_id=driver_id, gunner_id=gunner_id)
    rally = find_unsettled_rally(db, vehicle.team_id)
    stage_state = get_latest_stage_state(db, rally.id) if rally else None
    suffix = ", from the next stage" if stage_state and stage_state.context.locked else ""
    log.write_log_entry(
        db, f"Change the crew of {vehicle.name}{suffix}", event_id=rally.id if rally else None
    )
