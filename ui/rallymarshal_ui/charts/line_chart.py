"""The line chart widget, which draws any `Chart`."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QPen, QPixmap

from rallymarshal.core import axes
from rallymarshal.core.chart_layout import (
    Line,
    PlacedMarker,
    place_markers,
    separate_lines,
    spread_positions,
)
from rallymarshal.core.charts import Chart, MarkerType, Series, get_team_number
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import RIGHT, draw_box, draw_plate, draw_text

_MAX_LABELLED_SERIES = 12
_MAX_DOTTED_STEPS = 24
"""With more steps than this, a dot on every point would obscure the lines."""
_MARKER_SIZE = 1.3
"""As a multiple of the text size."""
_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)
_SYMBOLS = {MarkerType.WIN: "star", MarkerType.WRECK: "x", MarkerType.DEATH: "+"}


class LineChart(pg.PlotWidget):  # type: ignore[misc]
    """Labels the top-ranked and highlighted series on the right, and draws the others in grey."""

    team_selected = Signal(str)
    """Emitted with the clicked series' team number, or with "" to clear the highlight."""

    def __init__(
        self, text_size: int, *, show_title: bool = False, is_unscaled: bool = False
    ) -> None:
        """If is_unscaled is true, text_size ignores the user's zoom setting."""
        self.chart: Chart | None = None
        self.labelled_series: list[Series] = []
        self.hovered: tuple[Series, int] | None = None
        """The series and step index under the mouse pointer."""
        self.draw_count = 0
        self._text_size, self._show_title, self._is_unscaled = text_size, show_title, is_unscaled
        self._highlighted_team = ""
        self._show_values = False
        self.markers: list[PlacedMarker] = []
        """The displayed markers, whose series_index refers to labelled_series."""
        self._lines: list[Line] = []
        """The line of each of labelled_series, in pixels from the top of the plot."""
        self._scale_y: Callable[[float], float] = float
        self._curves: list[pg.PlotCurveItem] = []
        """Reused by every update, since adding or removing an item costs about 1 ms."""
        self._style_state: object = None
        self._drawn_state: object = None
        self._legend: list[tuple[QRectF, Series]] = []
        super().__init__(enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # Every change updates the viewport itself. The scene would request a second paint.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.disableAutoRange()
        self.plotItem.invertY(True)

    @property
    def _em(self) -> int:
        return self._text_size if self._is_unscaled else theme.scale_pixels(self._text_size)

    def _get_font(self, bold: bool = False) -> QFont:
        return theme.get_pixel_font(self._em, bold)

    def show_chart(self, chart: Chart, highlighted_team: str = "") -> None:
        """Display chart. Nothing is redrawn if it and highlighted_team are unchanged."""
        self.chart = chart
        has_team = any(
            get_team_number(series.number) == highlighted_team for series in chart.series
        )
        self._highlighted_team = highlighted_team if has_team else ""
        self.setAccessibleName(chart.title)
        if self.isVisible():
            self._draw_chart()

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self._draw_chart()

    def resizeEvent(self, event: QEvent | None) -> None:
        super().resizeEvent(event)
        if event and self.isVisible():
            self._draw_chart()

    def _draw_chart(self) -> None:
        chart = self.chart
        state = (chart, self._highlighted_team, self.size(), theme.name, self._em)
        if chart is None or state == self._drawn_state:
            return
        self._drawn_state, self.hovered = state, None
        self.draw_count += 1
        if self._style_state != (theme.name, self._em):
            self._style_state = theme.name, self._em
            self._apply_style()
        ranked_series = chart.get_ranked_series()
        max_labels = max(
            min(int((self.height() - self._em * 3) / (self._em * 1.4)), _MAX_LABELLED_SERIES), 1
        )
        labelled_ids = {
            id(s)
            for s in sorted(ranked_series, key=lambda s: not self._is_highlighted(s))[:max_labels]
        }
        self.labelled_series = [series for series in ranked_series if id(series) in labelled_ids]
        self._draw_axes(chart, ranked_series)
        self._draw_lines(chart, [s for s in ranked_series if id(s) not in labelled_ids])
        self._place_markers(chart)
        self.viewport().update()

    def _is_highlighted(self, series: Series) -> bool:
        return self._highlighted_team in ("", get_team_number(series.number))

    def _apply_style(self) -> None:
        self.setBackground(theme.get_colour("panel"))
        for side in ("left", "bottom"):
            axis = self.plotItem.getAxis(side)
            axis.setStyle(
                tickFont=self._get_font(), tickTextOffset=self._em // 2, tickAlpha=255, tickLength=0
            )
            axis.setStyle(hideOverlappingLabels=False)
            axis.setPen(theme.get_colour("line"))
            axis.setTextPen(theme.get_colour("muted"))
            axis.setZValue(-1000)
        self.plotItem.getAxis("left").setGrid(255)
        self.plotItem.getAxis("bottom").setHeight(self._em * 1.8)

    def _draw_axes(self, chart: Chart, ranked_series: list[Series]) -> None:
        """Lay out the plot, whose y coordinates are then pixels that _scale_y computes."""
        em, plot = self._em, self.plotItem
        low, high = axes.compute_value_range(chart, ranked_series)
        ticks = axes.compute_value_ticks(chart, low, high, int(self.height() / (em * 3.2)))
        measure = QFontMetrics(self._get_font()).horizontalAdvance
        plot.getAxis("left").setWidth(max((measure(text) for _, text in ticks), default=0) + em)
        top_margin = em * (3.2 if self._show_title else 0.7)
        plot.layout.setContentsMargins(
            em / 2, top_margin, self._compute_legend_width(chart), em * 1.7
        )
        plot.layout.activate()
        height, last = max(plot.vb.height(), 1), len(chart.steps) - 1
        padding = min(max(height * 0.055, em * 1.3), height / 4)

        def scale_y(value: float) -> float:
            fraction = (value - low if chart.inverted else high - value) / (high - low)
            return float(padding + fraction * (height - 2 * padding))

        self._scale_y = scale_y
        x_padding = max(last * 0.025, 0.1)
        plot.setRange(xRange=(-x_padding, last + x_padding), yRange=(0, height), padding=0)
        plot.getAxis("left").setTicks([[(scale_y(value), text) for value, text in ticks]])
        label_width = em * max(5, max(map(len, chart.steps), default=0) * 1.6)
        step_ticks = axes.compute_step_ticks(chart, int(self.width() / label_width))
        plot.getAxis("bottom").setTicks([step_ticks])

    def _compute_legend_width(self, chart: Chart) -> float:
        """Return the legend width: numbers always, then names and last values if they fit."""
        em, measure = self._em, QFontMetrics(self._get_font(True)).horizontalAdvance
        names = (
            min(max((measure(s.name) for s in self.labelled_series), default=0), em * 10) + em * 4.8
        )
        values = (
            max(
                (measure(chart.format_value(s.last_value or 0)) for s in self.labelled_series),
                default=0,
            )
            + em
        )
        self._show_values = names + values <= self.width() * 0.34
        return names + values * self._show_values if names <= self.width() * 0.34 else em * 4.4

    def _draw_lines(self, chart: Chart, unlabelled: list[Series]) -> None:
        em, is_short = self._em, len(chart.steps) <= _MAX_DOTTED_STEPS
        series_list, height = self.labelled_series, self.plotItem.vb.height()
        usual_width = em / (6.5 if is_short else 9)
        gap = min(usual_width + 1, height / 6 / max(len(series_list), 1))
        self._lines = separate_lines(series_list, self._scale_y, gap, (2, height - 2))
        while len(self._curves) <= len(series_list):
            self._curves.append(pg.PlotCurveItem(connect="finite"))
            self.plotItem.addItem(self._curves[-1], ignoreBounds=True)
        for index, curve in enumerate(self._curves):
            curve.setVisible(index <= len(series_list))
        self._draw_unlabelled_series(unlabelled)
        colour_counts = Counter[str]()
        for index, series in sorted(enumerate(series_list), key=lambda pair: pair[1].number):
            dash = _DASHES[colour_counts[series.colour] % len(_DASHES) if is_short else 0]
            colour_counts[series.colour] += 1
            is_highlighted = self._is_highlighted(series)
            colour = _apply_alpha(theme.get_colour(series.colour), 255 if is_highlighted else 70)
            width = em / 4.5 if is_highlighted and self._highlighted_team else usual_width
            # Cosmetic pen widths are in device pixels.
            pen = pg.mkPen(colour, width=width * self.devicePixelRatio(), style=dash)
            curve = self._curves[index + 1]
            # None becomes NaN, which breaks the line.
            curve.setData(y=np.array(self._lines[index], dtype=float), pen=pen, antialias=True)
            curve.setZValue(len(series_list) * (1 + is_highlighted) - index)
            # A solid, thick line paints many times faster as separate segments.
            curve.setSegmentedLineMode(
                "on" if dash == _DASHES[0] and is_highlighted else "off" if is_short else "on"
            )

    def _draw_unlabelled_series(self, unlabelled: list[Series]) -> None:
        """Draw all unlabelled series as one curve item, since there may be hundreds."""
        self._curves[0].setVisible(bool(unlabelled))
        if unlabelled:
            points = np.array([(*series.points, None) for series in unlabelled], dtype=float)
            xs = np.tile(np.arange(points.shape[1]), len(unlabelled))
            offset = self._scale_y(0)
            ys = offset + points.ravel() * (self._scale_y(1) - offset)
            colour = _apply_alpha(theme.get_colour("faint"), 110)
            self._curves[0].setData(xs, ys, pen=pg.mkPen(colour, width=max(self._em // 12, 1)))

    def _place_markers(self, chart: Chart) -> None:
        markers = [
            (index, step, marker.kind)
            for index, series in enumerate(self.labelled_series)
            if self._is_highlighted(series)
            for step, marker in series.markers
        ]
        if len(chart.steps) > _MAX_DOTTED_STEPS and not self._highlighted_team:
            # A long chart shows markers only if they are few, or if one team is highlighted.
            counts = Counter(kind for *_, kind in markers)
            markers = [marker for marker in markers if counts[marker[2]] <= _MAX_DOTTED_STEPS]
        box, radius = self.plotItem.vb, self._em * _MARKER_SIZE / 2
        step_width = max(box.width(), 1) / len(chart.steps)
        bounds = (-radius / 2, box.height())
        self.markers = place_markers(markers, self._lines, radius, step_width, bounds)

    def _map_to_scene(self, step: int, y: float) -> QPointF:
        position: QPointF = self.plotItem.vb.mapViewToScene(QPointF(step, y))
        return position

    def map_point_to_scene(self, series: Series, step: int) -> QPointF:
        for other, line in zip(self.labelled_series, self._lines, strict=True):
            if other == series:
                return self._map_to_scene(step, line[step] or 0)
        return self._map_to_scene(step, self._scale_y(series.points[step] or 0))

    def _paint_points(self, painter: QPainter, chart: Chart) -> None:
        """Paint the dots and markers. A displaced marker has a stem that leads to its point."""
        em, origin = self._em, self._map_to_scene(0, 0)
        step_width = self._map_to_scene(1, 0).x() - origin.x()
        if len(chart.steps) <= _MAX_DOTTED_STEPS:
            for series, line in zip(self.labelled_series[::-1], self._lines[::-1], strict=True):
                if self._is_highlighted(series):
                    pen = QPen(theme.get_colour(series.colour), em / 2.8)
                    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
                    painter.setPen(pen)
                    for step, y in enumerate(line):
                        if y is not None:
                            painter.drawPoint(origin + QPointF(step * step_width, y))
        outline = pg.mkPen(theme.get_colour("panel"))
        for marker in self.markers:
            colour = theme.get_colour(self.labelled_series[marker.series_index].colour)
            point_y = self._lines[marker.series_index][marker.step] or 0
            painter.save()
            painter.translate(origin + QPointF(marker.step * step_width, marker.y))
            painter.setPen(QPen(colour, em / 12))
            painter.drawLine(QPointF(), QPointF(0, point_y - marker.y))
            pg.graphicsItems.ScatterPlotItem.drawSymbol(
                painter, _SYMBOLS[marker.kind], em * _MARKER_SIZE, outline, QBrush(colour)
            )
            painter.restore()

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        if self.chart is None or self._drawn_state is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        em = self._em
        if self._show_title:
            area = QRectF(em, em / 2, self.width() - 2 * em, em * 2.2)
            draw_text(painter, area, self.chart.title, font=theme.get_pixel_font(em * 3 // 2, True))
        self._paint_points(painter, self.chart)
        self._paint_legend(painter, self.chart)
        self._paint_marker_legend(painter, self.chart)
        if self.hovered:
            self._paint_tooltip(painter, *self.hovered)

    def _paint_legend(self, painter: QPainter, chart: Chart) -> None:
        em, box = self._em, self.plotItem.vb.sceneBoundingRect()
        pitch, left = em * 1.4, box.right() + em * 1.3
        ends = [box.top() + next(y for y in line[::-1] if y is not None) for line in self._lines]
        centres = spread_positions(ends, pitch, box.top() + pitch / 4, box.bottom() + em)
        self._legend = []
        for series, end_y, centre_y in zip(self.labelled_series, ends, centres, strict=True):
            if series.points[-1] is not None:
                end = QPointF(self._map_to_scene(len(chart.steps) - 1, 0).x(), end_y)
                painter.setPen(QPen(theme.get_colour(series.colour), em / 13))
                painter.drawLine(end, QPointF(left, centre_y))
            area = QRectF(left, centre_y - pitch / 2, self.width() - left - em / 2, pitch)
            self._legend.append((area, series))
            plate = QRectF(left, centre_y - em * 0.63, em * 2.3, em * 1.26)
            draw_plate(painter, plate, series.number, series.colour)
            label_rect = area.adjusted(em * 2.7, 0, 0, 0)
            if self._show_values:
                value = chart.format_value(series.last_value or 0)
                text_width = draw_text(painter, label_rect, value, "muted", self._get_font(), RIGHT)
                label_rect.adjust(0, 0, -text_width - em / 2, 0)
            if label_rect.width() > em / 2:
                is_highlighted = self._is_highlighted(series)
                draw_text(
                    painter,
                    label_rect,
                    series.name,
                    "text" if is_highlighted else "muted",
                    self._get_font(is_highlighted),
                )

    def _paint_marker_legend(self, painter: QPainter, chart: Chart) -> None:
        em = self._em
        area = QRectF(em, self.height() - em * 1.8, self.width() - em * 1.5, em * 1.5)
        area.adjust(
            draw_text(painter, area, chart.step_name, "muted", self._get_font()) + em, 0, 0, 0
        )
        for kind in (kind for kind in MarkerType if any(m.kind is kind for m in self.markers)):
            painter.save()
            painter.translate(area.left() + em, area.center().y())
            brush = pg.mkBrush(theme.get_colour("muted"))
            pg.graphicsItems.ScatterPlotItem.drawSymbol(
                painter, _SYMBOLS[kind], em, pg.mkPen(None), brush
            )
            painter.restore()
            area.adjust(em * 1.8, 0, 0, 0)
            area.adjust(draw_text(painter, area, kind, "muted", self._get_font()), 0, 0, 0)
        if unlabelled_count := sum(series.last_value is not None for series in chart.series) - len(
            self.labelled_series
        ):
            area.adjust(em, 0, 0, 0)
            draw_text(
                painter, area, f"{unlabelled_count} more in grey", "muted", self._get_font(), RIGHT
            )

    def get_hover_lines(self) -> list[str]:
        """Return the tooltip lines of the hovered point, or [] if there is none."""
        if self.chart is None or self.hovered is None:
            return []
        series, step = self.hovered
        value_text = self.chart.format_value(series.points[step] or 0)
        value = f"{self.chart.get_step_tooltip(step)}: {value_text}"
        marks = (
            mark.text or mark.kind.capitalize() for index, mark in series.markers if index == step
        )
        return [f"{series.number}  {series.name}", value, *marks]

    def _paint_tooltip(self, painter: QPainter, series: Series, step: int) -> None:
        em, lines, position = (
            self._em,
            self.get_hover_lines(),
            self.map_point_to_scene(series, step),
        )
        ring = QRectF(position.x() - em / 2, position.y() - em / 2, em, em)
        draw_box(painter, ring, series.colour, "text", em / 2)
        metrics = QFontMetrics(self._get_font(True))
        width = min(max(map(metrics.horizontalAdvance, lines)) + em * 1.5, self.width() - 4)
        tooltip_rect = QRectF(
            position.x() + em, position.y() + em, width, em * (1.4 * len(lines) + 0.8)
        )
        if tooltip_rect.right() > self.width():
            tooltip_rect.moveLeft(max(position.x() - em - width, 2))
        if tooltip_rect.bottom() > self.height():
            tooltip_rect.moveTop(max(position.y() - em - tooltip_rect.height(), 2))
        draw_box(painter, tooltip_rect, "raised", "line")
        for index, line in enumerate(lines):
            area = QRectF(
                tooltip_rect.left() + em * 0.6,
                tooltip_rect.top() + em * (0.4 + 1.4 * index),
                0,
                em * 1.4,
            )
            area.setRight(tooltip_rect.right() - em / 2)
            draw_text(painter, area, line, font=self._get_font(not index))

    def _find_nearest_point(self, position: QPointF) -> tuple[Series, int] | None:
        if self.chart is None:
            return None
        for area, series in self._legend:
            if area.contains(position):
                return series, max(index for index, y in enumerate(series.points) if y is not None)
        step = round(self.plotItem.vb.mapSceneToView(position).x())
        step = min(max(step, 0), len(self.chart.steps) - 1)
        lines = [
            s for s in (*self.labelled_series, *self.chart.series) if s.points[step] is not None
        ]
        distances = [
            abs(self.map_point_to_scene(series, step).y() - position.y()) for series in lines
        ]
        is_near = distances and min(distances) < self._em * 2
        return (lines[distances.index(min(distances))], step) if is_near else None

    def _set_hovered(self, hovered: tuple[Series, int] | None) -> None:
        if hovered != self.hovered:
            self.hovered = hovered
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._set_hovered(self._find_nearest_point(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hovered(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        nearest = self._find_nearest_point(event.position())
        team = get_team_number(nearest[0].number) if nearest else ""
        self.team_selected.emit("" if team == self._highlighted_team else team)


def _apply_alpha(colour: QColor, alpha: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), alpha)


def render_chart(
    chart: Chart,
    size: QSize,
    text_size: int,
    highlighted_team: str = "",
    *,
    show_title: bool = False,
) -> QPixmap:
    """Render chart offscreen to a pixmap, for the projector, a PNG file or a report."""
    view = LineChart(text_size, show_title=show_title, is_unscaled=True)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    view.resize(size)
    view.show_chart(chart, highlighted_team)
    view.show()
    pixmap: QPixmap = view.grab()
    view.hide()
    view.deleteLater()
    return pixmap
