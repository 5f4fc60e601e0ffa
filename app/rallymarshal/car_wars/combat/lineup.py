"""The first state of a fight, the reflex rolls, the line-up, and the getaway that repeats it."""

from collections.abc import Collection, Sequence

from rallymarshal.car_wars.combat.actions import MAX_SPEED, Join
from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.control import compute_hc_loss, get_max_status
from rallymarshal.car_wars.combat.enums import CounterKind, Motion, Presence, Roadside
from rallymarshal.car_wars.combat.events import EventKind, Roll
from rallymarshal.car_wars.combat.fight import D6, Fight
from rallymarshal.car_wars.combat.formulas.driving import get_reflex_bonus, round_speed, sum_terms
from rallymarshal.car_wars.combat.geometry import get_box, get_longitudinal_gap
from rallymarshal.car_wars.combat.hits import update_kill
from rallymarshal.car_wars.combat.movement import get_section_index, roll_off
from rallymarshal.car_wars.combat.setup import CombatantSetup, Conditions, FightSetup, PersonSetup
from rallymarshal.car_wars.combat.state import CombatantState, FightState, PersonState, RoadCounter
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Term

_MAX_LANES = 100
_ROADSIDE_TEXTS = {
    Roadside.DEBRIS: "The roadside is debris",
    Roadside.WALL: "Barriers line both sides, with no way off",
}


def create_initial_state(rules: CombatRules, setup: FightSetup) -> FightState:
    """Return the checkpoint before turn 1. Raise ValidationError if setup is inconsistent."""
    if not setup.combatants:
        raise ValidationError("A fight needs at least one combatant.")
    validate_conditions(rules, setup.conditions)
    for index, entry in enumerate(setup.combatants):
        _validate_combatant(rules, entry, setup.combatants[:index])
    return FightState(
        combatants={entry.id: _create_state(rules, entry) for entry in setup.combatants},
        counters=[
            RoadCounter(f"setup/{number}", CounterKind.OBSTACLE, position, offset)
            for number, (position, offset) in enumerate(setup.obstacles, 1)
        ],
    )


def validate_conditions(rules: CombatRules, conditions: Conditions) -> None:
    known = {*rules.handling.surfaces, *rules.shooting.visibility, *rules.shooting.bad_surfaces}
    if unknown := [name for name in conditions.features if name not in known]:
        raise ValidationError(f"“{unknown[0][:60]}” is not a road or weather condition.")
    if not 1 <= conditions.lanes <= _MAX_LANES:
        raise ValidationError(f"A road has 1 to {_MAX_LANES} lanes, not {conditions.lanes}.")


def validate_tactic(rules: CombatRules, tactic: str) -> None:
    if tactic and tactic not in rules.tactics:
        raise ValidationError(
            f"There is no tactic “{tactic[:60]}”. Pick one of: {', '.join(rules.tactics)}."
        )


def start_fight(fight: Fight) -> None:
    combatants = fight.list_present()
    for combatant in combatants:
        _prepare_combatant(fight, combatant)
    if text := _ROADSIDE_TEXTS.get(fight.conditions.roadside):
        dp = fight.conditions.wall_dp
        fight.add_event(EventKind.ROAD, None, text + f" ({dp} DP)" * bool(dp))
    line = [c for c in combatants if c.setup.position is None]
    slots = [(c.setup.start_rank, c.state.reflex_roll) for c in line]
    for start_rank, reflex_roll in dict.fromkeys(slots):
        if reflex_roll is not None and slots.count((start_rank, reflex_roll)) > 1:
            roll_off(fight, reflex_roll)
    line.sort(key=lambda c: (c.setup.start_rank, -(c.state.reflex_roll or 0), c.state.tie_rank))
    _line_up(fight, line)


def join_fight(fight: Fight, action: Join) -> None:
    _validate_combatant(fight.rules, action.setup, [c.setup for c in fight.combatants.values()])
    for person in action.setup.crew if action.setup.kind is None else ():
        _check_load(fight.rules, action, person)
    rearmost = min((c.state.position for c in fight.list_present()), default=0)
    fight.state.joined.append(action.setup)
    state = fight.state.combatants[action.setup.id] = _create_state(fight.rules, action.setup)
    if action.setup.position is None:
        state.position = rearmost - _get_spacing(fight)
    combatant = fight.register_combatant(action.setup)
    combatant.phase.has_moved = fight.are_moves_finished
    fight.add_event(EventKind.ROAD, combatant, f"{combatant.name} joins the fight")
    _prepare_combatant(fight, combatant)


def apply_reflexes(fight: Fight, vehicle: Combatant, driver: Person) -> None:
    """Give vehicle the reflexes of driver, who rolls them once a fight."""
    rules = fight.rules
    if driver.state.reflex_roll is None:
        roll = fight.roll_dice(
            vehicle, "reflexes", D6, f"Reflex roll of {driver.name}, in {vehicle.name}"
        )
        terms = (
            Term(roll, "rolled"),
            Term(driver.get_skill(driver.setup.driving), "skill"),
            Term(rules.reflexes.heavy_armor_modifier * driver.setup.has_heavy_armor, "body armor"),
        )
        total = driver.state.reflex_roll = sum_terms(terms)
        text = f"{vehicle.name}: reflexes {total}, HC +{get_reflex_bonus(rules, total)}"
        fight.add_event(EventKind.REFLEXES, vehicle, text, "reflexes", terms, roll=Roll(roll))
    vehicle.state.reflex_roll = driver.state.reflex_roll
    vehicle.state.reflex_bonus = get_reflex_bonus(rules, driver.state.reflex_roll)


def find_escaping(fight: Fight) -> Combatant | None:
    """Return the front vehicle, if it leads every enemy still fighting by the getaway gap."""
    fighting = [c for c in fight.combatants.values() if c.is_fighting]
    if fight.conditions.is_arena or not fighting:
        return None
    leader = max(fighting, key=lambda c: c.state.position)
    if (
        leader.is_pedestrian
        or leader.state.direction < 0
        or not leader.state.speed
        or not leader.can_move
    ):
        return None
    box = get_box(fight, leader)
    gaps = [
        get_longitudinal_gap(box, get_box(fight, c))
        for c in fighting
        if c.setup.side != leader.setup.side
    ]
    return leader if gaps and min(gaps) >= fight.rules.road.getaway_gap else None


def restart_fight(fight: Fight) -> None:
    """Line up again those who can drive, in their present order and with their damage."""
    line = sorted(
        (c for c in fight.list_present() if c.is_fighting and c.can_move and not c.is_pedestrian),
        key=lambda c: -c.state.position,
    )
    for combatant in fight.list_present():
        state = combatant.state
        if combatant not in line:
            state.presence, state.speed = Presence.LEFT, 0
            continue
        initial = _create_state(fight.rules, combatant.setup)
        state.speed, state.offset, state.direction = initial.speed, initial.offset, 1
        clear_crash(combatant)
        state.is_reversing = state.is_curve_pending = False
        state.sustained, state.fire_points, state.painted_until, state.contact = {}, [], 0, None
        state.hc_loss, state.idle_turns = compute_hc_loss(fight, combatant), 0
        state.handling = get_max_status(fight, combatant)
    fight.state.counters, fight.state.grenades, fight.state.curves = [], [], []
    fight.state.restart_count += 1
    _line_up(fight, line)


def clear_crash(vehicle: Combatant) -> None:
    state = vehicle.state
    state.motion, state.crash, state.is_flipping = Motion.NORMAL, None, False
    state.fishtail = state.controlled_skid = state.quarter_turns = state.airborne_distance = 0
    vehicle.turn.aim_modifier, vehicle.turn.is_aim_banned = 0, False


def _check_load(rules: CombatRules, action: Join, person: PersonSetup) -> None:
    load = sum(rules.hand_weapons[weapon].load for weapon in person.hand_weapons)
    load += rules.throwing.load * len(person.grenades)
    load += rules.pedestrians.power_pack_load * person.has_power_pack
    limit = rules.pedestrians.heavy_armor_load if person.has_heavy_armor else rules.pedestrians.load
    action.check_rule(
        load > limit, f"{person.name} can carry {limit} grenade equivalents, not {load}."
    )


def _get_spacing(fight: Fight) -> float:
    return fight.rules.road.starting_gap + fight.rules.road.vehicle_length


def _line_up(fight: Fight, line: Sequence[Combatant]) -> None:
    for index, combatant in enumerate(line):
        combatant.state.position = -index * _get_spacing(fight)
    front = max((c.state.position for c in fight.list_present()), default=0)
    fight.state.last_section = (
        get_section_index(fight, front) + fight.rules.road.straight_sections - 1
    )


def _prepare_combatant(fight: Fight, combatant: Combatant) -> None:
    state = combatant.state
    update_kill(fight, combatant)
    if combatant.is_pedestrian:
        return
    if driver := combatant.driver:
        apply_reflexes(fight, combatant, driver)
    state.hc_loss = compute_hc_loss(fight, combatant)
    state.handling = get_max_status(fight, combatant)


def _create_state(rules: CombatRules, setup: CombatantSetup) -> CombatantState:
    speed = round_speed(rules, setup.speed)
    return CombatantState(
        crew={
            person.name: PersonState(person.role, dict(person.shots_fired)) for person in setup.crew
        },
        position=setup.position or 0,
        offset=setup.offset,
        direction=setup.direction,
        speed=speed,
        rest_turns=0 if speed else 1,
        posture=setup.posture,
        losses=dict(setup.losses),
        shots_fired=dict(setup.shots_fired),
        lost_wheels=list(setup.lost_wheels),
        lost_accessories=list(setup.lost_accessories),
        tactic=setup.tactic,
    )


def _validate_combatant(
    rules: CombatRules, setup: CombatantSetup, others: Collection[CombatantSetup]
) -> None:
    if setup.id < 1 or any(other.id == setup.id for other in others):
        raise ValidationError(f"{setup.name} needs a number of its own, from 1 up, not {setup.id}.")
    if not 0 <= setup.speed <= MAX_SPEED:
        raise ValidationError(f"The speed of {setup.name} must be from 0 to {MAX_SPEED} mph.")
    validate_tactic(rules, setup.tactic)
    if setup.kind is None and len(setup.crew) != 1:
        raise ValidationError(f"{setup.name} is on foot, so it must be exactly one person.")
    names = {
        *(p.name for other in others for p in other.crew),
        *(part.name for part in setup.sheet.parts),
    }
    for person in setup.crew:
        if not person.name or person.name in names:
            raise ValidationError(
                f"Each person in a fight needs a name of their own, not “{person.name}”."
            )
        names.add(person.name)
        unknown = [
            *(w for w in (*person.hand_weapons, *person.reloads) if w not in rules.hand_weapons),
            *(g for g in person.grenades if g not in rules.grenades),
        ]
        if unknown:
            raise ValidationError(
                f"{person.name} carries “{unknown[0][:60]}”, which is not in the tables."
            )
