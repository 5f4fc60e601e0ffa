"""Opens the dialog or card that resolves each kind of pending item."""

from rallymarshal.campaign.game_adapter import PendingItem
from rallymarshal_ui.framework.session import CampaignSession
lazy from rallymarshal_ui.games.death_rally.paddock.clone_dialogs import create_clone_dialog
lazy from rallymarshal_ui.games.death_rally.paddock.crew_dialogs import create_vehicle_seats_dialog
lazy from rallymarshal_ui.games.death_rally.paddock.damage_dialog import create_placement_dialog
lazy from rallymarshal_ui.games.death_rally.paddock.job_dialog import (
    create_plant_job_dialog,
    create_tire_change_dialog,
)
lazy from rallymarshal_ui.games.death_rally.paddock.ledger_tab import create_reprisal_dialog
lazy from rallymarshal_ui.games.death_rally.race.encounter_keys import show_encounter_card


def handle_pending_item(session: CampaignSession, item: PendingItem) -> bool:
    """Return False if `item` has no view of its own."""
    match item.kind:
        case "ransom" | "clone" if item.character_id:
            session.open_dialog(create_clone_dialog, item.character_id)
        case "seat" if item.vehicle_id:
            session.open_dialog(create_vehicle_seats_dialog, item.vehicle_id)
        case "wheels" if item.vehicle_id:
            session.open_dialog(create_tire_change_dialog, item.vehicle_id)
        case "plant" if item.vehicle_id:
            session.open_dialog(create_plant_job_dialog, item.vehicle_id)
        case "damage" if item.account:
            session.open_dialog(create_placement_dialog, item.account)
        case "arrears" if item.team_id:
            session.open_dialog(create_reprisal_dialog, item.team_id)
        case _ if item.entrant_id:
            show_encounter_card(session, item.entrant_id)
        case _:
            return False
    return True
