"""Creates a rally from parsed stage times, and converts a rally's times back to rows."""

from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.stages.state import load_stored_result
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EntrantId, EventId
from rallymarshal.core.progress import ProgressCallback, ignore_progress, iterate_with_progress
from rallymarshal.core.text import normalize_name
from rallymarshal.core.times import SECOND
from rallymarshal.games.death_rally.commands import past_rallies, rallies, roster
from rallymarshal.games.death_rally.importers.result_cells import WITHDRAWN
from rallymarshal.games.death_rally.importers.results import ParsedCar, ParsedResults
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.importers.sources import Diagnostics
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Balance, Entrant, Event, EventState, LedgerLine, Stage

_MAX_UNMATCHED_STAGES = 3
"""An event with no matching time in this many stages is not a duplicate."""


def import_results(
    db: Database,
    *,
    results: ParsedResults,
    name: str,
    stage_count: int,
    paid: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> EventId:
    """Create a rally of stage_count stages, and return its id.

    It stays open if stage_count exceeds the stages in results. Otherwise it awaits settlement, or
    is settled with no payout if paid is true.
    """
    log.set_undo_label(db, f"Import the results of {name}")
    entries, imported_count = (
        prepare_entries(db, results, stage_count, paid=paid),
        len(results.stages),
    )
    plan = rallies.create_custom_plan(stage_count=stage_count)
    named_stages = (replace(s, name=n) for s, n in zip(plan.stages, results.stages, strict=False))
    plan = replace(plan, name=name, stages=(*named_stages, *plan.stages[imported_count:]))
    event, entrant_ids = lifecycle.create_event(
        db, game=Rules.game, name=name, entries=entries, is_played_today=False
    )
    lifecycle.set_terms(db, event, rallies.RallyTerms(plan))
    cars = dict(zip(entrant_ids, results.cars, strict=True))
    _withdraw_cars(db, cars, after_stage=0)
    for stage in iterate_with_progress(range(1, imported_count + 1), progress):
        past_rallies.add_imported_stage(
            db,
            event_id=event.id,
            times={n: car.times[stage] for n, car in cars.items() if stage in car.times},
            penalties={n: c.penalties[stage] for n, c in cars.items() if stage in c.penalties},
        )
        _withdraw_cars(db, cars, after_stage=stage)
    if paid:
        past_rallies.settle_without_payout(db, event_id=event.id)
    return event.id


def prepare_entries(
    db: Database, results: ParsedResults, stage_count: int, *, paid: bool
) -> list[lifecycle.EventEntry]:
    """Validate results against the campaign, and return an entry for each car.

    This is the only step of an import that can conflict with the campaign, and it is fast enough
    for a preview. It creates any missing teams and vehicles.
    """
    results.diagnostics.raise_for_errors()
    imported_count = len(results.stages)
    if stage_count < imported_count:
        raise ValidationError(
            f"The rally can't have {stage_count} stages: there are times for {imported_count}."
        )
    if paid and stage_count > imported_count:
        raise ValidationError("A rally that was already paid has no stages to come.")
    for event in db.find_rows(Event.Filter(game=Rules.game)):
        if _is_duplicate_event(db, event, results):
            raise ValidationError(
                f"These times are already here, as {event.name}. A rally never pays twice. "
                "To change a few of them, correct it from the timeline."
            )
    return _resolve_entries(db, results, paid=paid, has_more_stages=stage_count > imported_count)


def build_result_rows(db: Database, event_id: EventId) -> list[list[str | float]]:
    """Return a header and one row for each car in each closed stage, from published data.

    Importing the rows reproduces the same totals.
    """
    entrant_infos = entrants.get_entrant_infos(db, event_id)
    entrant_ids = tuple(map(EntrantId, entrant_infos))
    accounts: dict[int, int | None] = {
        b.id: b.entrant_id
        for b in db.find_rows(Balance.Filter(entrant_id=entrant_ids, kind="time"))
    }
    sums = db.sum_column(
        LedgerLine.Filter(event_id=event_id, public=True), "amount", ["stage_id", "balance_id"]
    )
    amounts = {
        (stage_id, accounts[row]): amount
        for (stage_id, row), amount in sums.items()
        if row in accounts
    }
    rows: list[list[str | float]] = []
    last_rows: dict[int, list[str | float]] = {}
    remainders = {car: amounts.get((None, car), 0) for car in entrant_infos}
    for stage in db.find_rows(Stage.Filter(event_id=event_id)):
        result: StageResult | None = load_stored_result(db, stage, published=True)
        if result is None:
            continue
        label = f"{stage.number} {result.name}" if result.name else stage.number
        for car, entrant_info in entrant_infos.items():
            remainders[car] += amounts.get((stage.id, car), 0)
            if car in result.times and (time := result.times[car].total):
                penalty, remainders[car] = remainders[car] - time, 0
                status = result.unfinished.get(car, "")
                row: list[str | float]
                row = [
                    label,
                    entrant_info.name,
                    entrant_info.team,
                    time / SECOND,
                    penalty / SECOND,
                    status,
                ]
                rows.append(row)
                last_rows[car] = row
    for car, row in last_rows.items():
        row[4] = (round(float(row[4]) * SECOND) + remainders[car]) / SECOND
        if entrant_infos[car].withdrawn:
            row[5] = WITHDRAWN
    return [["Stage", "Car", "Team", "Time (seconds)", "Penalty (seconds)", "Status"], *rows]


def _is_duplicate_event(db: Database, event: Event, results: ParsedResults) -> bool:
    """Return whether over half of the times match event's, which may have been corrected."""
    ids_by_name: dict[str, int] = {
        normalize_name(entrant.name): entrant.id
        for entrant in db.find_rows(Entrant.Filter(event_id=event.id))
    }
    ids_by_name |= {
        normalize_name(entrant_info.name): car
        for car, entrant_info in entrants.get_entrant_infos(db, event.id).items()
    }
    cars = [car for car in results.cars if normalize_name(car.name) in ids_by_name]
    matches: list[bool] = []
    for number in range(1, len(results.stages) + 1) if cars else ():
        stage = db.find_last_row(Stage.Filter(event_id=event.id, number=number))
        result: StageResult | None = load_stored_result(db, stage) if stage else None
        if result is None:
            break
        stored_times = {(car, time.total) for car, time in result.times.items()}
        times = (
            (ids_by_name.get(normalize_name(car.name)), car.times.get(number))
            for car in results.cars
        )
        matches += [time in stored_times for time in times if isinstance(time[1], int)]
        if number >= _MAX_UNMATCHED_STAGES and not any(matches):
            break
    return 2 * sum(matches) > len(matches)


def _resolve_entries(
    db: Database, results: ParsedResults, *, paid: bool, has_more_stages: bool
) -> list[lifecycle.EventEntry]:
    entries_by_name: dict[str, list[lifecycle.EventEntry]] = {}
    for team in teams.get_active_teams(db):
        for vehicle in teams.get_team_vehicles(db, team.id):
            entry = lifecycle.EventEntry(vehicle.name, team.id, vehicle.id)
            entries_by_name.setdefault(normalize_name(vehicle.name), []).append(entry)
    entries, diagnostics = [], Diagnostics()
    for car in results.cars:
        with diagnostics.capture_errors(car.row):
            matches = entries_by_name.get(normalize_name(car.name), [])
            if car.team:
                team = past_rallies.get_or_create_team(db, car.team)
                vehicle = past_rallies.get_or_create_vehicle(db, team.id, car.name)
                matches = [lifecycle.EventEntry(vehicle.name, team.id, vehicle.id)]
            if len(matches) > 1:
                raise ValidationError(
                    f"Several teams have a car called {car.name}. Add a Team column."
                )
            entries.append(entry := matches[0] if matches else lifecycle.EventEntry(car.name))
            active_event = (
                roster.find_unsettled_rally(db, entry.team_id)
                if entry.team_id and not paid
                else None
            )
            if active_event and (has_more_stages or active_event.state is EventState.OPEN):
                raise ValidationError(
                    f"The team of {car.name} is still in {active_event.name}. Settle that first, "
                    "or import this rally as already paid."
                )
    diagnostics.raise_for_errors()
    return entries


def _withdraw_cars(db: Database, cars: dict[EntrantId, ParsedCar], *, after_stage: int) -> None:
    for entrant_id, car in cars.items():
        if car.withdrawn and len(car.times) == after_stage:
            entrant = db.update_row(db.get_row(Entrant, entrant_id), withdrawn=True)
            log.write_log_entry(db, f"{car.name} withdraws", event_id=entrant.event_id, public=True)
