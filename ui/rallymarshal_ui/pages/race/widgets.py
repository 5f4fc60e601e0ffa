"""Widgets that the games' screens share: the step bar, question tiles and the dice pad."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy, QTabBar, QToolButton, QWidget

from rallymarshal.core.answer_types import RollAnswer, TableRollAnswer
from rallymarshal.core.rule_context import Question
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, RIGHT, draw_box, draw_text, measure_text
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    create_button,
    create_hbox,
    create_menu_button,
    escape_mnemonics,
    set_style_role,
)
from rallymarshal_ui.widgets.keyboard import format_key


def set_tab_titles(tabs: QTabBar, titles: Sequence[str]) -> None:
    """Update only the tabs that differ from titles, which preserves the current index."""
    while tabs.count() > len(titles):
        tabs.removeTab(tabs.count() - 1)
    for index, title in enumerate(titles):
        if index == tabs.count():
            tabs.addTab(title)
        elif tabs.tabText(index) != title:
            tabs.setTabText(index, title)


class KeyBindingButtons(QWidget):
    """A row of buttons, each of which triggers one key binding. A menu has those that don't fit."""

    def __init__(self, *, align_right: bool = False) -> None:
        super().__init__()
        self._align_right = align_right
        self.buttons: list[QPushButton] = []
        self._key_bindings: Sequence[KeyBinding] = ()
        self._visible_count = 0
        self._overflow_button = create_menu_button("Other", self._list_overflow_items, "small")
        self._overflow_button.setMinimumWidth(1)
        self._layout = create_hbox(STRETCH, self._overflow_button, spacing=4)
        self.setLayout(self._layout)
        self._overflow_button.hide()

    def set_key_bindings(self, key_bindings: Sequence[KeyBinding]) -> None:
        self._key_bindings = key_bindings
        while (index := len(self.buttons)) < len(key_bindings):
            self.buttons.append(create_button("", partial(self._trigger_binding, index), "small"))
            self.buttons[index].setMinimumWidth(1)  # Many buttons must not widen the window.
            self._layout.insertWidget(index + self._align_right, self.buttons[index])
        for binding_button, binding in zip(self.buttons, key_bindings, strict=False):
            binding_button.setText(escape_mnemonics(binding.text, 20))
            binding_button.setToolTip(format_tooltip(f"{binding.text} ({format_key(binding.key)})"))
        self._fit_buttons()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_buttons()

    def _fit_buttons(self) -> None:
        spacing, count = self._layout.spacing(), len(self._key_bindings)
        widths = [button.sizeHint().width() + spacing for button in self.buttons[:count]]
        if self.isVisible() and sum(widths) - spacing > self.width():
            available_width = self.width() - self._overflow_button.sizeHint().width()
            count = sum(right <= available_width for right in accumulate(widths))
        self._visible_count = count
        for index, binding_button in enumerate(self.buttons):
            binding_button.setVisible(index < count)
        self._overflow_button.setVisible(count < len(self._key_bindings))
        self._layout.activate()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fit_buttons()

    def _list_overflow_items(self) -> list[tuple[str, Callable[[], object]]]:
        return [(b.text, b.callback) for b in self._key_bindings[self._visible_count :]]

    def _trigger_binding(self, index: int) -> None:
        self._key_bindings[index].callback()


class StepBar(QWidget):
    """A label for each step of a stage, styled as completed, current or pending."""

    def __init__(self, steps: Sequence[str]) -> None:
        super().__init__()
        self.steps: list[str] = []
        self.current_index = -1
        self.labels: list[QLabel] = []
        self._layout = create_hbox(spacing=4)
        self.setLayout(self._layout)
        self.setAccessibleName("Steps")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.set_steps(steps)
        self.set_current_step(0)

    def set_steps(self, steps: Sequence[str]) -> None:
        """Replace the steps. Call set_current_step afterwards."""
        if list(steps) == self.steps:
            return
        self.steps, self.current_index = list(steps), -1
        while len(self.labels) < len(steps):
            self.labels.append(QLabel(textFormat=Qt.TextFormat.PlainText, alignment=CENTRE))
            self._layout.addWidget(self.labels[-1])
        for index, label in enumerate(self.labels):
            label.setText(steps[index] if index < len(steps) else "")
            label.setVisible(index < len(steps))

    def set_current_step(self, index: int) -> None:
        """An index of len(steps) marks every step as completed."""
        if index == self.current_index:
            return
        self.current_index = index
        for label_index, label in enumerate(self.labels):
            state = "completed" if label_index < index else "pending"
            state = "current" if label_index == index else state
            set_style_role(label, state)
            label.setAccessibleDescription(state)


class _TileContent(NamedTuple):
    caption: str = ""
    value_text: str = ""
    outline: str = ""


class _TileButton(QToolButton):
    """A button with a caption and a large value. A click leaves the focus where it is."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._content = _TileContent()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _set_content(self, content: _TileContent) -> None:
        if content != self._content:
            self._content = content
            self.setAccessibleDescription(f"{content.value_text} {content.caption}".strip())
            self.update()

    def _paint_background(self, painter: QPainter) -> QRectF:
        area = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        hover_outline = "faint" if self.underMouse() and self.isEnabled() else ""
        fill = "raised" if self.isDown() else "ground"
        draw_box(painter, area, fill, self._content.outline or hover_outline, 6)
        return area


class QuestionTile(_TileButton):
    """Shows a question's answer, or the text being typed for it. A click selects the question."""

    def __init__(self, input_controller: InputController, title: str) -> None:
        super().__init__()
        self._input_controller, self._title = input_controller, title
        self._key: str | None = None
        self.setAccessibleName(title)
        self.setMinimumSize(theme.scale_pixels(110), theme.scale_pixels(68))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.clicked.connect(self._select_question)

    def set_question(self, question: Question | None, fallback_text: str = "") -> None:
        """If question is None, show fallback_text and disable the tile."""
        self._key = question.key if question else None
        self.setEnabled(question is not None)
        self._set_content(
            self._describe_question(question) if question else _TileContent("", fallback_text)
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        caption, text, _ = self._content
        with QPainter(self) as painter:
            area = self._paint_background(painter)
            top_rect = QRectF(12, 6, area.width() - 22, theme.scale_pixels(20))
            draw_text(painter, top_rect, self._title, "muted", theme.get_font(11, bold=True))
            draw_text(painter, top_rect, caption, "muted", theme.get_font(11), RIGHT)
            value_rect = QRectF(
                12, top_rect.bottom(), top_rect.width(), area.height() - top_rect.bottom() - 4
            )
            tone = "text" if text else "faint"
            draw_text(painter, value_rect, text or "–", tone, theme.get_font(20, bold=True))

    def _describe_question(self, question: Question) -> _TileContent:
        controller, answer_type = self._input_controller, question.answer_type
        caption, text = answer_type.get_input_hint(), controller.format_value(question)
        if (
            isinstance(answer_type, TableRollAnswer)
            and isinstance(roll := question.value, int)
            and not controller.is_value_hidden(question)
        ):
            caption, text = f"{roll} on {caption}", answer_type.describe_roll(roll)
        if controller.key != question.key:
            return _TileContent(caption, text)
        outline = "bad" if controller.is_input_invalid else "accent"
        return _TileContent(caption, controller.get_display_text() or text, outline)

    def _select_question(self) -> None:
        self._input_controller.select_question(self._key)


class _TotalButton(_TileButton):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.total = 0

    def set_total(self, total: int, outcome: str, *, is_selected: bool) -> None:
        self.total = total
        self.setText(str(total))
        self._set_content(_TileContent(outcome, str(total), "accent" if is_selected else ""))

    def paintEvent(self, event: QPaintEvent) -> None:
        outcome, total_text, _ = self._content
        with QPainter(self) as painter:
            area = self._paint_background(painter)
            height = theme.scale_pixels(30) if outcome else area.height() - 6
            top_rect = QRectF(area.left(), 4, area.width(), height)
            draw_text(painter, top_rect, total_text, "text", theme.get_font(19, bold=True), CENTRE)
            painter.setFont(theme.get_font(11))
            painter.setPen(theme.get_colour("muted"))
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(area.adjusted(2, top_rect.bottom(), -2, 0), flags, outcome)


class DicePad(QWidget):
    """A button for each possible total of the current roll, captioned with its outcome."""

    _MAX_FACES = 12

    def __init__(self, input_controller: InputController) -> None:
        super().__init__()
        self._input_controller = input_controller
        self._faces: list[tuple[int, str, bool]] = []
        self.buttons: list[_TotalButton] = []
        self.setAccessibleName("Dice totals")
        self.setFixedHeight(theme.scale_pixels(80))

    @property
    def has_faces(self) -> bool:
        return bool(self._faces)

    def update_faces(self) -> None:
        """Show the totals of the current roll, or no buttons if it has more than _MAX_FACES."""
        if (faces := self._list_faces()) == self._faces:
            return
        self._faces = faces
        while (index := len(self.buttons)) < len(faces):
            self.buttons.append(_TotalButton(self))
            self.buttons[index].clicked.connect(partial(self._submit_total, index))
        for button, (total, outcome, is_selected) in zip(self.buttons, faces, strict=False):
            button.set_total(total, outcome, is_selected=is_selected)
        self._arrange_buttons()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_buttons()

    def _list_faces(self) -> list[tuple[int, str, bool]]:
        """Return (total, outcome, is_selected) for each button."""
        question = self._input_controller.question
        if not question or not isinstance(answer_type := question.answer_type, RollAnswer):
            return []
        totals = range(answer_type.dice.minimum, answer_type.dice.maximum + 1)
        if len(totals) > self._MAX_FACES:
            return []
        if self._input_controller.is_value_hidden(question):
            return [(total, "", False) for total in totals]
        return [
            (
                total,
                answer_type.describe_roll(total)
                if isinstance(answer_type, TableRollAnswer)
                else "",
                total == question.value,
            )
            for total in totals
        ]

    def _arrange_buttons(self) -> None:
        """Set the geometry directly, since a layout would invalidate that of the whole window."""
        font, face_count = theme.get_font(11), max(len(self._faces), 1)
        words = (word for _, outcome, _ in self._faces for word in outcome.split())
        min_width = max((measure_text(word, font) for word in words), default=0) + 10
        # Add a second row if a caption's longest word would be clipped in one.
        row_count = 1 if min_width * face_count <= self.width() else 2
        column_count, height = -(-face_count // row_count), theme.scale_pixels(80)
        self.setFixedHeight(row_count * (height + 2) - 2)
        width = self.width() / column_count
        for index, button in enumerate(self.buttons):
            row, column = divmod(index, column_count)
            button.setGeometry(
                round(column * width) + 1, row * (height + 2), int(width) - 2, height
            )
            button.setVisible(index < len(self._faces))

    def _submit_total(self, index: int, _is_checked: bool = False) -> None:
        self._input_controller.submit_answer(self.buttons[index].total)
