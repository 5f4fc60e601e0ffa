"""The Backups dialog, which lists, creates and restores a campaign's backups."""

from pathlib import Path

from PySide6.QtCore import QTimer

from rallymarshal.campaign import recovery
from rallymarshal.core.errors import CorruptFileError, UserError, ValidationError
from rallymarshal.storage.backups import Backup, BackupTrigger
from rallymarshal_ui.dialogs.backup.recovery import RecoveryDialog, get_main_window
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.task_dialog import TaskDialog
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.projector.control import prepare_session_switch
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_button, create_label
from rallymarshal_ui.widgets.table_view import TableView

_COLUMNS = (
    Column("Progress"),
    Column("Last entry", 220),
    Column("Created", 170),
    Column("Trigger", 160),
)
_TRIGGER_LABELS = {
    BackupTrigger.DISCARD: "Redo history cleared",
    BackupTrigger.FILE_MISSING: "File missing or changed",
}
"""For the triggers whose stored text is unclear."""
_POLL_INTERVAL_MS = 500


class BackupsDialog(TaskDialog):
    def __init__(self, session: CampaignSession) -> None:
        intro = "The current state is backed up before a restore, so you can return to it."
        super().__init__(session.window, "Backups", ok_text="Restore", intro=intro, width=1060)
        self._window = get_main_window(session)
        self._path = session.campaign.file.path
        self._campaign = session.campaign
        self._is_private = session.is_privacy_mode
        self._resume_projector = prepare_session_switch(session)
        self.table = TableView(
            "Backups",
            _COLUMNS,
            placeholder_text="No backups yet. Opening the file or ending a stage creates one.",
        )
        self.table.setMinimumHeight(theme.scale_pixels(340))
        self.body.addWidget(self.table, 1)
        self.body.addWidget(
            create_label(f"Location: {self._campaign.backups.backup_store.directory}", "muted")
        )
        self.backup_button = create_button("Back up now", self._create_backup)
        self.restore_as_button = create_button("Restore as new file…", self._restore_as_new)
        self.button_layout.insertWidget(0, self.restore_as_button)
        self.button_layout.insertWidget(0, self.backup_button)
        self.cancel_button.setText("Close")
        self._refresh_backups()
        timer = QTimer(self)
        timer.timeout.connect(self._refresh_backups)  # A background backup may be in progress.
        timer.start(_POLL_INTERVAL_MS)

    def submit_form(self) -> None:
        backup = self._require_selected_backup()
        scheduler = self._campaign.backups

        def restore_backup() -> None:
            scheduler.wait_until_idle()
            recovery.restore_backup(self._path, backup)

        def on_restored(_: None) -> None:
            self.finish_dialog()
            self._reopen_campaign()
            self._window.command_bar.show_message(
                f"Restored the backup of {recovery.format_backup_time(backup)}.", "good"
            )

        if self._window.session and self._window.session.fault:
            self._restore_as_new()
        else:
            self._window.close_campaign()
            self.start_task(restore_backup, on_restored)

    def on_task_failed(self, error: UserError) -> None:
        super().on_task_failed(error)
        if self._window.session is None:
            self._reopen_campaign()
        if self._window.session:
            self._campaign = self._window.session.campaign
        else:
            self.finish_dialog()
            return
        # A corrupt file can't be backed up, so it must not be overwritten.
        if isinstance(error, CorruptFileError):
            self._restore_as_new()

    def _reopen_campaign(self) -> None:
        self._window.open_campaign(self._path)
        self._resume_projector(self._window.session)

    def _require_selected_backup(self) -> Backup:
        backup: Backup | None = self.table.current_key
        if backup is None:
            raise ValidationError("Select a backup first.")
        return backup

    def _refresh_backups(self) -> None:
        backups = self._campaign.backups.list_backups()
        self.table.set_rows([self._create_row(backup) for backup in backups])
        if backups and self.table.current_key is None:
            # Preselect a backup that differs from the current state.
            older_backups = (
                backup for backup in backups if backup.stamp != self._campaign.file.stamp
            )
            self.table.select_key(next(older_backups, backups[0]))

    def _create_row(self, backup: Backup) -> Row:
        original = Path(backup.original_path)
        note = "current state" if backup.stamp == self._campaign.file.stamp else ""
        if original != self._path:
            note = f"in {original.name}"
        cells = [
            Cell(
                backup.progress,
                bold=True,
                note=note,
                explanation=f"{backup.progress}\nSource: {original}",
            ),
            Cell("" if self._is_private else backup.last_entry, "muted"),
            Cell(recovery.format_backup_time(backup), explanation=backup.file),
            Cell(_TRIGGER_LABELS.get(backup.trigger, backup.trigger), "muted"),
        ]
        return Row(backup, cells)

    def _create_backup(self) -> None:
        def on_backup_created(backup: Backup) -> None:
            self._refresh_backups()
            self.table.select_key(backup)

        if not self.is_busy:
            self.start_task(
                lambda: self._campaign.backups.create_backup(BackupTrigger.MANUAL),
                on_backup_created,
            )

    def _restore_as_new(self) -> None:
        if not self.is_busy and (backup := self.table.current_key):
            self.finish_dialog()
            intro = f"{self._path.name} will not be changed."
            dialog = RecoveryDialog(self._window, self._path, "Restore as new file", intro)
            dialog.propose_backup(backup)
            dialog.open()
