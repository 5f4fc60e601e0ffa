import re
from collections import Counter

import pytest
from PySide6.QtWidgets import QLabel

from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal_resources import MANUAL
from rallymarshal_ui.dialogs.help import manual
from rallymarshal_ui.dialogs.help.about import AboutDialog
from rallymarshal_ui.framework.registry import get_ui_plugin
from rallymarshal_ui.pages.race.race_window import COMMON_DOCKS
from rallymarshal_ui.shell.actions import list_actions, list_pages
from rallymarshal_ui.theme import theme
from support.rallies import RallyDriver
from support.window_driver import get_table_texts


def test_declared_actions_and_pages_resolve_and_shortcuts_are_unique():
    for declaration in (*list_actions(), *list_pages()):
        assert callable(declaration.load_target())
    keys = Counter(key for action in list_actions() for key in action.shortcut.split(", ") if key)
    keys.update(["Ctrl+R", "Ctrl+B", "Ctrl+C", "Ctrl+Enter"])  # Bound by the race page.
    assert [key for key, use_count in keys.items() if use_count > 1] == []


@pytest.mark.parametrize("game", ADAPTERS)
def test_dock_ids_are_unique_per_game(game):
    ids = [dock.id for dock in (*get_ui_plugin(game).docks, *COMMON_DOCKS)]
    assert len(ids) == len(set(ids))


def test_manual_lists_every_page_and_links_resolve():
    assert set(manual.read_page_titles()) == {page.stem for page in MANUAL.glob("*.md")} - {
        "README"
    }
    for page in MANUAL.glob("*.md"):
        for link in re.findall(r"]\((?!https:)([^)#]+)[^)]*\)", page.read_text()):
            assert (MANUAL / link).exists(), f"{page.name} links to {link}"


def test_palette_finds_and_runs_command(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+K")
    driver.enter_texts("add team")
    assert driver.dialog.windowTitle() == "Add team"


def test_shortcut_dialog_lists_current_step_bindings(driver, campaign):
    RallyDriver(campaign).play_until_fights(A1=80, B1=80, C1=60)
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+/")
    assert ["W", "Wrecked (at this step)"] in get_table_texts(driver.dialog.tables["While playing"])
    assert ["Ctrl+Z", "Undo"] in get_table_texts(driver.dialog.tables["Anywhere"])


def test_f1_opens_rules_at_current_step(driver, campaign):
    RallyDriver(campaign).announce_conditions()
    driver.window.set_campaign(campaign)
    driver.press_keys("F1")
    assert driver.dialog.pages_table.current_key == "death-rally"
    assert "speed" in driver.dialog.browser.textCursor().block().text().lower()


def test_about_dialog_credits_each_game(window):
    dialog = AboutDialog(window)
    texts = {label.text() for label in dialog.findChildren(QLabel)}
    assert {"Death Rally", "Death Race", "Death's Chase", "Neon Burn"} <= texts
    assert "a design from the Powerframe blog (2013)" in texts


def test_zoom_shortcuts_scale_and_reset_text(driver, campaign):
    RallyDriver(campaign)
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+=", "Ctrl+=")
    assert (theme.scale, driver.race_window.race_screen.table.rowHeight(0)) == (
        pytest.approx(1.2),
        31,
    )
    driver.press_keys("Ctrl+0")
    assert driver.race_window.race_screen.table.rowHeight(0) == 26
