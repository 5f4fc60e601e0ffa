"""Lists the export types, and renders an ExportRequest as the content of a file."""

import io
from collections.abc import Callable, Iterator

import msgspec

from rallymarshal.campaign import event_index
from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal.campaign.views.export_data import EventRecord
from rallymarshal.core.encoding import get_encoded_fields
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ProgressCallback, ignore_progress
from rallymarshal.exporters import data_export, loading, markup, reports, seasons, spreadsheets
from rallymarshal.exporters.document import Document, Table
from rallymarshal.exporters.export_types import (
    DOCUMENT_EXTENSIONS,
    SPREADSHEET_EXTENSIONS,
    DocumentExport,
    ExportRequest,
    ExportType,
    TableExport,
)
from rallymarshal.exporters.extensions import EXPORT_LAYOUTS, GAME_EXPORT_TYPES
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import decompress_blob
from rallymarshal.storage.rows import CampaignInfo, UndoStep
from rallymarshal.storage.tables import ROW_TYPES

EXTENSIONS = (*DOCUMENT_EXTENSIONS, *SPREADSHEET_EXTENSIONS, ".json")

type PdfWriter = Callable[[Document, ProgressCallback], bytes]


def get_export_types() -> dict[str, ExportType]:
    """Return the shared and the games' export types by key, in display order."""
    return {
        "bulletin": DocumentExport(title="Stage bulletin", build_document=_build_bulletin),
        "report": DocumentExport(title="Event report", build_document=_build_report),
        "yearbook": DocumentExport(
            title="Campaign yearbook", build_document=_build_yearbook, is_per_event=False
        ),
        "season": DocumentExport(
            title="Season report", build_document=_build_season_report, is_per_event=False
        ),
        **_get_game_exports(DocumentExport),
        "standings": TableExport(title="Standings", build_tables=_build_standings),
        "results": TableExport(title="Results", build_tables=_build_results),
        **_get_game_exports(TableExport),
        "season-grid": TableExport(
            title="Season grid", build_tables=_build_season_grid, is_per_event=False
        ),
        "ledger": TableExport(title="Ledger", build_tables=_build_ledger, is_per_event=False),
        "campaign": TableExport(
            title="Whole campaign",
            build_tables=_build_workbook,
            extensions=(".xlsx", ".json"),
            is_per_event=False,
        ),
    }


def get_default_export_type(db: Database, extension: str) -> str:
    """Return the key of the type that is exported to extension when none is specified."""
    if extension != ".csv":
        return "yearbook" if extension in DOCUMENT_EXTENSIONS else "campaign"
    if event_index.count_events(db):
        return "results"
    return next(iter(_get_campaign_table_exports()), "ledger")


def scale_progress(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """Return a callback that maps a subtask onto the fractions start to end of progress."""
    return lambda completed_count, total: progress(
        int(1000 * (start + (end - start) * completed_count / total)), 1000
    )


def render_export(
    db: Database,
    request: ExportRequest,
    extension: str,
    pdf_writer: PdfWriter,
    progress: ProgressCallback = ignore_progress,
) -> bytes:
    """Return the file's content. Raise ValidationError if request.kind lacks that extension."""
    export_type = get_export_types()[request.kind]
    if extension not in export_type.extensions:
        supported = " or ".join(export_type.extensions)
        raise ValidationError(
            f"{export_type.title}: the file name must end in {supported}, not {extension}."
        )
    read_progress = scale_progress(progress, 0, 0.5)
    write_progress = scale_progress(progress, 0.5, 1)
    if extension == ".json":
        return _render_json(db, request, progress)
    if extension in SPREADSHEET_EXTENSIONS:
        tables = build_tables(db, request, read_progress)
        if extension == ".csv":
            return spreadsheets.render_csv(tables[0])
        return spreadsheets.render_xlsx(tables, write_progress)
    document = build_document(db, request, read_progress)
    if extension == ".md":
        return markup.render_markdown(document).encode()
    return (
        pdf_writer(document, write_progress)
        if extension == ".pdf"
        else markup.render_html(document, write_progress)
    )


def build_document(
    db: Database, request: ExportRequest, progress: ProgressCallback = ignore_progress
) -> Document:
    export_type = get_export_types()[request.kind]
    if not isinstance(export_type, DocumentExport):
        raise TypeError(f"The export type {request.kind!r} is not a DocumentExport.")
    if export_type.is_referee_only and not request.referee:
        raise ValidationError(f"{export_type.title} are only in the referee's edition.")
    document = export_type.build_document(db, request, progress)
    return msgspec.structs.replace(document, paper=request.paper)


def build_tables(
    db: Database, request: ExportRequest, progress: ProgressCallback = ignore_progress
) -> list[Table]:
    export_type = get_export_types()[request.kind]
    if not isinstance(export_type, TableExport):
        raise TypeError(f"The export type {request.kind!r} is not a TableExport.")
    return export_type.build_tables(db, request, progress)


def _get_game_exports[T: ExportType](export_class: type[T]) -> dict[str, T]:
    return {
        key: export for key, export in GAME_EXPORT_TYPES.items() if isinstance(export, export_class)
    }


def _get_campaign_table_exports() -> dict[str, TableExport]:
    exports = _get_game_exports(TableExport)
    return {key: export for key, export in exports.items() if not export.is_per_event}


def _build_bulletin(db: Database, request: ExportRequest, _: ProgressCallback) -> Document:
    data = loading.load_export_data(db, request, with_event=True)
    return reports.build_bulletin(data, request.stage)


def _build_report(db: Database, request: ExportRequest, _: ProgressCallback) -> Document:
    return reports.build_event_report(loading.load_export_data(db, request, with_event=True))


def _build_yearbook(db: Database, request: ExportRequest, progress: ProgressCallback) -> Document:
    return reports.build_yearbook(loading.load_campaign_data(db, request, progress))


def _build_standings(db: Database, request: ExportRequest, _: ProgressCallback) -> list[Table]:
    return [data_export.tabulate_standings(loading.load_event_record(db, request))]


def _build_results(db: Database, request: ExportRequest, _: ProgressCallback) -> list[Table]:
    event = loading.load_event_record(db, request)
    return [_build_importable_results(db, event) or data_export.tabulate_stages([event], "Results")]


def _build_importable_results(db: Database, event: EventRecord) -> Table | None:
    """Return the Results sheet that event's game defines, or None if it defines none."""
    layout = EXPORT_LAYOUTS.get(event.game.id)
    if layout is None or layout.build_results_table is None:
        return None
    return layout.build_results_table(db, loading.get_event_by_number(db, event.number)[0].id)


def _build_ledger(db: Database, request: ExportRequest, progress: ProgressCallback) -> list[Table]:
    data = loading.attach_ledger(db, loading.load_export_data(db, request), request, progress)
    return [data_export.tabulate_ledger(data)]


def _build_season_report(db: Database, request: ExportRequest, _: ProgressCallback) -> Document:
    return seasons.build_season_report(loading.load_season_data(db, request))


def _build_season_grid(db: Database, request: ExportRequest, _: ProgressCallback) -> list[Table]:
    return [seasons.tabulate_season_grid(loading.load_season_data(db, request))]


def _build_workbook(
    db: Database, request: ExportRequest, progress: ProgressCallback
) -> list[Table]:
    """Empty sheets are omitted, except the games' own, so a workbook always has a sheet."""
    data = loading.load_campaign_data(db, request, scale_progress(progress, 0, 0.5))
    data = loading.attach_ledger(db, data, request, scale_progress(progress, 0.5, 1))
    raced_events = [event for event in data.events if any(stage.closed for stage in event.stages)]
    events_by_game = [
        [event for event in raced_events if event.game.id == game] for game in ADAPTERS
    ]
    results_tables = (_build_importable_results(db, event) for event in reversed(raced_events))
    latest_tables = [
        *map(data_export.tabulate_standings, data.events[-1:]),
        next(filter(None, results_tables), None),
    ]
    game_tables = [
        table
        for export in _get_campaign_table_exports().values()
        for table in export.build_tables(db, request, ignore_progress)
    ]
    history_tables = [
        data_export.tabulate_seasons(data),
        data_export.tabulate_all_standings(data.events),
        *(
            data_export.tabulate_stages(events, events[0].game.title)
            for events in events_by_game
            if events
        ),
        data_export.tabulate_ledger(data),
    ]
    return [
        *(table for table in latest_tables if table and table.rows),
        *game_tables,
        *(table for table in history_tables if table.rows),
    ]


def _render_json(db: Database, request: ExportRequest, progress: ProgressCallback) -> bytes:
    fraction = 0.2 if request.referee else 0.45
    data = loading.load_campaign_data(db, request, scale_progress(progress, 0, fraction))
    data = loading.attach_ledger(
        db, data, request, scale_progress(progress, fraction, 2 * fraction)
    )
    text = msgspec.json.format(msgspec.json.encode(data_export.campaign_to_json(data)), indent=1)
    if request.is_preview or not request.referee:
        return text + b"\n"
    buffer = io.BytesIO()
    buffer.write(text.removesuffix(b"\n}") + b',\n "records": {')
    buffer.writelines(_encode_rows(db, scale_progress(progress, 2 * fraction, 1)))
    buffer.write(b"\n }\n}\n")
    return buffer.getvalue()


def _encode_rows(db: Database, progress: ProgressCallback) -> Iterator[bytes]:
    """Yield every table as JSON, except UndoStep and CampaignInfo, whose seed predicts all rolls.

    Each row is one line, because indentation would double the size of a long campaign.
    """
    row_types = {
        name: row_type
        for name, row_type in ROW_TYPES.items()
        if row_type not in (CampaignInfo, UndoStep)
    }
    completed_count, total = 0, sum(db.count_rows(row_type) for row_type in row_types.values())
    for table_index, (name, row_type) in enumerate(row_types.items()):
        yield f'{"," if table_index else ""}\n  "{name}": ['.encode()
        for row_index, row in enumerate(db.iter_rows(row_type)):
            progress(completed_count := completed_count + 1, total)
            fields = {
                field: msgspec.Raw(decompress_blob(value)) if isinstance(value, bytes) else value
                for field, value in get_encoded_fields(row).items()
            }
            yield (b",\n   " if row_index else b"\n   ") + msgspec.json.encode(fields)
        yield b"\n  ]"
