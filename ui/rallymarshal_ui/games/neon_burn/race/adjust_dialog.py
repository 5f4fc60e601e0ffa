"""The dialog that adjusts a racer's resource or stat."""

from rallymarshal.campaign.roster import entrants
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.games.neon_burn.commands import races
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import ValueComboBox, create_line_edit


class AdjustDialog(FormDialog):
    def __init__(self, session: CampaignSession, racer: int | None = None) -> None:
        intro = "A new name adds a stat to the vehicle. The players see the change, not its reason."
        super().__init__(session.window, "Adjust racer", ok_text="Apply", intro=intro)
        assert session.stage_state is not None
        self._session, self._stage_id = session, session.stage_state.stage.id
        entrant_infos = entrants.get_entrant_infos(session.db, session.stage_state.event.id)
        options = [(entrant_info.name, entrant_info.id) for entrant_info in entrant_infos.values()]
        self.racer = self.add_field("Racer", ValueComboBox[int](options, racer))
        self.resource = self.add_field(
            "Resource", create_line_edit(placeholder="Fuel, Integrity, Focus, Position…")
        )
        self.amount = self.add_field("Change", create_line_edit(placeholder="2 or -1"))
        self.reason = self.add_field("Reason", create_line_edit())

    def submit_form(self) -> None:
        self._session.campaign.execute_command(
            races.adjust_resource,
            stage_id=self._stage_id,
            racer=self.racer.value,
            resource=self.resource.text(),
            amount=parse_integer(self.amount.text()),
            reason=self.reason.text(),
        )
