"""The stage input of a race, and the actions that the referee can record."""

from enum import StrEnum

import msgspec
from msgspec import Struct

from rallymarshal.core.game import StageInput
from rallymarshal.games.death_race.rules.result import KillMethod, RaceResult, RacerState
from rallymarshal.games.death_race.rules.tables import RoadEvent, Rules


class Starter(Struct, frozen=True):
    skill: int | None = None
    """The drive skill, or None to roll it."""
    bounty: int = 0


class Terms(Struct, frozen=True):
    length: int
    is_prerolled: bool = msgspec.field(name="ahead")
    """Whether the whole road is rolled before the start."""
    racers: dict[int, Starter]
    quiet_roads: bool | None = None
    """Overrides the switch of that name for this race, unless it is None."""


class Setup(Struct, frozen=True):
    terms: Terms
    road_rules: Rules
    """The rules at the start of the race. Road dice use these, so later edits can't alter it."""


class Step(StrEnum):
    RACERS = "racers"
    ROAD = "road"
    NEWCOMERS = "newcomers"
    FINISH = "finish"


class RaceAction(Struct, frozen=True, kw_only=True):
    sequence_index: int = msgspec.field(default=0, name="moment")
    """Sections laid plus racers finished when recorded. Orders the action among the answers."""


class Hit(RaceAction, frozen=True, tag="Hit"):
    """Kills the last living person of `piece`."""

    piece: str
    method: KillMethod = msgspec.field(name="how")
    attacker: str = msgspec.field(default="", name="by")
    """The id of the attacking piece. Empty for gunfire."""
    advances: bool = False
    """If true, a ramming car moves up to the section of `piece`."""


class LoseControl(RaceAction, frozen=True, tag="LoseControl"):
    piece: str
    rammer: int
    advances: bool = False
    """If true, a ramming car moves up to the section of `piece`."""


class RegainControl(RaceAction, frozen=True, tag="RegainControl"):
    piece: str


class RevokeDeath(RaceAction, frozen=True, tag="StrikeOut"):
    """Removes the kill of `person`, which was recorded by mistake."""

    person: str


class Move(RaceAction, frozen=True, tag="Move"):
    piece: str
    section: int


class RemovePiece(RaceAction, frozen=True, tag="PullOff"):
    piece: str


class AddOccupant(RaceAction, frozen=True, tag="AddOccupant"):
    piece: str


class SetState(RaceAction, frozen=True, tag="SetState"):
    racer: int
    state: RacerState


class BreakTie(RaceAction, frozen=True, tag="GetFurther"):
    """Puts `racer` ahead of the others on its section, for breaking ties."""

    racer: int


class PlantEvent(RaceAction, frozen=True, tag="Plant"):
    """A private action. `SpawnPieces` repeats its public part when the event is triggered."""

    id: int
    section: int
    road_event: RoadEvent = msgspec.field(name="what")
    note: str = ""


class UnplantEvent(RaceAction, frozen=True, tag="Unplant"):
    """A private action that removes the planted event `id`."""

    id: int


class SpawnPieces(RaceAction, frozen=True, tag="Appear"):
    section: int
    road_event: RoadEvent = msgspec.field(name="what")
    is_announced: bool = msgspec.field(default=True, name="event")
    """Whether the event gets a headline and a label on the map."""
    spawn_number: int = msgspec.field(default=1, name="arrival")
    """Part of the answer keys. It is stored, so deleting another spawn can't reassign dice."""


class RedFlag(RaceAction, frozen=True, tag="RedFlag"):
    """Stops the race, keeping the current scores."""


type AnyRaceAction = (
    Hit
    | LoseControl
    | RegainControl
    | RevokeDeath
    | Move
    | RemovePiece
    | AddOccupant
    | SetState
    | BreakTie
    | PlantEvent
    | UnplantEvent
    | SpawnPieces
    | RedFlag
)
type RaceStageInput = StageInput[Rules, Setup, RaceResult]
