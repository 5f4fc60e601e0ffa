"""Validates a vehicle's name, figures and record sheet before it is stored."""

from msgspec.structs import replace

from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.vehicles import (
    FACES,
    Design,
    Part,
    get_armor_part_name,
    get_tire_part_name,
    get_wheel_names,
)
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import clean_name
from rallymarshal.games.death_rally.rules.bounds import MAX_HC, MIN_HC
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Vehicle

MAX_WHEELS, MAX_PARTS, MAX_DP = 18, 200, 1000


def validate_vehicle(db: Database, vehicle: Vehicle) -> Vehicle:
    name = clean_name(vehicle.name, "vehicle")
    for other in teams.get_team_vehicles(db, vehicle.team_id):
        if other.id != vehicle.id and other.name.casefold() == name.casefold():
            raise ValidationError(f"The team already has a vehicle called {name}.")
    return validate_vehicle_stats(replace(vehicle, name=name))


def validate_vehicle_stats(vehicle: Vehicle) -> Vehicle:
    """Validate every field of `vehicle` except its name."""
    for hc in (vehicle.hc, vehicle.hc_fast, vehicle.hc_off_road):
        if hc is not None and not MIN_HC <= hc <= MAX_HC:
            raise ValidationError(f"An HC of {hc} is out of range: enter {MIN_HC} to {MAX_HC}.")
    for field_label, amount in (("top speed", vehicle.top_speed), ("weight", vehicle.weight)):
        if amount is not None and not 0 < amount <= 1_000_000:
            raise ValidationError(f"A {field_label} of {amount:g} is impossible.")
    _require_in_range(vehicle.cost, 0, teams.MAX_AMOUNT, "cost")
    return replace(vehicle, design=_validate_design(vehicle))


def validate_part(part: Part) -> Part:
    _require_in_range(part.dp, 0, MAX_DP, "part's DP")
    _require_in_range(part.shots, 0, MAX_DP, "number of shots")
    _require_in_range(part.price, 0, teams.MAX_AMOUNT // 10_000, "part's price")
    return replace(part, name=clean_name(part.name, "part"))


def _validate_design(vehicle: Vehicle) -> Design:
    design = vehicle.design
    _require_in_range(design.wheels, 2, MAX_WHEELS, "number of wheels")
    _require_in_range(len(design.parts), 0, MAX_PARTS, "number of parts")
    for armor in design.armor.values():
        for points in (armor.plastic, armor.metal):
            _require_in_range(points, 0, MAX_DP, "face's armor")
    parts = tuple(validate_part(part) for part in design.parts)
    used_names = {
        *map(get_armor_part_name, FACES),
        *map(get_tire_part_name, get_wheel_names(vehicle.kind, design.wheels)),
    }
    for part in parts:
        if part.name.casefold() in used_names:
            raise ValidationError(
                f"{vehicle.name} already has a “{part.name}”. Number the second one."
            )
        used_names.add(part.name.casefold())
    return replace(design, parts=parts)


def _require_in_range(value: int | None, minimum: int, maximum: int, field_label: str) -> None:
    if value is not None and not minimum <= value <= maximum:
        raise ValidationError(
            f"A {field_label} runs from {minimum} to {maximum:,}, so it can't be {value:,}."
        )
