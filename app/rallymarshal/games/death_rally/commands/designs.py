"""Design revisions, the vehicles that are built from them, and the design library."""

from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.rules.versions import ensure_active_version, get_active_rules
from rallymarshal.car_wars.catalog.catalog import Catalog, get_entry
from rallymarshal.car_wars.catalog.entries import BodyKind
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.pricing import find_parts
from rallymarshal.car_wars.design.record_sheet import build_record_sheet
from rallymarshal.car_wars.design.stats import compute_stats, has_snow_traction
from rallymarshal.car_wars.vehicles import Effect, VehicleKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import clean_name
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import DesignRevision, SavedDesign, Vehicle
lazy from rallymarshal.car_wars.design.stock import list_stock_designs


def get_catalog(db: Database) -> Catalog:
    """Return the catalog with the campaign's house rules."""
    return get_active_rules(db, Catalog)


def get_vehicle_design(db: Database, vehicle: Vehicle) -> VehicleDesign | None:
    """Return the design that vehicle is built to, or None for a manual vehicle."""
    revision_id = vehicle.design.revision_id
    return db.get_row(DesignRevision, revision_id).content if revision_id else None


def apply_design(db: Database, vehicle: Vehicle, design: VehicleDesign) -> Vehicle:
    """Store design as a new revision, and return vehicle with its figures and record sheet.

    The caller stores the returned row. Damage and ammunition stay with their instance ids.
    """
    vehicle = apply_design_figures(get_catalog(db), vehicle, design)
    rules_id = ensure_active_version(db, Catalog)
    revision = db.insert_row(DesignRevision(rules_id=rules_id, content=design))
    return replace(vehicle, design=replace(vehicle.design, revision_id=revision.id))


def apply_design_figures(catalog: Catalog, vehicle: Vehicle, design: VehicleDesign) -> Vehicle:
    """Return vehicle with the figures and record sheet of design, and no revision."""
    kind = get_entry(catalog.bodies, design.body_id).kind
    if kind is BodyKind.SIDECAR:
        raise ValidationError("A sidecar is not a vehicle. Attach it to a cycle.")
    stats, sheet = compute_stats(catalog, design), build_record_sheet(catalog, design)
    has_snow_tires = has_snow_traction(catalog, design)
    # A stage applies the HC loss of snow tires itself, so the row's figures exclude it.
    return replace(
        vehicle,
        kind=VehicleKind(kind),
        hc=stats.hc + has_snow_tires,
        hc_fast=stats.hc_fast + has_snow_tires if stats.hc_fast != stats.hc else None,
        hc_off_road=stats.hc_off_road + has_snow_tires,
        top_speed=stats.top_speed or None,
        weight=stats.total_weight,
        cost=stats.total_cost,
        snow_tires=has_snow_tires,
        earth_station=bool(find_parts(catalog, design, Effect.EARTH_STATION)),
        tracked=True,
        design=sheet,
    )


def list_library_designs(db: Database) -> list[VehicleDesign]:
    """Return the campaign's saved designs, then the stock designs."""
    saved_designs = (row.content for row in db.find_rows(SavedDesign))
    return [*saved_designs, *(stock.design for stock in list_stock_designs())]


def save_design(db: Database, *, design: VehicleDesign) -> None:
    """Add design to the library, replacing any entry with the same name."""
    design = replace(design, name=clean_name(design.name, "design"))
    log.write_log_entry(db, f"Save the design {design.name}", label="Save a design")
    if saved := db.find_last_row(SavedDesign.Filter(name=design.name)):
        db.update_row(saved, content=design)
    else:
        db.insert_row(SavedDesign(name=design.name, content=design))


def delete_saved_design(db: Database, *, saved_design_id: int) -> None:
    saved = db.get_row(SavedDesign, saved_design_id)
    log.write_log_entry(db, f"Delete the design {saved.name}", label="Delete a design")
    db.delete_rows(saved)
