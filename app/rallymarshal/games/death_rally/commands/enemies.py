"""An encounter's enemies: generated from the campaign's seed, and changed by the referee."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle
from string import ascii_uppercase

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.rules import seeds
from rallymarshal.campaign.rules.versions import ensure_active_version, load_stored_rules
from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.campaign.stages.state import StageState, get_stage_state
from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.catalog.entries import BodyKind
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.design.validation import validate_design
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import StageId
from rallymarshal.core.money import format_money
from rallymarshal.games.death_rally.commands import designs
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.encounter_tables import EnemyGroup
from rallymarshal.games.death_rally.rules.enemy_changes import EnemyChanges, find_enemy_group
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Answer, AnswerSource, CampaignInfo, Stage
lazy from rallymarshal.car_wars.design.generation_request import GenerationRequest
lazy from rallymarshal.car_wars.design.generator import generate_design


class Enemy(Struct, frozen=True):
    """A vehicle with its occupants, or one person on foot."""

    number: int
    name: str
    gear: Mapping[str, int]
    """What each person carries: counts by accessory id."""
    tripod_id: str = ""
    design: VehicleDesign | None = None
    cost: int = 0
    error: str = ""
    """Why a vehicle has no design."""


class EncounterEnemies(Struct, frozen=True):
    group: EnemyGroup
    catalog: Catalog
    members: Sequence[Enemy]
    barrier_count: int

    @property
    def total_cost(self) -> int:
        return sum(enemy.cost for enemy in self.members)


class EnemyQuote(Struct, frozen=True):
    """The price of one enemy's design, against the budget of its encounter."""

    budget: int
    cost: int
    other_cost: int | None
    """The cost of the other enemies' vehicles. None if each enemy has its own budget."""
    violations: Sequence[str]

    @property
    def remaining_budget(self) -> int:
        return self.budget - self.cost - (self.other_cost or 0)


@cached_query
def get_enemies(db: Database, stage_id: StageId, car: int) -> EncounterEnemies | None:
    """Return the enemies of the encounter of `car`, or None if it has none. They are secret."""
    stage_state = get_stage_state(db, stage_id)
    if (group := find_group(db, stage_state, car)) is None:
        return None
    changes, kit = _get_changes(stage_state, car), stage_state.result.encounters[car].kit
    catalog = (
        load_stored_rules(db, Catalog, changes.catalog_version_id)
        if changes.catalog_version_id
        else designs.get_catalog(db)
    )
    gear = [Counter(group.gear) for _ in range(group.count)]
    carriers = cycle(gear)
    for kit_name, accessory_id in group.kit.items():
        for _ in range(kit.get(kit_name, 0)):
            next(carriers)[accessory_id] += 1
    # Spreading the tripods evenly puts one on each side of the road.
    tripod_ids = {
        index * group.count // len(group.tripods): weapon_id
        for index, weapon_id in enumerate(group.tripods)
    }
    members = []
    for number in range(1, group.count + 1):
        # A letter, since the tracker gives each combatant a different number.
        suffix = ascii_uppercase[number - 1] if group.count <= len(ascii_uppercase) else number
        name = f"{group.name} {suffix}" if group.count > 1 else group.name
        enemy = Enemy(number, name, dict(+gear[number - 1]), tripod_ids.get(number - 1, ""))
        if group.vehicle:
            design = changes.designs.get(number) or _generate_vehicle(
                db, stage_state, catalog, group, (car, number), changes.reroll_counts.get(number, 0)
            )
            enemy = _assign_design(enemy, catalog, design)
        members.append(enemy)
    return EncounterEnemies(group, catalog, members, kit.get(group.barrier_kit, 0))


def describe_gear(catalog: Catalog, enemy: Enemy) -> str:
    """Return a list such as `Body armor, 2 × VLAW`. An id that catalog lacks is shown as it is."""
    entries = catalog.accessories | catalog.weapons
    names = {
        id_: entries[id_].name if id_ in entries else id_ for id_ in (*enemy.gear, enemy.tripod_id)
    }
    texts = [f"{count} × " * (count > 1) + names[id_] for id_, count in enemy.gear.items()]
    tripods = [f"{names[enemy.tripod_id]} on a tripod"] * bool(enemy.tripod_id)
    return ", ".join(tripods + texts) or "Unarmed"


def reroll_enemies(db: Database, *, stage_id: StageId, car: int, number: int | None = None) -> None:
    """Generate a new vehicle for enemy `number`, or for every enemy if it is None."""
    group = _require_vehicle_group(db, stage_id, car, number)
    changes = _get_changes(get_stage_state(db, stage_id), car)
    numbers = range(1, group.count + 1) if number is None else (number,)
    reroll_counts = {n: changes.reroll_counts.get(n, 0) + 1 for n in numbers}
    changes = replace(
        changes,
        reroll_counts=changes.reroll_counts | reroll_counts,
        designs={n: design for n, design in changes.designs.items() if n not in numbers},
    )
    _store_changes(db, stage_id, car, changes)


def set_enemy_design(
    db: Database,
    *,
    stage_id: StageId,
    car: int,
    number: int,
    design: VehicleDesign,
    override: str = "",
) -> None:
    """Give enemy `number` that design. An illegal or over-budget one requires `override`."""
    if violations := quote_enemy_design(db, stage_id, car, number, design).violations:
        log.require_override(db, " ".join(violations), override)
    changes = _get_changes(get_stage_state(db, stage_id), car)
    _store_changes(db, stage_id, car, replace(changes, designs=changes.designs | {number: design}))


def quote_enemy_design(
    db: Database, stage_id: StageId, car: int, number: int, design: VehicleDesign
) -> EnemyQuote:
    """Raise ValidationError if enemy `number` no longer exists, or can't take `design`."""
    group = _require_vehicle_group(db, stage_id, car, number)
    enemies = get_enemies(db, stage_id, car)
    assert enemies is not None
    catalog = enemies.catalog
    if get_entry(catalog.bodies, design.body_id).kind is BodyKind.SIDECAR or not design.plant_id:
        raise ValidationError("An enemy's vehicle needs a power plant, and can't be a sidecar.")
    cost = compute_stats(catalog, design).total_cost
    other_cost = None
    if group.is_budget_shared and group.count > 1:
        other_cost = enemies.total_cost - enemies.members[number - 1].cost
    violations = validate_design(catalog, design)
    if (total := cost + (other_cost or 0)) > group.budget:
        violations.append(
            f"{format_money(total)} is over the encounter's budget of {format_money(group.budget)}."
        )
    return EnemyQuote(group.budget, cost, other_cost, violations)


def pin_revealed_enemies(db: Database, stage_id: StageId) -> None:
    """Store the active catalog's version for each revealed encounter with enemy vehicles."""
    stage_state = get_stage_state(db, stage_id)
    result: StageResult = stage_state.result
    for car, encounter in () if stage_state.closed else result.encounters.items():
        group = find_group(db, stage_state, car) if encounter.revealed else None
        changes = _get_changes(stage_state, car)
        if group and group.vehicle and changes.catalog_version_id is None:
            key = answer_keys.get_enemies_key(car, encounter.row.name)
            changes = replace(changes, catalog_version_id=ensure_active_version(db, Catalog))
            value = msgspec.to_builtins(changes, str_keys=True)
            if answer := stage_state.answers.get(key):
                db.update_row(answer, value=value)
            else:
                db.insert_row(
                    Answer(stage_id=stage_id, key=key, value=value, source=AnswerSource.DERIVED)
                )


def find_group(db: Database, stage_state: StageState, car: int) -> EnemyGroup | None:
    encounter = stage_state.result.encounters.get(car)
    rules = load_stored_rules(db, Rules, stage_state.stage.rules_id)
    return find_enemy_group(rules, encounter.row) if encounter else None


def _get_key(stage_state: StageState, car: int) -> str:
    return answer_keys.get_enemies_key(car, stage_state.result.encounters[car].row.name)


def _get_changes(stage_state: StageState, car: int) -> EnemyChanges:
    answer = stage_state.answers.get(_get_key(stage_state, car))
    return msgspec.convert(answer.value if answer else {}, EnemyChanges, str_keys=True)


def _store_changes(db: Database, stage_id: StageId, car: int, changes: EnemyChanges) -> None:
    key = _get_key(get_stage_state(db, stage_id), car)
    submit_answers(db, stage_id=stage_id, values={key: changes})


def _require_vehicle_group(
    db: Database, stage_id: StageId, car: int, number: int | None
) -> EnemyGroup:
    is_stage_stored = db.count_rows(Stage.Filter(id=stage_id))  # A designer draft outlives an undo.
    group = find_group(db, get_stage_state(db, stage_id), car) if is_stage_stored else None
    if group is None or not group.vehicle:
        raise ValidationError("That car has no encounter with enemy vehicles.")
    if number is not None and not 1 <= number <= group.count:
        raise ValidationError(f"There is no enemy {number}: the encounter has {group.count}.")
    return group


def _assign_design(enemy: Enemy, catalog: Catalog, design: VehicleDesign | str) -> Enemy:
    if isinstance(design, str):
        return replace(enemy, error=design)
    try:
        return replace(enemy, design=design, cost=compute_stats(catalog, design).total_cost)
    except ValidationError as error:  # A house rule removed a part of a stored design.
        return replace(enemy, error=str(error))


def _generate_vehicle(
    db: Database,
    stage_state: StageState,
    catalog: Catalog,
    group: EnemyGroup,
    car_and_number: tuple[int, int],
    reroll_count: int,
) -> VehicleDesign | str:
    """Return the design, or an error message. It stays cached when other answers change."""
    stage = stage_state.stage
    request = GenerationRequest(
        budget=group.budget // group.count if group.is_budget_shared else group.budget,
        kind=VehicleKind(group.vehicle) if group.vehicle else None,
        required_parts=group.required_parts,
        crew_count=group.crew,
        fills_with_passengers=group.fills_with_passengers,
    )

    def generate_vehicle() -> VehicleDesign | str:
        rng = seeds.create_stage_rng(db, stage, "enemy", *car_and_number, reroll_count)
        try:
            return generate_design(catalog, request, rng)
        except ValidationError as error:
            return str(error)

    seed = db.get_row(CampaignInfo, 1).seed
    inputs = seed, stage.event_id, stage.number, reroll_count, request, catalog
    return db.cache.get_if_same_inputs(
        (_generate_vehicle, car_and_number), inputs, generate_vehicle
    )
