"""What a crash result or a stunt does to the moves that follow it."""

from msgspec.structs import replace

from rallymarshal.car_wars.combat.actions import RegainControl
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.control import restrict_aim, roll_control
from rallymarshal.car_wars.combat.enums import CrashResult, Motion
from rallymarshal.car_wars.combat.events import EventKind
from rallymarshal.car_wars.combat.fight import D6, Fight, Hit, Source
from rallymarshal.car_wars.combat.formulas.collisions import (
    get_damage_modifier,
    get_ram_dice,
    scale_ram_damage,
)
from rallymarshal.car_wars.combat.formulas.driving import (
    SQUARE,
    Certainty,
    get_control_target,
    is_at_least,
)
from rallymarshal.car_wars.combat.hits import damage_tires, land_hit, update_kill
from rallymarshal.car_wars.combat.table_rows import CrashRow, Skid, parse_dice
from rallymarshal.car_wars.damage.crashes import LANDING_FACES
from rallymarshal.car_wars.damage.resolver import Attack, DamageType
from rallymarshal.car_wars.vehicles import Location, VehicleKind
from rallymarshal.core.dice import Dice
from rallymarshal.core.errors import ValidationError


def open_move(fight: Fight, vehicle: Combatant, distance: float) -> None:
    """Apply the pending results and the present motion to a move of distance inches."""
    state = vehicle.state
    crash, fishtail, skid_squares = state.crash, state.fishtail, state.controlled_skid
    state.crash, state.fishtail, state.controlled_skid = None, 0, 0
    if fishtail:
        _report_move(
            fight,
            vehicle,
            (
                f'swings its tail {abs(fishtail) * SQUARE:g}" '
                f"to the {'right' if fishtail > 0 else 'left'}"
            ),
        )
    if crash and state.motion is not Motion.ROLLING:
        if is_at_least(crash, CrashResult.ROLL):
            _start_roll(fight, vehicle, crash)
            if crash is CrashResult.VAULT:
                return
        elif state.motion is Motion.SPINNING:
            pass  # The spinout is the worse result.
        elif crash is CrashResult.SPINOUT:
            _start_spin(fight, vehicle, fishtail)
        elif row := next((r for r in fight.rules.crashes.table_1 if r.result is crash), None):
            state.crash = row.next
            _apply_skid(fight, vehicle, row, crash.label, min(row.distance or 0, distance))
    elif skid_squares:
        skid = fight.rules.maneuvers.skids[:skid_squares][-1]
        restrict_aim(vehicle, skid.to_hit)
        _apply_skid(fight, vehicle, skid, "controlled skid", min(skid_squares * SQUARE, distance))
    if state.motion is Motion.SPINNING:
        state.quarter_turns = (state.quarter_turns + 1) % 4
        _report_move(fight, vehicle, "spins 90°")
    elif state.motion is Motion.ROLLING:
        _roll_quarter(fight, vehicle)
    elif state.motion is Motion.T_STOP:
        slow_down(fight, vehicle, fight.rules.maneuvers.t_stop_loss_step * distance, "T-stop")
    elif state.motion is Motion.BOOTLEGGER:
        slow_down(fight, vehicle, state.speed, "bootlegger reverse")


def slow_down(fight: Fight, vehicle: Combatant, amount: float, cause: str) -> None:
    state = vehicle.state
    if amount and state.speed:
        state.speed = max(state.speed - amount, 0)
        fight.add_event(
            EventKind.SPEED, vehicle, f"{vehicle.name} slows to {state.speed:g} mph ({cause})"
        )


def settle_at_rest(fight: Fight, vehicle: Combatant) -> None:
    """End the spin, roll or stunt of a vehicle whose speed is 0."""
    state = vehicle.state
    state.crash, state.fishtail, state.controlled_skid = None, 0, 0
    motion, state.motion = state.motion, Motion.NORMAL
    if motion is Motion.ROLLING:
        state.is_wrecked |= state.quarter_turns != 0 or vehicle.kind is VehicleKind.CYCLE
        face = LANDING_FACES[state.quarter_turns - 1]
        _report_move(
            fight,
            vehicle,
            (
                f"comes to rest on its "
                f"{face if state.quarter_turns else 'wheels'}{' side' * (state.quarter_turns % 2)}"
            ),
        )
        update_kill(fight, vehicle)
    elif motion is not Motion.NORMAL:
        if motion is Motion.BOOTLEGGER or (motion is Motion.SPINNING and state.quarter_turns == 2):
            state.direction = 1 if state.direction < 0 else -1
        state.quarter_turns = 0


def regain_control(fight: Fight, action: RegainControl) -> None:
    vehicle = fight.get_vehicle(action.combatant)
    state = vehicle.state
    if state.motion is not Motion.SPINNING:
        raise ValidationError(f"{vehicle.name} is not spinning.")
    if vehicle.driver is None:
        raise ValidationError(f"Nobody is driving {vehicle.name}.")
    target = get_control_target(fight.rules, state.speed, fight.rules.handling.min_status)
    if target is Certainty.LOST:
        raise ValidationError(f"No roll ends a spinout at {state.speed:g} mph.")
    action.check_rule(
        vehicle.turn.has_tried_recovery,
        f"{vehicle.name} has already tried to end its spinout this turn.",
    )
    vehicle.turn.has_tried_recovery = True
    if roll_control(fight, vehicle, "spinout", target):
        state.motion = Motion.T_STOP if state.quarter_turns % 2 else Motion.NORMAL
        state.is_reversing ^= state.quarter_turns == 2
        _report_move(
            fight,
            vehicle,
            (
                f"ends its spinout "
                f"{('forwards', 'sideways', 'backwards', 'sideways')[state.quarter_turns]}"
            ),
        )
        state.quarter_turns = 0


def _report_move(fight: Fight, vehicle: Combatant, text: str) -> None:
    fight.add_event(EventKind.CRASH, vehicle, f"{vehicle.name} {text}", "crashes")


def _apply_skid(
    fight: Fight, vehicle: Combatant, skid: CrashRow | Skid, label: str, distance: float
) -> None:
    vehicle.phase.has_maneuvered = True
    _report_move(fight, vehicle, f'skids {distance:g}" on its old heading ({label})')
    slow_down(fight, vehicle, skid.speed_loss, label)
    damage_tires(fight, vehicle, Dice(0, 6, skid.tire_damage), Source(label))


def _start_spin(fight: Fight, vehicle: Combatant, fishtail: int) -> None:
    sides = "left", "right"
    prompt = f"Which way does the tail of {vehicle.name} spin?"
    side = sides[fishtail > 0 if fishtail else fight.choose_index(vehicle, "spin", sides, prompt)]
    vehicle.state.motion, vehicle.state.quarter_turns = Motion.SPINNING, 0
    _report_move(fight, vehicle, f"spins out, tail to the {side}")
    damage_tires(
        fight, vehicle, parse_dice(fight.rules.crashes.spin_tire_damage), Source("spinout")
    )


def _start_roll(fight: Fight, vehicle: Combatant, crash: CrashResult) -> None:
    state, needed = vehicle.state, fight.rules.crashes.burn_roll
    state.motion, state.quarter_turns = Motion.ROLLING, 0
    _report_move(fight, vehicle, "turns sideways and rolls")
    if crash is CrashResult.VAULT:
        _resolve_vault(fight, vehicle)
    elif crash is CrashResult.ROLL_WITH_FIRE_CHECK and not state.is_burning:
        state.is_burning = (
            fight.roll_dice(
                vehicle, "roll/fire", D6, f"Does {vehicle.name} catch fire? On {needed} or more"
            )
            >= needed
        )
        if state.is_burning:
            fight.add_event(EventKind.FIRE, vehicle, f"{vehicle.name} catches fire", "crashes")
    state.is_flipping = False


def _resolve_vault(fight: Fight, vehicle: Combatant) -> None:
    rules, state, source = fight.rules, vehicle.state, Source("vault")
    sides = "left", "right"
    side = (
        "front"
        if state.is_flipping
        else sides[
            fight.choose_index(
                vehicle, "vault/side", sides, f"Which side does {vehicle.name} vault on?"
            )
        ]
    )
    wheels = [wheel for wheel in vehicle.wheels if side in wheel] or vehicle.wheels
    damage_tires(fight, vehicle, parse_dice(rules.crashes.vault_tire_damage), source, wheels)
    inches = fight.roll_dice(
        vehicle,
        "vault/distance",
        parse_dice(rules.crashes.vault_distance),
        f"Inches that {vehicle.name} flies",
    )
    _report_move(fight, vehicle, f'vaults {inches}"{" end over end" * state.is_flipping}')
    state.position += inches * state.direction
    state.quarter_turns = inches * rules.crashes.vault_faces % 4
    roll = fight.roll_dice(
        vehicle, "vault/ram", get_ram_dice(rules, state.speed), f"Landing damage to {vehicle.name}"
    )
    damage = scale_ram_damage(rules, roll, get_damage_modifier(rules, vehicle.setup.weight))
    face = Location(LANDING_FACES[state.quarter_turns - 1])
    land_hit(
        fight,
        Hit(
            fight.create_key(vehicle, "vault/landing"),
            vehicle,
            Attack(damage, DamageType.COLLISION),
            source,
            face,
        ),
    )
    for person in vehicle.crew:
        attack = Attack(rules.crashes.vault_occupant_damage, DamageType.ROLL, bypasses_armor=True)
        land_hit(
            fight,
            Hit(
                fight.create_key(vehicle, f"vault/{person.name}"),
                vehicle,
                attack,
                source,
                item=person.name,
            ),
        )


def _roll_quarter(fight: Fight, vehicle: Combatant) -> None:
    state, source = vehicle.state, Source("roll")
    face = Location(LANDING_FACES[state.quarter_turns])
    state.quarter_turns = (state.quarter_turns + 1) % 4
    dice = parse_dice(fight.rules.crashes.roll_damage)
    if fight.conditions.is_off_road:
        dice = replace(dice, modifier=dice.modifier + fight.rules.rollover.off_road)
    if face is Location.UNDERBODY and len(vehicle.flat_wheels) < len(vehicle.wheels):
        damage_tires(fight, vehicle, dice, source)
    else:
        damage = fight.roll_dice(
            vehicle, "roll/damage", dice, f"{vehicle.name} lands on its {face}"
        )
        land_hit(
            fight,
            Hit(
                fight.create_key(vehicle, "roll/landing"),
                vehicle,
                Attack(damage, DamageType.ROLL),
                source,
                face,
            ),
        )
