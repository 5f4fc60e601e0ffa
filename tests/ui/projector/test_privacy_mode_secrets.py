"""Two campaigns that differ only in secrets render identically in every player-visible view."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from rallymarshal.core.errors import ValidationError
from rallymarshal.exporters.export_types import ExportRequest
from rallymarshal.exporters.service import get_export_types, render_export
from rallymarshal_ui.games.death_rally.analysis.forecaster import Forecaster
from rallymarshal_ui.projector.control import Projector
from support.campaign_pairs import SCENARIOS, create_campaign_variant
from support.projector import render_all_scenes
from support.rallies import RallyDriver
from support.secret_scanner import SecretScanner

FULL_SCAN_SCENARIOS = (
    "reveal undone",
    "encounter behind a fight",
    "gift with public ledger",
    "death-race",
)
"""A full scan takes seconds, so the other scenarios scan only the views that they affect."""


@pytest.fixture(autouse=True)
def static_rendering(qapp, monkeypatch):
    """Disable cursor blinking and forecast refinement, which would differ between captures."""
    monkeypatch.setattr(Forecaster, "_start_next_job", lambda _: None)
    original_flash_time = QApplication.cursorFlashTime()
    QApplication.setCursorFlashTime(0)
    yield
    QApplication.setCursorFlashTime(original_flash_time)


def render_exports(db):
    outputs = {}
    for name, export_type in get_export_types().items():
        extension = next(
            candidate
            for candidate in (".html", ".csv", ".json")
            if candidate in export_type.extensions
        )
        try:
            outputs[name] = render_export(db, ExportRequest(name), extension, None).decode()
        except ValidationError as error:
            outputs[name] = str(error)
    return {f"export {name}": (None, text.splitlines()) for name, text in outputs.items()}


def find_differences(first, second, directory):
    """Return the differing texts by view name, and save both images in `directory`."""
    mismatches = {}
    for index, view_name in enumerate(first | second):
        (first_image, first_text), (second_image, second_text) = (
            captures.get(view_name, (None, [])) for captures in (first, second)
        )
        if (first_image, first_text) != (second_image, second_text):
            mismatches[view_name] = sorted({*first_text} ^ {*second_text})[:6]
            for side, image in enumerate(filter(None, (first_image, second_image))):
                image.save(str(directory / f"{index}-{side}.png"))
    return mismatches


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_no_page_dock_dialog_scene_or_export_reveals_secret(driver, tmp_path, scenario):
    def capture_views(variant):
        campaign = create_campaign_variant(tmp_path / "cup.rally", scenario, variant)
        driver.window.set_campaign(campaign)
        driver.window.reset_layout()
        Projector.get_instance(driver.session).set_animated(False)
        driver.session.set_privacy_mode(True)
        scenes = render_all_scenes(campaign, driver.session.event_id)
        captures = {f"scene {name}": (image, []) for name, image in scenes.items()}
        captures |= render_exports(campaign.db) | SecretScanner(driver).capture_all_views(
            include_all_pages=scenario in FULL_SCAN_SCENARIOS
        )
        driver.window.close_campaign()
        return captures

    assert find_differences(capture_views(0), capture_views(1), tmp_path) == {}


def test_partially_typed_speed_is_not_displayed(driver, campaign):
    RallyDriver(campaign).announce_conditions()
    driver.window.set_campaign(campaign)
    driver.session.set_privacy_mode(True)

    def capture_after_typing(text):
        driver.press_keys("Esc")
        driver.type_text(text)
        scanner = SecretScanner(driver)
        scanner.capture_view("race")
        return scanner.captures

    assert capture_after_typing("5") == capture_after_typing("140") != capture_after_typing("")


def test_enabling_privacy_mode_closes_dialogs_menus_and_messages(driver, tmp_path):
    driver.window.set_campaign(create_campaign_variant(tmp_path / "cup.rally", "reveal undone", 1))
    driver.session.show_message("122.5 is too fast for that car")
    assert driver.trigger_menu_item("Override")
    menu = driver.window.menu_bar.menus["Edit"]
    menu.popup(QPoint())
    driver.session.set_privacy_mode(True)
    assert (driver.dialog, menu.isVisible(), driver.message) == (None, False, "")
