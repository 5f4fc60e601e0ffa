"""Rolls one shot to hit, and queues its damage, which lands as the phase ends."""

from msgspec.structs import replace

from rallymarshal.car_wars.combat.blasts import (
    is_exposed,
    list_within,
    roll_blast_hit,
    roll_scatter,
)
from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.counters import place_counter
from rallymarshal.car_wars.combat.enums import CounterKind, TargetPart
from rallymarshal.car_wars.combat.events import EventKind, Roll
from rallymarshal.car_wars.combat.fight import TWO_D6, Fight, Hit, Source
from rallymarshal.car_wars.combat.formulas.shooting import (
    MAX_ROLL,
    count_smoke_steps,
    get_area_damage,
    is_hit,
)
from rallymarshal.car_wars.combat.geometry import Box, format_range
from rallymarshal.car_wars.combat.grenade_effects import explode_grenade
from rallymarshal.car_wars.combat.hits import roll_attack
from rallymarshal.car_wars.combat.state import Attacker
from rallymarshal.car_wars.combat.table_rows import parse_dice
from rallymarshal.car_wars.combat.to_hit import Shot
from rallymarshal.car_wars.vehicles import Location, WeaponFamily

_PART_FACES = {TargetPart.TURRET: Location.TURRET, TargetPart.TRIKE_TOP: Location.TOP}


def resolve_shot(
    fight: Fight,
    firer: Combatant,
    person: Person | None,
    shot: Shot,
    volley: str,
    is_shared: bool = False,
) -> None:
    weapon, line, needed = shot.weapon, shot.line, shot.needed
    target, stats = line.target, weapon.stats
    attacker = Attacker(firer.id, person.name if person else "", weapon.hand is not None)
    source = Source(weapon.name, attacker, stats)
    aim = "scenery" if target is None else target.name
    if target and not target.is_pedestrian:
        part = (shot.part or line.face).replace("_", " ")
        aim += f"'s {shot.item} tire" if shot.part is TargetPart.TIRE else f"'s {part}"
    subject = f"{firer.name} fires {weapon.name} at {aim}, {format_range(line.distance)}"
    for _ in range(stats.rolls):
        key = fight.create_key(
            firer, f"{person.name}/{weapon.id}" if person and weapon.hand else weapon.id
        )
        if shot.is_certain or (needed > MAX_ROLL and target):
            roll = Roll(None, needed, shot.is_certain)
            result = "hits with no roll" if shot.is_certain else f"needs {needed}, misses"
        else:
            total = fight.roller.roll_total(f"{key}/to hit", TWO_D6, f"{subject}: needs {needed}")
            roll = Roll(total, needed, is_hit(total, needed))
            result = f"needs {needed}, rolled {total}, {'hits' if roll.is_success else 'misses'}"
        fight.add_event(
            EventKind.SHOT,
            firer,
            f"{subject}: {result}",
            "shooting",
            shot.terms,
            target=target,
            roll=roll,
        )
        if stats.grenade in fight.rules.grenades:
            _launch_grenade(fight, firer, shot, key, roll, attacker)
            continue
        impact = line.target_box
        if target is None:
            if not roll.is_success and (stats.burst_radius or stats.counter):
                impact = _scatter_shot(fight, firer, shot, roll)
            if stats.counter:
                place_counter(
                    fight, CounterKind(stats.counter), impact, firer, source.attacker, stats
                )
        elif roll.is_success:
            _queue_hit(
                fight, key, shot, target, source, f"hit by {volley} of {firer.name}", is_shared
            )
        if stats.burst_radius and (roll.is_success or target is None):
            _queue_burst(fight, impact, stats.burst_radius, target, source, key)
    if stats.family is WeaponFamily.FLAME:
        start, end = line.firer_box, line.target_box
        place_counter(
            fight,
            CounterKind.SMOKE,
            Box((start.position + end.position) / 2, (start.offset + end.offset) / 2),
            firer,
        )


def _scatter_shot(fight: Fight, firer: Combatant, shot: Shot, roll: Roll) -> Box:
    line = shot.line
    return roll_scatter(
        fight,
        firer,
        f"{shot.weapon.id}/scatter",
        line.target_box,
        1 if line.target_box.position >= line.firer_box.position else -1,
        shot.needed,
        roll.total or 0,
        line.distance < fight.rules.shooting.point_blank_range,
    )


def _launch_grenade(
    fight: Fight, firer: Combatant, shot: Shot, key: str, roll: Roll, attacker: Attacker
) -> None:
    """Explode a launcher's grenade against the face that it hit, or where it scatters."""
    line, impact = shot.line, shot.line.target_box
    if not roll.is_success:
        impact = _scatter_shot(fight, firer, shot, roll)
    elif line.target:
        sign = line.target.facing * (1 if line.face in (Location.FRONT, Location.RIGHT) else -1)
        if line.face in (Location.LEFT, Location.RIGHT):
            impact = Box(impact.position, impact.offset + sign * impact.width / 2)
        else:
            impact = Box(impact.position + sign * impact.length / 2, impact.offset)
    centre = Box(impact.position, impact.offset)
    explode_grenade(fight, shot.weapon.stats.grenade, centre, attacker, f"{key}/grenade")


def _queue_hit(
    fight: Fight,
    key: str,
    shot: Shot,
    target: Combatant,
    source: Source,
    volley: str,
    is_shared: bool,
) -> None:
    stats, hand = shot.weapon.stats, shot.weapon.hand
    is_soft = target.is_pedestrian or shot.part in (TargetPart.TIRE, TargetPart.RIDER)
    percent = hand.vehicle_percent if hand and not is_soft else 100
    has_minimum = (shot.is_certain or target.is_pedestrian) and not (hand and hand.is_blow)
    minimum = fight.rules.pedestrians.min_damage * has_minimum
    if stats.damage is None or not (percent or minimum):
        return
    dice = stats.damage
    if stats.is_infrared:
        dice = replace(
            dice,
            modifier=dice.modifier
            - dice.count * count_smoke_steps(fight.rules, shot.line.smoke_distance),
        )
    if not percent:
        dice = parse_dice("0")
    face = _PART_FACES.get(shot.part, shot.line.face) if shot.part else shot.line.face
    attack = roll_attack(
        fight,
        target,
        None if shot.item else face,
        key,
        dice,
        stats,
        f"Damage of {shot.weapon.name} to {target.name}",
    )
    amount = (
        get_area_damage(attack.amount, attack.is_flame)
        if is_shared
        else attack.amount * percent // 100
    )

    fight.pending_hits.append(
        Hit(
            key,
            target,
            replace(attack, amount=max(amount, minimum)),
            source,
            face,
            shot.item,
            volley,
        )
    )


def _queue_burst(
    fight: Fight, centre: Box, radius: float, target: Combatant | None, source: Source, key: str
) -> None:
    walkers = [
        c
        for c in fight.list_present()
        if c.is_pedestrian and c is not target and is_exposed(c) and not c.crew[0].is_dead
    ]
    dice, source = parse_dice(fight.rules.shooting.burst_damage), source._replace(label="burst")
    for walker in list_within(
        fight, Box(centre.position, centre.offset), radius, walkers, key, "burst"
    ):
        fight.pending_hits.append(roll_blast_hit(fight, walker, centre, dice, source, key))
