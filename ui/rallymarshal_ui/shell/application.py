"""Starts Qt and shows the window."""

import builtins
import gc
import importlib
import signal
import sys
from pathlib import Path

lazy from PySide6.QtCore import QTimer
lazy from PySide6.QtGui import QIcon
lazy from PySide6.QtWidgets import QApplication

from rallymarshal_resources import ROOT
lazy from rallymarshal_ui.framework.exception_hook import report_exceptions
lazy from rallymarshal_ui.framework.first_paint import FirstPaintQueue
lazy from rallymarshal_ui.shell.desktop_events import DesktopApplication
lazy from rallymarshal_ui.shell.main_window import MainWindow
lazy from rallymarshal_ui.shell.preload import Preloader
lazy from rallymarshal_ui.shell.virtual_guard import guard_virtual_methods

_SIGNAL_POLL_INTERVAL_MS = 200
GC_THRESHOLD = 50_000
"""Net allocations between collections. At the default, every entry triggers several."""


def _install_signal_handlers(application: QApplication, window: MainWindow) -> None:
    """Close `window` on SIGTERM, SIGINT or SIGBREAK. A second SIGINT kills the process."""
    signal_received = False

    def handle_signal(_signal_number: int, _frame: object) -> None:
        # This can interrupt a transaction, so the close is deferred to the event loop.
        nonlocal signal_received
        signal_received = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def close_if_signalled() -> None:
        if signal_received:
            timer.stop()
            window.close()
            application.exit()

    # Python runs signal handlers only between bytecodes, and an idle Qt event loop executes none.
    timer = QTimer(window, interval=_SIGNAL_POLL_INTERVAL_MS)
    timer.timeout.connect(close_if_signalled)
    timer.start()
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):  # Only Windows has SIGBREAK, for Ctrl+Break.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), handle_signal)


def _import_qt() -> None:
    """Import Qt without its import hook, which scans every later module for `__feature__`."""
    default_import = builtins.__import__
    importlib.import_module("PySide6.QtCore")
    builtins.__import__ = default_import


def start_application(file: Path | None, *, demo: bool) -> tuple[QApplication, MainWindow]:
    """Show the main window with the demo, `file` or the start screen. Run no event loop."""
    gc.disable()  # Nearly every object allocated during startup lives until exit.
    _import_qt()
    application = DesktopApplication(sys.argv[:1])
    application.setApplicationName("Rally Marshal")
    application.setDesktopFileName("rally-marshal")
    application.setWindowIcon(QIcon(str(ROOT / "icons" / "rally-marshal.svg")))
    guard_virtual_methods()
    window = MainWindow()
    window.fault_monitor.exception_hook.install_hooks()
    application.attach_window(window)
    _install_signal_handlers(application, window)
    FirstPaintQueue(window)
    with report_exceptions():  # Otherwise the process would exit without showing a window.
        if demo:
            window.open_demo()
        elif file:
            window.open_campaign(file)
    window.show()
    Preloader(window)
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)
    gc.enable()
    return application, window


def run_application(file: Path | None, *, demo: bool) -> int:
    application, _window = start_application(file, demo=demo)
    return application.exec()
