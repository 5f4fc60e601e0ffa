"""Dependency tracking, and the cache of results that it invalidates."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import cast

from rallymarshal.storage.row_sets import RowSetCache
from rallymarshal.storage.rows import Row

_MAX_CACHED_RESULTS = 2000


class ReadTracker:
    """Collects the row types that a block of code reads."""

    def __init__(self) -> None:
        self._active_sets: list[set[type[Row]]] = []

    @contextmanager
    def track_reads(self) -> Iterator[set[type[Row]]]:
        """Yield a set that receives each row type read inside the block. Blocks may nest."""
        self._active_sets.append(set())
        try:
            yield self._active_sets[-1]
        finally:
            self._active_sets.pop()

    def record_reads(self, row_types: Iterable[type[Row]]) -> None:
        for active_set in self._active_sets:
            active_set.update(row_types)


class QueryCache:
    """Keeps each result until a table that it was computed from changes."""

    def __init__(self, tracker: ReadTracker) -> None:
        self._tracker = tracker
        self._results: dict[Hashable, tuple[object, set[type[Row]]]] = {}
        self._dependent_keys: defaultdict[type[Row], set[Hashable]] = defaultdict(set)
        self._last_results: dict[Hashable, tuple[object, object]] = {}
        self.row_sets = RowSetCache()

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the result for key. A cache hit counts as reading the same tables again."""
        entry = self._results.get(key)
        if entry is None:
            with self._tracker.track_reads() as row_types:
                entry = compute(), row_types
            if len(self._results) >= _MAX_CACHED_RESULTS:
                self.clear()
            self._results[key] = entry
            for row_type in row_types:
                self._dependent_keys[row_type].add(key)
        self._tracker.record_reads(entry[1])
        return cast(T, entry[0])

    def get_if_same_inputs[T](self, key: Hashable, inputs: object, compute: Callable[[], T]) -> T:
        """Return the last result for key while inputs are equal, even if its tables changed."""
        if key not in self._last_results or self._last_results[key][0] != inputs:
            self._last_results[key] = inputs, compute()
        return cast(T, self._last_results[key][1])

    def invalidate_row(self, row_type: type[Row], row_id: int) -> None:
        self.invalidate_table(row_type)
        self.row_sets.mark_changed(row_type, row_id)

    def invalidate_table(self, row_type: type[Row]) -> None:
        for key in self._dependent_keys.pop(row_type, ()):
            self._results.pop(key, None)

    def clear(self) -> None:
        self._results.clear()
        self._dependent_keys.clear()
        self._last_results.clear()
        self.row_sets.clear()
