"""Car Wars calculations for rams, rollovers, fires and lost wheels."""

import math
from collections.abc import Callable, Collection
from fractions import Fraction
from typing import NamedTuple

from rallymarshal.car_wars.damage.tables import Fire, Ram, Rollover
from rallymarshal.car_wars.vehicles import SIDECAR_PREFIX, VehicleKind
from rallymarshal.core.rule_tables import find_range_row

UNDERBODY = "underbody"
LANDING_FACES = ("right", "top", "left", UNDERBODY)


def compute_crash_speed(mph: float) -> int:
    """Round `mph` up to a multiple of 5."""
    return math.ceil(mph / 5) * 5


def compute_ram_dice(ram: Ram, mph: float) -> tuple[int, int]:
    """Return the number of d6 to roll at `mph`, and the modifier to their total."""
    speed = compute_crash_speed(mph)
    if speed < ram.dice_from:
        return 1, find_range_row(ram.slow, speed).plus
    return 1 + (speed - ram.dice_from) // ram.mph_per_die, 0


def compute_damage_modifier(ram: Ram, weight: float) -> int:
    """Return the damage modifier, in thirds, for `weight` in pounds."""
    extra_steps = max(math.ceil((weight - ram.heavy_from) / ram.heavy_step), 0)
    return find_range_row(ram.weights, math.ceil(weight)).thirds + 3 * extra_steps


def apply_damage_modifier(roll: int, modifier: Fraction) -> int:
    return math.floor(max(roll, 0) * modifier)


class ObjectDamage(NamedTuple):
    dealt: int
    """What the vehicle gives, before any ram plate."""
    returned: int
    """What the object gives back."""
    taken: int
    """What the vehicle takes, after any ram plate."""


def compute_object_damage(
    ram: Ram, roll: int, modifier: Fraction, object_dp: int | None, *, has_ram_plate: bool
) -> ObjectDamage:
    """A fixed object gives back the ram's damage, up to `object_dp`. None has no limit."""
    dealt = apply_damage_modifier(roll, modifier)
    returned = dealt if object_dp is None else min(dealt, object_dp)
    return ObjectDamage(
        dealt, returned, returned // ram.plate_divisor if has_ram_plate else returned
    )


def list_landing_faces(rollover: Rollover, mph: float) -> list[str]:
    """Return the face that hits the ground at each quarter roll, in order."""
    turn_speeds = range(compute_crash_speed(mph), 0, -rollover.slows_by)
    quarter_count = sum(find_range_row(rollover.phases, speed).phases for speed in turn_speeds)
    return [LANDING_FACES[quarter % len(LANDING_FACES)] for quarter in range(quarter_count)]


def is_disabled_by_wheel_loss(
    kind: VehicleKind, wheels: Collection[str], lost_wheels: Collection[str]
) -> bool:
    """A car requires a wheel on three corners; a cycle or trike requires all but a sidecar's."""
    if kind is not VehicleKind.CAR:
        return any(not wheel.startswith(SIDECAR_PREFIX) for wheel in lost_wheels)
    return len(find_bare_corners(wheels, lost_wheels)) >= 2


def get_corner(wheel: str) -> str:
    """Return the corner that `wheel` is on. Twin wheels share one."""
    return wheel.rstrip(" 0123456789")


def find_bare_corners(wheels: Collection[str], lost_wheels: Collection[str]) -> set[str]:
    """Return the corners at which every wheel is in `lost_wheels`."""
    intact_corners = {get_corner(wheel) for wheel in wheels if wheel not in lost_wheels}
    return set(map(get_corner, wheels)) - intact_corners


def split_bare_corners(
    wheels: Collection[str], flat_wheels: Collection[str], lost_wheels: Collection[str]
) -> tuple[set[str], set[str]]:
    """Return the corners that have lost only their tires, and those that have lost a wheel too."""
    bare, wheelless = find_bare_corners(wheels, flat_wheels), set(map(get_corner, lost_wheels))
    return bare - wheelless, bare & wheelless


class FireTurn(NamedTuple):
    is_extinguished: bool
    damage: int
    """To every occupant, component, tire and armor face."""
    is_explosion: bool


def resolve_fire_turn(
    fire: Fire, roll_die: Callable[[str], int], put_out_on: int = 0, explodes_on: int = 0
) -> FireTurn:
    """Resolve one turn of fire. `roll_die` returns 1d6 for "extinguisher" or "explosion".

    `put_out_on` and `explodes_on` are the highest rolls with that effect. 0 requests no roll.
    """
    if put_out_on and roll_die("extinguisher") <= put_out_on:
        return FireTurn(True, 0, False)
    return FireTurn(False, fire.damage, explodes_on > 0 and roll_die("explosion") <= explodes_on)
