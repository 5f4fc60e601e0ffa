"""The checkpoint of a fight: all that one turn passes to the next. It holds no history.

A field named `*_until` is the last turn of an effect, unless it says otherwise. What lasts for
only a turn or a phase is in `combatant.TurnData` and `combatant.PhaseData`, and is never stored.
"""

import msgspec
from msgspec import Struct

from rallymarshal.car_wars.combat.enums import (
    CounterKind,
    CrashResult,
    Equipment,
    Motion,
    Outcome,
    Posture,
    Presence,
    Role,
    TargetPart,
)
from rallymarshal.car_wars.combat.setup import CombatantSetup, Conditions, Direction
from rallymarshal.car_wars.vehicles import WeaponStats

PHASE_COUNT = 5


class Attacker(Struct, frozen=True, array_like=True):
    combatant: int
    person: str = ""
    """Empty if nobody aimed the attack."""
    is_hand_weapon: bool = False
    is_collision: bool = False


class FirePoints(Struct, frozen=True, array_like=True):
    points: int
    last_turn: int


class SustainedFire(Struct, frozen=True, array_like=True):
    target: int
    last_turn: int
    turn_count: int


class LastShot(Struct, frozen=True, array_like=True):
    weapon: str
    target: int
    part: TargetPart | None = None


class PersonState(Struct, omit_defaults=True):
    role: Role = Role.DRIVER
    shots_fired: dict[str, int] = {}
    """By hand weapon id."""
    reloads_used: dict[str, int] = {}
    grenades_used: dict[str, int] = {}
    reflex_roll: int | None = None
    """With its modifiers. None until the person first drives."""
    busy_until: int = 0
    stunned_until: int = 0
    """A value of FightState.clock."""
    blinded_until: int = 0
    gassed_until: int = 0
    gas_modifier: int = 0
    has_gas_mask: bool = False
    crawling_until: int = 0
    fire_turns: int = 0
    """The turns of fire that a fireproof suit has resisted."""
    dying_since: int = 0
    """The turn of reaching exactly 0 DP, while a paramedic may still try."""
    is_saved: bool = False
    attacker: Attacker | None = None
    """Who knocked out or killed this person."""
    save_count: int = 0
    has_fired_vehicle_weapon: bool = False
    has_used_hand_weapon: bool = False
    has_attacked_on_foot: bool = False


class CombatantState(Struct, omit_defaults=True):
    crew: dict[str, PersonState] = {}
    """Those aboard now, by name."""
    presence: Presence = Presence.ACTIVE
    has_surrendered: bool = False
    """Unlike presence, it stays set after a restart or a Leave action."""
    position: float = 0
    offset: float = 0
    direction: Direction = 1
    """Of travel. A reversing vehicle faces the other way."""
    speed: float = 0
    is_reversing: bool = False
    handling: int = 0
    """The handling status."""
    reflex_roll: int | None = None
    reflex_bonus: int = 0
    tie_rank: int = 0
    """The result of the roll-off between equal reflex rolls: 1 is first, and 0 not rolled."""
    hc_loss: int = 0
    hc_adjustment: int = 0
    substitute: str = ""
    """The person who stands in for the driver."""
    motion: Motion = Motion.NORMAL
    quarter_turns: int = 0
    """Of a spin or a roll, modulo 4. After a roll, 0 is upright."""
    crash: CrashResult | None = None
    """The result from crash table 1 that opens the next move."""
    is_flipping: bool = False
    fishtail: int = 0
    """The squares that the tail swings on the next move. Positive is right."""
    controlled_skid: int = 0
    is_curve_pending: bool = False
    airborne_distance: float = 0
    landing_difficulty: int = 0
    contact: int | None = None
    """The combatant that this one last struck and still touches."""
    rest_turns: int = 0
    """The whole turns at rest since it last moved."""
    parked_until: int = 0
    posture: Posture = Posture.STANDING
    sprint_turns: int = 0
    losses: dict[str, int] = {}
    """Of parts and people, including those before the fight."""
    unplaced_damage: int = 0
    unplaced_collision_damage: int = 0
    """The damage from collisions and rolls that was added to unplaced_damage."""
    lost_wheels: list[str] = []
    lost_accessories: list[str] = []
    face_damage: dict[str, int] = {}
    """To a metal face that carries a spoiler or airdam."""
    shots_fired: dict[str, int] = {}
    lowered_equipment: list[Equipment] = []
    """A lowered turret is retracted, and lowered guards cover their tires."""
    automatic: list[str] = []
    sustained: dict[str, SustainedFire] = {}
    last_shot: LastShot | None = None
    painted_until: int = 0
    fire_points: list[FirePoints] = []
    is_burning: bool = False
    is_wrecked: bool = False
    """It exploded, or came out of a roll undrivable."""
    has_exploded: bool = False
    is_killed: bool = False
    was_abandoned_intact: bool = False
    attacker: Attacker | None = None
    """The last enemy to damage it before it was killed."""
    tactic: str = ""
    idle_turns: int = 0
    """The turns since its last attack in which the chase came no nearer to a result."""


class RoadCounter(Struct, omit_defaults=True):
    id: str
    """Made of the turn, phase, combatant and cause, so that a correction doesn't change it."""
    kind: CounterKind
    position: float
    offset: float = 0
    created_at: int = 0
    """A value of FightState.clock."""
    last_turn: int | None = None
    attacker: Attacker | None = None
    stats: WeaponStats | None = None


class LiveGrenade(Struct, omit_defaults=True):
    id: str
    type_id: str
    attacker: Attacker
    position: float
    offset: float
    direction: Direction
    needed: int
    lands_at: int
    """A value of FightState.clock."""
    explodes_in_turn: int | None
    """None for an impact fuse."""
    is_point_blank: bool = False
    can_fumble: bool = False
    has_landed: bool = False
    inside: int | None = None
    """The vehicle in which it was dropped."""


class FightState(Struct, omit_defaults=True):
    turn: int = 1
    phase: int = 1
    combatants: dict[int, CombatantState] = {}
    joined: list[CombatantSetup] = []
    """The combatants that FightSetup lacks: late arrivals, and people who dismounted."""
    conditions: Conditions | None = None
    """Replaces the setup's."""
    counters: list[RoadCounter] = []
    grenades: list[LiveGrenade] = []
    last_section: int | None = None
    """The index of the furthest road section that has been laid."""
    curves: list[int] = []
    """The indexes of the curved sections that someone may still enter."""
    restart_count: int = 0
    getaways: dict[int, bool] = {}
    """By combatant that has got away, whether its weapons could fire in any of its getaways."""
    outcome: Outcome | None = None
    escaped: int | None = None
    """The combatant that got away."""

    @property
    def clock(self) -> int:
        """The number of the present phase, counted from the start of the fight."""
        return (self.turn - 1) * PHASE_COUNT + self.phase


_DECODER = msgspec.msgpack.Decoder(FightState)


def copy_state(state: FightState) -> FightState:
    return _DECODER.decode(msgspec.msgpack.encode(state))
