"""Evaluates a stage's encounters and fights in order of play."""

from collections.abc import Collection

from msgspec.structs import replace

from rallymarshal.core.ids import CharacterId
from rallymarshal.core.rule_context import CLOSE, RuleContext
from rallymarshal.games.death_rally.rules import (
    answer_keys,
    encounter_play,
    encounters,
    fight_plan,
    fights,
    overtakes,
)
from rallymarshal.games.death_rally.rules.encounter_tables import EncounterRow
from rallymarshal.games.death_rally.rules.enemy_changes import request_enemy_changes
from rallymarshal.games.death_rally.rules.fight_reports import format_fight_report
from rallymarshal.games.death_rally.rules.result import (
    Encounter,
    Fate,
    FightState,
    StageResult,
    Step,
)
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal.games.death_rally.rules.tracked_results import TrackedResultCollector


def evaluate_fight_sequence(
    stage_input: RallyStageInput,
    result: StageResult,
    withdrawn: Collection[int],
    context: RuleContext,
) -> StageResult:
    """Return `result` with its encounters, passes, fights and fates.

    Fights don't depend on encounter checks being answered, because the public view has no checks.
    """
    rules, cars = stage_input.rules, stage_input.setup.cars
    has_results = context.has_answer(CLOSE) or context.has_answer_with_prefix(
        answer_keys.RESULT_PREFIX
    )
    running_cars = [
        c for c, hazard in result.hazards.items() if hazard.drivable and c not in withdrawn
    ]

    context.step = Step.ENCOUNTERS
    checks, rolled_names = encounters.request_encounter_checks(
        stage_input, [cars[c] for c in running_cars], result.starts, context
    )
    rows = encounters.resolve_encounters(
        stage_input,
        [cars[c] for c in result.speeds],
        rolled_names,
        context,
        has_occurred=has_results and not context.open_questions,
    )
    kits = {
        car: encounter_play.request_kit(stage_input, car, row, context) for car, row in rows.items()
    }
    for car, row in rows.items():
        request_enemy_changes(rules, car, row, context)

    context.step = Step.FIGHTS
    projected = {
        car: overtakes.compute_projected_total(
            rules, result.starts[car], result.etas[car], result.hazards[car].delay
        )
        for car in running_cars
    }
    passes = overtakes.find_passes(result.starts, result.speeds, projected)
    computed_plan = overtakes.plan_fights(
        rules, passes, running_cars, {c: cars[c].team for c in running_cars}
    )
    plan = fight_plan.freeze_fight_plan(
        stage_input, computed_plan, context, has_occurred=has_results
    )
    cards = fight_plan.join_encounters(plan, [car for car, row in rows.items() if row.fight])
    car_encounters = {
        car: replace(_build_encounter(stage_input, result, car, row, cards, context), kit=kits[car])
        for car, row in rows.items()
    }
    result = replace(result, checks=checks, projected=projected, passes=tuple(passes))
    return _evaluate_fights(stage_input, result, car_encounters, cards, context)


def freeze_void_stage(stage_input: RallyStageInput, context: RuleContext) -> None:
    """Freeze empty encounters and fights, so a correction that starts cars adds neither."""
    is_closing = context.has_answer(CLOSE)
    encounters.resolve_encounters(stage_input, (), {}, context, has_occurred=is_closing)
    fight_plan.freeze_fight_plan(stage_input, (), context, has_occurred=is_closing)


def _build_encounter(
    stage_input: RallyStageInput,
    result: StageResult,
    car: int,
    row: EncounterRow,
    cards: list[FightState],
    context: RuleContext,
) -> Encounter:
    """Build the encounter. Any answer about its outcome, or closing the stage, reveals it."""
    card = next((card for card in cards if car in card.encounters), None)
    has_started = (
        context.has_answer(CLOSE)
        or context.has_answer(answer_keys.get_ending_key(car))
        or context.has_answer_with_prefix(answer_keys.get_tally_prefix(car))
        or context.has_answer(answer_keys.get_tracked_key(answer_keys.get_solo_fight_id(car)))
    )
    if card:
        has_road_sections = card.is_encounter_alone and context.has_answer_with_prefix(
            answer_keys.get_road_section_key(card.fight.id, "")
        )
        has_started = (
            has_started
            or has_road_sections
            or context.has_answer_with_prefix(answer_keys.get_result_key(card.fight.id, ""))
        )
    start = encounter_play.describe_approach(
        stage_input, result, car, row, card.fight.cars if card else ()
    )
    encounter = encounters.reveal_encounter(stage_input, car, row, context, has_started=has_started)
    return replace(encounter, start=start, fight=card.fight.id if card else None)


def _report_fight(
    stage_input: RallyStageInput,
    card: FightState,
    car_encounters: dict[int, Encounter],
    context: RuleContext,
) -> None:
    if not card.done:
        return
    text = format_fight_report(stage_input, card, car_encounters, context)
    context.add_message(text, public=True, headline=True)
    if not context.has_answer(CLOSE):
        context.notices += [
            f"{stage_input.entrants[car].name} is wrecked, and no car has the kill."
            for car in fights.list_uncredited_wrecks(card, context)
        ]


def _evaluate_fights(
    stage_input: RallyStageInput,
    result: StageResult,
    car_encounters: dict[int, Encounter],
    cards: list[FightState],
    context: RuleContext,
) -> StageResult:
    mined_cars = [car for car, encounter in car_encounters.items() if encounter.row.blast]

    def detonate_mines(cars: Collection[int]) -> None:
        for car in [car for car in mined_cars if car in cars]:
            mined_cars.remove(car)
            car_encounters[car] = encounter_play.request_blast(
                stage_input, car, car_encounters[car], result.list_hits(car), context
            )

    tracked = TrackedResultCollector(stage_input, context)
    for car in [car for car, encounter in car_encounters.items() if encounter.fight is None]:
        tracked.request_result(answer_keys.get_solo_fight_id(car), (car,))
        car_encounters[car] = encounter_play.request_ending(
            stage_input, car, car_encounters[car], None, context
        )
    evaluated_cards, deaths, wrecked = [], dict[CharacterId, Fate](), frozenset[int]()
    for card in cards:
        if fight_plan.is_fight_lapsed(stage_input, card, wrecked, context):
            card = FightState(replace(card.fight, peaceful=True), lapsed=True)
        if not card.fight.peaceful:
            detonate_mines(card.fight.cars)
            enemies = [car_encounters[car] for car in card.encounters]
            tracked_result = tracked.request_result(card.fight.id, card.fight.cars)
            if tracked_result and tracked_result.joined_cars:
                cars = tuple(dict.fromkeys(card.fight.cars + tracked_result.joined_cars))
                card = replace(card, fight=replace(card.fight, cars=cars))
            card, dice_deaths = fights.request_fight_results(
                stage_input, card, wrecked, context, enemies, tracked_result
            )
            deaths |= dice_deaths
            wrecked |= {car for car, outcome in card.outcomes.items() if outcome.wrecked}
            is_by_dice = (
                context.questions[answer_keys.get_done_key(card.fight.id)].value == fights.BY_DICE
            )
            if stage_input.setup.is_legacy:  # Its endings follow, in messages of their own.
                _report_fight(stage_input, card, car_encounters, context)
            for car in card.encounters:
                car_encounters[car] = encounter_play.request_ending(
                    stage_input, car, car_encounters[car], card, context, by_dice=is_by_dice
                )
            if not stage_input.setup.is_legacy:
                _report_fight(stage_input, card, car_encounters, context)
        evaluated_cards.append(card)
    detonate_mines(car_encounters)
    for car, encounter in car_encounters.items():
        if encounter.ending and encounter.ending.kills:
            deaths |= dict.fromkeys(result.crews[car], Fate.COMBAT)
    damage_deaths = {
        character_id: fate
        for causes, fate in ((car_encounters, Fate.COMBAT), (result.hazards, Fate.MUNDANE))
        for cause in causes.values()
        for character_id in (cause.damage.killed if cause.damage else ())
    }
    deaths = tracked.fates | deaths
    result = replace(result, fight_damage=tracked.damage, fight_wounded=tuple(tracked.wounded))
    fates = fights.request_fates(stage_input, list(result.speeds), deaths, damage_deaths, context)
    return replace(result, encounters=car_encounters, fights=tuple(evaluated_cards), fates=fates)
