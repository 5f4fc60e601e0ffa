"""Tracks the current question and its input text, and maps keys to actions in every game."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.stages import commands as stage_commands
from rallymarshal.campaign.stages.state import format_stage_name
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.core.answer_types import Confirmation, TextAnswer
from rallymarshal.core.errors import UserError
from rallymarshal.core.rule_context import CLOSE, Audience, Question
from rallymarshal.core.text import format_count
from rallymarshal.storage.rows import EventState
from rallymarshal_ui.framework.command_bar import MAX_INPUT_LENGTH, EntryState, KeyBinding
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell
from rallymarshal_ui.widgets.keyboard import find_binding, get_key_name, get_typed_text
from rallymarshal_ui.widgets.redactable_edit import REDACTED_TEXT

_MAX_UNPAGED_OPTIONS, _PAGE_SIZE = 9, 6


class InputController(QObject):
    state_changed = Signal()
    """Emitted when the current question, input_text or the key bindings change."""
    next_race_requested = Signal()
    dock_requested = Signal(str)

    def __init__(self, session: CampaignSession, parent: QObject | None) -> None:
        super().__init__(parent)
        self.session = session
        self.input_text = ""
        self.is_input_invalid = False
        self.get_game_key_bindings: Callable[[], Sequence[KeyBinding]] = tuple
        """Returns the game's bindings, which override default bindings for the same key."""
        self._selected_key: str | None = None
        self._menu: tuple[str, list[KeyBinding]] | None = None

    @property
    def question(self) -> Question | None:
        """The selected question, or else the first open one."""
        stage_state = self.session.stage_state
        if stage_state is None:
            return None
        return (
            stage_state.context.questions.get(self._selected_key or "")
            or stage_state.first_open_question
        )

    @property
    def key(self) -> str | None:
        question = self.question
        return question.key if question else None

    def is_value_hidden(self, question: Question) -> bool:
        return self.session.is_privacy_mode and question.audience is not Audience.PLAYERS

    def is_question_hidden(self, question: Question) -> bool:
        """Return whether privacy mode hides the prompt of question, and not only its value."""
        return self.session.is_privacy_mode and question.audience is Audience.REFEREE

    def highlight_cell(self, cell: Cell) -> Cell:
        """Return cell outlined as current, with the input text as its content if there is any."""
        display_cell = Cell(self.get_display_text(), bold=True) if self.input_text else cell
        return replace(display_cell, outline="bad" if self.is_input_invalid else "accent")

    def get_display_text(self) -> str:
        question = self.question
        return (
            REDACTED_TEXT
            if self.input_text and question and self.is_value_hidden(question)
            else self.input_text
        )

    def format_value(self, question: Question) -> str:
        if question.value is None:
            return ""
        return (
            REDACTED_TEXT
            if self.is_value_hidden(question)
            else question.answer_type.format_value(question.value)
        )

    def select_question(self, key: str | None) -> None:
        """Discard the input and select the question with key, or the first open one if None."""
        if self.is_input_invalid:
            self.session.show_message("")
        self._selected_key, self._menu = key, None
        self.input_text, self.is_input_invalid = "", False
        self.state_changed.emit()

    def on_campaign_changed(self) -> None:
        """Discard the menu and input_text, which may belong to a question that has changed."""
        self._menu, self.input_text, self.is_input_invalid = None, "", False
        stage_state = self.session.stage_state
        if stage_state is None or self._selected_key not in stage_state.context.questions:
            self._selected_key = None

    def show_numbered_menu(
        self,
        prompt: str,
        options: Sequence[tuple[str, Callable[[], object]]],
        *,
        always_show: bool = False,
    ) -> None:
        """Show options in pages, by number. A sole option runs at once unless always_show."""
        if len(options) == 1 and not always_show:
            options[0][1]()
            return
        page_size = len(options) if len(options) <= _MAX_UNPAGED_OPTIONS else _PAGE_SIZE
        pages = [
            options[index : index + page_size] for index in range(0, len(options), page_size or 1)
        ] or [[]]

        def show_page(page: int) -> None:
            key_bindings = [
                KeyBinding(str(number), *option) for number, option in enumerate(pages[page], 1)
            ]
            if len(pages) > 1:
                show_next, show_previous = (
                    partial(show_page, (page + offset) % len(pages)) for offset in (1, -1)
                )
                more_binding = KeyBinding("Space", f"More ({page + 1} of {len(pages)})", show_next)
                key_bindings = [
                    more_binding,
                    *key_bindings,
                    KeyBinding("Shift+Space", "", show_previous, is_visible=False),
                ]
            self.show_menu(prompt, key_bindings)

        show_page(0)

    def show_menu(self, prompt: str, key_bindings: Sequence[KeyBinding]) -> None:
        """Replace the key bindings with key_bindings and Esc, until one of them is triggered."""

        def select_option(callback: Callable[[], object]) -> None:
            self._menu = None
            callback()
            self.state_changed.emit()

        key_bindings = [*key_bindings, KeyBinding("Esc", "Cancel", tuple)]
        self._menu = (
            prompt,
            [
                KeyBinding(
                    item.key, item.text, partial(select_option, item.callback), item.is_visible
                )
                for item in key_bindings
            ],
        )
        self.state_changed.emit()

    @property
    def is_menu_open(self) -> bool:
        """Whether get_key_bindings returns the options of a menu."""
        return self._menu is not None

    def get_prompt(self) -> str:
        if self._menu:
            return self._menu[0]
        question = self.question
        if question is None or isinstance(question.answer_type, Confirmation):
            return ""
        return question.step.capitalize() if self.is_question_hidden(question) else question.prompt

    def accepts_text(self) -> bool:
        question = self.question
        if self._menu or question is None:
            return False
        return bool(
            question.answer_type.get_input_hint() or self.input_text
        ) or self.is_question_hidden(question)

    @property
    def is_free_text_question(self) -> bool:
        """Whether the current question takes words, rather than a number or a choice."""
        question = self.question
        return not self._menu and bool(question and isinstance(question.answer_type, TextAnswer))

    def get_entry_state(self) -> EntryState | None:
        """Return the content of the command bar's entry, or None if it is hidden."""
        question = self.question
        if question is None or not self.accepts_text():
            return None
        placeholder = (
            "" if self.is_question_hidden(question) else question.answer_type.get_input_hint()
        )
        return EntryState(
            self.input_text, placeholder, self.is_value_hidden(question), self.is_input_invalid
        )

    def get_key_bindings(self) -> list[KeyBinding]:
        if self._menu:
            return self._menu[1]
        input_bindings = [
            KeyBinding("Enter", "Submit", self._submit_input),
            KeyBinding("Esc", "Clear", self._clear_input),
        ]
        if self.input_text and not self.is_input_invalid:
            return input_bindings
        game_bindings = [
            *(input_bindings if self.input_text else ()),
            *self.get_game_key_bindings(),
        ]
        game_keys, question = {binding.key for binding in game_bindings}, self.question
        default_bindings = (
            self._get_question_bindings(question) if question else self._get_event_bindings()
        )
        key_bindings = [
            *game_bindings,
            *(binding for binding in default_bindings if binding.key not in game_keys),
        ]
        return sorted(
            key_bindings,
            key=lambda binding: (not binding.key.endswith("Enter"), binding.is_secondary),
        )

    def is_edit_key(self, event: QKeyEvent) -> bool:
        """Return whether event edits the entry, instead of having its meaning in the window."""
        if event.text().isalnum() and not event.modifiers():  # The common case, decided cheaply.
            return False
        if event.matches(QKeySequence.StandardKey.Paste):
            return self.accepts_text() and bool(_get_pasteable_text())
        return self.session.command_bar.entry.is_edit_key(event) and (
            get_key_name(event) == "Ctrl+Backspace"  # It is Delete's alternate only with no text.
            or not find_binding(event, self.get_key_bindings())
        )

    def handle_key(self, event: QKeyEvent) -> bool:
        """Edit the entry or trigger a key binding. Return whether event was consumed."""
        name = get_key_name(event)
        if self.is_edit_key(event):
            self._edit_entry(event)
            return True
        if binding := find_binding(event, self.get_key_bindings()):
            # Ignore auto-repeat, so that a held key cannot confirm a reveal or close a stage.
            if not event.isAutoRepeat() or name in ("Up", "Down", "Left", "Right"):
                self.session.show_message("")
                if self.is_input_invalid and name != "Enter":
                    self._clear_input()
                binding.callback()
            return True
        text, question = get_typed_text(event), self.question
        # Accept text for any question, so that a following Enter cannot submit the default.
        if question and not self._menu and text:
            if not text.isspace() or self.input_text or self.is_free_text_question:
                self.session.command_bar.entry.insert(text)
            return True
        return False

    def set_input_text(self, text: str) -> None:
        self.input_text, self.is_input_invalid = text, False
        self.session.show_message("")
        self.state_changed.emit()

    def resume_editing(self) -> None:
        """Treat rejected text as input again, so that letters edit it and trigger no binding."""
        if self.is_input_invalid:
            self.is_input_invalid = False
            self.state_changed.emit()

    def submit_answer(self, value: object, key: str | None = None) -> bool:
        """Submit value for key (default: the current question), and return whether it succeeded."""
        return self._run_stage_command(
            stage_commands.submit_answers, values={key or self.key: value}
        )

    def roll_question(self, *, roll_remaining: bool = False) -> None:
        self._run_stage_command(
            stage_commands.roll_question, key=self.key, include_step=roll_remaining
        )

    def reroll_question(self) -> None:
        key = self.key
        if self._run_stage_command(stage_commands.reroll_question, key=key):
            self.select_question(key)

    def close_stage(self) -> None:
        open_questions = (
            self.session.stage_state.context.open_questions if self.session.stage_state else []
        )
        if any(map(self.is_question_hidden, open_questions)):
            self.session.show_message(f"Still open: the {open_questions[0].step}.", "bad")
        else:
            self._run_stage_command(stage_commands.close_stage)

    def _run_stage_command(self, command: Callable[..., object], **arguments: object) -> bool:
        stage_state, current_question = self.session.stage_state, self.question
        selected_key = self._selected_key
        assert stage_state is not None
        # Advance the selection first, so that each panel refreshes once for both changes.
        self._selected_key = (
            _find_next_key_in_step(stage_state.context.questions.values(), current_question)
            if selected_key
            else None
        )
        if arguments.get("include_step") or (current_question and current_question.rolls_with_step):
            self._selected_key = None
        succeeded = self.session.run_command(command, stage_id=stage_state.stage.id, **arguments)
        if not succeeded:
            self._selected_key, self.is_input_invalid = selected_key, bool(self.input_text)
            self.state_changed.emit()
        return succeeded

    def _edit_entry(self, event: QKeyEvent) -> None:
        entry = self.session.command_bar.entry
        if event.matches(QKeySequence.StandardKey.Paste):
            entry.insert(_get_pasteable_text())
            return
        if self.is_input_invalid and get_key_name(event) == "Backspace":
            entry.end(False)  # Delete the last character, not the automatic selection.
        self.resume_editing()
        entry.keyPressEvent(event)
        event.accept()

    def _clear_input(self) -> None:
        self.set_input_text("")

    def _submit_input(self) -> None:
        question = self.question
        assert question is not None
        try:
            value = question.answer_type.parse_text(self.input_text)
        except UserError as error:
            if isinstance(question.answer_type, Confirmation):
                self.input_text = ""  # No text is valid here, so let the next Enter confirm.
            self.is_input_invalid = bool(self.input_text)
            self.session.show_message(
                "Invalid value." if self.is_value_hidden(question) else str(error), "bad"
            )
            self.state_changed.emit()
        else:
            self.submit_answer(value)

    def _get_question_bindings(self, question: Question) -> list[KeyBinding]:
        answer_type, key_bindings = question.answer_type, []
        close_binding = KeyBinding(
            "Ctrl+Enter", question.prompt, self.close_stage, question.key == CLOSE
        )
        if question.value is not None:
            key_bindings.append(KeyBinding("Enter", "Resume", partial(self.select_question, None)))
            if not isinstance(answer_type, Confirmation):
                key_bindings.append(
                    KeyBinding("Delete", "Clear answer", partial(self.submit_answer, None))
                )
            if answer_type.rollable:
                key_bindings.append(KeyBinding("Ctrl+R", "Reroll", self.reroll_question))
        else:
            if question.default is not None and question.key != CLOSE:
                text = self._format_default(question)
                key_bindings.append(
                    KeyBinding("Enter", text, partial(self.submit_answer, question.default))
                )
            if answer_type.rollable:
                key_bindings.append(
                    KeyBinding(
                        "Space",
                        "Roll all" if question.rolls_with_step else "Roll",
                        self.roll_question,
                    )
                )
                roll_remaining = partial(self.roll_question, roll_remaining=True)
                key_bindings.append(
                    KeyBinding(
                        "Shift+Space",
                        "Roll remaining",
                        roll_remaining,
                        not question.rolls_with_step,
                    )
                )
        key_bindings += [
            KeyBinding(option.key.upper(), option.label, partial(self.submit_answer, option.value))
            for option in answer_type.get_options()
            if option.key
        ]
        return [
            *key_bindings,
            close_binding,
            KeyBinding("Esc", "Back", partial(self.select_question, None), is_visible=False),
        ]

    def _format_default(self, question: Question) -> str:
        if isinstance(question.answer_type, Confirmation):
            return question.prompt.split()[0] if self.session.is_privacy_mode else question.prompt
        return question.answer_type.format_value(question.default)

    def _get_event_bindings(self) -> list[KeyBinding]:
        session = self.session
        event, stage_state = session.current_event, session.stage_state
        if event is None:
            return []
        if event.state is EventState.SETTLED:
            return [KeyBinding("Enter", "Start the next race", self.next_race_requested.emit)]
        if event.state is EventState.OVER:
            settle_event = partial(session.run_command, lifecycle.settle_event, event_id=event.id)
            return [KeyBinding("Ctrl+Enter", f"Settle {event.name}", settle_event)]
        stage_number = stage_state.stage.number + 1 if stage_state else 1
        text = f"Start {format_stage_name(session.db, event.id, stage_number)}"
        key_bindings = [
            KeyBinding(
                "Enter",
                text,
                partial(session.run_command, stage_commands.open_next_stage, event_id=event.id),
            )
        ]
        if not session.is_privacy_mode and (pending := list_pending_items(session.db)):
            show_pending = session.pending_dialog_requested.emit
            key_bindings.append(
                KeyBinding("Ctrl+G", format_count(len(pending), "pending item"), show_pending)
            )
        return key_bindings


class NullInputController(InputController):
    """Has no current question, for displaying a stage read-only."""

    @property
    def question(self) -> None:
        return None


def _get_pasteable_text() -> str:
    """Return the clipboard's text if it is one short value, or "" to leave it to the importer."""
    content = QGuiApplication.clipboard().mimeData()
    text = content.text().strip() if content and not content.hasUrls() else ""
    is_single_value = len(text.splitlines()) == 1 and "\t" not in text
    return text if is_single_value and len(text) <= MAX_INPUT_LENGTH else ""


def _find_next_key_in_step(
    questions: Iterable[Question], current_question: Question | None
) -> str | None:
    """Return the key of the next open question in the step of current_question, if any."""
    if current_question is None:
        return None
    remaining = itertools.dropwhile(lambda question: question is not current_question, questions)
    for question in itertools.islice(remaining, 1, None):
        if question.is_open and question.step == current_question.step:
            return question.key
    return None
