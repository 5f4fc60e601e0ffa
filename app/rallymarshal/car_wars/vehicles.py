"""A vehicle's record sheet: every figure that play needs, with no reference to the catalog.

A designed vehicle's sheet is built from its design. A manual vehicle's is typed, and a figure that
is not known is None.
"""

import re
from enum import StrEnum

from msgspec import Struct

from rallymarshal.core.dice import Dice
from rallymarshal.core.errors import ValidationError


class VehicleKind(StrEnum):
    CAR = "car"
    CYCLE = "cycle"
    TRIKE = "trike"


class Location(StrEnum):
    FRONT = "front"
    BACK = "back"
    LEFT = "left"
    RIGHT = "right"
    TOP = "top"
    UNDERBODY = "underbody"
    TURRET = "turret"
    PLANT = "plant"
    CREW = "crew"
    CARGO = "cargo"


class WeaponFamily(StrEnum):
    GUN = "gun"
    ROCKET = "rocket"
    LASER = "laser"
    FLAME = "flame"
    DROPPED = "dropped"


class Counter(StrEnum):
    """What a dropped weapon leaves on the road."""

    SMOKE = "smoke"
    PAINT = "paint"
    FLAME_CLOUD = "flame cloud"
    OIL = "oil"
    FLAMING_OIL = "flaming oil"
    SPIKES = "spikes"
    MINES = "mines"


class Effect(StrEnum):
    """What an accessory or a tire option does. The rules test for these, and never for names."""

    DRIVER = "driver"
    GUNNER = "gunner"
    PASSENGER = "passenger"
    LINK = "link"
    SMART_LINK = "smart link"
    MAGAZINE = "magazine"
    COMPUTER = "computer"
    SINGLE_WEAPON_COMPUTER = "single weapon computer"
    CYBERLINK = "cyberlink"
    EXTINGUISHER = "extinguisher"
    PORTABLE_EXTINGUISHER = "portable extinguisher"
    SAFETY_SEAT = "safety seat"
    ROLL_CAGE = "roll cage"
    RAM_PLATE = "ram plate"
    BUMPER_SPIKES = "bumper spikes"
    BRUSHCUTTER = "brushcutter"
    BODY_BLADES = "body blades"
    SPOILER = "spoiler"
    AIRDAM = "airdam"
    WHEELGUARD = "wheelguard"
    HUB = "hub"
    RETRACTABLE_GUARDS = "retractable guards"
    COMPONENT_ARMOR = "component armor"
    ACTIVE_SUSPENSION = "active suspension"
    ANTILOCK_BRAKES = "antilock brakes"
    HD_SHOCKS = "hd shocks"
    HD_TRANSMISSION = "hd transmission"
    LASER_BATTERY = "laser battery"
    EARTH_STATION = "earth station"
    NO_PAINT_WINDSHIELD = "no paint windshield"
    SEARCHLIGHT = "searchlight"
    RADIAL = "radial"
    OFF_ROAD = "off road"
    SNOW = "snow"
    FIREPROOF = "fireproof"
    BODY_ARMOR = "body armor"
    IMPROVED_BODY_ARMOR = "improved body armor"
    IMPACT_ARMOR = "impact armor"
    FIREPROOF_SUIT = "fireproof suit"
    LIGHT_INTENSIFIER = "light intensifier"
    HAND_WEAPON = "hand weapon"
    GRENADE = "grenade"


SIDECAR_PREFIX = "sidecar "
"""Precedes the names of the sidecar's faces and wheel."""
SIDECAR_WHEEL = "side"
POWER_PLANT = "power plant"
"""The category of a Part that moves the vehicle."""

DEFAULT_COMPARTMENTS = (Location.PLANT, Location.CREW, Location.CARGO)

FACES = ("front", "back", "left", "right", "top", "underbody")

AERODYNAMIC_EFFECTS = (Effect.SPOILER, Effect.AIRDAM)

_WEAPON_CATEGORIES = ("weapon", WeaponFamily.LASER, WeaponFamily.ROCKET)
_WHEELS = {
    2: ("front", "back"),
    3: ("front", "back left", "back right"),
    4: ("front left", "front right", "back left", "back right"),
}
_DEFAULT_WHEEL_COUNTS = {VehicleKind.CAR: 4, VehicleKind.CYCLE: 2, VehicleKind.TRIKE: 3}


class Tire(Struct, frozen=True, omit_defaults=True):
    name: str
    dp: int | None = None
    price: int | None = None
    is_solid: bool = False
    effects: tuple[Effect, ...] = ()


class Armor(Struct, frozen=True, omit_defaults=True):
    plastic: int = 0
    metal: int = 0

    @property
    def points(self) -> int:
        return self.plastic + self.metal


class WeaponStats(Struct, frozen=True, omit_defaults=True):
    """A weapon's figures with one type of ammunition."""

    family: WeaponFamily = WeaponFamily.GUN
    to_hit: int | None = None
    damage: Dice | None = None
    tire_damage: Dice | None = None
    rolls: int = 1
    is_area: bool = False
    burst_radius: float = 0
    max_range: float | None = None
    fire_modifier: int = 0
    fire_turns: int = 0
    is_volatile: bool = False
    is_infrared: bool = False
    counter: Counter | None = None
    grenade: str = ""
    """The key of `grenades` in the combat rules that a launcher fires in place of a plain shot."""


class Load(Struct, frozen=True, omit_defaults=True):
    stats: WeaponStats
    shots: int = 0
    """0 for a weapon that needs no ammunition."""
    shot_price: float = 0
    name: str = ""
    """Empty for plain ammunition."""


class Part(Struct, frozen=True, omit_defaults=True):
    """A weapon, power plant or accessory. Its name is unique on its vehicle."""

    name: str
    category: str = "accessory"
    dp: int | None = None
    price: int | None = None
    shots: int | None = None
    dropped: bool = False
    catalog_id: str = ""
    location: Location | None = None
    loads: tuple[Load, ...] = ()
    """A weapon's ammunition in firing order. Their shots add up to `shots`."""
    is_in_sidecar: bool = False
    effect: Effect | None = None
    amount: int = 0
    targets: tuple[str, ...] = ()
    """The names of the parts or wheels that it links, protects, aims or is carried by."""
    option_ids: tuple[str, ...] = ()
    """A spare's tire options, plant upgrades, ammunition types or armor type."""
    size: str = ""
    """The tire size or body that a spare was made for. Empty if it fits any."""
    is_metal: bool = False
    """Whether a spoiler or airdam is of a metal armor type."""


class Design(Struct, frozen=True, omit_defaults=True):
    wheels: int | None = None
    tires: dict[str, Tire] = {}
    """By wheel name."""
    armor: dict[str, Armor] = {}
    """By face."""
    fireproof_armor: bool = False
    reflective_armor: bool = False
    parts: tuple[Part, ...] = ()
    ram_plate: bool = False
    gas_engine: bool = False
    extinguisher: str = ""
    """Empty, `standard` or `improved`."""
    revision_id: int | None = None
    """The stored design that this sheet was built from. None for a manual vehicle."""
    compartments: tuple[Location, ...] = ()
    """From front to back. Empty if the layout is not known."""
    is_reversed: bool = False
    sidecar_spaces: int = 0
    is_sloped: bool = False
    reflective_metal: bool = False
    has_off_road_suspension: bool = False
    acceleration: float | None = None
    end_target_modifier: int | None = None
    side_target_modifier: int | None = None
    has_pop_up_turret: bool = False


def is_weapon(part: Part) -> bool:
    return bool(part.loads) or part.category in _WEAPON_CATEGORIES


def has_known_weapons(design: Design) -> bool:
    """Return False for a manual sheet that lists no weapon, since it may have some on paper."""
    return design.revision_id is not None or any(map(is_weapon, design.parts))


def get_wheel_names(
    kind: VehicleKind, wheels: int | None = None, is_reversed: bool = False
) -> tuple[str, ...]:
    """Return the wheels without a sidecar's. A fifth and later ones double the back corners."""
    if is_reversed:
        return ("front left", "front right", "back")
    wheel_count = max(wheels or _DEFAULT_WHEEL_COUNTS[kind], 2)
    extra = (f"back {('left', 'right')[n % 2]} {n // 2 + 2}" for n in range(wheel_count - 4))
    return (*_WHEELS[min(wheel_count, 4)], *extra)


def list_wheels(kind: VehicleKind, design: Design) -> tuple[str, ...]:
    """Return the wheels, including a sidecar's."""
    sidecar_wheels = (wheel for wheel in design.tires if wheel.startswith(SIDECAR_PREFIX))
    return *get_wheel_names(kind, design.wheels, design.is_reversed), *sidecar_wheels


def get_grenade_type(accessory_id: str) -> str:
    """Return the key of `grenades` in the combat rules for a hand grenade of the catalog."""
    return accessory_id.removesuffix("-hand-grenade")


def get_tire_part_name(wheel: str) -> str:
    """Return the name that keys the tire's damage."""
    return f"{wheel} tire"


def get_armor_part_name(face: str) -> str:
    return f"{face} armor"


def get_metal_part_name(face: str) -> str:
    return f"{face} metal armor"


def parse_armor(text: str) -> Armor:
    if not (match := re.fullmatch(r"(?:(\d{1,6})/)?(\d{1,6})", "".join(text.split()))):
        raise ValidationError(
            f"“{text[:40]}” isn't armor. Write 20, or 6/5 for metal over plastic."
        )
    return Armor(int(match[2]), int(match[1] or 0))


def format_armor(armor: Armor | None) -> str:
    return "" if armor is None else f"{armor.metal}/" * bool(armor.metal) + str(armor.plastic)
