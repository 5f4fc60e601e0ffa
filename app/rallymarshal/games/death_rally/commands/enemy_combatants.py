"""Converts an encounter's enemies to the combat engine's combatants."""

from collections.abc import Iterator, Sequence
from itertools import count

from msgspec.structs import replace

from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.state import get_stage_state
from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.combat.designed import apply_design
from rallymarshal.car_wars.combat.enums import Roadside, Role
from rallymarshal.car_wars.combat.formulas.driving import SQUARE
from rallymarshal.car_wars.combat.setup import CombatantSetup, FightSetup, PersonSetup
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.design.record_sheet import build_standalone_weapon
from rallymarshal.car_wars.vehicles import Design, Effect, get_grenade_type
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import StageId
from rallymarshal.games.death_rally.commands.enemies import EncounterEnemies, Enemy, get_enemies
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.encounter_tables import Approach, EncounterRow, EnemyGroup
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.storage.database import Database

OFF_ROAD_LANE_COUNT = 5
_ROW_SIZE = 3
_ROW_SPACING = 2
"""In inches. Vehicles start in rows of _ROW_SIZE, one to a lane, and people on foot fill the
road's width."""


def list_enemy_combatants(
    db: Database, stage_id: StageId, car: int, *, first_id: int, car_position: float = 0
) -> list[CombatantSetup]:
    """Return the enemies of the encounter of `car`, equipped and at their starting positions.

    Their ids count from `first_id`. The fight's leading car is at 0, and `car` at `car_position`.
    Raise ValidationError if an enemy has no vehicle, or gear that the catalog lacks.
    """
    if (enemies := get_enemies(db, stage_id, car)) is None:
        return []
    result: StageResult = get_stage_state(db, stage_id).result
    row, group = result.encounters[car].row, enemies.group
    approach, blocking_offsets = _get_approach(db, row, group), _list_blocking_offsets(result)
    speed = approach.mph + (0 if approach.ahead else result.speeds[car])
    lane_offsets = [offset for offset in blocking_offsets if offset.is_integer()][:_ROW_SIZE]
    offsets = lane_offsets if group.vehicle else blocking_offsets
    first_distance, combatants = _compute_centre_distance(db, approach, group), []
    for index, enemy in enumerate(enemies.members):
        row_index, column = divmod(index, len(offsets))
        distance = first_distance + row_index * _ROW_SPACING
        offset: float = offsets[column]
        if group.flanks_road:
            side_index, row_index = divmod(index, -(-group.count // 2))
            distance = first_distance + row_index
            offset = (-1, 1)[side_index] * (max(blocking_offsets) + 1)
        combatant = CombatantSetup(
            id=first_id + index,
            name=enemy.name,
            side=row.name,
            speed=speed if group.vehicle else 0,
            position=distance if approach.ahead else car_position - distance,
            offset=offset,
            direction=-1 if approach.ahead else 1,
            cover_modifier=group.target_modifier,
            tactic=group.tactic,
        )
        combatants.append(_equip_combatant(combatant, enemies, enemy))
    return combatants


def separate_enemies(
    enemies: Sequence[CombatantSetup], occupied_positions: Sequence[float]
) -> list[CombatantSetup]:
    """Shift `enemies` away from their target until they clear `occupied_positions`."""
    sign = 1 if any(enemy.direction < 0 for enemy in enemies) else -1
    shift = next(
        sign * inches
        for inches in count()
        if all(
            abs((enemy.position or 0) + sign * inches - position) >= _ROW_SPACING
            for enemy in enemies
            for position in occupied_positions
        )
    )
    return [replace(enemy, position=(enemy.position or 0) + shift) for enemy in enemies]


def add_encounter_terrain(
    db: Database, stage_id: StageId, car: int, setup: FightSetup
) -> FightSetup:
    """Return setup with the roadside of the encounter of `car`, and its barrier counters.

    The counters are obstacles, in rows across the road that end 1" in front of the enemies.
    """
    if (enemies := get_enemies(db, stage_id, car)) is None:
        return setup
    result: StageResult = get_stage_state(db, stage_id).result
    group, offsets = enemies.group, _list_blocking_offsets(result)
    approach = _get_approach(db, result.encounters[car].row, group)
    distance = _compute_centre_distance(db, approach, group)
    obstacles = (
        (distance - 1 - index // len(offsets), offsets[index % len(offsets)])
        for index in range(enemies.barrier_count)
    )
    conditions = setup.conditions
    if (roadside := Roadside(group.roadside)) is not Roadside.OPEN:
        conditions = replace(conditions, roadside=roadside, wall_dp=group.wall_dp)
    return replace(setup, conditions=conditions, obstacles=(*setup.obstacles, *obstacles))


def _get_approach(db: Database, row: EncounterRow, group: EnemyGroup) -> Approach:
    return row.approach or Approach(get_rally_rules(db).fight.start_gap, not group.vehicle)


def _compute_centre_distance(db: Database, approach: Approach, group: EnemyGroup) -> float:
    """Return the distance between centres that leaves `approach.inches` between nearest edges."""
    car_length = get_active_rules(db, CombatRules).road.vehicle_length
    return approach.inches + (car_length + (car_length if group.vehicle else SQUARE)) / 2


def _list_blocking_offsets(result: StageResult) -> list[float]:
    """Return offsets across the lanes that leave no gap for a car, from the middle outwards."""
    lane_count = (result.conditions and result.conditions.road.lanes) or OFF_ROAD_LANE_COUNT
    first_index = -2 * ((lane_count - 1) // 2)
    return sorted((i / 2 for i in range(first_index, first_index + 2 * lane_count - 1)), key=abs)


def _equip_combatant(
    combatant: CombatantSetup, enemies: EncounterEnemies, enemy: Enemy
) -> CombatantSetup:
    catalog, person = enemies.catalog, _build_person(enemies, enemy)
    if enemy.error:
        raise ValidationError(f"{enemy.name} has no vehicle. {enemy.error}")
    if enemy.design is None:
        sheet = _build_tripod_sheet(catalog, enemy.tripod_id) if enemy.tripod_id else Design()
        return replace(combatant, kind=None, sheet=sheet, crew=(person,))
    return apply_design(combatant, catalog, enemy.design, person)


def _build_person(enemies: EncounterEnemies, enemy: Enemy) -> PersonSetup:
    levels = enemies.group.skills
    entries = {id_: get_entry(enemies.catalog.accessories, id_) for id_ in enemy.gear}

    def iter_ids(effect: Effect) -> Iterator[str]:
        for accessory_id, quantity in enemy.gear.items():
            yield from [accessory_id] * quantity * (entries[accessory_id].effect is effect)

    return PersonSetup(
        name=enemy.name,
        role=Role.PASSENGER,
        driving=levels.get(skills.DRIVER, levels.get(skills.CYCLIST)),
        gunner=levels.get(skills.GUNNER),
        handgunner=levels.get(skills.HANDGUNNER),
        paramedic=levels.get(skills.PARAMEDIC),
        armor_dp=max((entry.dp for entry in entries.values()), default=0),
        gear=tuple(
            entry.effect
            for entry in entries.values()
            if entry.effect and entry.effect not in (Effect.HAND_WEAPON, Effect.GRENADE)
        ),
        hand_weapons=tuple(iter_ids(Effect.HAND_WEAPON)),
        grenades=tuple(get_grenade_type(id_) for id_ in iter_ids(Effect.GRENADE)),
    )


def _build_tripod_sheet(catalog: Catalog, weapon_id: str) -> Design:
    name = get_entry(catalog.weapons, weapon_id).name
    return Design(parts=(build_standalone_weapon(catalog, name, weapon_id),))
