"""The chart widgets of the referee window."""

import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from rallymarshal.core import axes
from rallymarshal.core.charts import Chart, Series
from rallymarshal.core.explanations import Unit
from rallymarshal_ui.charts.line_chart import LineChart
from rallymarshal_ui.projector.control import Projector
from support.rallies import RallyDriver
from support.window_driver import get_table_texts, process_paint_events


@pytest.fixture
def rally(driver, campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=60, B1=80, C1=90)
    rally.close_stage()
    driver.window.set_campaign(campaign)
    return rally


def open_charts_page(driver):
    driver.window.show_page("charts")
    driver.press_keys("Esc")
    return driver.window.workspace.pages["charts"]


def build_chart(points, **options):
    series = tuple(Series(f"Car {n}", str(n), "#3e9bff", p) for n, p in enumerate(points, 1))
    steps = tuple(str(n + 1) for n in range(len(points[0])))
    return Chart(id="test", title="Test", step_name="Stage", steps=steps, series=series, **options)


def test_axis_ticks_are_round_times_and_integer_positions():
    times = axes.compute_value_ticks(build_chart([(0,)], unit=Unit.TIME), 0, 40_000, 5)
    assert [text for _, text in times] == ["0:00", "15:00", "30:00", "45:00", "1:00:00"]
    positions = axes.compute_value_ticks(build_chart([(1,)], inverted=True), 1, 100, 5)
    assert [text for _, text in positions] == ["1", "20", "40", "60", "80", "100"]


def test_chart_dock_redraws_on_stage_close_but_not_on_input(driver, rally):
    dock = driver.race_window.docks["charts"]
    dock.raise_()
    driver.press_keys("Esc")
    view = dock.panel.chooser.view
    draw_count = view.draw_count
    rally.play_until_fights(A1=60, B1=80, C1=90)
    assert view.draw_count == draw_count > 0
    rally.close_stage()
    assert (view.draw_count, view.chart.steps) == (draw_count + 1, ("1", "2"))


def test_hover_shows_value_and_click_highlights_team_in_all_views(driver, rally):
    projector = Projector.get_instance(driver.session)
    projector.set_animated(False)
    driver.press_keys("F5", "Shift+F4")
    projector.pin_scene("Standings")
    standings_table = driver.race_window.docks["standings"].panel.table
    baseline_images = standings_table.grab().toImage(), projector.window.grab().toImage()

    view = open_charts_page(driver).chooser.view
    position = view.map_point_to_scene(view.chart.series[1], 0).toPoint() + QPoint(2, 2)
    # The QWidget overload moves the global pointer, which could hit another test's window.
    QTest.mouseMove(driver.window.windowHandle(), view.viewport().mapTo(driver.window, position))
    assert view.get_hover_lines() == ["2  B1", "Stage 1: 5:00.0"]
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=position)
    assert driver.session.highlighted_team == "2"
    assert standings_table.grab().toImage() != baseline_images[0]
    assert projector.window.grab().toImage() != baseline_images[1]
    driver.press_keys("Esc")
    assert projector.window.grab().toImage() == baseline_images[1]


def test_privacy_mode_hides_ledger_charts(driver, rally):
    page = open_charts_page(driver)
    assert ["Cash"] in get_table_texts(page.chart_list)
    driver.session.set_privacy_mode(True)
    assert ["Cash"] not in get_table_texts(page.chart_list)
    assert ["Debt"] not in get_table_texts(page.chart_list)


def test_save_png_writes_image_and_reports_invalid_paths(driver, rally, tmp_path):
    chooser = open_charts_page(driver).chooser
    chooser.save_png(str(tmp_path / "gap.png"))
    assert QImage(str(tmp_path / "gap.png")).size() == QSize(1920, 1080)
    chooser.save_png(str(tmp_path / "nowhere" / "gap.png"))
    assert "can't be written" in driver.message
    chooser.save_png(str(rally.campaign.file.path))
    assert "isn't" in driver.message


def test_large_chart_labels_leading_and_highlighted_series(window, qtbot):
    view = LineChart(12)
    qtbot.addWidget(view)
    view.resize(900, 500)
    view.show_chart(build_chart([(n, n) for n in range(1, 101)], inverted=True), "77")
    view.show()
    assert [series.number for series in view.labelled_series] == [*map(str, range(1, 12)), "77"]


def test_changed_chart_is_painted_once_and_completely(window, qtbot):
    class CountingChart(LineChart):
        paint_count = 0

        def paintEvent(self, event):
            self.paint_count += 1
            super().paintEvent(event)

    view = CountingChart(12)
    qtbot.addWidget(view)
    view.resize(600, 400)
    view.show_chart(build_chart([(1, 2), (2, 1)]))
    view.show()
    process_paint_events()
    view.paint_count = 0
    view.show_chart(build_chart([(1, 2, 90_000), (2, 1, 400)]))
    process_paint_events()
    assert view.paint_count == 1
    displayed = view.screen().grabWindow(view.winId()).toImage()
    assert displayed == view.grab().toImage().convertToFormat(displayed.format())


def test_closing_a_stage_updates_total_time_in_place(driver, rally):
    page = open_charts_page(driver)
    page.chooser.select_chart("total-time")
    view = page.chooser.view
    items = list(view.plotItem.items)
    first_time = view.chart.series[0].points[0]
    rally.play_until_fights(A1=60, B1=80, C1=90)
    stage_time = rally.result.times[1].total
    rally.close_stage()
    assert view.chart.series[0].points == (first_time, first_time + stage_time)
    assert view.plotItem.items == items
