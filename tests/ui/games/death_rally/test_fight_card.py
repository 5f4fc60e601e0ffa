"""Entering only the result of a fight."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QSize

from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.car_wars.vehicles import Part
from rallymarshal.games.death_rally.commands import garage, hits
from rallymarshal.games.death_rally.commands.adapter import ADAPTER
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.result import Escape, Kill
from rallymarshal.storage.rows import LogEntry
from rallymarshal_ui.framework.canvas import Canvas
from rallymarshal_ui.projector.playlist_builder import build_game_scene
from support.clipping import list_elided_texts
from support.exports import render_export
from support.rallies import RallyDriver
from support.stages import enable_damage_tracking, force_car_encounter, get_crew_prestige
from support.tracked_fights import create_armed_rally
from support.window_driver import get_table_texts, process_paint_events

FOUR_CARS = "A1 B1 C1 D1"


def open_card(driver, rally, **conditions):
    """Show a fight between all of the rally's cars, in order of entry."""
    rally.announce_conditions(**conditions)
    rally.reveal_speeds(**dict.fromkeys(rally.ids, 60))
    rally.roll_hazards()
    driver.window.set_campaign(rally.campaign)
    driver.press_keys("Enter")
    return driver.race_window.docks["planner"].panel


def get_outcome(rally, car):
    return rally.result.fights[0].outcomes[rally.ids[car]]


def list_fight_reports(campaign):
    entries = campaign.db.find_rows(LogEntry.Filter(public=True, headline=True))
    return [entry.text for entry in entries if " fight" in entry.text]


def test_kill_and_yield_prompts_use_card_numbers(driver, campaign):
    open_card(driver, rally := RallyDriver(campaign, FOUR_CARS))
    driver.press_keys("1", "K", "3", "2", "Y", "4", "Enter")
    assert list_fight_reports(campaign) == ["A1, B1, C1 and D1 fight: A1 kills C1; B1 yields to D1"]
    assert rally.result.unfinished == {rally.ids["C1"]: "wrecked"}


def test_tenth_car_is_on_second_page_of_prompt(driver, campaign):
    open_card(driver, rally := RallyDriver(campaign, "A1 A2 B1 B2 C1 C2 D1 D2 E1 E2"))
    driver.press_keys("1", "K", "9", "K", "Space", "A")
    assert get_outcome(rally, "A1").kills == (Kill(rally.ids["E1"]), Kill(rally.ids["E2"]))


def test_wrecked_asks_for_killer(driver, campaign):
    open_card(driver, rally := RallyDriver(campaign, FOUR_CARS))
    driver.press_keys("2", "W")
    assert driver.race_window.input_controller.get_prompt() == "Who killed B1?"
    driver.press_keys("4", "Enter")
    assert rally.stage_state.context.notices == []
    driver.press_keys("Ctrl+Enter")
    assert get_crew_prestige(rally, "D1") == [4, 3]


@pytest.mark.parametrize(("key", "prestige"), [("1", [4, 3]), ("N", [2, 1])])
def test_unassigned_kill_is_flagged_before_closing(driver, campaign, key, prestige):
    open_card(driver, rally := RallyDriver(campaign, "A1 B1"))
    driver.press_keys("2", "W", "Enter")
    notice = driver.race_window.race_screen.notice
    assert notice.isVisible()
    assert "B1 is wrecked, and no car has the kill." in notice.text()
    driver.press_keys("K", key)
    assert not notice.isVisible()
    driver.press_keys("Ctrl+Enter")
    assert get_crew_prestige(rally, "A1") == prestige


@pytest.mark.parametrize(
    ("before", "after", "escape", "prestige"),
    [
        ("mg 2", "mg amm 8", Escape.ARMED, 0),
        ("mg 3", "f1", Escape.UNARMED, 1),
        ("f1", "mg 3", Escape.UNARMED, 1),
        ("mg amm 20", "f1", Escape.UNARMED, 1),
    ],
)
def test_getaway_is_fined_only_with_working_weapon(
    driver, campaign, before, after, escape, prestige
):
    rally = RallyDriver(campaign, "A1 B1")
    enable_damage_tracking(rally, "A1", parts=(Part("Machine gun", "weapon", 3, shots=20),))
    open_card(driver, rally)
    driver.press_keys("H")
    driver.enter_texts(before)
    driver.press_keys("G", "H")
    driver.enter_texts(after)
    assert get_outcome(rally, "A1").got_away is escape
    driver.press_keys("Enter", "Ctrl+Enter")
    assert get_crew_prestige(rally, "A1")[1] == prestige


def test_catalog_alias_names_part(campaign):
    rally = RallyDriver(campaign, "A1")
    enable_damage_tracking(rally, "A1", parts=(Part("Flamethrower", "weapon", 2, shots=10),))
    entries = hits.parse_hits(campaign.db, rally.get_vehicle("A1").id, "ft amm 8")
    assert entries == [("Flamethrower ammunition", 8)]


@pytest.mark.parametrize(("weather", "visibility"), [("Good", "−3"), ("Light rain", "−5")])
def test_night_lowers_visibility_everywhere(driver, campaign, weather, visibility):
    rally = RallyDriver(campaign, "A1 B1")
    rally.submit_answers({answer_keys.NIGHT: True})
    planner = open_card(driver, rally, weather=weather)
    assert planner.terms.text().endswith(f"visibility {visibility}")
    assert f"visibility {visibility}" in render_export(campaign, "cards", ".md").decode()
    tiles, canvas = {}, Canvas(QSize(1024, 768))
    canvas.draw_tile = lambda _, caption, value: tiles.update({caption: value})
    build_game_scene(build_public_view(campaign.db, rally.event_id))(canvas)
    assert tiles["Visibility"] == visibility


@pytest.mark.parametrize(
    ("encounter", "keys", "expected"),
    [
        ("Bandits", "K K Enter", "A1 fights the bandits: A1 kills 2 enemy vehicles; beaten off"),
        ("Bandits", "C", "A1 fights the bandits: crew taken"),
        ("Punks", "K Enter", "A1 fights the punks: A1 kills 1 enemy vehicle; enemies beaten"),
        ("Local ace", "Enter", "A1 fights the local ace: no enemy vehicle killed"),
        ("Punks", "G Enter", "A1 fights the punks: A1 gets away"),
        ("Punks", "W Enter", "A1 fights the punks: A1 wrecked"),
    ],
)
def test_players_report_has_kills_and_ending(driver, campaign, encounter, keys, expected):
    open_card(driver, rally := RallyDriver(campaign, "A1"))
    force_car_encounter(rally, "A1", encounter)
    driver.press_keys(*keys.split())
    rally.close_stage()
    assert list_fight_reports(campaign) == [expected]
    assert expected in render_export(campaign, "report", ".md").decode()


def test_legacy_stage_keeps_its_report(driver, campaign, monkeypatch):
    build_setup = ADAPTER.build_setup
    monkeypatch.setattr(
        type(ADAPTER), "build_setup", lambda _, *args: replace(build_setup(*args), is_legacy=True)
    )
    open_card(driver, RallyDriver(campaign, "A1 B1"))
    driver.press_keys("K", "Enter")
    assert list_fight_reports(campaign) == ["A1 and B1 fight: B1 wrecked"]


def test_card_shows_figures_of_four_cars_and_encounter_unclipped(driver, campaign):
    rally = create_armed_rally(campaign, FOUR_CARS)
    damage = {"left armor": 7, "Back gun": 3}
    campaign.execute_command(
        garage.apply_damage, vehicle_id=rally.get_vehicle("D1").id, damage=damage
    )
    rally.submit_answers({answer_keys.NIGHT: True})
    planner = open_card(driver, rally, road="Bad road", weather="Light rain")
    force_car_encounter(rally, "A1", "Local ace")
    driver.window.resize(1366, 768)
    driver.press_keys("V")
    driver.race_window.input_controller.dock_requested.emit("planner")
    process_paint_events()
    assert (driver.window.width(), driver.window.height()) == (1366, 768)
    assert [row[4:8] for row in get_table_texts(planner.line_up)[2:]] == [
        ["3", "D+2 G+2", "2 MG", "F20 B20 L20 R20 T20 U20"],
        ["3", "D+2 G+2", "MG", "F20 B20 L13 R20 T20 U20"],
    ]
    assert planner.line_up.verticalScrollBar().maximum() == 0
    assert planner.line_up.geometry().bottom() < planner.road_button.geometry().top()
    assert list_elided_texts(planner.grab) == []
    for label in (planner.cause_label, planner.reminders):
        assert label.height() >= label.heightForWidth(label.width())
    driver.session.set_privacy_mode(True)
    process_paint_events()
    assert get_table_texts(planner.line_up)[3][4:8] == ["3", "D+2 G+2", "", ""]


def test_kill_on_foot_is_entered_in_the_crew_dialog(driver, campaign):
    rally = RallyDriver(campaign, "A1 B1")
    open_card(driver, rally)
    driver.press_keys("2", "W", "1", "1", "M")
    gunner_id = rally.get_vehicle("A1").gunner_id
    for combo_box in (driver.dialog.methods[0], driver.dialog.feats[gunner_id][-1]):
        combo_box.setFocus()
        driver.press_keys("Down", "Down")
    driver.press_keys("Enter", "Enter")
    accounts = (a for a in rally.result.awards if a.account.kind == "skill")
    points = {a.account.detail: a.amount for a in accounts if a.account.id == gunner_id}
    assert points == {"Gunner": 1, "Handgunner": 7}
