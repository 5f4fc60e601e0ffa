"""The exact cost, weight and spaces of each item of a design. A sidecar is a design of its own."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from math import ceil, floor, lcm
from typing import NamedTuple

from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.catalog.entries import Accessory, BodyKind, Category, Pricing, Weapon
from rallymarshal.car_wars.design.model import (
    FUEL_TANK_ID,
    PLANT_ID,
    AmmunitionLoad,
    InstalledPart,
    TireSpec,
    VehicleDesign,
)
from rallymarshal.car_wars.vehicles import FACES, Armor, Effect, Location

ZERO = Fraction(0)


class Figures(NamedTuple):
    cost: Fraction = ZERO
    weight: Fraction = ZERO
    spaces: Fraction = ZERO


class LineItem(NamedTuple):
    name: str
    """The instance id, for a part."""
    figures: Figures
    is_cargo: bool = False
    """It may use cargo spaces."""


@cache
def to_fraction(value: float) -> Fraction:
    """Return the fraction that a catalog number stands for, so that 0.333333 is a third."""
    return Fraction(value).limit_denominator(1000)


def sum_fractions(values: Iterable[Fraction]) -> Fraction:
    """Return the sum, reducing it once and not after every addition."""
    ratios = [value.as_integer_ratio() for value in values]
    common = lcm(*(denominator for _, denominator in ratios))
    return Fraction(sum(top * (common // bottom) for top, bottom in ratios), common)


def round_half_up(value: Fraction) -> int:
    return floor(value + Fraction(1, 2))


def list_line_items(catalog: Catalog, design: VehicleDesign) -> list[LineItem]:
    """Return every item that has a cost, a weight or spaces, other than the sidecar's."""
    tires = {spec: price_tire(catalog, design, spec) for spec in {*design.tires.values()}}
    armors = {armor: price_armor(catalog, design, armor) for armor in {*design.armor.values()}}
    return [
        *_iter_frame_items(catalog, design),
        *(LineItem(f"{wheel} tire", tires[spec]) for wheel, spec in design.tires.items()),
        *(LineItem(f"{face} armor", armors[armor]) for face, armor in design.armor.items()),
        *(_build_part_item(catalog, design, part) for part in design.parts),
    ]


def compute_body_cost(catalog: Catalog, design: VehicleDesign) -> Fraction:
    """Return the cost that chassis, suspension and streamlining are percentages of."""
    cost = to_fraction(get_entry(catalog.bodies, design.body_id).cost)
    if design.is_reversed:
        cost *= to_fraction(catalog.design.reversed_cost_factor)
    if design.has_carbon_frame:
        cost *= to_fraction(catalog.design.carbon_frame_cost_factor)
    return cost


def compute_power(catalog: Catalog, design: VehicleDesign) -> Fraction:
    if not design.plant_id:
        return ZERO
    upgrades = (get_entry(catalog.plant_upgrades, id_) for id_ in design.plant_upgrade_ids)
    percent = 100 + sum(upgrade.power_percent for upgrade in upgrades)
    return to_fraction(get_entry(catalog.plants, design.plant_id).power) * percent / 100


def price_plant(catalog: Catalog, design: VehicleDesign) -> Figures:
    plant = get_entry(catalog.plants, design.plant_id)
    cost = plain_cost = to_fraction(plant.cost)
    for upgrade in (get_entry(catalog.plant_upgrades, id_) for id_ in design.plant_upgrade_ids):
        gained_power = to_fraction(plant.power) * upgrade.power_percent / 100
        cost += plain_cost * upgrade.cost_percent / 100 + to_fraction(upgrade.cost)
        cost += gained_power * to_fraction(upgrade.cost_per_power)
    return Figures(cost, to_fraction(plant.weight), to_fraction(plant.spaces))


def price_fuel_tank(catalog: Catalog, design: VehicleDesign) -> Figures:
    tank, gallons = get_entry(catalog.fuel_tanks, design.fuel_tank_id), design.fuel_gallons
    cost, weight = to_fraction(tank.cost_per_gallon), to_fraction(tank.weight_per_gallon)
    return Figures(cost * gallons, weight * gallons, Fraction((gallons + 4) // 10))


def price_turret(catalog: Catalog, design: VehicleDesign) -> Figures:
    turret = get_entry(catalog.turrets, design.turret_id)
    cost = turret.cost + catalog.design.universal_turret_cost * design.is_turret_universal
    return Figures(to_fraction(cost), to_fraction(turret.weight), to_fraction(turret.spaces))


def price_tire(catalog: Catalog, design: VehicleDesign, spec: TireSpec) -> Figures:
    tire = get_entry(catalog.tires, spec.type_id)
    cost, weight = to_fraction(tire.cost), to_fraction(tire.weight)
    for option_id in sort_tire_options(catalog, spec):
        option = catalog.tire_options[option_id]
        cost *= to_fraction(option.cost_factor)
        weight = weight * to_fraction(option.weight_factor) + to_fraction(option.weight)
    if get_entry(catalog.bodies, design.body_id).kind is not BodyKind.CAR:
        weight *= to_fraction(catalog.design.non_car_tire_weight_factor)
    return Figures(cost, weight)


def sort_tire_options(catalog: Catalog, spec: TireSpec) -> list[str]:
    """Return spec's option ids in the order in which they apply."""
    for option_id in spec.option_ids:
        get_entry(catalog.tire_options, option_id)
    return [option_id for option_id in catalog.tire_options if option_id in spec.option_ids]


def price_armor(catalog: Catalog, design: VehicleDesign, armor: Armor) -> Figures:
    body = get_entry(catalog.bodies, design.body_id)
    cost = weight = ZERO
    layers = (design.plastic_type_id, armor.plastic), (design.metal_type_id, armor.metal)
    for type_id, points in layers:
        armor_type = get_entry(catalog.armor_types, type_id)
        if points:
            cost += points * to_fraction(armor_type.cost_factor)
            weight += points * to_fraction(armor_type.weight_factor)
    if design.is_sloped:
        cost *= Fraction(100 + catalog.design.sloping_cost_percent, 100)
    return Figures(cost * to_fraction(body.armor_cost), weight * to_fraction(body.armor_weight))


def get_main_armor_type_id(design: VehicleDesign) -> str:
    """Return the type that armor accessories default to: the plastic one, if there are two."""
    armors = design.armor.values()
    is_all_metal = any(a.metal for a in armors) and not any(a.plastic for a in armors)
    return design.metal_type_id if is_all_metal else design.plastic_type_id


def price_shot(catalog: Catalog, weapon: Weapon, load: AmmunitionLoad) -> Figures:
    """Return the cost and weight of one shot of load."""
    cost, weight = to_fraction(weapon.shot_cost), to_fraction(weapon.shot_weight)
    entries = [get_entry(catalog.ammunition, id_) for id_ in load.ammunition_ids]
    for entry in sorted(entries, key=lambda entry: entry.is_option):
        cost = cost if entry.cost is None else to_fraction(entry.cost)
        cost = cost * to_fraction(entry.cost_factor) + to_fraction(entry.extra_cost)
        weight = weight if entry.weight is None else to_fraction(entry.weight)
        weight *= to_fraction(entry.weight_factor)
    return Figures(cost, weight)


def price_part(catalog: Catalog, design: VehicleDesign, part: InstalledPart) -> Figures:
    """Return part's figures without its ammunition. A turret does not reduce its spaces here."""
    entry = catalog.get_part_entry(part.catalog_id)
    if isinstance(entry, Accessory):
        return _price_accessory(catalog, design, part, entry)
    factor = to_fraction(catalog.design.infrared_cost_factor) if part.is_infrared else 1
    return Figures(
        to_fraction(entry.cost) * factor, *map(to_fraction, (entry.weight, entry.spaces))
    )


def count_protected_spaces(catalog: Catalog, design: VehicleDesign, part: InstalledPart) -> int:
    """Return the spaces inside the component armor `part`, rounded up and at least 1."""
    spaces = sum(
        (
            to_fraction(catalog.get_part_entry(other.catalog_id).spaces)
            for other in design.parts
            if other.id in part.target_ids
        ),
        ZERO,
    )
    if PLANT_ID in part.target_ids and design.plant_id:
        spaces += price_plant(catalog, design).spaces
    if FUEL_TANK_ID in part.target_ids and design.fuel_tank_id:
        spaces += price_fuel_tank(catalog, design).spaces
    return max(ceil(spaces), 1)


def _iter_frame_items(catalog: Catalog, design: VehicleDesign) -> Iterator[LineItem]:
    rules, body = catalog.design, get_entry(catalog.bodies, design.body_id)
    body_cost, weight = compute_body_cost(catalog, design), to_fraction(body.weight)
    if design.has_carbon_frame:
        weight *= to_fraction(rules.carbon_frame_weight_factor)
    yield LineItem("Body", Figures(body_cost, weight))
    chassis_percent = get_entry(catalog.chassis, design.chassis_id).cost_percent
    yield LineItem("Chassis", Figures(body_cost * chassis_percent / 100))
    suspension = get_entry(catalog.suspensions, design.suspension_id)
    is_car = body.kind is BodyKind.CAR
    percent = suspension.car_cost_percent if is_car else suspension.other_cost_percent
    yield LineItem("Suspension", Figures(body_cost * percent / 100))
    if design.is_streamlined:
        yield LineItem("Streamlining", Figures(body_cost * rules.streamlining_cost_percent / 100))
    if len(design.tires) > 4:
        yield LineItem("Six wheels", Figures(to_fraction(rules.six_wheel_cost)))
    if design.plant_id:
        yield LineItem(PLANT_ID, price_plant(catalog, design))
    if design.fuel_tank_id:
        yield LineItem(FUEL_TANK_ID, price_fuel_tank(catalog, design))
    if design.turret_id:
        yield LineItem("Turret", price_turret(catalog, design))


def _build_part_item(catalog: Catalog, design: VehicleDesign, part: InstalledPart) -> LineItem:
    entry = catalog.get_part_entry(part.catalog_id)
    cost, weight, spaces = price_part(catalog, design, part)
    if isinstance(entry, Accessory):
        return LineItem(part.id, Figures(cost, weight, spaces), entry.is_cargo)
    for load in part.loads:
        shot = price_shot(catalog, entry, load)
        cost, weight = cost + shot.cost * load.shots, weight + shot.weight * load.shots
    spaces = ZERO if part.location is Location.TURRET else spaces
    return LineItem(part.id, Figures(cost, weight, spaces), part.location is Location.CARGO)


def _price_accessory(
    catalog: Catalog, design: VehicleDesign, part: InstalledPart, entry: Accessory
) -> Figures:
    body = get_entry(catalog.bodies, design.body_id)
    is_cycle = body.kind is BodyKind.CYCLE
    spaces = entry.cycle_spaces if is_cycle and entry.cycle_spaces is not None else entry.spaces
    cost_unit, weight_unit = _get_pricing_units(catalog, design, part, entry.pricing)
    default_type_id = get_main_armor_type_id(design) if entry.takes_armor_type else ""
    if type_id := part.armor_type_id or default_type_id:
        armor_type = get_entry(catalog.armor_types, type_id)
        cost_unit *= to_fraction(armor_type.cost_factor)
        weight_unit *= to_fraction(armor_type.weight_factor)
    gear_has_weight = design.gear_has_weight or catalog.switches.gear_has_weight
    if entry.category is Category.GEAR and not gear_has_weight:
        weight_unit = ZERO
    cost, weight = to_fraction(entry.cost) * cost_unit, to_fraction(entry.weight) * weight_unit
    return Figures(cost, weight, to_fraction(spaces))


def _get_pricing_units(
    catalog: Catalog, design: VehicleDesign, part: InstalledPart, pricing: Pricing
) -> tuple[Fraction, Fraction]:
    """Return what an accessory's cost and its weight are multiplied by."""
    body, one = get_entry(catalog.bodies, design.body_id), Fraction(1)
    match pricing:
        case Pricing.EACH:
            return one, one
        case Pricing.WHEEL:
            return Fraction(len(design.tires)), Fraction(len(design.tires))
        case Pricing.ARMOR_POINT:
            return to_fraction(body.armor_cost), to_fraction(body.armor_weight)
        case Pricing.FRONT_ARMOR:
            return price_armor(catalog, design, design.armor.get("front", Armor()))[:2]
        case Pricing.FACE:
            face_count = Fraction(2 if body.kind is BodyKind.CYCLE else len(FACES))
            return face_count, face_count * to_fraction(body.armor_weight)
        case Pricing.DP:
            return Fraction(part.points), Fraction(part.points)
        case Pricing.DP_AND_SPACE:
            units = Fraction(part.points * count_protected_spaces(catalog, design, part))
            return units, units
        case Pricing.BODY_AND_CHASSIS:
            percent = 100 + get_entry(catalog.chassis, design.chassis_id).cost_percent
            return compute_body_cost(catalog, design) * percent / 100, one
        case Pricing.TIRE:
            spec = next(iter(design.tires.values()), None)
            return price_tire(catalog, design, spec)[:2] if spec else (ZERO, ZERO)
        case Pricing.WEAPON:
            weapons = (p for p in list_weapons(catalog, design) if p.id in part.target_ids)
            return sum_fractions(price_part(catalog, design, p).cost for p in weapons), one


def list_weapons(catalog: Catalog, design: VehicleDesign) -> list[InstalledPart]:
    """Return design's weapons, other than the sidecar's."""
    return [part for part in design.parts if part.catalog_id in catalog.weapons]


def find_parts(catalog: Catalog, design: VehicleDesign, *effects: Effect) -> list[InstalledPart]:
    """Return design's accessories that have one of effects, other than the sidecar's."""
    return [
        part
        for part in design.parts
        if (entry := catalog.accessories.get(part.catalog_id)) and entry.effect in effects
    ]
