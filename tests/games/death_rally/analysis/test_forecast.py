import pytest
from msgspec.structs import replace

from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.core import ledger
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.analysis import what_if
from rallymarshal.games.death_rally.analysis.forecast import Forecast, ForecastCar, ForecastInput
from rallymarshal.games.death_rally.analysis.forecast_data import (
    load_forecast_input,
    summarize_forecasts,
)
from rallymarshal.games.death_rally.analysis.loan_targets import compute_loan_targets
from rallymarshal.games.death_rally.commands import rallies, roster
from rallymarshal.games.death_rally.rules import answer_keys, catch_up_speed
from rallymarshal.games.death_rally.rules.event_tables import EventPlan, StagePlan
from rallymarshal.games.death_rally.rules.setup import Car
from rallymarshal.games.death_rally.rules.tables import Rules
from support.rallies import RallyDriver

RULES = load_rules(Rules)


def create_forecast_input(car_count, rules=RULES, stages_left=3):
    cars = (
        ForecastCar(Car(n, n, n, 3), 0, (80, 90, 100), 2, 1, 20) for n in range(1, car_count + 1)
    )
    return ForecastInput(rules, 1, stages_left, tuple(cars))


def play_first_stage(campaign, **options):
    rally = RallyDriver(campaign, **options)
    rally.play_until_fights(A1=100, B1=90, C1=80)
    rally.close_stage()
    return rally


def test_identical_cars_have_equal_probabilities():
    estimate = Forecast(create_forecast_input(4)).compute_estimate()
    assert estimate.run_count == 1000
    assert list(estimate.win.values()) == pytest.approx([0.25] * 4, abs=0.045)
    assert list(estimate.podium.values()) == pytest.approx([0.75] * 4, abs=0.045)
    assert sum(estimate.win.values()) == pytest.approx(1)


def test_uncatchable_leader_has_win_probability_one():
    baseline = create_forecast_input(4)
    leader = replace(baseline.cars[2], total=-(10**7))
    cars = (*baseline.cars[:2], leader, baseline.cars[3])
    assert Forecast(replace(baseline, cars=cars)).compute_estimate(100).win == {
        1: 0,
        2: 0,
        3: 1,
        4: 0,
    }


def test_final_tie_splits_probabilities():
    estimate = Forecast(create_forecast_input(4, stages_left=0)).compute_estimate(100)
    assert (set(estimate.win.values()), set(estimate.podium.values())) == ({0.25}, {0.75})


def test_forecast_without_speed_data_has_no_summary():
    baseline = create_forecast_input(2)
    forecast = Forecast(replace(baseline, cars=tuple(replace(r, speeds=()) for r in baseline.cars)))
    forecast.compute_estimate(100)
    assert summarize_forecasts([forecast], {}) is None


def test_forecast_applies_house_rules():
    def compute_fast_car_win_rate(house_rules):
        cars = ForecastCar(Car(1, 1, 1, 3), 0, (200,)), ForecastCar(Car(2, 2, 2, 3), 0, (55,))
        forecast_input = ForecastInput(load_rules(Rules, house_rules), 1, 1, cars)
        return Forecast(forecast_input).compute_estimate(100).win[1]

    assert compute_fast_car_win_rate({}) < 0.3
    assert compute_fast_car_win_rate({"hazard_roll.free_speed": 300}) > 0.9


def test_separate_duels_never_create_yield_cycle():
    rules = load_rules(Rules, {"switches.merge_meetings": False})
    assert sum(
        Forecast(create_forecast_input(8, rules)).compute_estimate(100).podium.values()
    ) == pytest.approx(3)


def test_forecast_is_independent_of_seed_secret_speeds_and_future_stages(tmp_path):
    def build_forecast_input(seed, later_plan, mph):
        with Campaign.create_file(tmp_path / f"{seed}.rally", seed=seed) as campaign:
            rally = play_first_stage(
                campaign, plan=EventPlan("R", (StagePlan(), later_plan, later_plan))
            )
            input_after_close = load_forecast_input(campaign.db, rally.event_id, 1)
            rally.announce_conditions()
            rally.submit_answers({answer_keys.get_speed_key(rally.ids["C1"]): mph})
            assert load_forecast_input(campaign.db, rally.event_id, 1) == input_after_close
            return input_after_close

    first, second = (
        build_forecast_input("a", StagePlan(), 50),
        build_forecast_input("b", StagePlan(miles=900), 200),
    )
    assert first == second
    assert [(r.total, r.speeds) for r in first.cars] == [
        (21600, (100,)),
        (24000, (90,)),
        (27000, (80,)),
    ]
    assert Forecast(first).compute_estimate(100) == Forecast(second).compute_estimate(100)


def test_forecast_input_includes_adjustments_and_withdrawals(campaign):
    rally = play_first_stage(campaign)
    campaign.execute_command(
        rallies.adjust_time, entrant_id=rally.ids["A1"], tenths=600, reason="Penalty"
    )
    campaign.execute_command(rallies.withdraw_entrant, entrant_id=rally.ids["B1"])
    assert [r.total for r in load_forecast_input(campaign.db, rally.event_id, 1).cars] == [
        22200,
        27000,
    ]


def test_loan_targets_report_required_prestige(campaign):
    rally = play_first_stage(campaign)
    campaign.execute_command(
        teams.adjust_account,
        account=ledger.get_prestige_account(rally.get_vehicle("C1").driver_id),
        amount=-2,
        reason="Shame",
    )
    targets = compute_loan_targets(campaign.db, rally.event_id)
    assert [
        (n.current_prestige, n.without_prize.prestige, n.with_prize.prestige) for n in targets
    ] == [
        (1, 2, 0),
        (0, 3, 2),
        (-2, 5, 4),
    ]


def test_what_if_result_matches_played_stage(campaign):
    rally = play_first_stage(campaign)
    trial_speeds = {"A1": 60, "B1": 70, "C1": 55}
    what_if_input = what_if.load_what_if_input(campaign.db, rally.event_id, published=False)
    predicted = what_if.evaluate_what_if(
        what_if_input, 60, {rally.ids[car]: mph for car, mph in trial_speeds.items()}
    )
    rally.play_until_fights(**trial_speeds)
    assert (
        [[rally.names[c] for c in f.cars] for f in predicted.fights]
        == rally.list_fights()
        == [["A1", "B1"]]
    )
    assert (predicted.totals, predicted.positions) == (rally.result.totals, rally.result.positions)


def test_driverless_car_is_excluded_from_what_if_and_catch_up(campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=80, B1=70, C1=60)
    rally.close_stage()
    campaign.execute_command(
        roster.change_seats, vehicle_id=rally.get_vehicle("B1").id, driver_id=None, gunner_id=None
    )
    rally.announce_conditions()
    what_if_input = what_if.load_what_if_input(campaign.db, rally.event_id, published=False)
    assert what_if_input.speeds == {1: 80, 2: "no start", 3: 60}
    stage_input = load_stage_input(campaign.db, rally.stage_state.stage)
    assert catch_up_speed.find_catch_up(stage_input, rally.result, 3).car_ahead == 1
