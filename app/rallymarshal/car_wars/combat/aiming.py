"""Turns a Fire action into its shots, each with an itemized roll. It changes no state."""

import math
from typing import NamedTuple

from rallymarshal.car_wars.combat.actions import Fire
from rallymarshal.car_wars.combat.combatant import SIDES, Combatant, Person
from rallymarshal.car_wars.combat.enums import Arc, Equipment, Motion, Role, TargetPart
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.geometry import (
    Box,
    find_face,
    get_arc,
    get_lateral_gap,
    measure_range,
    measure_smoke,
    project_box,
)
from rallymarshal.car_wars.combat.to_hit import LineOfFire, Shot, build_shot
from rallymarshal.car_wars.combat.weapons import (
    Weapon,
    are_identical,
    count_hand_shots,
    get_hand_weapon,
    list_carriers,
    list_operators,
    list_ready_weapons,
    select_person,
)
from rallymarshal.car_wars.vehicles import Effect, Location, VehicleKind, WeaponFamily
from rallymarshal.core.errors import ValidationError


class FirePlan(NamedTuple):
    firer: Combatant
    person: Person
    shots: list[Shot]
    """The aimed ones. There is at least one."""
    unaimed: list[Weapon]
    """The others on the link, which fire straight out or drop."""


def trace_line(
    fight: Fight, firer: Combatant, target: Combatant | None, action: Fire
) -> LineOfFire:
    """Return the line after this phase's moves, with what action states in place of the model's."""
    box = project_box(fight, firer)
    if target is None:
        direction = -firer.facing if action.firer_arc is Location.BACK else firer.facing
        target_box = Box(
            box.position + direction * ((action.distance or 0) + box.length / 2), box.offset
        )
    else:
        target_box = project_box(fight, target)
    distance = measure_range(box, target_box)
    if target and action.distance is not None and action.distance != distance:
        distance, lateral_gap = action.distance, max(get_lateral_gap(box, target_box), 0)
        gap = math.sqrt(max(distance**2 - lateral_gap**2, 0)) + (box.length + target_box.length) / 2
        box = box._replace(
            position=round(
                target_box.position + math.copysign(gap, box.position - target_box.position), 3
            )
        )
    target_arc = find_face(target_box, target.facing, box) if target else Location.FRONT
    if action.face and action.face in SIDES and not action.is_outside_arc:
        target_arc = action.face
    smoke = action.smoke_distance
    if smoke is None:
        smoke = 0 if fight.conditions.is_arena else measure_smoke(fight, box, target_box)
    firer_arc = action.firer_arc or find_face(box, firer.facing, target_box)
    return LineOfFire(
        target, box, target_box, distance, firer_arc, target_arc, action.face or target_arc, smoke
    )


def plan_fire(fight: Fight, action: Fire) -> FirePlan:
    """Raise ValidationError, or OverrideRequiredError, if the shot is not allowed."""
    firer = fight.get_combatant(action.combatant)
    target = _get_target(fight, firer, action)
    line = trace_line(fight, firer, target, action)
    if action.weapon in firer.weapons or action.weapon in firer.links:
        aimed, unaimed = _split_link(fight, firer, action, line)
        person = select_person(fight, firer, action, list_operators(firer, action.person), aimed[0])
    else:
        carriers = list_carriers(fight, firer, action.weapon, action.person)
        aimed, unaimed = [get_hand_weapon(fight, action.weapon)], []
        if aimed[0].stats.damage is None:
            raise ValidationError(f"A {aimed[0].name} fires grenades.")
        person = select_person(fight, firer, action, carriers, aimed[0])
        if action.uses_all_barrels and aimed[0].hand:
            aimed *= min(aimed[0].hand.barrels, count_hand_shots(fight, person, action.weapon) or 1)
        is_far_side = (
            person.state.role is Role.DRIVER
            and line.firer_arc is Location.RIGHT
            and len(firer.crew) > 1
        )
        is_enclosed = not firer.is_pedestrian and firer.kind is not VehicleKind.CYCLE
        action.check_rule(
            is_enclosed and is_far_side,
            f"{person.name} sits on the left, and can't fire to the right.",
        )
    validate_aim(firer, action)
    stats = aimed[0].stats
    reach = stats.max_range
    action.check_rule(
        reach is not None and line.distance > reach,
        f'{aimed[0].name} reaches {reach or 0:g}", and the range is {line.distance:g}".',
    )
    action.check_rule(
        is_blocked_by_smoke(aimed[0], line), "A laser can't fire through smoke or paint."
    )
    item = _pick_item(target, action, line) if target else ""
    if stats.counter and target:
        action.check_rule(
            not target.is_pedestrian and action.part is not TargetPart.TIRE,
            f"{aimed[0].name} hurts only tires and people.",
        )
    lines = [line, *_trace_area(fight, firer, action, line, aimed[0])]
    return FirePlan(
        firer,
        person,
        [build_shot(fight, firer, person, w, each, action, item) for w in aimed for each in lines],
        unaimed,
    )


def is_aim_banned(firer: Combatant) -> bool:
    return (
        firer.turn.is_aim_banned
        or firer.state.motion is not Motion.NORMAL
        or firer.is_out_of_control
        or firer.is_overturned
    )


def validate_aim(firer: Combatant, action: Fire) -> None:
    action.check_rule(is_aim_banned(firer), f"{firer.name} has no aimed fire now.")


def is_blocked_by_smoke(weapon: Weapon, line: LineOfFire) -> bool:
    return (
        line.smoke_distance > 0
        and weapon.stats.family is WeaponFamily.LASER
        and not weapon.stats.is_infrared
    )


def _get_target(fight: Fight, firer: Combatant, action: Fire) -> Combatant | None:
    if action.firer_arc and action.firer_arc not in SIDES:
        raise ValidationError("The firer's arc is its front, back, left or right.")
    if action.face and action.face not in (*SIDES, Location.TOP, Location.UNDERBODY):
        raise ValidationError(f"The {action.face} is not a face.")
    if action.target is None:
        if action.scenery not in fight.rules.shooting.scenery:
            raise ValidationError(f"“{action.scenery[:60]}” is not a kind of scenery.")
        if action.distance is None:
            raise ValidationError(f"Enter the range to the {action.scenery}.")
        return None
    if action.target == firer.id:
        raise ValidationError(f"{firer.name} can't fire at itself.")
    return fight.get_combatant(action.target)


def _split_link(
    fight: Fight, firer: Combatant, action: Fire, line: LineOfFire
) -> tuple[list[Weapon], list[Weapon]]:
    """Return the ready weapons that are aimed, and the others."""
    ready = list_ready_weapons(firer, action.weapon)
    direct = [(w, w.part) for w in ready if w.part and not w.is_dropped]
    if not direct:
        raise ValidationError(f"{ready[0].name} is dropped, and has no target.")
    in_arc = [(w, p) for w, p in direct if line.firer_arc in firer.get_covered_arcs(p)]
    is_arc_known = action.firer_arc or not fight.conditions.is_arena
    action.check_rule(
        not in_arc and is_arc_known,
        f"{direct[0][0].name} doesn't cover the {line.firer_arc} arc of {firer.name}.",
    )
    candidates = in_arc or direct
    first = candidates[0][1]
    action.check_rule(first.name in firer.state.automatic, f"{first.name} is on automatic.")
    is_smart = (
        action.weapon in firer.links and firer.links[action.weapon].effect is Effect.SMART_LINK
    )
    is_trike_front = firer.kind is VehicleKind.TRIKE and line.firer_arc is Location.FRONT
    aimed = [
        w
        for w, p in candidates
        if are_identical(p, first)
        and (
            is_smart
            or p.location is first.location
            or (is_trike_front and Location.TURRET not in (p.location, first.location))
        )
    ]
    return aimed, [w for w in ready if w not in aimed]


def _pick_item(target: Combatant, action: Fire, line: LineOfFire) -> str:
    part, name = action.part, target.name
    if part is TargetPart.TURRET and Equipment.TURRET in target.state.lowered_equipment:
        raise ValidationError(f"The turret of {name} is lowered.")
    if target.is_pedestrian:
        if part:
            raise ValidationError(f"{name} is on foot, and has no part to pick.")
        return ""
    if not target.state.quarter_turns:
        action.check_rule(
            line.face is Location.UNDERBODY,
            f"Shots can't reach the underbody while {name} is upright.",
        )
        action.check_rule(
            line.face is Location.TOP and target.kind is VehicleKind.CAR,
            f"The top of {name} can be hit only from above.",
        )
    items: list[str] = []
    if part is TargetPart.TIRE:
        wheels = [
            w for w in target.wheels if w not in target.flat_wheels and action.wheel in ("", w)
        ]
        items = sorted(wheels, key=lambda wheel: line.face not in wheel)
    elif part is TargetPart.RIDER and target.kind is VehicleKind.CYCLE:
        action.check_rule(
            get_arc(line.face) is not Arc.SIDE, "A rider can be picked only from the side."
        )
        items = [person.name for person in target.crew]
    elif part is TargetPart.SEARCHLIGHT:
        items = [p.name for p in target.accessories.get(Effect.SEARCHLIGHT, ())]
    elif (
        part is None
        or (part is TargetPart.TURRET and target.layout.get_items(Location.TURRET))
        or (part is TargetPart.TRIKE_TOP and target.kind is VehicleKind.TRIKE)
    ):
        return ""
    if not items:
        raise ValidationError(f"{name} has no such {part.replace('_', ' ')} to aim at.")
    return items[0]


def _trace_area(
    fight: Fight, firer: Combatant, action: Fire, line: LineOfFire, weapon: Weapon
) -> list[LineOfFire]:
    others = [
        fight.get_combatant(i) for i in dict.fromkeys(action.other_targets) if i != action.target
    ]
    if not others:
        return []
    if not (
        weapon.stats.is_area
        and line.target
        and all(c.is_pedestrian and c is not firer for c in (line.target, *others))
    ):
        raise ValidationError(
            "Only an area weapon has several targets, and they must all be on foot."
        )
    limit = fight.rules.shooting.area_distance
    for other in others:
        is_apart = measure_range(project_box(fight, other), line.target_box) > limit
        action.check_rule(
            is_apart, f'{other.name} is more than {limit:g}" from {line.target.name}.'
        )
    return [line._replace(target=other, target_box=project_box(fight, other)) for other in others]
