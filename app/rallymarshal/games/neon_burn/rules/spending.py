"""Evaluates the spending of the Bonuses that survive elimination."""

from msgspec import Struct

from rallymarshal.core.answer_types import ChoiceAnswer, Option
from rallymarshal.core.rule_context import AnswerRequiredError
from rallymarshal.core.text import format_signed
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.result import DieStatus
from rallymarshal.games.neon_burn.rules.segment_state import SegmentState
from rallymarshal.games.neon_burn.rules.setup import INTEGRITY, POSITION, TRAFFIC, RaceType

ADVANCE = "position"

_FALLBACK_SHORTCUTS = "bcdefghjklmquvwxyz"


class Attack(Struct, frozen=True):
    target: int
    resource: str
    amount: int
    weapon: str = ""

    @property
    def id(self) -> str:
        return f"{self.target}/{self.weapon}"


def parse_attack_target(choice: str) -> int | None:
    """Return the target of the spending answer `choice`, or None if it is `ADVANCE`."""
    return None if choice == ADVANCE else int(choice.partition("/")[0])


def list_attacks(segment_state: SegmentState, racer: int) -> list[Attack]:
    """Return the attacks that `racer` can make with one Bonus at the current Positions."""
    race_type, own_position = segment_state.setup.kind, segment_state.racers[racer].position
    weapons = segment_state.setup.kits[racer].weapons if race_type is RaceType.COMBAT else ()
    available_attacks = []
    for rival, state in segment_state.racers.items():
        if race_type is RaceType.RALLY or rival in (racer, TRAFFIC) or state.out_reason:
            continue
        if (
            state.position == own_position
            and segment_state.is_named_racer(racer)
            and segment_state.is_named_racer(rival)
        ):
            available_attacks.append(Attack(rival, INTEGRITY, segment_state.rules.bonus.integrity))
        available_attacks += [
            Attack(rival, weapon.resource, weapon.amount, weapon.name)
            for weapon in weapons
            if weapon.can_reach(state.position - own_position)
            and (weapon.resource == POSITION or state.resources.get(weapon.resource))
        ]
    return available_attacks


def spend_bonuses(segment_state: SegmentState) -> None:
    """Spend Bonuses in placing order. With no attack available, one buys Position unprompted."""
    for racer, state in segment_state.racers.items():
        bonus_count = (
            sum(die.status is DieStatus.KEPT for die in state.dice) if racer != TRAFFIC else 0
        )
        position_gain = 0
        for bonus in range(1, bonus_count + 1):
            segment_state.apply_pending_actions(answer_keys.build_spend_key(racer, bonus))
            if state.out_reason:
                break
            if attack := _request_attack(segment_state, racer, bonus, bonus_count):
                _apply_attack(segment_state, racer, attack)
            else:
                explanation = segment_state.rules.build_explanation(
                    "bonus", f"Bonus in Segment {segment_state.result.number}"
                )
                position_gain += segment_state.change_resource(
                    racer, POSITION, segment_state.rules.bonus.position, explanation
                )
        if position_gain:
            segment_state.context.add_message(
                f"{segment_state.get_name(racer)} gains {position_gain} Position", public=True
            )


def _request_attack(
    segment_state: SegmentState, racer: int, bonus: int, bonus_count: int
) -> Attack | None:
    key = answer_keys.build_spend_key(racer, bonus)
    attacks_by_id = {attack.id: attack for attack in list_attacks(segment_state, racer)}
    if not attacks_by_id and not segment_state.context.has_answer(key):
        return None
    options = [
        Option(ADVANCE, f"{format_signed(segment_state.rules.bonus.position)} Position", "p")
    ]
    fallback_shortcuts, used_shortcuts = iter(_FALLBACK_SHORTCUTS), set()
    for attack in attacks_by_id.values():
        # The first attack on each rival uses their racing number as its shortcut.
        number = segment_state.stage_input.entrants[attack.target].number
        shortcut = (
            number
            if len(number) == 1 and number not in used_shortcuts
            else next(fallback_shortcuts, "")
        )
        used_shortcuts.add(shortcut)
        text = f"{attack.weapon or 'Ram'}: {segment_state.get_name(attack.target)} −{attack.amount}"
        options.append(Option(attack.id, f"{text} {attack.resource}", shortcut))
    prompt = f"{segment_state.get_name(racer)} spends Bonus {bonus} of {bonus_count}"
    if (
        choice := segment_state.request_answer(
            key, ChoiceAnswer(tuple(options)), prompt, racer, ADVANCE
        )
    ) is None:
        segment_state.result.turn = racer
        raise AnswerRequiredError
    return attacks_by_id.get(choice)


def _apply_attack(segment_state: SegmentState, racer: int, attack: Attack) -> None:
    name, target = segment_state.get_name(racer), segment_state.get_name(attack.target)
    remaining = segment_state.racers[attack.target].resources[attack.resource]
    amount = attack.amount if attack.resource == POSITION else min(attack.amount, remaining)
    verb = f"fires {attack.weapon} at" if attack.weapon else "rams"
    segment_state.context.add_message(
        f"{name} {verb} {target}, who loses {amount} {attack.resource}", public=True
    )
    text = f"{attack.weapon or 'rammed'} by {name} in Segment {segment_state.result.number}"
    explanation = segment_state.rules.build_explanation(
        "weapons" if attack.weapon else "bonus", text
    )
    segment_state.change_resource(attack.target, attack.resource, -amount, explanation)
    segment_state.racers[racer].attacks.append(f"{verb} {target}")
