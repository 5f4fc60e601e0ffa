"""The design that results from fitting one spare to a designed vehicle."""

from collections.abc import Sequence

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Pricing
from rallymarshal.car_wars.catalog.names import find_entry_id
from rallymarshal.car_wars.design import editing, spares
from rallymarshal.car_wars.design.model import TireSpec, VehicleDesign
from rallymarshal.car_wars.design.refit import DesignEdit, edit_sidecar
from rallymarshal.car_wars.vehicles import (
    POWER_PLANT,
    SIDECAR_PREFIX,
    Armor,
    Effect,
    Location,
    Part,
)
from rallymarshal.core.errors import ValidationError


def fit_tire(catalog: Catalog, design: VehicleDesign, wheel: str, tire: Part) -> VehicleDesign:
    """Return design with tire on wheel. A typed tire is matched by name, and has no size."""
    type_name, *option_names = tire.name.split()
    type_id = tire.catalog_id or find_entry_id(catalog.tires, type_name)
    option_ids = [find_entry_id(catalog.tire_options, name) for name in option_names]
    if type_id is None or not (tire.catalog_id or all(option_ids)):
        raise _create_unlisted_error(tire)
    spec = TireSpec(type_id, tire.option_ids or tuple(filter(None, option_ids)))

    def set_tire(unit: VehicleDesign) -> VehicleDesign:
        if tire.size not in ("", size := spares.get_tire_size(catalog, unit.body_id)):
            raise ValidationError(f"That tire is {tire.size} size, and the wheel is {size} size.")
        return editing.set_tires(unit, spec, [wheel.removeprefix(SIDECAR_PREFIX)])

    return _edit_unit(design, wheel, set_tire)


def fit_part(catalog: Catalog, design: VehicleDesign, part: Part, face: str) -> VehicleDesign:
    """Return design with part added on face. A power plant replaces the current one."""
    catalog_id = part.catalog_id or spares.find_catalog_id(catalog, part.name)
    if not catalog_id:
        raise _create_unlisted_error(part)
    if part.category == POWER_PLANT:
        return replace(design, plant_id=catalog_id, plant_upgrade_ids=part.option_ids)
    if catalog_id not in catalog.weapons | catalog.accessories:
        raise ValidationError(f"Fit the {part.name} with a refit in the designer.")
    if part.size not in ("", design.body_id):
        raise ValidationError(f"The {part.name} fits a {part.size}, not a {design.body_id}.")
    entry = catalog.accessories.get(catalog_id)
    points = part.dp if entry and entry.pricing in (Pricing.DP, Pricing.DP_AND_SPACE) else None
    location = Location(face) if face in Location else None
    fitted = editing.add_part(catalog, design, catalog_id, location, points=points)
    installed = replace(
        fitted.parts[-1],
        is_infrared=spares.INFRARED_OPTION in part.option_ids,
        armor_type_id=next((id_ for id_ in part.option_ids if id_ in catalog.armor_types), ""),
    )
    return editing.replace_part(fitted, installed)


def remove_part(catalog: Catalog, design: VehicleDesign, part: Part) -> VehicleDesign:
    if part.location is Location.PLANT or part.effect in (Effect.DRIVER, Effect.ROLL_CAGE):
        raise ValidationError(
            f"The {part.name} can't be removed. A plant or tank is replaced by fitting another."
        )
    return editing.uninstall_part(catalog, design, part.name)


def set_armor(design: VehicleDesign, changes: Sequence[tuple[str, Armor]]) -> VehicleDesign:
    """Return design with the armor of each face, named as on the record sheet."""

    def set_face(face: str, armor: Armor) -> DesignEdit:
        unit_face = face.removeprefix(SIDECAR_PREFIX)
        return lambda unit: replace(unit, armor=unit.armor | {unit_face: armor})

    if len({face.startswith(SIDECAR_PREFIX) for face, _ in changes}) > 1:
        raise ValidationError("Armor can't be moved between a cycle and its sidecar.")
    for face, armor in changes:
        design = _edit_unit(design, face, set_face(face, armor))
    return design


def _edit_unit(design: VehicleDesign, sheet_name: str, edit: DesignEdit) -> VehicleDesign:
    return edit_sidecar(edit, design) if sheet_name.startswith(SIDECAR_PREFIX) else edit(design)


def _create_unlisted_error(part: Part) -> ValidationError:
    return ValidationError(
        f"“{part.name[:60]}” is not in the catalog, so a designed vehicle can't take it. "
        "Add a custom part of that name in the designer."
    )
