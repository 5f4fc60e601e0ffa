"""The request for an export, and the two types of export: documents and tables."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct

from rallymarshal.core.progress import ProgressCallback
from rallymarshal.exporters.document import Document, Table
from rallymarshal.storage.database import Database

DOCUMENT_EXTENSIONS = (".html", ".pdf", ".md")
SPREADSHEET_EXTENSIONS = (".xlsx", ".csv")
PAPER_SIZES = {"letter": "Letter", "a4": "A4"}


class ExportRequest(Struct, frozen=True):
    kind: str
    """A key of `service.get_export_types()`."""
    referee: bool = False
    """If true, the export includes secrets."""
    event: int | None = None
    """The event's 1-based number in the campaign. None selects the latest."""
    stage: int | None = None
    is_preview: bool = False
    """If true, the numbers of events and ledger rows are limited."""
    team: str = ""
    """The team's name or number, for a type that is per team."""
    paper: str = ""
    """A key of PAPER_SIZES, for a PDF. If empty, the locale decides."""


@dataclass(frozen=True, kw_only=True)
class ExportType:
    title: str
    extensions: tuple[str, ...]
    """The supported file extensions. The first is the default."""
    is_per_event: bool = True
    is_per_team: bool = False
    """If true, it has the secrets of one team and of no other, in either edition."""
    is_referee_only: bool = False


@dataclass(frozen=True, kw_only=True)
class DocumentExport(ExportType):
    build_document: Callable[[Database, ExportRequest, ProgressCallback], Document]
    extensions: tuple[str, ...] = DOCUMENT_EXTENSIONS


@dataclass(frozen=True, kw_only=True)
class TableExport(ExportType):
    """If a game's is not per event, the whole-campaign workbook includes its tables too."""

    build_tables: Callable[[Database, ExportRequest, ProgressCallback], list[Table]]
    extensions: tuple[str, ...] = SPREADSHEET_EXTENSIONS
