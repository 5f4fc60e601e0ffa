import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from rallymarshal.campaign.corrections.commands import Correction, apply_correction
from rallymarshal.campaign.service import Campaign
from rallymarshal.games.death_rally.commands import rallies
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.result import Fate, Step
from rallymarshal.storage.rows import EventState, LogEntry
from support import key_counts
from support.files import dump_tables
from support.rallies import RallyDriver
from support.stages import force_car_encounter
from support.window_driver import get_table_texts


def open_rally(driver, campaign, cars="A1 B1 C1", **terms):
    rally = RallyDriver(campaign, cars, **terms)
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    driver.key_press_count = 0
    return rally


def read_stage_table(driver):
    return get_table_texts(driver.race_window.race_screen.table)


def test_eight_car_rally_takes_at_most_45_keys_per_stage(driver, campaign):
    counts = key_counts.count_keys_with_auto_rolls(driver, campaign)
    assert max(counts) <= 45, counts
    driver.press_keys("Enter", "Ctrl+Enter")
    assert driver.session.current_event.state is EventState.SETTLED


def test_stage_with_typed_dice_and_wreck_takes_at_most_90_keys(driver, campaign):
    assert key_counts.count_keys_with_typed_rolls(driver, campaign) <= 90


def test_invalid_input_is_rejected_in_cell_without_data_loss(driver, campaign):
    open_rally(driver, campaign)
    driver.enter_texts(6, 3, 1, "", 80)
    expected_dump = dump_tables(campaign)
    driver.enter_texts(0)
    assert driver.message == "0 mph is impossible: give 0.1 to 1,000 mph."
    assert driver.race_window.race_screen.table.cell_model.rows[1].cells[2].outline == "bad"
    assert dump_tables(campaign) == expected_dump
    driver.enter_texts(80, 80, "", 13)
    assert driver.message == "2d6 can't roll 13: it gives 2 to 12."
    driver.enter_texts(2, 2, 2)
    driver.press_keys("1", "Y", "2", "2", "Y", "3", "3", "Y", "1")
    assert driver.message.startswith("Yields can't form a cycle: ")
    assert [row[6] for row in read_stage_table(driver)] == [
        "1 · yields to B1",
        "1 · yields to C1",
        "Fight 1",
    ]


def test_roll_typed_at_choice_question_does_not_accept_default(driver, campaign):
    open_rally(driver, campaign, "A1 B1")
    driver.enter_texts(6, 3, 1, "", 115, 60, "", 12, 7)
    assert driver.result.hazards[1].drivable is None
    assert driver.message == "“7” isn't one of the choices: Yes, No."
    driver.press_keys("N")
    assert read_stage_table(driver)[0][4] == "18  Immobilized"


def test_single_key_records_each_fight_outcome(driver, campaign):
    rally = open_rally(driver, campaign)
    driver.enter_texts(6, 3, 1, "", 80, 80, 80, "", 2, 2, 2)
    driver.press_keys("G", "Down", "Y", "1", "K", "3", "R", "Space", "3", "D", "1", "Enter")
    card = driver.result.fights[0]
    assert [row[6].split(";")[0] for row in read_stage_table(driver)] == [
        "1 · got away",
        "1 · yields to A1, killed C1",
        "1 · wrecked",
    ]
    assert (card.restarts, len(card.road), card.done) == (1, 3, True)
    assert driver.result.fates == {rally.get_vehicle("C1").driver_id: Fate.COMBAT}
    assert [
        row[1:] for row in get_table_texts(driver.race_window.docks["standings"].panel.table)
    ] == [
        ["A1", "45:00.0", ""],
        ["B1", "46:00.0", "+1:00.0"],
        ["C1", "1:30:00.0", "+45:00.0"],
    ]


def test_dice_accept_any_input_order_and_enter_repeats_speed(driver, campaign):
    rally = open_rally(driver, campaign)
    driver.enter_texts(6, 3, 1, "", 80, 70, 60, "")
    driver.press_keys("Down", "Down")
    driver.enter_texts(5)
    driver.press_keys("Space")
    driver.enter_texts(4)
    sources = [rally.stage_state.answers[f"hazard/{car}/roll"].source for car in (1, 2, 3)]
    assert sources == ["rolled", "typed", "typed"]
    driver.press_keys(
        "Ctrl+Enter", "Enter", "Space", "Enter", "Enter", "Enter", "X", "Enter", "Enter"
    )
    assert driver.result.speeds == {1: 80, 2: 70}


def test_auto_repeated_enter_does_not_confirm_reveal(driver, campaign):
    open_rally(driver, campaign, "A1")
    driver.enter_texts(6, 3, 1, "", 80)
    repeat_event = QKeyEvent(
        QEvent.Type.KeyPress, Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier, "\r", True
    )
    QApplication.sendEvent(driver.window.focusWidget(), repeat_event)
    assert not driver.result.revealed


def test_premature_close_lists_open_questions(driver, campaign):
    open_rally(driver, campaign, "A1 B1")
    driver.enter_texts(6, 3, 1, "", 80, 70, "", 5)
    driver.press_keys("Ctrl+Enter")
    assert driver.message == "Still open: Hazard roll for B1."


def test_hazard_cell_explanation_shows_breakdown(driver, campaign):
    open_rally(driver, campaign, "A1")
    driver.enter_texts(6, 5, 1, "", 110, "", 8)
    explanation = (
        driver.race_window.race_screen.table.cell_model.rows[0].cells[4].format_tooltip_text()
    )
    assert "8 rolled − 3 HC − 2 skill − 1 navigator + 11 speed + 2 road = 15" in explanation
    assert "a ruling" in explanation


def test_override_requires_reason_and_applies_value(driver, campaign):
    open_rally(driver, campaign, "A1")
    driver.enter_texts(6, 3, 1, "", 60, "", 2)
    driver.race_window.race_screen.table.selectRow(0)
    driver.press_keys("End", "F2")
    driver.enter_texts("55:00")
    assert driver.dialog.error_label.text() == "Give a reason for the log."
    driver.press_keys("Tab")
    driver.enter_texts("Short cut")
    assert read_stage_table(driver)[0][7] == "55:00.0"
    assert (
        campaign.db.find_newest_rows(LogEntry)[0].text
        == "Stage time of A1: 55:00.0. Override: Short cut"
    )


STAGE_KEY_PRESSES = [
    "6 Enter",
    "3 Enter",
    "Space",
    "Enter",
    "8 0 Enter",
    "8 0 Enter",
    "Enter",
    "7 Enter",
    "Space",
    "2 W 1",
    "Enter",
    "Ctrl+Enter",
]


def test_reopening_at_any_step_restores_table_and_question(driver, campaign):
    open_rally(driver, campaign, "A1 B1")
    for presses in STAGE_KEY_PRESSES:
        driver.press_keys(*presses.split())
        before = (
            read_stage_table(driver),
            driver.race_window.input_controller.key,
            driver.race_window.input_controller.get_prompt(),
        )
        driver.window.close_campaign()
        driver.press_keys("Enter", "Enter")  # Open the latest campaign; dismiss the banner.
        assert (
            read_stage_table(driver),
            driver.race_window.input_controller.key,
            driver.race_window.input_controller.get_prompt(),
        ) == before
    assert driver.session.stage_state.closed


@pytest.mark.parametrize("reopen", [False, True])
def test_full_undo_and_redo_restores_campaign(driver, campaign, reopen):
    empty_dump = dump_tables(campaign)
    open_rally(driver, campaign, "A1 B1")
    driver.press_keys(*" ".join(STAGE_KEY_PRESSES).split())
    expected_dump, expected_rows = dump_tables(campaign), read_stage_table(driver)
    driver.press_keys("Ctrl+Z")
    assert driver.message == "Undone: Close stage 1"
    while driver.session.campaign.undo_label:
        driver.press_keys("Ctrl+Z")
    assert dump_tables(campaign) == empty_dump
    if reopen:
        driver.window.close_campaign()
        driver.window.set_campaign(Campaign.open_file(campaign.file.path))
    while driver.session.campaign.redo_label:
        driver.press_keys("Ctrl+Y")
    assert (dump_tables(campaign), read_stage_table(driver)) == (expected_dump, expected_rows)


def click_button(buttons, text):
    next(
        button for button in buttons.buttons if button.isVisible() and button.text() == text
    ).click()


def test_fight_is_recorded_with_card_buttons(driver, campaign):
    rally = open_rally(driver, campaign)
    rally.play_until_fights(A1=60, B1=60, C1=60)
    planner = driver.race_window.docks["planner"].panel
    assert planner.cause_label.text() == "A1, B1 and C1 start level at 60 mph"
    assert planner.diagram.accessibleDescription() == "B1 catches A1; C1 catches A1; C1 catches B1"
    assert planner.road.accessibleDescription() == "straight, straight"
    for text in ("Kill", "C1", "End fight"):
        click_button(planner.outcome_buttons, text)
    assert (rally.result.unfinished, rally.result.step) == ({3: "wrecked"}, Step.CLOSE)


def test_road_plan_and_injuries_work_by_keyboard(driver, campaign):
    rally = open_rally(driver, campaign, "A1 B1")
    rally.play_until_fights(A1=60, B1=60)
    driver.press_keys("N")
    driver.enter_texts(6)
    assert rally.result.fights[0].road == (False, False, True)
    driver.press_keys("Enter", "I", "2", "Down", "Enter")
    assert list(rally.result.fates.values()) == [Fate.INJURED]
    driver.press_keys("A")
    menu = QApplication.activePopupWidget()
    menu.actions()[0].trigger()
    menu.close()
    assert rally.list_fights() == []


def test_hazard_modifier_is_shown_before_announcement(driver, campaign):
    open_rally(driver, campaign, "A1")
    driver.enter_texts(6, 5, 4)
    assert "2 road + 1 weather = 3" in driver.race_window.docks["setup"].panel.total.toolTip()


def test_open_question_list_omits_secrets_in_privacy_mode(driver, campaign):
    rally = open_rally(driver, campaign, "A1 B1 C1 D1")
    driver.enter_texts(6, 3, 1, "", 80, 70, 60, 50, "")
    driver.press_keys("Ctrl+Enter")
    assert driver.message == "Still open: Hazard roll for A1, B1, C1 and D1."
    rally.roll_hazards()
    force_car_encounter(rally, "A1", "Limpet mine")
    driver.session.set_privacy_mode(True)
    driver.press_keys("Ctrl+Enter")
    assert "mine" not in driver.message
    assert rally.stage_state.closed  # The mine is rolled automatically, so no prompt reveals it.


def test_settlement_shows_prizes_tie_break_and_correction(driver, campaign):
    rally = open_rally(driver, campaign, "A1 B1", stage_count=1)
    rally.play_until_fights(A1=60, B1=60)
    rally.close_stage()
    driver.press_keys("Enter", "T", "Down", "Enter", "Ctrl+Enter")
    screen = driver.race_window.race_screen

    def read_prizes():
        return [(row[0].strip(), row[2]) for row in get_table_texts(screen.settlement.teams)]

    assert read_prizes() == [
        ("A", "$3,000"),
        ("2nd prize A1", "$3,000"),
        ("B", "$5,000"),
        ("1st prize B1", "$5,000"),
    ]
    correction = Correction(rally.stage_state.stage.id, {"speed/1": 65})
    campaign.execute_command(apply_correction, correction=correction)
    assert read_prizes()[1:3] == [("1st prize A1", "$5,000"), ("Of which corrections", "$2,000")]
    assert screen.summary.text().endswith("Paid, and adjusted since by a correction")


def test_settlement_reports_no_ranked_cars(driver, campaign):
    rally = open_rally(driver, campaign, "A1", stage_count=1)
    rally.play_until_fights(A1=60)
    campaign.execute_command(rallies.withdraw_entrant, entrant_id=1)
    driver.press_keys("Ctrl+Enter", "Enter")
    assert "No car is ranked, so no prize is won" in driver.race_window.race_screen.summary.text()
    messages = [
        entry.text for entry in campaign.db.find_rows(LogEntry.Filter(is_stage_message=True))
    ]
    assert messages[-1] == "Every car has withdrawn, so nobody leads after stage 1"


def test_plan_menu_reorders_merges_and_replans_fights(driver, campaign):
    rally = open_rally(driver, campaign, "A1 B1 C1 D1")
    rally.play_until_fights(A1=60, B1=60, C1=70, D1=70)

    def trigger_menu_item(text):
        driver.press_keys("A")
        menu = QApplication.activePopupWidget()
        next(action for action in menu.actions() if action.text().startswith(text)).trigger()
        menu.close()
        return rally.list_fights()

    assert trigger_menu_item("Move later") == [["C1", "D1"], ["A1", "B1"]]
    assert trigger_menu_item("Merge with") == [["A1", "B1", "C1", "D1"]]
    assert trigger_menu_item("Recalculate plan") == [["A1", "B1"], ["C1", "D1"]]


def test_u_key_marks_car_undrivable(driver, campaign):
    rally = open_rally(driver, campaign)
    rally.announce_conditions()
    rally.reveal_speeds(A1=100, B1=70, C1=60)
    rally.roll_hazards(A1=12)
    driver.press_keys("U", "1")
    assert read_stage_table(driver)[0][4] == "15  Immobilized"


def test_notice_reports_fight_implied_by_corrected_speed(driver, campaign):
    rally = open_rally(driver, campaign, "A1 B1 C1 D1")
    rally.play_until_fights(A1=90, B1=90, C1=60, D1=6)
    driver.press_keys("Enter")
    rally.submit_answers({answer_keys.get_speed_key(rally.ids["D1"]): 60})
    assert "C1 and D1 would have fought" in driver.race_window.race_screen.notice.text()


def test_digit_at_confirmation_is_rejected_and_next_enter_confirms(driver, campaign):
    rally = open_rally(driver, campaign)
    driver.enter_texts(6, 3, 1, 4)
    assert (driver.message, rally.result.conditions) == ("There is nothing to type here.", None)
    driver.press_keys("Enter")
    assert rally.result.conditions.miles == 60
