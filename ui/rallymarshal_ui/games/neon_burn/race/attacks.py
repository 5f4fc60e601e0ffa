"""Spending a Bonus on an attack: the target is chosen first, and then the weapon."""

from collections.abc import Mapping
from functools import partial

from rallymarshal.core.answer_types import Option
from rallymarshal.core.rule_context import Question
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.neon_burn.rules import spending
from rallymarshal.games.neon_burn.rules.result import Step
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController


def group_attacks(question: Question | None) -> dict[int, list[Option[str]]]:
    """Return the attack options of `question` by target. Empty unless it spends a Bonus."""
    attacks: dict[int, list[Option[str]]] = {}
    for option in (
        question.answer_type.get_options() if question and question.step == Step.SPEND else ()
    ):
        if target := spending.parse_attack_target(option.value):
            attacks.setdefault(target, []).append(option)
    return attacks


def prompt_for_weapon(input_controller: InputController, target: int | None) -> None:
    """Offer the attacks on `target`. A sole attack is made at once."""
    if target and (options := group_attacks(input_controller.question).get(target)):
        name = input_controller.session.entrant_infos[target].name
        input_controller.show_numbered_menu(
            f"Attack {name} with",
            [
                (
                    option.label.replace(f": {name} ", " ", 1),
                    partial(input_controller.submit_answer, option.value),
                )
                for option in options
            ],
        )


def get_attack_bindings(
    input_controller: InputController, entrant_infos: Mapping[int, EntrantInfo]
) -> list[KeyBinding]:
    """Return a binding for each target. The letters of further attacks work but aren't listed."""
    key_bindings = []
    for target, (first, *others) in group_attacks(input_controller.question).items():
        prompt = partial(prompt_for_weapon, input_controller, target)
        key_bindings.append(KeyBinding(first.key.upper(), entrant_infos[target].name, prompt))
        key_bindings += [
            KeyBinding(
                o.key.upper(), o.label, partial(input_controller.submit_answer, o.value), False
            )
            for o in others
        ]
    return [binding for binding in key_bindings if binding.key]
