"""Schemas of `paddock.toml` in `tables/death-rally`."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from rallymarshal.core.rule_tables import RuleTable
from rallymarshal.games.death_rally.rules.bounds import Modifier, PrestigePoints

Dollars = Annotated[int, Meta(ge=0, le=1_000_000_000)]
Percent = Annotated[int, Meta(ge=0, le=10_000)]
Count = Annotated[int, Meta(ge=1, le=1000)]
Difficulty = Literal["trivial", "easy", "medium", "hard", "very hard"]


class Clones(RuleTable, frozen=True):
    price: Dollars
    programming: Dollars


class Ransoms(RuleTable, frozen=True):
    per_prestige: Dollars
    body_percent: Percent
    clone_prestige: PrestigePoints


class Wounds(RuleTable, frozen=True):
    knocked_out: Count
    dead: Count
    skill_loss: Annotated[int, Meta(ge=0, le=100)] = 2


class WorkHours(RuleTable, frozen=True):
    racer: Annotated[int, Meta(ge=0, le=200)]
    support: Annotated[int, Meta(ge=0, le=200)]


class TireType(RuleTable, frozen=True):
    price: Dollars
    dp: Count


class TireOption(RuleTable, frozen=True):
    price_percent: Percent
    dp_percent: Percent = 0
    dp: Modifier = 0
    excludes: str = ""


class Tires(RuleTable, frozen=True):
    types: Annotated[dict[str, TireType], Meta(min_length=1)]
    options: dict[str, TireOption]


class Mechanic(RuleTable, frozen=True):
    attempt_minutes: Annotated[int, Meta(ge=5, le=1440)]
    fast_level: Modifier
    fast_minutes: Annotated[int, Meta(ge=5, le=1440)]
    max_workers_per_job: Count = msgspec.field(name="most_on_one_job")
    armor_per_success: Count
    targets: Annotated[tuple[dict[Difficulty, Modifier], ...], Meta(min_length=1)]
    tools: Annotated[dict[str, Modifier], Meta(min_length=1)]


class Jobs(RuleTable, frozen=True):
    """The difficulty of each job on a part category. None means that the job is impossible."""

    repair: Difficulty | None = None
    install: Difficulty | None = None
    salvage: Difficulty | None = None
    jury_rig: Difficulty | None = None


class RepairCosts(RuleTable, frozen=True):
    armor_point: Dollars
    special_armor_factor: Count
    first_hit_percent: Percent
    further_hit_percent: Percent
    own_work_saves_one_in: Count
    sale_percent: Percent
    metal_point: Dollars = 125


class PriceListEntry(RuleTable, frozen=True):
    category: str
    price: Dollars
    dp: Count | None = None
