"""Connects the Death Rally rules to the campaign's roster and ledger."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from rallymarshal.campaign.game_adapter import GameAdapter, PendingItem
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import careers, entrants, teams
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.state import get_answers, load_stored_result
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core import ledger, rule_tables
from rallymarshal.core.dice import RandomSource
from rallymarshal.core.encoding import get_tag
from rallymarshal.core.ids import CharacterId, EntrantId, EventId, StageId, TeamId, VehicleId
from rallymarshal.core.ledger import Account, Balances
from rallymarshal.games.death_rally.commands import event_terms, rallies, roster
from rallymarshal.games.death_rally.rules import tracked_results, vehicle_state
from rallymarshal.games.death_rally.rules.game import DEATH_RALLY
from rallymarshal.games.death_rally.rules.public_schedule import PublicSchedule
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.setup import Car, Person, Setup, Withdrawal
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Entrant, Event, RefereeAction, Stage, Team, Vehicle
lazy from rallymarshal.car_wars.catalog.catalog import Catalog
lazy from rallymarshal.car_wars.combat.tables import CombatRules
lazy from rallymarshal.games.death_rally.commands import (
    auto_maintenance,
    body_armor,
    crew_damage,
    encounters,
    enemies,
    past_rallies,
    pending_items,
    public_schedule,
    referee_teams,
    settlements,
    stage_setups,
)
lazy from rallymarshal.games.death_rally.commands.tracked_fights import automatic, stage_hooks


class DeathRallyAdapter(GameAdapter):
    game = DEATH_RALLY

    def get_extra_rulebooks(self) -> dict[str, type[rule_tables.Rulebook]]:
        return {"Car Wars parts": Catalog, "Car Wars combat": CombatRules}

    def build_setup(self, db: Database, event: Event, number: int) -> Setup:
        plan = rallies.get_rally_terms(event).plan
        active_entrants = db.find_rows(Entrant.Filter(event_id=event.id, withdrawn=False))
        team_ids = entrants.get_team_ids(db, event.id, withdrawn=False)
        people = {
            c.id: Person(c.name, c.team_id) for c in roster.get_available_characters(db, team_ids)
        }
        vehicles = {
            vehicle.id: vehicle for vehicle in db.find_rows(Vehicle.Filter(team_id=team_ids))
        }
        styles = {team.id: team.style for team in db.find_rows(Team.Filter(id=team_ids))}
        cars: dict[int, Car] = {}
        rules, balances = get_active_rules(db, Rules), entrants.get_event_balances(db, event.id)
        for entrant in active_entrants:
            # A car from imported results may have no vehicle or HC yet, and then can't start.
            vehicle = vehicles.get(entrant.vehicle_id or VehicleId(0)) or Vehicle(
                team_id=TeamId(0), name=""
            )
            if vehicle.hc is None:
                vehicle = replace(vehicle, driver_id=None)
            car = Car(
                id=entrant.id,
                vehicle=vehicle.id,
                team=vehicle.team_id,
                hc=vehicle.hc or 0,
                kind=vehicle.kind,
                hc_fast=vehicle.hc_fast,
                hc_off_road=vehicle.hc_off_road,
                top_speed=vehicle.top_speed,
                snow_tires=vehicle.snow_tires,
                earth_station=vehicle.earth_station,
                driver=vehicle.driver_id if vehicle.driver_id in people else None,
                gunner=vehicle.gunner_id if vehicle.gunner_id in people else None,
                weight=vehicle.weight,
                design=vehicle.design if vehicle.tracked else None,
                dropped_weapons=tuple(part.name for part in vehicle.design.parts if part.dropped),
                gas_engine=vehicle.design.gas_engine,
                style=styles.get(vehicle.team_id, ""),
                is_reversed=vehicle.design.is_reversed,
            )
            car = replace(car, suits=crew_damage.get_suits(db, car.crew if car.design else ()))
            cars[entrant.id] = vehicle_state.apply_existing_damage(rules, car, balances)
        stage = plan.stages[number - 1]
        terms, prior_prestige = (
            replace(plan, stages=(stage,)),
            _compute_prior_prestige(db, event.id),
        )
        return Setup(len(plan.stages), stage, cars, people, terms, prior_prestige, is_legacy=False)

    def on_stage_closed(self, db: Database, event: Event, result: StageResult) -> None:
        careers.record_crews(db, result.crews, replace_existing=result.number == 1)
        for entrant_id, hc in result.off_road_hcs.items():
            vehicle = db.get_row(Vehicle, db.get_row(Entrant, entrant_id).vehicle_id or 0)
            if vehicle.hc_off_road is None:
                db.update_row(vehicle, hc_off_road=hc)
        body_armor.apply_stage_suit_hits(db, event, result)
        if self.game.is_last_stage(result):
            # Activate clones now, so that they count in the settlement.
            self.run_between_stages(db, event, interactive=True)

    def refresh_locked_stage(self, db: Database, stage: Stage) -> None:
        stage_setups.record_prestige_adjustments(db, stage)

    def on_stage_corrected(self, db: Database, original: Stage) -> None:
        stage_setups.correct_off_road_hcs(db, original)
        if (stage := db.get_row(Stage, original.id)).result is not None:
            event = db.get_row(Event, stage.event_id)
            body_armor.apply_stage_suit_hits(db, event, load_stored_result(db, stage))

    def on_answers_submitted(
        self, db: Database, stage_id: StageId, answered_keys: Collection[str]
    ) -> None:
        enemies.pin_revealed_enemies(db, stage_id)
        if _has_tracked_fights(db, stage_id):
            stage_hooks.stop_superseded_fights(db, stage_id)
        referee_teams.submit_auto_answers(db, stage_id, answered_keys)

    def play_out_fights(self, db: Database, stage: Stage) -> None:
        automatic.play_out_stage_fights(db, stage)

    def prepare_auto_play(self, db: Database, stage: Stage) -> None:
        if _has_tracked_fights(db, stage.id):
            stage_hooks.stop_open_fights(db, stage.id)

    def on_stage_discarding(self, db: Database, stage: Stage) -> None:
        if _has_tracked_fights(db, stage.id):
            stage_hooks.delete_stage_fights(db, stage.id)

    def settle_event(self, db: Database, event: Event) -> None:
        settlements.pay_settlement(db, event)
        event_terms.expire_free_clones(db, event, rallies.get_rally_terms(event).plan)

    def on_action_deleted(self, db: Database, action: RefereeAction) -> None:
        if action.kind == get_tag(Withdrawal):
            rallies.clear_withdrawal(db, action.detail["car"])

    def correct_settlement(self, db: Database, event: Event, deltas: Balances) -> None:
        settlements.correct_settlement(db, event, deltas)

    def adjust_total(self, db: Database, account: Account, amount: int, reason: str) -> None:
        rallies.adjust_time(db, entrant_id=EntrantId(account.id), tenths=amount, reason=reason)

    def build_public_schedule(self, db: Database, event: Event) -> PublicSchedule:
        return public_schedule.build_public_schedule(db, event)

    def list_pending_items(self, db: Database) -> Sequence[PendingItem]:
        return [
            *encounters.list_pending_encounters(db),
            *pending_items.list_pending_paddock_items(db),
            *past_rallies.list_pending_entrants(db),
        ]

    def list_auto_events(self) -> Sequence[str]:
        return list(rule_tables.get_default_tables(Rules.game)["events"])

    def get_vehicle_kind(self, db: Database, event_key: str) -> VehicleKind:
        return event_terms.get_default_vehicle_kind(get_active_rules(db, Rules).events[event_key])

    def add_auto_team(self, db: Database, vehicle_kind: VehicleKind) -> None:
        """Only the first vehicle's damage is tracked, which keeps simulation fast."""
        team_id = referee_teams.add_referee_team(db, kind=vehicle_kind)
        for vehicle in teams.get_team_vehicles(db, team_id)[1:]:
            db.update_row(vehicle, tracked=False)

    def start_auto_event(self, db: Database, event_key: str, rng: RandomSource) -> EventId:
        for team in teams.get_active_teams(db):
            auto_maintenance.prepare_for_rally(db, team.id)
        plan = get_active_rules(db, Rules).events[event_key]
        vehicles = [
            v for team in teams.get_active_teams(db) for v in teams.get_team_vehicles(db, team.id)
        ]
        return rallies.start_rally(
            db,
            plan=plan,
            vehicle_ids=[v.id for v in vehicles],
            override="Referee-run teams race what they own",
        )

    def run_between_stages(self, db: Database, event: Event, *, interactive: bool = False) -> None:
        racing_team_ids = entrants.get_team_ids(db, event.id, withdrawn=False)
        for team_id in entrants.get_team_ids(db, event.id):
            if not interactive or (team_id in racing_team_ids and db.get_row(Team, team_id).style):
                auto_maintenance.maintain_between_stages(db, team_id)


def _has_tracked_fights(db: Database, stage_id: StageId) -> bool:
    """Return whether the stage links a fight. Otherwise the combat engine need not be imported."""
    return bool(tracked_results.find_tracked_fight_ids(get_answers(db, stage_id)))


def _compute_prior_prestige(
    db: Database, event_id: EventId
) -> dict[TeamId, dict[CharacterId, int]]:
    balances, gains = (
        entrants.get_event_balances(db, event_id),
        postings.sum_event_changes(db, event_id),
    )
    prestige_by_team: dict[TeamId, dict[CharacterId, int]] = {}
    for member in db.find_rows(
        Character.Filter(team_id=entrants.get_team_ids(db, event_id), dismissed=False)
    ):
        account = ledger.get_prestige_account(member.id)
        prior_prestige = balances.get(account, 0) - gains.get(account, 0)
        prestige_by_team.setdefault(member.team_id, {})[member.id] = prior_prestige
    return prestige_by_team


ADAPTER = DeathRallyAdapter()
