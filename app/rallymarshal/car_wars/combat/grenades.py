"""Grenades: the throw, the landing and the fuse."""

from typing import NamedTuple

from rallymarshal.car_wars.combat.actions import ThrowGrenade
from rallymarshal.car_wars.combat.aiming import is_aim_banned
from rallymarshal.car_wars.combat.blasts import roll_scatter
from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.events import EventKind, Roll
from rallymarshal.car_wars.combat.fight import TWO_D6, Fight
from rallymarshal.car_wars.combat.formulas.driving import sum_terms
from rallymarshal.car_wars.combat.formulas.shooting import ShotFactors, is_hit, list_to_hit_terms
from rallymarshal.car_wars.combat.geometry import (
    Box,
    format_range,
    measure_range,
    measure_smoke,
    project_box,
)
from rallymarshal.car_wars.combat.grenade_effects import explode_grenade
from rallymarshal.car_wars.combat.state import PHASE_COUNT, Attacker, LiveGrenade
from rallymarshal.car_wars.combat.to_hit import get_moving_hand_term, list_firer_terms
from rallymarshal.car_wars.combat.weapons import (
    Weapon,
    get_firing_skill,
    get_hand_weapon,
    list_carriers,
    note_hand_attack,
    select_person,
    spend_action,
    spend_shot,
)
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Term

_MPH_PER_INCH = 10
"""The speed that covers an inch in a turn."""


class ThrowPlan(NamedTuple):
    thrower: Combatant
    person: Person
    launcher: Weapon | None
    aim: Box
    distance: float
    terms: list[Term]
    """They add up to the roll needed."""


def count_grenades(person: Person, type_id: str) -> int:
    return person.setup.grenades.count(type_id) - person.state.grenades_used.get(type_id, 0)


def plan_throw(fight: Fight, action: ThrowGrenade) -> ThrowPlan:
    thrower, rules = fight.get_combatant(action.combatant), fight.rules
    people, launcher = [thrower.get_person(action.person)] if action.person else thrower.crew, None
    if action.launcher:
        people, launcher = (
            list_carriers(fight, thrower, action.launcher, action.person),
            get_hand_weapon(fight, action.launcher),
        )
        if launcher.stats.damage:
            raise ValidationError(f"A {launcher.name} doesn't fire grenades.")
    if not (carriers := [p for p in people if count_grenades(p, action.grenade) > 0]):
        raise ValidationError(
            f"{action.person or thrower.name} has no {action.grenade[:60]} grenade."
        )
    if (
        action.fuse_turns is not None
        and not 1 <= action.fuse_turns <= rules.throwing.max_fuse_turns
    ):
        raise ValidationError(f"A fuse is 1 to {rules.throwing.max_fuse_turns} turns.")
    person = select_person(fight, thrower, action, carriers)
    action.check_rule(is_aim_banned(thrower), f"{thrower.name} has no aimed fire now.")
    aim = _get_aim(fight, thrower, action)
    box = project_box(fight, thrower)
    distance = measure_range(box, aim)
    reach = launcher.hand.reach if launcher and launcher.hand else rules.throwing.reach
    action.check_rule(
        distance > reach, f'The grenade reaches {reach:g}", and the range is {distance:g}".'
    )
    terms = [*list_firer_terms(fight, thrower, person), Term(action.modifier, "referee")]
    factors = ShotFactors(
        rules.throwing.to_hit,
        distance,
        skill=person.get_skill(person.setup.handgunner),
        smoke_distance=0 if fight.conditions.is_arena else measure_smoke(fight, box, aim),
        difficulty=thrower.phase.difficulty,
        other_terms=terms,
    )
    if launcher:
        factors.weapon_base, factors.skill = (
            launcher.stats.to_hit or 0,
            get_firing_skill(fight, thrower, person, launcher),
        )
        terms.append(get_moving_hand_term(fight, thrower, person))
    elif thrower.state.speed and not thrower.is_pedestrian:
        terms.append(Term(rules.shooting.thrown_modifier, "from a moving vehicle"))
    terms.append(
        Term(0 if thrower.state.speed else rules.shooting.firer_at_rest_modifier, "firer at rest")
    )
    return ThrowPlan(thrower, person, launcher, aim, distance, list_to_hit_terms(rules, factors))


def throw_grenade(fight: Fight, action: ThrowGrenade) -> None:
    thrower, person, launcher, aim, distance, terms = plan_throw(fight, action)
    rules, used = fight.rules, person.state.grenades_used
    used[action.grenade] = used.get(action.grenade, 0) + 1
    spend_action(thrower, person)
    note_hand_attack(thrower, person)
    if launcher:
        spend_shot(thrower, person, launcher)
    grenade = LiveGrenade(
        f"grenade/{fight.turn}/{person.name}",
        action.grenade,
        Attacker(thrower.id, person.name, True),
        aim.position,
        aim.offset,
        direction=1 if aim.position >= thrower.state.position else -1,
        needed=sum_terms(terms),
        lands_at=fight.state.clock + rules.throwing.flight_phases,
        explodes_in_turn=None if action.fuse_turns is None else fight.turn + action.fuse_turns,
        is_point_blank=distance < rules.shooting.point_blank_range,
        can_fumble=not thrower.is_pedestrian and launcher is None,
    )
    fight.state.grenades.append(grenade)
    text = (
        f"{person.name} {'launches' if launcher else 'throws'} a grenade "
        f"{format_range(distance)}: needs {grenade.needed}"
    )
    fight.add_event(EventKind.GRENADE, thrower, text, "throwing", terms)


def land_grenades(fight: Fight) -> None:
    """Roll for those that land in this phase. An impact fuse adds its hits to the pending ones."""
    for grenade in [
        g for g in fight.state.grenades if not g.has_landed and g.lands_at <= fight.state.clock
    ]:
        thrower, name, needed = (
            fight.combatants[grenade.attacker.combatant],
            grenade.attacker.person,
            grenade.needed,
        )
        total = fight.roll_dice(
            thrower, f"{grenade.id}/to hit", TWO_D6, f"The grenade of {name} lands: needs {needed}"
        )
        grenade.has_landed = True
        if grenade.can_fumble and total <= fight.rules.throwing.fumble_roll:
            grenade.inside, result = thrower.id, f"it fell inside {thrower.name}"
        else:
            aim = Box(grenade.position, grenade.offset)
            box = roll_scatter(
                fight,
                thrower,
                grenade.id,
                aim,
                grenade.direction,
                needed,
                total,
                grenade.is_point_blank,
            )
            grenade.position, grenade.offset = box.position, box.offset
            result = f'it lands {measure_range(aim, box):g}" from its mark'
        text = f"The grenade of {name}: needs {needed}, rolled {total}; {result}"
        fight.add_event(
            EventKind.GRENADE,
            thrower,
            text,
            "throwing",
            roll=Roll(total, needed, is_hit(total, needed)),
        )
        if grenade.explodes_in_turn is None:
            _detonate_live_grenade(fight, grenade)


def explode_timed_grenades(fight: Fight) -> None:
    for grenade in list(fight.state.grenades):
        if grenade.has_landed and (grenade.explodes_in_turn or 0) <= fight.turn:
            _detonate_live_grenade(fight, grenade)


def _get_aim(fight: Fight, thrower: Combatant, action: ThrowGrenade) -> Box:
    if action.position is not None:
        return Box(
            action.position, thrower.state.offset if action.offset is None else action.offset
        )
    if action.target is None:
        raise ValidationError("Enter the grenade's target, or where it should land.")
    target = fight.get_combatant(action.target)
    flight_turns = fight.rules.throwing.flight_phases / PHASE_COUNT
    lead = target.state.direction * target.state.speed / _MPH_PER_INCH * flight_turns
    return Box(project_box(fight, target).position + lead, target.state.offset)


def _detonate_live_grenade(fight: Fight, grenade: LiveGrenade) -> None:
    fight.state.grenades.remove(grenade)
    host = None if grenade.inside is None else fight.combatants[grenade.inside]
    centre = (
        Box(host.state.position, host.state.offset)
        if host
        else Box(grenade.position, grenade.offset)
    )
    explode_grenade(fight, grenade.type_id, centre, grenade.attacker, grenade.id, host)
