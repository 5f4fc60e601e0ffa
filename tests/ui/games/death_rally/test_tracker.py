import random
import typing

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QToolTip

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.combat.enums import Outcome, Roadside
from rallymarshal.car_wars.vehicles import Armor, Design, Location, Part
from rallymarshal.core.encoding import get_tag
from rallymarshal.games.death_rally.commands import encounters, roster
from rallymarshal.games.death_rally.rules import accounts
from rallymarshal.storage.rows import RefereeAction
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.timeline.page import TimelinePage
from rallymarshal_ui.theme import theme
from support.combat import LINKED_GUNS, MINES, create_car, create_walker, create_weapon
from support.edge_case_names import MARKUP
from support.rallies import RallyDriver
from support.tracked_fights import create_armed_rally
from support.tracker import BACK_GUNS, TrackerDriver, create_duellists
from support.ui_crawler import UiCrawler
from support.window_driver import get_table_texts, process_paint_events


@pytest.fixture
def driver(window, campaign):
    window.set_campaign(campaign)
    return TrackerDriver(window)


def open_rally(driver, rally):
    driver.session.show_event(rally.event_id)
    driver.key_press_count = 0


def create_crowd():
    """Return two cars and two people on foot, with every kind of equipment between them."""
    mines = create_weapon("Mines", MINES, Location.BACK)
    walker = {"hand_weapons": ("law",), "reloads": ("law",), "grenades": ("explosive",) * 2}
    return (
        create_car(1, 0, parts=(*BACK_GUNS, mines), has_gunner=True),
        create_car(2, -7, speed=30, parts=LINKED_GUNS, has_gunner=True),
        create_walker(3, 3, **walker),
        create_walker(4, 3.5, **walker),
    )


def get_dock_table(driver, dock_id):
    return driver.race_window.docks[dock_id].panel.table


@pytest.mark.parametrize(("is_typed", "goal"), [(False, 35), (True, 60)])
def test_typical_turn_is_within_its_key_count(driver, is_typed, goal):
    driver.open_duel()
    driver.play_typical_turn(is_typed=is_typed)
    assert driver.fight.turn == 2
    assert [c.state.shots_fired for c in driver.fight.combatants.values()] == [
        {"MG": 1, "MG 2": 1}
    ] * 2
    assert driver.key_press_count <= goal


@pytest.mark.parametrize(("key", "has_curves"), [("Shift+Enter", False), ("Ctrl+Enter", True)])
def test_straight_turn_takes_one_key(driver, key, has_curves):
    driver.open_duel(has_curves=has_curves)
    driver.press_keys(key)
    assert (driver.screen.title.text(), driver.question) == ("Turn 2 · phase 1", None)


def test_duel_is_played_by_keys_from_the_menu_to_its_summary(driver):
    driver.trigger_menu_item("New duel")
    driver.press_keys("Enter", "Shift+Space", "Shift+Enter", "Esc")
    assert driver.race_window is None
    driver.trigger_menu_item("Resume fight")
    driver.press_keys("Enter")
    driver.resolve_questions()
    driver.press_keys("X", "S", "Enter", "Enter")
    assert driver.fight.state.outcome is Outcome.ONE_SIDE_LEFT
    results = [row[1].split()[0] for row in get_table_texts(driver.screen.action_panel.summary)]
    assert results == ["Surrendered", "Drives"]


def test_rally_fight_reaches_the_ledger_by_keys(driver, campaign):
    rally = create_armed_rally(campaign)
    rally.play_until_fights(A1=60, B1=60)
    open_rally(driver, rally)
    driver.press_keys("T")
    driver.enter_texts(4, 2)
    driver.press_keys("2", "F", "Tab", "Tab")
    driver.enter_texts(2, 12, 5)
    driver.press_keys("Esc")
    assert "Being tracked: turn 1" in driver.race_window.docks["planner"].panel.cause_label.text()
    driver.press_keys("T", "Ctrl+Enter", "1", "X", "S", "Enter", "Enter", "Enter", "Ctrl+Enter")
    victim, winner = rally.get_vehicle("A1"), rally.get_vehicle("B1")
    assert rally.get_balance(accounts.get_damage_account(victim.id, "back armor")) == 5
    assert rally.get_balance(accounts.get_shots_fired_account(winner.id, "Front gun")) == 1
    assert rally.get_balance(accounts.get_kills_account(winner.gunner_id)) == 1
    assert rally.get_standings() == [("B1", 1, 3600), ("A1", 2, 7200)]


def test_bandits_are_played_by_keys_to_the_ledger(driver, campaign):
    rally = create_armed_rally(campaign, "A1", encounters=True)
    rally.play_until_fights(A1=60)
    rally.run_stage_command(encounters.force_encounter, car=rally.ids["A1"], name="Bandits")
    open_rally(driver, rally)
    driver.resolve_rolls()
    driver.press_keys("V")
    driver.key_press_count = 0
    driver.press_keys("T", "Shift+Space")
    assert (driver.screen.title.text(), driver.question) == ("Turn 1 · phase 1", None)
    driver.press_keys("F", "Shift+Space", "Ctrl+Enter")
    driver.resolve_questions()
    for number in list(driver.fight.combatants)[1:]:
        if driver.fight.combatants[number].is_fighting:
            driver.press_keys(str(number), "X", "S", "Enter")
    driver.press_keys("Enter", "Enter")
    driver.resolve_rolls()
    driver.press_keys("Ctrl+Enter")
    vehicle = rally.get_vehicle("A1")
    assert rally.stage_state.closed
    shot_accounts = [
        accounts.get_shots_fired_account(vehicle.id, name) for name in ("Front gun", "Back gun")
    ]
    assert sum(map(rally.get_balance, shot_accounts)) == 1
    assert rally.get_balance(accounts.get_kills_account(vehicle.gunner_id)) > 0
    assert audit_campaign(rally.db) == []


def test_manual_vehicle_asks_for_its_missing_figures(driver, campaign):
    rally = RallyDriver(campaign, "A1 B1")
    rally.play_until_fights(A1=60, B1=60)
    open_rally(driver, rally)
    driver.press_keys("T")
    form = driver.screen.launcher.form
    driver.enter_texts("heavy")
    assert form.error_label.text() == "Weight, lb: “heavy” isn't a number."
    driver.press_keys("Ctrl+A")
    driver.type_text("4500\t100\t10\t9\t20\t6/5\t\t\t\t\tmachine")
    driver.press_keys("Enter", "Enter")
    combatant = driver.fight.combatants[1]
    assert (combatant.setup.weight, list(combatant.weapons)) == (4500, ["Machine gun"])
    assert combatant.sheet.armor == {"front": Armor(20), "back": Armor(5, 6)}
    assert driver.dialog is None


def test_maneuvers_and_braking_show_their_risk_first(driver):
    driver.open_duel()
    driver.press_keys("M")
    details = driver.tile_details
    assert [details[key] for key in "156"] == ["D1 · safe", "D5 · 2+ (83%)", "D6 · 3+ (67%)"]
    driver.press_keys("Esc", *"-" * 7)
    assert driver.form.preview_label.text() == (
        "Ajax: 60 to 25 mph · D7 · 4+ (50%) · handling falls to -4 · each tire takes 2"
    )
    assert driver.fight.combatants[1].state.speed == 60


def test_shot_is_itemized_and_follows_the_form(driver):
    driver.open_duel()
    driver.press_keys("2", "F")
    assert driver.form.preview_label.text() == (
        "Bolt driver: 2 × MG at Ajax's back, 6\": needs 9 (28%)"
    )
    driver.press_keys("Tab", "Tab")
    driver.type_text("0.5")
    assert driver.form.preview_label.text().endswith('0.5": needs 4 (92%)')
    assert driver.form.breakdown_label.text().endswith("= 4")


def test_space_in_a_typed_choice_does_not_submit_the_form(driver):
    driver.open_duel()
    driver.press_keys("X", "C")
    driver.type_text("tear gas")
    assert driver.fight.state.counters == []
    driver.press_keys("Enter")
    assert [counter.kind for counter in driver.fight.state.counters] == ["tear gas"]


def test_impossible_input_is_rejected_in_place(driver):
    driver.open_duel()
    driver.press_keys("+", "Enter", "+", "Enter")
    assert driver.form.error_label.text() == "Ajax has already changed speed this turn."
    assert not driver.form.reason_edit.isVisible()
    driver.press_keys("Esc", "M", "6")
    driver.enter_texts(7)
    assert driver.message == "1d6 can't roll 7: it gives 1 to 6."


def test_bendable_rule_takes_a_reason_in_place(driver):
    driver.open_duel()
    driver.press_keys("+")
    driver.enter_texts(90, "a steep hill")
    driver.press_keys("M", "1", "M", "1")
    assert driver.form.error_label.text() == "Ajax has already made this phase's maneuver."
    driver.enter_texts("two in one")
    assert [text for text in driver.event_texts if text.startswith("Override")] == [
        "Override: a steep hill",
        "Override: two in one",
    ]


def test_getaway_is_offered_at_24_inches(driver):
    driver.open_duel(create_car(1, 0), create_car(2, -25))
    assert driver.screen.action_panel.headline.text().startswith("Ajax is getting away")
    driver.press_keys("Y")
    assert (driver.fight.state.outcome, driver.fight.state.escaped) == (Outcome.GETAWAY, 1)


def test_every_engine_action_has_keys(driver):
    driver.open_duel(*create_crowd(), is_arena=True)
    key_sequences = """
        + Enter | M 1 | H 1 | D Enter | X A Enter | 2 X O Enter
        | 2 F Enter | X N | X C Enter | X X Enter | X K Enter | X W Enter | X M Enter | X D 1 Enter
        | 3 G Tab 4 Enter | 4 F Enter | Shift+Enter | X U Enter | 3 X P Down Enter
        | X J Enter | X F Enter | 6 X L | 1 V Tab 0 Enter | 2 C 1 Enter | V Tab 0 Enter
        | 1 V Tab 0 Enter | Shift+Enter | Shift+Enter | X D 2 Tab A J Enter
        | X I Enter | X G Down Enter | 7 X G Enter | Enter | 2 X S Enter | X R o k Enter | X E Enter
    """
    errors = {}
    for keys in key_sequences.split("|"):
        driver.press_keys(*keys.split())
        if error := (driver.form.error_label.text() if driver.form else driver.message):
            errors[keys] = error
            driver.press_keys("Esc")
        driver.resolve_questions()
    assert errors == {}
    entered = {action.kind for action in driver.session.db.find_rows(RefereeAction)}
    # These two need a spinout and a dying person, and the last is not the referee's own entry.
    others = {actions.RegainControl, actions.GiveFirstAid, actions.SetTactic}
    assert entered == set(map(get_tag, set(typing.get_args(actions.Action)) - others))


def test_spinout_and_first_aid_have_keys(driver):
    driver.open_duel(*create_crowd()[:2])
    driver.press_keys("X", "Z")
    assert "spin" in driver.message
    driver.press_keys("X", "D", "3", "Tab")
    driver.type_text("Ajax")
    driver.press_keys("Enter")
    driver.resolve_questions()
    driver.press_keys("X", "H", "Down", "Enter")
    driver.enter_texts(12)
    assert driver.fight.combatants[1].crew[0].state.is_saved


def test_mouse_selects_fires_and_rolls(driver):
    def click_button(prefix):
        process_paint_events()
        buttons = driver.window.findChildren(QAbstractButton)
        names = ((b, b.text() or b.accessibleName()) for b in buttons if b.isVisible())
        next(button for button, name in names if name.startswith(prefix)).click()

    driver.open_duel()
    road = driver.screen.road
    QTest.mouseClick(road, Qt.MouseButton.LeftButton, pos=road.markers[2].center().toPoint())
    for prefix in ("F: Fire", "Apply", "12", "6", "2", "Phase 2", "Back armor: 20"):
        click_button(prefix)
    driver.enter_texts(3)
    assert [c.get_remaining_dp("back armor") for c in driver.fight.combatants.values()] == [14, 3]


def test_log_opens_an_earlier_turn_for_correction(driver):
    driver.open_duel()
    driver.press_keys("2", "F", "Enter")
    driver.enter_texts(12, 5, 2)
    driver.press_keys("Ctrl+Enter", "Ctrl+Enter")
    log_table = get_dock_table(driver, "fight-log")
    log_table.row_activated.emit(log_table.cell_model.rows[-1].key)
    assert driver.window.findChild(TimelinePage).isVisible()
    driver.enter_texts("damage of", 2)
    driver.press_keys("Enter")
    driver.press_keys("Ctrl+1")
    assert (driver.fight.turn, driver.fight.combatants[1].get_remaining_dp("back armor")) == (3, 18)


def test_heading_adds_night_to_visibility(driver):
    driver.open_duel(features=("night",), visibility=-2)
    assert "3 lanes, night: D+0, visibility −5" in driver.screen.summary.text()


def test_f1_opens_the_combat_page(driver):
    driver.open_duel()
    driver.press_keys("F1")
    assert driver.dialog.pages_table.current_key == "combat"


def test_privacy_mode_pixels_do_not_depend_on_the_record_sheets(driver):
    images = []
    mines = create_weapon("Mines", MINES, Location.BACK)
    for armor, parts in ((20, BACK_GUNS), (35, (mines,))):
        driver.session.set_privacy_mode(False)
        driver.open_duel(create_car(1, 0, parts=parts, armor=armor), create_duellists()[1])
        driver.press_keys("2", "F", "Enter")
        driver.enter_texts(12, 5, 2)
        driver.press_keys("Enter", "1", "V")
        driver.session.set_privacy_mode(True)
        for keys in ((), ("F",), ("D",), ("X",)):
            driver.press_keys(*keys)
            process_paint_events()
            images.append(driver.window.grab().toImage())
    assert images[:4] == images[4:]
    assert get_table_texts(get_dock_table(driver, "sheet")) == []


def test_crawler_finds_no_defect(driver, qtmodeltester):
    names = (MARKUP, "R&D", "W" * 60, "שלום")
    driver.open_duel(*(replace(c, name=n) for c, n in zip(create_crowd(), names, strict=True)))
    crawler = UiCrawler(driver.window, qtmodeltester)
    for number in "13":
        driver.press_keys(number)
        for keys in (*"+MHFDGCVX", *(f"X{key}" for key in "AIGOUSDMCWJFEP")):
            driver.press_keys(*keys)
            crawler.inspect_with_tabs(keys)
            driver.race_window.input_controller.select_question(None)
    assert crawler.defects == {}


def test_random_keys_raise_no_exception(driver):
    press_random_keys(driver, random.Random(1), 300)
    assert audit_campaign(driver.session.db) == []


def press_random_keys(driver, rng, key_count):
    keys = [
        *"123456ABCDEFGHIJKMNOPRSTUVWXXXYZ+-",
        "Tab",
        "Up",
        "Down",
        "Backspace",
        "Ctrl+Z",
        "Esc",
    ]
    keys += ["Enter"] * 10 + ["Shift+Space"] * 6 + ["Space", "Shift+Enter", "Ctrl+Enter"]
    for _ in range(key_count):
        event = driver.session.current_event
        if event is None or event.game != "car-wars-fight":
            driver.open_duel(*create_crowd(), has_curves=True)
        driver.press_keys(rng.choice(keys))
        assert driver.dialog is None
        driver.window.show_page("race")


def start_encounter(driver, campaign, name):
    """Open a stage in which the only car has met the encounter, and reveal it."""
    rally = create_armed_rally(campaign, "A1", encounters=True)
    rally.play_until_fights(A1=60)
    rally.run_stage_command(encounters.force_encounter, car=rally.ids["A1"], name=name)
    open_rally(driver, rally)
    driver.resolve_rolls()
    driver.press_keys("V")
    return rally


def get_choice_texts(driver):
    return {f.accessibleName(): f.currentText() for f in driver.form.findChildren(QComboBox)}


def test_campaign_reopens_in_the_fight_that_was_played_last(driver, campaign):
    rally = start_encounter(driver, campaign, "Local ace")
    driver.press_keys("T", "Shift+Space", "Enter")
    driver.resolve_questions()
    fight_id = driver.session.event_id
    assert CampaignSession(campaign, driver.window, driver.window.command_bar).event_id == fight_id
    driver.press_keys("X", "E", "Enter")
    reopened = CampaignSession(campaign, driver.window, driver.window.command_bar)
    assert reopened.event_id == rally.event_id


def test_bandits_have_letters_and_break_their_own_ties(driver, campaign):
    start_encounter(driver, campaign, "Bandits")
    driver.press_keys("T")
    assert driver.question.prompt.endswith(", in A1")
    driver.enter_texts(6)
    assert driver.question is None
    bandits = list(driver.fight.combatants.values())[1:]
    assert [bandit.name for bandit in bandits] == [f"Bandit {letter}" for letter in "ABCDEF"]
    assert any(bandit.state.tie_rank for bandit in bandits)


def test_x_tracks_the_barricade(driver, campaign):
    start_encounter(driver, campaign, "Barricade")
    driver.press_keys("X", "Shift+Space")
    assert driver.screen.title.text() == "Turn 1 · phase 1"
    assert driver.fight.conditions.roadside is Roadside.DEBRIS


@pytest.mark.parametrize(
    ("roadside", "is_drawn"),
    [(Roadside.OPEN, False), (Roadside.DEBRIS, True), (Roadside.WALL, True)],
)
def test_roadside_is_drawn(driver, roadside, is_drawn):
    driver.open_duel(roadside=roadside)
    process_paint_events()
    image = driver.screen.road.grab().toImage()
    colours = {image.pixelColor(10, y).name() for y in range(image.height())}
    assert (theme.get_colour("warn").name() in colours) == is_drawn


def test_forms_name_what_they_propose(driver):
    driver.open_duel()
    driver.press_keys("2", "F")
    texts = get_choice_texts(driver)
    assert (texts["Face hit"], texts["Firer's arc"]) == ("Back (auto)", "Front (auto)")
    driver.press_keys("Esc", "C")
    texts = get_choice_texts(driver)
    assert (texts["Own face"], texts["Other's face"]) == ("Front (auto)", "Back (auto)")


def test_correction_previews_the_corrected_turn(driver):
    driver.open_duel()
    driver.press_keys("2", "F", "Enter")
    driver.enter_texts(12, 5, 2)
    driver.press_keys("Ctrl+Enter", "L")
    driver.enter_texts("damage of", 2)
    table = driver.dialog.tabs.currentWidget()
    assert "Ajax: back armor -2 (18 left)" in [row[1] for row in get_table_texts(table)]
    assert driver.fight.combatants[1].get_remaining_dp("back armor") == 15
    assert get_table_texts(table)[table.currentIndex().row()][1] == "Ajax takes 2 on the back (MG)"


def test_manual_weapons_are_matched_by_alias_and_dropped_ones_face_back(driver, campaign):
    rally = RallyDriver(campaign, "A1 B1")
    parts = Part("Vulcan machine gun", "weapon", 3), Part("Smokescreen", "weapon", 4)
    vehicle = replace(rally.get_vehicle("A1"), design=Design(parts=parts))
    campaign.execute_command(roster.save_vehicle, vehicle=vehicle, override="Test setup")
    rally.play_until_fights(A1=60, B1=60)
    open_rally(driver, rally)
    driver.press_keys("T")
    texts = [combo.currentText() for combo in driver.screen.launcher.form.findChildren(QComboBox)]
    assert texts == ["Vulcan MG", "Front", "Smokescreen", "Back"]


def test_diagonal_range_is_shown_in_whole_squares(driver):
    driver.open_duel(create_car(1, 0), create_car(2, -4.9, offset=1))
    driver.press_keys("2", "F")
    assert "Ajax's back, 3.75\": needs 8" in driver.form.preview_label.text()
    driver.press_keys("Enter")
    assert driver.question.prompt == "Bolt fires MG at Ajax's back, 3.75\": needs 8"


def test_override_reason_is_a_draft_until_it_is_applied(driver):
    driver.open_duel()
    driver.press_keys("M", "B")
    driver.type_text("a stunt")
    driver.press_keys("Esc", "M", "T")
    assert driver.form.reason_edit.text() == ""
    driver.press_keys("Esc", "M", "B")
    assert driver.form.reason_edit.text() == "a stunt"
    driver.press_keys("Enter")
    assert "Ajax: bootlegger reverse, D7; handling -4" in driver.event_texts
    driver.press_keys("Ctrl+Z", "M", "B")
    assert driver.form.reason_edit.text() == ""


def test_identical_proposals_share_a_line(driver):
    followers = (create_car(n, -30, parts=(), offset=n - 3, tactic="balanced") for n in (2, 3))
    driver.open_duel(create_car(1, -10), *followers)
    driver.resolve_questions()
    driver.press_keys("Enter")
    texts = [label.text() for label in driver.screen.proposals.labels if label.text()]
    assert texts == ['2, 3: Move 1" straight ahead.']


def test_wreck_that_can_fire_keeps_its_action_and_is_no_kill(driver):
    losses = {"front left tire": 9, "front right tire": 9}
    driver.open_duel(create_car(1, 0, speed=0, losses=losses), create_car(2, -7))
    assert get_table_texts(driver.screen.table)[0][7] == "1 action"
    driver.press_keys("X", "E", "Enter")
    cell = driver.screen.action_panel.summary.cell_model.rows[0].cells[1]
    assert (cell.text, cell.note) == ("Undrivable", "no kill: it can still fire")
    assert get_table_texts(driver.screen.table)[1] == ["Bolt", "60", *[""] * 7]


def test_off_road_wear_rolls_are_numbered(driver):
    driver.open_duel(is_off_road=True)
    driver.enter_texts(7)
    assert driver.question.prompt == "Off-road wear of Ajax, roll 2 of 3"


def test_enter_resumes_an_unfinished_fight_and_q_ends_it(driver, campaign):
    rally = create_armed_rally(campaign)
    rally.play_until_fights(A1=60, B1=60)
    open_rally(driver, rally)
    driver.press_keys("T", "Shift+Space", "Esc")
    bindings = driver.race_window.input_controller.get_key_bindings()
    texts = {binding.key: binding.text for binding in bindings if binding.is_visible}
    assert (texts["Enter"], texts["Q"]) == ("Resume", "All drive on")
    driver.press_keys("Ctrl+Enter", "Enter")
    assert driver.screen.title.text() == "Turn 1 · phase 1"
    assert not rally.result.fights[0].done
    driver.press_keys("Esc", "Q")
    assert rally.result.fights[0].done


def test_total_is_typed_as_faces(driver):
    driver.open_duel()
    driver.press_keys("2", "F", "Enter")
    driver.enter_texts("7 3")
    assert driver.message == "A d6 has no face 7."
    driver.enter_texts("5 5", 1, "6+5")
    shots = [text.split(", ", 2)[2] for text in driver.event_texts if "fires" in text]
    assert shots == ["rolled 10, hits", "rolled 11, hits"]


def test_person_joins_with_supplies_and_gets_a_gas_mask(driver):
    driver.open_duel()
    driver.press_keys("X", "F", "Tab", "Tab")
    driver.type_text("laser\t\t\t\t\t\t2\t")
    driver.press_keys("Space", "Enter")
    person = driver.fight.combatants[3].crew[0]
    assert (person.setup.reloads, person.setup.has_power_pack) == (("laser-rifle",) * 2, True)
    driver.press_keys("3", "V", "End", "Tab")
    driver.enter_texts(1)
    assert driver.fight.combatants[3].crew[0].state.has_gas_mask


def test_rally_car_joins_once_and_is_named_in_the_summary(driver, campaign):
    rally = create_armed_rally(campaign, "A1 B1 C1")
    rally.play_until_fights(A1=60, B1=60, C1=50)
    open_rally(driver, rally)
    driver.press_keys("T")
    driver.resolve_questions()
    driver.press_keys("X", "J")
    assert driver.form.fields[0].currentText() == "C1 (3)"
    driver.press_keys("Enter")
    driver.resolve_questions()
    driver.press_keys("X", "J")
    assert driver.form.fields[0].findText("C1", Qt.MatchFlag.MatchContains) == -1
    assert "Edit plan" in driver.form.breakdown_label.text()
    driver.press_keys("Esc", "X", "E", "Enter")
    assert driver.screen.action_panel.reminders.text() == (
        "Now on the stage: the result, damage, ammunition and casualties of A1, B1 and C1."
    )
    assert rally.list_fights() == [["A1", "B1", "C1"]]


def test_move_column_assumes_proposed_speed(driver):
    driver.open_duel(create_car(1, 0, 50), create_car(2, -21, 50, tactic="balanced"), reflexes=[4])
    driver.resolve_questions()
    assert 'move 2" straight ahead' in driver.screen.proposals.labels[0].text()
    assert get_table_texts(driver.screen.table)[1][1:4] == ["50 → 60", "1", '2"']
    assert driver.screen.action_panel.headline.text() == 'Moves: Bolt 2", Ajax 1"'
    driver.session.set_privacy_mode(True)
    process_paint_events()
    row = get_table_texts(driver.screen.table)[1]
    assert (row[1], row[3]) == ("50", '1"?')


def test_heading_names_road_and_weather_with_their_difficulty(driver, campaign):
    rally = create_armed_rally(campaign)
    rally.announce_conditions(road="Bad road", weather="Light rain")
    rally.reveal_speeds(A1=40, B1=40)
    rally.roll_hazards()
    open_rally(driver, rally)
    driver.press_keys("T")
    assert driver.screen.summary.text() == (
        "Bad road, 3 lanes, debris, light rain: D+1, visibility −2 · Fight of A1 and B1"
    )


def test_log_row_is_as_tall_as_its_text(driver):
    driver.open_duel()
    reason = "The table agreed on this. " * 7
    driver.screen.tracker.submit_action(actions.ChangeSpeed(1, 65, override=reason))
    process_paint_events()
    table = get_dock_table(driver, "fight-log")
    assert (table.rowHeight(0) > 42, table.rowHeight(1)) == (True, 34)


def test_shortcut_dialog_lists_keys_of_the_tracker(driver):
    driver.open_duel()
    driver.press_keys("Ctrl+/")
    rows = get_table_texts(driver.dialog.tables["While playing"])
    assert ["F", "Fire"] in rows
    assert ["Ctrl+Enter", "Finish the turn, rolling every die"] in rows
    assert ["Ctrl+Enter", "Close the stage, or settle the event"] not in rows


def test_colours_are_kept_when_a_combatant_leaves(driver):
    driver.open_duel(create_car(1, 0), create_car(2, -7), create_car(3, -14))
    driver.press_keys("1", "X", "L")
    plates = [row.cells[0].plate for row in driver.screen.table.cell_model.rows]
    assert plates == [("2", "#ff7a59"), ("3", "#3fc9a2")]


def test_summary_shows_seven_rows_without_scrolling(driver):
    driver.window.resize(1366, 768)
    driver.open_duel(*create_duellists(), *(create_walker(n, 5 * n) for n in range(3, 8)))
    driver.press_keys("X", "E", "Enter")
    process_paint_events()
    summary = driver.screen.action_panel.summary
    assert (len(summary.cell_model.rows), summary.verticalScrollBar().maximum()) == (7, 0)


def test_escape_closes_explanation_before_it_leaves(driver, qtbot):
    driver.open_duel()
    event_id = driver.session.event_id
    driver.press_keys("?")
    assert QToolTip.isVisible()
    driver.press_keys("Esc")
    assert driver.session.event_id == event_id
    qtbot.waitUntil(lambda: not QToolTip.isVisible())
    driver.press_keys("Esc")
    assert driver.session.event_id is None
