"""Requests from the desktop to the application: to open a file, and to end the session."""

from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from rallymarshal_ui.shell.main_window import MainWindow


class DesktopApplication(QApplication):
    """Overrides event(), because an event filter would run for every event of every object."""

    file_open_requested = Signal(str)

    def attach_window(self, window: MainWindow) -> None:
        self._window = window
        self.file_open_requested.connect(self._open_file, Qt.ConnectionType.QueuedConnection)
        # At logoff Windows sends no SIGTERM, and Qt emits this without closing the windows.
        self.aboutToQuit.connect(self._close_window)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():  # macOS passes no argument.
            self.file_open_requested.emit(event.file())
            return True
        return super().event(event)

    def _open_file(self, file_name: str) -> None:
        window, path = self._window, Path(file_name)
        # Like File > Open, this is unavailable during a dialog and behind the privacy screen.
        if self.activeModalWidget() or not window.menu_bar.isEnabled():
            message = f"Finish the current dialog, then open {path.name} again."
            window.command_bar.show_message(message, "bad")
        else:
            window.open_campaign(path)

    def _close_window(self) -> None:
        if self._window.session:
            self._window.close()
