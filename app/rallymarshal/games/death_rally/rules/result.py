"""Stage result types. Each step of the stage populates more fields."""

from enum import StrEnum

import msgspec
from msgspec import Struct

from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.ledger import Account
from rallymarshal.core.rule_context import Audience
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.encounter_tables import Effect, EncounterRow, Ending
from rallymarshal.games.death_rally.rules.road_tables import HazardRow, Road, Weather


class Step(StrEnum):
    CONDITIONS = "conditions"
    SPEEDS = "speeds"
    HAZARDS = "hazards"
    ENCOUNTERS = "encounters"
    FIGHTS = "fights"
    CLOSE = "close"


class NonFinishReason(StrEnum):
    """The fixed values of `StageResult.unfinished`, which are stored as text."""

    NO_START = "did not start"
    IMMOBILIZED = "immobilized"
    NO_CREW = "no crew left"
    WRECKED = "wrecked"
    SURRENDERED = "surrendered"
    WITHDRAWN = "withdrawn"


class Conditions(Struct, frozen=True):
    miles: float
    road: Road
    climate: str
    weather: Weather
    night: bool
    dh: Explanation
    european: bool = True
    notes: tuple[str, ...] = ()
    """Reminders from the event plan."""

    @property
    def d(self) -> int:
        return self.road.d + self.weather.d


class Hit(Struct, frozen=True):
    """The damage to one part from one cause."""

    key: str
    part: str
    absorbed: int = msgspec.field(name="taken")
    remaining_dp: int | None = msgspec.field(name="left")
    """None if the part's DP isn't known."""
    penetrating: int = msgspec.field(name="through")
    explanation: Explanation = msgspec.field(name="reason")


class Damage(Struct, frozen=True, omit_defaults=True):
    hits: tuple[Hit, ...] = ()
    notes: tuple[str, ...] = ()
    tire_lost: bool = False
    stop_reason: str = msgspec.field(default="", name="stopped")
    """Why the car is undrivable after its hazard under Car Wars rules. Empty if it is drivable."""
    done: bool = True
    crashed: bool = False
    """If true, the frozen impact requires the drivable question, whatever the current total."""
    killed: tuple[CharacterId, ...] = ()
    suit_hits: dict[CharacterId, int] = {}
    """The DP that each character's body armor lost."""


class Hazard(Struct, frozen=True):
    roll: int
    total: int
    breakdown: Explanation = msgspec.field(name="working")
    row: HazardRow
    drivable: bool | None
    """None until the referee answers."""
    delay: int
    damage: Damage | None = None
    """None for an untracked car, and in the public view."""


class Encounter(Struct, frozen=True, omit_defaults=True):
    row: EncounterRow
    revealed: bool
    kit: dict[str, int] = {}
    start: str = ""
    """The enemies' distance and speed."""
    fight: str | None = None
    ending: Ending | None = None
    tallies: dict[str, dict[CharacterId, int]] = {}
    """Counts by tally label, then by character id."""
    blast: int | None = None
    """The mine's damage total. None until it detonates."""
    damage: Damage | None = None
    """The mine's hits. None for an untracked car."""

    @property
    def effects(self) -> tuple[Effect, ...]:
        return self.row.effects + (self.ending.effects if self.ending else ())

    @property
    def audience(self) -> Audience:
        return Audience.PLAYERS if self.revealed else Audience.REFEREE


class Pass(Struct, frozen=True):
    """A meeting of two cars on the road."""

    ahead: int
    behind: int
    fraction: float
    """The position along the stage, from 0 to 1."""
    is_tied: bool = msgspec.field(default=False, name="level")


class Fight(Struct, frozen=True):
    id: str
    cars: tuple[int, ...]
    """In line-up order, leader first."""
    peaceful: bool = False


class KillMethod(StrEnum):
    VEHICLE = "vehicle"
    HAND_WEAPON = "hand weapon"
    """Used from a vehicle."""
    ON_FOOT = "on foot"
    RAM = "ram"


class Kill(Struct, frozen=True):
    victim: int | None = None
    """None for one of an encounter's vehicles."""
    shooter_id: CharacterId | None = msgspec.field(default=None, name="by")
    """The character who fired. None for the car's default gunner."""
    method: KillMethod = KillMethod.VEHICLE


class Escape(StrEnum):
    NO = "no"
    ARMED = "armed"
    UNARMED = "unarmed"


class Fate(StrEnum):
    UNHURT = "unhurt"
    INJURED = "injured"
    HEROIC = "heroic"
    COMBAT = "combat"
    MUNDANE = "mundane"
    COWARD = "coward"

    @property
    def is_fatal(self) -> bool:
        return self not in (Fate.UNHURT, Fate.INJURED)


class Feats(Struct, frozen=True, omit_defaults=True):
    """One character's actions in a fight that earn awards."""

    armed: bool | None = None
    """Whether they controlled a vehicle weapon. None means true for the gunner or a lone driver."""
    hand_weapons: bool = False
    first_aid: int = 0
    votes: int = 0
    pedestrian_count: int = 0
    """The enemies on foot that they knocked out or killed while on foot themselves."""


class Outcome(Struct, frozen=True, omit_defaults=True):
    """The result of a fight for one car."""

    wrecked: bool = False
    abandoned: bool = False
    got_away: Escape = Escape.NO
    yields_to: int | None = None
    kills: tuple[Kill, ...] = ()
    feats: dict[CharacterId, Feats] = {}
    has_no_killer: bool = False
    """If true, the referee confirmed that no other car has the kill of this wreck."""
    surrendered: bool = False
    """If true, wrecked is too: a surrendered vehicle is a kill, whatever its damage."""


class FightState(Struct, frozen=True):
    fight: Fight
    outcomes: dict[int, Outcome] = {}
    encounters: tuple[int, ...] = ()
    """The cars whose encounters are part of this fight."""
    road: tuple[bool, ...] = ()
    """The road sections rolled so far: true for a curve, false for a straight."""
    restarts: int = 0
    done: bool = False
    lapsed: bool = False
    """If true, earlier fights left no opponents, and the fight counts as peaceful."""

    @property
    def is_encounter_alone(self) -> bool:
        return self.fight.id == answer_keys.get_solo_fight_id(self.fight.cars[0])


class Award(Struct, frozen=True, omit_defaults=True):
    key: str
    account: Account
    amount: int
    explanation: Explanation = msgspec.field(name="reason")
    encounter: int | None = None
    """The car whose encounter gives the award."""
    secret: bool = False
    is_immediate: bool = msgspec.field(default=False, name="at_once")


class StageResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Mappings are keyed by entrant id, except `fates` and `people` (character id)."""

    number: int
    stage_count: int
    name: str
    step: Step = Step.CONDITIONS
    closed: bool = False
    completed: int
    """The number of stages that count toward the prize purse, including this one once closed."""
    starts: dict[int, int]
    """Total times before this stage, in start order."""
    crews: dict[int, tuple[CharacterId, ...]]
    people: dict[CharacterId, str]
    last_speeds: dict[int, float] = {}
    conditions: Conditions | None = None
    """None until announced."""
    revealed: bool = False
    speeds: dict[int, float] = {}
    """The speeds of the cars that start. Empty until revealed."""
    etas: dict[int, int] = {}
    non_finisher: Explanation | None = None
    off_road_hcs: dict[int, int] = {}
    modifiers: dict[int, Explanation] = {}
    hazards: dict[int, Hazard] = {}
    checks: dict[int, Explanation] = {}
    encounters: dict[int, Encounter] = {}
    projected: dict[int, int] = {}
    """The totals used to plan the fights, for the cars still running."""
    passes: tuple[Pass, ...] = ()
    fights: tuple[FightState, ...] = ()
    fates: dict[CharacterId, Fate] = {}
    times: dict[int, Explanation] = {}
    unfinished: dict[int, str] = {}
    """The reason for each non-finisher: a `NonFinishReason` value, or an encounter's ending."""
    totals: dict[int, int] = {}
    positions: dict[int, int] = {}
    awards: tuple[Award, ...] = ()
    """Awards to characters."""
    payments: tuple[Award, ...] = ()
    """Awards to teams."""
    salvage: dict[int, int] = {}
    """Minutes spent at a wreck."""
    jersey: tuple[int, ...] = ()
    """The cars whose drivers take the Yellow Jersey."""
    fight_damage: dict[int, tuple[Damage, ...]] = {}
    """From each tracked fight, in order of play. Empty in the public view."""
    fight_wounded: tuple[CharacterId, ...] = ()
    """The characters whose wounds a tracked fight has posted. Empty in the public view."""

    def list_hits(self, car: int) -> tuple[Hit, ...]:
        return tuple(hit for damage in self.list_damage(car) for hit in damage.hits)

    def list_damage(self, car: int) -> list[Damage]:
        causes = self.hazards.get(car), self.encounters.get(car)
        damage = [cause.damage for cause in causes if cause and cause.damage]
        return [*damage, *self.fight_damage.get(car, ())]

    def describe_blast_time(self, car: int) -> str:
        has_fight = any(car in card.outcomes for card in self.fights)
        return "as its fight begins" if has_fight else "at the end of the stage"

    @property
    def is_void(self) -> bool:
        return self.revealed and not self.speeds
