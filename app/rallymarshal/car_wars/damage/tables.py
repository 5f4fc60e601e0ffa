"""Schemas of the ram, rollover and fire tables. Hazards and fights each store their own values."""

from typing import Annotated

from msgspec import Meta

from rallymarshal.core.limits import limit_input
from rallymarshal.core.rule_tables import RangeRow, RuleTable

_Positive = Annotated[int, Meta(ge=1, le=1_000_000_000)]
_Quantity = Annotated[_Positive, limit_input(1, 10_000)]
_Pounds = Annotated[_Positive, limit_input(1, 1_000_000)]
_Count = Annotated[int, Meta(ge=1, le=100)]
_Modifier = Annotated[int, limit_input(-100, 100)]


class SlowRam(RangeRow, frozen=True, kw_only=True):
    plus: _Modifier


class WeightClass(RangeRow, frozen=True, kw_only=True):
    thirds: _Quantity


class Ram(RuleTable, frozen=True):
    slow: tuple[SlowRam, ...]
    dice_from: _Quantity
    mph_per_die: _Quantity
    weights: tuple[WeightClass, ...]
    heavy_from: _Pounds
    heavy_step: _Pounds
    plate_divisor: _Quantity


class Phases(RangeRow, frozen=True, kw_only=True):
    phases: Annotated[int, Meta(ge=1, le=10)]


class Rollover(RuleTable, frozen=True):
    slows_by: Annotated[int, Meta(ge=5, le=1000)]
    phases: tuple[Phases, ...]
    off_road: _Modifier


class Fire(RuleTable, frozen=True):
    damage: _Count
    turns: _Count
    put_out_on: dict[str, Annotated[int, Meta(ge=1, le=6)]]
