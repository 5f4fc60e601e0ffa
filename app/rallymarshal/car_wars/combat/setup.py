"""The static input of a fight. Distances are in inches, and speeds in mph.

A position is the centre's distance along the road, rising in the direction of the race. An offset
is its distance to the right of the middle lane's centre, looking in that direction.
"""

from typing import Literal

from msgspec import Struct

from rallymarshal.car_wars.combat.enums import Posture, Roadside, Role
from rallymarshal.car_wars.vehicles import Design, Effect, VehicleKind

type Direction = Literal[1, -1]
"""1 is with the race, and -1 oncoming."""


class Conditions(Struct, frozen=True, omit_defaults=True):
    features: tuple[str, ...] = ()
    """Keys of `handling.surfaces`, `shooting.visibility` and `shooting.bad_surfaces`, such as
    `night`, `gravel` and `bad_road`. A rally gives its weather in the next two fields instead."""
    weather_difficulty: int = 0
    visibility: int = 0
    """The to-hit modifier of the weather, without that of night."""
    lanes: int = 3
    is_off_road: bool = False
    has_debris: bool = False
    has_curves: bool = True
    roadside: Roadside = Roadside.OPEN
    wall_dp: int | None = None
    """Of a roadside wall. None for one that can't break."""
    is_arena: bool = False
    """If true, the road model proposes no curves, contacts or getaway, and checks no arcs."""


class PersonSetup(Struct, frozen=True, omit_defaults=True):
    """A skill is 0 at base level, and None if untrained."""

    name: str
    """Unique in the fight, and different from every part name. It keys the person's wounds."""
    role: Role = Role.DRIVER
    seat: str = ""
    """The name of the sheet's entry that the person fills. Empty takes the first for the role."""
    character_id: int | None = None
    driving: int | None = 0
    """Driver or Cyclist, whichever the vehicle needs."""
    gunner: int | None = 0
    handgunner: int | None = None
    paramedic: int | None = None
    running: int = 0
    dp: int = 3
    armor_dp: int = 0
    gear: tuple[Effect, ...] = ()
    """The type of body armor, a fireproof suit, light intensifiers, a portable extinguisher."""
    hand_weapons: tuple[str, ...] = ()
    """Keys of `hand_weapons` in the rules, repeated for each one carried."""
    reloads: tuple[str, ...] = ()
    """The same keys, once for each spare load."""
    grenades: tuple[str, ...] = ()
    """Keys of `grenades` in the rules, repeated for each one carried."""
    has_power_pack: bool = False
    shots_fired: dict[str, int] = {}
    """Ammunition already spent, by hand weapon id."""

    @property
    def armor_name(self) -> str:
        """The key of the body armor's losses."""
        return f"{self.name}'s body armor"

    @property
    def has_heavy_armor(self) -> bool:
        return Effect.IMPROVED_BODY_ARMOR in self.gear or Effect.IMPACT_ARMOR in self.gear


class CombatantSetup(Struct, frozen=True, omit_defaults=True):
    """A vehicle with its crew, or one person on foot."""

    id: int
    """The number on the screen. It never changes."""
    name: str
    side: str
    """Combatants with the same side are allies."""
    kind: VehicleKind | None = VehicleKind.CAR
    """None for a person on foot, whose sheet may hold tripod weapons."""
    sheet: Design = Design()
    crew: tuple[PersonSetup, ...] = ()
    weight: float | None = None
    hc: int | None = None
    hc_fast: int | None = None
    hc_off_road: int | None = None
    top_speed: float | None = None
    speed: float = 0
    position: float | None = None
    """None joins the line-up, whose front vehicle is at 0."""
    start_rank: int = 0
    """The order of the line-up, lowest in front. Equal ranks go by their reflex rolls."""
    offset: float = 0
    direction: Direction = 1
    posture: Posture = Posture.STANDING
    cover_modifier: int = 0
    """Added to every roll to hit this combatant."""
    weather_relief: int = 0
    """What snow tires subtract from the weather's D."""
    losses: dict[str, int] = {}
    """Earlier damage, by the names that `damage.layout.Layout.max_dp` uses."""
    shots_fired: dict[str, int] = {}
    """Ammunition already spent, by part name."""
    lost_wheels: tuple[str, ...] = ()
    lost_accessories: tuple[str, ...] = ()
    tactic: str = ""
    """The key of `tactics` in the rules that plays it automatically. Empty is played by hand."""
    entrant_id: int | None = None
    """Of a rally car that joins a fight in progress. The engine doesn't read it."""


class FightSetup(Struct, frozen=True, omit_defaults=True):
    combatants: tuple[CombatantSetup, ...]
    conditions: Conditions = Conditions()
    obstacles: tuple[tuple[float, float], ...] = ()
    """The position and offset of each obstacle counter that is on the road at the start."""
