"""The command bar menus and the dialog that play a dice trick."""

from collections.abc import Callable, Sequence
from functools import partial

from rallymarshal.campaign.roster import entrants
from rallymarshal.games.neon_burn.commands import races
from rallymarshal.games.neon_burn.rules.result import Die, SegmentResult
from rallymarshal.games.neon_burn.rules.setup import (
    ChangeDie,
    MoveDie,
    NoteEffect,
    RerollDie,
    TradeResource,
    TrickUse,
)
from rallymarshal.games.neon_burn.rules.tables import Trick, TrickType
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.drafts import bind_draft
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.neon_burn.race.drawing import add_traffic_entrant
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import create_line_edit

_Options = Sequence[tuple[str, Callable[[], object]]]


def get_visible_result(session: CampaignSession) -> SegmentResult:
    """Return the session's result, which is the published one in privacy mode."""
    result: SegmentResult = session.result
    return result


class TrickController:
    """Prompts for a trick. It caches the stage state, so create a new one after any change."""

    def __init__(self, input_controller: InputController) -> None:
        self._input_controller, self._session = input_controller, input_controller.session
        assert self._session.stage_state is not None
        self._stage_state = self._session.stage_state
        self._result = get_visible_result(self._session)
        self._entrant_infos = add_traffic_entrant(
            entrants.get_entrant_infos(self._session.db, self._stage_state.event.id)
        )

    def list_playable_tricks(self) -> list[tuple[int, Trick]]:
        return races.list_playable_tricks(self._stage_state, self._result)

    def prompt_for_trick(self) -> None:
        playable = self.list_playable_tricks()

        def prompt_racer_tricks(racer: int) -> None:
            remaining = self._result.racers[racer].tricks
            options = [
                (f"{trick.name} ({remaining[trick.name]})", partial(self.begin_trick, racer, trick))
                for owner, trick in playable
                if owner == racer
            ]
            self._prompt_for_option(f"Trick for {self._entrant_infos[racer].name}", options)

        owners = dict.fromkeys(racer for racer, _ in playable)
        options = [
            (self._entrant_infos[racer].name, partial(prompt_racer_tricks, racer))
            for racer in owners
        ]
        racing_numbers = [self._entrant_infos[racer].number for racer in owners]
        if len(racing_numbers) > 1 and all(
            len(racing_number) == 1 for racing_number in racing_numbers
        ):
            key_bindings = [
                KeyBinding(racing_number, *option)
                for racing_number, option in zip(racing_numbers, options, strict=True)
            ]
            self._input_controller.show_menu("Whose trick?", key_bindings)
        else:
            self._input_controller.show_numbered_menu("Whose trick?", options)

    def begin_trick(self, racer: int, trick: Trick) -> None:
        if trick.kind is TrickType.NOTE:
            self._session.open_dialog(NoteDialog, racer, trick)
        elif trick.kind is TrickType.TRADE:
            self._prompt_for_trade(racer, trick)
        else:
            self._prompt_for_die(racer, trick, racer)

    def _prompt_for_option(self, prompt: str, options: _Options) -> None:
        """Show a menu even for a single option, so that no trick is played without confirmation."""
        cancel_options = [("Don't play", tuple)] if len(options) < 2 else []
        self._input_controller.show_numbered_menu(prompt, [*options, *cancel_options])

    def _play_trick(self, trick: TrickUse) -> None:
        self._input_controller.select_question(None)
        self._session.run_command(
            races.play_trick, stage_id=self._stage_state.stage.id, trick=trick
        )

    def _prompt_for_die(self, racer: int, trick: Trick, owner: int) -> None:
        dice = races.find_trick_targets(self._stage_state, self._result, trick)
        options: list[tuple[str, Callable[[], object]]] = [
            (
                f"the {die.face}" + (f" in slot {die.slot}" if die.slot else ""),
                partial(self._alter_die, racer, trick, die),
            )
            for die in dice.get(owner, ())
        ]
        others = [
            (self._entrant_infos[other].name, partial(self._prompt_for_die, racer, trick, other))
            for other in dice
            if other != owner
        ]
        if others:
            options.append(
                (
                    "Another racer's die",
                    partial(self._input_controller.show_numbered_menu, "Whose die?", others),
                )
            )
        self._prompt_for_option(
            f"{trick.kind.capitalize()} a die of {self._entrant_infos[owner].name}", options
        )

    def _alter_die(self, racer: int, trick: Trick, die: Die) -> None:
        trick_arguments = racer, trick.name, die.owner, die.index
        if trick.kind is TrickType.REROLL:
            self._play_trick(RerollDie(*trick_arguments))
        elif trick.kind is TrickType.CHANGE:
            faces = [
                (f"a {n}", partial(self._play_trick, ChangeDie(*trick_arguments, n)))
                for n in range(1, 7)
            ]
            self._prompt_for_option(f"Turn the {die.face} into", faces)
        else:
            numbers = self._result.get_slots()
            slots = [
                (f"Slot {n}", partial(self._play_trick, MoveDie(*trick_arguments, n)))
                for n in numbers
            ]
            self._prompt_for_option(f"Move the {die.face} to", slots)

    def _prompt_for_trade(self, racer: int, trick: Trick) -> None:
        resources = self._result.racers[racer].resources
        before_key = races.get_open_question_key(self._stage_state)

        def prompt_for_gain(spent_resource: str) -> None:
            create_trade = partial(
                TradeResource, racer, trick.name, spent_resource, before_key=before_key
            )
            names = [name for name in resources if name != spent_resource]
            self._prompt_for_option(
                f"Trade {spent_resource} for",
                [(n, partial(self._play_trick, create_trade(n))) for n in names],
            )

        self._prompt_for_option(
            "Resource to trade",
            [
                (f"{n} ({remaining})", partial(prompt_for_gain, n))
                for n, remaining in resources.items()
            ],
        )


class NoteDialog(FormDialog):
    def __init__(self, session: CampaignSession, racer: int, trick: Trick) -> None:
        intro = "An effect off the track, such as a relationship or a sponsor. Only you see it."
        super().__init__(session.window, trick.name[:40], ok_text="Apply", intro=intro)
        self._session, self._stage_id = session, session.stage_id
        self._create_note = partial(NoteEffect, racer, trick.name)
        self.text = self.add_field("Effect", create_line_edit())
        bind_draft(session, f"trick-{racer}", self.text)

    def submit_form(self) -> None:
        trick = self._create_note(self.text.text().strip())
        self._session.campaign.execute_command(
            races.play_trick, stage_id=self._stage_id, trick=trick
        )
        self.text.clear()
