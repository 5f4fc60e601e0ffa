import pytest

from rallymarshal.campaign import log
from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.games.deaths_chase.rules.cards import CardDrawAnswer
from rallymarshal.games.deaths_chase.rules.setup import CombatStats, Pilot
from rallymarshal.storage.rows import CampaignInfo, EventState
from rallymarshal_ui.games.deaths_chase.race import round_rows
from support.buttons import click_button, list_button_names
from support.chases import WEAPONS_FREE_RULES, ChaseDriver
from support.clipping import list_elided_texts
from support.projector import render_all_scenes
from support.window_driver import get_table_texts


@pytest.fixture
def start_chase(driver, campaign):
    def create_chase(*arguments, **keywords):
        chase = ChaseDriver(campaign, *arguments, **keywords)
        driver.window.set_campaign(campaign)
        driver.press_keys("Esc")
        return chase

    return create_chase


def get_facts(driver):
    return [tuple(fact[:3]) for fact in driver.race_window.race_screen.fact_strip.facts]


def test_full_race_is_playable_by_keyboard(driver, campaign):
    driver.window.set_campaign(campaign)
    driver.trigger_menu_item("New Death's Chase")
    driver.enter_texts("Ann", "<b>R&D</b> ✈", "Cy", "")
    driver.key_press_count = 0
    while driver.session.current_event.state is EventState.OPEN:
        answer_type = driver.race_window.input_controller.question.answer_type
        roll_key = "Space" if isinstance(answer_type, CardDrawAnswer) else "Shift+Space"
        driver.press_keys(roll_key if answer_type.rollable else "Enter")
        assert driver.key_press_count < 15 * 8
    assert driver.result.title == "Lap 3 of 3 · Round 5 of 5"
    winner = get_table_texts(driver.race_window.race_screen.table)[0][0]
    assert get_facts(driver) == [("Result", f"{winner} wins", "")]
    driver.press_keys("Ctrl+Enter")
    assert log.get_recent_headlines(campaign.db, driver.session.event_id, 1) == [
        f"{winner} wins Death's Chase"
    ]


def test_typed_dice_and_cards_update_turn_facts(driver, start_chase):
    chase = start_chase("AB", WEAPONS_FREE_RULES, B=Pilot(8, bennies=1, aircraft="Gnat"))
    assert get_table_texts(driver.race_window.race_screen.table)[1][:4] == [
        "B Gnat",
        "d8 & d6",
        "100%",
        "25%",
    ]
    driver.enter_texts("5 2", "1 2")
    driver.press_keys("Ctrl+B")
    driver.enter_texts("8+1 2", "9h", "9H 10c")
    assert driver.message == "The 9♥ has already been drawn from this deck."
    driver.enter_texts("3d 10c", "")
    assert get_facts(driver)[1:] == [
        ("Advantage", "Yes", "10♣ against 9♥"),
        ("In front", "A", "May pass or attack"),
        ("Range", "Long", "Attack at −2"),
        ("Major obstacle", "d8 & d6 −2", "48% to succeed"),
    ]
    driver.enter_texts("7")
    driver.press_keys("C", "1")
    assert (chase.get_state("A").wounds, chase.get_state("B").bennies) == (1, 0)


def test_keyboard_defers_and_resumes_joker_turn(driver, start_chase):
    chase = start_chase()
    chase.pass_checks_and_draw("RJ 9S KS")
    driver.press_keys("W", "P")
    assert (chase.order, chase.question.key) == ("ACB", "close")
    driver.press_keys("Ctrl+Z", "J", "H", "P")
    assert chase.turn_order == "ACB"


def test_key_or_click_changes_kept_card(driver, start_chase):
    chase = start_chase("AB")
    chase.enter_answers("9", "5", "KH 4D", "9S")
    driver.press_keys("K", "2")
    assert chase.result.kept_cards[1] == "4D"
    card_table = driver.race_window.race_screen.card_table
    assert list_button_names(card_table) == [
        "A, 1st, Clear air",
        "B, 2nd, Clear air",
        "A: K♥",
        "A: 4♦, kept",
        "B: 9♠, kept",
    ]
    click_button(card_table, "A: K♥")
    assert chase.result.kept_cards[1] == "KH"


def test_click_on_undrawn_card_selects_its_question(driver, start_chase):
    start_chase("AB", deal=False)
    click_button(driver.race_window.race_screen.card_table, "B: undrawn card")
    assert driver.race_window.input_controller.key == "deal/2"


def test_pit_modifier_applies_and_privacy_mode_hides_its_reason(driver, start_chase):
    chase = start_chase("AB", {"race.rounds": 1})
    chase.play_idle_rounds(1)
    driver.press_keys("M", "Down", "Tab", "2", *["Tab"] * 7)
    driver.enter_texts("Bribed a mechanic")
    assert (
        get_table_texts(driver.race_window.race_screen.table)[1][6]
        == "+2 Piloting, Bribed a mechanic"
    )
    driver.press_keys("Enter", "D")
    assert [chase.get_check(name).modifiers.total for name in "AB"] == [-2, 0]
    driver.session.set_privacy_mode(True)
    assert (
        get_table_texts(driver.race_window.race_screen.table)[1][6]
        == "+2 Piloting, the referee's call"
    )


def capture_projector(chase):
    return render_all_scenes(chase.campaign, chase.event_id)


def reshuffle_deck(db, seed):
    db.update_row(db.get_row(CampaignInfo, 1), seed=seed)
    log.write_log_entry(db, "Reshuffle")


def test_deck_order_does_not_affect_projector_output(window, campaign):
    chase, previous_images = ChaseDriver(campaign, "AB", {"race.rounds": 1}, deal=False), []
    for number, input_text in enumerate(["AS", "2H", "9", "5", "KC 3D", "QH", "3d", "p", None]):
        before = capture_projector(chase)
        campaign.execute_command(reshuffle_deck, f"deck {number}")
        assert capture_projector(chase) == before
        assert before not in previous_images
        previous_images.append(before)
        chase.enter_answers(input_text) if input_text else chase.start_next_round()
    before = capture_projector(chase)
    chase.record_ruling("A", piloting=2, reason="A secret")
    assert capture_projector(chase) == before
    assert "A secret" not in repr(build_public_view(chase.db, chase.event_id))


def test_last_of_maximum_pilots_can_spend_benny(driver, start_chase):
    names = [f"P{number}" for number in range(1, 55)]
    chase = start_chase(names, **dict.fromkeys(names, Pilot(8, bennies=1)))
    driver.press_keys("Shift+Space", "Ctrl+B", "Space", "Shift+Space", "Shift+Space", "6")
    assert [name for name in names if not chase.get_state(name).bennies] == ["P54"]


def test_turn_cell_drops_oldest_events_to_show_wreck(driver, start_chase, monkeypatch):
    start_chase("AB", B=Pilot(8, top_speed=40, combat=CombatStats(toughness=8)))
    driver.enter_texts("5", "5", "2S", "6C", "2 2", "13", "12")
    table, texts = driver.race_window.race_screen.table, []
    assert list_elided_texts(table.grab) == []
    monkeypatch.setattr(round_rows, "draw_text", lambda _p, _a, text, _tone: texts.append(text))
    table.grab()
    assert texts == ["… Is wrecked on lap 1"]
