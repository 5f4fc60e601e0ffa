"""Column types and compression for values that SQLite has no type for."""

import zlib
from collections.abc import Hashable
from enum import StrEnum
from functools import lru_cache
from typing import cast

import msgspec
import sqlalchemy as sa

from rallymarshal.storage.error_mapping import create_corruption_error

_UNREADABLE_VALUE = "a stored value can't be read"


class EnumText[E: StrEnum](sa.TypeDecorator[E]):
    """A member of value_type, stored as its text and validated when read."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, value_type: type[E]) -> None:
        super().__init__()
        self.value_type = value_type

    def process_bind_param(self, value: E | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else self.value_type(value).value

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> E | None:
        try:
            return None if value is None else self.value_type(value)
        except ValueError as error:
            raise create_corruption_error("The campaign", _UNREADABLE_VALUE) from error


class JsonText[T](sa.TypeDecorator[T]):
    """A value of value_type, stored as JSON and validated when read."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, value_type: type[T]) -> None:
        super().__init__()
        self.value_type = value_type
        self._decode = msgspec.json.Decoder(value_type).decode

    def process_bind_param(self, value: T | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> T | None:
        try:
            return None if value is None else self._decode(value)
        except (ValueError, TypeError, msgspec.DecodeError) as error:
            raise create_corruption_error("The campaign", _UNREADABLE_VALUE) from error


def pack_value(value: object) -> bytes:
    """Encode value as compressed JSON, for a `bytes` column."""
    return zlib.compress(msgspec.json.encode(value), 5)


def unpack_value[T](blob: bytes, value_type: type[T]) -> T:
    return cast(T, _unpack_cached(blob, cast(Hashable, value_type)))


@lru_cache(maxsize=128)
def _unpack_cached(blob: bytes, value_type: type) -> object:
    try:
        return msgspec.json.decode(decompress_blob(blob), type=value_type)
    except msgspec.DecodeError as error:
        raise create_corruption_error(
            "The campaign", f"a stored record is invalid ({error})"
        ) from error


def decompress_blob(blob: bytes) -> bytes:
    try:
        return zlib.decompress(blob)
    except (zlib.error, TypeError) as error:
        raise create_corruption_error("The campaign", "a stored record can't be read") from error
