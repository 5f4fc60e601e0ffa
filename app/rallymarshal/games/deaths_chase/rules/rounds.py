"""Evaluates a round: the deal or the pits, the Piloting rolls, the cards, and the turns."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from msgspec.structs import replace

from rallymarshal.core.answer_types import YES_NO
from rallymarshal.core.explanations import Term
from rallymarshal.core.rule_context import AnswerRequiredError, Audience, RuleContext
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.core.text import join_names
from rallymarshal.games.deaths_chase.rules import answer_keys, cards, traits, turns
from rallymarshal.games.deaths_chase.rules.cards import Card, CardChoice, CardDrawAnswer
from rallymarshal.games.deaths_chase.rules.result import (
    AFTER_ROLLS,
    AT_START,
    BEFORE_OWN_ROLL,
    OrderSnapshot,
    RacerState,
    RoundResult,
    Step,
)
from rallymarshal.games.deaths_chase.rules.round_state import CHECKPOINTS, RoundState
from rallymarshal.games.deaths_chase.rules.setup import ChaseStageInput


def evaluate_round(stage_input: ChaseStageInput, context: RuleContext) -> RoundResult:
    """Evaluate the round up to its first unanswered question, and return the result so far."""
    saved_state = CHECKPOINTS.restore_state(
        context,
        lambda saved: (
            saved.context.actions == tuple(context.actions) and saved.stage_input == stage_input
        ),
    )
    round_state = (
        saved_state.copy_state(context)
        if saved_state
        else RoundState(stage_input, context, _create_initial_result(stage_input))
    )
    result = round_state.result
    previous_crash_count = len(stage_input.previous.crashed) if stage_input.previous else 0
    with suppress(AnswerRequiredError):
        if saved_state is None:
            _begin_round(round_state)
        if result.step is not Step.TURNS:
            _draw_cards(round_state)
            _begin_step(round_state, Step.TURNS)
            turns.prepare_turns(round_state)
        turns.resolve_turns(round_state)
        round_state.apply_due_rulings(None)
        _begin_step(round_state, Step.CLOSE)
        eliminated = tuple(result.crashed[: len(result.crashed) - previous_crash_count])
        result.history.append(
            OrderSnapshot(result.lap, result.round, tuple(result.order), eliminated)
        )
    context.request_close("Finish the race" if result.is_last else f"Close round {result.round}")
    result.closed = context.closed
    if result.closed:
        _announce_leader(round_state)
    return result


def _begin_round(round_state: RoundState) -> None:
    round_state.grant_bennies()
    round_state.apply_due_rulings(AT_START)
    if round_state.stage_input.previous is None:
        _deal_race_order(round_state)
    elif round_state.result.round == 1:
        _confirm_pit_exit(round_state)
    _roll_piloting(round_state)
    if round_state.result.checks and not round_state.context.open_questions:
        round_state.save_checkpoint()


def _create_initial_result(stage_input: ChaseStageInput) -> RoundResult:
    race, setup, previous = stage_input.rules.race, stage_input.setup, stage_input.previous
    lap, number = previous.next_lap_and_round if previous else (1, 1)
    states = (
        previous.states if previous else {r: RacerState(p.bennies) for r, p in setup.pilots.items()}
    )

    def drop_expired_notes(state: RacerState) -> RacerState:
        notes = (
            n for n in state.notes if n.last_round is None or n.last_round >= stage_input.number
        )
        return replace(state, notes=tuple(notes))

    return RoundResult(
        lap=lap,
        laps=max(race.laps, lap),
        round=number,
        rounds=max(race.rounds, number),
        is_armed=lap > race.sounding_laps,
        difficult_terrain=(previous or setup).difficult_terrain,
        order=list(previous.order if previous else setup.pilots),
        states={racer: drop_expired_notes(state) for racer, state in states.items()},
        crashed=list(previous.crashed if previous else ()),
        history=list(previous.history if previous else ()),
    )


def _begin_step(round_state: RoundState, step: Step) -> None:
    round_state.context.step = round_state.result.step = step


def _deal_race_order(round_state: RoundState) -> None:
    result = round_state.result
    _begin_step(round_state, Step.DEAL)
    hands = _request_hands(
        round_state, dict.fromkeys(result.order, 1), answer_keys.build_deal_key, "Starting card"
    )
    result.deal = {racer: card for racer, (card,) in hands.items()}
    round_state.require_all_answers()
    result.order.sort(key=lambda racer: -cards.get_card_strength(result.deal[racer]))
    result.history.append(OrderSnapshot(1, 0, tuple(result.order)))
    if result.order:
        round_state.add_message(
            f"The Race Order is dealt: {join_names(map(round_state.get_name, result.order))}"
        )


def _confirm_pit_exit(round_state: RoundState) -> None:
    _begin_step(round_state, Step.PITS)
    round_state.context.request_confirmation(
        answer_keys.PITS, f"Leave the pits for lap {round_state.result.lap}"
    )
    round_state.require_all_answers()


def _roll_piloting(round_state: RoundState) -> None:
    result = round_state.result
    _begin_step(round_state, Step.PILOTING)
    default_terrain = result.difficult_terrain
    answer = round_state.request_answer(
        answer_keys.TERRAIN, YES_NO, "Difficult terrain?", None, default_terrain, optional=True
    )
    result.difficult_terrain = default_terrain if answer is None else answer
    terms = _build_chase_terms(round_state)
    round_state.apply_due_rulings(BEFORE_OWN_ROLL)
    for racer in result.order:
        key = answer_keys.build_piloting_key(racer)
        check = round_state.roll_piloting_check(
            key, racer, "Piloting roll", "piloting", *terms[racer]
        )
        result.checks[racer] = check
        if check.is_final and check.outcome:
            result.draws[racer] = traits.count_earned_cards(round_state.rules, check.outcome)
    if round_state.context.has_answer_with_prefix(answer_keys.PILOTING_PREFIX):
        result.sequence_index = AFTER_ROLLS
    round_state.apply_due_rulings(AFTER_ROLLS)


def _build_chase_terms(round_state: RoundState) -> dict[int, list[Term]]:
    """Return each racer's modifiers for terrain, top speed and Climb."""
    table, result = round_state.rules.piloting, round_state.result
    terrain_term = Term(table.difficult_terrain * result.difficult_terrain, "difficult terrain")
    terms = {racer: [terrain_term] for racer in result.order}
    if fastest := _find_sole_best({r: round_state.get_top_speed(r) for r in result.order}):
        racer, speed, next_speed = fastest
        bonus = table.twice_as_fast if speed >= 2 * next_speed else table.faster
        terms[racer].append(Term(bonus, "top speed"))
    if best_climber := _find_sole_best({r: round_state.pilots[r].climb for r in result.order}):
        terms[best_climber[0]].append(Term(table.better_climb, "Climb"))
    return terms


def _find_sole_best(values: Mapping[int, int | None]) -> tuple[int, int, int] | None:
    """Return (racer, highest value, next value), or None on a tie or if a value is missing."""
    ranked = sorted((value, racer) for racer, value in values.items() if value is not None)
    if len(ranked) < max(len(values), 2) or ranked[-1][0] == ranked[-2][0]:
        return None
    return ranked[-1][1], ranked[-1][0], ranked[-2][0]


def _draw_cards(round_state: RoundState) -> None:
    result, context = round_state.result, round_state.context
    is_rolling = bool(context.open_questions)
    if not is_rolling:
        result.step = Step.CARDS
    context.step = Step.CARDS
    # If the deck is too small for all draws, each racer's first card takes priority.
    spare_card_count = len(cards.DECK) - len(result.checks)
    for racer, earned_count in result.draws.items():
        result.draws[racer] = min(earned_count, 1 + spare_card_count)
        spare_card_count -= max(result.draws[racer] - 1, 0)
    sizes = {
        racer: size
        for racer, size in result.draws.items()
        if size
        and (round_state.is_flying(racer) or context.has_answer(answer_keys.build_draw_key(racer)))
    }
    result.hands = _request_hands(
        round_state, sizes, answer_keys.build_draw_key, "Cards", is_blocked=is_rolling
    )
    for racer, hand in result.hands.items():
        # The choice is required only if the highest card is a club. Otherwise it is optional.
        requires_choice = len(hand) > 1 and cards.is_club(hand[0]) and round_state.is_flying(racer)
        card, key = hand[0], answer_keys.build_keep_key(racer, hand)
        if len(hand) > 1:
            prompt, answer_type = f"{round_state.get_name(racer)} keeps", CardChoice.from_hand(hand)
            card = (
                round_state.request_answer(
                    key, answer_type, prompt, racer, card, optional=not requires_choice
                )
                or card
            )
            if context.questions[key].is_open:
                continue
        result.kept_cards[racer] = card
        result.card_rows[racer] = find_range_row(round_state.rules.cards, cards.get_card_rank(card))
    round_state.require_all_answers()


def _request_hands(
    round_state: RoundState,
    sizes: Mapping[int, int],
    build_key: Callable[[int], str],
    title: str,
    *,
    is_blocked: bool = False,
) -> dict[int, tuple[Card, ...]]:
    """Request a hand of `sizes[racer]` cards for each racer, and return those answered.

    At most one draw is open at a time, and none if `is_blocked`, so that draws that are rolled
    together never share a card.
    """
    hands: dict[int, tuple[Card, ...]] = {}
    drawn_cards: set[Card] = set()

    def request_hand(racer: int, *, optional: bool) -> tuple[Card, ...] | None:
        answer_type = CardDrawAnswer(
            sizes[racer], frozenset(drawn_cards.difference(hands.get(racer, ())))
        )
        key, prompt = build_key(racer), f"{title} for {round_state.get_name(racer)}"
        audience = Audience.PLAYERS
        return round_state.context.request_answer(
            key,
            answer_type,
            prompt,
            optional=optional,
            entrant=racer,
            audience=audience,
            rolls_with_step=True,
        )

    for racer in sizes:
        if hand := request_hand(racer, optional=True):
            hands[racer] = hand
            drawn_cards.update(hand)
    # The second pass makes each draw exclude the cards of later racers too.
    for racer in sizes:
        is_required = racer not in hands and not is_blocked
        request_hand(racer, optional=not is_required)
        is_blocked |= is_required
    return hands


def _announce_leader(round_state: RoundState) -> None:
    result = round_state.result
    if not result.order:
        round_state.add_message("Every racer has crashed, and nobody wins", headline=True)
        return
    is_lap_complete = result.round >= result.rounds
    progress_text = (
        f"lap {result.lap}" if is_lap_complete else f"round {result.round} of lap {result.lap}"
    )
    outcome_text = "crosses the line first" if result.is_last else f"leads after {progress_text}"
    round_state.add_message(
        f"{round_state.get_name(result.order[0])} {outcome_text}", headline=is_lap_complete
    )
