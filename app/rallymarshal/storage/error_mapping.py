"""Maps SQLite and OS errors to messages with a cause and a remedy. Other errors propagate."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import sqlalchemy as sa

from rallymarshal.core.errors import CorruptFileError, FileMissingError, StorageError, WriteError
from rallymarshal.storage.windows_files import is_open_elsewhere, is_sharing_violation

_SAVE_COPY_HINT = "or continue in a new file elsewhere"
_DISK_FULL = (
    WriteError,
    f"can't be saved, because the disk is full. Free some space, {_SAVE_COPY_HINT}.",
)
_READ_ONLY_DIRECTORY = (
    WriteError,
    f"is in a read-only folder. Allow writing there, {_SAVE_COPY_HINT}.",
)
_ACCESS_CODES = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
"""SQLite's results on Windows for a file that another program has open."""

_SQLITE_ERRORS: dict[int, tuple[type[StorageError], str]] = {
    sqlite3.SQLITE_NOTADB: (
        CorruptFileError,
        "isn't a Rally Marshal campaign, or its start is damaged. "
        "Choose another file, or restore a backup.",
    ),
    sqlite3.SQLITE_FULL: _DISK_FULL,
    sqlite3.SQLITE_READONLY: (WriteError, f"is read-only. Allow writing to it, {_SAVE_COPY_HINT}."),
    sqlite3.SQLITE_READONLY_DIRECTORY: _READ_ONLY_DIRECTORY,
    sqlite3.SQLITE_CANTOPEN: (
        WriteError,
        "can't be opened. Check that its disk is connected and has free space, "
        "and that you have permission to use the file and its folder.",
    ),
    sqlite3.SQLITE_BUSY: (StorageError, "is in use by another program. Close that, and try again."),
    sqlite3.SQLITE_IOERR: (
        WriteError,
        "can't be read or written: its disk is full, unplugged or failing. "
        f"Check the disk, {_SAVE_COPY_HINT}.",
    ),
}
_CORRUPTION_MESSAGES = (
    "Could not decode",
    "unsupported file format",
    "foreign key mismatch",
    "no such table: main.",
)
"""Corrupt text, headers and foreign keys have no error code of their own."""
_OS_ERRORS = {
    errno.ENOSPC: _DISK_FULL,
    errno.EDQUOT: _DISK_FULL,
    errno.EROFS: _READ_ONLY_DIRECTORY,
    errno.EACCES: _READ_ONLY_DIRECTORY,
}


def create_corruption_error(name: str, detail: str) -> CorruptFileError:
    return CorruptFileError(f"{name} is damaged: {detail}. Restore a backup.")


def create_missing_file_error(path: Path, detail: str) -> FileMissingError:
    return FileMissingError(f"{path.name} was {detail} while it was open. Continue in a new file.")


def create_sharing_error(path: Path) -> StorageError:
    return StorageError(f"{path.name} is open in another program. Close it there, and try again.")


def map_os_error(path: Path, error: OSError, operation: Literal["read", "written"]) -> StorageError:
    """Return the error for a failed operation on path, which is an imported or exported file."""
    if is_sharing_violation(error):
        return create_sharing_error(path)
    return StorageError(f"{path} can't be {operation}: {error.strerror}.")


def map_sqlite_error(path: Path, code: int) -> StorageError | None:
    """Return the error for SQLite result code on path, or None if the code indicates a bug."""
    if code == sqlite3.SQLITE_READONLY_DBMOVED:
        return create_missing_file_error(path, "removed")
    if code & 0xFF == sqlite3.SQLITE_CORRUPT:
        return create_corruption_error(path.name, "it is truncated, or part of it is corrupt")
    cause = _SQLITE_ERRORS.get(code) or _SQLITE_ERRORS.get(code & 0xFF)
    return cause[0](f"{path.name} {cause[1]}") if cause else None


@contextmanager
def translate_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (sa.exc.DBAPIError, sqlite3.Error) as error:
        cause = getattr(error, "orig", error)
        is_corrupt = str(cause).startswith(_CORRUPTION_MESSAGES)
        code = sqlite3.SQLITE_CORRUPT if is_corrupt else getattr(cause, "sqlite_errorcode", 0)
        if code in _ACCESS_CODES and is_open_elsewhere(path):
            raise create_sharing_error(path) from error
        if storage_error := map_sqlite_error(path, code):
            raise storage_error from error
        raise
    except UnicodeDecodeError as error:
        # SQLite's message quotes the corrupt schema, which the driver fails to decode.
        if error.object.startswith(b"malformed database"):
            raise create_corruption_error(path.name, "its list of tables is corrupt") from error
        raise
    except OSError as error:
        if is_sharing_violation(error):
            raise create_sharing_error(path) from error
        error_type, text = _OS_ERRORS.get(
            error.errno or 0,
            (StorageError, f"can't be used: {error.strerror}. Try another location."),
        )
        raise error_type(f"{path.name} {text}") from error
