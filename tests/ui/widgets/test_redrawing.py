"""Partial repaints cover only the changed regions and leave no stale pixels."""

import pytest
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QImage

from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.widgets.display_list import DisplayList
from support import random_play
from support.window_driver import process_paint_events

_ANTIALIASING_TOLERANCE = 24
"""The largest channel difference that antialiasing causes at a clip boundary."""


def build_score_display_list(*scores):
    display_list = DisplayList()
    for index, score in enumerate(scores):
        display_list.add_box(QRectF(20, 20 + 100 * index, 200, 50), "accent" if score else "panel")
    return display_list


def test_dirty_region_covers_only_changed_rows():
    assert (
        build_score_display_list(0, 1)
        .compute_dirty_region(build_score_display_list(0, 1))
        .isEmpty()
    )
    assert build_score_display_list(0, 0).compute_dirty_region(
        build_score_display_list(0, 1)
    ).boundingRect() == QRect(8, 108, 224, 74)
    assert build_score_display_list(0).compute_dirty_region(
        build_score_display_list(0, 1)
    ).boundingRect() == QRect(8, 108, 224, 74)


def count_stale_pixels(window):
    """Return the number of channel values that differ between the screen and a full repaint."""
    pixmaps = window.screen().grabWindow(window.winId()), window.grab()
    actual, expected = (
        pixmap.toImage().convertToFormat(QImage.Format.Format_RGB32) for pixmap in pixmaps
    )
    if actual == expected:
        return 0
    pairs = zip(bytes(actual.constBits()), bytes(expected.constBits()), strict=True)
    return sum(
        abs(actual_byte - expected_byte) > _ANTIALIASING_TOLERANCE
        for actual_byte, expected_byte in pairs
    )


@pytest.mark.parametrize("game", ADAPTERS)
def test_main_window_and_projector_have_no_stale_pixels(driver, campaign, game):
    event_id = random_play.start_sample_event(campaign, game)
    driver.window.set_campaign(campaign)
    projector = Projector.get_instance(driver.session)
    projector.set_animated(False)
    projector.toggle_window()
    projector.displays.confirm_unmirrored()
    projector.window.resize(1024, 768)
    driver.press_keys("Enter")
    for _ in range(45):
        random_play.advance_one_step(campaign, event_id)
        process_paint_events()
        assert (count_stale_pixels(driver.window), count_stale_pixels(projector.window)) == (0, 0)
