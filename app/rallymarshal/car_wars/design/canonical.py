"""The canonical form of a new design, in which equal vehicles compare equal."""

from collections import Counter

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Category, Mount, Weapon
from rallymarshal.car_wars.design.editing import list_faces
from rallymarshal.car_wars.design.model import InstalledPart, VehicleDesign
from rallymarshal.car_wars.vehicles import Armor, Location

_LOCATIONS = (*Location, None)
_LEVEL_COUNT = 5


def canonicalize_design(catalog: Catalog, design: VehicleDesign) -> VehicleDesign:
    """Return design with its parts sorted and renumbered. Never use it on an owned vehicle."""
    units = [design, *([design.sidecar] if design.sidecar else [])]
    new_ids: dict[str, str] = {}
    name_counts: Counter[str] = Counter()
    sorted_parts: list[list[InstalledPart]] = [[] for _ in units]

    def list_targets(part: InstalledPart) -> list[str]:
        indexes = {old_id: index for index, old_id in enumerate(new_ids)}
        target_ids = sorted(part.target_ids, key=lambda id_: (indexes.get(id_, -1), id_))
        return [new_ids.get(target_id, target_id) for target_id in target_ids]

    # A part's targets are on a lower level, so they have their new ids before it is sorted.
    for level in range(_LEVEL_COUNT):
        for unit, unit_parts in zip(units, sorted_parts, strict=True):
            parts = [
                replace(part, target_ids=tuple(list_targets(part))) if part.target_ids else part
                for part in unit.parts
                if _get_level(catalog, part) == level
            ]
            parts.sort(key=lambda p: (_LOCATIONS.index(p.location), p.catalog_id, p.target_ids))
            for part in parts:
                name = catalog.get_part_entry(part.catalog_id).name
                name_counts[name] += 1
                new_ids[part.id] = f"{name} {name_counts[name]}" if name_counts[name] > 1 else name
                unit_parts.append(replace(part, id=new_ids[part.id]))
    main, *sidecars = (
        replace(
            unit,
            parts=tuple(parts),
            armor=dict.fromkeys(list_faces(catalog, unit), Armor()) | unit.armor,
            plant_upgrade_ids=tuple(sorted(unit.plant_upgrade_ids)),
        )
        for unit, parts in zip(units, sorted_parts, strict=True)
    )
    return replace(main, sidecar=next(iter(sidecars), None))


def _get_level(catalog: Catalog, part: InstalledPart) -> int:
    entry = catalog.get_part_entry(part.catalog_id)
    if isinstance(entry, Weapon):
        return 1
    if entry.category is Category.OCCUPANT:
        return 0
    return {Mount.COMPONENT: 3, Mount.LINK: 4}.get(entry.get_mount(), 2)
