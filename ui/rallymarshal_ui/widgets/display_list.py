"""A retained list of draw commands, so that only the regions that changed are repainted."""

from collections import defaultdict
from collections.abc import Callable
from typing import Concatenate, NamedTuple, cast

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QRegion, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from rallymarshal_ui.theme import painting, theme

Rect = tuple[float, float, float, float]

_DIRTY_MARGIN = 12
"""How far a command may paint outside its area, as for the outline of a die."""
_MAX_DIRTY_RECTS = 60
"""Above this count, clipping costs more than a full repaint."""


class DrawCommand(NamedTuple):
    paint: Callable[..., object]
    area: Rect
    opacity: float
    clip: Rect | None


class DisplayList:
    def __init__(self, transform: QTransform | None = None) -> None:
        self.transform = transform or QTransform()
        self.opacity = 1.0
        self.clip: QRectF | None = None
        """opacity and clip apply to the commands that are added afterwards."""
        self._commands: list[tuple[DrawCommand, tuple[object, ...], dict[str, object]]] = []
        self._theme = theme.name

    def add_command[**P](
        self,
        paint: Callable[Concatenate[QPainter, QRectF, P], object],
        area: QRectF,
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> None:
        """Append a call of paint, which must stay within area and depend only on its arguments."""
        clip = None if self.clip is None else _to_rect_tuple(self.clip)
        self._commands.append(
            (DrawCommand(paint, _to_rect_tuple(area), self.opacity, clip), args, kwargs)
        )

    def add_text(
        self,
        area: QRectF,
        text: str,
        tone: str = "text",
        font: QFont | None = None,
        align: Qt.AlignmentFlag = painting.LEFT,
    ) -> float:
        """Append the equivalent of `painting.draw_text`, and return the width of text."""
        if not text:
            return 0
        font = font or theme.get_font()
        static_text, text_rect = painting.layout_text(area, text, font, align)
        self.add_command(painting.draw_static_text, text_rect, static_text, tone, font)
        return text_rect.width()

    def add_box(self, area: QRectF, fill: str = "", outline: str = "", radius: float = 4) -> None:
        self.add_command(painting.draw_box, area, fill, outline, radius)

    def add_fill(self, area: QRectF, tone: str) -> None:
        self.add_command(_fill_rect, area, tone)

    def add_plate(self, area: QRectF, number: str, colour: str) -> None:
        self.add_command(painting.draw_plate, area, number, colour)

    def paint_commands(self, painter: QPainter, dirty_region: QRegion | None = None) -> None:
        painter.save()
        painter.setTransform(self.transform, combine=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for command, args, kwargs in self._commands:
            if dirty_region is None or dirty_region.intersects(
                self._get_bounding_rect(command.area)
            ):
                if command.clip:
                    painter.save()
                    painter.setClipRect(QRectF(*command.clip), Qt.ClipOperation.IntersectClip)
                painter.setOpacity(command.opacity)
                command.paint(painter, QRectF(*command.area), *args, **kwargs)
                if command.clip:
                    painter.restore()
        painter.restore()

    def compute_dirty_region(self, previous: DisplayList) -> QRegion | None:
        """Return the pixel region that differs from previous, or None for a full repaint."""
        if (self._theme, self.transform) != (previous._theme, previous.transform):
            return None
        old_commands, new_commands = previous._group_by_command(), self._group_by_command()
        areas = {
            command.area
            for command in old_commands.keys() | new_commands.keys()
            if old_commands.get(command) != new_commands.get(command)
        }
        if len(areas) > _MAX_DIRTY_RECTS:
            return None
        region = QRegion()
        for area in areas:
            region += self._get_bounding_rect(area)
        return region

    def _group_by_command(self) -> dict[DrawCommand, list[object]]:
        groups = defaultdict[DrawCommand, list[object]](list)
        for command, *arguments in self._commands:
            groups[command].append(arguments)
        return groups

    def _get_bounding_rect(self, area: Rect) -> QRect:
        left, top, width, height = area
        padded_rect = QRectF(
            left - _DIRTY_MARGIN,
            top - _DIRTY_MARGIN,
            width + 2 * _DIRTY_MARGIN,
            height + 2 * _DIRTY_MARGIN,
        )
        return self.transform.mapRect(padded_rect).toAlignedRect()


class DisplayListView(QWidget):
    """Call `update_display_list` whenever the result of `build_display_list` may change."""

    _display_list: DisplayList | None = None

    def build_display_list(self) -> DisplayList:
        raise NotImplementedError

    def update_display_list(self) -> None:
        previous, self._display_list = self._display_list, None
        if previous and self.isVisible():
            self._display_list = self.build_display_list()
            if (dirty_region := self._display_list.compute_dirty_region(previous)) is not None:
                self.update(dirty_region)
                return
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._display_list = None

    def paintEvent(self, event: QPaintEvent) -> None:
        self._display_list = self._display_list or self.build_display_list()
        is_full_repaint = event.region() == QRegion(self.rect())
        with QPainter(self) as painter:
            self._display_list.paint_commands(painter, None if is_full_repaint else event.region())


def _to_rect_tuple(area: QRectF) -> Rect:
    return cast(Rect, area.getRect())


def _fill_rect(painter: QPainter, area: QRectF, tone: str) -> None:
    painter.fillRect(area, theme.get_colour(tone))
