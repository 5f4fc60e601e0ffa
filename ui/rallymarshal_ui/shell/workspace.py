"""The pages of an open campaign, and the navigation bar that switches between them."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from rallymarshal.campaign import event_index
from rallymarshal.core.ids import EventId
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Event
from rallymarshal_ui.framework.actions import PageSpec
from rallymarshal_ui.framework.panel import Panel
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.widgets.factories import STRETCH, ValueComboBox, create_button, create_hbox
from rallymarshal_ui.widgets.keyboard import format_key
lazy from rallymarshal_ui.dialogs.import_export.export_dialog import ExportDialog
lazy from rallymarshal_ui.dialogs.import_export.import_dialog import create_table_import_dialog
lazy from rallymarshal_ui.pages.race.pending import create_pending_dialog

_MAX_RECENT_EVENTS = 12
_MIN_COMBO_WIDTH, _MAX_COMBO_WIDTH, _SPACING = 130, 270, 4


class Workspace(QStackedWidget):
    def __init__(self, session: CampaignSession, page_specs: Sequence[PageSpec]) -> None:
        super().__init__()
        self.session, self.page_specs = session, page_specs
        self.pages: dict[str, QWidget] = {}
        self.navigation_bar = NavigationBar(session, page_specs)
        # An error message from the previous page would cover this page's key bindings.
        self.navigation_bar.tabs.currentChanged.connect(lambda: session.show_message(""))
        self.navigation_bar.tabs.currentChanged.connect(self._show_page_at)
        session.page_requested.connect(self.show_page)
        session.pending_dialog_requested.connect(lambda: session.open_dialog(create_pending_dialog))
        session.export_requested.connect(self._open_export_dialog)
        session.table_import_requested.connect(
            lambda: session.open_dialog(create_table_import_dialog)
        )

    @property
    def page_spec(self) -> PageSpec:
        return self.page_specs[self.navigation_bar.tabs.currentIndex()]

    @property
    def page_id(self) -> str:
        return self.page_spec.id

    def show_page(self, page_id: str) -> None:
        index = [page.id for page in self.page_specs].index(page_id)
        self.navigation_bar.tabs.setCurrentIndex(index)
        self._show_page_at(index)

    def _open_export_dialog(self, export_type: str) -> None:
        self.session.open_dialog(ExportDialog, export_type=export_type)

    def _show_page_at(self, index: int) -> None:
        page = self.get_page(self.page_specs[index])
        self.setCurrentWidget(page)
        page.setFocus()

    def get_page(self, page_spec: PageSpec) -> QWidget:
        """Return the widget of `page_spec`, creating it on first use."""
        if page_spec.id not in self.pages:
            self.pages[page_spec.id] = page_spec.load_target()(self.session)
            self.addWidget(self.pages[page_spec.id])
        return self.pages[page_spec.id]


@cached_query
def _list_event_options(db: Database, current_id: EventId | None) -> list[tuple[str, EventId]]:
    """Return the title and id of the unsettled, recent and current events, newest first."""
    events = {
        *event_index.find_unsettled_events(db),
        *event_index.find_newest_events(db, _MAX_RECENT_EVENTS),
        *db.find_rows(Event.Filter(id=current_id or EventId(0))),
    }
    return [
        (event_index.format_event_title(db, event), event.id)
        for event in sorted(events, key=lambda event: -event.id)
    ]


class NavigationBar(Panel):
    def __init__(self, session: CampaignSession, page_specs: Sequence[PageSpec]) -> None:
        super().__init__(session)
        self.tabs = QTabBar()
        self.tabs.setObjectName("pages")
        self.tabs.setExpanding(False)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for number, page in enumerate(page_specs, 1):
            self.tabs.setTabToolTip(self.tabs.addTab(page.title), format_key(f"Ctrl+{number}"))
        self.event_combo = ValueComboBox[EventId]()
        self.event_combo.setAccessibleName("Current event")
        self.event_combo.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.event_combo.setMinimumWidth(_MIN_COMBO_WIDTH)
        self.event_combo.view().setMinimumWidth(_MAX_COMBO_WIDTH)
        self.event_combo.activated.connect(self._on_event_selected)
        self.undo_button = create_button("Undo", session.undo_step, "quiet")
        self.redo_button = create_button("Redo", session.redo_step, "quiet")
        controls = self.undo_button, self.redo_button, (self.event_combo, 1000)
        self.setLayout(create_hbox(self.tabs, STRETCH, *controls, spacing=_SPACING))

    def refresh_view(self) -> None:
        campaign = self.session.campaign
        options = _list_event_options(campaign.db, self.session.event_id)
        self.event_combo.set_options(options, self.session.event_id)
        self.event_combo.setToolTip(format_tooltip(self.event_combo.currentText()))
        self.event_combo.setVisible(bool(options))
        for control, step_label in (
            (self.undo_button, campaign.undo_label),
            (self.redo_button, campaign.redo_label),
        ):
            control.setEnabled(step_label is not None)
            control.setToolTip(
                format_tooltip(
                    self.session.format_undo_label(control.text(), step_label) if step_label else ""
                )
            )
        self._fit_controls()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_controls()

    def _fit_controls(self) -> None:
        """Narrow event_combo, then hide Undo and Redo, before a page title is elided."""
        buttons = self.undo_button, self.redo_button
        spare_width = self.width() - self.tabs.sizeHint().width() - _SPACING
        buttons_width = sum(button.sizeHint().width() + _SPACING for button in buttons)
        required_width = buttons_width + (0 if self.event_combo.isHidden() else _MIN_COMBO_WIDTH)
        has_buttons = spare_width >= required_width
        for button in buttons:
            button.setVisible(has_buttons)
        combo_width = spare_width - (buttons_width if has_buttons else 0)
        self.event_combo.setMaximumWidth(min(max(combo_width, _MIN_COMBO_WIDTH), _MAX_COMBO_WIDTH))

    def _on_event_selected(self) -> None:
        self.session.show_event(self.event_combo.value)
