"""The bounded value types and the rows of the combat tables."""

from functools import cache
from typing import Annotated, Literal

from msgspec import Meta

from rallymarshal.car_wars.combat.enums import CounterKind, CrashResult, GrenadeEffect
from rallymarshal.core.dice import Dice
from rallymarshal.core.rule_tables import RangeRow, RuleTable

Count = Annotated[int, Meta(ge=0, le=1000)]
Positive = Annotated[int, Meta(ge=1, le=1000)]
Modifier = Annotated[int, Meta(ge=-100, le=100)]
Measure = Annotated[float, Meta(ge=0.05, le=1000)]
Price = Annotated[int, Meta(ge=0, le=1_000_000)]
DiceText = Annotated[str, Meta(pattern=r"^([1-9]\d?d6([+-]\d\d?)?|\d\d?)$")]
"""Dice such as `1d6-2`, or a constant."""


@cache
def parse_dice(text: str) -> Dice:
    """Return the dice of a DiceText. A constant has a count of 0."""
    return Dice(0, 6, int(text)) if text.isdigit() else Dice.from_notation(text)


class DifficultyRow(RangeRow, frozen=True, kw_only=True):
    difficulty: Count


class BrakingRow(DifficultyRow, frozen=True, kw_only=True):
    tire_damage: DiceText = "0"


class ControlRow(RangeRow, frozen=True, kw_only=True):
    status: Modifier
    needs: tuple[Annotated[int, Meta(ge=2, le=6)], ...]
    crash: Modifier


class Skid(RuleTable, frozen=True):
    to_hit: Modifier | None = None
    speed_loss: Count = 0
    tire_damage: Count = 0


class CrashRow(RangeRow, frozen=True, kw_only=True):
    result: CrashResult
    to_hit: Modifier | None = None
    """None allows no aimed fire."""
    distance: Measure | None = None
    squares: Count = 0
    speed_loss: Count = 0
    tire_damage: Count = 0
    next: CrashResult | None = None
    requires_table_1: bool = False


class ScatterRow(RangeRow, frozen=True, kw_only=True):
    dice: DiceText
    minimum: Count


class StunRow(RangeRow, frozen=True, kw_only=True):
    turns: Count
    to_hit: Modifier = 0
    is_crawling: bool = False
    is_unconscious: bool = False


class HandWeapon(RuleTable, frozen=True):
    name: str
    load: Count
    to_hit: Count
    damage: DiceText | None = None
    """None for a grenade launcher."""
    vehicle_percent: Count = 0
    shots: Count = 0
    pack_shots: Count = 0
    barrels: Annotated[int, Meta(ge=1, le=10)] = 1
    reach: Measure = 20
    reload_turns: Positive = 1
    is_blow: bool = False
    is_laser: bool = False
    cost: Price = 0
    shot_cost: Price = 0


class GrenadeType(RuleTable, frozen=True):
    name: str
    cost: Price = 0
    damage: DiceText = "0"
    radius: Measure | None = None
    spares_cover: bool = False
    vehicle_radius: Measure | None = None
    vehicle_percent: Count = 100
    fire_modifier: Count = 0
    fire_turns: Count = 0
    counter: CounterKind | None = None
    effect: GrenadeEffect | None = None


class Tactic(RuleTable, frozen=True):
    movement: Literal["race", "follow", "charge", "hold", "flee"]
    control_risk: Annotated[int, Meta(ge=0, le=6)] = 1
    armor_percent: Annotated[int, Meta(ge=0, le=100)] = 0
    speed_gain: Positive | None = None
    range: Measure | None = None
    aims_at_tires: bool = False
    takes_captives: bool = False
    stops_early: bool = False
