"""Input widgets for answering any question outside the race page."""

from collections.abc import Callable

from rallymarshal.campaign.stages.state import StageState
from rallymarshal.core.answer_types import Confirmation
from rallymarshal.core.rule_context import Question
from rallymarshal_ui.framework.answer_editor import AnswerEditor
from rallymarshal_ui.framework.registry import get_ui_plugin
from rallymarshal_ui.widgets.factories import ValueComboBox, create_hbox, create_line_edit


class _TextEditor(AnswerEditor):
    def __init__(self, question: Question) -> None:
        super().__init__()
        self._answer_type = question.answer_type
        self.field = create_line_edit(placeholder=question.answer_type.get_input_hint())
        self.field.textChanged.connect(self.edited)
        self.setLayout(create_hbox(self.field))
        self.setFocusProxy(self.field)

    def get_value(self) -> object:
        return (
            self._answer_type.parse_text(self.field.text()) if self.field.text().strip() else None
        )


class _ChoiceEditor(AnswerEditor):
    def __init__(self, question: Question) -> None:
        super().__init__()
        options = [(option.label, option.value) for option in question.answer_type.get_options()]
        options = (
            [("Continue", True)] if isinstance(question.answer_type, Confirmation) else options
        )
        self.field = ValueComboBox[object]([("Choose…", None), *options])
        self.field.currentIndexChanged.connect(self.edited)
        self.setLayout(create_hbox(self.field))
        self.setFocusProxy(self.field)

    def get_value(self) -> object:
        return self.field.value


def get_editor_factory(
    stage_state: StageState, question: Question
) -> Callable[[], AnswerEditor] | None:
    """Return a factory for the editor of question, or None if it can't be corrected."""
    if question.answer_type.get_input_hint():
        return lambda: _TextEditor(question)
    if question.answer_type.get_options() or isinstance(question.answer_type, Confirmation):
        return lambda: _ChoiceEditor(question)
    load_editor = get_ui_plugin(stage_state.game.id).load_editor
    return load_editor()(stage_state, question) if load_editor else None
