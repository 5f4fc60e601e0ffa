"""Neon Burn in the referee window, by keyboard and by mouse, and on the projector."""

import pytest
from PySide6.QtTest import QTest

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.corrections import adjustments
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.views import event_charts
from rallymarshal.games.neon_burn.commands import races, tracks
from rallymarshal.games.neon_burn.rules.result import Step
from rallymarshal.games.neon_burn.rules.setup import (
    Kit,
    RaceType,
    TrafficOptions,
    get_resource_account,
)
from rallymarshal.games.neon_burn.rules.tables import Rules, Segment, SpecialRule, Track
from rallymarshal.storage.rows import EventState
from support.burns import RULES, BurnDriver
from support.buttons import click_button, list_button_names
from support.importing import run_import
from support.projector import render_all_scenes, render_live_scene
from support.window_driver import get_table_texts


@pytest.fixture
def active_campaign(driver, tmp_path):
    campaign = Campaign.create_file(tmp_path / "neon.rally", seed="neon")
    driver.window.set_campaign(campaign)
    return campaign


def show_race(driver, burn):
    driver.session.show_event(burn.event_id)
    return burn


def raise_dock(driver, name):
    driver.race_window.docks[name].raise_()
    QTest.qWait(1)
    return driver.race_window.docks[name].panel


def test_one_off_race_is_created_and_completed_by_keyboard(driver, active_campaign):
    dialog = driver.trigger_menu_item("New Neon Burn")
    dialog.track.set_value("harbour-lights")
    driver.enter_texts("Ann", "<b>R&D</b>", "")

    driver.enter_texts(6, 4, 2)  # The roll-off. Then Difficulty 1 and Width 5.
    driver.enter_texts("6641", "65", "1111116")
    driver.press_keys("1", "2", "3", "1", "3", "Enter", "Enter", "Enter")
    assert driver.result.step is Step.SPEND
    driver.press_keys("2")
    assert [row[:9] for row in get_table_texts(driver.race_window.race_screen.table)] == [
        ["Ann", "4d6", "", "1", "6 6 4", "0", "6", "6", "6"],
        ["<b>R&D</b>", "2 of 4", "", "", "6 5", "0", "6", "5", "6"],
        ["The Field", "7d6", "", "1 1 1 1 1 1", "6", "1 (+1)", "", "", ""],
    ]
    driver.press_keys("Ctrl+Enter")

    keys = {
        Step.ROLL: "Shift+Space",
        Step.ELIMINATE: "Enter",
        Step.ROLL_OFF: "Space",
        Step.CLOSE: "Ctrl+Enter",
    }
    for _ in range(7):
        before = driver.key_press_count
        driver.press_keys("Enter")
        while not driver.result.closed and driver.key_press_count < before + 9:
            driver.press_keys(keys.get(driver.result.step, "Shift+Enter"))
        assert driver.result.closed
    driver.press_keys("Ctrl+Enter")
    assert driver.session.current_event.state is EventState.SETTLED
    assert [row[0] for row in get_table_texts(raise_dock(driver, "standings").table)] == [
        "1",
        "2",
        "3",
    ]
    assert raise_dock(driver, "charts").chooser.view.chart.title == "Position"
    assert audit_campaign(active_campaign.db) == []
    driver.press_keys("N")
    assert driver.dialog.windowTitle() == "New Neon Burn race"


def test_pool_is_sorted_while_typing_and_invalid_pool_is_rejected(driver, active_campaign):
    show_race(driver, BurnDriver(active_campaign))
    driver.type_text("16237")
    assert get_table_texts(driver.race_window.race_screen.table)[0][2:5] == ["1", "2", "6 3"]
    driver.press_keys("Enter")
    assert driver.message == "This pool has 1 to 4 dice, not 5."


def test_minus_reduces_pool_and_pools_are_accepted_in_any_order(driver, active_campaign):
    burn = show_race(driver, BurnDriver(active_campaign))
    driver.press_keys("Down", "-", "-", "Space")
    assert [len(burn[name].dice) for name in ("Ann", "Bo", "Cy")] == [0, 2, 0]


def test_segment_is_playable_by_mouse(driver, active_campaign):
    burn = show_race(driver, BurnDriver(active_campaign, kits={"Cy": None}))
    screen = driver.race_window.race_screen
    for faces in ((6, 1), (2,)):
        for face in faces:
            click_button(screen.pad, f"Die face {face}")
        driver.window.command_bar.key_bindings[0].callback()
    assert list_button_names(screen.pad) == ["Fuel", "Integrity", "Focus", "Position"]
    assert screen.pad.accessibleDescription() == "Ann pays for Failure 1 of 1"
    click_button(screen.pad, "Focus")
    assert list_button_names(screen.slots) == ["Slot 1", "Slot 2", "Slot 3"]
    click_button(screen.slots, "Slot 3")
    assert (burn["Ann"].payments, burn["Ann"].dice[0].slot) == (["Focus"], 3)
    assert list_button_names(screen.slots) == ["Ann's 6 in slot 3"]
    click_button(screen.slots, "Ann's 6 in slot 3")
    click_button(screen.slots, "Slot 2")
    assert burn["Ann"].dice[0].slot == 2


def test_click_on_suggested_die_reaches_its_slot(driver, active_campaign):
    burn = show_race(driver, BurnDriver(active_campaign).enter_answers("6", "2", "2"))
    click_button(driver.race_window.race_screen.slots, "Ann's 6, suggested for slot 1")
    assert burn["Ann"].dice[0].slot == 1
    driver.press_keys("Enter")
    assert burn.result.elimination_steps == 1


def test_attack_targets_rival_selected_in_table(driver, active_campaign):
    burn = show_race(driver, BurnDriver(active_campaign).enter_answers("6", "2", "2", 1, "", ""))
    driver.press_keys("Down", "Down", "A")
    assert burn["Cy"].resources["Integrity"] == 5


def test_keyboard_applies_tricks_and_adjustments(driver, active_campaign):
    burn = BurnDriver(active_campaign, kits={"Ann": Kit(tricks=tuple(RULES.tricks.values()))})
    show_race(driver, burn.enter_answers("61", "2", "2"))
    driver.press_keys("T", "1", "2")  # Second wind, on the 1.
    driver.enter_texts(3)
    driver.press_keys("T", "2", "2", "5")  # Perfect line turns that 3 into a 5.
    driver.press_keys("1", "1", "T", "2", "2", "3")  # Late swerve moves it to slot 3.
    assert [(die.face, die.slot) for die in burn["Ann"].dice] == [(6, 1), (5, 3)]
    driver.press_keys("T", "3", "1", "2")  # Reroute power, from Fuel to Focus.
    driver.press_keys("T", "4")
    driver.enter_texts("A sponsor calls")
    driver.press_keys("R", "Tab")
    for text in ("Lift", "2"):
        driver.type_text(text)
        driver.press_keys("Tab")
    driver.enter_texts("New plates")
    assert burn["Ann"].resources == {
        "Fuel": 5,
        "Integrity": 6,
        "Focus": 7,
        "Position": 0,
        "Lift": 2,
    }
    assert [row[1:] for row in get_table_texts(raise_dock(driver, "kit").table)] == [
        ["Lift stat", "2"],
        ["Second wind reroll", "1"],
        ["Perfect line change", "0"],
        ["Late swerve move", "1"],
        ["Reroute power trade", "2"],
        ["Crowd pleaser note", "0"],
    ]


def test_odds_dock_follows_segment_and_returns_keyboard_focus(driver, active_campaign):
    burn = show_race(driver, BurnDriver(active_campaign, Segment(3, 3)))
    odds = raise_dock(driver, "odds")
    assert get_table_texts(odds.table)[3] == ["4", "20%", "40%", "30%", "10%", "1%", "1.33"]
    odds.grade.setFocus()
    driver.press_keys("Down")
    assert get_table_texts(odds.table)[3] == ["4", "6%", "25%", "38%", "25%", "6%", "2.00"]
    driver.enter_texts("66")
    assert len(burn["Ann"].dice) == 2


def test_track_saved_in_editor_is_selected_for_race(driver, active_campaign):
    race = driver.trigger_menu_item("New Neon Burn")
    race.track.set_value("harbour-lights")
    race.edit_button.click()
    editor = driver.dialog
    editor.track_selector.set_value(None)
    editor.name.setText("Home")
    editor.segment_editors[3].remove_button.click()
    editor.segment_editors[2].up_button.click()
    editor.add_button.click()
    for text in ("Jump", "9", "2", "Gap", "+1"):
        driver.type_text(text)
        driver.press_keys("Tab")
    driver.press_keys("Enter")
    assert editor.error_label.text() == "Segment 4, Difficulty: 9 is out of range: enter 0 to 5."
    driver.press_keys("Ctrl+A")
    driver.enter_texts("4")
    harbour = RULES.tracks["harbour-lights"].segments
    segments = harbour[0], harbour[2], harbour[1], Segment(4, 2, "Jump", SpecialRule("Gap", 1))
    assert get_active_rules(active_campaign.db, Rules).tracks["home"] == Track("Home", segments, 2)
    assert race.track.value == "home"


def test_invalid_kit_keeps_dialog_open(driver, active_campaign):
    dialog = driver.trigger_menu_item("New Neon Burn")
    driver.enter_texts("Ann")
    dialog.racers.rows[0].set_values({"weapons": (RULES.weapons["mines"],)})
    driver.press_keys("Enter")
    assert dialog.error_label.text().startswith("Weapons fire only in the combat league")
    dialog.kind.set_value(RaceType.COMBAT)
    driver.press_keys("Enter")
    assert driver.result.kind is RaceType.COMBAT


def test_privacy_mode_hides_future_segments_and_rule_text(driver, active_campaign):
    show_race(
        driver,
        BurnDriver(
            active_campaign, Segment(2, 3, "Ramp", SpecialRule("Oil")), Segment(5, 1), laps=1
        ),
    )
    assert driver.race_window.race_screen.rules.text() == "Special rule: Oil"
    driver.session.set_privacy_mode(True)
    assert driver.race_window.race_screen.rules.text() == ""
    assert get_table_texts(raise_dock(driver, "track").table) == [
        ["1", "Ramp", "2", "3"],
        ["2", "Hidden", "", ""],
    ]


def test_race_ended_before_first_segment_renders(driver, active_campaign):
    burn = show_race(driver, BurnDriver(active_campaign))
    active_campaign.execute_command(lifecycle.end_event, event_id=burn.event_id)
    assert driver.race_window.race_screen.summary.text() == "Ended before its first Segment"
    assert (
        get_table_texts(raise_dock(driver, "kit").table)
        == get_table_texts(raise_dock(driver, "odds").table)
        == []
    )


def test_projector_reveals_no_future_difficulty(qapp, tmp_path):
    captures = []
    for seed, next_segment in (
        ("one", Segment(0, 6)),
        ("two", Segment(5, 1, "Wall", SpecialRule("Oil", 1))),
    ):
        with Campaign.create_file(tmp_path / f"{seed}.rally", name="Same", seed=seed) as campaign:
            street = TrafficOptions(pool=True, varies=True)
            burn = BurnDriver(
                campaign, Segment(2, 3), next_segment, kind=RaceType.STREET, street=street
            )
            images = [render_all_scenes(campaign, burn.event_id)]
            burn.enter_answers(3, 6, 5, 4, "65", "6", "2", "422", 1, 2, 1, "", "", "", "")
            images.append(render_all_scenes(campaign, burn.event_id))
            assert burn.enter_answers("").result.closed
            captures.append([*images, render_all_scenes(campaign, burn.event_id)])
    assert captures[0] == captures[1]


def test_projector_shows_each_elimination_step(qapp, campaign):
    burn = BurnDriver(campaign).enter_answers("66", "5", "4", 1, 1, 1, 1)
    images = [render_live_scene(campaign, burn.event_id)]
    images += [render_live_scene(campaign, burn.enter_answers("").event_id) for _ in range(2)]
    assert images[0] != images[1] != images[2]


def test_timeline_shows_past_segment_table(driver, active_campaign):
    burn = show_race(driver, BurnDriver(active_campaign))
    burn.enter_answers("6", "21", "2").finish_segment()
    driver.window.show_page("timeline")
    rows = get_table_texts(
        driver.window.workspace.pages["timeline"].stages_tab.stage_view.stage_table
    )
    assert [row[:5] for row in rows[:2]] == [
        ["Ann", "1 of 4", "", "", "6"],
        ["Bo", "2 of 4", "1", "2", ""],
    ]


def test_exported_track_is_usable_in_another_campaign(driver, active_campaign, campaign, tmp_path):
    track = Track(
        "R&D ✈", (Segment(5, 1, "Pit", SpecialRule("Oil", dice=-1)),), 6, SpecialRule("Fog", 1)
    )
    active_campaign.execute_command(tracks.save_track, track=track)
    driver.trigger_menu_item("Export rules").save_rules(path := tmp_path / "track.json")
    run_import(campaign, "rules", path.read_bytes(), name=path.name)
    driver.window.set_campaign(campaign)
    driver.trigger_menu_item("New Neon Burn").track.set_value("r-d")
    driver.enter_texts("Ann", "")
    assert races.load_race_terms(driver.session.current_event).track == track


def test_adjustment_after_finish_updates_table_and_chart_winner(driver, campaign):
    burn = (
        BurnDriver(campaign, laps=1)
        .enter_answers("6", "2", "2")
        .finish_segment()
        .enter_answers(6, 5)
        .finish_segment()
    )
    assert burn.stage_state.closed
    amounts = {get_resource_account(burn.ids["Cy"], "Position"): 2}
    campaign.execute_command(
        adjustments.post_adjustments, event_id=burn.event_id, amounts=amounts, reason="Misread"
    )
    driver.window.set_campaign(campaign)
    positions = {row[0]: row[5] for row in get_table_texts(driver.race_window.race_screen.table)}
    assert positions == {"Ann": "1 (+1)", "Bo": "0", "Cy": "2 (+2)"}
    lines = event_charts.build_event_charts(campaign.db, burn.event_id)[0].series
    assert [(line.name, line.last_value) for line in lines if line.markers] == [("Cy", 2)]


def test_track_panel_lists_modifiers_before_rule_text(driver, active_campaign):
    segment = Segment(2, 3, "Glass chicane", SpecialRule("Wreckage", width=-1))
    show_race(driver, BurnDriver(active_campaign, segment, laps=1))
    assert get_table_texts(raise_dock(driver, "track").table) == [
        ["1", "Glass chicane Width −1 · Wreckage", "2", "2"]
    ]
