"""The Car Wars catalog, as a rulebook that house rules can change and extend."""

from collections.abc import Mapping
from typing import ClassVar

from rallymarshal.car_wars.catalog.entries import (
    Accessory,
    Ammunition,
    Amount,
    ArmorType,
    Body,
    BodyKind,
    Chassis,
    Count,
    Factor,
    FuelTank,
    Modifier,
    Percent,
    Plant,
    PlantUpgrade,
    Suspension,
    TireOption,
    TireType,
    Turret,
    Weapon,
)
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_tables import Rulebook, RuleTable


class DesignSwitches(RuleTable, frozen=True):
    gear_has_weight: bool
    refit_surcharge: bool


class DesignRules(RuleTable, frozen=True):
    reversed_cost_factor: Factor
    reversed_spaces: Modifier
    reversed_hc: Modifier
    reversed_max_hc: Modifier
    carbon_frame_cost_factor: Factor
    carbon_frame_weight_factor: Factor
    six_wheel_cost: Amount
    streamlining_cost_percent: Percent
    streamlining_speed_percent: Percent
    sloping_cost_percent: Percent
    spaces_percent_with_one_shape: Percent
    spaces_percent_with_both_shapes: Percent
    non_car_tire_weight_factor: Factor
    infrared_cost_factor: Factor
    universal_turret_cost: Amount
    electric_speed_factor: Count
    gas_speed_factor: Count
    off_road_hc_loss: dict[BodyKind, Modifier]
    refit_surcharge_percent: Percent


class Catalog(Rulebook, frozen=True, kw_only=True):
    """Each table is keyed by stable ids, which designs store."""

    game: ClassVar[str] = "car-wars"

    switches: DesignSwitches
    design: DesignRules
    bodies: dict[str, Body]
    chassis: dict[str, Chassis]
    suspensions: dict[str, Suspension]
    plants: dict[str, Plant]
    plant_upgrades: dict[str, PlantUpgrade]
    fuel_tanks: dict[str, FuelTank]
    tires: dict[str, TireType]
    tire_options: dict[str, TireOption]
    """In the order in which they apply."""
    armor_types: dict[str, ArmorType]
    weapons: dict[str, Weapon]
    ammunition: dict[str, Ammunition]
    turrets: dict[str, Turret]
    accessories: dict[str, Accessory]

    def __post_init__(self) -> None:
        if shared_ids := self.weapons.keys() & self.accessories.keys():
            raise ValueError(f"the id {min(shared_ids)} is both a weapon and an accessory")

    def get_part_entry(self, catalog_id: str) -> Weapon | Accessory:
        return self.weapons.get(catalog_id) or get_entry(self.accessories, catalog_id)


def get_entry[T](table: Mapping[str, T], catalog_id: str) -> T:
    """Return table[catalog_id], or raise ValidationError if a house rule has removed it."""
    if catalog_id not in table:
        raise ValidationError(f"The catalog has no entry “{catalog_id[:60]}”.")
    return table[catalog_id]
