"""The key bindings of a race. A kill is the method's key, the racer's number, the victim's tag."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.core.answer_types import Confirmation
from rallymarshal.core.text import format_ordinal, join_names
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules import answer_keys, setup
from rallymarshal.games.death_race.rules.result import KillMethod, Piece, RaceResult, RacerState
from rallymarshal.games.death_race.rules.setup import AnyRaceAction
from rallymarshal.games.death_race.rules.tables import PieceType
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.games.death_race.race.piece_rows import sort_targets
from rallymarshal_ui.games.death_race.race.plant_dialog import PlantDialog

MenuItem = tuple[str, Callable[[], object]]

_MAX_NAMED_CHOICES = 7
_OUT_STATE_BY_KEY = {
    "D": RacerState.DESTROYED,
    "I": RacerState.IMMOBILIZED,
    "L": RacerState.LEFT_BEHIND,
}


class RaceKeyBindings:
    def __init__(
        self, input_controller: InputController, get_selected_id: Callable[[], str | None]
    ) -> None:
        self._input_controller, self._session = input_controller, input_controller.session
        self._get_selected_id = get_selected_id
        self._pending_choice: tuple[str, dict[str, Callable[[], object]]] = ("", {})

    @property
    def race(self) -> RaceResult:
        assert self._session.stage_state is not None
        race: RaceResult = self._session.stage_state.result
        return race

    @property
    def choices(self) -> dict[str, Callable[[], object]] | None:
        """The callback for each selectable piece id, or None if no piece prompt is open."""
        prompt, choices = self._pending_choice
        return choices if prompt and self._input_controller.get_prompt() == prompt else None

    def get_key_bindings(self) -> list[KeyBinding]:
        race, has_uncontrolled = self.race, bool(self.race.out_of_control)
        has_waiting_event = bool(self._list_waiting_events()) and not self._session.is_privacy_mode
        key_bindings = [
            *self._get_road_bindings(),
            KeyBinding("V", "Trigger event", self._prompt_event_trigger, has_waiting_event),
            KeyBinding("R", "Rammed", self._prompt_ram_kill),
            KeyBinding("I", "Indirect", self._prompt_indirect_kill, has_uncontrolled),
            KeyBinding(
                "S", "Shot", partial(self._prompt_for_victim, "Who is shot?", KillMethod.SHOT, "")
            ),
            KeyBinding("O", "Out of control", self._prompt_control_loss),
            KeyBinding("C", "Clear credit", self._regain_control, has_uncontrolled),
            KeyBinding("X", "Racer out", self._prompt_racer_out),
            KeyBinding("M", "More", self._show_more_actions),
            KeyBinding("P", "Plant event", self.open_plant_dialog, is_visible=False),
            KeyBinding(
                "-",
                "Move back one section",
                partial(self._move_selected_piece, -1),
                is_visible=False,
            ),
            *(
                KeyBinding(
                    key,
                    "Move forward one section",
                    partial(self._move_selected_piece, 1),
                    is_visible=False,
                )
                for key in "+="
            ),
        ]
        if race.laid_count == race.length and race.running:
            question = self._input_controller.question
            has_option_keys = (
                question
                and not race.end_reason
                and any(o.key for o in question.answer_type.get_options())
            )
            key_bindings.insert(
                0, KeyBinding("F", "Record finish", self._prompt_for_finisher, not has_option_keys)
            )
        return key_bindings

    def list_menu_items(self, piece: Piece) -> list[MenuItem]:
        """Return the menu items for `piece`, other than those that score it."""
        race, items = self.race, list[tuple[str, AnyRaceAction]]()
        if piece.section < race.laid_count:
            items.append(("Move forward one section", setup.Move(piece.id, piece.section + 1)))
        if piece.section > race.rearmost:
            items.append(("Move back one section", setup.Move(piece.id, piece.section - 1)))
        if piece.kind is not PieceType.PEDESTRIAN:
            items.append(("Add occupant", setup.AddOccupant(piece.id)))
        if piece.racer is None:
            items.append(("Remove from road", setup.RemovePiece(piece.id)))
        else:
            items.append(("Put ahead in section", setup.BreakTie(piece.racer)))
            if race.racers[piece.racer].out_section_count:
                items.append(("Return to race", setup.SetState(piece.racer, RacerState.RUNNING)))
        return [(text, partial(self.report_action, action)) for text, action in items]

    def report_action(self, action: AnyRaceAction) -> None:
        previous_score_count = len(self.race.scores)
        if self._execute_command(races.record_race_action, action=action):
            self._announce_scores(previous_score_count)

    def open_plant_dialog(self, section: int | None = None) -> None:
        self._session.open_dialog(PlantDialog, section)

    def _execute_command(self, command: Callable[..., object], **arguments: object) -> bool:
        return self._session.run_command(command, stage_id=self._session.stage_id, **arguments)

    def _announce_scores(self, previous_score_count: int) -> None:
        for score in self.race.scores[previous_score_count:]:
            if score.racer is not None:
                name = self.race.pieces[answer_keys.build_racer_key(score.racer)].name
                text = f"{name} scores {score.points}: {score.description}"
                # A wreck may score, because a mutual ram is entered as two actions in sequence.
                if (
                    racer := self.race.racers[score.racer]
                ).out_section_count and score.method is KillMethod.RAMMED:
                    self._session.show_message(f"{text}, although it is {racer.state}", "warn")
                else:
                    self._session.show_message(text, "good")

    def _get_road_bindings(self) -> list[KeyBinding]:
        question, race = self._input_controller.question, self.race
        if (
            not question
            or not question.is_open
            or answer_keys.parse_section_number(question.key) <= race.laid_count
        ):
            return []
        lay_label = f"Lay section {race.laid_count + 1}"
        if isinstance(question.answer_type, Confirmation):
            lay_binding = KeyBinding("Enter", lay_label, partial(self._lay_section, roll=False))
            return [
                lay_binding,
                KeyBinding(
                    "Space", lay_label, partial(self._lay_section, roll=True), is_visible=False
                ),
            ]
        roll_remaining = partial(self._input_controller.roll_question, roll_remaining=True)
        roll_one_binding = KeyBinding(
            "D", "Roll this die", self._input_controller.roll_question, is_visible=False
        )
        if len(race.prerolled_sections) > 1:
            return [
                KeyBinding("Space", "Roll all sections", roll_remaining),
                KeyBinding("Shift+Space", "", roll_remaining, False),
                roll_one_binding,
            ]
        return [
            KeyBinding("Space", "Roll and lay section", partial(self._lay_section, roll=True)),
            roll_one_binding,
        ]

    def _lay_section(self, *, roll: bool) -> None:
        race, lay_section = self.race, partial(self._execute_command, races.lay_section, roll=roll)
        if not race.at_risk:
            lay_section()
            return
        cars = [race.pieces[answer_keys.build_racer_key(racer)] for racer in race.at_risk]
        self._input_controller.show_menu(
            f"Section {race.rearmost} will be removed: {join_names(car.name for car in cars)}",
            [
                KeyBinding("L", "Left behind", lay_section),
                KeyBinding("M", "Moved on", partial(lay_section, moved_on=True)),
            ],
        )

    def _prompt_for_piece(
        self,
        prompt: str,
        pieces: Sequence[Piece],
        on_selected: Callable[[Piece], object],
        *extra_bindings: KeyBinding,
        empty_message: str = "There is no piece to select.",
    ) -> None:
        """Prompt for one of `pieces`, by number or tag, by a click, or by Enter on its row."""
        if not pieces and not extra_bindings:
            self._session.show_message(empty_message, "bad")
            return
        entrant_infos = self._session.entrant_infos
        keyed_pieces = [(entrant_infos[p.racer].number if p.racer else p.tag, p) for p in pieces]
        show_names = len(pieces) <= _MAX_NAMED_CHOICES
        key_bindings = self._build_prefix_bindings(prompt, keyed_pieces, on_selected, show_names)
        choices: dict[str, Callable[[], object]] = {p.id: partial(on_selected, p) for p in pieces}
        repeat_prompt = partial(
            self._prompt_for_piece, prompt, pieces, on_selected, *extra_bindings
        )
        if not show_names:
            key_bindings.append(
                KeyBinding("Key", "Type its letter or number, or click it", repeat_prompt)
            )
        enter_binding = KeyBinding(
            "Enter",
            "Use selected row",
            lambda: choices.get(self._get_selected_id() or "", repeat_prompt)(),
        )
        self._pending_choice = prompt, choices
        self._input_controller.show_menu(prompt, [*key_bindings, *extra_bindings, enter_binding])

    def _build_prefix_bindings(
        self,
        prompt: str,
        keyed_pieces: Sequence[tuple[str, Piece]],
        on_selected: Callable[[Piece], object],
        is_visible: bool,
    ) -> list[KeyBinding]:
        """Return a binding for the next character of each key in `keyed_pieces`.

        If one key is a prefix of another, as 1 is of 12, Enter selects the shorter.
        """

        def filter_by_key(key: str) -> None:
            matches = [(suffix[1:], piece) for suffix, piece in keyed_pieces if suffix[:1] == key]
            if len(matches) == 1 and not matches[0][0]:
                on_selected(matches[0][1])
                return
            exact_bindings = [
                KeyBinding("Enter", p.name, partial(on_selected, p))
                for suffix, p in matches
                if not suffix
            ]
            self._input_controller.show_menu(
                prompt,
                [*exact_bindings, *self._build_prefix_bindings(prompt, matches, on_selected, True)],
            )

        names: dict[str, list[str]] = {}
        for suffix, piece in keyed_pieces:
            names.setdefault(suffix[:1], []).append(piece.name)
        return [
            KeyBinding(
                key,
                piece_names[0] + "…" * (len(piece_names) > 1),
                partial(filter_by_key, key),
                is_visible,
            )
            for key, piece_names in names.items()
            if key
        ]

    def _find_cars(self, *states: RacerState) -> list[Piece]:
        racers = self.race.racers.values()
        return [
            self.race.pieces[answer_keys.build_racer_key(r.id)] for r in racers if r.state in states
        ]

    def _find_pieces_in_play(self) -> Iterable[Piece]:
        return (piece for piece in self.race.pieces.values() if piece.in_play)

    def _prompt_ram_kill(self) -> None:
        self._prompt_for_piece(
            "Who rams?",
            self.race.rammers,
            lambda car: self._prompt_for_victim(f"{car.name} kills", KillMethod.RAMMED, car.id),
        )

    def _prompt_indirect_kill(self) -> None:
        self._prompt_uncontrolled_piece(
            lambda piece: self._prompt_for_victim(
                f"{piece.name} kills", KillMethod.INDIRECT, piece.id
            )
        )

    def _regain_control(self) -> None:
        self._prompt_uncontrolled_piece(
            lambda piece: self.report_action(setup.RegainControl(piece.id))
        )

    def _prompt_uncontrolled_piece(self, on_selected: Callable[[Piece], object]) -> None:
        uncontrolled = self.race.out_of_control
        if len(uncontrolled) == 1:
            on_selected(uncontrolled[0])
        else:
            empty_message = "Nothing is out of control. Press O when a rammed vehicle is."
            self._prompt_for_piece(
                "Which vehicle?", uncontrolled, on_selected, empty_message=empty_message
            )

    def _prompt_for_victim(self, prompt: str, kill_method: KillMethod, attacker_id: str) -> None:
        def hit_official() -> None:
            previous_score_count = len(self.race.scores)
            if self._execute_command(
                races.hit_official, method=kill_method, attacker_id=attacker_id
            ):
                self._announce_scores(previous_score_count)

        attacker = self.race.pieces.get(attacker_id)
        victims = (
            p
            for p in self._find_pieces_in_play()
            if p.living_people and (p.id != attacker_id or kill_method is KillMethod.INDIRECT)
        )
        self._prompt_for_piece(
            prompt,
            sort_targets(victims, attacker.section if attacker else self.race.leader_section),
            lambda piece: self.report_action(setup.Hit(piece.id, kill_method, attacker_id)),
            KeyBinding("0", "Official", hit_official),
        )

    def _prompt_control_loss(self) -> None:
        def prompt_for_target(car: Piece) -> None:
            self._prompt_for_piece(
                f"{car.name} sends out of control",
                [
                    p
                    for p in self._find_pieces_in_play()
                    if p.kind is not PieceType.PEDESTRIAN and p.id != car.id
                ],
                lambda piece: self.report_action(setup.LoseControl(piece.id, car.racer or 0)),
                empty_message="There is no other bike or vehicle on the table.",
            )

        self._prompt_for_piece("Who rams it?", self.race.rammers, prompt_for_target)

    def _prompt_racer_out(self) -> None:
        def prompt_for_state(car: Piece) -> None:
            key_bindings = [
                KeyBinding(
                    key,
                    state.capitalize(),
                    partial(self.report_action, setup.SetState(car.racer, state)),
                )
                for key, state in _OUT_STATE_BY_KEY.items()
                if car.racer
            ]
            self._input_controller.show_menu(f"{car.name} is", key_bindings)

        cars = self._find_cars(RacerState.RUNNING, RacerState.IMMOBILIZED)
        self._prompt_for_piece(
            "Who is out?", cars, prompt_for_state, empty_message="No racer is still running."
        )

    def _prompt_for_finisher(self) -> None:
        position = self.race.finisher_count + 1
        self._prompt_for_piece(
            f"Who finishes {format_ordinal(position)}?",
            self._find_cars(RacerState.RUNNING),
            lambda car: self._execute_command(
                submit_answers, values={answer_keys.build_finish_key(position): car.racer}
            ),
        )

    def _list_waiting_events(self) -> list[MenuItem]:
        return [
            (
                f"{plant.road_event.name}, section {plant.section}",
                partial(self._trigger_event, plant.id),
            )
            for plant in self.race.triggerable_events
        ]

    def _prompt_event_trigger(self) -> None:
        waiting_events = self._list_waiting_events()
        if self._session.is_privacy_mode and len(waiting_events) != 1:
            self._session.show_message("Turn off privacy mode to select an event.", "bad")
        elif waiting_events:
            self._input_controller.show_numbered_menu("Trigger which event?", waiting_events)
        else:
            self._session.show_message(
                "No event is waiting on the table. Press P to plant one.", "bad"
            )

    def _trigger_event(self, plant_id: int) -> None:
        self._execute_command(races.trigger_event, plant_id=plant_id)

    def _move_selected_piece(self, offset: int) -> None:
        if piece := self.race.pieces.get(self._get_selected_id() or ""):
            self.report_action(setup.Move(piece.id, piece.section + offset))
        else:
            self._session.show_message(
                "Select a row with ↑ and ↓ first, or drag a piece on the map.", "bad"
            )

    def _show_more_actions(self) -> None:
        def show_piece_menu(piece: Piece) -> None:
            self._input_controller.show_numbered_menu(f"{piece.name}:", self.list_menu_items(piece))

        pieces = [p for p in self.race.pieces.values() if p.in_play or p.racer]
        key_bindings = [
            KeyBinding(
                "M",
                "Edit piece",
                partial(self._prompt_for_piece, "Which piece?", pieces, show_piece_menu),
            ),
            KeyBinding("P", "Plant event…", self.open_plant_dialog),
            KeyBinding("K", "Remove kill", self._prompt_death_removal),
            KeyBinding("S", "Stop race", partial(self.report_action, setup.RedFlag())),
        ]
        self._input_controller.show_menu("More", key_bindings)

    def _prompt_death_removal(self) -> None:
        deaths = [score for score in reversed(self.race.scores) if score.person]
        if not deaths:
            self._session.show_message("There is no kill to remove.", "bad")
            return
        key_bindings = [
            KeyBinding(
                str(number),
                score.description,
                partial(self.report_action, setup.RevokeDeath(score.person)),
            )
            for number, score in enumerate(deaths[:5], 1)
        ]
        self._input_controller.show_menu("Remove which kill?", key_bindings)
