"""The schema of the rule tables under `tables/neon-burn/`."""

from enum import StrEnum
from typing import Annotated, ClassVar

import msgspec
from msgspec import Meta

from rallymarshal.core.rule_tables import RangeRow, Rulebook, RuleTable, validate_range_rows
from rallymarshal.core.text import MAX_NAME_LENGTH

MAX_DIFFICULTY = 5
MAX_WIDTH = 6
MAX_DICE = 30
MAX_POINTS = 999
MAX_SEGMENTS = 60
MAX_LAPS = 20
MAX_RULE_LENGTH = 1000

Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
Difficulty = Annotated[int, Meta(ge=0, le=MAX_DIFFICULTY)]
Width = Annotated[int, Meta(ge=1, le=MAX_WIDTH)]
PoolSize = Annotated[int, Meta(ge=1, le=MAX_DICE)]
Points = Annotated[int, Meta(ge=0, le=MAX_POINTS)]
PositivePoints = Annotated[int, Meta(ge=1, le=MAX_POINTS)]
Modifier = Annotated[int, Meta(ge=-10, le=10)]
Laps = Annotated[int, Meta(ge=1, le=MAX_LAPS)]


class RacerDefaults(RuleTable, frozen=True):
    dice: PoolSize
    min_dice: PoolSize = msgspec.field(name="least_dice")
    fuel: PositivePoints
    integrity: PositivePoints
    focus: Points
    unfocused_dice: Points


class FieldDefaults(RuleTable, frozen=True):
    dice: PoolSize
    failures_per_position: PoolSize = 2


class Failure(RuleTable, frozen=True):
    cost: Points


class Bonus(RuleTable, frozen=True):
    position: Points
    integrity: Points


class RollOff(RuleTable, frozen=True):
    dice: PoolSize


class Rally(RuleTable, frozen=True):
    bonuses_a_slot: PoolSize


class Drag(RuleTable, frozen=True):
    max_difficulty: Difficulty = msgspec.field(name="most_difficulty")


class Variation(RangeRow, frozen=True, kw_only=True):
    name: Name
    difficulty: Modifier


class Traffic(RuleTable, frozen=True):
    dice: Annotated[int, Meta(ge=0, le=MAX_DICE)]
    places_last: bool
    chase_at: PositivePoints
    raises: Modifier
    varies: tuple[Variation, ...]

    def __post_init__(self) -> None:
        validate_range_rows(self.varies, "the traffic table")


class Direction(StrEnum):
    AHEAD = "ahead"
    BEHIND = "behind"
    BOTH = "both"


class Weapon(RuleTable, frozen=True):
    name: Name
    direction: Direction
    reach: Points
    resource: Name
    amount: PositivePoints

    def can_reach(self, lead: int) -> bool:
        """Return whether a target `lead` Position points ahead of the attacker is in range."""
        min_lead = 0 if self.direction is Direction.AHEAD else -self.reach
        return min_lead <= lead <= (0 if self.direction is Direction.BEHIND else self.reach)


class TrickType(StrEnum):
    REROLL = "reroll"
    CHANGE = "change"
    MOVE = "move"
    TRADE = "trade"
    NOTE = "note"


class Trick(RuleTable, frozen=True):
    name: Name
    kind: TrickType
    uses: PositivePoints


class Trade(RuleTable, frozen=True):
    give: PositivePoints
    gain: PositivePoints


class SpecialRule(RuleTable, frozen=True):
    """A Segment's special rule, or a track's environment rule."""

    text: Annotated[str, Meta(max_length=MAX_RULE_LENGTH)] = ""
    difficulty: Modifier = 0
    width: Modifier = 0
    dice: Modifier = 0


class Segment(RuleTable, frozen=True):
    difficulty: Difficulty
    width: Width
    name: Annotated[str, Meta(max_length=MAX_NAME_LENGTH)] = ""
    special: SpecialRule = SpecialRule()


class Track(RuleTable, frozen=True):
    name: Name
    segments: Annotated[tuple[Segment, ...], Meta(min_length=1, max_length=MAX_SEGMENTS)]
    laps: Laps = 1
    environment: SpecialRule = SpecialRule()

    @property
    def length(self) -> int:
        return len(self.segments) * self.laps


class LayoutRow(RangeRow, frozen=True, kw_only=True):
    segments: Annotated[int, Meta(ge=1, le=MAX_SEGMENTS)]
    laps: Laps


class DifficultyRow(RangeRow, frozen=True, kw_only=True):
    value: Difficulty


class WidthRow(RangeRow, frozen=True, kw_only=True):
    value: Width


class SpecialRow(RangeRow, frozen=True, kw_only=True):
    rule: SpecialRule = SpecialRule()


WordList = Annotated[
    tuple[Annotated[str, Meta(min_length=1, max_length=60)], ...], Meta(min_length=1)
]


class RandomTrack(RuleTable, frozen=True):
    layouts: tuple[LayoutRow, ...]
    difficulties: tuple[DifficultyRow, ...]
    widths: tuple[WidthRow, ...]
    specials: tuple[SpecialRow, ...]
    environments: tuple[SpecialRow, ...]
    places: WordList
    shapes: WordList

    def __post_init__(self) -> None:
        validate_range_rows(self.layouts, "layouts")
        validate_range_rows(self.difficulties, "difficulties")
        validate_range_rows(self.widths, "widths")
        validate_range_rows(self.specials, "specials")
        validate_range_rows(self.environments, "environments")


class Switches(RuleTable, frozen=True):
    field_can_win: bool
    traffic_costs_racers: bool
    drag_faces_cancel: bool
    field_pays: bool = True


class Rules(Rulebook, frozen=True, kw_only=True):
    game: ClassVar[str] = "neon-burn"

    racer: RacerDefaults
    field: FieldDefaults
    failure: Failure
    bonus: Bonus
    roll_off: RollOff
    rally: Rally
    drag: Drag
    traffic: Traffic
    weapons: dict[str, Weapon]
    tricks: dict[str, Trick]
    trade: Trade
    tracks: dict[str, Track]
    random_track: RandomTrack
    switches: Switches
