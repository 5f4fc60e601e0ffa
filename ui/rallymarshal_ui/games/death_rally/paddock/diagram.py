"""A top view of a vehicle, with a button for each layer of armor, tire and guard."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, QSize, Signal
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from rallymarshal.car_wars.vehicles import SIDECAR_PREFIX, Effect, VehicleKind
from rallymarshal.games.death_rally.commands.garage import ComponentState, ComponentType
from rallymarshal.storage.rows import Vehicle
from rallymarshal_ui.games.death_rally.paddock.component_button import ComponentButton
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, draw_box, draw_text

# Canvas size. The vehicle faces up, and the canvas is scaled to fit the widget.
_WIDTH, _HEIGHT = 320, 400
_FACES = {
    "front": QRectF(105, 4, 110, 40),
    "back": QRectF(105, 356, 110, 40),
    "left": QRectF(14, 156, 62, 74),
    "right": QRectF(244, 156, 62, 74),
    "top": QRectF(122, 170, 76, 40),
    "underbody": QRectF(122, 216, 76, 40),
}
_SHIELD_EFFECTS = (Effect.WHEELGUARD, Effect.HUB, Effect.COMPONENT_ARMOR)
_GRID_COLUMNS = 3


class DamageDiagram(QWidget):
    damage_requested = Signal(str, int)
    """Emitted with a component name and the points to add, which are negative to remove damage."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, ComponentButton] = {}
        """By component name."""
        self._vehicle_type, self._colour, self._empty_text = VehicleKind.CAR, "faint", ""
        self._is_reversed, self._canvas_height = False, float(_HEIGHT)
        self.setAccessibleName("Damage diagram")
        self.setMinimumSize(theme.scale_pixels(220), theme.scale_pixels(270))

    def sizeHint(self) -> QSize:
        return QSize(theme.scale_pixels(_WIDTH), theme.scale_pixels(360))

    def show_vehicle(
        self,
        vehicle: Vehicle,
        colour: str,
        components: list[ComponentState],
        pending_damage: Mapping[str, int],
    ) -> None:
        """Show components, with pending_damage (not yet recorded, by name) added to their loss."""
        self._vehicle_type, self._colour = vehicle.kind, colour
        self._is_reversed = vehicle.design.is_reversed
        rects = _compute_button_rects(components)
        self._canvas_height = max(_HEIGHT, *(rect.bottom() + 4 for rect in rects.values()))
        self._set_button_names(list(rects))
        for component in components:
            if button := self.buttons.get(component.name):
                button.canvas_rect = rects[component.name]
                button.set_component(component, pending_damage.get(component.name, 0))
        self._update_button_geometry()
        self.update()

    def show_placeholder(self, text: str) -> None:
        self._empty_text = text
        self._set_button_names([])
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_button_geometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.buttons:
                draw_text(painter, QRectF(self.rect()), self._empty_text, "muted", align=CENTRE)
                return
            scale, origin = self._compute_transform()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(origin)
            painter.scale(scale, scale)
            self._paint_body(painter)

    def _set_button_names(self, names: list[str]) -> None:
        """Create and delete buttons to match names. The others are reused, and keep the focus."""
        for name in self.buttons.keys() - names:
            button = self.buttons.pop(name)
            button.hide()
            button.deleteLater()
        for name in names:
            if name not in self.buttons:
                self.buttons[name] = button = ComponentButton(self)
                button.damage_requested.connect(self.damage_requested)
                button.show()

    def _update_button_geometry(self) -> None:
        scale, origin = self._compute_transform()
        for button in self.buttons.values():
            rect = button.canvas_rect
            button.setGeometry(
                QRectF(rect.topLeft() * scale + origin, rect.size() * scale).toRect()
            )

    def _compute_transform(self) -> tuple[float, QPointF]:
        scale = min(self.width() / _WIDTH, self.height() / self._canvas_height, 1.3 * theme.scale)
        return scale, QPointF(
            self.width() - _WIDTH * scale, self.height() - self._canvas_height * scale
        ) / 2

    def _paint_body(self, painter: QPainter) -> None:
        front_half_width, rear_half_width = {"car": (56, 68), "trike": (18, 66), "cycle": (20, 24)}[
            self._vehicle_type
        ]
        if self._is_reversed:
            front_half_width, rear_half_width = 56, 26
        top, bottom, centre_x = 52, 348, _WIDTH / 2
        body = QPainterPath(QPointF(centre_x, top))
        body.cubicTo(
            centre_x + front_half_width,
            top,
            centre_x + front_half_width + 10,
            top + 10,
            centre_x + front_half_width + 10,
            top + 70,
        )
        body.lineTo(centre_x + rear_half_width + 2, bottom - 40)
        body.quadTo(centre_x + rear_half_width + 2, bottom, centre_x, bottom)
        body.quadTo(
            centre_x - rear_half_width - 2, bottom, centre_x - rear_half_width - 2, bottom - 40
        )
        body.lineTo(centre_x - front_half_width - 10, top + 70)
        body.cubicTo(
            centre_x - front_half_width - 10,
            top + 10,
            centre_x - front_half_width,
            top,
            centre_x,
            top,
        )
        body_colour = QColor(theme.get_colour(self._colour))
        painter.setPen(QPen(body_colour, 2))
        body_colour.setAlpha(46)
        painter.setBrush(body_colour)
        painter.drawPath(body)
        body_colour.setAlpha(150)
        painter.setClipPath(body)
        for left in (centre_x - 11, centre_x + 3):
            painter.fillRect(QRectF(left, top, 8, bottom - top), body_colour)
        painter.setClipping(False)
        if self._vehicle_type is VehicleKind.CAR:
            draw_box(painter, QRectF(centre_x - 50, 128, 100, 166), "ground", radius=26)
            draw_box(painter, QRectF(centre_x - 44, 162, 88, 102), "raised", radius=10)


def _compute_button_rects(components: list[ComponentState]) -> dict[str, QRectF]:
    """Return canvas rectangles by name. A sidecar, guards and component armor form a grid below."""
    on_body = [c for c in components if c.is_exterior and not c.location.startswith(SIDECAR_PREFIX)]
    wheel_count = sum(component.component_type is ComponentType.TIRE for component in on_body)
    metal_faces = {component.location for component in on_body if component.is_metal}
    rects = {}
    for component in on_body:
        if component.component_type is ComponentType.TIRE:
            rects[component.name] = _compute_tire_rect(component.location, wheel_count)
        elif component.location in metal_faces:
            rects[component.name] = _compute_layer_rect(component.location, component.is_metal)
        else:
            rects[component.name] = _FACES[component.location]
    in_grid = [
        component
        for component in components
        if component.name not in rects
        and (component.is_exterior or component.part.effect in _SHIELD_EFFECTS)
    ]
    width = _WIDTH / _GRID_COLUMNS
    for index, component in enumerate(in_grid):
        row, column = divmod(index, _GRID_COLUMNS)
        rects[component.name] = QRectF(column * width + 2, _HEIGHT + 4 + row * 44, width - 4, 40)
    return rects


def _compute_layer_rect(face: str, is_metal: bool) -> QRectF:
    """Return the rectangle of one layer of a face that has metal: metal first, as in `6/5`."""
    centre = _FACES[face].center()
    if face in ("left", "right"):
        return QRectF(centre.x() - 31, centre.y() + (-41 if is_metal else 1), 62, 40)
    return QRectF(centre.x() + (-77 if is_metal else 1), centre.y() - 20, 76, 40)


def _compute_tire_rect(wheel: str, wheel_count: int) -> QRectF:
    """Return the canvas rectangle of wheel. Doubled back wheels divide their corner's area."""
    tokens = wheel.split()
    if len(tokens) == 1:
        return QRectF(135, 66 if wheel == "front" else 274, 50, 60)
    left = 36 if tokens[1] == "left" else 234
    if tokens[0] == "front":
        return QRectF(left, 72, 50, 68)
    axle_count, axle = max((wheel_count - 1) // 2, 1), int(tokens[2]) - 1 if len(tokens) > 2 else 0
    height = min(68, 156 / axle_count - 3)
    return QRectF(left, (260 if axle_count == 1 else 240) + axle * (height + 3), 50, height)
