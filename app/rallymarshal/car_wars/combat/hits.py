"""Lands damage through the resolver, and applies what follows from each loss.

The hazards that result are queued on the fight, so that simultaneous damage all lands first.
"""

from collections.abc import Sequence

from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.control import resolve_pending_hazards
from rallymarshal.car_wars.combat.enums import Posture
from rallymarshal.car_wars.combat.events import EventKind
from rallymarshal.car_wars.combat.fight import Fight, Hit, PendingHazard, Source
from rallymarshal.car_wars.combat.formulas.shooting import create_fire_points
from rallymarshal.car_wars.damage.crashes import find_bare_corners, get_corner
from rallymarshal.car_wars.damage.layout import AERODYNAMIC_EFFECTS_BY_FACE
from rallymarshal.car_wars.damage.resolver import Attack, DamageReport, DamageResolver, DamageType
from rallymarshal.car_wars.vehicles import (
    FACES,
    Effect,
    Location,
    Part,
    VehicleKind,
    WeaponFamily,
    WeaponStats,
    get_armor_part_name,
    get_metal_part_name,
    get_tire_part_name,
)
from rallymarshal.core.dice import Dice
from rallymarshal.core.explanations import Term
from rallymarshal.core.rule_tables import find_range_row

_METAL_NAMES = frozenset(map(get_metal_part_name, FACES))


def create_resolver(fight: Fight, target: Combatant, key: str) -> DamageResolver:
    return DamageResolver(target.layout, target.state.losses, fight.private_roller, key)


def roll_attack(
    fight: Fight,
    target: Combatant,
    face: Location | None,
    key: str,
    dice: Dice,
    stats: WeaponStats,
    prompt: str,
) -> Attack:
    """Roll a weapon's damage. Each die is requested only if face has metal armor to read it."""
    faces: tuple[int, ...] = ()
    if not dice.count:
        amount = dice.modifier
    elif face and target.get_remaining_dp(
        get_metal_part_name(Location.TOP if face is Location.TURRET else face)
    ):
        faces = fight.roller.roll_faces(f"{key}/dice", dice, prompt)
        amount = sum(faces) + dice.modifier
    else:
        amount = fight.roller.roll_total(f"{key}/damage", dice, prompt)
    damage_type = DamageType.BURST if stats.burst_radius else DamageType.WEAPON
    if stats.family is WeaponFamily.LASER:
        damage_type = DamageType.LASER
    return Attack(max(amount, 0), damage_type, faces, stats.family is WeaponFamily.FLAME)


def land_hits(fight: Fight, hits: Sequence[Hit]) -> None:
    """Land hits together, and then resolve their hazards."""
    volleys: dict[tuple[Combatant, str], int] = {}
    for hit in hits:
        land_hit(fight, hit)
        if hit.volley and hit.attack.amount:
            volley = hit.target, hit.volley
            volleys[volley] = volleys.get(volley, 0) + hit.attack.amount
    fight.pending_hazards[:0] = [
        PendingHazard(target, find_range_row(fight.rules.hazards.hits, damage).difficulty, label)
        for (target, label), damage in volleys.items()
    ]
    resolve_pending_hazards(fight)


def land_hit(fight: Fight, hit: Hit) -> None:
    target, attack, item = hit.target, hit.attack, hit.item
    if target.is_pedestrian and not item:
        if not target.crew:
            return
        item = target.crew[0].name
    resolver = create_resolver(fight, target, hit.key)
    if item in target.wheels:
        report, location = resolver.hit_tire(item, attack), f" on the {item} tire"
    elif item in target.state.crew:
        report, location = (
            resolver.hit_occupant(item, attack),
            "" if target.is_pedestrian else f" on {item}",
        )
    elif item:
        resolver.hit_item(item, attack.amount)
        report, location = resolver.report, f" on the {item}"
    else:
        report, location = resolver.hit_face(hit.face, attack), f" on the {hit.face}"
        location += ", through the armor" * report.is_armor_breached
    text = f"{target.name} takes {attack.amount}{location} ({hit.source.label})"
    fight.add_event(EventKind.HIT, target, text, amount=attack.amount)
    target.phase.damage += attack.amount
    target.state.unplaced_collision_damage += report.unplaced * attack.is_shared
    apply_report(fight, target, report, hit.source)
    if not item:
        _wear_aerodynamic_part(fight, target, hit.face, attack.amount)
    stats = hit.source.stats
    if stats and stats.fire_modifier and not target.is_pedestrian and _can_ignite(hit, report):
        target.state.fire_points.append(create_fire_points(stats, fight.turn))


def damage_tires(
    fight: Fight,
    vehicle: Combatant,
    dice: Dice,
    source: Source,
    wheels: Sequence[str] | None = None,
    *,
    halves_solid: bool = False,
) -> int:
    """Roll dice for each of wheels that has a tire, and return the total damage."""
    wheels = [
        w for w in (vehicle.wheels if wheels is None else wheels) if w not in vehicle.flat_wheels
    ]
    if not wheels or dice.maximum <= 0:
        return 0
    if dice.count == 1:
        prompt = f"{dice} to each tire of {vehicle.name} ({source.label}): {', '.join(wheels)}"
        faces = fight.roller.roll_faces(
            fight.create_key(vehicle, f"{source.label}/tires"), Dice(len(wheels)), prompt
        )
        amounts = [max(face + dice.modifier, 0) for face in faces]
    else:
        amounts = [
            fight.roll_dice(
                vehicle,
                f"{source.label}/{w} tire",
                dice,
                f"Damage to the {w} tire of {vehicle.name}",
            )
            for w in wheels
        ]
    text = f"The tires of {vehicle.name} take {', '.join(map(str, amounts))} ({source.label})"
    fight.add_event(EventKind.HIT, vehicle, text, amount=sum(amounts))
    resolver = create_resolver(fight, vehicle, "")
    for wheel, amount in zip(wheels, amounts, strict=True):
        is_halved = halves_solid and is_solid_tire(vehicle, wheel)
        resolver.hit_item(get_tire_part_name(wheel), amount // 2 if is_halved else amount)
    apply_report(fight, vehicle, resolver.report, source)
    return sum(amounts)


def is_solid_tire(vehicle: Combatant, wheel: str) -> bool:
    return wheel in vehicle.sheet.tires and vehicle.sheet.tires[wheel].is_solid


def has_tire_effect(vehicle: Combatant, wheel: str, effect: Effect) -> bool:
    return wheel in vehicle.sheet.tires and effect in vehicle.sheet.tires[wheel].effects


def apply_report(fight: Fight, target: Combatant, report: DamageReport, source: Source) -> None:
    """Add the losses of report to target's state, with their effects."""
    state, attacker = target.state, source.attacker
    is_hostile = (
        attacker is not None
        and fight.combatants[attacker.combatant].setup.side != target.setup.side
    )
    if is_hostile and not state.is_killed:
        state.attacker = attacker
    for name in report.overkilled:
        state.crew[name].dying_since, state.crew[name].is_saved = 0, False
    if not report.losses and not report.unplaced:
        return
    driver, was_disabled, flat_before = target.driver, target.is_disabled, target.flat_wheels
    for name, loss in report.losses.items():
        state.losses[name] = state.losses.get(name, 0) + loss
    state.unplaced_damage += report.unplaced
    entries = [_format_loss(target, name, loss) for name, loss in report.losses.items()]
    entries += [f"{report.unplaced} inside, to be placed"] * bool(report.unplaced)
    fight.add_event(EventKind.LOSS, target, f"{target.name}: {'; '.join(entries)}", is_private=True)
    target.phase.has_shed_obstacle |= not _METAL_NAMES.isdisjoint(report.losses)
    _detach_parts(fight, target, target.layout.list_detached_parts(state.losses, report.losses))
    for person in target.crew:
        if person.name in report.losses:
            _apply_wound(fight, target, person, source, person.name in report.overkilled)
            if person is driver and not target.is_pedestrian:
                _queue_driver_hazard(fight, target, person)
    if any(name.endswith(" tire") for name in report.losses):
        target.index_tires()
        _apply_tire_losses(fight, target, flat_before, was_disabled, source)
    if source.stats:
        _note_component_damage(fight, target, report, source.stats)
    update_kill(fight, target)


def update_kill(fight: Fight, target: Combatant) -> None:
    """Mark target as killed if it has surrendered, or can neither move nor fire."""
    state = target.state
    is_killed = state.has_surrendered or not (target.can_move or target.can_fire)
    if is_killed and not state.is_killed and not target.is_pedestrian:
        credit = (
            f", killed by {fight.combatants[state.attacker.combatant].name}"
            if state.attacker
            else ""
        )
        fight.add_event(
            EventKind.KILL, target, f"{target.name} is out of the fight{credit}", is_private=True
        )
    state.is_killed = is_killed


def _format_loss(target: Combatant, name: str, loss: int) -> str:
    remaining = target.get_remaining_dp(name)
    return f"{name} -{loss}" + ("" if remaining is None else f" ({remaining} left)")


def _apply_wound(
    fight: Fight, target: Combatant, person: Person, source: Source, is_overkilled: bool
) -> None:
    if not person.is_conscious:
        person.state.attacker = source.attacker or person.state.attacker or target.state.attacker
        if target.is_pedestrian:
            target.state.speed, target.state.posture = 0, Posture.PRONE
    if person.is_dead and not is_overkilled:
        person.state.dying_since = fight.turn
    condition = "killed" if person.is_dead else "wounded" if person.is_conscious else "unconscious"
    is_hidden = not target.is_pedestrian and target.kind is not VehicleKind.CYCLE
    fight.add_event(
        EventKind.CASUALTY, target, f"{person.name} is {condition}", is_private=is_hidden
    )


def queue_riderless_crash(fight: Fight, vehicle: Combatant) -> bool:
    """Queue the crash roll for a driver who is out, and return whether vehicle is a solo cycle."""
    is_solo_cycle = vehicle.kind is VehicleKind.CYCLE and not vehicle.sheet.sidecar_spaces
    if is_solo_cycle:
        term = Term(fight.rules.crashes.riderless_modifier, "no rider")
        fight.pending_hazards.append(PendingHazard(vehicle, 0, "no rider", crash_terms=(term,)))
    return is_solo_cycle


def _queue_driver_hazard(fight: Fight, vehicle: Combatant, driver: Person) -> None:
    if driver.is_conscious or not queue_riderless_crash(fight, vehicle):
        difficulty = fight.rules.hazards.driver_hit
        fight.pending_hazards.append(PendingHazard(vehicle, difficulty, "driver hit"))


def _apply_tire_losses(
    fight: Fight, vehicle: Combatant, flat_before: Sequence[str], was_disabled: bool, source: Source
) -> None:
    hazards, bare = fight.rules.hazards, find_bare_corners(vehicle.wheels, vehicle.flat_wheels)
    for wheel in vehicle.flat_wheels:
        if wheel in flat_before:
            continue
        if source.stats:
            vehicle.state.lost_wheels.append(wheel)
            vehicle.phase.has_shed_obstacle = True
        item = f"{wheel} {'wheel' if source.stats else 'tire'}"
        fight.add_event(EventKind.EFFECT, vehicle, f"{vehicle.name} loses its {item}")
        is_last = get_corner(wheel) in bare
        is_plain = not is_last or vehicle.has_accessory(Effect.ACTIVE_SUSPENSION)
        if not vehicle.is_disabled:
            difficulty = hazards.last_tire if is_last else hazards.twin_tire
            fight.pending_hazards.append(
                PendingHazard(vehicle, difficulty, f"lost {item}", not is_plain)
            )
    if vehicle.is_disabled and not was_disabled:
        fight.add_event(
            EventKind.EFFECT, vehicle, f"{vehicle.name} has no steering, throttle or brakes"
        )
        fight.pending_hazards.append(
            PendingHazard(vehicle, fight.rules.crashes.disabled_difficulty, "lost wheels", True, ())
        )


def _note_component_damage(
    fight: Fight, target: Combatant, report: DamageReport, stats: WeaponStats
) -> None:
    flammable = [
        name
        for name, part in target.weapons.items()
        if name in report.losses and part.loads and _is_flame(part.loads[0].stats)
    ]
    if flammable or (target.plant and target.plant.name in report.losses):
        ignition = fight.rules.ignition
        is_hot = stats.family is WeaponFamily.LASER or _is_flame(stats)
        roll = ignition.hot_component_roll if is_hot else ignition.component_roll
        target.turn.ignition_roll = max(target.turn.ignition_roll, roll)


def _is_flame(stats: WeaponStats) -> bool:
    return stats.family is WeaponFamily.FLAME or (
        stats.family is WeaponFamily.DROPPED and stats.fire_modifier > 0
    )


def _can_ignite(hit: Hit, report: DamageReport) -> bool:
    sheet = hit.target.sheet
    if hit.item:
        return not has_tire_effect(hit.target, hit.item, Effect.FIREPROOF)
    if report.is_armor_breached:
        return True
    face = Location.TOP if hit.face is Location.TURRET else hit.face
    is_stopped_by_metal = (
        face in sheet.armor
        and sheet.armor[face].metal > 0
        and get_armor_part_name(face) not in report.losses
    )
    is_reflected = sheet.reflective_armor and hit.attack.type is DamageType.LASER
    return not (sheet.fireproof_armor or is_stopped_by_metal or is_reflected)


def _wear_aerodynamic_part(fight: Fight, target: Combatant, face: Location, damage: int) -> None:
    effect, state = AERODYNAMIC_EFFECTS_BY_FACE.get(face), target.state
    if effect is None or not target.has_accessory(effect):
        return
    if face in target.sheet.armor and target.sheet.armor[face].metal:
        state.face_damage[face] = state.face_damage.get(face, 0) + damage
    if target.is_breached(face):
        _detach_parts(fight, target, target.accessories[effect])
    elif state.face_damage.get(face, 0) >= fight.rules.collisions.aerodynamic_dp:
        _detach_parts(fight, target, [p for p in target.accessories[effect] if not p.is_metal])


def _detach_parts(fight: Fight, target: Combatant, parts: Sequence[Part]) -> None:
    for part in parts:
        if part.name not in target.state.lost_accessories:
            target.state.lost_accessories.append(part.name)
            fight.add_event(EventKind.EFFECT, target, f"{target.name} loses its {part.effect}")
