"""The Forecast page: win probabilities, their history, and each team's loan target."""

from functools import partial

from rallymarshal.core.money import format_money
from rallymarshal.games.death_rally.analysis.forecast import MODEL_DESCRIPTION
from rallymarshal.games.death_rally.analysis.loan_targets import (
    PrestigeTarget,
    compute_loan_targets,
)
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import Team
from rallymarshal_ui.charts.chooser import ChartChooser
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.keyed_page import KeyBindingPage
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.analysis.forecast_table import (
    ForecastTable,
    format_forecast_heading,
)
from rallymarshal_ui.games.death_rally.analysis.forecaster import Forecaster
from rallymarshal_ui.games.death_rally.analysis.what_if import WhatIfDialog
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    create_button,
    create_card_frame,
    create_hbox,
    create_label,
    create_vbox,
)
from rallymarshal_ui.widgets.keyboard import format_shortcuts
from rallymarshal_ui.widgets.table_view import TableView

_LOAN_COLUMNS = (
    Column("Team"),
    Column("Due", 90, align_right=True),
    Column("Prestige", 100, align_right=True),
    Column("Needed without prize", 160, align_right=True),
    Column("Needed with prize", 140, align_right=True),
)


class ForecastPage(KeyBindingPage):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self._open_what_if = partial(session.open_dialog, WhatIfDialog)
        self.note = create_label(role="strong")
        self.forecast_table = ForecastTable()
        self.chooser = ChartChooser(session, text_size=13)
        self.loans = TableView("Prestige needed for the loan", _LOAN_COLUMNS)
        top = create_hbox(
            create_label("Forecast", "title"),
            None,
            create_button("What if…", self._open_what_if, "small"),
        )
        header = create_vbox(
            top, self.note, create_label(MODEL_DESCRIPTION, "muted", wrap=True), spacing=4, margin=8
        )
        sidebar = create_card_frame(header, (self.forecast_table, 1), spacing=0, margin=4)
        sidebar.setFixedWidth(theme.scale_pixels(400))
        caption = create_hbox(
            create_label("Prestige needed for the loan payment", "strong"), margin=6
        )
        loans = create_card_frame(caption, (self.loans, 1), spacing=0, margin=4)
        chart = create_card_frame(self.chooser, margin=6)
        self.setLayout(create_hbox(sidebar, (create_vbox((chart, 3), (loans, 2)), 1)))
        self.setContentsMargins(8, 0, 8, 0)
        self.setFocusProxy(self.forecast_table)
        Forecaster.get_instance(session).changed.connect(self.invalidate_view)

    def refresh_view(self) -> None:
        forecast_data = self.forecast_table.refresh_forecast(self.session)
        self.note.setText(format_forecast_heading(forecast_data))
        self.chooser.set_charts(
            forecast_data.charts if forecast_data else (), self.forecast_table.placeholder_text
        )
        event, db, rows = self.session.current_event, self.session.db, []
        self.loans.placeholder_text = format_shortcuts(
            "No loan payment is due. Start a Death Rally with Ctrl+N."
        )
        if self.session.is_privacy_mode:
            self.loans.placeholder_text = PRIVACY_MODE_MESSAGE
        elif event and event.game == Rules.game:
            for target in compute_loan_targets(db, event.id):
                team = db.get_row(Team, target.team_id)
                cells = [
                    Cell(team.name, bold=True, plate=(str(team.number), team.colour)),
                    Cell(format_money(target.due.total), explanation=target.due),
                    Cell(
                        str(target.current_prestige).replace("-", "−"),
                        explanation="Living members' prestige, as counted for sponsorship.",
                    ),
                    _create_target_cell(target.without_prize),
                    _create_target_cell(target.with_prize),
                ]
                rows.append(Row(team.id, cells))
        self.loans.set_rows(rows)

    def _show_next_chart(self) -> None:
        if (combo_box := self.chooser.selector).count():
            combo_box.setCurrentIndex((combo_box.currentIndex() + 1) % combo_box.count())
            self.chooser.select_chart(combo_box.value)

    def get_key_bindings(self) -> list[KeyBinding]:
        return [
            KeyBinding("W", "What if", self._open_what_if),
            KeyBinding("C", "Next chart", self._show_next_chart),
        ]


def _create_target_cell(target: PrestigeTarget) -> Cell:
    if target.prestige is None:
        return Cell("out of reach", "bad", explanation=target.shortfall)
    if target.prestige:
        return Cell(f"{target.prestige:,} more", "warn", True, explanation=target.shortfall)
    return Cell("covered", "good", explanation=target.shortfall)
