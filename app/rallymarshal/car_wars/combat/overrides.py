"""The referee's direct changes to a fight."""

from rallymarshal.car_wars.combat.actions import (
    MAX_SPEED,
    ApplyDamage,
    CrossCounter,
    Field,
    Leave,
    MoveMarker,
    PlaceCounter,
    RemoveCounter,
    SetConditions,
    SetValue,
)
from rallymarshal.car_wars.combat.combatant import SIDES, Combatant
from rallymarshal.car_wars.combat.control import get_handling_class, get_max_status
from rallymarshal.car_wars.combat.counters import cross_counter, get_counter, place_counter
from rallymarshal.car_wars.combat.enums import Presence
from rallymarshal.car_wars.combat.events import EventKind
from rallymarshal.car_wars.combat.fight import Fight, Hit, Source
from rallymarshal.car_wars.combat.formulas.driving import round_speed
from rallymarshal.car_wars.combat.geometry import Box
from rallymarshal.car_wars.combat.hits import land_hits, update_kill
from rallymarshal.car_wars.combat.lineup import clear_crash, validate_conditions
from rallymarshal.car_wars.combat.state import PHASE_COUNT, Attacker, FirePoints
from rallymarshal.car_wars.damage.resolver import Attack
from rallymarshal.car_wars.vehicles import Location, get_tire_part_name
from rallymarshal.core.errors import ValidationError


def leave_fight(fight: Fight, action: Leave) -> None:
    combatant = fight.get_combatant(action.combatant)
    combatant.state.presence = Presence.LEFT
    fight.add_event(EventKind.ROAD, combatant, f"{combatant.name} leaves the fight")


def move_marker(fight: Fight, action: MoveMarker) -> None:
    combatant = fight.get_combatant(action.combatant)
    state = combatant.state
    if action.position is not None:
        state.position, combatant.phase.travel, state.contact = action.position, 0, None
    if action.offset is not None:
        state.offset = action.offset
    state.direction = action.direction or state.direction
    text = f'{combatant.name} is at {state.position:g}", offset {state.offset:g}"'
    if action.direction:
        text += f", heading {'with' if action.direction > 0 else 'against'} the race"
    fight.add_event(EventKind.ROAD, combatant, text)


def add_counter(fight: Fight, action: PlaceCounter) -> None:
    place_counter(fight, action.kind, Box(action.position, action.offset), None)
    fight.add_event(EventKind.COUNTER, None, f'{action.kind.capitalize()} at {action.position:g}"')


def remove_counter(fight: Fight, action: RemoveCounter) -> None:
    counter = get_counter(fight, action.counter)
    fight.state.counters.remove(counter)
    fight.add_event(
        EventKind.COUNTER, None, f'{counter.kind.capitalize()} removed at {counter.position:g}"'
    )


def enter_crossing(fight: Fight, action: CrossCounter) -> None:
    cross_counter(
        fight,
        fight.get_combatant(action.combatant),
        get_counter(fight, action.counter),
        action.is_adjacent,
    )


def set_conditions(fight: Fight, action: SetConditions) -> None:
    validate_conditions(fight.rules, action.conditions)
    fight.state.conditions = action.conditions
    fight.add_event(EventKind.ROAD, None, "The road or the weather changes")


def apply_damage(fight: Fight, action: ApplyDamage) -> None:
    target, item = fight.get_combatant(action.combatant), action.item
    item = next((wheel for wheel in target.wheels if get_tire_part_name(wheel) == item), item)
    if item and item not in (
        *target.layout.max_dp,
        *target.wheels,
        *(part.name for part in target.sheet.parts),
    ):
        raise ValidationError(f"{target.name} has no part or person “{item[:60]}”.")
    if not (
        item
        or target.is_pedestrian
        or action.face in (*SIDES, Location.TOP, Location.UNDERBODY, Location.TURRET)
    ):
        raise ValidationError("Enter the face or the item that takes the damage.")
    attacker = (
        None if action.attacker is None else Attacker(fight.get_combatant(action.attacker).id)
    )
    if item:
        target.state.unplaced_damage = max(target.state.unplaced_damage - action.amount, 0)
    key, event_count, litter = (
        fight.create_key(target, f"damage/{item or action.face}"),
        len(fight.events),
        target.phase.damage,
    )
    land_hits(
        fight,
        [
            Hit(
                key,
                target,
                Attack(action.amount, action.damage_type),
                Source("entered", attacker),
                action.face or Location.FRONT,
                item,
            )
        ],
    )
    if item and item not in target.wheels and not target.is_pedestrian:
        del fight.events[event_count]  # The public hit would name what is inside.
        target.phase.damage = litter


def set_value(fight: Fight, action: SetValue) -> None:
    combatant, field, number = (
        fight.get_combatant(action.combatant),
        action.field,
        int(action.value),
    )
    state = combatant.state
    if action.value < 0 and field not in (Field.HANDLING, Field.HC):
        raise ValidationError(f"The {field} can't be negative.")
    match field:
        case Field.SPEED:
            _validate_range(action, 0, MAX_SPEED)
            state.speed = round_speed(fight.rules, action.value)
        case Field.HANDLING:
            _validate_range(
                action, fight.rules.handling.min_status, get_max_status(fight, combatant)
            )
            state.handling = number
        case Field.HC:
            state.hc_adjustment += number - get_handling_class(fight, combatant)
        case Field.REFLEX_BONUS:
            state.reflex_bonus = number
        case Field.DP:
            _set_dp(combatant, action)
        case Field.SHOTS:
            weapon = combatant.weapons.get(action.name)
            if weapon is None or weapon.shots is None:
                raise ValidationError(
                    f"{combatant.name} has no weapon “{action.name[:60]}” that holds shots."
                )
            _validate_range(action, 0, weapon.shots)
            state.shots_fired[weapon.name] = weapon.shots - number
        case Field.UNPLACED_DAMAGE:
            state.unplaced_damage = number
        case Field.FIRE_POINTS:
            state.fire_points = [FirePoints(number, fight.turn)]
        case Field.BURNING:
            state.is_burning = bool(number)
        case Field.IN_CONTROL:
            _validate_range(action, 1, 1)
            clear_crash(combatant)
        case Field.WRECKED:
            state.is_wrecked = bool(number)
        case Field.ATTACKER:
            state.attacker = Attacker(fight.get_combatant(number).id) if number else None
        case Field.STUNNED:
            combatant.get_person(action.name).state.stunned_until = (
                fight.state.clock + number * PHASE_COUNT - 1
            )
        case Field.BLINDED:
            combatant.get_person(action.name).state.blinded_until = fight.turn + number - 1
        case Field.GAS_MASK:
            _validate_range(action, 0, 1)
            combatant.get_person(action.name).state.has_gas_mask = bool(number)
        case Field.PAINTED:
            state.painted_until = fight.turn + number - 1
    text = (
        f"{combatant.name}: {f'{action.name} ' * bool(action.name)}{field} set to {action.value:g}"
    )
    fight.add_event(EventKind.OVERRIDE, combatant, text, is_private=True)
    update_kill(fight, combatant)


def _validate_range(action: SetValue, minimum: float, maximum: float) -> None:
    if not minimum <= action.value <= maximum:
        raise ValidationError(
            f"The {action.field} must be from {minimum:g} to {maximum:g}, not {action.value:g}."
        )


def _set_dp(combatant: Combatant, action: SetValue) -> None:
    max_dp, state = combatant.layout.max_dp.get(action.name), combatant.state
    if max_dp is None:
        raise ValidationError(
            f"{combatant.name} has no part or person “{action.name[:60]}” with known DP."
        )
    _validate_range(action, 0, max_dp)
    state.losses[action.name] = max_dp - int(action.value)
    if action.value and action.name in state.crew:
        state.crew[action.name].dying_since, state.crew[action.name].is_saved = 0, False
    combatant.index_tires()
    state.lost_wheels = [wheel for wheel in state.lost_wheels if wheel in combatant.flat_wheels]
