import pytest

from rallymarshal.core import axes
from rallymarshal.core.chart_layout import place_markers, separate_lines, spread_positions
from rallymarshal.core.charts import Chart, MarkerType, Series
from rallymarshal.core.explanations import Unit


def create_series(*points):
    return Series("A", "1", "#ffffff", points)


@pytest.mark.parametrize(
    ("unit", "points", "expected"),
    [
        (Unit.MONEY, (100_000, 75_000), (0, 100_000)),
        (Unit.MONEY, (-500, -200), (-500, 0)),
        (Unit.TIME, (600, 900), (600, 900)),
    ],
)
def test_only_money_axis_includes_zero(unit, points, expected):
    chart = Chart(id="", title="", step_name="", steps=("1", "2"), series=(), unit=unit)
    assert axes.compute_value_range(chart, [create_series(*points)]) == expected


def test_positions_are_spread_around_their_centre_within_bounds():
    assert spread_positions([50, 50, 0, 50, 0, 99], 4, 0, 100) == [46, 50, 0, 54, 4, 99]


def test_coinciding_lines_run_side_by_side():
    series_list = [create_series(10, 10, 40), create_series(10, None, 80)]
    assert separate_lines(series_list, float, 4, (0, 100)) == [[8, 10, 40], [12, None, 80]]


def test_marker_moves_clear_of_other_lines_and_markers():
    lines = [[48, 48, 10], [52, 52, 90]]
    markers = [(0, 0, MarkerType.WIN), (0, 0, MarkerType.DEATH), (1, 2, MarkerType.WRECK)]
    placed = place_markers(markers, lines, 6, 100, (0, 100))
    assert [(marker.step, marker.y) for marker in placed] == [(0, 45), (0, 58), (2, 90)]
