"""Reads the body, chassis, suspension, plant, tank, tires and armor from a line's terms."""

from collections.abc import Callable

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import BodyKind, PlantKind
from rallymarshal.car_wars.design.editing import list_wheels
from rallymarshal.car_wars.design.model import TireSpec, VehicleDesign
from rallymarshal.car_wars.design.stat_line.armor import ArmorValue
from rallymarshal.car_wars.design.stat_line.figures import NoteCallback
from rallymarshal.car_wars.design.stat_line.lexicon import Kind, Term, get_term
from rallymarshal.car_wars.vehicles import Armor

_MAX_WHEELS = 22


class FrameReader:
    """Marks the terms that it reads as matched. The nouns `plant` and `tank` stay as targets."""

    def __init__(self, catalog: Catalog, terms: list[Term], add_note: NoteCallback) -> None:
        self.catalog, self.terms, self.add_note = catalog, terms, add_note
        self.kind: BodyKind | None = None
        self.has_body = False
        """If false, design's body is a placeholder of the right kind."""
        self.sidecar_body_id = ""
        """Of a sidecar that is only named, among the cycle's parts."""
        self.wheel_count: int | None = None
        """As stated."""
        self.tire_dps: dict[str, int] = {}
        """As stated, by wheel."""
        self.design = VehicleDesign(body_id="")

    def read_frame(self, armor_runs: list[list[ArmorValue]], is_sidecar: bool) -> VehicleDesign:
        chassis_id = self._read_grade("chassis", Kind.CHASSIS)
        suspension_id = self._read_grade("suspension", Kind.SUSPENSION)
        plant_id = "" if is_sidecar else self._read_grade("plant", Kind.PLANT)
        self._read_body(is_sidecar)
        self.design = replace(
            self.design,
            chassis_id=chassis_id or self.design.chassis_id,
            suspension_id=suspension_id or self.design.suspension_id,
            is_reversed=self._read_keyword("reversed"),
            has_carbon_frame=self._read_keyword("carbon frame"),
            is_streamlined=self._read_keyword("streamlined"),
        )
        self._read_armor(armor_runs)
        self._read_tank()
        self._read_tires()
        if not is_sidecar:
            self._read_plant(plant_id)
        return self.design

    def _list_indexes(self, keyword: str) -> list[int]:
        return [index for index, term in enumerate(self.terms) if term.keyword == keyword]

    def _read_keyword(self, keyword: str) -> bool:
        indexes = self._list_indexes(keyword)
        for index in indexes:
            self.terms[index].is_matched = True
        return bool(indexes)

    def _list_adjacent(
        self, index: int, step: int, accepts: Callable[[Term], object]
    ) -> list[Term]:
        """Return the unmatched terms next to index that accepts allows, in the text's order."""
        terms = []
        while 0 <= (index := index + step) < len(self.terms):
            term = self.terms[index]
            if term.is_matched or not accepts(term):
                break
            terms.append(term)
        return terms[::step]

    def _read_grade(self, noun: str, kind: Kind) -> str:
        """Return the id of the first `GRADE noun`, or an empty string."""
        for index in self._list_indexes(noun):
            skipped = self._list_adjacent(
                index,
                -1,
                lambda t: t.keyword in ("car", "six wheels") or Kind.UPGRADE in t.meanings,
            )
            grade = get_term(self.terms, index - 1 - len(skipped))
            # Designers write `heavy-duty` for heavy, and the tire option's code for off-road.
            tire_id = grade.get_id(Kind.TIRE_OPTION) or grade.get_id(Kind.TIRE).removesuffix(
                "-duty"
            )
            ids = {
                Kind.CHASSIS: [*self.catalog.chassis],
                Kind.SUSPENSION: [*self.catalog.suspensions],
            }
            if catalog_id := grade.get_id(kind) or tire_id * (tire_id in ids.get(kind, ())):
                grade.is_matched = self.terms[index].is_matched = True
                return catalog_id
        return ""

    def _read_body(self, is_sidecar: bool) -> None:
        bodies, body_id = self.catalog.bodies, ""
        for term in self.terms:
            if term.is_matched or not (catalog_id := term.get_id(Kind.BODY)):
                continue
            if not body_id and (bodies[catalog_id].kind is BodyKind.SIDECAR) == is_sidecar:
                body_id, term.is_matched = catalog_id, True
            elif bodies[catalog_id].kind is BodyKind.SIDECAR and not is_sidecar:
                self.sidecar_body_id, term.is_matched = catalog_id, True
        self.has_body = bool(body_id)
        if body_id:
            self.kind = bodies[body_id].kind
        elif unlisted := next(
            (t for t in self.terms[:5] if Kind.UNLISTED_BODY in t.meanings), None
        ):
            self.kind = BodyKind(unlisted.get_id(Kind.UNLISTED_BODY))
        kind = BodyKind.SIDECAR if is_sidecar else self.kind or BodyKind.CAR
        placeholder_ids = (id_ for id_, body in bodies.items() if body.kind is kind)
        self.design = VehicleDesign(body_id=body_id or next(placeholder_ids, next(iter(bodies))))

    def _read_plant(self, plant_id: str) -> None:
        plants, upgrade_ids = self.catalog.plants, []
        for term in self.terms:
            if term.is_matched:
                continue
            if (
                not plant_id
                and Kind.PLANT in term.meanings
                and Kind.SUSPENSION not in term.meanings
            ):
                plant_id, term.is_matched = term.get_id(Kind.PLANT), True
            elif upgrade_id := term.get_id(Kind.UPGRADE):
                upgrade_ids.append(upgrade_id)
                term.is_matched = True
        is_car_plant = plant_id and plants[plant_id].kind is PlantKind.CAR
        if is_car_plant and self.kind in (BodyKind.CYCLE, BodyKind.TRIKE):
            # On a cycle, `small plant` is the small cycle plant.
            is_explicit = bool(self._list_indexes("car"))
            plant_id += "-cycle" * (not is_explicit and f"{plant_id}-cycle" in plants)
        upgrades = tuple(dict.fromkeys(upgrade_ids))
        self.design = replace(self.design, plant_id=plant_id, plant_upgrade_ids=upgrades)

    def _read_tank(self) -> None:
        def is_tank_term(term: Term) -> bool:
            return (
                Kind.TANK in term.meanings or bool(term.number) or term.keyword in ("gallons", "(")
            )

        for index in self._list_indexes("tank"):
            terms = self._list_adjacent(index, -1, is_tank_term)
            if not any(term.number for term in terms):
                terms += self._list_adjacent(index, 1, is_tank_term)
            tank_id = next(filter(None, (term.get_id(Kind.TANK) for term in terms)), "")
            if tank_id and (gallons := next(filter(None, (term.number for term in terms)), 0)):
                self.design = replace(self.design, fuel_tank_id=tank_id, fuel_gallons=gallons)
                for term in (*terms, self.terms[index]):
                    term.is_matched = True
                return

    def _read_tires(self) -> None:
        groups = [
            group
            for index, term in enumerate(self.terms)
            if not term.is_matched and self._is_tire_head(index)
            if (group := self._read_tire_group(index))
        ]
        counts = [count for count, _, _, _ in groups]
        is_sidecar = self.catalog.bodies[self.design.body_id].kind is BodyKind.SIDECAR
        if all(counts) and sum(counts) > 1:
            self.wheel_count = min(sum(counts), _MAX_WHEELS)
        if self._read_keyword("six wheels"):
            self.wheel_count = 6
        wheels = list_wheels(self.catalog, self.design, self.wheel_count)
        tires: dict[str, TireSpec] = {}
        for count, spec, position, dp in sorted(groups, key=lambda group: not group[2]):
            free = [w for w in wheels if w not in tires and position <= {*w.split()}]
            if len(groups) > 1 and not position and count and len(free) > count:
                self.add_note(
                    "It doesn't say which wheels have which tires, so they go front to back."
                )
            for wheel in free[:count] if count and len(groups) > 1 and not is_sidecar else free:
                tires[wheel] = spec
                self.tire_dps |= {wheel: dp} if dp else {}
        self.design = replace(self.design, tires={w: tires[w] for w in wheels if w in tires})

    def _is_tire_head(self, index: int) -> bool:
        """Return whether the term is `tires`, or ends a clause such as `4 PR` or `solids`."""
        term, following = self.terms[index], get_term(self.terms, index + 1)
        if term.keyword == "tire":
            return True
        if not _is_tire_word(term) or _is_tire_word(following) or following.keyword == "tire":
            return False
        words = self._list_adjacent(index, -1, _is_tire_word)
        count = get_term(self.terms, index - len(words) - 1).number
        is_clause_end = following.keyword in (",", ".") or index + 1 == len(self.terms)
        has_type = any(Kind.TIRE in word.meanings for word in (*words, term))
        is_plural = term.is_plural and Kind.AMMUNITION not in term.meanings
        return is_plural or (has_type and is_clause_end and (count or 0) > 1)

    def _read_tire_group(self, index: int) -> tuple[int, TireSpec, set[str], int] | None:
        """Return the count, tire, position words and DP of the tires whose head is at index."""
        before = self._list_adjacent(
            index, -1, lambda term: _is_tire_word(term) or Kind.UNLISTED_BODY in term.meanings
        )
        terms = [*before, self.terms[index]]
        first = index - len(before)
        if get_term(self.terms, first - 1).keyword == "spare":
            self.terms[first - 1].meanings = {Kind.ACCESSORY: ("spare-tire",)}
            for term in terms:
                term.is_matched = True
            return None
        type_id = next(filter(None, (term.get_id(Kind.TIRE) for term in terms)), "")
        option_ids = {term.get_id(Kind.TIRE_OPTION) for term in terms}
        if not (type_id or any(option_ids)):
            return None
        count_term = get_term(self.terms, first - 1)
        if count := count_term.number or 0:
            terms.append(count_term)
        following = self._list_adjacent(
            index, 1, lambda t: Kind.LOCATION in t.meanings or t.keyword in ("(", "filler")
        )
        position = {term.get_id(Kind.LOCATION) for term in following} - {""}
        next_index = index + len(following)
        dp_terms = self._list_adjacent(next_index, 1, lambda t: t.number or t.keyword == "dp")[:2]
        has_dp = any(term.keyword == "dp" for term in dp_terms)
        dp = max(term.number or 0 for term in dp_terms) if has_dp else 0
        for term in (*terms, *(t for t in following if t.keyword != "("), *dp_terms * has_dp):
            term.is_matched = True
        options = tuple(id_ for id_ in self.catalog.tire_options if id_ in option_ids)
        return count, TireSpec(type_id or next(iter(self.catalog.tires)), options), position, dp

    def _read_armor(self, runs: list[list[ArmorValue]]) -> None:
        def is_label_term(term: Term) -> bool:
            keywords = ("armor", "sloped", "filler", "(", ")", "and")
            return Kind.ARMOR_TYPE in term.meanings or term.keyword in keywords

        armor: dict[str, Armor] = {}
        for index, run in zip(self._list_indexes("armor values"), runs, strict=True):
            layers = self._read_armor_types(self._list_adjacent(index, -1, is_label_term))
            self.terms[index].is_matched = True
            for faces, first, second in run:
                if second is None:
                    value = Armor(metal=first) if layers == ["metal"] else Armor(first)
                else:
                    is_plastic_first = layers == ["plastic", "metal"]
                    value = Armor(first, second) if is_plastic_first else Armor(second, first)
                for face in faces:
                    old = armor.get(face, Armor())
                    if (old.metal and value.metal) or (old.plastic and value.plastic):
                        self.add_note(f"The {face} armor is given twice. The first is kept.")
                    else:
                        armor[face] = Armor(old.plastic + value.plastic, old.metal + value.metal)
        if any(not value.faces for run in runs for value in run):
            self.add_note("Its armor is in more than six positions, so that is left blank.")
            armor = {}
        for index in self._list_indexes("armor"):
            if not self.terms[index].is_matched:
                label = self._list_adjacent(index, -1, is_label_term)
                self._read_armor_types([*label, self.terms[index]] if label and runs else label)
                if not runs:
                    self.add_note("The armor has no faces, so it is left blank.")
        self.design = replace(self.design, armor=armor, is_sloped=self._read_keyword("sloped"))

    def _read_armor_types(self, label: list[Term]) -> list[str]:
        """Set the types that label names, and return its layers in order."""
        types = self.catalog.armor_types
        type_ids = [
            term.get_id(Kind.ARMOR_TYPE) for term in label if Kind.ARMOR_TYPE in term.meanings
        ]
        for term in label:
            term.is_matched = term.keyword not in ("(", ")")
        metal_ids = [id_ for id_ in type_ids if types[id_].is_metal]
        plastic_ids = [id_ for id_ in type_ids if id_ not in (*metal_ids, "plastic")]
        if metal_ids:
            self.design = replace(self.design, metal_type_id=metal_ids[0])
        if plastic_ids:
            type_id = combine_armor_types(self.catalog, plastic_ids)
            self.design = replace(self.design, plastic_type_id=type_id)
        return list(dict.fromkeys("metal" if id_ in metal_ids else "plastic" for id_ in type_ids))


def combine_armor_types(catalog: Catalog, type_ids: list[str]) -> str:
    """Return the type that has the properties of all of type_ids, as for `fireproof LR`."""
    flags = {
        id_: (t.is_metal, t.is_fireproof, t.is_reflective) for id_, t in catalog.armor_types.items()
    }
    combined = tuple(map(any, zip(*(flags[id_] for id_ in type_ids), strict=True)))
    return next((id_ for id_ in (*type_ids, *flags) if flags[id_] == combined), type_ids[0])


def _is_tire_word(term: Term) -> bool:
    return Kind.TIRE in term.meanings or Kind.TIRE_OPTION in term.meanings
