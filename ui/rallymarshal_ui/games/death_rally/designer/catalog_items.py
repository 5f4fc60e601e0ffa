"""The rows and columns of the catalog list, which merges all of the catalog's tables."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from rallymarshal.car_wars.catalog import entries
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.validation import format_number
from rallymarshal.car_wars.vehicles import Effect
from rallymarshal.core.dice import Dice
from rallymarshal_ui.models.cells import Cell, Column
from rallymarshal_ui.models.item_table import ItemColumn

_TABLE_TITLES = {
    "weapons": "Weapon",
    "accessories": "Accessory",
    "ammunition": "Ammunition",
    "turrets": "Turret",
    "bodies": "Body",
    "chassis": "Chassis",
    "suspensions": "Suspension",
    "plants": "Power plant",
    "plant_upgrades": "Plant upgrade",
    "fuel_tanks": "Gas tank",
    "tires": "Tire",
    "tire_options": "Tire option",
    "armor_types": "Armor",
}
_NAME_SUFFIXES = {"plants": "plant", "fuel_tanks": "tank", "tires": "tires", "armor_types": "armor"}
_NAME_SUFFIXES |= {"tire_options": "tires", "chassis": "chassis", "suspensions": "suspension"}
_TIRE_EFFECT_TEXTS: dict[Effect | None, str] = {
    Effect.RADIAL: "HC +1 on roads",
    Effect.OFF_ROAD: "HC +1 off-road",
    Effect.SNOW: "HC -1, but eases arctic weather",
    Effect.FIREPROOF: "Never ignites",
}
_PRICING_TEXTS = {
    entries.Pricing.WHEEL: "${cost} and {weight} lb for each wheel",
    entries.Pricing.ARMOR_POINT: "Priced as {cost} armor points, and weighs as {weight}",
    entries.Pricing.FRONT_ARMOR: "{cost} × the front armor's cost, and {weight} × its weight",
    entries.Pricing.FACE: "${cost} and the weight of {weight} armor points for each face",
    entries.Pricing.DP: "${cost} and {weight} lb for each DP",
    entries.Pricing.DP_AND_SPACE: "${cost} and {weight} lb for each DP and protected space",
    entries.Pricing.BODY_AND_CHASSIS: "Costs as much as the body and chassis. {weight} lb",
    entries.Pricing.TIRE: "Costs and weighs as much as a fitted tire",
}


class CatalogItem(NamedTuple):
    table: str
    """The name of the Catalog field that contains entry."""
    id: str
    entry: entries.Entry
    name: str
    group: str
    description: str
    cost: float | None = None
    weight: float | None = None
    spaces: float | None = None
    """Each figure is None if it depends on the vehicle."""

    @property
    def key(self) -> tuple[str, str]:
        return self.table, self.id

    def matches_search(self, text: str) -> bool:
        """Return whether each word of text starts a word of the name, an alias or the group."""
        words = re.findall(r"\w+", " ".join((self.name, self.group, *self.entry.aliases)).lower())
        terms = re.findall(r"\w+", text.lower())
        return all(any(word.startswith(term) for word in words) for term in terms)

    def is_named(self, text: str) -> bool:
        return text.strip().lower() in map(str.lower, (self.name, *self.entry.aliases))


def iter_catalog_items(catalog: Catalog) -> Iterator[CatalogItem]:
    for table, title in _TABLE_TITLES.items():
        table_entries: Mapping[str, entries.Entry] = getattr(catalog, table)
        for catalog_id, entry in table_entries.items():
            group = entry.category.capitalize() if isinstance(entry, entries.Accessory) else title
            name = f"{entry.name} {_NAME_SUFFIXES.get(table, '')}".strip()
            if isinstance(entry, entries.Ammunition):
                name += f" ({_list_weapon_codes(catalog, entry)})"
            description = _describe_entry(catalog, entry)
            yield CatalogItem(
                table, catalog_id, entry, name, group, description, *_get_figures(entry)
            )


def _get_figures(entry: entries.Entry) -> tuple[float | None, float | None, float | None]:
    match entry:
        case entries.Weapon(shots=shots):
            cost = entry.cost + shots * entry.shot_cost
            return cost, entry.weight + shots * entry.shot_weight, entry.spaces
        case entries.Accessory() if entry.pricing is not entries.Pricing.EACH:
            return None, None, entry.spaces
        case entries.Accessory() | entries.Turret() | entries.Plant() | entries.Body():
            return entry.cost, entry.weight, entry.spaces
        case entries.TireType():
            return entry.cost, entry.weight, None
    return None, None, None


def _list_weapon_codes(catalog: Catalog, ammunition: entries.Ammunition) -> str:
    weapons = filter(None, map(catalog.weapons.get, ammunition.weapons))
    return ", ".join((*weapon.aliases, weapon.name)[0] for weapon in weapons)


def _describe_entry(catalog: Catalog, entry: entries.Entry) -> str:
    facts: list[str | int | float | None] = []
    match entry:
        case entries.Weapon():
            facts = [
                entry.to_hit and f"To hit {entry.to_hit}",
                f"{entry.dp} DP",
                entry.shots and f"Loaded with {entry.shots} × ${entry.shot_cost:g}",
                entry.is_area and "Area effect",
                entry.burst_radius and "Burst effect",
                entry.fire_modifier and f"Fire modifier {entry.fire_modifier}",
            ]
        case entries.Accessory():
            pricing = _PRICING_TEXTS.get(entry.pricing, "")
            pricing = pricing.format(cost=f"{entry.cost:g}", weight=f"{entry.weight:g}")
            facts = [entry.text, pricing, entry.dp and f"{entry.dp} DP"]
        case entries.Ammunition():
            facts = [
                f"For {_list_weapon_codes(catalog, entry)}",
                entry.cost and f"${entry.cost:g} a shot",
                entry.cost_factor != 1 and f"Cost ×{entry.cost_factor:g}",
                entry.extra_cost and f"${entry.extra_cost:g} more a shot",
                entry.damage_per_die and f"Damage {entry.damage_per_die:+} a die",
                entry.fire_modifier and f"Fire modifier {entry.fire_modifier}",
            ]
        case entries.Body():
            facts = [
                f"Load {entry.load:,.0f} lb",
                entry.cargo_spaces and f"{entry.cargo_spaces} cargo spaces",
                f"An armor point is ${entry.armor_cost:g} and {entry.armor_weight:g} lb",
            ]
        case entries.Chassis():
            facts = [f"Body cost {entry.cost_percent:+}%", f"Load {entry.load_percent:+}%"]
        case entries.Suspension():
            facts = [
                f"Car: HC {entry.car_hc}, body cost {entry.car_cost_percent:+}%",
                f"Other: HC {entry.other_hc}, {entry.other_cost_percent:+}%",
                entry.is_off_road and "No HC loss off-road",
            ]
        case entries.Plant():
            facts = [f"Power {entry.power:,.0f}", f"{entry.dp} DP"]
        case entries.PlantUpgrade():
            facts = [f"{'Gas' if entry.is_for_gas else 'Electric'} power +{entry.power_percent}%"]
        case entries.FuelTank():
            cost, weight = entry.cost_per_gallon, entry.weight_per_gallon
            facts = [f"${cost:g} and {weight:g} lb a gallon", f"{entry.dp} DP"]
        case entries.TireType():
            facts = [f"{entry.dp} DP", "The figures are for one car tire"]
        case entries.TireOption() | entries.ArmorType():
            facts = [f"Cost ×{entry.cost_factor:g}", f"Weight ×{entry.weight_factor:g}"]
            facts += _list_material_effects(entry)
        case entries.Turret():
            facts = [f"Holds {entry.size} spaces of weapons"]
    return " ".join(f"{fact}." for fact in facts if fact)


def _list_material_effects(entry: entries.TireOption | entries.ArmorType) -> list[str]:
    if isinstance(entry, entries.TireOption):
        return [
            f"DP {entry.dp_percent:+}%" * bool(entry.dp_percent),
            f"DP {entry.dp:+}" * bool(entry.dp),
            _TIRE_EFFECT_TEXTS.get(entry.effect, ""),
        ]
    return [
        "Stops its value from every hit, and loses 1 for each 6 rolled" * entry.is_metal,
        "Never ignites" * (entry.is_fireproof and not entry.is_metal),
        "Halves laser damage" * entry.is_reflective,
    ]


def _format_damage(item: CatalogItem) -> str:
    if not isinstance(weapon := item.entry, entries.Weapon):
        return ""
    return f"{weapon.rolls}×" * (weapon.rolls > 1) + weapon.damage.replace("d6", "d")


def _compute_mean_damage(item: CatalogItem) -> float | None:
    if not isinstance(weapon := item.entry, entries.Weapon) or not weapon.damage:
        return None
    dice = Dice.from_notation(weapon.damage)
    return weapon.rolls * (dice.count * (dice.sides + 1) / 2 + dice.modifier)


def create_number_column[T](
    title: str, width: int, get_value: Callable[[T], float | None], prefix: str = ""
) -> ItemColumn[T]:
    def create_cell(item: T) -> Cell:
        if (value := get_value(item)) is None:
            return Cell("–", "faint")
        has_cents = prefix == "$" and value % 1
        return Cell(prefix + (f"{value:,.2f}" if has_cents else format_number(value)))

    return ItemColumn(Column(title, width, True, True), create_cell, get_value)


def _create_name_cell(item: CatalogItem) -> Cell:
    """Ammunition's note is its only weapon. The description lists several, which would not fit."""
    explanation = f"{item.name}\n{item.description}"
    if not isinstance(item.entry, entries.Ammunition):
        return Cell(item.name, explanation=explanation)
    weapon_codes = item.name.removeprefix(item.entry.name).strip(" ()")
    note = weapon_codes if len(item.entry.weapons) == 1 else "ammo"
    return Cell(item.entry.name, note=note, explanation=explanation)


CATALOG_COLUMNS: tuple[ItemColumn[CatalogItem], ...] = (
    ItemColumn(Column("Part"), _create_name_cell),
    create_number_column("Cost", 64, lambda item: item.cost, "$"),
    create_number_column("Lb", 46, lambda item: item.weight),
    create_number_column("Sp", 34, lambda item: item.spaces),
    ItemColumn(
        Column("Dmg", 50, True, True), lambda item: Cell(_format_damage(item)), _compute_mean_damage
    ),
)
