"""Collisions between combatants, and with fixed objects."""

from fractions import Fraction

from rallymarshal.car_wars.combat.actions import Collide
from rallymarshal.car_wars.combat.combatant import SIDES, Combatant
from rallymarshal.car_wars.combat.control import apply_hazard, resolve_pending_hazards
from rallymarshal.car_wars.combat.crash_moves import settle_at_rest
from rallymarshal.car_wars.combat.enums import CollisionType, Motion
from rallymarshal.car_wars.combat.events import EventKind, Roll
from rallymarshal.car_wars.combat.fight import TWO_D6, Fight, Hit, Source
from rallymarshal.car_wars.combat.formulas import collisions as formulas
from rallymarshal.car_wars.combat.hits import land_hit
from rallymarshal.car_wars.combat.movement import make_move
from rallymarshal.car_wars.combat.state import PHASE_COUNT, Attacker
from rallymarshal.car_wars.combat.table_rows import parse_dice
from rallymarshal.car_wars.damage.resolver import Attack, DamageType
from rallymarshal.car_wars.vehicles import Effect, Location
from rallymarshal.core.errors import ValidationError


def enter_collision(fight: Fight, action: Collide) -> None:
    striker, kind = fight.get_vehicle(action.combatant), action.kind
    struck = None if action.target is None else fight.get_combatant(action.target)
    if struck is striker:
        raise ValidationError(f"{striker.name} can't collide with itself.")
    if not striker.state.speed:
        raise ValidationError(f"{striker.name} is at rest, so it can't be the one that strikes.")
    if any(face and face not in SIDES for face in (action.face, action.target_face)):
        raise ValidationError("A collision is on the front, back, left or right.")
    if struck is None and not (kind.is_sideswipe or kind is CollisionType.HEAD_ON):
        raise ValidationError("A collision with a fixed object is a head-on or a sideswipe.")
    if struck and kind is CollisionType.REAR_END and striker.state.speed <= struck.state.speed:
        raise ValidationError(f"{striker.name} must be faster than {struck.name} to rear-end it.")
    if struck:
        action.check_rule(
            striker.state.contact == struck.id, "Staying in contact is not a new collision."
        )
    make_move(fight, striker)
    if struck is None:
        _strike_object(fight, striker, action)
    else:
        make_move(fight, struck)
        resolve_collision(fight, striker, struck, kind, action.face, action.target_face)


def propose_striker_face(
    striker: Combatant, struck: Combatant | None, kind: CollisionType
) -> Location:
    """A struck of None is a fixed object."""
    if not kind.is_sideswipe:
        return _get_end(striker, True)
    return _find_side(striker, struck) if struck else Location.RIGHT


def propose_struck_face(striker: Combatant, struck: Combatant, kind: CollisionType) -> Location:
    if kind in (CollisionType.HEAD_ON, CollisionType.REAR_END):
        return _get_end(struck, kind is CollisionType.HEAD_ON)
    return _find_side(struck, striker)


def resolve_collision(
    fight: Fight,
    striker: Combatant,
    struck: Combatant,
    kind: CollisionType,
    face: Location | None = None,
    target_face: Location | None = None,
) -> None:
    """A face of None follows from kind and the positions."""
    rules, pair = fight.rules, (striker, struck)
    faces = (
        face or propose_striker_face(striker, struck, kind),
        target_face or propose_struck_face(striker, struck, kind),
    )
    speeds = striker.state.speed, struck.state.speed
    modifiers = _get_damage_modifier(fight, striker), _get_damage_modifier(fight, struck)
    result = formulas.resolve_collision(rules, kind, speeds, modifiers)
    purpose = f"collision with {struck.id}"
    roll = fight.roll_dice(
        striker, f"{purpose}/ram", result.dice, f"Ram dice of {striker.name} and {struck.name}"
    )
    spikes = [_roll_spikes(fight, c, f, purpose) for c, f in zip(pair, faces, strict=True)]
    plates = _has_ram_plate(striker, faces[0]), _has_ram_plate(struck, faces[1])
    damage = list(
        formulas.get_collision_damage(
            rules, kind, (roll + spikes[0], roll + spikes[1]), modifiers, plates
        )
    )
    if struck.is_pedestrian:
        damage[1] *= rules.collisions.spike_pedestrian_factor if spikes[0] else 1
        damage[1] += rules.collisions.blade_damage * any(
            map(striker.has_accessory, (Effect.BODY_BLADES, Effect.BRUSHCUTTER))
        )
    text = (
        f"{striker.name} strikes {struck.name}: {kind.label} "
        f"at {result.collision_speed:g} mph, {roll} on {result.dice}"
    )
    fight.add_event(
        EventKind.COLLISION, striker, text, "collisions", target=struck, roll=Roll(roll)
    )
    drivers = [c.driver for c in pair]
    for index, combatant in enumerate(pair):
        other, driver = pair[1 - index], drivers[1 - index]
        attacker = Attacker(other.id, driver.name if driver else "", is_collision=True)
        source = Source("collision", attacker)
        key = fight.create_key(combatant, f"collision with {other.id}/damage")
        land_hit(
            fight,
            Hit(key, combatant, Attack(damage[index], DamageType.COLLISION), source, faces[index]),
        )
    if struck.is_pedestrian:
        apply_hazard(fight, striker, rules.hazards.pedestrian, "pedestrian")
    else:
        striker.state.contact = None if kind.is_sideswipe else struck.id
        if (
            kind is CollisionType.REAR_END
            and not speeds[1]
            and struck.state.direction != striker.state.direction
        ):
            struck.state.direction, struck.state.is_reversing = (
                striker.state.direction,
                not struck.state.is_reversing,
            )
        for index, vehicle in enumerate(pair):
            _apply_impact(
                fight,
                vehicle,
                kind,
                faces[index],
                result.new_speeds[index],
                result.difficulties[index],
                result.concussion_targets[index],
            )
    resolve_pending_hazards(fight)


def _strike_object(fight: Fight, vehicle: Combatant, action: Collide) -> None:
    rules, kind, speed = fight.rules, action.kind, vehicle.state.speed
    face = action.face or propose_striker_face(vehicle, None, kind)
    dice = formulas.get_ram_dice(rules, formulas.get_collision_speed(rules, kind, (speed, 0)))
    roll = fight.roll_dice(vehicle, "object/ram", dice, f"Ram dice of {vehicle.name}")
    modifier = _get_damage_modifier(fight, vehicle)
    result = formulas.resolve_object_collision(
        rules, kind, speed, modifier, action.object_dp, roll, _has_ram_plate(vehicle, face)
    )
    text = (
        f"{vehicle.name} {'destroys' if result.is_destroyed else 'strikes'} a fixed object: "
        f"{kind.label}, {roll} on {dice}"
    )
    fight.add_event(EventKind.COLLISION, vehicle, text, "collisions", roll=Roll(roll))
    attack = Attack(result.damage, DamageType.COLLISION)
    land_hit(
        fight,
        Hit(fight.create_key(vehicle, "object/damage"), vehicle, attack, Source("collision"), face),
    )
    concussion_target = formulas.get_concussion_target(rules, speed - result.new_speed)
    _apply_impact(
        fight, vehicle, kind, face, result.new_speed, result.difficulty, concussion_target
    )
    resolve_pending_hazards(fight)


def _apply_impact(
    fight: Fight,
    vehicle: Combatant,
    kind: CollisionType,
    face: Location,
    new_speed: float,
    difficulty: int,
    concussion_target: int,
) -> None:
    state, old_speed = vehicle.state, vehicle.state.speed
    if new_speed != old_speed:
        state.speed = new_speed
        fight.add_event(
            EventKind.SPEED, vehicle, f"{vehicle.name} is now at {new_speed:g} mph", "collisions"
        )
    if fight.rules.switches.concussion:
        _roll_concussion(fight, vehicle, concussion_target)
    fishtail_side = (1 if face is Location.LEFT else -1) * kind.is_sideswipe
    apply_hazard(fight, vehicle, difficulty, "collision", old_speed, fishtail_side)
    if not new_speed and state.motion is not Motion.NORMAL:
        settle_at_rest(fight, vehicle)


def _roll_concussion(fight: Fight, vehicle: Combatant, target: int) -> None:
    for person in vehicle.crew:
        has_seat = bool(vehicle.layout.find_parts(person.seat, Effect.SAFETY_SEAT))
        needed = (
            target
            - has_seat
            - vehicle.layout.has_roll_cage
            - (Effect.IMPACT_ARMOR in person.setup.gear)
        )
        if person.is_conscious and needed > TWO_D6.minimum:
            roll = fight.roll_dice(
                vehicle,
                f"concussion/{person.name}",
                TWO_D6,
                f"Concussion of {person.name}: needs {needed}",
                is_private=True,
            )
            if roll < needed:
                person.state.stunned_until = max(
                    person.state.stunned_until,
                    fight.state.clock + needed - roll,
                    fight.turn * PHASE_COUNT,
                )
                fight.add_event(
                    EventKind.CASUALTY,
                    vehicle,
                    f"{person.name} is stunned",
                    "switches.concussion",
                    is_private=True,
                    roll=Roll(roll, needed, False),
                )


def _get_damage_modifier(fight: Fight, combatant: Combatant) -> Fraction:
    if combatant.is_pedestrian:
        return Fraction(1, fight.rules.collisions.pedestrian_divisor)
    return formulas.get_damage_modifier(fight.rules, combatant.setup.weight)


def _get_end(vehicle: Combatant, is_leading: bool) -> Location:
    return Location.FRONT if is_leading != vehicle.state.is_reversing else Location.BACK


def _find_side(vehicle: Combatant, other: Combatant) -> Location:
    """Return the side toward other. At equal offsets, the higher id is taken to be on the right."""
    difference = other.state.offset - vehicle.state.offset or other.id - vehicle.id
    return Location.RIGHT if difference * vehicle.facing > 0 else Location.LEFT


def _has_ram_plate(vehicle: Combatant, face: Location) -> bool:
    return vehicle.sheet.ram_plate and face is Location.FRONT and not vehicle.is_breached(face)


def _roll_spikes(fight: Fight, vehicle: Combatant, face: Location, purpose: str) -> int:
    parts = vehicle.accessories.get(Effect.BUMPER_SPIKES, ())
    if vehicle.is_breached(face) or not any((p.location or Location.FRONT) is face for p in parts):
        return 0
    dice = parse_dice(fight.rules.collisions.spike_damage)
    return fight.roll_dice(vehicle, f"{purpose}/spikes", dice, f"Bumper spikes of {vehicle.name}")
