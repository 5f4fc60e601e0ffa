"""The encounter panel's table rows and text for its enemies."""

from collections import Counter
from itertools import groupby

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.core.money import format_money
from rallymarshal.games.death_rally.commands.enemies import EncounterEnemies, Enemy, describe_gear
from rallymarshal_ui.models.cells import Cell, Row

_MAX_TWO_ROW_VEHICLES = 3


def describe_individual_gear(enemies: EncounterEnemies) -> str:
    """Return what some enemies have beyond the group's common gear, or an empty string."""

    def describe_extra_gear(enemy: Enemy) -> str:
        gear = Counter(enemy.gear) - Counter(enemies.group.gear)
        has_extra_gear = gear or enemy.tripod_id
        return describe_gear(enemies.catalog, replace(enemy, gear=gear)) if has_extra_gear else ""

    texts = []
    for gear, (first, *others) in groupby(enemies.members, describe_extra_gear):
        if gear:
            texts.append(f"{first.name}{f'–{others[-1].number}' if others else ''}: {gear}.")
    return " ".join(texts)


def build_enemy_rows(enemies: EncounterEnemies) -> list[Row]:
    has_two_rows = enemies.group.count <= _MAX_TWO_ROW_VEHICLES
    vehicles = enemies.members if enemies.group.vehicle else ()
    return [
        row
        for enemy in vehicles
        for row in _build_vehicle_rows(enemies.catalog, enemy, has_two_rows)
    ]


def _build_vehicle_rows(catalog: Catalog, enemy: Enemy, has_two_rows: bool) -> list[Row]:
    key, design = f"enemy {enemy.number}", enemy.design
    if design is None:
        return [Row(key, [Cell(enemy.name), Cell("No vehicle", "bad", explanation=enemy.error)])]
    weapons = (catalog.weapons.get(part.catalog_id) for part in design.list_all_parts())
    counts = Counter((weapon.aliases or (weapon.name,))[0] for weapon in weapons if weapon)
    weapon_text = ", ".join(f"{count} " * (count > 1) + code for code, count in counts.items())
    body_name, stat_line = catalog.bodies[design.body_id].name, format_stat_line(catalog, design)
    note = f"{design.name}, {body_name.lower()}" if has_two_rows else f"{body_name}, {weapon_text}"
    rows = [
        Row(
            key,
            [Cell(enemy.name, note=note, explanation=stat_line), Cell(format_money(enemy.cost))],
        )
    ]
    if has_two_rows:
        armor_text = f"Armor {sum(armor.points for armor in design.armor.values())}"
        cells = [Cell(weapon_text, "muted", explanation=stat_line), Cell(armor_text, "muted")]
        rows.append(Row(f"{key} weapons", cells))
    return rows
