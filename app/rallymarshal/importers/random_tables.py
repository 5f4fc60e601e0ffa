"""Parses random tables from Foundry VTT RollTable JSON, sheets and plain-text lists."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from rallymarshal.analysis.table_odds import (
    MAX_ROLLS,
    compute_row_probabilities,
    format_precise_percent,
    validate_table_dice,
)
from rallymarshal.core.dice import DiceSum
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ProgressCallback, ignore_progress
from rallymarshal.core.random_tables import DiceTable, TableEntry
from rallymarshal.core.text import MAX_NAME_LENGTH, clean_text, format_count
from rallymarshal.importers import table_reader, workbooks
from rallymarshal.importers.foundry import parse_foundry_table
from rallymarshal.importers.mapping import SourceMapping
from rallymarshal.importers.questions import IGNORE, CellValue
from rallymarshal.importers.sources import Diagnostics, ImportPreview, ImportSource
from rallymarshal.importers.table_lists import parse_list, split_list
from rallymarshal.importers.table_rows import (
    MAX_ROWS,
    ROLLS,
    UNBOUNDED,
    RawTable,
    TableRow,
    check_restarts,
    find_dice,
    parse_rolls,
    parse_weight,
    strip_markup,
)
from rallymarshal.importers.vocabulary import build_aliases

_ROLES = {
    "roll": "Roll",
    "min": "Lowest roll",
    "max": "Highest roll",
    "weight": "Weight or chance",
    "result": "Result",
    "description": "Description",
}
_D66 = DiceSum.from_notation("d66")
_COLUMN_ALIASES = build_aliases("table")


@dataclass
class ParsedTable:
    name: str
    table: DiceTable
    diagnostics: Diagnostics
    has_flaws: bool
    """True if the source has a gap or an overlap, even if it was repaired."""

    def build_preview(self) -> ImportPreview:
        entries = self.table.entries
        rows = [
            [entry.rolls, format_precise_percent(probability), entry.text, entry.description]
            for entry, probability in zip(
                entries, compute_row_probabilities(self.table), strict=True
            )
        ]
        summary = f"{self.name}: {format_count(len(entries), 'row')} on {self.table.dice}"
        return ImportPreview(summary, ["Roll", "Odds", "Result", "Description"], rows)


def parse_random_table(
    source: ImportSource,
    *,
    dice: str = "",
    repair: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> ParsedTable:
    """Parse source. A non-empty dice overrides the stated or inferred dice notation.

    If repair is true, the returned table has no gaps or overlaps.
    """
    diagnostics = Diagnostics()
    raw_table = _parse_raw_table(source, diagnostics, progress)
    if not raw_table.rows and diagnostics.errors:
        return ParsedTable(source.stem, DiceTable(DiceSum(1), ()), diagnostics, has_flaws=False)
    if not raw_table.rows:
        raise ValidationError(
            f"{source.title} contains no table. List one result on each line, like “1-3 Rain”."
        )
    if len(raw_table.rows) > MAX_ROWS:
        raise ValidationError(f"A table can have at most {MAX_ROWS:,} rows.")
    _scale_chances(raw_table.rows, diagnostics)
    stated = DiceSum.from_notation(dice) if dice else _parse_dice(raw_table.dice, diagnostics)
    rows = _assign_rolls(raw_table.rows, stated, diagnostics)
    ranges = [rolls for _, rolls in rows]
    table_dice = stated if stated and dice else _infer_dice(stated, ranges, diagnostics)
    validate_table_dice(table_dice)
    entries = []
    for row, (low, high) in rows:
        low = min(table_dice.minimum, high) if low == -UNBOUNDED else low
        high = max(table_dice.maximum, low) if high == UNBOUNDED else high
        if not row.text:
            diagnostics.add_error(row.row, "The result is missing.")
        elif low > high:
            diagnostics.add_error(row.row, f"The range {low}-{high} ends before it starts.")
        elif high < table_dice.minimum or low > table_dice.maximum:
            diagnostics.add_note(row.row, f"{table_dice} never rolls this row.")
        entries.append(TableEntry(low, high, clean_text(row.text), clean_text(row.description)))
    if sum(min(entry.high - entry.low, MAX_ROLLS) for entry in entries) > 20 * MAX_ROLLS:
        raise ValidationError("Nearly every row overlaps every other. Check the ranges.")
    table = DiceTable(table_dice, tuple(entries), clean_text(raw_table.description))
    flaws = table.find_defects()
    for flaw in flaws:
        repair_text = f"Repaired: {flaw.repair}." if repair else f"The repair would {flaw.repair}."
        diagnostics.add_note(rows[flaw.entry_index][0].row, f"{flaw.text} {repair_text}")
    name = " ".join(raw_table.name.split())[:MAX_NAME_LENGTH] or source.stem or "Pasted table"
    return ParsedTable(
        name, table.repair_defects() if repair and flaws else table, diagnostics, bool(flaws)
    )


def score_table_header(keys: list[str]) -> int:
    """Return 0 unless keys include a roll or result title and no number, or are all known."""
    names = [_get_column_name(key) for key in keys if key]
    has_key_column = {"roll", "min", "weight", "result"}.intersection(names) and not any(
        map(str.isdigit, keys)
    )
    return len(names) + len(set(names)) if len(names) > 1 and (has_key_column or all(names)) else 0


def _get_column_name(key: str) -> str:
    is_dice = re.fullmatch(r"(?:roll)?(?:\d{0,2}d\d{1,5})+", key)
    return "roll" if is_dice else _COLUMN_ALIASES.get(key, "")


def _parse_raw_table(
    source: ImportSource, diagnostics: Diagnostics, progress: ProgressCallback
) -> RawTable:
    text = "" if source.is_workbook else source.decode_text()
    if re.match(r'[\s\[]*\{\s*"', text) or source.name.lower().endswith(".json"):
        return parse_foundry_table(text, source.answers, diagnostics)
    if text.count("\n") > 10 * MAX_ROWS:
        raise ValidationError(f"A table can have at most {MAX_ROWS:,} rows.")
    sheet = table_reader.find_sheet(source, score_table_header, diagnostics, progress)
    if sheet and (source.is_workbook or _has_header(sheet, text)):
        return _parse_sheet(SourceMapping(sheet, _ROLES, source.answers, diagnostics))
    diagnostics.entries.clear()  # They refer to a header that isn't one.
    if source.is_workbook:
        sheet_rows = workbooks.load_sheets(source, diagnostics, progress)
        sheets = [list(table_reader.iterate_sheet_rows(rows)) for rows in sheet_rows.values()]
        lines = next(filter(None, sheets), [])
    else:
        lines = split_list(text, is_csv=source.name.lower().endswith(".csv"))
    return parse_list(SourceMapping.from_lines(lines, source.answers, diagnostics))


def _has_header(sheet: table_reader.ParsedSheet, text: str) -> bool:
    """Return False if sheet's header is a list's title (`d6, or choose`) or one of its rows."""
    preceding_lines = text.split("\n")[: sheet.header_row - 1]
    multi_cell_count = sum(sum(cell != "" for cell in cells) > 1 for _, cells in sheet.rows)
    has_known_titles = all(
        _get_column_name(table_reader.normalize_title(title)) for title in sheet.titles if title
    )
    ranged_count = sum(bool(re.match(rf"\s*{ROLLS}\W", line)) for line in preceding_lines)
    return ranged_count < 2 and (has_known_titles or 2 * multi_cell_count > len(sheet.rows))


def _guess_roles(mapping: SourceMapping) -> list[str]:
    roles = [
        "roll" if find_dice(title) else _get_column_name(table_reader.normalize_title(title))
        for title in ("percent" if title == "%" else title for title in mapping.titles)
    ]
    has_odds = {"roll", "min", "weight"} & {*roles, *mapping.column_answers.values()}
    for index in (index for index, role in enumerate(roles) if not role):
        texts = [*map(strip_markup, mapping.sample_column(index))]
        is_numeric = all(re.fullmatch(rf"{ROLLS}|[\d.,]+ ?%?", text) for text in texts)
        if texts and not is_numeric and "result" not in roles:
            roles[index] = "result"
        elif not texts or not is_numeric or has_odds:
            roles[index] = IGNORE
    if "result" not in roles and "description" in roles:
        roles[roles.index("description")] = "result"
    return roles


def _parse_sheet(mapping: SourceMapping) -> RawTable:
    mapping.resolve_columns(_guess_roles(mapping), ())
    table = RawTable([])
    if not mapping.require_role("result"):
        return table
    titles = dict(zip(mapping.roles, map(strip_markup, mapping.titles), strict=True))
    if not _get_column_name(table_reader.normalize_title(titles["result"])):
        table.name = titles["result"]
    if dice := find_dice(titles.get("roll", "")):
        table.dice = dice[0]

    def add_row(number: int, cells: list[CellValue]) -> None:
        cell = mapping.get_cells_by_role(cells)
        text, description = cell.get("result", ""), cell.get("description", "")
        row = TableRow(number, strip_markup(text), strip_markup(description))
        is_data_row = row.text.casefold() != "total" or "roll" in cell
        if not mapping.resolve_summary(number, row.text, is_data_row):
            return
        if "min" in cell:
            row.rolls = parse_rolls(cell["min"])[0], parse_rolls(cell.get("max", cell["min"]))[1]
        elif "roll" in cell:
            row.rolls = parse_rolls(cell["roll"])
        elif "max" in cell:
            previous = table.rows[-1].rolls if table.rows else None
            row.rolls = previous[1] + 1 if previous else 1, parse_rolls(cell["max"])[1]
        elif "weight" in cell:
            row.weight = parse_weight(cell["weight"])
        table.rows.append(row)

    mapping.parse_rows(add_row)
    check_restarts(mapping, table.rows)
    return table


def _scale_chances(rows: list[TableRow], diagnostics: Diagnostics) -> None:
    """Convert fractional weights to whole ones, on a d100 if they are whole percentages."""
    if all(isinstance(row.weight, int) for row in rows):
        return
    weights = [Fraction(row.weight).limit_denominator(MAX_ROLLS) for row in rows]
    if max(weights) <= 1 and sum(weights) != 1:
        diagnostics.add_error(0, f"The chances add up to {float(sum(weights)):.2%}, not 100%.")
    scale = math.lcm(*(weight.denominator for weight in weights))
    scale = 100 if 100 % scale == 0 and sum(weights) == 1 else scale
    for row, weight in zip(rows, weights, strict=True):
        row.weight = int(weight * scale)


def _parse_dice(notation: str, diagnostics: Diagnostics) -> DiceSum | None:
    try:
        return DiceSum.from_notation(notation) if notation else None
    except ValidationError:
        diagnostics.add_error(
            0,
            f"A table can't be rolled on “{notation[:40]}”, only on a sum of dice. "
            "Choose other dice (Dice, or --dice), which changes the odds.",
        )
        return None


def _assign_rolls(
    rows: list[TableRow], dice: DiceSum | None, diagnostics: Diagnostics
) -> list[tuple[TableRow, tuple[int, int]]]:
    """Pair each row with its roll range. Rows with none get consecutive ranges, by weight."""
    has_ranges = any(row.rolls for row in rows)
    if not has_ranges and dice == _D66 and len(rows) <= len(_D66.totals):
        return [(row, (roll, roll)) for row, roll in zip(rows, _D66.totals, strict=False)]
    assigned, next_roll = [], dice.minimum if dice and dice != _D66 else 1
    for row in rows:
        if has_ranges and not row.rolls:
            diagnostics.add_error(row.row, "This row has no roll, but other rows do.")
        assigned.append((row, row.rolls or (next_roll, next_roll + int(row.weight) - 1)))
        next_roll = assigned[-1][1][1] + 1
    last_row, (low, high) = assigned[-1]
    is_from_one = len(assigned) > 1 and assigned[0][1][0] == 1
    if high == 0 and is_from_one and (low or assigned[-2][1][1]) <= 9:
        assigned[-1] = last_row, (low or 10, 10)  # A d10's 0 face means 10.
    return assigned


def _infer_dice(
    dice: DiceSum | None, ranges: list[tuple[int, int]], diagnostics: Diagnostics
) -> DiceSum:
    """Return the dice that the source states, or else those that fit ranges."""
    bounds = [bound for rolls in ranges for bound in rolls if abs(bound) != UNBOUNDED]
    low, high = min(bounds, default=1), max(bounds, default=1)
    if any(start == -UNBOUNDED for start, _ in ranges):
        low = min(low, 2 if high == 12 else 1)  # `3 or less` gives no minimum roll.
    if UNBOUNDED in ranges[-1] and low in (2, 3):
        high = max(high, 6 * low)  # `10+` in a table from 2 gives no maximum roll.
    if dice:
        # `d66` and `1d66` both mean either two d6 digits or a 66-sided die: low decides.
        return dice if dice not in (_D66, DiceSum(1, 66)) else _D66 if low >= 11 else DiceSum(1, 66)
    if (low, high) == (11, 66) and set(bounds) <= set(_D66.totals):
        dice = _D66
    elif 1 < low <= 4 and high % low == 0 and high // low in (4, 6, 8, 10, 12, 20):
        dice = DiceSum(low, high // low)
    else:
        dice = DiceSum(1, high - low + 1, low - 1)
    diagnostics.add_note(0, f"No dice are specified, so {dice} is inferred from the rows.")
    return dice
