"""The steps that turn one design into another, and the changes that no refit can make."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.model import FUEL_TANK_ID, PLANT_ID, InstalledPart, VehicleDesign
from rallymarshal.car_wars.design.pricing import find_parts
from rallymarshal.car_wars.vehicles import SIDECAR_PREFIX, Armor, Effect, get_tire_part_name

TURRET_NAME = "Turret mount"

_FIXED_FIELDS = {
    "body_id": "body",
    "chassis_id": "chassis",
    "suspension_id": "suspension",
    "is_reversed": "wheel layout",
    "has_carbon_frame": "frame",
    "is_streamlined": "streamlining",
}
_ASSEMBLY_FIELDS = {
    PLANT_ID: ("plant_id", "plant_upgrade_ids"),
    FUEL_TANK_ID: ("fuel_tank_id", "fuel_gallons"),
    TURRET_NAME: ("turret_id", "is_turret_universal"),
}
_ARMOR_TYPE_FIELDS = ("plastic_type_id", "metal_type_id", "is_sloped")

type DesignEdit = Callable[[VehicleDesign], VehicleDesign]


class RefitAction(StrEnum):
    """In the order of work."""

    REMOVE = "Remove"
    REPLACE = "Replace"
    INSTALL = "Install"
    LOAD = "Change the ammunition of"
    STRIP = "Strip"
    ARMOR = "Rework"
    REARRANGE = "Rearrange"


class RefitStep(NamedTuple):
    action: RefitAction
    item: str
    """The name on the record sheet, for a part or a tire."""
    edit: DesignEdit
    """Applies this step alone."""

    @property
    def key(self) -> str:
        """The text that identifies the step in a stored order."""
        return f"{self.action} {self.item}"


def list_fixed_changes(catalog: Catalog, old: VehicleDesign, new: VehicleDesign) -> list[str]:
    """Return a message for each difference that a refit can't make."""
    labels = [label for f, label in _FIXED_FIELDS.items() if getattr(old, f) != getattr(new, f)]
    if old.tires.keys() != new.tires.keys():
        labels.append("number of wheels")
    if len({len(find_parts(catalog, design, Effect.ROLL_CAGE)) for design in (old, new)}) > 1:
        labels.append("roll cage")
    if old.sidecar and new.sidecar:
        labels += ["sidecar's frame"] * bool(list_fixed_changes(catalog, old.sidecar, new.sidecar))
    elif old.sidecar or new.sidecar:
        labels.append("sidecar")
    return [f"A refit can't change the {label}." for label in labels]


def list_refit_steps(old: VehicleDesign, new: VehicleDesign) -> list[RefitStep]:
    """Return the steps from old to new in the order of work, ignoring fixed changes."""
    steps = list(_iter_unit_steps(old, new, ""))
    if old.sidecar and new.sidecar:
        steps += [
            step._replace(edit=partial(edit_sidecar, step.edit))
            for step in _iter_unit_steps(old.sidecar, new.sidecar, SIDECAR_PREFIX)
        ]
    return sorted(steps, key=lambda step: list(RefitAction).index(step.action))


def edit_sidecar(edit: DesignEdit, design: VehicleDesign) -> VehicleDesign:
    return replace(design, sidecar=design.sidecar and edit(design.sidecar))


def count_armor_changes(old: VehicleDesign, new: VehicleDesign) -> int:
    """Return the points of work between two layouts. A moved point counts once."""
    changes = [
        getattr(new.armor.get(face, Armor()), layer) - getattr(old.armor.get(face, Armor()), layer)
        for face in old.armor | new.armor
        for layer in Armor.__struct_fields__
    ]
    points = max(sum(n for n in changes if n > 0), -sum(n for n in changes if n < 0))
    return points + (
        count_armor_changes(old.sidecar, new.sidecar) if old.sidecar and new.sidecar else 0
    )


def apply_partial_armor(old: VehicleDesign, new: VehicleDesign, points: int) -> VehicleDesign:
    """Return old after `points` of the work towards new's armor."""
    armor, budgets = dict(old.armor), {1: points, -1: points}
    for face in old.armor | new.armor:
        for layer in Armor.__struct_fields__:
            current = armor.get(face, Armor())
            change = getattr(new.armor.get(face, Armor()), layer) - getattr(current, layer)
            sign = 1 if change > 0 else -1
            if amount := min(abs(change), budgets[sign]):
                budgets[sign] -= amount
                armor[face] = replace(current, **{layer: getattr(current, layer) + sign * amount})
    sidecar = old.sidecar and new.sidecar and apply_partial_armor(old.sidecar, new.sidecar, points)
    return replace(old, armor=armor, sidecar=sidecar)


def _iter_unit_steps(old: VehicleDesign, new: VehicleDesign, prefix: str) -> Iterator[RefitStep]:
    def copy_fields(*fields: str) -> DesignEdit:
        return lambda design: replace(design, **{field: getattr(new, field) for field in fields})

    def has_changed(*fields: str) -> bool:
        return copy_fields(*fields)(old) != old

    def strip_armor(design: VehicleDesign) -> VehicleDesign:
        bare_faces = dict.fromkeys(design.armor, Armor())
        return replace(copy_fields(*_ARMOR_TYPE_FIELDS)(design), armor=bare_faces)

    def change_tire(wheel: str, design: VehicleDesign) -> VehicleDesign:
        return replace(design, tires=design.tires | {wheel: new.tires[wheel]})

    old_parts = {replace(part, loads=()): part for part in old.parts}
    new_parts = {replace(part, loads=()): part for part in new.parts}
    for mount, part in old_parts.items():
        if mount not in new_parts:
            yield RefitStep(RefitAction.REMOVE, part.id, partial(_drop_part, part.id))
    for mount, part in sorted(new_parts.items(), key=lambda pair: bool(pair[0].target_ids)):
        if old_parts.get(mount) != part:
            action = RefitAction.LOAD if mount in old_parts else RefitAction.INSTALL
            yield RefitStep(action, part.id, partial(_set_part, part))
    for name, fields in _ASSEMBLY_FIELDS.items():
        if has_changed(*fields):
            yield RefitStep(RefitAction.REPLACE, name, copy_fields(*fields))
    for wheel, spec in old.tires.items():
        if new.tires.get(wheel, spec) != spec:
            name = get_tire_part_name(prefix + wheel)
            yield RefitStep(RefitAction.REPLACE, name, partial(change_tire, wheel))
    if is_stripped := has_changed(*_ARMOR_TYPE_FIELDS):
        yield RefitStep(RefitAction.STRIP, f"{prefix}armor", strip_armor)
    if count_armor_changes(replace(strip_armor(old) if is_stripped else old, sidecar=None), new):
        yield RefitStep(RefitAction.ARMOR, f"{prefix}armor", copy_fields("armor"))
    if has_changed("compartments"):
        yield RefitStep(RefitAction.REARRANGE, f"{prefix}compartments", copy_fields("compartments"))


def _drop_part(instance_id: str, design: VehicleDesign) -> VehicleDesign:
    return replace(design, parts=tuple(part for part in design.parts if part.id != instance_id))


def _set_part(part: InstalledPart, design: VehicleDesign) -> VehicleDesign:
    parts = {other.id: other for other in design.parts} | {part.id: part}
    return replace(design, parts=tuple(parts.values()))
