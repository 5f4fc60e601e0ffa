import pytest

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.commands import reroll_question, roll_question, submit_answers
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import fights, rallies, roster
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.accounts import (
    get_debt_account,
    get_kills_account,
    get_skill_account,
    get_wounds_account,
)
from rallymarshal.games.death_rally.rules.result import Escape, Fate, Feats, Kill, Outcome
from rallymarshal.games.death_rally.rules.speeds import NO_START
from support.rallies import RallyDriver, set_house_rule


def set_opening_balances(rally, balances):
    rally.campaign.execute_command(teams.set_opening_balances, balances=balances)


def get_crew_prestige(rally, car):
    vehicle = rally.get_vehicle(car)
    return [
        rally.get_balance(ledger.get_prestige_account(s))
        for s in (vehicle.driver_id, vehicle.gunner_id)
    ]


@pytest.fixture
def duel(campaign):
    """A rally for `play_fight`, in which A1 and B1 fight behind C1."""
    return RallyDriver(campaign)


def play_fight(rally, **outcomes):
    rally.play_until_fights(A1=80, B1=80, C1=90)
    rally.submit_answers(
        {answer_keys.get_result_key("1-2", rally.ids[car]): o for car, o in outcomes.items()}
    )


@pytest.mark.parametrize(("victim_prestige", "prestige"), [(14, 3), (15, 4), (20, 4), (21, 5)])
def test_kill_prestige_increases_with_victim_prestige(duel, victim_prestige, prestige):
    set_opening_balances(
        duel, {ledger.get_prestige_account(duel.get_vehicle("B1").gunner_id): victim_prestige}
    )
    play_fight(duel, A1=Outcome(kills=(Kill(duel.ids["B1"]),)))
    duel.close_stage()
    killer = duel.get_vehicle("A1")
    assert get_crew_prestige(duel, "A1") == [prestige, prestige]
    assert duel.get_balance(get_skill_account(killer.driver_id, "Driver")) == 32
    assert duel.get_balance(get_skill_account(killer.gunner_id, "Gunner")) == 32
    assert duel.get_standings()[-1] == ("B1", 3, 5200.0)


@pytest.mark.parametrize(("kills", "prestige"), [(3, 3), (4, 8), (5, 3), (9, 13)])
def test_ace_milestones_award_prestige(duel, kills, prestige):
    set_opening_balances(duel, {get_kills_account(duel.get_vehicle("A1").driver_id): kills})
    play_fight(duel, A1=Outcome(kills=(Kill(duel.ids["B1"]),)))
    duel.close_stage()
    assert get_crew_prestige(duel, "A1") == [prestige, 3]


@pytest.mark.parametrize(
    ("outcome", "fate", "prestige"),
    [
        (Outcome(), Fate.UNHURT, 1),
        (Outcome(wrecked=True), Fate.UNHURT, 0),
        (Outcome(wrecked=True), Fate.INJURED, -1),
        (Outcome(abandoned=True, got_away=Escape.ARMED), Fate.UNHURT, -1),
        (Outcome(got_away=Escape.ARMED), Fate.UNHURT, 0),
        (Outcome(got_away=Escape.UNARMED), Fate.UNHURT, 1),
        (Outcome(feats={1: Feats(hand_weapons=True, votes=3)}), Fate.UNHURT, 5),
        (Outcome(wrecked=True), Fate.HEROIC, -1),
        (Outcome(wrecked=True), Fate.COMBAT, -2),
        (Outcome(), Fate.MUNDANE, -3),
        (Outcome(), Fate.COWARD, -5),
    ],
)
def test_fight_prestige_depends_on_outcome_and_fate(duel, outcome, fate, prestige):
    play_fight(duel, A1=outcome)
    duel.submit_answers({answer_keys.get_fate_key(duel.get_vehicle("A1").driver_id): fate})
    duel.run_stage_command(fights.restart_fight, fight_id="1-2")
    duel.close_stage()
    assert get_crew_prestige(duel, "A1")[0] == prestige


def test_first_aid_awards_skill_and_award_is_overridable(duel):
    play_fight(duel, A1=Outcome(feats={1: Feats(first_aid=1)}))
    duel.run_stage_command(
        submit_answers, values={answer_keys.get_award_key(1, "1-2", "fight"): 4}, note="Style"
    )
    duel.close_stage()
    assert (
        duel.get_balance(get_skill_account(1, "Paramedic")),
        get_crew_prestige(duel, "A1"),
    ) == (2, [4, 1])


def test_dead_leader_gets_no_award_and_car_requires_new_driver(duel):
    car = duel.get_vehicle("C1")
    play_fight(duel)
    duel.submit_answers({answer_keys.get_fate_key(car.driver_id): Fate.HEROIC})
    duel.close_stage()
    assert get_crew_prestige(duel, "C1") == [-1, 0]
    duel.announce_conditions()
    assert answer_keys.get_speed_key(duel.ids["C1"]) not in duel.stage_state.context.questions
    seats = {"vehicle_id": car.id, "gunner_id": None}
    with pytest.raises(ValidationError, match="can't race"):
        duel.campaign.execute_command(roster.change_seats, driver_id=car.driver_id, **seats)
    duel.campaign.execute_command(roster.change_seats, driver_id=car.gunner_id, **seats)
    duel.reveal_speeds(A1=60, B1=61, C1=90)
    assert duel.result.modifiers[duel.ids["C1"]].format_breakdown() == "−3 HC + 7 speed = 4"


@pytest.mark.parametrize(("is_enabled", "total"), [(False, 3), (True, 2)])
def test_base_skill_switch_changes_hazard_total(campaign, is_enabled, total):
    set_house_rule(campaign, "switches.base_skill_counts", is_enabled)
    rally = RallyDriver(campaign, "A1")
    rally.play_until_fights(A1=90)
    assert rally.result.hazards[1].total == total


@pytest.mark.parametrize(("is_enabled", "expected_fights"), [(True, [["A1", "B1"]]), (False, [])])
def test_delay_in_projection_switch_changes_fight_plan(campaign, is_enabled, expected_fights):
    set_house_rule(campaign, "switches.delay_in_projection", is_enabled)
    rally = RallyDriver(campaign, "A1 B1")
    rally.play_until_fights(A1=82, B1=80)
    rally.close_stage()
    rally.announce_conditions()
    rally.reveal_speeds(A1=115, B1=100)
    rally.roll_hazards(A1=12)
    rally.submit_answers({rally.get_drivable_key("A1"): True})
    assert rally.list_fights() == expected_fights
    assert rally.result.totals[1] == 54124


@pytest.mark.parametrize(
    ("is_enabled", "seconds", "notice_count"), [(False, 152.6, 1), (True, 962.6, 0)]
)
def test_non_finisher_time_on_short_stage_follows_switch(
    campaign, is_enabled, seconds, notice_count
):
    set_house_rule(campaign, "switches.non_finisher_never_faster", is_enabled)
    rally = RallyDriver(campaign, "A1 B1")
    rally.announce_conditions(miles=2)
    rally.reveal_speeds(A1=115, B1=80)
    rally.roll_hazards(A1=12)
    rally.submit_answers({rally.get_drivable_key("A1"): True, rally.get_drivable_key("B1"): False})
    assert rally.result.totals[2] / 10 == seconds
    assert sum("beats A1" in notice for notice in rally.stage_state.context.notices) == notice_count


@pytest.mark.parametrize(("is_enabled", "expected_checks"), [(True, {2: 13}), (False, {})])
def test_encounter_check_is_skipped_if_target_is_unreachable(campaign, is_enabled, expected_checks):
    rally = RallyDriver(campaign, encounters=is_enabled)
    high_prestige_car, low_prestige_car = rally.get_vehicle("B1"), rally.get_vehicle("C1")
    prestige = {
        high_prestige_car.driver_id: 7,
        high_prestige_car.gunner_id: 4,
        low_prestige_car.driver_id: -20,
    }
    set_opening_balances(
        rally,
        {
            ledger.get_prestige_account(character_id): points
            for character_id, points in prestige.items()
        },
    )
    rally.play_until_fights(A1=90, B1=80, C1=70)
    rally.submit_answers(
        {q.key: 11 for q in rally.stage_state.context.open_questions if q.step == "encounters"}
    )
    assert {car: check.total for car, check in rally.result.checks.items()} == expected_checks


def test_leader_encounter_modifier_applies_from_stage_2(campaign):
    rally = RallyDriver(campaign, encounters=True)
    rally.play_until_fights(A1=90, B1=80, C1=70)
    rally.close_stage()
    rally.play_until_fights(A1=90, B1=80, C1=70)
    rally.submit_answers(
        {
            answer_keys.get_encounter_key(1, "check"): 12,
            answer_keys.get_encounter_key(1, "table"): 5,
        }
    )
    assert rally.result.checks[1].format_breakdown() == "12 rolled + 1 leader = 13"
    assert rally.list_fights() == [["A1"]]


def test_off_road_hc_is_requested_once(campaign):
    rally = RallyDriver(campaign, "A1")
    rally.announce_conditions(road="Off-road")
    rally.reveal_speeds(A1=55)
    assert rally.stage_state.context.open_questions[0].default == 0
    rally.submit_answers({answer_keys.get_off_road_hc_key(1): 1, answer_keys.get_hazard_key(1): 7})
    assert rally.result.hazards[1].total == 6
    rally.close_stage()
    assert rally.get_vehicle("A1").hc_off_road == 1


def test_time_adjustment_applies_to_start_before_reveal_and_finish_after(duel):
    def add_penalty(car):
        duel.campaign.execute_command(
            rallies.adjust_time, entrant_id=duel.ids[car], tenths=3010, reason="Late"
        )

    duel.play_until_fights(A1=90, B1=80, C1=60)
    add_penalty("A1")
    duel.close_stage()
    assert duel.get_standings()[:2] == [("B1", 1, 2700.0), ("A1", 2, 2701.0)]
    assert get_crew_prestige(duel, "B1") == [1, 0]
    duel.announce_conditions()
    add_penalty("B1")
    assert [duel.names[car] for car in duel.result.starts] == ["A1", "B1", "C1"]


@pytest.mark.parametrize("mid_stage", [False, True])
def test_withdrawn_car_is_last_unranked_and_gets_no_award(duel, mid_stage):
    duel.announce_conditions()
    if mid_stage:
        duel.reveal_speeds(A1=90, B1=80, C1=60)
    duel.campaign.execute_command(rallies.withdraw_entrant, entrant_id=duel.ids["A1"])
    if not mid_stage:
        duel.reveal_speeds(B1=80, C1=60)
    duel.submit_answers({answer_keys.get_hazard_key(2): 2, answer_keys.get_hazard_key(3): 2})
    duel.close_stage()
    assert [row[:2] for row in duel.get_standings()] == [("B1", 1), ("C1", 2), ("A1", None)]
    assert get_crew_prestige(duel, "A1") == [0, 0]


def test_void_and_unfinished_stages_are_excluded_from_purse(duel):
    duel.play_until_fights(A1=90, B1=80, C1=60)
    duel.close_stage()
    duel.announce_conditions()
    duel.reveal_speeds(A1=NO_START, B1=NO_START, C1=NO_START)
    duel.close_stage()
    duel.play_until_fights(A1=40, B1=80, C1=60)
    duel.campaign.execute_command(lifecycle.end_event, event_id=duel.event_id)
    duel.campaign.execute_command(lifecycle.settle_event, event_id=duel.event_id)
    assert duel.get_standings()[0] == ("A1", 1, 2400.0)
    assert duel.get_balance(get_debt_account(duel.get_vehicle("B1").team_id)) == 87_000


def test_tiebreak_resolves_final_tie(campaign):
    rally = RallyDriver(campaign, stage_count=1)
    rally.play_until_fights(A1=80, B1=80, C1=80)
    rally.close_stage()
    campaign.execute_command(rallies.break_tie, entrant_id=rally.ids["C1"])
    assert [row[:2] for row in rally.get_standings()] == [("C1", 1), ("A1", 2), ("B1", 2)]


def test_rolls_repeat_after_undo_and_change_on_reroll(duel):
    def get_rolls():
        return [hazard.roll for hazard in duel.result.hazards.values()]

    duel.announce_conditions()
    duel.reveal_speeds(A1=60, B1=61, C1=62)
    duel.run_stage_command(roll_question, key=answer_keys.get_hazard_key(1), include_step=True)
    first_rolls = get_rolls()
    duel.campaign.undo_step()
    for car in (3, 1, 2):
        duel.run_stage_command(roll_question, key=answer_keys.get_hazard_key(car))
    assert get_rolls() == first_rolls
    distinct_rolls = set()
    for _ in range(6):
        duel.run_stage_command(reroll_question, key=answer_keys.get_hazard_key(1))
        distinct_rolls.add(get_rolls()[0])
    assert len(distinct_rolls) > 1
    assert get_rolls()[1:] == first_rolls[1:]


@pytest.mark.parametrize(
    "corrected_answers", [{answer_keys.get_hazard_key(1): 2}, {answer_keys.get_speed_key(1): 60}]
)
def test_correcting_input_clears_immobilized_status(campaign, corrected_answers):
    rally = RallyDriver(campaign, "A1 B1")
    rally.announce_conditions()
    rally.reveal_speeds(A1=120, B1=90)
    rally.roll_hazards(A1=12)
    rally.submit_answers({rally.get_drivable_key("A1"): False})
    assert rally.result.unfinished == {1: "immobilized"}
    rally.submit_answers(corrected_answers)
    assert rally.result.unfinished == {}
    campaign.undo_step()
    assert rally.result.unfinished == {1: "immobilized"}


def test_hc_is_overridable_per_stage(campaign):
    rally = RallyDriver(campaign, "A1 B1")
    rally.play_until_fights(A1=80, B1=90)
    assert rally.result.hazards[1].total == 1
    rally.submit_answers({answer_keys.get_hc_key(1): 1})
    assert rally.result.hazards[1].total == 3


def test_car_with_dead_crew_is_non_finisher(duel):
    play_fight(duel)
    driver, gunner = duel.result.crews[1]
    duel.run_stage_command(fights.toggle_dead, seats=[gunner])
    assert duel.result.unfinished == {}
    duel.run_stage_command(fights.toggle_dead, seats=[driver])
    duel.close_stage()
    assert duel.get_standings()[2] == ("A1", 3, 5200.0)


def test_third_wound_is_rejected_as_injury_and_knockout_is_flagged(duel):
    driver = duel.get_vehicle("A1").driver_id
    set_opening_balances(duel, {get_wounds_account(driver): 2})
    duel.announce_conditions()
    assert ["of A1 is knocked out" in notice for notice in duel.stage_state.context.notices] == [
        True
    ]
    duel.reveal_speeds(A1=80, B1=80, C1=90)
    duel.roll_hazards()
    with pytest.raises(ValidationError, match="One more wound kills"):
        duel.run_stage_command(fights.set_fates, fates={driver: Fate.INJURED})


def test_formatted_outcome_reports_abandoned_and_wrecked_cars(duel):
    play_fight(duel, A1=Outcome(abandoned=True, kills=(Kill(2),)))
    questions = [
        duel.stage_state.context.questions[answer_keys.get_result_key("1-2", car)] for car in (1, 2)
    ]
    formatted = [
        question.answer_type.format_value(question.value or question.default)
        for question in questions
    ]
    assert formatted == ["abandoned, killed B1", "wrecked"]


@pytest.mark.parametrize(
    ("path", "value", "expected_detail"),
    [
        ("loan.instalment", -5, "(loan.instalment: it must be a whole number of at least 0)"),
        ("loan.instalment", "x", "(loan.instalment: it must be a whole number, not text)"),
        ("prizes.shares", [60, 30, 20], "(prizes: the shares add up to 110% of the purse)"),
    ],
)
def test_invalid_house_rule_raises_readable_error(campaign, path, value, expected_detail):
    with pytest.raises(ValidationError) as error:
        set_house_rule(campaign, path, value)
    assert str(error.value) == f"The tables can't take that value {expected_detail}."
