"""The dialog that corrects a past entry, with a preview of the resulting changes."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTabWidget

from rallymarshal.campaign.corrections.commands import (
    Correction,
    CorrectionPreview,
    apply_correction,
    evaluate_correction,
)
from rallymarshal.campaign.corrections.conflicts import Conflict
from rallymarshal.campaign.corrections.diff import Difference
from rallymarshal.campaign.corrections.reopen import can_replay
from rallymarshal.campaign.nested_games import NESTED_GAME_IDS
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.commands import ROLL
from rallymarshal.campaign.stages.state import (
    StageState,
    evaluate_rules,
    format_stage_name,
    get_stage_state,
)
from rallymarshal.core.errors import UserError, ValidationError
from rallymarshal.core.rule_context import Question
from rallymarshal.core.standings import Standing
from rallymarshal.core.text import format_count
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import RefereeAction
from rallymarshal_ui.framework.answer_editor import AnswerEditor
from rallymarshal_ui.framework.registry import get_ui_plugin
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.pages.timeline.adjustment import AdjustmentDialog
from rallymarshal_ui.pages.timeline.editors import get_editor_factory
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.keyboard import get_key_name
from rallymarshal_ui.widgets.table_view import TableView

_DEBOUNCE_MS = 250
_NO_ANSWER_TEXT = "Enter the new answer to preview the changes."
_BLOCKED_TEXT = "No preview is available yet."


class CorrectionDialog(FormDialog):
    def __init__(
        self, session: CampaignSession, stage_state: StageState, subject: str | RefereeAction
    ) -> None:
        """subject is the key of the answer to change, or the action to delete."""
        get_stage_name = partial(format_stage_name, session.db, stage_state.event.id)
        question = None
        if isinstance(subject, str):
            question = evaluate_rules(session.db, stage_state.stage)[1].questions.get(subject)
            if question is None:
                raise ValidationError(f"The answer “{subject}” is not used by this stage now.")
        title = f"Correct {get_stage_name(stage_state.stage.number)} of {stage_state.event.name}"
        super().__init__(session.window, title, ok_text="Apply correction", width=900)
        self._session, self._stage_state, self._question = session, stage_state, question
        self._get_stage_name = get_stage_name
        self._correction = Correction(stage_state.stage.id)
        self._is_nested = stage_state.game.id in NESTED_GAME_IDS
        """A nested event has no standings, so the preview shows the corrected stage instead."""
        self.preview: CorrectionPreview | None = None
        self._debounce_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._debounce_timer.timeout.connect(self._refresh_preview)
        self.editor: AnswerEditor | None = None
        if question and (create_editor := get_editor_factory(stage_state, question)):
            self.editor = create_editor()
            self.editor.edited.connect(self._on_edited)
            old_value = question.default if question.value is None else question.value
            old_value_label = create_label(
                "" if old_value is None else f"was {question.answer_type.format_value(old_value)}",
                "muted",
            )
            self.add_field(
                question.prompt, wrap_layout(create_hbox((self.editor, 1), old_value_label))
            )
        elif isinstance(subject, RefereeAction):
            self._correction = replace(self._correction, deleted_action_ids=(subject.id,))
            self.add_field("Remove", create_label(subject.text, "strong"))
        self.reason_edit = self.add_field(
            "Reason", create_line_edit(placeholder="Optional, for the log")
        )
        self._prompt_layout = create_hbox()
        self._pending_prompt: tuple[int, Question, AnswerEditor] | None = None
        self.body.addLayout(self._prompt_layout)
        self._create_preview_widgets(stage_state.game.unit)
        self.replay_button = create_button("Replay", self._toggle_replay)
        self.button_layout.insertWidget(
            0, create_button("Post adjustments instead…", self._open_adjustment_dialog)
        )
        self.button_layout.insertWidget(1, self.replay_button)
        self._refresh_preview()

    def _create_preview_widgets(self, unit: str) -> None:
        amount_columns = [
            Column("Before", 96, align_right=True),
            Column("After", 96, align_right=True),
        ]
        stage_column = Column(unit.capitalize(), 84)
        total = self._stage_state.game.total_name
        self.standings_table = TableView(
            "Standings",
            [
                Column("Entrant"),
                *(
                    Column(f"Position {phase}", 120, align_right=True)
                    for phase in ("before", "after")
                ),
                *(
                    Column(total and f"{total} {phase}", 120, align_right=True)
                    for phase in ("before", "after")
                ),
            ],
        )
        self.changes_table = TableView(
            "Changes", [stage_column, Column("Owner", 180), Column("Description"), *amount_columns]
        )
        self.conflicts_table = TableView(
            "Conflicts", [stage_column, Column("Conflict"), Column("Resolution", 190)]
        )
        self.conflicts_table.row_activated.connect(self._toggle_conflict)
        self.conflicts_table.setFixedHeight(theme.scale_pixels(112))
        self.result_table = TableView("Corrected result", [])
        self.tabs = QTabWidget()
        self.tabs.addTab(self.standings_table, "Standings")
        self.tabs.addTab(self.changes_table, "All changes")
        if self._is_nested:
            self.tabs.insertTab(0, self.result_table, f"Corrected {unit}")
            self.tabs.setCurrentIndex(0)
            self.tabs.setTabVisible(1, False)
        self.tabs.setMinimumHeight(theme.scale_pixels(272))
        self.result_label = create_label(role="strong", wrap=True)
        self.body.addLayout(
            create_vbox(
                (self.tabs, 1), self.result_label, self.conflicts_table, STRETCH, spacing=6
            ),
            1,
        )

    def accept(self) -> None:
        """Submit a pending prompt or refresh a stale preview, else apply the correction."""
        if self._pending_prompt:
            self._supply_answer(None)
        elif self._debounce_timer.isActive():
            self._refresh_preview()
        else:
            super().accept()

    def submit_form(self) -> None:
        if self.preview is None:
            raise ValidationError(self.error_label.text() or "Enter the new answer first.")
        correction = replace(self._correction, note=self.reason_edit.text().strip())
        self._session.campaign.execute_command(apply_correction, correction=correction)
        self._session.show_message("Correction applied. Undo reverts all of it.", "good")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if get_key_name(event) == "Space" and self.conflicts_table.hasFocus():
            self._toggle_conflict()
        else:
            super().keyPressEvent(event)

    def _on_edited(self) -> None:
        self._correction = Correction(self._stage_state.stage.id)
        self._show_prompt(None)
        self._debounce_timer.start()

    def _refresh_preview(self) -> None:
        self._debounce_timer.stop()
        self.preview = None
        self.error_label.clear()
        self.result_table.set_rows([])
        try:
            if self.editor and self._question and (value := self.editor.get_value()) is not None:
                self._correction = replace(self._correction, values={self._question.key: value})
            if self._correction.values or self._correction.deleted_action_ids:
                self.preview = self._session.campaign.preview_command(self._evaluate_preview)
        except UserError as error:
            self.error_label.setText(str(error))
            self._correction = replace(self._correction, replay_from=None)
        self.error_label.setVisible(bool(self.error_label.text()))
        self._show_preview(self.preview or CorrectionPreview(()))

    def _evaluate_preview(self, db: Database) -> CorrectionPreview:
        """Fill result_table here, since the corrected stage exists only until the rollback."""
        preview = evaluate_correction(db, correction=self._correction)
        load_table = get_ui_plugin(self._stage_state.game.id).load_past_stage_table
        if self._is_nested and load_table and preview.is_ready:
            stage_state = get_stage_state(db, self._correction.stage_id)
            columns, rows = load_table()(self._session, stage_state)
            self.result_table.set_columns(columns)
            self.result_table.set_rows(rows)
            old_rows = load_table()(self._session, self._stage_state)[1]
            if changed_row := next((row for row in rows if row not in old_rows), None):
                self.result_table.select_key(changed_row.key)
        return preview

    def _show_preview(self, preview: CorrectionPreview) -> None:
        unit, replay_from = self._stage_state.game.unit, self._correction.replay_from
        before = {standing.entrant: standing for standing in preview.before}
        placeholder_text = (
            _NO_ANSWER_TEXT
            if self.preview is None
            else "No changes."
            if preview.is_ready
            else _BLOCKED_TEXT
        )
        for table in (self.result_table, self.standings_table, self.changes_table):
            table.placeholder_text = placeholder_text
        self.standings_table.set_rows(
            [self._create_standing_row(before[s.entrant], s) for s in preview.after]
        )
        self.changes_table.set_rows([_create_change_row(change) for change in preview.differences])
        changes_index = self.tabs.indexOf(self.changes_table)
        self.tabs.setTabText(changes_index, f"All changes ({len(preview.differences)})")
        self.tabs.setTabVisible(changes_index, bool(preview.differences) or not self._is_nested)
        self.conflicts_table.set_rows(
            [self._create_conflict_row(conflict) for conflict in preview.conflicts]
        )
        self.conflicts_table.setVisible(bool(preview.conflicts))
        self._show_prompt(preview.required_questions[0] if preview.required_questions else None)
        unresolved_stages = [c.stage for c in preview.conflicts] + [
            number for number, _ in preview.required_questions
        ]
        first_stage = preview.blocked_stage or min(unresolved_stages, default=None)
        can_reopen = can_replay(self._session.db, self._stage_state.event.id)
        self.replay_button.setVisible(can_reopen and bool(first_stage or replay_from))
        start = self._get_stage_name(replay_from or first_stage or 1)
        self.replay_button.setText("Don't replay" if replay_from else f"Replay from {start}")
        self._replay_stage_number = None if replay_from else first_stage
        if replay_from:
            result_text = f"Play resumes in {start}, and every later {unit} is deleted."
        elif preview.blocked_stage:
            suggestion = "Replay, or post adjustments." if can_reopen else "Post adjustments."
            suggestion = (
                "Enter the answer above again." if preview.required_questions else suggestion
            )
            result_text = f"Play becomes invalid in {start}. {suggestion}"
        elif preview.required_questions:
            result_text = "The rules need one more answer before they can go on."
        elif preview.conflicts:
            conflict_count = format_count(len(preview.conflicts), "conflict")
            result_text = f"{conflict_count} with what happened at the table"
        else:
            result_text = (
                "Nothing conflicts with what happened at the table." if self.preview else ""
            )
        self.result_label.setText(result_text)

    def _show_prompt(self, required_answer: tuple[int, Question] | None) -> None:
        had_prompt, self._pending_prompt = self._pending_prompt is not None, None
        while (item := self._prompt_layout.takeAt(0)) is not None:
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        if required_answer and (
            create_editor := get_editor_factory(self._stage_state, required_answer[1])
        ):
            (number, question), editor = required_answer, create_editor()
            self._pending_prompt = number, question, editor
            prompt = f"Required in {self._get_stage_name(number)}: {question.prompt}"
            self._prompt_layout.addWidget(create_label(prompt, "warn"))
            self._prompt_layout.addWidget(editor, 1)
            self._prompt_layout.addWidget(
                create_button("Use answer", lambda: self._supply_answer(None))
            )
            if question.answer_type.rollable:
                self._prompt_layout.addWidget(
                    create_button("Roll", lambda: self._supply_answer(ROLL))
                )
            elif (proposal := question.default) is not None:
                self._prompt_layout.addWidget(
                    create_button("Accept suggestion", lambda: self._supply_answer(proposal))
                )
            if had_prompt:
                editor.setFocus()
        elif had_prompt and self.editor:
            self.editor.setFocus()

    def _supply_answer(self, value: object) -> None:
        assert self._pending_prompt is not None
        number, question, editor = self._pending_prompt
        try:
            value = editor.get_value() if value is None else value
        except UserError as error:
            self.show_error(error)
            return
        if value is None:
            editor.setFocus()
            return
        supplied = {**self._correction.supplied_answers, (number, question.key): value}
        self._correction = replace(self._correction, supplied_answers=supplied)
        self._refresh_preview()

    def _toggle_conflict(self) -> None:
        conflict: Conflict | None = self.conflicts_table.current_key
        if conflict and conflict.account:
            recomputed_keys = self._correction.recomputed_accounts ^ {
                (conflict.stage, conflict.account)
            }
            self._correction = replace(self._correction, recomputed_accounts=recomputed_keys)
            self._refresh_preview()

    def _toggle_replay(self) -> None:
        self._correction = replace(self._correction, replay_from=self._replay_stage_number)
        self._refresh_preview()

    def _open_adjustment_dialog(self) -> None:
        differences = self.preview.differences if self.preview else []
        dialog = AdjustmentDialog(
            self._session, self._stage_state.event, differences, self.reason_edit.text()
        )
        self.reject()
        dialog.open()

    def _create_standing_row(self, before: Standing, after: Standing) -> Row:
        entrant_info = entrants.get_entrant_infos(self._session.db, self._stage_state.event.id)[
            after.entrant
        ]
        unit = self._stage_state.game.total_unit
        totals = ["" if s.total is None else unit.format_amount(s.total) for s in (before, after)]
        positions = [str(s.position or "–") for s in (before, after)]
        return Row(
            after.entrant,
            [
                create_entrant_cell(entrant_info),
                *_create_comparison_cells(*positions),
                *_create_comparison_cells(*totals),
            ],
        )

    def _create_conflict_row(self, conflict: Conflict) -> Row:
        if conflict.is_blocking:
            choice = Cell("Can't be kept", "bad", True)
        elif (conflict.stage, conflict.account) in self._correction.recomputed_accounts:
            choice = Cell("Recalculate", "accent", note="Space")
        elif conflict.is_consequence:
            choice = Cell("Deleted", "muted")
        else:
            choice = Cell("Keep", note="Space to recalculate" if conflict.account else "")
        return Row(
            conflict, [Cell(str(conflict.stage), "muted"), Cell(conflict.text, "warn"), choice]
        )


def _create_comparison_cells(before: str, after: str) -> list[Cell]:
    is_unchanged = before == after
    return [
        Cell(before, "muted"),
        Cell(
            "same" if is_unchanged and after else after,
            "faint" if is_unchanged else "accent",
            not is_unchanged,
        ),
    ]


def _create_change_row(change: Difference) -> Row:
    account = change.account
    amounts = (account.unit.format_amount(n) if n else "–" for n in (change.before, change.after))
    cells = [
        Cell(str(change.stage or "Settlement"), "muted"),
        Cell(change.owner, bold=True),
        Cell(change.text, note=account.detail or account.kind),
    ]
    return Row(change, [*cells, *_create_comparison_cells(*amounts)])
