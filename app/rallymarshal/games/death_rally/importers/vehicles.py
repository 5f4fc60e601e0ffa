"""Adds parsed stat lines to a team as vehicles."""

from functools import cache

from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.design.conversion import merge_record_sheet
from rallymarshal.car_wars.design.resolution import require_design
from rallymarshal.car_wars.design.stat_line.parser import ParsedStatLine, list_differences
from rallymarshal.car_wars.vehicles import Effect, VehicleKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.money import format_money
from rallymarshal.core.progress import ProgressCallback, ignore_progress, iterate_with_progress
from rallymarshal.core.text import clean_name, format_count, generate_unique_names
from rallymarshal.games.death_rally.commands import (
    designs,
    past_rallies,
    roster,
    seating,
    vehicle_validation,
)
from rallymarshal.games.death_rally.commands.transactions import (
    create_payment_posting,
    record_transaction,
)
from rallymarshal.games.death_rally.importers.stat_lines import ParsedStatLines, StatLine
from rallymarshal.games.death_rally.rules.vehicle_state import is_sheet_newly_complete
from rallymarshal.importers.sources import Diagnostics
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Vehicle

FALLBACK_TEAM_NAME = "Imported vehicles"
_FIELDS_BY_LABEL = {
    "top speed": "top_speed",
    "HC": "hc",
    "HC above 60 mph": "hc_fast",
    "off-road HC": "hc_off_road",
}


def get_default_team_name(db: Database) -> str:
    """Return the only team's name if it is in no unsettled rally, or else FALLBACK_TEAM_NAME.

    Thus a vehicle never goes to one of several players' teams by default.
    """
    active_teams = teams.get_active_teams(db)
    return (
        active_teams[0].name
        if len(active_teams) == 1 and not roster.find_unsettled_rally(db, active_teams[0].id)
        else FALLBACK_TEAM_NAME
    )


def import_vehicles(
    db: Database,
    *,
    lines: ParsedStatLines,
    team: str,
    is_paid: bool = False,
    override: str = "",
    progress: ProgressCallback = ignore_progress,
) -> None:
    """Add the vehicles in lines to team: designed if the line resolves, and otherwise manual.

    A vehicle of the same name with no stat line, armor or tires (from quick entry or a roster) is
    updated. Any other is unchanged, and the new one gets a numbered name. Adding a vehicle during a
    rally requires override, the reason to log.
    """
    lines.diagnostics.raise_for_errors()
    log.set_undo_label(db, f"Import {format_count(len(lines.vehicles), 'vehicle')}")
    team_id, diagnostics = past_rallies.get_or_create_team(db, team).id, Diagnostics()
    vehicles_by_name = {
        vehicle.name.casefold(): vehicle for vehicle in teams.get_team_vehicles(db, team_id)
    }
    get_unique_names = cache(lambda name: generate_unique_names(name, vehicles_by_name))
    has_added, has_free_crew, total_cost = False, True, 0
    for line in iterate_with_progress(lines.vehicles, progress):
        with diagnostics.capture_errors(line.row):
            base_name = clean_name(line.name or "Unnamed vehicle", "vehicle")
            existing = vehicles_by_name.get(base_name.casefold())
            if not existing or existing.stat_line or existing.design.armor or existing.design.tires:
                name = clean_name(next(get_unique_names(base_name)), "vehicle")
                existing, has_added = Vehicle(team_id=team_id, name=name), True
            vehicle = vehicle_validation.validate_vehicle_stats(_build_vehicle(db, existing, line))
            if is_paid and vehicle.cost is None:
                raise ValidationError(f"{vehicle.name} has no cost to pay. Add one to its line.")
            total_cost += vehicle.cost or 0
            vehicles_by_name[vehicle.name.casefold()] = vehicle = roster.upsert_vehicle(db, vehicle)
            if has_free_crew or existing.id:
                has_free_crew = _seat_crew(db, vehicle, line.parsed)
            log.write_log_entry(db, f"Import the vehicle {vehicle.name}")
    diagnostics.raise_for_errors()
    new_vehicle = Vehicle(team_id=team_id, name="")
    violations = roster.find_new_vehicle_violations(db, new_vehicle) if has_added else []
    cost, text = total_cost * is_paid, f"Bought {format_count(len(lines.vehicles), 'vehicle')}"
    payment = create_payment_posting(db, team_id, cost, text, override, violations)
    if cost:
        record_transaction(db, team_id, "an entry", f"{text}, for {format_money(cost)}", [payment])


def _build_vehicle(db: Database, vehicle: Vehicle, line: StatLine) -> Vehicle:
    """Return vehicle built to the line's design. Where the figures differ, the stated ones hold."""
    catalog = designs.get_catalog(db)
    try:
        design = merge_record_sheet(catalog, require_design(catalog, line.parsed), vehicle.design)
    except ValidationError:
        return merge_stat_line(vehicle, line)
    vehicle = designs.apply_design(db, vehicle, replace(design, name=vehicle.name))
    changes: dict[str, float] = {}
    for label, stated, computed in list_differences(catalog, line.parsed):
        if label.endswith(("cost", "weight")):  # The row has the sum with the sidecar's.
            name = label.split()[-1]
            changes[name] = round(changes.get(name, getattr(vehicle, name)) + stated - computed)
        elif name := _FIELDS_BY_LABEL.get(label, ""):
            changes[name] = stated
    if "hc" in changes and vehicle.hc is not None:
        for name in ("hc_fast", "hc_off_road"):
            if getattr(line, name) is None and (value := getattr(vehicle, name)) is not None:
                changes[name] = value + changes["hc"] - vehicle.hc
    return replace(vehicle, stat_line=line.text, **changes)


def _seat_crew(db: Database, vehicle: Vehicle, reading: ParsedStatLine) -> bool:
    """Seat the crew that reading has. Return False if nobody was left to drive."""
    catalog, parts = designs.get_catalog(db), reading.draft.list_all_parts()
    entries = filter(None, (catalog.accessories.get(part.catalog_id) for part in parts))
    effects = {Effect.DRIVER, *(entry.effect for entry in entries)}
    if vehicle.design.revision_id and not effects & seating.SECOND_SEAT_EFFECTS:
        db.update_row(vehicle, gunner_id=None)
    seating.fill_seats(db, vehicle.id, effects)
    return db.get_row(Vehicle, vehicle.id).driver_id is not None


def merge_stat_line(vehicle: Vehicle, line: StatLine) -> Vehicle:
    """Return vehicle with the values that line states. Existing parts are kept."""
    kind = VehicleKind(line.kind or vehicle.kind)
    stats = {
        name: value
        for name in ("hc", "hc_fast", "hc_off_road", "top_speed", "weight")
        if (value := getattr(line, name)) is not None
    }
    return replace(
        vehicle,
        kind=kind,
        tracked=vehicle.tracked or is_sheet_newly_complete(kind, vehicle.design, line.design),
        cost=vehicle.cost if line.cost is None else round(line.cost),
        snow_tires=line.snow_tires or vehicle.snow_tires,
        earth_station=line.earth_station or vehicle.earth_station,
        design=replace(line.design, parts=vehicle.design.parts or line.design.parts),
        stat_line=line.text,
        **stats,
    )
