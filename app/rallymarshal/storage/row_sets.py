"""Keeps large query results between writes, so that only their changed rows are read again."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple, cast

from rallymarshal.storage.rows import Row

_MIN_ROW_COUNT = 8
"""A smaller result is as quick to read in full."""
_MAX_CHANGED_IDS = 500
_MAX_SETS_PER_TABLE = 4


class _RowSet(NamedTuple):
    rows: dict[int, Row]
    """By ascending id."""
    changed_ids: set[int]
    """The rows of the table that were written since, whether or not the selection has them."""


class RowSetCache:
    def __init__(self) -> None:
        self._row_sets = defaultdict[type[Row], dict[Hashable, _RowSet]](dict)
        """By row type and selection, least recently used first."""

    def get_rows[R: Row](
        self,
        row_type: type[R],
        selection: Hashable,
        read_all: Callable[[], tuple[R, ...]],
        read_ids: Callable[[tuple[int, ...]], tuple[R, ...]],
    ) -> tuple[R, ...]:
        """Return the rows of selection. read_ids returns those of them that have the given ids."""
        row_sets = self._row_sets[row_type]
        rows: dict[int, Row]
        if (previous := row_sets.pop(selection, None)) is None:
            rows = {row.id: row for row in read_all()}
        else:
            rows, changed_ids = previous
            changed_rows = {row.id: row for row in read_ids(tuple(changed_ids))}
            for row_id in changed_ids - changed_rows.keys():
                rows.pop(row_id, None)
            last_id = next(reversed(rows), 0)
            is_unordered = any(row_id < last_id and row_id not in rows for row_id in changed_rows)
            rows |= changed_rows
            if is_unordered:
                rows = dict(sorted(rows.items()))
        if len(rows) >= _MIN_ROW_COUNT:
            row_sets[selection] = _RowSet(rows, set())
            if len(row_sets) > _MAX_SETS_PER_TABLE:
                del row_sets[next(iter(row_sets))]
        return cast(tuple[R, ...], tuple(rows.values()))

    def mark_changed(self, row_type: type[Row], row_id: int) -> None:
        row_sets = self._row_sets[row_type]
        for selection, row_set in tuple(row_sets.items()):
            row_set.changed_ids.add(row_id)
            if len(row_set.changed_ids) > _MAX_CHANGED_IDS:
                del row_sets[selection]

    def clear(self) -> None:
        self._row_sets.clear()
