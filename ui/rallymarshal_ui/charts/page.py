"""The Charts page: every chart of the current event and of the campaign."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent

from rallymarshal.campaign import event_index
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.views import campaign_charts, event_charts
from rallymarshal.campaign.views.season_results import build_season_results
from rallymarshal.core.charts import Chart, get_team_number
from rallymarshal_ui.charts.chooser import ChartChooser
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.keyed_page import KeyBindingPage
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    create_button,
    create_card_frame,
    create_hbox,
    create_label,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.table_view import TableView


class ChartsPage(KeyBindingPage):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self._show_all_events = False
        self._charts: dict[str, Chart] = {}
        self.chooser = ChartChooser(session, text_size=13)
        self.chooser.selector.hide()
        self.title = create_label(role="title")
        self.title.setContentsMargins(8, 0, 0, 0)
        self.range_button = create_button("", self._toggle_range, "small")
        self.chooser.controls.insertWidget(0, self.title, 1)
        self.chooser.controls.insertWidget(1, self.range_button)
        self.chart_list = TableView("Charts", [Column("Chart")])
        self.chart_list.current_cell_changed.connect(self._on_chart_selected)
        self.teams = TableView("Teams", [Column("Highlight")])
        self.teams.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.teams.current_cell_changed.connect(lambda: session.select_team(self.teams.current_key))
        lists = (create_card_frame(table, margin=4) for table in (self.chart_list, self.teams))
        side = wrap_layout(create_vbox(*lists))
        side.setFixedWidth(theme.scale_pixels(250))
        self.setLayout(create_hbox(side, (create_card_frame(self.chooser, margin=6), 1)))
        self.setContentsMargins(8, 0, 8, 0)
        self.setFocusProxy(self.chart_list)
        session.team_selected.connect(self._select_highlighted_team)

    def refresh_view(self) -> None:
        db, event_id, is_privacy_mode = (
            self.session.db,
            self.session.event_id,
            self.session.is_privacy_mode,
        )
        event_level = (
            event_charts.build_event_charts(db, event_id, published=is_privacy_mode)
            if event_id
            else ()
        )
        campaign_level = campaign_charts.build_campaign_charts(
            db, published=is_privacy_mode, all_events=self._show_all_events
        )
        self._ranged_chart_ids = {chart.id for chart in campaign_level}
        if (season_results := build_season_results(db)).rows:
            campaign_level += (season_results.chart,)
        self._charts, self._campaign_chart_ids = (
            {c.id: c for c in (*event_level, *campaign_level)},
            {c.id for c in campaign_level},
        )
        self._event_count = event_index.count_events(db)
        self.chooser.set_charts(
            (*event_level, *campaign_level), "Close the first stage to see charts."
        )
        self.chart_list.set_rows([Row(c.id, [Cell(c.title)]) for c in self._charts.values()])
        team_labels = {
            str(team.number): (team.name, team.colour) for team in teams.get_active_teams(db)
        }
        for entrant_info in entrants.get_entrant_infos(db, event_id).values() if event_id else ():
            team_labels.setdefault(
                get_team_number(entrant_info.number),
                (entrant_info.team or entrant_info.name, entrant_info.colour),
            )
        rows = [
            Row(n, [Cell(name, plate=(n, colour))]) for n, (name, colour) in team_labels.items()
        ]
        self.teams.set_rows([Row("", [Cell("None", "muted")]), *rows])
        self._select_highlighted_team()
        self._show_selection()

    def _on_chart_selected(self) -> None:
        self.chooser.select_chart(self.chart_list.current_key)
        self._show_selection()

    def _show_selection(self) -> None:
        if self._charts:
            chart, event = self._charts[self.chooser.selector.value], self.session.current_event
            is_campaign_chart = chart.id in self._campaign_chart_ids
            self.chart_list.select_key(chart.id)
            self.title.setText(
                chart.title
                if is_campaign_chart or not event
                else f"{event_index.format_event_name(self.session.db, event)} · {chart.title}"
            )
            recent_count = campaign_charts.RECENT_EVENT_COUNT
            self.range_button.setText(
                f"Latest {recent_count}"
                if self._show_all_events
                else f"All {self._event_count} events"
            )
            self.range_button.setVisible(
                chart.id in self._ranged_chart_ids and self._event_count > recent_count
            )
        self.session.command_bar.show_prompt(key_bindings=self.get_key_bindings())

    def _select_highlighted_team(self) -> None:
        self.teams.select_key(self.session.highlighted_team)

    def _toggle_range(self) -> None:
        self._show_all_events = not self._show_all_events
        self.invalidate_view()

    def _highlight_next_team(self) -> None:
        numbers = [team_row.key for team_row in self.teams.cell_model.rows]
        index = (
            numbers.index(self.session.highlighted_team)
            if self.session.highlighted_team in numbers
            else 0
        )
        self.session.select_team(numbers[(index + 1) % len(numbers)])

    def get_key_bindings(self) -> list[KeyBinding]:
        key_bindings = [
            KeyBinding("T", "Highlight next team", self._highlight_next_team),
            KeyBinding("Esc", "Clear highlight", lambda: self.session.select_team("")),
            KeyBinding("S", "Save as PNG", self.chooser.open_save_dialog),
        ]
        if not self.range_button.isHidden():
            key_bindings.append(KeyBinding("A", self.range_button.text(), self._toggle_range))
        return key_bindings if self._charts else []

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_selection()
