"""Reconciles a design that was read from a stat line with a manual vehicle's record sheet."""

import re

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.names import find_entry_id
from rallymarshal.car_wars.design import editing
from rallymarshal.car_wars.design.model import InstalledPart, VehicleDesign
from rallymarshal.car_wars.vehicles import POWER_PLANT, Design, Location, Part
from rallymarshal.core.errors import ValidationError

_PART_NAME = re.compile(r"(?P<name>.*?)(?: \((?P<mount>[^()]*)\))?(?: \(?\d+\)?)?", re.S)


def merge_record_sheet(catalog: Catalog, design: VehicleDesign, sheet: Design) -> VehicleDesign:
    """Return design with the armor of sheet, and with its parts under their names as instance ids.

    Damage and ammunition are keyed by those names, and so stay with the parts. Raise
    ValidationError if sheet has a part that the catalog lacks.
    """
    faces = editing.list_faces(catalog, design)
    armor = {face: armor for face, armor in sheet.armor.items() if face in faces}
    design, new_ids = replace(design, armor=design.armor | armor), dict[str, str]()
    for part in sheet.parts:
        if part.category == POWER_PLANT:
            continue
        catalog_id, location = _identify_part(catalog, part)
        candidates = [
            other
            for other in design.list_all_parts()
            if other.catalog_id == catalog_id and other.id not in new_ids
        ]
        if not candidates:
            design = editing.add_part(catalog, design, catalog_id, location)
            candidates = [design.parts[-1]]
        new_ids[min(candidates, key=lambda other: other.location != location).id] = part.name
    names = {name.casefold() for name in new_ids.values()}
    for other in design.list_all_parts():
        if other.id not in new_ids and other.id.casefold() in names:
            new_ids[other.id] = f"{other.id} (stat line)"
    return _rename_parts(design, new_ids)


def _identify_part(catalog: Catalog, part: Part) -> tuple[str, Location | None]:
    match = _PART_NAME.fullmatch(part.name)
    name, mount = match.group("name", "mount") if match else (part.name, None)
    entries = {**catalog.weapons, **catalog.accessories}
    if (catalog_id := find_entry_id(entries, part.catalog_id or name)) is None:
        raise ValidationError(
            f"The catalog has no “{name}”. Add it as a custom part in the Designer, "
            "or remove it from the vehicle."
        )
    return catalog_id, part.location or (Location(mount) if mount and mount in Location else None)


def _rename_parts(design: VehicleDesign, new_ids: dict[str, str]) -> VehicleDesign:
    def rename_part(part: InstalledPart) -> InstalledPart:
        target_ids = tuple(new_ids.get(id_, id_) for id_ in part.target_ids)
        return replace(part, id=new_ids.get(part.id, part.id), target_ids=target_ids)

    sidecar = design.sidecar and _rename_parts(design.sidecar, new_ids)
    return replace(design, parts=tuple(map(rename_part, design.parts)), sidecar=sidecar)
