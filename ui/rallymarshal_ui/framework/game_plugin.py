"""The contract between a game's UI package and the shared code."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct
from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QDialog

from rallymarshal.campaign.game_adapter import PendingItem
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import StageState
from rallymarshal.core.ids import CharacterId, EventId, TeamId
from rallymarshal.core.ledger import Account
from rallymarshal.core.registry import Loader
from rallymarshal.core.rule_context import Question
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import RandomTable
from rallymarshal_ui.framework.actions import ActionSpec, PageSpec
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.panel import Panel
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Column, Row
lazy from rallymarshal.campaign.views.public_view import EventView
lazy from rallymarshal_ui.framework.answer_editor import AnswerEditor
lazy from rallymarshal_ui.framework.canvas import Scene
lazy from rallymarshal_ui.framework.team_panel import TeamPanel
lazy from rallymarshal_ui.widgets.dialog import FormDialog


class DockSpec(Struct, frozen=True):
    id: str
    """Stored in the saved layout."""
    title: str
    load_target: Loader[type[RacePanel]]
    area: Literal["bottom", "top right", "bottom right"]
    height: int = 0
    """The initial height of its area, if it is the first dock there. 0 is the default."""


class TableActionSpec(Struct, frozen=True):
    """A menu item for the selected random table."""

    text: str
    load_target: Loader[Callable[[CampaignSession, RandomTable], object]]


class RosterSpec(Struct, frozen=True, kw_only=True):
    """The operations on teams and characters that shared pages offer but a game's rules define."""

    load_add_team_dialog: Loader[Callable[[CampaignSession], QDialog]]
    load_team_generator: Loader[Callable[[CampaignSession], object]]
    vehicle_page: PageSpec
    """The page that the empty race page offers while a team has no vehicle."""
    vehicle_hint: str
    """Explains there how to add one."""
    load_status_formatter: Loader[Callable[[Database, TeamId], str]]
    """Formats the status that is shown beside an active team's name."""
    load_liability_accounts: Loader[Callable[[TeamId], Mapping[str, Account]]]
    """By label, the accounts whose nonzero balances are shown beside a team's cash."""
    load_kills_account: Loader[Callable[[CharacterId], Account]]
    load_death_dialog: Loader[Callable[[CampaignSession, CharacterId, str], QDialog]]
    """The last argument is the default cause."""
    load_revert_death_dialog: Loader[Callable[[CampaignSession, CharacterId], FormDialog]]


class ForecastSource(Protocol):
    """Computes `EventView.forecast` in the background, from published data only."""

    @property
    def changed(self) -> SignalInstance: ...

    def get_forecast_data(self) -> object:
        """Return the forecast for the current event, or None if there is none yet."""


class GameUiPlugin(Struct, frozen=True, kw_only=True):
    """Everything that a game adds to the window. Its modules load when they are first used."""

    title: str
    credit: str
    """Shown in the About dialog."""
    load_screen: Loader[type[GameScreen]]
    load_scenes: Loader[Callable[[EventView], Scene]]
    """Builds the projector's Scene or Playlist from the public view."""
    load_new_event_dialog: Loader[Callable[[CampaignSession], QDialog]]
    actions: tuple[ActionSpec, ...] = ()
    pages: tuple[PageSpec, ...] = ()
    """Numbered after the shared pages."""
    docks: tuple[DockSpec, ...] = ()
    excluded_dock_ids: tuple[str, ...] = ()
    """The shared docks that have no meaning in this game."""
    help_page: str = ""
    """The manual page that F1 opens during play, if it is not named after the game."""
    team_tabs: tuple[Loader[type[TeamPanel]], ...] = ()
    """Numbered before the shared tabs of the Paddock page."""
    table_actions: tuple[TableActionSpec, ...] = ()
    session_hooks: tuple[Loader[Callable[[CampaignSession], object]], ...] = ()
    """Called when any campaign opens, before a panel exists."""
    idle_loaders: tuple[Loader[object], ...] = ()
    """Called in idle time after a launch, to import what the first entries would wait for."""
    roster: RosterSpec | None = None
    load_pending_handler: Loader[Callable[[CampaignSession, PendingItem], bool]] | None = None
    """Opens the view that resolves an item. Returns False for an item that it doesn't handle."""
    load_past_stage_table: (
        Loader[Callable[[CampaignSession, StageState], tuple[Sequence[Column], list[Row]]]] | None
    ) = None
    """Builds the columns and rows of a closed stage. If None, its log messages are shown."""
    load_editor: (
        Loader[Callable[[StageState, Question], Callable[[], AnswerEditor] | None]] | None
    ) = None
    """Finds the editor factory for a question that has neither a text form nor options."""
    load_forecast_source: Loader[Callable[[CampaignSession], ForecastSource]] | None = None
    load_demo_factory: Loader[Callable[[Path], Campaign]] | None = None
    """Creates the demo campaign at a path. The first plugin that has one is used."""


class RacePanel(Panel):
    """A panel on the race page, which refreshes only while the current event is of `game`."""

    refreshes_on_input = False
    """Whether to refresh on every `InputController.state_changed`, typing included."""

    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session)
        self.input_controller = input_controller
        self.game = game
        self.setProperty("role", "card")
        if self.refreshes_on_input:
            input_controller.state_changed.connect(self.invalidate_view)

    def is_applicable(self) -> bool:
        event = self.session.current_event
        return event is not None and event.game == self.game

    @property
    def event_id(self) -> EventId:
        assert self.session.event_id is not None
        return self.session.event_id


class GameScreen(RacePanel):
    """The race page's central widget. `session.stage_state` is None if the event has no stage."""

    refreshes_on_input = True

    def get_key_bindings(self) -> Sequence[KeyBinding]:
        """Return the game's key bindings for the current state."""
        return ()

    def get_selected_key(self) -> str | None:
        return self.input_controller.key

    def get_required_dock(self, stage_state: StageState) -> str | None:
        """Return the id of the dock to raise for the current step, if any."""
        return None
