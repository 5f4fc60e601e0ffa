"""User-defined random tables, with detection and repair of gaps and overlaps."""

from bisect import bisect_left
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.core.dice import DiceSum


class TableEntry(Struct, frozen=True, omit_defaults=True):
    low: int
    high: int
    text: str
    description: str = ""

    @property
    def rolls(self) -> str:
        return format_range(self.low, self.high)


class TableDefect(Struct, frozen=True):
    entry_index: int
    """The index in DiceTable.entries of the affected row."""
    text: str
    repair: str


class DiceTable(Struct, frozen=True):
    """A table as it was entered, so a roll may match no entry or several."""

    dice: DiceSum
    entries: tuple[TableEntry, ...]
    description: str = ""

    def find_entries(self, roll: int) -> list[TableEntry]:
        return [entry for entry in self.entries if entry.low <= roll <= entry.high]

    def find_defects(self) -> list[TableDefect]:
        defects, runs, fitted_dice = [], self._compute_runs(), self._fit_dice()
        for index, (low, high, indexes) in enumerate(runs):
            rolls = format_range(low, high)
            if len(indexes) > 1:
                names = " and ".join(f"“{self.entries[n].text[:30]}”" for n in indexes[:3])
                merged_text = self._merge_entries(indexes).text[:60]
                text = f"Overlap: {rolls} gives {names}{' and more' * (len(indexes) > 3)}."
                defects.append(TableDefect(indexes[-1], text, f"give {rolls} to “{merged_text}”"))
            elif not indexes:
                adjacent_index = (runs[index - 1 if index else 1][2] if len(runs) > 1 else (0,))[-1]
                repair = f"give {rolls} to the row {'before' if index else 'after'} it"
                if low > fitted_dice.maximum:
                    repair = f"roll {fitted_dice} instead of {self.dice}"
                defects.append(TableDefect(adjacent_index, f"Gap: {rolls} has no result.", repair))
        return defects

    def repair_defects(self) -> DiceTable:
        """Return a table in which each roll matches one entry. Unreachable entries are kept."""
        table = replace(self, dice=self._fit_dice())
        dice, rows, last = table.dice, list[TableEntry](), None
        for low, high, indexes in table._compute_runs():
            entry = table._merge_entries(indexes) if indexes else None
            if rows and (entry is None or entry == last):
                rows[-1] = replace(rows[-1], high=high)
            elif entry:
                rows.append(replace(entry, low=low if rows else dice.minimum, high=high))
                last = entry
        below = [entry for entry in self.entries if entry.high < dice.minimum]
        above = [entry for entry in self.entries if entry.low > dice.maximum]
        return replace(table, entries=(*below, *rows, *above))

    def _compute_runs(self) -> list[tuple[int, int, tuple[int, ...]]]:
        """Return (low, high, entry indexes) for each run of rolls that match the same entries."""
        totals = self.dice.totals
        starts: dict[int, list[int]] = {}
        for index, entry in enumerate(self.entries):
            starts.setdefault(bisect_left(totals, entry.low), []).append(index)
        indexes_by_roll: dict[int, tuple[int, ...]] = {}
        active: list[int] = []
        for roll_index, roll in enumerate(totals):
            active = [
                n for n in active + starts.get(roll_index, []) if self.entries[n].high >= roll
            ]
            indexes_by_roll[roll] = tuple(sorted(active))
        groups = (
            (row_indexes, list(rolls))
            for row_indexes, rolls in groupby(indexes_by_roll, indexes_by_roll.__getitem__)
        )
        return [(rolls[0], rolls[-1], row_indexes) for row_indexes, rolls in groups]

    def _merge_entries(self, indexes: tuple[int, ...]) -> TableEntry:
        """Return the narrowest entry at indexes, merged with those that have the same range."""
        rows = [self.entries[n] for n in indexes]
        narrowest = min(rows, key=lambda entry: entry.high - entry.low)
        duplicates = [
            entry for entry in rows if (entry.low, entry.high) == (narrowest.low, narrowest.high)
        ]
        return replace(
            narrowest,
            text=" / ".join(entry.text for entry in duplicates),
            description="\n".join(entry.description for entry in duplicates if entry.description),
        )

    def _fit_dice(self) -> DiceSum:
        """Return the dice, less one side if an odd die exceeds the last row by one (1d101)."""
        dice, max_roll = self.dice, max(entry.high for entry in self.entries)
        is_one_die = dice.count == 1 and not dice.extra_sides
        if is_one_die and dice.minimum <= max_roll == dice.maximum - 1 and dice.sides % 2:
            return replace(dice, sides=dice.sides - 1)
        return dice


def format_range(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}–{high}"
