"""The attack that an automatic combatant proposes."""

from collections.abc import Iterator, Sequence

from rallymarshal.car_wars.combat.actions import Drop, Fire, ThrowGrenade
from rallymarshal.car_wars.combat.aiming import FirePlan, is_aim_banned
from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.enums import CounterKind, Role, TargetPart
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import SQUARE
from rallymarshal.car_wars.combat.geometry import (
    CLOUDS,
    Box,
    find_face,
    get_lateral_gap,
    measure_range,
    project_box,
)
from rallymarshal.car_wars.combat.grenades import plan_throw
from rallymarshal.car_wars.combat.queries import estimate_damage, find_objection, try_plan_fire
from rallymarshal.car_wars.combat.risk_limits import get_closing_speed, get_tactic
from rallymarshal.car_wars.combat.shooting import plan_drop
from rallymarshal.car_wars.combat.state import PHASE_COUNT
from rallymarshal.car_wars.combat.tactics.speed import MPH_PER_INCH
from rallymarshal.car_wars.combat.weapons import (
    find_action_fault,
    find_readiness_fault,
    get_mounted_weapon,
    list_linked_parts,
)
from rallymarshal.car_wars.vehicles import Location

type Attack = Fire | Drop | ThrowGrenade

_MAX_TARGETS = 3
_GRENADE_SAFE_RANGE = 2.5
"""Beyond the blast of any grenade."""


def propose_attack(fight: Fight, firer: Combatant, enemies: Sequence[Combatant]) -> Attack | None:
    """Return the best attack of anyone with a firing action. enemies are nearest first."""
    people = [p for p in firer.crew if not find_action_fault(fight, firer, p)]
    if not people or not enemies:
        return None
    box, is_last_phase = project_box(fight, firer), fight.state.phase == PHASE_COUNT
    if not is_last_phase and _is_worth_waiting(fight, firer, box, enemies[0]):
        return None
    options = _iter_shots(fight, firer, box, people, enemies[:_MAX_TARGETS])
    if best := max(options, key=lambda option: option[0], default=None):
        return best[1]
    return _propose_drop(fight, firer, box, enemies[0]) or _propose_grenade(
        fight, firer, box, people, enemies[0]
    )


def _is_worth_waiting(fight: Fight, firer: Combatant, box: Box, enemy: Combatant) -> bool:
    """Return whether a later phase of this turn should give a better roll."""
    if firer.phase.difficulty or is_aim_banned(firer):
        return True
    step = get_closing_speed(firer, enemy) / MPH_PER_INCH / PHASE_COUNT
    shooting, distance = fight.rules.shooting, measure_range(box, project_box(fight, enemy))
    if step <= 0 or distance < shooting.point_blank_range or distance <= step:
        return False
    final_distance = distance - step * (PHASE_COUNT - fight.state.phase)
    return (
        final_distance < shooting.point_blank_range
        or final_distance // shooting.range_step < distance // shooting.range_step
    )


def _iter_shots(
    fight: Fight, firer: Combatant, box: Box, people: Sequence[Person], targets: Sequence[Combatant]
) -> Iterator[tuple[tuple[bool, float], Fire]]:
    """Yield each shot that is worth taking, with a rating that is higher for a better one."""
    tactic = get_tactic(fight, firer)
    has_operator = firer.is_pedestrian or any(p.state.role is not Role.PASSENGER for p in people)
    ready = {
        name: firer.get_covered_arcs(part)
        for name, part in firer.weapons.items()
        if has_operator
        and not find_readiness_fault(firer, part)
        and not get_mounted_weapon(firer, part).is_dropped
    }
    hand_weapons = dict.fromkeys(w for person in people for w in person.setup.hand_weapons)
    for target in targets if ready or hand_weapons else ():
        target_box = project_box(fight, target)
        if tactic.range is not None and measure_range(box, target_box) > tactic.range:
            return
        arc = find_face(box, firer.facing, target_box)
        mounted = [name for name, arcs in ready.items() if fight.conditions.is_arena or arc in arcs]
        links = [n for n, link in firer.links.items() if not set(link.targets).isdisjoint(mounted)]
        for weapon in (*links, *mounted, *hand_weapons):
            is_harmless = (
                weapon in hand_weapons and not fight.rules.hand_weapons[weapon].vehicle_percent
            )
            tries_tire = not target.is_pedestrian and (tactic.aims_at_tires or is_harmless)
            for part in (TargetPart.TIRE, None) if tries_tire else (None,):
                action = Fire(firer.id, weapon, target.id, part=part)
                plan = try_plan_fire(fight, action)
                if plan and _is_worth_firing(fight, plan) and (damage := estimate_damage(plan)):
                    yield (tactic.aims_at_tires and part is not None, damage), action
                    break


def _is_worth_firing(fight: Fight, plan: FirePlan) -> bool:
    """A link that would also fire a weapon at nothing wastes its ammunition."""
    return plan.shots[0].chance * 100 >= fight.rules.automatic.min_hit_percent and all(
        weapon.is_dropped for weapon in plan.unaimed
    )


def _propose_drop(fight: Fight, vehicle: Combatant, box: Box, enemy: Combatant) -> Drop | None:
    enemy_box = project_box(fight, enemy)
    if (
        not vehicle.state.speed
        or not enemy.state.speed
        or enemy.state.direction != vehicle.state.direction
        or find_face(box, vehicle.facing, enemy_box) is not Location.BACK
    ):
        return None
    is_in_path = (
        measure_range(box, enemy_box) <= fight.rules.automatic.drop_range
        and get_lateral_gap(box, enemy_box) < SQUARE
    )
    last_shot = enemy.state.last_shot
    is_under_fire = bool(enemy.state.sustained and last_shot and last_shot.target == vehicle.id)
    for name in (*vehicle.links, *vehicle.weapons):
        parts = list_linked_parts(vehicle, name)
        weapons = [get_mounted_weapon(vehicle, p) for p in parts if p.location is Location.BACK]
        if len(weapons) == len(parts) and weapons and all(w.is_dropped for w in weapons):
            counter = weapons[0].stats.counter
            is_screen = counter is not None and CounterKind(counter) in CLOUDS
            action = Drop(vehicle.id, name)
            is_useful = is_under_fire if is_screen else is_in_path
            if is_useful and not find_objection(plan_drop, fight, action):
                return action
    return None


def _propose_grenade(
    fight: Fight, firer: Combatant, box: Box, people: Sequence[Person], enemy: Combatant
) -> ThrowGrenade | None:
    """A grenade is a second in flight, so only a target at rest is worth one."""
    if enemy.state.speed or measure_range(box, project_box(fight, enemy)) < _GRENADE_SAFE_RANGE:
        return None
    actions = (
        ThrowGrenade(firer.id, grenade, enemy.id, person=person.name)
        for person in people
        for grenade in dict.fromkeys(person.setup.grenades)
    )
    return next((a for a in actions if not find_objection(plan_throw, fight, a)), None)
