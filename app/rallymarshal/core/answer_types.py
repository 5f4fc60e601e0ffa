"""Answer types, which parse, validate, roll and format the answer to a question."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import msgspec

from rallymarshal.core.dice import Dice, RandomSource
from rallymarshal.core.errors import ValidationError, format_validation_error
from rallymarshal.core.explanations import Unit
from rallymarshal.core.money import parse_money
from rallymarshal.core.text import clean_text, format_count
from rallymarshal.core.times import format_time, parse_time

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


class AnswerType[T]:
    """The base class. A game subclasses it for its own types, such as a playing card."""

    rollable: ClassVar[bool] = False

    def validate_value(self, value: object) -> T:
        """Convert value, or its JSON form, to T. Raise ValidationError if it is invalid."""
        raise NotImplementedError

    def parse_text(self, text: str) -> T:
        return self.validate_value(text)

    def roll_value(self, rng: RandomSource) -> T:
        raise ValidationError("This answer can't be rolled. Enter it instead.")

    def format_value(self, value: T) -> str:
        return str(value)

    def get_input_hint(self) -> str:
        """Return the expected input, such as `2d6`, or an empty string if none is typed."""
        return ""

    def get_options(self) -> tuple[Option[T], ...]:
        return ()


def convert_value[T](value: object, value_type: type[T]) -> T:
    try:
        return msgspec.convert(value, value_type, str_keys=True)
    except msgspec.ValidationError as error:
        raise ValidationError(f"Invalid answer ({format_validation_error(error)}).") from error


def parse_number(text: str) -> float:
    """Parse text. A comma is a decimal separator, except between thousands, as in `1,200`."""
    normalized = text.strip().replace("−", "-")
    normalized = normalized.replace(",", "" if _THOUSANDS.fullmatch(normalized) else ".")
    if not re.fullmatch(r"[+-]?(\d{1,15}\.?\d{0,15}|\.\d{1,15})", normalized):
        raise ValidationError(f"“{text[:40]}” isn't a number.")
    return float(normalized)


def parse_integer(text: str) -> int:
    number = parse_number(text)
    if not number.is_integer() or ("," in text and abs(number) < 1000):
        raise ValidationError(f"“{text[:40]}” isn't a whole number.")
    return int(number)


def parse_amount(unit: Unit, text: str) -> int:
    return {Unit.TIME: parse_time, Unit.MONEY: parse_money}.get(unit, parse_integer)(text)


def _validate_faces(dice: Dice, faces: Sequence[int]) -> None:
    """Raise ValidationError unless faces has one possible face for each die."""
    if len(faces) != (die_count := len(dice.signed_sides)):
        raise ValidationError(f"{dice} needs {format_count(die_count, 'face')}, not {len(faces)}.")
    for face, sides in zip(faces, map(abs, dice.signed_sides), strict=True):
        if not 1 <= face <= sides:
            raise ValidationError(f"A d{sides} has no face {face}.")


@dataclass(frozen=True)
class RollAnswer(AnswerType[int]):
    """The total of one roll of dice, typed as `10` or as its faces: `5 5` or `5+5`."""

    dice: Dice
    rollable: ClassVar[bool] = True

    def validate_value(self, value: object) -> int:
        total, dice = convert_value(value, int), self.dice
        if not dice.minimum <= total <= dice.maximum:
            raise ValidationError(
                f"{dice} can't roll {total}: it gives {dice.minimum} to {dice.maximum}."
            )
        if total not in dice.totals:
            raise ValidationError(f"{dice} can't roll {total}: each digit is 1 to 6.")
        return total

    def parse_text(self, text: str) -> int:
        parts, dice = re.findall(r"[^\s+]+", text), self.dice
        if len(parts) < 2:
            return self.validate_value(parse_integer(text))
        faces = [parse_integer(part) for part in parts]
        _validate_faces(dice, faces)
        weights = (10, 1) if dice.is_d66 else [1 if n > 0 else -1 for n in dice.signed_sides]
        return self.validate_value(int(math.sumprod(faces, weights)) + dice.modifier)

    def roll_value(self, rng: RandomSource) -> int:
        return self.dice.roll_total(rng)

    def get_input_hint(self) -> str:
        return str(self.dice)


@dataclass(frozen=True)
class TableRollAnswer(RollAnswer):
    """A roll that is formatted with its table result, as in `4 · Bad road`."""

    describe_roll: Callable[[int], str]

    def format_value(self, value: int) -> str:
        return f"{value} · {self.describe_roll(value)}"


@dataclass(frozen=True)
class FacesAnswer(AnswerType[tuple[int, ...]]):
    """The face of each die, typed as `66431`, `10 4 7` or `10+4+7`."""

    dice: Dice
    rollable: ClassVar[bool] = True

    def validate_value(self, value: object) -> tuple[int, ...]:
        faces = convert_value(value, tuple[int, ...])
        _validate_faces(self.dice, faces)
        return faces

    def parse_text(self, text: str) -> tuple[int, ...]:
        parts = re.findall(r"[^\s,+]" if self.dice.sides < 10 else r"[^\s,+]+", text)
        return self.validate_value([parse_integer(part) for part in parts])

    def roll_value(self, rng: RandomSource) -> tuple[int, ...]:
        return self.dice.roll_faces(rng)

    def format_value(self, value: tuple[int, ...]) -> str:
        return " ".join(map(str, value))

    def get_input_hint(self) -> str:
        return f"each face of {self.dice}" if self.dice.count > 1 else str(self.dice)


@dataclass(frozen=True)
class IntegerAnswer(AnswerType[int]):
    minimum: int
    maximum: int

    def validate_value(self, value: object) -> int:
        number = convert_value(value, int)
        if not self.minimum <= number <= self.maximum:
            raise ValidationError(f"{number} is out of range: enter {self.get_input_hint()}.")
        return number

    def parse_text(self, text: str) -> int:
        return self.validate_value(parse_integer(text))

    def get_input_hint(self) -> str:
        return f"{self.minimum:,} to {self.maximum:,}"


@dataclass(frozen=True)
class FloatAnswer(AnswerType[float]):
    """A finite quantity of unit, such as miles, from minimum to maximum."""

    unit: str
    minimum: float
    maximum: float

    def validate_value(self, value: object) -> float:
        number = convert_value(value, float)
        if not math.isfinite(number) or not self.minimum <= number <= self.maximum:
            raise ValidationError(
                f"{number:g} {self.unit} is impossible: "
                f"give {self.minimum:g} to {self.maximum:,g} {self.unit}."
            )
        return number

    def parse_text(self, text: str) -> float:
        return self.validate_value(parse_number(text))

    def format_value(self, value: float) -> str:
        return f"{value:g}"

    def get_input_hint(self) -> str:
        return self.unit


@dataclass(frozen=True)
class DurationAnswer(AnswerType[int]):
    def validate_value(self, value: object) -> int:
        tenths = convert_value(value, int)
        if tenths <= 0:
            raise ValidationError("A time must be more than zero.")
        return tenths

    def parse_text(self, text: str) -> int:
        return self.validate_value(parse_time(text))

    def format_value(self, value: int) -> str:
        return format_time(value)

    def get_input_hint(self) -> str:
        return "a time such as 1:02:03.4"


@dataclass(frozen=True)
class TextAnswer(AnswerType[str]):
    def validate_value(self, value: object) -> str:
        return clean_text(convert_value(value, str))

    def get_input_hint(self) -> str:
        return "text"


@dataclass(frozen=True)
class Option[T]:
    value: T
    label: str
    key: str = ""
    """The shortcut character that selects this option."""


@dataclass(frozen=True)
class ChoiceAnswer[T](AnswerType[T]):
    """One of a fixed set of strings, numbers or booleans."""

    choices: tuple[Option[T], ...]

    def validate_value(self, value: object) -> T:
        for option in self.choices:
            if option.value == value:
                return option.value
        raise ValidationError(
            f"“{str(value)[:40]}” isn't one of the choices: {self._format_labels()}."
        )

    def parse_text(self, text: str) -> T:
        normalized = text.strip().casefold()
        exact = [o for o in self.choices if normalized in (o.key.casefold(), o.label.casefold())]
        matches = exact or [o for o in self.choices if o.label.casefold().startswith(normalized)]
        if len(matches) != 1:
            raise ValidationError(
                f"“{text[:40]}” isn't one of the choices: {self._format_labels()}."
            )
        return matches[0].value

    def format_value(self, value: T) -> str:
        return next((o.label for o in self.choices if o.value == value), str(value))

    def get_options(self) -> tuple[Option[T], ...]:
        return self.choices

    def _format_labels(self) -> str:
        return ", ".join(option.label for option in self.choices)


@dataclass(frozen=True)
class Confirmation(AnswerType[bool]):
    """The referee's confirmation of a step, such as announcing, revealing or closing."""

    def validate_value(self, value: object) -> bool:
        if value is not True:
            raise ValidationError("There is nothing to type here.")
        return True

    def format_value(self, value: bool) -> str:
        return "done"


@dataclass(frozen=True)
class StructAnswer[T](AnswerType[T]):
    """A structured value that the UI builds, such as a list of fights."""

    value_type: type[T]
    formatter: Callable[[T], str] = lambda _: "set"

    def validate_value(self, value: object) -> T:
        return convert_value(msgspec.to_builtins(value, str_keys=True), self.value_type)

    def format_value(self, value: T) -> str:
        return self.formatter(value)


D6 = RollAnswer(Dice(1))
TWO_D6 = RollAnswer(Dice(2))
YES_NO = ChoiceAnswer((Option(True, "Yes", "y"), Option(False, "No", "n")))
CONFIRMATION = Confirmation()
