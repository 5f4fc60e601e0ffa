"""The export types that Death Rally adds."""

from rallymarshal.core.progress import ProgressCallback
from rallymarshal.exporters.document import Table
from rallymarshal.exporters.export_types import DocumentExport, ExportRequest, TableExport
from rallymarshal.exporters.loading import get_event_by_number, get_requested_team, load_export_data
from rallymarshal.games.death_rally.exporters import enemy_sheets, printouts, private_sheets
from rallymarshal.games.death_rally.importers import roster_sync
from rallymarshal.storage.database import Database
lazy from rallymarshal.games.death_rally.exporters import fight_reports

_PRINTOUT_EXTENSIONS = (".pdf", ".html", ".md")


def _build_roster(db: Database, request: ExportRequest, _: ProgressCallback) -> list[Table]:
    header, *rows = roster_sync.build_roster_rows(db, published=not request.referee)
    return [Table("Roster", [*map(str, header)], rows)]


SPEED_SLIPS = DocumentExport(
    title="Speed slips",
    extensions=_PRINTOUT_EXTENSIONS,
    build_document=lambda db, request, _: printouts.build_speed_slips(
        load_export_data(db, request, with_event=True, with_teams=True)
    ),
)
TEAM_SHEETS = DocumentExport(
    title="Team and vehicle sheets",
    extensions=_PRINTOUT_EXTENSIONS,
    is_per_event=False,
    build_document=lambda db, request, _: printouts.build_team_sheets(
        load_export_data(db, request, with_teams=True)
    ),
)
PRIVATE_TEAM_SHEETS = DocumentExport(
    title="One team's private sheets",
    extensions=_PRINTOUT_EXTENSIONS,
    is_per_event=False,
    is_per_team=True,
    build_document=lambda db, request, _: private_sheets.build_private_sheets(
        db, get_requested_team(db, request)
    ),
)
ENEMY_SHEETS = DocumentExport(
    title="Enemy sheets",
    extensions=_PRINTOUT_EXTENSIONS,
    is_referee_only=True,
    build_document=lambda db, request, _: enemy_sheets.build_enemy_sheets(
        db, get_event_by_number(db, request.event)[0]
    ),
)
FIGHT_CARDS = DocumentExport(
    title="Fight cards",
    extensions=_PRINTOUT_EXTENSIONS,
    build_document=lambda db, request, _: printouts.build_fight_cards(
        load_export_data(db, request, with_event=True)
    ),
)
FIGHT_REPORTS = DocumentExport(
    title="Fight reports",
    extensions=_PRINTOUT_EXTENSIONS,
    build_document=lambda db, request, _: fight_reports.build_fight_reports(db, request),
)
ROSTER = TableExport(title="Roster", is_per_event=False, build_tables=_build_roster)
