"""Evaluation of an imported stage, which has only times and gives no awards."""

from dataclasses import dataclass

from msgspec.structs import replace

from rallymarshal.core import ledger
from rallymarshal.core.answer_types import AnswerType, DurationAnswer, convert_value
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.core.standings import compute_positions
from rallymarshal.core.text import join_names
from rallymarshal.core.times import format_time, parse_time
from rallymarshal.games.death_rally.rules import answer_keys, speeds
from rallymarshal.games.death_rally.rules.result import NonFinishReason, StageResult, Step
from rallymarshal.games.death_rally.rules.setup import RallyStageInput

KEY = "bare-times"
"""The key of the answer that marks a stage as imported."""

PROMPT = "The stage is given as times"
DNF, DNS = "DNF", "DNS"

_STATUS_DESCRIPTIONS = {DNF: "did not finish", DNS: NonFinishReason.NO_START.value}


@dataclass(frozen=True)
class _ImportedTimeAnswer(AnswerType[int | str]):
    def validate_value(self, value: object) -> int | str:
        return str(value) if value in (DNF, DNS) else DurationAnswer().validate_value(value)

    def parse_text(self, text: str) -> int | str:
        word = text.strip().upper()
        return word if word in _STATUS_DESCRIPTIONS else DurationAnswer().parse_text(text)

    def format_value(self, value: int | str) -> str:
        return value if isinstance(value, str) else format_time(value)

    def get_input_hint(self) -> str:
        return "a time such as 1:02:03.4, or DNF"


@dataclass(frozen=True)
class _PenaltyAnswer(DurationAnswer):
    def validate_value(self, value: object) -> int:
        return convert_value(value, int)

    def parse_text(self, text: str) -> int:
        return parse_time(text)


_TIME_TYPE, _PENALTY_TYPE = _ImportedTimeAnswer(), _PenaltyAnswer()


def get_penalty_key(car: int) -> str:
    return f"penalty/{car}"


def evaluate_imported_stage(
    stage_input: RallyStageInput, initial: StageResult, context: RuleContext
) -> StageResult:
    context.locked, context.step = True, Step.CLOSE
    context.request_confirmation(KEY, PROMPT)
    imported_times, penalties = {}, {}
    for car in initial.starts:
        name, audience = stage_input.entrants[car].name, Audience.PLAYERS
        imported_times[car] = context.get_overridable_value(
            answer_keys.get_stage_time_key(car),
            _TIME_TYPE,
            f"Stage time of {name}",
            DNS,
            entrant=car,
            audience=audience,
        )
        penalties[car] = context.get_overridable_value(
            get_penalty_key(car),
            _PENALTY_TYPE,
            f"Penalty for {name}",
            0,
            entrant=car,
            audience=audience,
        )
    times = _compute_stage_times(stage_input, imported_times)
    totals = {car: initial.starts[car] + times[car].total + penalties[car] for car in times}
    result = replace(
        initial,
        step=Step.CLOSE,
        times=times,
        unfinished={
            car: _STATUS_DESCRIPTIONS[time]
            for car, time in imported_times.items()
            if isinstance(time, str)
        },
        totals=totals,
        positions=compute_positions(totals),
    )
    if not context.request_close(f"Close stage {initial.number}"):
        return result
    for car, time in times.items():
        context.add_posting(ledger.get_time_account(car), time.total, time, public=True)
        penalty = Explanation(f"Penalty in stage {initial.number}", unit=Unit.TIME)
        context.add_posting(ledger.get_time_account(car), penalties[car], penalty, public=True)
    if leaders := [car for car, position in result.positions.items() if position == 1]:
        leader_names = join_names(stage_input.entrants[car].name for car in leaders)
        leader_time = format_time(totals[leaders[0]])
        text = f"In front after stage {initial.number}: {leader_names}, on {leader_time}"
        context.add_message(text, public=True, headline=True)
    has_finishers = len(result.unfinished) < len(imported_times)
    return replace(result, closed=True, completed=initial.completed + has_finishers)


def _compute_stage_times(
    stage_input: RallyStageInput, imported_times: dict[int, int | str]
) -> dict[int, Explanation]:
    """Return each car's time. Without ETAs, the non-finisher time uses the finishers' times."""
    rules, title = stage_input.rules, f"Stage {stage_input.number}"
    finishers = [time for time in imported_times.values() if isinstance(time, int)]
    non_finisher_term = Term(0, "(nobody finished)")
    if finishers:
        factor, total_text = rules.timing.non_finisher_factor, format_time(sum(finishers))
        label = f"({factor} × {total_text} ÷ {len(finishers)} finishers)"
        non_finisher_term = Term(speeds.compute_non_finisher_time(rules, finishers), label)
    return {
        car: Explanation(title, terms=(Term(time, "as given"),), unit=Unit.TIME)
        if isinstance(time, int)
        else rules.build_explanation(
            "timing", f"{title}, {_STATUS_DESCRIPTIONS[time]}", non_finisher_term, unit=Unit.TIME
        )
        for car, time in imported_times.items()
    }
