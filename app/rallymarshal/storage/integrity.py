"""Checks of a campaign file that need no knowledge of the games."""

import zlib
from collections.abc import Callable

import sqlalchemy as sa

from rallymarshal.core.errors import CorruptFileError
from rallymarshal.storage import commits
from rallymarshal.storage.connection import get_driver_connection
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import EnumText, JsonText
from rallymarshal.storage.error_mapping import translate_errors
from rallymarshal.storage.rows import Event, RulesVersion, Stage, UndoStep
from rallymarshal.storage.tables import ROW_TYPES, TABLES

_COMPRESSED_ROW_TYPES = (Event, RulesVersion, Stage, UndoStep)
"""The row types whose blobs are zlib-compressed, and so have a checksum."""

_BATCH_SIZE = 2000


def find_corrupt_pages(connection: sa.Connection) -> list[str]:
    rows = get_driver_connection(connection).execute("PRAGMA integrity_check(10)").fetchall()
    return [f"The file is damaged: {' '.join(text.split())}" for (text,) in rows if text != "ok"]


def find_corrupt_rows(connection: sa.Connection) -> list[str]:
    """Return a message for each row with an invalid enum, JSON or compressed value.

    SQLite and zlib do the checks, and release the GIL.
    """
    driver, errors = get_driver_connection(connection), []
    for name, row_type in ROW_TYPES.items():
        corrupt_ids: set[int] = set()
        for column in TABLES[row_type].columns:
            cell = f'"{column.name}"'
            from_clause = f'FROM "{name}" WHERE {cell} IS NOT NULL'
            if isinstance(column.type, EnumText | JsonText):
                members = column.type.value_type if isinstance(column.type, EnumText) else ()
                values = [str(member) for member in members]
                condition = (
                    f"{cell} IN ({','.join('?' * len(values))})"
                    if values
                    else f"json_valid({cell})"
                )
                corrupt_ids.update(
                    n
                    for (n,) in driver.execute(
                        f"SELECT id {from_clause} AND NOT {condition}", values
                    )
                )
            elif row_type in _COMPRESSED_ROW_TYPES and isinstance(column.type, sa.LargeBinary):
                blobs = driver.execute(f"SELECT id, CAST({cell} AS BLOB) {from_clause}")
                corrupt_ids.update(n for n, blob in blobs if blob and not _can_decompress(blob))
        errors += [f"Row {row_id} of {name} is corrupt." for row_id in sorted(corrupt_ids)]
    return errors


def find_integrity_errors(db: Database, on_progress: Callable[[], object]) -> list[str]:
    with translate_errors(db.path):
        if (
            errors := find_corrupt_pages(db.connection)
            or find_corrupt_rows(db.connection)
            or _find_unreadable_rows(db, on_progress)
        ):
            return errors
        return [
            f"Row {row_id} of {table} refers to a missing {parent}."
            for table, row_id, parent, _ in db.connection.exec_driver_sql(
                "PRAGMA foreign_key_check"
            )
        ]


def check_digest(db: Database) -> list[str]:
    """Return a message if any row has changed outside a commit, as after a flipped bit."""
    with translate_errors(db.path):
        is_intact = commits.matches_digest(get_driver_connection(db.connection))
    return [] if is_intact else [f"The file is damaged: {commits.DIGEST_MISMATCH}."]


def _find_unreadable_rows(db: Database, on_progress: Callable[[], object]) -> list[str]:
    """Decode every row, and return a message for each table in which that fails."""
    errors = []
    for name, row_type in ROW_TYPES.items():
        try:
            with (
                translate_errors(db.path),
                db.connection.execute(sa.select(TABLES[row_type])) as rows,
            ):
                for _ in rows.partitions(_BATCH_SIZE):
                    on_progress()
        except CorruptFileError:
            errors.append(f"A row of {name} can't be read.")
    return errors


def _can_decompress(blob: bytes) -> bool:
    try:
        zlib.decompress(blob)
    except zlib.error:
        return False
    return True
