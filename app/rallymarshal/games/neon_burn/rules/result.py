"""The result types of a Segment."""

from enum import IntEnum, StrEnum

import msgspec
from msgspec import Struct

from rallymarshal.core.explanations import Explanation
from rallymarshal.core.game import StageInput
from rallymarshal.games.neon_burn.rules.setup import FUEL, INTEGRITY, POSITION, RaceType, Setup
from rallymarshal.games.neon_burn.rules.tables import Rules, SpecialRule


class Step(StrEnum):
    LINE_UP = "line-up"
    ROLL = "roll"
    PAY = "pay"
    PLACE = "place"
    ELIMINATE = "eliminate"
    SPEND = "spend"
    ROLL_OFF = "roll-off"
    CLOSE = "close"


class Grade(StrEnum):
    FAILURE = "Failure"
    BASIC = "Basic"
    BONUS = "Bonus"


class DieStatus(IntEnum):
    OPEN = 0
    MATCHED = 1
    BEATEN = 2
    NO_ROOM = 3
    KEPT = 4


class Die(Struct, omit_defaults=True):
    owner: int
    index: int
    """Derived from the face first rolled, so it doesn't depend on the order of typing."""
    face: int
    slot: int | None = None
    proposed_slot: int | None = msgspec.field(default=None, name="proposed")
    """The suggested slot, while `slot` is None."""
    status: DieStatus = msgspec.field(default=DieStatus.OPEN, name="fate")


class Racer(Struct, omit_defaults=True):
    resources: dict[str, int]
    """Position, and for a named racer Fuel, Integrity, Focus and the vehicle's stats."""
    start_position: int = msgspec.field(default=0, name="start")
    """The Position at the start of the Segment."""
    tricks: dict[str, int] = {}
    """The remaining uses, by trick name."""
    pool: Explanation | None = None
    """The maximum pool size, or None if the racer takes no part in the Segment."""
    dice: list[Die] = []
    """Sorted by descending face."""
    roll_off: list[int] = []
    payments: list[str] = msgspec.field(default=[], name="paid")
    attacks: list[str] = []
    """Descriptions of the racer's attacks, such as `rams Bo`."""

    @property
    def position(self) -> int:
        return self.resources.get(POSITION, 0)

    @property
    def out_reason(self) -> str:
        """The reason for the racer's elimination, or an empty string."""
        return next((f"no {r}" for r in (INTEGRITY, FUEL) if self.resources.get(r, 1) <= 0), "")


class SegmentResult(Struct):
    number: int
    segment_count: int
    laps: int
    kind: RaceType
    name: str
    special: SpecialRule
    environment: SpecialRule
    racers: dict[int, Racer]
    """In placing order, including `TRAFFIC` if the race has a Traffic pool."""
    field: int | None = None
    field_can_win: bool = True
    difficulty: Explanation | None = None
    width: Explanation | None = None
    """None if the Width is unlimited."""
    step: Step = Step.LINE_UP
    turn: int | None = None
    """The racer who is placing or spending."""
    elimination_steps: int = msgspec.field(default=0, name="cuts")
    """The number of completed elimination steps, 0 to 2."""
    traffic_dice: int = 0
    fallout: int = 0
    finish: list[int] | None = None
    """The finishing order, once the last Segment's ties are broken."""
    closed: bool = False

    @property
    def lap(self) -> int:
        return (self.number - 1) * self.laps // self.segment_count + 1

    @property
    def title(self) -> str:
        return f"Segment {self.number} of {self.segment_count}"

    @property
    def slot_count(self) -> int:
        """The number of shared slots, which is 0 in a Rally race and a drag race."""
        return self.width.total if self.width and self.kind is not RaceType.RALLY else 0

    def grade_die(self, die: Die) -> Grade:
        assert self.difficulty is not None
        return grade_face(die.face, self.difficulty.total)

    def list_dice_by_grade(self, racer: int, expected_grade: Grade) -> list[Die]:
        return [die for die in self.racers[racer].dice if self.grade_die(die) is expected_grade]

    def get_slots(self) -> dict[int, list[Die]]:
        """Return the dice of each slot in placing order, keyed by 1-based slot number."""
        dice_by_slot: dict[int, list[Die]] = {slot + 1: [] for slot in range(self.slot_count)}
        for racer in self.racers.values():
            for die in racer.dice:
                if die.slot:
                    dice_by_slot[die.slot].append(die)
        return dice_by_slot


def grade_face(face: int, difficulty: int) -> Grade:
    return Grade.FAILURE if face < difficulty else Grade.BONUS if face > difficulty else Grade.BASIC


type BurnStageInput = StageInput[Rules, Setup, SegmentResult]
