"""What tables forget. All of it is for the referee only."""

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.enums import Motion
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.shooting import sum_fire_points
from rallymarshal.car_wars.combat.queries import list_free_people
from rallymarshal.core.text import format_count


def list_reminders(fight: Fight, combatant_id: int) -> list[str]:
    """Return short notes on what is pending for the combatant, most urgent first."""
    combatant = fight.combatants[combatant_id]
    state, turn = combatant.state, fight.state.turn
    pending = sum(hit.attack.amount for hit in fight.pending_hits if hit.target is combatant)
    notes: list[tuple[object, str]] = [
        (state.unplaced_damage, f"{state.unplaced_damage} damage to place"),
        (state.is_burning, "On fire"),
        (state.crash, f"Next move: {state.crash and state.crash.label}"),
        (state.fishtail, "Next move: fishtail"),
        (state.controlled_skid, "Next move: controlled skid"),
        (state.motion is not Motion.NORMAL, state.motion[0].upper() + state.motion[1:]),
        (state.airborne_distance, f'Lands in {state.airborne_distance:g}"'),
        (state.is_curve_pending, f"Curve: needs a {fight.rules.road.curve_degrees}° bend"),
        (pending, f"{pending} damage lands at the end of the phase"),
        (combatant.turn.is_aim_banned, "No aimed fire this turn"),
        (combatant.turn.aim_modifier, f"{combatant.turn.aim_modifier} to hit this turn"),
        (points := sum_fire_points(state.fire_points, turn), format_count(points, "fire point")),
        (not combatant.has_power, "No power plant"),
        (state.painted_until >= turn, f"Windows painted through turn {state.painted_until}"),
        (state.parked_until >= turn, f"Can start in turn {state.parked_until + 1}"),
        (state.automatic, f"On automatic: {', '.join(state.automatic)}"),
    ]
    reminders = [text for is_due, text in notes if is_due] + _list_timers(fight, combatant)
    reminders += [
        f"Sustained fire: {_format_weapon(fight, combatant, key)} "
        f"at {fight.combatants[fire.target].name}"
        for key, fire in state.sustained.items()
        if fire.last_turn == turn - 1
    ]
    action_count = len(list_free_people(fight, combatant_id))
    return reminders + [f"{format_count(action_count, 'firing action')} left"] * bool(action_count)


def _format_weapon(fight: Fight, combatant: Combatant, key: str) -> str:
    """key is a mounted weapon's name, or `person/id` for a hand weapon."""
    person, _, weapon_id = key.rpartition("/")
    if key in combatant.weapons or weapon_id not in fight.rules.hand_weapons:
        return key
    return f"{fight.rules.hand_weapons[weapon_id].name} of {person}"


def _list_timers(fight: Fight, combatant: Combatant) -> list[str]:
    turn, notes = fight.state.turn, []
    for person in combatant.crew:
        state = person.state
        last_turns = {
            "is busy": state.busy_until,
            "is blinded": state.blinded_until,
            "is gassed": state.gassed_until,
            "can be saved": state.dying_since
            and state.dying_since + fight.rules.pedestrians.paramedic_turns,
        }
        notes += [
            f"{person.name} {text} through turn {last}"
            for text, last in last_turns.items()
            if last >= turn
        ]
        if (phase_count := state.stunned_until - fight.state.clock + 1) > 0:
            notes.append(f"{person.name} is stunned for {format_count(phase_count, 'phase')}")
    for grenade in fight.state.grenades:
        if grenade.attacker.combatant == combatant.id:
            timing = (
                f"as turn {grenade.explodes_in_turn} ends"
                if grenade.explodes_in_turn
                else "on landing"
            )
            notes.append(f"The grenade of {grenade.attacker.person} goes off {timing}")
    return notes
