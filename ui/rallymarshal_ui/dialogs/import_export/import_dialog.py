"""The Import dialog: source selection, a preview, and diagnostics by row."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QProgressBar, QTabWidget

from rallymarshal.campaign.roster import teams
from rallymarshal.core.errors import OverrideRequiredError, UserError, ValidationError
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.core.text import format_count
from rallymarshal.importers.import_kinds import PreparedImport
from rallymarshal.importers.questions import SourceLayout
from rallymarshal.importers.service import detect_import_type, get_importers
from rallymarshal.importers.sources import (
    ENCODINGS,
    Diagnostic,
    ImportCancelledError,
    ImportPreview,
    ImportSource,
    ImportValidationError,
)
from rallymarshal_ui.dialogs.import_export.import_choices import ImportOptionsBar
from rallymarshal_ui.dialogs.import_export.source_view import SourceView
from rallymarshal_ui.framework.file_dialogs import get_local_paths, open_file_dialog
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_card_frame,
    create_hbox,
    create_label,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.keyboard import format_shortcuts
from rallymarshal_ui.widgets.table_view import TableView

_PROGRESS_DELAY_SECONDS = 0.5
_PAGE_SIZE = 200
_AUTO_SHEET_OPTION = "Sheet: automatic", ""
_NAME_FILTERS = (
    "Sheets, lists and tables (*.csv *.tsv *.txt *.md *.xlsx *.ods *.json);;All files (*)"
)


def read_mime_source(mime: QMimeData | None) -> ImportSource:
    """Return the one file or the text in mime, or raise ValidationError."""
    files = get_local_paths(mime.urls()) if mime else []
    if len(files) > 1:
        raise ValidationError(f"Import one file at a time, not {len(files)}.")
    if files:
        return ImportSource.from_file(files[0])
    if mime is None or not mime.text().strip():
        raise ValidationError("There is no text or file to import. Copy some first.")
    return ImportSource.from_text(mime.text())


def import_from_clipboard(session: CampaignSession) -> None:
    ImportDialog.show_source(session, read_mime_source(QGuiApplication.clipboard().mimeData()))


def create_table_import_dialog(session: CampaignSession) -> ImportDialog:
    return ImportDialog(session, "table")


class ImportDialog(FormDialog):
    def __init__(self, session: CampaignSession, import_type: str = "") -> None:
        super().__init__(session.window, "Import", ok_text="Import", width=720)
        self._session, self._is_type_fixed = session, bool(import_type)
        self._source: ImportSource | None = None
        self._prepared: PreparedImport | None = None
        self._is_busy = self._is_cancelled = False
        self.setAcceptDrops(True)
        self.type_combo = ValueComboBox(
            [(k.title, name) for name, k in get_importers().items()], import_type
        )
        self.type_combo.setAccessibleName("Import type")
        self.type_combo.setFixedWidth(theme.scale_pixels(230))
        self.type_combo.activated.connect(self._on_type_selected)
        encodings = ((title, name) for name, title in ENCODINGS.items())
        self.encoding_combo = ValueComboBox([("Encoding: automatic", ""), *encodings])
        self.encoding_combo.setAccessibleName("Encoding")
        self.encoding_combo.setFixedWidth(theme.scale_pixels(190))
        self.encoding_combo.activated.connect(self._reread_source)
        self.sheet_combo = ValueComboBox[str]([_AUTO_SHEET_OPTION])
        self.sheet_combo.setAccessibleName("Sheet")
        self.sheet_combo.setFixedWidth(theme.scale_pixels(190))
        self.sheet_combo.activated.connect(self._reread_source)
        self.file_button = create_button("Browse…", self._browse_file)
        self.file_button.setAutoDefault(True)
        self.summary_label = create_label(role="strong")
        self.options_bar = ImportOptionsBar(session.db, get_importers())
        for team in teams.get_active_teams(session.db):
            if team.id == session.selected_team_id:
                self.options_bar.select_team(team.name)
        self.options_bar.changed.connect(self.refresh_preview)
        self.source_view = SourceView()
        self.source_view.changed.connect(self.refresh_preview)
        self.preview_table = TableView("Preview", [Column("")])
        self.diagnostics_table = TableView(
            "Errors and notes", [Column("Row", 56, align_right=True), Column("")]
        )
        self.diagnostics_table.current_cell_changed.connect(self.diagnostics_table.show_explanation)
        self.diagnostics_table.clicked.connect(self._show_selected_diagnostic)
        self._diagnostics_card = create_card_frame(self.diagnostics_table, margin=4)
        self.template_button = create_button("Save roster template…", self._browse_template_path)
        self.progress_bar = QProgressBar(textVisible=False)
        toolbar = create_hbox(
            self.file_button,
            create_button("Paste", self._paste_source),
            None,
            self.encoding_combo,
            self.sheet_combo,
            self.type_combo,
        )
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(create_card_frame(self.preview_table, margin=4), "Pre&view")
        self.tabs.addTab(self.source_view, "Columns and &rows")
        parts = (
            toolbar,
            self.options_bar,
            self.summary_label,
            (self.tabs, 1),
            self._diagnostics_card,
        )
        self._content = wrap_layout(create_vbox(*parts, spacing=10))
        self.body.addWidget(self._content, 1)
        self.button_layout.insertWidget(0, self.template_button)
        self.button_layout.insertWidget(1, self.progress_bar, 3)
        self.progress_bar.hide()
        self.refresh_preview()
        self.resize(session.window.size() * 0.86)

    @classmethod
    def show_source(cls, session: CampaignSession, source: ImportSource) -> None:
        dialog = cls(session)
        dialog.open()
        dialog.load_source(lambda: source)

    def load_source(self, fetch_source: Callable[[], ImportSource]) -> None:
        if self._is_busy:
            return
        try:
            self._source = source = fetch_source()
            self.source_view.clear_answers()
            self.encoding_combo.set_value("")
            self.sheet_combo.set_options([_AUTO_SHEET_OPTION], "")
            if not self._is_type_fixed:
                self.type_combo.set_value(
                    self._run_with_progress(lambda progress: detect_import_type(source, progress))
                )
        except UserError as error:
            self._source = None
            self._show_result(None, error)
        else:
            self.refresh_preview()
            (self.ok_button if self.ok_button.isEnabled() else self.type_combo).setFocus()
            self.tabs.setCurrentIndex(0)
            self._focus_first_question()

    def refresh_preview(self) -> None:
        if self._is_busy:
            return
        try:
            self._show_result(
                self._run_with_progress(self._preview_import) if self._source else None
            )
        except UserError as error:
            self._show_result(None, error)

    def submit_form(self) -> None:
        session = self._session
        prepared: PreparedImport = self._run_with_progress(self._prepare_import)
        event_id = self._run_with_progress(
            lambda progress: session.campaign.execute_command(prepared.run_import, progress)
        )
        if event_id:
            session.show_event(event_id)
        message = f"Imported {prepared.preview.summary}. {prepared.follow_up_message}"
        session.show_message("Imported." if session.is_privacy_mode else message, "good")

    def accept(self) -> None:
        if not self._is_busy:
            super().accept()

    def reject(self) -> None:
        if self._is_busy:
            self._is_cancelled = True
        else:
            super().reject()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste_source()
        elif (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.ok_button.isEnabled()
        ):
            self._focus_first_question()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        has_moved = super().focusNextPrevChild(next)
        self.source_view.reveal_widget(self.focusWidget())
        return has_moved

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasText())

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        self.load_source(lambda: read_mime_source(event.mimeData()))

    def save_template(self, path: Path) -> None:
        try:
            importers = get_importers()
            candidates = importers[self.type_combo.value], *importers.values()
            next(i.save_template for i in candidates if i.save_template)(self._session.db, path)
        except UserError as error:
            self._show_result(self._prepared, error)
        else:
            self.summary_label.setText(f"Saved {path.name}. Fill it in, then import it.")

    def _prepare_import(self, progress: ProgressCallback) -> PreparedImport:
        if (source := self._source) is None:
            raise ValidationError("Choose a file, drop one here, or paste.")
        encoding = self.encoding_combo.value or source.encoding
        source = replace(
            source,
            encoding=encoding,
            sheet=self.sheet_combo.value,
            answers=self.source_view.answers,
        )
        options = self.options_bar.get_options(self.type_combo.value)
        options["override"] = self.override_reason
        return get_importers()[self.type_combo.value].prepare_import(
            self._session.db, source, options, progress
        )

    def _preview_import(self, progress: ProgressCallback) -> PreparedImport:
        """Prepare the import and dry-run it, since some rows fail only against the ledger."""
        prepared = self._prepare_import(progress)
        if not prepared.diagnostics.errors:
            try:
                self._session.campaign.preview_command(
                    prepared.run_preview or prepared.run_import, progress
                )
            except ImportValidationError as error:
                prepared.diagnostics.entries += error.errors
            except OverrideRequiredError as override_error:
                prepared.diagnostics.add_note(
                    0, f"{override_error} You will be asked for a reason."
                )
            except ValidationError as validation_error:
                prepared.diagnostics.add_error(0, str(validation_error))
        return prepared

    def _run_with_progress[T](self, operation: Callable[[ProgressCallback], T]) -> T:
        """Run operation, showing a progress bar after _PROGRESS_DELAY_SECONDS.

        After Cancel, the progress callback raises ImportCancelledError and nothing is committed.
        """
        deadline, focus_widget = monotonic() + _PROGRESS_DELAY_SECONDS, self.focusWidget()

        def report_progress(completed: int, total: int) -> None:
            nonlocal deadline
            if monotonic() >= deadline:
                self._set_progress_visible(True)
                self.progress_bar.setValue(100 * completed // total)
                QApplication.processEvents()
                deadline = monotonic() + _PROGRESS_DELAY_SECONDS / 10
            if self._is_cancelled:
                raise ImportCancelledError

        self._is_busy, self._is_cancelled = True, False
        try:
            return operation(report_progress)
        finally:
            self._is_busy = False
            if not self.progress_bar.isHidden():
                self._set_progress_visible(False)
                (focus_widget or self.ok_button).setFocus()

    def _set_progress_visible(self, is_visible: bool) -> None:
        self.progress_bar.setVisible(is_visible)
        for widget in (self._content, self.template_button, self.ok_button):
            widget.setEnabled(not is_visible)

    def _show_result(self, prepared: PreparedImport | None, error: UserError | None = None) -> None:
        self._prepared, source, is_privacy_mode = (
            prepared,
            self._source,
            self._session.is_privacy_mode,
        )
        importer = get_importers()[self.type_combo.value]
        self.options_bar.update_fields(
            self.type_combo.value if source else "", prepared.required_option if prepared else ""
        )
        self.template_button.setVisible(importer.save_template is not None or source is None)
        layout = prepared.diagnostics.layout if prepared else None
        # An answer that causes an error must stay on screen, so that it can be changed.
        if is_privacy_mode or prepared or not self.source_view.has_answers:
            self.source_view.show_layout(
                layout if layout and not is_privacy_mode else SourceLayout([], [], {})
            )
            self.tabs.setTabVisible(1, layout is not None and not is_privacy_mode)
            self.tabs.tabBar().setVisible(self.tabs.isTabVisible(1))
        self.encoding_combo.setVisible(bool(source and source.name and not source.is_workbook))
        if prepared:
            sheet_options = ((name, name) for name in prepared.diagnostics.sheet_names)
            self.sheet_combo.set_options(
                [_AUTO_SHEET_OPTION, *sheet_options], self.sheet_combo.value
            )
        self.sheet_combo.setVisible(self.sheet_combo.count() > 2 and not is_privacy_mode)
        self.error_label.setText(str(error or ""))
        self.error_label.setVisible(error is not None)
        diagnostics = prepared.diagnostics.list_sorted() if prepared else []
        error_count = sum(diagnostic.is_error for diagnostic in diagnostics)
        self.ok_button.setEnabled(prepared is not None and not error_count)
        summary_parts = [
            source.title if source else "",
            prepared.preview.summary if prepared else "",
        ]
        self.summary_label.setText(
            "" if is_privacy_mode else " · ".join(filter(None, summary_parts))
        )
        self.preview_table.placeholder_text = (
            PRIVACY_MODE_MESSAGE
            if is_privacy_mode and prepared
            else format_shortcuts(
                "Choose a file, drop one here, or paste with Ctrl+V.\n\n" + importer.help_text
            )
        )
        self._show_preview(
            prepared.preview if prepared and not is_privacy_mode else ImportPreview("", [""], [])
        )
        title = (
            f"{format_count(error_count, 'problem')} to resolve before importing"
            if error_count
            else "Notes"
        )
        self.diagnostics_table.set_columns([Column("Row", 56, align_right=True), Column(title)])
        self.diagnostics_table.set_rows(
            [_create_diagnostic_row(r, is_privacy_mode) for r in diagnostics[: 10 * _PAGE_SIZE]]
        )
        self.diagnostics_table.setFixedHeight(
            theme.scale_pixels(26 * min(len(diagnostics), 5) + 34)
        )
        self._diagnostics_card.setVisible(bool(diagnostics))

    def _show_preview(self, preview: ImportPreview) -> None:
        def fetch_rows(offset: int) -> list[Row]:
            lines = enumerate(preview.rows[offset : offset + _PAGE_SIZE], offset)
            return [
                Row(
                    n,
                    [
                        Cell(" ".join(text.split()), bold=not index)
                        for index, text in enumerate(line)
                    ],
                )
                for n, line in lines
            ]

        def compute_width(index: int) -> int:
            texts = [
                preview.columns[index],
                *(line[index][:80] for line in preview.rows[:_PAGE_SIZE]),
            ]
            max_width = max(map(self.preview_table.fontMetrics().horizontalAdvance, texts))
            return min(int(max_width * 1.08 / theme.scale) + 20, 300)

        widths = [compute_width(index) for index in range(len(preview.columns))]
        if theme.scale_pixels(sum(widths)) < self.width() - 70:
            widths[-1] = 0
        self.preview_table.set_columns(
            [*map(partial(Column, is_fixed_width=True), preview.columns, widths, strict=False)]
        )
        self.preview_table.horizontalHeader().setVisible(bool(preview.rows))
        self.preview_table.set_rows(fetch_rows(0), fetch_rows)

    def _on_type_selected(self) -> None:
        self._is_type_fixed = self._source is None
        self._reread_source()

    def _reread_source(self) -> None:
        """Discard the answers, which refer to other columns and rows, and refresh the preview."""
        self.source_view.clear_answers()
        self.refresh_preview()

    def _focus_first_question(self) -> None:
        errors = self._prepared.diagnostics.errors if self._prepared else []
        self._show_diagnostic(next((error for error in errors if error.question), None))

    def _show_selected_diagnostic(self) -> None:
        self._show_diagnostic(self.diagnostics_table.current_key)

    def _show_diagnostic(self, diagnostic: Diagnostic | None) -> None:
        if diagnostic and diagnostic.question and diagnostic.question.kind == "sheet":
            self.sheet_combo.setFocus()
        elif diagnostic and diagnostic.question and self.tabs.isTabVisible(1):
            self.tabs.setCurrentWidget(self.source_view)
            self.source_view.focus_question(diagnostic.question, diagnostic.row)

    def _paste_source(self) -> None:
        self.load_source(lambda: read_mime_source(QGuiApplication.clipboard().mimeData()))

    def _browse_file(self) -> None:
        open_file_dialog(
            self,
            "Import",
            _NAME_FILTERS,
            lambda path: self.load_source(lambda: ImportSource.from_file(path)),
        )

    def _browse_template_path(self) -> None:
        name_filters = "Workbook or CSV (*.xlsx *.csv)"
        open_file_dialog(
            self, "Save roster template", name_filters, self.save_template, "Roster.xlsx"
        )


def accept_as_copy(event: QDropEvent) -> None:
    """Accept event as a copy, since a move would delete the text from the source program."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()


def _create_diagnostic_row(diagnostic: Diagnostic, is_privacy_mode: bool) -> Row:
    text = PRIVACY_MODE_MESSAGE if is_privacy_mode else diagnostic.text
    message_cell = Cell(f"✕ {text}", "bad", explanation=text) if diagnostic.is_error else Cell(text)
    return Row(diagnostic, [Cell(str(diagnostic.row or ""), "muted"), message_cell])
