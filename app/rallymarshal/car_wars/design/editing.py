"""Pure edits of a design. Each returns a new design, which may break limits."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.catalog.entries import (
    Accessory,
    BodyKind,
    Category,
    Mount,
    PlantKind,
    Pricing,
    Weapon,
)
from rallymarshal.car_wars.design.model import (
    PLANT_ID,
    AmmunitionLoad,
    InstalledPart,
    TireSpec,
    VehicleDesign,
    create_instance_id,
    remove_part,
)
from rallymarshal.car_wars.design.pricing import (
    find_parts,
    list_weapons,
    price_part,
    sum_fractions,
    to_fraction,
)
from rallymarshal.car_wars.design.stats import MAX_WEIGHT_PER_POWER
from rallymarshal.car_wars.vehicles import (
    FACES,
    SIDECAR_WHEEL,
    Armor,
    Effect,
    Location,
    VehicleKind,
    WeaponFamily,
    get_wheel_names,
)
from rallymarshal.core.errors import ValidationError

OCCUPANT_EFFECTS = Effect.DRIVER, Effect.GUNNER, Effect.PASSENGER
_DEFAULT_POINTS = 10
_CYCLE_VARIANT_IDS = {"wheelguard": "cycle-wheelguard", "body-blades": "cycle-blades"}


def list_faces(catalog: Catalog, design: VehicleDesign) -> tuple[str, ...]:
    """Return the faces that design's body can armor."""
    return FACES[:2] if get_entry(catalog.bodies, design.body_id).kind is BodyKind.CYCLE else FACES


def list_wheels(
    catalog: Catalog, design: VehicleDesign, wheel_count: int | None = None
) -> tuple[str, ...]:
    """Return the body's wheel names. wheel_count defaults to the usual number."""
    kind = get_entry(catalog.bodies, design.body_id).kind
    if kind is BodyKind.SIDECAR:
        return (SIDECAR_WHEEL,)
    is_reversed = design.is_reversed and kind is BodyKind.TRIKE
    return get_wheel_names(VehicleKind(kind), wheel_count, is_reversed)


def create_design(catalog: Catalog, body_id: str, name: str = "") -> VehicleDesign:
    """Return an unarmed, unarmored vehicle with a plant, tires and a driver, or a bare sidecar."""
    design = change_body(catalog, VehicleDesign(name=name, body_id=body_id), body_id)
    return add_part(catalog, design, "driver") if design.plant_id else design


def change_body(
    catalog: Catalog, design: VehicleDesign, body_id: str, *, is_reversed: bool | None = None
) -> VehicleDesign:
    """Return design on another body, with the wheels, faces and type of plant that it takes."""
    body = get_entry(catalog.bodies, body_id)
    is_reversed = design.is_reversed if is_reversed is None else is_reversed
    design = replace(
        design, body_id=body_id, is_reversed=is_reversed and body.kind is BodyKind.TRIKE
    )
    if body.kind in (BodyKind.CYCLE, BodyKind.SIDECAR):
        design = replace(design, chassis_id="standard")
    plant_kind = PlantKind.CAR if body.kind is BodyKind.CAR else PlantKind.CYCLE
    plant = catalog.plants.get(design.plant_id)
    if body.kind is not BodyKind.SIDECAR and not (
        plant and plant.kind in (plant_kind, PlantKind.GAS)
    ):
        plants = {id_: p for id_, p in catalog.plants.items() if p.kind is plant_kind}
        plant_id = min(
            plants,
            key=lambda id_: (
                max(body.load - MAX_WEIGHT_PER_POWER * plants[id_].power, 0),
                plants[id_].cost,
            ),
        )
        design = replace(design, plant_id=plant_id)
    needs_six = body.is_truck and get_entry(catalog.chassis, design.chassis_id).is_extra_heavy
    has_six = needs_six or (body.allows_six_wheels and len(design.tires) > 4)
    design = set_wheel_count(catalog, design, 6 if has_six else None)
    armor = {face: design.armor.get(face, Armor()) for face in list_faces(catalog, design)}
    return replace(design if body.pulls_sidecar else remove_sidecar(design), armor=armor)


def set_wheel_count(
    catalog: Catalog, design: VehicleDesign, wheel_count: int | None
) -> VehicleDesign:
    """Return design with that many wheels, and without the guards of any wheel that it loses."""
    last_spec = next(reversed(design.tires.values()), TireSpec(next(iter(catalog.tires))))
    wheels = list_wheels(catalog, design, wheel_count)
    for wheel in design.tires.keys() - wheels:
        design = remove_part(design, wheel)
    return replace(design, tires={wheel: design.tires.get(wheel, last_spec) for wheel in wheels})


def set_tires(design: VehicleDesign, spec: TireSpec, wheels: Iterable[str] = ()) -> VehicleDesign:
    """Return design with spec on wheels, or by default on every wheel, the sidecar's included."""
    if tires := dict.fromkeys(wheels, spec):
        return replace(design, tires=design.tires | tires)
    sidecar = design.sidecar and set_tires(design.sidecar, spec)
    return replace(design, tires=dict.fromkeys(design.tires, spec), sidecar=sidecar)


def add_sidecar(catalog: Catalog, design: VehicleDesign, body_id: str) -> VehicleDesign:
    """Return design with a sidecar whose tire matches. An existing sidecar keeps its parts."""
    sidecar = change_body(catalog, design.sidecar or VehicleDesign(body_id=body_id), body_id)
    if design.tires:
        sidecar = set_tires(sidecar, next(iter(design.tires.values())))
    return replace(design, sidecar=sidecar)


def remove_sidecar(design: VehicleDesign) -> VehicleDesign:
    for part in design.sidecar.parts if design.sidecar else ():
        design = remove_part(design, part.id)
    return replace(design, sidecar=None)


def add_part(
    catalog: Catalog,
    design: VehicleDesign,
    catalog_id: str,
    location: Location | None = None,
    *,
    target_ids: Sequence[str] | None = None,
    points: int | None = None,
    is_in_sidecar: bool = False,
) -> VehicleDesign:
    """Return design with a new last part, of the vehicle or of its sidecar.

    A weapon gets a full plain load, and a magazine another load. Unstated arguments get defaults.
    For a wheelguard or hub, location selects the axle.
    """
    unit = design.sidecar if is_in_sidecar else design
    if unit is None:
        raise ValidationError("The vehicle has no sidecar.")
    if get_entry(catalog.bodies, unit.body_id).kind in (BodyKind.CYCLE, BodyKind.SIDECAR):
        catalog_id = _CYCLE_VARIANT_IDS.get(catalog_id, catalog_id)
    entry = catalog.get_part_entry(catalog_id)
    part = InstalledPart(create_instance_id(design, entry.name), catalog_id)
    if isinstance(entry, Weapon):
        default = Location.BACK if entry.family is WeaponFamily.DROPPED else Location.FRONT
        loads = (AmmunitionLoad(entry.shots),) if entry.shots else ()
        part = replace(part, location=location or default, loads=loads)
    else:
        if target_ids is None:
            target_ids = _select_targets(catalog, unit, entry, location)
        has_face = entry.get_mount() in (Mount.FACE, Mount.TRIGGER)
        location = (location or Location.FRONT) if has_face else None
        part = replace(part, location=location, target_ids=tuple(target_ids))
        if entry.pricing in (Pricing.DP, Pricing.DP_AND_SPACE):
            part = replace(part, points=points or _get_default_points(catalog, unit, entry, part))
    unit = replace(unit, parts=(*unit.parts, part))
    if part.location is Location.TURRET:
        unit = fit_turret(catalog, unit)
    if isinstance(entry, Accessory) and entry.effect is Effect.MAGAZINE:
        for weapon in list_weapons(catalog, unit):
            if weapon.id in part.target_ids and weapon.loads:
                load = replace(weapon.loads[-1], shots=catalog.weapons[weapon.catalog_id].shots)
                unit = set_loads(unit, weapon.id, (*weapon.loads, load))
    return replace(design, sidecar=unit) if is_in_sidecar else unit


def replace_part(design: VehicleDesign, part: InstalledPart) -> VehicleDesign:
    """Return design with part in place of the one with its id, in the vehicle or the sidecar."""
    parts = tuple(part if other.id == part.id else other for other in design.parts)
    return replace(
        design, parts=parts, sidecar=design.sidecar and replace_part(design.sidecar, part)
    )


def get_part(design: VehicleDesign, instance_id: str) -> InstalledPart:
    for part in design.list_all_parts():
        if part.id == instance_id:
            return part
    raise ValidationError(f"The design has no part “{instance_id[:60]}”.")


def uninstall_part(catalog: Catalog, design: VehicleDesign, instance_id: str) -> VehicleDesign:
    """Return design without that part, or the shots, links and turret that then have no use."""
    part = get_part(design, instance_id)
    design = remove_part(design, instance_id)
    for other in design.list_all_parts():
        entry = catalog.get_part_entry(other.catalog_id)
        if isinstance(entry, Accessory):
            if entry.get_mount() is Mount.LINK and len(other.target_ids) == 1:
                design = remove_part(design, other.id)
        elif other.id in part.target_ids:
            free_shots, loads = count_capacity(catalog, design, other), []
            for load in other.loads:
                loads.append(replace(load, shots=min(load.shots, free_shots)))
                free_shots -= loads[-1].shots
            design = set_loads(design, other.id, loads)
    return fit_turret(catalog, design) if part.location is Location.TURRET else design


def move_part(
    catalog: Catalog, design: VehicleDesign, instance_id: str, location: Location
) -> VehicleDesign:
    part = get_part(design, instance_id)
    design = replace_part(design, replace(part, location=location))
    return fit_turret(catalog, design) if Location.TURRET in (part.location, location) else design


def count_capacity(catalog: Catalog, design: VehicleDesign, weapon: InstalledPart) -> int:
    """Return the shots that weapon holds, with its extra magazines."""
    unit = design.sidecar if design.sidecar and weapon in design.sidecar.parts else design
    magazines = find_parts(catalog, unit, Effect.MAGAZINE)
    magazine_count = sum(weapon.id in magazine.target_ids for magazine in magazines)
    return catalog.weapons[weapon.catalog_id].shots * (1 + magazine_count)


def set_loads(
    design: VehicleDesign, instance_id: str, loads: Iterable[AmmunitionLoad]
) -> VehicleDesign:
    """Return design with that weapon's loads. Empty ones are dropped, and like neighbors merged."""
    groups = groupby((load for load in loads if load.shots), lambda load: load.ammunition_ids)
    merged = tuple(AmmunitionLoad(sum(load.shots for load in group), ids) for ids, group in groups)
    return replace_part(design, replace(get_part(design, instance_id), loads=merged))


def link_parts(
    catalog: Catalog, design: VehicleDesign, instance_ids: Sequence[str], *, is_smart: bool = False
) -> VehicleDesign:
    if len(set(instance_ids)) < 2:
        raise ValidationError("A link needs at least 2 parts.")
    parts = [get_part(design, instance_id) for instance_id in instance_ids]
    is_in_sidecar = not any(part in design.parts for part in parts)
    catalog_id = "smart-link" if is_smart else "link"
    return add_part(
        catalog, design, catalog_id, target_ids=instance_ids, is_in_sidecar=is_in_sidecar
    )


def fit_turret(
    catalog: Catalog, design: VehicleDesign, *, is_pop_up: bool | None = None, min_size: int = 0
) -> VehicleDesign:
    """Return design with the smallest turret that holds its turret weapons, or none if none."""
    mounted = [part for part in design.parts if part.location is Location.TURRET]
    if is_pop_up is None:
        is_pop_up = design.turret_id in catalog.turrets and (
            catalog.turrets[design.turret_id].is_pop_up
        )
    sizes = {id_: t.size for id_, t in catalog.turrets.items() if t.is_pop_up == is_pop_up}
    if not (sizes and (mounted or min_size)):
        return replace(design, turret_id="", is_turret_universal=False)
    size = min_size or sum_fractions(price_part(catalog, design, part).spaces for part in mounted)
    turret_id = min(sizes, key=lambda id_: (max(size - sizes[id_], 0), sizes[id_]))
    return replace(design, turret_id=turret_id)


def _get_default_points(
    catalog: Catalog, design: VehicleDesign, entry: Accessory, part: InstalledPart
) -> int:
    """Return _DEFAULT_POINTS, or fewer if the part's armor type would make it too heavy."""
    if entry.max_weight is None or entry.pricing is Pricing.DP_AND_SPACE:
        return _DEFAULT_POINTS
    weight = price_part(catalog, design, replace(part, points=1)).weight or 1
    return max(min(to_fraction(entry.max_weight) // weight, _DEFAULT_POINTS), 1)


def _select_targets(
    catalog: Catalog, design: VehicleDesign, entry: Accessory, location: Location | None
) -> list[str]:
    """Return the first suitable targets that have no such accessory yet."""
    mount, weapons = entry.get_mount(), list_weapons(catalog, design)
    weapons = [weapon for weapon in weapons if weapon.location == location] or weapons
    person_ids = [part.id for part in find_parts(catalog, design, *OCCUPANT_EFFECTS)]
    served_ids = [
        target_id
        for part in design.parts
        if (other := catalog.accessories.get(part.catalog_id))
        and (other is entry or (entry.effect and other.effect is entry.effect))
        for target_id in part.target_ids
    ]

    def select_least_served(ids: Iterable[str]) -> list[str]:
        return sorted(ids, key=served_ids.count)[:1]

    def list_like_weapons(candidates: list[InstalledPart]) -> list[str]:
        ids = select_least_served(weapon.id for weapon in candidates)
        keys = [(w.catalog_id, w.location) for w in candidates if w.id in ids]
        return [w.id for w in candidates if (w.catalog_id, w.location) in keys]

    match mount:
        case Mount.WHEEL:
            wheels = list(design.tires or list_wheels(catalog, design))
            # Front guards lower HC, so guards start at the back.
            first_axle = "front" if entry.effect is Effect.HUB else "back"
            wheels.sort(key=lambda wheel: not wheel.startswith(first_axle))
            return select_least_served([w for w in wheels if location in w.split()] or wheels)
        case Mount.PERSON:
            if entry.category is not Category.GEAR and entry.effect is Effect.COMPUTER:
                crew = find_parts(catalog, design, Effect.DRIVER, Effect.GUNNER)
                return select_least_served(person.id for person in crew)
            return select_least_served(person_ids)
        case Mount.PERSON_AND_WEAPON:
            aimed = [w for w in weapons if catalog.weapons[w.catalog_id].to_hit is not None]
            return select_least_served(person_ids) + list_like_weapons(aimed)
        case Mount.WEAPON:
            # A laser guidance link is the one accessory for weapons without ammunition.
            needs_shots = entry.effect is Effect.MAGAZINE or "laser" not in entry.name.lower()
            suitable = [w for w in weapons if bool(w.loads) == needs_shots]
            return select_least_served(weapon.id for weapon in suitable or weapons)
        case Mount.COMPONENT:
            plant_ids = [PLANT_ID] * bool(design.plant_id)
            return select_least_served([*person_ids, *plant_ids, *(w.id for w in weapons)])
        case Mount.LINK:
            like_ids = list_like_weapons(weapons)
            return like_ids if len(like_ids) > 1 else [weapon.id for weapon in weapons]
        case _:
            return []
