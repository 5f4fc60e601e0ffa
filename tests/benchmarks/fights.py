"""Automatic fights: the time until their odds arrive, and the spread of their outcomes.

`python -m benchmarks.fights`, from `tests/`, prints the spread that the manual reports.
"""

import time
from collections import Counter, defaultdict
from itertools import islice
from random import Random
from statistics import median, quantiles

from msgspec.structs import replace
from PySide6.QtCore import QEventLoop
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.launching import measure_launch
from benchmarks.playing import WindowHarness
from benchmarks.table import Measurement
from rallymarshal.analysis import worker_pool
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.core.dice import create_rng
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.analysis.automatic_fights import count_turns, play_fight
from rallymarshal.games.death_rally.analysis.duels import build_duel
from rallymarshal.games.death_rally.analysis.fight_odds import OddsInput, tally_fight
from rallymarshal_ui.games.death_rally.analysis.fight_odds import OddsEstimator
from support.automatic_fights import RALLY_RULES, generate_duelist, iter_fight_setups

SPREAD_FIGHT_COUNT = 2000


def run_benchmarks(environment):
    _application = QApplication.instance() or QApplication([])
    bare = median(measure_launch()[0] for _ in range(3))
    harness, rng = WindowHarness(environment, "usual"), Random(environment.seed)
    duel = build_duel(*(generate_duelist(f"{environment.seed}{n}", 25_000) for n in "AB"))
    odds_input = OddsInput(RALLY_RULES, load_rules(CombatRules), duel)
    estimator, loop, times = OddsEstimator(harness.session), QEventLoop(), []
    worker_pool.stop_workers()  # The first figures include the start of a worker.
    estimator.changed.connect(loop.quit)
    start_time = time.perf_counter()
    estimator.set_input(odds_input)
    while estimator.is_busy:
        loop.exec()
        times.append(time.perf_counter() - start_time)
    yield Measurement("Fight odds, first 50 fights", times[0], bare, 3, "bare")
    yield Measurement("Fight odds, all 500 fights", times[-1], bare, 20, "bare")
    for index in range(20):
        name = "busy" if index % 2 else "idle"
        estimator.set_input(replace(odds_input, seed=str(rng.random())) if index % 2 else None)
        QTest.qWait(700)  # Lets a batch start, or a cancelled one finish.
        for _ in range(10):
            harness.make_next_entry("death-rally", name)
    estimator.set_input(None)
    harness.close()
    busy, idle = map(harness.get_median_time, ("busy", "idle"))
    yield Measurement("An entry during fight odds", busy, idle, 1.1, "without")


def print_spread(fight_count):
    rules, lengths, counts = load_rules(CombatRules), defaultdict(list), defaultdict(Counter)
    for index, (opponent, setup) in enumerate(islice(iter_fight_setups("spread"), fight_count)):
        fight = play_fight(rules, setup, create_rng("spread", index))
        side = tally_fight(RALLY_RULES, fight).sides[1]
        lengths[opponent].append(count_turns(fight))
        counts[opponent].update(
            drove_on=side.drove_on,
            yielded=side.yielded,
            wrecked=side.wrecked,
            lost_crew=side.lost_crew,
            turn_limit=count_turns(fight) >= rules.road.max_turns,
        )
    for opponent, turns in lengths.items():
        deciles = quantiles(turns, n=10)
        shares = (f"{count / len(turns):.0%}" for count in counts[opponent].values())
        spread = " / ".join(f"{deciles[index]:.0f}" for index in (0, 4, 8))
        print("", opponent, spread, *shares, "", sep=" | ")


if __name__ == "__main__":
    print_spread(SPREAD_FIGHT_COUNT)
