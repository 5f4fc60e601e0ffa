"""Input limits of the numbers in rule tables.

msgspec enforces `Meta(ge=..., le=...)` on stored rules too, so narrowing such a range would make
existing campaigns unreadable. An input limit applies only to a value that is being entered.
"""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Meta, Struct, inspect

from rallymarshal.core.errors import ValidationError


def limit_input(minimum: int, maximum: int) -> Meta:
    """Return `Annotated` metadata that restricts new values to minimum..maximum, inclusive."""
    return Meta(extra={"input_limit": (minimum, maximum)})


def validate_input_limits(previous_rules: Struct, new_rules: Struct) -> None:
    """Raise ValidationError if new_rules violates an input limit that previous_rules does not."""
    rules_type = inspect.type_info(type(new_rules))
    existing_violations = set(_find_violations(rules_type, previous_rules, ""))
    for violation in _find_violations(rules_type, new_rules, ""):
        if violation not in existing_violations:
            raise ValidationError(violation)


def _find_violations(value_type: inspect.Type, value: object, path: str) -> Iterator[str]:
    match value_type, value:
        case inspect.Metadata(extra={"input_limit": (minimum, maximum)}), int() | float():
            if not minimum <= value <= maximum:
                yield f"{path} must be from {minimum:,} to {maximum:,}, not {value}."
        case inspect.Metadata(type=inner_type), _:
            yield from _find_violations(inner_type, value, path)
        case inspect.UnionType(types=member_types), _:
            for member_type in member_types:
                yield from _find_violations(member_type, value, path)
        case inspect.StructType(fields=fields), Struct():
            for field in fields:
                field_path = f"{path}.{field.encode_name}".removeprefix(".")
                yield from _find_violations(field.type, getattr(value, field.name), field_path)
        case inspect.DictType(value_type=item_type), Mapping():
            for key, item in value.items():
                yield from _find_violations(item_type, item, f"{path}.{key}")
        case inspect.CollectionType(item_type=item_type), Sequence():
            for index, item in enumerate(value):
                yield from _find_violations(item_type, item, f"{path}[{index}]")
