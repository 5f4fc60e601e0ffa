"""The referee's stored changes to an encounter's generated enemies. No stage rule reads them."""

from msgspec import Struct

from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.core.answer_types import StructAnswer
from rallymarshal.core.rule_context import RuleContext
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.encounter_tables import EncounterRow, EnemyGroup
from rallymarshal.games.death_rally.rules.tables import Rules


class EnemyChanges(Struct, frozen=True, omit_defaults=True):
    reroll_counts: dict[int, int] = {}
    """By 1-based enemy number, as is `designs`."""
    designs: dict[int, VehicleDesign] = {}
    catalog_version_id: int | None = None
    """Set on the reveal, so that a later house rule leaves the enemies as they are."""


_ENEMY_CHANGES_TYPE = StructAnswer(EnemyChanges, lambda _: "changed")


def find_enemy_group(rules: Rules, row: EncounterRow) -> EnemyGroup | None:
    group = rules.enemies.get(row.enemies or row.name)
    return group if group and group.count else None


def request_enemy_changes(rules: Rules, car: int, row: EncounterRow, context: RuleContext) -> None:
    if find_enemy_group(rules, row):
        key = answer_keys.get_enemies_key(car, row.name)
        context.request_answer(key, _ENEMY_CHANGES_TYPE, f"Enemies of {row.name}", optional=True)
