"""Consistent copies of an open campaign, which are verified and then renamed atomically."""

import os
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from threading import RLock

import sqlalchemy as sa

from rallymarshal.core.errors import StorageError
from rallymarshal.storage import commits, file_lock, integrity, windows_files
from rallymarshal.storage.connection import get_driver_connection, get_stamp, open_connection
from rallymarshal.storage.error_mapping import (
    create_corruption_error,
    create_missing_file_error,
    translate_errors,
)
from rallymarshal.storage.file import CampaignFile

TEMP_SUFFIX = ".part"

_PAGES_PER_STEP = 256
_STEP_DELAY_SECONDS = 0.002


@contextmanager
def reserve_temp_path(directory: Path) -> Iterator[Path]:
    """Yield an unused path in directory, and delete any file at that path on exit."""
    temp_path = directory / f".{secrets.token_hex(6)}{TEMP_SUFFIX}"
    try:
        yield temp_path
    finally:
        with suppress(OSError):
            temp_path.unlink()


def copy_database(source: sa.Connection, temp_path: Path) -> None:
    with _open_target(temp_path) as target:
        get_driver_connection(source).backup(target)


def copy_incrementally(file: CampaignFile, temp_path: Path) -> None:
    """Copy file to temp_path in steps, releasing its lock between them so that commands can run.

    SQLite applies their changes to the copy only if the backup uses the writer's connection and
    is outside a transaction.
    """
    with _open_target(temp_path) as target, temp_path.open("r+b") as temp_file:

        def yield_lock(_status: int, remaining: int, _total: int) -> None:
            if not remaining:
                return  # The copy is complete, and would miss a commit made now.
            with _release_lock(file.lock):
                # Sync each step, because one large fsync would delay a command's fsync.
                os.fsync(temp_file.fileno())
                time.sleep(_STEP_DELAY_SECONDS)

        with file.lock:
            get_driver_connection(file.db.connection).backup(
                target, pages=_PAGES_PER_STEP, progress=yield_lock
            )
            if target.execute("PRAGMA user_version").fetchone()[0] != file.stamp:
                raise create_missing_file_error(file.path, "replaced by another program")


def verify_copy(
    connection: sa.Connection, original_path: Path, *, is_current_format: bool = True
) -> int:
    """Return the copy's stamp, or raise CorruptFileError.

    Rows are validated only if is_current_format; pages and the digest always are.
    """
    with translate_errors(original_path):
        if integrity.find_corrupt_pages(connection) or (
            is_current_format and integrity.find_corrupt_rows(connection)
        ):
            raise create_corruption_error(original_path.name, "part of it is corrupt")
        if not commits.matches_digest(get_driver_connection(connection)):
            raise create_corruption_error(original_path.name, commits.DIGEST_MISMATCH)
        return get_stamp(connection)


def replace_atomically(temp_path: Path, path: Path) -> None:
    with temp_path.open("r+b") as temp_file:
        os.fsync(temp_file.fileno())
    # SQLite would apply a stale rollback journal to the new file.
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    windows_files.replace_file(temp_path, path)
    if os.name == "posix":
        directory_fd = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(directory_fd)
        finally:
            os.close(directory_fd)


def write_campaign_file(file: CampaignFile, path: Path, *, replace: bool = False) -> None:
    """Write a verified copy of file to path. Raise StorageError if path exists, unless replace."""
    with translate_errors(path):
        windows_files.require_valid_name(path)
        file_lock.require_parent_directory(path)
        if not replace and os.path.lexists(path):
            raise StorageError(
                f"{path.name} already exists, and a campaign is never overwritten. "
                "Choose another name."
            )
        with file_lock.lock_file(path), reserve_temp_path(path.parent) as temp_path:
            copy_incrementally(file, temp_path)
            with open_connection(temp_path) as copy:
                verify_copy(copy, file.path)
            replace_atomically(temp_path, path)


def _open_target(temp_path: Path) -> AbstractContextManager[sqlite3.Connection]:
    temp_path.touch()
    target = sqlite3.connect(temp_path.resolve(), isolation_level=None, check_same_thread=False)
    target.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    return closing(target)


@contextmanager
def _release_lock(lock: RLock) -> Iterator[None]:
    lock.release()
    try:
        yield
    finally:
        lock.acquire()
