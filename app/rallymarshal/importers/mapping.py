"""Resolves each column, row and status word from an answer or a guess, or else blocks the import.

A reader passes its guess to SourceMapping, and passes no guess where a wrong one could change a
time, a ranking, an amount, a part or the odds.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Self

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ProgressCallback, ignore_progress, iterate_with_progress
from rallymarshal.core.text import join_names, normalize_name
from rallymarshal.importers.questions import (
    IGNORE,
    Answers,
    CellValue,
    NumberedRow,
    Question,
    SourceLayout,
    StatusWord,
)
from rallymarshal.importers.sources import Diagnostics, ImportSource
from rallymarshal.importers.table_reader import (
    ParsedSheet,
    find_sheet,
    format_cell_value,
    normalize_title,
)
from rallymarshal.importers.value_parsers import is_null_marker
from rallymarshal.importers.vocabulary import get_pattern
from rallymarshal.importers.workbooks import ERROR_CELL

NAME_REMARK = r"(?:[(\[]| - )(?-i:[a-z+])"
"""Starts a remark after a name, as in `Ant (+10s)` or `Ada - retired`, but not `Ada (GBR)`."""

_SAMPLE_SIZE = 40
_SUMMARY_WORD, _REFERENCE_WORD = get_pattern("rows", "summary"), get_pattern("rows", "reference")
_SUMMARY_LABEL = re.compile(
    rf"(?=.*\b{_SUMMARY_WORD}\b|.*\b{_REFERENCE_WORD}\b.*\b(?:stage|time)|stage {_REFERENCE_WORD})"
    rf"(?:{get_pattern('rows', 'summary', 'reference', 'filler')}\b ?)+"
)
_POSSIBLE_SUMMARY_LABEL = re.compile(get_pattern("rows", "ambiguous"))


def split_words(text: str) -> str:
    """Return the words and numbers of text in lower case, separated by single spaces."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", text[:200].casefold()))


@lru_cache(maxsize=1024)
def guess_is_data_row(label: str) -> bool | None:
    """Return False for a label such as `Grand Total`, and None if it may be a summary or a name."""
    words = split_words(label)
    if _SUMMARY_LABEL.fullmatch(words):
        return False
    return None if _POSSIBLE_SUMMARY_LABEL.fullmatch(words) else True


class SourceMapping:
    def __init__(
        self,
        sheet: ParsedSheet,
        role_labels: Mapping[str, str],
        answers: Answers,
        diagnostics: Diagnostics,
    ) -> None:
        """Raise ValidationError if answers names a column, role or row that doesn't exist."""
        titles, rows, self.decimal_comma = sheet.titles, sheet.rows, sheet.decimal_comma
        labels = {**role_labels, IGNORE: "Don't import"} if role_labels else {}
        self.layout = diagnostics.layout = SourceLayout(titles, rows, labels)
        self.titles, self.roles, self.diagnostics = titles, self.layout.roles, diagnostics
        self.header_row, self._row_answers = sheet.header_row, answers.rows
        self._title_rows = sheet.title_rows
        self.rows = [row for row in rows if answers.rows.get(row[0], True)]
        """The rows that the referee hasn't left out."""
        self.column_answers: dict[int, str] = {}
        self._status_answers = {normalize_name(k): v for k, v in answers.statuses.items()}
        for title, role in answers.columns.items():
            if role not in labels:
                raise ValidationError(
                    f"“{role}” isn't a column role. The roles are: {', '.join(labels) or 'none'}."
                )
            self.column_answers |= dict.fromkeys(self._find_titled_columns(title), role)
        if unknown_rows := answers.rows.keys() - {
            number for number, _ in (*sheet.title_rows, *rows)
        }:
            raise ValidationError(f"Row {min(unknown_rows)} isn't a row of data.")
        for number in (number for number, is_kept in answers.rows.items() if not is_kept):
            self.layout.row_states[number] = False
            diagnostics.add_note(number, "Skipped, as you chose.")

    @classmethod
    def from_source(
        cls,
        source: ImportSource,
        score_header: Callable[[list[str]], int],
        role_labels: Mapping[str, str],
        progress: ProgressCallback,
        missing_header_text: str,
    ) -> Self:
        """Return the mapping of source's sheet. Raise ValidationError if it has none."""
        diagnostics = Diagnostics()
        sheet = find_sheet(source, score_header, diagnostics, progress, allow_unknown_titles=True)
        if sheet is None or not sheet.rows:
            raise ValidationError(f"{source.title} {missing_header_text}")
        return cls(sheet, role_labels, source.answers, diagnostics)

    @classmethod
    def from_lines(
        cls, lines: list[NumberedRow], answers: Answers, diagnostics: Diagnostics
    ) -> Self:
        """Return the mapping of a source that has no header, and so no column roles."""
        width = max((len(cells) for _, cells in lines), default=1)
        return cls(ParsedSheet(0, ["Text", *[""] * (width - 1)], lines), {}, answers, diagnostics)

    def sample_column(self, index: int) -> list[CellValue]:
        """Return the first values of a column, without null markers."""
        values = (c[index] for _, c in self.rows if c[index] != "" and not is_null_marker(c[index]))
        return list(islice(values, _SAMPLE_SIZE))

    def resolve_columns(self, guesses: Sequence[str], repeatable_roles: Collection[str]) -> None:
        """Give each column its answer or its guess. An empty guess becomes a question."""
        self.roles[:] = (self.column_answers.get(n, guess) for n, guess in enumerate(guesses))
        owners: dict[str, int] = {}
        for index in sorted(range(len(guesses)), key=lambda n: n not in self.column_answers):
            role = self.roles[index]
            if not role:
                example = format_cell_value(next(iter(self.sample_column(index)), ""))[:40]
                self.ask_column(index, f"isn't a known column, and has values like “{example}”.")
            elif (
                role not in (IGNORE, *repeatable_roles) and owners.setdefault(role, index) != index
            ):
                if index not in self.column_answers and owners[role] in self.column_answers:
                    self.roles[index] = IGNORE
                else:
                    self.ask_column(index, f"is the same column as “{self.titles[owners[role]]}”.")
        if titles := [
            f"“{self.titles[n][:40]}”" for n in self.find_columns(IGNORE) if self.titles[n]
        ]:
            self.diagnostics.add_note(self.header_row, f"Not imported: {join_names(titles[:12])}.")

    def find_columns(self, *roles: str) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role in roles]

    def require_role(self, role: str) -> bool:
        """Return whether a column has role. If none does, block the import."""
        if role not in self.roles:
            text = f"No column has the role {self.layout.role_labels[role]}. Choose one."
            self.diagnostics.add_error(self.header_row, text, Question("column", "TITLE", (role,)))
        return role in self.roles

    def ask_column(self, index: int, problem: str, row: int = 0) -> None:
        """Block the import until the column has a role. problem continues the column's title."""
        title = self.titles[index]
        subject = title if title and self.titles.count(title) == 1 else f"#{index + 1}"
        if index not in self.column_answers:
            self.roles[index] = ""
        self.diagnostics.add_error(
            row or self.header_row,
            f"{f'“{title[:40]}”' if title else f'Column {index + 1}'} {problem} Choose its role.",
            Question("column", subject, tuple(self.layout.role_labels)),
        )

    def check_cells(
        self, roles: Collection[str], is_suspect: Callable[[int, int, str], object], problem: str
    ) -> None:
        """Ask about each column with a guessed role of roles and a suspect cell in a kept row.

        is_suspect takes the row number, the column index and the cell's text.
        """
        for index in (n for n in self.find_columns(*roles) if n not in self.column_answers):
            suspects = [
                (row, f"“{text[:40]}”")
                for row, cells in self.rows
                if not is_null_marker(cells[index]) and self.layout.row_states.get(row, True)
                if is_suspect(row, index, text := format_cell_value(cells[index])[:200])
            ]
            if texts := [*dict.fromkeys(text for _, text in suspects)]:
                examples = join_names(
                    texts if len(texts) < 4 else [*texts[:2], f"{len(texts) - 2} more"]
                )
                self.ask_column(index, f"has {examples}, which {problem}.", suspects[0][0])

    def check_unread_rows(self, is_suspect: Callable[[str], object]) -> None:
        """Ask about each suspect row that is above the header, or is one cell and was skipped."""
        states = self.layout.row_states
        skipped = [(n, cells) for n, cells in self.rows if states.get(n) is False]
        remarks = [(n, cells) for n, cells in skipped if len(cells) - cells.count("") == 1]
        for row, cells in (*reversed(self._title_rows), *remarks):
            if is_suspect(text := " ".join(map(format_cell_value, cells)).strip()[:300]):
                if row < self.header_row:
                    self.layout.rows = [(row, cells), *self.layout.rows]
                self.resolve_row(row, None, f"The remark “{text[:60]}” can't be applied.")

    def resolve_status(self, row: int, word: str, guess: str, meanings: Mapping[str, str]) -> str:
        """Return the meaning of word. With no answer or guess, ask once and return ""."""
        key = normalize_name(word)
        meaning = self._status_answers.get(key, "")
        if guess and not meaning:
            return guess
        if key not in self.layout.statuses:
            if meaning not in meanings:
                problem = f"can't mean “{meaning}”" if meaning else "isn't a known word"
                text = f"“{word[:60]}” {problem}. Choose its meaning."
                self.diagnostics.add_error(row, text, Question("status", word, tuple(meanings)))
            self.layout.statuses[key] = StatusWord(word, meanings, meaning * (meaning in meanings))
        return self.layout.statuses[key].meaning

    def resolve_row(self, row: int, guess: bool | None, reason: str) -> bool:
        """Return whether row is imported. If guess is None and there is no answer, ask."""
        if guess or row in self._row_answers:
            return self._row_answers.get(row, True)
        self.layout.row_states[row] = guess
        if guess is None:
            text = f"{reason} Keep the row or leave it out."
            self.diagnostics.add_error(row, text, Question("row", str(row)))
        else:
            self.diagnostics.add_note(row, f"Skipped: {reason}")
        return False

    def resolve_summary(self, row: int, label: str, guess: bool | None) -> bool:
        """Return whether row is imported. guess is as from guess_is_data_row(label)."""
        reason = f"“{label[:40]}” {'may be' if guess is None else 'is'} a summary of other rows."
        return self.resolve_row(row, guess, reason)

    def get_cells_by_role(self, cells: list[CellValue]) -> dict[str, CellValue]:
        return {role: cell for role, cell in zip(self.roles, cells, strict=True) if cell != ""}

    def parse_rows[T](
        self,
        parse_row: Callable[[int, list[CellValue]], T | None],
        progress: ProgressCallback = ignore_progress,
        unchecked_roles: Collection[str] = (),
    ) -> list[T]:
        """Return the results of parse_row, without None. A ValidationError is recorded by row.

        So is an error cell, unless its column is not imported or has one of unchecked_roles.
        """
        exempt, results = {*self.find_columns(IGNORE, "", *unchecked_roles)}, []
        for row, cells in iterate_with_progress(self.rows, progress):
            with self.diagnostics.capture_errors(row):
                for index, cell in enumerate(cells):
                    if isinstance(cell, str) and ERROR_CELL.fullmatch(cell) and index not in exempt:
                        raise ValidationError(
                            f"“{cell}” is a spreadsheet error. Correct it, or leave the row out."
                        )
                if (result := parse_row(row, cells)) is not None:
                    results.append(result)
        return results

    def _find_titled_columns(self, title: str) -> list[int]:
        indexes = [n for n, own in enumerate(self.titles) if title in (own, f"#{n + 1}")] or [
            n for n, own in enumerate(self.titles) if normalize_title(own) == normalize_title(title)
        ]
        if not indexes:
            raise ValidationError(
                f"There is no column “{title}”, only {join_names(filter(None, self.titles))}."
            )
        return indexes
