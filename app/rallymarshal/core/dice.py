"""Dice specifications. The caller of a roll supplies the random source."""

import re
from collections.abc import Sequence
from itertools import groupby
from random import Random

import msgspec
from msgspec import Struct

from rallymarshal.core.errors import ValidationError

type RandomSource = Random

MAX_DICE = 1000
MAX_SIDES = 10_000
_NOTATION = re.compile(r"(\d{0,6})d(\d{1,6}|%)([+-]\d{1,6})?")
_FURTHER_DICE = re.compile(r"(?<=.)([+-])(\d{0,6}d(?:\d{1,6}|%))(?=[+-]|$)")


class Dice(Struct, frozen=True):
    count: int
    sides: int = 6
    modifier: int = msgspec.field(default=0, name="plus")
    is_d66: bool = msgspec.field(default=False, name="digits")
    """If true, the first die is the tens digit and the second the units digit."""

    @classmethod
    def from_notation(cls, text: str) -> Dice:
        match = _NOTATION.fullmatch("".join(text.lower().split()))
        if match and match[0] == "d66":
            return D66
        if not match:
            raise ValidationError(f"“{text[:40]}” isn't dice. Write them like 2d6 or 3d6+2.")
        count, sides = int(match[1] or 1), int(match[2].replace("%", "100"))
        if not (1 <= count <= MAX_DICE and 1 <= sides <= MAX_SIDES):
            raise ValidationError(f"Roll 1 to {MAX_DICE:,} dice of 1 to {MAX_SIDES:,} sides.")
        return cls(count, sides, int(match[3] or 0))

    @property
    def minimum(self) -> int:
        return 11 if self.is_d66 else self.count + self.modifier

    @property
    def maximum(self) -> int:
        return 66 if self.is_d66 else self.count * self.sides + self.modifier

    @property
    def totals(self) -> Sequence[int]:
        span = range(self.minimum, self.maximum + 1)
        return [total for total in span if 1 <= total % 10 <= 6] if self.is_d66 else span

    @property
    def signed_sides(self) -> tuple[int, ...]:
        """The sides of each die, negated if the die is subtracted."""
        return (self.sides,) * self.count

    def roll_faces(self, rng: RandomSource) -> tuple[int, ...]:
        # Only random() keeps its sequence from one Python version to the next.
        faces = tuple(int(rng.random() * self.sides) + 1 for _ in range(self.count))
        return (10 * faces[0], faces[1]) if self.is_d66 else faces

    def roll_total(self, rng: RandomSource) -> int:
        return sum(self.roll_faces(rng)) + self.modifier

    def __str__(self) -> str:
        if self.is_d66:
            return "d66"
        return f"{self.count}d{self.sides}" + (f"{self.modifier:+}" if self.modifier else "")


class DiceSum(Dice, frozen=True):
    """Dice that may add or subtract unlike dice, as in `1d8+1d12`. Only their total is used."""

    extra_sides: tuple[int, ...] = ()
    """The sides of each further die, negated if the die is subtracted."""

    @classmethod
    def from_notation(cls, text: str) -> DiceSum:
        notation = "".join(text.lower().split())
        terms = _FURTHER_DICE.findall(notation)
        first = Dice.from_notation(_FURTHER_DICE.sub("", notation) if terms else text)
        further = [(int(f"{sign}1"), Dice.from_notation(term)) for sign, term in terms[:MAX_DICE]]
        if further and any(dice.is_d66 for _, dice in [(1, first), *further]):
            raise ValidationError("d66 can't be added to other dice.")
        if first.count + sum(dice.count for _, dice in further) > MAX_DICE:
            raise ValidationError(f"Roll at most {MAX_DICE:,} dice.")
        extra_sides = tuple(sign * dice.sides for sign, dice in further for _ in range(dice.count))
        return cls(first.count, first.sides, first.modifier, first.is_d66, extra_sides)

    @property
    def minimum(self) -> int:
        return super().minimum + sum(min(sides, 1) for sides in self.extra_sides)

    @property
    def maximum(self) -> int:
        return super().maximum + sum(max(sides, -1) for sides in self.extra_sides)

    @property
    def signed_sides(self) -> tuple[int, ...]:
        return *super().signed_sides, *self.extra_sides

    def roll_faces(self, rng: RandomSource) -> tuple[int, ...]:
        """Return each face, negated if its die is subtracted."""
        faces = super().roll_faces(rng)
        extra = (Dice(1, abs(n)).roll_total(rng) * (-1 if n < 0 else 1) for n in self.extra_sides)
        return *faces, *extra

    def __str__(self) -> str:
        first = Dice(self.count, self.sides, is_d66=self.is_d66)
        terms = (
            f"{'-' if sides < 0 else '+'}{len([*group])}d{abs(sides)}"
            for sides, group in groupby(self.extra_sides)
        )
        return f"{first}{''.join(terms)}" + (f"{self.modifier:+}" if self.modifier else "")


D66 = Dice(2, 6, is_d66=True)


def create_rng(seed: str, *path: object) -> RandomSource:
    """Return a generator that depends only on seed and path, so that undo never rerolls."""
    return Random("/".join(map(str, (seed, *path))))


def choose_random[T](options: Sequence[T], rng: RandomSource) -> T:
    """Return a uniformly chosen item of options, using one call of rng.random()."""
    return options[int(rng.random() * len(options))]
