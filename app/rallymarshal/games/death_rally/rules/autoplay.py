"""Automatic answers, for referee-run teams and for simulated play."""

from math import ceil

from rallymarshal.core.dice import Dice, RandomSource
from rallymarshal.core.rule_context import Question
from rallymarshal.games.death_rally.rules import (
    answer_keys,
    catch_up_speed,
    damage,
    fights,
    hazards,
)
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.road_tables import HazardRow
from rallymarshal.games.death_rally.rules.setup import Car, RallyStageInput
from rallymarshal.games.death_rally.rules.speeds import NO_START

_CANDIDATE_SPEEDS = range(150, 25, -5)
_D6 = Dice(1)


def choose_rally_answer(
    stage_input: RallyStageInput, result: StageResult, question: Question, rng: RandomSource
) -> object | None:
    """Return the automatic answer to `question`, or None to use its roll or default."""
    car = question.entrant
    if car is None:
        is_fight = any(
            question.key == answer_keys.get_done_key(card.fight.id) for card in result.fights
        )
        return fights.BY_DICE if is_fight else None
    row = result.hazards[car].row if car in result.hazards else None
    if (
        row
        and question.key == answer_keys.get_drivable_key(car, row.name)
        and not stage_input.setup.cars[car].design
    ):
        return roll_drivable(row, rng)
    if question.key == answer_keys.get_speed_key(car):
        entry = stage_input.setup.cars[car]
        if entry.is_disabled or damage.is_undrivable(stage_input, entry):
            return NO_START
        return _choose_speed(stage_input, result, entry, rng)
    return None


def roll_drivable(row: HazardRow, rng: RandomSource) -> bool:
    return _D6.roll_total(rng) > row.stops_in_six


def _choose_speed(
    stage_input: RallyStageInput, result: StageResult, car: Car, rng: RandomSource
) -> float:
    """Return the highest speed within a risk limit that is rolled from the car's style.

    `result` contains no speeds before the reveal, so secret speeds can't affect the choice.
    """
    rules, conditions, level = (
        stage_input.rules,
        result.conditions,
        hazards.get_driver_level(stage_input, car),
    )
    assert conditions is not None
    style = rules.styles.get_style(car.style)
    max_modifier = Dice(1, style.max_risk - style.min_risk + 1, style.min_risk - 1).roll_total(rng)

    def compute_modifier(mph: float) -> int:
        return sum(
            term.amount
            for term in hazards.compute_modifier_terms(rules, car, level, mph, conditions)
        )

    free_speed = rules.hazard_roll.free_speed
    mph = next(
        (
            mph
            for mph in _CANDIDATE_SPEEDS
            if mph <= free_speed or compute_modifier(mph) <= max_modifier
        ),
        _CANDIDATE_SPEEDS[-1],
    )
    catch_up = (
        catch_up_speed.find_catch_up(stage_input, result, car.id)
        if car.style and style.chase
        else None
    )
    if (
        catch_up
        and catch_up.mph
        and compute_modifier(ceil(catch_up.mph)) <= max_modifier + style.chase
    ):
        mph = max(mph, ceil(catch_up.mph))
    return min(float(mph), car.top_speed or mph)
