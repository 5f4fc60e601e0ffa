"""Monitors the open campaign's file, and shows storage errors and bugs in banners."""

from PySide6.QtCore import QObject, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from rallymarshal.core.errors import (
    CorruptFileError,
    FileMissingError,
    StorageError,
    UserError,
    WriteError,
)
from rallymarshal.storage.backups import BackupTrigger
from rallymarshal_ui.framework import exception_hook
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.window import CampaignWindow
from rallymarshal_ui.shell.error_banner import BannerAction, ErrorBanner
lazy from rallymarshal_ui.dialogs.backup.recovery import create_recovery_dialog

_SAVE_FAILED_TITLE = "Changes can't be saved"
_POLL_INTERVAL_MS = 2000
_BACKUP_DELAY_MS = 300


class FaultMonitor(QObject):
    _fault_reported = Signal(object, object)

    def __init__(self, window: CampaignWindow) -> None:
        super().__init__(window)
        self._window, self._title = window, ""
        self.error_banner = ErrorBanner("error_banner")
        """Shown while changes are not being saved."""
        self.warning_banner = ErrorBanner("notice")
        """Shown for a failure that doesn't affect saving."""
        self._dismiss_action: BannerAction = "Dismiss", "Alt+D", self.warning_banner.hide
        self.exception_hook = exception_hook.ExceptionHook(self)
        self.exception_hook.exception_caught.connect(self._on_exception_caught)
        self._fault_reported.connect(self._on_fault_reported)

    def attach_session(self, session: CampaignSession) -> None:
        campaign = session.campaign
        campaign.on_save_error = self._on_save_failed
        campaign.on_backup_error = lambda error: self._fault_reported.emit(campaign, error)
        session.changed.connect(self._clear_fault)
        session.closing.connect(self._detach_session)
        timer = QTimer(session)
        timer.timeout.connect(self.check_file)
        timer.start(_POLL_INTERVAL_MS)

    def schedule_opening_backup(self, session: CampaignSession) -> None:
        backups = session.campaign.backups
        if not backups.backup_store.find_current_backup(session.campaign.file.stamp):
            # No delay: the journal has no base backup until this one exists.
            backups.start_backup(BackupTrigger.OPENING)
            return
        timer = QTimer(session, singleShot=True)
        timer.timeout.connect(lambda: backups.start_backup(BackupTrigger.OPENING))
        session.closing.connect(timer.stop)
        timer.start(_BACKUP_DELAY_MS)

    def check_file(self) -> None:
        """Detect a removed drive before the next command, and back up the in-memory state."""
        if (session := self._window.session) is None:
            return
        try:
            session.campaign.file.require_unchanged()
        except StorageError as error:
            if not isinstance(session.fault, FileMissingError):
                self._show_fault(error, _SAVE_FAILED_TITLE)
        else:
            # The file exists again. A failed-save banner stays until a command succeeds.
            if isinstance(session.fault, FileMissingError) and self._title == _SAVE_FAILED_TITLE:
                self._clear_fault()

    def _on_save_failed(self, error: StorageError) -> None:
        self._show_fault(error, "NOT SAVED: your last entry was not recorded")
        QApplication.beep()
        if session := self._window.session:
            session.view_changed.emit()  # Resets edited controls to the stored values.

    def _show_fault(self, error: StorageError, title: str) -> None:
        if (session := self._window.session) is None:
            return
        if isinstance(error, FileMissingError) and not isinstance(session.fault, FileMissingError):
            session.campaign.backups.start_backup(BackupTrigger.FILE_MISSING)
        session.fault, self._title = error, title
        actions: list[BannerAction] = [
            ("Continue in new file…", "Alt+C", self._open_recovery_dialog)
        ]
        if isinstance(error, CorruptFileError):
            session.campaign.file.corruption_error = error
            actions = [
                ("Restore backup…", "Alt+R", self._open_recovery_dialog),
                ("Continue anyway", "Alt+A", self._ignore_corruption),
            ]
        self.error_banner.show_message(title, str(error), actions)

    def _on_fault_reported(self, campaign: object, error: StorageError) -> None:
        self.check_file()  # A replaced file raises the same errors as a corrupt one.
        session = self._window.session
        if (
            session is None
            or session.campaign is not campaign
            or isinstance(session.fault, FileMissingError)
        ):
            return
        if isinstance(error, CorruptFileError | WriteError):
            self._show_fault(error, "Saving has stopped to protect the campaign")
        else:
            title = "Changes are being saved, but not backed up"
            self.warning_banner.show_message(title, str(error), [self._dismiss_action])

    def _on_exception_caught(self, error: BaseException) -> None:
        session = self._window.session
        if session and isinstance(error, CorruptFileError | WriteError):
            # After "Continue anyway", the same CorruptFileError recurs.
            if session.campaign.backups.automatic or isinstance(error, WriteError):
                self._on_fault_reported(session.campaign, error)
        elif isinstance(error, UserError):
            self._window.command_bar.show_message(str(error), "bad")
        else:
            # Show only the type: the message may contain a secret that players could see.
            self.warning_banner.show_message(
                f"Rally Marshal hit a bug ({type(error).__name__})",
                "Every entry that you see is saved, and you can continue. "
                f"The details are in {exception_hook.get_log_path()}",
                [("Show log", "Alt+L", _show_log), self._dismiss_action],
            )

    def _open_recovery_dialog(self) -> None:
        if session := self._window.session:
            create_recovery_dialog(session).open()

    def _ignore_corruption(self) -> None:
        if session := self._window.session:
            session.campaign.file.corruption_error = None
            session.campaign.backups.automatic = False  # No backup would pass its integrity check.
            self._clear_fault()
            self.warning_banner.show_message(
                "This file is damaged, and isn't being backed up",
                "File ▸ Backups… lists the undamaged backups.",
                [self._dismiss_action],
            )

    def _clear_fault(self) -> None:
        if (session := self._window.session) and not session.campaign.file.corruption_error:
            session.fault = None
            self.error_banner.hide()

    def _detach_session(self) -> None:
        if session := self._window.session:
            session.campaign.on_save_error = session.campaign.on_backup_error = lambda _: None
        self.error_banner.hide()
        self.warning_banner.hide()


def _show_log() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(exception_hook.get_log_path()))
