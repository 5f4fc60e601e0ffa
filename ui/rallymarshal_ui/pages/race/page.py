"""The race page: the current event's RaceWindow, or EmptyState if there is no event."""

from functools import cached_property

from PySide6.QtWidgets import QStackedWidget

from rallymarshal_ui.framework.panel import Panel
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.race.empty_state import EmptyState
from rallymarshal_ui.pages.race.race_window import RaceWindow
from rallymarshal_ui.pages.race.resume_banner import ResumeBanner
from rallymarshal_ui.widgets.factories import create_hbox, create_vbox, wrap_layout


class RacePage(Panel):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self._race_windows: dict[str, RaceWindow] = {}
        self._stack = QStackedWidget()
        self.resume_banner = ResumeBanner(session) if session.event_id else None
        if self.resume_banner:
            self.resume_banner.dismissed.connect(self._update_focus_proxy)
        self.setLayout(
            create_vbox(
                self.resume_banner or wrap_layout(create_hbox()), (self._stack, 1), spacing=0
            )
        )

    @property
    def race_window(self) -> RaceWindow | None:
        current = self._stack.currentWidget()
        return current if isinstance(current, RaceWindow) else None

    @cached_property
    def empty_state(self) -> EmptyState:
        empty_state = EmptyState(self.session)
        self._stack.addWidget(empty_state)
        return empty_state

    def refresh_view(self) -> None:
        event = self.session.current_event
        if event and event.game not in self._race_windows:
            self._race_windows[event.game] = RaceWindow(self.session, event.game)
            self._stack.addWidget(self._race_windows[event.game])
        current_widget = self._race_windows[event.game] if event else self.empty_state
        self._stack.setCurrentWidget(current_widget)
        self._update_focus_proxy()

    def _update_focus_proxy(self) -> None:
        is_banner_visible = self.resume_banner and not self.resume_banner.isHidden()
        target = (
            self.resume_banner
            if self.resume_banner and is_banner_visible
            else self._stack.currentWidget()
        )
        if target and self.focusProxy() is not target:
            self.setFocusProxy(target)
            if self.isVisible():
                self.setFocus()
