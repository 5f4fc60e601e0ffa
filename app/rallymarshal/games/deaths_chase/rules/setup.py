"""The stage input of a round, and the actions that the referee can record."""

from enum import StrEnum

import msgspec
from msgspec import Struct

from rallymarshal.core.dice import Dice
from rallymarshal.core.game import StageInput
from rallymarshal.games.deaths_chase.rules.cards import DECK
from rallymarshal.games.deaths_chase.rules.result import RoundResult
from rallymarshal.games.deaths_chase.rules.tables import Rules

UNTRAINED = 0
TRAIT_DICE = (4, 6, 8, 10, 12)
MAX_PILOTS = len(DECK)


class CombatStats(Struct, frozen=True):
    """Optional figures. The referee enters the result of any step whose figures are missing."""

    shooting: int = UNTRAINED
    """The sides of the Shooting die."""
    damage: Dice | None = None
    """The weapon's damage. Without it there is no Shooting roll."""
    ap: int = 0
    weapon_count: int = 1
    toughness: int | None = None
    """Includes `armor`."""
    armor: int = 0


class Pilot(Struct, frozen=True):
    die: int
    wild_card: bool = True
    edges: int = 0
    """A permanent modifier to Piloting rolls."""
    bennies: int = 0
    aircraft: str = ""
    top_speed: int | None = None
    climb: int | None = None
    combat: CombatStats = CombatStats()


class Setup(Struct, frozen=True):
    pilots: dict[int, Pilot]
    difficult_terrain: bool = False


class Duration(StrEnum):
    ROUND = "for one round"
    LAP = "for the lap"
    RACE = "for the rest of the race"


class Ruling(Struct, frozen=True, tag="Call"):
    """A referee's ruling on one racer. Each numeric effect is a delta."""

    racer: int
    sequence_index: int = msgspec.field(default=0, name="moment")
    """The point in the round at which it applies, so that earlier rolls are unaffected."""
    piloting: int = 0
    attack: int = 0
    lasts: Duration = Duration.LAP
    wounds: int = 0
    bennies: int = 0
    crashes: bool = False
    places: int = 0
    """Positive moves the racer up the Race Order."""


class RulingReason(Struct, frozen=True, tag="Remark"):
    """The private reason for the preceding `Ruling`, which is itself public."""

    text: str


ChaseAction = Ruling | RulingReason
type ChaseStageInput = StageInput[Rules, Setup, RoundResult]
