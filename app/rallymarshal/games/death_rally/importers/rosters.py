"""Parses a roster sheet. Each row has a team, and a character, a car or both."""

import re
from collections import Counter
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ProgressCallback, ignore_progress
from rallymarshal.core.text import clean_name, clean_text, normalize_name
from rallymarshal.games.death_rally.importers.roster_entries import (
    CAR_COLUMNS,
    CHARACTER_COLUMNS,
    MONEY_KEYS,
    STATE_COLUMNS,
    TEAM_COLUMNS,
    ParsedRoster,
    RosterEntry,
    RosterTeam,
)
from rallymarshal.games.death_rally.importers.roster_skills import SkillParser
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.importers import value_parsers
from rallymarshal.importers.mapping import (
    NAME_REMARK,
    SourceMapping,
    guess_is_data_row,
    split_words,
)
from rallymarshal.importers.questions import IGNORE, CellValue
from rallymarshal.importers.sources import Diagnostics, ImportSource
from rallymarshal.importers.table_reader import format_cell_value, normalize_title
from rallymarshal.importers.vocabulary import build_aliases, get_pattern

MAX_ROWS = 5000
_SIMILAR_NAME_WINDOW = 50

_ROLES = {"team": "Team", "character": "Character", "car": "Car", "seat": "Seat"}
_ROLES |= {"driver": "Driver", "gunner": "Gunner", "support": "Support crew"}
_ROLES |= {"skill": "One skill", "skills": "List of skills"}
_ROLES |= TEAM_COLUMNS | CHARACTER_COLUMNS | CAR_COLUMNS
_ROLES |= {key: key.title() for key in STATE_COLUMNS}

_COLUMN_ALIASES = build_aliases("roster") | {
    normalize_title(title): key
    for key, title in (TEAM_COLUMNS | CHARACTER_COLUMNS | CAR_COLUMNS).items()
}
_SEATS = build_aliases("roster", "seats")
_KINDS = VehicleKind.TRIKE, VehicleKind.CYCLE, VehicleKind.CAR
_PLACEHOLDER = re.compile(f"|{get_pattern('roster', 'placeholder')}")
_UNUSED_TITLE = re.compile(get_pattern("roster", "unused"))
_HEADING = re.compile(
    rf"(?=.*\b{get_pattern('roster', 'heading')}\b)"
    rf"(?:{get_pattern('roster', 'heading', 'heading_filler')}\b ?)+"
)
_DITTO_MARK = re.compile(r"""(?i)["“”〃]|''|ditto""")
_FIGURE_REMARK = re.compile(r"(?i)[$€£] ?\d|\d ?[$€£]|\b(?:dead|deceased|died|killed|kia)\b")
_REMARK, _SEAT_WORD = rf"{NAME_REMARK}|\D[)\]]$|[*†]$", r"\b(?:driver|gunner|navigator)\b"
_CONJUNCTION = " (?:[&+]|and) "
_NAME_REMARKS = {
    "team": _REMARK,
    "car": _REMARK,
    "character": f"{_REMARK}|{_CONJUNCTION}|/",
    "driver": rf"{_REMARK}|{_CONJUNCTION}|{_SEAT_WORD}|\S/",
    "gunner": f"{_REMARK}|{_CONJUNCTION}|{_SEAT_WORD}|/",
    "support": f"{_REMARK}|{_CONJUNCTION}|{_SEAT_WORD}|/",
}
"""By role: a pattern for `Ada (retired)`, `Ada & Bo` or `needs gunner`."""


def score_roster_header(keys: list[str]) -> int:
    columns = {_COLUMN_ALIASES[key] for key in keys if key in _COLUMN_ALIASES}
    if "team" not in columns or {"stage", "time", "total"} & set(keys):
        return 0
    return len(columns) if len(columns) > 1 or "driver" in keys else 0


def parse_roster(
    source: ImportSource,
    rules: Rules,
    *,
    skill_unit: str = "",
    progress: ProgressCallback = ignore_progress,
) -> ParsedRoster:
    """Parse source. skill_unit applies to numbers under a unitless title such as `Driver`."""
    mapping = SourceMapping.from_source(
        source,
        score_roster_header,
        _ROLES,
        progress,
        "has no header row for a roster, or nothing below it. It needs a Team column, and any of "
        "Character, Car and Cash. Start from the template.",
    )
    if len(mapping.layout.rows) > MAX_ROWS:
        raise ValidationError(f"A roster can have at most {MAX_ROWS:,} rows.")
    parser = _RosterParser(mapping, SkillParser(rules, skill_unit, mapping.diagnostics))
    if not mapping.require_role("team"):
        return ParsedRoster([], mapping.diagnostics)
    mapping.parse_rows(parser.parse_row, progress)
    _check_remarks(mapping)
    return parser.build_roster()


def _check_remarks(mapping: SourceMapping) -> None:
    """Ask about text beside a name or in an ignored column that may state a figure or a seat."""

    def has_remark(_row: int, index: int, text: str) -> bool:
        pattern = _NAME_REMARKS[mapping.roles[index]]
        return bool(_parse_name(text) and re.search(pattern, text, re.I))

    if not mapping.find_columns(*STATE_COLUMNS):  # An export has them, and its names are exact.
        mapping.check_cells(_NAME_REMARKS, has_remark, "may not be just a name")
    mapping.check_cells(
        [IGNORE], lambda _row, _index, text: _FIGURE_REMARK.search(text), "may change a figure"
    )


class _RosterParser:
    def __init__(self, mapping: SourceMapping, skills: SkillParser) -> None:
        self._mapping, self._skills, self._diagnostics = mapping, skills, mapping.diagnostics
        guesses = [self._guess_role(index) for index in range(len(mapping.titles))]
        mapping.resolve_columns(guesses, ("skill", "support"))
        self._skill_columns = {
            index: self._skills.parse_title(mapping.titles[index])
            for index in mapping.find_columns("skill")
        }
        self._teams: dict[str, RosterTeam] = {}
        self._current_team: RosterTeam | None = None
        self._named_seats: list[tuple[int, RosterTeam, RosterEntry | None, str, str]] = []

    def _guess_role(self, index: int) -> str:
        """Return the column's role, or "" if it is unknown and has values."""
        title, values = self._mapping.titles[index], self._mapping.sample_column(index)
        key, words = normalize_title(title), split_words(title)
        values = [value for value in values if _parse_name(value)]
        if key in _COLUMN_ALIASES:
            return _COLUMN_ALIASES[key]
        if key in STATE_COLUMNS:
            return key if all(str(value).startswith("{") for value in values) else ""
        if (seat := _SEATS.get(key.removesuffix("name"))) and any(map(_is_name, values)):
            return seat
        if _UNUSED_TITLE.fullmatch(words):
            return IGNORE
        if self._skills.is_skill_title(title):
            return "skill"
        return "" if values else IGNORE

    def _is_data_row(self, row: int, cell: dict[str, CellValue], names: dict[str, str]) -> bool:
        """Return False for a heading, or a summary, whose amounts are compared with the teams'."""
        label = names["team"] or names["character"] or names["car"]
        is_lone_name = len(cell.keys() - {IGNORE}) == 1
        if is_lone_name and (label.endswith(":") or _HEADING.fullmatch(split_words(label))):
            reason = f"“{label[:40]}” may be a heading, which can't be applied to the rows below."
            return self._mapping.resolve_row(row, None, reason)
        guess, has_member = guess_is_data_row(label), bool(names["character"] or names["car"])
        if guess is not False and "team" in cell and has_member:
            return True
        if guess is None and normalize_name(label.rpartition(" ")[0]) in self._teams:
            return self._mapping.resolve_row(row, False, "a team's subtotal.")
        is_grand_total = "team" in cell and re.fullmatch("(?:grand )?totals?", split_words(label))
        is_last_team = "team" in cell and row == self._mapping.rows[-1][0] and len(self._teams) > 1
        amounts = (
            self._get_stated_and_summed_amounts(cell) if is_grand_total or is_last_team else {}
        )
        tolerance = len(self._teams) / 2
        for key, (stated, total) in amounts.items() if is_grand_total else ():
            if abs(stated - total) > tolerance:
                reason = (
                    f"The total {_ROLES[key]} is {stated:,}, but the teams add up to {total:,}."
                )
                return self._mapping.resolve_row(row, None, reason)
        if guess and any(total and abs(n - total) <= tolerance for n, total in amounts.values()):
            guess = None
        return self._mapping.resolve_summary(row, label, guess)

    def _get_stated_and_summed_amounts(
        self, cell: dict[str, CellValue]
    ) -> dict[str, tuple[Decimal, int]]:
        """Return each team amount in cell, with the sum of that amount over the teams so far."""
        return {
            key: (
                value_parsers.parse_decimal(cell[key], decimal_comma=self._mapping.decimal_comma),
                sum(int(team.values.get(key, 0)) for team in self._teams.values()),
            )
            for key in MONEY_KEYS
            if key in cell and key in TEAM_COLUMNS
        }

    def parse_row(self, row: int, cells: list[CellValue]) -> None:
        cells = ["" if value_parsers.is_null_marker(cell) else cell for cell in cells]
        cell = self._mapping.get_cells_by_role(cells)
        if _DITTO_MARK.fullmatch(str(cell.get("team"))):
            del cell["team"]
        names = {role: _parse_name(cell.get(role, "")) for role in ("character", "car")}
        names["team"] = format_cell_value(cell.get("team", ""))
        if not self._is_data_row(row, cell, names):
            return
        if names["team"] and not _parse_name(names["team"]):
            self._mapping.resolve_row(row, None, f"“{names['team'][:40]}” may be a placeholder.")
        if names["team"]:
            name = clean_name(names["team"], "team")
            self._current_team = _get_or_add_entry(
                self._teams, RosterTeam(row, name), self._diagnostics
            )
        if (team := self._current_team) is None:
            raise ValidationError("The team is missing, here and in every row above.")
        character = car = None
        if names["character"]:
            character = RosterEntry(row, clean_name(names["character"], "character"))
            team.characters.append(character)
        if names["car"]:
            name = clean_name(names["car"], "car")
            car = _get_or_add_entry(team.cars, RosterEntry(row, name), self._diagnostics)
        for owner, entry, columns in (
            ("team", team, TEAM_COLUMNS),
            ("character", character, CHARACTER_COLUMNS),
            ("car", car, CAR_COLUMNS),
        ):
            for key in (key for key in cell if key in columns or STATE_COLUMNS.get(key) == owner):
                with self._diagnostics.capture_errors(row, _ROLES[key]):
                    if entry is None:
                        raise ValidationError(f"This row names no {owner}.")
                    self._set_value(row, entry, key, cell[key])
        for index, (skill, unit) in self._skill_columns.items():
            if _parse_name(cells[index]):
                with self._diagnostics.capture_errors(row, self._mapping.titles[index]):
                    self._skills.set_skill(row, character, skill, unit, cells[index])
        for index in self._mapping.find_columns("driver", "gunner", "support"):
            seat = self._mapping.roles[index]
            if (name := _parse_name(cells[index])) and not _is_name(name) and seat != "support":
                self._skills.set_skill(row, character, seat.title(), "", name)
            elif name:
                seats = (seat, "gunner") if seat == "driver" else (seat,)
                for own_seat, part in zip(seats, name.split(" / ", len(seats) - 1), strict=False):
                    if _parse_name(part):
                        self._named_seats.append(
                            (row, team, car, own_seat, clean_name(part, "character"))
                        )
        for skill_item in re.split("[,;/]", format_cell_value(cell.get("skills", ""))):
            if not value_parsers.is_null_marker(skill_item.strip()):
                with self._diagnostics.capture_errors(row, "Skills"):
                    self._skills.parse_item(row, character, skill_item.strip())
        if character and car:
            self._assign_seat(row, character, car, format_cell_value(cell.get("seat", "")))

    def build_roster(self) -> ParsedRoster:
        diagnostics, teams = self._diagnostics, list(self._teams.values())
        for row, team, car, seat, name in self._named_seats:
            character = next(
                (p for p in team.characters if normalize_name(p.name) == normalize_name(name)), None
            )
            if character is None:
                team.characters.append(character := RosterEntry(row, name))
            if car:
                with diagnostics.capture_errors(row):
                    self._assign_seat(row, character, car, seat)
        for team in teams:
            name_counts = Counter(normalize_name(person.name) for person in team.characters)
            seat_counts = Counter(id(p) for car in team.cars.values() for p in car.seats.values())
            for person in reversed(team.characters):
                if (count := name_counts.pop(normalize_name(person.name), 0)) > 1:
                    text = f"{team.name} has {count} characters called {person.name}."
                    diagnostics.add_note(person.row, text)
                if seat_counts[id(person)] > 1:
                    diagnostics.add_error(person.row, f"{person.name} has more than one seat.")
        if not teams:
            diagnostics.add_error(0, "There are no teams below the header row.")
        return ParsedRoster(teams, diagnostics, self._skills.apply_unit())

    def _set_value(self, row: int, entry: RosterEntry, key: str, value: CellValue) -> None:
        if key in STATE_COLUMNS:
            entry.state[key] = str(value)
            return
        decimal_comma = self._mapping.decimal_comma
        parsed: str | float
        if key in MONEY_KEYS:
            amount = value_parsers.parse_decimal(value, decimal_comma=decimal_comma)
            if (parsed := value_parsers.round_half_up(amount)) != amount:
                self._diagnostics.add_note(
                    row, f"{format_cell_value(value)} is rounded to a whole dollar."
                )
        elif key in ("top_speed", "weight"):
            parsed = float(value_parsers.parse_decimal(value, decimal_comma=decimal_comma))
        elif key in ("dead", "snow_tires", "earth_station"):
            parsed = value_parsers.parse_boolean(value)
        elif key == "kind":
            word = format_cell_value(value)
            kinds = (k for k in _KINDS if re.fullmatch(get_pattern("roster", k), split_words(word)))
            labels = {kind.value: kind.title() for kind in VehicleKind}
            kind = self._mapping.resolve_status(row, word, next(kinds, ""), labels)
            parsed = VehicleKind(kind or VehicleKind.CAR)
        elif key in ("stat_line", "colour"):
            parsed = clean_text(str(value))
        else:
            parsed = value_parsers.parse_integer(value, decimal_comma=decimal_comma)
        if entry.values.setdefault(key, parsed) != parsed:
            raise ValidationError(f"An earlier row gives {entry.name} {entry.values[key]} instead.")

    def _assign_seat(
        self, row: int, character: RosterEntry, car: RosterEntry, seat_text: str
    ) -> None:
        if value_parsers.is_null_marker(seat_text):
            if "seat" in self._mapping.roles:
                return
            seat = "gunner" if "driver" in car.seats else "driver"
            text = f"{character.name} is assumed to be the {seat} of {car.name}."
            self._diagnostics.add_note(row, text)
        else:
            labels = {seat: _ROLES[seat] for seat in _SEATS.values()}
            guess = _SEATS.get(normalize_title(seat_text), "")
            seat = self._mapping.resolve_status(row, seat_text, guess, labels)
        if seat in ("driver", "gunner") and car.seats.setdefault(seat, character) is not character:
            raise ValidationError(f"{car.name} already has a {seat}, {car.seats[seat].name}.")


def _get_or_add_entry[EntryT: RosterEntry](
    entries: dict[str, EntryT], entry: EntryT, diagnostics: Diagnostics
) -> EntryT:
    """Return the entry with entry's name, adding entry if there is none.

    Similar names such as `Ant.` and `Ant` are valid, but get a note because one may be a typo.
    """
    if (name := normalize_name(entry.name)) not in entries:
        key, recent = normalize_title(entry.name), reversed(entries.values())
        for other in islice(recent, _SIMILAR_NAME_WINDOW if key else 0):
            if normalize_title(other.name) != key:
                continue
            text = f"“{entry.name}” is imported as well as “{other.name}” of row {other.row}."
            diagnostics.add_note(entry.row, text)
    return entries.setdefault(name, entry)


@lru_cache(maxsize=256, typed=True)  # True equals 1.0, but is another name.
def _parse_name(value: CellValue) -> str:
    """Return value as text, or "" for a placeholder such as `TBA` or `(none)`."""
    words = split_words(text := format_cell_value(value))
    is_placeholder = _PLACEHOLDER.fullmatch(words) and (words or text.isascii())
    return "" if is_placeholder or value_parsers.is_null_marker(text) else text


def _is_name(value: CellValue) -> bool:
    text = format_cell_value(value)
    return any(map(str.isalpha, text)) and normalize_title(text) not in ("base", "untrained")
