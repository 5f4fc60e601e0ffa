"""The race page of a campaign with no event names the next step, and Enter takes it."""

import pytest
from PySide6.QtWidgets import QApplication, QPushButton

from rallymarshal.games.death_rally.commands import new_teams

HINT = "Build and buy cars in the Designer, or paste a stat line here with Ctrl+V."


@pytest.fixture
def empty_state(driver, campaign):
    driver.window.set_campaign(campaign)
    return driver.window.race_page.empty_state


def add_team(campaign, name, *, has_car):
    cars = [new_teams.QuickCar(f"{name} 1", 3, 2, False)] * has_car
    return campaign.execute_command(new_teams.add_quick_team, name=name, cash=0, cars=cars)


def list_primary_buttons(widget):
    return [b.text() for b in widget.findChildren(QPushButton) if b.property("role") == "primary"]


def test_enter_adds_a_team_while_there_are_fewer_than_two(driver, empty_state):
    assert empty_state.vehicles_label.text() == HINT
    assert list_primary_buttons(empty_state) == ["Add team…"]
    driver.press_keys("Enter")
    assert driver.dialog.windowTitle() == "Add team"


def test_enter_opens_the_designer_for_a_team_without_a_vehicle(driver, campaign, empty_state):
    add_team(campaign, "Apex", has_car=True)
    team_id = add_team(campaign, "Bolt", has_car=False)
    add_team(campaign, "Comet", has_car=False)
    assert empty_state.vehicles_label.text() == f"No vehicle yet: Bolt and Comet.\n{HINT}"
    assert list_primary_buttons(empty_state) == ["Open Designer"]
    driver.press_keys("Enter")
    page_spec, page = driver.window.get_current_page()
    assert (page_spec.id, page.summary_panel.team_combo.value) == ("designer", team_id)


def test_enter_starts_a_rally_once_two_teams_have_a_vehicle(driver, campaign, empty_state):
    add_team(campaign, "Apex", has_car=True)
    add_team(campaign, "Bolt", has_car=True)
    assert empty_state.vehicles_label.text() == "Every team has a vehicle."
    assert list_primary_buttons(empty_state) == ["Death Rally…"]
    driver.press_keys("Enter")
    assert driver.dialog.windowTitle() == "New Death Rally"


def test_pasted_stat_line_gives_a_team_its_vehicle(driver, campaign, empty_state):
    add_team(campaign, "Apex", has_car=False)
    QApplication.clipboard().setText(
        "Runner: sedan, std. chassis, lt. suspension, large power plant, 4 standard tires, driver. "
        "Armor: F0, R0, L0, B0, T0, U0. Accel. 10, top speed 147.5, HC 1; 2,870 lbs., $2,900."
    )
    driver.press_keys("Ctrl+V", "Enter")
    assert empty_state.vehicles_label.text() == "Every team has a vehicle."
