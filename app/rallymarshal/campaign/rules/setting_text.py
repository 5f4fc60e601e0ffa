"""Converts a setting's value to and from the text that the referee types."""

from msgspec import inspect

from rallymarshal.campaign.rules.house_rules import ABSENT, unwrap_type
from rallymarshal.core.answer_types import YES_NO, ChoiceAnswer, Option, parse_integer, parse_number
from rallymarshal.core.text import clean_text


def format_setting(value: object) -> str:
    if isinstance(value, bool):
        return YES_NO.format_value(value)
    if isinstance(value, list):
        return ("; " if any(isinstance(v, str) for v in value) else ", ").join(
            map(format_setting, value)
        )
    if isinstance(value, float):
        return f"{value:g}"
    return "" if value is None or value is ABSENT else str(value)


def list_setting_options(value_type: inspect.Type) -> list[str]:
    """Return the text of every value of value_type, or [] if it is not a fixed set."""
    is_optional = isinstance(value_type, inspect.UnionType) and value_type.includes_none
    values = _list_allowed_values(unwrap_type(value_type))
    return [*map(format_setting, values), *[""] * is_optional] if values else []


def _list_allowed_values(value_type: inspect.Type) -> list[object]:
    if isinstance(value_type, inspect.BoolType):
        return [True, False]
    if isinstance(value_type, inspect.EnumType):
        return [member.value for member in value_type.cls]
    return list(value_type.values) if isinstance(value_type, inspect.LiteralType) else []


def parse_setting(value_type: inspect.Type, text: str) -> object:
    """Convert text to a built-in value of value_type, or raise ValidationError."""
    text = text.strip()
    if isinstance(value_type, inspect.UnionType) and value_type.includes_none and not text:
        return None
    value_type = unwrap_type(value_type)
    if isinstance(value_type, inspect.BoolType):
        return YES_NO.parse_text(text)
    if isinstance(value_type, inspect.IntType):
        return parse_integer(text)
    if isinstance(value_type, inspect.FloatType):
        return parse_number(text)
    if isinstance(value_type, inspect.LiteralType | inspect.EnumType):
        allowed = _list_allowed_values(value_type)
        return ChoiceAnswer(tuple(Option(value, str(value)) for value in allowed)).parse_text(text)
    if isinstance(value_type, inspect.TupleType):
        # Loading the tables validates the length.
        value_type = inspect.ListType(value_type.item_types[0])
    if isinstance(value_type, inspect.CollectionType):
        is_numeric = isinstance(
            unwrap_type(value_type.item_type), inspect.IntType | inspect.FloatType
        )
        items = text.replace(",", " ").split() if is_numeric else text.split(";")
        return [parse_setting(value_type.item_type, item) for item in items if item.strip()]
    return clean_text(text)
