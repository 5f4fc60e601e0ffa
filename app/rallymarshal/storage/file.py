"""An open campaign file: one transaction and one undo step for every change."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from rallymarshal.core.errors import CorruptFileError, StorageError, ValidationError
from rallymarshal.storage import commits, file_lock, schema_version
from rallymarshal.storage.connection import (
    begin_transaction,
    configure_connection,
    create_stamp,
    get_driver_connection,
    get_stamp,
    open_connection,
)
from rallymarshal.storage.database import CommandState, Database
from rallymarshal.storage.error_mapping import (
    create_corruption_error,
    create_missing_file_error,
    translate_errors,
)
from rallymarshal.storage.rows import CampaignInfo, Row, UndoStep
from rallymarshal.storage.statistics import Statistics
from rallymarshal.storage.undo import UndoRecorder, count_redo_steps, get_next_redo, get_next_undo


@dataclass(frozen=True)
class ChangeSet:
    """What a command, an undo or a redo changed."""

    label: str
    tables: frozenset[type[Row]]


class CampaignFile:
    """Create an instance with open_file, open_snapshot or create_in_memory."""

    def __init__(self, path: Path, connection: sa.Connection, exit_stack: ExitStack) -> None:
        self.path = path
        self.lock = threading.RLock()
        self.db = Database(connection, path)
        self.stamp = get_stamp(connection)
        self.corruption_error: CorruptFileError | None = None
        """If set, every write raises this error."""
        self.on_commit: Callable[[commits.Commit], None] = lambda _: None
        """Receives each commit once it is durable, while the lock is held."""
        self._last_stat: tuple[int, int, int] | None = None
        self._read_only = False
        self._recorder = UndoRecorder(self.db, get_driver_connection(connection))
        self._statistics = Statistics(get_driver_connection(connection))
        self._exit_stack = exit_stack

    @classmethod
    def open_file(cls, path: Path, before_migration: Callable[[sa.Connection], object]) -> Self:
        """Open path for writing, and lock it against other processes until it is closed."""
        with translate_errors(path), ExitStack() as exit_stack:
            file_lock.require_file(path)
            path = path.resolve()
            connection = exit_stack.enter_context(open_connection(path))
            version = schema_version.read_schema_version(connection, path)
            exit_stack.enter_context(file_lock.lock_file(path))
            file_lock.require_writable(path)
            configure_connection(connection)
            if version != schema_version.CURRENT_VERSION:
                before_migration(connection)
                schema_version.migrate_schema(connection, path)
            file = cls(path, connection, exit_stack)
            file._require_info()
            file._last_stat = file._read_stat()
            file._exit_stack = exit_stack.pop_all()
            return file

    @classmethod
    def open_snapshot(cls, path: Path, *, in_place: bool = False) -> Self:
        """Return a read-only copy of path in memory, so that a slow reader blocks no commit.

        If in_place, a file in the current format isn't copied, and commits wait until close.
        """
        with translate_errors(path), ExitStack() as exit_stack:
            file_lock.require_file(path)
            path = path.resolve()
            connection = source = exit_stack.enter_context(open_connection(path))
            get_driver_connection(source).execute("BEGIN")
            version = schema_version.read_schema_version(source, path)
            if not in_place or version != schema_version.CURRENT_VERSION:
                connection = exit_stack.enter_context(open_connection(None))
                get_driver_connection(source).backup(get_driver_connection(connection))
                source.close()
                configure_connection(connection)
            if version != schema_version.CURRENT_VERSION:
                schema_version.migrate_schema(connection, path)
            file = cls(path, connection, exit_stack)
            file._require_info()
            file._read_only = True
            file._exit_stack = exit_stack.pop_all()
            return file

    @classmethod
    def create_in_memory(cls, path: Path, info: CampaignInfo) -> Self:
        """Return a new campaign in memory. Nothing is written to path."""
        exit_stack = ExitStack()
        connection = exit_stack.enter_context(open_connection(None))
        configure_connection(connection)
        schema_version.create_schema(connection)
        db = Database(connection, path)
        db.command.step_id = 1
        db.insert_row(info)
        commits.record_baseline(get_driver_connection(connection), create_stamp())
        return cls(path, connection, exit_stack)

    def get_head(self) -> commits.CommitId:
        with self.lock, translate_errors(self.path):
            return commits.get_head(get_driver_connection(self.db.connection))

    def contains_commit(self, commit_id: commits.CommitId) -> bool:
        """Return whether this file is at commit_id or descends from it."""
        with self.lock, translate_errors(self.path):
            return commits.contains_commit(get_driver_connection(self.db.connection), commit_id)

    def close(self) -> None:
        with self.lock:
            self._last_stat = None
            self._exit_stack.close()

    def require_unchanged(self) -> None:
        """Raise FileMissingError if the file at path was removed or replaced."""
        with self.lock, translate_errors(self.path):
            if self._last_stat is None or (current_stat := self._read_stat()) == self._last_stat:
                return
            # Overwriting in place keeps the inode, so drop the page cache to read the new stamp.
            get_driver_connection(self.db.connection).execute("PRAGMA shrink_memory")
            try:
                with translate_errors(self.path):
                    is_same = (
                        current_stat[:2] == self._last_stat[:2]
                        and get_stamp(self.db.connection) == self.stamp
                    )
            except CorruptFileError:
                is_same = False
            if not is_same:
                raise create_missing_file_error(self.path, "replaced by another program")
            self._last_stat = current_stat

    def replace_contents(self, other: CampaignFile) -> None:
        """Overwrite this file with other in one transaction. The caller must then close it."""
        with self.lock, translate_errors(self.path):
            self.require_unchanged()
            get_driver_connection(other.db.connection).backup(
                get_driver_connection(self.db.connection)
            )
            self.stamp = other.stamp
            self.on_commit(commits.Commit(other.get_head(), None, {}))

    def apply_change[T](self, operation: Callable[[Database], T]) -> tuple[T, ChangeSet]:
        """Run operation as one transaction and one undo step, discarding any redo steps."""
        db = self.db
        with self._begin_write():
            value = operation(db)
            if db.command.changed_types:
                if not db.command.label:
                    raise RuntimeError("A command that writes must set db.command.label.")
                if count_redo_steps(db):
                    db.delete_rows(*db.find_rows(UndoStep.Filter(undone=True)))
                db.insert_row(
                    UndoStep(label=db.command.label, changes=self._recorder.pack_old_rows())
                )
                db.command.changed_types.add(UndoStep)
            return value, ChangeSet(db.command.label, frozenset(db.command.changed_types))

    def preview_change[T](self, operation: Callable[[Database], T]) -> T:
        """Run operation, roll it back, and return its result."""
        with self._begin_write(should_commit=False):
            return operation(self.db)

    def undo_step(self, *, to_step_id: int | None = None) -> ChangeSet:
        """Undo one step, or every step after to_step_id."""
        with self._begin_write():
            step = get_next_undo(self.db)
            if step is None or step.id <= (to_step_id or 0):
                raise ValidationError("There is nothing to undo.")
            label = step.label
            while step and step.id > (step.id - 1 if to_step_id is None else to_step_id):
                self._toggle_step(step)
                step = None if to_step_id is None else get_next_undo(self.db)
            return ChangeSet(label, frozenset(self.db.command.changed_types))

    def redo_step(self) -> ChangeSet:
        with self._begin_write():
            step = get_next_redo(self.db)
            if step is None:
                raise ValidationError("There is nothing to redo.")
            self._toggle_step(step)
            return ChangeSet(step.label, frozenset(self.db.command.changed_types))

    def _toggle_step(self, step: UndoStep) -> None:
        self._recorder.old_rows = {}
        self._recorder.restore_rows(step.changes)
        self.db.update_row(step, undone=not step.undone, changes=self._recorder.pack_old_rows())
        self.db.command.changed_types.add(UndoStep)

    def _require_info(self) -> None:
        if self.db.find_last_row(CampaignInfo.Filter(id=1)) is None:
            raise create_corruption_error(self.path.name, "its name and id are missing")

    def _read_stat(self) -> tuple[int, int, int]:
        try:
            status = self.path.stat()
        except OSError as error:
            raise create_missing_file_error(self.path, "removed, moved or unplugged") from error
        return status.st_dev, status.st_ino, status.st_mtime_ns

    @contextmanager
    def _begin_write(self, *, should_commit: bool = True) -> Iterator[None]:
        db, is_committed = self.db, False
        with self.lock, translate_errors(self.path):
            if db.command.step_id:
                raise RuntimeError("Commands can't nest. Call the inner command function directly.")
            if should_commit and self._read_only:
                raise StorageError(f"{self.path.name} was opened only for reading.")
            if should_commit and self.corruption_error:
                raise CorruptFileError(*self.corruption_error.args)
            self.require_unchanged()
            commit = None
            try:
                with begin_transaction(db.connection, commit=should_commit):
                    last_step = get_next_undo(db)
                    db.command = CommandState(last_step.id + 1 if last_step else 1)
                    yield
                    if should_commit and db.command.changed_types:
                        self._statistics.analyze_if_due()
                        commit = commits.record_commit(
                            get_driver_connection(db.connection),
                            self._recorder.transaction_rows,
                            create_stamp(),
                        )
                is_committed = should_commit
            finally:
                if db.command.changed_types and not is_committed:
                    db.cache.clear()
                db.command = CommandState()
                self._recorder.old_rows, self._recorder.transaction_rows = {}, {}
            if commit:
                self.stamp = commit.id.stamp
                self.on_commit(commit)
            if self._last_stat and (current_stat := self._read_stat())[:2] == self._last_stat[:2]:
                self._last_stat = current_stat
