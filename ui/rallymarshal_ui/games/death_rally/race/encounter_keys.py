"""Key bindings for encounters, salvage stops, and secret questions in privacy mode."""

from functools import partial

from PySide6.QtCore import QObject

from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.core.rule_context import CLOSE, Question
from rallymarshal.games.death_rally.commands import encounters
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.encounters import get_encounter_rows
from rallymarshal.games.death_rally.rules.result import StageResult, Step
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import Entrant
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.race.fight_keys import FightKeys
from rallymarshal_ui.pages.race.race_window import RaceWindow
lazy from rallymarshal.games.death_rally.commands import enemies
lazy from rallymarshal_ui.games.death_rally.race.encounter_dialog import EncounterDialog
lazy from rallymarshal_ui.games.death_rally.race.enemy_menu import EnemyMenu


class EncounterKeys(QObject):
    """The current encounter, shared by the stage table and the encounter panel."""

    def __init__(self, input_controller: InputController) -> None:
        super().__init__(input_controller)
        self._input_controller, self._session, self._fight_keys = (
            input_controller,
            input_controller.session,
            FightKeys.get_instance(input_controller),
        )
        self._selection: tuple[int, str | None] | None = None

    @classmethod
    def get_instance(cls, input_controller: InputController) -> EncounterKeys:
        return input_controller.findChild(cls) or cls(input_controller)

    @property
    def result(self) -> StageResult:
        result: StageResult = self._session.result
        return result

    @property
    def car(self) -> int | None:
        """The entrant whose encounter the panel shows, or None."""
        fight = self._fight_keys.card
        encounter_cars = fight.encounters if fight else ()
        selected_cars = [self._fight_keys.car] if self._fight_keys.car in encounter_cars else []
        cars = (
            self._find_current_car(),
            *selected_cars,
            *encounter_cars,
            *self._list_unrevealed_cars(),
            *self.result.encounters,
        )
        return next((car for car in cars if car is not None), None)

    def select_car(self, car: int) -> None:
        """Show the encounter of car until the current question changes."""
        self._selection = car, self._input_controller.key
        self._input_controller.state_changed.emit()

    def needs_card(self) -> bool:
        """Return whether the current question calls for the encounter panel."""
        question, fight, encounters_by_car = (
            self._input_controller.question,
            self._fight_keys.card,
            self.result.encounters,
        )
        if self._find_current_car() is not None:
            return True
        if question is None or question.step not in (Step.FIGHTS, CLOSE):
            return False
        if fight and fight.encounters:
            return fight.is_encounter_alone or not all(
                encounters_by_car[c].revealed for c in fight.encounters
            )
        return bool(self._list_unrevealed_cars())

    def get_key_bindings(self) -> list[KeyBinding]:
        stage_state, question, car = (
            self._session.stage_state,
            self._input_controller.question,
            self.car,
        )
        if stage_state is None or question is None:
            return []
        if self._input_controller.is_question_hidden(question) and question.step != Step.CONDITIONS:
            return self._get_privacy_bindings(question)
        if answer_keys.ENCOUNTERS not in stage_state.context.questions:
            return []
        bindings, fight = [], self._fight_keys.card
        if car is not None:
            encounter = self.result.encounters[car]
            if not encounter.revealed and not encounter.row.secret:
                bindings.append(
                    KeyBinding(
                        "V", f"Reveal {encounter.row.name}", partial(self.reveal_encounter, car)
                    )
                )
            # The panel's buttons show these keys, and the command bar is full during a fight.
            is_listed = fight is not None and car in fight.encounters and not self.needs_card()
            bindings += [
                KeyBinding(
                    e.key.upper(),
                    e.name,
                    partial(self.select_ending, car, e.name),
                    is_listed and index > 0,
                )
                for index, e in enumerate(encounter.row.endings)
                if e.key and question.key != answer_keys.get_ending_key(car)
            ]
            bindings += self._get_tracking_bindings(car) if fight is None else []
            if self.can_change_enemies(car):
                bindings.append(KeyBinding("J", "Change enemies", self.show_enemy_menu, False))
        is_idle = question.key == CLOSE
        stage_input: RallyStageInput = load_stage_input(self._session.db, stage_state.stage)
        if (offered_name := stage_input.setup.event.offers) and offered_name in get_encounter_rows(
            stage_input.rules
        ):
            bindings.append(
                KeyBinding(
                    "O",
                    f"Add {offered_name}",
                    partial(self._offer_encounter, offered_name),
                    is_idle,
                )
            )
        if salvagers := [
            c
            for c in stage_input.setup.cars
            if answer_keys.get_salvage_key(c) in stage_state.context.questions
        ]:
            min_minutes = stage_input.rules.salvage_stop.min_minutes
            bindings.append(
                KeyBinding(
                    "L",
                    "Stop to salvage",
                    partial(self._prompt_salvage_stop, salvagers, min_minutes),
                    is_idle,
                )
            )
        return [*bindings, KeyBinding("E", "Set encounter", self.open_encounter_dialog, is_idle)]

    def can_change_enemies(self, car: int) -> bool:
        stage_state = self._session.stage_state
        if stage_state is None or stage_state.closed or self._session.is_privacy_mode:
            return False
        group = enemies.find_group(self._session.db, stage_state, car)
        return bool(group and group.vehicle)

    def show_enemy_menu(self) -> None:
        if (car := self.car) is not None:
            EnemyMenu(self._input_controller, car).show_actions()

    def reveal_encounter(self, car: int) -> None:
        self._session.run_command(
            encounters.reveal_encounter, stage_id=self._session.stage_id, car=car
        )

    def select_ending(self, car: int, ending: str) -> None:
        self._input_controller.submit_answer(ending, answer_keys.get_ending_key(car))

    def open_encounter_dialog(self) -> None:
        self._session.open_dialog(EncounterDialog, self._fight_keys.selected_car)

    def _get_tracking_bindings(self, car: int) -> list[KeyBinding]:
        """Return the Track and Play out bindings of an encounter with enemies but no card."""
        encounter, stage_state = self.result.encounters[car], self._session.stage_state
        assert stage_state is not None
        is_hidden = self._session.is_privacy_mode and not encounter.revealed
        has_enemies = enemies.find_group(self._session.db, stage_state, car) is not None
        if encounter.fight or is_hidden or not has_enemies:
            return []
        ending_keys = {ending.key for ending in encounter.row.endings}
        fight_id, is_done = answer_keys.get_solo_fight_id(car), encounter.ending
        return [
            *self._fight_keys.get_tracking_bindings(ending_keys, fight_id, (car,), is_done=is_done),
            *self._fight_keys.get_play_out_bindings(ending_keys, fight_id, is_done=is_done),
        ]

    def _find_current_car(self) -> int | None:
        question, result = self._input_controller.question, self.result
        if self._selection and self._selection[1] == self._input_controller.key:
            return self._selection[0] if self._selection[0] in result.encounters else None
        self._selection = None
        if question is None or question.entrant not in result.encounters:
            return None
        effect_keys = (award.key for award in (*result.awards, *result.payments) if award.encounter)
        is_encounter_key = question.key.startswith(
            answer_keys.get_encounter_key(question.entrant, "")
        )
        return question.entrant if is_encounter_key or question.key in effect_keys else None

    def _list_unrevealed_cars(self) -> list[int]:
        """Return the cars with an unrevealed encounter that no fight would display."""
        return [
            car
            for car, encounter in self.result.encounters.items()
            if not (encounter.revealed or encounter.row.secret or encounter.fight)
        ]

    def _get_privacy_bindings(self, question: Question) -> list[KeyBinding]:
        """Return bindings that look the same for every secret question, so none is revealed."""
        input_controller = self._input_controller
        show_private_message = partial(
            self._session.show_message, "This entry is private. Show referee view to see it."
        )
        options = [
            KeyBinding(
                option.key.upper(),
                "",
                partial(input_controller.submit_answer, option.value),
                is_visible=False,
            )
            for option in question.answer_type.get_options()
            if option.key
        ]
        return [
            KeyBinding("Enter", "", show_private_message, is_visible=False),
            KeyBinding("Space", "Roll", input_controller.roll_question),
            KeyBinding(
                "Shift+Space",
                "Roll remaining",
                partial(input_controller.roll_question, roll_remaining=True),
            ),
            KeyBinding("V", "Reveal", partial(self._reveal_pending_encounter, question)),
            *options,
        ]

    def _reveal_pending_encounter(self, question: Question) -> None:
        assert self._session.stage_state is not None
        for car, encounter in self._session.stage_state.result.encounters.items():
            if question.key in (
                answer_keys.get_ending_key(car),
                answer_keys.get_done_key(encounter.fight or ""),
            ):
                self.reveal_encounter(car)
                return
        self._session.show_message("Nothing to reveal.")

    def _offer_encounter(self, name: str) -> None:
        def force_encounter(car: int) -> None:
            self._session.run_command(
                encounters.force_encounter, stage_id=self._session.stage_id, car=car, name=name
            )

        cars = self.result.projected
        self._input_controller.show_numbered_menu(
            f"{name} against",
            [(self._session.entrant_infos[c].name, partial(force_encounter, c)) for c in cars],
        )

    def _prompt_salvage_stop(self, cars: list[int], min_minutes: int) -> None:
        def start_salvage(car: int) -> None:
            if car in self.result.salvage or self._input_controller.submit_answer(
                min_minutes, answer_keys.get_salvage_key(car)
            ):
                self._input_controller.select_question(answer_keys.get_salvage_key(car))

        self._input_controller.show_numbered_menu(
            "Select the car that stops",
            [(self._session.entrant_infos[car].name, partial(start_salvage, car)) for car in cars],
        )


def show_encounter_card(session: CampaignSession, car: int) -> None:
    """Switch to the race page, and show the encounter of car."""
    session.show_event(session.db.get_row(Entrant, car).event_id)
    for race_window in session.window.findChildren(RaceWindow):
        if race_window.game == Rules.game:
            EncounterKeys.get_instance(race_window.input_controller).select_car(car)
            race_window.raise_dock("encounter")
