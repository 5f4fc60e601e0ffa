"""Converts a manual vehicle to a designed one, from its stat line."""

from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger.postings import get_balance, post_action
from rallymarshal.car_wars.design.conversion import merge_record_sheet
from rallymarshal.car_wars.design.model import PLANT_ID
from rallymarshal.car_wars.design.resolution import list_discrepancies, require_design
from rallymarshal.car_wars.design.stat_line.parser import parse_stat_line
from rallymarshal.car_wars.vehicles import POWER_PLANT
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import VehicleId
from rallymarshal.games.death_rally.commands import designs, garage, roster, vehicle_validation
from rallymarshal.games.death_rally.commands.transactions import create_posting
from rallymarshal.games.death_rally.rules.accounts import get_damage_account
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Vehicle

_KEPT_FIELDS = "hc", "hc_fast", "hc_off_road", "top_speed", "weight", "cost"


def convert_vehicle(db: Database, *, vehicle_id: VehicleId, stat_line: str = "") -> list[str]:
    """Give the vehicle catalog parts, and keep its damage, armor and recorded figures.

    stat_line replaces the vehicle's own, unless it is empty. Return the differences between the
    line and the design.
    """
    vehicle, catalog = garage.require_unsold_vehicle(db, vehicle_id), designs.get_catalog(db)
    if vehicle.design.revision_id:
        raise ValidationError(f"{vehicle.name} already has a design.")
    vehicle = replace(vehicle, stat_line=stat_line.strip() or vehicle.stat_line)
    if not vehicle.stat_line:
        raise ValidationError(f"{vehicle.name} has no stat line. Paste or type one.")
    line = parse_stat_line(catalog, vehicle.stat_line)
    design = merge_record_sheet(catalog, require_design(catalog, line), vehicle.design)
    log.write_log_entry(db, f"Convert {vehicle.name} from its stat line")
    garage.split_combined_armor_damage(db, vehicle)
    _move_plant_damage(db, vehicle)
    kept = {name: value for name in _KEPT_FIELDS if (value := getattr(vehicle, name)) is not None}
    converted = designs.apply_design(db, vehicle, replace(design, name=vehicle.name))
    roster.upsert_vehicle(db, vehicle_validation.validate_vehicle(db, replace(converted, **kept)))
    return list_discrepancies(catalog, line)


def _move_plant_damage(db: Database, vehicle: Vehicle) -> None:
    """Move the balances of a plant with another name to PLANT_ID, which every design uses."""
    postings = [
        create_posting(get_account(vehicle.id, name), sign * balance, "Converted to a design")
        for part in vehicle.design.parts
        if part.category == POWER_PLANT and part.name != PLANT_ID
        for get_account in (get_damage_account, garage.get_jury_rigged_account)
        if (balance := get_balance(db, get_account(vehicle.id, part.name)))
        for name, sign in ((part.name, -1), (PLANT_ID, 1))
    ]
    if postings:
        post_action(db, "record sheet", postings)
