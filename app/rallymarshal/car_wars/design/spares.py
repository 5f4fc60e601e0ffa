"""Catalog items as spares: parts without an instance id, a location or ammunition."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.catalog.entries import Accessory, Category, Pricing
from rallymarshal.car_wars.catalog.names import find_entry_id
from rallymarshal.car_wars.design import pricing
from rallymarshal.car_wars.design.model import (
    FUEL_TANK_ID,
    PLANT_ID,
    AmmunitionLoad,
    InstalledPart,
    TireSpec,
    VehicleDesign,
)
from rallymarshal.car_wars.design.pricing import round_half_up
from rallymarshal.car_wars.design.record_sheet import build_part, build_tire
from rallymarshal.car_wars.design.refit import TURRET_NAME
from rallymarshal.car_wars.vehicles import (
    POWER_PLANT,
    SIDECAR_PREFIX,
    Effect,
    Part,
    get_tire_part_name,
)

TIRE, AMMUNITION, BODY_ARMOR = "tire", "ammunition", "body armor"
INFRARED_OPTION = "infrared"

_SUIT_EFFECTS = Effect.BODY_ARMOR, Effect.IMPROVED_BODY_ARMOR, Effect.IMPACT_ARMOR


class Rounds(NamedTuple):
    """A number of shots of one type."""

    part: Part
    shots: int
    shot_price: Fraction


def get_tire_size(catalog: Catalog, body_id: str) -> str:
    return get_entry(catalog.bodies, body_id).tire_size or body_id


def is_interchangeable(first: Part, second: Part) -> bool:
    """Return whether two catalog spares are the same item, at whatever price they were bought."""
    fields = "category", "catalog_id", "option_ids", "size", "dp"
    return bool(first.catalog_id) and all(getattr(first, f) == getattr(second, f) for f in fields)


def find_catalog_id(catalog: Catalog, name: str) -> str:
    """Return the id of the weapon, accessory or plant that name states, or an empty string."""
    text = name.casefold().rstrip("0123456789 ")
    if text.endswith(POWER_PLANT):
        return find_entry_id(catalog.plants, text.removesuffix(POWER_PLANT)) or ""
    return find_entry_id(catalog.weapons, text) or find_entry_id(catalog.accessories, text) or ""


def create_tire_spare(catalog: Catalog, body_id: str, spec: TireSpec) -> Part:
    tire = build_tire(catalog, VehicleDesign(body_id=body_id), spec)
    return Part(
        tire.name,
        TIRE,
        tire.dp,
        tire.price,
        catalog_id=spec.type_id,
        option_ids=tuple(pricing.sort_tire_options(catalog, spec)),
        size=get_tire_size(catalog, body_id),
    )


def create_plant_spare(catalog: Catalog, design: VehicleDesign) -> Part:
    price = round_half_up(pricing.price_plant(catalog, design).cost)
    plant, upgrade_ids = catalog.plants[design.plant_id], tuple(sorted(design.plant_upgrade_ids))
    upgrades = " and ".join(catalog.plant_upgrades[id_].name.lower() for id_ in upgrade_ids)
    name = f"{plant.name} {POWER_PLANT}" + f" with {upgrades}" * bool(upgrades)
    return Part(
        name, POWER_PLANT, plant.dp, price, catalog_id=design.plant_id, option_ids=upgrade_ids
    )


def create_part_spare(catalog: Catalog, design: VehicleDesign, part: InstalledPart) -> Part:
    entry = catalog.get_part_entry(part.catalog_id)
    is_sized = isinstance(entry, Accessory) and entry.pricing is not Pricing.EACH
    shots = 0 if isinstance(entry, Accessory) else entry.shots
    # The id is blanked so that no magazine of design adds to the DP.
    spare = build_part(catalog, design, replace(part, id="", loads=(AmmunitionLoad(shots),)))
    return replace(
        spare,
        name=entry.name + f" ({INFRARED_OPTION})" * part.is_infrared,
        category=BODY_ARMOR if spare.effect in _SUIT_EFFECTS else spare.category,
        location=None,
        targets=(),
        loads=tuple(replace(load, shots=0) for load in spare.loads),
        option_ids=tuple(filter(None, (part.armor_type_id, INFRARED_OPTION * part.is_infrared))),
        size=design.body_id * is_sized,
    )


def create_rounds(catalog: Catalog, weapon_id: str, load: AmmunitionLoad) -> Rounds:
    weapon = get_entry(catalog.weapons, weapon_id)
    price, option_ids = pricing.price_shot(catalog, weapon, load).cost, sorted(load.ammunition_ids)
    type_names = (catalog.ammunition[id_].name for id_ in option_ids)
    part = Part(
        " ".join((weapon.name, *type_names, AMMUNITION)),
        AMMUNITION,
        price=round_half_up(price),
        catalog_id=weapon_id,
        option_ids=tuple(option_ids),
    )
    return Rounds(part, load.shots, price)


def list_rounds(
    catalog: Catalog, weapon: InstalledPart, start: int = 0, stop: int | None = None
) -> list[Rounds]:
    """Return weapon's shots from index start up to index stop, in firing order."""
    rounds, offset = [], 0
    for load in weapon.loads:
        end = offset + load.shots
        if (shots := (end if stop is None else min(end, stop)) - max(offset, start)) > 0:
            rounds.append(create_rounds(catalog, weapon.catalog_id, replace(load, shots=shots)))
        offset = end
    return rounds


def get_design_spares(catalog: Catalog, design: VehicleDesign) -> dict[str, Part]:
    """Return each removable item as a spare, by its name on the record sheet."""
    spares = dict(_iter_unit_spares(catalog, design, ""))
    if design.sidecar:
        spares.update(_iter_unit_spares(catalog, design.sidecar, SIDECAR_PREFIX))
    return spares


def _iter_unit_spares(
    catalog: Catalog, design: VehicleDesign, prefix: str
) -> Iterator[tuple[str, Part]]:
    if design.plant_id:
        yield PLANT_ID, create_plant_spare(catalog, design)
    if tank_id := design.fuel_tank_id:
        price = round_half_up(pricing.price_fuel_tank(catalog, design).cost)
        tank, size = catalog.fuel_tanks[tank_id], f"{design.fuel_gallons} gallons"
        spare = Part(f"{tank.name} tank", dp=tank.dp, price=price, catalog_id=tank_id, size=size)
        yield FUEL_TANK_ID, spare
    if turret_id := design.turret_id:
        price = round_half_up(pricing.price_turret(catalog, design).cost)
        name, options = catalog.turrets[turret_id].name, ("universal",) * design.is_turret_universal
        yield TURRET_NAME, Part(name, price=price, catalog_id=turret_id, option_ids=options)
    for wheel, spec in design.tires.items():
        yield get_tire_part_name(prefix + wheel), create_tire_spare(catalog, design.body_id, spec)
    for part in design.parts:
        if (spare := create_part_spare(catalog, design, part)).category != Category.OCCUPANT:
            yield part.id, spare
