"""Schema of the encounter table. A row requires only a name."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from rallymarshal.core.dice import Dice
from rallymarshal.core.rule_tables import RangeRow, RuleTable

MAX_CASH = 1_000_000_000
MAX_POINTS = 1000


class Effect(RuleTable, frozen=True, omit_defaults=True):
    amount: Annotated[int, Meta(ge=-MAX_CASH, le=MAX_CASH)]
    gives: Literal["prestige", "skill", "cash"] = "prestige"
    to: Literal["driver", "crew", "team"] = "crew"
    """Ignored for cash, which is always posted to the team's account."""
    skill: str = ""
    """Empty selects the vehicle's driving skill."""
    tally: str = ""
    """The label of a count that the referee enters per racer. It multiplies `amount`."""
    max_count: Annotated[int, Meta(ge=1, le=MAX_POINTS)] = msgspec.field(default=1, name="most")
    """The limit on the sum of all racers' counts. At 1, each racer gets a yes/no question."""
    gunner_presumed: bool = False
    times: Literal["once", "rally_gain", "stage_gainers"] = "once"
    """Multiplier for cash: per prestige point gained, or per character who gains prestige."""

    def __post_init__(self) -> None:
        if self.gives != "cash" and abs(self.amount) > MAX_POINTS:
            raise ValueError(f"an effect gives at most {MAX_POINTS:,} points, not {self.amount:,}")


class Ending(RuleTable, frozen=True, omit_defaults=True):
    """One possible outcome of an encounter."""

    name: str
    key: Annotated[str, Meta(max_length=1)] = ""
    effects: tuple[Effect, ...] = ()
    stops: bool = False
    """If true, the car is a non-finisher."""
    captures: bool = False
    kills: bool = False
    when_wrecked: bool = False
    """If true, this is the default ending when the fight wrecks the car."""


class Kit(RuleTable, frozen=True):
    name: str
    dice: str

    def __post_init__(self) -> None:
        Dice.from_notation(self.dice)


class Approach(RuleTable, frozen=True, omit_defaults=True):
    """The enemies' start: behind the encountering car, or ahead of the leading car."""

    inches: Annotated[int, Meta(ge=0, le=1000)]
    ahead: bool = False
    mph: Annotated[int, Meta(ge=0, le=1000)] = 0
    """The enemies' oncoming speed if `ahead`; otherwise their speed above the car's."""


class EnemyGroup(RuleTable, frozen=True, kw_only=True, omit_defaults=True):
    """An encounter's enemies: `count` vehicles, or `count` people on foot."""

    name: Annotated[str, Meta(min_length=1, max_length=40)]
    """Of one enemy, such as `Bandit`."""
    count: Annotated[int, Meta(ge=0, le=30)]
    vehicle: Literal["car", "cycle", "trike"] | None = None
    """None for people on foot."""
    budget: Annotated[int, Meta(ge=0, le=MAX_CASH)] = 0
    is_budget_shared: bool = False
    required_parts: tuple[str, ...] = ()
    crew: Annotated[int, Meta(ge=1, le=10)] = 1
    fills_with_passengers: bool = False
    skills: dict[str, Annotated[int, Meta(ge=0, le=20)]] = {}
    """Levels by skill. 0 is base level."""
    gear: dict[str, Annotated[int, Meta(ge=0, le=100)]] = {}
    """What each person has: counts by accessory id."""
    kit: dict[str, str] = {}
    """Accessory ids by the name of a kit roll, whose items are dealt out in turn."""
    tripods: tuple[str, ...] = ()
    """Weapon ids."""
    flanks_road: bool = False
    """If true, they start beside the road, half on each side."""
    barrier_kit: str = ""
    """The name of the kit roll that counts the barriers."""
    roadside: Literal["open", "debris", "wall"] = "open"
    wall_dp: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    """None for a wall that can't break."""
    target_modifier: Annotated[int, Meta(ge=-20, le=20)] = 0
    """Added to every roll to hit them."""
    tactic: Literal[
        "balanced", "bandits", "local ace", "barricade", "punks", "terrorists", "flee"
    ] = "balanced"

    def __post_init__(self) -> None:
        if self.vehicle and not self.budget:
            raise ValueError(f"{self.name} has a vehicle, so its budget must be above 0")
        if len(self.tripods) > (0 if self.vehicle else self.count) and self.count:
            raise ValueError(f"{self.name} has more tripods than people on foot")


class EncounterRow(RangeRow, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    text: str = ""
    fight: bool = False
    on_foot: bool = False
    secret: bool = False
    approach: Approach | None = None
    kit: tuple[Kit, ...] = ()
    blast: str = ""
    """Dice notation for underbody damage, applied when the car's fight begins or the stage ends."""
    effects: tuple[Effect, ...] = ()
    endings: tuple[Ending, ...] = ()
    enemies: str = ""
    """A key of the `enemies` table. If empty, `name` is the key."""

    def __post_init__(self) -> None:
        if self.blast:
            Dice.from_notation(self.blast)
        if self.secret and (self.fight or self.endings):
            raise ValueError(f"{self.name} has a fight or endings, so it can't be secret")
