"""What an exploding grenade does: damage, concussion, smoke and tear gas."""

from rallymarshal.car_wars.combat.blasts import is_exposed, list_within, roll_blast_hit
from rallymarshal.car_wars.combat.combatant import SIDES, Combatant, Person
from rallymarshal.car_wars.combat.control import resolve_pending_hazards
from rallymarshal.car_wars.combat.counters import paint_windows, place_counter
from rallymarshal.car_wars.combat.decisions import Topic
from rallymarshal.car_wars.combat.enums import CounterKind, GrenadeEffect, Posture
from rallymarshal.car_wars.combat.events import EventKind
from rallymarshal.car_wars.combat.fight import D6, Fight, Source
from rallymarshal.car_wars.combat.formulas.shooting import create_fire_points
from rallymarshal.car_wars.combat.geometry import Box, get_box, get_counter_box, is_overlapping
from rallymarshal.car_wars.combat.hits import queue_riderless_crash
from rallymarshal.car_wars.combat.state import PHASE_COUNT, Attacker
from rallymarshal.car_wars.combat.table_rows import StunRow, parse_dice
from rallymarshal.car_wars.vehicles import WeaponStats
from rallymarshal.core.rule_tables import find_range_row


def apply_tear_gas(fight: Fight) -> None:
    """Roll for each unmasked person in the open who ends the turn in tear gas."""
    clouds = [
        get_counter_box(fight, c) for c in fight.state.counters if c.kind is CounterKind.TEAR_GAS
    ]
    for combatant in fight.list_present() if clouds else ():
        if _is_open_to_air(combatant) and any(
            is_overlapping(cloud, get_box(fight, combatant)) for cloud in clouds
        ):
            _gas_crew(fight, combatant)


def _is_open_to_air(combatant: Combatant) -> bool:
    return (
        combatant.is_pedestrian or is_exposed(combatant) or any(map(combatant.is_breached, SIDES))
    )


def explode_grenade(
    fight: Fight,
    type_id: str,
    centre: Box,
    attacker: Attacker,
    key: str,
    host: Combatant | None = None,
) -> None:
    """Apply the effects, and add the hits to the pending ones. host is the vehicle around it."""
    rules, entry = fight.rules, fight.rules.grenades[type_id]
    owner = attacker.person or fight.combatants[attacker.combatant].name
    dice, label = parse_dice(entry.damage), entry.name.lower()
    stats = WeaponStats(
        damage=dice,
        tire_damage=dice,
        fire_modifier=entry.fire_modifier,
        fire_turns=entry.fire_turns,
    )
    source = Source(label, attacker, stats)
    fight.add_event(EventKind.GRENADE, None, f"The {label} of {owner} goes off", "grenades")
    present = [host] if host else fight.list_present()
    exposed = [
        c for c in present if host or is_exposed(c) or (c.is_pedestrian and not entry.spares_cover)
    ]
    # The vehicle takes the fire points once, not again for each occupant.
    person_source = source._replace(stats=WeaponStats(damage=dice))
    if host and entry.fire_modifier and entry.vehicle_radius:
        host.state.fire_points.append(create_fire_points(stats, fight.turn))
    for combatant in list_within(fight, centre, entry.radius, exposed, f"{key}/people", label):
        fight.pending_hits += [
            roll_blast_hit(fight, combatant, centre, dice, person_source, key, p.name)
            for p in combatant.crew
            if not p.is_dead
        ]
    is_halved = entry.effect is GrenadeEffect.EXPLOSIVE and rules.switches.half_grenade_damage
    for vehicle in list_within(
        fight,
        centre,
        entry.vehicle_radius,
        [c for c in present if not c.is_pedestrian],
        f"{key}/vehicles",
        label,
    ):
        if dice.maximum > 0 and not host:
            percent = entry.vehicle_percent // 2 if is_halved else entry.vehicle_percent
            fight.pending_hits.append(
                roll_blast_hit(fight, vehicle, centre, dice, source, key, percent=percent)
            )
        if (
            entry.effect is GrenadeEffect.FOAM
            and vehicle.state.is_burning
            and fight.roll_dice(
                vehicle, f"{key}/foam", D6, f"Does the foam put out {vehicle.name}?"
            )
            <= rules.throwing.foam_roll
        ):
            vehicle.state.is_burning = False
            fight.add_event(
                EventKind.FIRE, vehicle, f"The fire on {vehicle.name} is out", "grenades"
            )
    if entry.effect is GrenadeEffect.CONCUSSION:
        for combatant in list_within(
            fight, centre, rules.throwing.concussion_radius, present, f"{key}/stun", label
        ):
            if host or _is_open_to_air(combatant):
                modifier = 0 if host else _get_concussion_modifier(fight, combatant, key)
                _stun_crew(fight, combatant, key, modifier)
    elif entry.effect is GrenadeEffect.FLASH and "night" in fight.conditions.features:
        for combatant in list_within(
            fight, centre, rules.throwing.flash_radius, present, f"{key}/flash", label
        ):
            for person in combatant.crew:
                person.state.blinded_until = fight.turn + 1
            fight.add_event(
                EventKind.EFFECT, combatant, f"{combatant.name} is blinded for a turn", "throwing"
            )
    if entry.counter:
        place_counter(
            fight,
            entry.counter,
            centre,
            None,
            attacker,
            stats if entry.counter is CounterKind.FLAMING_OIL else None,
        )
    if entry.counter is CounterKind.PAINT:
        cloud = get_counter_box(fight, fight.state.counters[-1])
        for combatant in present:
            if not combatant.is_pedestrian and is_overlapping(cloud, get_box(fight, combatant)):
                paint_windows(fight, combatant)
    if host and entry.counter is CounterKind.TEAR_GAS:
        _gas_crew(fight, host)


def _get_concussion_modifier(fight: Fight, combatant: Combatant, key: str) -> int:
    """A wall is proposed for a pedestrian in cover. The referee may correct that for anyone."""
    throwing, is_sheltered = fight.rules.throwing, not is_exposed(combatant)
    prompt = f"Is {combatant.name} behind a wall?"
    proposal = is_sheltered and combatant.is_pedestrian
    if fight.request_confirmation(combatant, Topic.BLAST, f"{key}/wall", prompt, proposal):
        return throwing.concussion_wall_modifier
    return throwing.concussion_breach_modifier * (is_sheltered and not combatant.is_pedestrian)


def _stun_crew(fight: Fight, combatant: Combatant, key: str, modifier: int) -> None:
    for person in [p for p in combatant.crew if p.is_conscious]:
        roll = fight.roll_dice(
            combatant,
            f"{key}/stun/{person.name}",
            D6,
            f"Concussion of {person.name}",
            is_private=not combatant.is_pedestrian,
        )
        row = find_range_row(fight.rules.throwing.concussion, roll + modifier)
        if row.turns:
            fight.add_event(
                EventKind.CASUALTY,
                combatant,
                f"{person.name} is stunned for {row.turns} turns",
                "throwing",
                is_private=not combatant.is_pedestrian,
            )
            _stun_person(fight, combatant, person, row)


def _stun_person(fight: Fight, combatant: Combatant, person: Person, row: StunRow) -> None:
    state, was_driving = person.state, person is combatant.driver
    state.stunned_until = max(state.stunned_until, fight.state.clock + row.turns * PHASE_COUNT)
    if combatant.is_pedestrian:
        combatant.state.speed = 0
        if row.is_unconscious:
            combatant.state.posture = Posture.PRONE
    elif was_driving and row.is_unconscious:
        queue_riderless_crash(fight, combatant)
        resolve_pending_hazards(fight)


def _gas_crew(fight: Fight, combatant: Combatant) -> None:
    for person in [p for p in combatant.crew if p.is_able and not p.state.has_gas_mask]:
        state, is_private = person.state, not combatant.is_pedestrian
        roll = fight.roll_dice(
            combatant,
            f"tear gas/{person.name}",
            D6,
            f"Tear gas on {person.name}",
            is_private=is_private,
        )
        row = find_range_row(fight.rules.throwing.gas, roll)
        state.gas_modifier = min(
            row.to_hit, state.gas_modifier if state.gassed_until >= fight.turn else 0
        )
        state.gassed_until = max(state.gassed_until, fight.turn + row.turns)
        if row.is_crawling:
            state.crawling_until = state.gassed_until
            if combatant.is_pedestrian:
                combatant.state.posture = Posture.PRONE
        effect = "is overcome by" if row.is_unconscious else f"is {state.gas_modifier} to hit from"
        fight.add_event(
            EventKind.CASUALTY,
            combatant,
            f"{person.name} {effect} tear gas",
            "throwing",
            is_private=is_private,
        )
        if row.is_unconscious:
            _stun_person(fight, combatant, person, row)
