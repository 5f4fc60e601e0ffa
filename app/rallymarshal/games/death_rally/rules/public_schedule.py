"""Public rally data outside the stage results: route, prizes and risk tables."""

from collections.abc import Collection

from msgspec import Struct

from rallymarshal.core.ids import TeamId
from rallymarshal.games.death_rally.rules import catch_up_speed, hazards, speeds
from rallymarshal.games.death_rally.rules.result import Conditions, StageResult
from rallymarshal.games.death_rally.rules.road_tables import HazardRow
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal.games.death_rally.rules.tables import FightRules, Rules

_SPEED_ROW_COUNT = 12
_MIN_MPH = 40


class SpeedRow(Struct, frozen=True):
    mph: int
    eta: int
    modifier: int
    """The speed modifier plus the stage's DH, without car-specific modifiers."""


class CarRisks(Struct, frozen=True):
    """Per-car risk data, shown while speeds are chosen."""

    table: tuple[HazardRow, ...]
    modifiers: dict[int, tuple[int, ...]]
    """By car, the hazard modifier at each `SpeedRow`."""
    catch_ups: dict[int, catch_up_speed.CatchUp | None]


class TeamEarnings(Struct, frozen=True):
    team_id: TeamId
    prizes: int
    sponsorship: int


class PublicSchedule(Struct, frozen=True, kw_only=True):
    route: tuple[str, ...]
    """Each stage's name. Its conditions are secret until they are announced."""
    terms: str
    purse: int
    shares: tuple[int, ...]
    fight: FightRules
    visibility: int = 0
    """The to-hit modifier of the latest stage, including that of night."""
    speed_rows: tuple[SpeedRow, ...] = ()
    risks: CarRisks | None = None
    earnings: tuple[TeamEarnings, ...] = ()
    """In descending order of total. Empty until the rally is settled."""


def build_speed_rows(
    rules: Rules, conditions: Conditions, last_speeds: Collection[float]
) -> tuple[SpeedRow, ...]:
    """Return evenly spaced rows that extend at least to the highest of `last_speeds`."""
    step = 10 * max(
        -int((_MIN_MPH - max(last_speeds, default=0)) // (10 * (_SPEED_ROW_COUNT - 1))), 1
    )
    return tuple(
        SpeedRow(
            mph,
            speeds.compute_eta(conditions.miles, mph),
            hazards.compute_speed_modifier(rules, mph) + conditions.dh.total,
        )
        for mph in range(_MIN_MPH, _MIN_MPH + step * _SPEED_ROW_COUNT, step)
    )


def compute_car_risks(
    stage_input: RallyStageInput, result: StageResult, speed_rows: Collection[SpeedRow]
) -> CarRisks:
    conditions, cars = result.conditions, stage_input.setup.cars
    assert conditions is not None
    modifiers = {
        car: tuple(
            hazards.explain_hazard_modifier(stage_input, cars[car], r.mph, conditions).total
            for r in speed_rows
        )
        for car in result.starts
        if cars[car].driver is not None
    }
    catch_ups = {car: catch_up_speed.find_catch_up(stage_input, result, car) for car in modifiers}
    return CarRisks(stage_input.rules.hazards, modifiers, catch_ups)
