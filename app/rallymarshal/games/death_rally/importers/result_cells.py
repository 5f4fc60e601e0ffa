"""Parses the cells of a results sheet that hold a time, a penalty or a status word."""

import re
from datetime import time, timedelta

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.times import MINUTE, format_time
from rallymarshal.games.death_rally.importers.result_columns import split_unit
from rallymarshal.games.death_rally.rules.imported_times import DNF, DNS
from rallymarshal.importers import value_parsers
from rallymarshal.importers.mapping import SourceMapping
from rallymarshal.importers.questions import CellValue
from rallymarshal.importers.table_reader import format_cell_value
from rallymarshal.importers.vocabulary import get_pattern

FINISHED, WITHDRAWN, CANCELLED = "finished", "withdrawn", "cancelled"
HOURS_WARNING = "A spreadsheet reads a typed 1:35 as hours and minutes."

_MEANINGS = {
    FINISHED: "Finished",
    "dnf": "Did not finish the stage",
    "dns": "Did not start the stage",
    WITHDRAWN: "Out of the rally",
    CANCELLED: "Stage cancelled",
}
_WITHDRAWAL_WORD = get_pattern("results", "withdrawal")
_STATUS_PATTERNS = {
    "dnf": r"(?:d\W?n\W?f|did not finish)\b.*",
    "dns": r"(?:d\W?n\W?s|did not start)\b.*",
    WITHDRAWN: rf"(?!.*\b(?:re-?(?:start|join|instat)|overturn)){_WITHDRAWAL_WORD}\b.*|out",
    CANCELLED: get_pattern("results", "cancelled"),
    FINISHED: get_pattern("results", "finished"),
}
STATUS_MENTION = re.compile(
    rf"(?i)\b{get_pattern('results', 'withdrawal', 'incident')}\b"
    r"|\+\d[\d:.]* ?[a-z]{2}|\b\d+ ?(?:s|secs?|seconds|mins?|minutes?) [a-z]{2}"
)
_PLAIN_TIME = re.compile(r"\d+:\d\d\.\d")
_MARKED_TIME = re.compile(r"\*?(\d[\d:.,]*\d) ?([*†‡#]+|[(\[].*[)\]]|[^\W\d].*|)")
_TIMING_MARK = re.compile(r"(?i)[*†‡#]*|\W?(?:n|nt|notional|=?\d{1,3}[.=]?)\W?")
_MIN_SUSPECT_PENALTY = 5 * MINUTE


def guess_status(text: str) -> str:
    """Return the meaning of a known status word, or "". A reason may follow: `DNF (crash)`."""
    text = text[:200].strip("()[]*.:-= ")
    return next((s for s, p in _STATUS_PATTERNS.items() if re.fullmatch(p, text, re.I)), "")


def could_be_minutes(value: CellValue, tenths: int) -> bool:
    """Return whether value could be minutes and seconds that a spreadsheet stored as h:mm."""
    return not tenths % MINUTE and (
        isinstance(value, time | timedelta) or str(value).count(":") == 2
    )


class CellParser:
    """Parses cells with their column's unit. finish_parsing reports each sheet-wide doubt once."""

    def __init__(self, mapping: SourceMapping, unit: str) -> None:
        self._mapping, self._unit = mapping, unit
        self._column_units = [split_unit(title)[1] for title in mapping.titles]
        self._first_cells: dict[str, tuple[int, str]] = {}
        """The row and the text of the first cell in each doubtful format."""
        self._statuses: dict[str, str] = {}

    @property
    def has_unitless_numbers(self) -> bool:
        return "unitless" in self._first_cells

    @property
    def has_truncated_times(self) -> bool:
        return "truncated" in self._first_cells

    def parse_status(self, row: int, value: CellValue) -> str:
        """Return DNF, DNS, WITHDRAWN, CANCELLED or FINISHED, or "" if it is blank or unanswered."""
        if value_parsers.is_null_marker(value):
            return ""
        if (word := format_cell_value(value)) not in self._statuses:
            meaning = self._mapping.resolve_status(row, word, guess_status(word), _MEANINGS)
            self._statuses[word] = {"dnf": DNF, "dns": DNS}.get(meaning, meaning)
        return self._statuses[word]

    def parse_time(self, row: int, index: int, value: CellValue) -> tuple[int | None, str]:
        """Return the time in a cell, if it has one, and the status that the cell states."""
        if isinstance(value, str) and _PLAIN_TIME.fullmatch(value):
            return value_parsers.parse_duration(value), ""
        if value_parsers.is_null_marker(value):
            return None, CANCELLED if "cancel" in self._mapping.titles[index].casefold() else ""
        if isinstance(value, str) and value.startswith("+"):
            raise ValidationError(
                f"“{value[:40]}” is a gap to another car. Give the car's own time."
            )
        if isinstance(value, str) and re.match(r"(?i)\W?(?!pt\d)[^\W\d]", value):
            return None, self.parse_status(row, value)
        try:
            return self._parse_duration(row, index, value), ""
        except ValidationError:
            if not (match := _MARKED_TIME.fullmatch(str(value))) or match[1] == value:
                raise
        self._first_cells.setdefault("marked", (row, str(value)))
        status = "" if _TIMING_MARK.fullmatch(match[2]) else self.parse_status(row, match[2])
        return self._parse_duration(row, index, match[1]), status

    def parse_penalty(self, row: int, index: int, value: CellValue) -> int:
        if value_parsers.is_null_marker(value):
            return 0
        mapping, penalty = self._mapping, self._parse_duration(row, index, value)
        if penalty and could_be_minutes(value, penalty):
            if mapping.roles[index] == "penalty-mmss":
                return penalty // 60
            is_confirmed = index in mapping.column_answers or self._column_units[index]
            if penalty >= _MIN_SUSPECT_PENALTY and mapping.roles[index] and not is_confirmed:
                stored, typed = format_time(penalty), format_time(penalty // 60)
                mapping.ask_column(
                    index, f"has {stored}, which may mean {typed}. {HOURS_WARNING}", row
                )
        return penalty

    def finish_parsing(self) -> None:
        diagnostics, cells = self._mapping.diagnostics, self._first_cells
        notes = {
            "minutes": "Times like “{}” are read as minutes and seconds.",
            "colon tenths": "Times like “{}” are read as minutes, seconds and tenths.",
            "truncated": "Times like “{}” are cut to tenths of a second, not rounded.",
            "marked": "Times with a mark, like “{}”, count as given.",
        }
        for name in (name for name in notes if name in cells):
            diagnostics.add_note(cells[name][0], notes[name].format(cells[name][1]))
        if "colon tenths" in cells and "hours" in cells:
            row, text = cells["colon tenths"]
            diagnostics.add_error(
                row, f"“{text}” could end in seconds, as “{cells['hours'][1]}” does, or in tenths."
            )
        if self.has_unitless_numbers and not self._unit:
            diagnostics.add_error(
                cells["unitless"][0],
                f"“{cells['unitless'][1]}” has no unit. Choose seconds, minutes, hours or days "
                "(Time unit, or --unit), or write it like 1:35.2.",
            )

    def _parse_duration(self, row: int, index: int, value: CellValue) -> int:
        unit, text, name = self._column_units[index], format_cell_value(value), ""
        if re.fullmatch(r"\d+:\d\d", text):
            value = f"{text}:00" if unit in ("h:mm", "hours") else text
            name = "" if unit or "penalty" in self._mapping.roles[index] else "minutes"
        elif re.fullmatch(r"\d+:\d\d:\d", text):
            name, value = "colon tenths", ".".join(text.rsplit(":", 1))
        elif re.fullmatch(r"\d+:\d\d:\d\d", text):
            name = "hours"
        elif unit not in value_parsers.UNITS and value_parsers.parse_unitless_number(value):
            name = "unitless"
        if re.search(r"[.,]\d0*[1-9]\d*$", text):
            self._first_cells.setdefault("truncated", (row, text))
        self._first_cells.setdefault(name, (row, text))
        return value_parsers.parse_duration(
            value, unit if unit in value_parsers.UNITS else self._unit or "seconds"
        )
