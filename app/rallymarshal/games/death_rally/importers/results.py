"""Parses past stage times, in long format (a row a stage and car) or wide (a column a stage)."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from rallymarshal.campaign.events.lifecycle import MAX_ENTRANTS
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ProgressCallback, ignore_progress
from rallymarshal.core.text import clean_name, format_count, normalize_name
from rallymarshal.core.times import format_gap, format_time
from rallymarshal.games.death_rally.importers import result_checks
from rallymarshal.games.death_rally.importers.result_cells import (
    CANCELLED,
    FINISHED,
    WITHDRAWN,
    CellParser,
)
from rallymarshal.games.death_rally.importers.result_columns import (
    NUMBERED_STAGE,
    PENALTY_ROLES,
    ROLES,
    guess_roles,
    score_results_header,
)
from rallymarshal.games.death_rally.importers.result_rows import ResultRow, RowReader, StageEntry
from rallymarshal.games.death_rally.rules.event_tables import MAX_STAGES
from rallymarshal.games.death_rally.rules.imported_times import DNF, DNS
from rallymarshal.importers.mapping import SourceMapping
from rallymarshal.importers.sources import Diagnostics, ImportPreview, ImportSource
from rallymarshal.importers.table_reader import normalize_title


@dataclass
class ParsedCar:
    name: str
    team: str
    row: int
    times: dict[int, int | str] = field(default_factory=dict)
    """Tenths of a second, DNF or DNS, for every stage number from 1 to the car's last."""
    penalties: dict[int, int] = field(default_factory=dict)
    withdrawn: bool = False


@dataclass
class ParsedResults:
    stages: list[str]
    """Stage names. A name is empty if the stage's label is only a number."""
    cars: list[ParsedCar]
    diagnostics: Diagnostics
    has_unitless_numbers: bool = False

    def build_preview(self) -> ImportPreview:
        def format_cell(car: ParsedCar, stage: int) -> str:
            time, penalty = car.times.get(stage, ""), car.penalties.get(stage)
            text = time if isinstance(time, str) else format_time(time)
            return f"{text} {format_gap(penalty)}" if penalty else text

        numbers = range(1, len(self.stages) + 1)
        withdrawn_count = sum(car.withdrawn for car in self.cars)
        return ImportPreview(
            f"{format_count(len(self.stages), 'stage')} and {format_count(len(self.cars), 'car')}"
            + (f", of which {withdrawn_count} withdrew" if withdrawn_count else ""),
            ["Car", "Team", "Status", *(self.stages[n - 1] or f"Stage {n}" for n in numbers)],
            [
                [
                    car.name,
                    car.team,
                    WITHDRAWN * car.withdrawn,
                    *(format_cell(car, n) for n in numbers),
                ]
                for car in self.cars
            ],
        )


def parse_results(
    source: ImportSource, *, unit: str = "", progress: ProgressCallback = ignore_progress
) -> ParsedResults:
    """Parse source. unit applies to unitless numbers whose column title gives no unit."""
    mapping = SourceMapping.from_source(
        source,
        score_results_header,
        ROLES,
        progress,
        "has no header row for stage times, or nothing below it. It needs the columns Stage, Car "
        "and Time, or Car and one column for each stage.",
    )
    diagnostics = mapping.diagnostics
    mapping.resolve_columns(
        guess_roles(mapping), ("stage", "time", "status", "total", *PENALTY_ROLES)
    )
    if not mapping.require_role("car"):
        return ParsedResults([], [], diagnostics)
    parser = CellParser(mapping, unit)
    reader = RowReader(mapping, parser)
    rows, is_long = reader.read_rows(progress), reader.label_column is not None
    parser.finish_parsing()
    stage_numbers, stage_names = _order_stages(_list_stages(rows, diagnostics), diagnostics)
    cars = _build_cars(rows, stage_numbers, diagnostics)
    unique_cars = list({id(car): car for car in cars.values()}.values())
    results = ParsedResults(stage_names, unique_cars, diagnostics, parser.has_unitless_numbers)
    _check_duplicate_names(results.cars, diagnostics)
    if all(error.question for error in diagnostics.errors):
        result_checks.check_outliers(mapping, rows)
        _fill_missing_times(results)
        for row in rows:
            row.is_withdrawn = cars[row.row].withdrawn
        result_checks.check_remarks(mapping, rows)
    if not diagnostics.errors:
        result_checks.check_reference_rows(mapping, rows)
    if not diagnostics.errors:
        totals = {id(c): result_checks.CarTotals(c.times, c.penalties) for c in unique_cars}
        checked_rows = [(row, totals[id(cars[row.row])]) for row in rows]
        result_checks.check_totals(
            mapping,
            checked_rows,
            stage_numbers,
            is_long=is_long,
            has_truncated_times=parser.has_truncated_times,
        )
        result_checks.check_positions(mapping, checked_rows, stage_numbers, is_long=is_long)
    return results


def _list_stages(rows: list[ResultRow], diagnostics: Diagnostics) -> list[str]:
    """Return the stage labels, without cancelled stages and those at the end that have no times."""
    entries: defaultdict[str, list[tuple[int, StageEntry]]] = defaultdict(list)
    for result_row in rows:
        for entry in result_row.entries:
            entries[entry.stage].append((result_row.row, entry))
    is_numbered = any(NUMBERED_STAGE.fullmatch(k) and len(v) > 1 for k, v in entries.items())
    labels: list[str] = []
    for label, stage_entries in reversed(entries.items()):
        row, statuses = stage_entries[0][0], Counter(e.status for _, e in stage_entries)
        has_values = any(e.time is not None or e.penalty for _, e in stage_entries)
        if statuses[CANCELLED] and not has_values:
            diagnostics.add_note(row, f"“{label}” was cancelled, so it is left out.")
        elif not labels and not has_values and not statuses[DNF] and not statuses[DNS]:
            diagnostics.add_note(row, f"“{label}” has no times yet.")
        elif is_numbered and len(stage_entries) == 1 and not NUMBERED_STAGE.fullmatch(label):
            diagnostics.add_error(row, f"“{label[:40]}” isn't a stage number.")
        else:
            labels.append(label)
    is_dated = all(re.match(r"\d{4}-\d\d-\d\d", label) for label in labels)
    return sorted(labels) if is_dated else labels[::-1]


def _build_cars(
    rows: list[ResultRow], stage_numbers: dict[str, int], diagnostics: Diagnostics
) -> dict[int, ParsedCar]:
    """Return the car of each row, by row number."""
    teams: defaultdict[str, dict[str, str]] = defaultdict(dict)
    finish_times: defaultdict[str, list[int]] = defaultdict(list)
    for row in rows:
        if row.team:
            teams[normalize_name(row.car)].setdefault(normalize_name(row.team), row.team)
        for entry in row.entries:
            if entry.time and entry.status not in (DNF, DNS):
                finish_times[entry.stage].append(entry.time)
    means = {stage: fmean(times) for stage, times in finish_times.items()}
    cars: dict[tuple[str, str], ParsedCar] = {}
    cars_by_row = {}
    for row in rows:
        with diagnostics.capture_errors(row.row):
            cars_by_row[row.row] = car = _get_or_create_car(
                row, cars, teams[normalize_name(row.car)]
            )
            car.withdrawn |= row.is_withdrawn
            for entry in (entry for entry in row.entries if entry.stage in stage_numbers):
                if note := _add_entry(
                    car, stage_numbers[entry.stage], entry, means.get(entry.stage, 0)
                ):
                    diagnostics.add_note(row.row, note)
        if len(cars) > MAX_ENTRANTS:
            raise ValidationError(f"A rally takes at most {MAX_ENTRANTS} cars.")
    return cars_by_row


def _add_entry(car: ParsedCar, stage: int, entry: StageEntry, mean_time: float) -> str:
    """Store entry in car, and return a note if its time is a non-finisher's."""
    time, status = entry.time, entry.status
    if status == CANCELLED or (status == FINISHED and time is None):
        raise ValidationError(
            f"{car.name} needs a time, DNF or DNS in stage {stage}, which others ran."
        )
    if time is None and status not in (DNF, DNS):
        if entry.penalty:
            raise ValidationError(f"{car.name} has a penalty but no time in stage {stage}.")
        return ""
    if stage in car.times:
        raise ValidationError(
            f"{car.name} already has a time for stage {stage}. If two cars have the same name, "
            "give the role Car to a column that tells them apart."
        )
    if time is not None and time <= 0 and status not in (DNF, DNS):
        raise ValidationError("A stage time must be more than zero. Write DNF for a non-finisher.")
    car.withdrawn |= status == WITHDRAWN
    car.times[stage] = status if time is None else time
    if entry.penalty:
        car.penalties[stage] = entry.penalty
    if time is None or status not in (DNF, DNS):
        return ""
    # Our exports give the time that was charged. Other sheets give the time driven.
    if time and time >= 1.5 * mean_time:
        return f"{car.name} is {status}, and is charged the time given."
    car.times[stage] = status
    return f"{car.name} is {status}, so it takes the non-finisher's time."


def _order_stages(
    labels: Sequence[str], diagnostics: Diagnostics
) -> tuple[dict[str, int], list[str]]:
    """Return the stage number of each label, and the stage names in order.

    Labels are sorted by their numbers if all have one, and otherwise keep their order.
    """
    matches = {label: NUMBERED_STAGE.fullmatch(label) for label in labels}
    keys: dict[str, int | str] = {label: normalize_name(label) for label in labels}
    names = {keys[label]: label for label in reversed(labels)}
    ordered_keys = list(dict.fromkeys(keys.values()))
    if all(matches.values()):
        keys = {label: int(match[1]) for label, match in matches.items() if match}
        names = {int(match[1]): match[2] or "" for match in matches.values() if match}
        ordered_keys = sorted(names, key=int)
        if ordered_keys != list(range(1, len(ordered_keys) + 1)):
            diagnostics.add_note(0, "Some stage numbers are missing, so the stages are renumbered.")
            names = {key: name or f"Listed as {key}" for key, name in names.items()}
    elif any(matches.values()):
        diagnostics.add_note(
            0, "Not every stage has a number, so they are taken in the order listed."
        )
    if len(ordered_keys) > MAX_STAGES:
        raise ValidationError(
            f"A rally has at most {MAX_STAGES} stages; this has {len(ordered_keys):,}."
        )
    numbers = {label: ordered_keys.index(key) + 1 for label, key in keys.items()}
    return numbers, [names[key][:100] for key in ordered_keys]


def _get_or_create_car(
    row: ResultRow, cars: dict[tuple[str, str], ParsedCar], teams: dict[str, str]
) -> ParsedCar:
    name, team = row.car, normalize_name(row.team) or next(iter(teams), "")
    if len(teams) > 1 and not row.team:
        raise ValidationError(f"Several teams have a car called {name}. Give this row's team.")
    if (key := (normalize_name(name), team)) not in cars:
        cars[key] = ParsedCar(
            clean_name(name, "car"), clean_name(teams[team], "team") if team else "", row.row
        )
    return cars[key]


def _check_duplicate_names(cars: list[ParsedCar], diagnostics: Diagnostics) -> None:
    """Report cars with equivalent names and no stage in common, which indicates a typo.

    Two teams may have cars of the same name, but then both have a time in some stage.
    """
    first_by_name: dict[str, ParsedCar] = {}
    for car in cars:
        other = first_by_name.setdefault(normalize_title(car.name) or car.name, car)
        if other is car or other.times.keys() & car.times.keys():
            continue
        if normalize_name(car.name) == normalize_name(other.name):
            text = f"{car.name} is under {car.team} here, but under {other.team}"
        else:
            text = f"“{car.name}” here is spelled “{other.name}”"
        diagnostics.add_error(car.row, f"{text} in row {other.row}.")


def _fill_missing_times(results: ParsedResults) -> None:
    diagnostics, stage_count = results.diagnostics, len(results.stages)
    for car in results.cars:
        last_stage = max(car.times, default=0)
        car.withdrawn |= last_stage < stage_count
        if missed_stages := [stage for stage in range(1, last_stage) if stage not in car.times]:
            stage_list = ", ".join(map(str, missed_stages))
            text = f"{car.name} has no time in stage {stage_list}, and takes the non-finisher's."
            diagnostics.add_note(car.row, text)
        car.times = {stage: car.times.get(stage, DNS) for stage in range(1, last_stage + 1)}
    if diagnostics.errors:
        return
    for stage in range(1, stage_count + 1):
        if not any(isinstance(car.times.get(stage), int) for car in results.cars):
            diagnostics.add_error(
                0, f"Nobody has a time in stage {stage}. Give one, or leave it out."
            )
    if not stage_count:
        diagnostics.add_error(0, "There are no times below the header row.")
