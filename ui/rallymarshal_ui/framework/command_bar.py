"""The bar at the bottom of the window: the prompt, its text entry, key bindings and messages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import measure_text
from rallymarshal_ui.widgets.accessibility import announce_text
from rallymarshal_ui.widgets.factories import (
    create_label,
    populate_menu,
    set_style_role,
)
from rallymarshal_ui.widgets.key_button import KeyButton, measure_key_button
from rallymarshal_ui.widgets.keyboard import format_key
from rallymarshal_ui.widgets.redactable_edit import RedactableLineEdit

MAX_INPUT_LENGTH = 200

_MARGIN, _SPACING = 14, 10
_MIN_ENTRY_WIDTH, _MAX_ENTRY_WIDTH, _ENTRY_PADDING = 64, 320, 22
_OVERFLOW_BUTTON_WIDTH = 28
_PROMPT_WIDTH_RATIO = 0.3
"""The fraction of the bar that a long prompt keeps when the other widgets need the rest."""


@dataclass(frozen=True)
class KeyBinding:
    """An action that is available now, by its key or by its button in the command bar."""

    key: str
    """A portable key name, such as `Enter`, `Shift+Space` or `W`."""
    text: str
    callback: Callable[[], object]
    is_visible: bool = True
    is_secondary: bool = False
    """If true, it is listed after the bindings that answer the current question."""


@dataclass(frozen=True)
class EntryState:
    """The content of the command bar's text entry."""

    text: str
    placeholder: str = ""
    is_redacted: bool = False
    is_invalid: bool = False
    """If true, text was rejected. It is selected, so that the next character replaces it."""


class CommandBar(QWidget):
    """Reuses its children and positions them itself, so no keystroke lays out the window."""

    def __init__(self) -> None:
        super().__init__()
        self.prompt = ""
        self.key_bindings: Sequence[KeyBinding] = ()
        self.message, self.tone = "", "muted"
        self._entry_state: EntryState | None = None
        self._announced_prompt = ""
        self._arranged_inputs: object = None
        self._visible_button_count = 0
        self.setAccessibleName("Command bar")
        self.prompt_label = create_label(role="prompt")
        self.prompt_label.setParent(self)
        self.entry = RedactableLineEdit(self, MAX_INPUT_LENGTH)
        self.entry.setObjectName("command-entry")
        self.entry.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.entry.setAccessibleName("Answer")
        self.buttons: list[KeyButton] = []
        self.overflow_button = self._create_overflow_button()
        self.message_label = create_label(wrap=True)
        self.message_label.setParent(self)
        self._arrange_widgets()

    def sizeHint(self) -> QSize:
        return QSize(200, theme.scale_pixels(42))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def show_prompt(
        self,
        prompt: str = "",
        key_bindings: Sequence[KeyBinding] = (),
        entry_state: EntryState | None = None,
    ) -> None:
        """Show prompt and the visible key_bindings. The entry is hidden if entry_state is None."""
        self.key_bindings = [binding for binding in key_bindings if binding.is_visible]
        if prompt != self.prompt:
            self.prompt = prompt
            self.prompt_label.setText(prompt)
            self.prompt_label.setToolTip(format_tooltip(prompt))
            self.entry.setAccessibleDescription(prompt)
        if entry_state != self._entry_state:
            self._entry_state = entry_state
            self._update_entry(entry_state or EntryState(""))
        self._arrange_widgets()
        self._announce_prompt()

    def show_message(self, message: str, tone: str) -> None:
        """Show and announce message. The tone `bad` marks an error, which hides the buttons."""
        if (message, tone) != (self.message, self.tone):
            self.message, self.tone = message, tone
            self.message_label.setToolTip(format_tooltip(message))
            self.message_label.setAccessibleName(message)
            self._arrange_widgets()
            announce_text(self, message, is_urgent=tone == "bad")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_widgets()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.StyleChange):
            self._arrange_widgets()

    def _create_overflow_button(self) -> QToolButton:
        button = QToolButton(self)
        button.setText("»")
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setObjectName("command-overflow")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setAccessibleName("More commands")
        button.setToolTip("More commands")
        button.setMenu(menu := QMenu(button))
        menu.aboutToShow.connect(self._populate_overflow_menu)
        return button

    def _populate_overflow_menu(self) -> None:
        items = [
            (f"{format_key(binding.key)}: {binding.text}", binding.callback)
            for binding in self.key_bindings[self._visible_button_count :]
        ]
        populate_menu(self.overflow_button.menu(), items)

    def _update_entry(self, state: EntryState) -> None:
        if state.text != self.entry.text():  # setText would move the caret to the end.
            self.entry.setText(state.text)
        self.entry.set_redacted(state.is_redacted)
        self.entry.setPlaceholderText(state.placeholder)
        if state.is_invalid:
            self.entry.selectAll()

    def _announce_prompt(self) -> None:
        """Announce a new prompt or, where there is none, the first key binding."""
        text = self.prompt
        if not text and self.key_bindings:
            text = f"{format_key(self.key_bindings[0].key)}: {self.key_bindings[0].text}"
        if text != self._announced_prompt:
            self._announced_prompt = text
            announce_text(self, text)

    def _arrange_widgets(self) -> None:
        is_error, has_entry = bool(self.message) and self.tone == "bad", bool(self._entry_state)
        bindings = () if is_error else self.key_bindings[: 1 if self.message else None]
        button_widths = [measure_key_button(binding.key, binding.text) for binding in bindings]
        if has_entry:  # A change of role resets the font, which _measure_entry sets.
            set_style_role(self.entry, "bad" if is_error else "")
        entry_width = self._measure_entry()
        left, right = _MARGIN, self.width() - _MARGIN
        # Most keystrokes change nothing but the entry's text.
        labels = [(binding.key, binding.text) for binding in bindings]
        inputs = (
            self.prompt,
            self.message,
            self.tone,
            labels,
            entry_width,
            self.size(),
            theme.scale,
        )
        if inputs == self._arranged_inputs:
            return
        self._arranged_inputs = inputs
        prompt_width = 0
        if self.prompt and (has_entry or not is_error):
            spare_width = right - left - entry_width - sum(button_widths) - 2 * _SPACING
            prompt_width = min(
                measure_text(self.prompt, theme.get_font(14, bold=True)) + 2,
                max(int(right * _PROMPT_WIDTH_RATIO), 0 if self.message else spare_width),
            )
        left = self._place_widget(self.prompt_label, left, prompt_width, spacing=_SPACING)
        left = self._place_widget(self.entry, left, entry_width, margin=7, spacing=_SPACING)
        left = self._arrange_buttons(bindings, button_widths, left, right)
        left += _SPACING if bindings else 0
        self._place_widget(self.message_label, left, right - left if self.message else 0)
        self._fit_message()

    def _measure_entry(self) -> int:
        """Set the entry's font and return its width, which never depends on redacted text."""
        if (state := self._entry_state) is None:
            return 0
        font = theme.get_font(14, bold=True) if state.text else theme.get_font(12)
        if font != self.entry.font():
            self.entry.setFont(font)
        content_width = max(
            measure_text(state.placeholder, theme.get_font(12)),
            0 if state.is_redacted else measure_text(state.text, font),
        )
        width = max(content_width + _ENTRY_PADDING, theme.scale_pixels(_MIN_ENTRY_WIDTH))
        return min(width, theme.scale_pixels(_MAX_ENTRY_WIDTH))

    def _arrange_buttons(
        self, bindings: Sequence[KeyBinding], widths: Sequence[int], left: int, right: int
    ) -> int:
        """Show the bindings that fit before right, and move the rest to the overflow menu."""
        overflow_width = theme.scale_pixels(_OVERFLOW_BUTTON_WIDTH)
        if left + sum(widths) > right and len(bindings) > 1:
            right -= overflow_width
        visible_count = 0
        for index, (binding, width) in enumerate(zip(bindings, widths, strict=True)):
            if index and left + width > right:
                break
            if index == len(self.buttons):
                self.buttons.append(KeyButton(self))
                self.buttons[index].clicked.connect(partial(self._trigger_binding, index))
            self.buttons[index].set_action(binding.key, binding.text)
            left = self._place_widget(self.buttons[index], left, min(width, right - left), margin=6)
            visible_count += 1
        for button in self.buttons[visible_count : self._visible_button_count]:
            button.hide()
        self._visible_button_count = visible_count
        width = overflow_width if visible_count < len(bindings) else 0
        return self._place_widget(self.overflow_button, left, width, margin=6)

    def _place_widget(
        self, widget: QWidget, left: int, width: int, *, margin: int = 0, spacing: int = 0
    ) -> int:
        """Show widget at left, or hide it if it has no width. Return the next widget's left."""
        if width > 0:
            widget.setGeometry(left, margin, width, self.height() - 2 * margin)
        widget.setVisible(width > 0)
        return left + width + spacing if width > 0 else left

    def _fit_message(self) -> None:
        """Elide the message to the two lines that fit. The tooltip has the whole text."""
        label = self.message_label
        if not self.message:
            label.clear()
            return
        label.setText(self.message)
        set_style_role(label, "error" if self.tone == "bad" else self.tone)
        text_width = 2 * label.width()
        while text_width > 0 and label.heightForWidth(label.width()) > self.height():
            label.setText(
                label.fontMetrics().elidedText(
                    " ".join(self.message.split()), Qt.TextElideMode.ElideRight, text_width
                )
            )
            text_width -= label.width() // 10 + 1

    def _trigger_binding(self, index: int, _is_checked: bool = False) -> None:
        self.key_bindings[index].callback()
