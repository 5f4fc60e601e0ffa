"""The stored names of a struct, which stay the same when its Python names change."""

from msgspec import Struct
from msgspec.structs import astuple


def get_tag(struct_type: type[Struct]) -> str:
    """Return the `tag=` string of struct_type. Raise TypeError if it has none."""
    tag = struct_type.__struct_config__.tag
    if not isinstance(tag, str):
        raise TypeError(f"{struct_type} must declare a string tag, not {tag!r}")
    return tag


def get_encoded_fields(struct: Struct) -> dict[str, object]:
    """Return every field value by its encoded name, including defaults. Values are not encoded."""
    return dict(zip(struct.__struct_encode_fields__, astuple(struct), strict=True))
