import json
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from rallymarshal import cli
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.state import evaluate_rules, load_stage_input
from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.core import ledger
from rallymarshal.core.rule_tables import find_range_row, load_rules
from rallymarshal.core.text import format_rounded_percent
from rallymarshal.games.death_rally.analysis import hazard_odds
from rallymarshal.games.death_rally.rules import answer_keys, catch_up_speed, speeds
from rallymarshal.games.death_rally.rules.tables import Rules
from support.rallies import RallyDriver, set_house_rule

RULES = load_rules(Rules)
ROLLS = [a + b for a, b in product(range(1, 7), repeat=2)]


def test_hazard_odds_match_enumeration_of_36_rolls():
    for modifier in range(-15, 35):
        row_counts = Counter(find_range_row(RULES.hazards, roll + modifier) for roll in ROLLS)
        expected = tuple(Fraction(row_counts[row], 36) for row in RULES.hazards)
        assert hazard_odds.compute_hazard_odds(RULES.hazards, modifier).probabilities == expected
    odds = hazard_odds.compute_hazard_odds(RULES.hazards, 8)
    assert (odds.delay, odds.crash) == (2250, Fraction(1, 6))


def test_risk_table_matches_played_stage_with_house_rule(campaign):
    set_house_rule(campaign, "hazard_roll.mph_per_point", 4)
    rally = RallyDriver(campaign, "A1")
    rally.announce_conditions(road="Back road")
    car, stage_input = rally.ids["A1"], load_stage_input(campaign.db, rally.stage_state.stage)
    conditions = rally.result.conditions
    (risk_row,) = hazard_odds.build_risk_rows(
        stage_input.rules, stage_input.setup.cars[car], 2, conditions, [110]
    )
    schedule = build_public_view(campaign.db, rally.event_id).event.public_schedule
    index = [speed_row.mph for speed_row in schedule.speed_rows].index(110)
    assert risk_row.modifier == schedule.risks.modifiers[car][index] == 9
    rally.reveal_speeds(A1=110)
    actual = Counter()
    for roll, count in Counter(ROLLS).items():
        result, _ = evaluate_rules(
            campaign.db,
            rally.stage_state.stage,
            trial_answers={answer_keys.get_hazard_key(car): roll},
        )
        actual[result.hazards[car].row] += Fraction(count, 36)
    assert risk_row.odds.probabilities == tuple(actual[row] for row in stage_input.rules.hazards)


@pytest.mark.parametrize(
    ("prestige", "expected_probability"), [(4, "0"), (5, "1/36"), (17, "1/6"), (60, "1")]
)
def test_encounter_probability_depends_on_prestige(campaign, prestige, expected_probability):
    rally = RallyDriver(campaign, "A1", encounters=True)
    account = ledger.get_prestige_account(rally.get_vehicle("A1").driver_id)
    campaign.execute_command(teams.adjust_account, account=account, amount=prestige, reason="Fame")
    stage_input = load_stage_input(campaign.db, rally.stage_state.stage)
    car = stage_input.setup.cars[rally.ids["A1"]]
    assert (
        str(hazard_odds.compute_encounter_probability(stage_input, rally.result, car)[0])
        == expected_probability
    )


def test_leader_modifier_is_absent_after_void_first_stage(campaign):
    rally = RallyDriver(campaign, "A1 B1", encounters=True)
    rally.announce_conditions()
    rally.reveal_speeds(A1="no start", B1="no start")
    rally.close_stage()
    rally.announce_conditions()
    stage_input = load_stage_input(campaign.db, rally.stage_state.stage)
    for car in stage_input.setup.cars.values():
        probability, explanation = hazard_odds.compute_encounter_probability(
            stage_input, rally.result, car
        )
        assert (probability, explanation.total) == (0, 0)


def test_catch_up_speed_is_minimal():
    assert (
        catch_up_speed.compute_catch_up_speed(
            60, speeds.compute_eta(60, 60) - speeds.compute_eta(60, 80), 60
        )
        == 80
    )
    assert catch_up_speed.compute_catch_up_speed(60, 1, 60) == 60.1
    assert catch_up_speed.compute_catch_up_speed(60, speeds.compute_eta(60, 60), 60) is None


def test_percent_never_rounds_to_zero_or_hundred():
    formatted = [format_rounded_percent(probability) for probability in (0, 0.001, 0.25, 0.999, 1)]
    assert formatted == ["–", "<1%", "25%", ">99%", "100%"]


def test_odds_command_prints_json_and_text(capsys):
    assert (
        cli.main(
            [
                "odds",
                "--hc",
                "2",
                "--skill",
                "1",
                "--navigator",
                "--dh",
                "1",
                "--speed",
                "80",
                "--format",
                "json",
            ]
        )
        == 0
    )
    (risk_row,) = json.loads(capsys.readouterr().out)["ladder"]
    assert (risk_row["speed"], risk_row["modifier"]) == (80, 2)
    assert [(o["from"], o["to"], o["chance"]) for o in risk_row["outcomes"]] == [
        *[(None, 9, "7/12"), (10, 11, "1/4"), (12, 13, "5/36"), (14, 15, "1/36")],
        *[(16, 17, "0"), (18, 18, "0"), (19, 19, "0"), (20, None, "0")],
    ]
    assert cli.main(["odds", "--hc", "3", "--skill", "2"]) == 0
    assert capsys.readouterr().out.splitlines()[40].split()[:2] == ["200", "+24"]


@pytest.mark.parametrize(
    "invalid_option", ["--speed 0", "--speed nan", "--speed x", "--skill -1", "--dh 999"]
)
def test_odds_command_reports_invalid_option(capsys, invalid_option):
    assert cli.main(f"odds --hc 3 --skill 2 {invalid_option}".split()) == 1
    assert invalid_option.split()[0] in capsys.readouterr().err
