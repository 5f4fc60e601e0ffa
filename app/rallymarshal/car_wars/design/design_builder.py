"""One randomized attempt to build a design that satisfies a GenerationRequest."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from math import exp, log

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import BodyKind, Mount, Weapon
from rallymarshal.car_wars.design import armor_spreading, editing
from rallymarshal.car_wars.design.canonical import canonicalize_design
from rallymarshal.car_wars.design.generation_request import GenerationRequest, Role
from rallymarshal.car_wars.design.model import PLANT_ID, TireSpec, VehicleDesign
from rallymarshal.car_wars.design.pricing import find_parts, list_weapons, price_armor
from rallymarshal.car_wars.design.stats import MAX_WEIGHT_PER_POWER, compute_stats, compute_totals
from rallymarshal.car_wars.design.validation import validate_design
from rallymarshal.car_wars.vehicles import Armor, Effect, Location, WeaponFamily
from rallymarshal.core.dice import RandomSource, choose_random

MIN_SPENT_PERCENT = 90
_TYPICAL_COST_PER_POUND = 4

type _Edit = Callable[[VehicleDesign], VehicleDesign]


class InfeasibleError(Exception):
    """One attempt failed. cost_scale is how to change the next attempt's choice of parts."""

    def __init__(self, reason: str, cost_scale: float = 1) -> None:
        super().__init__(reason)
        self.cost_scale = cost_scale


def _get_loaded_cost(weapon: Weapon) -> float:
    return weapon.cost + weapon.shots * weapon.shot_cost


class DesignBuilder:
    """One attempt: a frame, the required parts, weapons, upgrades, and then armor."""

    def __init__(
        self,
        catalog: Catalog,
        request: GenerationRequest,
        required: dict[str, list[str]],
        rng: RandomSource,
        cost_scale: float,
    ) -> None:
        self.catalog, self.request, self.required, self.rng = catalog, request, required, rng
        self.cost_scale = cost_scale
        self.target_cost = request.budget * cost_scale
        self.design = self._build_frame()
        self.body = catalog.bodies[self.design.body_id]
        self.armor_points = 0.0
        """The armor that weapons and upgrades must leave cost and weight for."""
        self.cost_left = self.weight_left = self.spaces_left = 0.0
        self.face_limit = 0.0

    def build_design(self) -> VehicleDesign:
        catalog, budget = self.catalog, self.request.budget
        self.cost_left, self.weight_left, self.spaces_left = self._measure_design(self.design)
        self._add_required_parts()
        self.cost_left, self.weight_left, self.spaces_left = self._measure_design(self.design)
        if self.cost_left < 0:
            raise InfeasibleError("The budget is too low.", 0.6)
        if min(self.weight_left, self.spaces_left) < 0:
            raise InfeasibleError("The crew and parts exceed its load or spaces.", 1.1)
        point = price_armor(catalog, self.design, Armor(1))
        share = (0.45 + 0.2 * self.rng.random()) / max(self.cost_scale, 1) ** 0.5
        self.armor_points = min(
            self.weight_left * share / max(float(point.weight), 1),
            self.cost_left * share * 0.8 * min(self.cost_scale, 1) / max(float(point.cost), 1),
            35 * len(self.design.armor),
        )
        self.cost_left, self.weight_left, self.spaces_left = self._measure_design(self.design)
        self._add_weapons()
        while self.request.fills_with_passengers and self._try_edit(self._add_passenger):
            pass
        for min_cost, edit in self._iter_upgrades():
            if min_cost <= self.cost_left:
                self._try_edit(edit)
        shares = {
            face: share * (0.85 + 0.3 * self.rng.random())
            for face, share in armor_spreading.DEFAULT_ARMOR_SHARES.items()
        }
        shares["back" if self.request.role is Role.LEADER else "front"] *= 1.25
        shares["top"] *= 3 if self.design.turret_id else 1
        design = armor_spreading.spread_armor(catalog, self.design, max_cost=budget, shares=shares)
        stats = compute_stats(catalog, design)
        if not all(armor.points for armor in design.armor.values()) or stats.total_cost > budget:
            raise InfeasibleError("The budget is too low.", 0.7)
        if violations := validate_design(catalog, design, stats):
            raise InfeasibleError(violations[0])
        if stats.total_cost * 100 < budget * MIN_SPENT_PERCENT:
            raise InfeasibleError(f"It can't use {MIN_SPENT_PERCENT}% of the budget.", 1.3)
        return canonicalize_design(catalog, design)

    def _choose_near[T](self, values: Mapping[T, float], target: float, spread: float = 0.45) -> T:
        """Return a random key, favoring those whose value has a ratio to target near 1."""
        if not values:
            raise InfeasibleError("The catalog has no suitable parts.")
        distances = [
            (log(max(value, 1) / max(target, 1)) / spread) ** 2 / 2 for value in values.values()
        ]
        # Subtracting Gumbel noise samples in proportion to exp(-distance), with no underflow.
        scores = [d + log(-log(self.rng.random() or exp(-30))) for d in distances]
        return list(values)[scores.index(min(scores))]

    def _get_required(self, table_name: str, default: str) -> str:
        return next(iter(self.required[table_name]), default)

    def _build_frame(self) -> VehicleDesign:
        catalog, role, target = self.catalog, self.request.role, self.target_cost
        sidecar_ids = [
            id_ for id_ in self.required["bodies"] if catalog.bodies[id_].kind is BodyKind.SIDECAR
        ]
        body_ids = [id_ for id_ in self.required["bodies"] if id_ not in sidecar_ids]
        loads = {
            id_: body.load
            for id_, body in catalog.bodies.items()
            if body.kind.value == self.request.kind
            and (body.pulls_sidecar or not sidecar_ids)
            and (id_ in body_ids or not body_ids)
        }
        if not (body_ids or self.request.fills_with_passengers or self.rng.random() < 0.2):
            loads = {
                i: load for i, load in loads.items() if not catalog.bodies[i].is_truck
            } or loads
        ideal_load = min(target / _TYPICAL_COST_PER_POUND * 1.3, max(loads.values(), default=1))
        design = editing.create_design(catalog, self._choose_near(loads, ideal_load, 0.3))
        body = catalog.bodies[design.body_id]
        wealth = target / body.load
        has_chassis = body.kind is not BodyKind.CYCLE
        chassis_index = has_chassis * ((wealth > 1.6) + (wealth > 2.4 and role is not Role.LEADER))
        chassis_id = ("standard", "heavy", "extra-heavy")[chassis_index]
        suspension_id = ("light", "improved", "heavy")[(wealth > 1) + (wealth > 1.4)]
        suspension_id = "off-road" if role is Role.OFF_ROAD else suspension_id
        design = replace(
            design,
            chassis_id=self._get_required("chassis", chassis_id),
            suspension_id=self._get_required("suspensions", suspension_id),
        )
        load = body.load * (100 + catalog.chassis[design.chassis_id].load_percent) / 100
        load += sum(catalog.bodies[id_].load for id_ in sidecar_ids)
        plant_kind = catalog.plants[design.plant_id].kind
        plants = {
            id_: plant
            for id_, plant in catalog.plants.items()
            if plant.kind is plant_kind and plant.spaces <= body.spaces * 0.5
        }
        powers = {id_: p.power for id_, p in plants.items() if p.cost <= max(target * 0.3, 500)}
        is_fast = role is Role.LEADER or (wealth > 5 and self.rng.random() < 0.5)
        ideal_power = load / (2 if is_fast else MAX_WEIGHT_PER_POWER - 0.15)
        plant_id = self._choose_near(powers, ideal_power, 0.12) if powers else design.plant_id
        design = replace(
            design,
            plant_id=self._get_required("plants", plant_id),
            plant_upgrade_ids=tuple(dict.fromkeys(self.required["plant_upgrades"])),
        )
        needs_reversal = body.kind is BodyKind.TRIKE and any(
            catalog.accessories[id_].effect in (Effect.RAM_PLATE, Effect.AIRDAM)
            for id_ in self.required["accessories"]
        )
        is_reversed = needs_reversal or (wealth > 3 and self.rng.random() < 0.25)
        design = editing.change_body(catalog, design, design.body_id, is_reversed=is_reversed)
        design = replace(design, plant_id=self._get_required("plants", design.plant_id))
        option_ids = {*self.required["tire_options"]}
        if role is Role.OFF_ROAD and "radial" not in option_ids:
            option_ids.add("off-road")
        costs = {id_: tire.cost for id_, tire in catalog.tires.items() if not tire.excludes}
        tire_id = self._get_required("tires", self._choose_near(costs, target * 0.024, 0.3))
        spec = TireSpec(tire_id, tuple(id_ for id_ in catalog.tire_options if id_ in option_ids))
        design = editing.set_tires(design, spec)
        for type_id in self.required["armor_types"]:
            if catalog.armor_types[type_id].is_metal:
                armor = dict.fromkeys(design.armor, Armor(1, 2))
                design = replace(design, metal_type_id=type_id, armor=armor)
            else:
                design = replace(design, plastic_type_id=type_id)
        for sidecar_id in sidecar_ids[:1]:
            design = editing.add_sidecar(catalog, design, sidecar_id)
            if sidecar := design.sidecar:
                armor = dict.fromkeys(sidecar.armor, Armor(3))
                design = replace(design, sidecar=replace(sidecar, armor=armor))
        return design

    def _measure_design(self, design: VehicleDesign) -> tuple[float, float, float]:
        """Return the cost, weight and spaces that design leaves after the reserved armor."""
        catalog = self.catalog
        totals = compute_totals(catalog, design)
        cost, weight_limit = totals.cost, armor_spreading.compute_weight_limit(catalog, design)
        if design.sidecar:
            sidecar = compute_totals(catalog, design.sidecar)
            cost, weight_limit = cost + sidecar.cost, weight_limit - sidecar.weight
        all_spaces = totals.spaces + totals.cargo_spaces
        self.face_limit = all_spaces if self.body.kind is BodyKind.CYCLE else all_spaces // 3
        point_cost, point_weight, _ = map(float, price_armor(catalog, design, Armor(1)))
        has_ram = bool(find_parts(catalog, design, Effect.RAM_PLATE))
        return (
            self.request.budget - cost - self.armor_points * point_cost * (1 + 0.4 * has_ram),
            min(totals.load, weight_limit) - totals.weight - self.armor_points * point_weight,
            float(
                min(totals.spaces - totals.used_non_cargo_spaces, all_spaces - totals.used_spaces)
            ),
        )

    def _try_edit(self, edit: _Edit) -> bool:
        """Apply edit if its result fits the cost, weight and spaces left."""
        design = edit(self.design)
        if design == self.design or min(margins := self._measure_design(design)) < 0:
            return False
        self.design, (self.cost_left, self.weight_left, self.spaces_left) = design, margins
        return True

    def _add_required_parts(self) -> None:
        catalog, add_part = self.catalog, partial(editing.add_part, self.catalog)
        has_gunner = (
            self.spaces_left >= 10
            and self.target_cost >= 18_000
            and "gunner" not in self.required["accessories"]
            and self.rng.random() < 0.5
        )
        for index in range((self.request.crew_count or 1 + has_gunner) - 1):
            is_in_sidecar = bool(self.design.sidecar) and not index
            self.design = add_part(self.design, "gunner", is_in_sidecar=is_in_sidecar)
        weapon_ids = list(self.required["weapons"])
        for ammunition_id in self.required["ammunition"]:
            if not self._find_ammunition(ammunition_id, weapon_ids):
                weapon_ids.append(
                    choose_random(catalog.ammunition[ammunition_id].weapons, self.rng)
                )
        turret = catalog.turrets.get(self._get_required("turrets", ""))
        if turret and not weapon_ids:
            weapon_ids.append("machine-gun")
        for weapon_id in weapon_ids:
            weapon = catalog.weapons[weapon_id]
            ends = (Location.FRONT, Location.BACK)[:: -1 if weapon.family == "dropped" else 1]
            faces = (*ends, Location.LEFT, Location.RIGHT)
            location = next((f for f in faces if self._get_face_room(f) >= weapon.spaces), ends[0])
            if turret and not self.design.turret_id:
                location = Location.TURRET
            self.design = add_part(self.design, weapon_id, location)
        if turret:
            min_size = max(turret.size, catalog.turrets[self.design.turret_id].size)
            self.design = editing.fit_turret(
                catalog, self.design, is_pop_up=turret.is_pop_up, min_size=min_size
            )
        for ammunition_id in self.required["ammunition"]:
            for weapon_id, id_ in self._find_ammunition(ammunition_id, weapon_ids).items():
                self.design = self._load_weapons(weapon_id, id_, self.design)
        for catalog_id in self.required["accessories"]:
            entry = catalog.accessories[catalog_id]
            weapon_count = {Mount.LINK: 2, Mount.WEAPON: 1, Mount.PERSON_AND_WEAPON: 1}.get(
                entry.get_mount(), 0
            )
            while len(list_weapons(catalog, self.design)) < weapon_count:
                self.design = add_part(self.design, "machine-gun")
            if entry.effect is not Effect.DRIVER:
                self.design = add_part(self.design, catalog_id)

    def _find_ammunition(self, ammunition_id: str, weapon_ids: list[str]) -> dict[str, str]:
        """Return by weapon id the ammunition that has ammunition_id's name."""
        name = self.catalog.ammunition[ammunition_id].name
        return {
            weapon_id: id_
            for id_, entry in self.catalog.ammunition.items()
            for weapon_id in weapon_ids
            if entry.name == name and weapon_id in entry.weapons
        }

    def _get_face_room(self, location: Location) -> float:
        weapons = [w for w in list_weapons(self.catalog, self.design) if w.location is location]
        magazines = find_parts(self.catalog, self.design, Effect.MAGAZINE)
        used_spaces = sum(self.catalog.weapons[weapon.catalog_id].spaces for weapon in weapons)
        used_spaces += sum(w.id in m.target_ids for w in weapons for m in magazines)
        limit = self.body.turret_size if location is Location.TURRET else self.face_limit
        return limit - used_spaces

    def _add_weapons(self) -> None:
        catalog, role, rng = self.catalog, self.request.role, self.rng
        can_turret = self.body.turret_size and not self.design.turret_id and self.cost_left > 5000
        is_turret_first = can_turret and rng.random() < (0.6 if role is Role.LEADER else 0.3)
        main_location = Location.TURRET if is_turret_first else Location.FRONT
        is_armed = any(
            catalog.weapons[weapon.catalog_id].to_hit and catalog.weapons[weapon.catalog_id].damage
            for weapon in list_weapons(catalog, self.design)
        )
        if not (self._add_weapon_group(main_location, 0.6) or is_armed):
            if self.cost_left < 1000:
                raise InfeasibleError("The budget is too low.", 0.7)
            raise InfeasibleError("It has no room for a weapon.", 1.1)
        if self.request.fills_with_passengers:
            return
        if role is not Role.ENFORCER or rng.random() < 0.4:
            is_dropped = self.request.allows_dropped_weapons and rng.random() < 0.75
            self._add_weapon_group(Location.BACK, 0.3, is_dropped)
        if is_turret_first:
            self._add_weapon_group(Location.FRONT, 0.6)
        elif can_turret and self.cost_left > 4000:
            self._add_weapon_group(Location.TURRET, 0.6)

    def _add_weapon_group(self, location: Location, share: float, is_dropped: bool = False) -> bool:
        """Add 1 weapon or a linked pair for about share of the money left, if any fits."""
        cost_left, weight_left, room = (
            self.cost_left,
            self.weight_left,
            self._get_face_room(location),
        )
        if location is Location.TURRET:
            cost_left, weight_left = cost_left - 1500, weight_left - 200
        else:
            room = min(room, self.spaces_left)
        costs = {
            (weapon_id, count): _get_loaded_cost(weapon) * count
            for weapon_id, weapon in self.catalog.weapons.items()
            for count in ((1,) if is_dropped else (1, 2))
            if (weapon.family is WeaponFamily.DROPPED) == is_dropped
            and (is_dropped or weapon.damage)
            and weapon.spaces * count <= room
            and _get_loaded_cost(weapon) * count + 50 * (count - 1) <= cost_left
            and (weapon.weight + weapon.shots * weapon.shot_weight) * count <= weight_left
        }
        # Single-shot rockets, and weapons that can't pierce armor, are a last resort.
        costs = {
            key: cost
            for key, cost in costs.items()
            if self.catalog.weapons[key[0]].shots != 1
            and key[0] not in ("flechette-gun", "spike-gun")
        } or costs
        if not costs:
            return False
        target = min(cost_left * share * max(self.cost_scale, 1), max(costs.values()))
        weapon_id, count = self._choose_near(costs, target, 0.9 if is_dropped else 0.45)

        def add_group(design: VehicleDesign) -> VehicleDesign:
            for _ in range(count):
                design = editing.add_part(self.catalog, design, weapon_id, location)
            ids = [part.id for part in design.parts[-count:]]
            return editing.link_parts(self.catalog, design, ids) if count > 1 else design

        return self._try_edit(add_group)

    def _add_passenger(self, design: VehicleDesign) -> VehicleDesign:
        is_full = self.body.kind is BodyKind.CYCLE and find_parts(
            self.catalog, design, Effect.PASSENGER
        )
        return design if is_full else editing.add_part(self.catalog, design, "passenger")

    def _load_weapons(
        self, weapon_id: str, ammunition_id: str, design: VehicleDesign
    ) -> VehicleDesign:
        for part in design.parts:
            if part.catalog_id == weapon_id and not any(x.ammunition_ids for x in part.loads):
                loads = [replace(load, ammunition_ids=(ammunition_id,)) for load in part.loads]
                design = editing.set_loads(design, part.id, loads)
        return design

    def _iter_upgrades(self) -> Iterator[tuple[float, _Edit]]:
        """Yield each upgrade after a lower bound of its cost. Later ones see earlier results."""
        catalog, rng, kind = self.catalog, self.rng, self.body.kind

        def has_effect(*effects: Effect) -> bool:
            return bool(find_parts(catalog, self.design, *effects))

        def add_parts(
            catalog_id: str, count: int = 1, target_ids: tuple[str, ...] | None = None
        ) -> Iterator[tuple[float, _Edit]]:
            def apply_edit(design: VehicleDesign) -> VehicleDesign:
                for _ in range(count):
                    design = editing.add_part(catalog, design, catalog_id, target_ids=target_ids)
                return design

            entry = catalog.accessories.get(catalog_id)
            is_new = target_ids or all(p.catalog_id != catalog_id for p in self.design.parts)
            if entry and is_new and entry.spaces <= self.spaces_left:
                yield max(entry.cost * count, 100), apply_edit

        def is_selected(probability: float) -> bool:
            return rng.random() < probability * self.cost_scale or (
                self.cost_left > self.request.budget * 0.3
            )

        if not has_effect(Effect.COMPUTER, Effect.SINGLE_WEAPON_COMPUTER, Effect.CYBERLINK):
            for person in reversed(find_parts(catalog, self.design, Effect.DRIVER, Effect.GUNNER)):
                if (
                    self.cost_left > 30_000
                    and self.spaces_left >= 1
                    and not has_effect(Effect.CYBERLINK)
                ):
                    yield from add_parts("cyberlink")
                if not any(
                    person.id in part.target_ids
                    for part in find_parts(catalog, self.design, Effect.CYBERLINK)
                ) and is_selected(0.8):
                    computer_id = (
                        "hi-res-computer" if self.cost_left > 5500 else "targeting-computer"
                    )
                    yield from add_parts(computer_id, target_ids=(person.id,))
        is_front_free = not has_effect(Effect.BUMPER_SPIKES, Effect.BRUSHCUTTER)
        ram_probability = 0.7 if self.request.role is Role.ENFORCER else 0.15
        if kind is BodyKind.CAR and is_front_free and rng.random() < ram_probability:
            yield from add_parts("ram-plate")
        for weapon_id in dict.fromkeys(w.catalog_id for w in list_weapons(catalog, self.design)):
            ids = [
                i
                for i, a in catalog.ammunition.items()
                if weapon_id in a.weapons and a.damage_per_die
            ]
            if ids and is_selected(0.4):
                yield 150, partial(self._load_weapons, weapon_id, choose_random(ids, rng))
        if self.design.plastic_type_id == "plastic" and is_selected(0.35):
            type_id = "reflective-fireproof" if self.cost_left > 8000 else "fireproof"
            yield (
                self.armor_points * self.body.armor_cost,
                partial(replace, plastic_type_id=type_id),
            )
        spec = next(iter(self.design.tires.values()))
        if not spec.option_ids and not catalog.tires[spec.type_id].excludes and is_selected(0.4):
            cost = catalog.tires[spec.type_id].cost * len(self.design.tires)
            yield cost, partial(editing.set_tires, spec=replace(spec, option_ids=("radial",)))
        if kind is BodyKind.CAR and is_selected(0.6):
            yield from add_parts("wheelguard", len(self.design.tires) - 2)
            yield from add_parts("wheelhub", 2)
        if is_selected(0.3):
            yield from add_parts("component-armor", target_ids=("Driver",))
        if is_selected(0.2):
            yield from add_parts("component-armor", target_ids=(PLANT_ID,))
        if kind is not BodyKind.CYCLE:
            if not has_effect(Effect.EXTINGUISHER) and is_selected(0.3):
                yield from add_parts("fire-extinguisher")
            if is_selected(0.8 if self.request.role is Role.LEADER else 0.3):
                yield from add_parts("spoiler")
        # The rest add little or no weight, and so use up money that armor can't.
        upgrade_ids = ("platinum-catalysts", "superconductors")
        plant_cost = catalog.plants[self.design.plant_id].cost
        extras: list[tuple[float, _Edit]] = [
            *add_parts("active-suspension"),
            (plant_cost * 0.7, partial(replace, plant_upgrade_ids=upgrade_ids)),
            *add_parts("hd-shocks"),
            *add_parts("antilock-brakes"),
            (self.body.cost * 3, partial(replace, has_carbon_frame=True)),
            *add_parts("radar"),
            *add_parts("no-paint-windshield"),
            *add_parts("improved-body-armor"),
            *add_parts("overdrive"),
            *add_parts("hd-brakes"),
            *add_parts("long-distance-radio"),
            *add_parts("body-armor"),
        ]
        for min_cost, edit in extras:
            has_armor = edit is extras[-1][1] and has_effect(Effect.IMPROVED_BODY_ARMOR)
            if self.cost_left > self.request.budget * 0.06 and not has_armor:
                yield min_cost, edit
