"""Writes a design as a stat line, in the published style."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.catalog.entries import (
    Accessory,
    BodyKind,
    Category,
    Entry,
    Mount,
    PlantKind,
)
from rallymarshal.car_wars.design.editing import OCCUPANT_EFFECTS, count_capacity
from rallymarshal.car_wars.design.model import InstalledPart, VehicleDesign
from rallymarshal.car_wars.design.pricing import find_parts, list_weapons, sort_tire_options
from rallymarshal.car_wars.design.stats import Totals, compute_stats
from rallymarshal.car_wars.vehicles import Effect, Location
from rallymarshal.core.text import capitalize_first

_SHORT_GRADES = {
    "Light": "lt.",
    "Standard": "std.",
    "Improved": "imp.",
    "Heavy": "hvy.",
    "Extra-heavy": "x-hvy.",
    "Off-road": "OR",
}
_FACE_ORDER = "front", "right", "left", "back", "top", "underbody"
_LOCATION_TEXTS = {None: "", Location.TURRET: " in turret", Location.CARGO: " in cargo"}


def format_stat_line(catalog: Catalog, design: VehicleDesign) -> str:
    """Return the line, with computed figures. It omits only the order of the compartments."""
    stats = compute_stats(catalog, design)
    variants = [f"{stats.hc_fast} @60mph"] * (stats.hc_fast != stats.hc)
    if get_entry(catalog.suspensions, design.suspension_id).is_off_road:
        variants.append(f"{stats.hc_off_road} OR")
    hc = f"HC {stats.hc}" + (f" ({', '.join(variants)})" if variants else "")
    text = _format_unit(catalog, design, design)
    text = f"{design.name}: {text}" if design.name else capitalize_first(text)
    text += f" Accel. {stats.acceleration:g}, top speed {stats.top_speed:g}, {hc}; "
    text += _format_totals(stats.totals)
    if design.sidecar and stats.sidecar_totals:
        sidecar_text = capitalize_first(_format_unit(catalog, design.sidecar, design))
        text += f" {sidecar_text} {_format_totals(stats.sidecar_totals)}"
    return text


def _format_totals(totals: Totals) -> str:
    return f"{totals.weight:,} lbs., ${totals.cost:,}."


def _format_name(entry: Entry) -> str:
    """Return entry's name for the middle of a sentence."""
    is_proper = any(character.isupper() for character in entry.name.split()[0][1:])
    return entry.name if is_proper else entry.name[0].lower() + entry.name[1:]


def _format_code(entry: Entry) -> str:
    """Return entry's code if it has one of 2 or more letters, or else its name."""
    code = next(iter(entry.aliases), "")
    return code if len(code) > 1 and code.isupper() else _format_name(entry)


def _format_quantity(count: int, text: str) -> str:
    return text if count == 1 else f"{count} {text}{'s' * (not text.endswith(('s', 'ch')))}"


def _format_location(location: Location | None) -> str:
    return _LOCATION_TEXTS.get(location, f" {location}")


def _format_unit(catalog: Catalog, unit: VehicleDesign, design: VehicleDesign) -> str:
    """Return the parts and armor of unit, which is design or its sidecar."""
    clauses = [*_iter_frame_clauses(catalog, unit), *_iter_part_clauses(catalog, unit, design)]
    return f"{', '.join(clauses)}. {_format_armor(catalog, unit)}".rstrip()


def _iter_frame_clauses(catalog: Catalog, unit: VehicleDesign) -> Iterator[str]:
    body = catalog.bodies[unit.body_id]
    yield "reversed " * unit.is_reversed + _format_name(body)
    yield from ["CA frame"] * unit.has_carbon_frame + ["streamlined"] * unit.is_streamlined
    chassis, suspension = catalog.chassis[unit.chassis_id], catalog.suspensions[unit.suspension_id]
    if body.kind in (BodyKind.CAR, BodyKind.TRIKE) or unit.chassis_id != "standard":
        yield f"{_SHORT_GRADES.get(chassis.name) or _format_name(chassis)} chassis"
    yield f"{_SHORT_GRADES.get(suspension.name) or _format_name(suspension)} suspension"
    if plant := catalog.plants.get(unit.plant_id):
        noun = "engine" if plant.kind is PlantKind.GAS else "power plant"
        if plant.kind is PlantKind.CAR and body.kind is not BodyKind.CAR:
            noun = f"car {noun}"
        upgrades = " & ".join(
            _format_code(catalog.plant_upgrades[i]) for i in unit.plant_upgrade_ids
        )
        yield f"{_format_name(plant)} {noun}" + f" w/{upgrades}" * bool(upgrades)
    if tank := catalog.fuel_tanks.get(unit.fuel_tank_id):
        yield f"{unit.fuel_gallons}-gallon {_format_code(tank)} tank"
    is_uniform = len({*unit.tires.values()}) == 1
    axles = Counter((spec, wheel.split()[0]) for wheel, spec in unit.tires.items())
    is_by_axle = len(axles) == len({axle for _, axle in axles})
    positions = Counter(
        (spec, "" if is_uniform else " ".join(wheel.split()[: 1 if is_by_axle else 2]))
        for wheel, spec in unit.tires.items()
    )
    for (spec, position), count in positions.items():
        options = [catalog.tire_options[id_] for id_ in sort_tire_options(catalog, spec)]
        tire = catalog.tires[spec.type_id]
        type_text = _format_name(tire) if tire.is_solid else _format_code(tire)
        words = " ".join([*map(_format_code, options), type_text])
        yield f"{count} {words} tire{'s' * (count > 1)} {position}".rstrip()
    if turret := catalog.turrets.get(unit.turret_id):
        weapons = [w for w in list_weapons(catalog, unit) if w.location is Location.TURRET]
        used_spaces = sum(catalog.weapons[weapon.catalog_id].spaces for weapon in weapons)
        is_implied = bool(weapons) and turret.size - 1 < max(used_spaces, 1) <= turret.size
        if turret.is_pop_up or unit.is_turret_universal or not is_implied:
            yield "universal " * unit.is_turret_universal + _format_name(turret)


def _iter_part_clauses(
    catalog: Catalog, unit: VehicleDesign, design: VehicleDesign
) -> Iterator[str]:
    hosts = [*find_parts(catalog, unit, *OCCUPANT_EFFECTS), *list_weapons(catalog, unit)]
    remaining = [part for part in unit.parts if part not in hosts]
    descriptions = {}
    for host in hosts:
        attached = [
            part
            for part in remaining
            if part.target_ids == (host.id,)
            and catalog.accessories[part.catalog_id].get_mount()
            in (Mount.PERSON, Mount.WEAPON, Mount.COMPONENT)
        ]
        remaining = [part for part in remaining if part not in attached]
        counts = Counter(_format_part(catalog, unit, part) for part in attached)
        extras = [_format_quantity(count, text) for text, count in counts.items()]
        extras += _list_load_texts(catalog, unit, host)
        descriptions[host] = _format_part(catalog, unit, host), host.location, " and ".join(extras)
    for (name, location, extras_text), group in groupby(hosts, descriptions.__getitem__):
        ids = {host.id for host in group}
        link = next(
            (p for p in remaining if p.catalog_id == "link" and {*p.target_ids} == ids), None
        )
        if link and len(ids) > 1:
            remaining.remove(link)
            name = f"linked {name}"
        text = _format_quantity(len(ids), name) + _format_location(location)
        yield text + f"{' each' * (len(ids) > 1)} w/{extras_text}" * bool(extras_text)
    counts = Counter[str]()
    suffixes = {}
    for part in remaining:
        name, suffix = _format_part(catalog, unit, part), _format_suffix(catalog, design, part)
        if catalog.accessories[part.catalog_id].get_mount() is Mount.WHEEL and part.target_ids:
            suffix = " " + _format_wheel(catalog, unit, part)
        counts[name + suffix] += 1
        suffixes[name + suffix] = name, suffix
    for text, count in counts.items():
        name, suffix = suffixes[text]
        yield (
            f"1 {name}"
            if count == 1 and name[0].isdigit() and "(" not in suffix
            else _format_quantity(count, name)
        ) + suffix


def _format_part(catalog: Catalog, unit: VehicleDesign, part: InstalledPart) -> str:
    entry = catalog.get_part_entry(part.catalog_id)
    if not isinstance(entry, Accessory):
        return "IR " * part.is_infrared + _format_code(entry)
    if entry.effect is Effect.DRIVER and catalog.bodies[unit.body_id].kind is BodyKind.CYCLE:
        return "cyclist"
    words = [f"{part.points}-pt."] * bool(part.points)
    if part.armor_type_id:
        words.append(_format_code(catalog.armor_types[part.armor_type_id]))
    is_coded = entry.category is Category.GEAR or entry.get_mount() in (
        Mount.COMPONENT,
        Mount.PERSON_AND_WEAPON,
    )
    return " ".join([*words, _format_code(entry) if is_coded else _format_name(entry)])


def _list_load_texts(catalog: Catalog, unit: VehicleDesign, part: InstalledPart) -> list[str]:
    if part.catalog_id not in catalog.weapons:
        return []
    capacity, texts = count_capacity(catalog, unit, part), []
    for load in part.loads:
        names = " ".join(_format_code(catalog.ammunition[id_]) for id_ in load.ammunition_ids)
        if load.shots != capacity or len(part.loads) > 1:
            texts.append(f"{load.shots} shot{'s' * (load.shots != 1)} {names or 'normal'}")
        elif names:
            texts.append(f"{names} ammo")
    return ["0 shots"] if capacity and not part.loads else texts


def _format_wheel(catalog: Catalog, unit: VehicleDesign, part: InstalledPart) -> str:
    """Return the axle of part's wheel if every wheel on it has such a part, or else its corner."""
    axle, *side = part.target_ids[0].split()
    text = _format_part(catalog, unit, part)
    twins = [other for other in unit.parts if _format_part(catalog, unit, other) == text]
    covered_wheels = {wheel for twin in twins for wheel in twin.target_ids}
    is_axle_covered = all(w in covered_wheels for w in unit.tires if w.startswith(axle))
    return " ".join([axle, *side[: not is_axle_covered]])


def _format_suffix(catalog: Catalog, design: VehicleDesign, part: InstalledPart) -> str:
    """Return part's face, or its targets in parentheses."""
    parts = design.list_all_parts()
    references = []
    for target_id in part.target_ids:
        target = next((other for other in parts if other.id == target_id), None)
        if target is None:
            references.append(target_id.lower())
            continue
        same_type = [other for other in parts if other.catalog_id == target.catalog_id]
        same_face = [other for other in same_type if other.location == target.location]
        name = _format_code(catalog.get_part_entry(target.catalog_id))
        face = _format_location(target.location) * (same_face != same_type)
        if all(other.id in part.target_ids for other in same_face):
            references.append(name + "s" * (len(same_face) > 1) + face)
        else:
            references.append(f"{name}{face} #{same_face.index(target) + 1}")
    text = ", ".join(dict.fromkeys(references))
    return f" ({text})" if text else _format_location(part.location)


def _format_armor(catalog: Catalog, unit: VehicleDesign) -> str:
    armors = {face: unit.armor[face] for face in _FACE_ORDER if face in unit.armor}
    if not armors:
        return ""
    has_metal = any(armor.metal for armor in armors.values())
    has_plastic = any(armor.plastic for armor in armors.values()) or not has_metal
    materials = [_format_code(catalog.armor_types[unit.metal_type_id])] * has_metal
    if has_plastic and (has_metal or unit.plastic_type_id != "plastic"):
        materials.append(_format_code(catalog.armor_types[unit.plastic_type_id]))
    label = " ".join(filter(None, ["sloped" * unit.is_sloped, "/".join(materials), "armor"]))
    values = (
        face[0].upper() + "/".join([str(a.metal)] * has_metal + [str(a.plastic)] * has_plastic)
        for face, a in armors.items()
    )
    return f"{capitalize_first(label)}: {', '.join(values)}."
