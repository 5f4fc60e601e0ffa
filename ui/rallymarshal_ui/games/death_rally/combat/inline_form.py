"""A form that is shown inside a screen, previews its value and reports errors in place."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QToolTip, QWidget

from rallymarshal.core.answer_types import parse_integer, parse_number
from rallymarshal.core.errors import OverrideRequiredError, UserError, ValidationError
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.text import add_bidi_marks
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.widgets.dialog import parse_optional
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_checkbox,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from rallymarshal_ui.widgets.keyboard import get_key_name

_COLUMN_COUNT = 7


class Preview(NamedTuple):
    text: str
    explanation: Explanation | None = None
    objection: str = ""


def show_proposal(combo: QComboBox, text: str) -> None:
    """Name the proposed value in the first item of combo, which stands for no explicit choice."""
    combo.setItemText(0, add_bidi_marks(f"{format_label(text)} (auto)"))


class NumberEdit(QLineEdit):
    """Each property raises ValidationError, naming the field, if the text doesn't fit it."""

    @property
    def optional_number(self) -> float | None:
        return parse_optional(self, parse_number)

    @property
    def optional_integer(self) -> int | None:
        return parse_optional(self, parse_integer)

    @property
    def number(self) -> float:
        return self._require_value(self.optional_number)

    @property
    def integer(self) -> int:
        return self._require_value(self.optional_integer)

    def _require_value[T](self, value: T | None) -> T:
        if value is None:
            raise ValidationError(f"{self.accessibleName()}: enter a number.")
        return value


class InlineForm[T](QWidget):
    """Add fields, then set build_value. Enter, Esc and Space propagate to the key bindings."""

    build_value: Callable[[], T]

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self.build_preview: Callable[[], Preview] | None = None
        self.key_callbacks: dict[str, Callable[[], object]] = {}
        """By key name. They take precedence over the fields."""
        self.fields: list[QWidget] = []
        self.first_field: QWidget | None = None
        """The field that takes the focus, if it is not the first one."""
        self._cell_count = 0
        self._searched_combo: QObject | None = None
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(8)
        self._grid.setVerticalSpacing(2)
        for column_index in range(_COLUMN_COUNT):
            self._grid.setColumnStretch(column_index, 1)
        self.preview_label = create_label(title, "prompt")
        self.breakdown_label = create_label(role="muted", wrap=True)
        self.error_label = create_label(role="bad")
        self.reason_edit = create_line_edit(placeholder="To override, enter a reason for the log")
        footer = create_hbox((self.error_label, 3), (self.reason_edit, 2))
        self.setLayout(
            create_vbox(
                self.preview_label, self.breakdown_label, self._grid, footer, STRETCH, spacing=4
            )
        )
        self.reason_edit.hide()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def add_choice[V](
        self,
        title: str,
        options: Iterable[tuple[str, V]],
        selected: V | None = None,
        *,
        span: int = 1,
        empty_message: str = "",
    ) -> ValueComboBox[V]:
        """Raise ValidationError with empty_message if there are no options."""
        combo = ValueComboBox(options, selected)
        if not combo.count():
            raise ValidationError(empty_message or f"{title}: there is nothing to choose.")
        combo.currentIndexChanged.connect(self.refresh_preview)
        return self._add_field(title, combo, span)

    def add_number(self, title: str, value: float | None = None, hint: str = "") -> NumberEdit:
        edit = NumberEdit("" if value is None else f"{value:g}")
        edit.setPlaceholderText(hint)
        edit.textChanged.connect(self.refresh_preview)
        return self._add_field(title, edit, 1)

    def add_text(self, title: str, text: str = "", *, span: int = 2) -> QLineEdit:
        edit = create_line_edit(text)
        edit.textChanged.connect(self.refresh_preview)
        return self._add_field(title, edit, span)

    def add_checkbox(self, title: str, is_checked: bool = False, *, span: int = 1) -> QCheckBox:
        checkbox = create_checkbox(title, is_checked)
        checkbox.setMinimumHeight(checkbox.sizeHint().height() + 8)
        checkbox.toggled.connect(self.refresh_preview)
        return self._add_field(title, checkbox, span)

    @property
    def override_reason(self) -> str:
        return self.reason_edit.text().strip()

    def activate_form(self) -> None:
        """Call it once the form is visible."""
        self.refresh_preview()
        first_field = self.first_field or (self.fields[0] if self.fields else self)
        first_field.setFocus(Qt.FocusReason.TabFocusReason)

    def refresh_preview(self) -> None:
        self.error_label.clear()
        if self.build_preview is None:
            return
        focus_widget = self.focusWidget()
        try:
            preview = self.build_preview()
        except UserError as error:
            preview = Preview(self.title, None, str(error))
            if focus_widget:
                focus_widget.setFocus()  # parse_optional moves it to the invalid field.
        explanation = preview.explanation
        self._set_error_text(preview.objection)
        self.preview_label.setText(preview.text)
        self.breakdown_label.setText(explanation.format_breakdown() if explanation else "")
        tooltip = format_tooltip(format_explanation(explanation or preview.text))
        for label in (self.preview_label, self.breakdown_label):
            label.setToolTip(tooltip)

    def show_error(self, error: UserError) -> None:
        self._set_error_text(str(error))
        if isinstance(error, OverrideRequiredError):
            self.reason_edit.show()
            self.reason_edit.setFocus()

    def show_explanation(self) -> None:
        label = self.preview_label
        QToolTip.showText(label.mapToGlobal(label.rect().bottomLeft()), label.toolTip(), label)

    def focusNextPrevChild(self, next: bool) -> bool:
        """Keep Tab within the form."""
        stops = [w for w in (*self.fields, self.reason_edit) if w.isVisible() and w.isEnabled()]
        if stops:
            index = stops.index(current) if (current := self.focusWidget()) in stops else -1
            stops[(index + (1 if next else -1)) % len(stops)].setFocus(
                Qt.FocusReason.TabFocusReason
            )
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is not QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        name, is_value_field = get_key_name(event), isinstance(watched, QComboBox | NumberEdit)
        if callback := ({"?": self.show_explanation} | self.key_callbacks).get(name):
            if is_value_field:
                callback()
            return is_value_field
        if is_value_field and name.endswith("Space"):
            # A space in a name that is being typed into a combo box must not submit the form.
            event.setAccepted(self._searched_combo is watched and name == "Space")
            return True
        is_search = isinstance(watched, QComboBox) and event.text().isalpha()
        self._searched_combo = watched if is_search else None
        return False

    def _set_error_text(self, text: str) -> None:
        self.error_label.setText(text)
        self.error_label.setToolTip(format_tooltip(text))

    def _add_field[W: QWidget](self, title: str, widget: W, span: int) -> W:
        if self._cell_count % _COLUMN_COUNT + span > _COLUMN_COUNT:
            self._cell_count += -self._cell_count % _COLUMN_COUNT
        row_index, column_index = divmod(self._cell_count, _COLUMN_COUNT)
        self._cell_count += span
        if not isinstance(widget, QCheckBox):
            caption = create_label(title, "caption")
            self._grid.addWidget(caption, 2 * row_index, column_index, 1, span)
        self._grid.addWidget(widget, 2 * row_index + 1, column_index, 1, span)
        widget.setAccessibleName(title)
        widget.setMinimumWidth(1)
        widget.installEventFilter(self)
        self.fields.append(widget)
        return widget


def format_label(name: str) -> str:
    """Return an id or an enum value as a label: `bad_road` is `Bad road`."""
    return name[:1].upper() + name[1:].replace("_", " ")


def list_options[E: StrEnum | str](values: Iterable[E]) -> list[tuple[str, E]]:
    return [(format_label(value), value) for value in values]


def list_optional[V](label: str, options: Iterable[tuple[str, V]]) -> list[tuple[str, V | None]]:
    """Return options after one for None, which has label."""
    return [(label, None), *options]
