"""One shot along a line of fire, with the itemized roll that it needs."""

from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

from rallymarshal.car_wars.combat.actions import Fire
from rallymarshal.car_wars.combat.combatant import SIDES, Combatant, Person
from rallymarshal.car_wars.combat.control import list_surfaces
from rallymarshal.car_wars.combat.enums import Posture, TargetPart
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import sum_terms
from rallymarshal.car_wars.combat.formulas.shooting import (
    RelativeMotion,
    ShotFactors,
    get_hit_chance,
    get_size_modifier,
    get_trike_top_part,
    list_to_hit_terms,
)
from rallymarshal.car_wars.combat.geometry import (
    Box,
    get_arc,
)
from rallymarshal.car_wars.combat.weapons import (
    Weapon,
    get_aiming_aid,
    get_firing_skill,
)
from rallymarshal.car_wars.vehicles import Effect, Location, VehicleKind
from rallymarshal.core.explanations import Explanation, Term


class LineOfFire(NamedTuple):
    target: Combatant | None
    """None for scenery."""
    firer_box: Box
    target_box: Box
    distance: float
    firer_arc: Location
    target_arc: Location
    """The side of the target whose arc holds the firer."""
    face: Location
    smoke_distance: float


class Shot(Struct, frozen=True):
    weapon: Weapon
    line: LineOfFire
    terms: list[Term]
    """They add up to the roll needed."""
    part: TargetPart | None = None
    item: str = ""
    """The wheel, person or part that was picked."""
    is_certain: bool = False

    @property
    def needed(self) -> int:
        return sum_terms(self.terms)

    @property
    def chance(self) -> Fraction:
        return Fraction(1) if self.is_certain else get_hit_chance(self.needed)


def explain_shot(fight: Fight, shot: Shot) -> Explanation:
    return fight.rules.build_explanation(
        "shooting", f"{shot.weapon.name} needs {shot.needed}", *shot.terms
    )


def get_sustained_key(person: Person, weapon: Weapon) -> str:
    return weapon.id if weapon.part else f"{person.name}/{weapon.id}"


def count_sustained_turns(
    fight: Fight, firer: Combatant, person: Person, weapon: Weapon, target: Combatant | None
) -> int:
    """Return the consecutive turns of fire at target, including this one."""
    last = firer.state.sustained.get(get_sustained_key(person, weapon))
    is_sustained = last and target and last.target == target.id and last.last_turn == fight.turn - 1
    return last.turn_count + 1 if last and is_sustained else 1


def list_firer_terms(fight: Fight, firer: Combatant, person: Person | None) -> list[Term]:
    """Return the modifiers that apply to every attack by firer, whatever the weapon and target."""
    shooting, conditions, state = fight.rules.shooting, fight.conditions, firer.state
    terms = [Term(conditions.visibility, "visibility")]
    for name in conditions.features:
        is_intensified = (
            name == "night" and person and Effect.LIGHT_INTENSIFIER in person.setup.gear
        )
        terms.append(
            Term(
                shooting.intensified_night_modifier
                if is_intensified
                else shooting.visibility.get(name, 0),
                name.replace("_", " "),
            )
        )
    if not firer.is_pedestrian and (
        conditions.is_off_road
        or any(s in shooting.bad_surfaces for s in list_surfaces(fight, firer))
    ):
        terms.append(Term(shooting.bad_surface_modifier, "bad surface"))
    if state.painted_until >= fight.turn:
        terms.append(Term(shooting.painted_modifier, "painted windows"))
    if state.airborne_distance:
        terms.append(Term(shooting.airborne_modifier, "airborne"))
    if person:
        terms.append(Term(firer.turn.aim_modifier, "skid or fishtail"))
        if person.state.blinded_until >= fight.turn:
            terms.append(Term(shooting.blinded_modifier, "blinded"))
        if person.state.gassed_until >= fight.turn:
            terms.append(Term(person.state.gas_modifier, "tear gas"))
        if firer.is_pedestrian and not state.speed and state.posture is not Posture.STANDING:
            terms.append(Term(shooting.braced_modifier, "braced"))
    return terms


def get_moving_hand_term(fight: Fight, firer: Combatant, person: Person) -> Term:
    shooting = fight.rules.shooting
    modifier = (
        shooting.driver_hand_modifier
        if person is firer.driver
        else shooting.passenger_hand_modifier
    )
    return Term(
        modifier if firer.state.speed and not firer.is_pedestrian else 0, "from a moving vehicle"
    )


def build_shot(
    fight: Fight,
    firer: Combatant,
    person: Person | None,
    weapon: Weapon,
    line: LineOfFire,
    action: Fire,
    item: str = "",
) -> Shot:
    """A person of None is automatic fire, which has no skill, aid or sustained fire."""
    rules, target, hand = fight.rules, line.target, weapon.hand
    terms = [*list_firer_terms(fight, firer, person), Term(action.modifier, "referee")]
    factors = ShotFactors(
        weapon.stats.to_hit or 0,
        line.distance,
        not (hand and hand.is_blow),
        smoke_distance=line.smoke_distance,
        difficulty=firer.phase.difficulty,
        other_terms=terms,
    )
    if person:
        factors.skill = get_firing_skill(fight, firer, person, weapon)
        factors.aid = get_aiming_aid(firer, person, weapon)
        factors.consecutive_turn_count = count_sustained_turns(fight, firer, person, weapon, target)
        if hand:
            terms.append(get_moving_hand_term(fight, firer, person))
    if target is None:
        terms.append(Term(rules.shooting.scenery[action.scenery], action.scenery))
        terms.append(
            Term(0 if firer.state.speed else rules.shooting.firer_at_rest_modifier, "firer at rest")
        )
        return Shot(weapon, line, list_to_hit_terms(rules, factors))
    if not (hand and hand.is_blow):
        is_approaching = firer.state.direction != target.state.direction
        factors.motion = RelativeMotion(
            target.state.speed,
            firer.state.speed,
            get_arc(line.target_arc),
            get_arc(line.firer_arc),
            is_approaching,
        )
    terms.append(Term(target.setup.cover_modifier, "cover"))
    terms.append(
        Term(rules.shooting.spike_gun_modifier if weapon.stats.counter else 0, "spike gun")
    )
    if target.is_pedestrian:
        factors.posture = target.state.posture
    else:
        arc, sheet = get_arc(line.face if line.face in SIDES else line.target_arc), target.sheet
        factors.size = get_size_modifier(
            rules, target.kind, arc, sheet.end_target_modifier, sheet.side_target_modifier
        )
        factors.part = action.part
        if target.kind is VehicleKind.TRIKE and (
            line.face is Location.TOP or action.part is TargetPart.TRIKE_TOP
        ):
            factors.part = get_trike_top_part(get_arc(line.target_arc))
        terms.append(
            Term(rules.shooting.outside_arc_modifier * action.is_outside_arc, "outside its arc")
        )
    is_parked = not target.is_pedestrian and not target.state.speed
    is_certain = hand is not None and is_parked and line.distance < rules.shooting.point_blank_range
    return Shot(weapon, line, list_to_hit_terms(rules, factors), action.part, item, is_certain)
