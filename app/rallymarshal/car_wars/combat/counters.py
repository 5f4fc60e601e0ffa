"""Counters on the road: placing them, passing over them, and their expiry."""

import math

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.control import apply_hazard, resolve_pending_hazards
from rallymarshal.car_wars.combat.decisions import Choice, Topic
from rallymarshal.car_wars.combat.enums import CounterKind, HazardType, Posture
from rallymarshal.car_wars.combat.events import EventKind, Roll
from rallymarshal.car_wars.combat.fight import D6, TWO_D6, Fight, Hit, PendingHazard, Source
from rallymarshal.car_wars.combat.formulas.driving import SQUARE
from rallymarshal.car_wars.combat.geometry import (
    Box,
    get_box,
    get_counter_box,
    get_lateral_gap,
    is_lit,
    is_overlapping,
)
from rallymarshal.car_wars.combat.hits import damage_tires, land_hit, land_hits, roll_attack
from rallymarshal.car_wars.combat.state import Attacker, RoadCounter
from rallymarshal.car_wars.combat.table_rows import parse_dice
from rallymarshal.car_wars.damage.resolver import Attack
from rallymarshal.car_wars.vehicles import Effect, Location, WeaponStats
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_tables import find_range_row

_TRIGGERED = (CounterKind.SPIKES, CounterKind.MINES)
_HARMLESS_TO_VEHICLES = (CounterKind.SMOKE, CounterKind.TEAR_GAS)
_HARMFUL_ON_FOOT = (
    CounterKind.SPIKES,
    CounterKind.OIL,
    CounterKind.FLAMING_OIL,
    CounterKind.FLAME_CLOUD,
)


def place_counter(
    fight: Fight,
    kind: CounterKind,
    box: Box,
    owner: Combatant | None,
    attacker: Attacker | None = None,
    stats: WeaponStats | None = None,
) -> None:
    rules = fight.rules.counters
    turns = {
        CounterKind.SMOKE: rules.smoke_turns,
        CounterKind.TEAR_GAS: rules.smoke_turns,
        CounterKind.PAINT: rules.paint_turns,
        CounterKind.FLAME_CLOUD: rules.paint_turns,
        CounterKind.FLAMING_OIL: rules.flaming_oil_turns,
    }.get(kind)
    counter_id = f"{fight.turn}/{fight.create_key(owner, kind)}"
    last_turn = None if turns is None else fight.turn + turns
    stats = stats if stats and stats.damage else None
    fight.state.counters.append(
        RoadCounter(
            counter_id,
            kind,
            box.position,
            box.offset,
            fight.state.clock,
            last_turn,
            attacker,
            stats,
        )
    )


def get_counter(fight: Fight, counter_id: str) -> RoadCounter:
    for counter in fight.state.counters:
        if counter.id == counter_id:
            return counter
    raise ValidationError(f"There is no counter “{counter_id[:60]}” on the road.")


def get_adjacent_box(fight: Fight, vehicle: Combatant, face: Location | None) -> Box:
    """Return where a counter dropped from face lies."""
    box, size = get_box(fight, vehicle), fight.rules.counters
    if face in (Location.LEFT, Location.RIGHT):
        side = vehicle.facing * (1 if face is Location.RIGHT else -1)
        return Box(box.position, box.offset + side * (box.width + size.width) / 2)
    end = vehicle.facing * (1 if face is Location.FRONT else -1)
    return Box(box.position + end * (box.length + size.length) / 2, box.offset)


def drop_litter(fight: Fight, vehicle: Combatant) -> None:
    """Drop the debris or obstacle for the damage that vehicle took in this phase."""
    hazards, phase = fight.rules.hazards, vehicle.phase
    if not vehicle.is_pedestrian and (
        phase.has_shed_obstacle or phase.damage >= hazards.debris_damage
    ):
        is_obstacle = phase.has_shed_obstacle or phase.damage >= hazards.obstacle_damage
        kind = CounterKind.OBSTACLE if is_obstacle else CounterKind.DEBRIS
        place_counter(fight, kind, get_adjacent_box(fight, vehicle, Location.BACK), vehicle)
        fight.add_event(
            EventKind.COUNTER,
            vehicle,
            f"{vehicle.name} drops {'an ' * is_obstacle}{kind}",
            "hazards",
        )
    phase.damage, phase.has_shed_obstacle = 0, False


def pass_counters(fight: Fight, combatant: Combatant) -> None:
    """Ask about each counter that the leading edge of combatant reached in this phase's move."""
    box, direction = get_box(fight, combatant), combatant.state.direction
    reach = (box.length + fight.rules.counters.length) / 2

    def get_depth(counter: RoadCounter) -> float:
        return (box.position - counter.position) * direction + reach

    passed = [c for c in fight.state.counters if 0 < get_depth(c) <= abs(combatant.phase.travel)]
    for counter in sorted(passed, key=get_depth, reverse=True):
        gap = get_lateral_gap(box, get_counter_box(fight, counter))
        is_relevant = (
            counter.kind in _HARMFUL_ON_FOOT
            if combatant.is_pedestrian
            else counter.kind not in _HARMLESS_TO_VEHICLES
        )
        if not is_relevant:
            continue
        has_adjacent = counter.kind in _TRIGGERED and not combatant.is_pedestrian
        choices = (Choice.CROSSED, *[Choice.ADJACENT] * has_adjacent, Choice.MISSED)
        proposal = (
            Choice.CROSSED
            if gap < 0
            else Choice.ADJACENT
            if has_adjacent and gap < SQUARE
            else Choice.MISSED
        )
        prompt = f"Did {combatant.name} cross the {counter.kind}?"
        is_distant = gap >= fight.rules.road.lane_width
        choice = fight.request_decision(
            combatant, Topic.COUNTER, counter.id, prompt, choices, proposal, is_optional=is_distant
        )
        if choice is not Choice.MISSED:
            cross_counter(fight, combatant, counter, choice is Choice.ADJACENT)


def cross_counter(
    fight: Fight, combatant: Combatant, counter: RoadCounter, is_adjacent: bool = False
) -> None:
    kind, rules = counter.kind, fight.rules.counters
    if combatant.is_pedestrian:
        _cross_on_foot(fight, combatant, counter)
    elif kind in _TRIGGERED:
        limit = rules.adjacent_roll if is_adjacent else rules.crossed_roll
        roll = fight.roll_dice(
            combatant,
            f"{counter.id}/trigger",
            D6,
            f"Do the {kind} strike {combatant.name}? On {limit} or less",
        )
        text = (
            f"{combatant.name} {'hits' if roll <= limit else 'clears'} the {kind}: "
            f"rolled {roll}, strikes on {limit} or less"
        )
        fight.add_event(
            EventKind.COUNTER, combatant, text, "counters", roll=Roll(roll, limit + 1, roll > limit)
        )
        if roll <= limit and kind is CounterKind.MINES:
            fight.state.counters.remove(counter)
            strike_from_below(fight, combatant, counter)
        elif roll <= limit:
            dice = (counter.stats and counter.stats.damage) or parse_dice(rules.spike_damage)
            damage_tires(fight, combatant, dice, Source(kind, counter.attacker), halves_solid=True)
    elif kind in (CounterKind.DEBRIS, CounterKind.OBSTACLE):
        meet_debris(fight, combatant, HazardType(kind))
    elif kind is CounterKind.PAINT:
        paint_windows(fight, combatant)
    elif kind is CounterKind.FLAME_CLOUD:
        strike_from_below(fight, combatant, counter)
    elif kind in (CounterKind.OIL, CounterKind.FLAMING_OIL):
        combatant.phase.is_on_oil = True
        fight.add_event(EventKind.COUNTER, combatant, f"{combatant.name} is on {kind}", "counters")
        if is_lit(fight, counter):
            fight.pending_hazards.append(
                PendingHazard(combatant, rules.flaming_oil_difficulty, kind)
            )
            strike_from_below(fight, combatant, counter)
    resolve_pending_hazards(fight)


def paint_windows(fight: Fight, vehicle: Combatant) -> None:
    if not vehicle.has_accessory(Effect.NO_PAINT_WINDSHIELD):
        vehicle.state.painted_until = fight.turn + fight.rules.counters.painted_turns
    fight.add_event(EventKind.COUNTER, vehicle, f"{vehicle.name} touches the paint", "counters")


def strike_from_below(fight: Fight, vehicle: Combatant, counter: RoadCounter) -> None:
    """Apply the damage of mines or flames to the underbody and the tires."""
    stats = counter.stats
    if stats is None or stats.damage is None:
        text = f"Enter the damage of the {counter.kind} to {vehicle.name}"
        fight.add_event(EventKind.COUNTER, vehicle, text, is_private=True)
        return
    is_mine = counter.kind is CounterKind.MINES
    key = fight.create_key(vehicle, f"{counter.id}/underbody")
    attack = roll_attack(
        fight,
        vehicle,
        Location.UNDERBODY,
        key,
        stats.damage,
        stats,
        f"Damage of the {counter.kind} to {vehicle.name}",
    )
    source = Source(counter.kind, counter.attacker, stats)
    land_hit(fight, Hit(key, vehicle, attack, source, Location.UNDERBODY))
    damage = attack.amount
    if stats.tire_damage:
        damage += damage_tires(
            fight, vehicle, stats.tire_damage, source if is_mine else source._replace(stats=None)
        )
    if is_mine and damage:
        vehicle.phase.damage += damage - attack.amount
        difficulty = find_range_row(fight.rules.hazards.hits, damage).difficulty
        fight.pending_hazards.insert(0, PendingHazard(vehicle, difficulty, counter.kind))


def get_road_hazard_difficulty(fight: Fight, vehicle: Combatant, base: int) -> int:
    return max(
        base + fight.rules.hazards.shocks_modifier * vehicle.has_accessory(Effect.HD_SHOCKS), 0
    )


def meet_debris(
    fight: Fight, vehicle: Combatant, kind: HazardType, difficulty: int | None = None
) -> None:
    """Apply an obstacle, or debris unless vehicle has met some in this phase."""
    hazards = fight.rules.hazards
    if kind is HazardType.DEBRIS:
        if vehicle.phase.has_met_debris:
            return
        vehicle.phase.has_met_debris = True
    if difficulty is None:
        difficulty = get_road_hazard_difficulty(
            fight, vehicle, hazards.debris if kind is HazardType.DEBRIS else hazards.obstacle
        )
    apply_hazard(fight, vehicle, difficulty, kind)
    damage_tires(fight, vehicle, parse_dice(hazards.debris_tire_damage), Source(kind))
    resolve_pending_hazards(fight)


def update_counters(fight: Fight) -> None:
    """At the end of a turn: burn whoever stands in flaming oil, and remove what has expired."""
    state, present = fight.state, fight.list_present()
    for counter in [c for c in state.counters if is_lit(fight, c)]:
        for combatant in present:
            if combatant.turn.has_moved or not is_overlapping(
                get_box(fight, combatant), get_counter_box(fight, counter)
            ):
                continue
            if combatant.is_pedestrian:
                _cross_on_foot(fight, combatant, counter, is_moving=False)
            else:
                cross_counter(fight, combatant, counter)
    for counter in state.counters:
        if counter.kind is CounterKind.FLAMING_OIL and counter.last_turn == fight.turn:
            counter.kind, counter.stats = CounterKind.SMOKE, None
            counter.last_turn = fight.turn + fight.rules.counters.smoke_turns
    limit = math.inf if fight.conditions.is_arena else fight.rules.road.counter_range
    state.counters = [
        counter
        for counter in state.counters
        if (counter.last_turn is None or counter.last_turn > fight.turn)
        and any(
            (c.state.speed or c.can_move)
            and (c.state.position - counter.position) * c.state.direction < limit
            for c in present
        )
    ]


def _cross_on_foot(
    fight: Fight, walker: Combatant, counter: RoadCounter, *, is_moving: bool = True
) -> None:
    rules, kind, damage = fight.rules.pedestrians, counter.kind, 0
    if kind is CounterKind.SPIKES:
        if (
            fight.roll_dice(
                walker, f"{counter.id}/trigger", TWO_D6, f"Does {walker.name} step on a spike?"
            )
            <= rules.spike_roll
        ):
            damage = fight.roll_dice(
                walker,
                f"{counter.id}/damage",
                parse_dice(rules.spike_damage),
                f"Spike damage to {walker.name}",
            )
    elif kind is CounterKind.FLAME_CLOUD or is_lit(fight, counter):
        damage = rules.flaming_oil_damage
    if (
        is_moving
        and kind in (CounterKind.OIL, CounterKind.FLAMING_OIL)
        and walker.state.posture is not Posture.PRONE
    ):
        for needed in rules.oil_rolls:
            roll = fight.roll_dice(
                walker,
                f"{counter.id}/footing {needed}",
                TWO_D6,
                f"Does {walker.name} stay upright on the oil? Needs {needed}",
            )
            if roll < needed:
                walker.state.posture, walker.state.speed = Posture.PRONE, 0
                fight.add_event(
                    EventKind.COUNTER,
                    walker,
                    f"{walker.name} falls on the oil",
                    "pedestrians",
                    roll=Roll(roll, needed, False),
                )
                break
    if damage:
        attack = Attack(damage, is_flame=kind is not CounterKind.SPIKES)
        land_hits(
            fight,
            [
                Hit(
                    fight.create_key(walker, counter.id),
                    walker,
                    attack,
                    Source(kind, counter.attacker),
                )
            ],
        )
