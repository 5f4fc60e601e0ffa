"""Positions a chart's lines and markers so that each can be traced to its own series.

Coordinates are pixels, and y increases downward.
"""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from rallymarshal.core.charts import MarkerType, Series

type Line = Sequence[float | None]
"""The y coordinate of a series at each step. None is a gap."""


class PlacedMarker(Struct, frozen=True):
    series_index: int
    step: int
    kind: MarkerType
    y: float


def spread_positions(
    targets: Sequence[float], gap: float, top: float, bottom: float
) -> list[float]:
    """Return positions near targets that are gap apart and within bounds. Ties keep their order."""
    order = sorted(range(len(targets)), key=targets.__getitem__)
    clusters: list[tuple[float, int]] = []  # The centre and size of each run of adjacent positions.

    def get_start(centre: float, size: int) -> float:
        span = gap * (size - 1)
        return max(min(centre - span / 2, bottom - span), top)

    for index in order:
        centre, size = targets[index], 1
        while clusters and get_start(*clusters[-1]) + gap * clusters[-1][1] > get_start(
            centre, size
        ):
            other_centre, other_size = clusters.pop()
            centre = (centre * size + other_centre * other_size) / (size + other_size)
            size += other_size
        clusters.append((centre, size))
    spread = (get_start(centre, size) + gap * n for centre, size in clusters for n in range(size))
    positions = dict(zip(order, spread, strict=True))
    return [positions[index] for index in range(len(targets))]


def separate_lines(
    series_list: Sequence[Series],
    scale_y: Callable[[float], float],
    gap: float,
    bounds: tuple[float, float],
) -> list[Line]:
    """Return a line for each series. Lines that would coincide run side by side, gap apart."""
    lines = [[None if p is None else scale_y(p) for p in series.points] for series in series_list]
    for step, column in enumerate(list(zip(*lines, strict=True))):
        targets = {index: y for index, y in enumerate(column) if y is not None}
        positions = spread_positions(list(targets.values()), gap, *bounds)
        for index, y in zip(targets, positions, strict=True):
            lines[index][step] = y
    return list(lines)


def place_markers(
    markers: Sequence[tuple[int, int, MarkerType]],
    lines: Sequence[Line],
    radius: float,
    step_width: float,
    bounds: tuple[float, float],
) -> list[PlacedMarker]:
    """Put each (series index, step, kind) on its point, or as near as is clear of other lines.

    A marker with no clear position within bounds is omitted, as is one in a gap of its line.
    """
    placed: dict[int, list[PlacedMarker]] = {}
    fraction = min(radius / step_width, 1)
    for series_index, step, kind in markers:
        if (target := lines[series_index][step]) is None:
            continue
        neighbours = placed.setdefault(step, [])
        occupied = [(other.y - radius, other.y + radius) for other in neighbours]
        for index, line in enumerate(lines):
            if index != series_index:
                occupied += _iter_line_extent(line, step, fraction)
        candidates = [target]
        for low, high in occupied:
            candidates += [low - radius - 1, high + radius + 1]
        for _, y in sorted((abs(y - target), y) for y in candidates):
            is_clear = all(y + radius <= low or y - radius >= high for low, high in occupied)
            if is_clear and bounds[0] <= y <= bounds[1]:
                neighbours.append(PlacedMarker(series_index, step, kind, y))
                break
    return [marker for neighbours in placed.values() for marker in neighbours]


def _iter_line_extent(line: Line, step: int, fraction: float) -> Iterator[tuple[float, float]]:
    """Yield the range of y that line covers within fraction of a step on both sides of step."""
    if (y := line[step]) is not None:
        adjacent = (other for other in line[max(step - 1, 0) : step + 2] if other is not None)
        ys = [y + (other - y) * fraction for other in adjacent]
        yield min(ys), max(ys)
