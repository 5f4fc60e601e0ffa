"""The dialog that overrides an answer in any game."""

from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.campaign.stages.state import evaluate_rules
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_context import Audience, Question
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import ValueComboBox, create_line_edit


class OverrideDialog(FormDialog):
    def __init__(self, session: CampaignSession, key: str | None = None) -> None:
        intro = "The stage is recalculated with the new value, and your reason is logged."
        super().__init__(session.window, "Override", ok_text="Override", intro=intro, width=560)
        assert session.stage_state is not None
        self._session, self._stage_id = session, session.stage_id
        # Use published answers in privacy mode: even a public award may imply a secret fight.
        questions = evaluate_rules(
            session.db, session.stage_state.stage, published=session.is_privacy_mode
        )[1].questions
        options = [
            (question.prompt, question)
            for question in reversed(questions.values())
            if (question.answer_type.get_input_hint() or question.answer_type.get_options())
            and not (session.is_privacy_mode and question.audience is not Audience.PLAYERS)
        ]
        if not options:
            raise ValidationError("There is nothing to override yet.")
        self.question_combo = self.add_field(
            "Item",
            ValueComboBox[Question](options, questions.get(key or session.selected_question_key)),
        )
        self.value_edit = self.add_field("New value", create_line_edit())
        self.reason_edit = self.add_field("Reason", create_line_edit())
        self.question_combo.currentIndexChanged.connect(self._update_placeholder)
        self._update_placeholder()
        self.value_edit.setFocus()

    def submit_form(self) -> None:
        question = self.question_combo.value
        value = question.answer_type.parse_text(self.value_edit.text())
        if not self.reason_edit.text().strip():
            raise ValidationError("Give a reason for the log.")
        self._session.campaign.execute_command(
            submit_answers,
            stage_id=self._stage_id,
            values={question.key: value},
            note=self.reason_edit.text(),
        )

    def _update_placeholder(self) -> None:
        question = self.question_combo.value
        answer_type, current_value = (
            question.answer_type,
            question.default if question.value is None else question.value,
        )
        input_hint = answer_type.get_input_hint() or ", ".join(
            option.label for option in answer_type.get_options()
        )
        self.value_edit.setPlaceholderText(
            input_hint
            if current_value is None
            else f"Currently {answer_type.format_value(current_value)}; {input_hint}"
        )
