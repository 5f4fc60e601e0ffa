"""Positions the projector window, and handles displays being added, removed or moved."""

import threading

from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget
lazy from wakepy import keep

from rallymarshal_ui.framework import settings
from rallymarshal_ui.projector.window import ProjectorWindow

_DISPLAY_SETTING = "projector/display"


def get_screen_name(screen: QScreen) -> str:
    return " ".join(filter(None, (screen.name(), screen.model())))


def _inhibit_sleep(stop_event: threading.Event) -> None:
    """Hold a wake lock until `stop_event`. Acquiring it can take seconds, so use a thread."""
    with keep.presenting(on_fail="pass"):
        stop_event.wait()


class DisplayManager(QObject):
    changed = Signal()
    """Emitted before the window is shown, so that privacy mode starts first."""

    def __init__(self, window: ProjectorWindow, main_window: QWidget, parent: QObject) -> None:
        super().__init__(parent)
        self.is_on = False
        self.is_unplugged = False
        self.display: QScreen | None = None
        """The screen that the window fills, or None while it is not full screen."""
        self.is_confirmed_unmirrored = False
        """Set when the referee leaves privacy mode, and cleared when the displays change."""
        self._window, self._main_window = window, main_window
        self._stop_event = threading.Event()
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenAdded.connect(self._on_screen_added)
        application.screenRemoved.connect(self._on_screen_removed)
        if handle := main_window.windowHandle():
            handle.screenChanged.connect(self._on_main_window_moved)
        for screen in application.screens():
            screen.geometryChanged.connect(self._on_screens_changed)
        window.closed.connect(self.hide_window)
        window.activated.connect(main_window.activateWindow)

    @property
    def may_be_mirrored(self) -> bool:
        """Also true after an unplug, which Qt cannot distinguish from a switch to mirroring."""
        is_mirrored = (
            sum(not self._is_separate_screen(screen) for screen in QGuiApplication.screens()) > 1
        )
        return (
            self.is_on
            and (self.display is None or is_mirrored)
            and not self.is_confirmed_unmirrored
        )

    @property
    def saved_display_name(self) -> str:
        return settings.read_setting(_DISPLAY_SETTING, "")

    def show_window(self) -> None:
        if not self.is_on:
            self._stop_event = threading.Event()
            threading.Thread(target=_inhibit_sleep, args=[self._stop_event], daemon=True).start()
        self.is_on = True
        self._position_window()

    def hide_window(self) -> None:
        self._window.hide()
        self._stop_event.set()
        self.is_on, self.is_unplugged, self.display = False, False, None
        self.changed.emit()

    def select_display(self, name: str) -> None:
        if len(QGuiApplication.screens()) > 1:  # With one display, there is no choice to save.
            settings.write_setting(_DISPLAY_SETTING, name)
        self.show_window()

    def confirm_unmirrored(self) -> None:
        # If the projector is off, the next F5 must enable privacy mode again.
        self.is_confirmed_unmirrored = self.is_on
        self.changed.emit()

    def _is_separate_screen(self, screen: QScreen) -> bool:
        """Return False if `screen` overlaps the main window's screen, and so mirrors it."""
        return not screen.geometry().intersects(self._main_window.screen().geometry())

    def _find_target_screen(self) -> QScreen | None:
        screens = QGuiApplication.screens()
        saved_screens = [
            screen for screen in screens if get_screen_name(screen) == self.saved_display_name
        ]
        return next(filter(self._is_separate_screen, saved_screens or screens), None)

    def _position_window(self) -> None:
        window, self.display, self.is_unplugged = self._window, self._find_target_screen(), False
        self.changed.emit()
        window.hide()
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.setScreen(self.display or self._main_window.screen())
        # `setScreen` doesn't move a window, so set the geometry too.
        if self.display:
            window.setGeometry(self.display.geometry())
            window.setCursor(Qt.CursorShape.BlankCursor)
            window.setWindowState(Qt.WindowState.WindowFullScreen)
        else:
            available_rect = self._main_window.screen().availableGeometry()
            window_rect = QRect(
                available_rect.topLeft(), QSize(16, 9) * (available_rect.width() // 40)
            )
            window_rect.moveBottomRight(available_rect.adjusted(0, 0, -12, -56).bottomRight())
            window.setGeometry(window_rect)
            window.unsetCursor()
        window.setVisible(True)  # `showFullScreen` would request focus.

    def _on_screen_added(self, screen: QScreen) -> None:
        screen.geometryChanged.connect(self._on_screens_changed)
        self._on_screens_changed()

    def _on_screen_removed(self, screen: QScreen) -> None:
        self.is_confirmed_unmirrored = False
        if screen is self.display:
            self._window.hide()  # Otherwise Qt moves it onto the main window's screen.
            self.display, self.is_unplugged = None, True
        self.changed.emit()

    def _on_screens_changed(self) -> None:
        self.is_confirmed_unmirrored = False
        if self.is_on and self._find_target_screen() is not self.display:
            self._position_window()
        self.changed.emit()

    def _on_main_window_moved(self) -> None:
        if self.display:
            self._on_screens_changed()
