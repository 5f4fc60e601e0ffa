"""Logs and reports unhandled exceptions without ending the application."""

import logging
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal

from rallymarshal.core.directories import get_user_directories
from rallymarshal.core.errors import UserError

_MAX_LOG_BYTES = 1_000_000


def get_log_path() -> Path:
    return get_user_directories().user_log_path / "bugs.log"


@contextmanager
def report_exceptions() -> Iterator[None]:
    """Pass any Exception to `sys.excepthook` and suppress it. Under pytest-qt, the test fails."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)


class ExceptionHook(QObject):
    """Receives the exceptions that slots and paint handlers raise. Tests don't install it."""

    exception_caught = Signal(object)
    """Emitted for every unhandled UserError, and once per type and location for other errors."""
    _exception_raised = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._occurrence_counts: Counter[object] = Counter()
        # Queued, because an exception may be raised on another thread or during painting.
        self._exception_raised.connect(self.exception_caught, Qt.ConnectionType.QueuedConnection)

    def install_hooks(self) -> None:
        sys.excepthook = self.handle_exception
        threading.excepthook = lambda hook_args: self.handle_exception(
            hook_args.exc_type, hook_args.exc_value, hook_args.exc_traceback
        )

    def handle_exception(
        self,
        error_type: type[BaseException],
        error: BaseException | None,
        error_traceback: TracebackType | None,
    ) -> None:
        if isinstance(error, UserError):
            self._exception_raised.emit(error)
            return
        location = (
            error_type,
            *(
                (frame.f_code, line)
                for frame, line in list(traceback.walk_tb(error_traceback))[-1:]
            ),
        )
        self._occurrence_counts[location] += 1
        occurrence_count = self._occurrence_counts[location]
        if str(occurrence_count).rstrip("0") == "1":  # Occurrences 1, 10, 100 and so on.
            details = "".join(traceback.format_exception(error_type, error, error_traceback))
            _write_log(f"Seen {occurrence_count}×\n{details}")
        if occurrence_count == 1:
            self._exception_raised.emit(error)


def _write_log(text: str) -> None:
    try:
        get_log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(get_log_path(), "a", _MAX_LOG_BYTES, 1, "utf-8")
    except OSError:
        print(text, file=sys.stderr)
        return
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    handler.handle(logging.makeLogRecord({"msg": text}))
    handler.close()
