"""The banner that shows the current event's progress when a campaign opens."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from rallymarshal.campaign import log
from rallymarshal.campaign.stages.state import describe_event_progress
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.core.text import format_count
from rallymarshal_ui.framework.first_paint import call_after_first_paint
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.factories import (
    create_button,
    create_hbox,
    create_label,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.keyboard import forward_key_event, get_key_name


class ResumeBanner(QFrame):
    """Any key dismisses it. Enter and Esc are consumed, so that they answer no question."""

    dismissed = Signal()

    def __init__(self, session: CampaignSession) -> None:
        super().__init__()
        assert session.event_id is not None
        self._session = session
        progress = describe_event_progress(
            session.db, session.event_id, published=session.is_privacy_mode
        )
        self.progress_label = create_label(progress, "strong")
        call_after_first_paint(session.window, self._append_pending_count)
        text_layout = create_vbox(self.progress_label, spacing=2)
        if headlines := log.get_recent_headlines(session.db, session.event_id, 3):
            text_layout.addWidget(create_label(".  ".join(headlines), "muted"))
        card = wrap_layout(
            create_hbox(
                (text_layout, 1),
                create_button("Resume  ⏎", self.dismiss_banner, "primary"),
                margin=10,
            ),
            "card",
        )
        self.setLayout(create_vbox(card))
        self.setContentsMargins(8, 0, 8, 6)
        session.changed.connect(self.dismiss_banner)
        session.view_changed.connect(self.dismiss_banner)

    def dismiss_banner(self) -> None:
        if not self.isHidden():
            self.hide()
            self.dismissed.emit()

    def _append_pending_count(self) -> None:
        if not self._session.is_privacy_mode and (pending := list_pending_items(self._session.db)):
            label = self.progress_label
            label.setText(f"{label.text()}; {format_count(len(pending), 'pending item')}")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.dismiss_banner()
        focus_widget = self.window().focusWidget()
        if (
            get_key_name(event) not in ("Enter", "Esc")
            and focus_widget
            and focus_widget is not self
        ):
            forward_key_event(self, focus_widget, event)
