"""Reads the input of fight odds from the campaign. It is private, like the designs in it."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.state import get_latest_stage_state, load_stage_input
from rallymarshal.car_wars.combat.actions import MAX_SPEED
from rallymarshal.car_wars.combat.setup import CombatantSetup, Conditions, FightSetup
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId, StageId, VehicleId
from rallymarshal.games.death_rally.analysis.fight_odds import OddsInput
from rallymarshal.games.death_rally.commands import fights
from rallymarshal.games.death_rally.commands.tracked_fights import (
    automatic,
    combatants,
    figures,
    queries,
    start,
)
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules import hazards
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Entrant, Team, Vehicle


def build_odds_input(db: Database, setup: FightSetup) -> OddsInput:
    return OddsInput(get_rally_rules(db), get_active_rules(db, CombatRules), setup)


@cached_query
def load_fight_odds_input(
    db: Database, stage_id: StageId, fight_id: str
) -> tuple[OddsInput, dict[int, int]]:
    """Return the input for a planned fight, and each car's combatant id by entrant id.

    A fight in progress is estimated from the start of its open turn. Raise ValidationError with the
    reason if there are no odds.
    """
    if tracked := fights.get_tracked_results(db, stage_id).get(fight_id):
        live = queries.get_live_fight(db, tracked.event_id)
        terms, turn_input = live.terms, load_stage_input(db, live.turn_state.stage)
        checkpoint = turn_input.previous.checkpoint if turn_input.previous else None
        odds_input = OddsInput(get_rally_rules(db), turn_input.rules, terms.setup, checkpoint)
    else:
        _require_design(automatic.find_undesigned_vehicle(db, stage_id, fight_id))
        terms = start.build_fight_terms(db, stage_id, fight_id)
        odds_input = build_odds_input(db, terms.setup)
    return odds_input, {info.id: combatant_id for combatant_id, info in terms.cars.items()}


def load_trial_odds_input(
    db: Database, event_id: EventId, speeds: Mapping[int, float]
) -> OddsInput:
    """Return the input for a fight between the entrants in speeds, front first, at those speeds.

    Their combatant ids count from 1. No stored speed is read. The conditions are the announced
    ones, or else a good road. Raise ValidationError if a vehicle has no design.
    """
    stage_state = get_latest_stage_state(db, event_id)
    conditions = stage_state.result.conditions if stage_state and not stage_state.closed else None
    lineup: list[CombatantSetup] = []
    for index, (entrant_id, speed) in enumerate(speeds.items()):
        entrant = db.get_row(Entrant, entrant_id)
        if entrant.vehicle_id is None:
            raise ValidationError("No fight odds: a car has no vehicle.")
        combatant = build_rival(db, entrant.vehicle_id, lineup)
        combatant = replace(combatant, speed=min(speed, MAX_SPEED), start_rank=index)
        if stage_state and conditions:
            stage_input = load_stage_input(db, stage_state.stage)
            car = stage_input.setup.cars[entrant_id]
            relief = hazards.compute_snow_relief(
                stage_input.rules, car, conditions, conditions.weather.d
            )
            combatant = replace(combatant, weather_relief=relief)
        lineup.append(combatant)
    if len({combatant.side for combatant in lineup}) == 1:
        lineup = [replace(combatant, side=combatant.name) for combatant in lineup]
    road = start.build_conditions(conditions) if conditions else Conditions()
    return build_odds_input(db, FightSetup(tuple(lineup), road))


def build_rival(
    db: Database, vehicle_id: VehicleId, others: Collection[CombatantSetup] = ()
) -> CombatantSetup:
    """Return a team's vehicle with its present crew and damage, and its team's tactic."""
    vehicle = db.get_row(Vehicle, vehicle_id)
    _require_design(vehicle if figures.find_missing_figures(vehicle) else None)
    team = db.get_row(Team, vehicle.team_id)
    entry = combatants.FightEntry(vehicle_id, side=team.name)
    combatant = combatants.build_entry_combatant(db, entry, others)
    return replace(combatant, tactic=combatants.get_style_tactic(db, team.style))


def _require_design(undesigned_vehicle: Vehicle | None) -> None:
    if undesigned_vehicle:
        raise ValidationError(f"No fight odds: {undesigned_vehicle.name} has no design.")
