"""Formats a round's state as text, for both the referee window and the projector."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rallymarshal.core.explanations import Explanation, Unit
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_signed
from rallymarshal.games.deaths_chase.rules import cards
from rallymarshal.games.deaths_chase.rules.cards import Card
from rallymarshal.games.deaths_chase.rules.result import Check, Declaration, RoundResult, Step
from rallymarshal.games.deaths_chase.rules.tables import Risk
from rallymarshal.games.deaths_chase.rules.traits import Outcome


class Fact(NamedTuple):
    title: str
    text: str
    detail: str = ""
    tone: str = "text"
    explanation: Explanation | None = None


def format_dice(check: Check) -> str:
    modifier = check.modifiers.total
    return " & ".join(f"d{sides}" for sides in check.dice) + f" {format_signed(modifier)}" * bool(
        modifier
    )


def format_total(outcome: Outcome) -> str:
    return Unit.NUMBER.format_amount(outcome.total)


def format_movement(position_gain: int) -> str:
    return f"{'▲' if position_gain > 0 else '▼'}{abs(position_gain)}" if position_gain else ""


def get_outcome_tone(outcome: Outcome) -> str:
    if outcome.success:
        return "good" if outcome.raises else "text"
    return "bad" if outcome.critical else "warn"


def get_visible_cards(result: RoundResult, racer: int) -> tuple[Card | None, ...]:
    """Return the cards to show for `racer`, with None for each undrawn one.

    The deal is shown until the first Piloting roll.
    """
    if not any(check.rolls for check in result.checks.values()):
        is_dealing = result.step is Step.DEAL or racer in result.deal
        return (result.deal.get(racer),) * is_dealing
    # The kept card is sorted last, so that it covers no other card's rank.
    hand = sorted(
        result.hands.get(racer, ()), key=lambda card: card == result.kept_cards.get(racer)
    )
    return tuple(hand) or (None,) * result.draws.get(racer, 0)


def describe_card(result: RoundResult, racer: int) -> tuple[str, str]:
    """Return the text and tone for the kept card's effect, or else for the roll's outcome."""
    row, check = result.card_rows.get(racer), result.checks.get(racer)
    if row is None:
        if check is None or check.outcome is None:
            return "", "muted"
        return str(check.outcome).capitalize(), get_outcome_tone(check.outcome)
    if cards.is_club(result.kept_cards[racer]):
        return row.complication, "bad" if row.risk is Risk.CRASH else "warn"
    if not result.is_armed:
        return "Clear air", "muted"
    return row.range + " range" * (row.attack is not None), "muted"


def describe_action(result: RoundResult, racer: int) -> str:
    """Return a short label for the outcome of the turn of `racer`."""
    turn = result.turns.get(racer)
    if out_reason := result.states[racer].out:
        return out_reason.capitalize()
    if turn is None or turn.declaration is None:
        return ""
    if turn.declaration is Declaration.HOLD:
        return "No action"
    return "Overtakes" if turn.declaration is Declaration.POSITION else "Attacks"


def describe_incidents(result: RoundResult, racer: int) -> tuple[str, ...]:
    """Return what happened to `racer` in this round, oldest first."""
    incidents, action = result.incidents.get(racer, ()), describe_action(result, racer).lower()
    is_action_needed = not incidents or result.states[racer].out
    return (*incidents, action) if action and is_action_needed else incidents


def format_events(events: Sequence[str], name: str) -> str:
    """Join `events` for display beside the racer's `name`, which is removed from each."""
    message = "; ".join(event.removeprefix(f"{name} ") for event in events)
    return message[:1].upper() + message[1:]


def build_turn_facts(result: RoundResult, entrant_infos: Mapping[int, EntrantInfo]) -> list[Fact]:
    """Return the advantage, target, range and complication facts of the current turn."""
    assert result.active_racer is not None
    racer = result.active_racer
    turn, row, card = result.turns[racer], result.card_rows.get(racer), result.kept_cards.get(racer)
    if turn.rival is None or turn.racer_ahead is None:
        advantage = Fact("Advantage", "No", "Nobody to pass", "muted")
    else:
        own_card, rival_card = (
            cards.format_card(c) if c else "no card"
            for c in (card, result.kept_cards.get(turn.rival))
        )
        verdict, tone = ("Yes", "good") if turn.advantage else ("No", "muted")
        advantage = Fact("Advantage", verdict, f"{own_card} against {rival_card}", tone)
    target = Fact("In front", "Nobody", "Leads the race", "muted")
    if turn.racer_ahead is not None:
        allowed_actions = [*["pass"] * turn.advantage, *["attack"] * bool(turn.attack)]
        options_text = f"May {' or '.join(allowed_actions)}" if allowed_actions else "Out of reach"
        options_text = "Under attack" if turn.declaration else options_text
        target = Fact("In front", entrant_infos[turn.racer_ahead].name, options_text)
    range_fact = Fact("Range", row.range if row else "None", turn.no_attack_reason, "muted")
    if turn.attack and row:
        detail = f"Attack at {format_signed(turn.attack.total)}"
        range_fact = Fact("Range", row.range, detail, explanation=turn.attack)
    if turn.attack and cards.is_joker(card):
        return [advantage, target, range_fact, Fact("Joker", "Bonus", "Also to damage", "good")]
    return [advantage, target, range_fact, _build_complication_fact(result, racer)]


def _build_complication_fact(result: RoundResult, racer: int) -> Fact:
    if not cards.is_club(result.kept_cards.get(racer)):
        return Fact("Complication", "None", tone="muted")
    row = result.card_rows[racer]
    roll = "Piloting" + f" at {format_signed(row.piloting)}" * bool(row.piloting)
    detail = {
        Risk.CRASH: f"{roll}, or crash out",
        Risk.COLLISION: f"{roll}, or collide",
        Risk.DISTRACTION: "No attack this round",
    }
    tone, checks = describe_card(result, racer)[1], result.turns[racer].checks
    if row.risk is not Risk.DISTRACTION and (outcome := checks[0].outcome):
        roll_text = f"Rolled {format_total(outcome)}: {outcome}"
        return Fact("Complication", row.complication, roll_text, tone, checks[0].breakdown)
    return Fact("Complication", row.complication, detail[row.risk], tone)
