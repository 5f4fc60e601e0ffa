"""Designs with known figures."""

from msgspec.structs import replace

from rallymarshal.car_wars.design.model import (
    AmmunitionLoad,
    InstalledPart,
    TireSpec,
    VehicleDesign,
)
from rallymarshal.car_wars.vehicles import FACES, Armor, Location, VehicleKind, get_wheel_names

RIFLE = InstalledPart("Recoilless rifle", "recoilless-rifle", Location.FRONT, (AmmunitionLoad(10),))
MACHINE_GUN = InstalledPart("Machine gun", "machine-gun", Location.BACK, (AmmunitionLoad(20),))
BADGER = VehicleDesign(
    name="Badger",
    body_id="compact",
    chassis_id="extra-heavy",
    suspension_id="heavy",
    plant_id="medium",
    tires=dict.fromkeys(get_wheel_names(VehicleKind.CAR), TireSpec("puncture-resistant")),
    armor=dict(zip(FACES, map(Armor, (50, 30, 30, 30, 10, 15)), strict=True)),
    parts=(InstalledPart("Driver", "driver"), InstalledPart("Ram plate", "ram-plate"), RIFLE),
)
"""$8,170 and 3,840 lb, with HC 3."""
ARMED_BADGER = replace(BADGER, parts=(*BADGER.parts, MACHINE_GUN))
