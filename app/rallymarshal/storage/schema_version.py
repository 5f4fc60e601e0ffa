"""The schema version: creating the current schema, and migrating an older one."""

import zlib
from pathlib import Path

import sqlalchemy as sa
lazy from alembic import command
lazy from alembic.config import Config

from rallymarshal.core.errors import CorruptFileError, StorageError
from rallymarshal.storage import commits
from rallymarshal.storage.connection import (
    APPLICATION_ID,
    begin_transaction,
    get_driver_connection,
    get_stamp,
)
from rallymarshal.storage.error_mapping import create_corruption_error, translate_errors
from rallymarshal.storage.tables import metadata

CURRENT_VERSION = "0002"
MIGRATIONS_DIRECTORY = Path(__file__).with_name("migrations")

_LAST_UNDO_COMPATIBLE = "0002"
"""No revision up to this one changes an existing row, so stored undo steps remain valid."""

_VERSION_TABLE = sa.Table(
    "alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True)
)


def create_schema(connection: sa.Connection) -> None:
    """Create the current schema in an empty database, without the slow import of Alembic."""
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
    metadata.create_all(connection, checkfirst=False)
    _VERSION_TABLE.create(connection)
    connection.execute(_VERSION_TABLE.insert().values(version_num=CURRENT_VERSION))


def read_schema_version(connection: sa.Connection, path: Path) -> str:
    """Return the version, or raise StorageError if this release can't read the file.

    It reads only a few pages.
    """
    execute_sql = connection.exec_driver_sql
    if execute_sql("PRAGMA application_id").scalar() != APPLICATION_ID:
        if not path.stat().st_size:
            raise CorruptFileError(
                f"{path.name} is empty. Choose another file, or restore a backup."
            )
        raise CorruptFileError(
            f"{path.name} isn't a Rally Marshal campaign: it is another program's file. "
            "Choose another file."
        )
    # SQLite doesn't detect truncation inside the last page.
    if path.stat().st_size % execute_sql("PRAGMA page_size").scalar_one():
        raise create_corruption_error(path.name, "it is truncated")
    has_version_table = sa.inspect(connection).has_table(_VERSION_TABLE.name)
    version = (
        str(connection.execute(sa.select(_VERSION_TABLE)).scalar()) if has_version_table else ""
    )
    if not version.isdecimal():
        raise create_corruption_error(path.name, "it doesn't say which format it is in")
    if version > CURRENT_VERSION:
        raise StorageError(
            f"{path.name} was saved by a newer Rally Marshal. Update the program to open it."
        )
    if version == CURRENT_VERSION:
        _require_columns(connection, path)
    return version


def _require_columns(connection: sa.Connection, path: Path) -> None:
    actual = connection.exec_driver_sql(
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table'"
    )
    expected = {(table.name, c.name) for table in metadata.tables.values() for c in table.columns}
    if missing := expected - {tuple(row) for row in actual}:
        raise create_corruption_error(path.name, f"it has no column {'.'.join(min(missing))}")


def migrate_schema(connection: sa.Connection, path: Path) -> None:
    """Upgrade atomically. A revision that changes existing rows ends the undo history."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS_DIRECTORY).replace("%", "%%"))
    execute_sql = connection.exec_driver_sql
    # With foreign keys on, rebuilding a table deletes the rows that refer to it.
    execute_sql("PRAGMA foreign_keys = OFF")
    try:
        with translate_errors(path), begin_transaction(connection):
            driver = get_driver_connection(connection)
            if not commits.matches_digest(driver):
                raise create_corruption_error(path.name, commits.DIGEST_MISMATCH)
            # With "head" as the target, a build without revision files would succeed as a no-op.
            command.upgrade(config, CURRENT_VERSION)
            if execute_sql("PRAGMA foreign_key_check").first():
                raise ValueError("the foreign key check failed")
            if CURRENT_VERSION > _LAST_UNDO_COMPATIBLE:
                execute_sql("DELETE FROM undo_step")
                execute_sql("UPDATE log_entry SET step = 0")
            # Derived from the old stamp, so that copies migrated separately keep one ancestry.
            stamp = zlib.crc32(f"{get_stamp(connection)} {CURRENT_VERSION}".encode()) >> 1
            commits.record_baseline(driver, stamp)
    except StorageError:
        raise
    except Exception as error:
        raise StorageError(
            f"{path.name} couldn't be upgraded to this release's format, and is unchanged "
            f"({error}). Install Rally Marshal again, or use the release that saved it."
        ) from error
    execute_sql("PRAGMA foreign_keys = ON")
