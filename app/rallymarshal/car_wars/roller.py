"""How Car Wars rules request dice, so that typed play and automatic play run the same code."""

from collections.abc import Sequence
from typing import Protocol, Unpack

from rallymarshal.core.answer_types import FacesAnswer, RollAnswer, TableRollAnswer
from rallymarshal.core.dice import Dice, RandomSource, choose_random
from rallymarshal.core.rule_context import QuestionOptions, RuleContext


class Roller(Protocol):
    """key is a path to what the roll decides. The same key must give the same answer."""

    def roll_total(self, key: str, dice: Dice, prompt: str) -> int:
        """Return the total, including the modifier of dice."""

    def roll_faces(self, key: str, dice: Dice, prompt: str) -> tuple[int, ...]:
        """Return each die, for a rule that reads them separately."""

    def choose_index(self, key: str, labels: Sequence[str], prompt: str) -> int:
        """Return an index into labels, each with equal odds. One label needs no roll."""


class ContextRoller:
    """Requests each roll as a question. Raises AnswerRequiredError while one has no answer."""

    def __init__(self, context: RuleContext, **options: Unpack[QuestionOptions]) -> None:
        self._context = context
        self._options = options

    def roll_total(self, key: str, dice: Dice, prompt: str) -> int:
        answer_type = RollAnswer(Dice(dice.count, dice.sides))
        roll = self._context.require_answer(key, answer_type, prompt, **self._options)
        return roll + dice.modifier

    def roll_faces(self, key: str, dice: Dice, prompt: str) -> tuple[int, ...]:
        answer_type = FacesAnswer(Dice(dice.count, dice.sides))
        return self._context.require_answer(key, answer_type, prompt, **self._options)

    def choose_index(self, key: str, labels: Sequence[str], prompt: str) -> int:
        if len(labels) == 1:
            return 0
        answer_type = TableRollAnswer(Dice(1, len(labels)), lambda roll: labels[roll - 1])
        return self._context.require_answer(key, answer_type, prompt, **self._options) - 1


class RandomRoller:
    """Draws every roll from rng, ignoring its key. For fights that are never replayed."""

    def __init__(self, rng: RandomSource) -> None:
        self._rng = rng

    def roll_total(self, key: str, dice: Dice, prompt: str) -> int:
        return dice.roll_total(self._rng)

    def roll_faces(self, key: str, dice: Dice, prompt: str) -> tuple[int, ...]:
        return dice.roll_faces(self._rng)

    def choose_index(self, key: str, labels: Sequence[str], prompt: str) -> int:
        return choose_random(range(len(labels)), self._rng) if len(labels) > 1 else 0
