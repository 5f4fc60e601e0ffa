"""Changes to a manual vehicle's record sheet, with the resulting cost and equipment flags."""

from msgspec.structs import replace

from rallymarshal.car_wars.vehicles import Design, Part
from rallymarshal.games.death_rally.commands import vehicle_validation
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Vehicle


def update_design(db: Database, vehicle: Vehicle, **changes: object) -> Vehicle:
    """Apply `changes`, and adjust the vehicle's cost so that a removed part isn't sold twice."""
    design = vehicle_validation.validate_vehicle(
        db, replace(vehicle, design=replace(vehicle.design, **changes))
    ).design
    change = _sum_part_prices(design) - _sum_part_prices(vehicle.design)
    cost = None if vehicle.cost is None else max(vehicle.cost + change, 0)
    return db.update_row(vehicle, design=design, cost=cost)


def _sum_part_prices(design: Design) -> int:
    prices = [part.price for part in design.parts] + [tire.price for tire in design.tires.values()]
    return sum(filter(None, prices))


def refit_vehicle(db: Database, vehicle: Vehicle, part: Part, parts: tuple[Part, ...]) -> None:
    """Set the vehicle's `parts`, and update the equipment flags that the name of `part` matches."""
    name, changes = part.name.casefold(), dict[str, object]()

    def find_installed_names(substring: str) -> list[str]:
        return [other.name.casefold() for other in parts if substring in other.name.casefold()]

    if "ram plate" in name:
        changes["ram_plate"] = bool(find_installed_names("ram plate"))
    if "extinguisher" in name:
        kinds = (
            "improved" if "improved" in n else "standard"
            for n in find_installed_names("extinguisher")
        )
        changes["extinguisher"] = min(kinds, default="")
    vehicle = update_design(db, vehicle, parts=parts, **changes)
    if "earth station" in name:
        db.update_row(vehicle, earth_station=bool(find_installed_names("earth station")))
