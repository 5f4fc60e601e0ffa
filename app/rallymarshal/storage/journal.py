"""The change journal: a second copy of each commit's rows, in a database beside the backups."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from rallymarshal.storage.commits import Commit, CommitId

FLUSH_DELAY_SECONDS = 0.25
"""Writing starts after the entry is painted, and a burst of entries shares one sync."""

_SCHEMA = """CREATE TABLE IF NOT EXISTS change (
    id INTEGER PRIMARY KEY, number INTEGER, stamp INTEGER, parent_stamp INTEGER, rows BLOB
)"""


class Journal:
    """The commits made at one campaign path on this computer, in order.

    A journal that can't be read counts as empty. Its rows are trusted only once the file that is
    rebuilt from them matches its digest.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def append_commits(self, commits: list[Commit]) -> None:
        with self._open_connection() as connection:
            connection.executemany(
                "INSERT INTO change VALUES (NULL, ?, ?, ?, ?)",
                [(*id_, parent, msgspec.msgpack.encode(rows)) for id_, parent, rows in commits],
            )

    def get_head(self) -> CommitId | None:
        """Return the commit that the campaign file was last known to be at."""
        rows = self._select_rows("SELECT number, stamp FROM change ORDER BY id DESC LIMIT 1")
        return CommitId(*rows[0]) if rows else None

    def read_chains(self) -> list[list[Commit]]:
        """Return each run of consecutive commits. The newest run, and commit, comes last."""
        chains: list[list[Commit]] = []
        query = "SELECT number, stamp, parent_stamp, rows FROM change ORDER BY id"
        for number, stamp, parent_stamp, rows in self._select_rows(query):
            with suppress(msgspec.DecodeError, TypeError):
                commit = Commit(CommitId(number, stamp), parent_stamp, msgspec.msgpack.decode(rows))
                if not chains or chains[-1][-1].id.stamp != parent_stamp:
                    chains.append([])
                chains[-1].append(commit)
        return chains

    def delete_before(self, stamp: int) -> None:
        """Delete the commits that precede the one with stamp, if the journal has it."""
        with suppress(OSError, sqlite3.Error), self._open_connection() as connection:
            query = "DELETE FROM change WHERE id < (SELECT min(id) FROM change WHERE stamp = ?)"
            connection.execute(query, [stamp])

    def _select_rows(self, query: str) -> list[sqlite3.Row]:
        with suppress(OSError, sqlite3.Error):
            if self.path.exists():
                with self._open_connection() as connection:
                    return connection.execute(query).fetchall()
        return []

    @contextmanager
    def _open_connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as connection, connection:
                connection.execute(_SCHEMA)
                yield connection
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            self.path.unlink(missing_ok=True)  # The next write starts a new journal.
            raise sqlite3.OperationalError("the change journal was corrupt") from error


class JournalWriter:
    """Queues commits, and passes them to write on a timer thread, so that no entry waits."""

    def __init__(self, write: Callable[[list[Commit]], bool]) -> None:
        """write returns whether it succeeded. Otherwise the next flush repeats its commits."""
        self._write = write
        self._queue: list[Commit] = []
        self._timer: threading.Timer | None = None
        self._queue_lock = threading.Lock()
        self._flush_lock = threading.Lock()

    def add_commit(self, commit: Commit) -> None:
        with self._queue_lock:
            self._queue.append(commit)
            if self._timer is None:
                self._timer = threading.Timer(FLUSH_DELAY_SECONDS, self.flush_queue)
                self._timer.start()

    def flush_queue(self) -> None:
        with self._flush_lock:
            with self._queue_lock:
                if self._timer:
                    self._timer.cancel()
                commits, self._timer = self._queue.copy(), None
            if commits and self._write(commits):
                with self._queue_lock:
                    del self._queue[: len(commits)]
