"""Stage setup types, and the referee actions that a stage accepts."""

from msgspec import Struct

from rallymarshal.car_wars.vehicles import Design, VehicleKind
from rallymarshal.core.explanations import Term
from rallymarshal.core.game import StageInput
from rallymarshal.core.ids import CharacterId, TeamId, VehicleId
from rallymarshal.games.death_rally.rules.event_tables import EventPlan, StagePlan
from rallymarshal.games.death_rally.rules.tables import Rules
lazy from rallymarshal.games.death_rally.rules.result import StageResult


class Suit(Struct, frozen=True, omit_defaults=True):
    """The body armor that a character wears."""

    dp: int
    """The remaining DP."""
    is_improved: bool = False
    is_impact_armor: bool = False


class Car(Struct, frozen=True, omit_defaults=True):
    """Any vehicle, with its crew, as entered for one stage."""

    id: int
    """The entrant id."""
    vehicle: VehicleId
    team: TeamId
    hc: int
    kind: VehicleKind = VehicleKind.CAR
    hc_fast: int | None = None
    hc_off_road: int | None = None
    top_speed: float | None = None
    snow_tires: bool = False
    earth_station: bool = False
    driver: CharacterId | None = None
    gunner: CharacterId | None = None
    weight: float | None = None
    design: Design | None = None
    """None unless its damage is tracked."""
    dropped_weapons: tuple[str, ...] = ()
    gas_engine: bool = False
    style: str = ""
    """The team's style. Empty unless the referee runs the team."""
    is_reversed: bool = False
    is_disabled: bool = False
    """Whether it has lost its power plant, or too many wheels to start. Private."""
    penalties: tuple[Term, ...] = ()
    """Hazard roll modifiers for destroyed tires and a wounded driver. Private."""
    wounded: tuple[CharacterId, ...] = ()
    """Private."""
    suits: dict[CharacterId, Suit] = {}
    """Private."""

    @property
    def crew(self) -> tuple[CharacterId, ...]:
        return tuple(
            character_id for character_id in (self.driver, self.gunner) if character_id is not None
        )


class Person(Struct, frozen=True, array_like=True):
    name: str
    team: TeamId


class Setup(Struct, frozen=True):
    stage_count: int
    plan: StagePlan
    cars: dict[int, Car]
    """By entrant id, in entry order. Withdrawn cars are excluded."""
    people: dict[CharacterId, Person]
    """Every living member of the teams that race."""
    event: EventPlan = EventPlan("", (StagePlan(),))
    """The event's terms. `event.stages` has only this stage, since later ones are secret."""
    other_prestige: dict[TeamId, dict[CharacterId, int]] = {}
    """Prestige not won in this rally, by team and character, including the dead."""
    prestige_adjustments: dict[CharacterId, int] = {}
    """Prestige that was posted outside the stage since its speeds were revealed."""
    is_legacy: bool = True
    """True if file format 1 stored it. Such a stage replays with the damage rules it was played
    by: metal armor acts as plastic, and nothing behind the armor is damaged, except by fire."""


class TimeAdjustment(Struct, frozen=True, tag="TimeAdjustment"):
    car: int
    tenths: int
    reason: str


class Withdrawal(Struct, frozen=True, tag="Withdrawal"):
    car: int


type RallyAction = TimeAdjustment | Withdrawal
type RallyStageInput = StageInput[Rules, Setup, StageResult]
