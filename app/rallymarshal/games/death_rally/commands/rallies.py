"""Commands to start a rally, adjust times, withdraw entrants and break ties."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.rules import seeds
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.commands import open_stage, record_action
from rallymarshal.campaign.stages.state import (
    evaluate_rules,
    get_latest_stage_state,
    get_standings,
    load_stage_input,
)
from rallymarshal.core import ledger
from rallymarshal.core.dice import Dice
from rallymarshal.core.encoding import get_tag
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EntrantId, EventId, StageId, VehicleId
from rallymarshal.core.text import clean_text
from rallymarshal.core.times import format_gap
from rallymarshal.games.death_rally.commands import event_terms, roster
from rallymarshal.games.death_rally.rules.event_tables import MAX_STAGES, EventPlan, StagePlan
from rallymarshal.games.death_rally.rules.setup import TimeAdjustment, Withdrawal
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import unpack_value
from rallymarshal.storage.rows import (
    Entrant,
    Event,
    EventState,
    RefereeAction,
    Stage,
    Team,
    Vehicle,
)


class RallyTerms(Struct, frozen=True):
    """A rally's copy of its event plan, unaffected by later edits to the event."""

    plan: EventPlan


def get_rally_terms(event: Event) -> RallyTerms:
    return unpack_value(event.terms, RallyTerms)


def create_custom_plan(*, stage_count: int, climate: str = "temperate") -> EventPlan:
    return resize_plan(EventPlan("Custom rally", (StagePlan(climate=climate),)), stage_count)


def extend_plan(plan: EventPlan, stage_count: int) -> EventPlan:
    if stage_count < len(plan.stages):
        raise ValidationError(f"{plan.name} has at least {len(plan.stages)} stages.")
    return resize_plan(plan, stage_count)


def resize_plan(plan: EventPlan, stage_count: int) -> EventPlan:
    if not 1 <= stage_count <= MAX_STAGES:
        raise ValidationError(f"A rally has 1 to {MAX_STAGES} stages, not {stage_count}.")
    padded_stages = plan.stages + plan.stages[-1:] * stage_count
    return replace(plan, stages=padded_stages[:stage_count])


def roll_stage_count(db: Database) -> int:
    return Dice(2).roll_total(seeds.create_campaign_rng(db, "stages", db.count_rows(Event)))


def start_rally(
    db: Database,
    *,
    plan: EventPlan,
    vehicle_ids: Sequence[VehicleId],
    name: str = "",
    override: str = "",
) -> EventId:
    vehicles = [db.get_row(Vehicle, vehicle_id) for vehicle_id in dict.fromkeys(vehicle_ids)]
    if not vehicles:
        raise ValidationError("Select at least one car for the rally.")
    for vehicle in vehicles:
        if vehicle.hc is None:
            raise ValidationError(f"{vehicle.name} needs an HC before it can race.")
    rules, violations = get_active_rules(db, Rules), []
    for team_id in dict.fromkeys(vehicle.team_id for vehicle in vehicles):
        team = db.get_row(Team, team_id)
        if other_rally := roster.find_unsettled_rally(db, team_id):
            raise ValidationError(
                f"{team.name} is still in {other_rally.name}. Finish and settle that first."
            )
        team_vehicles = [vehicle for vehicle in vehicles if vehicle.team_id == team_id]
        violations.append(event_terms.find_entry_violation(rules, plan, team.name, team_vehicles))
    for violation in filter(None, violations):
        log.require_override(db, violation, override)
    event, _ = lifecycle.create_event(
        db,
        game=Rules.game,
        name=name or plan.name,
        entries=[lifecycle.EventEntry(v.name, v.team_id, v.id) for v in vehicles],
    )
    lifecycle.set_terms(db, event, RallyTerms(plan))
    event_terms.grant_entry_gifts(db, event, plan)
    open_stage(db, event_id=event.id)
    return event.id


def adjust_time(db: Database, *, entrant_id: EntrantId, tenths: int, reason: str) -> None:
    """Add `tenths` to the entrant's start time before the reveal, or to its finish time after."""
    name, stage_id = _require_active_entrant(db, entrant_id)
    if stage_id is None:
        teams.adjust_account(
            db, account=ledger.get_time_account(entrant_id), amount=tenths, reason=reason
        )
        return
    if not tenths or not reason.strip():
        raise ValidationError("Enter a time and a reason.")
    action = TimeAdjustment(entrant_id, tenths, clean_text(reason))
    text = f"Adjust time for {name}: {format_gap(tenths)}, {action.reason}"
    record_action(db, stage_id=stage_id, action=action, text=text, public=True)


def withdraw_entrant(db: Database, *, entrant_id: EntrantId) -> None:
    name, stage_id = _require_active_entrant(db, entrant_id)
    entrant = db.update_row(db.get_row(Entrant, entrant_id), withdrawn=True)
    log.write_log_entry(
        db, f"{name} withdraws", event_id=entrant.event_id, public=True, headline=True
    )
    if stage_id is not None:
        text = f"{name} leaves the stage"
        record_action(db, stage_id=stage_id, action=Withdrawal(entrant_id), text=text, public=True)


def reinstate_entrant(db: Database, *, entrant_id: EntrantId) -> None:
    """Revert a withdrawal, provided that no stage has been raced since."""
    entrant = db.get_row(Entrant, entrant_id)
    event = db.get_row(Event, entrant.event_id)
    name = entrants.get_entrant_infos(db, event.id)[entrant_id].name
    if not entrant.withdrawn:
        raise ValidationError(f"{name} hasn't withdrawn.")
    if event.state is EventState.SETTLED:
        raise ValidationError(f"{event.name} is settled. Correct it from the timeline.")
    for action in db.find_rows(RefereeAction.Filter(event_id=event.id, kind=get_tag(Withdrawal))):
        if action.detail["car"] == entrant_id:
            raise ValidationError(
                f"{name} left during a stage. Delete the withdrawal on the timeline."
            )
    clear_withdrawal(db, entrant_id)


def clear_withdrawal(db: Database, entrant_id: EntrantId) -> None:
    entrant = db.get_row(Entrant, entrant_id)
    name = entrants.get_entrant_infos(db, entrant.event_id)[entrant_id].name
    for stage in db.find_rows(Stage.Filter(event_id=entrant.event_id)):
        is_absent = entrant_id not in load_stage_input(db, stage).setup.cars
        if is_absent and evaluate_rules(db, stage)[1].locked:
            raise ValidationError(
                f"Stage {stage.number} was raced without {name}, so it stays withdrawn. "
                "To reinstate it, undo back to the withdrawal."
            )
    db.update_row(entrant, withdrawn=False)
    log.write_log_entry(
        db, f"{name} is back in", event_id=entrant.event_id, public=True, headline=True
    )


def find_tied_entrants(db: Database, event_id: EventId) -> list[int]:
    """Return the entrants that share a position, in standings order."""
    rows = get_standings(db, event_id)
    position_counts = Counter(row.position for row in rows)
    return [row.entrant for row in rows if row.position and position_counts[row.position] > 1]


def break_tie(db: Database, *, entrant_id: EntrantId) -> None:
    """Rank the entrant ahead of the others that share its final position."""
    name, _ = _require_active_entrant(db, entrant_id)
    entrant = db.get_row(Entrant, entrant_id)
    if db.get_row(Event, entrant.event_id).state is not EventState.OVER:
        raise ValidationError("Only a final tie can be broken, once the last stage is closed.")
    if entrant_id not in find_tied_entrants(db, entrant.event_id):
        raise ValidationError(f"{name} isn't tied with anyone.")
    total = postings.get_balance(db, ledger.get_time_account(entrant_id))
    for other in db.find_rows(Entrant.Filter(event_id=entrant.event_id)):
        is_tied = postings.get_balance(db, ledger.get_time_account(other.id)) == total
        if is_tied and other.id != entrant_id and other.tiebreak >= entrant.tiebreak:
            db.update_row(other, tiebreak=other.tiebreak + 1)
    log.write_log_entry(db, f"{name} takes the tie", event_id=entrant.event_id, public=True)


def _require_active_entrant(db: Database, entrant_id: EntrantId) -> tuple[str, StageId | None]:
    """Return the entrant's name, and the id of the stage that it is racing, if any."""
    entrant = db.get_row(Entrant, entrant_id)
    event = db.get_row(Event, entrant.event_id)
    name = entrants.get_entrant_infos(db, event.id)[entrant_id].name
    if event.state is EventState.SETTLED:
        raise ValidationError(f"{event.name} is settled. Correct it from the timeline.")
    if entrant.withdrawn:
        raise ValidationError(f"{name} has withdrawn.")
    stage_state = get_latest_stage_state(db, event.id)
    return name, stage_state.stage.id if stage_state and stage_state.context.locked else None
