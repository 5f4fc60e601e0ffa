"""The Designer page, and the ways from a stat line to a team's vehicle."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFontMetrics, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules import house_rule_edits
from rallymarshal.campaign.service import Campaign
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.vehicles import Armor, Design, Location, Part
from rallymarshal.core.ledger import get_cash_account
from rallymarshal.games.death_rally.commands import designs, garage, new_teams, roster, shop
from rallymarshal.importers.house_rules import save_house_rules
from rallymarshal.storage.rows import HouseRule, SavedDesign, Vehicle
from rallymarshal_ui.games.death_rally.designer.catalog_items import iter_catalog_items
from rallymarshal_ui.games.death_rally.designer.catalog_panel import PART_MIME_TYPE
from rallymarshal_ui.theme import theme
from support import importing
from support.clipping import list_elided_texts
from support.edge_case_names import MARKUP
from support.secret_scanner import collect_widget_texts
from support.ui_crawler import UiCrawler
from support.window_driver import get_table_texts

HORNET = (
    "Hornet: compact, x-hvy. chassis, hvy. suspension, medium power plant, 4 PR tires, driver, "
    "RR front, ram plate. Armor: F50, R30, L30, B35, T10, U10. Accel. 5, top speed 95, HC 3; "
    "3,840 lbs., $8,170."
)


@pytest.fixture
def page(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+8")
    return driver.window.workspace.currentWidget()


@pytest.fixture
def team_id(campaign):
    campaign.execute_command(new_teams.add_quick_team, name="Adders", cash=1000, cars=[])
    return campaign.execute_command(new_teams.add_quick_team, name="Bees", cash=20_000, cars=[])


def get_totals(page):
    return dict(get_table_texts(page.summary_panel.totals_table))


def get_cash(campaign, team_id):
    return postings.get_balance(campaign.db, get_cash_account(team_id))


def paste_text(driver, text):
    QGuiApplication.clipboard().setText(text)
    driver.press_keys("Ctrl+V")


def add_part(driver, search_text, key="Enter"):
    driver.press_keys("/")
    driver.enter_texts(search_text)
    driver.press_keys(key)


def test_keys_alone_build_the_example_car(driver, page):
    for name in ("compact", "medium plant", "puncture", "ram plate"):
        add_part(driver, name)
    add_part(driver, "rr", "F")
    driver.press_keys("V", "Tab", "End", "Tab", "Down", "Down", "Esc", "A")
    for points in ("50", "35", "30", "30", "10", "10"):
        driver.type_text(points)
        driver.press_keys("Tab")
    assert get_totals(page) == {
        "Cost": "$8,170",
        "Weight": "3,840 of 4,440 lb",
        "Spaces": "8 of 10",
        "HC": "3",
        "HC over 60 mph": "3",
        "HC off-road": "0",
        "Acceleration": "5 mph",
        "Top speed": "95 mph",
    }
    cost_cell = page.summary_panel.totals_table.cell_model.rows[0].cells[1]
    assert "Ram plate: $975" in cost_cell.format_tooltip_text()
    driver.press_keys("C")
    assert QGuiApplication.clipboard().text().endswith("HC 3; 3,840 lbs., $8,170.")


def test_broken_limit_is_listed_and_undone(driver, page):
    paste_text(driver, HORNET)
    add_part(driver, "rr", "F")
    assert (
        "front weapons take 4 spaces, and one face may have 3"
        in page.summary_panel.limits_label.text()
    )
    driver.press_keys("I", "B")
    assert page.summary_panel.limits_label.text() == "✓ Within all limits"
    driver.press_keys("Ctrl+Z", "Ctrl+Z")
    assert get_totals(page)["Cost"] == "$8,170"
    driver.press_keys("Ctrl+Y")
    assert get_totals(page)["Cost"] == "$10,020"


def test_armor_is_nudged_and_spread(driver, page):
    paste_text(driver, HORNET)
    driver.press_keys("A", "Tab", "Up")
    assert get_totals(page)["Cost"] == "$8,183"
    driver.press_keys("S")
    assert get_totals(page)["Weight"] == "4,197 of 4,440 lb"


def test_face_takes_a_click_and_a_drop(driver, page):
    QTest.mouseClick(page.diagram.buttons[Location.LEFT], Qt.MouseButton.LeftButton)
    mime_data = QMimeData()
    mime_data.setData(PART_MIME_TYPE, b"")
    args = Qt.DropAction.CopyAction, mime_data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier(0)
    for event in (QDragEnterEvent(QPointF(5, 5), *args), QDropEvent(QPointF(5, 5), *args)):
        QApplication.sendEvent(page.diagram.buttons[Location.TURRET], event)
    assert get_table_texts(page.parts_table)[1:] == [
        ["Machine gun left, 20 shots", "$1,500", "1"],
        ["Machine gun 2 turret, 20 shots", "$1,500", "0"],
    ]
    assert page.frame_panel.turret_combo.currentText() == "One-space turret"


def test_catalog_sorts_by_mean_damage(page):
    table = page.catalog_panel.table
    table.horizontalHeader().setSortIndicator(4, Qt.SortOrder.DescendingOrder)
    assert get_table_texts(table)[0] == ["Multi-fire rocket pod", "$450", "150", "2", "6×1d"]


def test_ammunition_and_targets_are_edited(driver, page):
    paste_text(driver, HORNET)
    add_part(driver, "heat")
    assert get_totals(page)["Cost"] == "$8,345"
    add_part(driver, "wheelguard")
    driver.press_keys("E")
    for wheel in ("back left", "front left"):
        driver.dialog.target_boxes[wheel].toggle()
    driver.press_keys("Enter")
    assert get_totals(page)["HC"] == "2"
    page.parts_table.select_key("Recoilless rifle")
    driver.press_keys("E")
    driver.dialog.load_rows[0].shots_field.setValue(4)
    driver.press_keys("Enter")
    assert ["Recoilless rifle front, 4 HEAT", "$1,710", "2"] in get_table_texts(page.parts_table)


def test_sidecar_has_its_own_parts_and_totals(driver, page):
    add_part(driver, "heavy sidecar")
    assert driver.message == "Only a medium or heavy cycle can pull a sidecar."
    for name in ("heavy cycle", "heavy sidecar"):
        add_part(driver, name)
    driver.press_keys("K")
    add_part(driver, "mg", "R")
    assert get_totals(page)["Sidecar weight"] == "565 of 750 lb"
    assert get_table_texts(page.parts_table) == [["Machine gun right, 20 shots", "$1,500", "1"]]


def test_pasted_line_shows_differences_and_unmatched_words(driver, page):
    paste_text(driver, HORNET.replace("$8,170", "$8,200").replace("driver", "driver, fuzzy dice"))
    assert page.stat_line_panel.reading_label.text() == (
        "The stated cost is 8,200, and its parts give 8,170. No part matches “fuzzy dice”."
    )
    paste_text(driver, "Good evening")
    assert "contains no stat line" in driver.message


def test_draft_survives_reopening_and_is_hidden_in_privacy_mode(driver, page, campaign):
    paste_text(driver, HORNET)
    path = campaign.file.path
    driver.window.close_campaign()
    driver.window.open_campaign(path)
    driver.press_keys("Ctrl+8")
    page = driver.window.workspace.currentWidget()
    assert get_totals(page)["Cost"] == "$8,170"
    driver.session.set_privacy_mode(True)
    driver.press_keys("O", "C")
    assert (driver.dialog, collect_widget_texts(page)) == (None, [])
    assert page.notice_label.text() == "Hidden in privacy mode."


def test_library_saves_opens_and_deletes(driver, page, campaign):
    paste_text(driver, HORNET)
    driver.press_keys("Ctrl+S", "G", "Enter")
    assert 18_000 <= int(get_totals(page)["Cost"][1:].replace(",", "")) <= 20_000
    driver.press_keys("O")
    assert len(get_table_texts(driver.dialog.table)) > 15
    driver.enter_texts("hornet")
    assert get_totals(page)["Cost"] == "$8,170"
    driver.press_keys("O", "Tab", "Delete", "Esc")
    assert not campaign.db.find_rows(SavedDesign)


def test_design_is_bought_then_refitted_from_the_garage(driver, team_id, page, campaign):
    paste_text(driver, HORNET)
    driver.press_keys("W", "End", "Esc", "P", "Enter")
    assert get_cash(campaign, team_id) == 11_830
    driver.press_keys("Ctrl+2", "]", "2", "F")
    add_part(driver, "mg", "B")
    assert get_table_texts(page.summary_panel.jobs_table) == [
        ["Install Machine gun", "–", "$1,600"]
    ]
    driver.press_keys("P", "Enter")
    assert get_cash(campaign, team_id) == 10_230
    driver.press_keys("Ctrl+Z")
    assert get_cash(campaign, team_id) == 11_830


def test_custom_part_is_a_house_rule_that_exports(driver, page, campaign, tmp_path):
    driver.press_keys("X")
    driver.type_text("Harpoon")
    driver.press_keys("Tab", "Down")
    for text in ("900", "120", "1", "2", "8", "5", "20", "4", "2d6+1"):
        driver.press_keys("Tab")
        driver.type_text(text)
    driver.press_keys("Enter", "F")
    assert get_table_texts(page.parts_table)[-1] == ["Harpoon front, 5 shots", "$1,000", "1"]
    save_house_rules(path := tmp_path / "rules.json", campaign.db.find_rows(HouseRule))
    with Campaign.create_file(tmp_path / "other.rally") as other:
        prepared = importing.prepare_import(other, "rules", path.read_bytes(), "rules.json")
        other.execute_command(prepared.run_import, lambda *_: None)
        assert designs.get_catalog(other.db).weapons["harpoon"].cost == 900
    campaign.execute_command(
        house_rule_edits.edit_setting, rules_type=Catalog, path=("weapons", "harpoon"), value=None
    )
    assert page.notice_label.text().startswith("The catalog has no entry “harpoon”.")
    driver.press_keys("N")
    assert get_table_texts(page.parts_table) == [["Driver", "$0", "2"]]


def test_pasted_car_is_equipped_paid_for_and_crewed_in_three_keys(driver, campaign, team_id):
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+2", "]")
    driver.key_press_count = 0
    paste_text(driver, HORNET)
    driver.press_keys("Alt+P", "Enter")
    assert driver.dialog is None
    (vehicle,) = teams.get_team_vehicles(campaign.db, team_id)
    rifle = garage.get_component(campaign.db, vehicle.id, "Recoilless rifle").part
    assert (rifle.dp, rifle.price, rifle.shots) == (4, 1500, 10)
    assert (bool(vehicle.driver_id), vehicle.gunner_id) == (True, None)
    assert (get_cash(campaign, team_id), driver.key_press_count) == (11_830, 3)


def test_import_is_unpaid_by_default_and_keeps_stated_figures(campaign, team_id):
    text = HORNET.replace("HC 3", "HC 2") + "\n" + importing.HORNET_STAT_BLOCK
    prepared = importing.prepare_import(campaign, "vehicle", text, team="Bees")
    campaign.execute_command(prepared.run_import, lambda *_: None)
    designed, manual = teams.get_team_vehicles(campaign.db, team_id)
    assert (designed.hc, designed.hc_off_road, bool(designed.design.revision_id)) == (2, -1, True)
    assert (manual.design.revision_id, get_cash(campaign, team_id)) == (None, 20_000)


def test_conversion_keeps_damage(driver, campaign, team_id):
    parts = Part("Recoilless rifle (front)", "weapon", 4, shots=10), Part("PP", "power plant", 8)
    sheet = Design(armor={"front": Armor(48)}, parts=parts)
    vehicle = Vehicle(team_id=team_id, name="Hornet", hc=3, stat_line=HORNET, tracked=True)
    vehicle_id = campaign.execute_command(
        roster.save_vehicle, vehicle=replace(vehicle, design=sheet)
    )
    damage = {"front armor": 7, "Recoilless rifle (front)": 1, "PP": 2}
    damage["Recoilless rifle (front) ammunition"] = 3
    campaign.execute_command(garage.apply_damage, vehicle_id=vehicle_id, damage=damage)
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+2", "]", "2", "V")
    assert driver.message == "Hornet now has catalog parts."
    components = garage.get_components(campaign.db, vehicle_id).values()
    assert {c.name: c.remaining for c in components if c.loss} == {
        "front armor": 41,
        "Power plant": 6,
        "Recoilless rifle (front)": 3,
        "Recoilless rifle (front) ammunition": 7,
    }


def test_no_view_or_dialog_has_a_layout_defect(driver, team_id, page, qtmodeltester):
    crawler = UiCrawler(driver.window, qtmodeltester)
    paste_text(driver, HORNET.replace("Hornet", MARKUP))
    driver.press_keys("W", "End", "Esc")
    for binding in page.get_key_bindings():
        if binding.key in ("E", "P", "O", "G", "X"):
            crawler.inspect_action(binding.text, binding.callback)
    for name in ("heavy cycle", "heavy sidecar", "metal armor"):
        add_part(driver, name)
        crawler.inspect_with_tabs(name)
    assert (crawler.defects, len(crawler.view_titles)) == ({}, 8)


def test_team_without_cars_spends_its_loan_on_a_named_design(driver, page, campaign):
    driver.press_keys("Ctrl+T")
    driver.enter_texts("Reds")
    driver.press_keys("P")
    driver.enter_texts("Comet")
    assert driver.message == "Reds now has Comet."
    assert get_cash(campaign, page.summary_panel.team_combo.value) == 97_100
    driver.press_keys("A")
    assert driver.message == ""


def test_conversion_asks_for_a_missing_stat_line(driver, campaign, team_id):
    vehicle = Vehicle(team_id=team_id, name="Wasp", hc=3)
    vehicle_id = campaign.execute_command(roster.save_vehicle, vehicle=vehicle)
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+2", "]", "2", "V", "Enter")
    assert driver.dialog.error_label.text() == "Wasp has no stat line. Paste or type one."
    driver.enter_texts(HORNET)
    assert driver.message == "Wasp now has catalog parts."
    assert campaign.db.get_row(Vehicle, vehicle_id).stat_line == HORNET


def test_chassis_and_suspension_are_in_the_catalog(driver, page):
    for name in ("extra-heavy chassis", "off-road susp"):
        add_part(driver, name)
    totals = get_totals(page)
    assert (totals["Cost"], totals["Weight"]) == ("$7,100", "2,870 of 6,120 lb")
    driver.press_keys("Ctrl+Z", "Ctrl+Z")
    for name in ("heavy cycle", "extra-heavy chassis"):
        add_part(driver, name)
    assert driver.message == "A cycle or sidecar has the standard chassis."


@pytest.mark.parametrize(
    ("keys", "expected_text"),
    [((), "Add"), (("/",), "Select"), (("/", "Enter"), "Add"), (("I",), "Edit"), (("A",), "Done")],
)
def test_command_bar_names_what_enter_does(driver, page, keys, expected_text):
    driver.press_keys(*keys)
    assert driver.session.command_bar.key_bindings[0].text == expected_text


def test_new_design_has_no_metal_fields(driver, page):
    add_part(driver, "metal armor")
    menu = page.new_button.menu()
    menu.aboutToShow.emit()
    add_part(driver, "mg")
    menu.activeAction().trigger()
    assert (page.editor.design.name, page.frame_panel.has_metal) == ("New car", False)


def test_buying_a_trike_reports_an_untrained_driver(driver, team_id, page):
    add_part(driver, "heavy trike")
    add_part(driver, "super trike")
    driver.press_keys("P", "Tab", "End", "Enter")
    assert driver.message.startswith("Bees now has New car. ")
    assert driver.message.endswith(" has no Cyclist skill, which lowers the HC of New car.")


def test_override_reason_of_a_dialog_is_a_draft(driver, team_id, page):
    driver.press_keys("P", "Enter")
    driver.type_text("on credit")
    driver.press_keys("Esc", "P")
    assert driver.dialog.override_reason == ""
    driver.press_keys("Enter")
    assert driver.dialog.override_reason == "on credit"


@pytest.mark.parametrize(("body", "face"), [("heavy trike", "front"), ("rev. heavy trike", "back")])
def test_lone_wheel_of_a_trike_is_visible(driver, page, body, face):
    paste_text(driver, f"Trio: {body}, super trike power plant, 3 PR tires, driver. Armor: F5, B5.")
    image = page.diagram.grab().toImage()
    y = 10 if face == "front" else image.height() - 10
    assert image.pixelColor(image.width() // 2, y) == theme.get_colour("faint")


def test_long_refit_job_name_gets_a_taller_row(driver, team_id, page):
    paste_text(driver, HORNET)
    driver.press_keys("W", "End", "Esc", "P", "Enter", "Ctrl+2", "]", "2", "F")
    add_part(driver, "improved fire ext")
    table = page.summary_panel.jobs_table
    assert get_table_texts(table)[0][0] == "Install Improved fire extinguisher"
    assert list_elided_texts(table.grab) == []
    assert table.rowHeight(0) >= 2 * QFontMetrics(theme.get_font(12)).height()


def test_tire_and_ammunition_names_are_not_elided(driver, page):
    driver.window.resize(1366, 768)
    paste_text(driver, HORNET)
    frame_panel, table = page.frame_panel, page.catalog_panel.table
    assert frame_panel.tires_combo.currentText() == "Puncture-resistant"
    assert frame_panel.back_tires_combo.itemText(3) == "Back: PR"
    page.catalog_panel.search_edit.setText("laser-guided")
    assert get_table_texts(table)[0][0] == "Laser-guided ammo"
    for item in iter_catalog_items(page.editor.catalog):
        if item.table == "ammunition":
            page.catalog_panel.search_edit.setText(item.name)
            assert list_elided_texts(table.grab) == []


def test_enter_presses_the_focused_button_of_the_refit_dialog(driver, campaign, page, team_id):
    paste_text(driver, HORNET)
    vehicle_id = campaign.execute_command(
        shop.buy_design, team_id=team_id, design=page.editor.design
    )
    page.editor.start_refit(vehicle_id)
    add_part(driver, "mg", "B")
    driver.press_keys("P")
    assert driver.dialog.focusWidget() is driver.dialog.ok_button
    driver.press_keys("Shift+Tab", "Enter")
    assert (driver.dialog, get_cash(campaign, team_id)) == (None, 11_830)
    driver.press_keys("P", "Enter")
    assert get_cash(campaign, team_id) == 10_230


def test_fractional_cost_shows_cents(driver, page):
    add_part(driver, "light rocket", "F")
    add_part(driver, "armor-piercing")
    assert get_table_texts(page.parts_table)[-1][1:] == ["$112.50", "0.5"]
