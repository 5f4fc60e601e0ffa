"""Whole campaigns by keys, from the loan through the rallies to the audit."""

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.ledger.postings import get_balance
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.core import ledger
from rallymarshal.games.death_rally.commands import designs, garage, new_teams, stock
from rallymarshal.games.death_rally.rules.accounts import (
    get_arrears_account,
    get_skill_account,
    get_wounds_account,
)
from support.paddock import PaddockDriver
from support.paddock_window import (
    close_stage,
    fill_dialog,
    play_until_fights,
    settle_rally,
    start_rally,
)
from support.shop import BADGER
from support.window_driver import get_table_texts


def test_team_outfits_from_loan_races_refits_repairs_and_reloads(driver, campaign):
    db = campaign.db
    team_id = campaign.execute_command(new_teams.add_quick_team, name="A", cash=100_000, cars=[])
    campaign.execute_command(designs.save_design, design=BADGER)
    rival = PaddockDriver(campaign, name="B")
    mechanic = teams.get_living_characters(db, (team_id,))[-1]
    rival.set_balance(get_skill_account(mechanic.id, "Mechanic"), 40)

    def get_cash():
        return get_balance(db, ledger.get_cash_account(team_id))

    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+2", "3")
    for fields, expected_cash in (
        (("badger",), 91_830),
        (("recoilless ammunition",), 91_480),
        (("puncture", None, "2"), 91_080),
    ):
        driver.press_keys("S")
        fill_dialog(driver, *fields)
        assert get_cash() == expected_cash
    start_rally(driver, "Bombard")
    play_until_fights(driver, 40, 40)
    close_stage(driver)

    driver.press_keys("Ctrl+2", "2", "D")
    fill_dialog(driver, "f6 fl5 recoilless rifle ammunition 4")
    driver.press_keys("F", "/")
    driver.type_text("machine gun")
    driver.press_keys("Esc", "B", "P", "Enter", "Ctrl+2")
    (vehicle,) = teams.get_team_vehicles(db, team_id)
    assert (vehicle.weight, get_cash()) == (3840, 91_080)

    driver.key_press_count = 0
    driver.press_keys("3", "R")
    assert [(row[0], row[2]) for row in get_table_texts(driver.dialog.table)] == [
        ("Change the front left tire of Badger", "$0"),
        ("Reload the Recoilless rifle of Badger", "$0"),
        ("Repair the front armor of Badger", "$200"),
        ("Badger: Install Machine gun", "$1,600"),
    ]
    assert driver.dialog.summary.text() == "4 jobs, for $1,800. Chance to finish all: about 100%."
    driver.press_keys("Enter")
    assert (driver.key_press_count, driver.message) == (3, "4 of 4 jobs done, for $1,800.")
    assert (teams.get_team_vehicles(db, team_id)[0].weight, get_cash()) == (4040, 89_280)
    assert stock.get_stock_counts(db, team_id) == {
        "Puncture-resistant tire (compact)": 1,
        "Puncture-resistant tire (compact, 5 hits)": 1,
        "Recoilless rifle ammunition": 6,
    }
    assert audit_campaign(db) == []
    driver.press_keys("Ctrl+Z")
    assert (teams.get_team_vehicles(db, team_id), get_cash()) == ((vehicle,), 91_080)


def test_two_rallies_with_clone_ransom_repair_and_default_pass_audit(driver, campaign):
    team_a, team_b = PaddockDriver(campaign, 30_000), PaddockDriver(campaign, 0, "B")
    driver.window.set_campaign(campaign)
    start_rally(driver, "Bombard")
    play_until_fights(driver, 40, 40)
    driver.press_keys("H")
    fill_dialog(driver, "f6 fl3")
    driver.press_keys("2", "D", "1")
    close_stage(driver)
    assert team_b.get_balance(ledger.get_dead_account(team_b.driver_id)) == 1

    driver.press_keys("Ctrl+G", "Enter", "Enter")  # The event's free clone.
    assert (team_b.get_balance(ledger.get_dead_account(team_b.driver_id)), team_b.cash) == (0, 0)
    driver.press_keys("Ctrl+2", "3", "Down", "Enter")
    fill_dialog(driver, "7 6 12")
    assert driver.message == "Repair the front armor of A1: done in 1 hour, for $200"
    assert (
        garage.get_component(team_a.db, team_a.vehicle_id, "front armor").remaining,
        team_a.cash,
    ) == (20, 29_800)
    driver.press_keys("Ctrl+1")
    for _ in range(4):
        play_until_fights(driver, 50, 40)
        close_stage(driver)
    settle_rally(driver)
    # B's second prize and one point of sponsorship don't meet the instalment.
    assert [team_b.cash, team_b.get_balance(get_arrears_account(team_b.team_id))] == [
        0,
        10_000,
    ]
    driver.press_keys("Ctrl+G", "Enter", "End", "Enter")
    assert team_b.get_balance(get_wounds_account(team_b.support_ids[-1])) == 1

    start_rally(driver, "Munich")
    play_until_fights(driver, 50, 40, checks=[12, 2])
    driver.press_keys("W")
    close_stage(driver)
    assert [item.kind for item in list_pending_items(team_a.db)] == [
        "ransom",
        "ransom",
        "seat",
        "arrears",
    ]
    before, prestige = (
        team_a.cash,
        team_a.get_balance(ledger.get_prestige_account(team_a.driver_id)),
    )
    driver.press_keys("Ctrl+G", "Enter", "Enter")
    driver.press_keys("Ctrl+G", "Enter", "Down", "Enter")
    assert (
        prestige,
        before - team_a.cash,
        team_a.get_balance(ledger.get_dead_account(team_a.gunner_id)),
    ) == (6, 6000, 1)
    for _ in range(7):
        play_until_fights(driver, 40, 50)
        assert driver.result.crews[next(iter(driver.result.crews))] == (team_a.driver_id,)
        close_stage(driver)
    settle_rally(driver)
    assert audit_campaign(team_a.db) == []
