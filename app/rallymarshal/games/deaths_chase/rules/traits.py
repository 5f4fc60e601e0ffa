"""Trait rolls: the Wild Die, aces, raises and critical failures."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import ClassVar

from msgspec import Struct

from rallymarshal.core.answer_types import AnswerType, convert_value, parse_integer
from rallymarshal.core.dice import Dice, RandomSource
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import format_count
from rallymarshal.games.deaths_chase.rules.tables import Rules, Trait

type DieTotals = tuple[int, ...]
"""The totals of the trait die and the Wild Die, including aces, or only the higher total."""

_MAX_DIE_TOTAL = 999


class Outcome(Struct, frozen=True):
    total: int
    success: bool
    raises: int
    critical: bool

    def __str__(self) -> str:
        if self.raises:
            return "a raise" if self.raises == 1 else format_count(self.raises, "raise")
        return "success" if self.success else "critical failure" if self.critical else "failure"


def evaluate_trait_roll(
    trait: Trait, dice: tuple[int, ...], best_die: int, modifier: int
) -> Outcome:
    """Return the outcome of `best_die` plus `modifier`. A critical failure always fails."""
    total, critical = best_die + modifier, len(dice) > 1 and best_die == 1
    success = total >= trait.success and not critical
    raises = (total - trait.success) // trait.per_raise if success else 0
    return Outcome(total, success, raises, critical)


def count_earned_cards(rules: Rules, outcome: Outcome) -> int:
    return 1 + outcome.raises if outcome.success or rules.switches.everyone_gets_a_card else 0


@dataclass(frozen=True)
class TraitRoll(AnswerType[DieTotals]):
    """A trait roll, typed as `7 3`, as `8+3 2` after an ace, or as the higher total alone."""

    dice: tuple[int, ...]
    """The sides of the trait die, and of the Wild Die if there is one."""
    rollable: ClassVar[bool] = True

    def validate_value(self, value: object) -> DieTotals:
        die_totals = convert_value(value, tuple[int, ...])
        if not 1 <= len(die_totals) <= len(self.dice):
            raise ValidationError(
                f"Enter one total for each die ({self.get_input_hint()}), not {len(die_totals)}."
            )
        for total in die_totals:
            if not 1 <= total <= _MAX_DIE_TOTAL:
                raise ValidationError(
                    f"A die totals 1 to {_MAX_DIE_TOTAL} with its aces, not {total}. "
                    "Leave the modifiers out."
                )
        pairs = zip(die_totals * len(self.dice), self.dice, strict=False)
        aced_dice = [(total, sides) for total, sides in pairs if total % sides == 0]
        # A single total may be from either die, so it is invalid only if it aces on both.
        if len(aced_dice) > len(self.dice) - len(die_totals):
            total, sides = aced_dice[0]
            raise ValidationError(
                f"A d{sides} can't stop on {total}: it has aced, so roll again and add."
            )
        return die_totals

    def parse_text(self, text: str) -> DieTotals:
        dice = re.findall(r"[^\s,]+", re.sub(r"\s*\+\s*", "+", text))
        faces = [[parse_integer(face) for face in die.split("+")] for die in dice]
        for index, (*aces, _) in enumerate(faces):
            max_faces = self.dice if len(faces) == 1 else self.dice[index : index + 1]
            if aces and not any(set(aces) == {top} for top in max_faces):
                raise ValidationError(
                    f"In “{dice[index][:40]}”, only a die's highest face can be added to. "
                    "Leave the modifiers out."
                )
        return self.validate_value([sum(die) for die in faces])

    def roll_value(self, rng: RandomSource) -> DieTotals:
        return tuple(_roll_acing_die(sides, rng) for sides in self.dice)

    def format_value(self, value: DieTotals) -> str:
        return f"{value[0]}, Wild Die {value[1]}" if len(value) > 1 else str(value[0])

    def get_input_hint(self) -> str:
        return " and ".join(f"d{sides}" for sides in self.dice) + ", unmodified"


@dataclass(frozen=True)
class DamageRoll(AnswerType[int]):
    """The unmodified total of acing dice, typed as `17` or as each die: `8+3 6`."""

    dice: tuple[int, ...]
    """The sides of each die."""
    rollable: ClassVar[bool] = True

    def validate_value(self, value: object) -> int:
        total, minimum = convert_value(value, int), len(self.dice)
        if not minimum <= total <= minimum * _MAX_DIE_TOTAL:
            raise ValidationError(
                f"{format_dice_sum(self.dice)} totals {minimum} to {minimum * _MAX_DIE_TOTAL:,} "
                f"with its aces, not {total}."
            )
        if len(self.dice) == 1:
            TraitRoll(self.dice).validate_value([total])
        return total

    def parse_text(self, text: str) -> int:
        return self.validate_value(sum(map(parse_integer, re.findall(r"[^\s+]+", text))))

    def roll_value(self, rng: RandomSource) -> int:
        return sum(_roll_acing_die(sides, rng) for sides in self.dice)

    def get_input_hint(self) -> str:
        return f"total of {format_dice_sum(self.dice)}, unmodified"


def format_dice_sum(dice: tuple[int, ...]) -> str:
    return " + ".join(f"{count}d{sides}" for sides, count in Counter(dice).items())


def _roll_acing_die(sides: int, rng: RandomSource) -> int:
    total = 0
    while total % sides == 0:
        total += Dice(1, sides).roll_total(rng)
    return total
