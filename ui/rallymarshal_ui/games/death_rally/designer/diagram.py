"""The vehicle from above. Each face has a button that mounts a part, and its armor fields."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractButton, QSpinBox, QWidget

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import BodyKind, Entry
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.vehicles import FACES, Armor, Location
from rallymarshal.games.death_rally.commands.vehicle_validation import MAX_DP
from rallymarshal_ui.games.death_rally.designer.catalog_panel import PART_MIME_TYPE
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, draw_box, draw_text
from rallymarshal_ui.widgets.keyboard import get_primary_key_name

LOCATION_KEYS = {Location(face): face[0].upper() for face in FACES} | {Location.TURRET: "M"}

_CELLS = {
    Location.FRONT: (1, 0),
    Location.LEFT: (0, 2),
    Location.TOP: (1, 1),
    Location.TURRET: (1, 2),
    Location.UNDERBODY: (1, 3),
    Location.RIGHT: (2, 2),
    Location.BACK: (1, 4),
}
"""The column and row of each location, in a grid of 3 by 5."""
_FIELD_HEIGHT = 24
_LONE_WHEEL_MARGIN = 26
"""The pixels beyond the front or back button in which a trike's lone wheel shows."""
_MAX_FULL_NAME_LENGTH = 7


def _get_short_name(entry: Entry) -> str:
    is_abbreviated = entry.aliases and len(entry.name) > _MAX_FULL_NAME_LENGTH
    return entry.aliases[0] if is_abbreviated else entry.name


class NumberField(QSpinBox):
    """Commits on Enter, Tab or a step, and leaves letters and shortcuts to the page."""

    def __init__(self, name: str, maximum: int, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        self.setToolTip(f"{name}. Type a number, or press Up or Down.")
        self.setRange(0, maximum)
        self.setKeyboardTracking(False)
        self.setAlignment(CENTRE)
        self.setButtonSymbols(self.ButtonSymbols.NoButtons)

    def show_value(self, value: int) -> None:
        if value != self.value():
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)

    def event(self, event: QEvent) -> bool:
        return event.type() != QEvent.Type.ShortcutOverride and super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = get_primary_key_name(event)
        if name.startswith("Ctrl+") or (len(name) == 1 and not name.isdecimal()):
            self.interpretText()
            event.ignore()
        else:
            super().keyPressEvent(event)
            event.setAccepted(name != "Esc")


class FaceButton(QAbstractButton):
    """Shows a location's key and parts. A click, or a drop from the catalog, emits clicked."""

    def __init__(self, location: Location, parent: QWidget) -> None:
        super().__init__(parent)
        self.location, self._parts_text = location, ""
        self.setText(location.capitalize())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setAcceptDrops(True)
        self.show_parts([])

    def show_parts(self, names: list[str]) -> None:
        counts = {name: names.count(name) for name in names}
        text = ", ".join(f"{count} " * (count > 1) + name for name, count in counts.items())
        if text != self._parts_text or not self.toolTip():
            self._parts_text = text
            hint = f"Add the selected part here ({LOCATION_KEYS[self.location]})"
            self.setToolTip(format_tooltip(f"{text}\n{hint}".strip()))
            self.setAccessibleDescription(text)
            self.update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(PART_MIME_TYPE))
        self.setDown(event.isAccepted())

    def dragLeaveEvent(self, event: QEvent) -> None:
        self.setDown(False)

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.click()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, line_height = QRectF(self.rect()).adjusted(1, 1, -1, -1), theme.scale_pixels(17)
        outline = "accent" if self.underMouse() or self.isDown() else "line"
        title = QRectF(area.left(), area.top() + 3, area.width(), line_height)
        with QPainter(self) as painter:
            draw_box(painter, area, "chosen" if self.isDown() else "panel", outline, 6)
            text = f"{self.text()} ({LOCATION_KEYS[self.location]})"
            draw_text(painter, title, text, "muted", theme.get_font(11), CENTRE)
            area.setTop(title.bottom())
            font = theme.get_font(12, bold=True)
            if area.height() > theme.scale_pixels(_FIELD_HEIGHT) + 3 * line_height:
                painter.setFont(font)
                painter.setPen(theme.get_colour("text"))
                flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area, flags, self._parts_text.replace(", ", "\n"))
            else:
                area.setHeight(line_height)
                draw_text(
                    painter, area.adjusted(3, 0, -3, 0), self._parts_text, "text", font, CENTRE
                )


class VehicleDiagram(QWidget):
    location_clicked = Signal(Location)
    armor_changed = Signal(str, Armor)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Vehicle from above")
        self._shape: tuple[BodyKind, tuple[str, ...]] = BodyKind.CAR, ()
        self._has_metal = False
        self.buttons = {location: FaceButton(location, self) for location in _CELLS}
        for location, button in self.buttons.items():
            button.clicked.connect(lambda _=False, at=location: self.location_clicked.emit(at))
        self.armor_fields = {
            face: (
                NumberField(f"{face.capitalize()} armor", MAX_DP, self),
                NumberField(f"{face.capitalize()} metal armor", MAX_DP, self),
            )
            for face in FACES
        }
        for face, fields in self.armor_fields.items():
            fields[1].setPrefix("M ")
            for field in fields:
                field.setProperty("role", "cell")
                field.valueChanged.connect(lambda _, face=face: self._emit_armor(face))

    def minimumSizeHint(self) -> QSize:
        return QSize(theme.scale_pixels(290), theme.scale_pixels(340))

    def show_unit(self, catalog: Catalog, unit: VehicleDesign, has_metal: bool) -> None:
        body = catalog.bodies[unit.body_id]
        for location, button in self.buttons.items():
            parts = (
                catalog.get_part_entry(p.catalog_id) for p in unit.parts if p.location is location
            )
            names = [_get_short_name(entry) for entry in parts]
            button.show_parts(names)
            armor = unit.armor.get(location, Armor())
            # A location that the body lacks stays visible while it is in use, so it can be cleared.
            is_available = body.kind is not BodyKind.CYCLE or location in FACES[:2]
            if location is Location.TURRET:
                is_available = body.turret_size > 0
            button.setVisible(is_visible := is_available or bool(names or armor.points))
            if location in self.armor_fields:
                plastic_field, metal_field = self.armor_fields[location]
                plastic_field.show_value(armor.plastic)
                plastic_field.setVisible(is_visible)
                metal_field.show_value(armor.metal)
                metal_field.setVisible(is_visible and has_metal)
        if (shape := (body.kind, tuple(unit.tires))) != self._shape or has_metal != self._has_metal:
            self._shape, self._has_metal = shape, has_metal
            self._arrange_children()
            self.update()

    def focus_armor(self) -> None:
        self.armor_fields[FACES[0]][0].setFocus(Qt.FocusReason.TabFocusReason)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_children()

    def paintEvent(self, event: QPaintEvent) -> None:
        kind, wheels = self._shape
        hull, is_cycle = (
            self._get_cell_rect(1, 0).united(self._get_cell_rect(1, 4)),
            kind is BodyKind.CYCLE,
        )
        margin = hull.width() * (-0.22 if is_cycle else 0.2)
        hull.adjust(-margin, hull.height() * 0.07, margin, -hull.height() * 0.07)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.get_colour("faint"), 1.5))
            painter.setBrush(theme.get_colour("raised"))
            radius = hull.width() / (4 if kind is BodyKind.CAR else 2)
            painter.drawRoundedRect(hull, radius, radius * 0.8)
            for wheel in wheels:
                draw_box(painter, self._get_wheel_rect(hull, wheel), "faint", radius=5)
            if is_cycle:
                bar = QRectF(0, 0, hull.width() * 2, 8)
                bar.moveCenter(QPointF(hull.center().x(), hull.top() + hull.height() * 0.33))
                draw_box(painter, bar, "faint")

    def _get_wheel_rect(self, hull: QRectF, wheel: str) -> QRectF:
        words = wheel.split()
        x = hull.left() if "left" in words else hull.right()
        y = 0.16 if "front" in words else 0.84
        if words[-1].isdecimal():
            x += theme.scale_pixels(-18 if "left" in words else 18)
        elif wheel in FACES[:2]:
            x, y = hull.center().x(), 0.2 if wheel == FACES[0] else 0.8
        rect = QRectF(0, 0, theme.scale_pixels(16), hull.height() * 0.16)
        rect.moveCenter(QPointF(x, hull.top() + hull.height() * y))
        if self._has_lone_wheel(wheel):
            rect.moveTop(0 if wheel == Location.FRONT else self.height() - rect.height())
        return rect

    def _has_lone_wheel(self, face: str) -> bool:
        """Return whether the vehicle is a trike whose single wheel is at face."""
        kind, wheels = self._shape
        return kind is BodyKind.TRIKE and face in FACES[:2] and face in wheels

    def _get_cell_rect(self, column: int, row: int) -> QRectF:
        top, bottom = (
            theme.scale_pixels(_LONE_WHEEL_MARGIN) * self._has_lone_wheel(f) for f in FACES[:2]
        )
        width = min(self.width(), theme.scale_pixels(400))
        height = (self.height() - top - bottom) / 5
        edges = [(self.width() - width) / 2 + width * share for share in (0, 0.3, 0.7, 1)]
        rect = QRectF(edges[column], top + row * height, edges[column + 1] - edges[column], height)
        overhang = 0 if column == 1 else height * 0.48
        return rect.adjusted(2, 2 - overhang, -2, overhang - 2)

    def _arrange_children(self) -> None:
        height = theme.scale_pixels(_FIELD_HEIGHT)
        for location, cell in _CELLS.items():
            rect = self._get_cell_rect(*cell).toRect()
            self.buttons[location].setGeometry(rect)
            fields = self.armor_fields.get(location, ())[: 1 + self._has_metal]
            columns, rows = (len(fields), 1) if cell[0] == 1 else (1, len(fields))
            width = min((rect.width() - 8) // max(columns, 1), theme.scale_pixels(52))
            left, top = (
                rect.center().x() + 1 - width * columns // 2,
                rect.bottom() - 4 - height * rows,
            )
            for index, field in enumerate(fields):
                row, column = divmod(index, columns)
                field.setGeometry(left + column * width, top + row * height, width, height)

    def _emit_armor(self, face: str) -> None:
        self.armor_changed.emit(face, Armor(*(field.value() for field in self.armor_fields[face])))
