"""The Garage tab's actions that concern a vehicle's design."""

from rallymarshal.core.ids import VehicleId
from rallymarshal.games.death_rally.commands.conversions import convert_vehicle
from rallymarshal.storage.rows import Vehicle
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.designer.draft import DraftEditor
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.widgets.factories import create_line_edit


def open_refit(session: CampaignSession, vehicle_id: VehicleId) -> None:
    editor = DraftEditor.get_instance(session)
    if editor.draft.vehicle_id != vehicle_id:  # Otherwise resume the unfinished refit.
        editor.start_refit(vehicle_id)
    session.page_requested.emit("designer")


def convert_from_stat_line(session: CampaignSession, vehicle_id: VehicleId) -> None:
    vehicle = session.db.get_row(Vehicle, vehicle_id)
    if vehicle.stat_line or vehicle.design.revision_id:
        _convert_vehicle(session, vehicle_id)
    else:
        session.open_dialog(_create_stat_line_dialog, vehicle)


def _create_stat_line_dialog(session: CampaignSession, vehicle: Vehicle) -> CommandDialog:
    intro = "Paste or type its stat line. It keeps its damage, armor and recorded figures."
    dialog = CommandDialog(session, f"Convert {vehicle.name}", "Convert", intro)
    line_edit = dialog.add_field(
        "Stat line", create_line_edit(placeholder="Sedan, std. chassis, …")
    )
    dialog.on_submit = lambda: _convert_vehicle(session, vehicle.id, line_edit.text())
    return dialog


def _convert_vehicle(session: CampaignSession, vehicle_id: VehicleId, stat_line: str = "") -> None:
    notes = session.campaign.execute_command(
        convert_vehicle, vehicle_id=vehicle_id, stat_line=stat_line
    )
    notes = [] if session.is_privacy_mode else notes
    message = f"{session.db.get_row(Vehicle, vehicle_id).name} now has catalog parts."
    session.show_message(" ".join((message, *notes)), "warn" if notes else "good")
