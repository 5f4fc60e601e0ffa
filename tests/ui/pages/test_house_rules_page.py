import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit

from rallymarshal.campaign.rules import house_rules, setting_text
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import HouseRule
from rallymarshal_ui.pages.house_rules.columns import has_key_column
from support.random_play import start_sample_event
from support.sorting import click_header, get_column_texts


@pytest.fixture
def page(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.window.show_page("rules")
    return driver.window.workspace.pages["rules"]


def select_setting(page, predicate):
    """Focus the cell of the first setting that satisfies predicate, and return the setting."""
    for section in house_rules.build_sections(page.session.db, Rules):
        for row in section.rows:
            for index, setting in enumerate(row):
                if predicate(setting):
                    page.section_tree.select_key((page.game_combo.value, section.path))
                    page.invalidate_view()
                    column_index = index + has_key_column(section) if section.is_table else 1
                    page.settings_table.select_key([s.path for s in row], column_index)
                    page.settings_table.setFocus()
                    return setting
    raise LookupError("No setting satisfies predicate.")


def select_purse(page):
    select_setting(page, lambda setting: setting.title == "Purse per stage")


def get_current_text(page):
    return page.settings_table.currentIndex().data()


def test_rejected_value_keeps_editor_open_with_reason_below_cell(driver, page):
    select_purse(page)
    table = page.settings_table
    driver.enter_texts("ten")
    editor, label = QApplication.focusWidget(), table.error_label
    assert (type(editor), editor.text()) == (QLineEdit, "ten")
    assert (label.isVisible(), label.text()) == (True, "“ten” isn't a number.")
    assert label.y() == editor.geometry().bottom() + 1
    driver.press_keys("Ctrl+A")
    driver.enter_texts(2500)
    assert (get_current_text(page), label.isVisible(), table.hasFocus()) == ("2500", False, True)


@pytest.mark.parametrize("keys", [("Enter", "Enter"), ("7", "Esc"), ("x", "Enter", "Esc")])
def test_unchanged_or_cancelled_edit_stores_nothing(driver, page, campaign, keys):
    select_purse(page)
    driver.press_keys(*keys)
    assert (campaign.db.find_rows(HouseRule), page.settings_table.hasFocus()) == ((), True)
    assert not page.settings_table.error_label.isVisible()


def test_click_outside_editor_commits(driver, page):
    select_purse(page)
    driver.type_text("12")
    page.search_edit.setFocus(Qt.FocusReason.MouseFocusReason)
    assert get_current_text(page) == "12"


def test_checkbox_is_set_by_click_and_by_typed_letter(driver, page, campaign):
    select_setting(page, lambda setting: setting.path[-1] == "non_finisher_never_faster")
    table = page.settings_table
    rect = table.visualRect(table.currentIndex())
    position = QPoint(rect.left() + 10, rect.center().y())
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=position)
    assert get_active_rules(campaign.db, Rules).switches.non_finisher_never_faster
    driver.enter_texts("n")
    assert not get_active_rules(campaign.db, Rules).switches.non_finisher_never_faster


@pytest.mark.parametrize("uses_mouse", [False, True])
def test_choice_is_edited_with_combo_box(driver, page, uses_mouse):
    select_setting(
        page, lambda s: s.value == "easy" and setting_text.list_setting_options(s.value_type)
    )
    driver.press_keys("Enter")
    combo_box = QApplication.focusWidget()
    assert isinstance(combo_box, QComboBox)
    if uses_mouse:
        combo_box.showPopup()
        popup = combo_box.view()
        position = popup.visualRect(popup.model().index(1, 0)).center()
        QTest.mousePress(popup.viewport(), Qt.MouseButton.LeftButton, pos=position)
    else:
        driver.press_keys("Down", "Enter")
    assert get_current_text(page) == "hard"
    assert page.settings_table.indexWidget(page.settings_table.currentIndex()) is None


def test_edit_in_sorted_table_changes_selected_setting(driver, page):
    select_purse(page)
    for _ in range(2):
        click_header(page.settings_table, "Value")
    driver.enter_texts(1)
    titles, values = (get_column_texts(page.settings_table, t) for t in ("Setting", "Value"))
    assert dict(zip(titles, values, strict=True))["Purse per stage"] == "1"
    assert page.settings_table.current_item[0].title == "Purse per stage"


def test_every_section_displays_its_rows(page):
    for game_index in range(page.game_combo.count()):
        page.game_combo.setCurrentIndex(game_index)
        for section in house_rules.build_sections(page.session.db, page.game_combo.value):
            page.section_tree.select_key((page.game_combo.value, section.path))
            page.invalidate_view()
            assert page.settings_table.model().rowCount() == len(section.rows)


def search_rules(driver, text):
    driver.press_keys("/")
    driver.type_text(text)


def test_page_opens_on_game_in_view(driver, campaign):
    start_sample_event(campaign, "neon-burn")
    driver.window.set_campaign(campaign)
    driver.window.show_page("rules")
    assert driver.window.workspace.pages["rules"].game_combo.currentText() == "Neon Burn"


def test_tree_groups_tables_under_readable_titles(page):
    (weather,) = page.section_tree.findItems("Weather", Qt.MatchFlag.MatchExactly)
    titles = [weather.child(index).text(0) for index in range(weather.childCount())]
    assert titles == ["Temperate", "Arctic", "Desert"]


def test_search_finds_catalog_row_of_another_game(driver, page):
    search_rules(driver, "weapons gauss")
    assert page.game_combo.currentText() == "Car Wars parts"
    assert get_column_texts(page.settings_table, "Name") == ["Gauss gun"]


def test_search_selects_matching_setting(driver, page):
    search_rules(driver, "straights first")
    assert [setting.path for setting in page.settings_table.current_item] == [
        ("fight", "straights_first")
    ]


def test_named_row_is_added_and_only_it_can_be_removed(driver, page, campaign):
    search_rules(driver, "weapons gauss")
    page.settings_table.setFocus()
    driver.press_keys("Ctrl+Delete")
    assert driver.message == "Other rules refer to this built-in row, so it can't be removed."
    driver.press_keys("Ctrl+Enter")
    driver.enter_texts("laser")
    assert driver.dialog is not None
    driver.press_keys("Ctrl+A")
    driver.enter_texts("Rail gun")
    assert [rule.path for rule in campaign.db.find_rows(HouseRule)] == ["weapons.rail-gun"]
    assert page.title_label.text() == "Weapons"
    assert page.row_label.text() == "Selected row: Rail gun"
    driver.press_keys("Ctrl+Delete")
    assert campaign.db.find_rows(HouseRule) == ()


@pytest.mark.parametrize(
    ("query", "expected"),
    [("sounding", []), ("critical hits", ["Add row", "Remove row"])],
)
def test_row_key_bindings_are_listed_only_for_tables(driver, page, query, expected):
    search_rules(driver, query)
    assert [binding.text for binding in driver.window.command_bar.key_bindings[3:]] == expected
