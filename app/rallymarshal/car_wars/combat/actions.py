"""What the referee, or automatic play, can enter during a turn. Tags and field names are stored.

A field that is None or empty takes the product's proposal.
"""

from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct

from rallymarshal.car_wars.combat.enums import (
    CollisionType,
    CounterKind,
    Equipment,
    HazardType,
    ManeuverType,
    Outcome,
    Posture,
    TargetPart,
)
from rallymarshal.car_wars.combat.setup import CombatantSetup, Conditions, Direction
from rallymarshal.car_wars.damage.resolver import DamageType
from rallymarshal.car_wars.vehicles import Location
from rallymarshal.core.errors import OverrideRequiredError

MAX_SPEED = 500
Speed = Annotated[float, Meta(ge=0, le=MAX_SPEED)]
Distance = Annotated[float, Meta(ge=0, le=1000)]
Coordinate = Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]
Difficulty = Annotated[int, Meta(ge=0, le=50)]
Points = Annotated[int, Meta(ge=0, le=10_000)]
Modifier = Annotated[int, Meta(ge=-50, le=50)]


class BaseAction(Struct, frozen=True, kw_only=True, omit_defaults=True):
    override: str = ""
    """The referee's reason for bending a rule. It is logged."""

    def check_rule(self, is_violated: object, message: str) -> None:
        """Raise OverrideRequiredError with message if is_violated and there is no override."""
        if is_violated and not self.override:
            raise OverrideRequiredError(message)


class ChangeSpeed(BaseAction, frozen=True, tag="speed"):
    combatant: int
    speed: Speed
    is_reverse: bool = False
    """Read only when starting from rest."""


class Maneuver(BaseAction, frozen=True, tag="maneuver"):
    combatant: int
    kind: ManeuverType
    degrees: Annotated[int, Meta(ge=1, le=180)] = 15
    """Of a bend or swerve."""
    side: Literal[1, -1] | None = None
    """Of a drift: 1 is the driver's right."""
    skid_squares: Difficulty = 0
    """A controlled skid after a bend or swerve."""
    difficulty: Difficulty | None = None
    """Replaces the table's D, before additions."""


class Hazard(BaseAction, frozen=True, tag="hazard"):
    combatant: int
    kind: HazardType = HazardType.OTHER
    difficulty: Difficulty | None = None


class RegainControl(BaseAction, frozen=True, tag="regain control"):
    """Try to end a spinout."""

    combatant: int


class Collide(BaseAction, frozen=True, tag="collision"):
    combatant: int
    kind: CollisionType
    target: int | None = None
    """None for a fixed object."""
    object_dp: Points | None = None
    """None for an object that can't break."""
    face: Location | None = None
    target_face: Location | None = None


class Fire(BaseAction, frozen=True, tag="fire"):
    combatant: int
    weapon: str
    """The name of a weapon or link on the sheet, or the id of a hand weapon."""
    target: int | None = None
    """None for scenery."""
    person: str = ""
    distance: Distance | None = None
    """A typed range also moves the firer's marker."""
    face: Location | None = None
    firer_arc: Location | None = None
    """The firer's arc that holds the target."""
    part: TargetPart | None = None
    wheel: str = ""
    is_outside_arc: bool = False
    """The face is visible, but the firer is not in its arc."""
    smoke_distance: Distance | None = None
    modifier: Modifier = 0
    scenery: str = "ground"
    other_targets: tuple[int, ...] = ()
    """Further pedestrians, for an area weapon."""
    uses_all_barrels: bool = False


class Drop(BaseAction, frozen=True, tag="drop"):
    combatant: int
    weapon: str
    person: str = ""


class SetAutomatic(BaseAction, frozen=True, tag="automatic"):
    combatant: int
    weapon: str
    is_on: bool = True
    person: str = ""


class Operate(BaseAction, frozen=True, tag="operate"):
    """Spend a firing action on remote mines, a pop-up turret or retractable guards."""

    combatant: int
    counter: str = ""
    """The id of the mines to set off."""
    person: str = ""
    equipment: Equipment | None = None
    """What to raise or lower if counter is empty."""


class ThrowGrenade(BaseAction, frozen=True, tag="grenade"):
    combatant: int
    grenade: str
    target: int | None = None
    """Aims at where this combatant will be when it lands, unless position is given."""
    position: Coordinate | None = None
    offset: Coordinate | None = None
    fuse_turns: Points | None = 1
    """None for an impact fuse."""
    launcher: str = ""
    """The id of the hand weapon that fires it."""
    person: str = ""
    modifier: Modifier = 0


class Reload(BaseAction, frozen=True, tag="reload"):
    combatant: int
    weapon: str
    person: str = ""


class SetPosture(BaseAction, frozen=True, tag="posture"):
    combatant: int
    posture: Posture


class Dismount(BaseAction, frozen=True, tag="dismount"):
    """The person becomes a combatant with the next free id. From a moving vehicle it is a jump."""

    combatant: int
    person: str


class Board(BaseAction, frozen=True, tag="board"):
    combatant: int
    vehicle: int


class StandIn(BaseAction, frozen=True, tag="stand in"):
    combatant: int
    person: str
    takes_seat: bool = False


class GiveFirstAid(BaseAction, frozen=True, tag="paramedic"):
    combatant: int
    person: str
    patient: str


class Surrender(BaseAction, frozen=True, tag="surrender"):
    combatant: int
    to: int | None = None
    """Who is credited with the kill."""


class Join(BaseAction, frozen=True, tag="join"):
    setup: CombatantSetup


class Leave(BaseAction, frozen=True, tag="leave"):
    combatant: int


class MoveMarker(BaseAction, frozen=True, tag="marker"):
    combatant: int
    position: Coordinate | None = None
    offset: Coordinate | None = None
    direction: Direction | None = None


class PlaceCounter(BaseAction, frozen=True, tag="place counter"):
    kind: CounterKind
    position: Coordinate
    offset: Coordinate = 0


class RemoveCounter(BaseAction, frozen=True, tag="remove counter"):
    counter: str


class CrossCounter(BaseAction, frozen=True, tag="cross counter"):
    """A pass that the road model didn't propose."""

    combatant: int
    counter: str
    is_adjacent: bool = False


class ApplyDamage(BaseAction, frozen=True, tag="damage"):
    """Damage from outside the rules: through the layers from a face, or straight to an item."""

    combatant: int
    amount: Points
    face: Location | None = None
    item: str = ""
    """Damage to an item also reduces the combatant's unplaced damage."""
    damage_type: DamageType = DamageType.WEAPON
    attacker: int | None = None


class Field(StrEnum):
    """What SetValue can set. A yes-or-no field takes 1 or 0."""

    SPEED = "speed"
    HANDLING = "handling status"
    HC = "handling class"
    REFLEX_BONUS = "reflex bonus"
    DP = "DP"
    """Remaining, of the item named."""
    SHOTS = "shots"
    """Remaining, of the weapon named."""
    UNPLACED_DAMAGE = "unplaced damage"
    FIRE_POINTS = "fire points"
    BURNING = "burning"
    IN_CONTROL = "in control"
    WRECKED = "wrecked"
    ATTACKER = "attacker"
    """The id of the combatant that is credited with a kill, or 0."""
    STUNNED = "turns stunned"
    BLINDED = "turns blinded"
    GAS_MASK = "gas mask"
    """All three of the person named."""
    PAINTED = "turns painted"


class SetValue(BaseAction, frozen=True, tag="set"):
    combatant: int
    field: Field
    value: Annotated[float, Meta(ge=-100, le=10_000)]
    name: str = ""


class SetTactic(BaseAction, frozen=True, tag="tactic"):
    """Play the combatant automatically from now on, or by hand if tactic is empty."""

    combatant: int
    tactic: str = ""


class SetConditions(BaseAction, frozen=True, tag="conditions"):
    conditions: Conditions


class FinishMoves(BaseAction, frozen=True, tag="moves"):
    """Move everyone who hasn't moved in this phase. Firing and NextPhase imply it."""


class NextPhase(BaseAction, frozen=True, tag="next phase"):
    """Finish the moves, land the damage and go on. After phase 5 the turn ends."""


class FinishTurn(BaseAction, frozen=True, tag="finish turn"):
    """Repeat NextPhase until the turn ends."""


class Getaway(BaseAction, frozen=True, tag="getaway"):
    """The follower yields, which ends the fight, or catches up, which restarts it next turn."""

    is_yield: bool


class EndFight(BaseAction, frozen=True, tag="end"):
    outcome: Outcome | None = None


Action = (
    ChangeSpeed
    | Maneuver
    | Hazard
    | RegainControl
    | Collide
    | Fire
    | Drop
    | SetAutomatic
    | Operate
    | ThrowGrenade
    | Reload
    | SetPosture
    | Dismount
    | Board
    | StandIn
    | GiveFirstAid
    | Surrender
    | Join
    | Leave
    | MoveMarker
    | PlaceCounter
    | RemoveCounter
    | CrossCounter
    | ApplyDamage
    | SetValue
    | SetTactic
    | SetConditions
    | FinishMoves
    | NextPhase
    | FinishTurn
    | Getaway
    | EndFight
)
