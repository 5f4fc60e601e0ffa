"""The limits that a legal design keeps. A design that breaks one can still be stored and raced."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.catalog.entries import BodyKind, PlantKind, Pricing, TireOption, TireType
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.pricing import (
    ZERO,
    count_protected_spaces,
    find_parts,
    price_part,
    to_fraction,
)
from rallymarshal.car_wars.design.stats import (
    HD_TRANSMISSION_WEIGHT_PER_POWER,
    MAX_WEIGHT_PER_POWER,
    DesignStats,
    Totals,
    compute_stats,
)
from rallymarshal.car_wars.vehicles import FACES, Effect, Location, WeaponFamily
from rallymarshal.core.text import join_names

_CYCLE_FACES = FACES[:2]
_SIDECAR_WEAPON_FACES = FACES[:4]
_AIMING_AIDS = Effect.COMPUTER, Effect.SINGLE_WEAPON_COMPUTER, Effect.CYBERLINK


def validate_design(
    catalog: Catalog, design: VehicleDesign, stats: DesignStats | None = None
) -> list[str]:
    """Return each broken limit with its figures. Pass stats to avoid computing them again."""
    stats = stats or compute_stats(catalog, design)
    violations = [
        *_check_unit(catalog, design, stats.totals),
        *_check_power(catalog, design, stats),
        *_check_crew(catalog, design),
    ]
    if design.sidecar and stats.sidecar_totals:
        sidecar_violations = _check_unit(catalog, design.sidecar, stats.sidecar_totals)
        violations += [f"Sidecar: {violation}" for violation in sidecar_violations]
        violations += _check_sidecar(catalog, design, design.sidecar)
    return list(dict.fromkeys(violations))


def format_number(value: Fraction | float) -> str:
    return f"{float(value):,.2f}".rstrip("0").rstrip(".")


def _check_unit(catalog: Catalog, design: VehicleDesign, totals: Totals) -> Iterator[str]:
    """Check the limits that a vehicle and its sidecar each have."""
    if totals.weight > totals.load:
        yield f"It weighs {totals.weight:,} lb, and its load is {totals.load:,} lb."
    all_spaces = totals.spaces + totals.cargo_spaces
    if totals.used_non_cargo_spaces > totals.spaces:
        used_spaces = format_number(totals.used_non_cargo_spaces)
        yield f"Its parts and crew need {used_spaces} spaces, and it has {totals.spaces}."
    elif totals.used_spaces > all_spaces:
        used_spaces = format_number(totals.used_spaces)
        yield f"With its cargo it needs {used_spaces} spaces, and it has {all_spaces}."
    yield from _check_weapon_spaces(catalog, design, all_spaces)
    yield from _check_frame(catalog, design)
    yield from _check_turret(catalog, design)
    yield from _check_tires(catalog, design)
    yield from _check_armor_accessories(catalog, design)
    yield from _check_ammunition(catalog, design)
    yield from _check_aiming_aids(catalog, design)
    yield from _check_armor_types(catalog, design)
    yield from _check_tripods(catalog, design)


def _check_power(catalog: Catalog, design: VehicleDesign, stats: DesignStats) -> Iterator[str]:
    if not design.plant_id:
        yield "It has no power plant."
        return
    body = get_entry(catalog.bodies, design.body_id)
    plant = get_entry(catalog.plants, design.plant_id)
    is_car, is_gas = body.kind is BodyKind.CAR, plant.kind is PlantKind.GAS
    has_transmission = bool(find_parts(catalog, design, Effect.HD_TRANSMISSION))
    ratio = HD_TRANSMISSION_WEIGHT_PER_POWER if has_transmission else MAX_WEIGHT_PER_POWER
    if stats.total_weight > ratio * stats.power:
        limit = format_number(ratio * stats.power)
        yield f"It weighs {stats.total_weight:,} lb, and its plant moves at most {limit} lb."
    if not is_gas and is_car != (plant.kind is PlantKind.CAR):
        yield f"A {body.kind} can't use the {plant.name.lower()} plant."
    for upgrade in (catalog.plant_upgrades[id_] for id_ in design.plant_upgrade_ids):
        if upgrade.is_for_gas != is_gas:
            yield f"{upgrade.name}: only for {'gas' if upgrade.is_for_gas else 'electric'} plants."
    for part in design.parts if is_gas else ():
        if (entry := catalog.accessories.get(part.catalog_id)) and entry.is_electric_only:
            yield f"{part.id}: only for electric plants."
    if is_gas and not (design.fuel_tank_id and design.fuel_gallons):
        yield "A gas engine needs a tank."
    weapons = filter(None, (catalog.weapons.get(p.catalog_id) for p in design.list_all_parts()))
    has_laser = any(weapon.family is WeaponFamily.LASER and weapon.damage for weapon in weapons)
    if is_gas and has_laser and not find_parts(catalog, design, Effect.LASER_BATTERY):
        yield "A laser on a gas vehicle needs a laser battery."
    if has_transmission and not (is_car and catalog.chassis[design.chassis_id].is_heavy):
        yield "An HD transmission needs a car with a heavy or extra-heavy chassis."
    if has_transmission and not plant.allows_hd_transmission:
        yield f"An HD transmission can't be used with the {plant.name} plant."


def _check_crew(catalog: Catalog, design: VehicleDesign) -> Iterator[str]:
    drivers = find_parts(catalog, design, Effect.DRIVER)
    if len(drivers) != 1:
        yield f"It needs exactly 1 driver, and has {len(drivers)}."
    if design.sidecar and find_parts(catalog, design.sidecar, Effect.DRIVER):
        yield "A sidecar can't have a driver."


def _check_armor_types(catalog: Catalog, design: VehicleDesign) -> Iterator[str]:
    for type_id, layer in ((design.plastic_type_id, "plastic"), (design.metal_type_id, "metal")):
        armor_type = get_entry(catalog.armor_types, type_id)
        if armor_type.is_metal != (layer == "metal"):
            yield f"{armor_type.name} armor can't be the {layer} layer."


def _check_tripods(catalog: Catalog, design: VehicleDesign) -> Iterator[str]:
    for part in design.parts:
        entry = catalog.accessories.get(part.catalog_id)
        if entry and entry.pricing is Pricing.WEAPON:
            spaces = count_protected_spaces(catalog, design, part)
            if spaces > entry.amount:
                yield f"{part.id} carries {spaces} spaces of weapons, and holds {entry.amount}."


def _check_aiming_aids(catalog: Catalog, design: VehicleDesign) -> Iterator[str]:
    crew_ids = [part.id for part in find_parts(catalog, design, Effect.DRIVER, Effect.GUNNER)]
    aids = find_parts(catalog, design, *_AIMING_AIDS)
    for person_id in crew_ids:
        # An aid's other targets are its weapons. One without any covers every weapon.
        scopes = [set(aid.target_ids) - {*crew_ids} for aid in aids if person_id in aid.target_ids]
        weapon_counts = Counter(weapon_id for scope in scopes for weapon_id in scope)
        if len(scopes) > 1 and (not all(scopes) or max(weapon_counts.values()) > 1):
            yield f"{person_id} has {len(scopes)} aiming aids, and only 1 may add to a shot."


def _check_weapon_spaces(catalog: Catalog, design: VehicleDesign, spaces: int) -> Iterator[str]:
    kind = catalog.bodies[design.body_id].kind
    weapons = [part for part in design.parts if part.catalog_id in catalog.weapons]
    faces = {BodyKind.CYCLE: _CYCLE_FACES, BodyKind.SIDECAR: _SIDECAR_WEAPON_FACES}.get(kind)
    for weapon in weapons:
        if weapon.location is None:
            yield f"{weapon.id} is not mounted on a face or in a turret."
        elif faces and weapon.location not in faces:
            yield f"{weapon.id} is on the {weapon.location}, where a {kind} has no weapons."
    magazines = find_parts(catalog, design, Effect.MAGAZINE)
    for face in () if faces else FACES:
        mounted = [weapon for weapon in weapons if weapon.location == face]
        mounted += [m for m in magazines if any(w.id in m.target_ids for w in mounted)]
        used_spaces = sum((price_part(catalog, design, part).spaces for part in mounted), ZERO)
        if used_spaces > spaces // 3:
            yield (
                f"The {face} weapons take {format_number(used_spaces)} spaces, "
                f"and one face may have {spaces // 3}."
            )


def _check_frame(catalog: Catalog, design: VehicleDesign) -> Iterator[str]:
    body, chassis = catalog.bodies[design.body_id], catalog.chassis[design.chassis_id]
    name, wheel_count = body.name.lower(), len(design.tires)
    expected_counts = {
        BodyKind.CAR: (4, 6) if body.allows_six_wheels else (4,),
        BodyKind.TRIKE: (3,),
        BodyKind.CYCLE: (2,),
        BodyKind.SIDECAR: (1,),
    }[body.kind]
    if body.is_truck and chassis.is_extra_heavy:
        name, expected_counts = f"{name} with an extra-heavy chassis", (6,)
    if wheel_count not in expected_counts:
        expected = " or ".join(map(str, expected_counts))
        yield f"It has {wheel_count} tires, and a {name} needs {expected}."
    if design.is_reversed and body.kind is not BodyKind.TRIKE:
        yield "Only a trike can be reversed."
    forbidden_effects: tuple[Effect, ...] = ()
    if body.kind in (BodyKind.CYCLE, BodyKind.SIDECAR):
        forbidden_effects = Effect.RAM_PLATE, Effect.AIRDAM, Effect.SAFETY_SEAT
        if chassis.cost_percent or chassis.load_percent:
            yield f"A {body.kind} has the standard chassis."
    elif body.kind is BodyKind.TRIKE and not design.is_reversed:
        name, forbidden_effects = "trike that is not reversed", (Effect.RAM_PLATE, Effect.AIRDAM)
    for part in find_parts(catalog, design, *forbidden_effects):
        yield f"{part.id} can't be fitted to a {name}."
    if body.kind is BodyKind.CYCLE:
        for face in FACES[2:]:
            if face in design.armor and design.armor[face].points:
                yield f"It has {face} armor, and a cycle has only front and back armor."


def _check_turret(catalog: Catalog, design: VehicleDesign) -> Iterator[str]:
    body = catalog.bodies[design.body_id]
    size = catalog.turrets[design.turret_id].size if design.turret_id else 0
    if size > body.turret_size:
        limit = f"at most size {body.turret_size}" if body.turret_size else "no turret"
        yield f"Its turret is size {size}, and a {body.name.lower()} takes {limit}."
    mounted = [part for part in design.parts if part.location is Location.TURRET]
    used_spaces = sum((price_part(catalog, design, part).spaces for part in mounted), ZERO)
    if mounted and not design.turret_id:
        yield f"{mounted[0].id} is in a turret, and it has none."
    elif used_spaces > size:
        yield f"The turret's weapons take {format_number(used_spaces)} spaces, and it holds {size}."


def _check_tires(catalog: Catalog, design: VehicleDesign) -> Iterator[str]:
    for spec in design.tires.values():
        options = [catalog.tire_options[option_id] for option_id in spec.option_ids]
        entries: list[TireType | TireOption] = [catalog.tires[spec.type_id], *options]
        for entry in entries:
            for excluded_id in (id_ for id_ in entry.excludes if id_ in spec.option_ids):
                excluded_name = catalog.tire_options[excluded_id].name.lower()
                yield f"A tire can't be both {entry.name.lower()} and {excluded_name}."
    specs = {*design.tires.values(), *(design.sidecar.tires.values() if design.sidecar else ())}
    if catalog.bodies[design.body_id].kind is BodyKind.CYCLE and len(specs) > 1:
        yield f"A cycle's tires must match, and it has {len(specs)} types."


def _check_armor_accessories(catalog: Catalog, design: VehicleDesign) -> Iterator[str]:
    for part in design.parts:
        entry = catalog.accessories.get(part.catalog_id)
        if entry and entry.max_weight is not None:
            limit = to_fraction(entry.max_weight)
            if entry.pricing is Pricing.DP_AND_SPACE:
                limit *= count_protected_spaces(catalog, design, part)
            if (weight := price_part(catalog, design, part).weight) > limit:
                yield f"{part.id} weighs {format_number(weight)} lb, and its limit is {limit} lb."
    for effect in (Effect.WHEELGUARD, Effect.HUB):
        wheels = Counter(w for part in find_parts(catalog, design, effect) for w in part.target_ids)
        for wheel, part_count in wheels.items():
            if part_count > 1:
                yield f"The {wheel} wheel has {part_count} {effect}s, and takes 1."
    exclusive_effects = Effect.RAM_PLATE, Effect.BUMPER_SPIKES, Effect.BRUSHCUTTER
    front_parts = find_parts(catalog, design, *exclusive_effects)
    front_ids = [part.id for part in front_parts if part.location is not Location.BACK]
    if len(front_ids) > 1:
        yield f"The front takes only 1 of {join_names(front_ids)}."
    is_off_road = catalog.suspensions[design.suspension_id].is_off_road
    if is_off_road and find_parts(catalog, design, Effect.AIRDAM):
        yield "An airdam can't be used with off-road suspension."


def _check_ammunition(catalog: Catalog, design: VehicleDesign) -> Iterator[str]:
    magazines = find_parts(catalog, design, Effect.MAGAZINE)
    for part in design.parts:
        if weapon := catalog.weapons.get(part.catalog_id):
            capacity = weapon.shots * (1 + sum(part.id in m.target_ids for m in magazines))
            if (shots := sum(load.shots for load in part.loads)) > capacity:
                yield f"{part.id} has {shots} shots, and holds {capacity}."
            for load in part.loads:
                for entry in (catalog.ammunition[id_] for id_ in load.ammunition_ids):
                    if part.catalog_id not in entry.weapons:
                        yield f"{part.id} can't fire {entry.name.lower()} ammunition."


def _check_sidecar(
    catalog: Catalog, design: VehicleDesign, sidecar: VehicleDesign
) -> Iterator[str]:
    body = catalog.bodies[design.body_id]
    if not body.pulls_sidecar:
        yield f"A {body.name.lower()} can't pull a sidecar."
    sidecar_ids = {part.id for part in sidecar.parts}
    weapons = {part.id: catalog.weapons.get(part.catalog_id) for part in design.list_all_parts()}
    for unit in (design, sidecar):
        for link in find_parts(catalog, unit, Effect.LINK, Effect.SMART_LINK):
            spans_both = len({target_id in sidecar_ids for target_id in link.target_ids}) > 1
            linked = filter(None, map(weapons.get, link.target_ids))
            if spans_both and any(weapon.family is not WeaponFamily.DROPPED for weapon in linked):
                yield f"{link.id} joins cycle and sidecar, so it takes only dropped weapons."
