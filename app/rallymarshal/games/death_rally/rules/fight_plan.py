"""Which fights a stage has: the frozen plan, its encounters, and the fights that lapse."""

from collections.abc import Sequence

from rallymarshal.core.answer_types import StructAnswer
from rallymarshal.core.rule_context import CLOSE, Audience, RuleContext
from rallymarshal.core.text import join_names
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.overtakes import FightPlan
from rallymarshal.games.death_rally.rules.result import Fight, FightState
from rallymarshal.games.death_rally.rules.setup import RallyStageInput

_PLAN_TYPE = StructAnswer(tuple[Fight, ...], lambda _: "changed")


def join_car_names(stage_input: RallyStageInput, cars: Sequence[int]) -> str:
    return join_names(stage_input.entrants[car].name for car in cars)


def freeze_fight_plan(
    stage_input: RallyStageInput,
    computed_plan: FightPlan,
    context: RuleContext,
    *,
    has_occurred: bool,
) -> FightPlan:
    """Return `computed_plan`, or the stored plan once a fight is played or the plan edited."""
    plan = context.freeze_value(
        answer_keys.PLAN,
        _PLAN_TYPE,
        "Fight plan",
        computed_plan,
        has_occurred=has_occurred,
        audience=Audience.PLAYERS,
    )
    stored_lineups, computed_lineups = (
        {frozenset(f.cars): f.cars for f in fights} for fights in (plan, computed_plan)
    )
    missed_fights = [
        f for f in computed_plan if not f.peaceful and frozenset(f.cars) not in stored_lineups
    ]
    context.conflicts += [
        f"{join_car_names(stage_input, f.cars)} would have fought" for f in missed_fights
    ]
    if missed_fights:
        context.notices.append("To play that, alter the plan (A) and plan again from the times.")
    context.conflicts += [
        f"{join_car_names(stage_input, f.cars)} would not have met like this"
        for f in plan
        if not f.peaceful and frozenset(f.cars) not in computed_lineups
    ]
    return plan


def join_encounters(plan: FightPlan, attacked_cars: Sequence[int]) -> list[FightState]:
    """Attach each encounter to its car's first fight, or create a solo fight for it."""
    first_fight_ids = {car: f.id for f in reversed(plan) if not f.peaceful for car in f.cars}
    cards = [
        FightState(
            fight,
            encounters=tuple(car for car in attacked_cars if first_fight_ids.get(car) == fight.id),
        )
        for fight in plan
    ]
    solo_cars = [car for car in attacked_cars if car not in first_fight_ids]
    return cards + [
        FightState(Fight(answer_keys.get_solo_fight_id(car), (car,)), encounters=(car,))
        for car in solo_cars
    ]


def is_fight_lapsed(
    stage_input: RallyStageInput,
    card: FightState,
    wrecked_cars: frozenset[int],
    context: RuleContext,
) -> bool:
    """Return whether the fight is skipped: it has no results, and no opponents or stage left.

    `wrecked_cars` were wrecked in earlier fights.
    """
    fight = card.fight
    if (
        fight.peaceful
        or card.encounters
        or context.has_answer_with_prefix(answer_keys.get_result_key(fight.id, ""))
    ):
        return False
    lacks_opponents = (
        not wrecked_cars.isdisjoint(fight.cars) and len(set(fight.cars) - wrecked_cars) < 2
    )
    if context.has_answer(CLOSE) and not lacks_opponents:
        context.conflicts.append(f"{join_car_names(stage_input, fight.cars)} would have fought")
    return lacks_opponents or context.has_answer(CLOSE)
