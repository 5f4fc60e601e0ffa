"""The interface of the main window, for the dialogs that cannot import the shell."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from rallymarshal.campaign.service import Campaign
from rallymarshal_ui.framework.actions import ActionSpec, BaseActionSpec, PageSpec
from rallymarshal_ui.framework.command_bar import CommandBar
from rallymarshal_ui.framework.session import CampaignSession


class CampaignWindow(QMainWindow):
    """An abstract class, not a Protocol, because dialogs also need it as a parent QWidget."""

    session: CampaignSession | None
    command_bar: CommandBar
    action_specs: Sequence[WindowActionSpec | ActionSpec]
    """In menu order."""
    page_specs: Sequence[PageSpec]
    """In tab order."""

    def open_campaign(self, path: Path, *, accept_conflict: bool = False) -> None:
        """Switch to the campaign at `path`. On a StorageError, open a recovery dialog instead."""
        raise NotImplementedError

    def open_demo(self) -> None:
        """Open the demo campaign, creating its file on first use."""
        raise NotImplementedError

    def set_campaign(self, campaign: Campaign) -> None:
        """Close the current campaign, and take ownership of `campaign`."""
        raise NotImplementedError

    def close_campaign(self) -> None:
        raise NotImplementedError

    def get_current_page(self) -> tuple[PageSpec, QWidget] | None:
        """Return None while no campaign is open."""
        raise NotImplementedError

    def show_page(self, page_id: str) -> None:
        raise NotImplementedError

    def get_docks(self) -> list[QDockWidget]:
        """Return the race page's docks for the current event."""
        raise NotImplementedError

    def show_dock(self, dock: QDockWidget) -> None:
        raise NotImplementedError

    def reset_layout(self) -> None:
        raise NotImplementedError

    def set_theme(self, palette: str, scale: float) -> None:
        """Apply `palette` ("dark" or "light") and the text `scale`, and save both as settings."""
        raise NotImplementedError

    def is_action_enabled(self, action: WindowActionSpec | ActionSpec) -> bool:
        raise NotImplementedError

    def is_action_checked(self, action: WindowActionSpec | ActionSpec) -> bool:
        raise NotImplementedError

    def trigger_action(self, action: WindowActionSpec | ActionSpec) -> None:
        """Run `action`, and show any UserError in the command bar."""
        raise NotImplementedError


class WindowActionSpec(BaseActionSpec[CampaignWindow]):
    """An action that needs no open campaign."""
