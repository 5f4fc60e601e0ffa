"""A design's totals and performance."""

from fractions import Fraction
from math import floor

from msgspec import Struct

from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.catalog.entries import BodyKind, PlantKind
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.pricing import (
    ZERO,
    LineItem,
    compute_power,
    find_parts,
    list_line_items,
    round_half_up,
    sum_fractions,
    to_fraction,
)
from rallymarshal.car_wars.vehicles import Effect
from rallymarshal.core.explanations import Term

SPEED_STEP = Fraction(5, 2)
MAX_WEIGHT_PER_POWER = 3
HD_TRANSMISSION_WEIGHT_PER_POWER = 6

_ACCELERATIONS = {1: 15, 2: 10, MAX_WEIGHT_PER_POWER: 5}
"""In mph, by the most weight for each point of power."""


class Totals(Struct, frozen=True):
    """Of a vehicle without its sidecar, or of a sidecar."""

    items: tuple[LineItem, ...]
    cost: int
    weight: int
    load: int
    spaces: int
    cargo_spaces: int
    used_spaces: Fraction
    """By everything, in ordinary and cargo spaces."""
    used_non_cargo_spaces: Fraction
    """By what may not use cargo spaces."""


class DesignStats(Struct, frozen=True):
    totals: Totals
    sidecar_totals: Totals | None
    total_cost: int
    total_weight: int
    """Both include the sidecar."""
    power: Fraction
    acceleration: float
    """0 if the vehicle can't move."""
    top_speed: float
    hc_terms: tuple[Term, ...]
    hc: int
    hc_fast: int
    """Above 60 mph."""
    hc_off_road: int


def compute_stats(catalog: Catalog, design: VehicleDesign) -> DesignStats:
    """Return the figures with full loads and every occupant, and with overdrive and motors off."""
    totals = compute_totals(catalog, design)
    sidecar = compute_totals(catalog, design.sidecar) if design.sidecar else None
    weight = totals.weight + (sidecar.weight if sidecar else 0)
    power = compute_power(catalog, design)
    road_gains = _list_road_hc_gains(catalog, design)
    other_terms = _list_hc_terms(catalog, design, totals.weight)
    hc_terms = _cap_hc(catalog, design, [*other_terms, *road_gains])
    hc = sum(term.amount for term in hc_terms)
    off_road_terms = _cap_hc(catalog, design, other_terms)
    return DesignStats(
        totals=totals,
        sidecar_totals=sidecar,
        total_cost=totals.cost + (sidecar.cost if sidecar else 0),
        total_weight=weight,
        power=power,
        acceleration=_compute_acceleration(catalog, design, power, weight),
        top_speed=_compute_top_speed(catalog, design, power, weight),
        hc_terms=hc_terms,
        hc=hc,
        hc_fast=hc + bool(find_parts(catalog, design, Effect.SPOILER, Effect.AIRDAM)),
        hc_off_road=sum(t.amount for t in off_road_terms) + _get_off_road_change(catalog, design),
    )


def compute_totals(catalog: Catalog, design: VehicleDesign) -> Totals:
    rules, body = catalog.design, get_entry(catalog.bodies, design.body_id)
    items = tuple(list_line_items(catalog, design))
    load_percent = 100 + get_entry(catalog.chassis, design.chassis_id).load_percent
    percents = 100, rules.spaces_percent_with_one_shape, rules.spaces_percent_with_both_shapes
    spaces_percent = percents[design.is_streamlined + design.is_sloped]
    used_spaces = sum_fractions(item.figures.spaces for item in items)
    cargo = [item for item in items if item.is_cargo]
    return Totals(
        items=items,
        cost=round_half_up(sum_fractions(item.figures.cost for item in items)),
        weight=round_half_up(sum_fractions(item.figures.weight for item in items)),
        load=floor(to_fraction(body.load) * load_percent / 100),
        spaces=(body.spaces + rules.reversed_spaces * design.is_reversed) * spaces_percent // 100,
        cargo_spaces=body.cargo_spaces * spaces_percent // 100,
        used_spaces=used_spaces,
        used_non_cargo_spaces=used_spaces - sum(item.figures.spaces for item in cargo),
    )


def list_tire_effects(catalog: Catalog, design: VehicleDesign) -> list[set[Effect | None]]:
    """Return the effects of the options of each tire, the sidecar's included."""
    specs = [*design.tires.values(), *(design.sidecar.tires.values() if design.sidecar else ())]
    return [
        {get_entry(catalog.tire_options, option_id).effect for option_id in spec.option_ids}
        for spec in specs
    ]


def has_snow_traction(catalog: Catalog, design: VehicleDesign) -> bool:
    """Return whether it has chains, or snow tires on every wheel."""
    has_chains = bool(find_parts(catalog, design, Effect.SNOW))
    return has_chains or _has_on_every_tire(catalog, design, Effect.SNOW)


def _has_on_every_tire(catalog: Catalog, design: VehicleDesign, effect: Effect) -> bool:
    tires = list_tire_effects(catalog, design)
    return bool(tires) and all(effect in effects for effects in tires)


def _compute_acceleration(
    catalog: Catalog, design: VehicleDesign, power: Fraction, weight: int
) -> float:
    if find_parts(catalog, design, Effect.HD_TRANSMISSION):
        return float(SPEED_STEP) if weight <= HD_TRANSMISSION_WEIGHT_PER_POWER * power else 0
    return next((mph for ratio, mph in _ACCELERATIONS.items() if weight <= ratio * power), 0)


def _compute_top_speed(
    catalog: Catalog, design: VehicleDesign, power: Fraction, weight: int
) -> float:
    if not power:
        return 0
    rules = catalog.design
    is_gas = get_entry(catalog.plants, design.plant_id).kind is PlantKind.GAS
    speed = (rules.gas_speed_factor if is_gas else rules.electric_speed_factor) * power
    speed /= power + weight
    if design.is_streamlined:
        speed *= Fraction(100 + rules.streamlining_speed_percent, 100)
    chains = find_parts(catalog, design, Effect.SNOW)[:1]
    change = sum(catalog.accessories[part.catalog_id].amount for part in chains)
    return float(max(speed // SPEED_STEP * SPEED_STEP + change, ZERO))


def _list_hc_terms(catalog: Catalog, design: VehicleDesign, weight: int) -> list[Term]:
    """Return the terms that apply both on and off the road."""
    body = get_entry(catalog.bodies, design.body_id)
    suspension = get_entry(catalog.suspensions, design.suspension_id)
    is_car = body.kind is BodyKind.CAR
    sidecar = design.sidecar and get_entry(catalog.suspensions, design.sidecar.suspension_id)
    is_overweight = body.hc_weight_limit is not None and weight > body.hc_weight_limit
    has_fixed_front_guards = (
        (is_car or design.is_reversed)
        and not find_parts(catalog, design, Effect.RETRACTABLE_GUARDS)
        and any(
            wheel.startswith("front")
            for guard in find_parts(catalog, design, Effect.WHEELGUARD)
            for wheel in guard.target_ids
        )
    )
    axles = {(wheel.split()[0], spec) for wheel, spec in design.tires.items()}
    modifiers = [
        Term(body.hc, body.name.lower()),
        Term(-is_overweight, "weight"),
        Term(catalog.design.reversed_hc * design.is_reversed, "reversed"),
        Term(sidecar.other_hc if sidecar else 0, "sidecar"),
        Term(-has_fixed_front_guards, "front wheelguards"),
        Term(-(len(axles) > len(dict(axles))), "unlike tires on one axle"),
        Term(-has_snow_traction(catalog, design), "snow tires or chains"),
    ]
    base = Term(suspension.car_hc if is_car else suspension.other_hc, "suspension")
    return [base, *(term for term in modifiers if term.amount)]


def _list_road_hc_gains(catalog: Catalog, design: VehicleDesign) -> list[Term]:
    gains = {
        "radial tires": _has_on_every_tire(catalog, design, Effect.RADIAL),
        "active suspension": bool(find_parts(catalog, design, Effect.ACTIVE_SUSPENSION)),
    }
    return [Term(1, label) for label, applies in gains.items() if applies]


def _cap_hc(catalog: Catalog, design: VehicleDesign, terms: list[Term]) -> tuple[Term, ...]:
    excess = sum(term.amount for term in terms) - catalog.design.reversed_max_hc
    is_capped = design.is_reversed and excess > 0
    return (*terms, Term(-excess, "reversed trike's limit")) if is_capped else tuple(terms)


def _get_off_road_change(catalog: Catalog, design: VehicleDesign) -> int:
    kind = get_entry(catalog.bodies, design.body_id).kind
    is_suited = get_entry(catalog.suspensions, design.suspension_id).is_off_road
    loss = 0 if is_suited else catalog.design.off_road_hc_loss.get(kind, 0)
    return _has_on_every_tire(catalog, design, Effect.OFF_ROAD) - loss
