"""Set-up forms, targeting, bounties and rescoring in the three smaller games."""

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.ledger.postings import get_balance
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.core.dice import Dice
from rallymarshal.core.ledger import get_cash_account
from rallymarshal.games.death_race.commands import bounties, races
from rallymarshal.games.death_race.rules.setup import Starter
from rallymarshal.games.death_race.rules.tables import Rules
from rallymarshal.games.deaths_chase.rules.setup import CombatStats
from rallymarshal.games.neon_burn.rules.setup import Kit, RaceType
from rallymarshal.games.neon_burn.rules.tables import Trick
from rallymarshal.storage.rows import Team
from rallymarshal_ui.games.death_race.race import road_map
from rallymarshal_ui.pages.house_rules.page import HouseRulesPage
from support.burns import RULES, BurnDriver
from support.buttons import list_button_names
from support.window_driver import get_table_texts


def get_setup(driver):
    return load_stage_input(driver.session.db, driver.session.stage_state.stage).setup


def start_race_with_pedestrians(driver, campaign):
    """Sections 4 and 5 each get two pedestrians aged 30: A and B, then C and D."""
    starters = [(EventEntry("Hound"), Starter(3)), (EventEntry("Fang"), Starter(3, 5000))]
    campaign.execute_command(races.start_race, starters=starters)
    driver.window.set_campaign(campaign)
    driver.press_keys("Esc", "Space")
    for _ in range(2):
        driver.enter_texts("1")
        driver.enter_texts("2", "2", "1", "30", "1", "30", "")


def test_combat_form_sets_figures_that_attack_uses(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.trigger_menu_item("New Death's Chase")
    driver.enter_texts("Ann", "Bo")
    dialog = driver.dialog
    dialog.pilots.rows[0].fields["combat"].click()
    driver.press_keys("Down", "Down", "Tab")
    driver.type_text("2d8")
    driver.press_keys("Tab", "2", "Tab", "Tab", "9", "Tab", "1")
    driver.press_keys("Enter")
    dialog.accept()
    assert get_setup(driver).pilots[1].combat == CombatStats(6, Dice(2, 8), 2, 1, 9, 1)


def test_kit_forms_add_preset_and_custom_items(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.trigger_menu_item("New Neon Burn")
    driver.enter_texts("Ann")
    dialog = driver.dialog
    dialog.kind.set_value(RaceType.COMBAT)
    dialog.racers.rows[0].fields["tricks"].click()
    driver.press_keys("End", "Tab", "Space", "Tab")
    driver.type_text("Nitro")
    driver.press_keys("Tab", "Down", "Tab", "3")
    driver.press_keys("Enter")
    dialog.racers.rows[0].fields["weapons"].click()
    driver.press_keys("Tab", "Space")
    driver.press_keys("Enter")
    dialog.accept()
    kit = get_setup(driver).kits[1]
    assert kit.tricks == (Trick("Nitro", "change", 3),)
    assert [weapon.name for weapon in kit.weapons] == ["Pulse cannon"]


def test_spending_selects_target_then_weapon(driver, campaign):
    kits = {"Ann": Kit(weapons=tuple(RULES.weapons.values()))}
    burn = BurnDriver(campaign, kits=kits, kind=RaceType.COMBAT)
    burn.enter_answers("6222", "2222", "2222", "", "", "")
    driver.window.set_campaign(campaign)
    driver.press_keys("Esc")
    pad = driver.race_window.race_screen.pad
    assert list_button_names(pad) == ["+1 Position", "Attack Bo", "Attack Cy"]
    driver.press_keys("3")
    driver.press_keys("4")
    assert burn["Cy"].resources["Integrity"] == 4


def test_quiet_roads_applies_to_one_race(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.trigger_menu_item("New Death Race")
    driver.dialog.quiet_roads.click()
    driver.enter_texts("Ann", "Bo", "")
    assert get_setup(driver).road_rules.switches.quiet_roads


def test_ram_advances_car_and_moves_no_survivor(driver, campaign):
    start_race_with_pedestrians(driver, campaign)
    rows = get_table_texts(driver.race_window.race_screen.table)
    assert [row[0] for row in rows] == ["1", "2", "A", "B", "C", "D"]

    def list_slots():
        return [p and (p.tag or p.name) for p in road_map.assign_slots(driver.result, 5)]

    assert list_slots() == ["C", "D", None]
    driver.press_keys("R", "1", "C")
    assert list_slots() == [None, "D", "Hound"]
    assert driver.race_window.race_screen.title.text() == "Leader on section 5 of 25"


def test_bounty_is_offered_once_after_race(driver, campaign):
    campaign.execute_command(teams.create_team, name="Vultures")
    account = get_cash_account(campaign.db.find_last_row(Team).id)
    initial_cash = get_balance(campaign.db, account)
    start_race_with_pedestrians(driver, campaign)
    driver.press_keys("R", "2", "3")
    campaign.execute_command(lifecycle.end_event, event_id=driver.session.event_id)
    driver.press_keys("B")
    driver.press_keys("1")
    assert get_balance(campaign.db, account) - initial_cash == 5000
    assert bounties.list_unpaid_bounties(campaign.db, driver.session.event_id) == {}


def test_age_table_edit_asks_before_rescoring(driver, campaign):
    start_race_with_pedestrians(driver, campaign)
    driver.press_keys("R", "1", "A")
    driver.session.page_requested.emit("rules")
    page = driver.window.findChild(HouseRulesPage)
    page.game_combo.set_value(Rules)
    page.search_edit.setText("Points by age")
    driver.press_keys("Esc", "Enter", "Down", "Down", "End")
    driver.enter_texts("55")
    assert driver.dialog.intro_label.text().endswith("Hound: 20 → 55")
    driver.press_keys("Esc")
    assert driver.result.get_total_score(1) == 20
    page.settings_table.setFocus()
    driver.enter_texts("55", "")
    assert driver.result.get_total_score(1) == 55
