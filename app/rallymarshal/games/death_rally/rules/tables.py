"""Schema of the rulebook in `tables/death-rally/`, and of its award, fight and money tables."""

from typing import Annotated, ClassVar

import msgspec
from msgspec import Meta

from rallymarshal.car_wars.damage.tables import Fire, Ram, Rollover
from rallymarshal.core.dice import DiceSum
from rallymarshal.core.rule_tables import Rulebook, RuleTable, validate_range_rows
from rallymarshal.games.death_rally.rules import paddock_tables
from rallymarshal.games.death_rally.rules.bounds import (
    Amount,
    Modifier,
    PositiveQuantity,
    PositiveSmallCount,
    PrestigePoints,
    Quantity,
    SmallCount,
)
from rallymarshal.games.death_rally.rules.encounter_tables import EncounterRow as EncounterRow
from rallymarshal.games.death_rally.rules.encounter_tables import EnemyGroup
from rallymarshal.games.death_rally.rules.event_tables import EventPlan, Jersey, SalvageStop
from rallymarshal.games.death_rally.rules.road_tables import (
    Climate,
    Handling,
    HazardRoll,
    HazardRow,
    Length,
    Night,
    Road,
    SnowTires,
    Timing,
)


class Skills(RuleTable, frozen=True):
    names: tuple[str, ...]
    levels: Annotated[tuple[PositiveQuantity, ...], Meta(min_length=1)]
    highest_mechanic: SmallCount


class Milestone(RuleTable, frozen=True):
    threshold: PrestigePoints = msgspec.field(name="at")
    prestige: PrestigePoints


class Deaths(RuleTable, frozen=True):
    heroic: PrestigePoints
    combat: PrestigePoints
    mundane: PrestigePoints
    coward: PrestigePoints

    def get_prestige(self, fate_value: str) -> int:
        """Return the prestige change for the stored value of a fatal `Fate`."""
        return {
            "heroic": self.heroic,
            "combat": self.combat,
            "mundane": self.mundane,
            "coward": self.coward,
        }[fate_value]


class Prestige(RuleTable, frozen=True):
    fight: PrestigePoints
    kill: PrestigePoints
    famous_victims: tuple[Milestone, ...]
    aces: tuple[Milestone, ...]
    hand_weapons: PrestigePoints
    wrecked: PrestigePoints
    wrecked_injured: PrestigePoints
    abandoned: PrestigePoints
    got_away: PrestigePoints
    deaths: Deaths
    max_votes: SmallCount = msgspec.field(name="most_votes")
    event_win: PrestigePoints


class SkillPoints(RuleTable, frozen=True):
    driving: Quantity
    driving_kill: Quantity
    gunnery: Quantity
    gunnery_kill: Quantity
    paramedic: Quantity
    on_foot_kill: Quantity = 5
    on_foot_pedestrian: Quantity = 1


class Leader(RuleTable, frozen=True):
    prestige: PrestigePoints
    skill: Quantity


class FightRules(RuleTable, frozen=True):
    start_gap: PositiveQuantity
    escape_gap: PositiveQuantity
    straights_first: SmallCount
    curve_on: PositiveQuantity


class DiceFight(RuleTable, frozen=True):
    yields_at: PositiveQuantity
    wrecked_at: PositiveQuantity
    dies_on: Quantity


class EncounterCheck(RuleTable, frozen=True):
    target: Modifier
    prestige_per_point: PositiveQuantity
    leader: Modifier


class TeamRules(RuleTable, frozen=True):
    characters: PositiveSmallCount
    cars: PositiveSmallCount
    creation_points: PositiveQuantity
    max_points_per_skill: PositiveQuantity = msgspec.field(name="most_in_one_skill")


class Prizes(RuleTable, frozen=True):
    purse_per_stage: Amount
    shares: tuple[SmallCount, ...]

    def __post_init__(self) -> None:
        if sum(self.shares) > 100:
            raise ValueError(f"the shares add up to {sum(self.shares)}% of the purse")


class Sponsorship(RuleTable, frozen=True):
    per_prestige: Amount


class Loan(RuleTable, frozen=True):
    amount: Amount
    instalment: Amount


class Style(RuleTable, frozen=True):
    """Driving and spending parameters for a referee-run team."""

    min_risk: Annotated[int, Meta(ge=-50, le=50)] = msgspec.field(name="least_risk")
    max_risk: Annotated[int, Meta(ge=-50, le=50)] = msgspec.field(name="most_risk")
    chase: Annotated[int, Meta(ge=0, le=50)]
    reserve: Amount
    clones_each: Annotated[int, Meta(ge=0, le=10)]
    repairs: bool

    def __post_init__(self) -> None:
        if self.min_risk > self.max_risk:
            raise ValueError(f"least_risk {self.min_risk} exceeds most_risk {self.max_risk}")


class Styles(RuleTable, frozen=True):
    cautious: Style
    balanced: Style
    reckless: Style

    def get_style(self, name: str) -> Style:
        """Return the style called `name`. The default, used for player teams, is balanced."""
        return {"cautious": self.cautious, "reckless": self.reckless}.get(name, self.balanced)


class Switches(RuleTable, frozen=True):
    encounters: bool
    non_finisher_never_faster: bool
    base_skill_counts: bool
    delay_in_projection: bool
    merge_meetings: bool
    team_mates_fight: bool
    sponsorship_on_gain: bool
    event_win_prestige: bool
    long_short_stages: bool
    challenge_pays_once: bool
    jersey_for_stage_winner: bool


class Rules(Rulebook, frozen=True, kw_only=True):
    game: ClassVar[str] = "death-rally"
    retired_tables: ClassVar[tuple[str, ...]] = ("models",)

    length: Length
    roads: tuple[Road, ...]
    climates: dict[str, Climate]
    night: Night
    snow_tires: SnowTires
    hazards: tuple[HazardRow, ...]
    ram: Ram
    rollover: Rollover
    fire: Fire
    hazard_roll: HazardRoll
    handling: Handling
    timing: Timing
    skills: Skills
    prestige: Prestige
    skill_points: SkillPoints
    leader: Leader
    fight: FightRules
    dice_fight: DiceFight
    encounter_check: EncounterCheck
    encounter_dice: str
    encounters: tuple[EncounterRow, ...]
    enemies: dict[str, EnemyGroup]
    team: TeamRules
    prizes: Prizes
    sponsorship: Sponsorship
    loan: Loan
    clones: paddock_tables.Clones
    ransoms: paddock_tables.Ransoms
    wounds: paddock_tables.Wounds
    work_hours: paddock_tables.WorkHours
    tires: paddock_tables.Tires
    mechanic: paddock_tables.Mechanic
    jobs: dict[str, paddock_tables.Jobs]
    repair_costs: paddock_tables.RepairCosts
    price_list: dict[str, paddock_tables.PriceListEntry]
    styles: Styles
    switches: Switches
    jersey: Jersey
    salvage_stop: SalvageStop
    events: dict[str, EventPlan]

    def __post_init__(self) -> None:
        validate_range_rows(self.roads, "the roads")
        validate_range_rows(self.hazards, "the hazards")
        validate_range_rows(self.encounters, "the encounters")
        validate_range_rows(self.ram.slow, "slow rams")
        validate_range_rows(self.ram.weights, "the weights")
        validate_range_rows(self.rollover.phases, "the phases")
        DiceSum.from_notation(self.encounter_dice)
        for name, climate in self.climates.items():
            validate_range_rows(climate.weather, f"{name} weather")
        for event in self.events.values():
            for stage in event.stages:
                if stage.climate not in self.climates:
                    raise ValueError(f"{event.name} needs a climate called “{stage.climate}”")
