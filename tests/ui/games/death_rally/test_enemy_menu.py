import pytest

from rallymarshal.games.death_rally.commands import encounters, enemies
from support.rallies import RallyDriver
from support.shop import BADGER
from support.window_driver import get_table_texts


@pytest.fixture
def list_designs(driver, campaign):
    rally = RallyDriver(campaign, cars="A1 B1")
    rally.play_until_fights(A1=60, B1=70)
    rally.run_stage_command(encounters.force_encounter, car=rally.ids["A1"], name="Bandits")
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    arguments = campaign.db, rally.stage_state.stage.id, rally.ids["A1"]
    return lambda: [enemy.design for enemy in enemies.get_enemies(*arguments).members]


def list_changed_numbers(before, after):
    return [n for n, (old, new) in enumerate(zip(before, after, strict=True), 1) if old != new]


def test_keys_reroll_and_replace_enemies(driver, list_designs):
    table = driver.race_window.docks["encounter"].panel.entries
    assert [row[0][:8] for row in get_table_texts(table)] == [f"Bandit {n}" for n in "ABCDEF"]
    for keys, expected in (("J 1", [1, 2, 3, 4, 5, 6]), ("J 2 4", [4]), ("J 3 2 Enter", [2])):
        before = list_designs()
        driver.press_keys(*keys.split())
        assert list_changed_numbers(before, list_designs()) == expected


def test_designer_edits_one_enemy(driver, list_designs):
    before = list_designs()
    driver.press_keys("J", "4", "3", "A")
    driver.type_text("1")
    driver.press_keys("Enter", "P", "Enter")
    assert list_changed_numbers(before, list_designs()) == [3]
    assert list_designs()[2].armor["front"].plastic == 1
    assert driver.race_window.isVisible()


def test_designer_shows_encounter_budget_instead_of_team_cash(driver, campaign, list_designs):
    driver.press_keys("Ctrl+2", "Ctrl+1", "J", "4", "2")
    editor = (page := driver.window.workspace.currentWidget()).editor
    panel, enemy = page.summary_panel, editor.draft.enemy
    for number in range(1, 7):
        campaign.execute_command(
            enemies.set_enemy_design,
            stage_id=enemy.stage_id,
            car=enemy.car,
            number=number,
            design=BADGER,
            override="Test setup",
        )
    editor.set_design(BADGER)
    assert panel.team_combo.currentText() == "Enemy: Bandit B"
    assert get_table_texts(panel.totals_table)[-4:] == [
        ["Top speed", "95 mph"],
        ["Encounter budget", "$40,000"],
        ["Other enemies", "$40,850"],
        ["Budget left", "−$9,020"],
    ]
    assert "$49,020 is over the encounter's budget of $40,000." in panel.limits_label.text()
    driver.press_keys("W", "Down")
    assert get_table_texts(panel.totals_table)[-2] == ["Team cash", "$10,000"]
    assert panel.submit_button.text() == "Buy…"
