"""Groups the terms that the frame left into phrases: a part with its count, faces and targets."""

from dataclasses import dataclass, field

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Category, Mount
from rallymarshal.car_wars.design.model import FUEL_TANK_ID, PLANT_ID
from rallymarshal.car_wars.design.stat_line.lexicon import Kind, Term, get_term
from rallymarshal.car_wars.vehicles import Effect, WeaponFamily

RESERVED_IDS = {"plant": PLANT_ID, "tank": FUEL_TANK_ID}
_TARGETED_MOUNTS = Mount.PERSON, Mount.WEAPON, Mount.PERSON_AND_WEAPON, Mount.COMPONENT, Mount.LINK
_LOCATED_MOUNTS = Mount.FACE, Mount.TRIGGER, Mount.WHEEL
_ENDS, _SIDES = {"front", "back"}, {"left", "right"}


@dataclass
class Position:
    words: list[str]
    """A face, or the end and side of a corner."""
    count: int | None = None


@dataclass
class LoadPhrase:
    shots: int | None = None
    terms: list[Term] = field(default_factory=list)
    """Each names a type or option of ammunition, whose id depends on the weapon."""


@dataclass
class Reference:
    """Names parts that are installed elsewhere in the line."""

    term: Term | None = None
    locations: list[str] = field(default_factory=list)
    index: int | None = None
    count: int | None = None
    is_definite: bool = False
    """It follows `the`, so it introduces no new part."""


@dataclass(eq=False)
class Phrase:
    terms: list[Term] = field(default_factory=list)
    catalog_id: str = ""
    """For an unlisted weapon, its name. For the plant or tank, its instance id."""
    kind: Kind | None = None
    count: int | None = None
    is_plural: bool = False
    points: int | None = None
    armor_type_ids: list[str] = field(default_factory=list)
    is_infrared: bool = False
    is_linked: bool = False
    is_each: bool = False
    is_shared: bool = False
    """One part serves all of its targets."""
    positions: list[Position] = field(default_factory=list)
    loads: list[LoadPhrase] = field(default_factory=list)
    host: Phrase | None = None
    references: list[Reference] = field(default_factory=list)
    instance_ids: list[str] = field(default_factory=list)
    """Set when the phrase is installed."""


class PhraseReader:
    """Reads terms from left to right. Modifiers gather in `pending` until their part is named."""

    def __init__(self, catalog: Catalog, terms: list[Term]) -> None:
        self.catalog = catalog
        self.terms = [t for t in terms if not t.is_matched or t.keyword in RESERVED_IDS]
        self.index = self.depth = 0
        self.phrases: list[Phrase] = []
        self.turret_terms: list[Term] = []
        self.turret_size = 0
        self.has_empty_turret = self.is_in_gear_list = False
        self.last_weapon: Phrase | None = None
        self._start_clause()

    def _start_clause(self) -> None:
        self.pending = Phrase()
        self.current: Phrase | None = None
        self.host: Phrase | None = None
        self.load: LoadPhrase | None = None
        self.prefixes: list[Phrase] = []
        """Accessories written as adjectives of the next weapon, as in `bumper-triggered HR`."""
        self.is_each = self.is_in_turret = self.is_attached = False

    def read_phrases(self) -> list[Phrase]:
        while self.index < len(self.terms):
            term = self.terms[self.index]
            self.index += 1
            term.is_matched = self._read_term(term) or term.is_matched
        self._end_clause()
        return self.phrases

    def _peek_term(self, offset: int = 0) -> Term:
        return get_term(self.terms, self.index + offset)

    def _consume_term(self) -> None:
        self._peek_term().is_matched = True
        self.index += 1

    def _end_clause(self) -> None:
        if self.pending.is_linked and self.phrases and not self.pending.count:
            (self.host or self.last_weapon or self.phrases[-1]).is_linked = True
        else:
            for term in self.pending.terms:
                term.is_matched = False
        self._start_clause()

    def _is_before(self, *kinds: Kind) -> bool:
        """Return whether only modifiers lie between here and a term of one of kinds."""
        for offset in range(8):
            term = self._peek_term(offset)
            is_modifier = (
                Kind.AMMUNITION in term.meanings
                or Kind.ARMOR_TYPE in term.meanings
                or term.keyword in ("linked", "infrared", "filler", "turret")
            )
            is_face = Kind.LOCATION in term.meanings
            if not is_face and any(kind in term.meanings for kind in kinds):
                return True
            if not (is_modifier or self._is_adjective(term)):
                break
        return False

    def _is_before_weapon(self) -> bool:
        return self._is_before(Kind.WEAPON, Kind.UNLISTED_WEAPON)

    def _get_mount(self, phrase: Phrase | None) -> Mount | None:
        entry = phrase and self.catalog.accessories.get(phrase.catalog_id)
        return entry.get_mount() if entry else None

    def _is_adjective(self, term: Term) -> bool:
        entry = self.catalog.accessories.get(term.get_id(Kind.ACCESSORY))
        return bool(
            entry
            and (
                entry.get_mount() is Mount.TRIGGER
                or entry.effect is Effect.SMART_LINK
                or entry is self.catalog.accessories.get("tripod")
            )
        )

    def _read_term(self, term: Term) -> bool:
        """Apply term, and return whether it has a meaning here."""
        meanings = term.meanings
        if term.number is not None:
            return self._read_number(term, term.number)
        if Kind.MULTIPLIER in meanings and self.current:
            self.current.count = int(term.get_id(Kind.MULTIPLIER))
            return True
        if Kind.TURRET in meanings or term.keyword in ("turret", "pop-up", "universal"):
            return self._read_turret(term)
        if Kind.LOCATION in meanings and (
            Kind.WEAPON not in meanings or self.current or self.pending.positions
        ):
            return self._read_position([term.get_id(Kind.LOCATION)], term)
        if Kind.ARMOR_TYPE in meanings and self._is_before(Kind.ACCESSORY):
            self.pending.armor_type_ids.append(term.get_id(Kind.ARMOR_TYPE))
            self.pending.terms.append(term)
            return True
        if self._is_ammunition(term):
            return self._read_ammunition(term)
        # `AT` is the anti-tank gun only where it starts a phrase.
        previous = self._peek_term(-2)
        is_preposition = term.keyword == "filler" and not (
            self.pending.count or previous.keyword in (",", ".", "and", "linked", "turret")
        )
        if Kind.WEAPON in meanings and not is_preposition:
            return self._read_weapon(term, Kind.WEAPON)
        if Kind.ACCESSORY in meanings:
            return self._read_accessory(term)
        if Kind.UNLISTED_WEAPON in meanings:
            self.pending.terms.append(term)
            self._read_weapon(term, Kind.UNLISTED_WEAPON)
            return False
        return self._read_keyword(term)

    def _read_keyword(self, term: Term) -> bool:
        match term.keyword:
            case "," | ".":
                self.is_in_gear_list &= term.keyword == ","
                self.depth *= term.keyword == ","
                if not self.depth:
                    self._end_clause()
            case "(" | "preposition":
                self.depth += term.keyword == "("
                if self.current and self._get_mount(self.current) in _TARGETED_MOUNTS:
                    self._read_references(self.current, is_enclosed=term.keyword == "(")
            case ")":
                self.depth = max(self.depth - 1, 0)
            case "with" | "has" | "and":
                self.load, self.is_attached = None, self.is_attached or term.keyword != "and"
                if (
                    term.keyword == "with"
                    and self._get_mount(self.current) is Mount.LINK
                    and self.current
                ):
                    self._read_references(self.current)
            case "linked to":
                host = self.host or self.current or next(reversed(self.phrases), None)
                self.current = Phrase([term], "link", Kind.ACCESSORY, host=host)
                self.phrases.append(self.current)
                self._read_references(self.current)
            case "linked":
                if self.host and not self._is_before_weapon():
                    self.host.is_linked = True
                else:
                    self.pending.is_linked = True
            case "infrared":
                self.pending.is_infrared = True
                self.pending.terms.append(term)
            case "each":
                self.is_each = True
                if (
                    self.current
                    and self._get_mount(self.current) in _TARGETED_MOUNTS
                    and self._peek_term().keyword != "with"
                ):
                    self.current.is_each = True
            case "plant" | "tank":
                catalog_id = RESERVED_IDS[term.keyword]
                self.host = self.current = Phrase([], catalog_id, instance_ids=[catalog_id])
                return False
            case "no":
                if not {Kind.WEAPON, Kind.ACCESSORY} & self._peek_term().meanings.keys():
                    return False
                self._consume_term()
            case "gear label":
                self.is_in_gear_list = True
            case "ammunition" | "shots":
                return (
                    self.last_weapon is not None
                    and self.host in (None, self.last_weapon)
                    and (self.is_attached or bool(self.load))
                )
            case keyword:
                return keyword in ("filler", "article", "all", "car")
        return True

    def _read_number(self, term: Term, number: int) -> bool:
        following, is_before_weapon = self._peek_term(), self._is_before_weapon()
        if following.keyword in ("points", "dp"):
            self.pending.points = number
            self.pending.terms += [term, following]
            self._consume_term()
        elif following.keyword == "spaces":
            if not any(self._peek_term(n).keyword == "turret" for n in range(1, 4)):
                return False
            self.turret_size = number
            self._consume_term()
        elif (
            self.last_weapon
            and not is_before_weapon
            and (following.keyword in ("shots", "ammunition") or self._is_ammunition(following))
        ):
            self.load = LoadPhrase(number)
            self.last_weapon.loads.append(self.load)
            if following.keyword == "shots":
                self._consume_term()
        else:
            for unused in self.pending.terms if self.pending.count else ():
                unused.is_matched = False
            self.pending.count = number
            self.pending.terms.append(term)
        return True

    def _is_ammunition(self, term: Term) -> bool:
        if Kind.AMMUNITION in term.meanings or term.keyword == "plain":
            is_after_weapon = self.host is not None and self.host.kind is Kind.WEAPON
            return is_after_weapon or Kind.ACCESSORY not in term.meanings
        entry = self.catalog.accessories.get(term.get_id(Kind.ACCESSORY))
        return bool(
            entry
            and entry.effect is Effect.GRENADE
            and self.host
            and self.host.catalog_id == "grenade-launcher"
        )

    def _read_ammunition(self, term: Term) -> bool:
        if self._is_before_weapon():
            self.pending.loads = self.pending.loads or [LoadPhrase()]
            self.pending.loads[0].terms.append(term)
            return False
        if not self.last_weapon or self.is_in_gear_list:
            return False
        if not self.load:
            self.load = LoadPhrase()
            self.last_weapon.loads.append(self.load)
        self.load.terms.append(term)
        return False  # It is matched when its weapon is installed, if that can fire it.

    def _read_turret(self, term: Term) -> bool:
        self.turret_terms.append(term)
        if term.keyword in ("pop-up", "universal"):
            return True
        if (
            self.host
            and self.host.kind in (Kind.WEAPON, Kind.UNLISTED_WEAPON)
            and not self._is_before_weapon()
            and not (
                self.host.positions
                and self._peek_term().keyword == "with"
                and Kind.LOCATION not in self._peek_term(-2).meanings
            )
        ):
            self.host.positions = [Position(["turret"])]
        else:
            self.is_in_turret = self.has_empty_turret = True
            self.host = self.current = None
            self.pending = Phrase() if self._peek_term().keyword == "with" else self.pending
        return True

    def _read_position(self, words: list[str], term: Term) -> bool:
        other = self._peek_term().get_id(Kind.LOCATION)
        pair = {words[0], other}
        if (
            pair & _ENDS
            and pair & _SIDES
            and self._peek_term().start == term.end + 1
            and term.end - term.start > 1
        ):
            words = [*pair & _ENDS, *pair & _SIDES]
            self._consume_term()
        if self.is_in_turret:
            return True
        target = self.current if self._get_mount(self.current) in _LOCATED_MOUNTS else self.host
        is_located = target and (
            target.kind in (Kind.WEAPON, Kind.UNLISTED_WEAPON)
            or self._get_mount(target) in _LOCATED_MOUNTS
        )
        is_before_part = self._is_before(Kind.WEAPON, Kind.UNLISTED_WEAPON, Kind.ACCESSORY) or (
            not target and self._peek_term().number is not None
        )
        previous_keyword = get_term(self.terms, self.index - 1 - len(words)).keyword
        if is_before_part and (not is_located or previous_keyword == "and"):
            self.pending.positions.append(Position(words))
            self.pending.terms.append(term)
            return True
        if not self.current and self.phrases:
            # As in `2 MDs, one left, one right`.
            target = self.phrases[-1]
            is_located = target.kind is Kind.WEAPON or self._get_mount(target) in _LOCATED_MOUNTS
        if not (target and is_located):
            return self.current is not None and self.current is not self.host
        if not any(position.words == ["turret"] for position in target.positions):
            faces = (
                [["left"], ["right"]]
                if words == ["side"]
                and (
                    self.is_each or term.is_plural or previous_keyword == "all" or target.count == 2
                )
                else [words]
            )
            count = self.pending.count or (target.count if previous_keyword == "each" else None)
            target.positions += [Position(face, count) for face in faces]
            if target.host and target.host.kind is Kind.WEAPON and not target.host.positions:
                # As in `MD w/bumper trigger back`.
                target.host.positions = list(target.positions)
        self.pending = Phrase()
        return True

    def _start_phrase(self, term: Term, kind: Kind) -> Phrase:
        phrase, self.pending, self.load = self.pending, Phrase(), None
        phrase.catalog_id, phrase.kind, phrase.is_plural = term.get_id(kind), kind, term.is_plural
        phrase.terms.append(term)
        return phrase

    def _read_weapon(self, term: Term, kind: Kind) -> bool:
        phrase = self._start_phrase(term, kind)
        is_carried = self.is_in_gear_list or (
            self.is_attached
            and self.host is not None
            and self.host.kind is Kind.ACCESSORY
            and not self.prefixes
            and not any(
                Kind.LOCATION in self._peek_term(n).meanings
                or self._peek_term(n).keyword == "turret"
                for n in range(2)
            )
        )
        # As in `MG ammo` and `RL magazine`, which are not weapons.
        is_adjective = self._peek_term().keyword == "ammunition" or (
            self._peek_term().get_id(Kind.ACCESSORY) == "extra-magazine"
        )
        if is_carried or is_adjective:
            for unused in phrase.terms:
                unused.is_matched = False
            return False
        if self.is_in_turret:
            phrase.positions, self.has_empty_turret = [Position(["turret"])], False
        for prefix in self.prefixes:
            prefix.host = phrase
            if prefix.catalog_id == "tripod":
                phrase.positions = [Position(["cargo"])]
        self.phrases += [phrase, *self.prefixes]
        self.host = self.current = self.last_weapon = phrase
        self.prefixes, self.is_each, self.is_attached = [], False, False
        return True

    def _read_accessory(self, term: Term) -> bool:
        catalog_id = term.get_id(Kind.ACCESSORY)
        entry = self.catalog.accessories[catalog_id]
        weapon = self.catalog.weapons.get(self._peek_term().get_id(Kind.WEAPON))
        if catalog_id == "infrared" and weapon and weapon.family is WeaponFamily.LASER:
            self.pending.is_infrared = True
            return True
        if self._is_adjective(term) and self._is_before_weapon():
            self.prefixes.append(Phrase([term], catalog_id, Kind.ACCESSORY))
            return True
        if not self._peek_term().meanings and self._peek_term().start == term.end + 1:
            return False  # It is the first word of another name, as in `radar jammer`.
        earlier = [phrase for phrase in self.phrases if phrase.catalog_id == catalog_id]
        is_named_again = entry.category is Category.OCCUPANT and (
            self._peek_term(-2).keyword in ("article", "preposition")
        )
        if earlier and (is_named_again or self._peek_term().keyword == "has"):
            self.host = self.current = earlier[-1]
            return True
        phrase = self.current = self._start_phrase(term, Kind.ACCESSORY)
        self.phrases.append(phrase)
        if entry.category is Category.OCCUPANT:
            self.host, self.is_each, self.is_attached = phrase, False, False
        else:
            phrase.host, phrase.is_each = self.host, self.is_each
            if entry.get_mount() is Mount.LINK and self._is_before(Kind.WEAPON):
                self._read_references(phrase)
        return True

    def _read_references(self, phrase: Phrase, is_enclosed: bool = False) -> None:
        """Read phrase's targets, up to the closing parenthesis or the end of the clause."""
        reference = Reference()
        phrase.is_shared |= is_enclosed
        while self.index < len(self.terms):
            term = self._peek_term()
            is_laser = Kind.WEAPON in term.meanings and not reference.term
            is_face = (Kind.LOCATION in term.meanings and not is_laser) or term.keyword == "turret"
            is_part = not is_face and (
                Kind.WEAPON in term.meanings
                or Kind.ACCESSORY in term.meanings
                or term.keyword in ("plant", "tank", "weapons", "crew")
            )
            entry = self.catalog.accessories.get(term.get_id(Kind.ACCESSORY))
            if entry and entry.get_mount() in _TARGETED_MOUNTS and not is_enclosed:
                break
            if is_part:
                reference = Reference() if reference.term else reference
                reference.term = term
                phrase.references.append(reference)
            elif is_face:
                reference.locations.append(term.get_id(Kind.LOCATION) or "turret")
            elif Kind.INDEX in term.meanings:
                reference.index = int(term.get_id(Kind.INDEX))
            elif term.keyword == "and" or (term.keyword == "," and is_enclosed):
                is_same_part = Kind.LOCATION in self._peek_term(1).meanings and not any(
                    kind in self._peek_term(2).meanings for kind in (Kind.WEAPON, Kind.ACCESSORY)
                )
                reference = reference if is_same_part else Reference()
            elif term.keyword == "each":
                phrase.is_each = True
            elif term.keyword == "all":
                phrase.is_shared = True
            elif term.number is not None and self._peek_term(1).keyword not in ("points", "shots"):
                reference.count = term.number
            elif term.keyword == "article":
                reference.is_definite = True
            elif term.keyword not in ("filler", "preposition", "linked"):
                if not is_enclosed or term.keyword in (")", "."):
                    break
                self.index += 1
                continue
            self._consume_term()
        if not reference.term and reference.locations:
            phrase.references.append(reference)
