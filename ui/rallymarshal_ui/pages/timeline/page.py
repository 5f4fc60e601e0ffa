"""The timeline page."""

import re

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from rallymarshal.campaign import event_index
from rallymarshal.campaign.stages.state import get_stage_state
from rallymarshal.core.dates import format_date
from rallymarshal.core.ids import EventId
from rallymarshal.storage.rows import Event, EventState, LogEntry, Stage
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.keyed_page import KeyBindingPage
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.timeline.log_search import LogSearchTab
from rallymarshal_ui.pages.timeline.past_stage import PastStageView
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE
from rallymarshal_ui.widgets.factories import (
    create_card_frame,
    create_hbox,
    create_label,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.keyboard import get_typed_text
from rallymarshal_ui.widgets.table_view import TableView

_PAGE_SIZE = 30
_STATE_LABELS = {
    EventState.OPEN: "in progress",
    EventState.OVER: "not settled",
    EventState.SETTLED: "",
}


class TimelinePage(QTabWidget):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__()
        self.stages_tab = StagesTab(session)
        self.log_tab = LogSearchTab(session)
        self.addTab(self.stages_tab, "Stages and corrections")
        self.addTab(self.log_tab, "Log")
        self.setFocusProxy(self.stages_tab.stages_table)


def open_log_search(session: CampaignSession) -> None:
    session.page_requested.emit("timeline")
    if page := session.window.findChild(TimelinePage):
        page.setCurrentWidget(page.log_tab)
        page.log_tab.search_edit.setFocus()
        page.log_tab.search_edit.selectAll()


def open_stage_entries(session: CampaignSession, stage: Stage) -> None:
    """Show the entries of stage, ready to be searched and corrected."""
    session.page_requested.emit("timeline")
    if page := session.window.findChild(TimelinePage):
        page.setCurrentWidget(page.stages_tab)
        page.stages_tab.select_stage(stage)


class StagesTab(KeyBindingPage):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self.events_table = TableView(
            "Events", [Column("Event")], placeholder_text="Events appear here once started."
        )
        self.events_table.current_cell_changed.connect(self.invalidate_view)
        self.stages_table = TableView(
            "Stages", [Column("No.", 42, align_right=True), Column("Outcome")]
        )
        self.stages_table.current_cell_changed.connect(self.invalidate_view)
        self.stage_view = PastStageView(session)
        self._synced_event_id: EventId | None = None
        self.placeholder_label = create_label(role="muted", wrap=True)
        self.placeholder_label.setAlignment(CENTRE)
        self._stack = QStackedWidget()
        self._stack.addWidget(create_card_frame(self.placeholder_label))
        self._stack.addWidget(self.stage_view)
        cards = [
            create_card_frame(table, margin=4) for table in (self.events_table, self.stages_table)
        ]
        left = wrap_layout(create_vbox((cards[0], 2), (cards[1], 3), spacing=6))
        left.setFixedWidth(theme.scale_pixels(320))
        self.setLayout(create_hbox(left, (self._stack, 1), spacing=6))
        self.setContentsMargins(8, 6, 8, 0)

    def refresh_view(self) -> None:
        db = self.session.db
        self.events_table.set_rows(
            self._fetch_event_rows(0, max(len(self.events_table.cell_model.rows), _PAGE_SIZE)),
            self._fetch_event_rows,
        )
        if self.events_table.current_key is None or self.session.event_id != self._synced_event_id:
            self._synced_event_id = self.session.event_id
            self.events_table.select_key(self.session.event_id)
        event_id = self.events_table.current_key
        stages = db.find_rows(Stage.Filter(event_id=event_id)) if event_id else ()
        self.stages_table.set_rows([self._create_stage_row(stage) for stage in stages])
        if stages and self.stages_table.current_key is None:
            closed_stages = [stage for stage in stages if stage.result]
            self.stages_table.select_key((closed_stages or stages)[-1].id, 1)
        if self.session.is_privacy_mode or not stages:
            privacy_text = "Past stages contain secrets, so they are hidden in privacy mode."
            self.placeholder_label.setText(
                privacy_text if stages else "Stages appear here once played."
            )
            self._stack.setCurrentIndex(0)
        else:
            self.stage_view.set_stage_state(get_stage_state(db, self.stages_table.current_key))
            self._stack.setCurrentWidget(self.stage_view)
        if self.isVisible():
            self.session.command_bar.show_prompt(key_bindings=self.get_key_bindings())

    def select_stage(self, stage: Stage) -> None:
        self.events_table.select_key(stage.event_id)
        self.invalidate_view()
        self.stages_table.select_key(stage.id, 1)
        self.invalidate_view()
        self.stages_table.setFocus()

    def get_key_bindings(self) -> list[KeyBinding]:
        if self._stack.currentWidget() is not self.stage_view:
            return []
        return [KeyBinding("Enter", "Find and correct an entry", self._handle_enter)]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        text = get_typed_text(event)
        if text.isalnum() and self.stage_view.isVisible():
            self.stage_view.search_edit.setFocus()
            self.stage_view.search_edit.setText(text)
        else:
            super().keyPressEvent(event)

    def _handle_enter(self) -> None:
        if self.events_table.hasFocus():
            self.stages_table.setFocus()
        else:
            self.stage_view.search_edit.setFocus()
            self.stage_view.search_edit.selectAll()

    def _fetch_event_rows(self, offset: int, limit: int = _PAGE_SIZE) -> list[Row]:
        db = self.session.db
        events = event_index.find_newest_events_with_nested(db, limit, offset)
        return [self._create_event_row(event) for event in events]

    def _create_event_row(self, event: Event) -> Row:
        db = self.session.db
        date_text = format_date(event_index.get_event_dates(db).get(event.id))
        is_listed = event.id in event_index.get_event_numbers(db)
        is_nested_and_over = not is_listed and event.state is not EventState.OPEN
        cell = Cell(
            event_index.format_event_name(db, event),
            "text" if is_listed else "muted",
            bold=is_listed,
            note="" if is_nested_and_over else _STATE_LABELS[event.state] or date_text,
            explanation=event_index.format_event_title(db, event),
        )
        return Row(event.id, [cell])

    def _create_stage_row(self, stage: Stage) -> Row:
        last_entry = self.session.db.find_last_row(
            LogEntry.Filter(stage_id=stage.id, is_stage_message=True, public=True)
        )
        outcome_text = (
            "In progress" if stage.result is None else last_entry.text if last_entry else "Closed"
        )
        # The first column has the number, which leaves room for the total.
        outcome_text = re.sub(rf" after \w+ {stage.number}\b", "", outcome_text)
        return Row(stage.id, [Cell(str(stage.number), bold=True), Cell(outcome_text, "muted")])
