"""A vehicle design: an immutable selection of catalog entries. Its field names are stored."""

from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.car_wars.vehicles import DEFAULT_COMPARTMENTS, Armor, Location

PLANT_ID = "Power plant"
FUEL_TANK_ID = "Gas tank"
"""Instance ids that every design reserves, so that component armor can refer to them."""


class TireSpec(Struct, frozen=True, omit_defaults=True):
    type_id: str
    option_ids: tuple[str, ...] = ()


class AmmunitionLoad(Struct, frozen=True, omit_defaults=True):
    shots: int
    ammunition_ids: tuple[str, ...] = ()
    """A type and any options. Empty is plain ammunition."""


class InstalledPart(Struct, frozen=True, omit_defaults=True):
    """A weapon, accessory, occupant or item of gear."""

    id: str
    """The instance id, such as `Machine gun 2`. It is unique on the vehicle and its sidecar, never
    changes while the part is installed, and keys the part's damage and ammunition."""
    catalog_id: str
    location: Location | None = None
    """The face or turret of a weapon, or the face of an accessory that has one."""
    loads: tuple[AmmunitionLoad, ...] = ()
    """In firing order, extra magazines included."""
    target_ids: tuple[str, ...] = ()
    """What it links, protects, feeds, aims or is carried by: instance ids, or for a wheelguard or
    hub, the name of its wheel."""
    points: int = 0
    """The DP of a wheelguard, hub or component armor."""
    armor_type_id: str = ""
    """Empty for the default of its catalog entry."""
    is_infrared: bool = False


class VehicleDesign(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str = ""
    body_id: str
    chassis_id: str = "standard"
    suspension_id: str = "light"
    is_reversed: bool = False
    has_carbon_frame: bool = False
    is_streamlined: bool = False
    plant_id: str = ""
    """Empty for a sidecar."""
    plant_upgrade_ids: tuple[str, ...] = ()
    fuel_tank_id: str = ""
    fuel_gallons: int = 0
    tires: dict[str, TireSpec] = {}
    """By wheel name. A car has six wheels if it has more than four tires."""
    armor: dict[str, Armor] = {}
    """By face."""
    plastic_type_id: str = "plastic"
    metal_type_id: str = "metal"
    is_sloped: bool = False
    turret_id: str = ""
    is_turret_universal: bool = False
    compartments: tuple[Location, ...] = DEFAULT_COMPARTMENTS
    """From front to back."""
    parts: tuple[InstalledPart, ...] = ()
    gear_has_weight: bool = False
    """If false, the catalog's switch decides."""
    sidecar: VehicleDesign | None = None

    def list_all_parts(self) -> tuple[InstalledPart, ...]:
        """Return the parts of the vehicle and then of its sidecar."""
        return self.parts + (self.sidecar.parts if self.sidecar else ())


def create_instance_id(design: VehicleDesign, name: str) -> str:
    """Return name, or name with the lowest number that no part of design or its sidecar has."""
    used_ids = {PLANT_ID, FUEL_TANK_ID, *(part.id for part in design.list_all_parts())}
    candidates = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in used_ids)


def remove_part(design: VehicleDesign, instance_id: str) -> VehicleDesign:
    """Return design without that part, and without the parts that served nothing else."""
    parts = tuple(part for part in design.parts if part.id != instance_id)
    orphan_ids = [part.id for part in parts if part.target_ids == (instance_id,)]
    design = replace(
        design,
        parts=tuple(
            replace(part, target_ids=tuple(id_ for id_ in part.target_ids if id_ != instance_id))
            for part in parts
        ),
        sidecar=design.sidecar and remove_part(design.sidecar, instance_id),
    )
    for orphan_id in orphan_ids:
        design = remove_part(design, orphan_id)
    return design
