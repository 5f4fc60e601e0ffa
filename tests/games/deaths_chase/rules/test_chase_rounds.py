import pytest

from rallymarshal.campaign.corrections.commands import Correction, apply_correction
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.campaign.stages.commands import close_stage, roll_question
from rallymarshal.campaign.stages.state import evaluate_rules
from rallymarshal.campaign.views import event_charts
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules import answer_keys
from rallymarshal.games.deaths_chase.rules.setup import Duration, Pilot
from rallymarshal.games.deaths_chase.rules.turns import MAX_JOKER_DELAY
from rallymarshal.storage.rows import Entrant, EventState
from support import random_play
from support.chases import WEAPONS_FREE_RULES, ChaseDriver

NO_GUARANTEED_CARD = {"switches.everyone_gets_a_card": False}


def list_modifier_totals(chase):
    return [chase.get_check(name).modifiers.total for name in chase.order]


def test_deal_sets_race_order(campaign):
    chase = ChaseDriver(campaign, "ABCD", deal=False)
    assert chase.get_standings()[0] == ("A", None, None, "")
    chase.enter_answers("9S", "KD", "BJ", "KH")
    assert chase.get_standings() == [
        (name, index, None, "") for index, name in enumerate("CDBA", 1)
    ]


def test_dealing_full_deck_yields_no_duplicates(campaign):
    chase = ChaseDriver(campaign, [f"P{n}" for n in range(54)], deal=False)
    chase.run_stage_command(roll_question, key=answer_keys.build_deal_key(chase.ids["P30"]))
    assert len(set(chase.result.deal.values())) == 54
    chase.run_stage_command(roll_question, key=chase.question.key, include_step=True)
    assert any(check.outcome.raises for check in chase.result.checks.values())
    chase.run_stage_command(roll_question, key=chase.question.key)
    assert len({card for (card,) in chase.result.hands.values()}) == 54


def test_entered_card_is_unavailable_to_other_racers_in_any_order(campaign):
    chase = ChaseDriver(campaign)
    chase.enter_answers("5", "5", "5")
    chase.submit_answers({answer_keys.build_draw_key(chase.ids["C"]): ["QH"]})
    with pytest.raises(ValidationError, match="Q♥ has already been drawn"):
        chase.enter_answers("qh")
    chase.enter_answers("2S")
    with pytest.raises(ValidationError, match="Q♥ has already been drawn"):
        chase.submit_answers({answer_keys.build_draw_key(chase.ids["A"]): ["QH"]})


def test_deal_is_identical_after_undo(campaign):
    chase = ChaseDriver(campaign, deal=False)
    chase.run_stage_command(roll_question, key=chase.question.key)
    original_deal = chase.result.deal
    campaign.undo_step()
    chase.run_stage_command(roll_question, key=chase.question.key)
    assert chase.result.deal == original_deal


@pytest.mark.parametrize(
    ("speeds", "climbs", "expected"),
    [
        ((300, 299, 100), (1, 1, 1), [2, 0, 0]),
        ((300, 150, 100), (1, 2, 1), [4, 2, 0]),
        ((300, 151, 100), (0, -1, -1), [4, 0, 0]),
        ((300, 300, 100), (2, 2, 1), [0, 0, 0]),
        ((300, 100, None), (3, None, 1), [0, 0, 0]),
    ],
)
def test_top_speed_and_climb_are_compared_with_every_opponent(campaign, speeds, climbs, expected):
    aircraft = zip("ABC", speeds, climbs, strict=True)
    chase = ChaseDriver(campaign, **{n: Pilot(8, top_speed=s, climb=c) for n, s, c in aircraft})
    assert list_modifier_totals(chase) == expected


def test_breakdown_lists_terrain_edges_and_training(campaign):
    chase = ChaseDriver(campaign, A=Pilot(0, edges=1), B=Pilot(12, wild_card=False))
    chase.submit_answers({answer_keys.TERRAIN: True})
    chase.enter_answers("3 9")
    assert (chase.get_check("A").dice, chase.get_check("B").dice) == ((4, 6), (12,))
    breakdown = "9 rolled − 2 untrained + 1 Edges − 2 difficult terrain = 6"
    assert chase.get_check("A").breakdown.format_breakdown() == breakdown
    chase.enter_answers("5", "5", "2S", "2H", "2D")
    chase.start_next_round()
    assert list_modifier_totals(chase) == [-3, -2, -2]


@pytest.mark.parametrize(
    ("rules", "draws"), [({}, [1, 1, 2, 3]), (NO_GUARANTEED_CARD, [0, 1, 2, 3])]
)
def test_each_raise_draws_another_card(campaign, rules, draws):
    chase = ChaseDriver(campaign, "ABCD", rules)
    chase.enter_answers("3", "7", "8", "12")
    assert list(chase.result.draws.values()) == draws


def test_racer_without_card_acts_last_takes_no_action_and_concedes_advantage(campaign):
    chase = ChaseDriver(campaign, rules=NO_GUARANTEED_CARD | WEAPONS_FREE_RULES)
    chase.enter_answers("3", "3", "5", "2H")
    assert chase.options == ["Position", "No action"]
    chase.enter_answers("p")
    assert (chase.turn_order, chase.order, chase.question.key) == ("CAB", "ACB", "close")


def test_highest_card_is_kept_automatically_unless_club(campaign):
    chase = ChaseDriver(campaign, "AB")
    chase.enter_answers("9", "9", "3C KH", "5D QC")
    assert (chase.question.prompt, chase.question.default) == ("B keeps", "QC")
    chase.enter_answers("5d")
    assert list(chase.result.kept_cards.values()) == ["KH", "5D"]
    assert chase.question.key == "close"


def test_benny_reroll_keeps_higher_total(campaign):
    chase = ChaseDriver(campaign, "AB", A=Pilot(8, bennies=2))
    chase.enter_answers("5 2")
    for roll_text, total in (("2 3", 5), ("8+1 1", 9)):
        chase.submit_answers({chase.get_check("A").benny_key: True})
        chase.enter_answers(roll_text)
        assert chase.get_check("A").outcome.total == total
    assert (chase.get_state("A").bennies, chase.get_check("A").benny_key) == (0, "")


def test_critical_failure_adds_referee_notice(campaign):
    chase = ChaseDriver(campaign)
    chase.enter_answers("1 1")
    assert chase.stage_state.context.notices == ["A's critical failure is yours to judge"]


def test_attack_is_unavailable_on_lap_1(campaign):
    chase = ChaseDriver(campaign)
    chase.pass_checks_and_draw("QS KS 9H")
    assert chase.options == ["Position", "No action"]
    with pytest.raises(ValidationError, match="isn't one of the choices"):
        chase.submit_answers({chase.question.key: "combat"})
    chase.enter_answers("h")
    assert chase.question.key == "close"


def test_position_declaration_gains_one_place_and_ends_turn(campaign):
    chase = ChaseDriver(campaign, "ABCD", WEAPONS_FREE_RULES)
    chase.pass_checks_and_draw("2S 2H 2D AS")
    chase.enter_answers("p")
    assert (chase.order, chase.turn_order, chase.question.key) == ("ABDC", "DABC", "close")
    assert chase.messages[-1] == "D passes C for 3rd"


@pytest.mark.parametrize(("at_start", "order"), [(False, "BCA"), (True, "BAC")])
def test_advantage_at_start_switch_selects_compared_card(campaign, at_start, order):
    chase = ChaseDriver(campaign, rules={"switches.advantage_at_start": at_start})
    chase.pass_checks_and_draw("3S KS 9S")
    chase.enter_answers("p", *["p"] * (not at_start))
    assert (chase.order, chase.question.key) == (order, "close")


@pytest.mark.parametrize(
    ("hands", "options"),
    [
        ("2D 2S", ["Position", "No action"]),
        ("2D 3S", ["Position", "Combat at −2", "No action"]),
        ("2D JS", ["Position", "Combat at 0", "No action"]),
        ("2D KS", ["Position", "Combat at +2", "No action"]),
        ("2D RJ", ["Position", "Combat at +4", "No action"]),
        ("2D AC", ["Position", "No action"]),
        ("AS 10H", ["Attack at −4", "No action"]),
        ("AS QH", ["Attack at −2", "No action"]),
        ("AS AH", ["Attack at 0", "No action"]),
    ],
)
def test_only_legal_declarations_are_offered(campaign, hands, options):
    chase = ChaseDriver(campaign, "AB", WEAPONS_FREE_RULES)
    chase.pass_checks_and_draw(hands)
    assert (chase.question.prompt, chase.options) == ("B declares", options)


def test_switch_restricts_attacks_to_racers_with_advantage(campaign):
    chase = ChaseDriver(
        campaign, rules=WEAPONS_FREE_RULES | {"switches.attack_needs_advantage": True}
    )
    chase.pass_checks_and_draw("AS QH KH")
    chase.enter_answers("c")
    assert chase.question.prompt == "Damage to B"
    chase.enter_answers("0")
    assert chase.question.key == "close"


def test_joker_turn_follows_chosen_delay(campaign):
    chase = ChaseDriver(campaign, "ABCD")
    chase.pass_checks_and_draw("RJ KS QS JS")
    assert chase.options == ["No action"]
    chase.submit_answers({answer_keys.build_joker_key(chase.ids["A"]): MAX_JOKER_DELAY})
    assert (chase.turn_order, chase.question.key) == ("BCDA", "close")
    chase.submit_answers(
        {
            answer_keys.build_draw_key(chase.ids["C"]): ["AS"],
            answer_keys.build_draw_key(chase.ids["D"]): ["AH"],
        }
    )
    chase.enter_answers("p")
    chase.submit_answers({answer_keys.build_joker_key(chase.ids["A"]): 1})
    chase.enter_answers("h", "p")
    assert (chase.turn_order, chase.order) == ("CADB", "ACDB")


@pytest.mark.parametrize(("roll_text", "order"), [("8", "AB"), ("7", "B")])
def test_disaster_crashes_racer_unless_piloting_at_minus_4_succeeds(campaign, roll_text, order):
    chase = ChaseDriver(campaign, "AB")
    chase.enter_answers("5", "5", "2C", "2D", "h", roll_text)
    assert chase.order == order


@pytest.mark.parametrize(("card", "min_success_roll"), [("9C", 6), ("QC", 4)])
def test_failed_obstacle_roll_causes_collision_at_half_top_speed(campaign, card, min_success_roll):
    chase = ChaseDriver(campaign, "AB", A=Pilot(8, top_speed=250))
    chase.pass_checks_and_draw(f"{card} 2D")
    chase.enter_answers(str(min_success_roll))
    assert chase.question.key == "close"
    campaign.undo_step()
    chase.enter_answers(str(min_success_roll - 1))
    assert chase.question.prompt == "Collision damage to A, at speed 125"


def test_failed_roll_offers_benny_before_crash(campaign):
    chase = ChaseDriver(campaign, "AB", B=Pilot(8, bennies=1))
    chase.pass_checks_and_draw("2D 2C")
    chase.enter_answers("5")
    assert (chase.question.prompt, chase.order) == ("B rolled 1 (needs 4). Spend a Benny?", "AB")
    chase.enter_answers("b", "9")
    assert (chase.messages[-1], chase.get_state("B").bennies) == ("B gets past the disaster", 0)


def test_benny_prompt_names_critical_failure(campaign):
    chase = ChaseDriver(campaign, "AB", B=Pilot(8, edges=6, bennies=1))
    chase.enter_answers("5", "1 1", "2D", "2C", "1 1")
    assert chase.question.prompt == "B rolled 3 (critical failure). Spend a Benny?"


def test_wounds_trigger_control_roll_and_fourth_wound_wrecks(campaign):
    chase = ChaseDriver(campaign, "AB", WEAPONS_FREE_RULES)
    chase.pass_checks_and_draw("2D KS")
    chase.enter_answers("c", "2", "5", "12", "1")
    assert chase.messages[-3:] == [
        "A takes 2 wounds",
        "A is out of control: flip",
        "A takes 1 wound",
    ]
    chase.start_next_round()
    assert list_modifier_totals(chase) == [-3, 0]
    chase.pass_checks_and_draw("2D KS")
    chase.enter_answers("c", "1")
    assert chase.get_standings() == [("B", 1, None, ""), ("A", None, None, "wrecked")]


@pytest.mark.parametrize(
    ("answers", "expected_message"),
    [(["2"], "A keeps control"), (["1", "7"], "A is out of control: skid")],
)
def test_shaken_aircraft_control_roll_includes_joker_bonus(campaign, answers, expected_message):
    chase = ChaseDriver(campaign, "AB", WEAPONS_FREE_RULES)
    chase.pass_checks_and_draw("BJ KS")
    chase.enter_answers("h", "a", "s", *answers)
    assert (chase.messages[-1], chase.get_state("A").wounds, chase.question.key) == (
        expected_message,
        0,
        "close",
    )


def test_race_has_three_laps_of_five_rounds_with_pits_and_weapons_from_lap_2(campaign):
    chase, observed = ChaseDriver(campaign, "AB"), []
    while chase.stage_state.event.state is EventState.OPEN:
        observed.append(
            (chase.result.lap, chase.result.round, chase.result.is_armed, chase.result.step)
        )
        chase.play_idle_rounds(1)
    assert len(observed) == 15
    assert observed[4:7] == [
        (1, 5, False, "Piloting"),
        (2, 1, True, "pits"),
        (2, 2, True, "Piloting"),
    ]
    assert (observed[10], observed[14]) == ((3, 1, True, "pits"), (3, 5, True, "Piloting"))
    campaign.execute_command(lifecycle.settle_event, event_id=chase.event_id)
    assert [entrant.position for entrant in chase.db.find_rows(Entrant)] == [1, 2]


def test_race_has_no_winner_if_all_racers_crash(campaign):
    chase = ChaseDriver(campaign, "AB")
    chase.record_ruling("A", crashes=True)
    chase.enter_answers("5", "2C", "3")
    chase.start_next_round()
    campaign.execute_command(lifecycle.settle_event, event_id=chase.event_id)
    assert [entrant.position for entrant in chase.db.find_rows(Entrant)] == [None, None]


def test_ruling_modifier_expires_after_its_duration(campaign):
    chase, observed = ChaseDriver(campaign, rules={"race.rounds": 2}), []
    chase.play_idle_rounds(2)
    for name, lasts in zip("ABC", Duration, strict=True):
        chase.record_ruling(name, piloting=-1, lasts=lasts)
    assert list_pending_items(chase.db)[0].text == "A: −1 Piloting, Sabotage"
    for _ in range(3):
        if chase.question.key == answer_keys.PITS:
            chase.submit_answers({answer_keys.PITS: True})
        observed.append(list_modifier_totals(chase))
        chase.play_idle_rounds(1)
    assert observed == [[-1, -1, -1], [0, -1, -1], [0, 0, -1]]


def test_ruling_does_not_affect_completed_rolls(campaign):
    chase = ChaseDriver(
        campaign, A=Pilot(8, top_speed=9), B=Pilot(8, top_speed=8), C=Pilot(8, top_speed=9)
    )
    chase.enter_answers("5")
    chase.record_ruling("A", piloting=4, lasts=Duration.ROUND)
    chase.record_ruling("B", wounds=1)
    chase.record_ruling("C", crashes=True)
    assert list_modifier_totals(chase) == [0, -1]
    chase.enter_answers("5", "2S", "2H")
    chase.start_next_round()
    assert list_modifier_totals(chase) == [6, -1]


def test_late_benny_reopens_only_piloting_roll_for_cards(campaign):
    chase = ChaseDriver(campaign, "AB")
    chase.enter_answers("2")
    chase.record_ruling("A", bennies=1)
    assert chase.get_check("A").benny_key == "piloting/1/benny/1"
    chase.enter_answers("5", "KS", "9C", "2", "0")
    chase.record_ruling("B", bennies=1)
    assert (chase.question.key, chase.get_state("B").bennies) == ("close", 1)


def test_crash_ruling_is_deferred_to_end_of_turn(campaign):
    chase = ChaseDriver(campaign, "AB", WEAPONS_FREE_RULES)
    chase.pass_checks_and_draw("2D KS")
    chase.record_ruling("B", attack=1)
    chase.enter_answers("Combat at +3")
    chase.record_ruling("A", crashes=True)
    chase.enter_answers("0")
    assert (chase.messages[-2:], chase.order) == (["A is unharmed", "A crashes out on lap 1"], "B")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "changes nothing"),
        ({"wounds": -1}, "A has 0 wounds, so 1 can't be repaired"),
        ({"bennies": -1}, "A has 0 Bennies, so 1 can't be spent"),
        ({"piloting": 21}, "-20 to 20"),
        ({"piloting": 1, "reason": " "}, "Enter a reason"),
    ],
)
def test_invalid_ruling_is_rejected(campaign, changes, message):
    with pytest.raises(ValidationError, match=message):
        ChaseDriver(campaign).record_ruling("A", **changes)


@pytest.mark.parametrize(
    ("pilot", "message"),
    [(Pilot(7), "must be d4"), (Pilot(8, bennies=-1), "Bennies"), (Pilot(8, top_speed=0), "speed")],
)
def test_invalid_pilot_is_rejected(campaign, pilot, message):
    with pytest.raises(ValidationError, match=message):
        ChaseDriver(campaign, A=pilot)


@pytest.mark.parametrize(
    ("trial_answers", "invalid_key"),
    [
        ({"draw/2": ["2C"], "turn/2/complication": [3]}, "turn/2/declare"),
        ({"draw/2": ["2H"]}, "turn/2/declare"),
        ({"draw/2": ["5S"]}, "draw/2"),
        ({"piloting/2": [9]}, "draw/2"),
    ],
)
def test_choice_invalidated_by_correction_is_reported(campaign, trial_answers, invalid_key):
    chase = ChaseDriver(campaign, "AB")
    chase.pass_checks_and_draw("5S KS")
    chase.enter_answers("p")
    chase.run_stage_command(close_stage)
    _, context = evaluate_rules(chase.db, chase.stage_state.stage, trial_answers=trial_answers)
    assert (list(context.invalid_inputs), context.closed) == ([invalid_key], False)


def test_corrected_declaration_propagates_to_next_round(campaign):
    chase = ChaseDriver(campaign, "AB")
    first = chase.stage_state.stage.id
    chase.pass_checks_and_draw("5S KS")
    chase.enter_answers("p")
    chase.start_next_round()
    hold_correction = Correction(first, {answer_keys.build_declaration_key(chase.ids["B"]): "hold"})
    campaign.execute_command(apply_correction, correction=hold_correction)
    assert (chase.result.round, chase.order) == (2, "AB")


def test_lap_chart_starts_at_deal_and_marks_crash(campaign):
    chase = ChaseDriver(campaign)
    chase.pass_checks_and_draw("5S KS 2H")
    chase.enter_answers("p")
    chase.start_next_round()
    chase.record_ruling("A", crashes=True)
    chase.play_idle_rounds(2)
    (chart,) = event_charts.build_game_charts(chase.db, chase.event_id)
    assert chart.steps == ("Deal", "L1 R1", "L1 R2", "L1 R3")
    assert [s.points for s in chart.series] == [(1, 2, 2, None), (2, 1, 1, 1), (3, 3, 2, 2)]
    assert [(index, marker.text) for index, marker in chart.series[0].markers] == [(2, "Crashed")]


def test_full_race_matches_transcript(campaign):
    event_id = random_play.start_sample_event(campaign, "deaths-chase")
    campaign.execute_command(play_event, event_id=event_id)
    random_play.assert_transcript_matches(campaign.db, event_id, "deaths-chase")
    first = campaign.db.find_rows(Entrant)[0]
    assert chases.find_last_pilot(campaign.db, first.character_id).bennies == 3


def test_ruling_moves_racer_in_race_order(campaign):
    chase = ChaseDriver(campaign)
    chase.record_ruling("C", places=2)
    assert chase.order == "CAB"
    with pytest.raises(ValidationError, match="B is in position 3 of 3, and can't move by -1"):
        chase.record_ruling("B", places=-1)
    chase.play_idle_rounds(1)
    chase.record_ruling("C", places=-1)
    assert chase.order == "ACB"
