"""Evaluates one stage, from its conditions to its closing postings."""

from msgspec.structs import replace

from rallymarshal.core import ledger
from rallymarshal.core.checkpoints import CheckpointCache
from rallymarshal.core.explanations import Explanation, Unit
from rallymarshal.core.rule_context import RuleContext
from rallymarshal.core.standings import compute_positions
from rallymarshal.core.text import join_names
from rallymarshal.core.times import format_time
from rallymarshal.games.death_rally.rules import (
    answer_keys,
    awards,
    conditions,
    damage,
    fight_sequence,
    fights,
    finish,
    hazards,
    imported_times,
    payments,
    speeds,
)
from rallymarshal.games.death_rally.rules.accounts import get_captive_account, get_wounds_account
from rallymarshal.games.death_rally.rules.result import StageResult, Step
from rallymarshal.games.death_rally.rules.setup import RallyStageInput, TimeAdjustment, Withdrawal

CHECKPOINTS = CheckpointCache[tuple[object, StageResult]]()
"""Each state holds the inputs other than answers, and the result once the hazards are resolved."""


def evaluate_rally_stage(stage_input: RallyStageInput, context: RuleContext) -> StageResult:
    context.locked = context.has_answer(answer_keys.REVEAL)
    result = _create_initial_result(stage_input)
    if context.has_answer(imported_times.KEY):
        return imported_times.evaluate_imported_stage(stage_input, result, context)
    inputs = stage_input, tuple(context.actions), context.notes
    if saved_state := CHECKPOINTS.restore_state(context, lambda state: state[0] == inputs):
        result = saved_state[1]
    else:
        for evaluate_step in (_evaluate_conditions, _evaluate_speeds, _evaluate_hazards):
            result = evaluate_step(stage_input, result, context)
            if context.open_questions:
                return replace(result, step=Step(context.step))
        CHECKPOINTS.save_state((inputs, result), context)
    if result.is_void:
        fight_sequence.freeze_void_stage(stage_input, context)
    else:
        result = fight_sequence.evaluate_fight_sequence(
            stage_input, result, _get_withdrawn_cars(context), context
        )
        result = _evaluate_times(stage_input, result, context)
    open_step = Step(context.open_questions[0].step) if context.open_questions else Step.CLOSE
    if context.request_close(f"Close stage {stage_input.number}"):
        return _close_stage(stage_input, result, context)
    return replace(result, step=open_step)


def _create_initial_result(stage_input: RallyStageInput) -> StageResult:
    setup, previous = stage_input.setup, stage_input.previous
    totals = {car: stage_input.balances.get(ledger.get_time_account(car), 0) for car in setup.cars}
    return StageResult(
        number=stage_input.number,
        stage_count=setup.stage_count,
        name=setup.plan.name,
        completed=previous.completed if previous else 0,
        starts=dict(sorted(totals.items(), key=lambda item: item[1])),
        crews={car.id: car.crew for car in setup.cars.values()},
        people={s: setup.people[s].name for car in setup.cars.values() for s in car.crew},
        last_speeds=previous.last_speeds | previous.speeds if previous else {},
    )


def _get_withdrawn_cars(context: RuleContext) -> set[int]:
    return {action.car for action in context.actions if isinstance(action, Withdrawal)}


def _evaluate_conditions(
    stage_input: RallyStageInput, result: StageResult, context: RuleContext
) -> StageResult:
    context.step = Step.CONDITIONS
    stage_conditions = conditions.request_conditions(
        stage_input.rules, stage_input.setup.plan, context
    )
    if stage_conditions is None or not context.request_confirmation(
        answer_keys.ANNOUNCE, f"Announce {conditions.describe_conditions(stage_conditions)}"
    ):
        return result
    context.add_message(
        f"Stage {stage_input.number}: {conditions.describe_conditions(stage_conditions)}",
        public=True,
    )
    return replace(
        result, conditions=conditions.apply_event_terms(stage_conditions, stage_input.setup)
    )


def _evaluate_speeds(
    stage_input: RallyStageInput, result: StageResult, context: RuleContext
) -> StageResult:
    context.step = Step.SPEEDS
    assert result.conditions is not None
    for car in stage_input.setup.cars.values():
        name = stage_input.entrants[car.id].name
        context.notices += conditions.list_violations(result.conditions, car, name)
        if not context.has_answer_with_prefix(
            answer_keys.get_hazard_key(car.id, "")
        ) and damage.is_undrivable(stage_input, car):
            context.notices.append(f"{name} has lost too many wheels to start.")
        for character_id in car.crew if not context.has_answer(answer_keys.REVEAL) else ():
            if (
                stage_input.balances.get(get_wounds_account(character_id), 0)
                >= stage_input.rules.wounds.knocked_out
            ):
                character_name = stage_input.setup.people[character_id].name
                context.notices.append(
                    f"{character_name} of {name} is knocked out: change seats, or heal."
                )
    car_speeds = speeds.request_speeds(stage_input, result.starts, result.last_speeds, context)
    if car_speeds is None:
        return result
    etas = {
        car: speeds.compute_eta(result.conditions.miles, mph) for car, mph in car_speeds.items()
    }
    non_finisher = (
        speeds.explain_non_finisher_time(stage_input.rules, etas.values()) if etas else None
    )
    return replace(result, revealed=True, speeds=car_speeds, etas=etas, non_finisher=non_finisher)


def _evaluate_hazards(
    stage_input: RallyStageInput, result: StageResult, context: RuleContext
) -> StageResult:
    context.step = Step.HAZARDS
    assert result.conditions is not None
    car_hazards, modifiers, off_road_hcs, withdrawn = {}, {}, {}, _get_withdrawn_cars(context)
    off_road = result.conditions.road.off_road
    for entrant, mph in result.speeds.items():
        car = stage_input.setup.cars[entrant]
        if entrant in withdrawn and not context.has_answer(answer_keys.get_hazard_key(entrant)):
            continue
        if not off_road or car.hc_off_road is not None:
            car = hazards.request_hc(stage_input, car, context, off_road=off_road)
        else:
            car = replace(car, hc_off_road=hazards.request_off_road_hc(stage_input, car, context))
            if car.hc_off_road is not None:
                off_road_hcs[entrant] = car.hc_off_road
        car = hazards.request_penalties(stage_input, car, context)
        modifiers[entrant] = hazards.explain_hazard_modifier(
            stage_input, car, mph, result.conditions
        )
        modifier = modifiers[entrant]
        if hazard := hazards.request_hazard(
            stage_input, car, mph, modifier, context, off_road=off_road
        ):
            car_hazards[entrant] = hazard
    return replace(result, modifiers=modifiers, hazards=car_hazards, off_road_hcs=off_road_hcs)


def _evaluate_times(
    stage_input: RallyStageInput, result: StageResult, context: RuleContext
) -> StageResult:
    context.step = Step.CLOSE
    withdrawn = _get_withdrawn_cars(context)
    result = replace(result, unfinished=finish.get_non_finish_reasons(result, withdrawn))
    result = replace(result, salvage=finish.request_salvage(stage_input, result, context))
    times = finish.compute_stage_times(stage_input, result, context)
    totals = {car: result.starts[car] + time.total for car, time in times.items()}
    for action in context.actions:
        if isinstance(action, TimeAdjustment):
            totals[action.car] += action.tenths
    ranking = compute_positions(
        {car: total for car, total in totals.items() if car not in withdrawn}
    )
    result = replace(result, times=times, totals=totals, positions=ranking)
    result = replace(result, jersey=awards.find_jersey_wearers(stage_input, result))
    result = replace(result, awards=awards.compute_stage_awards(stage_input, result, context))
    return replace(result, payments=payments.compute_stage_payments(stage_input, result, context))


def _close_stage(
    stage_input: RallyStageInput, result: StageResult, context: RuleContext
) -> StageResult:
    for car, time in result.times.items():
        context.add_posting(ledger.get_time_account(car), time.total, time, public=True)
    for action in context.actions:
        if isinstance(action, TimeAdjustment):
            explanation = Explanation(action.reason, unit=Unit.TIME)
            context.add_posting(
                ledger.get_time_account(action.car), action.tenths, explanation, public=True
            )
    for award in (*result.awards, *result.payments):
        if not award.is_immediate:
            context.add_posting(
                award.account, award.amount, award.explanation, public=not award.secret
            )
    for car, encounter in result.encounters.items():
        explanation = stage_input.rules.build_explanation(
            "encounters", f"{encounter.row.name}, stage {result.number}"
        )
        for character_id in (
            result.crews[car] if encounter.ending and encounter.ending.captures else ()
        ):
            context.add_posting(
                get_captive_account(character_id),
                1,
                explanation,
                public=True,
                is_irreversible=True,
            )
    for car in result.jersey:
        context.add_message(
            f"{stage_input.entrants[car].name} takes the Yellow Jersey", public=True
        )
    for character_id, fate in result.fates.items():
        if not fate.is_fatal and character_id in result.fight_wounded:
            continue
        account = (
            ledger.get_dead_account(character_id)
            if fate.is_fatal
            else get_wounds_account(character_id)
        )
        explanation = Explanation(
            f"{fights.FATE_CHOICE.format_value(fate)} in stage {result.number}"
        )
        context.add_posting(account, 1, explanation, public=fate.is_fatal, is_irreversible=True)

    if leaders := [car for car, position in result.positions.items() if position == 1]:
        leader_names = join_names(stage_input.entrants[car].name for car in leaders)
        lead_text = f"{'leads' if len(leaders) == 1 else 'lead'} after stage {result.number}"
        text = f"{leader_names} {lead_text}, on {format_time(result.totals[leaders[0]])}"
    elif result.is_void:
        text = f"Stage {result.number} is void"
    else:
        text = f"Every car has withdrawn, so nobody leads after stage {result.number}"
    context.add_message(text, public=True, headline=True)
    completed = result.completed + (not result.is_void)
    return replace(result, step=Step.CLOSE, closed=True, completed=completed)
