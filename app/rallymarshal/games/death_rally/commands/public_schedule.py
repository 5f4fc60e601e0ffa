"""Builds a rally's `PublicSchedule` from published data only."""

from rallymarshal.campaign.rules.versions import get_active_rules, load_stored_rules
from rallymarshal.campaign.stages.state import get_latest_result, load_stage_input
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.games.death_rally.commands import rallies, settlements
from rallymarshal.games.death_rally.rules import public_schedule, settlement
from rallymarshal.games.death_rally.rules.public_schedule import PublicSchedule, TeamEarnings
from rallymarshal.games.death_rally.rules.result import Conditions, StageResult
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, EventState, Stage


def build_public_schedule(db: Database, event: Event) -> PublicSchedule:
    plan, active_rules = rallies.get_rally_terms(event).plan, get_active_rules(db, Rules)
    stage = db.find_last_row(Stage.Filter(event_id=event.id))
    rules = load_stored_rules(db, Rules, stage.rules_id) if stage else active_rules
    result: StageResult | None = get_latest_result(db, event.id, published=True)
    risk_table: tuple[public_schedule.SpeedRow, ...] = ()
    if result and result.conditions:
        risk_table = public_schedule.build_speed_rows(
            rules, result.conditions, result.last_speeds.values()
        )
    risks = None
    if stage and result and risk_table and not result.revealed and not result.closed:
        risks = _get_cached_risks(db, stage, result, risk_table)
    earnings = []
    if event.state is EventState.SETTLED:
        payouts = settlements.get_settlement(db, event.id).payouts
        earnings = [
            TeamEarnings(team, p.prizes, p.sponsorship.total) for team, p in payouts.items()
        ]
    return PublicSchedule(
        route=tuple(stage_plan.name for stage_plan in plan.stages),
        terms=plan.terms,
        purse=settlement.compute_purse(active_rules, len(plan.stages)),
        shares=active_rules.prizes.shares,
        fight=rules.fight,
        visibility=get_visibility(db, result.conditions) if result and result.conditions else 0,
        speed_rows=risk_table,
        risks=risks,
        earnings=tuple(sorted(earnings, key=lambda team: -team.prizes - team.sponsorship)),
    )


def get_visibility(db: Database, conditions: Conditions) -> int:
    """Return the to-hit modifier of the weather, plus the combat rules' modifier for night."""
    if not conditions.night:
        return conditions.weather.visibility
    night_modifier = get_active_rules(db, CombatRules).shooting.visibility.get("night", 0)
    return conditions.weather.visibility + night_modifier


def _get_cached_risks(
    db: Database,
    stage: Stage,
    result: StageResult,
    risk_table: tuple[public_schedule.SpeedRow, ...],
) -> public_schedule.CarRisks:
    """Return the risks, cached across speed entries because no secret speed affects them."""
    return db.cache.get_or_compute(
        (_get_cached_risks, stage.id, result.conditions, risk_table),
        lambda: public_schedule.compute_car_risks(
            load_stage_input(db, stage, published=True), result, risk_table
        ),
    )
