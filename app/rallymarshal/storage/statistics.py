"""Updates the query planner's statistics as a campaign grows."""

import sqlite3

_ANALYZED_TABLES = ("act", "entrant", "ledger_line", "log_entry")
"""The tables whose queries choose between indexes. On other tables, statistics make an index on a
boolean or mostly null column appear unselective, and the planner scans instead."""

_INITIAL_THRESHOLD = 500


class Statistics:
    """Runs ANALYZE whenever the log has doubled, so that its amortized cost is constant."""

    def __init__(self, driver: sqlite3.Connection) -> None:
        self._driver = driver
        self._threshold = _INITIAL_THRESHOLD
        if driver.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'").fetchone():
            query = "SELECT max(CAST(stat AS INTEGER)) FROM sqlite_stat1 WHERE tbl = 'log_entry'"
            self._threshold = max(
                _INITIAL_THRESHOLD, 2 * (driver.execute(query).fetchone()[0] or 0)
            )

    def analyze_if_due(self) -> None:
        (entry_count,) = self._driver.execute("SELECT max(id) FROM log_entry").fetchone()
        if (entry_count or 0) >= self._threshold:
            self._threshold = 2 * entry_count
            for table in _ANALYZED_TABLES:
                self._driver.execute(f"ANALYZE {table}")
