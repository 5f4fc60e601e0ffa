"""The types of the catalog's entries. Costs are in dollars and weights in pounds."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from rallymarshal.car_wars.vehicles import Counter, Effect, WeaponFamily
from rallymarshal.core.dice import Dice
from rallymarshal.core.rule_tables import RuleTable

Name = Annotated[str, Meta(min_length=1, max_length=60)]
Amount = Annotated[float, Meta(ge=0, le=1_000_000)]
Factor = Annotated[float, Meta(ge=0, le=100)]
Spaces = Annotated[float, Meta(ge=0, le=1000)]
Count = Annotated[int, Meta(ge=0, le=1000)]
Percent = Annotated[int, Meta(ge=-100, le=10_000)]
Modifier = Annotated[int, Meta(ge=-100, le=100)]


class BodyKind(StrEnum):
    CAR = "car"
    CYCLE = "cycle"
    SIDECAR = "sidecar"
    TRIKE = "trike"


class PlantKind(StrEnum):
    CAR = "car"
    CYCLE = "cycle"
    """For cycles and trikes."""
    GAS = "gas"


class Pricing(StrEnum):
    """What an accessory's cost and weight are multiplied by."""

    EACH = "each"
    WHEEL = "wheel"
    ARMOR_POINT = "armor point"
    """The cost and weight of one point of the body's armor."""
    FRONT_ARMOR = "front armor"
    FACE = "face"
    """The cost is for each face, and the weight is in armor points for each face."""
    DP = "dp"
    DP_AND_SPACE = "dp and space"
    """Its own DP times the spaces of the parts that it protects."""
    BODY_AND_CHASSIS = "body and chassis"
    """Applies to the cost alone."""
    TIRE = "tire"
    WEAPON = "weapon"
    """The unloaded cost of the weapons that it carries. Applies to the cost alone."""


class Mount(StrEnum):
    """What an accessory is installed on, and so what its location or target_ids hold."""

    VEHICLE = "vehicle"
    FACE = "face"
    TRIGGER = "trigger"
    """A face, where one serves all of the weapons."""
    WHEEL = "wheel"
    PERSON = "person"
    WEAPON = "weapon"
    PERSON_AND_WEAPON = "person and weapon"
    COMPONENT = "component"
    LINK = "link"


_MOUNTS_BY_EFFECT: dict[Effect | None, Mount] = {
    Effect.BUMPER_SPIKES: Mount.FACE,
    Effect.WHEELGUARD: Mount.WHEEL,
    Effect.HUB: Mount.WHEEL,
    Effect.COMPUTER: Mount.PERSON,
    Effect.SAFETY_SEAT: Mount.PERSON,
    Effect.MAGAZINE: Mount.WEAPON,
    Effect.SINGLE_WEAPON_COMPUTER: Mount.PERSON_AND_WEAPON,
    Effect.CYBERLINK: Mount.PERSON_AND_WEAPON,
    Effect.COMPONENT_ARMOR: Mount.COMPONENT,
    Effect.LINK: Mount.LINK,
    Effect.SMART_LINK: Mount.LINK,
}


class Category(StrEnum):
    OCCUPANT = "occupant"
    ACCESSORY = "accessory"
    ARMOR = "armor accessory"
    GEAR = "personal gear"


class Entry(RuleTable, frozen=True, kw_only=True, omit_defaults=True):
    name: Name
    aliases: tuple[Name, ...] = ()
    """Other ways to write it in a stat line. The first is its usual short form."""


class Body(Entry, frozen=True, kw_only=True):
    kind: BodyKind
    cost: Amount
    weight: Amount
    load: Amount
    spaces: Count
    cargo_spaces: Count = 0
    armor_cost: Amount
    armor_weight: Amount
    turret_size: Count = 0
    hc: Modifier = 0
    hc_weight_limit: Amount | None = None
    """Above this weight, HC is 1 lower."""
    tire_size: str = ""
    """Shared by bodies whose tires are interchangeable. Empty for a size of its own."""
    allows_six_wheels: bool = False
    is_truck: bool = False
    """It needs six wheels with an extra-heavy chassis."""
    pulls_sidecar: bool = False
    end_target_modifier: Modifier
    side_target_modifier: Modifier = 0


class Chassis(Entry, frozen=True, kw_only=True):
    cost_percent: Percent = 0
    load_percent: Percent = 0
    is_heavy: bool = False
    is_extra_heavy: bool = False


class Suspension(Entry, frozen=True, kw_only=True):
    car_cost_percent: Percent = 0
    car_hc: Modifier
    other_cost_percent: Percent = 0
    other_hc: Modifier
    is_off_road: bool = False


class Plant(Entry, frozen=True, kw_only=True):
    kind: PlantKind
    cost: Amount
    weight: Amount
    spaces: Spaces
    dp: Count
    power: Amount
    allows_hd_transmission: bool = True


class PlantUpgrade(Entry, frozen=True, kw_only=True):
    is_for_gas: bool = False
    power_percent: Percent
    cost_percent: Percent = 0
    cost: Amount = 0
    cost_per_power: Amount = 0


class FuelTank(Entry, frozen=True, kw_only=True):
    cost_per_gallon: Amount
    weight_per_gallon: Amount
    dp: Count


class TireType(Entry, frozen=True, kw_only=True):
    cost: Amount
    weight: Amount
    dp: Count
    is_solid: bool = False
    excludes: tuple[str, ...] = ()
    """The ids of the options that it can't have."""


class TireOption(Entry, frozen=True, kw_only=True):
    cost_factor: Factor = 1
    weight_factor: Factor = 1
    weight: Amount = 0
    dp_percent: Percent = 0
    dp: Modifier = 0
    effect: Effect | None = None
    excludes: tuple[str, ...] = ()


class ArmorType(Entry, frozen=True, kw_only=True):
    cost_factor: Factor = 1
    weight_factor: Factor = 1
    is_metal: bool = False
    is_fireproof: bool = False
    is_reflective: bool = False


class Weapon(Entry, frozen=True, kw_only=True):
    """cost and weight are for the unloaded weapon."""

    family: WeaponFamily = WeaponFamily.GUN
    to_hit: Modifier | None = None
    damage: str = ""
    """In dice notation."""
    tire_damage: str = ""
    rolls: Count = 1
    """To-hit rolls for each shot."""
    dp: Count
    cost: Amount = 0
    weight: Amount = 0
    spaces: Spaces = 0
    shots: Count = 0
    """In a full magazine. 0 needs no ammunition."""
    shot_cost: Amount = 0
    shot_weight: Amount = 0
    is_area: bool = False
    burst_radius: Spaces = 0
    """In inches. 0 has no burst effect."""
    max_range: Spaces | None = None
    fire_modifier: Count = 0
    fire_turns: Count = 0
    is_volatile: bool = False
    """A burning vehicle that carries it may explode."""
    counter: Counter | None = None
    """What a dropped weapon leaves on the road."""

    def __post_init__(self) -> None:
        for notation in filter(None, (self.damage, self.tire_damage)):
            Dice.from_notation(notation)


class Ammunition(Entry, frozen=True, kw_only=True):
    """Changes a weapon's plain shot. An absolute figure replaces the weapon's own."""

    weapons: tuple[str, ...]
    is_option: bool = False
    """It is added to another type of ammunition, as laser guidance is."""
    cost: Amount | None = None
    cost_factor: Factor = 1
    extra_cost: Amount = 0
    weight: Amount | None = None
    weight_factor: Factor = 1
    damage: str | None = None
    damage_per_die: Modifier = 0
    fire_modifier: Count | None = None
    fire_turns: Count = 0

    def __post_init__(self) -> None:
        if self.damage:
            Dice.from_notation(self.damage)


class Turret(Entry, frozen=True, kw_only=True):
    size: Count
    cost: Amount
    weight: Amount
    spaces: Spaces
    is_pop_up: bool = False


class Accessory(Entry, frozen=True, kw_only=True):
    """Also an occupant, an armor accessory or an item of personal gear."""

    category: Category = Category.ACCESSORY
    cost: Amount = 0
    weight: Amount = 0
    spaces: Spaces = 0
    cycle_spaces: Spaces | None = None
    """Replaces spaces on a cycle."""
    dp: Count = 0
    pricing: Pricing = Pricing.EACH
    takes_armor_type: bool = False
    """Unless the part states its own type, it has the vehicle's."""
    max_weight: Amount | None = None
    """For component armor, the limit is for each space that it protects."""
    is_cargo: bool = False
    effect: Effect | None = None
    amount: Modifier = 0
    """The size of the effect, such as a computer's bonus to hit."""
    text: str = ""
    mount: Mount | None = None
    """If None, its effect and category decide."""
    is_electric_only: bool = False

    def get_mount(self) -> Mount:
        default = Mount.PERSON if self.category is Category.GEAR else Mount.VEHICLE
        return self.mount or _MOUNTS_BY_EFFECT.get(self.effect, default)
