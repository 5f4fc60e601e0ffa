"""The figures that a fight needs and a manual vehicle may lack."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.record_sheet import build_standalone_weapon
from rallymarshal.car_wars.vehicles import Armor, Location, Part, Tire, is_weapon, list_wheels
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import VehicleId
from rallymarshal.games.death_rally.commands import designs, garage, roster
from rallymarshal.games.death_rally.rules import vehicle_state
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Vehicle

_MAX_ACCELERATION = 100


class MissingFigures(Struct, frozen=True):
    """A fight starts without them, but skips the checks and damage that they decide."""

    numbers: tuple[str, ...] = ()
    """Of `hc`, `weight`, `top_speed` and `acceleration`."""
    faces: tuple[str, ...] = ()
    wheels: tuple[str, ...] = ()
    weapons: tuple[str, ...] = ()
    """The names of the weapons that lack their figures or their location."""
    is_unarmed: bool = False

    def __bool__(self) -> bool:
        return self != MissingFigures()


class WeaponFigures(Struct, frozen=True):
    catalog_id: str
    location: Location


class VehicleFigures(Struct, frozen=True):
    """None, or a missing key, keeps the vehicle's value."""

    hc: int | None = None
    weight: float | None = None
    top_speed: float | None = None
    acceleration: float | None = None
    armor: dict[str, Armor] = {}
    tire_dp: int | None = None
    """Of each tire whose DP is not known."""
    weapons: dict[str, WeaponFigures] = {}
    """By part name. A new name adds a weapon."""


def find_missing_figures(vehicle: Vehicle) -> MissingFigures:
    sheet = vehicle.design
    if sheet.revision_id:
        return MissingFigures()
    numbers = {
        "hc": vehicle.hc,
        "weight": vehicle.weight,
        "top_speed": vehicle.top_speed,
        "acceleration": sheet.acceleration,
    }
    weapons = list(filter(is_weapon, sheet.parts))
    return MissingFigures(
        tuple(name for name, value in numbers.items() if value is None),
        tuple(f for f in vehicle_state.list_faces(vehicle.kind, sheet) if f not in sheet.armor),
        tuple(
            wheel
            for wheel in list_wheels(vehicle.kind, sheet)
            if wheel not in sheet.tires or not sheet.tires[wheel].dp
        ),
        tuple(part.name for part in weapons if not part.loads or part.location is None),
        is_unarmed=not weapons,
    )


def supply_vehicle_figures(db: Database, *, vehicle_id: VehicleId, figures: VehicleFigures) -> None:
    """Save figures to a manual vehicle. A fight that has started keeps its own record sheets."""
    vehicle = garage.require_unsold_vehicle(db, vehicle_id)
    old_sheet = vehicle.design
    if old_sheet.revision_id:
        raise ValidationError(f"The figures of {vehicle.name} come from its design. Refit it.")
    if figures.acceleration is not None and not 0 < figures.acceleration <= _MAX_ACCELERATION:
        raise ValidationError(f"Acceleration must be above 0 and at most {_MAX_ACCELERATION} mph.")
    tires = dict(old_sheet.tires)
    for wheel in () if figures.tire_dp is None else find_missing_figures(vehicle).wheels:
        tires[wheel] = replace(tires.get(wheel, Tire("Tire")), dp=figures.tire_dp)
    sheet = replace(
        old_sheet,
        acceleration=figures.acceleration or old_sheet.acceleration,
        armor=old_sheet.armor | figures.armor,
        tires=tires,
        parts=_merge_weapons(designs.get_catalog(db), old_sheet.parts, figures.weapons),
    )
    numbers = {"hc": figures.hc, "weight": figures.weight, "top_speed": figures.top_speed}
    vehicle = replace(
        vehicle,
        design=sheet,
        tracked=vehicle.tracked
        or vehicle_state.is_sheet_newly_complete(vehicle.kind, old_sheet, sheet),
        **{name: value for name, value in numbers.items() if value is not None},
    )
    roster.save_vehicle(db, vehicle=vehicle)


def _merge_weapons(
    catalog: Catalog, parts: tuple[Part, ...], weapons: Mapping[str, WeaponFigures]
) -> tuple[Part, ...]:
    """A typed DP, price or capacity takes precedence over the catalog's."""
    merged = {part.name: part for part in parts}
    for name, figures in weapons.items():
        old = merged.get(name, Part(name))
        part = build_standalone_weapon(
            catalog, name, figures.catalog_id, figures.location, old.shots or 0
        )
        merged[name] = replace(part, dp=old.dp or part.dp, price=old.price or part.price)
    return tuple(merged.values())
