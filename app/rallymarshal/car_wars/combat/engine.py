"""The entry points of play.

`replay_turn` is pure, and `replay_turn_in_context` runs it on stored answers and actions. To play
action by action instead, call `create_fight` once; then for each turn call `begin_turn`, and
`apply_action` while `fight.is_turn_open`.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import assert_never

import msgspec
from msgspec import Struct

from rallymarshal.car_wars.combat import actions as a
from rallymarshal.car_wars.combat import (
    collisions,
    crash_moves,
    crew,
    driving,
    grenades,
    lineup,
    overrides,
    shooting,
    turn,
)
from rallymarshal.car_wars.combat.aiming import plan_fire
from rallymarshal.car_wars.combat.decisions import ContextDecider, Decider
from rallymarshal.car_wars.combat.events import Event, EventKind
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.lineup import create_initial_state
from rallymarshal.car_wars.combat.queries import list_enemies
from rallymarshal.car_wars.combat.road import finish_moves
from rallymarshal.car_wars.combat.setup import FightSetup
from rallymarshal.car_wars.combat.state import FightState, copy_state
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.combat.tactics.gunnery import propose_attack
from rallymarshal.car_wars.combat.tactics.proposals import iter_driving_proposals, list_automatic
from rallymarshal.car_wars.combat.turn import begin_turn as begin_turn
from rallymarshal.car_wars.roller import ContextRoller, Roller
from rallymarshal.core.errors import ValidationError, format_validation_error
from rallymarshal.core.rule_context import (
    AnswerRequiredError,
    Audience,
    RuleContext,
    get_action_key,
)


class TurnResult(Struct):
    fight: Fight
    """The fight as far as it got, possibly in mid-action, for the queries."""
    rejected: dict[int, ValidationError] = {}
    """The actions that were skipped as invalid, by index."""

    @property
    def state(self) -> FightState:
        """The next checkpoint, if is_complete."""
        return self.fight.state

    @property
    def events(self) -> list[Event]:
        return self.fight.events

    @property
    def is_complete(self) -> bool:
        """False while a roll, a decision or a further action is awaited."""
        return not self.fight.is_turn_open


def create_fight(
    rules: CombatRules,
    setup: FightSetup,
    checkpoint: FightState | None,
    roller: Roller,
    private_roller: Roller | None = None,
    decider: Decider | None = None,
) -> Fight:
    """Return a fight on a copy of checkpoint, which is None before turn 1."""
    state = create_initial_state(rules, setup) if checkpoint is None else copy_state(checkpoint)
    return Fight(rules, setup, state, roller, private_roller, decider)


def replay_turn(
    rules: CombatRules,
    setup: FightSetup,
    checkpoint: FightState | None,
    actions: Sequence[a.Action],
    roller: Roller,
    private_roller: Roller | None = None,
    decider: Decider | None = None,
    *,
    skips_invalid: bool = False,
) -> TurnResult:
    """Play one turn from checkpoint, as far as actions and the answers allow.

    An invalid action raises ValidationError, or is listed in the result if skips_invalid.
    """
    result = TurnResult(create_fight(rules, setup, checkpoint, roller, private_roller, decider))
    with suppress(AnswerRequiredError):
        begin_turn(result.fight)
        for index, action in enumerate(actions):
            try:
                apply_action(result.fight, validate_bounds(action))
            except ValidationError as error:
                if not skips_invalid:
                    raise
                result.rejected[index] = error
    return result


def replay_turn_in_context(
    rules: CombatRules, setup: FightSetup, checkpoint: FightState | None, context: RuleContext
) -> TurnResult:
    """Replay context.actions, with each roll and decision as a question of context."""
    public_roller = ContextRoller(context, audience=Audience.PLAYERS)
    private_roller = ContextRoller(context, audience=Audience.REFEREE, reveals_secret=True)
    result = replay_turn(
        rules,
        setup,
        checkpoint,
        context.actions,
        public_roller,
        private_roller,
        ContextDecider(context),
        skips_invalid=True,
    )
    context.invalid_inputs |= {
        get_action_key(i): str(error) for i, error in result.rejected.items()
    }
    return result


def validate_bounds[T: a.BaseAction](action: T) -> T:
    """Raise ValidationError if a number in action is out of range, which a constructor allows."""
    try:
        return msgspec.convert(msgspec.to_builtins(action), type(action))
    except msgspec.ValidationError as error:
        raise ValidationError(
            f"That entry isn't valid ({format_validation_error(error)})."
        ) from error


def apply_action(fight: Fight, action: a.Action) -> None:
    """Change fight in place. If ValidationError is raised, nothing has changed."""
    if not fight.is_turn_open:
        raise ValidationError("The fight is over." if fight.state.outcome else "The turn is over.")
    _dispatch_action(fight, action)
    if action.override:
        fight.add_event(EventKind.OVERRIDE, None, f"Override: {action.override}", is_private=True)


def _finish_moves(fight: Fight) -> None:
    """Apply the automatic combatants' driving, and then move everyone."""
    if not fight.are_moves_finished:
        for combatant in list_automatic(fight):
            for proposal in iter_driving_proposals(fight, combatant):
                _dispatch_action(fight, proposal.action)
        finish_moves(fight)


def _advance_phase(fight: Fight) -> None:
    """Finish the moves, apply the automatic combatants' attacks, and end the phase."""
    _finish_moves(fight)
    for combatant in list_automatic(fight):
        enemies = list_enemies(fight, combatant)
        while attack := propose_attack(fight, combatant, enemies):
            _dispatch_action(fight, attack)
    turn.advance_phase(fight)


def _apply_attack[T: a.Fire | a.Drop | a.ThrowGrenade](
    fight: Fight, action: T, plan: Callable[[Fight, T], object], perform: Callable[[Fight, T], None]
) -> None:
    """Attack after the moves. If they make the attack illegal, it is reported and costs nothing."""
    if not fight.are_moves_finished:
        plan(fight, action)
        _finish_moves(fight)
        try:
            plan(fight, action)
        except ValidationError as error:
            combatant = fight.combatants[action.combatant]
            fight.add_event(
                EventKind.SHOT, combatant, f"No attack after the moves. {error}", is_private=True
            )
            return
    perform(fight, action)


def _dispatch_action(fight: Fight, action: a.Action) -> None:
    match action:
        case a.NextPhase():
            _advance_phase(fight)
        case a.FinishTurn():
            while fight.is_turn_open:
                _advance_phase(fight)
        case a.FinishMoves():
            _finish_moves(fight)
        case a.SetTactic():
            lineup.validate_tactic(fight.rules, action.tactic)
            fight.get_combatant(action.combatant).state.tactic = action.tactic
        case a.ChangeSpeed():
            driving.change_speed(fight, action)
        case a.Maneuver():
            driving.make_maneuver(fight, action)
        case a.Fire():
            _apply_attack(fight, action, plan_fire, shooting.fire_weapons)
        case a.Drop():
            _apply_attack(fight, action, shooting.plan_drop, shooting.drop_counter)
        case a.ThrowGrenade():
            _apply_attack(fight, action, grenades.plan_throw, grenades.throw_grenade)
        case a.Hazard():
            driving.meet_hazard(fight, action)
        case a.RegainControl():
            crash_moves.regain_control(fight, action)
        case a.Collide():
            collisions.enter_collision(fight, action)
        case a.SetAutomatic():
            shooting.set_automatic(fight, action)
        case a.Operate():
            shooting.operate_equipment(fight, action)
        case a.Reload():
            crew.reload_weapon(fight, action)
        case a.SetPosture():
            crew.set_posture(fight, action)
        case a.Dismount():
            crew.dismount_person(fight, action)
        case a.Board():
            crew.board_vehicle(fight, action)
        case a.StandIn():
            crew.replace_driver(fight, action)
        case a.GiveFirstAid():
            crew.give_first_aid(fight, action)
        case a.Surrender():
            crew.surrender_combatant(fight, action)
        case a.Join():
            lineup.join_fight(fight, action)
        case a.Leave():
            overrides.leave_fight(fight, action)
        case a.MoveMarker():
            overrides.move_marker(fight, action)
        case a.PlaceCounter():
            overrides.add_counter(fight, action)
        case a.RemoveCounter():
            overrides.remove_counter(fight, action)
        case a.CrossCounter():
            overrides.enter_crossing(fight, action)
        case a.ApplyDamage():
            overrides.apply_damage(fight, action)
        case a.SetValue():
            overrides.set_value(fight, action)
        case a.SetConditions():
            overrides.set_conditions(fight, action)
        case a.Getaway():
            turn.resolve_getaway(fight, action)
        case a.EndFight():
            turn.end_fight(fight, action)
        case _:
            assert_never(action)
