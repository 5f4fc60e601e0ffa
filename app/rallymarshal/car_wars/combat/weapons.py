"""Which weapons are ready, and who may fire them."""

from typing import NamedTuple

from rallymarshal.car_wars.combat.actions import BaseAction
from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.driving import get_running_speed
from rallymarshal.car_wars.combat.enums import Equipment, Posture, Presence, Role
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.table_rows import HandWeapon, parse_dice
from rallymarshal.car_wars.vehicles import Effect, Location, Part, WeaponFamily, WeaponStats
from rallymarshal.core.errors import ValidationError

FIST = "fist"
"""The hand weapon that everyone has."""


class Weapon(NamedTuple):
    """A mounted weapon, which has a part, or a hand weapon."""

    id: str
    name: str
    stats: WeaponStats
    part: Part | None = None
    hand: HandWeapon | None = None

    @property
    def is_dropped(self) -> bool:
        return self.stats.family is WeaponFamily.DROPPED


def list_linked_parts(combatant: Combatant, name: str) -> list[Part]:
    """Return the weapons of the link with this name, or the one weapon. Empty if it is neither."""
    names = combatant.links[name].targets if name in combatant.links else (name,)
    return [combatant.weapons[n] for n in names if n in combatant.weapons]


def find_readiness_fault(combatant: Combatant, part: Part) -> str:
    """Return why part can't fire now, or an empty string."""
    if fault := combatant.find_weapon_fault(part):
        return fault
    if part.location is Location.TURRET and Equipment.TURRET in combatant.state.lowered_equipment:
        return "is in the lowered turret"
    if part.name in combatant.turn.fired:
        return "has already fired this turn"
    stats = combatant.get_weapon_stats(part)
    if stats is None or (stats.to_hit is None and stats.counter is None):
        return "has no to-hit number or damage on the record sheet"
    return ""


def get_mounted_weapon(combatant: Combatant, part: Part) -> Weapon:
    return Weapon(part.name, part.name, combatant.get_weapon_stats(part) or WeaponStats(), part)


def list_ready_weapons(combatant: Combatant, name: str) -> list[Weapon]:
    """Return those of a link, or the one weapon. Raise ValidationError if none can fire."""
    parts = list_linked_parts(combatant, name)
    if not parts:
        raise ValidationError(f"{combatant.name} has no weapon “{name[:60]}”.")
    ready = [
        get_mounted_weapon(combatant, p) for p in parts if not find_readiness_fault(combatant, p)
    ]
    if not ready:
        raise ValidationError(
            f"{parts[0].name} of {combatant.name} {find_readiness_fault(combatant, parts[0])}."
        )
    return ready


def count_hand_shots(fight: Fight, person: Person, weapon_id: str) -> int | None:
    """Return the shots that are loaded, or None if the weapon needs no ammunition."""
    entry, state = fight.rules.hand_weapons[weapon_id], person.state
    if not entry.shots:
        return None
    loads = person.setup.hand_weapons.count(weapon_id) + state.reloads_used.get(weapon_id, 0)
    shots = loads * entry.shots + entry.pack_shots * person.setup.has_power_pack
    return max(shots - state.shots_fired.get(weapon_id, 0), 0)


def get_hand_weapon(fight: Fight, weapon_id: str) -> Weapon:
    entry = fight.rules.hand_weapons[weapon_id]
    family = WeaponFamily.LASER if entry.is_laser else WeaponFamily.GUN
    damage = parse_dice(entry.damage) if entry.damage else None
    return Weapon(
        weapon_id,
        entry.name,
        WeaponStats(family, entry.to_hit, damage, max_range=entry.reach),
        hand=entry,
    )


def list_carriers(
    fight: Fight, combatant: Combatant, weapon_id: str, name: str = ""
) -> list[Person]:
    """Return those who carry the hand weapon loaded. Raise ValidationError if there are none."""
    people = [combatant.get_person(name)] if name else combatant.crew
    carriers = [p for p in people if weapon_id in p.setup.hand_weapons or weapon_id == FIST]
    if weapon_id not in fight.rules.hand_weapons or not carriers:
        raise ValidationError(f"{name or combatant.name} has no weapon “{weapon_id[:60]}”.")
    if loaded := [p for p in carriers if count_hand_shots(fight, p, weapon_id) != 0]:
        return loaded
    raise ValidationError(
        f"The {fight.rules.hand_weapons[weapon_id].name} of {carriers[0].name} is empty."
    )


def find_action_fault(fight: Fight, combatant: Combatant, person: Person) -> str:
    """Return why person has no firing action now, or an empty string."""
    if not person.is_able:
        return f"{person.name} is in no condition to act."
    if person.name in combatant.turn.acted:
        return f"{person.name} has already used this turn's firing action."
    if person.state.busy_until >= fight.turn:
        return f"{person.name} is busy until turn {person.state.busy_until + 1}."
    if person.name == combatant.state.substitute and combatant.turn.has_driven:
        return f"{person.name} is driving this turn."
    return ""


def list_operators(combatant: Combatant, name: str = "") -> list[Person]:
    """Return those who may fire mounted weapons. Raise ValidationError if there are none."""
    people = [combatant.get_person(name)] if name else combatant.crew
    if operators := [
        p for p in people if p.state.role is not Role.PASSENGER or combatant.is_pedestrian
    ]:
        return operators
    raise ValidationError(
        "A passenger fires only hand weapons." if people else f"Nobody is aboard {combatant.name}."
    )


def select_person(
    fight: Fight,
    combatant: Combatant,
    action: BaseAction,
    candidates: list[Person],
    weapon: Weapon | None = None,
) -> Person:
    """Return the candidate with a firing action who is best with weapon, sparing the driver."""
    if not candidates:
        raise ValidationError(f"Nobody is aboard {combatant.name}.")
    free = [p for p in candidates if not find_action_fault(fight, combatant, p)]
    if not free:
        raise ValidationError(find_action_fault(fight, combatant, candidates[0]))
    state = combatant.state
    action.check_rule(state.presence is Presence.SURRENDERED, f"{combatant.name} has surrendered.")
    if combatant.is_pedestrian and state.speed:
        is_hurried = state.posture is Posture.PRONE or state.speed > get_running_speed(
            fight, combatant
        )
        action.check_rule(is_hurried, f"{combatant.name} can't fire while sprinting or crawling.")

    def rate_person(person: Person) -> tuple[int, bool]:
        bonus = (
            get_firing_skill(fight, combatant, person, weapon)
            + get_aiming_aid(combatant, person, weapon)
            if weapon
            else 0
        )
        return bonus, person.state.role is not Role.DRIVER

    return max(free, key=rate_person) if free[1:] else free[0]


def get_firing_skill(fight: Fight, combatant: Combatant, person: Person, weapon: Weapon) -> int:
    shooting = fight.rules.shooting
    if weapon.hand:
        return person.get_skill(
            person.setup.handgunner, 0 if weapon.hand.is_blow else shooting.untrained_hand_modifier
        )
    untrained = (
        shooting.untrained_hand_modifier if combatant.is_pedestrian else shooting.untrained_modifier
    )
    return person.get_skill(person.setup.gunner, untrained)


def get_aiming_aid(combatant: Combatant, person: Person, weapon: Weapon) -> int:
    """Return the best one aid. Computers that name no seat go to the gunners first."""
    part, accessories = weapon.part, combatant.accessories
    if part is None or not combatant.has_power:
        return 0
    aids = [
        *accessories.get(Effect.COMPUTER, ()),
        *accessories.get(Effect.SINGLE_WEAPON_COMPUTER, ()),
        *accessories.get(Effect.CYBERLINK, ()),
    ]
    amounts, unassigned = [0], []
    for aid in aids:
        weapons = [p for name in aid.targets for p in list_linked_parts(combatant, name)]
        seats = [name for name in aid.targets if not list_linked_parts(combatant, name)]
        if weapons and not any(
            are_identical(p, part) and p.location is part.location for p in weapons
        ):
            continue
        if aid.effect is Effect.COMPUTER and not seats:
            unassigned.append(aid.amount)
        elif not seats or person.seat in seats:
            amounts.append(aid.amount)
    if unassigned:
        operators = sorted(
            (p for p in combatant.crew if p.state.role is not Role.PASSENGER),
            key=lambda p: p.state.role is Role.DRIVER,
        )
        amounts += [
            a
            for a, p in zip(sorted(unassigned, reverse=True), operators, strict=False)
            if p is person
        ]
    return max(amounts)


def are_identical(first: Part, second: Part) -> bool:
    if first.catalog_id or second.catalog_id:
        return first.catalog_id == second.catalog_id
    return [load.stats for load in first.loads] == [load.stats for load in second.loads]


def spend_action(combatant: Combatant, person: Person) -> None:
    combatant.turn.acted.add(person.name)
    combatant.phase.has_fired = True


def spend_shot(combatant: Combatant, person: Person | None, weapon: Weapon) -> None:
    if weapon.part:
        combatant.turn.fired.add(weapon.id)
    shots_fired = (
        person.state.shots_fired if person and weapon.hand else combatant.state.shots_fired
    )
    shots_fired[weapon.id] = shots_fired.get(weapon.id, 0) + 1
    if person and weapon.hand:
        note_hand_attack(combatant, person)
    elif person:
        person.state.has_fired_vehicle_weapon = True


def note_hand_attack(combatant: Combatant, person: Person) -> None:
    person.state.has_used_hand_weapon = True
    person.state.has_attacked_on_foot |= combatant.is_pedestrian
