"""The schema of the rule tables under `tables/deaths-chase/`."""

from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from rallymarshal.core.rule_tables import RangeRow, Rulebook, RuleTable, validate_range_rows

MAX_MODIFIER = 20
MAX_BENNIES = 99

PositiveCount = Annotated[int, Meta(ge=1, le=20)]
NonNegativeCount = Annotated[int, Meta(ge=0, le=20)]
Sides = Annotated[int, Meta(ge=2, le=20)]
Modifier = Annotated[int, Meta(ge=-MAX_MODIFIER, le=MAX_MODIFIER)]


class Race(RuleTable, frozen=True):
    laps: PositiveCount
    rounds: PositiveCount
    sounding_laps: NonNegativeCount
    combat: Modifier


class Pilots(RuleTable, frozen=True):
    die: Literal[4, 6, 8, 10, 12]
    bennies: NonNegativeCount


class Trait(RuleTable, frozen=True):
    success: PositiveCount
    per_raise: PositiveCount
    wild_die: Sides
    untrained_die: Sides
    untrained: Modifier


class Piloting(RuleTable, frozen=True):
    faster: Modifier
    twice_as_fast: Modifier
    better_climb: Modifier
    difficult_terrain: Modifier


class Wounds(RuleTable, frozen=True):
    each: Annotated[int, Meta(ge=-5, le=0)]
    wrecked_at: Annotated[int, Meta(ge=1, le=9)]


class Risk(StrEnum):
    CRASH = "crash"
    COLLISION = "collision"
    DISTRACTION = "distraction"


class CardRow(RangeRow, frozen=True, kw_only=True):
    range: str
    attack: Modifier | None = None
    complication: str
    risk: Risk
    piloting: Modifier = 0


class Joker(RuleTable, frozen=True):
    bonus: Modifier


class ControlRow(RangeRow, frozen=True, kw_only=True):
    name: str
    damage: bool = False


class DamageRow(RangeRow, frozen=True, kw_only=True):
    wounds: NonNegativeCount | None = None


class Damage(RuleTable, frozen=True):
    raise_die: Sides
    per_wound: PositiveCount


class Collision(RuleTable, frozen=True):
    die: Sides
    speed_per_die: Annotated[int, Meta(ge=1, le=1000)]


class CriticalEffect(StrEnum):
    NONE = "none"
    CANCEL = "cancel"
    HALVE_SPEED = "halve speed"
    LOSE_WEAPON = "lose weapon"
    WRECK = "wreck"
    REFEREE = "referee"


class CriticalRow(RangeRow, frozen=True, kw_only=True):
    name: str
    effect: CriticalEffect


class Switches(RuleTable, frozen=True):
    everyone_gets_a_card: bool
    advantage_at_start: bool
    attack_needs_advantage: bool


class Rules(Rulebook, frozen=True, kw_only=True):
    game: ClassVar[str] = "deaths-chase"

    race: Race
    pilots: Pilots
    trait: Trait
    piloting: Piloting
    wounds: Wounds
    cards: tuple[CardRow, ...]
    joker: Joker
    out_of_control: tuple[ControlRow, ...]
    simulated_damage: tuple[DamageRow, ...]
    damage: Damage
    collision: Collision
    critical_hits: tuple[CriticalRow, ...]
    switches: Switches

    def __post_init__(self) -> None:
        validate_range_rows(self.cards, "cards")
        validate_range_rows(self.out_of_control, "out_of_control")
        validate_range_rows(self.simulated_damage, "simulated_damage")
        validate_range_rows(self.critical_hits, "critical_hits")
