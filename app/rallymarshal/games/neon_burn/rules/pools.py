"""Evaluates a Segment's Difficulty and Width, the pool rolls, and the payments for Failures."""

import re
from collections import Counter
from dataclasses import dataclass
from math import ceil
from typing import ClassVar

from msgspec.structs import replace

from rallymarshal.core.answer_types import (
    AnswerType,
    ChoiceAnswer,
    FacesAnswer,
    IntegerAnswer,
    Option,
    TableRollAnswer,
    convert_value,
)
from rallymarshal.core.dice import Dice, RandomSource
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Basis, Explanation, Term
from rallymarshal.core.rule_context import AnswerRequiredError, Audience
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.core.text import format_count, format_signed, join_names
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.result import Die, Grade, Racer
from rallymarshal.games.neon_burn.rules.segment_state import SegmentState
from rallymarshal.games.neon_burn.rules.setup import (
    FOCUS,
    FUEL,
    INTEGRITY,
    POSITION,
    TRAFFIC,
    RaceType,
)
from rallymarshal.games.neon_burn.rules.tables import MAX_DICE, MAX_DIFFICULTY, MAX_WIDTH

_PAYMENT_SHORTCUTS = {FUEL: "f", INTEGRITY: "i", FOCUS: "o", POSITION: "p"}


@dataclass(frozen=True)
class PoolAnswer(AnswerType[tuple[int, ...]]):
    """The faces of a pool, typed as `66431`. Fewer faces mean that fewer dice were rolled."""

    min_dice: int
    max_dice: int
    roll_count: int
    """The number of dice that `roll_value` rolls."""
    rollable: ClassVar[bool] = True

    def validate_value(self, value: object) -> tuple[int, ...]:
        faces = convert_value(value, tuple[int, ...])
        if not self.min_dice <= len(faces) <= self.max_dice:
            sizes = f"{self.min_dice} to " * (self.min_dice < self.max_dice) + format_count(
                self.max_dice, "die", "dice"
            )
            raise ValidationError(f"This pool has {sizes}, not {len(faces)}.")
        return FacesAnswer(Dice(len(faces))).validate_value(faces)

    def parse_text(self, text: str) -> tuple[int, ...]:
        if not re.fullmatch(r"[0-9\s,+]*", text):
            raise ValidationError(f"“{text[:40]}” isn't a pool. Type each face, as in 66431.")
        return self.validate_value([int(face) for face in re.findall("[0-9]", text)])

    def roll_value(self, rng: RandomSource) -> tuple[int, ...]:
        return Dice(self.roll_count).roll_faces(rng)

    def format_value(self, value: tuple[int, ...]) -> str:
        return " ".join(map(str, sorted(value, reverse=True)))

    def get_input_hint(self) -> str:
        return f"each face of {self.roll_count}d6"


def _clamp_total(
    explanation: Explanation, minimum: int, maximum: int, label: str = "to stay in range"
) -> Explanation:
    terms = [term for index, term in enumerate(explanation.terms) if term.amount or not index]
    if change := min(max(explanation.total, minimum), maximum) - explanation.total:
        terms.append(Term(change, label))
    return replace(explanation, terms=tuple(terms))


def _apply_override(
    segment_state: SegmentState, key: str, explanation: Explanation, answer_type: IntegerAnswer
) -> Explanation:
    value = segment_state.context.get_overridable_value(
        key, answer_type, explanation.text, explanation.total, audience=Audience.PLAYERS
    )
    if value == explanation.total:
        return explanation
    terms = (*explanation.terms, Term(value - explanation.total, "referee"))
    return replace(explanation, terms=terms, basis=Basis.REFEREE)


def resolve_difficulty_and_width(segment_state: SegmentState) -> None:
    """Set the result's `difficulty` and `width`, requesting the traffic roll if there is one."""
    rules, setup, result = segment_state.rules, segment_state.setup, segment_state.result
    segment, environment, is_drag = setup.segment, setup.environment, setup.kind is RaceType.DRAG
    if not is_drag:
        width = rules.build_explanation(
            "tracks",
            "Width",
            Term(segment.width, "Segment"),
            Term(segment.special.width, "special rule"),
            Term(environment.width, "environment"),
        )
        result.width = _apply_override(
            segment_state,
            answer_keys.WIDTH,
            _clamp_total(width, 1, MAX_WIDTH),
            IntegerAnswer(1, MAX_WIDTH),
        )
    terms = [
        Term(segment.difficulty, "Segment"),
        Term(segment.special.difficulty, "special rule"),
        Term(environment.difficulty, "environment"),
        Term(rules.traffic.raises * setup.street.raises, "traffic"),
    ]
    if setup.street.varies:
        rows = rules.traffic.varies

        def describe_roll(total: int) -> str:
            row = find_range_row(rows, total)
            return f"{row.name} ({format_signed(row.difficulty)})"

        answer_type = TableRollAnswer(Dice(1), describe_roll)
        segment_state.apply_pending_actions(answer_keys.VARIATION)
        roll = segment_state.context.require_answer(
            answer_keys.VARIATION, answer_type, "Traffic roll", audience=Audience.PLAYERS
        )
        variation = find_range_row(rows, roll)
        terms.append(Term(variation.difficulty, variation.name.lower()))
    difficulty = _clamp_total(
        rules.build_explanation("drag" if is_drag else "tracks", "Difficulty", *terms),
        0,
        MAX_DIFFICULTY,
    )
    if is_drag:
        difficulty = _clamp_total(difficulty, 0, rules.drag.max_difficulty, "drag or circuit")
    result.difficulty = _apply_override(
        segment_state, answer_keys.DIFFICULTY, difficulty, IntegerAnswer(0, MAX_DIFFICULTY)
    )


def compute_pool_size(segment_state: SegmentState, racer: int) -> Explanation:
    """Return the maximum number of dice that `racer` may roll, with its terms."""
    rules, setup, state = segment_state.rules, segment_state.setup, segment_state.racers[racer]
    if racer == TRAFFIC:
        previous = segment_state.stage_input.previous
        dice = previous.traffic_dice if previous else rules.traffic.dice
        default_size = rules.build_explanation("traffic", "Dice for Traffic", Term(dice, "dice"))
        return _apply_override(
            segment_state,
            answer_keys.build_dice_key(TRAFFIC),
            default_size,
            IntegerAnswer(0, MAX_DICE),
        )
    path, dice = (
        ("racer", rules.racer.dice)
        if segment_state.is_named_racer(racer)
        else ("field", rules.field.dice)
    )
    size = rules.build_explanation(
        path,
        "Pool",
        Term(setup.kits[racer].dice or dice, "dice"),
        Term(setup.segment.special.dice, "special rule"),
        Term(setup.environment.dice, "environment"),
        Term(-rules.racer.unfocused_dice * (state.resources.get(FOCUS) == 0), "no Focus"),
    )
    return _clamp_total(size, rules.racer.min_dice, MAX_DICE)


def roll_pools(segment_state: SegmentState) -> None:
    """Request every pool, and raise AnswerRequiredError if a pool or a reroll is unanswered."""
    is_waiting = False
    for racer, state in segment_state.racers.items():
        segment_state.apply_pending_actions(answer_keys.build_pool_key(racer))
        if state.out_reason:
            continue
        state.pool = compute_pool_size(segment_state, racer)
        min_dice = max_dice = roll_count = state.pool.total
        if racer == TRAFFIC:
            segment_state.result.traffic_dice = max_dice
        elif segment_state.is_named_racer(racer):
            min_dice = segment_state.rules.racer.min_dice
            roll_count = segment_state.context.get_overridable_value(
                answer_keys.build_dice_key(racer),
                IntegerAnswer(min_dice, max_dice),
                f"Dice for {segment_state.get_name(racer)}",
                max_dice,
                entrant=racer,
                audience=Audience.PLAYERS,
            )
        if max_dice:
            prompt = f"Pool for {segment_state.get_name(racer)}"
            faces = segment_state.request_answer(
                answer_keys.build_pool_key(racer),
                PoolAnswer(min_dice, max_dice, roll_count),
                prompt,
                racer,
            )
            state.dice = _create_dice(racer, faces or ())
            is_waiting |= faces is None or not segment_state.apply_dice_tricks(racer)
    if is_waiting:
        raise AnswerRequiredError


def _create_dice(owner: int, faces: tuple[int, ...]) -> list[Die]:
    """Return dice whose index is 100 * face + occurrence: the first 6 is 600, the second 601."""
    return [
        Die(owner, 100 * face + faces[:index].count(face), face) for index, face in enumerate(faces)
    ]


def pay_failures(segment_state: SegmentState) -> None:
    """Request a payment for each Failure, and raise AnswerRequiredError if one is unanswered."""
    traffic_failures = _assign_traffic_failures(segment_state)
    _charge_field(segment_state)
    is_waiting = False
    for racer in filter(segment_state.is_named_racer, segment_state.list_running_racers()):
        failure_count = (
            len(segment_state.result.list_dice_by_grade(racer, Grade.FAILURE))
            + traffic_failures[racer]
        )
        is_waiting |= not _request_payments(
            segment_state, racer, failure_count if segment_state.rules.failure.cost else 0
        )
    if is_waiting:
        raise AnswerRequiredError


def _charge_field(segment_state: SegmentState) -> None:
    """Take 1 Position from the Field for each `failures_per_position` Failures, rounded up."""
    field, result = segment_state.setup.field, segment_state.result
    if field is None or not segment_state.setup.field_pays:
        return
    failure_count = len(result.list_dice_by_grade(field, Grade.FAILURE))
    if not (cost := ceil(failure_count / segment_state.rules.field.failures_per_position)):
        return
    failures_text = format_count(failure_count, "Failure")
    explanation = segment_state.rules.build_explanation(
        "field", f"{failures_text} in Segment {result.number}"
    )
    segment_state.change_resource(field, POSITION, -cost, explanation)
    segment_state.racers[field].payments += [POSITION] * cost
    segment_state.context.add_message(
        f"{segment_state.get_name(field)} pays for {failures_text} with {cost} Position",
        public=True,
    )


def choose_cheapest_resource(state: Racer, cost: int) -> str:
    """Return the largest resource if it exceeds `cost`, or else Position."""
    resources = {name: remaining for name, remaining in state.resources.items() if name != POSITION}
    best = max(resources, key=lambda name: (resources[name], name != INTEGRITY))
    return best if resources[best] > cost else POSITION


def _request_payments(segment_state: SegmentState, racer: int, failure_count: int) -> bool:
    state, name, cost = (
        segment_state.racers[racer],
        segment_state.get_name(racer),
        segment_state.rules.failure.cost,
    )
    for failure in range(1, failure_count + 1):
        segment_state.apply_pending_actions(answer_keys.build_payment_key(racer, failure))
        if state.out_reason:
            break
        stats = [stat for stat in state.resources if stat not in _PAYMENT_SHORTCUTS]
        shortcuts = _PAYMENT_SHORTCUTS | dict(zip(stats, "123456789", strict=False))
        options = tuple(
            Option(resource, resource, shortcuts.get(resource, ""))
            for resource, remaining in state.resources.items()
            if remaining > 0 or resource == POSITION
        )
        prompt = f"{name} pays for Failure {failure} of {failure_count}"
        key = answer_keys.build_payment_key(racer, failure)
        default = choose_cheapest_resource(state, cost)
        if (
            resource := segment_state.request_answer(
                key, ChoiceAnswer(options), prompt, racer, default
            )
        ) is None:
            return False
        explanation = segment_state.rules.build_explanation(
            "failure", f"Failure in Segment {segment_state.result.number}"
        )
        segment_state.change_resource(racer, resource, -cost, explanation)
        state.payments.append(resource)
    if state.payments:
        failures_text = format_count(len(state.payments), "Failure")
        text = f"{name} pays for {failures_text} with {join_names(state.payments)}"
        segment_state.context.add_message(text, public=True)
    return True


def _assign_traffic_failures(segment_state: SegmentState) -> Counter[int]:
    """Add Traffic's Failures to the fallout, and return how many each racer must pay for."""
    result, traffic_failures = segment_state.result, Counter[int]()
    if TRAFFIC not in segment_state.racers:
        return traffic_failures
    failure_count = len(result.list_dice_by_grade(TRAFFIC, Grade.FAILURE))
    limit = segment_state.rules.traffic.chase_at
    result.fallout += failure_count
    if result.fallout >= limit:
        text = f"Fallout stands at {result.fallout}: the authorities give chase"
        segment_state.context.notices.append(text)
        if result.fallout - failure_count < limit:
            segment_state.context.add_message(text)
    # Sorted by entry order, so that a typed roll selects the same racer in any standings.
    named_racers = sorted(filter(segment_state.is_named_racer, segment_state.list_running_racers()))
    if not (segment_state.rules.switches.traffic_costs_racers and named_racers):
        return traffic_failures
    answer_type = TableRollAnswer(
        Dice(1, len(named_racers)), lambda roll: segment_state.get_name(named_racers[roll - 1])
    )
    for failure in range(1, failure_count + 1):
        segment_state.apply_pending_actions(answer_keys.build_victim_key(failure))
        prompt = f"Who Traffic's Failure {failure} hits"
        roll = (
            segment_state.request_answer(
                answer_keys.build_victim_key(failure), answer_type, prompt, TRAFFIC
            )
            if len(named_racers) > 1
            else 1
        )
        if roll is None:
            raise AnswerRequiredError
        traffic_failures[named_racers[roll - 1]] += 1
    return traffic_failures
