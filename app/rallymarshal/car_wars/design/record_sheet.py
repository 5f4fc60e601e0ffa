"""Builds the record sheet of a design. Play reads only the sheet, so a later change to the catalog
leaves existing vehicles as they are.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.catalog.entries import Accessory, Category, PlantKind, Weapon
from rallymarshal.car_wars.design.model import (
    FUEL_TANK_ID,
    PLANT_ID,
    AmmunitionLoad,
    InstalledPart,
    TireSpec,
    VehicleDesign,
)
from rallymarshal.car_wars.design.pricing import (
    find_parts,
    price_fuel_tank,
    price_part,
    price_plant,
    price_shot,
    price_tire,
    round_half_up,
    sort_tire_options,
)
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.vehicles import (
    AERODYNAMIC_EFFECTS,
    POWER_PLANT,
    SIDECAR_PREFIX,
    SIDECAR_WHEEL,
    Design,
    Effect,
    Load,
    Location,
    Part,
    Tire,
    WeaponFamily,
    WeaponStats,
)
from rallymarshal.core.dice import Dice

_IMPROVED_EXTINGUISHER_ROLL = 4
_GRENADE_ID_SUFFIX = "-grenade"


def build_record_sheet(catalog: Catalog, design: VehicleDesign) -> Design:
    """Return the sheet, whose part names are design's instance ids. It has no revision_id yet."""
    body = get_entry(catalog.bodies, design.body_id)
    plastic = get_entry(catalog.armor_types, design.plastic_type_id)
    plant = get_entry(catalog.plants, design.plant_id)
    units = {"": design} | ({SIDECAR_PREFIX: design.sidecar} if design.sidecar else {})
    parts = [*_iter_parts(catalog, design)]
    if design.sidecar:
        parts += [_move_to_sidecar(p) for p in _iter_parts(catalog, design.sidecar)]
    stats = compute_stats(catalog, design)
    # Spare space counts as cargo.
    has_cargo = stats.totals.used_spaces < stats.totals.spaces + stats.totals.cargo_spaces or any(
        part.location is Location.CARGO for part in parts
    )
    return Design(
        wheels=len(design.tires),
        tires={
            prefix + wheel: build_tire(catalog, unit, spec)
            for prefix, unit in units.items()
            for wheel, spec in unit.tires.items()
        },
        armor={
            prefix + face: armor
            for prefix, unit in units.items()
            for face, armor in unit.armor.items()
        },
        fireproof_armor=plastic.is_fireproof,
        reflective_armor=plastic.is_reflective,
        reflective_metal=get_entry(catalog.armor_types, design.metal_type_id).is_reflective,
        parts=tuple(parts),
        ram_plate=bool(find_parts(catalog, design, Effect.RAM_PLATE)),
        gas_engine=plant.kind is PlantKind.GAS,
        extinguisher=get_extinguisher_grade(catalog, design),
        compartments=tuple(c for c in design.compartments if has_cargo or c is not Location.CARGO),
        sidecar_spaces=stats.sidecar_totals.spaces if stats.sidecar_totals else 0,
        is_reversed=design.is_reversed,
        is_sloped=design.is_sloped,
        has_off_road_suspension=get_entry(catalog.suspensions, design.suspension_id).is_off_road,
        acceleration=stats.acceleration,
        end_target_modifier=body.end_target_modifier,
        side_target_modifier=body.side_target_modifier,
        has_pop_up_turret=bool(design.turret_id)
        and get_entry(catalog.turrets, design.turret_id).is_pop_up,
    )


def get_extinguisher_grade(catalog: Catalog, design: VehicleDesign) -> str:
    """Return `improved`, `standard`, or an empty string if there is none."""
    entries = filter(None, (catalog.accessories.get(p.catalog_id) for p in design.list_all_parts()))
    roll = max((e.amount for e in entries if e.effect is Effect.EXTINGUISHER), default=0)
    return "improved" if roll >= _IMPROVED_EXTINGUISHER_ROLL else "standard" if roll else ""


def build_tire(catalog: Catalog, design: VehicleDesign, spec: TireSpec) -> Tire:
    tire = get_entry(catalog.tires, spec.type_id)
    options = [catalog.tire_options[option_id] for option_id in sort_tire_options(catalog, spec)]
    dp = tire.dp
    for option in options:
        dp += dp * option.dp_percent // 100 + option.dp
    return Tire(
        name=" ".join([tire.name, *(option.name.lower() for option in options)]),
        dp=max(dp, 1),
        price=round_half_up(price_tire(catalog, design, spec).cost),
        is_solid=tire.is_solid,
        effects=tuple(option.effect for option in options if option.effect),
    )


def build_part(catalog: Catalog, design: VehicleDesign, part: InstalledPart) -> Part:
    """Return the sheet's entry for part. Its price excludes ammunition."""
    entry = catalog.get_part_entry(part.catalog_id)
    price = round_half_up(price_part(catalog, design, part).cost)
    if isinstance(entry, Accessory):
        return Part(
            name=part.id,
            category=str(entry.category),
            dp=part.points or entry.dp or None,
            price=price,
            catalog_id=part.catalog_id,
            location=part.location or _get_default_location(entry),
            effect=entry.effect,
            amount=entry.amount,
            targets=part.target_ids,
            is_metal=entry.effect in AERODYNAMIC_EFFECTS
            and bool(part.armor_type_id)
            and get_entry(catalog.armor_types, part.armor_type_id).is_metal,
        )
    magazines = find_parts(catalog, design, Effect.MAGAZINE)
    loads = part.loads or (AmmunitionLoad(0),)
    is_repaired_as_family = entry.family in (WeaponFamily.LASER, WeaponFamily.ROCKET)
    return Part(
        name=part.id,
        category=str(entry.family) if is_repaired_as_family else "weapon",
        dp=entry.dp + sum(part.id in magazine.target_ids for magazine in magazines),
        price=price,
        shots=sum(load.shots for load in loads) if entry.shots else None,
        dropped=entry.family is WeaponFamily.DROPPED,
        catalog_id=part.catalog_id,
        location=part.location,
        loads=tuple(_build_load(catalog, entry, load, part.is_infrared) for load in loads),
    )


def build_standalone_weapon(
    catalog: Catalog, name: str, weapon_id: str, location: Location | None = None, shots: int = 0
) -> Part:
    """Return the entry for a weapon that belongs to no design. 0 shots is a full load."""
    load = AmmunitionLoad(shots or get_entry(catalog.weapons, weapon_id).shots)
    part = InstalledPart(name, weapon_id, location=location, loads=(load,))
    # A weapon's figures don't depend on the body, so any body serves.
    design = VehicleDesign(body_id=next(iter(catalog.bodies)), parts=(part,))
    return build_part(catalog, design, part)


def _iter_parts(catalog: Catalog, design: VehicleDesign) -> Iterator[Part]:
    if design.plant_id:
        price = round_half_up(price_plant(catalog, design).cost)
        dp, plant_id = catalog.plants[design.plant_id].dp, design.plant_id
        yield Part(PLANT_ID, POWER_PLANT, dp, price, catalog_id=plant_id, location=Location.PLANT)
    if design.fuel_tank_id:
        price = round_half_up(price_fuel_tank(catalog, design).cost)
        dp, tank_id = catalog.fuel_tanks[design.fuel_tank_id].dp, design.fuel_tank_id
        yield Part(FUEL_TANK_ID, dp=dp, price=price, catalog_id=tank_id, location=Location.PLANT)
    yield from (build_part(catalog, design, part) for part in design.parts)


def _move_to_sidecar(part: Part) -> Part:
    targets = (SIDECAR_PREFIX * (target == SIDECAR_WHEEL) + target for target in part.targets)
    return replace(part, is_in_sidecar=True, targets=tuple(targets))


def _get_default_location(entry: Accessory) -> Location | None:
    if entry.category in (Category.OCCUPANT, Category.GEAR):
        return Location.CREW
    return Location.CARGO if entry.dp else None


def _build_load(catalog: Catalog, weapon: Weapon, load: AmmunitionLoad, is_infrared: bool) -> Load:
    entries = [get_entry(catalog.ammunition, id_) for id_ in load.ammunition_ids]
    per_die = sum(entry.damage_per_die for entry in entries)
    damage = next((entry.damage for entry in entries if entry.damage), weapon.damage)
    fire = next((entry for entry in entries if entry.fire_modifier is not None), weapon)

    def build_dice(notation: str) -> Dice | None:
        dice = Dice.from_notation(notation) if notation else None
        return dice and replace(dice, modifier=dice.modifier + per_die * dice.count)

    stats = WeaponStats(
        family=weapon.family,
        to_hit=weapon.to_hit,
        damage=build_dice(damage),
        tire_damage=build_dice(weapon.tire_damage),
        rolls=weapon.rolls,
        is_area=weapon.is_area,
        burst_radius=weapon.burst_radius,
        max_range=weapon.max_range,
        fire_modifier=fire.fire_modifier or 0,
        fire_turns=fire.fire_turns,
        is_volatile=weapon.is_volatile,
        is_infrared=is_infrared,
        counter=weapon.counter,
    )
    if grenade_id := next((i for i in load.ammunition_ids if i.endswith(_GRENADE_ID_SUFFIX)), ""):
        stats = replace(
            stats,
            grenade=grenade_id.removesuffix(_GRENADE_ID_SUFFIX),
            damage=stats.damage if stats.fire_modifier else None,
            burst_radius=0,
        )
    shot_price = float(price_shot(catalog, weapon, load).cost)
    return Load(stats, load.shots, shot_price, " ".join(entry.name for entry in entries))
