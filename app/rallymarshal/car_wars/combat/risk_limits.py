"""The risks that an automatic driver accepts."""

from rallymarshal.car_wars.combat.actions import Maneuver
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.decisions import Choice
from rallymarshal.car_wars.combat.driving import (
    find_braking_row,
    list_braking_terms,
    list_maneuver_terms,
)
from rallymarshal.car_wars.combat.enums import ManeuverType
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import (
    apply_difficulty,
    get_control_chance,
    sum_terms,
)
from rallymarshal.car_wars.combat.table_rows import Tactic
from rallymarshal.car_wars.vehicles import get_armor_part_name, get_metal_part_name


def get_tactic(fight: Fight, combatant: Combatant) -> Tactic:
    return fight.rules.tactics[combatant.state.tactic]


def is_risk_acceptable(
    fight: Fight, vehicle: Combatant, difficulty: int, speed: float, status: int, margin: int = 0
) -> bool:
    """margin lowers the tactic's control_risk, for a roll that will recur."""
    _, target = apply_difficulty(fight.rules, speed, status, max(difficulty, 0))
    return 6 - get_control_chance(target) * 6 <= max(
        get_tactic(fight, vehicle).control_risk - margin, 0
    )


def is_maneuver_acceptable(fight: Fight, vehicle: Combatant, maneuver: Maneuver) -> bool:
    difficulty, state = sum_terms(list_maneuver_terms(fight, vehicle, maneuver)), vehicle.state
    return is_risk_acceptable(fight, vehicle, difficulty, state.speed, state.handling)


def is_braking_acceptable(fight: Fight, vehicle: Combatant, speed_loss: float) -> bool:
    """Return whether vehicle can lose speed_loss at an acceptable risk, with no tire damage."""
    row, state = find_braking_row(fight, speed_loss), vehicle.state
    if row is None or row.tire_damage != "0":
        return False
    difficulty = sum_terms(list_braking_terms(fight, vehicle, row))
    return is_risk_acceptable(fight, vehicle, difficulty, state.speed, state.handling)


def get_closing_speed(combatant: Combatant, other: Combatant) -> float:
    """Return the mph at which the gap along the road shrinks. It is negative if the gap grows."""
    own, theirs = combatant.state, other.state
    difference = own.speed * own.direction - theirs.speed * theirs.direction
    return difference if theirs.position >= own.position else -difference


def intends_ram(fight: Fight, vehicle: Combatant, other: Combatant) -> bool:
    """A racer with a ram plate rams from behind, but never a wreck or at a trivial speed."""
    if other.setup.side == vehicle.setup.side or other.is_pedestrian or not other.is_fighting:
        return False
    if get_tactic(fight, vehicle).movement == "charge":
        return True
    return (
        vehicle.sheet.ram_plate
        and other.state.direction == vehicle.state.direction
        and other.state.speed > 0
        and vehicle.state.speed - other.state.speed >= fight.rules.automatic.min_ram_speed
        and not is_armor_low(fight, vehicle, "front")
    )


def is_armor_low(fight: Fight, vehicle: Combatant, face: str) -> bool:
    """Return whether face is under the tactic's armor_percent, or gone. Unknown armor is intact."""
    if (armor := vehicle.sheet.armor.get(face)) is None:
        return False
    names = get_armor_part_name(face), get_metal_part_name(face)
    remaining = sum(vehicle.get_remaining_dp(name) or 0 for name in names)
    return (
        not remaining or remaining * 100 < get_tactic(fight, vehicle).armor_percent * armor.points
    )


def choose_overlap(
    fight: Fight, vehicle: Combatant, other: Combatant, choices: list[Choice]
) -> Choice:
    """Return the one of choices that vehicle takes when it would run into other."""
    if intends_ram(fight, vehicle, other):
        return Choice.RAM
    if (
        Choice.BRAKE in choices
        and not is_maneuver_acceptable(
            fight, vehicle, Maneuver(vehicle.id, ManeuverType.STEEP_DRIFT)
        )
        and is_braking_acceptable(fight, vehicle, vehicle.state.speed - other.state.speed)
    ):
        return Choice.BRAKE
    return choices[0]
