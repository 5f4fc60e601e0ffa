"""The result types of a race: its sections, pieces, racers and scores."""

from enum import StrEnum

import msgspec
from msgspec import Struct

from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.games.death_race.rules.tables import PieceType, RoadEvent


def get_score_account(entrant: int) -> Account:
    return Account("score", OwnerType.ENTRANT, entrant)


class KillMethod(StrEnum):
    RAMMED = "rammed"
    INDIRECT = "indirect"
    SHOT = "shot"


class RacerState(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    DESTROYED = "destroyed"
    IMMOBILIZED = "immobilized"
    LEFT_BEHIND = "left behind"


class EndReason(StrEnum):
    FINISHED = "the line is crossed"
    NONE_LEFT = "nobody is left running"
    RED_FLAG = "the race is stopped"


class Person(Struct, frozen=True, omit_defaults=True):
    id: str
    age: int | None = None
    """None in the published result until this person is scored."""
    dead: bool = False


class Piece(Struct, frozen=True, omit_defaults=True):
    """A tabletop model: a pedestrian, a bike, a vehicle or a racer's car."""

    id: str
    kind: PieceType
    name: str
    section: int
    people: tuple[Person, ...]
    weapon: str = ""
    worth: int | None = None
    oncoming: bool | None = None
    mph: int | None = None
    skill: int | None = None
    racer: int | None = None
    tag: str = ""
    """The letter that selects the piece. It is constant while the piece is on the table."""
    gone: bool = False
    """Whether the piece has left the table."""
    rammer: int | None = None
    """While the piece is out of control, the racer who scores its kills."""

    @property
    def living_people(self) -> tuple[Person, ...]:
        return tuple(person for person in self.people if not person.dead)

    @property
    def in_play(self) -> bool:
        return self.rammer is not None or (not self.gone and bool(self.living_people))


class Section(Struct, frozen=True, omit_defaults=True):
    number: int
    name: str = "Straight"
    """Empty until the section's shape dice are answered."""
    turn: int = 0
    """The change of heading in degrees. Negative is to the left."""
    contents: tuple[str, ...] = msgspec.field(default=(), name="holds")
    events: tuple[str, ...] = ()
    """The names of the events that have been triggered on the section."""

    @property
    def title(self) -> str:
        side = "" if not self.turn else " left" if self.turn < 0 else " right"
        return self.name + side


class Racer(Struct, frozen=True, omit_defaults=True):
    id: int
    bounty: int = 0
    state: RacerState = RacerState.RUNNING
    place: int | None = None
    """The 1-based order in which the racer crossed the finish line."""
    out_section_count: int | None = msgspec.field(default=None, name="out_at")
    """The number of sections laid when the racer left the race."""
    tiebreak: int = msgspec.field(default=0, name="nose")
    """Orders the racers on one section. Higher is further ahead."""


class Score(Struct, frozen=True):
    """The points for one kill or finishing award."""

    section: int
    """The number of sections laid at the time."""
    racer: int | None
    points: int
    description: str = msgspec.field(name="what")
    explanation: Explanation = msgspec.field(name="why")
    method: KillMethod | None = msgspec.field(default=None, name="how")
    person: str = ""


class PlantedEvent(Struct, frozen=True):
    id: int
    section: int
    road_event: RoadEvent = msgspec.field(name="what")
    note: str


class RaceResult(Struct, frozen=True):
    length: int
    road: tuple[Section, ...]
    """Every section laid so far."""
    rearmost: int
    """The number of the first section that is still on the table."""
    racers: dict[int, Racer]
    pieces: dict[str, Piece]
    scores: tuple[Score, ...]
    prerolled_sections: tuple[Section, ...] = msgspec.field(default=(), name="ahead")
    """Private: the sections that are rolled but not yet laid."""
    planted_events: tuple[PlantedEvent, ...] = msgspec.field(default=(), name="planted")
    """Private: the events that are not yet triggered."""
    at_risk: tuple[int, ...] = ()
    """The running racers that laying the next section would leave behind."""
    end_reason: EndReason | None = msgspec.field(default=None, name="ending")
    closed: bool = False

    @property
    def laid_count(self) -> int:
        return len(self.road)

    @property
    def sections_on_table(self) -> tuple[Section, ...]:
        return self.road[self.rearmost - 1 :]

    @property
    def finisher_count(self) -> int:
        return sum(racer.place is not None for racer in self.racers.values())

    @property
    def sequence_index(self) -> int:
        return self.laid_count + self.finisher_count

    @property
    def running(self) -> list[int]:
        return [racer.id for racer in self.racers.values() if racer.state is RacerState.RUNNING]

    @property
    def leader_section(self) -> int:
        """The section of the furthest running or finished car, or else of the furthest car."""
        cars = [(self.racers[p.racer], p.section) for p in self.pieces.values() if p.racer]
        return max((racer.out_section_count is None, section) for racer, section in cars)[1]

    @property
    def triggerable_events(self) -> list[PlantedEvent]:
        """The planted events on the sections that are on the table."""
        return [
            planted_event
            for planted_event in self.planted_events
            if self.rearmost <= planted_event.section <= self.laid_count
        ]

    @property
    def rammers(self) -> list[Piece]:
        """The racers' cars on the table. A wreck is included, as it may ram while crashing."""
        return [piece for piece in self.pieces.values() if piece.racer and not piece.gone]

    @property
    def has_points_tie(self) -> bool:
        """Whether any non-finishers have equal scores, so that distance decides their order."""
        totals = [
            self.get_total_score(racer.id) for racer in self.racers.values() if not racer.place
        ]
        return len(set(totals)) < len(totals)

    @property
    def out_of_control(self) -> list[Piece]:
        return [piece for piece in self.pieces.values() if piece.rammer is not None]

    def get_total_score(self, racer: int) -> int:
        return sum(score.points for score in self.scores if score.racer == racer)
