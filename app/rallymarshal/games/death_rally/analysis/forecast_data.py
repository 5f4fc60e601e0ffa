"""Loads forecast inputs from published data, and summarizes the results."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.campaign.views import event_charts
from rallymarshal.core import ledger
from rallymarshal.core.charts import Chart, Series
from rallymarshal.core.game import StageInput
from rallymarshal.core.ids import EventId
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.death_rally.analysis.forecast import (
    Estimate,
    Forecast,
    ForecastCar,
    ForecastInput,
)
from rallymarshal.games.death_rally.rules import encounters, fights, hazards
from rallymarshal.games.death_rally.rules.event_tables import StagePlan
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.encoding import unpack_value
from rallymarshal.storage.rows import Event, EventState, Stage

MAX_CHARTED_STAGES = 20
"""Only the latest stages are charted, since each requires a full forecast."""


class ForecastSummary(Struct, frozen=True):
    after_stage: int
    stages_left: int
    estimate: Estimate
    charts: tuple[Chart, ...]

    def rank_cars(self) -> list[int]:
        win, podium = self.estimate.win, self.estimate.podium
        return sorted(win, key=lambda car: (-win[car], -podium[car]))


class _PartialResult(Struct):
    speeds: dict[int, float] = {}


class _PartialSetup(Struct):
    plan: StagePlan


class _PartialStageInput(Struct):
    setup: _PartialSetup


@lru_cache(maxsize=256)
def _decode_plan_and_speeds(
    stage_input: bytes, published_result: bytes
) -> tuple[StagePlan, dict[int, float]]:
    return unpack_value(stage_input, _PartialStageInput).setup.plan, unpack_value(
        published_result, _PartialResult
    ).speeds


@cached_query
def load_forecast_input(db: Database, event_id: EventId, stage_number: int) -> ForecastInput:
    """Return the input at the start of stage `stage_number` + 1, or now if it hasn't started."""
    closed_stages = event_charts.get_closed_stages(db, event_id)
    history = [
        _decode_plan_and_speeds(s.stage_input, s.published_result or b"")
        for s in closed_stages[:stage_number]
    ]
    next_stage = db.find_last_row(Stage.Filter(event_id=event_id, number=stage_number + 1))
    stage_input: RallyStageInput = load_stage_input(
        db, next_stage or closed_stages[-1], published=True
    )
    if next_stage is None:
        balances = entrants.get_event_balances(db, event_id, published=True)
        rules = get_active_rules(db, Rules)
        stage_input = StageInput(
            stage_number + 1, rules, stage_input.setup, stage_input.entrants, balances
        )
    is_latest = stage_number == len(closed_stages)
    entrant_infos = entrants.get_entrant_infos(db, event_id) if is_latest else stage_input.entrants
    is_finished = is_latest and db.get_row(Event, event_id).state is not EventState.OPEN
    all_speeds = tuple(mph for _, speeds in history for mph in speeds.values())
    forecast_cars = []
    for car in (
        car for car in stage_input.setup.cars.values() if not entrant_infos[car.id].withdrawn
    ):
        own_speeds = tuple(speeds[car.id] for _, speeds in history if car.id in speeds)
        # Assume that a car which raced the last stage gets a replacement driver.
        will_race = car.driver is not None or car.id in history[-1][1]
        forecast_cars.append(
            ForecastCar(
                car,
                stage_input.balances.get(ledger.get_time_account(car.id), 0),
                (own_speeds or all_speeds) if will_race else (),
                hazards.get_driver_level(stage_input, car) if car.driver else 0,
                fights.get_gunner_level(stage_input, car.id),
                encounters.sum_crew_prestige(stage_input, car),
                entrant_infos[car.id].tiebreak,
            )
        )
    return ForecastInput(
        replace(stage_input.rules, events={}, changed=()),  # An event's later stages are secret.
        stage_number,
        0 if is_finished else stage_input.setup.stage_count - stage_number,
        tuple(forecast_cars),
        tuple(plan for plan, _ in history),
    )


def summarize_forecasts(
    forecasts: Sequence[Forecast], entrant_infos: Mapping[int, EntrantInfo]
) -> ForecastSummary | None:
    """Summarize per-stage `forecasts`, oldest first. None until the last has an estimate."""
    latest = forecasts[-1].estimate if forecasts else None
    if latest is None or forecasts[-1].forecast_input.lacks_speed_data:
        return None
    estimates = [
        (f.forecast_input.after_stage, f.estimate)
        for f in forecasts
        if f.estimate and not f.forecast_input.lacks_speed_data
    ]

    def build_chart(name: str, title: str, columns: list[dict[int, float]]) -> Chart:
        series = (
            Series(
                entrant_info.name,
                entrant_info.number,
                entrant_info.colour,
                tuple(round(100 * shares[car], 1) if car in shares else None for shares in columns),
            )
            for car, entrant_info in entrant_infos.items()
        )
        steps = tuple(str(stage_number) for stage_number, _ in estimates)
        return Chart(
            id=name, title=title, step_name="Stage", steps=steps, series=tuple(series), suffix="%"
        )

    charts = (
        build_chart("win-chance", "Estimated chance of winning", [e.win for _, e in estimates]),
        build_chart(
            "podium-chance", "Estimated chance of a podium", [e.podium for _, e in estimates]
        ),
    )
    forecast_input = forecasts[-1].forecast_input
    return ForecastSummary(
        forecast_input.after_stage, forecast_input.stages_left, latest, charts if latest.win else ()
    )
