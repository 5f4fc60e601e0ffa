"""Runs one function at a time in a worker process, and delivers its result on the GUI thread."""

import logging
from collections.abc import Callable
from functools import cache
lazy from concurrent.futures import BrokenExecutor, Future

from PySide6.QtCore import QCoreApplication, QObject, QTimer

lazy from rallymarshal.analysis import worker_pool

_POLL_MS = 15
_MAX_ATTEMPTS = 3


@cache
def _stop_workers_on_quit() -> None:
    """Otherwise the interpreter would wait at exit for a running task."""
    if application := QCoreApplication.instance():
        application.aboutToQuit.connect(worker_pool.stop_workers)


class BackgroundJob[T](QObject):
    """A task that fails, or whose worker dies, is retried. Its result is None if it never works."""

    def __init__(self, parent: QObject, on_result: Callable[[T | None], object]) -> None:
        super().__init__(parent)
        self._on_result = on_result
        self._task: Callable[[], T] | None = None
        self._future: Future[T] | None = None
        self._attempt_count = 0
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll_future)

    @property
    def is_running(self) -> bool:
        return self._task is not None

    def start_task(self, task: Callable[[], T]) -> None:
        """Replace any running task with task, which must be picklable."""
        self.cancel_task()
        self._task, self._attempt_count = task, 0
        self._timer.start()  # The first poll submits it, after the caller's repaint.

    def cancel_task(self) -> None:
        """Discard the result of the running task."""
        if self._future:
            self._future.cancel()
        self._task = self._future = None
        self._timer.stop()

    def _poll_future(self) -> None:
        if self._task is None or (self._future and not self._future.done()):
            return
        result = None
        try:
            if self._future is None:
                self._future = self._submit_task(self._task)
                return
            result = self._future.result()
        except Exception:
            self._future, self._attempt_count = None, self._attempt_count + 1
            if self._attempt_count < _MAX_ATTEMPTS:
                return
            logging.getLogger(__name__).exception(
                "A background task failed %d times", _MAX_ATTEMPTS
            )
        self.cancel_task()
        self._on_result(result)

    @staticmethod
    def _submit_task(task: Callable[[], T]) -> Future[T]:
        _stop_workers_on_quit()
        try:
            return worker_pool.get_executor().submit(task)
        except BrokenExecutor:
            worker_pool.stop_workers()
            return worker_pool.get_executor().submit(task)
