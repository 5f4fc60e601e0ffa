"""Evaluates the turns of a round, in card order: complications and declarations."""

from rallymarshal.core.answer_types import ChoiceAnswer, IntegerAnswer, Option
from rallymarshal.core.explanations import Term
from rallymarshal.core.text import format_ordinal, format_signed
from rallymarshal.games.deaths_chase.rules import answer_keys, cards, damage
from rallymarshal.games.deaths_chase.rules.result import AFTER_ROLLS, Declaration, Turn
from rallymarshal.games.deaths_chase.rules.round_state import RoundState
from rallymarshal.games.deaths_chase.rules.setup import MAX_PILOTS
from rallymarshal.games.deaths_chase.rules.tables import Risk

MAX_JOKER_DELAY = MAX_PILOTS
"""The delay with which a Joker's holder acts last."""


def prepare_turns(round_state: RoundState) -> None:
    """Queue the racers in card order, and request the delay of each Joker."""
    result = round_state.result
    round_state.initial_rivals = {racer: result.find_racer_ahead(racer) for racer in result.order}
    result.turn_queue = sorted(
        result.order, key=lambda racer: -cards.get_card_strength(result.kept_cards.get(racer))
    )
    round_state.joker_delays = {
        r: _request_joker_delay(round_state, r)
        for r in result.turn_queue
        if cards.is_joker(result.kept_cards.get(r))
    }
    round_state.require_all_answers()


def resolve_turns(round_state: RoundState) -> None:
    """Resolve the queued turns, or raise AnswerRequiredError at the first unanswered question."""
    result, first_turn_count = round_state.result, len(round_state.result.turns)
    initial_rivals, joker_delays = round_state.initial_rivals, round_state.joker_delays
    while True:
        turn_count = len(result.turns)
        result.active_racer, result.sequence_index = None, AFTER_ROLLS + turn_count
        if turn_count > first_turn_count:
            round_state.save_checkpoint()
        round_state.apply_due_rulings(result.sequence_index)
        remaining_racers = [racer for racer in result.turn_queue if round_state.is_flying(racer)]
        result.turn_queue = sorted(
            remaining_racers,
            key=lambda racer: _get_turn_priority(joker_delays.get(racer), turn_count),
        )
        if not result.turn_queue:
            return
        racer = result.active_racer = result.turn_queue.pop(0)
        result.sequence_index += round_state.context.has_answer_with_prefix(
            answer_keys.build_turn_key(racer)
        )
        racer_ahead = result.find_racer_ahead(racer)
        rival = (
            initial_rivals[racer] if round_state.rules.switches.advantage_at_start else racer_ahead
        )
        own_strength, rival_strength = (
            cards.get_card_strength(result.kept_cards.get(owner or 0)) for owner in (racer, rival)
        )
        turn = Turn(
            racer_ahead,
            rival,
            racer_ahead is not None and rival is not None and own_strength > rival_strength,
        )
        result.turns[racer] = turn
        _compute_attack(round_state, racer, turn)
        _resolve_complication(round_state, racer)
        _compute_attack(round_state, racer, turn)  # A collision wound changes the modifiers.
        _resolve_declaration(round_state, racer, turn)


def _request_joker_delay(round_state: RoundState, racer: int) -> int:
    prompt = f"Turns that {round_state.get_name(racer)}'s Joker waits"
    return (
        round_state.request_answer(
            answer_keys.build_joker_key(racer),
            IntegerAnswer(0, MAX_JOKER_DELAY),
            prompt,
            racer,
            0,
            optional=True,
        )
        or 0
    )


def _get_turn_priority(joker_delay: int | None, turn_count: int) -> int:
    """Return 0 for a Joker whose delay has elapsed, 1 for other cards, 2 for a delayed Joker."""
    return 1 if joker_delay is None else 0 if joker_delay <= turn_count else 2


def _compute_attack(round_state: RoundState, racer: int, turn: Turn) -> None:
    result, rules = round_state.result, round_state.rules
    row = result.card_rows.get(racer)
    turn.attack = None
    if not result.is_armed:
        turn.no_attack_reason = "No attacks on this lap"
    elif result.states[racer].lost_weapons >= round_state.pilots[racer].combat.weapon_count:
        turn.no_attack_reason = "No weapon left"
    elif turn.racer_ahead is None:
        turn.no_attack_reason = "Nobody in front to attack"
    elif row is None or row.attack is None:
        turn.no_attack_reason = "Out of range" if row else "No card, so no attack"
    elif cards.is_club(result.kept_cards[racer]) and row.risk is Risk.DISTRACTION:
        turn.no_attack_reason = "Distracted, so no attack"
    elif rules.switches.attack_needs_advantage and not turn.advantage:
        turn.no_attack_reason = "No attack without advantage"
    else:
        modifier_terms = [
            Term(rules.race.combat * turn.advantage, "Combat"),
            *round_state.build_common_terms(racer),
            *(Term(note.attack, note.reason) for note in result.states[racer].notes),
        ]
        terms = (
            Term(row.attack, f"{row.range.lower()} range"),
            *(t for t in modifier_terms if t.amount),
        )
        turn.attack = rules.build_explanation(
            "cards", f"Attack on {round_state.get_name(turn.racer_ahead)}", *terms
        )


def _resolve_complication(round_state: RoundState, racer: int) -> None:
    if not cards.is_club(round_state.result.kept_cards.get(racer)):
        return
    row = round_state.result.card_rows[racer]
    complication_name = row.complication.lower()
    if row.risk is Risk.DISTRACTION:
        round_state.report_incident(racer, "is distracted", "distracted")
    elif damage.resolve_piloting_check(
        round_state,
        answer_keys.build_complication_key(racer),
        racer,
        row.complication,
        Term(row.piloting, complication_name),
    ):
        round_state.report_incident(
            racer, f"gets past the {complication_name}", f"avoids {complication_name}"
        )
    elif row.risk is Risk.CRASH:
        round_state.eliminate_racer(racer, "crashed", f"meets {complication_name} and crashes out")
    else:
        round_state.report_incident(racer, f"hits the {complication_name}", "collides")
        damage.resolve_collision(round_state, racer)


def _resolve_declaration(round_state: RoundState, racer: int, turn: Turn) -> None:
    result, name = round_state.result, round_state.get_name(racer)
    key = answer_keys.build_declaration_key(racer)
    options = _list_legal_declarations(round_state, turn) if round_state.is_flying(racer) else []
    # A Joker's holder is asked even with no legal declaration, since they may delay the turn.
    can_delay = cards.is_joker(result.kept_cards.get(racer)) and result.turn_queue
    turn.declaration = Declaration.HOLD
    if options or can_delay or round_state.context.has_answer(key):
        turn.declaration = None
        answer_type = ChoiceAnswer((*options, Option(Declaration.HOLD, "No action", "h")))
        can_pass = turn.advantage and options
        default = Declaration.POSITION if can_pass else Declaration.HOLD
        turn.declaration = round_state.require_answer(
            key, answer_type, f"{name} declares", racer, default
        )
    if turn.racer_ahead is None or turn.declaration is Declaration.HOLD:
        return
    rival_name = round_state.get_name(turn.racer_ahead)
    if turn.declaration is Declaration.POSITION:
        index = result.order.index(racer)
        result.order[index - 1 : index + 1] = racer, turn.racer_ahead
        position_text = "the lead" if index == 1 else format_ordinal(index)
        round_state.add_message(
            f"{name} passes {rival_name} for {position_text}", headline=index == 1
        )
        round_state.add_incident(racer, f"passes {rival_name}")
        round_state.add_incident(turn.racer_ahead, f"passed by {name}")
    elif turn.attack:
        round_state.add_message(
            f"{name} attacks {rival_name} at {result.card_rows[racer].range.lower()} range"
        )
        round_state.add_incident(racer, f"attacks {rival_name}")
        damage.resolve_attack(round_state, racer, turn.racer_ahead, turn.attack)


def _list_legal_declarations(round_state: RoundState, turn: Turn) -> list[Option[Declaration]]:
    options = [Option(Declaration.POSITION, "Position", "p")] if turn.advantage else []
    if turn.attack:
        declaration = Declaration.COMBAT if turn.advantage else Declaration.ATTACK
        options.append(
            Option(
                declaration,
                f"{declaration.capitalize()} at {format_signed(turn.attack.total)}",
                declaration[0],
            )
        )
    return options
