"""The commit log, which gives a file's ancestry, and the digest of its content.

The digest is the sum of every row's hash, so a commit updates it from its changed rows alone.
"""

import json
import sqlite3
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from rallymarshal.storage.tables import CONTENT_DIGEST, metadata

type SqlValue = int | float | str | bytes | None
type RowImages = dict[str, dict[int, tuple[SqlValue, ...]]]
"""Column values by table name and row id. An empty tuple means that the row does not exist."""

DIGEST_MISMATCH = "its content differs from what was saved"

_DIGEST_MODULUS = 1 << 63  # The digest must fit a signed 64-bit column.


class CommitId(NamedTuple):
    number: int
    stamp: int
    """Random, so that the same number differs between two copies that have diverged."""


class Commit(NamedTuple):
    id: CommitId
    parent_stamp: int | None
    """None if the entry only marks that the file was at this commit. Its rows are then empty."""
    rows: RowImages
    """The changed rows as the commit left them, those of the commit log and digest included."""


def get_head(driver: sqlite3.Connection) -> CommitId:
    """Return the latest commit, or number 0 if there is none."""
    row = driver.execute("SELECT id, stamp FROM commit_log ORDER BY id DESC LIMIT 1").fetchone()
    return CommitId(*row or (0, 0))


def contains_commit(driver: sqlite3.Connection, commit_id: CommitId) -> bool:
    """Return whether the file is at commit_id or descends from it."""
    query = "SELECT 1 FROM commit_log WHERE id = ? AND stamp = ?"
    return driver.execute(query, commit_id).fetchone() is not None


def record_commit(driver: sqlite3.Connection, old_rows: RowImages, stamp: int) -> Commit:
    """Log the open transaction, which replaced old_rows, and update the digest."""
    parent = get_head(driver)
    new_rows = {table: _read_rows(driver, table, rows) for table, rows in old_rows.items()}
    commit_id = _append_commit(driver, parent, stamp)
    new_rows["commit_log"] = {commit_id.number: tuple(commit_id)}
    digest = (_get_stored_digest(driver) or 0) + _hash_images(new_rows) - _hash_images(old_rows)
    new_rows["content_digest"] = {1: _store_digest(driver, digest)}
    return Commit(commit_id, parent.stamp, new_rows)


def record_baseline(driver: sqlite3.Connection, stamp: int) -> None:
    """Log a commit whose changed rows are unknown, and compute the digest from every row."""
    _append_commit(driver, get_head(driver), stamp)
    _store_digest(driver, _compute_digest(driver))


def apply_commit(driver: sqlite3.Connection, commit: Commit) -> None:
    """Repeat commit on a file that is at its parent."""
    write_rows(driver, commit.rows)
    _set_stamp(driver, commit.id.stamp)


def matches_digest(driver: sqlite3.Connection) -> bool:
    """Return whether every row is as it was committed. Format 0001 has no digest, and passes."""
    if CONTENT_DIGEST.name not in _list_tables(driver):
        return True
    return (
        get_head(driver).stamp == driver.execute("PRAGMA user_version").fetchone()[0]
        and _get_stored_digest(driver) == _compute_digest(driver) % _DIGEST_MODULUS
    )


def write_rows(driver: sqlite3.Connection, images: RowImages) -> None:
    """Insert, replace or delete each row of images, inside the open transaction."""
    driver.execute("PRAGMA defer_foreign_keys = ON")
    for name, rows in images.items():
        columns = [f'"{column.name}"' for column in metadata.tables[name].columns]
        # Deleting them all first prevents a transient violation of a unique constraint.
        driver.executemany(f'DELETE FROM "{name}" WHERE id = ?', [(row_id,) for row_id in rows])
        driver.executemany(
            f'INSERT INTO "{name}" ({", ".join(columns)}) VALUES ({", ".join("?" * len(columns))})',
            [values for values in rows.values() if values],
        )


def _read_rows(
    driver: sqlite3.Connection, table: str, row_ids: Iterable[int]
) -> dict[int, tuple[SqlValue, ...]]:
    rows: dict[int, tuple[SqlValue, ...]] = dict.fromkeys(row_ids, ())
    query = f'SELECT * FROM "{table}" WHERE id IN (SELECT value FROM json_each(?))'
    return rows | {row[0]: row for row in driver.execute(query, [json.dumps(list(rows))])}


def _append_commit(driver: sqlite3.Connection, parent: CommitId, stamp: int) -> CommitId:
    commit_id = CommitId(parent.number + 1, stamp)
    driver.execute("INSERT INTO commit_log VALUES (?, ?)", commit_id)
    _set_stamp(driver, stamp)
    return commit_id


def _set_stamp(driver: sqlite3.Connection, stamp: int) -> None:
    driver.execute(f"PRAGMA user_version = {stamp:d}")


def _get_stored_digest(driver: sqlite3.Connection) -> int | None:
    row = driver.execute("SELECT digest FROM content_digest WHERE id = 1").fetchone()
    return row[0] if row and isinstance(row[0], int) else None


def _store_digest(driver: sqlite3.Connection, digest: int) -> tuple[int, int]:
    row = 1, digest % _DIGEST_MODULUS
    driver.execute("REPLACE INTO content_digest VALUES (?, ?)", row)
    return row


def _list_tables(driver: sqlite3.Connection) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    return [name for (name,) in driver.execute(query)]


def _compute_digest(driver: sqlite3.Connection) -> int:
    schema = driver.execute("SELECT name, sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'")
    return _hash_rows("sqlite_master", schema) + sum(
        _hash_rows(table, driver.execute(f'SELECT * FROM "{table.replace('"', '""')}"'))
        for table in _list_tables(driver)
        if table not in (CONTENT_DIGEST.name, "alembic_version")
    )


def _hash_images(images: RowImages) -> int:
    return sum(_hash_rows(table, filter(None, rows.values())) for table, rows in images.items())


def _hash_rows(table: str, rows: Iterable[tuple[SqlValue, ...]]) -> int:
    encode = msgspec.msgpack.encode
    return sum(
        int.from_bytes(blake2b(encode((table, row)), digest_size=8).digest()) for row in rows
    )
