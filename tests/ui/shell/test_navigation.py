"""Navigation by the command bar, the mouse, Tab and F1, and layout in narrow tables."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.rules.seasons import list_seasons
from rallymarshal.games.death_rally.commands import roster
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.storage.rows import HouseRule
from rallymarshal_ui.models.cells import Column
from rallymarshal_ui.widgets.column_widths import compute_column_widths
from support import random_play
from support.rallies import RallyDriver
from support.window_driver import get_table_texts


@pytest.fixture
def rally(driver, campaign):
    rally = RallyDriver(campaign)
    rally.announce_conditions()
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    return rally


@pytest.mark.parametrize(("is_privacy_mode", "speed"), [(False, 110), (True, None)])
def test_risk_table_click_enters_speed(driver, rally, is_privacy_mode, speed):
    driver.session.set_privacy_mode(is_privacy_mode)
    risk_table = driver.race_window.raise_dock("odds").table
    risk_table.select_key(110)
    position = risk_table.visualRect(risk_table.currentIndex()).center()
    QTest.mouseClick(risk_table.viewport(), Qt.MouseButton.LeftButton, pos=position)
    assert (
        rally.stage_state.context.questions[answer_keys.get_speed_key(rally.ids["A1"])].value
        == speed
    )


def test_privacy_mode_blocks_seat_changes(driver, rally):
    driver.session.set_privacy_mode(True)
    assert driver.trigger_menu_item("Change seats") is None
    driver.press_keys("Ctrl+2", "S")
    assert driver.dialog is None
    driver.press_keys("2", "S")
    assert driver.dialog is None
    assert driver.message == "This dialog shows private data, so it can't open in privacy mode."
    driver.press_keys("Ctrl+1")
    assert driver.message == ""


def test_typing_filters_timeline_entries(driver, rally):
    driver.press_keys("Ctrl+5")
    assert [binding.key for binding in driver.window.command_bar.key_bindings] == ["Enter"]
    driver.type_text("speed b1")
    past_stage_view = driver.window.workspace.pages["timeline"].stages_tab.stage_view
    assert [row[1] for row in get_table_texts(past_stage_view.entries_table)] == ["Speed for B1"]


def test_privacy_mode_keeps_the_keyboard_out_of_hidden_timeline_entries(driver, rally):
    driver.press_keys("Ctrl+5")
    driver.session.set_privacy_mode(True)
    assert driver.window.command_bar.key_bindings == []
    driver.press_keys("Enter", "Enter")
    assert driver.dialog is None
    assert driver.window.focusWidget().accessibleName() == "Stages"
    driver.session.set_privacy_mode(False)
    assert [binding.key for binding in driver.window.command_bar.key_bindings] == ["Enter"]


@pytest.mark.parametrize(
    ("keys", "heading"),
    [
        ((), "Speeds and time"),
        (("Ctrl+2", "3"), "Pit stop"),
        (("Ctrl+3",), "Charts"),
        (("Ctrl+4",), "The season table"),
        (("Ctrl+5",), "Correcting a closed stage"),
        (("Ctrl+7",), "The forecast"),
    ],
)
def test_manual_opens_at_section_for_current_view(driver, rally, keys, heading):
    driver.press_keys(*keys, "F1")
    assert driver.dialog.browser.textCursor().block().text() == heading


def test_tab_order_includes_conditionally_visible_fields(driver, rally):
    driver.trigger_menu_item("New Neon Burn race")
    driver.press_keys("Shift+Tab", "Shift+Tab", "Shift+Tab", "S", "Tab")
    assert driver.dialog.focusWidget().text() == "Traffic pool"


@pytest.mark.parametrize(
    ("available_width", "widths"),
    [(700, [200, 100, 200, 200]), (460, [108, 100, 200, 52]), (392, [108, 100, 150, 34])],
)
def test_narrow_table_preserves_name_column_width(window, available_width, widths):
    columns = [Column("Car"), Column("ETA", 100, True), Column("Hazard", 200), Column("Fight")]
    assert compute_column_widths(columns, available_width, {}) == widths


@pytest.mark.parametrize(("available_width", "name_width"), [(320, 98), (300, 108)])
def test_name_column_shrinks_only_to_avoid_scrolling(window, available_width, name_width):
    columns = [Column("Rank", 46, True), Column("Entrant"), *[Column("Time", 88, True)] * 2]
    assert compute_column_widths(columns, available_width, {}) == [46, name_width, 88, 88]


def test_standings_are_labelled_provisional_from_reveal_until_close(driver, campaign):
    rally = RallyDriver(campaign)
    driver.window.set_campaign(campaign)
    driver.press_keys("Esc")
    model = driver.race_window.docks["standings"].panel.table.cell_model
    titles = [model.columns[2].title]
    rally.play_until_fights(A1=60, B1=80, C1=90)
    titles.append(model.columns[2].title)
    rally.close_stage()
    assert [*titles, model.columns[2].title] == ["Time", "Provisional", "Time"]


def test_one_off_entrant_gets_unused_team_number(campaign):
    for name in ("Reds", "Blues"):
        campaign.execute_command(teams.create_team, name=name)
    entries = [
        lifecycle.EventEntry("Zed"),
        lifecycle.EventEntry("Ann", 1),
        lifecycle.EventEntry("Yun"),
    ]
    event, _ = campaign.execute_command(
        lifecycle.create_event, game="death-race", name="Run", entries=entries
    )
    campaign.execute_command(teams.create_team, name="Latecomers")
    assert [info.number for info in entrants.get_entrant_infos(campaign.db, event.id).values()] == [
        "3",
        "1",
        "4",
    ]


def test_command_bar_counts_pending_items_between_stages(driver, rally):
    rally.reveal_speeds(A1=100, B1=90, C1=80)
    rally.roll_hazards()
    driver.press_keys("Ctrl+Enter")
    car = rally.get_vehicle("A1")
    driver.session.run_command(
        roster.change_seats, vehicle_id=car.id, driver_id=None, gunner_id=None
    )
    key_bindings = driver.window.command_bar.key_bindings
    assert [binding.text for binding in key_bindings] == ["Start stage 2", "1 pending item"]
    key_bindings[1].callback()
    assert driver.dialog.windowTitle() == "Pending"
    driver.session.set_privacy_mode(True)
    assert [binding.text for binding in driver.window.command_bar.key_bindings] == ["Start stage 2"]


def test_season_and_house_rules_pages_work_by_keyboard(driver, campaign):
    event_id = random_play.start_sample_event(campaign, "neon-burn")
    random_play.play_randomly(campaign, event_id)
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+4", "N", "Enter")
    assert [season_row.name for season_row in list_seasons(campaign.db)] == [
        "Season 1",
        "Season 2",
    ]
    driver.press_keys("Ctrl+Z", "Enter")
    assert driver.window.workspace.page_id == "race"

    driver.press_keys("Ctrl+6", "/")
    driver.enter_texts("base driving skill")
    driver.press_keys("Down")
    driver.press_keys("Enter")
    assert [rule.value for rule in campaign.db.find_rows(HouseRule)] == [True]
