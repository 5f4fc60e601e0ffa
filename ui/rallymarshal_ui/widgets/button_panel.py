"""A panel of real buttons that paint their own faces, such as dice, slots and cards."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QAbstractButton, QWidget

from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.widgets.display_list import DisplayList, DisplayListView

_PRESSED_OVERLAY_OPACITY = 0.3


class ButtonSpec(NamedTuple):
    """The description of one button. `rect` and `draw_face` use the panel's coordinates."""

    name: str
    """The accessible name, which is also the tooltip."""
    rect: QRectF
    draw_face: Callable[[DisplayList], object]
    callback: Callable[[], object] | None
    """None disables the button, and lets clicks through to the button beneath it."""


class PaintedButton(QAbstractButton):
    """A button that never takes the focus, so that typed keys still reach the command bar."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._face = DisplayList()
        self._callback: Callable[[], object] | None = None
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._run_callback)

    def apply_spec(self, spec: ButtonSpec) -> None:
        """Take the name, geometry, face and callback of `spec`. Repaint only on a change."""
        geometry = spec.rect.toAlignedRect().adjusted(-1, -1, 1, 1)  # Includes the outline's pen.
        face = DisplayList(QTransform.fromTranslate(-geometry.x(), -geometry.y()))
        spec.draw_face(face)
        dirty_region = face.compute_dirty_region(self._face)
        self._face, self._callback = face, spec.callback
        self.setGeometry(geometry)
        self.setEnabled(spec.callback is not None)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, spec.callback is None)
        if spec.name != self.accessibleName():
            self.setAccessibleName(spec.name)
            self.setToolTip(format_tooltip(spec.name))
        if dirty_region is None or not dirty_region.isEmpty():
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._face.paint_commands(painter)
            if self.isDown():
                painter.setOpacity(_PRESSED_OVERLAY_OPACITY)
                painter.fillRect(self.rect(), self.palette().window())

    def _run_callback(self) -> None:
        if self._callback:
            self._callback()


class ButtonPanel(DisplayListView):
    """A painted background with buttons on it. Subclasses implement `build_content`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._background = DisplayList()
        # Buttons are reused and never deleted, because a click usually updates its own panel.
        self._buttons: list[PaintedButton] = []
        self.setAccessibleName(name)

    def build_content(self, background: DisplayList) -> Iterable[ButtonSpec]:
        """Draw on `background`, and return the buttons in stacking order, lowest first."""
        raise NotImplementedError

    def update_content(self) -> None:
        """Call `build_content` again, and update the background and the buttons to match."""
        self._background = DisplayList()
        specs = list(self.build_content(self._background))
        self._buttons += [PaintedButton(self) for _ in specs[len(self._buttons) :]]
        for button, spec in zip(self._buttons, specs, strict=False):
            button.apply_spec(spec)
            button.show()
        for button in self._buttons[len(specs) :]:
            button.hide()
        self.update_display_list()

    def build_display_list(self) -> DisplayList:
        return self._background

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.update_content()
