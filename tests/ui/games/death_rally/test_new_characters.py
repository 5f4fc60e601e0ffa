from rallymarshal.campaign.roster import teams
from rallymarshal.games.death_rally.commands import characters, new_teams
from rallymarshal.storage.rows import Character, Team


def test_team_without_cars_gets_drivers_gunners_and_mechanics(campaign):
    team_id = campaign.execute_command(new_teams.add_quick_team, name="A", cash=0, cars=[])
    points = [
        characters.get_skill_points(campaign.db, member.id)
        for member in teams.get_living_characters(campaign.db, (team_id,))
    ]
    assert [max(p, key=p.get) for p in points] == ["Driver", "Gunner"] * 2 + ["Mechanic"] * 2
    assert {sum(p.values()) for p in points} == {60}


def test_players_spend_points_in_add_team_dialog(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+T")
    driver.type_text("Vipers")
    driver.dialog.characters_checkbox.click()
    _, name, _, remaining = driver.dialog.character_grid.rows[0]
    name.setFocus()
    name.selectAll()
    driver.type_text("Ada")
    driver.press_keys("Tab", "Up", "Enter")
    assert remaining.text() == "10 points too many"
    assert driver.dialog.error_label.text().startswith(
        "Ada: A new character has 60 points; this has 70."
    )
    assert campaign.db.count_rows(Team) == 0
    driver.dialog.character_grid.rows[0][2]["Handgunner"].setFocus()
    driver.press_keys("Down", "Enter")
    ada = campaign.db.find_rows(Character)[0]
    assert (ada.name, characters.get_skill_points(campaign.db, ada.id)) == (
        "Ada",
        {"Driver": 40, "Gunner": 20},
    )
