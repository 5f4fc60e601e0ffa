"""Factories for labels, buttons and layouts. Text is always plain text, never markup."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from rallymarshal.core.text import add_bidi_marks
from rallymarshal_ui.models.text import insert_break_points
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import elide_text

_AVERAGE_CHAR_WIDTH = 7.5

STRETCH = None
LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or layout, alone or with its stretch, or STRETCH for empty space."""


def create_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Return a label that elides or wraps. role selects a rule of `style.qss`, such as title."""
    widget = _WrappedLabel() if wrap else _ElidedLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    if wrap:
        widget.setMinimumWidth(1)  # One long word must not widen the window.
    return widget


def set_style_role(widget: QWidget, role: str) -> None:
    """Change the `role` property of widget, and apply the style sheet's rules for the new one."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


class _WrappedLabel(QLabel):
    def setText(self, text: str) -> None:
        super().setText(insert_break_points(text))


class _ElidedLabel(QLabel):
    def minimumSizeHint(self) -> QSize:
        size_hint = super().minimumSizeHint()
        return QSize(min(size_hint.width(), theme.scale_pixels(40)), size_hint.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        display_text = self.text()
        if self.fontMetrics().horizontalAdvance(display_text) > area.width():
            display_text = self.fontMetrics().elidedText(
                display_text, Qt.TextElideMode.ElideRight, area.width()
            )
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), add_bidi_marks(display_text))


def escape_mnemonics(text: str, max_length: int = 70) -> str:
    """Escape `&` for a button, tab or menu item, and elide to max_length average characters."""
    if len(text) > max_length // 2:
        text = elide_text(text, theme.scale_pixels(max_length * _AVERAGE_CHAR_WIDTH))
    return add_bidi_marks(text).replace("&", "&&")


def create_button(
    text: str, callback: Callable[[], object] | None = None, role: str = ""
) -> QPushButton:
    """Return a button that takes no focus on a click. role is primary, small, quiet or empty."""
    widget = QPushButton(escape_mnemonics(text))
    widget.setProperty("role", role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAutoDefault(False)
    if callback:
        widget.clicked.connect(lambda: callback())
    return widget


def populate_menu(menu: QMenu, items: Iterable[tuple[str, Callable[[], object]] | None]) -> None:
    """Replace the actions of menu with (text, callback) items. None adds a separator."""
    menu.clear()
    for item in items:
        if item is None:
            menu.addSeparator()
        else:
            menu.addAction(escape_mnemonics(item[0])).triggered.connect(
                lambda _=False, callback=item[1]: callback()
            )


def show_popup_menu(
    widget: QWidget, point: QPoint, items: Iterable[tuple[str, Callable[[], object]] | None]
) -> None:
    """Show a menu of items at point, in widget's coordinates."""
    menu = QMenu(widget)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    populate_menu(menu, items)
    menu.popup(widget.mapToGlobal(point))


def create_menu_button(
    text: str,
    items: Callable[[], Iterable[tuple[str, Callable[[], object]] | None]],
    role: str = "",
) -> QPushButton:
    widget = create_button(f"{text} ▾", role=role)
    menu = QMenu(widget)
    menu.aboutToShow.connect(lambda: populate_menu(menu, items()))
    widget.setMenu(menu)
    return widget


def create_line_edit(text: str = "", placeholder: str = "") -> QLineEdit:
    widget = QLineEdit(text)
    widget.setPlaceholderText(placeholder)
    widget.setAccessibleName(placeholder)
    return widget


class ValueComboBox[T](QComboBox):
    """A combo box of Python values. `activated` signals only the user's selections."""

    def __init__(self, options: Iterable[tuple[str, T]] = (), selected: T | None = None) -> None:
        super().__init__()
        self._options: list[tuple[str, T]] = []
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(16)
        self.set_options(options, selected)

    def set_options(self, options: Iterable[tuple[str, T]], selected: T | None = None) -> None:
        if (options := list(options)) != self._options:
            self._options = options
            self.clear()
            self.addItems([add_bidi_marks(text) for text, _ in options])
        self.set_value(selected)

    def set_value(self, value: T | None) -> None:
        values = [value for _, value in self._options]
        self.setCurrentIndex(values.index(value) if value in values else 0)

    @property
    def value(self) -> T:
        return self._options[self.currentIndex()][1]

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0), self.window().width()))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Elide the current text, which QComboBox would clip."""
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        field = QStyle.SubControl.SC_ComboBoxEditField
        width = self.style().subControlRect(control, option, field, self).width()
        option.currentText = elide_text(option.currentText, width)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


def _create_box_layout(
    direction: QBoxLayout.Direction, items: Iterable[LayoutItem], spacing: int, margin: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        child, stretch = item if isinstance(item, tuple) else (item, 0)
        if child is None:
            box.addStretch(1)
        elif isinstance(child, QLayout):
            box.addLayout(child, stretch)
        else:
            box.addWidget(child, stretch)
    return box


def create_hbox(*items: LayoutItem, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _create_box_layout(QBoxLayout.Direction.LeftToRight, items, spacing, margin)


def create_vbox(*items: LayoutItem, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _create_box_layout(QBoxLayout.Direction.TopToBottom, items, spacing, margin)


def wrap_layout(layout: QLayout, role: str = "") -> QFrame:
    """Return a frame that contains layout. The role `card` gives it the panel colour."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def create_card_frame(*items: LayoutItem, spacing: int = 8, margin: int = 0) -> QFrame:
    """Return a frame in the panel colour that stacks items vertically."""
    return wrap_layout(create_vbox(*items, spacing=spacing, margin=margin), "card")


def create_scroll_area(content: QWidget) -> QScrollArea:
    content.setObjectName("scrolled")
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def create_checkbox(text: str, checked: bool = False) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(checked)
    box.setAccessibleName(text)
    return box
