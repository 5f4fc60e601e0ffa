"""Path preconditions, and the lock that excludes other processes from a campaign file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

lazy from filelock import FileLock, Timeout

from rallymarshal.core.directories import get_user_directories
from rallymarshal.core.errors import CorruptFileError, StorageError
from rallymarshal.storage.error_mapping import create_sharing_error, map_sqlite_error
from rallymarshal.storage.windows_files import is_open_elsewhere


def require_file(path: Path) -> None:
    if path.is_dir():
        raise StorageError(f"{path} is a folder. Choose a campaign file.")
    if not path.is_file():
        raise CorruptFileError(
            f"There is no campaign at {path}. Check the name, and that its disk is plugged in."
        )


def require_parent_directory(path: Path) -> None:
    """Raise StorageError if the parent of path is not a directory."""
    if not path.parent.is_dir():
        raise StorageError(f"There is no folder {path.parent}. Create it first, or choose another.")


def require_writable(path: Path) -> None:
    """Raise WriteError if path or its parent is read-only. SQLite fails only on a write.

    Raise StorageError if another program has path open, in which case SQLite opens it read-only.
    """
    if is_open_elsewhere(path):
        raise create_sharing_error(path)
    for target, code in (
        (path, sqlite3.SQLITE_READONLY),
        (path.parent, sqlite3.SQLITE_READONLY_DIRECTORY),
    ):
        # os.access always succeeds for an administrator, so check the mode bits too.
        is_read_only = target.is_file() and not target.stat().st_mode & 0o222
        if (is_read_only or not os.access(target, os.W_OK)) and (
            error := map_sqlite_error(path, code)
        ):
            raise error


@contextmanager
def lock_file(path: Path) -> Iterator[None]:
    """Lock path against other processes. The lock ends with the process, however that ends."""
    with ExitStack() as locks:
        locks.enter_context(_hold_lock(path, path.with_name(f".{path.name}.lock")))
        # A hard link has another name but the same inode. This second lock is skipped for a new
        # file, and if the user's state directory is unwritable.
        with suppress(OSError):
            status, directory = path.stat(), get_user_directories().user_state_path / "locks"
            if status.st_ino:
                directory.mkdir(parents=True, exist_ok=True)
                lock_path = directory / f"{status.st_dev}-{status.st_ino}.lock"
                locks.enter_context(_hold_lock(path, lock_path))
        yield


@contextmanager
def _hold_lock(path: Path, lock_path: Path) -> Iterator[None]:
    lock = FileLock(lock_path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise StorageError(
            f"{path.name} is open in another copy of Rally Marshal. Close it there first."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # The disk may be unmounted. Windows deletes it on release.
            lock_path.unlink()
        with suppress(OSError):
            lock.release()
