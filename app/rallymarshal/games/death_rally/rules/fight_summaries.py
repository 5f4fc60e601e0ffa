"""Converts the combat engine's summary of a fight to the terms of a rally stage."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rallymarshal.car_wars.combat.enums import Presence
from rallymarshal.car_wars.combat.state import Attacker
from rallymarshal.car_wars.combat.summary import (
    Condition,
    FightSummary,
    PersonSummary,
    VehicleSummary,
)
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.core.ids import CharacterId, EventId
from rallymarshal.games.death_rally.rules import answer_keys, personal_gear, skills
from rallymarshal.games.death_rally.rules.encounter_tables import Effect
from rallymarshal.games.death_rally.rules.fight_game import FightTerms
from rallymarshal.games.death_rally.rules.result import (
    Escape,
    Fate,
    Feats,
    Kill,
    KillMethod,
    Outcome,
)
from rallymarshal.games.death_rally.rules.tracked_results import CarLosses, TrackedResult


def build_tracked_result(
    event_id: EventId, terms: FightTerms, summary: FightSummary
) -> TrackedResult:
    outcomes = {
        terms.cars[vehicle.combatant].id: _build_outcome(terms, summary, vehicle)
        for vehicle in summary.vehicles
        if vehicle.combatant in terms.cars
    }
    fates = {
        character_id: Fate.COMBAT if person.condition is Condition.DEAD else Fate.INJURED
        for character_id, person in _iter_characters(terms, summary)
        if person.condition is Condition.DEAD or person.wounds > 0
    }
    return TrackedResult(event_id, True, outcomes, fates, summary.restart_count)


def build_car_losses(
    rules: CombatRules, terms: FightTerms, summary: FightSummary
) -> dict[int, CarLosses]:
    setups = {setup.id: setup for setup in terms.setup.combatants}
    losses = {}
    for vehicle in (v for v in summary.vehicles if v.combatant in terms.cars):
        setup = setups[vehicle.combatant]
        crew = {c: p for c, p in _iter_characters(terms, summary) if p.combatant == setup.id}
        # A paramedic saves someone at 0 DP, and the ledger records that as knocked out.
        max_wounds = {p.name: p.dp - 1 - setup.losses.get(p.name, 0) for p in setup.crew}
        wounds = {
            character_id: min(person.wounds, max_wounds[person.name])
            for character_id, person in crew.items()
            if person.wounds and person.condition is not Condition.DEAD
        }
        shots_fired, people = dict(vehicle.shots_fired), {p.name: p for p in summary.people}
        for person in setup.crew:
            shots_fired |= personal_gear.distribute_shots(
                rules,
                personal_gear.list_carried_parts(person, setup.sheet.parts),
                setup.shots_fired,
                people[person.name].shots_fired,
                people[person.name].grenades_used,
            )
        losses[terms.cars[setup.id].id] = CarLosses(
            vehicle.losses,
            shots_fired,
            vehicle.lost_wheels,
            vehicle.lost_accessories,
            vehicle.unplaced_damage,
            wounds,
            {c: person.armor_loss for c, person in crew.items() if person.armor_loss > 0},
            vehicle.unplaced_collision_damage,
        )
    return losses


def count_tallies(
    terms: FightTerms, summary: FightSummary, car: int, effects: Iterable[Effect]
) -> dict[str, int]:
    """Return by answer key the tallies of the encounter of car that the fight decides."""
    kill_counts = Counter(
        _get_shooter_id(summary, person.attacker)
        for person in summary.people
        if person.attacker
        and person.condition is Condition.DEAD
        and terms.encounters.get(person.combatant) == car
    )
    tallies = {}
    for effect in (effect for effect in effects if effect.tally):
        for character_id, person in _iter_characters(terms, summary):
            key = answer_keys.get_tally_key(car, effect.tally, character_id)
            if effect.max_count > 1:
                tallies[key] = min(kill_counts[character_id], effect.max_count)
            elif effect.skill == skills.HANDGUNNER:
                tallies[key] = person.has_used_hand_weapon
            elif person.has_fired_vehicle_weapon and effect.skill == skills.GUNNER:
                tallies[key] = True
    return tallies


def _iter_characters(
    terms: FightTerms, summary: FightSummary
) -> Iterator[tuple[CharacterId, PersonSummary]]:
    """Yield the crews of the rally's cars."""
    for person in summary.people:
        if person.character_id and person.combatant in terms.cars:
            yield CharacterId(person.character_id), person


def _get_origin(summary: FightSummary, attacker: Attacker) -> int:
    """Return the combatant in which attacker entered the fight."""
    return next(
        (p.combatant for p in summary.people if p.name == attacker.person), attacker.combatant
    )


def _get_shooter_id(summary: FightSummary, attacker: Attacker) -> CharacterId | None:
    """Return the character who aimed the attack, or None if nobody did."""
    character_id = next((p.character_id for p in summary.people if p.name == attacker.person), None)
    return CharacterId(character_id) if character_id else None


def _get_kill_method(summary: FightSummary, attacker: Attacker) -> KillMethod:
    if not attacker.is_hand_weapon:
        return KillMethod.RAM if attacker.is_collision else KillMethod.VEHICLE
    is_aboard = any(vehicle.combatant == attacker.combatant for vehicle in summary.vehicles)
    return KillMethod.HAND_WEAPON if is_aboard else KillMethod.ON_FOOT


def _is_wrecked(vehicle: VehicleSummary) -> bool:
    return vehicle.is_killed or not vehicle.is_drivable


def _build_outcome(terms: FightTerms, summary: FightSummary, vehicle: VehicleSummary) -> Outcome:
    sides = {setup.id: setup.side for setup in terms.setup.combatants}
    side, escaped = sides[vehicle.combatant], summary.escaped or 0
    kills = tuple(
        Kill(
            terms.cars[victim.combatant].id if victim.combatant in terms.cars else None,
            _get_shooter_id(summary, victim.killer),
            _get_kill_method(summary, victim.killer),
        )
        for victim in sorted(summary.vehicles, key=lambda victim: victim.combatant)
        if victim.killer
        and _get_origin(summary, victim.killer) == vehicle.combatant
        and sides.get(victim.combatant) != side
    )
    pedestrian_counts = Counter(
        victim.attacker.person
        for victim in summary.people
        if victim.attacker
        and victim.is_on_foot
        and sides.get(victim.combatant) != side
        and _get_kill_method(summary, victim.attacker) is KillMethod.ON_FOOT
    )
    feats = {
        character_id: Feats(
            person.has_fired_vehicle_weapon or None,
            person.has_attacked_on_foot,
            person.save_count,
            pedestrian_count=pedestrian_counts[person.name],
        )
        for character_id, person in _iter_characters(terms, summary)
        if person.combatant == vehicle.combatant
    }
    escape = Escape.ARMED if summary.getaways.get(vehicle.combatant) else Escape.UNARMED
    is_yielding = escaped in terms.cars and sides[escaped] != side and not _is_wrecked(vehicle)
    return Outcome(
        wrecked=_is_wrecked(vehicle),
        surrendered=vehicle.presence is Presence.SURRENDERED,
        abandoned=vehicle.was_abandoned_intact,
        got_away=escape if vehicle.combatant in summary.getaways else Escape.NO,
        yields_to=terms.cars[escaped].id if is_yielding else None,
        kills=kills,
        feats={character_id: feat for character_id, feat in feats.items() if feat != Feats()},
    )
