"""Automatic combatants' proposals for the present phase, as instructions for the referee."""

from copy import copy

from rallymarshal.car_wars.combat import actions as a
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.enums import CrashResult, ManeuverType, Motion
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import SQUARE, is_at_least
from rallymarshal.car_wars.combat.geometry import get_move_distance
from rallymarshal.car_wars.combat.public_view import PublicFight, redact_fight
from rallymarshal.car_wars.combat.queries import list_enemies, try_plan_fire
from rallymarshal.car_wars.combat.state import copy_state
from rallymarshal.car_wars.combat.tactics.gunnery import Attack, propose_attack
from rallymarshal.car_wars.combat.tactics.proposals import (
    iter_driving_proposals,
    list_automatic,
)


def describe_proposals(fight: Fight) -> dict[int, str]:
    """Return a sentence for each automatic combatant that acts, by id. fight is not changed.

    The sentences assume that every control roll succeeds.
    """
    if not fight.is_turn_open or not list_automatic(fight):
        return {}
    trial, clauses = _copy_fight(fight), dict[int, list[str]]()
    for combatant in list_automatic(trial):
        clauses[combatant.id] = _describe_driving(trial, combatant)
    for combatant in list_automatic(trial):
        if attack := propose_attack(trial, combatant, list_enemies(trial, combatant)):
            clauses[combatant.id].append(_describe_attack(trial, attack))
    sentences = {id_: "; ".join(texts) for id_, texts in clauses.items() if texts}
    return {id_: f"{text[0].upper()}{text[1:]}." for id_, text in sentences.items()}


def preview_proposed_speeds(fight: Fight) -> PublicFight:
    """Return the view of fight after its proposed speed changes, which depend on private data."""
    trial = _copy_fight(fight)
    for combatant in list_automatic(trial):
        _describe_driving(trial, combatant)
    return redact_fight(trial)


def _copy_fight(fight: Fight) -> Fight:
    trial = Fight(fight.rules, fight.setup, copy_state(fight.state), fight.roller)
    trial.turn, trial.step = fight.turn, fight.step
    for id_, combatant in trial.combatants.items():
        combatant.turn, combatant.phase = (
            fight.combatants[id_].turn,
            copy(fight.combatants[id_].phase),
        )
    return trial


def _describe_driving(trial: Fight, combatant: Combatant) -> list[str]:
    clauses, direction, state = [], "straight ahead", combatant.state
    for action, reason in iter_driving_proposals(trial, combatant):
        match action:
            case a.ChangeSpeed():
                verb = "accelerate" if action.speed > state.speed else "brake"
                clauses.append(f"{verb} to {action.speed:g} mph {reason}")
                state.speed = action.speed
            case a.Maneuver(kind=ManeuverType.PIVOT):
                direction = "and pivot to face the other way"
            case a.Maneuver():
                side = "right" if action.side == 1 else "left"
                distance = trial.rules.maneuvers.drift_distance
                direction = f'and drift {distance:g}" {side} {reason}'
                combatant.phase.difficulty += trial.rules.maneuvers.drift
            case a.RegainControl():
                clauses.append("try to end the spinout")
            case a.Surrender():
                return [f"surrender {reason}"]
            case a.Leave():
                return [f"leave the fight {reason}"]
    if not combatant.phase.has_moved and (distance := get_move_distance(trial, combatant)):
        clauses += _describe_move(trial, combatant, distance, direction)
    return clauses


def _describe_move(fight: Fight, vehicle: Combatant, distance: float, direction: str) -> list[str]:
    """Return the clauses of a move of distance inches, as `crash_moves.open_move` makes it."""
    state, clauses = vehicle.state, []
    crash, move = state.crash, f'move {distance:g}"'
    if state.fishtail:
        side = "right" if state.fishtail > 0 else "left"
        clauses.append(f'swing its tail {abs(state.fishtail) * SQUARE:g}" to the {side}')
    if crash is CrashResult.VAULT and state.motion is not Motion.ROLLING:
        return [*clauses, "vault"]
    if state.motion is Motion.ROLLING or (crash and is_at_least(crash, CrashResult.ROLL)):
        return [*clauses, f"{move} sideways, rolling"]
    if state.motion is Motion.SPINNING or crash is CrashResult.SPINOUT:
        return [*clauses, f"{move} on its old heading, and spin 90°"]
    skid, label = state.controlled_skid * SQUARE, "controlled skid"
    if crash:
        row = next((r for r in fight.rules.crashes.table_1 if r.result is crash), None)
        skid, label = (row and row.distance) or 0, crash.label
    if skid := min(skid, distance):
        clauses.append(f'skid {skid:g}" on its old heading ({label})')
    return clauses + [f'move {distance - skid:g}" {direction}'] * (distance > skid)


def _describe_attack(trial: Fight, attack: Attack) -> str:
    if isinstance(attack, a.Drop):
        return f"use {attack.weapon}"
    target = trial.combatants[attack.target or attack.combatant].name
    if isinstance(attack, a.ThrowGrenade):
        return f"throw a grenade at {target}"
    plan = try_plan_fire(trial, attack)
    assert plan is not None
    shot, count = plan.shots[0], len(plan.shots)
    weapon = f"{count} × " * (count > 1) + shot.weapon.name
    return f"fire {weapon} at {target}{"'s tire" * bool(attack.part)} (needs {shot.needed})"
