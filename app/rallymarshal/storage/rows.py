"""The row type of each table, with the columns that queries may filter it by."""

import datetime
from enum import StrEnum
from typing import Any, ClassVar

import msgspec
from msgspec import UNSET, UnsetType

from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.vehicles import Design, Part, VehicleKind
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ids import CharacterId, EntrantId, EventId, StageId, TeamId, VehicleId
from rallymarshal.core.random_tables import DiceTable

type Match[T] = T | tuple[T, ...] | UnsetType
"""A value must be equal, None must be null, a tuple matches any of its items, and UNSET any row."""


def match_public(public_only: bool) -> Match[bool]:
    """Return the filter value for a `public` column."""
    return True if public_only else UNSET


class RowFilter[R](msgspec.Struct, frozen=True, kw_only=True):
    """Selects the rows of type R that match every field. Each row type has one, named Filter."""

    row_type: ClassVar[type[Row]]
    id: Match[int] = UNSET


class Row(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    """0 until the row is stored."""

    def __init_subclass__(cls) -> None:
        vars(cls)["Filter"].row_type = cls


class CampaignInfo(Row, frozen=True, kw_only=True):
    """The campaign's singleton row, with id 1."""

    name: str
    uid: str
    seed: str
    """The secret seed of all automatic rolls."""
    simulated: bool = False

    class Filter(RowFilter["CampaignInfo"], frozen=True, kw_only=True):
        name: Match[str] = UNSET


class Team(Row, frozen=True, kw_only=True):
    id: TeamId = TeamId(0)
    name: str
    number: int
    colour: str
    retired: bool = False
    style: str = ""
    """The automatic play style of a referee-run team. Empty for a player's team."""
    is_ledger_public: bool = msgspec.field(default=False, name="books_public")

    class Filter(RowFilter["Team"], frozen=True, kw_only=True):
        name: Match[str] = UNSET
        retired: Match[bool] = UNSET


class Character(Row, frozen=True, kw_only=True):
    id: CharacterId = CharacterId(0)
    team_id: TeamId
    name: str
    dismissed: bool = False

    class Filter(RowFilter["Character"], frozen=True, kw_only=True):
        team_id: Match[TeamId] = UNSET
        dismissed: Match[bool] = UNSET


class Vehicle(Row, frozen=True, kw_only=True):
    id: VehicleId = VehicleId(0)
    team_id: TeamId
    name: str
    kind: VehicleKind = VehicleKind.CAR
    hc: int | None = None
    hc_fast: int | None = None
    """The handling class above 60 mph."""
    hc_off_road: int | None = None
    top_speed: float | None = None
    weight: float | None = None
    cost: int | None = None
    snow_tires: bool = False
    earth_station: bool = False
    tracked: bool = False
    """If true, damage is recorded in the ledger instead of on a paper record sheet."""
    design: Design = msgspec.field(default_factory=Design)
    stat_line: str = ""
    driver_id: CharacterId | None = None
    gunner_id: CharacterId | None = None
    sold: bool = False

    class Filter(RowFilter["Vehicle"], frozen=True, kw_only=True):
        team_id: Match[TeamId] = UNSET
        name: Match[str] = UNSET
        driver_id: Match[CharacterId | None] = UNSET
        gunner_id: Match[CharacterId | None] = UNSET
        sold: Match[bool] = UNSET


class Spare(Row, frozen=True, kw_only=True):
    """The definition of a named stock item. Its quantity is a ledger balance."""

    team_id: TeamId
    name: str
    part: Part
    hits: int = 0
    rigged: bool = False

    class Filter(RowFilter["Spare"], frozen=True, kw_only=True):
        team_id: Match[TeamId] = UNSET
        name: Match[str] = UNSET


class HouseRule(Row, frozen=True, kw_only=True):
    game: str
    path: str
    value: object

    class Filter(RowFilter["HouseRule"], frozen=True, kw_only=True):
        game: Match[str] = UNSET
        path: Match[str] = UNSET


class RandomTable(Row, frozen=True, kw_only=True):
    name: str
    content: DiceTable

    class Filter(RowFilter["RandomTable"], frozen=True, kw_only=True):
        name: Match[str] = UNSET


class AdHocRoll(Row, frozen=True, kw_only=True):
    """A roll outside the rules, on a random table or of arbitrary dice."""

    subject: str = msgspec.field(name="what")
    """The table's name, or the dice notation."""
    number: int
    """The 1-based count of rolls of subject, which is part of the roll's seed."""
    total: int
    outcome: str
    breakdown: str = msgspec.field(name="working")
    public: bool = False

    class Filter(RowFilter["AdHocRoll"], frozen=True, kw_only=True):
        subject: Match[str] = UNSET
        public: Match[bool] = UNSET


class RulesVersion(Row, frozen=True, kw_only=True):
    """A snapshot of a game's rule tables, including house rules, that stages refer to."""

    digest: str
    tables: bytes

    class Filter(RowFilter["RulesVersion"], frozen=True, kw_only=True):
        digest: Match[str] = UNSET


class DesignRevision(Row, frozen=True, kw_only=True):
    """A design as it was built or refitted. It never changes; a record sheet refers to its id."""

    rules_id: int
    """The version of the catalog that priced it."""
    content: VehicleDesign

    class Filter(RowFilter["DesignRevision"], frozen=True, kw_only=True):
        rules_id: Match[int] = UNSET


class SavedDesign(Row, frozen=True, kw_only=True):
    """An entry in the campaign's design library."""

    name: str
    content: VehicleDesign

    class Filter(RowFilter["SavedDesign"], frozen=True, kw_only=True):
        name: Match[str] = UNSET


class EventState(StrEnum):
    OPEN = "open"
    OVER = "over"
    """Finished, but not yet settled."""
    SETTLED = "settled"


class Event(Row, frozen=True, kw_only=True):
    id: EventId = EventId(0)
    game: str
    name: str
    terms: bytes
    state: EventState = EventState.OPEN

    class Filter(RowFilter["Event"], frozen=True, kw_only=True):
        game: Match[str] = UNSET
        name: Match[str] = UNSET
        state: Match[EventState] = UNSET


class EventDate(Row, frozen=True, kw_only=True):
    """The day on which an event was played. An event without this row has no date."""

    event_id: EventId
    day: datetime.date

    class Filter(RowFilter["EventDate"], frozen=True, kw_only=True):
        event_id: Match[EventId] = UNSET


class Entrant(Row, frozen=True, kw_only=True):
    id: EntrantId = EntrantId(0)
    event_id: EventId
    name: str
    team_id: TeamId | None = None
    vehicle_id: VehicleId | None = None
    character_id: CharacterId | None = None
    number: int = 0
    """The racing number of an entrant without a team. Others use the team's number."""
    withdrawn: bool = False
    tiebreak: int = 0
    position: int | None = None
    """The final position, which is set on settlement."""

    class Filter(RowFilter["Entrant"], frozen=True, kw_only=True):
        event_id: Match[EventId] = UNSET
        team_id: Match[TeamId | None] = UNSET
        vehicle_id: Match[VehicleId | None] = UNSET
        character_id: Match[CharacterId | None] = UNSET
        withdrawn: Match[bool] = UNSET
        position: Match[int | None] = UNSET


class CrewAssignment(Row, frozen=True, kw_only=True):
    """Links a character to an entrant that they raced as or in."""

    entrant_id: EntrantId
    character_id: CharacterId

    class Filter(RowFilter["CrewAssignment"], frozen=True, kw_only=True):
        entrant_id: Match[EntrantId] = UNSET
        character_id: Match[CharacterId] = UNSET


class Note(Row, frozen=True, kw_only=True):
    """A private note. If character_id is set, so is team_id."""

    text: str
    team_id: TeamId | None = None
    character_id: CharacterId | None = None
    event_id: EventId | None = None
    stage_number: int | None = None

    class Filter(RowFilter["Note"], frozen=True, kw_only=True):
        team_id: Match[TeamId | None] = UNSET
        character_id: Match[CharacterId | None] = UNSET
        event_id: Match[EventId | None] = UNSET
        stage_number: Match[int | None] = UNSET


class Stage(Row, frozen=True, kw_only=True):
    """One unit of play in any game: a stage, a round, a Segment."""

    id: StageId = StageId(0)
    event_id: EventId
    number: int
    rules_id: int
    stage_input: bytes = msgspec.field(name="opening")
    result: bytes | None = None
    """Set when the stage is closed."""
    published_result: bytes | None = None

    class Filter(RowFilter["Stage"], frozen=True, kw_only=True):
        event_id: Match[EventId] = UNSET
        number: Match[int] = UNSET
        result: Match[bytes | None] = UNSET


class AnswerSource(StrEnum):
    TYPED = "typed"
    ROLLED = "rolled"
    DERIVED = "derived"
    """Computed by the rules, and stored by RuleContext.freeze_value."""


class Answer(Row, frozen=True, kw_only=True):
    stage_id: StageId
    key: str
    value: Any
    source: AnswerSource = AnswerSource.TYPED
    public: bool = False
    rerolls: int = 0
    note: str = ""

    class Filter(RowFilter["Answer"], frozen=True, kw_only=True):
        stage_id: Match[StageId] = UNSET
        key: Match[str] = UNSET


class RefereeAction(Row, frozen=True, kw_only=True):
    """An input that no question requested. Actions are ordered by id."""

    event_id: EventId | None = None
    stage_id: StageId | None = None
    in_stage: bool = False
    """If true, the stage's rules receive it. Otherwise it follows the stage with stage_id."""
    kind: str
    detail: Any = msgspec.field(default_factory=dict)
    text: str = ""
    public: bool = False

    class Filter(RowFilter["RefereeAction"], frozen=True, kw_only=True):
        event_id: Match[EventId | None] = UNSET
        stage_id: Match[StageId | None] = UNSET
        in_stage: Match[bool] = UNSET
        kind: Match[str] = UNSET
        public: Match[bool] = UNSET


class Balance(Row, frozen=True, kw_only=True):
    """An account and its running totals. Exactly one owner id is set."""

    kind: str
    detail: str = ""
    team_id: TeamId | None = None
    character_id: CharacterId | None = None
    vehicle_id: VehicleId | None = None
    entrant_id: EntrantId | None = None
    total: int = 0
    published_total: int = 0

    class Filter(RowFilter["Balance"], frozen=True, kw_only=True):
        kind: Match[str] = UNSET
        team_id: Match[TeamId | None] = UNSET
        character_id: Match[CharacterId | None] = UNSET
        vehicle_id: Match[VehicleId | None] = UNSET
        entrant_id: Match[EntrantId | None] = UNSET
        published_total: Match[int] = UNSET


class LedgerLine(Row, frozen=True, kw_only=True):
    balance_id: int
    event_id: EventId | None = None
    stage_id: StageId | None = None
    action_id: int | None = msgspec.field(default=None, name="act_id")
    """None for a line that the stage's rules posted."""
    amount: int
    reason: Explanation
    public: bool = False
    is_irreversible: bool = msgspec.field(default=False, name="stands")

    class Filter(RowFilter["LedgerLine"], frozen=True, kw_only=True):
        balance_id: Match[int] = UNSET
        event_id: Match[EventId | None] = UNSET
        stage_id: Match[StageId | None] = UNSET
        action_id: Match[int | None] = UNSET
        public: Match[bool] = UNSET
        is_irreversible: Match[bool] = UNSET


class LogEntry(Row, frozen=True, kw_only=True):
    step: int
    """The id of the undo step that wrote this entry."""
    event_id: EventId | None = None
    stage_id: StageId | None = None
    text: str
    public: bool = False
    is_stage_message: bool = msgspec.field(default=False, name="story")
    """If true, the stage's rules emitted it, and sync_stage_messages maintains it."""
    headline: bool = False

    class Filter(RowFilter["LogEntry"], frozen=True, kw_only=True):
        event_id: Match[EventId | None] = UNSET
        stage_id: Match[StageId | None] = UNSET
        public: Match[bool] = UNSET
        is_stage_message: Match[bool] = UNSET
        headline: Match[bool] = UNSET


class UndoStep(Row, frozen=True, kw_only=True):
    label: str
    undone: bool = False
    changes: bytes
    """The compressed row images that undoing, or redoing, this step restores."""

    class Filter(RowFilter["UndoStep"], frozen=True, kw_only=True):
        undone: Match[bool] = UNSET
