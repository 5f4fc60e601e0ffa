"""One combatant's move in a phase, and the order of the moves."""

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.control import apply_hazard, resolve_pending_hazards
from rallymarshal.car_wars.combat.counters import meet_debris, pass_counters
from rallymarshal.car_wars.combat.crash_moves import open_move, settle_at_rest
from rallymarshal.car_wars.combat.enums import HazardType, Motion
from rallymarshal.car_wars.combat.events import EventKind, Roll
from rallymarshal.car_wars.combat.fight import D6, Fight, Source
from rallymarshal.car_wars.combat.geometry import get_move_distance
from rallymarshal.car_wars.combat.hits import damage_tires, is_solid_tire
from rallymarshal.core.dice import Dice


def list_move_order(fight: Fight) -> list[Combatant]:
    """Return those on the road: fastest first, then pedestrians, then by reflexes."""
    return sorted(
        fight.list_present(),
        key=lambda c: (
            -c.state.speed,
            not c.is_pedestrian,
            -(c.state.reflex_roll or 0),
            not c.state.tie_rank,
            c.state.tie_rank,
            c.id,
        ),
    )


def roll_off(fight: Fight, reflex_roll: int | None) -> None:
    """Rank the vehicles with this reflex roll that have no rank yet."""
    group = [
        c
        for c in fight.list_present()
        if not c.is_pedestrian and c.state.reflex_roll == reflex_roll
    ]
    unranked = [c for c in group if not c.state.tie_rank]
    rank = max(c.state.tie_rank for c in group)
    while unranked:
        rank += 1
        names = [c.name for c in unranked]
        # The product makes the rolls of an automatic combatant, so that the referee isn't asked.
        owner = unranked[0] if all(c.state.tactic for c in unranked) else None
        index = fight.choose_index(
            owner, f"roll-off/{reflex_roll}/{rank}", names, "Equal reflexes: who has the edge?"
        )
        unranked.pop(index).state.tie_rank = rank


def break_ties(fight: Fight) -> None:
    """Roll off between moving vehicles of equal speed and reflexes, once a fight."""
    seen = set()
    for combatant in fight.combatants.values():
        state = combatant.state
        if (
            state.speed
            and not state.tie_rank
            and not combatant.is_pedestrian
            and combatant.is_fighting
        ):
            if (state.speed, state.reflex_roll) in seen:
                roll_off(fight, state.reflex_roll)
            seen.add((state.speed, state.reflex_roll))


def get_section_index(fight: Fight, position: float) -> int:
    return int(position // fight.rules.road.section_step)


def make_move(fight: Fight, combatant: Combatant) -> None:
    """Make this phase's move, unless it has been made."""
    state, phase = combatant.state, combatant.phase
    if phase.has_moved:
        return
    distance, start = get_move_distance(fight, combatant), state.position
    phase.has_moved = True
    if not distance:
        return
    combatant.turn.has_moved = True
    if state.crash or state.fishtail or state.controlled_skid or state.motion is not Motion.NORMAL:
        open_move(fight, combatant, distance)
    state.position += distance * state.direction
    phase.travel = state.position - start
    if state.airborne_distance:
        state.airborne_distance = max(state.airborne_distance - distance, 0)
        if not state.airborne_distance:
            land_jump(fight, combatant)
    elif not fight.conditions.is_arena:
        if fight.state.counters:
            pass_counters(fight, combatant)
        if not combatant.is_pedestrian:
            _enter_sections(fight, combatant, start)
    resolve_pending_hazards(fight)
    if not state.speed:
        settle_at_rest(fight, combatant)


def land_jump(fight: Fight, vehicle: Combatant) -> None:
    hazards = fight.rules.hazards
    difficulty, vehicle.state.landing_difficulty = vehicle.state.landing_difficulty, 0
    apply_hazard(fight, vehicle, difficulty, "landing")
    wheels = [
        w for w in vehicle.wheels if w not in vehicle.flat_wheels and not is_solid_tire(vehicle, w)
    ]
    if wheels:
        prompt = f"Landing of {vehicle.name}, 1d6 for each tire: {', '.join(wheels)}"
        faces = fight.private_roller.roll_faces(
            fight.create_key(vehicle, "landing/tires"), Dice(len(wheels)), prompt
        )
        damaged = [
            w for w, face in zip(wheels, faces, strict=True) if face <= hazards.jump_tire_roll
        ]
        damage_tires(
            fight, vehicle, Dice(0, 6, hazards.jump_tire_damage), Source("landing"), damaged
        )
    resolve_pending_hazards(fight)


def _enter_sections(fight: Fight, vehicle: Combatant, start: float) -> None:
    state, road, conditions = fight.state, fight.rules.road, fight.conditions
    first, last = get_section_index(fight, start), get_section_index(fight, vehicle.state.position)
    step = 1 if last > first else -1
    for index in range(first + step, last + step, step):
        # The section after the leader's is laid too, so that drivers can brake for a curve.
        while (
            conditions.has_curves and state.last_section is not None and state.last_section <= index
        ):
            section = state.last_section + 1
            roll = fight.roll_dice(
                None,
                f"section {section}",
                D6,
                f"Next road section: a curve on {road.curve_roll} or more",
            )
            state.last_section = section
            if roll >= road.curve_roll:
                state.curves.append(section)
                fight.add_event(
                    EventKind.ROAD,
                    None,
                    f'A curve begins at {section * road.section_step}"',
                    "road",
                    roll=Roll(roll),
                )
        vehicle.state.is_curve_pending = index in state.curves
        if conditions.has_debris and vehicle.state.motion is not Motion.ROLLING:
            prompt = f"Does {vehicle.name} meet debris? On {road.debris_roll} or less"
            if fight.roll_dice(vehicle, f"section {index}/debris", D6, prompt) <= road.debris_roll:
                meet_debris(fight, vehicle, HazardType.DEBRIS)
