"""What automatic combatants do before the moves, and when an automatic fight ends."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from rallymarshal.car_wars.combat import actions as a
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.driving import find_driving_fault, validate_maneuver
from rallymarshal.car_wars.combat.enums import ManeuverType, Motion, Outcome
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import Certainty, get_control_target
from rallymarshal.car_wars.combat.geometry import get_box, get_longitudinal_gap
from rallymarshal.car_wars.combat.lineup import find_escaping
from rallymarshal.car_wars.combat.pursuit import is_heading_wrong, is_pursuit_idle
from rallymarshal.car_wars.combat.queries import find_objection, list_enemies
from rallymarshal.car_wars.combat.risk_limits import get_tactic
from rallymarshal.car_wars.combat.tactics.gunnery import propose_attack
from rallymarshal.car_wars.combat.tactics.speed import propose_speed
from rallymarshal.car_wars.combat.tactics.steering import propose_drift
from rallymarshal.car_wars.combat.turn import propose_outcome
from rallymarshal.car_wars.combat.weapons import count_hand_shots, get_mounted_weapon
from rallymarshal.car_wars.vehicles import Location


class Proposal(NamedTuple):
    action: a.ChangeSpeed | a.Maneuver | a.MoveMarker | a.RegainControl | a.Surrender | a.Leave
    reason: str = ""


def list_automatic(fight: Fight) -> list[Combatant]:
    return [c for c in fight.combatants.values() if c.state.tactic and c.is_fighting]


def iter_driving_proposals(fight: Fight, combatant: Combatant) -> Iterator[Proposal]:
    """Yield the actions of combatant before this phase's moves. Each may be applied as it comes."""
    if combatant.phase.has_moved or not (enemies := list_enemies(fight, combatant)):
        return
    state, is_turn_start = combatant.state, fight.state.phase == 1
    if withdrawal := _propose_withdrawal(fight, combatant, enemies):
        yield withdrawal
        return
    if combatant.is_pedestrian:
        return
    if (
        state.motion is Motion.SPINNING
        and combatant.driver
        and not combatant.turn.has_tried_recovery
    ):
        target = get_control_target(fight.rules, state.speed, fight.rules.handling.min_status)
        # A quarter turn would end in a T-stop, and a half turn in reverse.
        if target is not Certainty.LOST and not state.quarter_turns:
            yield Proposal(a.RegainControl(combatant.id))
    if find_driving_fault(combatant):
        return
    enemy = next((c for c in enemies if not is_immobilized(c)), enemies[0])
    if is_turn_start and (change := propose_speed(fight, combatant, enemy)):
        yield Proposal(*change)
    if 0 < state.speed <= fight.rules.maneuvers.pivot_speed and is_heading_wrong(
        fight, combatant, enemy
    ):
        pivot = a.Maneuver(combatant.id, ManeuverType.PIVOT)
        if is_turn_start and not find_objection(validate_maneuver, fight, pivot):
            yield Proposal(pivot)
            yield Proposal(a.MoveMarker(combatant.id, direction=1 if state.direction < 0 else -1))
    elif state.speed and (drift := propose_drift(fight, combatant, enemy)):
        yield Proposal(*drift)


def is_immobilized(combatant: Combatant) -> bool:
    """Return whether a vehicle is visibly unable to drive on."""
    return not combatant.is_pedestrian and (
        combatant.state.is_wrecked
        or combatant.is_disabled
        or not (combatant.state.speed or combatant.can_move)
    )


def propose_ending(fight: Fight) -> a.EndFight | a.Getaway | None:
    """Return the action that ends a fight that nobody plays by hand, or None to play on."""
    if any(c.state.speed and c.is_out_of_control for c in fight.list_present()):
        # The crash still has to do its damage.
        return a.EndFight() if fight.turn > fight.rules.road.max_turns else None
    if propose_outcome(fight):
        return a.EndFight()
    leader = find_escaping(fight)
    if leader and not _is_anyone_engaged(fight) and not _is_pursuit_gaining(fight, leader):
        is_pursued = any(
            not enemy.is_pedestrian and enemy.can_move and enemy.state.direction > 0
            for enemy in list_enemies(fight, leader)
        )
        return a.Getaway(is_yield=True) if is_pursued else a.EndFight(Outcome.DISENGAGED)
    return a.EndFight(Outcome.DISENGAGED) if fight.turn > 1 and _is_stalemate(fight) else None


def _is_pursuit_gaining(fight: Fight, leader: Combatant) -> bool:
    """Return whether an enemy that can be driven follows leader at a higher speed."""
    return any(
        not enemy.is_pedestrian
        and enemy.can_move
        and enemy.state.direction > 0
        and enemy.state.speed > leader.state.speed
        for enemy in list_enemies(fight, leader)
    )


def _is_anyone_engaged(fight: Fight) -> bool:
    """Return whether two enemies are still moving or firing within the getaway gap."""
    fighting = [c for c in fight.combatants.values() if c.is_fighting]
    return any(
        first.setup.side != second.setup.side
        and any(c.state.speed or c.state.sustained for c in (first, second))
        and get_longitudinal_gap(get_box(fight, first), get_box(fight, second))
        < fight.rules.road.getaway_gap
        for first, second in combinations(fighting, 2)
    )


def _is_stalemate(fight: Fight) -> bool:
    """Return whether all have been at rest for a turn, and nobody has an attack."""
    return not fight.state.grenades and all(
        c.state.rest_turns
        and not c.state.speed
        and not (c.state.tactic and propose_attack(fight, c, list_enemies(fight, c)))
        for c in fight.combatants.values()
        if c.is_fighting
    )


def _is_unarmed(fight: Fight, combatant: Combatant) -> bool:
    has_mounted_weapon = any(
        not get_mounted_weapon(combatant, combatant.weapons[name]).is_dropped
        and Location.FRONT in combatant.get_covered_arcs(combatant.weapons[name])
        for name in combatant.list_working_weapons()
    )
    return not has_mounted_weapon and all(
        count_hand_shots(fight, person, weapon) == 0
        for person in combatant.crew
        for weapon in person.setup.hand_weapons
    )


def _propose_withdrawal(
    fight: Fight, combatant: Combatant, enemies: list[Combatant]
) -> Proposal | None:
    tactic = get_tactic(fight, combatant)
    if tactic.stops_early and any(map(is_immobilized, fight.list_present())):
        return Proposal(a.Leave(combatant.id), "now that a vehicle is immobilized")
    distance = abs(enemies[0].state.position - combatant.state.position)
    if tactic.movement == "flee" and (tactic.range is None or distance <= tactic.range):
        return Proposal(a.Leave(combatant.id), "to get off the road")
    if tactic.movement == "follow" and fight.state.phase == 1:
        if _is_unarmed(fight, combatant):
            return Proposal(a.Leave(combatant.id), "now that it has nothing to fire")
        if is_pursuit_idle(fight, combatant):
            return Proposal(a.Leave(combatant.id), "now that it can neither gain nor hit")
    if tactic.movement == "race" and is_immobilized(combatant):
        captors = (
            c
            for c in enemies
            if c.state.tactic and get_tactic(fight, c).takes_captives and not is_immobilized(c)
        )
        if captor := next(captors, None):
            return Proposal(a.Surrender(combatant.id, captor.id), "now that it can't drive")
    return None
