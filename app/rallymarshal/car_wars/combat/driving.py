"""Changes of speed, maneuvers and entered hazards."""

import math

from rallymarshal.car_wars.combat.actions import BaseAction, ChangeSpeed, Hazard, Maneuver
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.control import (
    apply_difficulty,
    apply_hazard,
    list_difficulty_terms,
    resolve_pending_hazards,
    restrict_aim,
)
from rallymarshal.car_wars.combat.counters import get_road_hazard_difficulty, meet_debris
from rallymarshal.car_wars.combat.crash_moves import settle_at_rest, slow_down
from rallymarshal.car_wars.combat.enums import (
    CrashResult,
    HazardType,
    ManeuverType,
    Motion,
    Presence,
)
from rallymarshal.car_wars.combat.events import EventKind
from rallymarshal.car_wars.combat.fight import Fight, Source
from rallymarshal.car_wars.combat.formulas.driving import resolve_jump, round_speed
from rallymarshal.car_wars.combat.geometry import get_move_distance, has_room
from rallymarshal.car_wars.combat.hits import damage_tires
from rallymarshal.car_wars.combat.movement import break_ties, land_jump, make_move
from rallymarshal.car_wars.combat.table_rows import BrakingRow, parse_dice
from rallymarshal.car_wars.vehicles import Effect, VehicleKind
from rallymarshal.core.dice import Dice
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Term
from rallymarshal.core.rule_tables import find_range_row

_BENDS = (ManeuverType.BEND, ManeuverType.SWERVE)
_STUNTS = (ManeuverType.BOOTLEGGER, ManeuverType.T_STOP)


def find_driving_fault(vehicle: Combatant) -> str:
    """Return why vehicle can't steer, accelerate or brake, or an empty string."""
    if vehicle.state.is_wrecked or vehicle.is_disabled:
        return f"{vehicle.name} can't be driven."
    if vehicle.driver is None:
        return f"Nobody is driving {vehicle.name}."
    if vehicle.is_out_of_control:
        return f"{vehicle.name} is out of control."
    return f"{vehicle.name} is in the air." if vehicle.state.airborne_distance else ""


def find_braking_row(fight: Fight, speed_loss: float) -> BrakingRow | None:
    """Return None if no vehicle can lose that much."""
    row = find_range_row(fight.rules.movement.braking, math.ceil(speed_loss))
    return row if row.max_roll is None or speed_loss <= row.max_roll else None


def list_braking_terms(fight: Fight, vehicle: Combatant, row: BrakingRow) -> list[Term]:
    return list_difficulty_terms(
        fight, vehicle, row.difficulty, "braking", is_maneuver=True, is_braking=True
    )


def get_running_speed(fight: Fight, walker: Combatant) -> float:
    """Return the most that a pedestrian can do without sprinting."""
    rules, person = fight.rules.pedestrians, walker.crew[0].setup
    speed = (
        rules.speed
        + rules.running_speed * person.running
        - rules.heavy_armor_speed_loss * person.has_heavy_armor
    )
    return min(speed, rules.max_speed)


def get_reverse_limit(fight: Fight, vehicle: Combatant) -> float:
    return (vehicle.setup.top_speed or math.inf) / fight.rules.movement.reverse_divisor


def validate_speed_change(fight: Fight, action: ChangeSpeed) -> None:
    combatant = fight.get_combatant(action.combatant)
    state, name, speed = combatant.state, combatant.name, round_speed(fight.rules, action.speed)
    if combatant.turn.has_changed_speed:
        raise ValidationError(f"{name} has already changed speed this turn.")
    if speed == state.speed:
        raise ValidationError(f"{name} is already at {speed:g} mph.")
    if combatant.is_pedestrian:
        _validate_running(fight, combatant, action, speed)
    elif fault := find_driving_fault(combatant):
        raise ValidationError(fault)
    elif combatant.is_steered_from_sidecar:
        raise ValidationError(f"The passenger of {name} has no throttle or brakes.")
    elif speed > state.speed:
        _validate_acceleration(fight, combatant, action, speed)
    elif find_braking_row(fight, state.speed - speed) is None:
        raise ValidationError(
            f"{name} can brake by at most {fight.rules.movement.braking[-1].max_roll} mph."
        )
    action.check_rule(
        combatant.phase.has_moved,
        f"{name} has already moved in this phase. Speed changes at the start of a phase.",
    )


def change_speed(fight: Fight, action: ChangeSpeed) -> None:
    validate_speed_change(fight, action)
    combatant = fight.get_combatant(action.combatant)
    state = combatant.state
    if not state.speed and action.is_reverse != state.is_reversing:
        state.direction, state.is_reversing = 1 if state.direction < 0 else -1, action.is_reverse
    set_speed(fight, combatant, round_speed(fight.rules, action.speed))
    break_ties(fight)


def set_speed(fight: Fight, combatant: Combatant, speed: float) -> None:
    """Make the turn's change of speed, with the maneuver and tire damage of hard braking."""
    state, old_speed = combatant.state, combatant.state.speed
    combatant.turn.has_changed_speed = combatant.turn.has_driven = True
    state.speed = speed
    verb = "accelerates" if speed > old_speed else "brakes"
    fight.add_event(
        EventKind.SPEED,
        combatant,
        f"{combatant.name} {verb} to {speed:g} mph{' in reverse' * state.is_reversing}",
        "movement",
    )
    row = find_braking_row(fight, old_speed - speed)
    if row and row.difficulty and not combatant.is_pedestrian:
        combatant.phase.has_maneuvered = True
        state.speed = old_speed
        terms = list_braking_terms(fight, combatant, row)
        state.speed = speed
        apply_difficulty(fight, combatant, terms, is_maneuver=True, speed=old_speed)
        if not combatant.has_accessory(Effect.ANTILOCK_BRAKES):
            damage_tires(fight, combatant, parse_dice(row.tire_damage), Source("braking"))
            resolve_pending_hazards(fight)


def list_maneuver_terms(fight: Fight, vehicle: Combatant, action: Maneuver) -> list[Term]:
    rules, kind, label = fight.rules.maneuvers, action.kind, str(action.kind)
    base = {
        ManeuverType.DRIFT: rules.drift,
        ManeuverType.STEEP_DRIFT: rules.steep_drift,
        ManeuverType.BOOTLEGGER: rules.bootlegger,
    }.get(kind, 0)
    if kind in _BENDS:
        base = math.ceil(action.degrees / rules.bend_step) + rules.swerve * (
            kind is ManeuverType.SWERVE
        )
        base += action.skid_squares * rules.skid_difficulty
        label = f"{action.degrees}° {kind}{' with a controlled skid' * bool(action.skid_squares)}"
    elif kind is ManeuverType.T_STOP:
        base = math.ceil(vehicle.state.speed / rules.t_stop_step)
    base = base if action.difficulty is None else action.difficulty
    return list_difficulty_terms(fight, vehicle, base, label, is_maneuver=True)


def get_drift_shift(fight: Fight, vehicle: Combatant, action: Maneuver) -> float:
    """Return the change of offset. With no side given, it is to the left if there is room."""
    if action.kind not in (ManeuverType.DRIFT, ManeuverType.STEEP_DRIFT):
        return 0
    rules = fight.rules.maneuvers
    shift = vehicle.facing * (
        rules.drift_distance if action.kind is ManeuverType.DRIFT else rules.steep_drift_distance
    )
    return shift * (action.side or (-1 if has_room(fight, vehicle, -shift) else 1))


def validate_maneuver(fight: Fight, action: Maneuver) -> None:
    vehicle, rules, kind = fight.get_vehicle(action.combatant), fight.rules.maneuvers, action.kind
    state, phase, name = vehicle.state, vehicle.phase, vehicle.name
    if fault := find_driving_fault(vehicle):
        raise ValidationError(fault)
    if not state.speed:
        raise ValidationError(f"{name} is at rest.")
    if kind is ManeuverType.OTHER and action.difficulty is None:
        raise ValidationError("Enter the maneuver's D.")
    if action.skid_squares and (kind not in _BENDS or action.skid_squares > len(rules.skids)):
        raise ValidationError(
            f"A controlled skid is 1 to {len(rules.skids)} squares, after a bend or swerve."
        )
    if kind is ManeuverType.BOOTLEGGER and vehicle.kind is VehicleKind.CYCLE:
        raise ValidationError("A cycle can't make a bootlegger reverse.")
    action.check_rule(phase.has_maneuvered, f"{name} has already made this phase's maneuver.")
    action.check_rule(
        phase.has_fired, f"{name} has already fired in this phase. Maneuvers come first."
    )
    action.check_rule(
        not phase.has_moved and (state.crash or state.controlled_skid),
        f"{name} must skid in this phase.",
    )
    action.check_rule(
        kind in _BENDS and action.degrees > rules.max_bend, f"A bend is at most {rules.max_bend}°."
    )
    if kind is ManeuverType.PIVOT:
        action.check_rule(
            state.speed > rules.pivot_speed, f"A pivot needs {rules.pivot_speed} mph or less."
        )
    else:
        distance = abs(phase.travel) if phase.has_moved else get_move_distance(fight, vehicle)
        action.check_rule(
            distance < 1, f'{name} moves less than 1" in this phase, so it goes straight.'
        )
    low, high = rules.stunt_speeds
    action.check_rule(
        kind in _STUNTS and not low <= vehicle.turn.start_speed <= high,
        f"A {kind} needs {low}-{high} mph at the start of the turn.",
    )
    if (shift := get_drift_shift(fight, vehicle, action)) and not fight.conditions.is_arena:
        action.check_rule(not has_room(fight, vehicle, shift), f"{name} has no room on that side.")


def make_maneuver(fight: Fight, action: Maneuver) -> None:
    validate_maneuver(fight, action)
    vehicle = fight.get_vehicle(action.combatant)
    vehicle.state.offset += get_drift_shift(fight, vehicle, action)
    make_move(fight, vehicle)
    apply_maneuver(fight, vehicle, action)


def apply_maneuver(fight: Fight, vehicle: Combatant, action: Maneuver) -> None:
    """Apply the D and the effects of a maneuver, to a vehicle that has made its move."""
    rules, state, kind = fight.rules.maneuvers, vehicle.state, action.kind
    vehicle.phase.has_maneuvered = vehicle.turn.has_driven = True
    terms, speed = list_maneuver_terms(fight, vehicle, action), state.speed
    crash_terms = [Term(math.ceil(speed / rules.t_stop_loss_step), "T-stop")] * (
        kind is ManeuverType.T_STOP
    )
    is_controlled = apply_difficulty(
        fight, vehicle, terms, is_maneuver=True, crash_terms=crash_terms
    )
    if kind in _BENDS:
        state.is_curve_pending &= action.degrees < fight.rules.road.curve_degrees
        state.controlled_skid = action.skid_squares * is_controlled
        state.is_flipping = (
            state.crash is CrashResult.VAULT
            and terms[0].amount >= fight.rules.crashes.flip_difficulty
        )
    elif kind in _STUNTS:
        restrict_aim(vehicle, None)
        is_t_stop = kind is ManeuverType.T_STOP
        dice = (
            Dice(0, 6, int(speed // rules.t_stop_loss_step))
            if is_t_stop
            else parse_dice(rules.bootlegger_tire_damage)
        )
        damage_tires(fight, vehicle, dice, Source(kind))
        resolve_pending_hazards(fight)
        if is_controlled:
            state.motion = Motion.T_STOP if is_t_stop else Motion.BOOTLEGGER
            slow_down(fight, vehicle, rules.t_stop_loss_step * is_t_stop, kind)
            if not state.speed:
                settle_at_rest(fight, vehicle)


def meet_hazard(fight: Fight, action: Hazard) -> None:
    vehicle, kind, difficulty = fight.get_vehicle(action.combatant), action.kind, action.difficulty
    if kind is HazardType.OTHER and difficulty is None:
        raise ValidationError("Enter the hazard's D.")
    if kind is not HazardType.OTHER and not vehicle.state.speed:
        raise ValidationError(f"{vehicle.name} is at rest.")
    if kind is HazardType.DEBRIS and vehicle.phase.has_met_debris:
        raise ValidationError(f"{vehicle.name} has already met debris in this phase.")
    make_move(fight, vehicle)
    if kind is HazardType.JUMP:
        jump = resolve_jump(fight.rules, vehicle.state.speed)
        vehicle.state.airborne_distance = jump.distance
        vehicle.state.landing_difficulty = jump.difficulty if difficulty is None else difficulty
        fight.add_event(
            EventKind.HAZARD, vehicle, f'{vehicle.name} jumps {jump.distance:g}"', "hazards"
        )
        if not jump.distance:
            land_jump(fight, vehicle)
    elif kind in (HazardType.DEBRIS, HazardType.OBSTACLE):
        meet_debris(fight, vehicle, kind, difficulty)
    else:
        curb = get_road_hazard_difficulty(fight, vehicle, fight.rules.hazards.curb)
        apply_hazard(fight, vehicle, curb if difficulty is None else difficulty, kind)


def _validate_acceleration(
    fight: Fight, vehicle: Combatant, action: ChangeSpeed, speed: float
) -> None:
    state, name = vehicle.state, vehicle.name
    acceleration, top_speed = vehicle.sheet.acceleration, vehicle.setup.top_speed
    is_reverse = state.is_reversing if state.speed else action.is_reverse
    if not vehicle.has_power:
        raise ValidationError(f"{name} has no working power plant.")
    if is_reverse and vehicle.kind is VehicleKind.CYCLE:
        raise ValidationError("A cycle can't reverse.")
    action.check_rule(state.presence is Presence.SURRENDERED, f"{name} has surrendered.")
    action.check_rule(
        state.parked_until >= fight.turn, f"{name} can't start until turn {state.parked_until + 1}."
    )
    if acceleration is not None:
        action.check_rule(
            speed - state.speed > acceleration,
            f"{name} accelerates by at most {acceleration:g} mph.",
        )
    if top_speed is not None:
        action.check_rule(speed > top_speed, f"The top speed of {name} is {top_speed:g} mph.")
    action.check_rule(
        is_reverse != state.is_reversing and not state.rest_turns,
        f"{name} needs a turn at rest before it changes direction.",
    )
    limit = get_reverse_limit(fight, vehicle)
    action.check_rule(is_reverse and speed > limit, f"{name} reverses at {limit:g} mph at most.")


def _validate_running(fight: Fight, walker: Combatant, action: BaseAction, speed: float) -> None:
    rules = fight.rules.pedestrians
    if not walker.crew[0].is_able:
        raise ValidationError(f"{walker.name} can't move.")
    running_speed = get_running_speed(fight, walker)
    limit = min(running_speed + rules.sprint_gain, rules.max_speed)
    action.check_rule(speed > limit, f"{walker.name} sprints at {limit:g} mph at most.")
    action.check_rule(
        speed > running_speed and walker.state.sprint_turns >= rules.sprint_turns,
        f"{walker.name} must rest before sprinting again.",
    )
