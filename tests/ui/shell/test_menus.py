"""The order of the menus that plugins extend, and the state of checkable items."""

import pytest


def get_checked_texts(window):
    menu = window.menu_bar.menus["View"]
    menu.aboutToShow.emit()
    texts = {item.text() for item in window.menu_bar.items.values() if item.isChecked()}
    menu.aboutToHide.emit()
    return texts


def test_game_actions_and_pages_merge_in_declared_order(window):
    assert [item.text() for item in window.menu_bar.menus["Event"].actions()] == [
        *("New Death Rally…", "Death Rally event editor…", "New duel…", "New Death Race…"),
        *("New Death's Chase…", "New Neon Burn race…", "Neon Burn tracks…", ""),
        *("Override roll, result or award…", "What if…", "Set encounter…", "Adjust time…"),
        *("Change seats…", "Withdraw car…", "Reinstate car…", "Break final tie…"),
        *("Adjust racer resources…", "Start the next race…", "Prizes…", "Date played…"),
        *("Dice and tables", "Resume fight or duel…", "Resume imported rally…"),
        *("Close imported rally as paid…", "End early…"),
    ]
    assert [page.id for page in window.page_specs] == [
        *("race", "paddock", "charts", "season", "timeline", "rules", "forecast", "designer")
    ]


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("F5", "Show projector"),
        ("F6", "Pin scene"),
        ("F7", "Rotate scenes"),
        ("F8", "Freeze"),
        ("F9", "Blank"),
    ],
)
def test_shortcut_toggles_check_mark(driver, campaign, key, text):
    driver.window.set_campaign(campaign)
    driver.press_keys(key)
    assert get_checked_texts(driver.window) == {"Dark theme", "Animations", text}
    driver.press_keys(key)
    assert get_checked_texts(driver.window) == {"Dark theme", "Animations"}


@pytest.mark.parametrize("text", ["Dark theme", "Animations"])
def test_command_palette_shows_and_toggles_checked_state(driver, campaign, text):
    driver.window.set_campaign(campaign)
    for expected_note in ("✓ on", "off"):
        driver.press_keys("Ctrl+K")
        driver.type_text(text)
        cell = driver.dialog.results_table.cell_model.rows[0].cells[1]
        assert (cell.text, cell.note) == (text, expected_note)
        driver.press_keys("Enter")
    assert get_checked_texts(driver.window) == {"Dark theme", "Animations"}
