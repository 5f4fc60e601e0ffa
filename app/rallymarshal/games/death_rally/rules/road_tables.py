"""Schemas of the tables for stage conditions, driving and crashes."""

from typing import Annotated

import msgspec
from msgspec import Meta

from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.limits import limit_input
from rallymarshal.core.rule_tables import RangeRow, RuleTable
from rallymarshal.games.death_rally.rules.bounds import (
    Modifier,
    PositiveQuantity,
    PositiveSmallCount,
    Quantity,
    SmallCount,
)
from rallymarshal.games.death_rally.rules.encounter_tables import EncounterRow as EncounterRow


class Road(RangeRow, frozen=True, kw_only=True):
    name: str
    dh: Modifier
    lanes: Annotated[int, limit_input(0, 100)] | None = None
    d: Modifier = 0
    debris: bool = False
    off_road: bool = False
    bans_dropped_weapons: bool = False


class Weather(RangeRow, frozen=True, kw_only=True):
    name: str
    d: Modifier = 0
    visibility: Modifier = 0
    dh: Modifier = 0
    blinds_lasers: bool = False


class Climate(RuleTable, frozen=True):
    weather: tuple[Weather, ...]
    snow: bool = False
    min_road_modifier: Modifier | None = msgspec.field(default=None, name="least_road_modifier")
    no_autobahn: bool = False


class Length(RuleTable, frozen=True):
    dice: PositiveSmallCount
    miles_per_pip: PositiveSmallCount
    short_dice: PositiveSmallCount


class Night(RuleTable, frozen=True):
    dh: Modifier


class SnowTires(RuleTable, frozen=True):
    hc_loss: SmallCount
    relief: SmallCount


class HazardRow(RangeRow, frozen=True, kw_only=True):
    name: str
    effect: str
    random_tires: Annotated[int, Meta(ge=0, le=100)] = 0
    every_tire: bool = False
    underbody: bool = False
    rams_dp: Quantity = 0
    rolls: bool = False
    burns: bool = False
    delay: Quantity = 0
    ask: bool = False
    stops_in_six: Annotated[int, Meta(ge=0, le=6)] = 0


class HazardRoll(RuleTable, frozen=True):
    free_speed: Quantity
    mph_per_point: PositiveQuantity
    navigator: SmallCount


class Handling(RuleTable, frozen=True):
    fast_above: Quantity
    untrained_loss: dict[VehicleKind, SmallCount]
    off_road_loss: dict[VehicleKind, SmallCount]
    bare_corner_loss: SmallCount = 2
    lost_wheel_loss: SmallCount = 3


class Timing(RuleTable, frozen=True):
    non_finisher_factor: PositiveSmallCount
    yield_seconds: Quantity
