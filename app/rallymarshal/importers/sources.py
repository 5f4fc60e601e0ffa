"""The source of an import with its size limit, and the diagnostics and preview of a parser."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from msgspec import Struct
lazy from charset_normalizer import from_bytes

from rallymarshal.core.errors import UserError, ValidationError
from rallymarshal.core.text import replace_undecodable
from rallymarshal.importers.questions import Answers, Question, SourceLayout
lazy from rallymarshal.storage.error_mapping import map_os_error

MAX_BYTES = 10_000_000

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows, Western",
    "cp1250": "Windows, Central European",
    "cp1251": "Windows, Cyrillic",
    "cp1253": "Windows, Greek",
    "cp1254": "Windows, Turkish",
    "cp850": "DOS, Western",
    "mac-roman": "Mac, Western",
    "cp932": "Japanese",
    "gb18030": "Chinese",
}

_DETECTABLE_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

# Byte-order marks, the DOS end-of-file character, Markdown code fences and ANSI colour codes.
_IGNORED_SEQUENCES = re.compile(r"\ufeff|\x1a|^```\w{0,20}$|\x1b\[[\d;]{0,20}m", re.M)


class ImportCancelledError(UserError):
    def __init__(self) -> None:
        super().__init__("Cancelled. Nothing was imported.")


@dataclass(frozen=True)
class ImportSource:
    name: str
    """The file's name. Empty for pasted text."""
    data: bytes
    encoding: str = ""
    """If empty, the encoding is detected from data."""
    sheet: str = ""
    """The workbook sheet's name. If empty, the sheet with the best header is read."""
    answers: Answers = field(default_factory=Answers)

    def __post_init__(self) -> None:
        if len(self.data) > MAX_BYTES:
            raise ValidationError(f"{self.title} is over the limit of {MAX_BYTES // 1_000_000} MB.")

    @classmethod
    def from_file(cls, path: Path, encoding: str = "", sheet: str = "") -> Self:
        try:
            with path.open("rb") as file:
                name = replace_undecodable(path.name)
                return cls(name, file.read(MAX_BYTES + 1), encoding, sheet)
        except OSError as error:
            raise map_os_error(path, error, "read") from error

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls("", text.encode(errors="replace"), "utf-8")

    @property
    def title(self) -> str:
        return self.name or "The pasted text"

    @property
    def stem(self) -> str:
        """The default name for imported content that has none."""
        return Path(self.name).stem[:100].strip()

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    def decode_text(self) -> str:
        """Return data as text with `\\n` line endings. Raise ValidationError if it is binary."""
        if self.is_workbook or self.data.startswith(b"\xd0\xcf\x11\xe0"):
            expected_format = "text" if self.is_workbook else "XLSX, ODS or CSV, with no password"
            raise ValidationError(f"{self.title} isn't a text file. Save it as {expected_format}.")
        try:
            if self.encoding:
                text = self.data.decode(self.encoding)
            else:
                # charset_normalizer's scores misrank short files. With a sample of one byte, the
                # first of _DETECTABLE_ENCODINGS that decodes all of data wins.
                match = from_bytes(
                    self.data,
                    steps=1,
                    chunk_size=1,
                    threshold=math.inf,
                    cp_isolation=_DETECTABLE_ENCODINGS,
                ).best()
                text = "\0" if match is None else str(match)
        except (LookupError, UnicodeError) as error:
            raise ValidationError(f"{self.title} can't be read as {self.encoding}.") from error
        if "\0" in text:
            raise ValidationError(
                f"{self.title} can't be decoded. If it is a text file, choose its encoding."
            )
        return _IGNORED_SEQUENCES.sub("", re.sub(r"\r\n?", "\n", text))


class Diagnostic(Struct, frozen=True):
    row: int
    """The 1-based row or line number. 0 refers to the whole source."""
    text: str
    is_error: bool = False
    question: Question | None = None
    """Set if an answer resolves this error, with no change to the source."""

    def __str__(self) -> str:
        return f"Row {self.row}: {self.text}" if self.row else self.text

    def format_with_usage(self) -> str:
        return f"{self} {self.question.format_usage()}" if self.question else str(self)


class ImportValidationError(ValidationError):
    def __init__(self, errors: list[Diagnostic], max_count: int = 20) -> None:
        overflow_lines = (
            [f"And {len(errors) - max_count:,} more."] if len(errors) > max_count else []
        )
        lines = map(Diagnostic.format_with_usage, errors[:max_count])
        super().__init__("\n".join([*lines, *overflow_lines]))
        self.errors = errors


@dataclass
class Diagnostics:
    """Errors, which block an import, and notes, which don't."""

    entries: list[Diagnostic] = field(default_factory=list)
    sheet_names: list[str] = field(default_factory=list)
    """All sheets of the source workbook, so that the referee can select another."""
    layout: SourceLayout | None = None
    """Set by SourceMapping, so that the referee can change how the source is read."""

    def add_note(self, row: int, text: str) -> None:
        self.entries.append(Diagnostic(row, text))

    def add_error(self, row: int, text: str, question: Question | None = None) -> None:
        self.entries.append(Diagnostic(row, text, is_error=True, question=question))

    @contextmanager
    def capture_errors(self, row: int, label: str = "") -> Iterator[None]:
        """Record a ValidationError from the block as an error of row, and suppress it."""
        try:
            yield
        except ValidationError as error:
            self.add_error(row, f"{label}: {error}" if label else str(error))

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.list_sorted() if diagnostic.is_error]

    def list_sorted(self) -> list[Diagnostic]:
        """Return the errors and then the notes, each in row order."""
        return sorted(
            self.entries, key=lambda diagnostic: (not diagnostic.is_error, diagnostic.row)
        )

    def raise_for_errors(self) -> None:
        """Raise ImportValidationError if any error was recorded."""
        if errors := self.errors:
            raise ImportValidationError(errors)


@dataclass(frozen=True)
class ImportPreview:
    """The parsed content as display text, for the import dialog and the command line."""

    summary: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
