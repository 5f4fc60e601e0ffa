"""Converts the rows of a results sheet to stage entries, totals and positions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from msgspec import Struct

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.games.death_rally.importers.result_cells import (
    CANCELLED,
    FINISHED,
    STATUS_MENTION,
    WITHDRAWN,
    CellParser,
    could_be_minutes,
    guess_status,
)
from rallymarshal.games.death_rally.importers.result_columns import (
    NUMBERED_STAGE,
    PENALTY_ROLES,
    find_identity_columns,
    find_label_column,
    split_unit,
)
from rallymarshal.games.death_rally.rules.imported_times import DNF, DNS
from rallymarshal.importers.mapping import SourceMapping, guess_is_data_row
from rallymarshal.importers.questions import CellValue
from rallymarshal.importers.table_reader import format_cell_value
from rallymarshal.importers.value_parsers import is_null_marker, parse_unitless_number

_POSITION = re.compile(r"(?i)[=tp#]?(\d{1,4})(?:st|nd|rd|th)?[.=)]?")
_NAME_WITH_STATUS = re.compile(r"(.+?)(?: - | (?=[A-Z]{2,4}$)| ?[(\[])([^()\[\]]+)[)\]]?")


class StageEntry(Struct):
    stage: str
    time: int | None
    status: str
    penalty: int = 0
    could_be_minutes: bool = False


class StatedTotal(Struct, frozen=True):
    title: str
    time: int
    last_stage: str
    """The label of the last stage that it covers. Empty if it covers the rally."""


@dataclass(slots=True)
class ResultRow:
    row: int
    car: str
    team: str
    section: int
    """The row number of the heading above. Positions may restart under each."""
    is_identified: bool
    """It has a team, a number, a position or the like, as a row of reference times does not."""
    entries: list[StageEntry] = field(default_factory=list)
    totals: list[StatedTotal] = field(default_factory=list)
    position: int | None = None
    is_withdrawn: bool = False


@lru_cache(maxsize=256)
def _normalize_label(value: CellValue) -> str:
    """Return value as text, with `03` and `3.0` as `3`."""
    number = parse_unitless_number(value)
    return format_cell_value(value if number is None else float(number))


def _is_heading(cells: list[CellValue]) -> bool:
    return len(cells) - cells.count("") == 1


class RowReader:
    """Reads long format (a row for each stage and car) and wide (a column for each stage)."""

    def __init__(self, mapping: SourceMapping, parser: CellParser) -> None:
        self._mapping, self._parser = mapping, parser
        self.label_column = find_label_column(mapping, mapping.roles)
        self._columns = {role: mapping.find_columns(role) for role in mapping.layout.role_labels}
        self._identity_columns = find_identity_columns(mapping)
        self._labels = {
            n: re.sub(r"(?i)(?<=\d)\W+time$", "", split_unit(mapping.titles[n])[0]) or f"#{n + 1}"
            for n in mapping.find_columns("stage", "time")
            if n != self.label_column
        }
        matches = {n: NUMBERED_STAGE.fullmatch(label) for n, label in self._labels.items()}
        numbers = {n: int(match[1]) for n, match in matches.items() if match}
        if len(numbers) == len(matches):
            self._labels = dict(sorted(self._labels.items(), key=lambda item: numbers[item[0]]))
        self._penalty_stages = {
            n: self._find_penalty_stage(n) for n in mapping.find_columns(*PENALTY_ROLES)
        }
        self._stage = self._section_status = ""
        self._section = 0
        self._last_data_row = max((n for n, c in mapping.rows if not _is_heading(c)), default=0)
        self._row_numbers = {mapping.header_row, *(number for number, _ in mapping.layout.rows)}

    def read_rows(self, progress: ProgressCallback) -> list[ResultRow]:
        mapping = self._mapping
        if not self._labels and len(totals := mapping.find_columns("total")) > 1:
            problem = (
                "and the other columns of times seem to be running totals. Replace them with each "
                "stage's own time, unless they hold that already."
            )
            mapping.ask_column(totals[0], problem)
            return []
        if not self._labels or (self.label_column is not None and len(self._labels) > 1):
            if mapping.require_role("stage" if self.label_column is None else "time"):
                mapping.ask_column(list(self._labels)[-1], "is a second column of stage times.")
            return []
        return mapping.parse_rows(self._read_row, progress, ("total", "position"))

    def _find_penalty_stage(self, index: int) -> int | None:
        """Return the stage column that a penalty column names or follows, or None for any stage."""
        title = self._mapping.titles[index]
        number = re.search(r"(?i)\b(?:ss|stage|s|pen\w*?)? ?(\d+)", title)
        for column, label in self._labels.items():
            match = NUMBERED_STAGE.fullmatch(label)
            if int(number[1]) == int(match[1]) if number and match else title.startswith(label):
                return column
        preceding = [column for column in self._labels if column < index]
        is_one_of_several = len(self._mapping.find_columns(*PENALTY_ROLES)) > 1
        return (
            max(preceding) if is_one_of_several and 0 < len(preceding) < len(self._labels) else None
        )

    def _get_text(self, cells: list[CellValue], role: str) -> str:
        return format_cell_value(cells[self._columns[role][0]]) if self._columns[role] else ""

    def _read_heading(self, row: int, cells: list[CellValue]) -> None:
        """Read a row of one cell: a stage, a heading of the rows below, or a remark."""
        index = next(n for n, cell in enumerate(cells) if cell != "")
        text = format_cell_value(cells[index])
        is_last, status = row == self._mapping.rows[-1][0], guess_status(text)
        has_status = STATUS_MENTION.search(text)
        starts_block = row - 1 not in self._row_numbers and not is_last
        is_stage = NUMBERED_STAGE.fullmatch(text) or guess_is_data_row(text) is False
        if index == self.label_column and (is_stage or (starts_block and not status)):
            self._stage, self._section_status = text, ""
        elif index in self._labels and text[0].isdigit():
            raise ValidationError("The car needs a name.")
        elif starts_block or (not is_last and (status or (has_status and text.count(" ") < 3))):
            self._section, self._section_status = row, self._parser.parse_status(row, text)
        elif has_status or row < self._last_data_row:
            self._mapping.resolve_row(row, None, f"The remark “{text[:60]}” can't be applied.")
        else:
            self._mapping.resolve_row(row, False, "no times.")

    def _read_row(self, row: int, cells: list[CellValue]) -> ResultRow | None:
        mapping, parser = self._mapping, self._parser
        if _is_heading(cells):
            self._read_heading(row, cells)
            return None
        name, team = self._get_text(cells, "car"), self._get_text(cells, "team")
        label = name or format_cell_value(next(cell for cell in cells if cell != ""))
        is_entrant = name and (team or _POSITION.fullmatch(self._get_text(cells, "position")))
        if not is_entrant and not mapping.resolve_summary(row, label, guess_is_data_row(label)):
            return None
        is_identified = not all(is_null_marker(cells[n]) for n in self._identity_columns)
        result = ResultRow(row, name, team, self._section, is_identified)
        statuses = [parser.parse_status(row, cells[n]) for n in self._columns["status"]]
        if (match := _NAME_WITH_STATUS.fullmatch(name)) and STATUS_MENTION.match(match[2]):
            result.car = match[1]
            statuses.append(parser.parse_status(row, match[2]))
        if self.label_column is not None:
            # A merged cell gives the stage only on its first row.
            self._stage = _normalize_label(cells[self.label_column]) or self._stage
            if not self._stage:
                raise ValidationError("The stage is missing.")
        entries = {}
        for index, label in self._labels.items():
            time, status = parser.parse_time(row, index, cells[index])
            is_suspect = time is not None and could_be_minutes(cells[index], time)
            entries[index] = StageEntry(self._stage or label, time, status, 0, is_suspect)
        result.entries = list(entries.values())
        if self._stage and not self._stage.isdigit() and guess_is_data_row(self._stage) is False:
            if (time := result.entries.pop().time) and re.search("(?i)total|overall", self._stage):
                result.totals.append(StatedTotal(self._stage, time, ""))
            return result
        raced = [e for e in result.entries if e.time is not None or e.status in (DNF, DNS)]
        last = raced[-1] if raced else result.entries[0]
        for index, column in self._penalty_stages.items():
            entry = last if column is None else entries[column]
            entry.penalty += parser.parse_penalty(row, index, cells[index])
        rankings = [self._section_status, *self._read_rankings(result, cells)]
        for status in (s for s in (*statuses, *rankings) if s not in ("", FINISHED)):
            # In wide format, a car that has no ranking or no later times has left the rally.
            is_final = not self._stage and (status in rankings or last is not result.entries[-1])
            if status == WITHDRAWN or (is_final and status != CANCELLED):
                result.is_withdrawn = True
            else:
                last.status = status
        if not (raced or last.status or last.penalty or (self._stage and name)):
            mapping.resolve_row(row, False, "no times.")
            return None
        return result

    def _read_rankings(self, result: ResultRow, cells: list[CellValue]) -> Iterator[str]:
        """Store the row's own totals and position in result, and yield any statuses among them."""
        for index in (*self._columns["total"], *self._columns["position"]):
            text = _normalize_label(cells[index])
            if index in self._columns["position"] and (match := _POSITION.fullmatch(text)):
                result.position = int(match[1])
            elif str(cells[index]).startswith(("#", "+", "=", "Err:")):
                continue
            elif index in self._columns["position"]:
                yield self._parser.parse_status(result.row, text)
            else:
                time, status = self._parser.parse_time(result.row, index, cells[index])
                preceding = [label for n, label in self._labels.items() if n < index] or [""]
                if time:
                    title = self._mapping.titles[index]
                    result.totals.append(StatedTotal(title, time, self._stage or preceding[-1]))
                is_stage_status = any(entry.status in (DNF, DNS) for entry in result.entries)
                yield "" if is_stage_status and status in (DNF, DNS) else status
