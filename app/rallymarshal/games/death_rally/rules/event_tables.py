"""Schema of `events.toml`: each rally's stages and special terms."""

from typing import Annotated

import msgspec
from msgspec import Meta

from rallymarshal.core.rule_tables import RuleTable
from rallymarshal.games.death_rally.rules.bounds import Modifier, PrestigePoints
from rallymarshal.games.death_rally.rules.encounter_tables import EncounterRow as EncounterRow

MAX_STAGES = 200


class StagePlan(RuleTable, frozen=True):
    """The conditions that an event fixes for one stage. Unset conditions are rolled."""

    name: str = ""
    miles: Annotated[float, Meta(gt=0, le=10_000)] | None = None
    short: bool = False
    road: str | None = None
    road_modifier: Modifier = 0
    climate: str = "temperate"
    weather: str | None = None
    weather_modifier: Modifier = 0
    night: bool = False
    reminder: str = ""


class EntryLimit(RuleTable, frozen=True):
    """The maximum vehicle counts for one team. A trike counts as a cycle."""

    cars: Annotated[int, Meta(ge=0, le=100)] = 0
    cycles: Annotated[int, Meta(ge=0, le=100)] = 0


class Jersey(RuleTable, frozen=True):
    prestige: PrestigePoints
    item: str


class SalvageStop(RuleTable, frozen=True):
    min_minutes: Annotated[int, Meta(ge=1, le=1440)] = msgspec.field(name="least_minutes")


class EventPlan(RuleTable, frozen=True):
    name: str
    stages: Annotated[tuple[StagePlan, ...], Meta(min_length=1, max_length=MAX_STAGES)]
    terms: str = ""
    can_be_longer: bool = False
    entries: tuple[EntryLimit, ...] = ()
    """A team must satisfy one of these limits. If empty, `Rules.team.cars` applies."""
    open_entry: bool = False
    gifts: tuple[str, ...] = ()
    free_clones: Annotated[int, Meta(ge=0, le=100)] = 0
    salvage: bool = False
    jersey: bool = False
    european: bool = True
    offers: str = ""
    """The name of an encounter that the referee may trigger at any time."""
    reminder: str = ""
