"""Asks before a house rule changes the totals of an event in play."""

from collections.abc import Callable

from rallymarshal.campaign.views.rescoring import list_rescored_totals
from rallymarshal.storage.database import Database
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog

_MAX_LISTED_TOTALS = 8


class RescoreDialog(FormDialog):
    def __init__(
        self, session: CampaignSession, command: Callable[[Database], object], changes: list[str]
    ) -> None:
        lines = ["This change also applies to the race in play.", *changes[:_MAX_LISTED_TOTALS]]
        if hidden_count := len(changes[_MAX_LISTED_TOTALS:]):
            lines.append(f"and {hidden_count} more")
        super().__init__(
            session.window, "Rescore the race in play?", ok_text="Rescore", intro="\n".join(lines)
        )
        self._session, self._command = session, command

    def submit_form(self) -> None:
        self._session.campaign.execute_command(self._command)


def change_rules(session: CampaignSession, command: Callable[[Database], object]) -> None:
    """Execute `command`, after a confirmation if it rescores a race. It may raise UserError."""
    if changes := session.campaign.preview_command(list_rescored_totals, command):
        session.open_dialog(RescoreDialog, command, changes)
    else:
        session.campaign.execute_command(command)
