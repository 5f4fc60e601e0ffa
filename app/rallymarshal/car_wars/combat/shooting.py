"""Firing actions: aimed, automatic and dropped fire, and operating equipment."""

from rallymarshal.car_wars.combat.actions import Drop, Fire, Operate, SetAutomatic
from rallymarshal.car_wars.combat.aiming import FirePlan, is_blocked_by_smoke, plan_fire, trace_line
from rallymarshal.car_wars.combat.blasts import list_within
from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.control import resolve_pending_hazards
from rallymarshal.car_wars.combat.counters import (
    get_adjacent_box,
    get_counter,
    place_counter,
    strike_from_below,
)
from rallymarshal.car_wars.combat.decisions import Topic
from rallymarshal.car_wars.combat.enums import CounterKind, Equipment
from rallymarshal.car_wars.combat.events import EventKind
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.geometry import (
    find_face,
    get_box,
    get_counter_box,
    get_lateral_gap,
    get_longitudinal_gap,
    measure_range,
)
from rallymarshal.car_wars.combat.road import finish_moves
from rallymarshal.car_wars.combat.shot_resolution import resolve_shot
from rallymarshal.car_wars.combat.state import Attacker, LastShot, SustainedFire
from rallymarshal.car_wars.combat.to_hit import build_shot, count_sustained_turns, get_sustained_key
from rallymarshal.car_wars.combat.weapons import (
    Weapon,
    find_readiness_fault,
    get_mounted_weapon,
    list_linked_parts,
    list_operators,
    list_ready_weapons,
    select_person,
    spend_action,
    spend_shot,
)
from rallymarshal.car_wars.vehicles import Location
from rallymarshal.core.errors import ValidationError


def fire_weapons(fight: Fight, action: Fire) -> None:
    plan = plan_fire(fight, action)
    firer, person, line = plan.firer, plan.person, plan.shots[0].line
    firer.state.position = line.firer_box.position
    spend_action(firer, person)
    shots = [shot for shot in plan.shots if shot.line is line]
    for shot in shots:
        spend_shot(firer, person, shot.weapon)
    for shot in plan.shots:
        is_one_volley = fight.rules.switches.one_hazard_for_volley and action.weapon in firer.links
        resolve_shot(
            fight,
            firer,
            person,
            shot,
            action.weapon if is_one_volley else shot.weapon.name,
            len(shots) < len(plan.shots),
        )
    _remember_target(fight, plan, action)
    for weapon in plan.unaimed:
        fire_unaimed(fight, firer, weapon, person)


def plan_drop(fight: Fight, action: Drop) -> tuple[Combatant, Person, list[Weapon]]:
    vehicle = fight.get_combatant(action.combatant)
    weapons = list_ready_weapons(vehicle, action.weapon)
    if not any(weapon.is_dropped for weapon in weapons):
        raise ValidationError(f"{weapons[0].name} is not a dropped weapon.")
    return (
        vehicle,
        select_person(fight, vehicle, action, list_operators(vehicle, action.person)),
        weapons,
    )


def drop_counter(fight: Fight, action: Drop) -> None:
    vehicle, person, weapons = plan_drop(fight, action)
    spend_action(vehicle, person)
    for weapon in weapons:
        fire_unaimed(fight, vehicle, weapon, person)


def set_automatic(fight: Fight, action: SetAutomatic) -> None:
    vehicle = fight.get_vehicle(action.combatant)
    parts, automatic = list_linked_parts(vehicle, action.weapon), vehicle.state.automatic
    if not parts:
        raise ValidationError(f"{vehicle.name} has no weapon “{action.weapon[:60]}”.")
    if all((part.name in automatic) == action.is_on for part in parts):
        raise ValidationError(
            f"{action.weapon} is {'already' if action.is_on else 'not'} on automatic."
        )
    if action.is_on and any(part.location is Location.TURRET for part in parts):
        raise ValidationError("A turret can't fire on automatic.")
    if action.is_on and all(map(vehicle.find_weapon_fault, parts)):
        raise ValidationError(
            f"{parts[0].name} of {vehicle.name} {vehicle.find_weapon_fault(parts[0])}."
        )
    person = select_person(fight, vehicle, action, list_operators(vehicle, action.person))
    vehicle.turn.acted.add(person.name)
    names = [part.name for part in parts]
    vehicle.state.automatic = [
        name for name in automatic if name not in names
    ] + names * action.is_on
    text = (
        f"{person.name} turns automatic fire {'on' if action.is_on else 'off'} for {action.weapon}"
    )
    fight.add_event(EventKind.CREW, vehicle, text, is_private=True)


def operate_equipment(fight: Fight, action: Operate) -> None:
    vehicle = fight.get_combatant(action.combatant)
    counter = get_counter(fight, action.counter) if action.counter else None
    if counter and counter.kind is not CounterKind.MINES:
        raise ValidationError(f"Only mines can be set off, not {counter.kind}.")
    available = vehicle.list_equipment()
    equipment = action.equipment or next(iter(available), None)
    if not counter and equipment not in available:
        raise ValidationError(f"{vehicle.name} has no {equipment or ' or '.join(Equipment)}.")
    person = select_person(fight, vehicle, action, list_operators(vehicle, action.person))
    vehicle.turn.acted.add(person.name)
    if counter is None:
        lowered = vehicle.state.lowered_equipment
        vehicle.state.lowered_equipment = [
            e for e in available if (e in lowered) != (e is equipment)
        ]
        vehicle.index_crew(fight.people)
        verb = "raises" if equipment in lowered else "lowers"
        fight.add_event(EventKind.CREW, vehicle, f"{vehicle.name} {verb} its {equipment}")
        return
    fight.state.counters.remove(counter)
    finish_moves(fight)
    fight.add_event(EventKind.COUNTER, vehicle, f"{vehicle.name} sets off mines", "counters")
    vehicles = [c for c in fight.list_present() if not c.is_pedestrian]
    for target in list_within(
        fight,
        get_counter_box(fight, counter),
        fight.rules.counters.mine_radius,
        vehicles,
        counter.id,
        "mines",
    ):
        strike_from_below(fight, target, counter)
    resolve_pending_hazards(fight)


def fire_automatic(fight: Fight, vehicle: Combatant, *, is_turn_end: bool) -> None:
    """Dropped weapons fire in each moving phase. At the turn's end, all that haven't fired do."""
    for name in vehicle.state.automatic:
        part = vehicle.weapons[name]
        weapon = get_mounted_weapon(vehicle, part)
        if is_turn_end:
            is_due = not find_readiness_fault(vehicle, part)
        else:
            is_due = (
                weapon.is_dropped
                and bool(vehicle.phase.travel)
                and not vehicle.find_weapon_fault(part)
            )
        if is_due:
            fire_unaimed(fight, vehicle, weapon, None)


def fire_unaimed(fight: Fight, firer: Combatant, weapon: Weapon, person: Person | None) -> None:
    """Drop a counter, or fire straight out at the nearest combatant in line."""
    spend_shot(firer, person, weapon)
    face = weapon.part.location if weapon.part else None
    if weapon.is_dropped and weapon.stats.counter:
        attacker = Attacker(firer.id, person.name if person else "")
        place_counter(
            fight,
            CounterKind(weapon.stats.counter),
            get_adjacent_box(fight, firer, face),
            firer,
            attacker,
            weapon.stats,
        )
        fight.add_event(
            EventKind.COUNTER, firer, f"{firer.name} drops {weapon.stats.counter}", "counters"
        )
        return
    box = get_box(fight, firer)
    get_gap = get_longitudinal_gap if face in (Location.LEFT, Location.RIGHT) else get_lateral_gap
    boxes = {c: get_box(fight, c) for c in fight.list_present() if c is not firer}
    in_line = [
        c
        for c, b in boxes.items()
        if find_face(box, firer.facing, b) is (face or Location.FRONT)
        and get_gap(box._replace(length=0, width=0), b) <= 0
    ]
    for target in sorted(in_line, key=lambda c: measure_range(box, boxes[c])):
        action = Fire(firer.id, weapon.id, target.id)
        line = trace_line(fight, firer, target, action)
        is_reached = line.distance <= (
            weapon.stats.max_range or line.distance
        ) and not is_blocked_by_smoke(weapon, line)
        prompt = f"Is {target.name} in line with {weapon.name} of {firer.name}?"
        if is_reached and fight.request_confirmation(
            firer, Topic.LINE_OF_FIRE, f"{weapon.id}/{target.id}", prompt, True
        ):
            resolve_shot(
                fight,
                firer,
                None,
                build_shot(fight, firer, None, weapon, line, action),
                weapon.name,
            )
            return
    fight.add_event(
        EventKind.SHOT, firer, f"{firer.name} fires {weapon.name} straight out, at nothing"
    )


def _remember_target(fight: Fight, plan: FirePlan, action: Fire) -> None:
    firer, person, target = plan.firer, plan.person, plan.shots[0].line.target
    if target:
        firer.state.last_shot = LastShot(action.weapon, target.id, action.part)
        firer.state.sustained |= {
            get_sustained_key(person, shot.weapon): SustainedFire(
                target.id,
                fight.turn,
                count_sustained_turns(fight, firer, person, shot.weapon, target),
            )
            for shot in plan.shots
        }
