"""The dialog that sets the prizes of an event of any game."""

from rallymarshal.campaign.events.prizes import Prize, get_prizes, set_prizes
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.money import parse_money
from rallymarshal.core.text import format_ordinal
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog, parse_optional
from rallymarshal_ui.widgets.factories import create_hbox, create_line_edit, wrap_layout

_PRIZE_COUNT = 5


class PrizesDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        event = session.current_event
        if event is None:
            raise ValidationError("Start a race first.")
        intro = (
            "Paid at settlement, in addition to the game's own awards. Cash goes to the "
            "entrant's team and prestige to its crew, so a one-off racer receives neither."
        )
        super().__init__(session.window, f"Prizes for {event.name}", ok_text="Save", intro=intro)
        self._session, self._event_id = session, event.id
        self.prize_edits = []
        for position, prize in enumerate(
            (*get_prizes(session.db, event.id), *[Prize()] * _PRIZE_COUNT)[:_PRIZE_COUNT], 1
        ):
            cash = create_line_edit(str(prize.cash or ""), "Cash")
            prestige = create_line_edit(str(prize.prestige or ""), "Prestige")
            self.add_field(
                format_ordinal(position), wrap_layout(create_hbox((cash, 2), (prestige, 1)))
            )
            self.prize_edits.append((cash, prestige))

    def submit_form(self) -> None:
        prizes = [
            Prize(
                parse_optional(cash, parse_money) or 0, parse_optional(prestige, parse_integer) or 0
            )
            for cash, prestige in self.prize_edits
        ]
        self._session.campaign.execute_command(set_prizes, event_id=self._event_id, prizes=prizes)
