"""When automatic pursuers give up, and when an automatic driver turns round."""

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.geometry import get_box, get_longitudinal_gap
from rallymarshal.car_wars.combat.queries import list_enemies
from rallymarshal.car_wars.combat.risk_limits import get_closing_speed, get_tactic

_MIN_GETAWAY_SPEED = 10
"""The mph by which a gap must grow for a getaway to be worth waiting for."""


def update_idle_turns(fight: Fight, combatant: Combatant) -> None:
    """Count the turn, unless combatant attacked, is gaining, or is about to be left behind."""
    state = combatant.state
    if (
        combatant.turn.acted
        or not state.tactic
        or get_tactic(fight, combatant).movement != "follow"
    ):
        state.idle_turns = 0
    elif not any(_is_gap_changing(fight, combatant, e) for e in list_enemies(fight, combatant)):
        state.idle_turns += 1


def is_pursuit_idle(fight: Fight, pursuer: Combatant) -> bool:
    """Return whether pursuer can move, and all of its side that can have been idle too long."""
    limit = fight.rules.automatic.max_idle_turns
    return pursuer.can_move and all(
        c.state.idle_turns >= limit
        for c in fight.combatants.values()
        if c.setup.side == pursuer.setup.side and c.is_fighting and c.can_move
    )


def is_heading_wrong(fight: Fight, vehicle: Combatant, enemy: Combatant) -> bool:
    """Return whether a racer faces against the race, or a pursuer has left enemy behind."""
    state, movement = vehicle.state, get_tactic(fight, vehicle).movement
    if fight.conditions.is_arena or state.is_reversing:
        return False
    if movement == "follow":
        lead = (enemy.state.position - state.position) * state.direction
        is_approaching = enemy.state.speed and enemy.state.direction == state.direction
        return lead < -fight.rules.road.vehicle_length and not is_approaching
    return movement == "race" and state.direction != vehicle.setup.direction


def _is_gap_changing(fight: Fight, pursuer: Combatant, enemy: Combatant) -> bool:
    gap = get_longitudinal_gap(get_box(fight, pursuer), get_box(fight, enemy))
    closing_speed = get_closing_speed(pursuer, enemy)
    return fight.rules.shooting.point_blank_range < gap < fight.rules.road.getaway_gap and (
        closing_speed > 0 or closing_speed <= -_MIN_GETAWAY_SPEED
    )
