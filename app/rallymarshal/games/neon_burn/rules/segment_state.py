"""The mutable state of a Segment during evaluation, including adjustments and tricks."""

from collections.abc import Iterator

from rallymarshal.core.answer_types import D6, AnswerType
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.rule_context import Audience, RuleContext, get_action_key
from rallymarshal.core.text import format_signed
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.result import (
    BurnStageInput,
    Die,
    Racer,
    SegmentResult,
    Step,
)
from rallymarshal.games.neon_burn.rules.setup import (
    FOCUS,
    FUEL,
    INTEGRITY,
    POSITION,
    RESOURCES,
    TRAFFIC,
    Adjustment,
    BurnAction,
    ChangeDie,
    MoveDie,
    NoteEffect,
    RerollDie,
    TradeResource,
    TrickUse,
    get_resource_account,
    get_trick_usage_account,
)
from rallymarshal.games.neon_burn.rules.tables import TrickType

_TRICK_TYPES: dict[type[TrickUse], TrickType] = {
    RerollDie: TrickType.REROLL,
    ChangeDie: TrickType.CHANGE,
    MoveDie: TrickType.MOVE,
    TradeResource: TrickType.TRADE,
    NoteEffect: TrickType.NOTE,
}


class SegmentState:
    def __init__(self, stage_input: BurnStageInput, context: RuleContext) -> None:
        self.stage_input, self.context = stage_input, context
        self.rules, self.setup = stage_input.rules, stage_input.setup
        setup, previous = stage_input.setup, stage_input.previous
        self._actions: dict[int, BurnAction] = dict(enumerate(context.actions))
        stats: dict[int, list[str]] = {}
        for stat_account in stage_input.balances:
            if stat_account.kind == "stat":
                stats.setdefault(stat_account.id, []).append(stat_account.detail)
        order = [racer for racer in (previous.racers if previous else setup.kits) if racer]
        self.racers = {racer: self._create_racer(racer, stats.get(racer, [])) for racer in order}
        self.result = SegmentResult(
            number=stage_input.number,
            segment_count=setup.segment_count,
            laps=setup.laps,
            kind=setup.kind,
            name=setup.segment.name,
            special=setup.segment.special,
            environment=setup.environment,
            racers=self.racers,
            field=setup.field,
            field_can_win=self.rules.switches.field_can_win,
            fallout=previous.fallout if previous else 0,
        )
        if setup.street.pool:
            self.racers[TRAFFIC] = Racer({})
        if previous is None:
            self._initialize_resources()
        self.reorder_racers()

    def get_name(self, racer: int) -> str:
        return self.stage_input.entrants[racer].name if racer else "Traffic"

    def list_running_racers(self) -> list[int]:
        return [racer for racer, state in self.racers.items() if not state.out_reason]

    def is_named_racer(self, racer: int) -> bool:
        return racer not in (TRAFFIC, self.setup.field)

    def begin_step(self, step: Step) -> None:
        self.result.step = self.context.step = step
        self.result.turn = None

    def reorder_racers(self, order: list[int] | None = None) -> None:
        """Sort the racers by descending Position.

        Ties follow `order`, or else the current order.
        """
        traffic_sign = 1 if self.rules.traffic.places_last else -1

        def get_sort_key(racer: int) -> tuple[bool, int, int]:
            state = self.racers[racer]
            return bool(state.out_reason), traffic_sign * (racer == TRAFFIC), -state.position

        for racer in sorted(dict.fromkeys([*(order or ()), *self.racers]), key=get_sort_key):
            self.racers[racer] = self.racers.pop(racer)

    def request_answer[T](
        self,
        key: str,
        answer_type: AnswerType[T],
        prompt: str,
        racer: int,
        default: T | None = None,
    ) -> T | None:
        """Request an answer with a public audience, as every answer in this game has."""
        return self.context.request_answer(
            key, answer_type, prompt, default=default, entrant=racer, audience=Audience.PLAYERS
        )

    def change_resource(
        self, racer: int, resource: str, amount: int, explanation: Explanation
    ) -> int:
        """Post `amount` to `resource` and return the change. Only Position can go below 0."""
        state = self.racers[racer]
        previous_amount, was_out = state.resources.get(resource, 0), state.out_reason
        amount = amount if resource == POSITION else max(amount, -previous_amount)
        state.resources[resource] = previous_amount + amount
        self.context.add_posting(
            get_resource_account(racer, resource), amount, explanation, public=True
        )
        if state.out_reason and not was_out:
            name = self.get_name(racer)
            text = f"{name} is out in Segment {self.result.number}, with {state.out_reason}"
            self.context.add_message(text, public=True, headline=True)
        return amount

    def apply_pending_actions(self, key: str | None = None) -> None:
        """Apply the adjustments and trades recorded before question `key`, or all if it is None.

        An action whose `before_key` is no longer requested applies at the first key of a later
        phase.
        """
        for action_index, action in list(self._actions.items()):
            if not isinstance(action, Adjustment | TradeResource):
                continue
            if (
                key is None
                or key == action.before_key
                or answer_keys.get_phase_index(action.before_key) < answer_keys.get_phase_index(key)
            ):
                del self._actions[action_index]
                if isinstance(action, Adjustment):
                    self._apply_adjustment(action_index, action)
                else:
                    self._apply_trade(action_index, action)

    def apply_note_effects(self) -> None:
        for action_index, action in self._pop_actions(NoteEffect):
            self._use_trick(action_index, action, f"notes: {action.text}", public=False)

    def apply_dice_tricks(self, owner: int) -> bool:
        """Apply the tricks on the pool of `owner`. Return False if a reroll is unanswered."""
        dice = self.racers[owner].dice
        for action_index, action in self._pop_actions(RerollDie, ChangeDie, owner=owner):
            assert isinstance(action, RerollDie | ChangeDie)
            die = self._find_die(action_index, action)
            if die is None:
                continue
            die_label = f"{self.get_name(owner)}'s {die.face}"
            if isinstance(action, ChangeDie):
                if not 1 <= action.face <= 6:
                    self._reject_action(action_index, f"A d6 has no face {action.face}.")
                elif self._use_trick(
                    action_index, action, f"turns {die_label} into a {action.face}"
                ):
                    die.face = action.face
            elif self._use_trick(action_index, action, f"rerolls {die_label}"):
                key = answer_keys.build_reroll_key(owner, die.index, action.number)
                self.apply_pending_actions(key)
                if (face := self.request_answer(key, D6, f"Reroll of {die_label}", owner)) is None:
                    return False
                die.face = face
        dice.sort(key=lambda die: -die.face)
        return True

    def move_dice(self, owner: int) -> None:
        for action_index, action in self._pop_actions(MoveDie, owner=owner):
            if (die := self._find_die(action_index, action)) is None:
                continue
            die_label = f"{self.get_name(owner)}'s {die.face}"
            if die.slot is None:
                self._reject_action(
                    action_index, f"{die_label} isn't in a slot, so it can't be moved."
                )
            elif not 1 <= action.slot <= self.result.slot_count:
                self._reject_action(action_index, f"This Segment has no slot {action.slot}.")
            elif self._use_trick(
                action_index, action, f"moves {die_label} from slot {die.slot} to {action.slot}"
            ):
                die.slot = action.slot

    def reject_remaining_actions(self) -> None:
        for action_index in self._actions:
            self._reject_action(
                action_index, "A trick was played on a die that isn't in this Segment."
            )

    def _create_racer(self, racer: int, stats: list[str]) -> Racer:
        kit, balances = self.setup.kits[racer], self.stage_input.balances
        names = (*RESOURCES, *kit.stats, *stats) if self.is_named_racer(racer) else (POSITION,)
        resources = {name: balances.get(get_resource_account(racer, name), 0) for name in names}
        uses = {
            t.name: t.uses - balances.get(get_trick_usage_account(racer, t.name), 0)
            for t in kit.tricks
        }
        return Racer(resources, resources[POSITION], uses)

    def _initialize_resources(self) -> None:
        defaults = self.rules.racer
        explanation = self.rules.build_explanation("racer", "at the start")
        initial_resources = {
            FUEL: defaults.fuel,
            INTEGRITY: defaults.integrity,
            FOCUS: defaults.focus,
        }
        for racer in filter(self.is_named_racer, self.racers):
            for resource, amount in (initial_resources | self.setup.kits[racer].stats).items():
                self.change_resource(racer, resource, amount, explanation)

    def _pop_actions[A: BurnAction](
        self, *action_types: type[A], owner: int | None = None
    ) -> Iterator[tuple[int, A]]:
        for action_index, action in list(self._actions.items()):
            if isinstance(action, action_types) and getattr(action, "owner", None) == owner:
                del self._actions[action_index]
                yield action_index, action

    def _reject_action(self, action_index: int, message: str) -> None:
        self.context.invalid_inputs[get_action_key(action_index)] = message

    def _find_die(self, action_index: int, action: RerollDie | ChangeDie | MoveDie) -> Die | None:
        die = next((die for die in self.racers[action.owner].dice if die.index == action.die), None)
        if die is None:
            self._reject_action(
                action_index, f"{self.get_name(action.owner)} has no such die for {action.trick}."
            )
        return die

    def _use_trick(
        self, action_index: int, action: TrickUse, effect: str, *, public: bool = True
    ) -> bool:
        """Consume one use of the trick and log `effect`, or reject the action and return False."""
        kit = self.setup.kits.get(action.racer)
        if not kit or (action.trick, _TRICK_TYPES[type(action)]) not in [
            (t.name, t.kind) for t in kit.tricks
        ]:
            self._reject_action(
                action_index, f"Racer {action.racer} has no such trick as {action.trick}."
            )
            return False
        state, name = self.racers[action.racer], self.get_name(action.racer)
        if state.out_reason or state.tricks[action.trick] <= 0:
            error_text = (
                "is out of the race" if state.out_reason else f"has no uses of {action.trick} left"
            )
            self._reject_action(action_index, f"{name} {error_text}.")
            return False
        state.tricks[action.trick] -= 1
        explanation = self.rules.build_explanation(
            "tricks", f"{action.trick} in Segment {self.result.number}"
        )
        self.context.add_posting(
            get_trick_usage_account(action.racer, action.trick), 1, explanation, public=public
        )
        self.context.add_message(f"{name} plays {action.trick}, and {effect}", public=public)
        return True

    def _apply_trade(self, action_index: int, action: TradeResource) -> None:
        rate = self.rules.trade
        resources = self.racers[action.racer].resources if action.racer in self.racers else {}
        effect = f"trades {rate.give} {action.give} for {rate.gain} {action.gain}"
        if action.give == action.gain or not {action.give, action.gain} <= resources.keys():
            self._reject_action(
                action_index,
                "A trade needs two different resources that the racer has, "
                f"not {action.give} and {action.gain}.",
            )
        elif action.give != POSITION and resources[action.give] < rate.give:
            self._reject_action(
                action_index,
                f"{self.get_name(action.racer)} has too little {action.give} to trade.",
            )
        elif self._use_trick(action_index, action, effect):
            explanation = self.rules.build_explanation("trade", action.trick)
            self.change_resource(action.racer, action.gain, rate.gain, explanation)
            self.change_resource(action.racer, action.give, -rate.give, explanation)

    def _apply_adjustment(self, action_index: int, action: Adjustment) -> None:
        if action.racer not in self.setup.kits:
            self._reject_action(action_index, f"Racer {action.racer} isn't in this race.")
            return
        name = self.get_name(action.racer)
        previous_amount = self.racers[action.racer].resources.get(action.resource, 0)
        if action.resource != POSITION and not self.is_named_racer(action.racer):
            self._reject_action(
                action_index, f"{name} has only Position, and no {action.resource}."
            )
        elif action.resource != POSITION and previous_amount + action.amount < 0:
            self._reject_action(
                action_index, f"{name} has only {previous_amount} {action.resource}."
            )
        else:
            text = f"{name}: {format_signed(action.amount)} {action.resource}, by the referee"
            self.context.add_message(text, public=True)
            self.change_resource(
                action.racer, action.resource, action.amount, Explanation("Adjusted by the referee")
            )
