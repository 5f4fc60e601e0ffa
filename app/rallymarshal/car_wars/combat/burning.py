"""The end-of-turn steps of fire: ignition, the extinguisher, damage and explosion."""

from rallymarshal.car_wars.combat.blasts import list_within, roll_blast_hit
from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.control import resolve_pending_hazards
from rallymarshal.car_wars.combat.counters import place_counter
from rallymarshal.car_wars.combat.enums import CounterKind
from rallymarshal.car_wars.combat.events import EventKind, Roll
from rallymarshal.car_wars.combat.fight import D6, TWO_D6, Fight, Source
from rallymarshal.car_wars.combat.formulas.shooting import is_ignited, sum_fire_points
from rallymarshal.car_wars.combat.geometry import get_box
from rallymarshal.car_wars.combat.hits import apply_report, create_resolver, land_hits, update_kill
from rallymarshal.car_wars.combat.table_rows import parse_dice
from rallymarshal.car_wars.damage.crashes import resolve_fire_turn
from rallymarshal.car_wars.damage.resolver import Attack, DamageReport
from rallymarshal.car_wars.vehicles import FACES, Effect, get_metal_part_name

_METAL_NAMES = frozenset(map(get_metal_part_name, FACES))


def resolve_fire(fight: Fight, vehicle: Combatant) -> None:
    state = vehicle.state
    if not state.is_burning and not state.has_exploded and _roll_ignition(fight, vehicle):
        state.is_burning = True
        fight.add_event(EventKind.FIRE, vehicle, f"{vehicle.name} catches fire", "ignition")
    state.fire_points = [hit for hit in state.fire_points if hit.last_turn > fight.turn]
    if not state.is_burning:
        return

    def roll_die(purpose: str) -> int:
        return fight.roll_dice(
            vehicle,
            f"fire/{purpose}",
            D6,
            f"{purpose.capitalize()} roll of {vehicle.name}",
            is_private=True,
        )

    is_volatile = any(
        load.stats.is_volatile for part in vehicle.weapons.values() for load in part.loads
    )
    result = resolve_fire_turn(
        fight.rules.fire,
        roll_die,
        _get_extinguisher_roll(fight, vehicle),
        fight.rules.ignition.explosion_roll * is_volatile,
    )
    if result.is_extinguished:
        state.is_burning = False
        fight.add_event(EventKind.FIRE, vehicle, f"The fire on {vehicle.name} is out", "fire")
        return
    fight.add_event(EventKind.FIRE, vehicle, f"{vehicle.name} burns", "fire", amount=result.damage)
    _apply_fire_damage(fight, vehicle, result.damage)
    if result.is_explosion:
        _explode_vehicle(fight, vehicle)
    resolve_pending_hazards(fight)


def _roll_ignition(fight: Fight, vehicle: Combatant) -> bool:
    """The rolls are private, since armor types and internal damage decide whether there are any."""
    points = sum_fire_points(vehicle.state.fire_points, fight.turn)
    for purpose, dice, limit in (
        ("fire points", TWO_D6, points),
        ("component damage", D6, vehicle.turn.ignition_roll),
    ):
        if limit >= dice.maximum:
            return True
        if limit >= dice.minimum:
            prompt = f"{vehicle.name} ignites on {limit} or less ({purpose})"
            roll = fight.roll_dice(vehicle, f"ignition/{purpose}", dice, prompt, is_private=True)
            fight.add_event(
                EventKind.FIRE,
                vehicle,
                f"{prompt}: rolled {roll}",
                "ignition",
                is_private=True,
                roll=Roll(roll, limit + 1, roll > limit),
            )
            if is_ignited(roll, limit):
                return True
    return False


def _get_extinguisher_roll(fight: Fight, vehicle: Combatant) -> int:
    put_out_on = fight.rules.fire.put_out_on
    is_on_sheet = vehicle.has_accessory(Effect.PORTABLE_EXTINGUISHER)
    has_portable = any(
        p.is_able and (is_on_sheet or Effect.PORTABLE_EXTINGUISHER in p.setup.gear)
        for p in vehicle.crew
    )
    return max(
        put_out_on.get(vehicle.sheet.extinguisher, 0) * vehicle.has_power,
        put_out_on.get("portable", 0) * has_portable,
    )


def _is_protected(fight: Fight, vehicle: Combatant, person: Person) -> bool:
    rules, gear = fight.rules.ignition, person.setup.gear
    if Effect.FIREPROOF_SUIT in gear and person.state.fire_turns < rules.suit_turns:
        person.state.fire_turns += 1
        return True
    if Effect.IMPROVED_BODY_ARMOR not in gear or not vehicle.get_remaining_dp(
        person.setup.armor_name
    ):
        return False
    prompt = (
        f"The body armor of {person.name} stops the fire on {rules.improved_armor_roll} or less"
    )
    return (
        fight.roll_dice(vehicle, f"fire/{person.name}", D6, prompt, is_private=True)
        <= rules.improved_armor_roll
    )


def _apply_fire_damage(fight: Fight, vehicle: Combatant, damage: int) -> None:
    resolver = create_resolver(fight, vehicle, fight.create_key(vehicle, "fire"))
    personal = {name for p in vehicle.crew for name in (p.name, p.setup.armor_name)}
    for name in vehicle.layout.max_dp:
        if name not in personal and name not in _METAL_NAMES:
            resolver.hit_item(name, damage)
    for person in vehicle.crew:
        if not person.is_dead and not _is_protected(fight, vehicle, person):
            resolver.hit_occupant(person.name, Attack(damage))
    apply_report(fight, vehicle, resolver.report, Source("fire"))


def _explode_vehicle(fight: Fight, vehicle: Combatant) -> None:
    rules, state, box = fight.rules.ignition, vehicle.state, get_box(fight, vehicle)
    fight.add_event(EventKind.FIRE, vehicle, f"{vehicle.name} explodes", "ignition")
    state.has_exploded = state.is_wrecked = True
    state.is_burning, state.speed = False, 0
    losses = {p.name: dp for p in vehicle.crew if (dp := vehicle.get_remaining_dp(p.name))}
    apply_report(
        fight, vehicle, DamageReport(losses, overkilled=list(state.crew)), Source("explosion")
    )
    update_kill(fight, vehicle)
    key, dice = f"explosion of {vehicle.id}", parse_dice(rules.explosion_damage)
    nearby = list_within(fight, box, rules.explosion_radius, fight.list_present(), key, "explosion")
    land_hits(
        fight, [roll_blast_hit(fight, c, box, dice, Source("explosion"), key) for c in nearby]
    )
    for index in range(rules.explosion_debris):
        offset = (
            box.offset + (index - (rules.explosion_debris - 1) / 2) * fight.rules.counters.width
        )
        place_counter(fight, CounterKind.DEBRIS, box._replace(offset=offset), vehicle)
