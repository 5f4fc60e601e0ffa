"""The mutable state of a round during evaluation: racers, Piloting checks and rulings."""

from copy import copy

from msgspec.structs import replace

from rallymarshal.core.answer_types import AnswerType, ChoiceAnswer, Option
from rallymarshal.core.checkpoints import CheckpointCache, copy_attributes
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.rule_context import AnswerRequiredError, Audience, RuleContext
from rallymarshal.core.text import format_count, format_signed
from rallymarshal.games.deaths_chase.rules import answer_keys, cards
from rallymarshal.games.deaths_chase.rules.result import (
    AFTER_ROLLS,
    ActiveModifier,
    Check,
    RoundResult,
)
from rallymarshal.games.deaths_chase.rules.setup import (
    UNTRAINED,
    ChaseStageInput,
    Duration,
    Ruling,
    RulingReason,
)
from rallymarshal.games.deaths_chase.rules.traits import DieTotals, TraitRoll, evaluate_trait_roll

_KEEP_ROLL_OPTION = Option(False, "No", "n")
_SPEND_BENNY_OPTION = Option(True, "Benny", "b")
_DEFAULT_RULING_REASON = "the referee's call"


class RoundState:
    """The state of one evaluation of a round. Every answer and message is public."""

    def __init__(
        self, stage_input: ChaseStageInput, context: RuleContext, result: RoundResult
    ) -> None:
        self.stage_input, self.context, self.result = stage_input, context, result
        self.rules, self.pilots = stage_input.rules, stage_input.setup.pilots
        self.initial_rivals: dict[int, int | None] = {}
        self.joker_delays: dict[int, int] = {}
        self._rulings = [
            (
                action,
                next_action.text
                if isinstance(next_action, RulingReason)
                else _DEFAULT_RULING_REASON,
            )
            for action, next_action in zip(
                context.actions, [*context.actions[1:], None], strict=False
            )
            if isinstance(action, Ruling)
        ]

    def copy_state(self, context: RuleContext) -> RoundState:
        """Return an independent copy that uses `context`. Call it only between turns."""
        duplicate = copy(self)
        duplicate.context, duplicate.result = context, copy(self.result)
        copy_attributes(self.result, duplicate.result, RoundResult.__struct_fields__)
        return duplicate

    def save_checkpoint(self) -> None:
        inputs = RuleContext({}, tuple(self.context.actions))
        CHECKPOINTS.save_state(self.copy_state(inputs), self.context)

    def get_top_speed(self, racer: int) -> int | None:
        top_speed = self.pilots[racer].top_speed
        return top_speed and top_speed >> self.result.states[racer].speed_halvings

    def add_incident(self, racer: int, text: str) -> None:
        self.result.incidents[racer] = (*self.result.incidents.get(racer, ()), text)

    def report_incident(self, racer: int, predicate: str, incident: str) -> None:
        """Log the name of `racer` followed by `predicate`, and add the shorter `incident`."""
        self.add_message(f"{self.get_name(racer)} {predicate}")
        self.add_incident(racer, incident)

    def get_name(self, racer: int) -> str:
        return self.stage_input.entrants[racer].name

    def is_flying(self, racer: int) -> bool:
        return not self.result.states[racer].out

    def request_answer[T](
        self,
        key: str,
        answer_type: AnswerType[T],
        prompt: str,
        racer: int | None,
        default: T | None = None,
        *,
        optional: bool = False,
    ) -> T | None:
        """Request a public answer. An `optional` one is required if its stored value is invalid."""
        return self.context.request_answer(
            key,
            answer_type,
            prompt,
            default=default,
            optional=optional and not self.context.has_answer(key),
            entrant=racer,
            audience=Audience.PLAYERS,
        )

    def require_answer[T](
        self,
        key: str,
        answer_type: AnswerType[T],
        prompt: str,
        racer: int,
        default: T | None = None,
    ) -> T:
        value = self.request_answer(key, answer_type, prompt, racer, default)
        if value is None:
            raise AnswerRequiredError(key)
        return value

    def require_all_answers(self) -> None:
        """Raise AnswerRequiredError if any question is open."""
        if self.context.open_questions:
            raise AnswerRequiredError

    def add_message(self, text: str, *, headline: bool = False) -> None:
        self.context.add_message(text, public=True, headline=headline)
        if self.result.active_racer is not None:
            self.result.turns[self.result.active_racer].events.append(text)

    def update_racer(self, racer: int, **changes: object) -> None:
        self.result.states[racer] = replace(self.result.states[racer], **changes)

    def eliminate_racer(self, racer: int, out_reason: str, text: str) -> None:
        result = self.result
        self.update_racer(racer, out=out_reason)
        result.order.remove(racer)
        result.crashed.insert(0, racer)
        self.add_message(f"{self.get_name(racer)} {text} on lap {result.lap}", headline=True)

    def apply_wounds(self, racer: int, wounds: int) -> None:
        max_wounds = self.rules.wounds.wrecked_at
        total = min(max(self.result.states[racer].wounds + wounds, 0), max_wounds)
        self.update_racer(racer, wounds=total)
        if total == max_wounds:
            self.eliminate_racer(racer, "wrecked", "is wrecked")

    def build_common_terms(self, racer: int) -> list[Term]:
        """Return the modifiers that apply to both the Piloting and the attack rolls of `racer`."""
        wounds = self.result.states[racer].wounds
        has_joker = cards.is_joker(self.result.kept_cards.get(racer))
        return [
            Term(wounds * self.rules.wounds.each, "wound" if wounds == 1 else "wounds"),
            Term(has_joker * self.rules.joker.bonus, "Joker"),
        ]

    def roll_piloting_check(
        self,
        key: str,
        racer: int,
        title: str,
        path: str,
        *terms: Term,
        stop_on_failure: bool = False,
    ) -> Check:
        """Request a Piloting roll. `path` names the rule table for its explanation."""
        pilot = self.pilots[racer]
        modifier_terms = [
            Term(pilot.edges, "Edges"),
            *terms,
            *self.build_common_terms(racer),
            *(Term(note.piloting, note.reason) for note in self.result.states[racer].notes),
        ]
        modifiers = self.rules.build_explanation(
            path, title, *(term for term in modifier_terms if term.amount)
        )
        return self.roll_trait(key, racer, pilot.die, modifiers, stop_on_failure=stop_on_failure)

    def roll_trait(
        self, key: str, racer: int, die: int, modifiers: Explanation, *, stop_on_failure: bool
    ) -> Check:
        """Request a roll of the trait `die` and any Benny rerolls.

        With `stop_on_failure`, a failed roll makes the Benny question required.
        """
        trait, name, title = self.rules.trait, self.get_name(racer), modifiers.text
        if die == UNTRAINED and trait.untrained:
            terms = (Term(trait.untrained, "untrained"), *modifiers.terms)
            modifiers = replace(modifiers, terms=terms)
        dice = (die or trait.untrained_die, *[trait.wild_die] * self.pilots[racer].wild_card)
        check, answer_type = Check(dice, modifiers), TraitRoll(dice)
        die_totals = self.request_answer(key, answer_type, f"{title} for {name}", racer)
        while die_totals:
            check = self._add_roll(check, die_totals)
            number, benny_count = len(check.rolls), self.result.states[racer].bennies
            benny_key = answer_keys.build_benny_key(key, number)
            assert check.outcome is not None
            if not benny_count and not self.context.has_answer(benny_key):
                return self._finalize_check(check, racer)
            choice = ChoiceAnswer(
                (_KEEP_ROLL_OPTION, _SPEND_BENNY_OPTION) if benny_count else (_KEEP_ROLL_OPTION,)
            )
            total_text = Unit.NUMBER.format_amount(check.outcome.total)
            # A critical failure fails even if its total reaches the target number.
            target_text = "critical failure" if check.outcome.critical else f"needs {trait.success}"
            prompt = f"{name} rolled {total_text} ({target_text}). Spend a Benny?"
            optional = check.outcome.success or not stop_on_failure
            if not self.request_answer(benny_key, choice, prompt, racer, False, optional=optional):
                is_undecided = self.context.questions[benny_key].is_open
                return (
                    check
                    if is_undecided
                    else self._finalize_check(replace(check, benny_key=benny_key), racer)
                )
            self.update_racer(racer, bennies=benny_count - 1)
            die_totals = self.request_answer(
                answer_keys.build_reroll_key(key, number),
                answer_type,
                f"Benny reroll for {name}",
                racer,
            )
        return check

    def grant_bennies(self) -> None:
        """Apply the Benny grants made before the turns, so that they can be spent on the roll."""
        for ruling, _ in self._rulings:
            if _is_early_benny_grant(ruling):
                self._add_bennies(ruling)

    def apply_due_rulings(self, sequence_index: int | None) -> None:
        """Apply the pending rulings up to `sequence_index`, or all of them if it is None."""
        due_rulings = [
            item
            for item in self._rulings
            if sequence_index is None or item[0].sequence_index <= sequence_index
        ]
        self._rulings = [
            item
            for item in self._rulings
            if sequence_index is not None and item[0].sequence_index > sequence_index
        ]
        for ruling, reason in due_rulings:
            if self.is_flying(ruling.racer):
                self._apply_ruling(ruling, reason)

    def _apply_ruling(self, ruling: Ruling, reason: str) -> None:
        state = self.result.states[ruling.racer]
        if ruling.piloting or ruling.attack:
            note = ActiveModifier(
                ruling.piloting, ruling.attack, reason, self._compute_last_round(ruling)
            )
            self.update_racer(ruling.racer, notes=(*state.notes, note))
        if not _is_early_benny_grant(ruling):
            self._add_bennies(ruling)
        if ruling.places:
            order = self.result.order
            index = order.index(ruling.racer)
            order.insert(max(index - ruling.places, 0), order.pop(index))
        if effects := describe_ruling(replace(ruling, piloting=0, attack=0, crashes=False)):
            self.add_incident(ruling.racer, effects)
        if ruling.crashes:
            self.eliminate_racer(ruling.racer, "crashed", "crashes out")
        elif ruling.wounds:
            self.apply_wounds(ruling.racer, ruling.wounds)

    def _add_bennies(self, ruling: Ruling) -> None:
        benny_count = self.result.states[ruling.racer].bennies
        self.update_racer(ruling.racer, bennies=max(benny_count + ruling.bennies, 0))

    def _compute_last_round(self, ruling: Ruling) -> int | None:
        """Return the stage number in which the modifier of `ruling` expires, or None for never.

        A ruling made after this round's roll or turn starts counting in the next round.
        """
        result, number = self.result, self.stage_input.number
        is_attack_pending = not ruling.piloting and ruling.racer not in result.turns
        first_round = number + (ruling.sequence_index >= AFTER_ROLLS and not is_attack_pending)
        lap_end_round = number + max(result.rounds - result.round, 0)
        if ruling.lasts is Duration.LAP:
            return lap_end_round if first_round <= lap_end_round else lap_end_round + result.rounds
        return first_round if ruling.lasts is Duration.ROUND else None

    def _add_roll(self, check: Check, die_totals: DieTotals) -> Check:
        rolls = (*check.rolls, die_totals)
        best, modifiers = max(map(max, rolls)), check.modifiers
        outcome = evaluate_trait_roll(self.rules.trait, check.dice, best, modifiers.total)
        rolls_text = "; with a Benny, ".join(map(TraitRoll(check.dice).format_value, rolls))
        text = f"{modifiers.text}: {outcome}. The dice: {rolls_text}"
        breakdown = replace(modifiers, text=text, terms=(Term(best, "rolled"), *modifiers.terms))
        return replace(check, rolls=rolls, outcome=outcome, breakdown=breakdown)

    def _finalize_check(self, check: Check, racer: int) -> Check:
        if check.outcome and check.outcome.critical:
            self.context.notices.append(
                f"{self.get_name(racer)}'s critical failure is yours to judge"
            )
        return replace(check, is_final=True)


CHECKPOINTS = CheckpointCache[RoundState]()
"""Each state is from after the Piloting rolls, or from between two turns."""


def _is_early_benny_grant(ruling: Ruling) -> bool:
    return ruling.bennies > 0 and ruling.sequence_index <= AFTER_ROLLS


def describe_ruling(ruling: Ruling) -> str:
    """Return the effects of `ruling`, as in `+2 Piloting for the lap, 1 wound repaired`."""
    rolls = {"Piloting": ruling.piloting, "to attack": ruling.attack}
    parts = [
        f"{format_signed(amount)} {label} {ruling.lasts}"
        for label, amount in rolls.items()
        if amount
    ]
    if ruling.wounds:
        parts.append(format_count(abs(ruling.wounds), "wound") + " repaired" * (ruling.wounds < 0))
    if ruling.bennies:
        bennies = format_count(abs(ruling.bennies), "Benny", "Bennies")
        parts.append(f"{bennies} {'given' if ruling.bennies > 0 else 'spent'}")
    if ruling.places:
        parts.append(
            f"{'up' if ruling.places > 0 else 'down'} {format_count(abs(ruling.places), 'place')}"
        )
    return ", ".join(parts + ["crashes out"] * ruling.crashes)
