"""The state that the tracker's screen and docks share, and the one path to its commands."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.stages.commands import roll_question
from rallymarshal.car_wars.combat.actions import Action, SetTactic
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.public_view import PublicFight
from rallymarshal.car_wars.combat.tables import DEFAULT_TACTIC
from rallymarshal.car_wars.combat.tactics.instructions import preview_proposed_speeds
from rallymarshal.core.errors import OverrideRequiredError, ValidationError
from rallymarshal.core.ids import EventId
from rallymarshal.games.death_rally.commands.tracked_fights import automatic, play, queries
from rallymarshal.games.death_rally.commands.tracked_fights.queries import LiveFight
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Stage
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.games.death_rally.combat.choice_panel import Tile
from rallymarshal_ui.games.death_rally.combat.form_host import FormHost
from rallymarshal_ui.games.death_rally.combat.inline_form import InlineForm
from rallymarshal_ui.games.death_rally.fight_replay import play_fight_replay

type FormFactory = Callable[[Fight, Combatant], InlineForm[Action]]

PRIVATE_MESSAGE = "This entry is private. Show referee view to make it."


class Rolling(Enum):
    """Which of the rolls that an action requests the product makes at once."""

    NONE = auto()
    FIRST = auto()
    ALL = auto()


class Tracker(QObject):
    selection_changed = Signal()

    form_host: FormHost
    """Set by the screen."""

    def __init__(self, input_controller: InputController) -> None:
        super().__init__(input_controller)
        self.input_controller, self.session = input_controller, input_controller.session
        self._selected_ids: dict[EventId, int] = {}
        self._proposed_view: tuple[PublicFight, PublicFight] | None = None
        self._menu: tuple[Sequence[KeyBinding], Sequence[Tile]] | None = None

    @classmethod
    def get_instance(cls, input_controller: InputController) -> Tracker:
        return input_controller.findChild(cls) or cls(input_controller)

    @property
    def event_id(self) -> EventId:
        assert self.session.event_id is not None
        return self.session.event_id

    @property
    def live(self) -> LiveFight:
        """Holds secrets, also in privacy mode."""
        return queries.get_live_fight(self.session.db, self.event_id)

    @property
    def view(self) -> PublicFight:
        return queries.get_public_fight(self.session.db, self.event_id)

    @property
    def proposed_view(self) -> PublicFight:
        """As view, with the speeds that automatic combatants propose. Privacy mode omits them."""
        view, fight = self.view, self.fight
        if not fight or self.live.question or not any(c.is_speed_pending for c in view.combatants):
            return view
        if self._proposed_view is None or self._proposed_view[0] is not view:
            self._proposed_view = view, preview_proposed_speeds(fight)
        return self._proposed_view[1]

    @property
    def fight(self) -> Fight | None:
        """The referee's view, or None in privacy mode."""
        return None if self.session.is_privacy_mode else self.live.fight

    @property
    def selected_id(self) -> int | None:
        """The selected combatant if it is on the road, or else the lowest number that is."""
        ids = [combatant.id for combatant in self.view.combatants]
        selected_id = self._selected_ids.get(self.event_id)
        return selected_id if selected_id in ids else min(ids, default=None)

    @property
    def combatant(self) -> Combatant | None:
        """The selected combatant, or None in privacy mode."""
        fight = self.fight
        return fight.combatants.get(self.selected_id or 1) if fight else None

    @property
    def menu_tiles(self) -> Sequence[Tile] | None:
        """The tiles of the open menu, or None."""
        is_open = self._menu and self._menu[0] is self.input_controller.get_key_bindings()
        return self._menu[1] if self._menu and is_open else None

    def select_combatant(self, combatant_id: int) -> None:
        """Select the combatant, and cancel any menu or form, which belongs to the previous one."""
        if combatant_id != self.selected_id:
            self._selected_ids[self.event_id] = combatant_id
            self.selection_changed.emit()
            self.input_controller.select_question(None)

    def run_step(self, step: Callable[[Fight, Combatant], object]) -> None:
        """Call step for the selected combatant. A UserError appears in the command bar."""

        def run_if_allowed() -> None:
            fight, combatant = self.fight, self.combatant
            if fight is None or combatant is None:
                raise ValidationError(PRIVATE_MESSAGE)
            step(fight, combatant)

        self.session.try_operation(run_if_allowed)

    def show_menu(self, prompt: str, tiles: Sequence[Tile]) -> None:
        controller = self.input_controller
        bindings = [KeyBinding(t.key, t.title, t.callback, is_visible=False) for t in tiles]
        controller.show_menu(prompt, bindings)
        self._menu = controller.get_key_bindings(), tiles
        controller.state_changed.emit()

    def open_form(self, create_form: FormFactory) -> None:
        self.run_step(lambda fight, combatant: self._show_form(create_form(fight, combatant)))

    def submit_action(self, action: Action, rolling: Rolling = Rolling.NONE) -> None:
        """Run action. If it breaks a rule that may be bent, ask for the reason."""

        def submit_or_ask() -> None:
            try:
                self._execute_action(action, rolling)
            except OverrideRequiredError as error:
                form = InlineForm[Action]("Override the rule?")
                form.build_value = lambda: action
                self._show_form(form)
                self.form_host.show_error(form, error)

        self.session.try_operation(submit_or_ask)

    def leave_tracker(self) -> None:
        """Show the fight's rally, or for a duel the campaign's current event."""
        db, link = self.session.db, self.live.terms.link
        if link:
            self.session.show_event(db.get_row(Stage, link.stage_id).event_id)
        else:
            event = lifecycle.get_current_event(db)
            self.session.show_event(event.id if event else None)

    def toggle_automatic(self) -> None:
        """Switch the selected combatant between play by hand and the tactic that it began with."""
        if combatant := self.live.fight.combatants.get(self.selected_id or 0):
            tactic = "" if combatant.state.tactic else combatant.setup.tactic or DEFAULT_TACTIC
            self.submit_action(SetTactic(combatant.id, tactic))

    def play_out_fight(self) -> None:
        if self.session.run_command(automatic.play_out_fight, event_id=self.event_id):
            play_fight_replay(self.session, self.event_id)

    def abandon_fight(self) -> None:
        if self.session.run_command(play.abandon_fight, event_id=self.event_id):
            self.session.show_message("The fight was discarded. Undo restores it.")

    def _show_form(self, form: InlineForm[Action]) -> None:
        def submit_form(rolling: Rolling) -> None:
            action = form.build_value()
            action = replace(action, override=form.override_reason or action.override)
            self._execute_action(action, rolling)
            form.reason_edit.clear()  # Deletes its draft.

        self.form_host.show_form(
            form,
            [
                KeyBinding("Enter", "Apply", partial(submit_form, Rolling.NONE)),
                KeyBinding("Space", "Apply and roll", partial(submit_form, Rolling.FIRST)),
                KeyBinding("Shift+Space", "Apply and roll all", partial(submit_form, Rolling.ALL)),
            ],
        )

    def _execute_action(self, action: Action, rolling: Rolling) -> None:
        self.session.campaign.execute_command(
            _submit_action, event_id=self.event_id, action=action, rolling=rolling
        )


def _submit_action(db: Database, *, event_id: EventId, action: Action, rolling: Rolling) -> None:
    play.submit_fight_action(db, event_id=event_id, action=action, roll_dice=rolling is Rolling.ALL)
    if rolling is Rolling.FIRST:
        live = queries.get_live_fight(db, event_id)
        if live.question and live.question.answer_type.rollable:
            roll_question(db, stage_id=live.turn_state.stage.id, key=live.question.key)
