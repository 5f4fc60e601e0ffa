"""The Export dialog: export options, a preview, and the output path."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtGui import QGuiApplication, QPagedPaintDevice
from PySide6.QtWidgets import QFileDialog, QWidget
lazy from PySide6.QtPrintSupport import QPrintDialog, QPrinter

from rallymarshal.campaign import event_index
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import format_stage_name
from rallymarshal.campaign.views import event_charts
from rallymarshal.core.errors import UserError, ValidationError
from rallymarshal.core.ids import TeamId
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.core.text import capitalize_first
from rallymarshal.exporters import markup
from rallymarshal.exporters.export_types import (
    DOCUMENT_EXTENSIONS,
    PAPER_SIZES,
    SPREADSHEET_EXTENSIONS,
    ExportRequest,
)
from rallymarshal.exporters.service import (
    build_document,
    build_tables,
    get_export_types,
    render_export,
)
from rallymarshal.storage import output_files
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Stage
from rallymarshal_ui.dialogs.import_export import printing
from rallymarshal_ui.dialogs.import_export.export_preview import ExportPreview
from rallymarshal_ui.dialogs.import_export.page_layout import layout_document
from rallymarshal_ui.dialogs.import_export.paper import get_locale_paper
from rallymarshal_ui.framework.file_dialogs import get_default_directory
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.task_dialog import TaskDialog
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
    set_style_role,
    wrap_layout,
)

_FORMATS = {
    ".html": "Web page (HTML)",
    ".pdf": "PDF",
    ".md": "Markdown, for a forum or chat",
    ".xlsx": "Workbook (XLSX)",
    ".csv": "CSV",
    ".json": "JSON",
}
_EDITION_DESCRIPTIONS = {
    False: "Contains only published information, so it is safe to share.",
    True: "Contains secrets. Don't share it with the players.",
}


def create_print_dialog(session: CampaignSession) -> ExportDialog:
    dialog = ExportDialog(session)
    dialog.ok_button.setDefault(False)
    dialog.print_button.setDefault(True)
    set_style_role(dialog.ok_button, "")
    set_style_role(dialog.print_button, "primary")
    return dialog


def choose_printer(parent: QWidget) -> QPagedPaintDevice | None:
    """Show the system print dialog, and return the printer, or None if cancelled."""
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    return printer if QPrintDialog(printer, parent).exec() else None


class ExportDialog(TaskDialog):
    def __init__(self, session: CampaignSession, export_type: str = "") -> None:
        super().__init__(session.window, "Export", ok_text="Save", width=900)
        self._session, self._cancel_event, self._confirmed_overwrite_path = (
            session,
            threading.Event(),
            Path(),
        )
        self._events = event_index.list_events(session.db)
        default_type = export_type or ("bulletin" if session.stage_state else "yearbook")
        self.type_combo = self.add_field(
            "Content",
            ValueComboBox(
                [(k.title, name) for name, k in get_export_types().items()], default_type
            ),
        )
        event_options = [
            (event_index.format_event_title(session.db, event), n)
            for n, event in enumerate(self._events, 1)
        ]
        current_number = next(
            (n for n, e in enumerate(self._events, 1) if e.id == session.event_id), None
        )
        self.event_combo = self.add_field(
            "Event",
            ValueComboBox[int | None](event_options[::-1] or [("None", None)], current_number),
        )
        self.stage_combo = self.add_field("Stage", ValueComboBox[int | None]())
        team_names = {team.id: team.name for team in teams.get_active_teams(session.db)}
        team_options = [(name, name) for name in team_names.values()]
        selected_name = team_names.get(session.selected_team_id or TeamId(0))
        if session.selected_team_id and selected_name is None:  # That team has retired.
            team_options.insert(0, ("Select a team", ""))
        self.team_combo = self.add_field(
            "Team", ValueComboBox(team_options or [("None", "")], selected_name)
        )
        self.edition_combo = self.add_field("Edition", ValueComboBox[bool]())
        self.format_combo = self.add_field("Format", ValueComboBox[str]())
        self.paper_combo = self.add_field(
            "Paper size",
            ValueComboBox([(v, k) for k, v in PAPER_SIZES.items()], get_locale_paper()),
        )
        self.paper_combo.activated.connect(self._on_options_changed)
        self.path_edit = self.add_field("Save as", create_line_edit())
        self.browse_button = create_button("Browse…", self._browse_file)
        self.form.addRow("", create_hbox(self.browse_button, STRETCH))
        self.description_label = create_label(role="muted", wrap=True)
        self.preview = ExportPreview()
        self.body.removeItem(self.form)
        self.form.setParent(None)
        options_panel = wrap_layout(create_vbox(self.form, self.description_label, STRETCH))
        options_panel.setFixedWidth(theme.scale_pixels(330))
        self.body.addLayout(create_hbox(options_panel, (self.preview, 1), spacing=16), 1)
        self.print_button = create_button("Print…", self._print_document)
        self.copy_button = create_button("Copy as Markdown", self._copy_markdown)
        self.button_layout.insertWidget(0, self.copy_button)
        self.button_layout.insertWidget(0, self.print_button)
        for combo in (self.event_combo, self.stage_combo, self.edition_combo, self.format_combo):
            combo.activated.connect(self._on_options_changed)
        self.type_combo.activated.connect(self._on_options_changed)
        self.team_combo.activated.connect(self._on_options_changed)
        session.view_changed.connect(self._on_options_changed)
        self.setProperty("is_privacy_aware", True)
        self.finished.connect(lambda: self._cancel_event.set())
        self.resize(
            theme.scale_pixels(1040), min(theme.scale_pixels(660), session.window.height() - 40)
        )
        self._on_options_changed()

    def open(self) -> None:
        """Open the dialog, with every option before the preview in the tab order."""
        super().open()
        combos = (
            self.type_combo,
            self.event_combo,
            self.stage_combo,
            self.team_combo,
            self.edition_combo,
            self.format_combo,
            self.paper_combo,
        )
        self.set_tab_order(*combos, self.path_edit, self.browse_button, self.preview.part_combo)

    @property
    def request(self) -> ExportRequest:
        return ExportRequest(
            self.type_combo.value,
            self.edition_combo.value,
            self.event_combo.value,
            self.stage_combo.value,
            team=self.team_combo.value,
            paper=self.paper_combo.value,
        )

    def _on_options_changed(self) -> None:
        def set_options[T](combo: ValueComboBox[T], options: list[tuple[str, T]]) -> None:
            combo.set_options(options, combo.value if combo.count() else None)

        export_types = {
            key: export_type
            for key, export_type in get_export_types().items()
            if not self._session.is_privacy_mode
            or not (export_type.is_per_team or export_type.is_referee_only)
        }
        if len(export_types) != self.type_combo.count():
            set_options(self.type_combo, [(t.title, key) for key, t in export_types.items()])
        db, export_type = self._session.db, export_types[self.type_combo.value]
        stages: list[tuple[str, int | None]] = [("Latest closed stage", None)]
        if self.event_combo.value:
            event_id = self._events[self.event_combo.value - 1].id
            stages += [
                (capitalize_first(format_stage_name(db, event_id, n)), n)
                for n in range(1, db.count_rows(Stage.Filter(event_id=event_id)) + 1)
            ]
        set_options(self.stage_combo, stages)
        set_options(
            self.edition_combo,
            [("Players'", False), ("Referee's", True)][
                export_type.is_referee_only : 2
                - (self._session.is_privacy_mode or export_type.is_per_team)
            ],
        )
        set_options(
            self.format_combo, [(_FORMATS[suffix], suffix) for suffix in export_type.extensions]
        )
        self.form.setRowVisible(self.event_combo, export_type.is_per_event)
        self.form.setRowVisible(self.stage_combo, self.type_combo.value == "bulletin")
        self.form.setRowVisible(self.team_combo, export_type.is_per_team)
        self.form.setRowVisible(self.edition_combo, not export_type.is_per_team)
        self.form.setRowVisible(self.paper_combo, self.format_combo.value == ".pdf")
        for widget in (self.print_button, self.copy_button):
            widget.setEnabled(self.format_combo.value in DOCUMENT_EXTENSIONS)
        privacy_note = (
            " The referee's edition is unavailable in privacy mode." * self._session.is_privacy_mode
        )
        self.description_label.setText(
            "Contains this team's private information, and no other team's."
            if export_type.is_per_team
            else _EDITION_DESCRIPTIONS[self.edition_combo.value] + privacy_note
        )
        self._update_default_path()
        self._refresh_preview()

    def _update_default_path(self) -> None:
        request, input_path = self.request, Path(self.path_edit.text())
        if self.path_edit.isModified() and input_path.name:
            self._set_output_path(self._apply_suffix(input_path))
            return
        name, stage = self._session.campaign.info.name, ""
        if get_export_types()[request.kind].is_per_event and request.event:
            name = (event := self._events[request.event - 1]).name
            number = request.stage or len(
                event_charts.get_closed_stages(self._session.db, event.id)
            )
            stage = f" {number}" if request.kind == "bulletin" and number else ""
        if get_export_types()[request.kind].is_per_team:
            name = request.team
        stem = re.sub(r"[^\w ()'-]+", " ", name)[:50].strip()
        stem += f" {request.kind}{stage}{' (referee)' * request.referee}"
        self.path_edit.setText(
            str(get_default_directory() / (stem.strip() + self.format_combo.value))
        )

    def _apply_suffix(self, path: Path) -> Path:
        stem = path.stem if path.suffix.lower() in _FORMATS else path.name
        return path.with_name(stem + self.format_combo.value)

    def _set_output_path(self, path: Path) -> None:
        self.path_edit.setText(str(path))
        self.path_edit.setModified(True)

    def _browse_file(self) -> None:
        suffix = self.format_combo.value
        selected_path, _ = QFileDialog.getSaveFileName(
            self, "Save as", self.path_edit.text(), f"{_FORMATS[suffix]} (*{suffix})"
        )
        if selected_path:
            # The file dialog has already confirmed any overwrite.
            self._confirmed_overwrite_path = Path(selected_path)
            self._set_output_path(self._apply_suffix(Path(selected_path)))

    def _start_export_task[T](
        self, task: Callable[[Database, ProgressCallback], T], on_success: Callable[[T], object]
    ) -> None:
        """Cancel any running task, then run task in a worker on a snapshot of the campaign."""
        self._cancel_event.set()
        self._cancel_event = cancel_event = threading.Event()
        path = self._session.campaign.file.path

        def report_progress(completed: int, total: int) -> None:
            if cancel_event.is_set():
                raise CancelledError
            self.progress_fraction = completed / total

        def run_task() -> T:
            with Campaign.open_snapshot(path) as campaign:
                return task(campaign.db, report_progress)

        self.progress_fraction = 0
        self.error_label.hide()
        self.start_task(run_task, on_success, is_read_only=True)

    def _refresh_preview(self) -> None:
        request, suffix = replace(self.request, is_preview=True), self.format_combo.value
        is_partial = request.kind in ("yearbook", "campaign", "ledger")

        def build_preview(db: Database, progress: ProgressCallback) -> Callable[[], None]:
            try:
                if suffix in SPREADSHEET_EXTENSIONS:
                    tables = build_tables(db, request, progress)
                    return partial(self.preview.show_tables, tables, is_partial)
                if suffix in (".md", ".json"):
                    text = render_export(
                        db, request, suffix, printing.render_pdf, progress
                    ).decode()
                    return partial(self.preview.show_text, text, is_partial)
                rendered_pages = layout_document(build_document(db, request, progress), progress)
                return partial(self.preview.show_pages, rendered_pages, is_partial, request.paper)
            except ValidationError as error:
                return partial(self.preview.show_message, str(error))

        self.preview.show_message("Preparing the preview…")
        self._start_export_task(build_preview, lambda show_preview: show_preview())
        self.ok_button.setEnabled(True)  # Saving doesn't wait for the preview.

    def on_task_failed(self, error: UserError) -> None:
        super().on_task_failed(error)
        if self.preview.is_blank:
            self.preview.show_message("")

    def accept(self) -> None:
        self.try_submit()

    def submit_form(self) -> None:
        input_path = Path(self.path_edit.text().strip()).expanduser()
        if not input_path.is_absolute() or not input_path.name:
            raise ValidationError(
                f"“{self.path_edit.text()}” isn't a full file path. Enter one, or click Browse."
            )
        if (suffix := input_path.suffix.lower()) in get_export_types()[
            self.type_combo.value
        ].extensions:
            self.format_combo.set_value(suffix)
        else:
            input_path = self._apply_suffix(input_path)
        target = output_files.validate_output_path(input_path, self._session.campaign.file.path)
        if target.exists() and input_path != self._confirmed_overwrite_path:
            self._confirmed_overwrite_path = input_path
            raise ValidationError(f"{input_path.name} already exists. Save again to replace it.")
        request, suffix = self.request, self.format_combo.value

        def save_content(content: bytes) -> None:
            output_files.write_atomically(content, target)
            self._finish_export(f"Saved {input_path}")

        self._start_export_task(
            lambda db, progress: render_export(db, request, suffix, printing.render_pdf, progress),
            save_content,
        )

    def _copy_markdown(self) -> None:
        def copy_text(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._finish_export("Copied as Markdown")

        request = self.request
        self._start_export_task(
            lambda db, progress: markup.render_markdown(build_document(db, request, progress)),
            copy_text,
        )

    def _print_document(self) -> None:
        request = self.request
        if printer := choose_printer(self):
            self._start_export_task(
                lambda db, progress: printing.print_document(
                    printer, build_document(db, request, progress), progress
                ),
                lambda _: self._finish_export("Sent to the printer"),
            )

    def _finish_export(self, message: str) -> None:
        self._session.show_message(message, "good")
        self.finish_dialog()
