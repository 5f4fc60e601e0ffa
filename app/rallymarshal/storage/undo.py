"""Undo and redo. Triggers record each row's old values, so commands need no undo code."""

import sqlite3
import zlib

import msgspec

from rallymarshal.storage.commits import RowImages, SqlValue, write_rows
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import decompress_blob
from rallymarshal.storage.rows import UndoStep
from rallymarshal.storage.tables import ROW_TYPES, TABLES


class UndoRecorder:
    def __init__(self, db: Database, driver: sqlite3.Connection) -> None:
        self._db = db
        self._driver = driver
        self.old_rows: RowImages = {}
        """The old images of the rows that the current undo step changed."""
        self.transaction_rows: RowImages = {}
        """The old images of the rows that the transaction changed, including UndoStep rows."""
        driver.create_function("note_old_row", -1, self._record_old_row)
        for name, row_type in ROW_TYPES.items():
            old_columns = ", ".join(f'old."{column.name}"' for column in TABLES[row_type].columns)
            old_values = f"old.id, {old_columns}"
            for operation, values in (
                ("INSERT", "new.id"),
                ("UPDATE", old_values),
                ("DELETE", old_values),
            ):
                driver.execute(
                    f'CREATE TEMP TRIGGER "{name} {operation}" AFTER {operation} ON main."{name}" '
                    f"BEGIN SELECT note_old_row('{name}', {values}); END"
                )

    def _record_old_row(self, table: str, row_id: int, *cells: SqlValue) -> None:
        row_type = ROW_TYPES[table]
        self._db.cache.invalidate_row(row_type, row_id)
        self.transaction_rows.setdefault(table, {}).setdefault(row_id, cells)
        if row_type is not UndoStep:
            self._db.command.changed_types.add(row_type)
            self.old_rows.setdefault(table, {}).setdefault(row_id, cells)

    def pack_old_rows(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self.old_rows), 3)

    def restore_rows(self, blob: bytes) -> None:
        """Write the row images in blob. The triggers record the inverse in old_rows."""
        write_rows(self._driver, msgspec.msgpack.decode(decompress_blob(blob)))


def get_next_undo(db: Database) -> UndoStep | None:
    return db.find_last_row(UndoStep.Filter(undone=False))


def get_next_redo(db: Database) -> UndoStep | None:
    undo_step = get_next_undo(db)
    return db.find_last_row(UndoStep.Filter(id=undo_step.id + 1 if undo_step else 1))


def count_redo_steps(db: Database) -> int:
    undo_step, last = get_next_undo(db), db.find_last_row(UndoStep)
    return (last.id if last else 0) - (undo_step.id if undo_step else 0)
