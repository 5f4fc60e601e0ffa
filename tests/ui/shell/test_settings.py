import os
import sys

import pytest
from PySide6.QtCore import QByteArray

from rallymarshal.campaign.service import Campaign
from rallymarshal.core.directories import get_user_directories
from rallymarshal_ui.framework import settings
from rallymarshal_ui.shell.main_window import MainWindow
from support.launches import run_application
from support.rallies import RallyDriver
from support.window_driver import process_paint_events


def write_settings_file(content):
    directory = get_user_directories().user_config_path
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "settings.ini").write_bytes(content)


@pytest.mark.parametrize(
    ("key", "default"),
    [("text-scale", 1.0), ("animated", True), ("geometry", QByteArray())],
)
@pytest.mark.parametrize(
    "value",
    [
        b"",
        b"nan",
        b"-3",
        b"1e99",
        b"a, b",
        b"@Invalid()",
        b"@Size(1 2)",
        b"@Variant(\\0\\0\\0\\x7f)",
        b"\xff",
    ],
)
@pytest.mark.qt_log_ignore("QVariant::load: unknown user type", extend=True)
def test_invalid_value_returns_the_default(key, default, value):
    write_settings_file(b"[General]\n" + key.encode() + b"=" + value + b"\n")
    assert settings.read_setting(key, default) == default


def test_valid_values_round_trip():
    write_settings_file(b"[General]\ntext-scale=2\nanimated=false\nrecent=Here\\n/a.rally\n")
    assert (settings.read_setting("text-scale", 1.0), settings.read_setting("animated", True)) == (
        2.0,
        False,
    )
    assert [(path.name, progress) for path, progress in settings.list_recent_campaigns()] == [
        ("a.rally", "Here")
    ]


def test_window_opens_with_truncated_settings(driver, campaign):
    RallyDriver(campaign)
    driver.window.set_campaign(campaign)
    driver.window.set_theme("dark", 1.0)
    driver.window.close()
    content = (get_user_directories().user_config_path / "settings.ini").read_bytes()
    for length in range(0, len(content), len(content) // 12):
        write_settings_file(content[:length])
        window = MainWindow()
        window.open_campaign(campaign.file.path)
        window.show()
        assert window.race_page.race_window.race_screen.isVisible()
        window.close()
        window.deleteLater()


@pytest.mark.skipif(sys.platform != "linux", reason="Requires non-UTF-8 file names")
def test_latin1_path_reopens_from_the_recent_list(driver, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.rally")
    Campaign.create_file(tmp_path / "plain.rally").close()
    (tmp_path / "plain.rally").rename(path)
    driver.window.open_campaign(path)
    driver.window.close_campaign()
    driver.window.menu_bar.menus["File"].aboutToShow.emit()
    process_paint_events()
    assert settings.list_recent_campaigns() == [(path, "No event yet")]
    driver.press_keys("Enter")
    assert driver.session.campaign.file.path == path


def test_saved_dock_width_survives_a_late_maximize(window, campaign, monkeypatch):
    """A window manager maximizes a window only after it has been shown at its normal size."""
    RallyDriver(campaign)
    path = campaign.file.path
    window.set_campaign(campaign)
    process_paint_events()
    window.close_campaign()
    monkeypatch.setattr(window, "isMaximized", lambda: True)
    window.setFixedSize(400, 300)
    window.open_campaign(path)
    process_paint_events()
    window.setFixedSize(1366, 768)
    process_paint_events()
    assert window.race_page.race_window.docks["standings"].width() == 360


def test_restored_floating_dock_is_painted(window, campaign):
    RallyDriver(campaign)
    path = campaign.file.path
    window.set_campaign(campaign)
    window.race_page.race_window.docks["standings"].setFloating(True)
    window.close_campaign()
    window.open_campaign(path)
    process_paint_events()
    dock = window.race_page.race_window.docks["standings"]
    assert dock.isFloating()
    assert dock.panel.table.viewport().updatesEnabled()


def test_layout_from_a_large_screen_fits_a_small_one(campaign, tmp_path):
    RallyDriver(campaign).announce_conditions()
    campaign.close()
    resize_docks = """
        window.setGeometry(application.primaryScreen().geometry())
        driver.press_keys("Enter")
        race_window = driver.race_window
        for dock in race_window.docks.values():
            if dock.spec.area == "bottom":
                race_window.resizeDocks([dock], [{height}], Qt.Orientation.Vertical)
        standings_dock = race_window.docks["standings"]
        race_window.resizeDocks([standings_dock], [{width}], Qt.Orientation.Horizontal)
        process_paint_events()
        window.close()
    """
    print_sizes = """
        driver.press_keys("Enter")
        process_paint_events()
        centre = driver.race_window.race_screen.size()
        print(window.width(), window.height(), centre.width(), centre.height())
        window.close()
    """

    def measure_sizes():
        process = run_application(tmp_path, print_sizes)
        assert process.returncode == 0, process.stderr
        return [int(size) for size in process.stdout.split()]

    run_application(tmp_path, resize_docks.format(width=900, height=700), 2560, 1440)
    window_width, window_height, centre_width, centre_height = measure_sizes()
    assert window_width <= 1366
    assert window_height <= 768
    assert centre_width >= 960
    assert centre_height >= 320
    # Sizes chosen on the same screen are preserved.
    run_application(tmp_path, resize_docks.format(width=500, height=300))
    assert measure_sizes()[2] < 860
