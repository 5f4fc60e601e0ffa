import pytest
from msgspec import to_builtins
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core import ledger
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.commands import fights, new_teams
from rallymarshal.games.death_rally.rules.encounters import get_encounter_rows
from rallymarshal.games.death_rally.rules.event_tables import StagePlan
from rallymarshal.games.death_rally.rules.tables import Rules
from support.rallies import RallyDriver, set_house_rule
from support.stages import (
    enable_damage_tracking,
    force_car_encounter,
    get_crew_ids,
    get_crew_prestige,
    get_team_cash,
    get_vehicle_damage,
)
from support.window_driver import get_table_texts

RULES = load_rules(Rules)
EVENTS = RULES.events


def start_rally_at_hazards(driver, campaign, *, has_prestige=False, **terms):
    """Open a rally with its hazards rolled, in which A1 and B1 fight and C1 leads."""
    rally = RallyDriver(campaign, encounters=has_prestige, **terms)
    if has_prestige:
        campaign.execute_command(
            teams.set_opening_balances,
            balances={ledger.get_prestige_account(get_crew_ids(rally, "C1")[0]): 5},
        )
    rally.play_until_fights(A1=60, B1=60, C1=80)
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    return rally


def get_encounter_panel(driver):
    panel = driver.race_window.docks["encounter"].panel
    return panel if panel and panel.isVisible() else None


def click_row(table_view, row_index):
    centre = table_view.visualRect(table_view.cell_model.index(row_index, 0)).center()
    QTest.mouseClick(table_view.viewport(), Qt.MouseButton.LeftButton, pos=centre)


def test_keyboard_rolls_reveals_and_ends_barricade(driver, campaign):
    rally = start_rally_at_hazards(driver, campaign, has_prestige=True)
    driver.enter_texts(12, 4, 9)
    assert get_table_texts(get_encounter_panel(driver).entries)[:2] == [
        ["Barrier counters", "9"],
        ["Grenades", "4d6"],
    ]
    driver.press_keys("Space", "Enter")
    assert (
        get_encounter_panel(driver).target_label.text() == "Against C1. It is a fight of its own."
    )
    assert get_encounter_panel(driver).secrecy_label.text() == "Secret"
    driver.press_keys("V")
    assert get_encounter_panel(driver).secrecy_label.text() == "Revealed"
    driver.press_keys("T")
    assert get_table_texts(get_encounter_panel(driver).entries)[-1] == ["C1", "Non-finisher"]
    driver.press_keys("Enter", "Ctrl+Enter")
    assert (rally.stage_state.closed, driver.dialog, get_crew_prestige(rally, "C1")) == (
        True,
        None,
        [0, -5],
    )


def test_drunken_fans_prompt_for_each_racer_outcome(driver, campaign):
    rally = start_rally_at_hazards(driver, campaign, has_prestige=True)
    driver.enter_texts(12, 11)
    driver.press_keys("T", "Enter", "Enter", "Y", "Enter", "Enter")
    driver.enter_texts(3, "")
    driver.press_keys("Ctrl+Enter")
    assert (rally.stage_state.closed, get_crew_prestige(rally, "C1")) == (True, [6, -3])


def test_mouse_ends_encounter_and_selects_effect_to_edit(driver, campaign):
    rally = start_rally_at_hazards(driver, campaign)
    force_car_encounter(rally, "C1", "Drunken fans")
    QTest.mouseClick(get_encounter_panel(driver).ending_buttons[0], Qt.MouseButton.LeftButton)
    driver.race_window.docks["encounter"].raise_()
    driver.press_keys()
    click_row(get_encounter_panel(driver).entries, 1)
    driver.enter_texts(4, "")
    driver.press_keys("Ctrl+Enter")
    assert get_crew_prestige(rally, "C1") == [1, 4]


def test_custom_encounter_is_validated_and_applied(driver, campaign):
    rally = start_rally_at_hazards(driver, campaign)
    driver.press_keys("E")
    dialog = driver.dialog
    dialog.name.setText("<b>R&D</b>")
    dialog.prestige.setText("2")
    dialog.cash.setText("lots")
    driver.press_keys("Enter")
    assert "isn't an amount" in dialog.error_label.text()
    dialog.cash.setText("-$1,200")
    driver.press_keys("Enter")
    assert get_encounter_panel(driver).tabs.tabText(0) == "1 · <b>R&&D</b>"
    driver.press_keys("V", "Enter", "Ctrl+Enter")
    assert (get_crew_prestige(rally, "A1"), get_team_cash(rally, "A1")) == ([3, 3], 8800)


def test_paris_dakar_offers_terrorist_encounter(driver, campaign):
    start_rally_at_hazards(driver, campaign, plan=EVENTS["paris-dakar"])
    driver.press_keys("O", "2")
    assert (
        get_encounter_panel(driver).target_label.text() == "Against B1. It joins its fight with A1."
    )
    assert (
        get_encounter_panel(driver).start_label.text()
        == 'Starts 12" ahead of A1, which comes on at 60 mph.'
    )


def test_keyboard_records_salvage_stop(driver, campaign):
    rally = start_rally_at_hazards(driver, campaign, plan=EVENTS["dublin-athens"])
    rally.run_stage_command(fights.toggle_wrecked, fight_id="1-2", car=2)
    driver.press_keys("Enter", "L", "1")
    assert driver.result.salvage == {1: 15}
    driver.enter_texts(40)
    assert get_table_texts(driver.race_window.race_screen.table)[0][-2] == "1:40:00.0"


@pytest.mark.parametrize("name", ["Bandits", "TV report", "Pleased sponsor", "Limpet mine"])
def test_secret_encounter_does_not_change_privacy_mode_rendering(driver, campaign, name):
    rally = start_rally_at_hazards(driver, campaign)
    driver.session.set_privacy_mode(True)
    before = driver.window.grab().toImage()
    force_car_encounter(rally, "C1", name)
    assert driver.window.grab().toImage() == before


def test_privacy_mode_renders_all_secrets_identically_until_revealed(driver, campaign):
    rally = start_rally_at_hazards(driver, campaign)
    driver.press_keys("Enter")
    driver.session.set_privacy_mode(True)
    images = []
    for car, name in (("C1", "Barricade"), ("B1", "Drunken fans"), ("C1", "Bandits")):
        force_car_encounter(rally, car, name)
        images.append(driver.window.grab().toImage())
        campaign.undo_step()
    assert images[0] == images[1] == images[2]
    campaign.redo_step()
    driver.press_keys("Enter")
    assert not driver.result.fights[1].done
    driver.press_keys("V")
    assert get_encounter_panel(driver).start_label.text() == 'Starts 20" behind C1, at 100 mph.'


@pytest.mark.parametrize("name", ["Limpet mine", "Barricade"])
def test_privacy_mode_requests_no_roll_that_reveals_encounter(driver, campaign, name):
    set_house_rule(
        campaign, "encounters", [{**to_builtins(get_encounter_rows(RULES)[name]), "upto": None}]
    )
    rally = start_rally_at_hazards(driver, campaign, has_prestige=True)
    driver.session.set_privacy_mode(True)
    check_image = driver.window.grab().toImage()
    driver.enter_texts(2)
    no_encounter_image = driver.window.grab().toImage()
    driver.press_keys("Ctrl+Z")
    driver.enter_texts(12)
    assert driver.window.grab().toImage() == no_encounter_image != check_image
    encounter = rally.result.encounters[rally.ids["C1"]]
    assert (encounter.row.name, bool(encounter.blast or encounter.kit)) == (name, True)
    driver.press_keys("Ctrl+Z")
    assert (rally.result.checks, rally.result.encounters) == ({}, {})


def test_roller_shows_typed_damage_except_in_privacy_mode(driver, campaign):
    rally = RallyDriver(campaign, "A1 B1")
    enable_damage_tracking(rally, "A1", tire=4)
    rally.announce_conditions()
    rally.reveal_speeds(A1=100, B1=55)
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    driver.enter_texts(12, "6521")
    roller = driver.race_window.docks["roller"].panel
    assert [row[1:] for row in get_table_texts(roller.hazard_table)[1::3]] == [
        ["Front left tire panic stop", "−4 destroyed"],
        ["Back right tire panic stop", "−1 3 left"],
    ]
    assert roller.breakdown.text() == "Suggested: no, it has lost too many wheels"
    driver.session.set_privacy_mode(True)
    assert (len(get_table_texts(roller.hazard_table)), roller.breakdown.text()) == (1, "")
    driver.session.set_privacy_mode(False)
    driver.press_keys("Enter", "Shift+Space", "Ctrl+Enter")
    assert (driver.result.unfinished, sum(get_vehicle_damage(rally, "A1").values())) == (
        {1: "immobilized"},
        11,
    )


def test_new_rally_dialog_copies_and_starts_event(driver, campaign):
    campaign.execute_command(new_teams.add_sample_team)
    driver.window.set_campaign(campaign)
    rally_dialog = driver.trigger_menu_item("New Death Rally")
    rally_dialog.plan.set_value(EVENTS["bombard-rac"])
    rally_dialog.edit_button.click()
    editor = driver.dialog
    editor.stages.remove_button.click()
    editor.stages.add_button.click()
    editor.stages.miles.setFocus()
    driver.enter_texts("far")
    assert editor.error_label.text() == "Stage 2: “far” isn't a number."
    editor.stages.miles.selectAll()
    driver.enter_texts("12.5")
    original = EVENTS["bombard-rac"]
    first, *rest = original.stages[1:]
    stages = first, replace(first, miles=12.5), *rest
    copy = replace(original, name="Bombard RAC (copy)", stages=stages)
    assert rally_dialog.plan.value == copy
    driver.press_keys("Enter")
    assert driver.session.current_event.name == "Bombard RAC (copy)"


def test_race_menu_creates_and_removes_custom_event(driver, campaign):
    driver.window.set_campaign(campaign)
    editor = driver.trigger_menu_item("Death Rally event editor")
    editor.name.setText("Night owl")
    editor.stages.night.click()
    editor.accept()
    assert get_active_rules(campaign.db, Rules).events["night-owl"].stages == (
        StagePlan(night=True),
    )
    editor = driver.trigger_menu_item("Death Rally event editor")
    editor.source.set_value(("night-owl", False))
    editor.delete_button.click()
    assert get_active_rules(campaign.db, Rules).events == EVENTS


def test_pending_challenge_opens_its_encounter_panel(driver, campaign):
    rally = start_rally_at_hazards(driver, campaign)
    force_car_encounter(rally, "A1", "TV report")
    force_car_encounter(rally, "C1", "Sponsor's challenge")
    driver.press_keys("Ctrl+2", "Ctrl+G", "Enter")
    assert get_encounter_panel(driver).target_label.text() == "For C1."
