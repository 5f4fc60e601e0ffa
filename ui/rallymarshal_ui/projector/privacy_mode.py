"""Privacy mode for a display that may be mirrored. Only the referee turns it off."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from rallymarshal.core.directories import get_user_directories
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.projector.notices import SHOW_REFEREE_VIEW, Notice, NoticeBar

_WINDOW_PROPERTY = "privacy_mode"
"""Carries the state between campaigns even if the marker file is unwritable."""


def _get_marker_path() -> Path:
    """Return the file whose existence enables the mode, so corrupt settings can't disable it."""
    return get_user_directories().user_config_path / "privacy-mode"


def is_privacy_mode_enabled(window: QObject) -> bool:
    """Return whether the mode is on, which holds even while no campaign is open."""
    return bool(window.property(_WINDOW_PROPERTY)) or _get_marker_path().exists()


class PrivacyMode(QObject):
    """Create it before any panel, so that the first frame already hides private data."""

    disabled = Signal()

    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self._session = session
        if is_privacy_mode_enabled(session.window):
            self.enable_mode()

    @classmethod
    def get_instance(cls, session: CampaignSession) -> PrivacyMode:
        return session.findChild(cls) or cls(session)

    def enable_mode(self, reason: str = "players may see this screen") -> None:
        self._session.window.setProperty(_WINDOW_PROPERTY, True)
        with suppress(OSError):
            _get_marker_path().parent.mkdir(parents=True, exist_ok=True)
            _get_marker_path().touch()
        notice = Notice(
            f"Privacy mode: {reason}.", SHOW_REFEREE_VIEW, self.disable_mode, requires_privacy=True
        )
        NoticeBar.get_instance(self._session).set_notice("mirror", notice)

    def disable_mode(self) -> None:
        self._session.window.setProperty(_WINDOW_PROPERTY, False)
        with suppress(OSError):
            _get_marker_path().unlink()
        self.disabled.emit()
        NoticeBar.get_instance(self._session).set_notice("mirror", None)
