"""Dialogs that run file operations on a worker thread, so that the window keeps painting."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QFileDialog, QProgressBar, QWidget

from rallymarshal.campaign.service import CAMPAIGN_SUFFIX
from rallymarshal.core.errors import UserError, ValidationError
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import create_button, create_hbox, create_line_edit

_POLL_INTERVAL_MS = 25


class _RunningTask(NamedTuple):
    is_done: Callable[[], bool]
    deliver_result: Callable[[], object]
    is_read_only: bool


class TaskDialog(FormDialog):
    """Subclasses call `start_task` from `submit_form`. It stays open until `finish_dialog`."""

    def __init__(
        self, parent: QWidget, title: str, *, ok_text: str, intro: str = "", width: int = 600
    ) -> None:
        super().__init__(parent, title, ok_text=ok_text, intro=intro, width=width)
        self.progress_fraction = 0.0
        """From 0 to 1. The worker thread may set it."""
        self.progress_bar = QProgressBar(textVisible=False)
        self.button_layout.insertWidget(0, self.progress_bar, 3)
        self.progress_bar.hide()
        self._task: _RunningTask | None = None
        self._timer = QTimer(self, interval=_POLL_INTERVAL_MS)
        self._timer.timeout.connect(self._poll_task)

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def start_task[T](
        self,
        task: Callable[[], T],
        on_success: Callable[[T], object],
        *,
        is_read_only: bool = False,
    ) -> None:
        """Run `task` on a worker thread, and pass its result to `on_success` on the UI thread.

        The dialog can be cancelled meanwhile only if `is_read_only`.
        """
        executor = ThreadPoolExecutor(1)
        future = executor.submit(task)
        self._task = _RunningTask(future.done, lambda: on_success(future.result()), is_read_only)
        executor.shutdown(wait=False)
        self.ok_button.setEnabled(False)
        self.cancel_button.setEnabled(is_read_only)
        self.progress_bar.setRange(0, 0)
        self.progress_bar.show()
        self._timer.start()

    def on_task_failed(self, error: UserError) -> None:
        self.show_error(error)

    def finish_dialog(self) -> None:
        QDialog.accept(self)

    def accept(self) -> None:
        if not self.is_busy:
            self.try_submit()

    def reject(self) -> None:
        if self._task is None or self._task.is_read_only:
            self._timer.stop()
            super().reject()

    def _poll_task(self) -> None:
        assert self._task is not None
        task = self._task
        if not task.is_done():
            self.progress_bar.setRange(0, 100 if self.progress_fraction else 0)
            self.progress_bar.setValue(int(self.progress_fraction * 100))
            return
        self._timer.stop()
        self._task = None
        self.progress_bar.hide()
        self.ok_button.setEnabled(True)
        self.cancel_button.setEnabled(True)
        try:
            task.deliver_result()
        except UserError as error:
            self.on_task_failed(error)
        # A visible dialog doesn't resize itself for wrapped text.
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))


class PathField(QWidget):
    """A line edit and a Browse button for the path of a new campaign file."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.edit = create_line_edit(str(path), "File")
        self.setLayout(create_hbox(self.edit, create_button("Browse…", self._browse_file)))

    @property
    def path(self) -> Path:
        text = self.edit.text().strip()
        path = Path(text).expanduser()
        if not path.is_absolute() or path.is_dir():
            raise ValidationError("Enter the full path of a file, or choose one with Browse.")
        return (
            path if path.suffix == CAMPAIGN_SUFFIX else path.with_name(path.name + CAMPAIGN_SUFFIX)
        )

    def _browse_file(self) -> None:
        selected_path, _ = QFileDialog.getSaveFileName(
            self,
            "Save as",
            self.edit.text(),
            f"Campaigns (*{CAMPAIGN_SUFFIX})",
            options=QFileDialog.Option.DontConfirmOverwrite,
        )
        if selected_path:
            self.edit.setText(selected_path)
