"""The designer, the generator and the stat line parser, and the keys that a pasted car takes."""

from itertools import cycle, islice

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from benchmarks.playing import WindowHarness
from benchmarks.table import Measurement, compute_p95, measure_time
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.design.generation_request import GenerationRequest
from rallymarshal.car_wars.design.generator import generate_design
from rallymarshal.car_wars.design.stat_line.parser import parse_stat_line
from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.core.dice import create_rng
from rallymarshal.core.ledger import get_cash_account
from rallymarshal.games.death_rally.commands import designs, new_teams
from rallymarshal_ui.games.death_rally.analysis.forecaster import Forecaster
from rallymarshal_ui.games.death_rally.designer.draft import DraftEditor

BUDGETS = range(10_000, 60_000, 1000)
EDIT_KEYS = ("F", "L", "Ctrl+Z", "Delete", "A", "Up", "Up", "Down", "Esc")


def run_benchmarks(environment):
    _application = QApplication.instance() or QApplication([])
    harness = WindowHarness(environment, "usual")
    driver, session = harness.driver, harness.session
    harness.measure_baseline()
    floor, catalog = harness.get_median_time("floor"), designs.get_catalog(session.db)

    rng, generated = create_rng(str(environment.seed), "design"), []
    times = [
        measure_time(lambda r=request: generated.append(generate_design(catalog, r, rng)))
        for request in map(GenerationRequest, BUDGETS)
    ]
    yield Measurement("Generating a vehicle, p95", compute_p95(times), floor, 2, "floor")
    lines = [format_stat_line(catalog, design) for design in generated]
    times = [measure_time(lambda line=line: parse_stat_line(catalog, line)) for line in lines]
    yield Measurement("Resolving a stat line, p95", compute_p95(times), floor, 0.5, "floor")

    session.selected_team_id = team_id = harness.campaign.execute_command(
        new_teams.add_quick_team, name="Benchmark", cash=100_000, cars=[]
    )
    QGuiApplication.clipboard().setText(lines[len(lines) // 2])
    driver.key_press_count = 0
    driver.press_keys("Ctrl+V", "Alt+P", "Enter")
    (vehicle,) = teams.get_team_vehicles(session.db, team_id)
    assert vehicle.design.revision_id
    assert vehicle.driver_id
    assert postings.get_balance(session.db, get_cash_account(team_id)) == 100_000 - vehicle.cost
    yield Measurement("A team's car from a stat line", driver.key_press_count, 6, 1, unit="keys")

    driver.press_keys("Ctrl+8", "Ctrl+V")
    assert DraftEditor.get_instance(session).design.name == vehicle.name
    while Forecaster.get_instance(session).is_busy:  # The purchase has restarted the forecast.
        QApplication.processEvents()
    for key in islice(cycle(EDIT_KEYS), 180):
        name = "focus" if key in ("A", "Esc") else "edit"
        harness.measure_operation(name, lambda key=key: driver.press_keys(key))
    edit_p95 = compute_p95(harness.times["edit"])
    yield Measurement("A change in the designer, p95", edit_p95, floor, 1, "floor")
    harness.close()
