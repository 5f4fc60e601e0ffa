"""The schema of the rule tables under `tables/death-race/`."""

from enum import StrEnum
from typing import Annotated, ClassVar

import msgspec
from msgspec import Meta

from rallymarshal.core.dice import Dice
from rallymarshal.core.rule_tables import (
    RangeRow,
    Rulebook,
    RuleTable,
    find_range_row,
    validate_range_rows,
)

MAX_SECTIONS = 200
MAX_GROUP_SIZE = 20
MAX_DOLLARS = 1_000_000_000
MAX_POINTS = 1_000_000
MAX_SKILL = 20

Dollars = Annotated[int, Meta(ge=0, le=MAX_DOLLARS)]
Points = Annotated[int, Meta(ge=-MAX_POINTS, le=MAX_POINTS)]
Sections = Annotated[int, Meta(ge=1, le=MAX_SECTIONS)]
Percent = Annotated[int, Meta(ge=0, le=100)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]


class PieceType(StrEnum):
    PEDESTRIAN = "pedestrian"
    BIKE = "bike"
    VEHICLE = "vehicle"


class ContentsType(StrEnum):
    NOTHING = "nothing"
    LIGHT = "light"
    HEAVY = "heavy"
    BIKES = "bikes"
    VEHICLE = "vehicle"
    TWICE = "twice"


def _validate_count_dice(notation: str) -> None:
    dice = Dice.from_notation(notation)
    if dice.minimum < 0 or dice.maximum > MAX_GROUP_SIZE:
        raise ValueError(
            f"count must roll 0 to {MAX_GROUP_SIZE}, "
            f"but {dice} rolls {dice.minimum} to {dice.maximum}"
        )


class Track(RuleTable, frozen=True):
    usual_length: Sections
    long_length: Sections
    opening_straights: Sections
    in_view: Sections
    on_table: Sections
    curves_one_way: Sections

    def __post_init__(self) -> None:
        if self.on_table < max(self.in_view + 2, self.opening_straights):
            raise ValueError(
                f"on_table ({self.on_table}) must be at least opening_straights "
                f"({self.opening_straights}) and at least in_view ({self.in_view}) + 2"
            )


class ShapeRow(RangeRow, frozen=True, kw_only=True):
    curve: bool


class CurveRow(RangeRow, frozen=True, kw_only=True):
    name: Name
    degrees: Annotated[int, Meta(ge=1, le=90)]


class ContentsRow(RangeRow, frozen=True, kw_only=True):
    name: Name
    holds: ContentsType


class WeaponRow(RangeRow, frozen=True, kw_only=True):
    name: Name


class VehicleRow(RangeRow, frozen=True, kw_only=True):
    name: Name
    worth: Dollars


class SkillRow(RangeRow, frozen=True, kw_only=True):
    skill: Annotated[int, Meta(ge=1, le=MAX_SKILL)]


class AgeRow(RangeRow, frozen=True, kw_only=True):
    name: Name
    points: Points


class Pedestrians(RuleTable, frozen=True):
    count: str
    weapons: tuple[WeaponRow, ...]

    def __post_init__(self) -> None:
        _validate_count_dice(self.count)
        validate_range_rows(self.weapons, "weapons")


class Bikes(RuleTable, frozen=True):
    count: str
    worth_dice: str
    worth_plus: Dollars
    worth_step: Dollars

    def __post_init__(self) -> None:
        _validate_count_dice(self.count)
        Dice.from_notation(self.worth_dice)


class Traffic(RuleTable, frozen=True):
    speed_dice: str
    mph_per_pip: Annotated[int, Meta(ge=1, le=100)]

    def __post_init__(self) -> None:
        Dice.from_notation(self.speed_dice)


class AgeDice(RuleTable, frozen=True):
    pedestrian: str
    occupant: str

    def __post_init__(self) -> None:
        for notation in (self.pedestrian, self.occupant):
            if Dice.from_notation(notation).minimum < 0:
                raise ValueError(f"the age dice {notation} can roll less than 0")


class Finish(RuleTable, frozen=True):
    awards: tuple[Points, ...]


class Car(RuleTable, frozen=True):
    budget: Dollars


class RoadEvent(RuleTable, frozen=True):
    """A group of pieces that the referee can plant on a section or spawn directly."""

    name: Name
    kind: PieceType = PieceType.PEDESTRIAN
    count: Annotated[int, Meta(ge=0, le=MAX_GROUP_SIZE)] = 1
    in_view: bool = True


class AutoplayProbabilities(RuleTable, frozen=True):
    rams: Percent
    shoots: Percent
    sends_out_of_control: Percent
    crashes: Percent


class Switches(RuleTable, frozen=True):
    quiet_roads: bool
    play_on: bool


class Rules(Rulebook, frozen=True, kw_only=True):
    game: ClassVar[str] = "death-race"

    track: Track
    shapes: tuple[ShapeRow, ...]
    curves: tuple[CurveRow, ...]
    contents: tuple[ContentsRow, ...]
    light_pedestrians: Pedestrians
    heavy_pedestrians: Pedestrians
    bikes: Bikes
    vehicles: tuple[VehicleRow, ...]
    traffic: Traffic
    drive_skill: tuple[SkillRow, ...]
    car: Car
    ages: tuple[AgeRow, ...]
    age_dice: AgeDice
    finish: Finish
    events: tuple[RoadEvent, ...]
    autoplay: AutoplayProbabilities = msgspec.field(name="stand_in")
    switches: Switches

    def __post_init__(self) -> None:
        validate_range_rows(self.shapes, "shapes")
        validate_range_rows(self.curves, "curves")
        validate_range_rows(self.contents, "contents")
        validate_range_rows(self.vehicles, "vehicles")
        validate_range_rows(self.drive_skill, "drive_skill")
        validate_range_rows(self.ages, "ages")
        if find_range_row(self.contents, 1).holds is ContentsType.TWICE:
            raise ValueError("the contents row for a roll of 1 can't roll twice more")
