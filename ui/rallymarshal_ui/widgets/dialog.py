"""A form dialog that stays open, and keeps its input, until its command succeeds."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QScrollArea, QWidget

from rallymarshal.core.errors import OverrideRequiredError, UserError, ValidationError
from rallymarshal.core.text import add_bidi_marks
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from rallymarshal_ui.widgets.keyboard import get_key_name


class FormDialog(QDialog):
    """Add fields or fill `body`, override `submit_form`, and show it with `open()`."""

    def __init__(
        self, parent: QWidget, title: str, *, ok_text: str = "OK", intro: str = "", width: int = 460
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(add_bidi_marks(title))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(
            min(theme.scale_pixels(width), max(width, parent.window().width() - 40))
        )
        self._auto_tab_order = True
        self.form = QFormLayout()
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.form.setHorizontalSpacing(14)
        self.intro_label = create_label(intro, "muted", wrap=True)
        self.body = create_vbox(self.form, spacing=10)
        self.error_label = create_label(role="bad", wrap=True)
        self.override_reason_edit = create_line_edit(
            placeholder="To override, enter a reason for the log"
        )
        self.ok_button = create_button(ok_text, self.accept, "primary")
        self.cancel_button = create_button("Cancel", self.reject)
        self.button_layout = create_hbox(STRETCH, self.cancel_button, self.ok_button)
        heading = create_label(title, "title")
        # A long title must not widen the dialog.
        heading.setMaximumWidth(theme.scale_pixels(max(width, 560) - 40))
        parts = (
            heading,
            self.intro_label,
            (self.body, 1),
            self.error_label,
            self.override_reason_edit,
        )
        self.setLayout(create_vbox(*parts, self.button_layout, spacing=12, margin=20))
        self.ok_button.setDefault(True)
        self.intro_label.setVisible(bool(intro))
        self.error_label.hide()
        self.override_reason_edit.hide()

    def add_field[W: QWidget](self, title: str, widget: W) -> W:
        widget.setAccessibleName(title or widget.accessibleName())
        self.form.addRow(create_label(title, "muted"), widget)
        return widget

    @property
    def override_reason(self) -> str:
        """The reason entered after an OverrideRequiredError, or an empty string."""
        return self.override_reason_edit.text()

    def submit_form(self) -> None:
        """Run the command with `Campaign.execute_command`. The dialog shows any UserError."""

    def show_error(self, error: UserError) -> None:
        self.error_label.setText(str(error))
        self.error_label.show()

    def try_submit(self) -> bool:
        try:
            self.submit_form()
        except UserError as error:
            self.show_error(error)
            if isinstance(error, OverrideRequiredError):
                self.override_reason_edit.show()
                self.override_reason_edit.setFocus()
            return False
        self.error_label.hide()
        self.override_reason_edit.hide()
        self.override_reason_edit.clear()
        return True

    def accept(self) -> None:
        if self.try_submit():
            super().accept()

    def set_tab_order(self, *tab_stops: QWidget) -> None:
        """Use tab_stops as the tab order, instead of the automatic reading order."""
        self._auto_tab_order = False
        _chain_tab_order(tab_stops)

    def open(self) -> None:
        super().open()
        tab_stops = self._update_tab_order()
        if tab_stops and self.focusWidget() in (
            None,
            self.ok_button,
            self.cancel_button,
            self.override_reason_edit,
        ):
            # Without a field, the focus goes to the button that Enter presses.
            ok_button = self.ok_button
            is_ok_active = ok_button.isDefault() and ok_button.isVisible() and ok_button.isEnabled()
            has_no_field = tab_stops[0] is self.cancel_button
            (ok_button if has_no_field and is_ok_active else tab_stops[0]).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if get_key_name(event) == "Enter" and self.focusWidget() is self.cancel_button:
            self.cancel_button.click()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        if self._auto_tab_order:
            self._update_tab_order()  # Input may have shown or hidden fields.
        return super().focusNextPrevChild(next)

    def _update_tab_order(self) -> list[QWidget]:
        """Set the tab order to reading order, not creation order, and return the tab stops."""
        tab_stops = [
            widget
            for widget in self.findChildren(QWidget)
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            and widget.window() is self
            and not widget.focusProxy()
        ]

        areas = self.findChildren(QScrollArea)

        def get_position(widget: QWidget) -> tuple[int, int]:
            corner = widget.mapTo(self, widget.rect().topLeft())
            return (corner.y() + min(widget.height(), 28) // 2) // 14, corner.x()

        def get_sort_key(widget: QWidget) -> tuple[bool, tuple[int, int], tuple[int, int]]:
            # A widget in a scroll area sorts by the position of that area first.
            container = next((area for area in areas if area.isAncestorOf(widget)), widget)
            return not widget.isVisible(), get_position(container), get_position(widget)

        tab_stops.sort(key=get_sort_key)
        _chain_tab_order(tab_stops)
        return tab_stops


def _chain_tab_order(tab_stops: Sequence[QWidget]) -> None:
    for previous_widget, next_widget in pairwise(tab_stops):
        QWidget.setTabOrder(previous_widget, next_widget)


def parse_optional[T](edit: QLineEdit, parse: Callable[[str], T]) -> T | None:
    """Return parse(text), or None if edit is blank. A ValidationError gets the field name."""
    try:
        return parse(edit.text()) if edit.text().strip() else None
    except ValidationError as error:
        edit.setFocus()
        raise ValidationError(f"{edit.accessibleName()}: {error}") from error
