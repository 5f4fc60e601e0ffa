"""Per-user settings, stored in INI files outside any campaign."""

import math
from pathlib import Path

import msgspec
from PySide6.QtCore import QSettings

from rallymarshal.core.directories import get_user_directories

MIN_TEXT_SCALE, MAX_TEXT_SCALE = 0.8, 2.0

_FILE_NAME = "settings.ini"
_MAX_RECENT_CAMPAIGNS = 8
_FLOAT_RANGES = {"text-scale": (MIN_TEXT_SCALE, MAX_TEXT_SCALE)}


def _open_store(file_name: str) -> QSettings:
    path = get_user_directories().user_config_path / file_name
    return QSettings(str(path), QSettings.Format.IniFormat)


def read_setting[T](key: str, default: T, file_name: str = _FILE_NAME) -> T:
    """Return the value of `key`, or `default` if it is missing, mistyped or out of range."""
    try:
        value = _open_store(file_name).value(key)
        if isinstance(default, bool | float):
            value = msgspec.convert(value, type(default), strict=False)  # INI values are strings.
    except Exception:  # PySide raises arbitrary types while deserializing a corrupt @Variant.
        return default
    if isinstance(default, list) and isinstance(value, str):
        value = [value]  # INI syntax doesn't distinguish a one-element list from a string.
    minimum, maximum = _FLOAT_RANGES.get(key, (-math.inf, math.inf))
    if isinstance(value, float) and not minimum <= value <= maximum:
        return default
    return value if isinstance(value, type(default)) else default


def write_setting(key: str, value: object, file_name: str = _FILE_NAME) -> None:
    _open_store(file_name).setValue(key, value)


def list_recent_campaigns() -> list[tuple[Path, str]]:
    """Return each recent campaign's path and progress text, newest first."""
    entries = (
        entry.partition("\n")
        for entry in read_setting("recent", list[object]())
        if isinstance(entry, str)
    )
    return [(path, progress) for progress, _, text in entries if (path := _decode_path(text))]


def add_recent_campaign(path: Path, progress: str) -> None:
    path = path.resolve()
    recent = [(path, progress), *(entry for entry in list_recent_campaigns() if entry[0] != path)]
    write_setting(
        "recent",
        [f"{progress}\n{_encode_path(path)}" for path, progress in recent[:_MAX_RECENT_CAMPAIGNS]],
    )


def _encode_path(path: Path) -> str:
    """Use a file URI for a non-UTF-8 name, because QString drops its surrogate escapes."""
    return str(path) if str(path).isprintable() else path.as_uri()


def _decode_path(text: str) -> Path | None:
    """Return None unless `text` is a valid absolute path or file URI."""
    try:
        path = Path.from_uri(text) if text.startswith("file:") else Path(text)
        return path if path.is_absolute() and b"\0" not in bytes(path) else None
    except ValueError, OSError:
        return None
