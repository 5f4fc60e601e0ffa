"""Connections to a campaign file, and their transactions."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

APPLICATION_ID = 0x52616C79  # "Raly"

_PRAGMAS = (
    # People copy a campaign while it is open, and a copy made without its WAL file loses rows.
    "journal_mode = DELETE",
    "synchronous = EXTRA",
    "fullfsync = ON",
    "foreign_keys = ON",
    "recursive_triggers = ON",
)


def open_connection(path: Path | None) -> sa.Connection:
    """Connect to the database at path, or to a new in-memory database if path is None.

    The driver's implicit transactions are off, because they let CREATE TABLE survive a rollback.
    """
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path) if path else None),
        isolation_level="AUTOCOMMIT",
        poolclass=sa.NullPool,
        connect_args={"check_same_thread": False},
    )
    return engine.connect()


def get_driver_connection(connection: sa.Connection) -> sqlite3.Connection:
    driver = connection.connection.driver_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver


def configure_connection(connection: sa.Connection) -> None:
    for pragma in _PRAGMAS:
        connection.exec_driver_sql(f"PRAGMA {pragma}")


@contextmanager
def begin_transaction(connection: sa.Connection, *, commit: bool = True) -> Iterator[None]:
    driver = get_driver_connection(connection)
    driver.execute("BEGIN IMMEDIATE")
    try:
        yield
        if commit:
            driver.execute("COMMIT")
    finally:
        if driver.in_transaction:
            driver.execute("ROLLBACK")


def get_stamp(connection: sa.Connection) -> int:
    """Return the random number that each commit replaces. Equal stamps imply equal content."""
    return int(get_driver_connection(connection).execute("PRAGMA user_version").fetchone()[0])


def create_stamp() -> int:
    return secrets.randbits(31)
