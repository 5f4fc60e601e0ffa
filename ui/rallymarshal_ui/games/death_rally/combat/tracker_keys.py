"""What each key of the tracker does now."""

from functools import partial

from PySide6.QtWidgets import QToolTip

from rallymarshal.car_wars.combat import actions, queries
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.lineup import find_escaping
from rallymarshal.car_wars.combat.state import PHASE_COUNT
from rallymarshal.car_wars.combat.to_hit import explain_shot
from rallymarshal.car_wars.combat.turn import propose_outcome
from rallymarshal.storage.rows import Stage
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.games.death_rally.combat import (
    attack_forms,
    crew_forms,
    driving_steps,
    entry_sources,
    formatting,
    referee_forms,
)
from rallymarshal_ui.games.death_rally.combat.choice_panel import Tile
from rallymarshal_ui.games.death_rally.combat.tracker import FormFactory, Rolling, Tracker
lazy from rallymarshal_ui.pages.timeline.page import open_stage_entries

SHORTCUTS = (
    ("1-9", "Select a combatant"),
    ("Enter", "Go to the next phase, or apply the input"),
    ("Shift+Enter", "Finish the turn, stopping for each roll"),
    ("Ctrl+Enter", "Finish the turn, rolling every die"),
    ("Space", "Roll the current dice"),
    ("Shift+Space", "Roll them and all that follows"),
    ("+", "Accelerate"),
    ("-", "Brake"),
    ("M", "Maneuver"),
    ("F", "Fire"),
    ("D", "Drop mines, oil or smoke"),
    ("G", "Throw a grenade"),
    ("C", "Collision"),
    ("H", "Hazard"),
    ("V", "Set a value"),
    ("X", "More actions"),
    ("Y", "After a getaway: yield"),
    ("R", "After a getaway: restart"),
    ("A", "Switch between automatic and manual"),
    ("P", "Play out the fight"),
    ("L", "Correct a turn"),
    ("?", "Explain the number in this cell"),
    ("Esc", "Cancel, or leave the tracker"),
)
"""The key and its description, for the keyboard shortcuts dialog."""

_MAX_NUMBER_KEY = 9


def build_key_bindings(tracker: Tracker) -> list[KeyBinding]:
    """Return the bindings other than those that answer a question."""
    live = tracker.live
    back_text = "Back to the stage" if live.terms.link else "Leave the duel"
    correct_binding = KeyBinding(
        "L", "Correct a turn", partial(_correct_turn, tracker), is_secondary=True
    )
    back_binding = KeyBinding("Esc", back_text, partial(_handle_escape, tracker), is_secondary=True)
    play_out_binding = KeyBinding("P", "Play out", tracker.play_out_fight, is_secondary=True)
    if tracker.input_controller.question:
        return [play_out_binding, back_binding]
    number_bindings = [
        KeyBinding(str(c.id), "", partial(tracker.select_combatant, c.id), is_visible=False)
        for c in tracker.view.combatants
        if c.id <= _MAX_NUMBER_KEY
    ]
    if live.is_over:
        return [
            KeyBinding("Enter", back_text, tracker.leave_tracker),
            KeyBinding("Ctrl+Enter", "", tracker.leave_tracker, is_visible=False),
            KeyBinding("Esc", "", back_binding.callback, is_visible=False),
            correct_binding,
            *number_bindings,
        ]
    return [
        *_build_phase_bindings(tracker),
        KeyBinding("A", "Automatic or manual", tracker.toggle_automatic),
        play_out_binding,
        *(KeyBinding(t.key, t.title, t.callback, False) for t in _list_action_tiles(tracker)),
        KeyBinding("=", "", _create_speed_tile(tracker, "=", "").callback, is_visible=False),
        *number_bindings,
        correct_binding,
        back_binding,
    ]


def build_idle_tiles(tracker: Tracker) -> list[Tile]:
    """Return the tiles of the main actions, with the selected combatant's proposed shot."""
    tiles, fight, combatant = _list_action_tiles(tracker), tracker.fight, tracker.combatant
    if fight is None or combatant is None or not combatant.is_present:
        return tiles
    details = {"F": Tile("", "", tuple, "No shot")}
    if proposal := queries.propose_fire(fight, combatant.id):
        shot = proposal[1].shots[0]
        chance = formatting.format_chance(shot.chance)
        detail = f"At #{proposal[0].target}: needs {shot.needed} ({chance})"
        details["F"] = Tile("", "", tuple, detail, "accent", explain_shot(fight, shot))
    if combatant.turn.has_changed_speed:
        details["+"] = details["-"] = Tile("", "", tuple, "Done this turn")
    return [
        details[tile.key]._replace(key=tile.key, title=tile.title, callback=tile.callback)
        if tile.key in details
        else tile
        for tile in tiles
    ]


def _handle_escape(tracker: Tracker) -> None:
    """Close the open explanation, or leave the tracker if there is none."""
    if QToolTip.isVisible():
        QToolTip.hideText()
    else:
        tracker.leave_tracker()


def _build_phase_bindings(tracker: Tracker) -> list[KeyBinding]:
    phase, submit = tracker.view.phase, tracker.submit_action
    next_text = f"Phase {phase + 1}" if phase < PHASE_COUNT else "End the turn"
    next_phase = partial(submit, actions.NextPhase())
    if tracker.fight and (outcome := propose_outcome(tracker.fight)):
        first_bindings = [
            KeyBinding("Enter", f"End the fight: {outcome}", partial(submit, actions.EndFight())),
            KeyBinding("N", next_text, next_phase),
        ]
    else:
        first_bindings = [KeyBinding("Enter", next_text, next_phase)]
    return [
        *first_bindings,
        KeyBinding("Shift+Enter", "Finish the turn", partial(submit, actions.FinishTurn())),
        KeyBinding(
            "Ctrl+Enter", "Finish and roll all", partial(submit, actions.FinishTurn(), Rolling.ALL)
        ),
    ]


def _create_form_tile(tracker: Tracker, key: str, title: str, create_form: FormFactory) -> Tile:
    return Tile(key, title, partial(tracker.open_form, create_form))


def _create_speed_tile(tracker: Tracker, key: str, title: str) -> Tile:
    create_form = partial(driving_steps.create_speed_form, driving_steps.SPEED_KEYS[key])
    return _create_form_tile(tracker, key, title, create_form)


def _list_action_tiles(tracker: Tracker) -> list[Tile]:
    """The same in privacy mode for every combatant, so that they reveal no equipment."""
    form_tile, run_step = partial(_create_form_tile, tracker), tracker.run_step
    tiles = [
        _create_speed_tile(tracker, "+", "Accelerate"),
        _create_speed_tile(tracker, "-", "Brake"),
        Tile(
            "M", "Maneuver", partial(run_step, partial(driving_steps.show_maneuver_menu, tracker))
        ),
        form_tile("F", "Fire", attack_forms.create_fire_form),
        form_tile("D", "Drop", attack_forms.create_drop_form),
        form_tile("G", "Grenade", attack_forms.create_grenade_form),
        form_tile("C", "Collision", driving_steps.create_collision_form),
        Tile("H", "Hazard", partial(run_step, partial(driving_steps.show_hazard_menu, tracker))),
        form_tile("V", "Set a value", referee_forms.create_value_form),
        Tile("X", "More…", partial(run_step, partial(_show_more_menu, tracker))),
    ]
    if tracker.fight and find_escaping(tracker.fight):
        tiles += _list_getaway_tiles(tracker)
    return tiles


def _list_getaway_tiles(tracker: Tracker) -> list[Tile]:
    return [
        Tile(
            key, title, partial(tracker.submit_action, actions.Getaway(is_yield)), detail, "accent"
        )
        for key, title, is_yield, detail in (
            ("Y", "Getaway: yield", True, "Ends the fight"),
            ("R", "Getaway: restart", False, "Lines up again"),
        )
    ]


def _show_more_menu(tracker: Tracker, _fight: Fight, combatant: Combatant) -> None:
    form_tile, number = partial(_create_form_tile, tracker), combatant.id
    join_form = partial(
        entry_sources.create_vehicle_join_form, tracker.session.db, tracker.event_id
    )

    def action_tile(key: str, title: str, action: actions.Action) -> Tile:
        return Tile(key, title, partial(tracker.submit_action, action))

    if combatant.is_pedestrian:
        own_tiles = [
            form_tile("P", "Posture", crew_forms.create_posture_form),
            form_tile("G", "Get in", crew_forms.create_board_form),
        ]
    else:
        own_tiles = [
            form_tile("A", "Automatic fire", attack_forms.create_automatic_form),
            action_tile("Z", "End a spinout", actions.RegainControl(number)),
            form_tile("I", "Stand in for the driver", crew_forms.create_stand_in_form),
            form_tile("G", "Get out", crew_forms.create_dismount_form),
        ]
    tiles = [
        *own_tiles,
        form_tile("O", "Mines or turret", attack_forms.create_operate_form),
        form_tile("U", "Reload", attack_forms.create_reload_form),
        form_tile("H", "First aid", crew_forms.create_first_aid_form),
        form_tile("S", "Surrender", crew_forms.create_surrender_form),
        action_tile("L", "Leave the fight", actions.Leave(number)),
        form_tile("D", "Enter damage", referee_forms.create_damage_form),
        form_tile("M", "Move the marker", referee_forms.create_marker_form),
        form_tile("X", "Cross a counter", referee_forms.create_crossing_form),
        form_tile("C", "Place a counter", referee_forms.create_counter_form),
        form_tile("K", "Remove a counter", referee_forms.create_removal_form),
        form_tile("W", "Road and weather", referee_forms.create_conditions_form),
        form_tile("J", "Add a vehicle", join_form),
        form_tile("F", "Add a person on foot", entry_sources.create_person_join_form),
        action_tile("N", "Make all moves now", actions.FinishMoves()),
        *(tile._replace(detail="") for tile in _list_getaway_tiles(tracker)),
        form_tile("E", "End the fight", referee_forms.create_end_form),
        Tile("Q", "Discard the fight", tracker.abandon_fight),
    ]
    tracker.show_menu(f"More for {combatant.name}", tiles)


def _correct_turn(tracker: Tracker) -> None:
    """Open the present turn or, if nothing has happened in it yet, the previous one."""
    turns = tracker.session.db.find_newest_rows(Stage.Filter(event_id=tracker.event_id), 2)
    open_stage_entries(tracker.session, turns[0 if tracker.view.events else -1])
