"""Chart axis ticks at round times, integer positions and integer stages."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

from rallymarshal.core.charts import Chart, Series
from rallymarshal.core.explanations import Unit
from rallymarshal.core.times import HOUR, MINUTE, SECOND

Ticks = list[tuple[float, str]]


def _iter_tick_intervals(unit: Unit) -> Iterator[int]:
    base = 1
    if unit is Unit.TIME:
        yield from (n * time_unit for time_unit in (SECOND, MINUTE) for n in (1, 2, 5, 10, 15, 30))
        base = HOUR
    yield from (base * n * 10**power for power in count() for n in (1, 2, 5))


def _choose_tick_interval(unit: Unit, span: float, max_ticks: int) -> int:
    return next(
        interval for interval in _iter_tick_intervals(unit) if span / interval <= max(max_ticks, 1)
    )


def compute_value_range(chart: Chart, series_list: Sequence[Series]) -> tuple[float, float]:
    """Return the distinct lowest and highest values of the axis. A money axis includes 0."""
    values = [point for series in series_list for point in series.points if point is not None]
    values += [0] if chart.unit is Unit.MONEY else []
    low, high = min(values, default=0), max(values, default=0)
    return low, high + (high == low)


def compute_value_ticks(chart: Chart, low: float, high: float, max_ticks: int) -> Ticks:
    interval = _choose_tick_interval(chart.unit, high - low, max_ticks)
    values = [
        n * interval for n in range(math.ceil(low / interval), math.floor(high / interval) + 1)
    ]
    if chart.inverted and low == 1 and interval > 1:
        values = [1, *(value for value in values if value > 2)]  # Position 1 always has a tick.
    return [(value, chart.format_value(value).removesuffix(".0")) for value in values]


def compute_step_ticks(chart: Chart, max_ticks: int) -> Ticks:
    interval = _choose_tick_interval(Unit.NUMBER, len(chart.steps), max_ticks)
    return [
        (index, name)
        for index, name in enumerate(chart.steps)
        if not (int(name) if name.isdigit() else index) % interval
    ]
