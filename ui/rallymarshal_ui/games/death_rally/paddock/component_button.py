"""The button for one armor face or tire of the damage diagram."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from rallymarshal.core.text import capitalize_first
from rallymarshal.games.death_rally.commands.garage import ComponentState, ComponentType
from rallymarshal.games.death_rally.rules.damage_parser import abbreviate_part_name
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, draw_box, draw_text

_SHIFT_CLICK_DAMAGE = 5
_MIN_TITLED_HEIGHT = 40


def get_damage_tone(remaining: int | None, maximum: int | None) -> str:
    """Return the theme colour name for remaining out of maximum damage points."""
    if remaining is None or not maximum:
        return "muted"
    return "good" if remaining == maximum else "warn" if remaining * 3 > maximum else "bad"


class ComponentButton(QAbstractButton):
    """A click or Space adds 1 damage, or 5 with Shift. A right click or Backspace removes it."""

    damage_requested = Signal(str, int)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.canvas_rect = QRectF()
        """The button's area in the diagram's unscaled coordinates."""
        self._name = self._title = ""
        self._tone, self._outline, self._radius = "muted", "line", 0
        self._remaining_ratio: float | None = None
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(self._add_damage)

    def set_component(self, component: ComponentState, pending_damage: int) -> None:
        loss, capacity = max(component.loss + pending_damage, 0), component.capacity
        is_armor = component.component_type is ComponentType.ARMOR
        self._name, self._radius = component.name, 5 if is_armor else 9
        if component.component_type is ComponentType.TIRE and component.location.startswith(
            ("front", "back")
        ):
            self._title = abbreviate_part_name(component.name)
        else:
            self._title = component.name.removesuffix(" armor") if is_armor else component.name
        self._title = self._title.replace("underbody metal", "under metal")
        if capacity is None:
            self._tone, self._remaining_ratio = "warn" if loss else "muted", None
            text, status = f"−{loss}" if loss else "–", f"{loss} damage"
        else:
            remaining = max(capacity - loss, 0)
            self._tone = get_damage_tone(remaining, capacity)
            self._remaining_ratio = remaining / capacity if capacity else None
            text, status = f"{remaining}/{capacity}", f"{remaining} of {capacity} remaining"
        is_destroyed = capacity is not None and loss >= max(capacity, 1)
        self._outline = "accent" if pending_damage else "bad" if is_destroyed else "line"
        self.setText(text)
        self.setAccessibleName(f"{capitalize_first(component.name)}, {status}")
        self.setToolTip(format_tooltip(self.accessibleName()))
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self._request_damage(-1)
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Backspace:
            self._request_damage(-1)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        canvas = self.canvas_rect
        rect = QRectF(0, 0, canvas.width(), canvas.height())
        fill = (
            "chosen"
            if self.isDown() or self.hasFocus()
            else "raised"
            if self.underMouse()
            else "ground"
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self.width() / rect.width(), self.height() / rect.height())
            outline = "text" if self.hasFocus() else self._outline
            draw_box(painter, rect.adjusted(0.5, 0.5, -0.5, -0.5), fill, outline, self._radius)
            text_rect = QRectF(0, rect.center().y() - 19, rect.width(), 15)
            has_title = rect.height() >= _MIN_TITLED_HEIGHT
            if has_title:
                draw_text(
                    painter, text_rect, self._title, "muted", theme.get_pixel_font(10), CENTRE
                )
            text_rect.translate(0, 14 if has_title else 9)
            font = theme.get_pixel_font(13, True)
            draw_text(painter, text_rect, self.text(), self._tone, font, CENTRE)
            if self._remaining_ratio is not None:
                bar = QRectF(7, text_rect.bottom() + 3, rect.width() - 14, 3)
                draw_box(painter, bar, "line", radius=1.5)
                bar.setWidth(bar.width() * self._remaining_ratio)
                draw_box(painter, bar, self._tone, radius=1.5)

    def _add_damage(self) -> None:
        self._request_damage(1)

    def _request_damage(self, sign: int) -> None:
        is_shift_down = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        self.damage_requested.emit(self._name, sign * (_SHIFT_CLICK_DAMAGE if is_shift_down else 1))
