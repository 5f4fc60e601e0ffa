"""Splits text into terms: the longest runs of words that the catalog or the format defines."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Entry
from rallymarshal.car_wars.catalog.names import WORD_PATTERN, create_key, join_words

ARMOR_MARK = "\ue000"
"""Stands in the text for a run of armor values."""


class Kind(Enum):
    BODY = auto()
    CHASSIS = auto()
    SUSPENSION = auto()
    PLANT = auto()
    UPGRADE = auto()
    TANK = auto()
    TIRE = auto()
    TIRE_OPTION = auto()
    ARMOR_TYPE = auto()
    WEAPON = auto()
    AMMUNITION = auto()
    TURRET = auto()
    ACCESSORY = auto()
    UNLISTED_BODY = auto()
    UNLISTED_WEAPON = auto()
    LOCATION = auto()
    KEYWORD = auto()
    NUMBER = auto()
    INDEX = auto()
    MULTIPLIER = auto()


_KEYWORDS = {
    "chassis": "chassis|ch",
    "suspension": "suspension|susp|sus",
    "plant": "power plant|plant|PP|electric|engine|electric plant|electric power plant|gas engine"
    "|electric engine|electric PP|power",
    "car": "car",
    "tank": "tank|gas tank|fuel tank",
    "tire": "tire",
    "turret": "turret|turreted",
    "armor": "armor",
    "reversed": "reversed|reverse",
    "carbon frame": "CA frame|carbon aluminum frame|carbon aluminum",
    "streamlined": "streamlined|streamlining",
    "sloped": "sloped|sloping",
    "six wheels": "six wheeled|6 wheeled|six wheel|6 wheel|six wheeler",
    "pop-up": "pop up",
    "universal": "universal",
    "infrared": "IR",
    "spare": "spare",
    "points": "pt|point",
    "dp": "DP",
    "shots": "shot|round",
    "gallons": "gallon|gal",
    "spaces": "space|sp",
    "plain": "normal|regular|plain|standard",
    "ammunition": "ammo|ammunition|mine|spike|rocket|fuel|shell|missile",
    "with": "with|carrying|holding|containing",
    "has": "has|have|wears|carries",
    "no": "no|without|without a",
    "and": "and|plus",
    "linked": "linked",
    "linked to": "linked to|linked with",
    "preposition": "to|for|on|around|between|over|protecting|connecting",
    "each": "each|apiece|per|every",
    "all": "all|both|pair|other",
    "weapons": "weapon",
    "crew": "crew|crew compartment|crew member|crewman",
    "article": "the",
    "filler": "a|an|of|in|at|only|full|fully|loaded|mounted|body|composite|corner|wheel|facing"
    "|firing|gas|together|cycle|trike|x|load|4 cases",
    "gear label": "personal equipment|personal gear|hand weapon|personal eq",
}
_LOCATIONS = {
    "front": "front|F|forward|fwd",
    "back": "back|rear|B",
    "left": "left|L|left side",
    "right": "right|R|right side",
    "top": "top|T",
    "underbody": "underbody|U|under|underside|bottom|underneath",
    "side": "side",
    "cargo": "in cargo",
}
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_UNLISTED_BODIES = {
    "car": "minivan|sprint|formula one|indy|can-am|funny car|dragster|longnose|cabover|bus|minibus"
    "|sleeper longnose|sleeper cabover|standard longnose|standard cabover",
    "cycle": "cycle",
    "trike": "trike",
}
UNLISTED_DROPPED_WEAPONS = {
    "Junk dropper": "JD",
    "Ice dropper": "ID",
    "Heavy oil jet": "HOJ|HDOJ|HD oil jet",
    "Heavy paint spray": "HPS|HDPS|HD paint spray",
    "Heavy flame cloud ejector": "HFCE|HDFCE|HD flame cloud ejector",
    "Gas streamer": "GS",
}
_UNLISTED_WEAPONS = UNLISTED_DROPPED_WEAPONS | {
    "Light machine gun": "LMG|light MG",
    "Tank gun": "TG",
    "Oil gun": "OG",
    "Wire-guided missile": "WGM",
    "Radar-guided missile": "RGM",
    "Twin laser": "TwL",
    "X-ray laser": "XL",
    "Heavy X-ray laser": "HXL",
    "Heavy VMG": "HVMG|heavy Vulcan MG|heavy Vulcan machine gun",
    "Heavy smokescreen": "HSS|HDSS|HD smokescreen",
}
"""Published weapons that the catalog lacks. Their names contain those of other weapons."""

_ABBREVIATIONS = (
    "lt|lgt|std|imp|impr|med|hvy|xhvy|lg|lrg|sm|rev|ext|ex|pts?|det|incend|mags?|gal|sp"
)
_TOKEN = re.compile(
    rf"(?P<abbreviation>\b(?:{_ABBREVIATIONS})\.)|(?P<with>\bw/)|(?P<index># ?\d{{1,2}})"
    r"|(?P<count>\d{1,3} ?[x×](?![\w-]))|(?P<multiplier>\b[x×]\d{1,2}\b)"
    rf"|(?P<word>{WORD_PATTERN})|(?P<mark>[,;&+()\[\]{ARMOR_MARK}]|\.(?!\w))",
    re.I,
)
_MARKS = {"&": "and", "+": "and", "[": "(", "]": ")", ";": ",", ARMOR_MARK: "armor values"}
_MAX_WORDS = 8
_TIRE_KINDS = Kind.TIRE, Kind.TIRE_OPTION

type Meanings = dict[Kind, tuple[str, ...]]
type Lexicon = dict[str, Meanings]


@dataclass(slots=True)
class Term:
    start: int
    end: int
    meanings: Meanings = field(default_factory=dict)
    """The ids that it may stand for. Empty for an unknown word."""
    is_plural: bool = False
    is_matched: bool = False

    def get_id(self, kind: Kind) -> str:
        """Return the first meaning of that kind, or an empty string."""
        return self.meanings[kind][0] if kind in self.meanings else ""

    @property
    def keyword(self) -> str:
        return self.get_id(Kind.KEYWORD)

    @property
    def number(self) -> int | None:
        return int(self.get_id(Kind.NUMBER)) if Kind.NUMBER in self.meanings else None


def get_term(terms: list[Term], index: int) -> Term:
    """Return terms[index], or a term with no meaning if index is out of range."""
    return terms[index] if 0 <= index < len(terms) else Term(0, 0)


def get_lexicon(catalog: Catalog) -> Lexicon:
    tables: dict[Kind, Mapping[str, Entry]] = {
        Kind.BODY: catalog.bodies,
        Kind.CHASSIS: catalog.chassis,
        Kind.SUSPENSION: catalog.suspensions,
        Kind.PLANT: catalog.plants,
        Kind.UPGRADE: catalog.plant_upgrades,
        Kind.TANK: catalog.fuel_tanks,
        Kind.TIRE: catalog.tires,
        Kind.TIRE_OPTION: catalog.tire_options,
        Kind.ARMOR_TYPE: catalog.armor_types,
        Kind.WEAPON: catalog.weapons,
        Kind.AMMUNITION: catalog.ammunition,
        Kind.TURRET: catalog.turrets,
        Kind.ACCESSORY: catalog.accessories,
    }
    return _build_lexicon(
        tuple(
            (kind, catalog_id, entry.name, entry.aliases)
            for kind, table in tables.items()
            for catalog_id, entry in table.items()
        )
    )


@lru_cache(maxsize=4)
def _build_lexicon(entries: tuple[tuple[Kind, str, str, tuple[str, ...]], ...]) -> Lexicon:
    lexicon: Lexicon = {}

    def add_meaning(kind: Kind, value: str, *names: str) -> None:
        for key in dict.fromkeys(map(create_key, names)):
            meanings = lexicon.setdefault(key, {})
            meanings[kind] = (*meanings.get(kind, ()), value)

    for kind, catalog_id, name, aliases in entries:
        add_meaning(kind, catalog_id, name, *aliases)
    for kind, table in (
        (Kind.KEYWORD, _KEYWORDS),
        (Kind.LOCATION, _LOCATIONS),
        (Kind.UNLISTED_BODY, _UNLISTED_BODIES),
    ):
        for value, names in table.items():
            add_meaning(kind, value, *names.split("|"))
    for name, names in _UNLISTED_WEAPONS.items():
        add_meaning(Kind.UNLISTED_WEAPON, name, name, *names.split("|"))
    for number, word in enumerate(_NUMBER_WORDS.split(), 1):
        add_meaning(Kind.NUMBER, str(number), word)
    add_meaning(Kind.NUMBER, "1", "another")
    add_meaning(Kind.NUMBER, "2", "twin", "dual")
    return lexicon


def split_terms(lexicon: Lexicon, text: str) -> list[Term]:
    tokens = list(_TOKEN.finditer(text))
    words = [token[0].lower().rstrip(".") for token in tokens]
    terms: list[Term] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        start, end = token.span()
        digits = token[0].strip("#xX× ")
        if token.lastgroup in ("index", "count", "multiplier"):
            kind = {"index": Kind.INDEX, "count": Kind.NUMBER}.get(token.lastgroup, Kind.MULTIPLIER)
            terms.append(Term(start, end, {kind: (digits,)}))
        elif token.lastgroup in ("mark", "with"):
            keyword = "with" if token.lastgroup == "with" else _MARKS.get(token[0], token[0])
            terms.append(Term(start, end, {Kind.KEYWORD: (keyword,)}))
        elif match := _match_words(lexicon, tokens, words, index):
            index, meanings, is_plural = match
            terms.append(Term(start, tokens[index].end(), meanings, is_plural))
        elif token[0].isdecimal() and len(token[0]) <= 3:
            terms.append(Term(start, end, {Kind.NUMBER: (token[0],)}))
        else:
            codes = _split_tire_codes(lexicon, words[index]) or [{}]
            terms += [Term(start, end, code, words[index].endswith("s")) for code in codes]
        index += 1
    return terms


def _match_words(
    lexicon: Lexicon, tokens: list[re.Match[str]], words: list[str], first: int
) -> tuple[int, Meanings, bool] | None:
    """Return the last token of the longest known name, its meanings, and whether it is plural."""
    best, parts, has_ampersand = None, [], False
    for index in range(first, min(first + _MAX_WORDS, len(tokens))):
        if words[index] == "&":
            has_ampersand = True
            continue
        if tokens[index].lastgroup not in ("word", "abbreviation"):
            break
        parts.append(words[index])
        key = join_words(parts)
        # Separate letters are faces, as in `L/R`, and not the code `LR`.
        if len(parts) > 1 and len(key) <= 3 and (has_ampersand or {*parts} <= {*"afblrtu"}):
            continue
        singulars = (key[:-1], key.removesuffix("es")) if key.endswith("s") and key[2:] else ()
        for candidate in (key, *singulars):
            if candidate in lexicon:
                best = index, lexicon[candidate], candidate != key
                break
    return best


def _split_tire_codes(lexicon: Lexicon, word: str) -> list[Meanings] | None:
    """Return the meanings of joined tire codes, such as `ORPR`, or None if word is not such."""
    if word in ("", "s"):
        return []
    for length in (2, 1) if len(word) <= 10 else ():
        meanings = {k: v for k, v in lexicon.get(word[:length], {}).items() if k in _TIRE_KINDS}
        if meanings and (rest := _split_tire_codes(lexicon, word[length:])) is not None:
            return [meanings, *rest]
    return None
