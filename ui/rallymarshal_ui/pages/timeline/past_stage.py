"""A read-only view of one stage, with a searchable list of its entries."""

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from rallymarshal.campaign import event_index
from rallymarshal.campaign.corrections.commands import find_stage_adjustments
from rallymarshal.campaign.stages.state import StageState, evaluate_rules, format_stage_name
from rallymarshal.core.answer_types import Confirmation
from rallymarshal.core.rule_context import Question
from rallymarshal.storage.rows import Answer, AnswerSource, LogEntry, RefereeAction
from rallymarshal_ui.framework.registry import get_ui_plugin
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.timeline.correction import CorrectionDialog
from rallymarshal_ui.pages.timeline.editors import get_editor_factory
from rallymarshal_ui.widgets.factories import (
    create_button,
    create_card_frame,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from rallymarshal_ui.widgets.keyboard import forward_key_event, get_key_name
from rallymarshal_ui.widgets.table_view import TableView

_COLUMNS = (Column("Step", 110), Column("Entry"), Column("Answer", 280), Column("Source", 190))


class PastStageView(QWidget):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__()
        self._session = session
        self._stage_state: StageState | None = None
        self._rows: list[tuple[Row, bool]] = []
        self.title_label = create_label(role="title")
        self.title_label.setContentsMargins(7, 4, 0, 0)
        self.stage_table = TableView(
            "Stage results", [], placeholder_text="This stage has no results yet."
        )
        self.search_edit = create_line_edit(placeholder="Search entries, such as: speed Aurora")
        self.search_edit.textChanged.connect(self._filter_entries)
        self.show_all_checkbox = QCheckBox("Show default entries")
        self.show_all_checkbox.toggled.connect(self._filter_entries)
        self.correct_button = create_button("Correct…", self._open_correction_dialog, "primary")
        self.entries_table = TableView(
            "Entries", _COLUMNS, placeholder_text="No entries match the search."
        )
        self.entries_table.row_activated.connect(self._open_correction_dialog)
        toolbar = create_hbox(
            (self.search_edit, 1), self.show_all_checkbox, self.correct_button, spacing=12, margin=4
        )
        stage_card = create_card_frame(self.title_label, (self.stage_table, 1), spacing=2, margin=4)
        entries_card = create_card_frame(toolbar, (self.entries_table, 1), spacing=2, margin=4)
        self.setLayout(create_vbox((stage_card, 1), (entries_card, 1), spacing=6))

    def set_stage_state(self, stage_state: StageState) -> None:
        if self._stage_state and self._stage_state.event.id != stage_state.event.id:
            self.search_edit.clear()
        self._stage_state, db = stage_state, self._session.db
        stage = format_stage_name(db, stage_state.event.id, stage_state.stage.number)
        event_title = event_index.format_event_title(self._session.db, stage_state.event)
        self.title_label.setText(f"{event_title} · {stage}")
        if load_table := get_ui_plugin(stage_state.game.id).load_past_stage_table:
            columns, rows = load_table()(self._session, stage_state)
        else:
            log_entries = db.find_rows(
                LogEntry.Filter(stage_id=stage_state.stage.id, is_stage_message=True)
            )
            columns = [Column("Summary")]
            rows = [Row(entry.id, [Cell(entry.text, bold=entry.headline)]) for entry in log_entries]
        self.stage_table.set_columns(columns)
        self.stage_table.set_rows(rows)
        questions = evaluate_rules(db, stage_state.stage)[1].questions
        self._rows = [
            (
                _create_question_row(question, stage_state.answers.get(key)),
                key in stage_state.answers,
            )
            for key, question in questions.items()
            if not isinstance(question.answer_type, Confirmation)
            and get_editor_factory(stage_state, question)
        ]
        actions = [
            *db.find_rows(RefereeAction.Filter(stage_id=stage_state.stage.id, in_stage=True))
        ]
        actions += find_stage_adjustments(db, stage_state.stage)
        self._rows += [
            (Row(action, [Cell("Referee", "muted"), Cell(action.text), Cell(), Cell()]), True)
            for action in actions
        ]
        self._rows += [
            (_create_unused_answer_row(answer), False)
            for key, answer in stage_state.answers.items()
            if key not in questions
        ]
        self._filter_entries()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if get_key_name(event) == "Enter":
            self._open_correction_dialog()
        elif get_key_name(event) in ("Up", "Down") and self.search_edit.hasFocus():
            self.entries_table.setFocus()
            forward_key_event(self, self.entries_table, event)
        else:
            event.ignore()

    def _filter_entries(self) -> None:
        search_terms = self.search_edit.text().casefold().split()
        rows = [
            entry_row
            for entry_row, is_entered in self._rows
            if (is_entered or search_terms or self.show_all_checkbox.isChecked())
            and all(
                term in " ".join(c.text for c in entry_row.cells[:2]).casefold()
                for term in search_terms
            )
        ]
        self.entries_table.set_rows(rows)
        if rows and self.entries_table.current_key is None:
            self.entries_table.select_key(rows[0].key, 1)
        self.correct_button.setEnabled(bool(rows))

    def _open_correction_dialog(self) -> None:
        if self._stage_state and (key := self.entries_table.current_key):
            stage_state = self._stage_state
            self._session.open_dialog(CorrectionDialog, stage_state, key)


def _create_question_row(question: Question, answer: Answer | None) -> Row:
    value = question.default if question.value is None else question.value
    source_text = (
        "default"
        if answer is None
        else "calculated"
        if answer.source is AnswerSource.DERIVED
        else ""
    )
    cells = [
        Cell(question.step.capitalize(), "muted"),
        Cell(question.prompt),
        Cell(
            "" if value is None else question.answer_type.format_value(value),
            "text" if answer else "muted",
            True,
        ),
        Cell(
            source_text or str(answer and answer.source),
            "muted",
            note=answer.note if answer else "",
        ),
    ]
    return Row(question.key, cells)


def _create_unused_answer_row(answer: Answer) -> Row:
    texts = "Unused", answer.key, str(answer.value), "kept in case it is needed again"
    return Row(answer.key, [Cell(text, "faint") for text in texts])
