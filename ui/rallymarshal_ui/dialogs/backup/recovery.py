"""Dialogs that recover a campaign into a new file, from memory, the old file or a backup."""

import os
from collections.abc import Callable
from pathlib import Path

from rallymarshal.campaign import recovery
from rallymarshal.campaign.service import Campaign, FileConflictError, format_progress
from rallymarshal.core.errors import CorruptFileError, StorageError, WriteError
from rallymarshal.storage.backups import Backup
from rallymarshal_ui.framework.file_dialogs import get_documents_directory
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.task_dialog import PathField, TaskDialog
from rallymarshal_ui.framework.window import CampaignWindow
from rallymarshal_ui.projector.control import prepare_session_switch
from rallymarshal_ui.projector.privacy_mode import is_privacy_mode_enabled
from rallymarshal_ui.widgets.factories import create_button, create_label

_DATA_LOSS_WARNING = "Anything entered after that is lost, and must be entered again."


def get_main_window(session: CampaignSession) -> CampaignWindow:
    assert isinstance(session.window, CampaignWindow)
    return session.window


def create_open_error_dialog(
    window: CampaignWindow, path: Path, error: StorageError
) -> RecoveryDialog:
    """Return a dialog for error, with the recovery that suits its type, if any."""
    if isinstance(error, FileConflictError):
        return ConflictDialog(window, path, error)
    dialog = RecoveryDialog(window, path, "The campaign can't be opened", str(error))
    if isinstance(error, CorruptFileError):
        dialog.find_backup()
    elif isinstance(error, WriteError):
        dialog.propose_copy(lambda target: recovery.copy_file(path, target))
    return dialog


def create_recovery_dialog(session: CampaignSession) -> RecoveryDialog:
    campaign, window = session.campaign, get_main_window(session)
    dialog = RecoveryDialog(window, campaign.file.path, "Continue in new file", str(session.fault))
    campaign.backups.journal_writer.flush_queue()
    dialog.latest_stamp = campaign.file.stamp
    if isinstance(session.fault, CorruptFileError):
        dialog.find_backup()
    else:
        dialog.propose_memory_copy(campaign)
    return dialog


class RecoveryDialog(TaskDialog):
    """Shows an error. Once a propose_* method sets a source, it also offers to save a new file."""

    def __init__(self, window: CampaignWindow, path: Path, title: str, intro: str) -> None:
        super().__init__(window, title, ok_text="Save and open", intro=intro)
        self._window, self._path = window, path
        self._write_file: Callable[[Path], object] | None = None
        self.latest_stamp: int | None = None
        """The stamp of the last committed command, or None if the campaign wasn't open."""
        self.source_label = create_label(role="strong", wrap=True)
        self.body.insertWidget(0, self.source_label)
        self.path_field = self.add_field("New file", PathField(path))
        self.form.setRowVisible(self.path_field, False)
        self.source_label.hide()
        self.ok_button.hide()
        self.cancel_button.setText("Close")
        self.cancel_button.setDefault(True)

    def find_backup(self) -> None:
        self._show_status("Searching for the latest valid backup…")
        self.start_task(
            lambda: recovery.find_latest_valid_backup(self._path),
            self.propose_backup,
            is_read_only=True,
        )

    def propose_backup(self, backup: Backup | None) -> None:
        if backup is None:
            self._show_status("No valid backup was found on this computer.")
            return
        progress = self._format_progress(backup.progress, backup.last_entry)
        loss_text = (
            "It holds every entry." if backup.stamp == self.latest_stamp else _DATA_LOSS_WARNING
        )
        self._show_status(
            f"From the backup of {recovery.format_backup_time(backup)}: {progress} {loss_text}"
        )
        self._set_backup_source(backup)

    def _format_progress(self, position: str, last_entry: str) -> str:
        """Omit last_entry in privacy mode, since it may name a step that was later undone."""
        session = self._window.session
        is_private = is_privacy_mode_enabled(self._window) or (
            session is not None and session.is_privacy_mode
        )
        return format_progress(position, "" if is_private else last_entry)

    def _set_backup_source(self, backup: Backup) -> None:
        is_parent_writable = os.access(self._path.parent, os.W_OK)
        directory = self._path.parent if is_parent_writable else get_documents_directory()
        self._set_source(
            directory, "restored", lambda target: recovery.restore_backup_as(target, backup)
        )

    def propose_copy(self, write_file: Callable[[Path], object]) -> None:
        self._show_status("The copy will hold every entry that was saved.")
        self._set_source(get_documents_directory(), "continued", write_file)

    def propose_memory_copy(self, campaign: Campaign) -> None:
        """Offer a copy of the open campaign if it is still readable, else the latest backup."""

        def on_checked(is_readable: bool) -> None:
            if is_readable:
                self.propose_copy(lambda target: recovery.save_copy(campaign, target))
            else:
                self.find_backup()

        self._show_status("Reading what is still in memory…")
        self.start_task(lambda: recovery.is_readable(campaign), on_checked)

    def submit_form(self) -> None:
        target, write_file = self.path_field.path, self._write_file

        def on_written(_: object) -> None:
            self.finish_dialog()
            resume_projector = prepare_session_switch(self._window.session)
            self._window.open_campaign(target)
            resume_projector(self._window.session)

        if write_file:
            self.start_task(lambda: write_file(target), on_written)

    def _show_status(self, text: str) -> None:
        self.source_label.setText(text)
        self.source_label.show()

    def _set_source(
        self, directory: Path, name_suffix: str, write_file: Callable[[Path], object]
    ) -> None:
        self._write_file = write_file
        self.path_field.edit.setText(
            str(recovery.find_unused_path(directory, self._path.stem, name_suffix))
        )
        self.form.setRowVisible(self.path_field, True)
        self.path_field.edit.setFocus()
        self.cancel_button.setText("Cancel")
        self.ok_button.show()
        self.ok_button.setDefault(True)


class ConflictDialog(RecoveryDialog):
    """Offers the file at path and the version last saved there by this computer. Keeps both."""

    def __init__(self, window: CampaignWindow, path: Path, conflict: FileConflictError) -> None:
        intro = (
            f"{conflict.summary} A sync client or a file copy may have replaced it. "
            "Both versions are kept, whichever you open."
        )
        super().__init__(window, path, "Two versions of this campaign", intro)
        self._show_status(
            f"The file: {self._format_progress(*conflict.file_progress)}\n\n"
            f"This computer: {self._format_progress(*conflict.local_progress)}"
        )
        self._set_backup_source(conflict.backup)
        self.ok_button.setText("Open this computer's version")
        self.open_file_button = create_button("Open the file's version", self._open_file)
        self.button_layout.insertWidget(
            self.button_layout.indexOf(self.ok_button), self.open_file_button
        )

    def _open_file(self) -> None:
        if not self.is_busy:
            self.finish_dialog()
            self._window.open_campaign(self._path, accept_conflict=True)
