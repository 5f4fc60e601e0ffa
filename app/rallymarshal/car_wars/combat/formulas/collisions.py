"""The arithmetic of collisions. Each pair holds the striking vehicle, then the struck one."""

import math
from fractions import Fraction
from typing import NamedTuple

from rallymarshal.car_wars.combat.enums import CollisionType
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.damage.crashes import (
    apply_damage_modifier,
    compute_crash_speed,
    compute_damage_modifier,
    compute_object_damage,
    compute_ram_dice,
)
from rallymarshal.core.dice import Dice

type Pair[T] = tuple[T, T]


class Collision(NamedTuple):
    collision_speed: float
    dice: Dice
    new_speeds: Pair[float]
    difficulties: Pair[int]
    concussion_targets: Pair[int]


class ObjectCollision(NamedTuple):
    damage: int
    is_destroyed: bool
    new_speed: float
    difficulty: int


def get_damage_modifier(rules: CombatRules, weight: float | None) -> Fraction:
    """A weight of None is a fixed object's, or not known."""
    thirds = (
        compute_damage_modifier(rules.ram, weight) if weight else rules.collisions.object_thirds
    )
    return Fraction(thirds, 3)


def get_ram_dice(rules: CombatRules, speed: float) -> Dice:
    count, modifier = compute_ram_dice(rules.ram, speed) if speed > 0 else (0, 0)
    return Dice(count, 6, modifier)


def get_collision_speed(rules: CombatRules, kind: CollisionType, speeds: Pair[float]) -> float:
    if kind is CollisionType.T_BONE:
        return speeds[0]
    is_opposed = kind in (CollisionType.HEAD_ON, CollisionType.SIDESWIPE_OPPOSED)
    speed = speeds[0] + speeds[1] if is_opposed else abs(speeds[0] - speeds[1])
    return (
        compute_crash_speed(speed / rules.collisions.sideswipe_divisor)
        if kind.is_sideswipe
        else speed
    )


def get_temporary_speed(speed: float, own_modifier: Fraction, other_modifier: Fraction) -> int:
    quarters = 4 * own_modifier / (own_modifier + other_modifier)
    is_tie = quarters.denominator == 2
    return compute_crash_speed(
        speed * ((1 if quarters < 2 else 3) if is_tie else round(quarters)) / 4
    )


def get_collision_difficulty(rules: CombatRules, speed_change: float) -> int:
    return max(math.ceil(speed_change / rules.collisions.difficulty_step), 1)


def get_concussion_target(rules: CombatRules, speed_change: float) -> int:
    return math.ceil(speed_change / rules.collisions.concussion_step)


def resolve_collision(
    rules: CombatRules, kind: CollisionType, speeds: Pair[float], modifiers: Pair[Fraction]
) -> Collision:
    speed = get_collision_speed(rules, kind, speeds)
    first = get_temporary_speed(speeds[0], *modifiers)
    second = get_temporary_speed(speeds[1], modifiers[1], modifiers[0])
    new_speeds = speeds
    if kind is CollisionType.HEAD_ON:
        new_speeds = max(first - second, 0), max(second - first, 0)
    elif kind is CollisionType.REAR_END:
        new_speeds = (min(first + second, speeds[0]),) * 2
    elif kind is CollisionType.T_BONE:
        new_speeds = first, speeds[1]
    changes = abs(speeds[0] - new_speeds[0]), abs(speeds[1] - new_speeds[1])
    hazards = (speed, speed) if kind.is_sideswipe else changes
    shocks = (changes[0], changes[0]) if kind is CollisionType.T_BONE else changes
    return Collision(
        speed,
        get_ram_dice(rules, speed),
        new_speeds,
        (get_collision_difficulty(rules, hazards[0]), get_collision_difficulty(rules, hazards[1])),
        (get_concussion_target(rules, shocks[0]), get_concussion_target(rules, shocks[1])),
    )


def scale_ram_damage(
    rules: CombatRules,
    roll: int,
    modifier: Fraction,
    gives_with_plate: bool = False,
    takes_with_plate: bool = False,
) -> int:
    """Return the damage that a vehicle with this damage modifier gives."""
    damage = apply_damage_modifier(roll, modifier) * (
        rules.collisions.plate_factor if gives_with_plate else 1
    )
    return damage // rules.ram.plate_divisor if takes_with_plate else damage


def get_collision_damage(
    rules: CombatRules,
    kind: CollisionType,
    rolls: Pair[int],
    modifiers: Pair[Fraction],
    ram_plates: Pair[bool],
) -> Pair[int]:
    """Return what each receives. rolls is what each gives, which bumper spikes make unequal."""
    first_plate = ram_plates[0] and not kind.is_sideswipe
    second_plate = ram_plates[1] and kind is CollisionType.HEAD_ON
    return (
        scale_ram_damage(rules, rolls[1], modifiers[1], second_plate, first_plate),
        scale_ram_damage(rules, rolls[0], modifiers[0], first_plate, second_plate),
    )


def resolve_object_collision(
    rules: CombatRules,
    kind: CollisionType,
    speed: float,
    modifier: Fraction,
    object_dp: int | None,
    roll: int,
    has_ram_plate: bool = False,
) -> ObjectCollision:
    """The object gives back the ram's damage, up to object_dp. None can't break."""
    has_plate = has_ram_plate and not kind.is_sideswipe
    damage = compute_object_damage(
        rules.ram, roll, modifier, object_dp, has_ram_plate=has_plate
    ).taken
    is_destroyed = (
        object_dp is not None and scale_ram_damage(rules, roll, modifier, has_plate) >= object_dp
    )
    if kind.is_sideswipe:
        new_speed, change = speed, get_collision_speed(rules, kind, (speed, 0))
    else:
        new_speed = (
            get_temporary_speed(speed, modifier, get_damage_modifier(rules, None))
            if is_destroyed
            else 0
        )
        change = speed - new_speed
    return ObjectCollision(damage, is_destroyed, new_speed, get_collision_difficulty(rules, change))
