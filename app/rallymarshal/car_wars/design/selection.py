"""Applies a catalog entry of any type to a design, and lists the choices for an installed part."""

from msgspec.structs import replace

from rallymarshal.car_wars.catalog import entries
from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.catalog.entries import BodyKind, Mount, PlantKind
from rallymarshal.car_wars.design import editing
from rallymarshal.car_wars.design.model import (
    FUEL_TANK_ID,
    PLANT_ID,
    InstalledPart,
    TireSpec,
    VehicleDesign,
)
from rallymarshal.car_wars.design.pricing import find_parts
from rallymarshal.car_wars.vehicles import Location
from rallymarshal.core.errors import ValidationError

_DEFAULT_GALLONS = 10


def create_default_design(catalog: Catalog, kind: BodyKind = BodyKind.CAR) -> VehicleDesign:
    """Return a bare vehicle on the middle one of the bodies of kind."""
    if not (body_ids := [id_ for id_, body in catalog.bodies.items() if body.kind is kind]):
        raise ValidationError(f"The catalog has no {kind} body.")
    return editing.create_design(catalog, body_ids[len(body_ids) // 3], f"New {kind}")


def select_entry(
    catalog: Catalog,
    design: VehicleDesign,
    catalog_id: str,
    entry: entries.Entry,
    location: Location | None = None,
    *,
    is_in_sidecar: bool = False,
    selected_part_id: str = "",
) -> VehicleDesign:
    """Return design with entry installed, or in place of the present one of its type.

    Ammunition goes to the weapons at location, or else to selected_part_id, or else to all that
    can fire it.
    """
    unit = (is_in_sidecar and design.sidecar) or design
    match entry:
        case entries.Weapon() | entries.Accessory():
            return editing.add_part(
                catalog, design, catalog_id, location, is_in_sidecar=is_in_sidecar
            )
        case entries.Body(kind=BodyKind.SIDECAR):
            if not get_entry(catalog.bodies, design.body_id).pulls_sidecar:
                raise ValidationError("Only a medium or heavy cycle can pull a sidecar.")
            return editing.add_sidecar(catalog, design, catalog_id)
        case entries.Body():
            return editing.change_body(catalog, design, catalog_id)
        case entries.Chassis():
            if get_entry(catalog.bodies, unit.body_id).kind in (BodyKind.CYCLE, BodyKind.SIDECAR):
                raise ValidationError("A cycle or sidecar has the standard chassis.")
            return editing.change_body(catalog, replace(unit, chassis_id=catalog_id), unit.body_id)
        case entries.Suspension():
            unit = replace(unit, suspension_id=catalog_id)
        case entries.Plant():
            return change_plant(catalog, design, catalog_id)
        case entries.PlantUpgrade():
            upgrade_ids = tuple(dict.fromkeys((*design.plant_upgrade_ids, catalog_id)))
            return replace(design, plant_upgrade_ids=upgrade_ids)
        case entries.FuelTank():
            gallons = design.fuel_gallons or _DEFAULT_GALLONS
            return replace(design, fuel_tank_id=catalog_id, fuel_gallons=gallons)
        case entries.TireType() | entries.TireOption():
            wheels = [wheel for wheel in design.tires if location in wheel.split()]
            spec = design.tires[next(iter(wheels or design.tires))]
            if isinstance(entry, entries.TireType):
                return editing.set_tires(design, replace(spec, type_id=catalog_id), wheels)
            option_ids = tuple(sorted({*spec.option_ids, catalog_id}))
            return editing.set_tires(design, TireSpec(spec.type_id, option_ids), wheels)
        case entries.ArmorType(is_metal=True):
            unit = replace(unit, metal_type_id=catalog_id)
        case entries.ArmorType():
            unit = replace(unit, plastic_type_id=catalog_id)
        case entries.Turret():
            unit = replace(unit, turret_id=catalog_id)
        case entries.Ammunition():
            weapons = [part for part in unit.parts if part.catalog_id in entry.weapons]
            if location:
                weapons = [weapon for weapon in weapons if weapon.location is location]
            else:
                weapons = [weapon for weapon in weapons if weapon.id == selected_part_id] or weapons
            if not weapons:
                place = f" at the {location}" if location else ""
                raise ValidationError(f"No weapon{place} fires {entry.name} ammunition.")
            for weapon in weapons:
                unit = _load_weapon(catalog, unit, weapon, catalog_id)
    return replace(design, sidecar=unit) if is_in_sidecar else unit


def change_plant(catalog: Catalog, design: VehicleDesign, plant_id: str) -> VehicleDesign:
    """Return design with that plant, only the upgrades that suit it, and a tank if it burns gas."""
    is_gas = get_entry(catalog.plants, plant_id).kind is PlantKind.GAS
    upgrades = {id_: get_entry(catalog.plant_upgrades, id_) for id_ in design.plant_upgrade_ids}
    return replace(
        design,
        plant_id=plant_id,
        plant_upgrade_ids=tuple(id_ for id_, u in upgrades.items() if u.is_for_gas == is_gas),
        fuel_tank_id=(design.fuel_tank_id or next(iter(catalog.fuel_tanks), "")) if is_gas else "",
        fuel_gallons=(design.fuel_gallons or _DEFAULT_GALLONS) if is_gas else 0,
    )


def list_target_ids(catalog: Catalog, design: VehicleDesign, part: InstalledPart) -> list[str]:
    """Return the instance ids or wheels that part may have as its targets."""
    if (entry := catalog.accessories.get(part.catalog_id)) is None:
        return []
    unit = design.sidecar if design.sidecar and part in design.sidecar.parts else design
    people = [person.id for person in find_parts(catalog, unit, *editing.OCCUPANT_EFFECTS)]
    weapons = [other.id for other in unit.parts if other.catalog_id in catalog.weapons]
    fixed_parts = [PLANT_ID] * bool(unit.plant_id) + [FUEL_TANK_ID] * bool(unit.fuel_tank_id)
    target_ids = {
        Mount.WHEEL: list(unit.tires),
        Mount.PERSON: people,
        Mount.WEAPON: weapons,
        Mount.PERSON_AND_WEAPON: people + weapons,
        Mount.COMPONENT: people + fixed_parts + weapons,
        Mount.LINK: [p.id for p in design.list_all_parts() if p.location and p is not part],
    }.get(entry.get_mount(), [])
    return list(dict.fromkeys((*target_ids, *part.target_ids)))


def _load_weapon(
    catalog: Catalog, design: VehicleDesign, weapon: InstalledPart, ammunition_id: str
) -> VehicleDesign:
    """Return design with that type or option in each of weapon's loads. A type replaces another."""
    is_option = catalog.ammunition[ammunition_id].is_option
    loads = []
    for load in weapon.loads:
        kept_ids = (i for i in load.ammunition_ids if is_option or catalog.ammunition[i].is_option)
        ids = sorted({*kept_ids, ammunition_id}, key=lambda i: (catalog.ammunition[i].is_option, i))
        loads.append(replace(load, ammunition_ids=tuple(ids)))
    return editing.set_loads(design, weapon.id, loads)
