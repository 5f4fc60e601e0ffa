"""The Charts panel, which shows the charts that the current event's game declares."""

from rallymarshal.campaign.stages.state import get_event_game
from rallymarshal.campaign.views import event_charts
from rallymarshal_ui.charts.chooser import ChartChooser
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.factories import create_vbox


class ChartsPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.chooser = ChartChooser(session)
        self.setLayout(create_vbox(self.chooser))

    def refresh_view(self) -> None:
        db = self.session.db
        unit = get_event_game(db, self.event_id).unit
        charts = event_charts.build_event_charts(
            db, self.event_id, published=self.session.is_privacy_mode
        )
        self.chooser.set_charts(charts, f"Close the first {unit} to see charts.")
