"""Matches written names to catalog entries. Case, periods, hyphens and plurals mean nothing."""

import re
from collections.abc import Mapping

from rallymarshal.car_wars.catalog.entries import Entry

_FULL_WORDS = {
    "lt": "light",
    "lgt": "light",
    "std": "standard",
    "imp": "improved",
    "impr": "improved",
    "med": "medium",
    "hvy": "heavy",
    "lrg": "large",
    "sm": "small",
    "rev": "reversed",
    "motorcycle": "cycle",
    "bike": "cycle",
    "armour": "armor",
    "armoured": "armored",
    "tyre": "tire",
    "tyres": "tires",
}
_SYNONYMS = {
    "heavyduty": "hd",
    "extheavy": "extraheavy",
    "exheavy": "extraheavy",
    "xheavy": "extraheavy",
    "xhvy": "extraheavy",
    "highresolution": "hires",
    "hiresolution": "hires",
    "highres": "hires",
}
_SYNONYM = re.compile("|".join(_SYNONYMS))
WORD_PATTERN = r"[^\W\d_]+|\d+"


def join_words(words: list[str]) -> str:
    """Return the lookup key of lower-case words, with grades spelled one way."""
    key = "".join([_FULL_WORDS.get(word, word) for word in words])
    return _SYNONYM.sub(lambda match: _SYNONYMS[match[0]], key)


def create_key(name: str) -> str:
    """Return name's lookup key, in the singular unless it is a code such as `ABS`."""
    key = join_words(re.findall(WORD_PATTERN, name.lower()))
    return key.removesuffix("s") if len(key) > 3 else key


def find_entry_id(table: Mapping[str, Entry], name: str) -> str | None:
    """Return the id of the first entry of table that has name as its id, name or alias."""
    if name in table:
        return name
    key = create_key(name)
    keys = {key, key.removesuffix("s")}
    for catalog_id, entry in table.items():
        if not keys.isdisjoint(map(create_key, (entry.name, *entry.aliases))):
            return catalog_id
    return None
