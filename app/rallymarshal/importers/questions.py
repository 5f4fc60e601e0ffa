"""The questions that block an import, the referee's answers, and the layout that they refer to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from typing import Literal

from msgspec import Struct

type CellValue = str | float | date | time | timedelta
"""An empty cell is the empty string."""

type NumberedRow = tuple[int, list[CellValue]]
"""The 1-based number and the cells of a non-empty row."""

IGNORE = "ignore"
"""The role of a column that is not imported."""


class Question(Struct, frozen=True):
    kind: Literal["column", "status", "row", "sheet"]
    subject: str
    """The column's title or `#N`, the status word, the row number, or the sheet's name."""
    choices: tuple[str, ...] = ()

    def format_usage(self) -> str:
        """Return the command-line options that answer this question."""
        if self.kind == "sheet":
            return f'Use --sheet "{self.subject}", or the name of another.'
        if self.kind == "row":
            return f"Use --skip-row {self.subject} or --keep-row {self.subject}."
        value = "ROLE" if self.kind == "column" else "MEANING"
        choices = ", ".join(self.choices)
        return f'Use --{self.kind} "{self.subject}={value}", where {value} is one of: {choices}.'


@dataclass(frozen=True)
class Answers:
    """The referee's decisions, which take precedence over a reader's guesses."""

    columns: dict[str, str] = field(default_factory=dict)
    """Roles by column title, or by `#N` for the Nth column."""
    statuses: dict[str, str] = field(default_factory=dict)
    """Meanings by status word."""
    rows: dict[int, bool] = field(default_factory=dict)
    """By row number: true to import the row, false to leave it out."""


class StatusWord(Struct, frozen=True):
    word: str
    meanings: Mapping[str, str]
    """Labels by meaning."""
    meaning: str
    """Empty while it is unanswered."""


@dataclass
class SourceLayout:
    """How each column, row and status word of a source is read."""

    titles: Sequence[str]
    rows: Sequence[NumberedRow]
    role_labels: Mapping[str, str]
    """Empty for a source that has lines instead of columns."""
    roles: list[str] = field(default_factory=list)
    """By column index. A role is empty while it is unanswered."""
    statuses: dict[str, StatusWord] = field(default_factory=dict)
    row_states: dict[int, bool | None] = field(default_factory=dict)
    """False if left out, and None while unanswered. A row that is absent is imported."""
