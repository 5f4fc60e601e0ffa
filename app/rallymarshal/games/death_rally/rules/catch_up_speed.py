"""The speed required to catch the car ahead, computed from published data."""

from bisect import bisect_left

from msgspec import Struct

from rallymarshal.games.death_rally.rules import speeds
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.setup import RallyStageInput

_SPEEDS_IN_TENTHS = range(1, 10_001)


class CatchUp(Struct, frozen=True):
    car_ahead: int
    gap: int
    ahead_mph: float
    """The last published speed of the car ahead."""
    mph: float | None
    """None if no speed closes the gap."""


def compute_catch_up_speed(miles: float, gap: int, ahead_mph: float) -> float | None:
    """Return the lowest speed, to 0.1 mph, that closes `gap` (in tenths of a second), or None.

    Assumes that neither car is delayed.
    """
    max_eta = speeds.compute_eta(miles, ahead_mph) - gap
    index = bisect_left(
        _SPEEDS_IN_TENTHS,
        True,
        key=lambda tenths: speeds.compute_eta(miles, tenths / 10) <= max_eta,
    )
    return _SPEEDS_IN_TENTHS[index] / 10 if index < len(_SPEEDS_IN_TENTHS) else None


def find_catch_up(stage_input: RallyStageInput, result: StageResult, car: int) -> CatchUp | None:
    """Return None if `car` leads, or if no car ahead has a driver and a published speed."""
    start, last_speeds = result.starts[car], result.last_speeds
    active_cars = {
        other.id for other in stage_input.setup.cars.values() if other.driver
    } & last_speeds.keys()
    cars_ahead = [c for c, total in result.starts.items() if total < start and c in active_cars]
    if not cars_ahead or result.conditions is None:
        return None
    car_ahead = cars_ahead[-1]
    gap = start - result.starts[car_ahead]
    return CatchUp(
        car_ahead,
        gap,
        last_speeds[car_ahead],
        compute_catch_up_speed(result.conditions.miles, gap, last_speeds[car_ahead]),
    )
