from rallymarshal.campaign.log import write_log_entry
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.games.death_rally.rules.tables import Rules
from support.rallies import RallyDriver
from support.sorting import click_header, get_column_texts
from support.window_driver import get_table_texts


def open_page_after_two_stages(driver, campaign, page):
    rally = RallyDriver(campaign)
    for speeds in ((90, 80, 60), (60, 65, 60)):
        rally.play_until_fights(**dict(zip(rally.ids, speeds, strict=True)))
        rally.close_stage()
    driver.window.set_campaign(campaign)
    driver.window.show_page(page)
    return rally, driver.window.workspace.pages[page]


def test_past_speed_is_corrected_by_keyboard_after_preview(driver, campaign):
    rally, page = open_page_after_two_stages(driver, campaign, "timeline")
    driver.press_keys("Up", "Enter")
    assert get_table_texts(page.stages_tab.stage_view.stage_table)[1][:4] == [
        "B1",
        "–",
        "80",
        "45:00.0",
    ]
    driver.enter_texts("speed b1", 170)
    dialog = driver.dialog
    assert dialog.result_label.text() == "The rules need one more answer before they can go on."
    driver.press_keys("Enter", "Down", "Enter")
    assert get_table_texts(dialog.standings_table)[1] == [
        "B1",
        "2",
        "same",
        "1:40:23.1",
        "1:46:33.7",
    ]
    assert rally.get_standings()[1] == ("B1", 2, 6023.1)
    driver.press_keys("Enter")
    assert driver.dialog is None
    assert rally.get_standings()[1] == ("B1", 2, 6393.7)


def test_adjustment_option_proposes_same_amounts_as_correction(driver, campaign):
    rally, _ = open_page_after_two_stages(driver, campaign, "timeline")
    driver.press_keys("Up", "Enter")
    driver.enter_texts("speed b1", 85)
    assert [row[1] for row in get_table_texts(driver.dialog.conflicts_table)] == [
        "A1 and B1 would have fought"
    ]
    driver.dialog.button_layout.itemAt(0).widget().click()
    driver.enter_texts("Misread the slip")
    assert rally.get_standings()[0] == ("B1", 1, 5864.3)
    assert rally.result.starts[rally.ids["B1"]] == 27000


def test_log_supports_search_and_undo_to_entry(driver, campaign):
    rally, page = open_page_after_two_stages(driver, campaign, "timeline")
    driver.press_keys("Ctrl+F")
    driver.enter_texts("CLOSE stage 1")
    assert [row[3] for row in get_table_texts(page.log_tab.table)] == ["Close stage 1"]
    driver.press_keys("Enter", "Enter")
    assert (rally.result.number, rally.stage_state.closed) == (1, True)


def test_house_rule_switch_and_table_are_edited_by_keyboard(driver, campaign):
    _, page = open_page_after_two_stages(driver, campaign, "rules")
    driver.press_keys("Enter", "Down", "Space")
    assert get_active_rules(campaign.db, Rules).switches.non_finisher_never_faster
    assert page.description_label.text().startswith("The game's own rule. As written")
    page.search_edit.setFocus()
    driver.enter_texts("purse per stage", "ten")
    assert driver.message == "“ten” isn't a number."
    driver.press_keys("Esc")
    driver.enter_texts(2500)
    assert get_table_texts(page.settings_table)[0] == ["Purse per stage", "2500", "10000"]


def test_log_sorts_and_searches_entries_beyond_first_page(driver, campaign):
    def write_entries(db):
        for number in range(200):
            write_log_entry(db, f"{'zZ'[number % 2]}one {number:03}")

    campaign.execute_command(write_entries)
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+F")
    driver.enter_texts("zone")
    table = driver.window.workspace.pages["timeline"].log_tab.table
    assert get_column_texts(table, "Entry")[::59] == ["Zone 199", "zone 140"]
    click_header(table, "Entry")
    entries = [line.split("\t")[3].lower() for line in table.to_tsv().splitlines()[1:]]
    assert entries == [f"zone {number:03}" for number in range(200)]


def test_log_sorts_by_every_column_with_blanks_last(driver, campaign):
    _, page = open_page_after_two_stages(driver, campaign, "timeline")
    driver.press_keys("Ctrl+F")
    first_texts = {}
    for title in ("Step", "Event", "No.", "Visible to"):
        click_header(page.log_tab.table, title)
        first_texts[title] = get_column_texts(page.log_tab.table, title)[0]
    assert first_texts == {
        "Step": "1",
        "Event": "1. Custom rally",
        "No.": "1",
        "Visible to": "Everyone",
    }
