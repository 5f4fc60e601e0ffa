"""Compares parsed results with the sheet's own totals and positions, and finds suspect rows."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean, median

from rallymarshal.core.text import normalize_name
from rallymarshal.core.times import SECOND, format_time
from rallymarshal.games.death_rally.importers.result_cells import (
    HOURS_WARNING,
    STATUS_MENTION,
    WITHDRAWN,
    guess_status,
)
from rallymarshal.games.death_rally.importers.result_rows import ResultRow
from rallymarshal.importers.mapping import NAME_REMARK, SourceMapping, split_words
from rallymarshal.importers.questions import IGNORE

_OUTLIER_FACTOR = 15
_REMARK_TITLE = re.compile(r"(?i)\b(?:note|comment|remark)")


class CarTotals:
    """A car's running totals, without and with penalties, up to its first non-finish."""

    def __init__(self, times: Mapping[int, int | str], penalties: Mapping[int, int]) -> None:
        finishes: list[int] = []
        while isinstance(time := times.get(len(finishes) + 1), int):
            finishes.append(time)
        self.stage_count = len(finishes)
        self.raw = [0, *accumulate(finishes)]
        self.penalized = [
            0,
            *accumulate(t + penalties.get(n, 0) for n, t in enumerate(finishes, 1)),
        ]


type CheckedRow = tuple[ResultRow, CarTotals]


def check_totals(
    mapping: SourceMapping,
    rows: Sequence[CheckedRow],
    stage_numbers: Mapping[str, int],
    *,
    is_long: bool,
    has_truncated_times: bool,
) -> None:
    """Ask about each stated total that is neither a running total nor a subtotal of the times."""
    stage_count = max(stage_numbers.values(), default=0)
    is_whole = not any(total.time % SECOND for row, _ in rows for total in row.totals)
    for row, car in rows:
        starts = {0}
        for total in row.totals:
            end = stage_numbers.get(total.last_stage, stage_count)
            end = min(end, car.stage_count) if row.is_withdrawn else end
            if end <= car.stage_count:
                spans = [(start, end) for start in starts if start < end] or [(0, end)]
                spans += [(0, car.stage_count), *[(max(end - 1, 0), end)] * is_long]
                tolerance = end * has_truncated_times
                differences = [
                    total.time - (sums[last] - sums[first])
                    for sums in (car.raw, car.penalized)
                    for first, last in spans
                ]
                if min(map(abs, differences)) > max(tolerance, (SECOND - 1) * is_whole):
                    reason = (
                        f"“{total.title}” gives {row.car} {format_time(total.time)}, but its times "
                        f"add up to {format_time(car.penalized[end])}, which a kept row uses."
                    )
                    mapping.resolve_row(row.row, None, reason)
            starts.add(end)


def check_positions(
    mapping: SourceMapping,
    rows: Sequence[CheckedRow],
    stage_numbers: Mapping[str, int],
    *,
    is_long: bool,
) -> None:
    """Ask if the stated positions contradict the times. In long format they may be by stage."""
    stage_count = max(stage_numbers.values(), default=0)
    groups: defaultdict[tuple[int, int], list[tuple[int, ResultRow, list[int]]]] = defaultdict(list)
    for row, car in rows if any(row.position for row, _ in rows) else ():
        stage = (
            stage_numbers.get(row.entries[0].stage, 0) if is_long and row.entries else stage_count
        )
        if row.is_withdrawn or car.stage_count < stage_count or not stage:
            continue
        keys = [car.penalized[-1]]
        if is_long:
            keys += [
                car.penalized[stage],
                *(s[stage] - s[stage - 1] for s in (car.raw, car.penalized)),
            ]
        if row.position is not None:
            groups[row.section, stage].append((row.position, row, keys))
        elif not is_long and not any(
            other.position for other, c in rows if c.penalized == car.penalized
        ):
            mapping.resolve_row(row.row, None, f"{row.car} has no position, but would be ranked.")
    for group in groups.values():
        group.sort(key=lambda entry: entry[0])
        conflicts = [
            [(a, b) for (p, a, x), (q, b, y) in pairwise(group) if p < q and x[n] > y[n]]
            for n in range(len(group[0][2]))
        ]
        for ahead, behind in min(conflicts, key=len):
            reason = (
                f"{behind.car} has position {behind.position}, but its time is better than that "
                f"of {ahead.car} in position {ahead.position}."
            )
            mapping.resolve_row(behind.row, None, reason)


def check_remarks(mapping: SourceMapping, rows: Sequence[ResultRow]) -> None:
    """Ask about text that isn't imported but may apply to a car: in a column, a name or a row."""
    rows_by_number = {row.row: row for row in rows}
    remark_columns = {n for n, title in enumerate(mapping.titles) if _REMARK_TITLE.search(title)}

    def is_unexplained(number: int, index: int, text: str) -> bool:
        row = rows_by_number.get(number)
        if row is None or not (index in remark_columns or STATUS_MENTION.search(text)):
            return False
        statuses = {entry.status.lower() for entry in row.entries if entry.status}
        return guess_status(text) not in (
            {WITHDRAWN, "dnf", "dns"} if row.is_withdrawn else statuses
        )

    def has_name_remark(number: int, _index: int, _text: str) -> bool:
        return number in rows_by_number and bool(re.search(NAME_REMARK, rows_by_number[number].car))

    names = {
        f" {split_words(n)} " for n in {row.car for row in rows} if re.search(r"[^\W\d]{3}", n)
    }
    mapping.check_cells([IGNORE], is_unexplained, "may change a time or a ranking")
    mapping.check_cells(["car"], has_name_remark, "may not be just a name")
    mapping.check_unread_rows(lambda text: any(name in f" {split_words(text)} " for name in names))


def check_reference_rows(mapping: SourceMapping, rows: Sequence[ResultRow]) -> None:
    """Ask about a car whose rows look like target or summary times, whatever its name."""
    rows_by_car: defaultdict[str, list[ResultRow]] = defaultdict(list)
    for row in rows:
        rows_by_car[normalize_name(row.car)].append(row)
    cars = list(rows_by_car.values())
    anonymous = [car for car in cars if not any(row.is_identified for row in car)]
    for car in anonymous:
        if any(row.is_withdrawn or e.status for row in car for e in row.entries):
            continue
        if 3 * len(anonymous) <= len(cars):
            reason = "has no team, number or position, unlike the others"
        elif (car is cars[0] or car is cars[-1]) and _is_aggregate(car, cars):
            reason = "has the best, worst or mean time of the others in every stage"
        else:
            continue
        for row in car:
            mapping.resolve_row(row.row, None, f"“{row.car[:40]}” {reason}, so may not be a car.")


def _is_aggregate(car: list[ResultRow], cars: list[list[ResultRow]]) -> bool:
    """Return whether car's times are the minimum, maximum or mean of the others', and no tie."""
    own, *others = (
        {entry.stage: entry.time for row in rows for entry in row.entries if entry.time}
        for rows in (car, *(other for other in cars if other is not car))
    )
    stages = [(time, [o[stage] for o in others if stage in o]) for stage, time in own.items()]
    if len(own) < 2 or own in others or any(len(times) < 2 for _, times in stages):
        return False
    return any(all(abs(t - f(times)) < 1 for t, times in stages) for f in (min, max, fmean))


def check_outliers(mapping: SourceMapping, rows: Sequence[ResultRow]) -> None:
    """Ask about times that are in another unit than the rest of their stage."""
    entries = [(row.row, e, e.time) for row in rows for e in row.entries if e.time and not e.status]
    reliable_times: defaultdict[str, list[int]] = defaultdict(list)
    for _, entry, time in entries:
        if not entry.could_be_minutes:
            reliable_times[entry.stage].append(time)
    medians = {stage: median(times) for stage, times in reliable_times.items()}
    if entries and not medians:
        row, _, time = entries[0]
        text = f"No time cell has any seconds, as in {format_time(time)}. {HOURS_WARNING}"
        mapping.diagnostics.add_note(row, f"{text} If you meant minutes, type 0:01:35.")
    longest = max(medians.values(), default=0)
    for row, entry, time in entries if medians else ():
        if time > _OUTLIER_FACTOR * medians.get(entry.stage, longest):
            reason = f"{format_time(time)} is far beyond the others."
            mapping.resolve_row(
                row, None, f"{reason} {HOURS_WARNING * entry.could_be_minutes}".strip()
            )
        elif time * _OUTLIER_FACTOR < medians.get(entry.stage, 0):
            mapping.resolve_row(row, None, f"{format_time(time)} is far below the others.")
