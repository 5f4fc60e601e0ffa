"""Adds the referee's own weapons and accessories to the catalog, as house rules."""

import re
from collections.abc import Mapping

import msgspec

from rallymarshal.campaign import log
from rallymarshal.campaign.rules import house_rule_edits
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Accessory, Weapon
from rallymarshal.core.dice import Dice
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import clean_name
from rallymarshal.games.death_rally.commands.designs import get_catalog
from rallymarshal.storage.database import Database


def add_custom_part(db: Database, *, name: str, figures: Mapping[str, object]) -> None:
    """Add a Weapon if figures has a `family`, or else an Accessory, with those field values."""
    name, catalog = clean_name(name, "part"), get_catalog(db)
    parts = {**catalog.weapons, **catalog.accessories}
    catalog_id = re.sub(r"\W+", "-", name.casefold())
    used_names = {n.casefold() for part in parts.values() for n in (part.name, *part.aliases)}
    if catalog_id in parts or name.casefold() in used_names:
        raise ValidationError(f"The catalog already has a part called {name}.")
    if damage := figures.get("damage"):
        Dice.from_notation(str(damage))
    table, entry_type = ("weapons", Weapon) if "family" in figures else ("accessories", Accessory)
    try:
        entry = msgspec.convert({"name": name, "dp": 0, **figures}, entry_type, strict=False)
    except msgspec.ValidationError as error:
        raise ValidationError(f"The part is invalid: {error}.") from error
    log.set_undo_label(db, f"Add the custom part {name}")
    house_rule_edits.edit_setting(db, rules_type=Catalog, path=(table, catalog_id), value=entry)
