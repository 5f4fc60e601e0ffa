"""Reads and writes rows, with typed filters and cached results."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, wraps
from pathlib import Path
from typing import Any, Concatenate, Literal, cast

import sqlalchemy as sa
from msgspec import UNSET
from msgspec.structs import asdict, replace

from rallymarshal.core.errors import ValidationError
from rallymarshal.storage.error_mapping import translate_errors
from rallymarshal.storage.query_cache import QueryCache, ReadTracker
from rallymarshal.storage.rows import Row, RowFilter
from rallymarshal.storage.tables import TABLES

_PAGE_SIZE = 1000

type Selection[R] = type[R] | RowFilter[R]
"""A row type, for all of its rows, or a filter."""

type _Parameters = Mapping[str, object]
type _FilterShape = tuple[tuple[str, Literal["null", "in", "equal"]], ...]
"""The columns and operators of a filter without its values. It keys the cached statements."""


@dataclass
class CommandState:
    """The undo step that is being written."""

    step_id: int = 0
    """0 outside a command."""
    label: str = ""
    changed_types: set[type[Row]] = field(default_factory=set)


class Database:
    """The repository of every row type."""

    def __init__(self, connection: sa.Connection, path: Path) -> None:
        self.connection = connection
        self.path = path
        self.command = CommandState()
        self.tracker = ReadTracker()
        self.cache = QueryCache(self.tracker)

    def find_rows[R: Row](self, selection: Selection[R]) -> tuple[R, ...]:
        """Return the selected rows by ascending id."""
        return self.cache.get_or_compute(selection, lambda: self._refresh_rows(selection))

    def find_newest_rows[R: Row](
        self, selection: Selection[R], limit: int = 1, offset: int = 0
    ) -> tuple[R, ...]:
        """Return up to limit selected rows by descending id, skipping offset rows."""
        page = limit, offset
        return self.cache.get_or_compute(
            (selection, page), lambda: self._read_rows(selection, page)
        )

    def find_last_row[R: Row](self, selection: Selection[R]) -> R | None:
        """Return the selected row with the highest id."""
        return next(iter(self.find_newest_rows(selection)), None)

    def get_row[R: Row](self, row_type: type[R], row_id: int) -> R:
        """Return the row with row_id, or raise a validation error if there is none."""
        for row in self.find_rows(cast(RowFilter[R], vars(row_type)["Filter"](id=row_id))):
            return row
        name = TABLES[row_type].name.replace("_", " ")
        raise ValidationError(f"The campaign has no {name} with id {row_id}.")

    def iter_rows[R: Row](self, row_type: type[R], /) -> Iterator[R]:
        """Yield every row by ascending id, reading a page at a time and caching nothing."""
        table, last_id = TABLES[row_type], 0
        statement = sa.select(table).where(table.c.id > sa.bindparam("_last_id"))
        statement = statement.order_by(table.c.id).limit(_PAGE_SIZE)
        while rows := self.select_rows(row_type, statement, {"_last_id": last_id}):
            yield from rows
            last_id = rows[-1].id

    def count_rows[R: Row](self, selection: Selection[R]) -> int:
        row_type, shape, parameters = _parse_selection(selection)
        statement = _build_count(row_type, shape)
        return int(self.execute_query(statement, parameters, reads=[row_type])[0][0])

    def sum_column[R: Row](
        self, selection: Selection[R], column: str, group_by: Sequence[str]
    ) -> dict[tuple[Any, ...], int]:
        """Return the sum of column for each combination of the integer columns in group_by."""
        row_type, shape, parameters = _parse_selection(selection)
        statement = _build_sum(row_type, shape, column, tuple(group_by))
        rows = self.execute_query(statement, parameters, reads=[row_type])
        return {tuple(row[:-1]): row[-1] for row in rows}

    def execute_query(
        self, statement: sa.Executable, parameters: _Parameters, *, reads: Sequence[type[Row]]
    ) -> Sequence[sa.Row[*tuple[Any, ...]]]:
        """Run a query of the storage package that depends on the row types in reads."""
        self.tracker.record_reads(reads)
        with translate_errors(self.path):
            return self.connection.execute(statement, parameters).all()

    def select_rows[R: Row](
        self, row_type: type[R], statement: sa.Executable, parameters: _Parameters
    ) -> tuple[R, ...]:
        """Run a statement that selects every column of row_type's table."""
        names = row_type.__struct_fields__
        rows = self.execute_query(statement, parameters, reads=[row_type])
        return tuple(row_type(**dict(zip(names, row, strict=True))) for row in rows)

    def insert_row[R: Row](self, row: R) -> R:
        """Insert row, and return it with its new id."""
        row_id = self._execute_write(_build_writes(type(row))[0], asdict(row) | {"id": None})
        return replace(row, id=row_id)

    def insert_rows[R: Row](self, rows: Sequence[R]) -> None:
        if rows:
            values = [asdict(row) | {"id": None} for row in rows]
            self._execute_write(_build_writes(type(rows[0]))[0], values)

    def update_row[R: Row](self, row: R, /, **changes: object) -> R:
        """Write the fields in changes that differ from row's, and return the updated row."""
        changes = {name: new for name, new in changes.items() if getattr(row, name) != new}
        if changes:
            self._execute_write(_build_writes(type(row))[1], changes | {"_id": row.id})
        return replace(row, **changes)

    def update_rows(self, row_type: type[Row], changes: Mapping[int, dict[str, object]]) -> None:
        """Write changes, which are keyed by row id and all name the same fields."""
        if changes:
            values = [fields | {"_id": row_id} for row_id, fields in changes.items()]
            self._execute_write(_build_writes(row_type)[1], values)

    def delete_rows(self, *rows: Row) -> None:
        for row in rows:
            self._execute_write(_build_writes(type(row))[2], {"_id": row.id})

    def _refresh_rows[R: Row](self, selection: Selection[R]) -> tuple[R, ...]:
        """Return the selected rows, reading only the changed ones if the rest are still cached."""
        if not isinstance(selection, RowFilter) or selection.id is not UNSET:
            return self._read_rows(selection)
        return self.cache.row_sets.get_rows(
            cast(type[R], selection.row_type),
            selection,
            lambda: self._read_rows(selection),
            lambda row_ids: self._read_rows(replace(selection, id=row_ids)),
        )

    def _read_rows[R: Row](
        self, selection: Selection[R], page: tuple[int, int] | None = None
    ) -> tuple[R, ...]:
        row_type, shape, parameters = _parse_selection(selection)
        if page:
            parameters["_limit"], parameters["_offset"] = page
        return self.select_rows(row_type, _build_select(row_type, shape, bool(page)), parameters)

    def _execute_write(
        self, statement: sa.Executable, parameters: _Parameters | list[dict[str, object]]
    ) -> int:
        """Return the id of the last inserted row."""
        if not self.command.step_id:
            raise RuntimeError("A write is only allowed inside a command.")
        return self.connection.execute(statement, parameters).lastrowid


def cached_query[**P, T](
    function: Callable[Concatenate[Database, P], T],
) -> Callable[Concatenate[Database, P], T]:
    """Cache function's result until a table that it read changes. Callers must not mutate it."""

    @wraps(function)
    def call_cached(db: Database, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key: Hashable = function, args, *kwargs.items()
        return db.cache.get_or_compute(key, lambda: function(db, *args, **kwargs))

    return call_cached


def _parse_selection[R: Row](
    selection: Selection[R],
) -> tuple[type[R], _FilterShape, dict[str, object]]:
    if not isinstance(selection, RowFilter):
        return selection, (), {}
    filters = asdict(selection)
    parameters = {
        # SQLAlchemy renders an IN clause again for each execution, and an equality only once.
        name: value[0] if isinstance(value, tuple) and len(value) == 1 and value[0] else value
        for name, value in filters.items()
        if value is not UNSET
    }
    shape: _FilterShape = tuple(
        (name, "null" if value is None else "in" if isinstance(value, tuple) else "equal")
        for name, value in parameters.items()
    )
    return cast(type[R], selection.row_type), shape, parameters


def _build_conditions(table: sa.Table, shape: _FilterShape) -> Iterator[sa.ColumnElement[bool]]:
    has_key = any(table.c[name].foreign_keys and operator != "null" for name, operator in shape)
    for name, operator in shape:
        column = table.c[name]
        if operator == "null":
            # Statistics hide that a column is mostly null. A unary plus disables its index.
            yield (sa.literal_column(f'+"{column.name}"') if has_key else column).is_(None)
        elif operator == "in":
            yield column.in_(sa.bindparam(name, expanding=True))
        else:
            yield column == sa.bindparam(name)


@cache
def _build_select(row_type: type[Row], shape: _FilterShape, is_paged: bool) -> sa.Executable:
    table = TABLES[row_type]
    statement = sa.select(table).where(*_build_conditions(table, shape))
    if is_paged:
        statement = statement.order_by(table.c.id.desc())
        return statement.limit(sa.bindparam("_limit")).offset(sa.bindparam("_offset"))
    return statement.order_by(table.c.id)


@cache
def _build_count(row_type: type[Row], shape: _FilterShape) -> sa.Executable:
    table = TABLES[row_type]
    return sa.select(sa.func.count()).select_from(table).where(*_build_conditions(table, shape))


@cache
def _build_sum(
    row_type: type[Row], shape: _FilterShape, column: str, group_by: tuple[str, ...]
) -> sa.Executable:
    table = TABLES[row_type]
    groups = [table.c[name] for name in group_by]
    statement = sa.select(*groups, sa.func.sum(table.c[column])).group_by(*groups)
    return statement.where(*_build_conditions(table, shape))


@cache
def _build_writes(row_type: type[Row]) -> tuple[sa.Insert, sa.Update, sa.Delete]:
    table = TABLES[row_type]
    has_id = table.c.id == sa.bindparam("_id")
    return table.insert(), table.update().where(has_id), table.delete().where(has_id)
