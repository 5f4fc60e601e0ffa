"""Declarations of pages and actions, which the menus, the shortcuts and the help all read."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from PySide6.QtWidgets import QWidget

from rallymarshal.core.registry import Loader
from rallymarshal_ui.framework.session import CampaignSession


class MenuSection(Enum):
    """A run of menu items, in display order. Shared items precede the games' within a section."""

    FILE_OPEN = "File", 0
    FILE_BACKUP = "File", 1, True
    FILE_EXCHANGE = "File", 2, True
    FILE_CLOSE = "File", 3, True
    EDIT = "Edit", 0
    EVENT_NEW = "Event", 0
    EVENT_STAGE = "Event", 1, True
    EVENT_TOOLS = "Event", 2
    EVENT_END = "Event", 3
    TEAMS_ROSTER = "Teams", 0
    TEAMS_TOOLS = "Teams", 1
    VIEW = "View", 0
    PROJECTOR_WINDOW = "Projector", 0
    PROJECTOR_SCENES = "Projector", 1, True
    PROJECTOR_SECRET_ENTRY = "Projector", 2, True
    PROJECTOR_PRIVACY = "Projector", 3
    HELP = "Help", 0

    def __init__(self, menu: str, index: int, has_separator: bool = False) -> None:
        self.menu, self.index, self.has_separator = menu, index, has_separator


@dataclass(frozen=True)
class PageSpec:
    id: str
    title: str
    load_target: Loader[Callable[[CampaignSession], QWidget]]
    help_topic: tuple[str, ...] = ()
    """The manual page that F1 opens, followed by the headings to search for in it."""


@dataclass(frozen=True)
class BaseActionSpec[Context]:
    """A menu item whose callbacks all receive one `Context` argument."""

    section: MenuSection
    text: str
    load_target: Loader[Callable[[Context], object]]
    """Loads the callback. If the callback returns a QDialog, that dialog is opened."""
    shortcut: str = ""
    """Key sequences, separated by ", "."""
    is_enabled: Callable[[Context], bool] | None = None
    is_checked: Callable[[Context], bool] | None = None
    """If set, the item is checkable and this returns its state."""

    @property
    def menu(self) -> str:
        return self.section.menu


class ActionSpec(BaseActionSpec[CampaignSession]):
    """An action on the open campaign. It is disabled while none is open."""


def is_stage_open(session: CampaignSession) -> bool:
    return session.stage_state is not None and not session.stage_state.closed
