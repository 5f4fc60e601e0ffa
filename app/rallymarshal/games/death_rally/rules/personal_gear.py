"""The hand weapons and grenades on a record sheet: their carriers, capacities and prices."""

from collections import Counter
from collections.abc import Iterable, Mapping

from rallymarshal.car_wars.combat.enums import Role
from rallymarshal.car_wars.combat.setup import PersonSetup
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.vehicles import Effect, Part, get_grenade_type

EXPENDABLE_EFFECTS = (Effect.HAND_WEAPON, Effect.GRENADE)


def list_carried_parts(person: PersonSetup, parts: Iterable[Part]) -> list[Part]:
    """Return the parts that are assigned to the seat of person. The driver has the unassigned."""
    is_driver = person.role is Role.DRIVER
    return [part for part in parts if (person.seat in part.targets if part.targets else is_driver)]


def get_capacity(rules: CombatRules, part: Part) -> int:
    """Return the shots of a hand weapon, 1 for a grenade, and otherwise 0."""
    if part.effect is Effect.HAND_WEAPON and part.catalog_id in rules.hand_weapons:
        return rules.hand_weapons[part.catalog_id].shots or 0
    return int(part.effect is Effect.GRENADE)


def get_shot_price(rules: CombatRules, part: Part) -> int:
    """Return the price of one use. A grenade or a weapon that can't be reloaded is bought again."""
    entry = rules.hand_weapons.get(part.catalog_id)
    return entry.shot_cost if entry and (entry.shot_cost or entry.shots != 1) else part.price or 0


def distribute_shots(
    rules: CombatRules,
    parts: Iterable[Part],
    previous_shots: Mapping[str, int],
    hand_shots: Mapping[str, int],
    grenades_used: Mapping[str, int],
) -> dict[str, int]:
    """Return the new shots by part name, emptying each of parts before the next of its type.

    previous_shots is by part name, hand_shots by hand weapon id and grenades_used by grenade type.
    """
    remaining = {Effect.HAND_WEAPON: Counter(hand_shots), Effect.GRENADE: Counter(grenades_used)}
    shots = {}
    for part in parts:
        if part.effect in remaining:
            counts, type_id = remaining[part.effect], get_grenade_type(part.catalog_id)
            loaded_count = get_capacity(rules, part) - previous_shots.get(part.name, 0)
            if (count := min(counts[type_id], loaded_count)) > 0:
                shots[part.name] = count
                counts[type_id] -= count
    return shots
