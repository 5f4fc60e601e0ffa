"""Commands that start a tracked fight, from a rally stage or as a duel."""

from collections.abc import Sequence

from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages import commands as stage_commands
from rallymarshal.campaign.stages.state import get_stage_state, load_stage_input
from rallymarshal.car_wars.combat.enums import Role
from rallymarshal.car_wars.combat.setup import CombatantSetup, Conditions, FightSetup
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.core.text import clean_name, join_names
from rallymarshal.games.death_rally.commands import crew_damage, fights
from rallymarshal.games.death_rally.commands.enemies import get_enemies, pin_revealed_enemies
from rallymarshal.games.death_rally.commands.enemy_combatants import (
    OFF_ROAD_LANE_COUNT,
    add_encounter_terrain,
    list_enemy_combatants,
    separate_enemies,
)
from rallymarshal.games.death_rally.commands.tracked_fights import (
    combatants,
    joining,
    play,
    queries,
    results,
    rolls,
)
from rallymarshal.games.death_rally.commands.tracked_fights.combatants import FightEntry
from rallymarshal.games.death_rally.rules import answer_keys, hazards
from rallymarshal.games.death_rally.rules import result as rally_result
from rallymarshal.games.death_rally.rules.fight_game import CAR_WARS_FIGHT, FightLink, FightTerms
from rallymarshal.games.death_rally.rules.result import Fate, FightState, StageResult
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal.games.death_rally.rules.tracked_results import TrackedResult
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import pack_value
from rallymarshal.storage.rows import Event, Stage, Vehicle

MAX_DUEL_ENTRIES = 30
_DEFAULT_CONDITIONS = Conditions()


def start_tracked_fight(
    db: Database, *, stage_id: StageId, fight_id: str, roll_dice: bool = False
) -> EventId:
    """Return the event of the stage's fight with fight_id, creating it unless it exists.

    An encounter that has enemies but no fight card takes the solo fight id of its car. Open rolls
    of the fight's cars, such as a limpet mine's, are rolled. If roll_dice, so are the reflexes.
    """
    if tracked := fights.get_tracked_results(db, stage_id).get(fight_id):
        return tracked.event_id
    card = _require_playable_card(db, stage_id, fight_id)
    log.set_undo_label(db, "Track a fight")
    stage_commands.answer_open_questions(
        db,
        stage_id=stage_id,
        choose=lambda _, question: (
            stage_commands.ROLL
            if question.entrant in card.fight.cars and question.answer_type.rollable
            else None
        ),
    )
    terms = build_fight_terms(db, stage_id, fight_id)
    event_id = _create_fight_event(db, terms, "Fight")
    results.store_summary(db, FightLink(stage_id, fight_id), TrackedResult(event_id), {})
    pin_revealed_enemies(db, stage_id)
    rolls.roll_automatic_dice(db, event_id)
    if roll_dice:
        play.roll_fight_dice(db, event_id=event_id)
    return event_id


def start_duel(
    db: Database,
    *,
    entries: Sequence[FightEntry],
    conditions: Conditions = _DEFAULT_CONDITIONS,
    name: str = "",
    roll_dice: bool = False,
) -> EventId:
    """Start a fight that belongs to no rally, and changes no garage. The first entry leads."""
    if not 2 <= len(entries) <= MAX_DUEL_ENTRIES:
        raise ValidationError(
            f"A duel takes 2 to {MAX_DUEL_ENTRIES} vehicles; this has {len(entries)}."
        )
    lineup: list[CombatantSetup] = []
    for index, entry in enumerate(entries):
        lineup.append(
            replace(combatants.build_entry_combatant(db, entry, lineup), start_rank=index)
        )
    if len({combatant.side for combatant in lineup}) < 2:
        raise ValidationError("A duel needs at least two sides.")
    event_id = _create_fight_event(
        db, FightTerms(FightSetup(tuple(lineup), conditions)), "Duel", name
    )
    if roll_dice:
        play.roll_fight_dice(db, event_id=event_id)
    return event_id


def build_fight_terms(db: Database, stage_id: StageId, fight_id: str) -> FightTerms:
    """Return the fight as it would start now. It stores nothing, so fight odds can use it too."""
    stage = db.get_row(Stage, stage_id)
    card, stage_input = require_card(db, stage_id, fight_id), load_stage_input(db, stage)
    result: StageResult = get_stage_state(db, stage_id).result
    wrecked_cars = {
        car
        for other in _list_earlier_cards(result, fight_id)
        for car, outcome in other.outcomes.items()
        if outcome.wrecked
    }
    cars = [car for car in card.fight.cars if car not in wrecked_cars and car in result.speeds]
    is_one_team = len({stage_input.setup.cars[car].team for car in cars}) == 1
    entrant_infos, road = (
        entrants.get_entrant_infos(db, stage.event_id),
        get_active_rules(db, CombatRules).road,
    )
    lineup: list[CombatantSetup] = []
    for index, car in enumerate(cars):
        combatant = _build_car_combatant(db, stage_id, stage_input, car)
        combatant = combatants.assign_identity(combatant, lineup)
        is_level = index > 0 and result.starts[car] == result.starts[cars[index - 1]]
        lineup.append(
            replace(
                combatant,
                side=combatant.name if is_one_team and not card.encounters else combatant.side,
                start_rank=lineup[-1].start_rank if is_level else index,
            )
        )
    encounters = {}
    positions = [-index * (road.starting_gap + road.vehicle_length) for index in range(len(cars))]
    for car in (car for car in card.encounters if car in cars):
        position = positions[cars.index(car)]
        enemies = list_enemy_combatants(db, stage_id, car, first_id=1, car_position=position)
        for enemy in separate_enemies(enemies, positions):
            positions.append(enemy.position or 0)
            lineup.append(combatants.assign_identity(enemy, lineup))
            encounters[lineup[-1].id] = car
    if not cars:
        raise ValidationError("No car in that fight can still drive.")
    assert result.conditions is not None
    setup = FightSetup(tuple(lineup), build_conditions(result.conditions))
    for car in dict.fromkeys(encounters.values()):
        setup = add_encounter_terrain(db, stage_id, car, setup)
    return FightTerms(
        setup,
        FightLink(stage_id, fight_id),
        {number: entrant_infos[car] for number, car in enumerate(cars, 1)},
        encounters,
        result.conditions.road.name,
        result.conditions.weather.name,
    )


def build_joining_car(
    db: Database, event_id: EventId, entrant_id: int, speed: float | None = None, side: str = ""
) -> CombatantSetup:
    """Return the setup for the `Join` action of a car that `joining.list_joinable_cars` lists.

    speed defaults to the car's declared speed, and side to its team.
    """
    live = queries.get_live_fight(db, event_id)
    joining.require_joinable_car(db, live, entrant_id)
    assert live.terms.link is not None
    stage = db.get_row(Stage, live.terms.link.stage_id)
    setup = _build_car_combatant(db, stage.id, load_stage_input(db, stage), entrant_id)
    setup = replace(
        setup,
        speed=setup.speed if speed is None else speed,
        side=side or setup.side,
        entrant_id=entrant_id,
    )
    return combatants.assign_identity(setup, [c.setup for c in live.fight.combatants.values()])


def _create_fight_event(db: Database, terms: FightTerms, kind: str, name: str = "") -> EventId:
    names = dict.fromkeys(
        c.side if c.id in terms.encounters else c.name for c in terms.setup.combatants
    )
    name = clean_name(name, "duel") if name else f"{kind} of {join_names(names)}"
    event = db.insert_row(Event(game=CAR_WARS_FIGHT.id, name=name, terms=pack_value(terms)))
    log.write_log_entry(db, f"Start: {name}", event_id=event.id, public=True)
    stage_commands.open_stage(db, event_id=event.id)
    return event.id


def require_card(db: Database, stage_id: StageId, fight_id: str) -> FightState:
    result = get_stage_state(db, stage_id).result
    if isinstance(result, StageResult):
        for card in result.fights:
            if card.fight.id == fight_id and not card.fight.peaceful:
                return card
        for car, encounter in result.encounters.items():
            is_solo = encounter.fight is None and answer_keys.get_solo_fight_id(car) == fight_id
            if is_solo and get_enemies(db, stage_id, car):
                fight = rally_result.Fight(fight_id, (car,))
                return FightState(fight, encounters=(car,), done=encounter.ending is not None)
    raise ValidationError("That fight is no longer planned.")


def _list_earlier_cards(result: StageResult, fight_id: str) -> Sequence[FightState]:
    fight_ids = [card.fight.id for card in result.fights]
    return result.fights[: fight_ids.index(fight_id)] if fight_id in fight_ids else ()


def _require_playable_card(db: Database, stage_id: StageId, fight_id: str) -> FightState:
    card = require_card(db, stage_id, fight_id)
    if card.done:
        raise ValidationError("That fight already has a result. Clear the result to track it.")
    for tracked in fights.get_tracked_results(db, stage_id).values():
        for info in queries.get_live_fight(db, tracked.event_id).cars.values():
            if info.id in card.fight.cars and not tracked.is_finished:
                raise ValidationError(f"{info.name} is still in another fight. Finish that first.")
    return card


def _build_car_combatant(
    db: Database, stage_id: StageId, stage_input: RallyStageInput, entrant_id: int
) -> CombatantSetup:
    result: StageResult = get_stage_state(db, stage_id).result
    car, conditions = stage_input.setup.cars[entrant_id], result.conditions
    assert conditions is not None
    crew = {
        role: member
        for role, member in ((Role.DRIVER, car.driver), (Role.GUNNER, car.gunner))
        if member and not result.fates.get(member, Fate.UNHURT).is_fatal
    }
    suits = crew_damage.get_suits(db, crew.values())
    for member, suit in list(suits.items()):  # A stage's suit hits are posted only as it closes.
        dp = suit.dp - sum(d.suit_hits.get(member, 0) for d in result.list_damage(entrant_id))
        if dp > 0:
            suits[member] = replace(suit, dp=dp)
        else:
            del suits[member]
    vehicle = db.get_row(Vehicle, car.vehicle)
    vehicle = replace(vehicle, hc_off_road=result.off_road_hcs.get(entrant_id, vehicle.hc_off_road))
    combatant = combatants.build_vehicle_combatant(db, vehicle, crew, stage_input.balances, suits)
    typed_wounds = {
        person.name: combatant.losses.get(person.name, 0) + 1
        for person, member in zip(combatant.crew, crew.values(), strict=True)
        if result.fates.get(member) is Fate.INJURED and member not in result.fight_wounded
    }
    return replace(
        combatant,
        speed=result.speeds[entrant_id],
        tactic=combatants.get_style_tactic(db, car.style),
        losses=combatant.losses | typed_wounds,
        weather_relief=hazards.compute_snow_relief(
            stage_input.rules, car, conditions, conditions.weather.d
        ),
    )


def build_conditions(conditions: rally_result.Conditions) -> Conditions:
    road = conditions.road
    return Conditions(
        features=("night",) * conditions.night
        + ("bad_road",) * (road.debris and not road.off_road),
        weather_difficulty=conditions.weather.d,
        visibility=conditions.weather.visibility,
        lanes=road.lanes or OFF_ROAD_LANE_COUNT,
        is_off_road=road.off_road,
        has_debris=road.debris,
    )
