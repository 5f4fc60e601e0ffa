"""Handling class, difficulty, control rolls and the crash tables."""

from collections.abc import Sequence

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.enums import CrashResult, Equipment, Motion
from rallymarshal.car_wars.combat.events import EventKind, Roll
from rallymarshal.car_wars.combat.fight import D6, TWO_D6, Fight
from rallymarshal.car_wars.combat.formulas import driving
from rallymarshal.car_wars.combat.formulas.driving import Certainty, ControlTarget, sum_terms
from rallymarshal.car_wars.damage.crashes import split_bare_corners
from rallymarshal.car_wars.damage.layout import is_front_guard, list_retractable_guards
from rallymarshal.car_wars.vehicles import AERODYNAMIC_EFFECTS, Effect, VehicleKind
from rallymarshal.core.explanations import Term


def get_handling_class(fight: Fight, vehicle: Combatant) -> int:
    """Return the HC for the present speed and ground, without the reflex bonus."""
    handling, setup, state = fight.rules.handling, vehicle.setup, vehicle.state
    hc = base = handling.default_hc if setup.hc is None else setup.hc
    if fight.conditions.is_off_road:
        if setup.hc_off_road is not None:
            hc = setup.hc_off_road
        elif not vehicle.sheet.has_off_road_suspension:
            hc -= handling.off_road_loss[vehicle.kind]
    if (
        setup.hc_fast is not None
        and state.speed > handling.fast_above
        and (not state.lost_accessories or any(map(vehicle.has_accessory, AERODYNAMIC_EFFECTS)))
    ):
        hc += setup.hc_fast - base
    if (driver := vehicle.driver) and driver.setup.driving is None:
        hc -= handling.untrained_loss[vehicle.kind]
    return hc - state.hc_loss + state.hc_adjustment


def get_max_status(fight: Fight, vehicle: Combatant) -> int:
    return max(
        get_handling_class(fight, vehicle) + vehicle.reflex_bonus, fight.rules.handling.min_status
    )


def compute_hc_loss(fight: Fight, vehicle: Combatant) -> int:
    handling, guard_loss = fight.rules.handling, 0
    if Equipment.GUARDS in vehicle.state.lowered_equipment and (
        vehicle.kind is VehicleKind.CAR or vehicle.sheet.is_reversed
    ):
        guard_loss = int(any(map(is_front_guard, list_retractable_guards(vehicle.sheet))))
    if not vehicle.flat_wheels:
        return guard_loss
    is_active = vehicle.has_accessory(Effect.ACTIVE_SUSPENSION)
    lost_wheels = () if is_active else vehicle.state.lost_wheels
    tireless, wheelless = split_bare_corners(vehicle.wheels, vehicle.flat_wheels, lost_wheels)
    return len(tireless) * handling.tire_loss + len(wheelless) * handling.wheel_loss + guard_loss


def list_surfaces(fight: Fight, vehicle: Combatant) -> tuple[str, ...]:
    features = fight.conditions.features
    return (*features, "oil") if vehicle.phase.is_on_oil and "oil" not in features else features


def list_difficulty_terms(
    fight: Fight,
    vehicle: Combatant,
    base: int,
    label: str,
    *,
    is_maneuver: bool,
    is_braking: bool = False,
) -> list[Term]:
    """Return the D with its additions. D0 takes none."""
    terms = [Term(base, label)]
    if not base:
        return terms
    rules, state = fight.rules, vehicle.state
    terms += [
        Term(rules.handling.surfaces.get(name, 0), name.replace("_", " "))
        for name in list_surfaces(fight, vehicle)
    ]
    terms.append(Term(fight.conditions.weather_difficulty, "weather"))
    if relief := min(vehicle.setup.weather_relief, fight.conditions.weather_difficulty):
        terms.append(Term(-relief, "snow tires"))
    if is_braking and sum_terms(terms) > base and vehicle.has_accessory(Effect.ANTILOCK_BRAKES):
        terms.append(Term(rules.movement.antilock_surface_modifier, "antilock brakes"))
    maneuvers, driver = rules.maneuvers, vehicle.driver
    if (
        not driver
        and rules.switches.concussion
        and any(p.is_conscious and not p.is_able for p in vehicle.crew[:1])
    ):
        terms.append(Term(maneuvers.stunned_driver, "stunned driver"))
    if is_maneuver:
        is_blinded = driver is not None and driver.state.blinded_until >= fight.turn
        is_aerodynamic = state.speed >= rules.handling.fast_above and all(
            map(vehicle.has_accessory, AERODYNAMIC_EFFECTS)
        )
        terms += [
            Term(maneuvers.off_road * fight.conditions.is_off_road, "off-road"),
            Term(maneuvers.reversing * state.is_reversing, "reversing"),
            Term(maneuvers.substitute_driver * bool(state.substitute), "substitute driver"),
            Term(maneuvers.blinded * is_blinded, "blinded"),
            Term(maneuvers.aerodynamic_modifier * is_aerodynamic, "spoiler and airdam"),
        ]
    return [term for term in terms if term.amount]


def roll_control(fight: Fight, vehicle: Combatant, label: str, target: ControlTarget) -> bool:
    """Return whether control is kept."""
    if target is Certainty.SAFE:
        return True
    if target is Certainty.LOST:
        text, roll = f"{vehicle.name} loses control, with no roll", Roll(None, None, False)
    else:
        prompt = f"Control roll of {vehicle.name} ({label}): needs {target}"
        total = fight.roll_dice(vehicle, f"{label}/control", D6, prompt)
        roll = Roll(total, target, total >= target)
        text = (
            f"{vehicle.name} {'keeps' if roll.is_success else 'loses'} control: "
            f"rolled {total}, needs {target}"
        )
    fight.add_event(EventKind.CONTROL, vehicle, text, "handling", roll=roll)
    return bool(roll.is_success)


def apply_difficulty(
    fight: Fight,
    vehicle: Combatant,
    terms: Sequence[Term],
    *,
    is_maneuver: bool,
    speed: float | None = None,
    crash_terms: Sequence[Term] = (),
    fishtail_side: int = 0,
) -> bool:
    """Lower the handling status by terms, roll for control at speed, and return if it is kept."""
    state, label, difficulty = vehicle.state, terms[0].label, max(sum_terms(terms), 0)
    speed = state.speed if speed is None else speed
    state.handling, target = driving.apply_difficulty(
        fight.rules, speed, state.handling, difficulty
    )
    vehicle.phase.difficulty += difficulty
    kind, rule = (EventKind.MANEUVER, "maneuvers") if is_maneuver else (EventKind.HAZARD, "hazards")
    text = f"{vehicle.name}: {label}, D{difficulty}; handling {state.handling}"
    fight.add_event(kind, vehicle, text, rule, terms, amount=difficulty)
    if roll_control(fight, vehicle, label, target):
        return True
    modifiers = [*_list_crash_terms(fight, vehicle, speed, difficulty), *crash_terms]
    roll_crash(fight, vehicle, 1 if is_maneuver else 2, label, modifiers, fishtail_side)
    return False


def apply_hazard(
    fight: Fight,
    vehicle: Combatant,
    base: int,
    label: str,
    speed: float | None = None,
    fishtail_side: int = 0,
) -> None:
    """A pedestrian, a rolling vehicle and one that is parked for good have no hazards."""
    is_parked = not (vehicle.state.speed or speed or vehicle.can_move)
    if not (vehicle.is_pedestrian or is_parked or _is_rolling(vehicle)):
        terms = list_difficulty_terms(fight, vehicle, base, label, is_maneuver=False)
        apply_difficulty(
            fight, vehicle, terms, is_maneuver=False, speed=speed, fishtail_side=fishtail_side
        )


def resolve_pending_hazards(fight: Fight) -> None:
    while fight.pending_hazards:
        vehicle, difficulty, label, is_last_tire, crash_terms = fight.pending_hazards.pop(0)
        if is_last_tire:
            vehicle.state.handling = fight.rules.handling.min_status
        if crash_terms is None:
            apply_hazard(fight, vehicle, difficulty, label)
        elif vehicle.state.speed and not _is_rolling(vehicle):
            terms = _list_crash_terms(fight, vehicle, vehicle.state.speed, difficulty or None)
            roll_crash(fight, vehicle, 1, label, [*terms, *crash_terms])


def restrict_aim(vehicle: Combatant, modifier: int | None) -> None:
    """Apply the worst modifier until the turn ends. None allows no aimed fire."""
    if modifier is None:
        vehicle.turn.is_aim_banned = True
    else:
        vehicle.turn.aim_modifier = min(vehicle.turn.aim_modifier, modifier)


def roll_crash(
    fight: Fight,
    vehicle: Combatant,
    table: int,
    label: str,
    terms: Sequence[Term],
    fishtail_side: int = 0,
) -> None:
    """Roll on crash table 1 or 2, and leave the result to open the vehicle's next move."""
    state = vehicle.state
    roll = fight.roll_dice(
        vehicle, f"{label}/crash {table}", TWO_D6, f"Crash table {table} for {vehicle.name}"
    )
    total, row = driving.resolve_crash(fight.rules, table, roll, terms)
    restrict_aim(vehicle, row.to_hit)
    text = f"{vehicle.name}: crash table {table}, total {total}: {row.result.label}"
    if table == 1:
        state.crash = driving.select_worst_result(filter(None, (state.crash, row.result)))
        state.controlled_skid = 0
    elif row.squares > abs(state.fishtail):
        prompt = f"Which way does {vehicle.name} fishtail?"
        side = (
            fishtail_side
            or 2 * fight.choose_index(vehicle, f"{label}/fishtail", ("left", "right"), prompt) - 1
        )
        state.fishtail = side * row.squares
        text += f" to the {'right' if side > 0 else 'left'}"
    text += (
        "; no aimed fire this turn" if row.to_hit is None else f"; {row.to_hit} to hit this turn"
    )
    fight.add_event(
        EventKind.CRASH, vehicle, text, "crashes", [Term(roll, "rolled"), *terms], roll=Roll(roll)
    )
    if table == 2 and row.requires_table_1:
        roll_crash(fight, vehicle, 1, label, terms)


def _list_crash_terms(
    fight: Fight, vehicle: Combatant, speed: float, difficulty: int | None
) -> list[Term]:
    return driving.list_crash_terms(
        fight.rules, speed, difficulty, vehicle.driving_skill, fight.conditions.is_off_road
    )


def _is_rolling(vehicle: Combatant) -> bool:
    state = vehicle.state
    return (
        state.motion is Motion.ROLLING
        or state.has_exploded
        or driving.is_at_least(state.crash, CrashResult.ROLL)
    )
