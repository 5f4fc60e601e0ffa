"""The dialog that ends an event of any game early."""

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog

_DISCARD_WARNING = "is discarded with its wrecks, deaths and awards. To keep them, close it first"


class EndEarlyDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        event, stage_state = session.current_event, session.stage_state
        assert event is not None
        intro = "The standings become final, and you settle it as usual. You can undo this."
        if stage_state and not stage_state.closed:
            is_counted = get_adapter(event.game).can_close_early(stage_state.result)
            consequence = "counts as it stands" if is_counted else _DISCARD_WARNING
            intro = f"The {stage_state.game.unit} in progress {consequence}. {intro}"
        super().__init__(
            session.window, f"End {event.name} early", ok_text="End event", intro=intro
        )
        self._session, self._event_id = session, event.id

    def submit_form(self) -> None:
        self._session.campaign.execute_command(lifecycle.end_event, event_id=self._event_id)
