"""The sequence of a turn: its start, the end of each phase, its end, and the end of the fight."""

from rallymarshal.car_wars.combat.actions import EndFight, Getaway
from rallymarshal.car_wars.combat.burning import resolve_fire
from rallymarshal.car_wars.combat.combatant import Combatant, PhaseData, TurnData
from rallymarshal.car_wars.combat.control import (
    compute_hc_loss,
    get_handling_class,
    get_max_status,
    resolve_pending_hazards,
)
from rallymarshal.car_wars.combat.counters import drop_litter, update_counters
from rallymarshal.car_wars.combat.crash_moves import settle_at_rest, slow_down
from rallymarshal.car_wars.combat.driving import get_reverse_limit, get_running_speed
from rallymarshal.car_wars.combat.enums import Motion, Outcome
from rallymarshal.car_wars.combat.events import EventKind
from rallymarshal.car_wars.combat.fight import TURN_END, TURN_START, TWO_D6, Fight, Source
from rallymarshal.car_wars.combat.formulas.driving import get_off_road_roll_count, recover_status
from rallymarshal.car_wars.combat.grenade_effects import apply_tear_gas
from rallymarshal.car_wars.combat.grenades import explode_timed_grenades, land_grenades
from rallymarshal.car_wars.combat.hits import (
    apply_report,
    create_resolver,
    has_tire_effect,
    is_solid_tire,
    land_hits,
)
from rallymarshal.car_wars.combat.lineup import find_escaping, restart_fight, start_fight
from rallymarshal.car_wars.combat.movement import break_ties, get_section_index
from rallymarshal.car_wars.combat.pursuit import update_idle_turns
from rallymarshal.car_wars.combat.road import finish_moves
from rallymarshal.car_wars.combat.shooting import fire_automatic
from rallymarshal.car_wars.combat.state import PHASE_COUNT
from rallymarshal.car_wars.vehicles import (
    Effect,
    Location,
    VehicleKind,
    get_armor_part_name,
    get_metal_part_name,
    get_tire_part_name,
    has_known_weapons,
)
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Term


def begin_turn(fight: Fight) -> None:
    """Run the start of the turn, up to phase 1. Call it once before the turn's first action."""
    state = fight.state
    if state.outcome:
        raise ValidationError("The fight is over.")
    fight.turn, fight.step, fight.is_turn_open = state.turn, TURN_START, True
    fight.events, fight.key_counts = [], {}
    for combatant in fight.combatants.values():
        combatant.turn = TurnData(combatant.state.speed)
    if state.last_section is None:
        start_fight(fight)
    for vehicle in _list_vehicles(fight):
        vehicle.state.hc_loss = compute_hc_loss(fight, vehicle)
        vehicle.state.handling = min(vehicle.state.handling, get_max_status(fight, vehicle))
        if fight.conditions.is_off_road:
            _apply_off_road_wear(fight, vehicle)
    _begin_phase(fight)


def advance_phase(fight: Fight) -> None:
    finish_moves(fight)
    for vehicle in _list_vehicles(fight):
        fire_automatic(fight, vehicle, is_turn_end=False)
    if fight.state.grenades:
        land_grenades(fight)
    _land_pending_hits(fight)
    if fight.state.phase < PHASE_COUNT:
        fight.state.phase += 1
        _begin_phase(fight)
    else:
        _end_turn(fight)


def propose_outcome(fight: Fight) -> Outcome | None:
    """Return why the fight could end now, or None. `lineup.find_escaping` offers the getaway."""
    if len({c.setup.side for c in fight.combatants.values() if c.is_fighting}) < 2:
        return Outcome.ONE_SIDE_LEFT
    return Outcome.TURN_LIMIT if fight.state.turn > fight.rules.road.max_turns else None


def end_fight(fight: Fight, action: EndFight) -> None:
    _land_pending_hits(fight)
    outcome = action.outcome or propose_outcome(fight) or Outcome.STOPPED
    fight.add_event(EventKind.END, None, f"The fight ends: {outcome}")
    fight.state.outcome = outcome
    _close_turn(fight)


def resolve_getaway(fight: Fight, action: Getaway) -> None:
    leader, fighting = find_escaping(fight), [c for c in _list_vehicles(fight) if c.is_fighting]
    if not fighting:
        raise ValidationError("No vehicle is left to get away.")
    action.check_rule(leader is None, f'No vehicle leads by {fight.rules.road.getaway_gap:g}".')
    leader = leader or max(fighting, key=lambda c: c.state.position)
    _land_pending_hits(fight)
    getaways = fight.state.getaways
    is_armed = bool(leader.list_working_weapons()) or not has_known_weapons(leader.sheet)
    getaways[leader.id] = getaways.get(leader.id, False) or is_armed
    if action.is_yield:
        fight.add_event(
            EventKind.END, leader, f"{leader.name} gets away, and the pursuit yields", "road"
        )
        fight.state.outcome, fight.state.escaped = Outcome.GETAWAY, leader.id
    else:
        fight.add_event(
            EventKind.ROAD, leader, f"{leader.name} gets away, and is caught again later", "road"
        )
        restart_fight(fight)
    _close_turn(fight)


def _list_vehicles(fight: Fight) -> list[Combatant]:
    return [c for c in fight.list_present() if not c.is_pedestrian]


def _begin_phase(fight: Fight) -> None:
    fight.step, fight.are_moves_finished = fight.state.phase, False
    for combatant in fight.combatants.values():
        combatant.phase = PhaseData()
    break_ties(fight)


def _close_turn(fight: Fight) -> None:
    fight.is_turn_open = False
    fight.state.turn, fight.state.phase = fight.turn + 1, 1


def _land_pending_hits(fight: Fight) -> None:
    if fight.pending_hits:
        hits, fight.pending_hits = fight.pending_hits, []
        land_hits(fight, hits)
    for combatant in fight.combatants.values():
        if combatant.phase.damage or combatant.phase.has_shed_obstacle:
            drop_litter(fight, combatant)


def _end_turn(fight: Fight) -> None:
    state, vehicles = fight.state, _list_vehicles(fight)
    fight.step = TURN_END
    for vehicle in vehicles:
        fire_automatic(fight, vehicle, is_turn_end=True)
    _land_pending_hits(fight)
    explode_timed_grenades(fight)
    _land_pending_hits(fight)
    apply_tear_gas(fight)
    update_counters(fight)
    for vehicle in vehicles:
        resolve_fire(fight, vehicle)
    for vehicle in vehicles:
        _apply_forced_slowing(fight, vehicle)
        _recover_handling(fight, vehicle)
    present = fight.list_present()
    for combatant in present:
        _advance_timers(fight, combatant)
        update_idle_turns(fight, combatant)
    if state.curves:
        rearmost = min(
            (c.state.position for c in present if c.state.speed or c.can_move), default=0
        )
        state.curves = [
            index for index in state.curves if index >= get_section_index(fight, rearmost)
        ]
    _close_turn(fight)


def _apply_off_road_wear(fight: Fight, vehicle: Combatant) -> None:
    rules = fight.rules.off_road
    has_underbody = vehicle.kind is VehicleKind.CAR and not vehicle.sheet.has_off_road_suspension
    exposed = [
        w
        for w in vehicle.wheels
        if not is_solid_tire(vehicle, w) and not has_tire_effect(vehicle, w, Effect.OFF_ROAD)
    ]
    roll_count = get_off_road_roll_count(fight.rules, vehicle.state.speed)
    for index in range(roll_count if has_underbody or exposed else 0):
        prompt = f"Off-road wear of {vehicle.name}, roll {index + 1} of {roll_count}"
        roll = fight.roll_dice(vehicle, "off-road wear", TWO_D6, prompt, is_private=True)
        resolver = create_resolver(fight, vehicle, "")
        if roll <= rules.underbody_roll:
            metal = vehicle.get_remaining_dp(get_metal_part_name(Location.UNDERBODY)) or 0
            damage = max(rules.damage - metal, 0) * has_underbody
            resolver.hit_item(get_armor_part_name(Location.UNDERBODY), damage)
        elif roll <= rules.tire_roll and exposed:
            key = fight.create_key(vehicle, "off-road wear/tire")
            wheel = vehicle.wheels[
                fight.private_roller.choose_index(
                    key, vehicle.wheels, f"Which tire of {vehicle.name}?"
                )
            ]
            resolver.hit_item(get_tire_part_name(wheel), rules.damage * (wheel in exposed))
        source = Source("off-road wear")
        for name, loss in resolver.report.losses.items():
            text = f"{vehicle.name} takes {loss} on the {name} ({source.label})"
            fight.add_event(EventKind.HIT, vehicle, text, "off_road", amount=loss, is_private=True)
        apply_report(fight, vehicle, resolver.report, source)
    resolve_pending_hazards(fight)


def _apply_forced_slowing(fight: Fight, vehicle: Combatant) -> None:
    rules, state = fight.rules, vehicle.state
    if state.motion is Motion.ROLLING:
        slow_down(fight, vehicle, rules.rollover.slows_by, "rolling")
    elif state.motion is Motion.SPINNING:
        slow_down(fight, vehicle, rules.crashes.spin_loss_step, "spinning")
    elif vehicle.is_disabled or state.is_wrecked:
        slow_down(fight, vehicle, rules.movement.disabled_loss, "undrivable")
    elif (
        not vehicle.has_power
        or vehicle.driver is None
        or vehicle.is_steered_from_sidecar
        or (state.is_reversing and state.speed > get_reverse_limit(fight, vehicle))
    ):
        slow_down(fight, vehicle, rules.movement.coasting_loss, "coasting")
    if not state.speed:
        settle_at_rest(fight, vehicle)


def _recover_handling(fight: Fight, vehicle: Combatant) -> None:
    state, hc, before = vehicle.state, get_handling_class(fight, vehicle), vehicle.state.handling
    state.handling = recover_status(
        fight.rules, before, hc, vehicle.driving_skill, vehicle.reflex_bonus
    )
    if state.handling != before and not state.is_wrecked and not vehicle.is_disabled:
        terms = Term(before, "before"), Term(state.handling - before, f"regained, with HC {hc}")
        fight.add_event(
            EventKind.RECOVERY,
            vehicle,
            f"{vehicle.name}: handling {before} to {state.handling}",
            "handling",
            terms,
        )


def _advance_timers(fight: Fight, combatant: Combatant) -> None:
    state = combatant.state
    state.rest_turns = 0 if combatant.turn.has_moved or state.speed else state.rest_turns + 1
    state.sustained = {
        name: fire for name, fire in state.sustained.items() if fire.last_turn == fight.turn
    }
    if not combatant.is_pedestrian:
        return
    running_speed = get_running_speed(fight, combatant)
    if state.speed > running_speed:
        state.sprint_turns += 1
        if state.sprint_turns >= fight.rules.pedestrians.sprint_turns:
            slow_down(fight, combatant, state.speed - running_speed, "end of the sprint")
    elif 2 * state.rest_turns >= state.sprint_turns:
        state.sprint_turns = 0
