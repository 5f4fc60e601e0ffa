"""Renders a Chart in the subset of SVG that both browsers and Qt support."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

from rallymarshal.core import axes
from rallymarshal.core.chart_layout import Line, place_markers, separate_lines, spread_positions
from rallymarshal.core.charts import Chart, MarkerType

WIDTH, HEIGHT = 700, 270

_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 520, 12, 226
_MAX_SERIES = 14
_LABEL_HEIGHT = 15
_LINE_GAP, _MARKER_RADIUS = 2.2, 6
_MAX_LABEL_LENGTH = 22
_MUTED_COLOUR = "#667085"
_FONT_ATTRIBUTES = 'font-family="Inter" font-size="11" font-weight="400"'
_DASHES = ("none", "6 3", "2 3")
_MARKERS = {
    MarkerType.WIN: ("won", "l5 5l-5 5l-5 -5z", 0),
    MarkerType.WRECK: ("wrecked", "m-4 1l8 8m0 -8l-8 8", 2),
    MarkerType.DEATH: ("a death", "v11m-4 -7.5h8", 2),
}


def render_svg(chart: Chart) -> str:
    series_list = chart.get_ranked_series()[:_MAX_SERIES]
    low, high = axes.compute_value_range(chart, series_list)

    def scale_x(step: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * step / max(len(chart.steps) - 1, 1), 1)

    def scale_y(value: float) -> float:
        fraction = (value - low) / (high - low)
        return round(_TOP + (_BOTTOM - _TOP) * (fraction if chart.inverted else 1 - fraction), 1)

    parts = []
    for value, name in axes.compute_value_ticks(chart, low, high, 7):
        parts.append(_render_path(f"M{_LEFT} {scale_y(value)}H{_RIGHT}", "#e2e6ec", 1))
        parts.append(_render_text(_LEFT - 8, scale_y(value) + 4, name, anchor="end"))
    for step, name in axes.compute_step_ticks(chart, 12):
        parts.append(_render_text(scale_x(int(step)), _BOTTOM + 18, name, anchor="middle"))
    lines = separate_lines(series_list, scale_y, _LINE_GAP, (_TOP - 6, _BOTTOM + 6))
    ends = [next(y for y in reversed(line) if y is not None) for line in lines]
    label_positions = [round(y, 1) for y in spread_positions(ends, _LABEL_HEIGHT, _TOP, _BOTTOM)]
    for index, (series, label_y) in enumerate(zip(series_list, label_positions, strict=True)):
        dash = _DASHES[
            sum(other.colour == series.colour for other in series_list[:index]) % len(_DASHES)
        ]
        for segment in _split_segments(lines[index]):
            path_data = "L".join(f"{scale_x(step)} {y:.1f}" for step, y in segment)
            parts.append(_render_path(f"M{path_data}", series.colour, 1.8, dash))
            centre = f'cx="{scale_x(segment[-1][0])}" cy="{segment[-1][1]:.1f}"'
            parts.append(f'<circle {centre} r="2.5" fill="{escape(series.colour)}"/>')
        if lines[index][-1] is not None:
            connector = f"M{_RIGHT} {ends[index]:.1f}L{_RIGHT + 10} {label_y}"
            parts.append(_render_path(connector, series.colour, 0.8))
        name = (
            series.name[: _MAX_LABEL_LENGTH - 1] + "…"
            if series.name[_MAX_LABEL_LENGTH:]
            else series.name
        )
        parts.append(_render_path(f"M{_RIGHT + 10} {label_y}h16", series.colour, 2.5, dash))
        parts.append(_render_text(_RIGHT + 31, label_y + 4, name, "#1b2130"))
    markers = [(i, step, m.kind) for i, s in enumerate(series_list) for step, m in s.markers]
    step_width = scale_x(1) - _LEFT
    for marker in place_markers(markers, lines, _MARKER_RADIUS, step_width, (5, _BOTTOM + 6)):
        x, colour = scale_x(marker.step), series_list[marker.series_index].colour
        if (y := lines[marker.series_index][marker.step]) != marker.y:
            parts.append(_render_path(f"M{x} {y:.1f}V{marker.y:.1f}", colour, 0.8))
        parts.append(_render_marker(marker.kind, x, marker.y, colour))
    omitted_count = len(chart.get_ranked_series()) - len(series_list)
    caption = chart.step_name + (f" · top {len(series_list)} shown" if omitted_count else "")
    parts.append(_render_text(_LEFT, HEIGHT - 6, caption))
    used_types = {marker.kind for series in series_list for _, marker in series.markers}
    for index, marker_type in enumerate(
        marker_type for marker_type in MarkerType if marker_type in used_types
    ):
        parts.append(_render_marker(marker_type, 300 + index * 76, HEIGHT - 10, _MUTED_COLOUR))
        parts.append(_render_text(310 + index * 76, HEIGHT - 6, _MARKERS[marker_type][0]))
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img">{"".join(parts)}</svg>'


def _split_segments(line: Line) -> Iterator[list[tuple[int, float]]]:
    for _, segment in groupby(enumerate(line), lambda pair: pair[1] is None):
        if points := [(step, point) for step, point in segment if point is not None]:
            yield points


def _render_path(
    path_data: str, colour: str, width: float, dash: str = "none", fill: str = "none"
) -> str:
    stroke = f'stroke="{escape(colour)}" stroke-width="{width}" stroke-dasharray="{dash}"'
    return f'<path d="{path_data}" fill="{escape(fill)}" {stroke} stroke-linejoin="round"/>'


def _render_marker(marker_type: MarkerType, x: float, y: float, colour: str) -> str:
    _, shape, width = _MARKERS[marker_type]
    return _render_path(
        f"M{x} {y - 5:.1f}{shape}", colour, width or 1, fill="none" if width else colour
    )


def _render_text(
    x: float, y: float, text: str, colour: str = _MUTED_COLOUR, anchor: str = "start"
) -> str:
    printable = "".join(c for c in text if c >= " " and c not in "\ufffe\uffff")
    style = f'{_FONT_ATTRIBUTES} fill="{colour}" text-anchor="{anchor}"'
    return f'<text x="{x}" y="{y:.1f}" {style}>{escape(printable)}</text>'
