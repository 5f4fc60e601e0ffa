import pytest

from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.roster import teams
from rallymarshal.core.answer_types import IntegerAnswer
from rallymarshal.games.death_rally.commands import new_teams
from rallymarshal_ui.pages.race.racers import ExtraColumn, Racer, RacerList
from rallymarshal_ui.widgets.dialog import FormDialog

EXTRAS = (
    ExtraColumn("skill", "Skill", 1, parse=IntegerAnswer(0, 5).parse_text),
    ExtraColumn("die", "Die", 6, options=[("d6", 6), ("d8", 8)]),
    ExtraColumn("wild", "Wild", True),
)
DEFAULTS = {"skill": 1, "die": 6, "wild": True}


@pytest.fixture
def dialog(driver, campaign):
    team = campaign.execute_command(teams.create_team, name="Reds")
    campaign.execute_command(new_teams.add_character, team_id=team.id, name="Ann", points={})
    dialog = FormDialog(driver.window, "Race", width=720)
    dialog.racer_list = RacerList(campaign.db, EXTRAS, get_extras=lambda _: {"skill": 4})
    dialog.body.addWidget(dialog.racer_list)
    dialog.submitted = []
    dialog.submit_form = lambda: dialog.submitted.extend(dialog.racer_list.get_racers())
    dialog.open()
    return dialog


@pytest.mark.parametrize("remove_key", ["Ctrl+Delete", "Ctrl+Shift+Backspace"])
def test_racers_are_entered_by_keyboard(driver, dialog, remove_key):
    submitted = dialog.submitted
    driver.enter_texts("Zed", "Gone", "<b>Yo</b>")
    driver.press_keys("Up", "Up", remove_key, "Tab", "Tab", "3", "Tab", "Down", "Tab", "Space")
    driver.press_keys("Enter", "Tab", "Down", "Enter", "Enter")
    assert submitted == [
        Racer(EventEntry("Zed"), DEFAULTS),
        Racer(EventEntry("<b>Yo</b>"), {"skill": 3, "die": 8, "wild": False}),
        Racer(EventEntry("Ann", 1, None, 1), DEFAULTS | {"skill": 4}),
    ]


def test_invalid_column_error_names_racer_and_preserves_input(driver, dialog):
    driver.type_text("Zed")
    driver.press_keys("Tab", "Tab", "9", "Enter", "Enter")
    assert dialog.error_label.text() == "Zed, Skill: 9 is out of range: enter 0 to 5."
    assert dialog.racer_list.rows[0].name_edit.text() == "Zed"


def test_teams_are_added_once_and_editing_name_unlinks_team(driver, dialog):
    dialog.racer_list.add_teams_button.click()
    dialog.racer_list.add_teams_button.click()
    assert [racer.entry for racer in dialog.racer_list.get_racers()] == [
        EventEntry("Ann", 1, None, 1)
    ]
    driver.press_keys("End", "a")
    assert [racer.entry for racer in dialog.racer_list.get_racers()] == [EventEntry("Anna")]
