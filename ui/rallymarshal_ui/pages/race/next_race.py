"""Starting the next race of a game with the line-up of the current event."""

from PySide6.QtWidgets import QDialog

from rallymarshal.core.errors import ValidationError
from rallymarshal_ui.framework.registry import get_ui_plugin
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.race.racers import RacerList


def create_next_race_dialog(session: CampaignSession) -> QDialog:
    if (event := session.current_event) is None:
        raise ValidationError("There is no earlier race to take the line-up from.")
    dialog = get_ui_plugin(event.game).load_new_event_dialog()(session)
    if racer_list := dialog.findChild(RacerList):
        racer_list.add_line_up(event)
    return dialog
