"""Exact odds, forecast run time, and input latency during a forecast."""

import statistics
import time
import timeit
from random import Random

import icepool
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

from benchmarks.launching import measure_launch
from benchmarks.playing import WindowHarness
from benchmarks.table import Measurement, compute_p95, measure_median_time, measure_time
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import load_stored_result
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.games.death_rally.analysis import hazard_odds
from rallymarshal.games.death_rally.analysis.forecast import INITIAL_RUN_COUNT, Forecast
from rallymarshal.games.death_rally.analysis.forecast_data import load_forecast_input
from rallymarshal.games.death_rally.rules import hazards
from rallymarshal.storage.rows import Event, Stage
from rallymarshal_ui.games.death_rally.analysis.forecaster import Forecaster

SPEEDS = range(5, 205, 5)


def measure_cpu_time(operation):
    """Return the median CPU time. Under load, wall time would favor the shorter operation."""
    return statistics.median(timeit.repeat(operation, timer=time.process_time, number=1, repeat=9))


def measure_hazard_odds(forecast_input, conditions):
    rules = forecast_input.rules

    def compute_with_product():
        hazard_odds.compute_hazard_odds.cache_clear()
        risk_tables = (
            hazard_odds.build_risk_rows(rules, r.car, r.level, conditions, SPEEDS)
            for r in forecast_input.cars
        )
        return [
            risk_row.odds.probabilities for risk_table in risk_tables for risk_row in risk_table
        ]

    def compute_reference_odds(car_state, mph):
        terms = hazards.compute_modifier_terms(
            rules, car_state.car, car_state.level, mph, conditions
        )
        total = 2 @ icepool.d6 + sum(term.amount for term in terms)
        rows = total.map(lambda roll: rules.hazards.index(find_range_row(rules.hazards, roll)))
        return tuple(rows.probability(index) for index in range(len(rules.hazards)))

    def compute_with_icepool():
        return [
            compute_reference_odds(car_state, mph)
            for car_state in forecast_input.cars
            for mph in SPEEDS
        ]

    assert compute_with_product() == compute_with_icepool()
    label = "Hazard odds, 12 cars at 40 speeds"
    return Measurement(
        label,
        measure_cpu_time(compute_with_product),
        measure_cpu_time(compute_with_icepool),
        1 / 50,
        "icepool afresh",
    )


def measure_entries_during_forecast(environment):
    """Time entries with and without a running forecast, interleaved so noise affects both."""
    harness, rng, event_loop_times = (
        WindowHarness(environment, "twelve"),
        Random(environment.seed),
        [],
    )
    worker = Forecaster.get_instance(harness.session)
    while min(len(harness.times[name]) for name in ("busy", "idle")) < 200:
        is_forecasting = rng.random() < 0.5
        worker._timer.stop()
        if not is_forecasting:
            worker._job.cancel_task()
        if is_forecasting:
            worker._timer.start(0)  # Simulate the expiry of _PAUSE_MS.
            event_loop_time = measure_time(QApplication.processEvents)
            event_loop_times += [event_loop_time] * worker.is_busy
        harness.make_next_entry("death-rally", "busy" if worker.is_busy else "idle")
    harness.close()
    busy, idle, baseline = map(harness.get_median_time, ("busy", "idle", "floor"))
    yield Measurement("An entry during a forecast", busy, idle, 1.1, "without")
    yield Measurement(
        "A key's wait for a forecast, p95", compute_p95(event_loop_times), baseline, 0.25, "floor"
    )


def run_benchmarks(environment):
    _application = QApplication.instance() or QApplication([])
    with Campaign.open_snapshot(environment.get_campaign_path("twelve")) as campaign:
        db = campaign.db
        forecast_input = replace(
            load_forecast_input(db, db.find_last_row(Event).id, 8), stages_left=15
        )
        conditions = load_stored_result(db, db.find_last_row(Stage)).conditions
    yield measure_hazard_odds(forecast_input, conditions)
    bare_launch_time = statistics.median(measure_launch()[0] for _ in range(3))
    full_run_time = measure_median_time(lambda: Forecast(forecast_input).compute_estimate(), 3)
    yield Measurement(
        "Forecast, 1,000 runs of 12 cars over 15 stages", full_run_time, bare_launch_time, 5, "bare"
    )
    first_runs_time = measure_median_time(
        lambda: Forecast(forecast_input).compute_estimate(INITIAL_RUN_COUNT), 3
    )
    yield Measurement("Forecast, first figures", first_runs_time, bare_launch_time, 0.5, "bare")
    yield from measure_entries_during_forecast(environment)
