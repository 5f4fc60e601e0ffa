"""The table of estimated win and podium probabilities, and its panel."""

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.views import event_charts
from rallymarshal.core.text import format_count, format_rounded_percent
from rallymarshal.games.death_rally.analysis.forecast import MODEL_DESCRIPTION
from rallymarshal.games.death_rally.analysis.forecast_data import (
    ForecastSummary,
    load_forecast_input,
)
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.analysis.forecaster import Forecaster
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.widgets.factories import create_button, create_hbox, create_label, create_vbox
from rallymarshal_ui.widgets.keyboard import format_shortcuts
from rallymarshal_ui.widgets.table_view import TableView


def format_forecast_heading(forecast_data: ForecastSummary | None) -> str:
    if forecast_data is None:
        return "Estimate"
    if not forecast_data.stages_left:
        return "The rally is over"
    runs_text = format_count(forecast_data.estimate.run_count, "run")
    return f"Estimate after stage {forecast_data.after_stage}, from {runs_text}"


class ForecastTable(TableView):
    def __init__(self) -> None:
        columns = (
            Column("Car"),
            Column("Win", 64, align_right=True),
            Column("Podium", 72, align_right=True),
        )
        super().__init__("Estimated chances", columns)

    def refresh_forecast(self, session: CampaignSession) -> ForecastSummary | None:
        """Fill the table from the current forecast and return it, or None if there is none."""
        event, forecast_data = (
            session.current_event,
            Forecaster.get_instance(session).get_forecast_data(),
        )
        if event is None or event.game != Rules.game:
            self.placeholder_text = format_shortcuts(
                "The forecast is for a Death Rally. Start one with Ctrl+N."
            )
        elif not (closed_stages := event_charts.get_closed_stages(session.db, event.id)):
            self.placeholder_text = "Close the first stage to see a forecast."
        elif load_forecast_input(session.db, event.id, len(closed_stages)).lacks_speed_data:
            self.placeholder_text = "No speeds are recorded. Race a stage to see a forecast."
        else:
            self.placeholder_text = "Every car has withdrawn." if forecast_data else "Calculating…"
        if event is None or forecast_data is None:
            self.set_rows([])
            return None
        entrant_infos, estimate = (
            entrants.get_entrant_infos(session.db, event.id),
            forecast_data.estimate,
        )

        def create_cell(probability: float, outcome_label: str, *, bold: bool = False) -> Cell:
            runs = f"{round(probability * estimate.run_count):,} of {estimate.run_count:,} runs"
            explanation = f"{outcome_label} in {runs}.\n\n{MODEL_DESCRIPTION}"
            return Cell(
                format_rounded_percent(probability),
                "text" if probability else "faint",
                bold,
                explanation=explanation,
            )

        rows = [
            Row(
                car,
                [
                    create_entrant_cell(entrant_infos[car]),
                    create_cell(estimate.win[car], "First", bold=True),
                    create_cell(estimate.podium[car], "In the first three"),
                ],
            )
            for car in forecast_data.rank_cars()
        ]
        self.set_rows(rows)
        return forecast_data


class ForecastPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.table = ForecastTable()
        self.note = create_label(role="muted")
        self.note.setToolTip(format_tooltip(MODEL_DESCRIPTION))
        more_button = create_button(
            "Details", lambda: session.page_requested.emit("forecast"), "small"
        )
        self.setLayout(
            create_vbox(
                (self.table, 1), create_hbox((self.note, 1), more_button, margin=4), spacing=0
            )
        )
        Forecaster.get_instance(session).changed.connect(self.invalidate_view)

    def refresh_view(self) -> None:
        self.note.setText(format_forecast_heading(self.table.refresh_forecast(self.session)))
