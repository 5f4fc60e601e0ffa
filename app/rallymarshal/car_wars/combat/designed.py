"""Builds a combatant from a vehicle design."""

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.combat.enums import Role
from rallymarshal.car_wars.combat.setup import CombatantSetup, PersonSetup
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.record_sheet import build_record_sheet
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.vehicles import Effect, VehicleKind

SEAT_ROLES: dict[Effect | None, Role] = {
    Effect.DRIVER: Role.DRIVER,
    Effect.GUNNER: Role.GUNNER,
    Effect.PASSENGER: Role.PASSENGER,
}


def apply_design(
    combatant: CombatantSetup, catalog: Catalog, design: VehicleDesign, person: PersonSetup
) -> CombatantSetup:
    """Return combatant with the figures of design, and a renamed copy of person in every seat."""
    stats, sheet = compute_stats(catalog, design), build_record_sheet(catalog, design)
    return replace(
        combatant,
        kind=VehicleKind(catalog.bodies[design.body_id].kind),
        sheet=sheet,
        crew=tuple(
            replace(
                person,
                name=f"{combatant.name} {p.name.lower()}",
                role=SEAT_ROLES[p.effect],
                seat=p.name,
            )
            for p in sheet.parts
            if p.effect in SEAT_ROLES
        ),
        weight=stats.total_weight,
        hc=stats.hc,
        hc_fast=stats.hc_fast,
        hc_off_road=stats.hc_off_road,
        top_speed=stats.top_speed,
    )
