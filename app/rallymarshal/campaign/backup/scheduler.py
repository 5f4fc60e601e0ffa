"""Decides when to back up a campaign, and runs backups on a background thread."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack

from rallymarshal.campaign import event_index
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.stages.state import describe_event_progress, get_event_game
from rallymarshal.core.errors import CorruptFileError, StorageError
from rallymarshal.core.ids import EventId
from rallymarshal.storage import copies
from rallymarshal.storage.backups import (
    Backup,
    BackupStore,
    BackupTrigger,
    list_backups,
    read_backup_head,
)
from rallymarshal.storage.commits import Commit
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.file import CampaignFile
from rallymarshal.storage.journal import JournalWriter
from rallymarshal.storage.rows import CampaignInfo, EventState, Stage
from rallymarshal.storage.undo import count_redo_steps, get_next_undo

MIN_BACKUP_INTERVAL_SECONDS = 300
"""Throttles the backups of games whose stages can take less than a minute."""

_EXECUTOR = ThreadPoolExecutor(1, "backups")
"""Shared, so that a campaign's backup on closing is finished before the one on reopening."""

Progress = dict[EventId, int | None]
"""By event id: the count of closed stages, or None if the event is over."""


def describe_campaign(db: Database) -> tuple[str, str]:
    """Return the public progress text of the current event, and the last undo label."""
    event, step = lifecycle.get_current_event(db), get_next_undo(db)
    progress_text = (
        describe_event_progress(db, event.id, published=True) if event else "No event yet"
    )
    return progress_text, step.label if step else ""


@cached_query
def get_event_progress(db: Database) -> Progress:
    progress_by_event: Progress = {}
    for event in (*event_index.find_unsettled_events(db), *event_index.find_newest_events(db)):
        stage = db.find_last_row(Stage.Filter(event_id=event.id))
        closed_count = stage.number - (stage.result is None) if stage else 0
        progress_by_event[event.id] = closed_count if event.state is EventState.OPEN else None
    return progress_by_event


def wait_for_backups() -> None:
    """Block until every backup that this process has started is finished."""
    _EXECUTOR.submit(lambda: None).result()


class BackupScheduler:
    """Takes one campaign's backups, one at a time, in the background, and writes its journal."""

    def __init__(self, file: CampaignFile, on_error: Callable[[StorageError], None]) -> None:
        self.automatic = True
        self.backup_store = BackupStore(file.path, file.db.get_row(CampaignInfo, 1).uid)
        self._file = file
        self._on_error = on_error
        self.journal_writer = JournalWriter(self._write_journal)
        self._is_journal_failing = False
        self._copy_future: Future[None] | None = None
        self._copied_stamp: int | None = None
        self._last_started = time.monotonic()

    def start_journal(self) -> None:
        """Record the file's head as this computer's latest play, and then every commit."""
        if (head := self._file.get_head()) != self.backup_store.journal.get_head():
            self.journal_writer.add_commit(Commit(head, None, {}))
        self._file.on_commit = self.journal_writer.add_commit

    def disable_backups(self) -> None:
        """Stop automatic backups and the journal."""
        self.automatic = False
        self._file.on_commit = lambda _: None

    def has_missing_commits(self) -> bool:
        """Return whether the journal's latest commit at this path is absent from the file."""
        head = self.backup_store.journal.get_head()
        return head is not None and not self._file.contains_commit(head)

    def recover_missing_commits(self) -> Backup | None:
        """If this computer had play at this path that the file lacks, return a backup of it."""
        if not self.has_missing_commits():
            return None
        self.wait_until_idle()
        backup = self.backup_store.recover_latest(BackupTrigger.CONFLICT, describe_campaign)
        if backup is None or self._file.contains_commit(read_backup_head(backup)):
            return None
        return backup

    def list_backups(self) -> list[Backup]:
        """Return the backups, newest first, including those of other copies of the campaign."""
        return list_backups(self.backup_store.directory)

    def create_backup(self, trigger: BackupTrigger) -> Backup:
        """Create a verified backup on the calling thread, or raise StorageError."""
        self.wait_until_idle()
        with (
            self.backup_store.guard_write(),
            copies.reserve_temp_path(self.backup_store.directory) as temp_path,
        ):
            copies.copy_incrementally(self._file, temp_path)
            return self.backup_store.store_backup(temp_path, trigger, describe_campaign)

    def start_backup(self, trigger: BackupTrigger) -> None:
        """Start a background backup. Its verification also detects corruption in the file."""
        self._last_started = time.monotonic()
        copy_future: Future[None] = Future()

        def run_backup() -> None:
            with ExitStack() as stack:
                try:
                    stack.enter_context(self.backup_store.guard_write())
                    if (
                        trigger is not BackupTrigger.OPENING
                        and self.backup_store.find_current_backup(self._file.stamp)
                    ):
                        return
                    # A file that was overwritten in place can't be read through its connection.
                    if trigger is BackupTrigger.FILE_MISSING and self._recover_from_journal():
                        return
                    temp_path = stack.enter_context(
                        copies.reserve_temp_path(self.backup_store.directory)
                    )
                    copies.copy_incrementally(self._file, temp_path)
                finally:
                    copy_future.set_result(None)
                self.journal_writer.flush_queue()
                self.backup_store.store_backup(temp_path, trigger, describe_campaign)

        self._copy_future = copy_future
        self._submit_task(run_backup)

    def on_command_starting(self) -> None:
        """Copy the file if a command would discard several redo steps, and verify it later."""
        file = self._file
        if not self.automatic or count_redo_steps(file.db) < 2 or self._copied_stamp == file.stamp:
            return
        try:
            with self.backup_store.guard_write(), ExitStack() as stack, file.lock:
                temp_path = stack.enter_context(
                    copies.reserve_temp_path(self.backup_store.directory)
                )
                copies.copy_database(file.db.connection, temp_path)
                cleanup = stack.pop_all()
        except StorageError as error:
            self._on_error(error)
            return

        def finish_backup() -> None:
            with cleanup, self.backup_store.guard_write():
                self.backup_store.store_backup(temp_path, BackupTrigger.DISCARD, describe_campaign)

        self._copied_stamp = file.stamp
        self._submit_task(finish_backup)

    def on_command_finished(self, previous: Progress) -> None:
        db = self._file.db
        if not self.automatic or (current := get_event_progress(db)) == previous:
            return
        changed = {
            event_id: closed_count
            for event_id, closed_count in current.items()
            if closed_count != previous.get(event_id, 0)
        }
        is_interval_elapsed = time.monotonic() - self._last_started >= MIN_BACKUP_INTERVAL_SECONDS
        if None in changed.values():
            self.start_backup(BackupTrigger.RACE)
        elif any(
            is_interval_elapsed or get_event_game(db, event_id).has_long_stages
            for event_id in changed
        ):
            self.start_backup(BackupTrigger.STAGE)

    def wait_until_idle(self) -> None:
        """Flush the journal, and block until every started backup is stored."""
        self.journal_writer.flush_queue()
        wait_for_backups()

    def close(self) -> None:
        """Wait for copying to end.

        Verification continues, and finishes before the process exits.
        """
        self.automatic = False
        if self._copy_future:
            wait([self._copy_future])
        self.journal_writer.flush_queue()

    def _recover_from_journal(self) -> bool:
        self.journal_writer.flush_queue()
        backup = self.backup_store.recover_latest(BackupTrigger.FILE_MISSING, describe_campaign)
        return backup is not None and backup.stamp == self._file.stamp

    def _write_journal(self, commits: list[Commit]) -> bool:
        """Return whether commits were written. Consecutive failures are reported once."""
        try:
            with self.backup_store.guard_write():
                self.backup_store.journal.append_commits(commits)
        except StorageError as error:
            if not self._is_journal_failing:
                self._on_error(error)
            self._is_journal_failing = True
        else:
            self._is_journal_failing = False
        return not self._is_journal_failing

    def _submit_task(self, task: Callable[[], None]) -> None:
        def run_task() -> None:
            try:
                task()
            except StorageError as error:
                if isinstance(error, CorruptFileError):
                    self._file.corruption_error = error
                self._on_error(error)
            except Exception as exception:
                sys.excepthook(type(exception), exception, exception.__traceback__)

        _EXECUTOR.submit(run_task)
