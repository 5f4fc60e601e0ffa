import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from rallymarshal.campaign import notes
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.car_wars.catalog.entries import BodyKind
from rallymarshal.car_wars.design import editing, selection
from rallymarshal.car_wars.vehicles import Armor, Tire
from rallymarshal.core import ledger
from rallymarshal.games.death_rally.commands import characters, clones, designs, garage, shop, stock
from rallymarshal.games.death_rally.rules.accounts import (
    get_arrears_account,
    get_debt_account,
    get_skill_account,
)
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.storage.rows import Note, Team, Vehicle
from rallymarshal_ui.pages.race.pending import resolve_pending_item
from rallymarshal_ui.widgets.table_view import BaseTableView
from support.paddock import PaddockDriver
from support.paddock_window import fill_dialog, get_paddock_page
from support.rallies import RallyDriver
from support.sorting import click_header, get_column_texts
from support.window_driver import get_table_texts


@pytest.fixture
def team_a(driver, campaign):
    team_a = PaddockDriver(campaign)
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+2")
    return team_a


def test_empty_paddock_shows_placeholder_across_undo_and_redo(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+2")
    assert get_paddock_page(driver).empty_label.isVisible()
    driver.press_keys("Ctrl+Shift+T", "2")
    assert len(get_table_texts(get_paddock_page(driver).tab.table)) == 2
    driver.press_keys("Ctrl+Z")
    assert get_paddock_page(driver).empty_label.isVisible()
    driver.press_keys("Ctrl+Y", "1")
    assert len(get_table_texts(get_paddock_page(driver).tab.table)) == 6


def test_character_is_replaced_trained_cloned_and_killed_by_keyboard(driver, team_a):
    driver.press_keys("X", "Enter", "H")
    fill_dialog(driver, "<b>R&D</b>", "40", None, None, None, None, None, "Juggling", "20")
    driver.press_keys(*["Down"] * 5, "S", "Down", "Enter", "P")
    fill_dialog(driver, "25", None, "20")
    driver.press_keys("C", "Down", "Enter", "W", "Enter")
    assert get_table_texts(get_paddock_page(driver).tab.table)[-1] == [
        *("<b>R&D</b>", "Driver A1", "Driver +4, Juggling +1 all −2"),
        *("0", "0", "–", "Wounded", "1 programmed"),
    ]
    driver.press_keys("D")
    fill_dialog(driver, None, "Bad oysters")
    driver.press_keys("7")
    assert get_table_texts(get_paddock_page(driver).tab.table) == [
        ["<b>R&D</b>", "A", "Between events", "Bad oysters", "−3", "0"]
    ]
    driver.press_keys("5", "Down")
    assert get_paddock_page(driver).tab.members_table.current_key == team_a.vehicle.driver_id


def test_vehicle_is_bought_equipped_damaged_and_sold(driver, team_a):
    driver.press_keys("2", "A")
    field_values = ["Wasp", "Cycle", None, None, "8000", "2", "3", None, "92.5", "1,100", "$8,000"]
    fill_dialog(driver, *field_values, "6/5", "4", None, None, None, None, "Heavy")
    wasp = teams.get_team_vehicles(team_a.db, team_a.team_id)[-1]
    assert (wasp.hc, wasp.hc_fast, wasp.top_speed, wasp.weight, team_a.cash) == (
        2,
        3,
        92.5,
        1100,
        42_000,
    )
    assert wasp.design.armor == {"front": Armor(5, 6), "back": Armor(4)}
    assert wasp.design.tires == dict.fromkeys(("front", "back"), Tire("Heavy-duty", 6, 100))
    driver.press_keys("Down", "P")
    fill_dialog(driver, "MG", None, "1000", "3", "20")
    button = get_paddock_page(driver).tab.diagram.buttons["back armor"]
    QTest.mouseClick(button, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    assert driver.message == "1 gets through the back armor: place it from the Pending list."
    QTest.mouseClick(button, Qt.MouseButton.RightButton)
    driver.press_keys("D")
    for _ in range(2):
        QTest.mouseClick(driver.dialog.diagram.buttons["front tire"], Qt.MouseButton.LeftButton)
    driver.press_keys("Enter", "X", "Enter")
    assert team_a.cash == 42_000 + (8000 - 150 - 30) // 2


def test_tire_purchase_change_and_sale_appear_in_ledger(driver, team_a):
    driver.press_keys("3", "Y", "Tab", "Tab", "Tab", "Tab", "Tab", "Space", "Enter", "C", "Enter")
    assert (team_a.vehicle.snow_tires, stock.get_stock_counts(team_a.db, team_a.team_id)) == (
        True,
        {"Solid tire": 4},
    )
    driver.press_keys("X", "Enter", "B")
    fill_dialog(driver, "Body armor")
    driver.type_text("-1200 beer")
    driver.press_keys("Enter", "4")
    assert [row[1:] for row in get_table_texts(get_paddock_page(driver).tab.table)[:4]] == [
        ["beer", "", "$1,200", "$48,300"],
        ["Bought 1 × Body armor", "", "$250", "$49,500"],
        ["Sold 1 × Solid tire", "$250", "", "$49,750"],
        ["Bought 4 × Standard snow tire", "", "$500", "$49,500"],
    ]
    driver.press_keys("R")
    fill_dialog(driver, "300")
    driver.type_text("/TIRE")
    assert len(get_table_texts(get_paddock_page(driver).tab.table)) == 2
    assert team_a.get_balance(get_debt_account(team_a.team_id)) == 99_700


def test_every_job_type_is_selectable(driver, team_a):
    driver.press_keys("3", "J", "Home")
    summaries = []
    for _ in range(10):
        summaries.append(driver.dialog.summary.text())
        driver.press_keys("Down")
    assert summaries[5] == "Easy; it takes 1 success. Chance to finish: 100%."
    assert all(summaries)


def test_team_edit_and_opening_balances_are_saved(driver, team_a):
    driver.press_keys("T")
    fill_dialog(driver, "Aces", "#102030", None, "Reckless", " ")
    team = team_a.db.get_row(Team, team_a.team_id)
    assert (team.name, team.colour, team.style) == ("Aces", "#102030", "reckless")
    assert team.is_ledger_public
    driver.press_keys("4", "O", "Tab", "Tab", "Ctrl+A")
    driver.type_text("777")
    driver.press_keys("Shift+Tab", "Down")
    driver.dialog.fields[get_skill_account(team_a.driver_id, "Driver")].setText("80")
    driver.press_keys("Enter")
    assert (team_a.cash, characters.get_skill_level(team_a.db, team_a.driver_id, "Driver")) == (
        777,
        5,
    )


def test_pending_item_opens_its_dialog(driver, campaign):
    team_a = PaddockDriver(campaign)
    RallyDriver(campaign, "A1")
    team_a.set_balance(get_arrears_account(team_a.team_id), 700)
    team_a.execute_command(
        characters.assign_seat, character_id=team_a.driver_id, vehicle_id=0, drives=False
    )
    team_a.execute_command(
        garage.apply_damage,
        vehicle_id=team_a.vehicle_id,
        damage={"front left tire": 12, "front right tire": 12},
    )
    driver.window.set_campaign(campaign)
    driver.race_window.docks["pending"].raise_()
    driver.press_keys("Enter")
    table_view, titles = driver.race_window.docks["pending"].panel.table, []
    for item in list_pending_items(team_a.db):
        driver.press_keys(*["Esc"] * bool(titles))
        table_view.select_key(item)
        table_view.setFocus()
        driver.press_keys("Enter")
        titles.append(driver.dialog.windowTitle())
    assert titles == ["Crew of A1", "Pit job", "The lenders of A"]
    driver.press_keys("Tab", "Space", "Enter")
    assert (team_a.cash, len(get_table_texts(table_view))) == (49_300, 2)


def test_note_is_created_from_race_page(driver, campaign):
    RallyDriver(campaign)
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter", "Ctrl+J")
    driver.type_text("The marshal is bribed")
    driver.press_keys("Ctrl+Enter")
    driver.race_window.docks["notes"].raise_()
    driver.press_keys()
    assert get_table_texts(driver.race_window.docks["notes"].panel.table) == [
        ["Custom rally, stage 1", "The marshal is bribed"]
    ]


def test_privacy_mode_rendering_is_independent_of_secrets(driver, team_a, campaign):
    def capture_tabs():
        snapshots = []
        for tab in "1234567":
            driver.press_keys(tab)
            visible_tables = [
                w for w in get_paddock_page(driver).findChildren(BaseTableView) if w.isVisible()
            ]
            snapshots += [get_table_texts(table_view) for table_view in visible_tables]
            snapshots += [
                w.text() for w in get_paddock_page(driver).findChildren(QLabel) if w.isVisible()
            ]
            snapshots.append(get_paddock_page(driver).grab().toImage())
        return snapshots

    driver.press_keys("C")
    driver.session.set_privacy_mode(True)
    assert driver.dialog is None
    before = capture_tabs()
    team_a.execute_command(clones.order_clone, character_id=team_a.driver_id)
    team_a.execute_command(characters.set_wounds, character_id=team_a.driver_id, wounds=1)
    team_a.execute_command(
        garage.apply_damage, vehicle_id=team_a.vehicle_id, damage={"front armor": 3, "MG": 1}
    )
    team_a.execute_command(notes.save_note, note=Note(text="Secret", team_id=team_a.team_id))
    team_a.set_balance(get_arrears_account(team_a.team_id), 5)
    assert capture_tabs() == before
    for keys in (["1", "C"], ["4", "R"], ["L"], ["O"], ["Ctrl+J"], ["Ctrl+G"], ["3", "J"]):
        driver.press_keys(*keys)
        assert (driver.dialog, "privacy mode" in driver.message) == (None, True)
    team_a.execute_command(
        teams.edit_team, team_id=team_a.team_id, name="A", colour="#102030", is_ledger_public=True
    )
    assert get_paddock_page(driver).balances_label.text().startswith("Cash $40,000")


def test_body_armor_is_bought_and_damaged_by_keyboard(driver, team_a):
    driver.press_keys("B", "Down", "Enter", "B")
    fill_dialog(driver, None, "2")
    assert (get_table_texts(get_paddock_page(driver).tab.table)[0][5], team_a.cash) == (
        "4/6",
        48_500,
    )


def test_vehicle_and_team_are_removed_by_keyboard(driver, team_a):
    driver.press_keys("2", "R", "Enter")
    assert get_table_texts(get_paddock_page(driver).tab.table) == []
    driver.press_keys("T", "Shift+Tab", "Shift+Tab", "Shift+Tab", "Space", "Enter")
    assert (team_a.db.find_rows(Team), get_paddock_page(driver).empty_label.isVisible()) == (
        (),
        True,
    )
    driver.press_keys("G")
    assert get_paddock_page(driver).name.text() == "Iron Jackals"


def test_adjustment_applies_only_to_selected_retired_team(driver, team_a, campaign):
    team_b = PaddockDriver(campaign, name="B")
    team_b.execute_command(teams.set_retired, team_id=team_b.team_id, retired=True)
    driver.press_keys("]", "4", "A")
    fill_dialog(driver, None, None, "5", "A gift")
    assert (team_a.cash, team_b.cash) == (50_000, 50_005)


def test_whitespace_amount_is_blank_and_invalid_amount_names_field(driver, campaign):
    driver.window.set_campaign(campaign)
    dialog = driver.trigger_menu_item("Add team")
    dialog.name.setText("Spacers")
    dialog.cars[0][0].setText("Gap")
    dialog.cars[0][1].setText("3")
    dialog.cash.setText("lots")
    dialog.accept()
    assert dialog.error_label.text().startswith("Cash left: “lots”")
    dialog.cash.setText(" ")
    dialog.accept()
    assert [team.name for team in teams.get_active_teams(campaign.db)] == ["Spacers"]


def test_death_is_reverted_from_memorial_tab(driver, campaign):
    rally = RallyDriver(campaign)
    driver_id = rally.get_vehicle("A1").driver_id
    campaign.execute_command(characters.record_death, character_id=driver_id, fate=Fate.MUNDANE)
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+2", "7", "Down", "R")
    driver.type_text("Wrong row")
    driver.press_keys("Tab")
    driver.enter_texts(3)
    assert [
        rally.get_balance(get_account(driver_id))
        for get_account in (ledger.get_dead_account, ledger.get_prestige_account)
    ] == [0, 0]


def test_ledger_sorts_amounts_numerically_across_pages(driver, team_a):
    account = ledger.get_cash_account(team_a.team_id)
    for amount in (-1000, -900, *[-5] * 70):
        team_a.execute_command(teams.adjust_account, account=account, amount=amount, reason="Fuel")
    driver.press_keys("4")
    driver.type_text("/fuel")
    table = get_paddock_page(driver).tab.table
    assert get_column_texts(table, "Out") == ["$5"] * 60
    for _ in range(2):
        click_header(table, "Out")
    assert [row[3:] for row in get_table_texts(table)[:3]] == [
        ["$1,000", "$49,000"],
        ["$900", "$48,100"],
        ["$5", "$47,750"],
    ]


def test_crew_shortcut_acts_on_selected_row_after_sorting(driver, team_a):
    team_a.set_balance(ledger.get_prestige_account(team_a.support_ids[1]), 10)
    team_a.set_balance(ledger.get_prestige_account(team_a.support_ids[0]), 9)
    table = get_paddock_page(driver).tab.table
    for _ in range(2):
        click_header(table, "Prestige")
    assert (get_column_texts(table, "Prestige")[:3], table.current_key) == (
        ["10", "9", "0"],
        team_a.driver_id,
    )
    driver.press_keys("Up", "W", "Enter")
    assert get_column_texts(table, "Condition")[:3] == ["Fit", "Wounded", "Fit"]
    assert table.current_key == team_a.support_ids[0]


def test_sorting_in_privacy_mode_ignores_hidden_values(driver, team_a):
    team_a.execute_command(clones.order_clone, character_id=team_a.driver_id)
    team_a.execute_command(characters.set_wounds, character_id=team_a.driver_id, wounds=1)
    driver.session.set_privacy_mode(True)
    crew, equipment = (
        get_paddock_page(driver).all_tabs[0].table,
        get_paddock_page(driver).all_tabs[1].parts,
    )
    for key, table, title in (
        ("1", crew, "Clones"),
        ("1", crew, "Condition"),
        ("2", equipment, "Remaining"),
    ):
        driver.press_keys(key)
        default_rows = get_table_texts(table)
        for _ in range(3):
            click_header(table, title)
            assert get_table_texts(table) == default_rows


def test_diagram_buttons_have_accessible_names_and_take_keys(driver, team_a):
    driver.press_keys("2")
    diagram = get_paddock_page(driver).tab.diagram
    button = diagram.buttons["front armor"]
    button.setFocus()
    driver.press_keys("Space", "Shift+Space", "Backspace")
    interface = QAccessible.queryAccessibleInterface(button)
    assert (interface.role(), interface.text(QAccessible.Text.Name)) == (
        QAccessible.Role.Button,
        "Front armor, 15 of 20 remaining",
    )
    driver.session.set_privacy_mode(True)
    assert (diagram.buttons, button.isVisible()) == ({}, False)


def test_full_sheet_is_tracked_and_its_hit_is_placed_from_pending(driver, team_a):
    driver.press_keys("2", "A")
    fill_dialog(
        driver,
        "Wasp",
        "Cycle",
        None,
        None,
        None,
        "2",
        *[None] * 5,
        "6/5",
        "4",
        *[None] * 4,
        "Heavy",
    )
    assert teams.get_team_vehicles(team_a.db, team_a.team_id)[-1].tracked
    driver.press_keys("Down", "P")
    fill_dialog(driver, "MG", None, "1000", "3", "20")
    driver.press_keys("D")
    fill_dialog(driver, "f13", None, "6 4 3")
    tab = get_paddock_page(driver).tab
    texts = [tab.diagram.buttons[name].text() for name in ("front metal armor", "front armor")]
    assert texts == ["5/6", "0/5"]
    (item,) = list_pending_items(team_a.db)
    assert item.text == "Wasp: 2 damage got through the front armor"
    resolve_pending_item(driver.session, item)
    fill_dialog(driver, "mg 2")
    assert garage.get_component(team_a.db, item.vehicle_id, "MG").remaining == 1
    assert list_pending_items(team_a.db) == []


def test_pit_plan_is_offered_only_while_team_is_not_racing(driver, campaign):
    rally = RallyDriver(campaign, "A1 B1")
    rally.play_until_fights(A1=60, B1=50)
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+2", "3", "R")
    tab = get_paddock_page(driver).tab

    def get_plan_availability():
        keys = [binding.key for binding in driver.session.command_bar.key_bindings]
        return tab.buttons["R"].isEnabled(), "R" in keys

    assert (driver.dialog, get_plan_availability()) == (None, (False, False))
    assert driver.message == "A is out on the stage. Close the stage first."
    driver.press_keys("Ctrl+1", "Enter", "Ctrl+Enter", "Ctrl+2")
    assert get_plan_availability() == (True, True)
    driver.press_keys("Ctrl+Z")
    assert get_plan_availability() == (False, False)
    driver.press_keys("Ctrl+Y", "R")
    assert driver.dialog.windowTitle() == "Repair and reload everything"


def test_garage_shows_hc_penalty_except_in_privacy_mode(driver, team_a):
    driver.press_keys("2", "D")
    driver.enter_texts("fl12")
    tab = get_paddock_page(driver).tab
    assert get_table_texts(tab.table)[0][1] == "1"
    assert tab.penalty_label.text() == "HC: 3 undamaged − 2 destroyed tire = 1"
    driver.press_keys("D")
    driver.enter_texts("fr12 bl12 br12")
    assert tab.penalty_label.text().startswith("It can't start a stage")
    driver.session.set_privacy_mode(True)
    assert (get_table_texts(tab.table)[0][1], tab.penalty_label.text()) == ("3", "")


def test_crew_shows_wound_penalty_except_in_privacy_mode(driver, team_a):
    driver.press_keys("W", "Enter")
    tab = get_paddock_page(driver).tab
    assert get_table_texts(tab.table)[0][2].endswith(" all −2")
    assert get_table_texts(tab.skills)[0][:2] == ["Driver", "+2 −2 wounded"]
    driver.session.set_privacy_mode(True)
    assert "−2" not in get_table_texts(tab.table)[0][2]
    assert get_table_texts(tab.skills)[0][:2] == ["Driver", "+2"]


def test_editing_the_input_hides_its_error(driver, team_a):
    driver.press_keys("2", "D")
    driver.enter_texts("zz")
    assert driver.dialog.error_label.isVisible()
    driver.press_keys("Backspace")
    assert not driver.dialog.error_label.isVisible()


def test_pit_stop_offers_replacement_and_jury_rig(driver, team_a):
    team_a.execute_command(garage.apply_damage, vehicle_id=team_a.vehicle_id, damage={"MG": 3})
    driver.press_keys("3")
    assert [row[2:6] for row in get_table_texts(get_paddock_page(driver).tab.jobs)] == [
        ["Replace", "0/3", "medium × 2", "$1,000"],
        ["Jury-rig", "0/3", "hard × 1", "–"],
    ]
    driver.press_keys("R")
    assert get_table_texts(driver.dialog.table)[0][0] == "Replace the MG of A1"
    driver.dialog.replace_parts.click()
    driver.press_keys("Enter")
    assert driver.message == "1 of 1 job done, for $0."
    driver.press_keys("R", "Enter")
    assert driver.message == "1 of 1 job done, for $1,000."
    assert stock.get_stock_counts(team_a.db, team_a.team_id) == {"MG (2 hits, jury-rigged)": 1}


def test_editing_a_cycle_keeps_its_sidecar(driver, team_a):
    catalog = designs.get_catalog(team_a.db)
    cycle = selection.create_default_design(catalog, BodyKind.CYCLE)
    cycle = editing.add_sidecar(
        catalog, editing.change_body(catalog, cycle, "heavy-cycle"), "light-sidecar"
    )
    vehicle_id = team_a.execute_command(shop.buy_design, team_id=team_a.team_id, design=cycle)
    design = team_a.db.get_row(Vehicle, vehicle_id).design
    driver.press_keys("2", "Down", "E", "Ctrl+A")
    driver.enter_texts("Wasp")
    vehicle = team_a.db.get_row(Vehicle, vehicle_id)
    assert (vehicle.name, vehicle.design) == ("Wasp", design)
    assert vehicle.design.tires["sidecar side"] == Tire("Standard", 4, 50)


@pytest.mark.parametrize("is_tracked", [True, False])
def test_complete_sheet_checks_track_damage_before_saving(driver, team_a, is_tracked):
    driver.press_keys("2", "A")
    dialog, checkbox = driver.dialog, driver.dialog.checkboxes["tracked"]
    for edit in (dialog.name, dialog.number_edits["HC"], *dialog.armor.values()):
        edit.setText("3")
    assert not checkbox.isChecked()
    dialog.tires.tire_type.setCurrentIndex(1)
    assert checkbox.isChecked()
    checkbox.setChecked(is_tracked)
    driver.press_keys("Enter")
    vehicle = teams.get_team_vehicles(team_a.db, team_a.team_id)[-1]
    assert (vehicle.name, vehicle.tracked) == ("3", is_tracked)


def test_shop_shows_whole_tire_size(driver, team_a):
    driver.press_keys("3", "S")
    combo = driver.dialog.tire_size
    assert combo.width() > combo.fontMetrics().horizontalAdvance("Extra-heavy trike") + 24


def test_invalid_armor_takes_no_focus_before_saving(driver, team_a):
    driver.press_keys("2", "A")
    driver.dialog.armor["front"].setText("x")
    driver.dialog.armor["back"].setFocus()
    driver.type_text("25")
    assert [driver.dialog.armor[face].text() for face in ("front", "back")] == ["x", "25"]
