"""Generates a legal, electric, armed and armored vehicle to a budget."""

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import BodyKind
from rallymarshal.car_wars.design.design_builder import DesignBuilder, InfeasibleError
from rallymarshal.car_wars.design.generation_request import (
    GenerationRequest,
    resolve_required_parts,
)
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.dice import RandomSource, choose_random
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import join_names

MAX_BUDGET = 1_000_000
_MAX_ATTEMPTS = 80
_NAME_PREFIXES = ("Iron", "Night", "Road", "Dust", "Storm", "Ash", "Steel", "Red", "Grey", "Salt")
_NAME_NOUNS = ("Jackal", "Shrike", "Adder", "Badger", "Mantis", "Pike", "Lynx", "Rook", "Boar")


def generate_design(
    catalog: Catalog, request: GenerationRequest, rng: RandomSource
) -> VehicleDesign:
    """Return a design that costs 90% to 100% of the budget, or raise ValidationError."""
    if not 0 < request.budget <= MAX_BUDGET:
        raise ValidationError(f"The budget must be from $1 to ${MAX_BUDGET:,}.")
    if request.crew_count is not None and not 1 <= request.crew_count <= 10:
        raise ValidationError(f"The crew must be from 1 to 10, not {request.crew_count}.")
    required = resolve_required_parts(catalog, request)
    kind = request.kind or VehicleKind.CAR
    for body_id in required["bodies"]:
        body = catalog.bodies[body_id]
        kind = VehicleKind.CYCLE if body.kind is BodyKind.SIDECAR else VehicleKind(body.kind)
        if request.kind not in (None, kind):
            raise ValidationError(f"A {request.kind} can't have a {body.name.lower()} body.")
    name = request.name or " ".join(choose_random(n, rng) for n in (_NAME_PREFIXES, _NAME_NOUNS))
    cost_scale, reasons = 1.0, []
    for _ in range(_MAX_ATTEMPTS):
        try:
            builder = DesignBuilder(catalog, replace(request, kind=kind), required, rng, cost_scale)
            return replace(builder.build_design(), name=name)
        except InfeasibleError as error:
            cost_scale = min(max(cost_scale * error.cost_scale, 0.05), 8)
            reasons.append(str(error))
    parts = f" with {join_names(request.required_parts)}" if request.required_parts else ""
    raise ValidationError(
        f"No legal {kind}{parts} was found for ${request.budget:,}. "
        + max(reasons, key=reasons.count)
    )
