"""A toolbar that shows persistent states, such as privacy mode or a frozen projector."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow, QToolBar

from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.factories import create_button, create_hbox, create_label, wrap_layout

SHOW_REFEREE_VIEW = "Show referee view"


@dataclass(frozen=True)
class Notice:
    text: str
    action_label: str
    callback: Callable[[], object]
    requires_privacy: bool = False


class NoticeBar(QToolBar):
    """Keeps the session in privacy mode while any notice has `requires_privacy`."""

    def __init__(self, session: CampaignSession) -> None:
        super().__init__("Notices", session.window)
        self.setObjectName("notices")
        self.setMovable(False)
        self.toggleViewAction().setVisible(False)
        self.active_notices: dict[str, Notice] = {}
        self._session = session
        self._is_privacy_mode = False
        assert isinstance(session.window, QMainWindow)
        session.window.addToolBar(Qt.ToolBarArea.TopToolBarArea, self)
        self.hide()
        session.closing.connect(self._on_session_closing)

    @classmethod
    def get_instance(cls, session: CampaignSession) -> NoticeBar:
        session_bars = (bar for bar in session.window.findChildren(cls) if bar._session is session)
        return next(session_bars, None) or cls(session)

    def set_notice(self, topic: str, notice: Notice | None) -> None:
        """Replace the notice for `topic`, or remove it if `notice` is None."""
        if self.active_notices.get(topic) == notice:
            return
        self.active_notices.pop(topic, None)
        self.active_notices |= {topic: notice} if notice else {}
        for action in self.actions():
            self.removeAction(action)
            action.deleteLater()
        layout = create_hbox(spacing=10)
        layout.setContentsMargins(10, 0, 4, 0)
        privacy_notices = [
            active_notice
            for active_notice in self.active_notices.values()
            if active_notice.requires_privacy
        ]
        for active_notice in self.active_notices.values():
            if active_notice in privacy_notices[1:]:
                continue  # One button clears every reason for privacy mode.
            layout.addWidget(create_label(active_notice.text, "strong"))
            layout.addWidget(
                create_button(
                    active_notice.action_label,
                    self.exit_privacy_mode
                    if active_notice.requires_privacy
                    else active_notice.callback,
                    "small",
                )
            )
            layout.addSpacing(16)
        layout.addStretch(1)
        self.addWidget(wrap_layout(layout))
        self.setVisible(bool(self.active_notices))
        is_privacy_mode = bool(privacy_notices)
        if is_privacy_mode != self._is_privacy_mode:
            self._is_privacy_mode = is_privacy_mode
            self._session.set_privacy_mode(is_privacy_mode)

    def exit_privacy_mode(self) -> None:
        for notice in [
            notice for notice in self.active_notices.values() if notice.requires_privacy
        ]:
            notice.callback()

    def _on_session_closing(self) -> None:
        self.hide()
        self.deleteLater()


def exit_privacy_mode(session: CampaignSession) -> None:
    NoticeBar.get_instance(session).exit_privacy_mode()
