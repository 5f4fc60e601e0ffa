"""The time-distance diagram of a stage, and the strip of road sections in a fight."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.times import MINUTE
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, RIGHT, draw_plate, draw_text

_SAMPLES = [n / 24 for n in range(25)]
_MINUTE_TICKS = (1, 2, 5, 10, 20, 30, 60, 120, 240, 480, 960)


class TimeDistanceDiagram(QWidget):
    """A non-interactive plot of each car's gap to the leading pace against distance.

    The time axis has a square-root scale. On a linear scale, one car that lost an hour would
    flatten every overtake.
    """

    def __init__(self) -> None:
        super().__init__()
        self._render_key: object = None
        self._result: StageResult | None = None
        self._entrant_infos: Mapping[int, EntrantInfo] = {}
        self._highlighted_cars: Sequence[int] = ()
        self.setAccessibleName("Time-distance diagram")
        self.setMinimumWidth(theme.scale_pixels(200))

    def show_stage(
        self,
        result: StageResult,
        entrant_infos: Mapping[int, EntrantInfo],
        highlighted_cars: Sequence[int],
    ) -> None:
        render_key = (
            result.starts,
            result.projected,
            result.conditions,
            entrant_infos,
            highlighted_cars,
        )
        if render_key != self._render_key:
            self._render_key, self._result, self._entrant_infos, self._highlighted_cars = (
                render_key,
                result,
                entrant_infos,
                highlighted_cars,
            )
            overtakes = (
                f"{entrant_infos[p.behind].name} catches {entrant_infos[p.ahead].name}"
                for p in result.passes
            )
            self.setAccessibleDescription("; ".join(overtakes))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        result = self._result
        if result is None or not result.projected or result.conditions is None:
            return
        min_start, min_total = (
            min(result.starts[c] for c in result.projected),
            min(result.projected.values()),
        )
        gaps = {
            c: (result.starts[c] - min_start, total - min_total)
            for c, total in result.projected.items()
        }
        max_gap = max(max(max(endpoints) for endpoints in gaps.values()), MINUTE)
        plot = QRectF(self.rect()).adjusted(
            theme.scale_pixels(46), 10, -theme.scale_pixels(38), -theme.scale_pixels(26)
        )

        def compute_y(gap: float) -> float:
            smoothing = max_gap / 30  # Limits the slope of the square root near zero.
            scaled_gap = math.sqrt(gap + smoothing) - math.sqrt(smoothing)
            return plot.top() + plot.height() * scaled_gap / (
                math.sqrt(max_gap + smoothing) - math.sqrt(smoothing)
            )

        def compute_point(car: int, fraction: float) -> QPointF:
            start, end = gaps[car]
            return QPointF(
                plot.left() + plot.width() * fraction, compute_y(start + (end - start) * fraction)
            )

        with QPainter(self) as painter:
            ticks = {m: compute_y(m * MINUTE) for m in (0, *_MINUTE_TICKS) if m * MINUTE <= max_gap}
            self._paint_axes(painter, plot, ticks, result.conditions.miles)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for car in sorted(gaps, key=lambda car: car in self._highlighted_cars):
                is_highlighted = car in self._highlighted_cars
                painter.setOpacity(1 if is_highlighted or not self._highlighted_cars else 0.45)
                painter.setPen(
                    QPen(
                        theme.get_colour(self._entrant_infos[car].colour),
                        2.4 if is_highlighted else 1.2,
                    )
                )
                painter.drawPolyline(
                    QPolygonF([compute_point(car, fraction) for fraction in _SAMPLES])
                )
            painter.setOpacity(1)
            painter.setBrush(theme.get_colour("panel"))
            for meeting in result.passes:
                is_highlighted = (
                    meeting.ahead in self._highlighted_cars
                    and meeting.behind in self._highlighted_cars
                )
                painter.setPen(QPen(theme.get_colour("text" if is_highlighted else "muted"), 1.6))
                painter.drawEllipse(compute_point(meeting.ahead, meeting.fraction), 3.6, 3.6)
            self._paint_plates(painter, plot, {car: compute_point(car, 1).y() for car in gaps})

    def _paint_axes(
        self, painter: QPainter, plot: QRectF, ticks: Mapping[int, float], miles: float
    ) -> None:
        font, last_y = theme.get_font(10), -100.0
        for minutes, y in ticks.items():
            if y - last_y >= theme.scale_pixels(22):
                last_y = y
                painter.setPen(theme.get_colour("line"))
                painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
                text = f"+{minutes // 60} h" if minutes >= 60 else f"+{minutes} min"
                area = QRectF(0, y - 8, plot.left() - 5, 16)
                draw_text(painter, area, text if minutes else "Lead", "muted", font, RIGHT)
        for fraction in (0, 0.25, 0.5, 0.75, 1):
            area = QRectF(plot.left() + plot.width() * fraction - 30, plot.bottom() + 9, 60, 16)
            text = f"{miles * fraction:g}" + (" mi" if fraction == 1 else "")
            draw_text(painter, area, text, "muted", font, CENTRE)

    def _paint_plates(self, painter: QPainter, plot: QRectF, end_ys: dict[int, float]) -> None:
        height = theme.scale_pixels(15)
        max_plates = int(plot.height() // (height + 1)) + 1
        labeled_cars = sorted(
            sorted(end_ys, key=lambda c: c not in self._highlighted_cars)[:max_plates],
            key=lambda c: end_ys[c],
        )
        y = -100.0
        for index, car in enumerate(labeled_cars):
            max_y = plot.bottom() - (len(labeled_cars) - 1 - index) * (height + 1)
            y = min(max(end_ys[car], y + height + 1), max_y)
            area = QRectF(plot.right() + 6, y - height / 2, theme.scale_pixels(26), height)
            draw_plate(
                painter, area, self._entrant_infos[car].number, self._entrant_infos[car].colour
            )


class RoadStrip(QWidget):
    """A non-interactive picture of a fight's latest road sections."""

    def __init__(self) -> None:
        super().__init__()
        self._road: Sequence[bool] = ()
        self.setAccessibleName("Road sections")
        self.setFixedHeight(theme.scale_pixels(26))
        self.setMinimumWidth(theme.scale_pixels(80))

    def show_road(self, road: Sequence[bool]) -> None:
        """Display road, in which True is a curve and False is a straight."""
        if road != self._road:
            self._road = road
            description = ", ".join("curve" if curve else "straight" for curve in road)
            self.setToolTip(description)
            self.setAccessibleDescription(description)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width, centre_y = theme.scale_pixels(30), self.height() * 0.62
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, curve in enumerate(self._road[-max(self.width() // width, 1) :]):
                left, right = index * width + 3, (index + 1) * width - 1
                path = QPainterPath(QPointF(left, centre_y))
                path.quadTo(
                    (left + right) / 2, -centre_y * 0.3 if curve else centre_y, right, centre_y
                )
                road_pen = QPen(
                    theme.get_colour("faint"), theme.scale_pixels(10), c=Qt.PenCapStyle.FlatCap
                )
                painter.strokePath(path, road_pen)
                line_pen = QPen(
                    theme.get_colour("accent" if curve else "panel"), 1.2, Qt.PenStyle.DashLine
                )
                painter.strokePath(path, line_pen)
