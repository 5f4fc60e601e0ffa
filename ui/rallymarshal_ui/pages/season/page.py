"""The season page: the grid of results, the points chart, settled events and records."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QTabWidget

from rallymarshal.campaign import event_index
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules.seasons import list_seasons
from rallymarshal.campaign.views import season
from rallymarshal.campaign.views.season_records import list_records
from rallymarshal.campaign.views.season_results import (
    ALL_SEASONS,
    SeasonResults,
    build_season_results,
)
from rallymarshal.core.ids import EventId
from rallymarshal.core.text import format_count
from rallymarshal.storage.rows import Entrant, Event
from rallymarshal_ui.charts.line_chart import LineChart
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.keyed_page import KeyBindingPage
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Row
from rallymarshal_ui.models.item_table import sort_items
from rallymarshal_ui.pages.season.columns import (
    EVENT_COLUMNS,
    RECORD_COLUMNS,
    SettledEvent,
    create_grid_columns,
)
from rallymarshal_ui.pages.season.event_date import EventDateDialog
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.projector.season_scenes import SEASON_SCENE_NAME
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_card_frame,
    create_checkbox,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from rallymarshal_ui.widgets.item_view import ItemTableView
from rallymarshal_ui.widgets.table_view import TableView

_PAGE_SIZE = 30
_RECENT_EVENT_COUNT = 15
"""The number of event columns that fit at 1366 pixels."""


class SeasonPage(KeyBindingPage):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self.summary_label = create_label(role="muted")
        self.season_combo = ValueComboBox[int | None]()
        self.season_combo.setAccessibleName("Season")
        self.season_combo.setMinimumWidth(theme.scale_pixels(160))
        self.season_combo.activated.connect(self.invalidate_view)
        self.all_events_checkbox = create_checkbox("Show all events")
        self.all_events_checkbox.toggled.connect(self.invalidate_view)
        self.table = ItemTableView(
            "Season table",
            create_grid_columns(()),
            lambda row: row.key,
            placeholder_text="Teams and one-off racers score here when an event is settled.",
        )
        self.events_table = ItemTableView(
            "Settled events",
            EVENT_COLUMNS,
            lambda item: item.event.id,
            placeholder_text="No event has been settled yet.",
        )
        self.events_table.row_activated.connect(session.show_event)
        self.records_table = TableView(
            "Records", RECORD_COLUMNS, placeholder_text="Settle an event to set the first records."
        )
        self.chart_view = LineChart(12)
        self.chart_view.team_selected.connect(session.select_team)
        session.team_selected.connect(self.invalidate_view)
        self.project_button = create_button("Show on projector", self._project_season)
        header = create_hbox(
            create_label("Season table", "title"),
            (self.summary_label, 1),
            self.all_events_checkbox,
            self.season_combo,
            self.project_button,
            create_button("Export…", self._export_season),
            create_button("New season…", partial(session.open_dialog, NewSeasonDialog)),
            margin=4,
        )
        self.tabs = QTabWidget()
        self.tabs.addTab(create_card_frame(self.events_table, margin=4), "Events")
        self.tabs.addTab(create_card_frame(self.records_table, margin=4), "Campaign records")
        self.tabs.tabBar().setAccessibleName("Events and records")
        chart_card = create_card_frame(self.chart_view, margin=4)
        details = create_hbox((self.tabs, 1), (chart_card, 1), spacing=6)
        self._grid_card = create_card_frame(self.table, margin=4)
        self.setLayout(create_vbox(header, (self._grid_card, 4), (details, 3), spacing=6))
        self.setContentsMargins(8, 0, 8, 0)
        self.setFocusProxy(self.table)

    def refresh_view(self) -> None:
        db = self.session.db
        options = [(s.name, index) for index, s in enumerate(list_seasons(db))][::-1]
        is_unchanged = self.season_combo.count() == len(options) + 1
        self.season_combo.set_options(
            [*options, (ALL_SEASONS, None)],
            self.season_combo.value if is_unchanged else options[0][1],
        )
        results = build_season_results(db, self.season_combo.value)
        self._show_grid(results)
        self.chart_view.setVisible(bool(results.rows))
        self.chart_view.show_chart(results.chart, self.session.highlighted_team)
        self.project_button.setEnabled(bool(results.rows) and not self.season_combo.currentIndex())
        settled_events = season.list_season_events(db, self.season_combo.value)[::-1]
        event_count = format_count(len(settled_events), "event")
        self.summary_label.setText(f"{event_count} settled. Edit the points in House rules.")
        self.events_table.set_query(
            lambda order: sort_items(map(self._load_event, settled_events), order), _PAGE_SIZE
        )
        self.records_table.set_rows(
            [
                Row(r.title, [Cell(r.title, "muted"), Cell(r.value, bold=True), Cell(r.holder)])
                for r in list_records(db)
            ]
        )

    def _show_grid(self, results: SeasonResults) -> None:
        self.all_events_checkbox.setVisible(len(results.events) > _RECENT_EVENT_COUNT)
        first_index = 0 if self.all_events_checkbox.isChecked() else -_RECENT_EVENT_COUNT
        self.table.set_item_columns(create_grid_columns(results.events[first_index:]))
        self.table.set_items(results.rows)
        row_count = min(max(len(results.rows), 4), 12)
        self._grid_card.setMaximumHeight(
            theme.scale_pixels(self.table.row_height * (row_count + 2))
        )

    def get_key_bindings(self) -> list[KeyBinding]:
        return [
            KeyBinding("Enter", "Open event", partial(self._use_event, self.session.show_event)),
            KeyBinding("D", "Date played", partial(self._use_event, self._edit_date)),
            KeyBinding("R", "Events or records", self._switch_tab),
            KeyBinding("P", "Show on projector", self.project_button.click),
            KeyBinding("N", "New season", partial(self.session.open_dialog, NewSeasonDialog)),
        ]

    def _use_event(self, callback: Callable[[EventId], object]) -> None:
        """Call callback with the selected event, or else with the first listed event."""
        if rows := self.events_table.cell_model.rows:
            callback(self.events_table.current_key or rows[0].key)

    def _edit_date(self, event_id: EventId) -> None:
        self.session.open_dialog(EventDateDialog, event_id)

    def _switch_tab(self) -> None:
        self.tabs.setCurrentIndex(1 - self.tabs.currentIndex())

    def _project_season(self) -> None:
        projector = Projector.get_instance(self.session)
        if not projector.displays.is_on:
            projector.toggle_window()
        projector.pin_scene(SEASON_SCENE_NAME)

    def _export_season(self) -> None:
        self.session.export_requested.emit("season")

    def _load_event(self, event: Event) -> SettledEvent:
        db = self.session.db
        winners = db.find_rows(Entrant.Filter(event_id=event.id, position=1))
        winner = entrants.get_entrant_infos(db, event.id)[winners[0].id] if winners else None
        if winner and not winner.team_id:
            # A one-off racer's number differs between events, so use that of the grid.
            rows = season.compute_season_table(db, self.season_combo.value)
            key = winner.name.casefold()
            winner = next((row.entrant_info for row in rows if row.key == key), winner)
        return SettledEvent(
            event,
            event_index.get_event_numbers(db)[event.id],
            event_index.get_event_dates(db).get(event.id),
            get_adapter(event.game).game.title,
            winner,
            is_tied=len(winners) > 1,
        )


class NewSeasonDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        intro = "The standings restart from zero. Teams, ledgers and past seasons are kept."
        super().__init__(session.window, "New season", ok_text="Start", intro=intro)
        self._session = session
        self.name_edit = self.add_field(
            "Name", create_line_edit(f"Season {len(list_seasons(session.db)) + 1}")
        )

    def submit_form(self) -> None:
        self._session.campaign.execute_command(season.start_season, name=self.name_edit.text())
