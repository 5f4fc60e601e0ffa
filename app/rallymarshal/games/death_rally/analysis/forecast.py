"""Monte Carlo forecast of the remaining stages, using the same rule functions as real play."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from rallymarshal.core.answer_types import TWO_D6
from rallymarshal.core.dice import Dice, DiceSum, choose_random, create_rng
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.core.standings import compute_positions
from rallymarshal.core.times import MINUTE
from rallymarshal.games.death_rally.rules import (
    conditions,
    encounters,
    fight_plan,
    fights,
    finish,
    hazards,
    overtakes,
    speeds,
)
from rallymarshal.games.death_rally.rules.autoplay import roll_drivable
from rallymarshal.games.death_rally.rules.event_tables import StagePlan
from rallymarshal.games.death_rally.rules.result import Conditions
from rallymarshal.games.death_rally.rules.road_tables import Road, Weather
from rallymarshal.games.death_rally.rules.setup import Car
from rallymarshal.games.death_rally.rules.tables import Rules

INITIAL_RUN_COUNT, FULL_RUN_COUNT = 100, 1000
PODIUM_SIZE = 3
MODEL_DESCRIPTION = (
    "Each car keeps to its speeds so far, on stages like those so far, with today's crew. "
    "Fights and breakdowns follow the Defaults. Only published facts are used."
)

_D6, _TWO_D6 = Dice(1), TWO_D6.dice


class ForecastCar(Struct, frozen=True):
    car: Car
    total: int
    speeds: tuple[float, ...]
    """The speeds to sample from. If empty, the car never starts."""
    level: int | None = 0
    gunner_level: int = 0
    prestige: int = 0
    tiebreak: int = 0


class ForecastInput(Struct, frozen=True):
    """The complete input of a forecast."""

    rules: Rules
    after_stage: int
    """The number of the last closed stage."""
    stages_left: int
    cars: tuple[ForecastCar, ...]
    plans: tuple[StagePlan, ...] = (StagePlan(),)
    """The plans of the closed stages. Later plans are secret."""

    @property
    def lacks_speed_data(self) -> bool:
        """True if stages remain and no car has speeds, as when every stage was imported."""
        return bool(self.stages_left) and not any(forecast_car.speeds for forecast_car in self.cars)


class Estimate(Struct, frozen=True):
    run_count: int
    win: dict[int, float]
    podium: dict[int, float]


class Forecast:
    """An incremental simulation. It ignores the campaign's seed, so it can't leak real rolls."""

    def __init__(self, forecast_input: ForecastInput) -> None:
        self.forecast_input = forecast_input
        self.estimate: Estimate | None = None
        """Updated after INITIAL_RUN_COUNT runs, and at each multiple of FULL_RUN_COUNT."""
        self._rules = rules = forecast_input.rules
        self._rng = create_rng("forecast", forecast_input.after_stage)
        self._cars = {forecast_car.car.id: forecast_car for forecast_car in forecast_input.cars}
        self._teams = {car: forecast_car.car.team for car, forecast_car in self._cars.items()}
        self._encounter_dice = DiceSum.from_notation(rules.encounter_dice)
        self._check_targets = {
            (car, is_leader): rules.encounter_check.target
            - sum(
                t.amount
                for t in encounters.compute_check_modifiers(
                    rules, forecast_car.prestige, is_leader=is_leader
                )
            )
            for car, forecast_car in self._cars.items()
            for is_leader in (False, True)
        }
        self._conditions_cache: dict[object, tuple[Conditions, dict[tuple[int, float], int]]] = {}
        self._eta_cache: dict[tuple[float, float], int] = {}
        self._steps = self._iter_steps()

    @property
    def run_count(self) -> int:
        return self.estimate.run_count if self.estimate else 0

    def run_step(self) -> None:
        """Simulate one stage of one run, so that the caller can interrupt with low latency."""
        next(self._steps)

    def compute_estimate(self, run_count: int = FULL_RUN_COUNT) -> Estimate:
        while self.estimate is None or self.run_count < run_count:
            self.run_step()
        return self.estimate

    def _iter_steps(self) -> Iterator[None]:
        win, podium = dict.fromkeys(self._cars, 0.0), dict.fromkeys(self._cars, 0.0)
        run_count = 0
        while True:
            totals = {car: forecast_car.total for car, forecast_car in self._cars.items()}
            for _ in range(self.forecast_input.stages_left):
                totals = self._simulate_stage(totals)
                yield
            ranking = compute_positions({c: (t, self._cars[c].tiebreak) for c, t in totals.items()})
            all_positions = list(ranking.values())
            for car, position in ranking.items():
                if position <= PODIUM_SIZE:  # Tied cars share the positions that they span.
                    tie_count = all_positions.count(position)
                    win[car] += (position == 1) / tie_count
                    podium[car] += min(PODIUM_SIZE + 1 - position, tie_count) / tie_count
            run_count += 1
            if run_count == INITIAL_RUN_COUNT or run_count % FULL_RUN_COUNT == 0:
                shares = (
                    {car: n / run_count for car, n in tally.items()} for tally in (win, podium)
                )
                self.estimate = Estimate(run_count, *shares)
            yield

    def _sample_conditions(self) -> tuple[float, Conditions, dict[tuple[int, float], int]]:
        """Return the miles, the conditions, and their cached modifiers by (car, mph)."""
        rules, rng, plan = (
            self._rules,
            self._rng,
            choose_random(self.forecast_input.plans, self._rng),
        )
        name = plan.climate if plan.climate in rules.climates else next(iter(rules.climates))
        climate, (dice, scale) = rules.climates[name], conditions.get_length_dice(rules, plan)
        miles = plan.miles or dice.roll_total(rng) * scale
        road: Road = next((row for row in rules.roads if row.name == plan.road), None) or (
            conditions.get_road_for_roll(rules, climate, _D6.roll_total(rng), plan.road_modifier)
        )
        weather: Weather = next((w for w in climate.weather if w.name == plan.weather), None) or (
            find_range_row(climate.weather, _D6.roll_total(rng) + plan.weather_modifier)
        )
        key = road, name, weather, plan.night
        if key not in self._conditions_cache:
            self._conditions_cache[key] = conditions.create_conditions(rules, miles, *key), {}
        return miles, *self._conditions_cache[key]

    def _simulate_stage(self, previous_totals: dict[int, int]) -> dict[int, int]:
        rules, rng = self._rules, self._rng
        starts = dict(sorted(previous_totals.items(), key=lambda item: item[1]))
        miles, stage_conditions, modifiers = self._sample_conditions()
        car_speeds, etas, projected, arrival_totals = {}, [], {}, {}
        for car, start in starts.items():
            forecast_car = self._cars[car]
            if not forecast_car.speeds:
                continue
            car_speeds[car] = mph = choose_random(forecast_car.speeds, self._rng)
            if (eta := self._eta_cache.get((miles, mph))) is None:
                eta = self._eta_cache[miles, mph] = speeds.compute_eta(miles, mph)
            if (modifier := modifiers.get((car, mph))) is None:
                terms = hazards.compute_modifier_terms(
                    rules, forecast_car.car, forecast_car.level, mph, stage_conditions
                )
                modifier = modifiers[car, mph] = sum(term.amount for term in terms)
            etas.append(eta)
            row = find_range_row(rules.hazards, _TWO_D6.roll_total(rng) + modifier)
            if not row.stops_in_six or roll_drivable(row, rng):
                projected[car] = overtakes.compute_projected_total(
                    rules, start, eta, row.delay * MINUTE
                )
                arrival_totals[car] = start + eta + row.delay * MINUTE
        if not etas:
            return previous_totals
        attacked_cars, stopped_cars = self._simulate_encounters(starts, projected)
        passes = overtakes.find_passes(starts, car_speeds, projected)
        plan = overtakes.plan_fights(rules, passes, list(projected), self._teams)
        yields = self._simulate_fights(plan, attacked_cars, stopped_cars)
        for car in stopped_cars:
            del arrival_totals[car]
        totals = finish.resolve_yields(rules, arrival_totals, yields)
        base_time = speeds.compute_non_finisher_time(rules, etas)
        non_finisher_time = finish.clamp_non_finisher_time(
            rules, base_time, (t - starts[c] for c, t in totals.items())
        )
        return {
            car: totals.get(car, total + non_finisher_time)
            for car, total in previous_totals.items()
        }

    def _simulate_encounters(
        self, starts: dict[int, int], running_cars: Collection[int]
    ) -> tuple[list[int], set[int]]:
        """Return the attacked cars and the stopped cars."""
        attacked_cars, stopped_cars, leader_total = [], set(), min(starts.values())
        for car in running_cars if self._rules.switches.encounters else ():
            target_roll = self._check_targets[car, starts[car] == leader_total]
            if target_roll <= _TWO_D6.maximum and _TWO_D6.roll_total(self._rng) >= target_roll:
                row = find_range_row(
                    self._rules.encounters, self._encounter_dice.roll_total(self._rng)
                )
                if row.fight:
                    attacked_cars.append(car)
                elif row.endings and choose_random(row.endings, self._rng).stops:
                    stopped_cars.add(car)
        return attacked_cars, stopped_cars

    def _simulate_fights(
        self, plan: overtakes.FightPlan, attacked_cars: list[int], stopped_cars: set[int]
    ) -> dict[int, list[int]]:
        """Return the cars that each car yields to, and add the wrecks to `stopped_cars`."""
        yields: dict[int, list[int]] = {}
        for card in fight_plan.join_encounters(plan, attacked_cars):
            if card.fight.peaceful:
                continue
            scores = {
                car: _TWO_D6.roll_total(self._rng) + self._cars[car].gunner_level
                for car in card.fight.cars
                if car not in stopped_cars
            }
            if card.encounters:
                scores[fights.ENEMY] = _TWO_D6.roll_total(self._rng)
            for car, outcome in (
                fights.compute_dice_outcomes(self._rules, scores).items() if scores else ()
            ):
                if outcome.wrecked:
                    stopped_cars.add(car)
                elif (car_ahead := outcome.yields_to) and not _has_yield_path(
                    yields, car_ahead, car
                ):
                    yields.setdefault(car, []).append(car_ahead)
        return yields


def compute_forecast_estimate(forecast_input: ForecastInput, run_count: int) -> Estimate:
    """The task of a worker process."""
    return Forecast(forecast_input).compute_estimate(run_count)


def _has_yield_path(yields: dict[int, list[int]], car: int, other: int) -> bool:
    """Return whether `other` is reachable from `car` in `yields`.

    Separate duels can form a cycle of yields. Real play rejects it; a forecast drops its last edge.
    """
    visited, stack = {car}, [car]
    while stack:
        unvisited = [
            car_ahead for car_ahead in yields.get(stack.pop(), ()) if car_ahead not in visited
        ]
        visited.update(unvisited)
        stack += unvisited
    return other in visited
