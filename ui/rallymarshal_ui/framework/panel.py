"""A widget that refreshes itself when the data that it read changes."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLabel

from rallymarshal.storage.file import ChangeSet
from rallymarshal.storage.rows import Row
from rallymarshal_ui.framework.exception_hook import report_exceptions
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.factories import create_label

PRIVACY_MODE_MESSAGE = "Hidden in privacy mode."


class Panel(QFrame):
    """Reruns `refresh_view` after a table that it read has changed, but never while hidden."""

    def __init__(self, session: CampaignSession) -> None:
        super().__init__()
        self.session = session
        self._dependencies: set[type[Row]] = set()
        self._is_stale = True
        self._refresh_failed = False
        self._error_label: QLabel | None = None
        session.changed.connect(self._on_campaign_changed)
        session.view_changed.connect(self.invalidate_view)

    def refresh_view(self) -> None:
        raise NotImplementedError

    def is_applicable(self) -> bool:
        """Return False to skip refreshes, as when the current event is of another game."""
        return True

    def invalidate_view(self) -> None:
        self._is_stale = True
        if self.isVisible():
            self.refresh_if_stale()

    def refresh_if_stale(self) -> None:
        if self._is_stale and self.is_applicable():
            self._is_stale = False
            self._refresh_failed = True
            with report_exceptions(), self.session.db.tracker.track_reads() as self._dependencies:
                self.refresh_view()
                self._refresh_failed = False
            self._update_error_label()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh_if_stale()

    def _on_campaign_changed(self, change_set: ChangeSet) -> None:
        if self._refresh_failed or not self._dependencies.isdisjoint(change_set.tables):
            self.invalidate_view()

    def _update_error_label(self) -> None:
        """Mark the panel after a failed refresh, so that stale values don't look current."""
        if self._refresh_failed and self._error_label is None:
            self._error_label = create_label(
                "Out of date: this panel couldn't be refreshed", "stale"
            )
            self._error_label.setParent(self)
            self._error_label.adjustSize()
        if self._error_label:
            self._error_label.setVisible(self._refresh_failed)
            self._error_label.raise_()
