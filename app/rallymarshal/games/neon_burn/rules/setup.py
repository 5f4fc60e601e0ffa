"""The stage input of a Segment, and the actions that the referee can record."""

from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.games.neon_burn.rules.tables import (
    Name,
    Points,
    PoolSize,
    Segment,
    SpecialRule,
    Trick,
    Weapon,
)

TRAFFIC = 0
"""The sentinel that represents Traffic in place of an entrant id. It has no entrant row."""

FUEL, INTEGRITY, FOCUS, POSITION = RESOURCES = "Fuel", "Integrity", "Focus", "Position"
MAX_KIT_ITEMS = 9


def get_resource_account(entrant: int, resource: str) -> Account:
    """Return the account of `resource`. A name that isn't in `RESOURCES` is a vehicle stat."""
    if resource in RESOURCES:
        return Account(resource.lower(), OwnerType.ENTRANT, entrant)
    return Account("stat", OwnerType.ENTRANT, entrant, resource)


def get_trick_usage_account(entrant: int, trick: str) -> Account:
    return Account("tricks used", OwnerType.ENTRANT, entrant, trick)


class RaceType(StrEnum):
    REGULAR = "regular"
    RALLY = "rally"
    COMBAT = "combat league"
    STREET = "street"
    DRAG = "drag or circuit"


class TrafficOptions(Struct, frozen=True):
    """The traffic effects of a street race. All are false in other race types."""

    pool: bool = False
    raises: bool = False
    varies: bool = False


class Kit(Struct, frozen=True):
    """The pool size, stats, weapons and tricks of a racer or the Field."""

    dice: PoolSize | None = None
    """The pool size, or None for the rule tables' default."""
    stats: Annotated[dict[Name, Points], Meta(max_length=MAX_KIT_ITEMS)] = {}
    weapons: Annotated[tuple[Weapon, ...], Meta(max_length=MAX_KIT_ITEMS)] = ()
    tricks: Annotated[tuple[Trick, ...], Meta(max_length=MAX_KIT_ITEMS)] = ()


class Setup(Struct, frozen=True):
    """The setup of one Segment. It excludes later Segments, which are secret."""

    kind: RaceType
    segment: Segment
    segment_count: int
    kits: dict[int, Kit]
    field: int | None = None
    """The entrant id of the Field."""
    laps: int = 1
    environment: SpecialRule = SpecialRule()
    street: TrafficOptions = TrafficOptions()
    field_pays: bool = False
    """If true, the Field loses Position for its Failures."""


class Adjustment(Struct, frozen=True, tag="Adjustment"):
    """The referee's change to `resource`. An unknown name adds a stat to the vehicle."""

    racer: int
    resource: str
    amount: int
    before_key: str = msgspec.field(default="", name="before")
    """The key of the question that was open. If empty, the action applies after spending."""


class TrickUse(Struct, frozen=True):
    racer: int
    trick: str


class RerollDie(TrickUse, frozen=True, tag="RerollDie"):
    owner: int
    die: int
    """The `Die.index` of the target."""
    number: int = 1
    """The 1-based number of this reroll of the die, counting deleted rerolls too."""


class ChangeDie(TrickUse, frozen=True, tag="ChangeDie"):
    owner: int
    die: int
    face: int


class MoveDie(TrickUse, frozen=True, tag="MoveDie"):
    owner: int
    die: int
    slot: int


class TradeResource(TrickUse, frozen=True, tag="TradeResource"):
    give: str
    gain: str
    before_key: str = msgspec.field(default="", name="before")


class NoteEffect(TrickUse, frozen=True, tag="NoteEffect"):
    text: str


type BurnAction = Adjustment | RerollDie | ChangeDie | MoveDie | TradeResource | NoteEffect
