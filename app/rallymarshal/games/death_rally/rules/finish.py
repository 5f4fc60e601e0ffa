"""Stage times for finishers and non-finishers."""

from collections.abc import Callable, Collection, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from rallymarshal.core.answer_types import DurationAnswer, IntegerAnswer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.core.times import MINUTE, SECOND, format_time
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.result import NonFinishReason, StageResult
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal.games.death_rally.rules.tables import Rules

_TIME_TYPE = DurationAnswer()
_MAX_SALVAGE_MINUTES = 24 * 60


def resolve_yields(
    rules: Rules,
    projected: Mapping[int, int],
    yields: Mapping[int, Collection[int]],
    get_name: Callable[[int], str] = str,
) -> dict[int, int]:
    """Return the totals after yields. A yield to a car that isn't in `projected` is ignored.

    `projected` contains only finishers. Raises ValidationError if `yields` has a cycle.
    """
    totals = dict(projected)
    try:
        yield_order = list(TopologicalSorter(yields).static_order()) if yields else []
    except CycleError as error:
        cycle_text = " yields to ".join(map(get_name, reversed(error.args[1])))
        raise ValidationError(f"Yields can't form a cycle: {cycle_text}.") from error
    for car in yield_order:
        for car_ahead in yields.get(car, ()):
            if car in totals and car_ahead in totals:
                totals[car] = max(
                    totals[car], totals[car_ahead] + rules.timing.yield_seconds * SECOND
                )
    return totals


def clamp_non_finisher_time(rules: Rules, base_time: int, finisher_times: Iterable[int]) -> int:
    """Return `base_time`, raised to the slowest of `finisher_times` if the switch is on."""
    return (
        max([base_time, *finisher_times]) if rules.switches.non_finisher_never_faster else base_time
    )


def get_non_finish_reasons(result: StageResult, withdrawn: Collection[int]) -> dict[int, str]:
    reasons = {
        car: NonFinishReason.NO_START.value for car in result.starts if car not in result.speeds
    }
    reasons |= {
        car: NonFinishReason.IMMOBILIZED.value
        for car, hazard in result.hazards.items()
        if not hazard.drivable
    }
    dead = {character_id for character_id, fate in result.fates.items() if fate.is_fatal}
    reasons |= {
        c: NonFinishReason.NO_CREW.value
        for c in result.hazards
        if c not in reasons and dead >= {*result.crews[c]}
    }
    for car, encounter in result.encounters.items():
        if encounter.ending and encounter.ending.stops:
            reasons[car] = f"{encounter.row.name.lower()}: {encounter.ending.name.lower()}"
    for card in result.fights:
        reasons |= {
            car: (
                NonFinishReason.SURRENDERED if outcome.surrendered else NonFinishReason.WRECKED
            ).value
            for car, outcome in card.outcomes.items()
            if outcome.wrecked
        }
    return reasons | dict.fromkeys(withdrawn, NonFinishReason.WITHDRAWN.value)


def request_salvage(
    stage_input: RallyStageInput, result: StageResult, context: RuleContext
) -> dict[int, int]:
    """Return each finisher's salvage minutes. Empty unless the event allows salvage."""
    if not stage_input.setup.event.salvage:
        return {}
    outcomes = [outcome for card in result.fights for outcome in card.outcomes.values()]
    has_wrecks = any(outcome.wrecked or outcome.kills for outcome in outcomes) or any(
        not hazard.drivable for hazard in result.hazards.values()
    )
    answer_type, salvage_minutes = (
        IntegerAnswer(stage_input.rules.salvage_stop.min_minutes, _MAX_SALVAGE_MINUTES),
        {},
    )
    for car in result.hazards:
        key, prompt = (
            answer_keys.get_salvage_key(car),
            f"Minutes that {stage_input.entrants[car].name} salvages",
        )
        if car not in result.unfinished and (has_wrecks or context.has_answer(key)):
            audience = Audience.PLAYERS
            if minutes := context.request_answer(
                key, answer_type, prompt, optional=True, entrant=car, audience=audience
            ):
                salvage_minutes[car] = minutes
    return salvage_minutes


def compute_stage_times(
    stage_input: RallyStageInput, result: StageResult, context: RuleContext
) -> dict[int, Explanation]:
    rules, starts = stage_input.rules, result.starts
    assert result.non_finisher is not None

    def get_name(car: int) -> str:
        return stage_input.entrants[car].name

    yields: dict[int, list[int]] = {}
    for card in result.fights:
        for car, outcome in card.outcomes.items():
            if outcome.yields_to is not None:
                yields.setdefault(car, []).append(outcome.yields_to)
    projected = {
        car: starts[car] + result.etas[car] + hazard.delay
        for car, hazard in result.hazards.items()
        if car not in result.unfinished
    }
    times = {}
    for car, total in resolve_yields(rules, projected, yields, get_name).items():
        delay_terms = (
            Term(result.hazards[car].delay, "hazard delay"),
            Term(total - projected[car], "yielding"),
            Term(result.salvage.get(car, 0) * MINUTE, "salvage"),
        )
        terms = (Term(result.etas[car], "ETA"), *(term for term in delay_terms if term.amount))
        times[car] = rules.build_explanation(
            "timing", f"Stage {result.number}", *terms, unit=Unit.TIME
        )

    non_finisher_terms = result.non_finisher.terms
    slowest = max(times, key=lambda car: times[car].total, default=None)
    if (
        slowest
        and result.unfinished
        and (lag := times[slowest].total - non_finisher_terms[0].amount) > 0
    ):
        if (
            clamp_non_finisher_time(rules, non_finisher_terms[0].amount, [times[slowest].total])
            > non_finisher_terms[0].amount
        ):
            non_finisher_terms += (Term(lag, "to match the slowest finisher"),)
        else:
            context.notices.append(
                f"The non-finisher time beats {get_name(slowest)}, which finished, "
                f"by {format_time(lag)}. That is the game as written."
            )
    rule_path = "switches.non_finisher_never_faster" if len(non_finisher_terms) > 1 else "timing"
    for car, reason in result.unfinished.items():
        times[car] = rules.build_explanation(
            rule_path, f"Stage {result.number}, {reason}", *non_finisher_terms, unit=Unit.TIME
        )

    for car in starts:
        key, computed_time = answer_keys.get_stage_time_key(car), times[car].total
        prompt = f"Stage time of {get_name(car)}"
        final_time = context.get_overridable_value(
            key, _TIME_TYPE, prompt, computed_time, entrant=car, audience=Audience.PLAYERS
        )
        if final_time != computed_time:
            term = Term(final_time, context.notes.get(key, "set by the referee"))
            times[car] = Explanation(f"Stage {result.number}", terms=(term,), unit=Unit.TIME)
    return {car: times[car] for car in starts}
