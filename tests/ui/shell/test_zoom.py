"""Zooming an open window clips no caption."""

import pytest
from PySide6.QtWidgets import QPushButton

from rallymarshal_ui.theme import theme
from support.clipping import find_clipping_defects
from support.rallies import RallyDriver
from support.window_driver import process_paint_events


@pytest.fixture(autouse=True)
def restore_zoom():
    yield
    theme.apply_theme("dark")


def test_empty_race_page_widens_with_the_zoom(window, campaign):
    window.set_campaign(campaign)
    process_paint_events()
    window.set_theme("dark", 2.0)
    process_paint_events()
    buttons = window.race_page.empty_state.findChildren(QPushButton)
    assert len(buttons) == 7
    assert [defect for button in buttons for defect in find_clipping_defects(button)] == []
    assert window.size().toTuple() == (1366, 768)


@pytest.mark.parametrize(
    ("width", "scale", "has_buttons"),
    [(1366, 1.0, True), (1280, 1.0, True), (1130, 1.0, False), (1366, 1.2, True)],
)
def test_controls_shrink_before_page_titles_are_elided(window, campaign, width, scale, has_buttons):
    RallyDriver(campaign)
    window.set_campaign(campaign)
    process_paint_events()
    window.set_theme("dark", scale)
    window.resize(width, 768)
    process_paint_events()
    bar = window.workspace.navigation_bar
    assert window.width() == width
    assert bar.tabs.width() >= bar.tabs.sizeHint().width()
    assert bar.undo_button.isVisible() == has_buttons
