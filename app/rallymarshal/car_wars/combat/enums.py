"""The enumerations that the tables, setup, state and actions share. Values are stored."""

from enum import StrEnum


class Role(StrEnum):
    DRIVER = "driver"
    GUNNER = "gunner"
    PASSENGER = "passenger"


class Posture(StrEnum):
    STANDING = "standing"
    BRACED = "braced"
    PRONE = "prone"
    IN_COVER = "in_cover"


class TargetPart(StrEnum):
    TIRE = "tire"
    TURRET = "turret"
    RIDER = "rider"
    SEARCHLIGHT = "searchlight"
    TRIKE_TOP = "trike_top"


class Arc(StrEnum):
    FRONT = "front"
    BACK = "back"
    SIDE = "side"


class CrashResult(StrEnum):
    """In order of severity."""

    MINOR_FISHTAIL = "minor_fishtail"
    MAJOR_FISHTAIL = "major_fishtail"
    MAJOR_AND_MINOR_FISHTAIL = "major_and_minor_fishtail"
    TRIVIAL_SKID = "trivial_skid"
    MINOR_SKID = "minor_skid"
    MODERATE_SKID = "moderate_skid"
    SEVERE_SKID = "severe_skid"
    SPINOUT = "spinout"
    ROLL = "roll"
    ROLL_WITH_FIRE_CHECK = "roll_with_fire_check"
    VAULT = "vault"

    @property
    def label(self) -> str:
        return self.replace("_", " ")

    @property
    def verb(self) -> str:
        """What the vehicle must do, without the severity: fishtail, skid, spin, roll or vault."""
        verbs = {CrashResult.SPINOUT: "spin", CrashResult.ROLL_WITH_FIRE_CHECK: "roll"}
        return verbs.get(self, self.rpartition("_")[2])


class Motion(StrEnum):
    NORMAL = "normal"
    BOOTLEGGER = "bootlegger"
    T_STOP = "T-stop"
    SPINNING = "spinning"
    ROLLING = "rolling"


class ManeuverType(StrEnum):
    BEND = "bend"
    DRIFT = "drift"
    STEEP_DRIFT = "steep drift"
    SWERVE = "swerve"
    BOOTLEGGER = "bootlegger reverse"
    T_STOP = "T-stop"
    PIVOT = "pivot"
    OTHER = "maneuver"


class HazardType(StrEnum):
    DEBRIS = "debris"
    OBSTACLE = "obstacle"
    CURB = "curb"
    JUMP = "jump"
    OTHER = "hazard"


class CollisionType(StrEnum):
    HEAD_ON = "head_on"
    REAR_END = "rear_end"
    T_BONE = "t_bone"
    SIDESWIPE_SAME = "sideswipe_same"
    SIDESWIPE_OPPOSED = "sideswipe_opposed"

    @property
    def is_sideswipe(self) -> bool:
        return self in (CollisionType.SIDESWIPE_SAME, CollisionType.SIDESWIPE_OPPOSED)

    @property
    def label(self) -> str:
        return "sideswipe" if self.is_sideswipe else self.replace("_", "-").replace("t-b", "T-b")


class CounterKind(StrEnum):
    """Every value of `vehicles.Counter`, and what grenades and damage leave on the road."""

    SMOKE = "smoke"
    PAINT = "paint"
    FLAME_CLOUD = "flame cloud"
    OIL = "oil"
    FLAMING_OIL = "flaming oil"
    SPIKES = "spikes"
    MINES = "mines"
    TEAR_GAS = "tear gas"
    DEBRIS = "debris"
    OBSTACLE = "obstacle"


class Roadside(StrEnum):
    OPEN = "open"
    DEBRIS = "debris"
    WALL = "wall"


class Equipment(StrEnum):
    """What a firing action raises or lowers."""

    TURRET = "pop-up turret"
    GUARDS = "retractable guards"


class GrenadeEffect(StrEnum):
    EXPLOSIVE = "explosive"
    CONCUSSION = "concussion"
    FLASH = "flash"
    FOAM = "foam"


class Presence(StrEnum):
    ACTIVE = "active"
    SURRENDERED = "surrendered"
    LEFT = "left"


class Outcome(StrEnum):
    ONE_SIDE_LEFT = "one side left"
    GETAWAY = "getaway"
    """The front car got away, and the others yielded."""
    DISENGAGED = "disengaged"
    """Nobody can reach or hit an enemy any more."""
    TURN_LIMIT = "turn limit"
    STOPPED = "stopped"
    """By the referee, for any other reason."""
