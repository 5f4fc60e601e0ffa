"""Backups in the user's data directory, with one subdirectory for each campaign uid."""

import hashlib
import os
import re
import secrets
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from enum import StrEnum
from pathlib import Path

import msgspec
import sqlalchemy as sa

from rallymarshal.core.directories import get_user_directories
from rallymarshal.core.errors import CorruptFileError, StorageError
from rallymarshal.storage import commits, copies
from rallymarshal.storage.connection import (
    begin_transaction,
    get_driver_connection,
    open_connection,
)
from rallymarshal.storage.database import Database
from rallymarshal.storage.error_mapping import create_corruption_error, translate_errors
from rallymarshal.storage.journal import Journal

_RETAINED_NEWEST_COUNT = 10
_RETAINED_PER_TRIGGER = 4
_RETENTION_PERIODS = {"%Y %j %H": 6, "%Y %j": 7, "%G %V": 4, "%Y %m": 12}
"""By strftime format: how many hours, days, weeks and months with play retain their last backup."""

_TEMP_FILE_MAX_AGE_SECONDS = 3600
_UID_SEARCH_BYTES = 1 << 20


class BackupTrigger(StrEnum):
    OPENING = "On opening"
    CLOSING = "On closing"
    STAGE = "End of a stage"
    RACE = "End of a race"
    MANUAL = "On request"
    DISCARD = "Before redo was lost"
    RESTORE = "Before a restore"
    MIGRATION = "Before an update"
    FILE_MISSING = "The file had gone"
    CONFLICT = "The file was replaced"


_ROUTINE_TRIGGERS = (
    BackupTrigger.OPENING,
    BackupTrigger.CLOSING,
    BackupTrigger.STAGE,
    BackupTrigger.RACE,
)


class Backup(msgspec.Struct, frozen=True):
    """Backup metadata, stored in a JSON sidecar so that listing opens no database."""

    number: int
    """The sequence number, which orders backups even if the clock is set back."""
    created_at: datetime = msgspec.field(name="taken")
    trigger: BackupTrigger = msgspec.field(name="occasion")
    original_path: str = msgspec.field(name="original")
    stamp: int
    progress: str = msgspec.field(name="where")
    last_entry: str
    file: str = ""
    """The path of the copy. It is set by list_backups, and not stored."""

    @property
    def path(self) -> Path:
        return Path(self.file)


def get_backup_root() -> Path:
    return get_user_directories().user_data_path / "backups"


def format_path(path: Path) -> str:
    """Return path as valid Unicode, with any undecodable byte escaped, as Backup stores it."""
    return os.fsencode(path).decode(errors="backslashreplace")


def list_backups(directory: Path) -> list[Backup]:
    """Return the backups in directory, newest first."""
    backups = []
    for sidecar in directory.glob("*.json"):
        # Another process may be pruning. A copy without a readable sidecar is skipped.
        with suppress(OSError, msgspec.DecodeError):
            backup = msgspec.json.decode(sidecar.read_bytes(), type=Backup)
            if (copy := sidecar.with_suffix(".rally")).is_file():
                backups.append(msgspec.structs.replace(backup, file=str(copy)))
    return sorted(backups, key=lambda backup: -backup.number)


def find_backups_for_file(path: Path) -> list[Backup]:
    """Return the backups of a possibly corrupt file, by the uid in its bytes or else by path."""
    directories = list(get_backup_root().glob("*/"))
    header = b""
    with suppress(OSError), path.open("rb") as file:
        header = file.read(_UID_SEARCH_BYTES)
    uid_matches = [directory for directory in directories if directory.name.encode() in header]
    backups = [
        backup for directory in uid_matches or directories for backup in list_backups(directory)
    ]
    path_matches = [
        backup for backup in backups if backup.original_path == format_path(path.resolve())
    ]
    if uid_matches:
        return path_matches + [backup for backup in backups if backup not in path_matches]
    return sorted(path_matches, key=lambda backup: backup.created_at, reverse=True)


def select_retained_backups(backups: Sequence[Backup]) -> set[Backup]:
    """Return the backups to keep, of one file's backups given newest first.

    Only periods that have a backup count, so a pause in play expires none.
    """
    retained = set(backups[:_RETAINED_NEWEST_COUNT])
    for trigger in set(BackupTrigger).difference(_ROUTINE_TRIGGERS):
        retained.update([b for b in backups if b.trigger is trigger][:_RETAINED_PER_TRIGGER])
    for period, max_count in _RETENTION_PERIODS.items():
        latest_by_period: dict[str, Backup] = {}
        for backup in backups:
            latest_by_period.setdefault(backup.created_at.strftime(period), backup)
        retained.update(list(latest_by_period.values())[:max_count])
    return retained


class BackupStore:
    """One file's backups. Copies of the file share its directory, but are pruned separately."""

    def __init__(self, original_path: Path, uid: str) -> None:
        if not re.fullmatch(r"[0-9a-f]{32}", str(uid)):  # uid is used as a directory name.
            raise create_corruption_error(original_path.name, "its id is invalid")
        self.original_path = original_path
        self.directory = get_backup_root() / uid
        self._original_text = format_path(original_path)
        path_hash = hashlib.blake2b(self._original_text.encode(), digest_size=8).hexdigest()
        self.journal = Journal(self.directory / f"{path_hash}.journal")

    def list_own_backups(self) -> list[Backup]:
        return [
            backup
            for backup in list_backups(self.directory)
            if backup.original_path == self._original_text
        ]

    def find_current_backup(self, stamp: int) -> Backup | None:
        """Return the newest backup if it has stamp.

        Older ones don't match, so that after a restore the newest backup is the restored state.
        """
        return next(
            (backup for backup in self.list_own_backups()[:1] if backup.stamp == stamp), None
        )

    @contextmanager
    def guard_write(self) -> Iterator[None]:
        """Create the directory, and report errors in it as backup errors, not campaign errors."""
        try:
            self.directory.mkdir(parents=True, exist_ok=True)
            yield
        except (OSError, sqlite3.OperationalError, sa.exc.OperationalError) as error:
            cause = getattr(error, "strerror", None) or getattr(error, "orig", error)
            raise StorageError(
                f"No backup could be written to {self.directory.parent} ({cause}). "
                "Free some space there, or allow writing to it."
            ) from error
        except sqlite3.DatabaseError:
            with translate_errors(self.original_path):
                raise

    def store_backup(
        self,
        temp_path: Path,
        trigger: BackupTrigger,
        describe: Callable[[Database], tuple[str, str]],
    ) -> Backup:
        """Verify the copy at temp_path, rename it, and only then prune older backups.

        describe returns the copy's progress text and last entry.
        """
        with open_connection(temp_path) as copy:
            stamp = copies.verify_copy(
                copy, self.original_path, is_current_format=trigger is not BackupTrigger.MIGRATION
            )
            progress, last_entry = describe(Database(copy, self.original_path))
        duplicate = self.find_current_backup(stamp)
        if duplicate and trigger in _ROUTINE_TRIGGERS:
            return duplicate
        number = 1 + max((backup.number for backup in list_backups(self.directory)), default=0)
        created_at = datetime.now().astimezone()
        backup = Backup(
            number, created_at, trigger, self._original_text, stamp, progress, last_entry
        )
        path = self.directory / f"{created_at:%Y-%m-%d %H.%M.%S} {secrets.token_hex(2)}.rally"
        with copies.reserve_temp_path(self.directory) as sidecar:
            sidecar.write_bytes(msgspec.json.encode(backup))
            copies.replace_atomically(sidecar, path.with_suffix(".json"))
        copies.replace_atomically(temp_path, path)
        self._prune_backups(duplicate)
        return msgspec.structs.replace(backup, file=str(path))

    def recover_latest(
        self, trigger: BackupTrigger, describe: Callable[[Database], tuple[str, str]]
    ) -> Backup | None:
        """Back up the newest state that the journal can rebuild on top of an intact backup."""
        backups = list_backups(self.directory)
        for chain in reversed(self.journal.read_chains()):
            stamps = [chain[0].parent_stamp, *(commit.id.stamp for commit in chain)]
            for start, stamp in reversed(list(enumerate(stamps))):
                for base in (backup for backup in backups if backup.stamp == stamp):
                    with (
                        suppress(CorruptFileError),
                        self.guard_write(),
                        copies.reserve_temp_path(self.directory) as temp_path,
                    ):
                        if base.trigger is trigger and stamp == stamps[-1]:
                            with open_connection(base.path) as copy:
                                copies.verify_copy(copy, base.path)
                            return base  # It was already recovered, and its path stays valid.
                        _rebuild_file(temp_path, base, chain[start:])
                        return self.store_backup(temp_path, trigger, describe)
        return None

    def _prune_backups(self, duplicate: Backup | None) -> None:
        own_backups = self.list_own_backups()
        # The journal reaches back to the previous backup, in case the newest becomes corrupt.
        if previous := next(
            (backup for backup in own_backups if backup.stamp != own_backups[0].stamp), None
        ):
            self.journal.delete_before(previous.stamp)
        for backup in set(own_backups) - select_retained_backups(
            [b for b in own_backups if b != duplicate]
        ):
            with suppress(OSError):  # Windows can't delete an open file. The next call retries.
                backup.path.unlink()
                backup.path.with_suffix(".json").unlink()
        for temp_path in self.directory.glob(f".*{copies.TEMP_SUFFIX}"):
            with suppress(OSError):
                if time.time() - temp_path.stat().st_mtime > _TEMP_FILE_MAX_AGE_SECONDS:
                    temp_path.unlink()


def read_backup_head(backup: Backup) -> commits.CommitId:
    with translate_errors(backup.path), open_connection(backup.path) as connection:
        return commits.get_head(get_driver_connection(connection))


def _rebuild_file(path: Path, base: Backup, changes: Sequence[commits.Commit]) -> None:
    shutil.copyfile(base.path, path)
    try:
        with open_connection(path) as connection, begin_transaction(connection):
            for commit in changes:
                commits.apply_commit(get_driver_connection(connection), commit)
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError, KeyError) as error:
        raise create_corruption_error(
            base.path.name, "the change journal does not apply to it"
        ) from error


def back_up_before_migration(path: Path, connection: sa.Connection) -> None:
    with translate_errors(path):
        uid = connection.exec_driver_sql("SELECT uid FROM info").scalar()
    backup_store = BackupStore(path.resolve(), str(uid))
    with backup_store.guard_write(), copies.reserve_temp_path(backup_store.directory) as temp_path:
        copies.copy_database(connection, temp_path)
        backup_store.store_backup(
            temp_path, BackupTrigger.MIGRATION, lambda _: ("Saved by an earlier release", "")
        )
