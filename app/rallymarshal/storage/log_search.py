"""Text search of the log."""

from collections.abc import Iterator
from enum import Enum, auto

import sqlalchemy as sa

from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, LogEntry, Stage
from rallymarshal.storage.tables import TABLES

_MAX_WORDS = 12


def build_word_conditions(
    text: sa.ColumnElement[str], search_text: str
) -> Iterator[sa.ColumnElement[bool]]:
    for word in search_text.split()[:_MAX_WORDS]:
        # SQLite folds only ASCII letters, so other letters are tried in each usual case.
        cases = {word} if word.isascii() else {word, word.lower(), word.upper(), word.title()}
        yield sa.or_(*(text.contains(case, autoescape=True) for case in cases))


class LogSortField(Enum):
    STEP = auto()
    EVENT_NAME = auto()
    STAGE_NUMBER = auto()
    TEXT = auto()
    IS_PRIVATE = auto()


def search_log(
    db: Database,
    search_text: str,
    *,
    page_size: int,
    public_only: bool = False,
    sort_field: LogSortField | None = None,
    is_descending: bool = False,
) -> Iterator[LogEntry]:
    """Return up to limit entries with every word, newest first, with ids below before_id."""
    table, event, stage = TABLES[LogEntry], TABLES[Event], TABLES[Stage]
    select = sa.select(table).where(*build_word_conditions(table.c.text, search_text))
    if public_only:
        select = select.where(table.c.public)
    if sort_field:
        event_name = sa.select(event.c.name).where(event.c.id == table.c.event_id)
        stage_number = sa.select(stage.c.number).where(stage.c.id == table.c.stage_id)
        sort_keys: dict[LogSortField, sa.ColumnElement[str] | sa.ColumnElement[bool]] = {
            LogSortField.STEP: table.c.step,
            LogSortField.EVENT_NAME: event_name.scalar_subquery().collate("NOCASE"),
            LogSortField.STAGE_NUMBER: stage_number.scalar_subquery(),
            LogSortField.TEXT: table.c.text.collate("NOCASE"),
            LogSortField.IS_PRIVATE: sa.not_(table.c.public),
        }
        key = sort_keys[sort_field]
        select = select.order_by((key.desc() if is_descending else key.asc()).nulls_last())
    select, offset = select.order_by(table.c.id.desc()), 0
    while True:
        entries = db.select_rows(LogEntry, select.limit(page_size).offset(offset), {})
        yield from entries
        if len(entries) < page_size:
            return
        offset, page_size = offset + page_size, page_size * 2
