"""Parses a racer's stats, and validates their weapons and tricks."""

from collections.abc import Iterable, Sequence

import msgspec

from rallymarshal.core.answer_types import IntegerAnswer
from rallymarshal.core.errors import ValidationError, format_validation_error
from rallymarshal.core.text import clean_name
from rallymarshal.games.neon_burn.rules.setup import MAX_KIT_ITEMS, RESOURCES
from rallymarshal.games.neon_burn.rules.tables import MAX_POINTS, Trick, Weapon


def validate_limits[T](value: T, value_type: type[T], label: str) -> T:
    """Return `value` if it meets the constraints of `value_type`, or raise ValidationError.

    `label` names the value in the message.
    """
    try:
        return msgspec.convert(msgspec.to_builtins(value), value_type)
    except msgspec.ValidationError as error:
        raise ValidationError(
            f"The {label} is invalid ({format_validation_error(error)})."
        ) from error


def normalize_resource_name(text: str, known_names: Iterable[str] = ()) -> str:
    """Return the known spelling of `text`, so that `fuel` doesn't add a stat beside Fuel."""
    name = clean_name(text, "stat")
    return next((n for n in (*RESOURCES, *known_names) if n.casefold() == name.casefold()), name)


def parse_stats(text: str) -> dict[str, int]:
    """Parse `Speed 3, Lift 2`. An entry for Fuel, Integrity or Focus sets its starting value."""
    stats: dict[str, int] = {}
    for item in _split_items(text):
        name, _, number = item.rpartition(" ")
        if not name:
            raise ValidationError(f"“{item[:40]}” needs a name and a number, as in Speed 3.")
        if (name := normalize_resource_name(name, stats)) in stats:
            raise ValidationError(f"{name[:40]} is listed twice.")
        stats[name] = IntegerAnswer(0, MAX_POINTS).parse_text(number)
    return stats


def format_stats(stats: dict[str, int]) -> str:
    return ", ".join(f"{name} {points}" for name, points in stats.items())


def _split_items(text: str) -> list[str]:
    items = [" ".join(item.split()) for item in text.split(",") if item.strip()]
    if len(items) > MAX_KIT_ITEMS:
        raise ValidationError(
            f"A racer can have at most {MAX_KIT_ITEMS} entries in a list, not {len(items)}."
        )
    return items


def validate_items[Named: (Weapon, Trick)](items: Sequence[Named]) -> tuple[Named, ...]:
    """Return `items`, or raise ValidationError if a name is invalid or repeated."""
    names = [clean_name(item.name, type(item).__name__.lower()) for item in items]
    for name in names:
        if names.count(name) > 1:
            raise ValidationError(f"{name[:40]} is listed twice.")
    return tuple(items)
