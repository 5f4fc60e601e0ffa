"""Renders a campaign in every export type and format."""

import io

from python_calamine import CalamineWorkbook

from rallymarshal.campaign import log
from rallymarshal.core.errors import ValidationError
from rallymarshal.exporters import service as exporter_service
from rallymarshal.exporters.export_types import ExportRequest
from rallymarshal.exporters.service import get_export_types
from rallymarshal_ui.dialogs.import_export.printing import render_pdf


def render_export(campaign, export_type, extension, **request_fields):
    return exporter_service.render_export(
        campaign.db, ExportRequest(export_type, **request_fields), extension, render_pdf
    )


def render_all_exports(campaign, *, extensions=exporter_service.EXTENSIONS, **request_fields):
    """Return {export type + extension: file content, or the ValidationError's message}."""
    contents = {}
    for name, export_type in get_export_types().items():
        if export_type.is_per_team and "team" not in request_fields:
            continue
        for extension in set(export_type.extensions) & set(extensions):
            try:
                contents[name + extension] = render_export(
                    campaign, name, extension, **request_fields
                )
            except ValidationError as error:
                contents[name + extension] = str(error).encode()
    return contents


def update_vehicle(db, vehicle, **changes):
    log.write_log_entry(db, "Refit")
    db.update_row(vehicle, **changes)


def find_changed_exports(before, after):
    return {name for name in before if before[name] != after[name]}


def read_workbook_sheets(content):
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    worksheets = (
        workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names
    )
    return {sheet.name: sheet.to_python() for sheet in worksheets}
