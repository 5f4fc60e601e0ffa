"""Evaluates one Segment, from the line-up to the close."""

from contextlib import suppress
from itertools import groupby

from rallymarshal.core.answer_types import RollAnswer
from rallymarshal.core.dice import Dice
from rallymarshal.core.explanations import Unit
from rallymarshal.core.rule_context import AnswerRequiredError, Audience, RuleContext
from rallymarshal.core.text import join_names
from rallymarshal.games.neon_burn.rules import answer_keys, pools, slots, spending
from rallymarshal.games.neon_burn.rules.result import BurnStageInput, SegmentResult, Step
from rallymarshal.games.neon_burn.rules.segment_state import SegmentState
from rallymarshal.games.neon_burn.rules.setup import TRAFFIC, RaceType


def evaluate_segment(stage_input: BurnStageInput, context: RuleContext) -> SegmentResult:
    """Evaluate the Segment up to its first unanswered question, and return the result so far."""
    segment_state = SegmentState(stage_input, context)
    with suppress(AnswerRequiredError):
        _run_steps(segment_state)
    return segment_state.result


def list_contenders(result: SegmentResult) -> list[int]:
    """Return the racers who are eligible for a rank."""
    return [
        racer
        for racer, state in result.racers.items()
        if racer != TRAFFIC
        and not state.out_reason
        and (result.field_can_win or racer != result.field)
    ]


def _run_steps(segment_state: SegmentState) -> None:
    result, context = segment_state.result, segment_state.context
    segment_state.apply_note_effects()
    segment_state.begin_step(Step.LINE_UP)
    pools.resolve_difficulty_and_width(segment_state)
    if result.number == 1 and result.kind is not RaceType.RALLY:
        segment_state.reorder_racers(
            _resolve_roll_off(
                segment_state,
                "start",
                [[r for r in segment_state.list_running_racers() if r != TRAFFIC]],
            )
        )
    _announce_segment(segment_state)
    segment_state.begin_step(Step.ROLL)
    pools.roll_pools(segment_state)
    segment_state.begin_step(Step.PAY)
    pools.pay_failures(segment_state)
    segment_state.begin_step(Step.PLACE)
    segment_state.reorder_racers(_get_previous_order(segment_state))
    slots.place_bonuses(segment_state)
    segment_state.begin_step(Step.ELIMINATE)
    slots.eliminate_dice(segment_state)
    segment_state.begin_step(Step.SPEND)
    spending.spend_bonuses(segment_state)
    segment_state.apply_pending_actions()
    segment_state.reject_remaining_actions()
    if result.number >= result.segment_count or not any(
        map(segment_state.is_named_racer, segment_state.list_running_racers())
    ):
        segment_state.begin_step(Step.ROLL_OFF)
        _finish_race(segment_state)
    segment_state.begin_step(Step.CLOSE)
    result.closed = context.request_close(
        "Finish the race" if result.finish is not None else "Close the Segment"
    )
    if result.closed and result.finish is None:
        _announce_leaders(segment_state)


def _get_previous_order(segment_state: SegmentState) -> list[int] | None:
    """Return the last Segment's placing order, which breaks ties made by paying Position."""
    previous = segment_state.stage_input.previous
    return list(previous.racers) if previous else None


def _announce_segment(segment_state: SegmentState) -> None:
    result = segment_state.result
    assert result.difficulty is not None
    width = f"Width {result.width.total}" if result.width else "no limit on Width"
    title = ", ".join(filter(None, (f"Segment {result.number}", result.name)))
    segment_state.context.add_message(
        f"{title}: Difficulty {result.difficulty.total}, {width}", public=True
    )


def _resolve_roll_off(
    segment_state: SegmentState, phase: str, groups: list[list[int]]
) -> list[int]:
    """Order each of `groups` by roll, rerolling ties, and return their concatenation."""
    answer_type, attempt = RollAnswer(Dice(segment_state.rules.roll_off.dice)), 0
    while tied_racers := [racer for group in groups if len(group) > 1 for racer in group]:
        attempt += 1
        rolls: dict[int, int] = {}
        for racer in tied_racers:
            key, state = (
                answer_keys.build_roll_off_key(phase, attempt, racer),
                segment_state.racers[racer],
            )
            segment_state.apply_pending_actions(key)
            prompt = f"Roll-off for {segment_state.get_name(racer)}" + ", again" * (attempt > 1)
            roll = segment_state.context.request_answer(
                key,
                answer_type,
                prompt,
                entrant=racer,
                rolls_with_step=True,
                audience=Audience.PLAYERS,
            )
            if roll is not None:
                rolls[racer] = roll
                state.roll_off.append(roll)
        if len(rolls) < len(tied_racers):
            raise AnswerRequiredError
        groups = [
            list(tied_group)
            for group in groups
            for _, tied_group in groupby(sorted(group, key=lambda r: -rolls.get(r, 0)), rolls.get)
        ]
    return [racer for group in groups for racer in group]


def _finish_race(segment_state: SegmentState) -> None:
    def get_position(racer: int) -> int:
        return segment_state.racers[racer].position

    for state in segment_state.racers.values():
        state.roll_off = []
    ranked = sorted(list_contenders(segment_state.result), key=get_position, reverse=True)
    finish = _resolve_roll_off(
        segment_state,
        "finish",
        [list(tied_group) for _, tied_group in groupby(ranked, get_position)],
    )
    segment_state.result.finish = finish
    if not finish:
        segment_state.context.add_message("Nobody finishes the race", public=True, headline=True)
        return
    text = (
        f"{segment_state.get_name(finish[0])} wins with {_format_points(get_position(finish[0]))}"
    )
    is_tied = len(finish) > 1 and get_position(finish[0]) == get_position(finish[1])
    segment_state.context.add_message(
        text + ", after a roll-off" * is_tied, public=True, headline=True
    )


def _announce_leaders(segment_state: SegmentState) -> None:
    positions = {
        racer: segment_state.racers[racer].position
        for racer in list_contenders(segment_state.result)
    }
    best = max(positions.values())
    names = [
        segment_state.get_name(racer) for racer, position in positions.items() if position == best
    ]
    leader_names = join_names(names) if len(names) <= 3 else f"{len(names)} racers"
    verb = "leads" if len(names) == 1 else "lead"
    number = segment_state.result.number
    text = f"{leader_names} {verb} after Segment {number} with {_format_points(best)}"
    segment_state.context.add_message(text, public=True, headline=True)


def _format_points(points: int) -> str:
    return f"{Unit.NUMBER.format_amount(points)} Position point{'s' * (abs(points) != 1)}"
