"""Installs the parts that a line's phrases name."""

from itertools import batched, cycle, islice

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Accessory, BodyKind, Category, Mount, Pricing
from rallymarshal.car_wars.catalog.names import create_key
from rallymarshal.car_wars.design import editing
from rallymarshal.car_wars.design.model import AmmunitionLoad, InstalledPart, VehicleDesign
from rallymarshal.car_wars.design.pricing import find_parts, list_weapons
from rallymarshal.car_wars.design.stat_line.figures import NoteCallback
from rallymarshal.car_wars.design.stat_line.frame import combine_armor_types
from rallymarshal.car_wars.design.stat_line.lexicon import Kind, Term
from rallymarshal.car_wars.design.stat_line.phrases import (
    RESERVED_IDS,
    Phrase,
    PhraseReader,
    Position,
    Reference,
)
from rallymarshal.car_wars.vehicles import Effect, Location, WeaponFamily
from rallymarshal.core.errors import ValidationError

MAX_PARTS = 200


class Assembler:
    def __init__(self, catalog: Catalog, design: VehicleDesign, add_note: NoteCallback) -> None:
        self.catalog, self.design, self.add_note = catalog, design, add_note
        self.is_in_sidecar = False
        self.weapons: list[tuple[str, Location | None]] = []
        """The catalog id or unlisted name of each of the vehicle's weapons, in the line's order."""
        self._links: list[tuple[Phrase, bool]] = []

    @property
    def unit(self) -> VehicleDesign:
        return (self.design.sidecar if self.is_in_sidecar else None) or self.design

    def install_phrases(self, reader: PhraseReader, is_in_sidecar: bool = False) -> None:
        """Install everything but the links, each part after those that it may refer to."""
        self.is_in_sidecar, accessories = is_in_sidecar, self.catalog.accessories
        phrases = reader.read_phrases()
        phrases += self._list_introduced_weapons(phrases)
        others = []
        for phrase in phrases:
            if phrase.kind is not Kind.ACCESSORY:
                if reader.has_empty_turret and not phrase.positions:
                    phrase.positions = [Position(["turret"])]
                self._install_weapons(phrase)
            elif accessories[phrase.catalog_id].category is Category.OCCUPANT:
                for _ in range(phrase.count or 1):
                    self._add_part(phrase)
            else:
                others.append(phrase)
        if not is_in_sidecar and not find_parts(self.catalog, self.design, Effect.DRIVER):
            driver_design = editing.add_part(self.catalog, self.design, "driver")
            *parts, driver = driver_design.parts
            self.design = replace(driver_design, parts=(driver, *parts))
        others.sort(key=lambda p: accessories[p.catalog_id].get_mount() is Mount.COMPONENT)
        for phrase in others:
            if accessories[phrase.catalog_id].get_mount() is Mount.LINK:
                self._links.append((phrase, is_in_sidecar))
            else:
                self._install_accessories(phrase, accessories[phrase.catalog_id])
        for phrase in phrases:
            if phrase.kind is Kind.WEAPON:
                self._load_weapons(phrase)
            if phrase.is_linked and phrase.instance_ids:
                for ids in _list_linked_groups(phrase, phrases):
                    link = Phrase([], "link", Kind.ACCESSORY, host=Phrase(instance_ids=ids))
                    self._links.append((link, is_in_sidecar))
        self._install_turret(reader)

    def _list_introduced_weapons(self, phrases: list[Phrase]) -> list[Phrase]:
        """Return the weapons that only a link names, as in `SS back linked to OJ back`."""
        known_ids = {phrase.catalog_id for phrase in phrases}
        known_ids |= {part.catalog_id for part in self.design.parts}
        weapons = []
        for phrase in phrases:
            for reference in phrase.references if phrase.host else ():
                weapon_id = reference.term.get_id(Kind.WEAPON) if reference.term else ""
                is_new = weapon_id and weapon_id not in known_ids and not reference.is_definite
                if is_new and reference.locations and phrase.host:
                    positions = [Position([location]) for location in reference.locations]
                    phrase.host.positions = phrase.host.positions or positions
                    weapons.append(
                        Phrase([], weapon_id, Kind.WEAPON, reference.count, positions=positions)
                    )
                    known_ids.add(weapon_id)
        return weapons

    def install_links(self) -> None:
        for phrase, is_in_sidecar in self._links:
            self.is_in_sidecar = is_in_sidecar
            target_ids = [*phrase.host.instance_ids] if phrase.host else []
            for reference in phrase.references:
                target_ids += self._resolve_reference(reference, self.design.list_all_parts())
            for _ in range(phrase.count or 1):
                self._add_part(phrase, target_ids=list(dict.fromkeys(target_ids)) or None)

    def _add_part(
        self, phrase: Phrase, location: Location | None = None, target_ids: list[str] | None = None
    ) -> InstalledPart:
        if len(self.design.list_all_parts()) >= MAX_PARTS:
            raise ValidationError(f"A stat line can have at most {MAX_PARTS} parts.")
        self.design = editing.add_part(
            self.catalog,
            self.design,
            phrase.catalog_id,
            location,
            target_ids=target_ids,
            points=phrase.points,
            is_in_sidecar=self.is_in_sidecar,
        )
        part = self.unit.parts[-1]
        phrase.instance_ids.append(part.id)
        if phrase.armor_type_ids:
            type_id = combine_armor_types(self.catalog, phrase.armor_type_ids)
            self.design = editing.replace_part(self.design, replace(part, armor_type_id=type_id))
        if phrase.points and not part.points:
            for term in phrase.terms[:-1]:
                term.is_matched = False
        return part

    def _list_positions(self, phrase: Phrase) -> list[list[str]]:
        """Return the position of each of phrase's parts. An empty one is unstated."""
        positions = phrase.positions or [Position([])]
        if any(position.count for position in positions):
            # In `2 MGs front, 1 back`, the phrase's count is that of its first position.
            counts = [positions[0].count or phrase.count, *(p.count for p in positions[1:])]
            return [p.words for p, n in zip(positions, counts, strict=True) for _ in range(n or 1)]
        count = max(phrase.count or 1, len(positions))
        return [position.words for position in islice(cycle(positions), count)]

    def _install_weapons(self, phrase: Phrase) -> None:
        for words in self._list_positions(phrase):
            location = _get_location(words)
            if not self.is_in_sidecar:
                self.weapons.append((phrase.catalog_id, location))
            if len(self.weapons) > MAX_PARTS:
                raise ValidationError(f"A stat line can have at most {MAX_PARTS} parts.")
            if phrase.kind is Kind.WEAPON:
                part = self._add_part(phrase, location)
                entry = self.catalog.weapons[phrase.catalog_id]
                is_infrared = phrase.is_infrared and entry.family is WeaponFamily.LASER
                self.design = editing.replace_part(
                    self.design, replace(part, is_infrared=is_infrared)
                )
                if location is None:
                    self.add_note(
                        f"{entry.name} has no face, so it is mounted on the {part.location}."
                    )
        if phrase.kind is Kind.UNLISTED_WEAPON:
            for term in phrase.terms:
                term.is_matched = False

    def _install_accessories(self, phrase: Phrase, entry: Accessory) -> None:
        mount = entry.get_mount()
        if mount is Mount.WHEEL:
            self._install_guards(phrase)
        elif mount in (Mount.FACE, Mount.TRIGGER):
            locations = list(map(_get_location, self._list_positions(phrase)))
            if mount is Mount.TRIGGER and phrase.host and not phrase.positions:
                faces = [p.location for p in self.unit.parts if p.id in phrase.host.instance_ids]
                used = [p.location for p in self.unit.parts if p.catalog_id == phrase.catalog_id]
                locations = [face for face in dict.fromkeys(faces or locations) if face not in used]
            elif (
                not phrase.positions
                and len(locations) == 2
                and entry.effect is Effect.BUMPER_SPIKES
            ):
                locations = [Location.FRONT, Location.BACK]
            for location in locations:
                self._add_part(phrase, location)
        elif mount is Mount.VEHICLE:
            # `4 HD shocks` is one set, and `2 retractable wheelguards` one pair.
            count = 1 if entry.pricing is Pricing.WHEEL else phrase.count or 1
            is_retractable = entry.effect is Effect.RETRACTABLE_GUARDS
            if is_retractable and phrase.points:
                self._install_guards(
                    Phrase(
                        [],
                        "wheelguard",
                        count=phrase.count or 2,
                        points=phrase.points,
                        positions=phrase.positions or [Position(["front"])] * (count <= 2),
                    )
                )
                phrase.points, count = None, (count + 1) // 2
            is_repeat = entry.effect is Effect.RAM_PLATE and find_parts(
                self.catalog, self.unit, Effect.RAM_PLATE
            )
            for _ in range(0 if is_repeat else count):
                self._add_part(phrase)
        else:
            for target_ids in self._list_target_groups(phrase, entry):
                self._add_part(phrase, target_ids=target_ids)

    def _install_guards(self, phrase: Phrase) -> None:
        wheels = list(self.unit.tires or editing.list_wheels(self.catalog, self.unit))
        selected: list[str] = []
        for position in phrase.positions:
            matching = [wheel for wheel in wheels if {*position.words} <= {*wheel.split()}]
            count = position.count or (phrase.count if len(phrase.positions) == 1 else None)
            selected += islice(cycle(matching or wheels), count or len(matching or wheels))
        is_trike = self.catalog.bodies[self.unit.body_id].kind is BodyKind.TRIKE
        if not selected and is_trike and phrase.catalog_id == "cycle-wheelguard":
            wheels = [wheel for wheel in wheels if " " not in wheel] or wheels
            selected = list(islice(cycle(wheels), phrase.count or 1))
        for wheel in selected:
            self._add_part(phrase, target_ids=[wheel])
        for _ in range(0 if selected else phrase.count or (len(wheels) if phrase.is_plural else 1)):
            self._add_part(phrase)

    def _list_target_groups(self, phrase: Phrase, entry: Accessory) -> list[list[str] | None]:
        """Return the targets of each of phrase's parts. None selects the default."""
        mount, count = entry.get_mount(), phrase.count or 1
        groups = [self._resolve_reference(r, self.unit.parts) for r in phrase.references]
        host_ids = phrase.host.instance_ids if phrase.host else []
        person_ids = [p.id for p in find_parts(self.catalog, self.unit, *editing.OCCUPANT_EFFECTS)]
        weapon_ids = [weapon.id for weapon in list_weapons(self.catalog, self.unit)]
        if mount is Mount.PERSON_AND_WEAPON:
            ids = [*host_ids, *(id_ for group in groups for id_ in group)]
            people, weapons = ([i for i in ids if i in valid] for valid in (person_ids, weapon_ids))
            defaults = (
                editing.add_part(self.catalog, self.unit, phrase.catalog_id).parts[-1].target_ids
            )
            weapons = weapons or [id_ for id_ in defaults if id_ in weapon_ids]
            if not people and count > 1:
                return [None] * count
            people = people or [id_ for id_ in defaults if id_ in person_ids]
            people = list(islice(cycle(people), max(count, len(people))))
            return [[person_id, *weapons] for person_id in people] or [weapons]
        valid_ids = {Mount.PERSON: person_ids, Mount.WEAPON: weapon_ids}.get(mount)
        groups = [
            [i for i in g if valid_ids is None or i in valid_ids] for g in groups or [host_ids]
        ]
        ids = list(dict.fromkeys(id_ for group in groups for id_ in group))
        if not ids:
            return [None] * count
        is_person_group = all(id_ in person_ids for id_ in ids)
        is_each = phrase.is_each or (phrase.is_plural and not phrase.count)
        if mount is Mount.COMPONENT and count == 1:
            if phrase.is_shared and not (phrase.is_each and phrase.references):
                return [ids]
            if not is_each:
                return [group for group in groups if group]
        if is_each or (not phrase.count and (phrase.references or is_person_group)):
            return [[id_] for id_ in ids for _ in range(count)]
        return [[id_] for id_ in islice(cycle(ids), count)]

    def _resolve_reference(
        self, reference: Reference, parts: tuple[InstalledPart, ...]
    ) -> list[str]:
        term = reference.term or Term(0, 0, {Kind.KEYWORD: ("weapons",)})
        if term.keyword in RESERVED_IDS:
            return [RESERVED_IDS[term.keyword]]
        catalog_ids = {
            "weapons": self.catalog.weapons.keys(),
            "crew": {"driver", "gunner"},
        }.get(term.keyword, {term.get_id(Kind.WEAPON), term.get_id(Kind.ACCESSORY)})
        matching = [part for part in parts if part.catalog_id in catalog_ids]
        located = [part for part in matching if part.location in reference.locations]
        ids = [part.id for part in located or matching]
        term.is_matched = bool(ids)
        return ids[reference.index - 1 : reference.index] if reference.index else ids

    def _load_weapons(self, phrase: Phrase) -> None:
        if not phrase.loads or not self.catalog.weapons[phrase.catalog_id].shots:
            return
        loads: list[tuple[int | None, tuple[str, ...]]] = []
        for load in phrase.loads:
            ids = [self._find_ammunition(phrase.catalog_id, term) for term in load.terms]
            if ids and not load.shots and not any(term.is_matched for term in load.terms):
                continue
            ordered_ids = sorted(
                filter(None, dict.fromkeys(ids)), key=lambda i: self.catalog.ammunition[i].is_option
            )
            loads.append((load.shots, tuple(ordered_ids)))
        open_count = sum(shots is None for shots, _ in loads)
        stated_shots = sum(shots or 0 for shots, _ in loads)
        for instance_id in phrase.instance_ids if loads else ():
            weapon = editing.get_part(self.design, instance_id)
            free_shots = max(
                editing.count_capacity(self.catalog, self.design, weapon) - stated_shots, 0
            )
            self.design = editing.set_loads(
                self.design,
                instance_id,
                (
                    AmmunitionLoad(free_shots // open_count if shots is None else shots, ids)
                    for shots, ids in loads
                ),
            )

    def _find_ammunition(self, weapon_id: str, term: Term) -> str:
        """Return the id that term has for that weapon, or an empty string for plain ammunition."""
        ids = term.meanings.get(Kind.AMMUNITION, ())
        if grenade := self.catalog.accessories.get(term.get_id(Kind.ACCESSORY)):
            key = create_key(grenade.name).removesuffix("grenade")
            ids += tuple(i for i, a in self.catalog.ammunition.items() if create_key(a.name) == key)
        ammunition_id = next(
            (i for i in ids if weapon_id in self.catalog.ammunition[i].weapons), ""
        )
        term.is_matched = bool(ammunition_id or grenade or term.keyword == "plain")
        return ammunition_id

    def _install_turret(self, reader: PhraseReader) -> None:
        if not reader.turret_terms:
            return
        keywords = {term.keyword for term in reader.turret_terms}
        turret_id = next(filter(None, (t.get_id(Kind.TURRET) for t in reader.turret_terms)), "")
        unit = editing.fit_turret(
            self.catalog, self.unit, is_pop_up="pop-up" in keywords, min_size=reader.turret_size
        )
        if not (turret_id or unit.turret_id):
            unit = editing.fit_turret(
                self.catalog, unit, is_pop_up="pop-up" in keywords, min_size=1
            )
        unit = replace(
            unit, turret_id=turret_id or unit.turret_id, is_turret_universal="universal" in keywords
        )
        self.design = replace(self.design, sidecar=unit) if self.is_in_sidecar else unit


def _list_linked_groups(phrase: Phrase, phrases: list[Phrase]) -> list[list[str]]:
    """Return the instance ids of each link that the word `linked` in phrase stands for."""
    ids, index = phrase.instance_ids, phrases.index(phrase)
    if len(ids) == 1:
        # `Linked MG and RL` joins a single weapon to the next one, or else to the previous one.
        following = [other for other in phrases[index + 1 :][:1] if other.kind is Kind.WEAPON]
        neighbors = following or phrases[:index][-1:]
        return [[id_ for other in (phrase, *neighbors) for id_ in other.instance_ids]]
    # `2 linked MGs on each side` is two pairs.
    size = phrase.count if phrase.count and phrase.count > 1 else len(ids)
    return [list(group) for group in batched(ids, size, strict=False)]


def _get_location(words: list[str]) -> Location | None:
    """Return the face of a position. A corner counts as its end, and a lone `side` as the right."""
    return Location("right" if words[0] == "side" else words[0]) if words else None
