"""What people do besides firing: getting in and out, standing in, first aid and surrender."""

from rallymarshal.car_wars.combat.actions import (
    BaseAction,
    Board,
    Dismount,
    GiveFirstAid,
    Reload,
    SetPosture,
    StandIn,
    Surrender,
)
from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.control import resolve_pending_hazards
from rallymarshal.car_wars.combat.enums import CollisionType, Posture, Presence, Role
from rallymarshal.car_wars.combat.events import EventKind, Roll
from rallymarshal.car_wars.combat.fight import TWO_D6, Fight, Hit, Source
from rallymarshal.car_wars.combat.formulas.collisions import get_collision_speed, get_ram_dice
from rallymarshal.car_wars.combat.formulas.driving import SQUARE
from rallymarshal.car_wars.combat.geometry import get_box, measure_range
from rallymarshal.car_wars.combat.hits import land_hits, queue_riderless_crash, update_kill
from rallymarshal.car_wars.combat.lineup import apply_reflexes
from rallymarshal.car_wars.combat.setup import CombatantSetup
from rallymarshal.car_wars.combat.state import Attacker, CombatantState
from rallymarshal.car_wars.combat.weapons import count_hand_shots, select_person
from rallymarshal.car_wars.damage.resolver import Attack, DamageType
from rallymarshal.car_wars.vehicles import Effect, VehicleKind
from rallymarshal.core.errors import ValidationError


def set_posture(fight: Fight, action: SetPosture) -> None:
    walker = _get_pedestrian(fight, action.combatant)
    person, state = _get_able_person(walker, walker.crew[0].name), walker.state
    if action.posture is state.posture:
        raise ValidationError(f"{walker.name} is already {action.posture.replace('_', ' ')}.")
    if state.posture is Posture.PRONE:
        action.check_rule(
            person.state.crawling_until >= fight.turn,
            f"{person.name} can only crawl, from tear gas.",
        )
        _spend_turns(fight, walker, person, 1)
    state.posture, state.speed = action.posture, 0
    fight.add_event(
        EventKind.CREW,
        walker,
        f"{walker.name} is now {action.posture.replace('_', ' ')}",
        "pedestrians",
    )


def reload_weapon(fight: Fight, action: Reload) -> None:
    combatant, weapon_id = fight.get_combatant(action.combatant), action.weapon
    people = [combatant.get_person(action.person)] if action.person else combatant.crew
    if not (carriers := [p for p in people if weapon_id in p.setup.hand_weapons]):
        raise ValidationError(
            f"{action.person or combatant.name} has no weapon “{weapon_id[:60]}”."
        )
    entry = fight.rules.hand_weapons[weapon_id]
    if not entry.shots:
        raise ValidationError(f"A {entry.name} needs no ammunition.")
    empty = [p for p in carriers if not count_hand_shots(fight, p, weapon_id)]
    supplied = [
        p
        for p in empty
        if p.setup.reloads.count(weapon_id) > p.state.reloads_used.get(weapon_id, 0)
    ]
    person = select_person(fight, combatant, action, supplied or empty or carriers)
    action.check_rule(not empty, f"The {entry.name} of {person.name} is not empty.")
    action.check_rule(not supplied, f"{person.name} has no spare load for the {entry.name}.")
    person.state.reloads_used[weapon_id] = person.state.reloads_used.get(weapon_id, 0) + 1
    _spend_turns(fight, combatant, person, entry.reload_turns)
    fight.add_event(
        EventKind.CREW,
        combatant,
        f"{person.name} reloads",
        "pedestrians",
        is_private=not combatant.is_pedestrian,
    )


def dismount_person(fight: Fight, action: Dismount) -> None:
    vehicle, rules = fight.get_vehicle(action.combatant), fight.rules.pedestrians
    person, state, box = vehicle.get_person(action.person), vehicle.state, get_box(fight, vehicle)
    action.check_rule(not person.is_able, f"{person.name} is in no condition to get out.")
    was_intact = vehicle.can_move and vehicle.can_fire
    setup = CombatantSetup(max(fight.combatants) + 1, person.name, vehicle.setup.side, None)
    fight.state.joined.append(setup)
    offset = box.offset - vehicle.facing * (box.width + SQUARE) / 2
    fight.state.combatants[setup.id] = CombatantState(
        position=box.position, offset=offset, direction=state.direction
    )
    walker = fight.register_combatant(setup)
    if person is vehicle.driver:
        queue_riderless_crash(fight, vehicle)
    if not person.is_conscious or person.state.crawling_until >= fight.turn:
        walker.state.posture = Posture.PRONE
    _spend_turns(fight, vehicle, person, 1)
    _transfer_person(fight, person, vehicle, walker)
    update_kill(fight, walker)
    state.was_abandoned_intact = was_intact and not any(p.is_conscious for p in vehicle.crew)
    fight.add_event(
        EventKind.CREW,
        walker,
        f"{person.name} {'jumps' if state.speed else 'gets'} out of {vehicle.name}",
        "pedestrians",
    )
    update_kill(fight, vehicle)
    resolve_pending_hazards(fight)
    speed = state.speed - rules.jump_speed_loss
    if fight.conditions.is_off_road:
        speed = get_collision_speed(
            fight.rules,
            CollisionType.SIDESWIPE_SAME,
            (max(state.speed - rules.off_road_jump_speed_loss, 0), 0),
        )
    if speed > 0:
        damage = fight.roll_dice(
            walker,
            "jump",
            get_ram_dice(fight.rules, speed),
            f"Damage to {person.name} from the jump",
        )
        land_hits(
            fight,
            [
                Hit(
                    fight.create_key(walker, "jump/damage"),
                    walker,
                    Attack(damage, DamageType.COLLISION),
                    Source("jump"),
                )
            ],
        )


def board_vehicle(fight: Fight, action: Board) -> None:
    walker, vehicle, rules = (
        _get_pedestrian(fight, action.combatant),
        fight.get_vehicle(action.vehicle),
        fight.rules.pedestrians,
    )
    person = _get_able_person(walker, walker.crew[0].name)
    if vehicle.state.speed or vehicle.state.has_exploded:
        raise ValidationError(
            f"{vehicle.name} {'is moving' if vehicle.state.speed else 'has exploded'}."
        )
    _check_adjacent(fight, action, walker, vehicle)
    seat_count = sum(len(vehicle.accessories.get(Effect(role), ())) for role in Role)
    action.check_rule(0 < seat_count <= len(vehicle.crew), f"{vehicle.name} has no free seat.")
    roles = [p.state.role for p in vehicle.crew]
    has_gunner_seat = len(vehicle.accessories.get(Effect.GUNNER, ())) > roles.count(Role.GUNNER)
    person.state.role = (
        Role.DRIVER
        if Role.DRIVER not in roles
        else Role.GUNNER
        if has_gunner_seat
        else Role.PASSENGER
    )
    _spend_turns(fight, walker, person, rules.boarding_turns[vehicle.kind])
    if person.state.role is Role.DRIVER:
        vehicle.state.parked_until = person.state.busy_until + rules.starting_turns
    _transfer_person(fight, person, walker, vehicle)
    walker.state.presence, walker.state.speed = Presence.LEFT, 0
    vehicle.state.was_abandoned_intact = False
    update_kill(fight, vehicle)
    fight.add_event(
        EventKind.CREW, vehicle, f"{person.name} gets into {vehicle.name}", "pedestrians"
    )
    if person.state.role is Role.DRIVER:
        apply_reflexes(fight, vehicle, vehicle.get_person(person.name))


def replace_driver(fight: Fight, action: StandIn) -> None:
    vehicle = fight.get_vehicle(action.combatant)
    person, state = _get_able_person(vehicle, action.person), vehicle.state
    if person.state.role is Role.DRIVER:
        if not state.substitute:
            raise ValidationError(f"{person.name} is already the driver.")
        state.substitute = ""
    elif action.takes_seat:
        if state.speed:
            raise ValidationError(f"{vehicle.name} must be at rest to change drivers.")
        for other in vehicle.crew:
            if other.state.role is Role.DRIVER:
                other.state.role = person.state.role
        person.state.role, state.substitute = Role.DRIVER, ""
        _spend_turns(fight, vehicle, person, fight.rules.pedestrians.seat_change_turns)
        state.parked_until = person.state.busy_until
        apply_reflexes(fight, vehicle, person)
        update_kill(fight, vehicle)
    else:
        action.check_rule(vehicle.driver, f"{vehicle.name} already has a driver.")
        action.check_rule(
            vehicle.kind is VehicleKind.CYCLE and not vehicle.sheet.sidecar_spaces,
            "Only a sidecar's passenger can steer a cycle.",
        )
        state.substitute = person.name
    fight.add_event(
        EventKind.CREW,
        vehicle,
        f"{person.name} takes the controls of {vehicle.name}",
        "maneuvers",
        is_private=True,
    )


def give_first_aid(fight: Fight, action: GiveFirstAid) -> None:
    combatant, rules = fight.get_combatant(action.combatant), fight.rules.pedestrians
    medic = _get_able_person(combatant, action.person)
    host = next((c for c in fight.list_present() if action.patient in c.state.crew), combatant)
    patient = host.get_person(action.patient)
    if not patient.state.dying_since:
        raise ValidationError(
            f"A paramedic has one try, on someone at exactly 0 DP. {patient.name} is not eligible."
        )
    action.check_rule(medic.setup.paramedic is None, f"{medic.name} has no Paramedic skill.")
    action.check_rule(
        fight.turn - patient.state.dying_since > rules.paramedic_turns,
        f"{patient.name} had to be treated within {rules.paramedic_turns} turns.",
    )
    _check_adjacent(fight, action, combatant, host)
    needed = rules.paramedic_roll - medic.get_skill(medic.setup.paramedic)
    roll = fight.roll_dice(
        combatant,
        f"paramedic/{patient.name}",
        TWO_D6,
        f"{medic.name} treats {patient.name}: needs {needed}",
    )
    patient.state.dying_since, patient.state.is_saved = 0, roll >= needed
    medic.state.save_count += roll >= needed
    text = (
        f"{medic.name} {'saves' if roll >= needed else 'fails to save'} {patient.name}: "
        f"needs {needed}, rolled {roll}"
    )
    fight.add_event(
        EventKind.CREW, combatant, text, "pedestrians", roll=Roll(roll, needed, roll >= needed)
    )


def surrender_combatant(fight: Fight, action: Surrender) -> None:
    combatant = fight.get_combatant(action.combatant)
    state = combatant.state
    if state.presence is Presence.SURRENDERED:
        raise ValidationError(f"{combatant.name} has already surrendered.")
    if action.to is not None:
        victor = fight.get_combatant(action.to)
        if victor.setup.side == combatant.setup.side:
            raise ValidationError(f"{combatant.name} can't surrender to its own side.")
        if state.attacker is None or state.attacker.combatant != victor.id:
            state.attacker = Attacker(victor.id)
    state.presence, state.automatic = Presence.SURRENDERED, []
    state.has_surrendered = True
    fight.add_event(EventKind.CREW, combatant, f"{combatant.name} surrenders")
    update_kill(fight, combatant)


def _spend_turns(fight: Fight, combatant: Combatant, person: Person, turn_count: int) -> None:
    """Make person busy for turn_count turns, from the first in which they have not yet acted."""
    last_used_turn = fight.turn if person.name in combatant.turn.acted else fight.turn - 1
    person.state.busy_until = max(person.state.busy_until, last_used_turn) + turn_count


def _get_pedestrian(fight: Fight, combatant_id: int) -> Combatant:
    combatant = fight.get_combatant(combatant_id)
    if not combatant.is_pedestrian:
        raise ValidationError(f"{combatant.name} is not on foot.")
    return combatant


def _get_able_person(combatant: Combatant, name: str) -> Person:
    person = combatant.get_person(name)
    if not person.is_able:
        raise ValidationError(f"{name} is in no condition to act.")
    return person


def _check_adjacent(fight: Fight, action: BaseAction, first: Combatant, second: Combatant) -> None:
    is_apart = measure_range(get_box(fight, first), get_box(fight, second)) > SQUARE
    action.check_rule(
        is_apart and not fight.conditions.is_arena, f"{first.name} is not next to {second.name}."
    )


def _transfer_person(
    fight: Fight, person: Person, source: Combatant, destination: Combatant
) -> None:
    """Move person with their wounds, body armor and the hits that are about to land on them."""
    destination.state.crew[person.name] = source.state.crew.pop(person.name)
    for name in (person.name, person.setup.armor_name):
        if name in source.state.losses:
            destination.state.losses[name] = source.state.losses.pop(name)
    for hit in fight.pending_hits:
        if hit.target is source and (source.is_pedestrian or hit.item == person.name):
            hit.target, hit.item = destination, person.name
    if source.state.substitute == person.name:
        source.state.substitute = ""
    source.index_crew(fight.people)
    destination.index_crew(fight.people)
