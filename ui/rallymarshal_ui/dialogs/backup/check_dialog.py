"""The integrity check dialog, equivalent to the `check` subcommand."""

from concurrent.futures import CancelledError
from threading import Event

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.service import Campaign
from rallymarshal.core.errors import CorruptFileError
from rallymarshal.core.text import format_count
from rallymarshal_ui.dialogs.backup.browser import BackupsDialog
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.task_dialog import TaskDialog
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_label
from rallymarshal_ui.widgets.table_view import TableView


class IntegrityCheckDialog(TaskDialog):
    def __init__(self, session: CampaignSession) -> None:
        intro = "Reads the whole file from disk, and verifies every total against its entries."
        super().__init__(session.window, "Check campaign", ok_text="Backups…", intro=intro)
        self._session = session
        self._path = session.campaign.file.path
        self._cancel_event = Event()
        self.result_label = create_label("Checking…", "strong", wrap=True)
        self.faults_table = TableView("Errors", [Column("Error")])
        self.faults_table.setMinimumHeight(theme.scale_pixels(180))
        self.body.addWidget(self.result_label)
        self.body.addWidget(self.faults_table)
        self.faults_table.hide()
        self.ok_button.hide()
        self.finished.connect(lambda: self._cancel_event.set())
        self.start_task(self._check_integrity, self._show_result, is_read_only=True)

    def submit_form(self) -> None:
        self.finish_dialog()
        self._session.open_dialog(BackupsDialog)

    def _check_integrity(self) -> list[str]:
        try:
            with Campaign.open_snapshot(self._path) as campaign:
                return audit_campaign(campaign.db, self._report_progress)
        except CorruptFileError as error:
            return [str(error)]

    def _report_progress(self, fraction: float) -> None:
        if self._cancel_event.is_set():
            raise CancelledError
        self.progress_fraction = fraction

    def _show_result(self, faults: list[str]) -> None:
        self.cancel_button.setText("Close")
        if not faults:
            self.result_label.setText(f"No errors found in {self._path.name}.")
            self.cancel_button.setDefault(True)
            return
        self.result_label.setText(
            f"{self._path.name} has {format_count(len(faults), 'error')}. Restore a backup."
        )
        if not self._session.is_privacy_mode:  # An error message may include a secret total.
            self.faults_table.set_rows(
                [Row(n, [Cell(text, "bad")]) for n, text in enumerate(faults)]
            )
            self.faults_table.show()
        self.ok_button.show()
