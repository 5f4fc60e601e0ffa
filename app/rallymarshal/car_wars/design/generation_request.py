"""The request for a generated vehicle, and the lookup of its required parts."""

from collections.abc import Mapping
from enum import StrEnum
from functools import partial

from msgspec import Struct

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Entry, PlantKind
from rallymarshal.car_wars.catalog.names import find_entry_id
from rallymarshal.car_wars.vehicles import VehicleKind, WeaponFamily
from rallymarshal.core.errors import ValidationError

_MAX_REQUIRED_PARTS = 30


class Role(StrEnum):
    GENERAL = "general"
    LEADER = "leader"
    """Fast, and defended at the back."""
    ENFORCER = "enforcer"
    """Heavy, and armed at the front."""
    OFF_ROAD = "off-road"


class GenerationRequest(Struct, frozen=True):
    budget: int
    kind: VehicleKind | None = None
    """If None, that of a required body, or else a car."""
    required_parts: tuple[str, ...] = ()
    """Ids, names or aliases of any catalog entries. Repeat a weapon or accessory for several."""
    role: Role = Role.GENERAL
    crew_count: int | None = None
    """The driver and gunners. If None, a large car may have a gunner."""
    allows_dropped_weapons: bool = True
    fills_with_passengers: bool = False
    name: str = ""
    """If empty, one is generated."""


def resolve_required_parts(catalog: Catalog, request: GenerationRequest) -> dict[str, list[str]]:
    """Return the required ids by the name of their table."""
    if len(request.required_parts) > _MAX_REQUIRED_PARTS:
        raise ValidationError(f"At most {_MAX_REQUIRED_PARTS} parts can be required.")
    # The noun selects the table where tables share a name, such as `heavy`.
    tables: dict[str, tuple[Mapping[str, Entry], tuple[str, ...]]] = {
        "weapons": (catalog.weapons, ()),
        "accessories": (catalog.accessories, ()),
        "bodies": (catalog.bodies, ()),
        "tires": (catalog.tires, ("tires", "tire")),
        "armor_types": (catalog.armor_types, ("armor",)),
        "suspensions": (catalog.suspensions, ("suspension",)),
        "tire_options": (catalog.tire_options, ("tires", "tire")),
        "chassis": (catalog.chassis, ("chassis",)),
        "plants": (catalog.plants, ("power plant", "plant", "engine")),
        "plant_upgrades": (catalog.plant_upgrades, ()),
        "ammunition": (catalog.ammunition, ("ammunition", "ammo")),
        "turrets": (catalog.turrets, ()),
    }
    required: dict[str, list[str]] = {table_name: [] for table_name in tables}
    for name in request.required_parts:
        text = "turret-1" if name.strip().lower() == "turret" else name.strip().lower()[:100]
        for table_name, (table, nouns) in tables.items():
            stems = (text, *(text.removesuffix(noun) for noun in nouns if text.endswith(noun)))
            if catalog_id := next(filter(None, map(partial(find_entry_id, table), stems)), None):
                required[table_name].append(catalog_id)
                break
        else:
            raise ValidationError(f"The catalog has no part “{name[:60]}”.")
    if any(catalog.plants[id_].kind is PlantKind.GAS for id_ in required["plants"]):
        raise ValidationError("A generated vehicle is electric, so it can't have a gas engine.")
    for weapon in (catalog.weapons[id_] for id_ in required["weapons"]):
        if weapon.family is WeaponFamily.DROPPED and not request.allows_dropped_weapons:
            raise ValidationError(f"{weapon.name} is a dropped weapon, and none is allowed.")
    return required
