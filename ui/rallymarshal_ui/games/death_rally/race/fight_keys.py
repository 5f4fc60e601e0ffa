"""Key bindings for fights: a digit selects a car, and a letter records its outcome."""

from collections.abc import Callable, Container, Sequence
from functools import partial
from itertools import batched

from PySide6.QtCore import QObject, Signal

from rallymarshal.campaign.stages.commands import roll_question
from rallymarshal.core.ids import CharacterId, EntrantId
from rallymarshal.core.rule_context import CLOSE
from rallymarshal.games.death_rally.commands import fights
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.fights import BY_DICE, PLAYED, list_uncredited_wrecks
from rallymarshal.games.death_rally.rules.result import FightState, Outcome, StageResult
from rallymarshal.games.death_rally.rules.tracked_results import TrackedResult
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.games.death_rally.race.sheet_rows import list_played_fights
lazy from rallymarshal.games.death_rally.commands.fights import get_tracked_results
lazy from rallymarshal.games.death_rally.commands.tracked_fights.automatic import (
    play_out_stage_fight,
)
lazy from rallymarshal.games.death_rally.commands.tracked_fights.queries import get_live_fight
lazy from rallymarshal_ui.games.death_rally.fight_replay import play_fight_replay
lazy from rallymarshal_ui.games.death_rally.paddock import damage_dialog
lazy from rallymarshal_ui.games.death_rally.race.crew_dialog import CrewDialog

_DIGIT_COUNT, _OVERFLOW_KEYS = 9, "ABCDEFGHI"


class FightKeys(QObject):
    """The current fight and selected car, shared by the stage table and the planner panel."""

    plan_requested = Signal()
    tracking_requested = Signal(str, tuple)
    """Emitted with a fight's id and its cars."""

    def __init__(self, input_controller: InputController) -> None:
        super().__init__(input_controller)
        self._input_controller, self._session = input_controller, input_controller.session
        self.selected_car: int | None = None

    @classmethod
    def get_instance(cls, input_controller: InputController) -> FightKeys:
        return input_controller.findChild(cls) or cls(input_controller)

    @property
    def card(self) -> FightState | None:
        """The fight whose completion is the current question, or None."""
        stage_state, key = self._session.stage_state, self._input_controller.key
        if stage_state is None:
            return None
        cards = list_played_fights(self._session.result)
        return next(
            (card for card in cards if answer_keys.get_done_key(card.fight.id) == key), None
        )

    @property
    def car(self) -> int | None:
        """The selected car if it is in the current fight, else that fight's front car."""
        card = self.card
        if card is None:
            return None
        return self.selected_car if self.selected_car in card.fight.cars else card.fight.cars[0]

    def select_car(self, fight_id: str, car: int | None) -> None:
        self.selected_car = car
        self._input_controller.select_question(answer_keys.get_done_key(fight_id))

    def get_key_bindings(self) -> list[KeyBinding]:
        card, car = self.card, self.car
        if card is None or car is None:
            return [*self._get_credit_bindings(), *self._get_injury_bindings()]
        car_bindings = [
            KeyBinding(
                str(number), "", partial(self.select_car, card.fight.id, other), is_visible=False
            )
            for number, other in enumerate(card.fight.cars[:_DIGIT_COUNT], 1)
        ]
        return [
            *self.get_outcome_bindings(card, car),
            KeyBinding("Space", "Road", partial(self._roll_road_section, card)),
            KeyBinding("N", "", partial(self.select_road_question, card), is_visible=False),
            *car_bindings,
        ]

    def get_outcome_bindings(self, card: FightState, car: int) -> list[KeyBinding]:
        """Return the bindings that record an outcome for car in the fight of card."""
        is_unmodified = all(outcome == Outcome() for outcome in card.outcomes.values())
        end_label = (
            "All drive on" if is_unmodified and not self._has_stopped_car(card) else "End fight"
        )
        end_fight = partial(
            self._input_controller.submit_answer, key=answer_keys.get_done_key(card.fight.id)
        )
        encounters = (self._session.result.encounters[other] for other in card.encounters)
        ending_keys = {e.key for encounter in encounters for e in encounter.row.endings}
        tracking_bindings = self.get_tracking_bindings(
            ending_keys, card.fight.id, card.fight.cars, is_done=card.done
        )
        if card.done:
            first_bindings = tracking_bindings
        elif (tracked := self._find_tracked_result(card.fight.id)) and not tracked.is_finished:
            # Ending the fight here stops the tracker, so it is bound to Q, not Enter.
            (resume,) = tracking_bindings
            first_bindings = [
                KeyBinding("Enter", resume.text, resume.callback),
                KeyBinding("Q", end_label, partial(end_fight, PLAYED)),
                KeyBinding(resume.key, "", resume.callback, is_visible=False),
            ]
        else:
            end_binding = KeyBinding("Enter", end_label, partial(end_fight, PLAYED))
            first_bindings = [end_binding, *tracking_bindings]
        return [
            *first_bindings,
            KeyBinding("W", "Wrecked", partial(self._toggle_wrecked, card, car)),
            KeyBinding(
                "G", "Got away", partial(self._run_command, fights.toggle_got_away, card, car=car)
            ),
            KeyBinding("Y", "Yields", partial(self._toggle_yield, card, car)),
            KeyBinding("K", "Kill", partial(self._prompt_kill, card, car)),
            KeyBinding("D", "Dead", partial(self._prompt_death, car)),
            KeyBinding(
                "H",
                "Hits",
                partial(
                    self._session.open_dialog,
                    damage_dialog.create_entrant_damage_dialog,
                    EntrantId(car),
                ),
            ),
            KeyBinding("R", "Restart", partial(self._run_command, fights.restart_fight, card)),
            KeyBinding(
                "M", "More", partial(self._session.open_dialog, CrewDialog, car, card.fight.id)
            ),
            *self.get_play_out_bindings(ending_keys, card.fight.id, is_done=card.done),
            KeyBinding("S", "By dice", partial(end_fight, BY_DICE)),
        ]

    def get_tracking_bindings(
        self, ending_keys: Container[str], fight_id: str, cars: tuple[int, ...], *, is_done: object
    ) -> list[KeyBinding]:
        """Return the binding that opens the tracker, unless an untracked fight is_done."""
        tracked = self._find_tracked_result(fight_id)
        text = "Track" if tracked is None else "Review" if tracked.is_finished else "Resume"
        open_tracker = partial(self.tracking_requested.emit, fight_id, cars)
        key = "X" if "t" in ending_keys else "T"
        return [KeyBinding(key, text, open_tracker)] if tracked or not is_done else []

    def get_play_out_bindings(
        self, ending_keys: Container[str], fight_id: str, *, is_done: object
    ) -> list[KeyBinding]:
        """Return the binding that plays the fight automatically, unless it has a result."""
        tracked = self._find_tracked_result(fight_id)
        if is_done or (tracked and tracked.is_finished):
            return []
        key = "Z" if "p" in ending_keys else "P"
        return [KeyBinding(key, "Play out", partial(self._play_out, fight_id))]

    def describe_tracking(self, fight_id: str) -> list[str]:
        """Return a note for the card of a fight that the tracker is playing, or else nothing."""
        db, tracked = self._session.db, self._find_tracked_result(fight_id)
        if tracked is None or tracked.is_finished:
            return []
        return [f"Being tracked: turn {get_live_fight(db, tracked.event_id).fight.turn}"]

    def select_road_question(self, card: FightState) -> None:
        """Select the next road section's question, so that a physical die roll can be typed."""
        self._input_controller.select_question(
            answer_keys.get_road_section_key(card.fight.id, len(card.road) + 1)
        )

    def _find_tracked_result(self, fight_id: str) -> TrackedResult | None:
        return get_tracked_results(self._session.db, self._session.stage_id).get(fight_id)

    def _get_injury_bindings(self) -> list[KeyBinding]:
        """Return the binding for injuries outside a fight, such as those from a crash."""
        stage_state = self._session.stage_state
        if (
            stage_state is None
            or self._input_controller.key != CLOSE
            or not stage_state.result.speeds
        ):
            return []
        cars = [
            (self._session.entrant_infos[c].name, partial(self._session.open_dialog, CrewDialog, c))
            for c in stage_state.result.speeds
        ]
        return [
            KeyBinding(
                "I",
                "Injuries and deaths",
                partial(self._input_controller.show_numbered_menu, "Select a crew", cars),
            )
        ]

    def _get_credit_bindings(self) -> list[KeyBinding]:
        """Return the binding that asks, before the stage closes, who has an unassigned kill."""
        if self._input_controller.key != CLOSE or not (wrecks := self._list_uncredited_wrecks()):
            return []
        card, car = wrecks[0]
        text = f"Who killed {self._session.entrant_infos[car].name}?"
        return [KeyBinding("K", text, partial(self._prompt_killer, card, car))]

    def _list_uncredited_wrecks(self) -> list[tuple[FightState, int]]:
        stage_state = self._session.stage_state
        if stage_state is None:
            return []
        return [
            (card, car)
            for card in list_played_fights(self._session.result)
            for car in list_uncredited_wrecks(card, stage_state.context)
        ]

    def _has_stopped_car(self, card: FightState) -> bool:
        unfinished = self._session.result.unfinished
        return any(car in unfinished for car in card.fight.cars)

    def _run_command(
        self, command: Callable[..., None], card: FightState, **arguments: object
    ) -> None:
        self._session.run_command(
            command, stage_id=self._session.stage_id, fight_id=card.fight.id, **arguments
        )

    def _play_out(self, fight_id: str) -> None:
        session, stage_id = self._session, self._session.stage_id
        if session.run_command(play_out_stage_fight, stage_id=stage_id, fight_id=fight_id):
            play_fight_replay(session, get_tracked_results(session.db, stage_id)[fight_id].event_id)

    def _show_car_menu(
        self,
        prompt: str,
        card: FightState,
        car: int,
        callback: Callable[[int], object],
        extra_bindings: Sequence[KeyBinding] = (),
    ) -> None:
        """Offer each car other than car, under its number on the card. A sole option runs at once.

        Cars after the ninth are on further pages, where they have letters.
        """
        options = [
            (number, self._session.entrant_infos[other].name, partial(callback, other))
            for number, other in enumerate(card.fight.cars, 1)
            if other != car
        ]
        first_page = [
            KeyBinding(str(n), name, select_car)
            for n, name, select_car in options
            if n <= _DIGIT_COUNT
        ]
        overflow = batched(options[len(first_page) :], len(_OVERFLOW_KEYS), strict=False)
        pages = [
            [*first_page, *extra_bindings],
            *(
                [
                    KeyBinding(key, f"{number} {name}", select_car)
                    for key, (number, name, select_car) in zip(_OVERFLOW_KEYS, page, strict=False)
                ]
                for page in overflow
            ),
        ]

        def show_page(index: int) -> None:
            more = KeyBinding("Space", "More", partial(show_page, (index + 1) % len(pages)))
            self._input_controller.show_menu(prompt, [more] * (len(pages) > 1) + pages[index])

        if len(pages[0]) == 1:
            pages[0][0].callback()
        else:
            show_page(0)

    def _toggle_wrecked(self, card: FightState, car: int) -> None:
        self._run_command(fights.toggle_wrecked, card, car=car)
        for new_card, wreck in self._list_uncredited_wrecks():
            if (new_card.fight, wreck) == (card.fight, car):
                self._prompt_killer(new_card, car)

    def _prompt_killer(self, card: FightState, victim: int) -> None:
        """The outcome keys still work in this menu, and leave the kill unassigned."""
        confirm_no_killer = partial(
            self._run_command, fights.update_outcome, card, car=victim, has_no_killer=True
        )
        self._show_car_menu(
            f"Who killed {self._session.entrant_infos[victim].name}?",
            card,
            victim,
            lambda killer: self._run_command(fights.toggle_kill, card, car=killer, victim=victim),
            [
                KeyBinding(
                    "N", "An enemy, or nobody" if card.encounters else "Nobody", confirm_no_killer
                ),
                *(
                    KeyBinding(item.key, item.text, item.callback, item.key == "Enter")
                    for item in self.get_outcome_bindings(card, victim)
                ),
            ],
        )

    def _toggle_yield(self, card: FightState, car: int) -> None:
        mark_outcome = partial(self._run_command, fights.update_outcome, card, car=car)
        if card.outcomes[car].yields_to is not None:
            mark_outcome(yields_to=None)
        elif len(card.fight.cars) > 1:
            prompt = f"{self._session.entrant_infos[car].name} yields to"
            self._show_car_menu(prompt, card, car, lambda other: mark_outcome(yields_to=other))
        else:
            self._session.show_message("This fight has no other car to yield to.", "bad")

    def _prompt_kill(self, card: FightState, car: int) -> None:
        toggle_kill = partial(self._run_command, fights.toggle_kill, card, car=car)
        enemy = KeyBinding("E", "An enemy vehicle", partial(toggle_kill, victim=None))
        self._show_car_menu(
            f"{self._session.entrant_infos[car].name} kills",
            card,
            car,
            lambda other: toggle_kill(victim=other),
            [enemy] if card.encounters or len(card.fight.cars) == 1 else [],
        )

    def _prompt_death(self, car: int) -> None:
        assert self._session.stage_state is not None
        result: StageResult = self._session.stage_state.result

        def toggle_dead(*seats: CharacterId) -> None:
            self._session.run_command(
                fights.toggle_dead, stage_id=self._session.stage_id, seats=seats
            )

        crew = result.crews[car]
        options = [(result.people[seat], partial(toggle_dead, seat)) for seat in crew]
        both_options = [("Both", partial(toggle_dead, *crew))] if len(crew) > 1 else []
        self._input_controller.show_numbered_menu("Who is dead?", options + both_options)

    def _roll_road_section(self, card: FightState) -> None:
        key = answer_keys.get_road_section_key(card.fight.id, len(card.road) + 1)
        self._session.run_command(roll_question, stage_id=self._session.stage_id, key=key)
