"""Spreads a design's spare weight over its faces as armor."""

from math import floor

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Pricing
from rallymarshal.car_wars.design.editing import list_faces
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.pricing import (
    compute_power,
    find_parts,
    price_armor,
    sum_fractions,
)
from rallymarshal.car_wars.design.stats import (
    HD_TRANSMISSION_WEIGHT_PER_POWER,
    MAX_WEIGHT_PER_POWER,
    compute_totals,
)
from rallymarshal.car_wars.vehicles import FACES, Armor, Effect
from rallymarshal.core.errors import ValidationError

DEFAULT_ARMOR_SHARES = dict(zip(FACES, (6, 5, 5, 5, 1.5, 2), strict=True))
_MAX_ARMOR_POINTS = 999


def compute_weight_limit(catalog: Catalog, design: VehicleDesign) -> int:
    """Return the most that the plant moves, with any sidecar."""
    has_transmission = find_parts(catalog, design, Effect.HD_TRANSMISSION)
    ratio = HD_TRANSMISSION_WEIGHT_PER_POWER if has_transmission else MAX_WEIGHT_PER_POWER
    return floor(ratio * compute_power(catalog, design))


def spread_armor(
    catalog: Catalog,
    design: VehicleDesign,
    *,
    max_cost: int | None = None,
    shares: dict[str, float] = DEFAULT_ARMOR_SHARES,
    is_in_sidecar: bool = False,
) -> VehicleDesign:
    """Return design with its spare weight added as plastic armor, in proportion to shares.

    max_cost limits the total cost, sidecar included. Left and right gain equally.
    """
    unit, other = (design.sidecar, design) if is_in_sidecar else (design, design.sidecar)
    if unit is None:
        raise ValidationError("The vehicle has no sidecar.")
    totals, other_totals = compute_totals(catalog, unit), other and compute_totals(catalog, other)
    weight_limit = totals.load
    if design.plant_id:
        moved_weight = compute_weight_limit(catalog, design)
        weight_limit = min(
            weight_limit, moved_weight - (other_totals.weight if other_totals else 0)
        )
    weight_left = weight_limit - float(sum_fractions(item.figures.weight for item in totals.items))
    cost_left = float("inf") if max_cost is None else max_cost
    cost_left -= float(sum_fractions(item.figures.cost for item in totals.items))
    cost_left -= other_totals.cost if other_totals else 0

    faces = list_faces(catalog, unit)
    point_cost, point_weight, _ = map(float, price_armor(catalog, unit, Armor(1)))
    plates = [
        entry
        for part in unit.parts
        if (entry := catalog.accessories.get(part.catalog_id))
        and entry.pricing is Pricing.FRONT_ARMOR
    ]
    groups: list[tuple[str, ...]] = [(face,) for face in faces if face not in ("left", "right")]
    groups += [("left", "right")] * ("left" in faces)
    prices = {group: (point_cost * len(group), point_weight * len(group)) for group in groups}
    prices["front",] = (
        point_cost * (1 + sum(plate.cost for plate in plates)),
        point_weight * (1 + sum(plate.weight for plate in plates)),
    )
    points = {face: unit.armor.get(face, Armor()).plastic for face in faces}
    while groups:
        group = min(groups, key=lambda group: points[group[0]] / shares[group[0]])
        cost, weight = prices[group]
        if cost > cost_left or weight > weight_left or points[group[0]] >= _MAX_ARMOR_POINTS:
            groups.remove(group)
            continue
        cost_left, weight_left = cost_left - cost, weight_left - weight
        for face in group:
            points[face] += 1
    armor = {face: replace(unit.armor.get(face, Armor()), plastic=points[face]) for face in faces}
    unit = replace(unit, armor=unit.armor | armor)
    return replace(design, sidecar=unit) if is_in_sidecar else unit
