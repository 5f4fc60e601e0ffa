import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.events import eligibility
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.stages.commands import roll_question, submit_answers
from rallymarshal.campaign.stages.state import get_stage_state
from rallymarshal.core import ledger
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules.result import KillMethod, RacerState
from rallymarshal.games.death_race.rules.setup import Hit, Starter
from rallymarshal.games.death_race.rules.tables import RoadEvent
from rallymarshal.games.death_rally.commands import new_teams
from rallymarshal.storage.rows import EventState
from support import projector
from support.clipping import list_elided_texts
from support.death_races import start_death_race
from support.window_driver import get_table_texts, process_paint_events

PEDESTRIAN_ID = "section/4/contents/light/1"


@pytest.fixture
def race_driver(driver, campaign):
    """Section 4 holds pedestrians A (80) and B (9), and section 5 car C, whose driver is 18."""
    driver.window.set_campaign(campaign)
    driver.session.show_event(start_death_race(campaign, length=9)[0])
    driver.enter_texts(*(3, 30) * 3)
    driver.enter_texts(1, 2, 2, 1, 80, 3, 9, "")
    driver.enter_texts(1, 5, 5, 2, 8, 5, 18, "")
    return driver


def get_totals(driver):
    return [driver.result.get_total_score(racer) for racer in driver.result.racers]


def test_full_race_takes_one_key_press_per_section(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.trigger_menu_item("New Death Race")
    driver.enter_texts("Hound", "<b>R&D</b>", "")
    driver.press_keys("Space")
    initial_count = driver.key_press_count
    while driver.result.laid_count < 25 and driver.key_press_count < initial_count + 30:
        driver.press_keys("Space")
    assert driver.key_press_count - initial_count == 22
    driver.press_keys("2", "F", "1", "Ctrl+Enter", "Ctrl+Enter")
    assert driver.session.current_event.state is EventState.SETTLED
    assert driver.race_window.race_screen.title.text() == "<b>R&D</b> wins with 300 points"
    assert (get_totals(driver), audit_campaign(campaign.db)) == ([200, 300], [])


def test_typed_dice_populate_piece_table(race_driver):
    assert get_table_texts(race_driver.race_window.race_screen.table)[2:] == [
        ["3", "Viper", "2", "", "3", "30", ""],
        ["A", "Pedestrian", "4", "Automatic pistol", "", "80", ""],
        ["B", "Pedestrian", "4", "Shotgun", "", "9", ""],
        ["C", "Interceptor", "5", "$100,000 · oncoming · 80 mph", "4", "18", ""],
    ]
    race_driver.enter_texts(7)
    assert race_driver.message == "1d6 can't roll 7: it gives 1 to 6."


def test_map_describes_sections_for_screen_readers(race_driver):
    view = race_driver.race_window.race_screen.map
    assert view.accessibleName() == "Road map"
    assert view.accessibleDescription() == (
        "Section 1, straight: empty. Section 2, straight: Hound, Fang, Viper. "
        "Section 3, straight: empty. Section 4, straight: Pedestrian, Pedestrian. "
        "Section 5, straight: Interceptor."
    )


def test_scoring_takes_two_or_three_key_presses(race_driver):
    race_driver.press_keys("R", "1", "A")
    assert race_driver.message == "Hound scores 100: Pedestrian, aged 80"
    race_driver.press_keys("S", "B")
    race_driver.press_keys("R", "2", "3")
    assert (get_totals(race_driver), race_driver.result.racers[3].state) == (
        [100, 20, 0],
        RacerState.DESTROYED,
    )
    race_driver.press_keys("R", "2", "0")
    official = race_driver.result.scores[-1]
    assert (official.racer, official.description.split(",")[0]) == (2, "Official")


def test_out_of_control_warning_is_visible_until_cleared(race_driver):
    banner = race_driver.race_window.race_screen.control_warning
    race_driver.press_keys("O", "2", "C", "I", "B", "Space")
    assert get_totals(race_driver) == [0, 70, 0]
    assert banner.isVisible()
    assert banner.text() == "▲ Interceptor (C) is out of control, and scores for Fang"
    race_driver.press_keys("C")
    assert not banner.isVisible()


def test_leaving_racer_behind_requires_confirmation(race_driver):
    race_driver.enter_texts(1, 1, "", 1, 1, "")
    race_driver.race_window.race_screen.table.select_key("racer/2")
    race_driver.type_text("---")
    race_driver.press_keys("Space")
    assert (
        race_driver.race_window.input_controller.get_prompt() == "Section 1 will be removed: Fang"
    )
    race_driver.press_keys("M")
    assert (race_driver.result.laid_count, race_driver.result.running) == (8, [1, 2, 3])
    race_driver.press_keys("Ctrl+Z", "Space", "L")
    assert race_driver.result.racers[2].state is RacerState.LEFT_BEHIND


def test_race_can_end_with_no_running_racer(race_driver):
    race_driver.press_keys("R", "3", "A", "X", "1", "D", "X", "2", "L", "X", "3", "I", "Ctrl+Enter")
    assert race_driver.race_window.race_screen.title.text() == "Viper wins with 100 points"


def test_more_menu_deletes_death_adds_occupant_and_stops_race(race_driver):
    race_driver.press_keys("R", "1", "A", "M", "K", "1")
    assert get_totals(race_driver) == [0, 0, 0]
    race_driver.press_keys("M", "M", "C", "2")
    race_driver.enter_texts(76)
    race_driver.press_keys("R", "1", "C", "M", "S", "Ctrl+Enter")
    assert (get_totals(race_driver), race_driver.result.closed) == ([100, 0, 0], True)


def test_keyboard_plants_and_triggers_ambush(race_driver):
    race_driver.press_keys("P", "Down", "Enter", "Space")
    assert (
        race_driver.race_window.race_screen.notice.text()
        == "▲ Sanctioned op's ambush waits on section 6"
    )
    race_driver.press_keys("V")
    assert race_driver.result.road[5].events == ("Sanctioned op's ambush",)


def test_map_click_scores_and_drag_moves_piece(race_driver):
    view, left_button = race_driver.race_window.race_screen.map, Qt.MouseButton.LeftButton

    def get_piece_centre(piece):
        view.grab()
        return view.hit_regions.pieces[piece].center().toPoint()

    race_driver.press_keys("R")
    QTest.mouseClick(view, left_button, pos=get_piece_centre("racer/3"))
    QTest.mouseClick(view, left_button, pos=get_piece_centre(PEDESTRIAN_ID))
    QTest.mousePress(view, left_button, pos=get_piece_centre("racer/1"))
    QTest.mouseRelease(view, left_button, pos=get_piece_centre("section/5/contents/vehicle"))
    assert (get_totals(race_driver), race_driver.result.pieces["racer/1"].section) == (
        [0, 0, 100],
        5,
    )


def test_prerolled_road_takes_one_key_press_then_one_per_section(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.session.show_event(start_death_race(campaign, length=8, is_prerolled=True)[0])
    driver.press_keys("Space", "Space")
    assert (driver.result.laid_count, len(driver.result.prerolled_sections)) == (3, 5)
    driver.press_keys("Space", "Enter")
    assert (driver.result.laid_count, len(driver.result.prerolled_sections)) == (5, 3)


def test_docks_remove_event_edit_age_and_persist_after_early_end(race_driver):
    race_driver.press_keys("P", "Enter", "R", "1", "A")
    docks = race_driver.race_window.docks
    docks["road"].raise_()
    race_driver.press_keys("Esc")
    assert get_table_texts(docks["road"].panel.table)[5] == ["6", "", "▲ Roadblock"]
    docks["road"].panel.remove_button.click()
    assert race_driver.result.planted_events == ()
    docks["scores"].raise_()
    race_driver.press_keys("Esc")
    docks["scores"].panel.table.setCurrentIndex(docks["scores"].panel.table.cell_model.index(0, 0))
    docks["scores"].panel.edit_age_button.click()
    race_driver.enter_texts(15)
    assert get_table_texts(docks["scores"].panel.table) == [
        ["", "Pedestrian, aged 15 rammed", "40"]
    ]
    race_driver.trigger_menu_item("End early").accept()
    assert get_table_texts(docks["scores"].panel.table) == [
        ["", "Pedestrian, aged 15 rammed", "40"]
    ]
    assert race_driver.race_window.race_screen.title.text().endswith("wins with 40 points")


def test_race_ended_before_any_input_has_no_stage(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.session.show_event(start_death_race(campaign)[0])
    driver.trigger_menu_item("End early").accept()
    assert (driver.session.stage_state, get_table_texts(driver.race_window.race_screen.table)) == (
        None,
        [],
    )


def test_racers_are_selected_by_multi_digit_racing_number(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.session.show_event(start_death_race(campaign, names="ABCDEFGHIJKL", length=3)[0])
    driver.enter_texts(*(3, 30) * 12)
    driver.press_keys("R", "1", "2", "5", "R", "1", "Enter", "1", "0", "F", "1", "1")
    assert get_totals(driver) == [20, 0, 0, 0, 0, 0, 0, 0, 0, 0, 300, 20]
    assert [r.id for r in driver.result.racers.values() if r.state is RacerState.DESTROYED] == [
        5,
        10,
    ]


def test_killed_character_is_proposed_as_campaign_death(driver, campaign):
    campaign.execute_command(new_teams.add_sample_team)
    victim, rival = eligibility.build_team_entries(campaign.db, min_count=2)
    starters = [(victim, Starter(3)), (rival, Starter(3))]
    driver.window.set_campaign(campaign)
    driver.session.show_event(
        campaign.execute_command(races.start_race, starters=starters, length=3)
    )
    driver.press_keys("Space", "R", "2", "1", "2", "Ctrl+Enter")
    assert driver.race_window.race_screen.notice.text().endswith(f"{victim.name} (killed)")
    driver.press_keys("K", "Enter")
    assert postings.get_balance(campaign.db, ledger.get_dead_account(victim.character_id)) == 1
    assert (driver.race_window.race_screen.notice.text(), audit_campaign(campaign.db)) == ("", [])


def test_timeline_shows_score_table(race_driver):
    race_driver.press_keys("R", "2", "A", "S", "B")
    race_driver.window.show_page("timeline")
    assert get_table_texts(
        race_driver.window.workspace.pages["timeline"].stages_tab.stage_view.stage_table
    ) == [
        ["5", "Fang", "Pedestrian, aged 80 rammed", "100"],
        ["5", "Nobody", "Pedestrian shot", "0"],
    ]


def create_answer_change(key, value):
    return lambda campaign, stage: campaign.execute_command(
        submit_answers, stage_id=stage, values={key: value}
    )


def create_plant_change(section, in_view):
    road_event = RoadEvent("Militia", count=3, in_view=in_view)
    return lambda campaign, stage: campaign.execute_command(
        races.plant_event, stage_id=stage, section=section, road_event=road_event
    )


SECRET_CHANGES = {
    "the next section's shape": create_answer_change("section/6/shape", 6),
    "the next section's contents": create_answer_change("section/6/contents", 5),
    "an event ahead": create_plant_change(6, True),
    "an ambush on the table": create_plant_change(5, False),
    "an unscored age": create_answer_change(f"{PEDESTRIAN_ID}/age/1", 5),
    "the age of a victim of gunfire": create_answer_change("section/4/contents/light/2/age/1", 50),
    "a racer's age": create_answer_change("racer/1/age/1", 76),
}


def test_projector_and_privacy_mode_reveal_no_secret(race_driver, campaign):
    race_driver.press_keys("S", "B")
    race_driver.session.set_privacy_mode(True)
    race_window, event_id = race_driver.race_window, race_driver.session.event_id

    def capture_views():
        docks = []
        for name in ("dice", "road", "scores"):
            race_window.docks[name].raise_()
            race_driver.press_keys("Esc")
            docks.append(get_table_texts(race_window.docks[name].panel.table))
        binding_keys = [
            binding.key
            for binding in race_window.input_controller.get_key_bindings()
            if binding.is_visible
        ]
        return (
            projector.render_all_scenes(campaign, event_id),
            race_window.race_screen.grab().toImage(),
            docks,
            binding_keys,
        )

    initial_views = capture_views()
    for secret, change in SECRET_CHANGES.items():
        change(campaign, race_driver.session.stage_state.stage.id)
        assert capture_views() == initial_views, secret


def test_projector_shows_prerolled_section_only_when_laid(qapp, campaign):
    event_id, stage_id = start_death_race(campaign, is_prerolled=True)
    initial_views = projector.render_all_scenes(campaign, event_id)
    campaign.execute_command(
        roll_question, stage_id=stage_id, key="section/4/shape", include_step=True
    )
    assert len(get_stage_state(campaign.db, stage_id).result.prerolled_sections) == 22
    assert projector.render_all_scenes(campaign, event_id) == initial_views
    campaign.execute_command(races.lay_section, stage_id=stage_id)
    image_after_laying = projector.render_live_scene(campaign, event_id)
    assert image_after_laying != initial_views["live"]
    campaign.execute_command(
        races.record_race_action, stage_id=stage_id, action=Hit("racer/2", KillMethod.SHOT)
    )
    assert projector.render_live_scene(campaign, event_id) != image_after_laying


def test_timeline_follows_current_event_and_reopens_stopped_race(race_driver):
    race_driver.window.show_page("timeline")
    stages_page = race_driver.window.workspace.pages["timeline"].stages_tab
    stages_page.stage_view.search_edit.setText("no such entry")
    race_driver.session.show_event(start_death_race(race_driver.session.campaign, name="Second")[0])
    race_driver.window.show_page("race")
    race_driver.press_keys("Space", "Space", "M", "S", "Ctrl+Enter")
    race_driver.window.show_page("timeline")
    race_driver.press_keys("Enter")
    race_driver.enter_texts("stop the race")
    assert race_driver.dialog.windowTitle() == "Correct race 1 of Second"
    race_driver.dialog.replay_button.click()
    race_driver.dialog.ok_button.click()
    assert (race_driver.session.current_event.state, race_driver.result.end_reason) == (
        EventState.OPEN,
        None,
    )


def test_digit_selects_racer_by_racing_number(driver, campaign):
    for _ in range(4):
        campaign.execute_command(new_teams.add_sample_team)
    driver.window.set_campaign(campaign)
    event_id, _ = start_death_race(campaign, names=("Five", "Six", "Seven", "Eight", "Nine", "Ten"))
    driver.session.show_event(event_id)
    driver.enter_texts(*(3, 30) * 6)
    driver.enter_texts(1, 2, 2, 1, 80, 3, 9, "")
    driver.press_keys("R", "5", "A")
    assert driver.message.startswith("Five scores 100")
    driver.press_keys("R", "1", "0", "B")
    assert driver.message.startswith("Ten scores 70")


def test_dice_panel_elides_no_prompt_or_result(race_driver):
    race_driver.enter_texts(1, 6, 2, 3, 1, 1, 30, 1, 3)
    table = race_driver.race_window.docks["dice"].panel.table
    texts = get_table_texts(table)
    assert ["6: what is on it, second roll", "3 · Heavily armed pedestrians"] in texts
    assert ["6 (2nd), pedestrian 1: weapon", "3 · 20mm grenade launcher"] in texts
    assert list_elided_texts(table.grab) == []


def test_dice_panel_keeps_current_roll_visible_above_two_row_pad(race_driver):
    race_driver.enter_texts(1)
    process_paint_events()
    table = race_driver.race_window.docks["dice"].panel.table
    assert get_table_texts(table)[table.currentIndex().row()] == ["6: what is on it", "1d6"]
    assert table.viewport().rect().contains(table.visualRect(table.currentIndex()))
