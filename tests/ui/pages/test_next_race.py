"""One-off racers are remembered, and the next race begins with the last line-up."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.games.death_race.commands.races import stop_race
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules.setup import Pilot
from rallymarshal.games.neon_burn.commands import races, tracks
from rallymarshal.games.neon_burn.commands.races import RaceType
from rallymarshal.games.neon_burn.rules.setup import Kit
from rallymarshal.games.neon_burn.rules.tables import Rules
from rallymarshal_ui.framework.registry import get_ui_plugin
from support.death_races import start_death_race


def settle_and_show(driver, campaign, event_id):
    campaign.execute_command(lifecycle.end_event, event_id=event_id)
    campaign.execute_command(lifecycle.settle_event, event_id=event_id)
    driver.window.set_campaign(campaign)
    driver.press_keys("Esc")  # Dismisses the resume banner.


@pytest.fixture
def armed_kit(driver, campaign):
    rules = get_active_rules(campaign.db, Rules)
    kit = Kit(8, {"Speed": 3}, (rules.weapons["mines"],), (rules.tricks["second-wind"],))
    event_id = campaign.execute_command(
        races.start_race,
        track=tracks.roll_track(campaign.db, 0),
        starters=[(EventEntry("Vex"), kit), (EventEntry("Moth"), Kit())],
        kind=RaceType.COMBAT,
        field=Kit(),
    )
    settle_and_show(driver, campaign, event_id)
    return kit


def test_next_race_keeps_line_up_race_type_tricks_and_weapons(driver, armed_kit):
    driver.press_keys("Enter")
    assert len(driver.dialog.racers.get_racers()) == 2
    driver.press_keys("Enter")
    assert driver.dialog is None
    event = driver.session.current_event
    names = [info.name for info in driver.session.entrant_infos.values()]
    assert (event.id, names) == (2, ["Vex", "Moth", "The Field"])
    assert next(iter(races.load_race_terms(event).kits.values())) == armed_kit


def test_weapons_return_when_combat_league_is_selected(driver, armed_kit):
    driver.session.open_dialog(get_ui_plugin("neon-burn").load_new_event_dialog())
    driver.enter_texts("vex")
    dialog = driver.dialog
    extras = dialog.racers.get_racers()[0].extras
    assert (extras["tricks"], extras["weapons"]) == (armed_kit.tricks, ())
    dialog.kind.set_value(RaceType.COMBAT)
    assert dialog.racers.get_racers()[0].extras["weapons"] == armed_kit.weapons


def test_typed_name_restores_aircraft(driver, campaign):
    starters = [
        (EventEntry(n), Pilot(8, aircraft=a)) for n, a in (("Porco", "Savoia"), ("Curtis", ""))
    ]
    settle_and_show(
        driver, campaign, campaign.execute_command(chases.start_chase, starters=starters)
    )
    driver.session.open_dialog(get_ui_plugin("deaths-chase").load_new_event_dialog())
    driver.enter_texts("Porco", "Gina")
    assert [r.extras["aircraft"] for r in driver.dialog.pilots.get_racers()] == ["Savoia", ""]


@pytest.mark.parametrize(
    ("text", "keys", "expected"),
    [
        ("Porco", [Qt.Key.Key_Return], ["Porco", "Gina"]),
        ("Por", [Qt.Key.Key_Return], ["Por", "Gina"]),
        ("por", [Qt.Key.Key_Down, Qt.Key.Key_Return], ["Porco", "Gina"]),
    ],
)
def test_enter_in_completer_popup_moves_to_next_row(driver, campaign, text, keys, expected):
    settle_and_show(driver, campaign, start_death_race(campaign, names=("Porco", "Gina"))[0])
    dialog = driver.trigger_menu_item("New Death's Chase")
    driver.type_text(text)
    for key in keys:
        QTest.keyClick(QApplication.activePopupWidget(), key)
    assert QApplication.activePopupWidget() is None
    driver.type_text("Gina")
    assert [racer.entry.name for racer in dialog.pilots.get_racers()] == expected


def test_next_death_race_keeps_rolled_drive_skills(driver, campaign):
    event_id, stage_id = start_death_race(campaign, names=("Porco", "Gina"))
    driver.window.set_campaign(campaign)
    driver.press_keys("Esc")
    driver.enter_texts(1, 30, 6, 30)
    campaign.execute_command(stop_race, stage_id=stage_id)
    campaign.execute_command(lifecycle.settle_event, event_id=event_id)
    start_death_race(campaign, names=("Porco", "Gina"))  # Its drive skills are not rolled yet.
    driver.session.show_event(event_id)
    dialog = driver.trigger_menu_item("Start the next race")
    assert [racer.extras["skill"] for racer in dialog.racers.get_racers()] == [2, 5]
