"""The campaign service, which runs every command, undo and redo."""

import secrets
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Concatenate, Self

from rallymarshal.campaign.backup.scheduler import (
    BackupScheduler,
    describe_campaign,
    get_event_progress,
)
from rallymarshal.campaign.stages.snapshots import refresh_stage_inputs
from rallymarshal.core.errors import CorruptFileError, StorageError, UserError
from rallymarshal.core.text import clean_name
from rallymarshal.storage import copies
from rallymarshal.storage.backups import (
    Backup,
    BackupTrigger,
    back_up_before_migration,
    format_path,
)
from rallymarshal.storage.database import Database
from rallymarshal.storage.file import CampaignFile, ChangeSet
from rallymarshal.storage.rows import Answer, CampaignInfo, LogEntry
from rallymarshal.storage.undo import get_next_redo, get_next_undo

CAMPAIGN_SUFFIX = ".rally"


class FileConflictError(StorageError):
    """The file lacks play that this computer saved at the same path. backup holds that play."""

    def __init__(self, file: CampaignFile, backup: Backup) -> None:
        self.backup = backup
        with Campaign.open_snapshot(backup.path) as local:
            is_older = local.file.contains_commit(file.get_head())
        self.summary = f"{file.path.name} " + (
            "is older than the play that this computer saved in it."
            if is_older
            else "and the play that this computer saved in it have diverged: each has entries "
            "that the other lacks."
        )
        self.file_progress = describe_campaign(file.db)
        self.local_progress = backup.progress, backup.last_entry
        super().__init__(
            f"{self.summary}\nThe file: {format_progress(*self.file_progress)}\n"
            f"This computer: {format_progress(*self.local_progress)}\n"
            f"That play is in {backup.path}\n"
            "Open the file in the window to choose, or copy either one to a new name and use that."
        )


def format_progress(progress: str, last_entry: str) -> str:
    return f"{progress}. Last entry: {last_entry.rstrip('.')}." if last_entry else f"{progress}."


def _print_warning(error: StorageError) -> None:
    print(error, file=sys.stderr)


class Campaign:
    """An open campaign. A command takes db and keyword arguments, and may raise UserError."""

    def __init__(self, file: CampaignFile) -> None:
        self.file = file
        self.db = file.db
        self.listeners: list[Callable[[ChangeSet], None]] = []
        self.after_answers: Callable[[Database], None] = lambda _: None
        """Called at the end of a command that changed an answer, within its undo step."""
        self.on_save_error: Callable[[StorageError], None] = lambda _: None
        """Receives the error of any command, undo or redo that couldn't be saved."""
        self.on_backup_error: Callable[[StorageError], None] = _print_warning
        """Receives the error of a backup that failed or found corruption, on any thread."""
        try:
            self.backups = BackupScheduler(file, lambda error: self.on_backup_error(error))
        except UserError:
            file.close()
            raise

    @classmethod
    def open_file(cls, path: Path, *, back_up: bool = True, accept_conflict: bool = False) -> Self:
        """Open path for writing. If back_up, first back it up, which rejects a corrupt file.

        The window passes `back_up=False`, and starts that backup in the background.
        A file that lacks this computer's play raises FileConflictError, unless accept_conflict.
        Either way, that play is first kept as a backup.
        """
        campaign = cls(CampaignFile.open_file(path, partial(back_up_before_migration, path)))
        try:
            backup = campaign.backups.recover_missing_commits()
            if backup and not accept_conflict:
                raise FileConflictError(campaign.file, backup)
            campaign.backups.start_journal()
        except UserError:
            campaign.file.close()
            raise
        try:
            if back_up:
                campaign.backups.create_backup(BackupTrigger.OPENING)
        except CorruptFileError:
            campaign.backups.disable_backups()
            campaign.close()
            raise
        except StorageError as error:
            campaign.on_backup_error(error)
        return campaign

    @classmethod
    def open_snapshot(cls, path: Path, *, in_place: bool = False) -> Self:
        """Return a copy of path for queries and previews. The file may be read-only or locked.

        in_place skips the copy, for a few quick queries and no previews.
        """
        campaign = cls(CampaignFile.open_snapshot(path, in_place=in_place))
        campaign.backups.automatic = False
        return campaign

    @classmethod
    def create_in_memory(
        cls, path: Path, *, name: str = "", seed: str | None = None, simulated: bool = False
    ) -> Self:
        """Return a new campaign in memory. Nothing is written to path."""
        info = CampaignInfo(
            name=clean_name(name or format_path(Path(path.stem)), "campaign"),
            uid=uuid.uuid4().hex,
            seed=secrets.token_hex(16) if seed is None else seed,
            simulated=simulated,
        )
        campaign = cls(CampaignFile.create_in_memory(path, info))
        campaign.backups.automatic = False
        return campaign

    @classmethod
    def create_file(
        cls,
        path: Path,
        *,
        name: str = "",
        seed: str | None = None,
        simulated: bool = False,
        prepare: Callable[[Self], object] | None = None,
    ) -> Self:
        """Create a campaign at path atomically, including the changes that prepare makes."""
        with cls.create_in_memory(path, name=name, seed=seed, simulated=simulated) as campaign:
            if prepare:
                prepare(campaign)
            copies.write_campaign_file(campaign.file, path)
        return cls.open_file(path, back_up=not simulated)  # The journal needs a base backup.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Back up any commits that have no backup, even if the file is missing, and close."""
        try:
            self.file.require_unchanged()
        except StorageError:
            self.backups.start_backup(BackupTrigger.FILE_MISSING)
        else:
            if self.backups.automatic and not self.file.corruption_error:
                self.backups.start_backup(BackupTrigger.CLOSING)
        self.backups.close()
        self.file.close()

    @property
    def info(self) -> CampaignInfo:
        return self.db.get_row(CampaignInfo, 1)

    def execute_command[T, **P](
        self, command: Callable[Concatenate[Database, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run command as one durable transaction, one undo step and one change notification."""

        def run_command(db: Database) -> T:
            value = command(db, *args, **kwargs)
            if Answer in db.command.changed_types:
                self.after_answers(db)
            if db.command.changed_types - {Answer, LogEntry}:
                refresh_stage_inputs(db)
            return value

        with self._guard_save():
            previous_progress = get_event_progress(self.db)
            self.backups.on_command_starting()
            value, change_set = self.file.apply_change(run_command)
        self._notify_listeners(change_set)
        self.backups.on_command_finished(previous_progress)
        return value

    def preview_command[T, **P](
        self, command: Callable[Concatenate[Database, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run command, roll it back, and return its result."""
        return self.file.preview_change(lambda db: command(db, *args, **kwargs))

    def undo_step(self, *, to_step_id: int | None = None) -> ChangeSet:
        with self._guard_save():
            change_set = self.file.undo_step(to_step_id=to_step_id)
        return self._notify_listeners(change_set)

    def redo_step(self) -> ChangeSet:
        with self._guard_save():
            change_set = self.file.redo_step()
        return self._notify_listeners(change_set)

    @property
    def undo_label(self) -> str | None:
        step = get_next_undo(self.db)
        return step.label if step else None

    @property
    def redo_label(self) -> str | None:
        step = get_next_redo(self.db)
        return step.label if step else None

    @contextmanager
    def _guard_save(self) -> Iterator[None]:
        try:
            self.file.require_unchanged()
            yield
        except StorageError as error:
            self.on_save_error(error)
            raise

    def _notify_listeners(self, change_set: ChangeSet) -> ChangeSet:
        if change_set.tables:
            for listener in tuple(self.listeners):
                listener(change_set)
        return change_set
