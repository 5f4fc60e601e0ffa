"""What happened in a turn, as data for the log, the report and the projector."""

from enum import StrEnum

from msgspec import Struct

from rallymarshal.core.explanations import Explanation
from rallymarshal.core.rule_context import Audience


class EventKind(StrEnum):
    REFLEXES = "reflexes"
    SPEED = "speed"
    MANEUVER = "maneuver"
    HAZARD = "hazard"
    CONTROL = "control"
    CRASH = "crash"
    COLLISION = "collision"
    SHOT = "shot"
    HIT = "hit"
    LOSS = "loss"
    """The points that each item lost. Always private."""
    EFFECT = "effect"
    CASUALTY = "casualty"
    KILL = "kill"
    FIRE = "fire"
    COUNTER = "counter"
    GRENADE = "grenade"
    CREW = "crew"
    ROAD = "road"
    RECOVERY = "recovery"
    OVERRIDE = "override"
    END = "end"


class Roll(Struct, frozen=True, array_like=True):
    total: int | None
    """None if the result was certain, so that no dice were rolled."""
    needed: int | None = None
    is_success: bool | None = None


class Event(Struct, frozen=True, omit_defaults=True):
    kind: EventKind
    phase: int
    """0 is the start of the turn, and 6 its end."""
    text: str
    combatant: int | None = None
    audience: Audience = Audience.PLAYERS
    explanation: Explanation | None = None
    target: int | None = None
    roll: Roll | None = None
    amount: int | None = None
    """The damage of a hit, or the D of a maneuver or hazard."""
