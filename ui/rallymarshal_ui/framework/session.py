"""The state that all panels share: the open campaign and the view state."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Concatenate

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QMenu, QTableView, QToolTip, QWidget

from rallymarshal.campaign import event_index
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import preview_secret_rolls, roll_secret_questions
from rallymarshal.campaign.stages.state import StageState, get_latest_result, get_latest_stage_state
from rallymarshal.core.errors import StorageError, UserError
from rallymarshal.core.ids import EventId, StageId, TeamId
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.storage.database import Database
from rallymarshal.storage.file import ChangeSet
from rallymarshal.storage.rows import Event
from rallymarshal_ui.framework.command_bar import CommandBar
from rallymarshal_ui.framework.exception_hook import report_exceptions


class CampaignSession(QObject):
    about_to_refresh = Signal()
    changed = Signal(ChangeSet)
    view_changed = Signal()
    """The current event, privacy mode or the theme changed."""
    closing = Signal()
    """The campaign is about to be closed."""
    page_requested = Signal(str)
    pending_dialog_requested = Signal()
    table_import_requested = Signal()
    export_requested = Signal(str)
    """Emitted with the key of the export type to preselect."""
    team_selected = Signal()

    def __init__(self, campaign: Campaign, window: QWidget, command_bar: CommandBar) -> None:
        super().__init__(window)
        self.campaign = campaign
        self.window = window
        """The parent for dialogs."""
        self.command_bar = command_bar
        self.selected_question_key = ""
        """The key of the selected question, which the Override dialog preselects."""
        self.is_privacy_mode = False
        """If true, players may see this screen, so panels show only published data."""
        self.has_changes = False
        """Whether anything has changed since the campaign was opened."""
        self.selected_team_id: TeamId | None = None
        """The team that was last selected on a page, which is the default owner of a vehicle."""
        self.highlighted_team = ""
        """The number of the team that every view highlights, or ""."""
        window.setProperty("highlighted_team", "")
        self.fault: StorageError | None = None
        """The error that currently prevents saving, if any."""
        resumed_event = lifecycle.get_resumed_event(self.db)
        self.event_id = resumed_event.id if resumed_event else None
        self._defer_secret_rolls = False
        campaign.listeners.append(self._on_campaign_changed)
        campaign.after_answers = self._roll_secret_questions

    @property
    def db(self) -> Database:
        return self.campaign.db

    @property
    def current_event(self) -> Event | None:
        return self.db.find_last_row(Event.Filter(id=self.event_id)) if self.event_id else None

    @property
    def stage_state(self) -> StageState | None:
        # The preview differs only while the secret rolls can't be saved.
        get_stage_state = preview_secret_rolls if self.is_privacy_mode else get_latest_stage_state
        return get_stage_state(self.db, self.event_id) if self.event_id else None

    @property
    def stage_id(self) -> StageId:
        stage_state = self.stage_state
        assert stage_state is not None
        return stage_state.stage.id

    @property
    def result(self) -> Any:
        """The current event's latest stage result, or None. In privacy mode, the published one."""
        return get_latest_result(
            self.db, self.event_id or EventId(0), published=self.is_privacy_mode
        )

    @property
    def entrant_infos(self) -> Mapping[int, EntrantInfo]:
        return entrants.get_entrant_infos(self.db, self.event_id or EventId(0))

    def run_command[**P](
        self,
        command: Callable[Concatenate[Database, P], object],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> bool:
        """Execute `command`. On a UserError, show it in the command bar and return False."""
        self._commit_secret_rolls()
        return self.try_operation(lambda: self.campaign.execute_command(command, *args, **kwargs))

    def try_operation(self, operation: Callable[[], object]) -> bool:
        """Call `operation`. On a UserError, show it in the command bar and return False."""
        try:
            operation()
        except UserError as error:
            self.show_message(str(error), "bad")
            return False
        return True

    def open_dialog[**P](
        self,
        dialog_factory: Callable[Concatenate[CampaignSession, P], QDialog],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> None:
        """Open the dialog from `dialog_factory`, or show its UserError in the command bar."""
        self.try_operation(lambda: dialog_factory(self, *args, **kwargs).open())

    def show_message(self, text: str, tone: str = "muted") -> None:
        self.command_bar.show_message(text, tone)

    def show_event(self, event_id: EventId | None) -> None:
        self.event_id = event_id
        self._commit_secret_rolls()
        self.view_changed.emit()
        self.page_requested.emit("race")

    def set_privacy_mode(self, is_privacy_mode: bool) -> None:
        if is_privacy_mode != self.is_privacy_mode:
            self.is_privacy_mode = is_privacy_mode
            if is_privacy_mode:
                self._close_private_views()
                self._commit_secret_rolls()
            self.view_changed.emit()

    def select_team(self, number: str) -> None:
        self.highlighted_team = number
        self.window.setProperty(
            "highlighted_team", number
        )  # Table views have no session, and read this.
        for view in self.window.findChildren(QTableView):
            view.viewport().update()
        self.team_selected.emit()

    def format_undo_label(self, verb: str, step_label: str | None) -> str:
        """Omit `step_label` in privacy mode, because it may reveal a secret."""
        return f"{verb}: {step_label}" if step_label and not self.is_privacy_mode else verb

    def undo_step(self) -> None:
        self._move_in_history("Undone", self._undo_steps)

    def redo_step(self) -> None:
        self._move_in_history("Redone", self._redo_steps)

    def _move_in_history(self, verb: str, move: Callable[[], ChangeSet]) -> None:
        def run_move() -> None:
            self._defer_secret_rolls = True  # A new command would discard the redo history.
            try:
                change_set = move()
            finally:
                self._defer_secret_rolls = False
                self._commit_secret_rolls()
            self.show_message(self.format_undo_label(verb, change_set.label))

        self.try_operation(run_move)

    def _undo_steps(self) -> ChangeSet:
        """Undo one step. In privacy mode, a step that answered a secret roll doesn't count."""
        while True:
            previous_keys = self._get_secret_roll_keys()
            change_set = self.campaign.undo_step()
            if self._get_secret_roll_keys() <= previous_keys or self.campaign.undo_label is None:
                return change_set

    def _redo_steps(self) -> ChangeSet:
        """Redo one step. In privacy mode, continue until no secret roll is open."""
        while True:
            change_set = self.campaign.redo_step()
            if not self._get_secret_roll_keys() or self.campaign.redo_label is None:
                return change_set

    def _get_secret_roll_keys(self) -> frozenset[str]:
        """Return the keys of the open rolls that privacy mode must not prompt for."""
        stage_state = (
            get_latest_stage_state(self.db, self.event_id or EventId(0))
            if self.is_privacy_mode
            else None
        )
        return stage_state.open_secret_roll_keys if stage_state else frozenset()

    def _commit_secret_rolls(self) -> None:
        if self._defer_secret_rolls or self.fault or not self._get_secret_roll_keys():
            return
        has_changes, self._defer_secret_rolls = self.has_changes, True
        try:
            with suppress(StorageError):  # `Campaign.on_save_error` reports it.
                self.campaign.execute_command(self._roll_secret_questions)
        finally:
            # The projector's intro depends on `has_changes`, which must not reveal these rolls.
            self.has_changes, self._defer_secret_rolls = has_changes, False

    def _close_private_views(self) -> None:
        """Close the tooltips, menus and dialogs, which may hold private data and never refresh."""
        QToolTip.hideText()
        for menu in self.window.findChildren(QMenu):
            menu.close()
        for dialog in reversed(self.window.findChildren(QDialog)):
            if dialog.isVisible() and not dialog.property("is_privacy_aware"):
                dialog.reject()
        self.show_message("")

    def _roll_secret_questions(self, db: Database) -> None:
        if self.is_privacy_mode and self.event_id:
            roll_secret_questions(db, event_id=self.event_id)

    def _find_current_event_id(self) -> EventId | None:
        event = lifecycle.get_current_event(self.db)
        return event.id if event else None

    @report_exceptions()  # The command is committed, so an exception must not propagate.
    def _on_campaign_changed(self, change_set: ChangeSet) -> None:
        self.has_changes = True
        self.show_message("")
        if Event in change_set.tables:
            # An undo can delete the current event, and a redo can restore a newer one.
            current_event = self.current_event
            unsettled_events = event_index.find_unsettled_events(self.db)
            if current_event is None or (
                unsettled_events
                and current_event not in unsettled_events
                and unsettled_events[-1].id > current_event.id
            ):
                self.event_id = self._find_current_event_id()
                self.view_changed.emit()
        self.about_to_refresh.emit()
        self.changed.emit(change_set)
        self._commit_secret_rolls()
