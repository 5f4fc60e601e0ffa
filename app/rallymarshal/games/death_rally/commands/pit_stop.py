"""Work hours between stages, and the Mechanic rolls that consume them."""

import re
from collections.abc import Sequence

from msgspec import Struct

from rallymarshal.campaign.ledger.postings import find_ledger_lines, get_balance, get_balances
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules import seeds
from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.campaign.stages.state import get_latest_stage_state, load_stored_result
from rallymarshal.core import ledger
from rallymarshal.core.answer_types import TWO_D6
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.core.money import format_money, parse_money
from rallymarshal.core.text import format_count
from rallymarshal.core.times import MINUTE
from rallymarshal.games.death_rally.commands import characters, garage, pit_jobs, rallies, roster
from rallymarshal.games.death_rally.commands.job_quotes import JobQuote
from rallymarshal.games.death_rally.commands.pit_jobs import JobType, PitJob
from rallymarshal.games.death_rally.commands.transactions import (
    create_payment_posting,
    create_posting,
    get_rally_rules,
    record_transaction,
    resolve_price,
)
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.accounts import get_wounds_account
from rallymarshal.games.death_rally.rules.paddock_tables import Difficulty
from rallymarshal.games.death_rally.rules.repairs import (
    DEFAULT_TOOLS,
    Worker,
    create_worker,
    format_hours,
    run_repair_attempts,
    select_workers,
)
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Character, EventState, Stage, Vehicle


class JobReport(Struct, frozen=True):
    is_complete: bool
    text: str


def get_work_minutes_account(character_id: CharacterId) -> Account:
    """Return the account of minutes worked over the character's whole career."""
    return Account("work", OwnerType.CHARACTER, character_id)


@cached_query
def find_preceding_stage(db: Database, team_id: TeamId) -> Stage | None:
    """Return the last closed stage of the team's rally. None between rallies (unlimited hours)."""
    rally = roster.find_unsettled_rally(db, team_id)
    if rally is None or rally.state is not EventState.OPEN:
        return None
    return next(
        (
            s
            for s in db.find_newest_rows(Stage.Filter(event_id=rally.id), 2)
            if s.result is not None
        ),
        None,
    )


@cached_query
def compute_remaining_minutes(db: Database, character_id: CharacterId) -> Explanation | None:
    team_id, rules = db.get_row(Character, character_id).team_id, get_rally_rules(db)
    if (stage := find_preceding_stage(db, team_id)) is None:
        return None
    is_racer = any(character_id in crew for crew in load_stored_result(db, stage).crews.values())
    hours = rules.work_hours.racer if is_racer else rules.work_hours.support
    work_postings = find_ledger_lines(db, get_work_minutes_account(character_id), stage_id=stage.id)
    return rules.build_explanation(
        "work_hours",
        "Minutes of work left",
        Term(hours * 60, "as a racer" if is_racer else "as support crew"),
        *(Term(-posting.amount, posting.reason.text) for posting in work_postings),
    )


def build_workers(
    db: Database,
    quote: JobQuote,
    mechanics: Sequence[CharacterId],
    tools: str,
    *,
    overtime: bool = False,
) -> list[Worker]:
    return create_workers(db, quote.difficulty, mechanics, tools, overtime=overtime)


@cached_query
def list_fit_character_ids(db: Database, team_id: TeamId) -> list[CharacterId]:
    """Return the team's living, free and conscious characters."""
    members = roster.get_available_characters(db, (team_id,))
    balances = get_balances(db, OwnerType.CHARACTER, (member.id for member in members))
    limit = get_rally_rules(db).wounds.knocked_out
    return [m.id for m in members if balances.get(get_wounds_account(m.id), 0) < limit]


def create_workers(
    db: Database,
    difficulty: Difficulty,
    mechanics: Sequence[CharacterId],
    tools: str,
    *,
    overtime: bool = False,
) -> list[Worker]:
    workers = []
    for character_id in mechanics:
        remaining_minutes = None if overtime else compute_remaining_minutes(db, character_id)
        level, minutes = (
            characters.get_mechanic_level(db, character_id),
            remaining_minutes.total if remaining_minutes else None,
        )
        workers.append(
            create_worker(get_rally_rules(db), character_id, level, difficulty, tools, minutes)
        )
    return workers


def get_default_tools(db: Database) -> str:
    tools = get_rally_rules(db).mechanic.tools
    return DEFAULT_TOOLS if DEFAULT_TOOLS in tools else next(iter(tools))


def select_best_mechanics(
    db: Database,
    team_id: TeamId,
    quote: JobQuote,
    tools: str,
    salvage_crew_ids: Sequence[CharacterId] = (),
) -> list[CharacterId]:
    """Return the best characters for the job, among those with the skill and the hours."""
    crew = salvage_crew_ids or [
        member.id for member in roster.get_available_characters(db, (team_id,))
    ]
    workers = build_workers(db, quote, crew, tools, overtime=bool(salvage_crew_ids))
    conscious = [worker for worker in workers if not roster.is_knocked_out(db, worker.id)]
    return [worker.id for worker in select_workers(get_rally_rules(db), conscious)]


def get_salvage_crew(db: Database, job: PitJob) -> tuple[CharacterId, ...]:
    """Return the crew for a salvage job during a stage, otherwise an empty tuple.

    Such a job adds to the stage time and isn't limited by work hours.
    """
    vehicle = db.get_row(Vehicle, job.vehicle_id)
    entrant = roster.find_vehicle_entrant(db, vehicle) if job.task is JobType.SALVAGE else None
    stage_state = get_latest_stage_state(db, entrant.event_id) if entrant else None
    return (
        stage_state.result.crews.get(entrant.id, ())
        if entrant and stage_state and stage_state.context.locked
        else ()
    )


def perform_job(
    db: Database,
    *,
    job: PitJob,
    mechanics: Sequence[CharacterId],
    tools: str = DEFAULT_TOOLS,
    rolls: Sequence[int] = (),
    overtime: bool = False,
    cost: int | None = None,
    override: str = "",
) -> JobReport:
    """Run the job with `rolls` as its only attempts, or with seeded rolls if `rolls` is empty.

    `cost` overrides the price of the whole job. An incomplete job is charged in proportion.
    """
    quote, vehicle = pit_jobs.quote_job(db, job), db.get_row(Vehicle, job.vehicle_id)
    garage.split_combined_armor_damage(db, vehicle)
    team_id, mechanics = vehicle.team_id, list(dict.fromkeys(mechanics))
    is_during_stage = bool(get_salvage_crew(db, job))
    violations = [*_find_job_violations(db, job, vehicle, mechanics, overtime), *quote.violations]
    if quote.missing_figures and cost is None:
        raise ValidationError(quote.missing_figures)
    workers = build_workers(db, quote, mechanics, tools, overtime=overtime or is_during_stage)
    if not any(worker.is_capable for worker in workers):
        raise ValidationError(
            f"That job is {quote.difficulty}, "
            f"which the selected mechanics can't do with those tools."
        )
    if not any(worker.is_capable and worker.attempts != 0 for worker in workers):
        raise ValidationError("The selected mechanics have no hours left for another attempt.")
    entered_rolls = [TWO_D6.validate_value(total) for total in rolls]
    minutes_worked = {
        worker.id: get_balance(db, get_work_minutes_account(worker.id)) for worker in workers
    }

    def roll_attempt(worker: Worker, attempt: int) -> int | None:
        if rolls:
            return entered_rolls.pop(0) if entered_rolls else None
        # Seeded by the worker's career minutes, so a job repeated after undo rolls the same.
        minute = minutes_worked[worker.id] + attempt * worker.minutes
        return TWO_D6.roll_value(seeds.create_campaign_rng(db, "pit", worker.id, minute))

    work_result = run_repair_attempts(workers, quote.required_successes, roll_attempt)
    pit_jobs.store_entered_figures(db, job)
    postings = quote.apply_result(work_result.successes) if work_result.successes else []
    cost, explanation = resolve_price(
        quote.title, quote.compute_cost(quote.required_successes), cost
    )
    if work_result.successes < quote.required_successes:
        share = None if not explanation.terms else quote.compute_cost(work_result.successes).total
        share = cost * work_result.successes // quote.required_successes if share is None else share
        cost, explanation = resolve_price(
            f"{quote.title}, in part", quote.compute_cost(work_result.successes), share
        )
    postings.append(create_payment_posting(db, team_id, cost, explanation, override, violations))
    minutes = {worker.id: len(work_result.rolls[worker.id]) * worker.minutes for worker in workers}
    postings += [
        create_posting(get_work_minutes_account(character_id), minutes_spent, quote.title)
        for character_id, minutes_spent in minutes.items()
    ]
    is_complete, elapsed = work_result.successes == quote.required_successes, max(minutes.values())
    successes = format_count(quote.required_successes, "success", "successes")
    text = f"{quote.title}: {'done' if is_complete else f'{work_result.successes} of {successes}'}"
    text += f" in {format_hours(elapsed)}" + (f", for {format_money(cost)}" if cost else "")
    dice = "; ".join(
        f"{db.get_row(Character, worker.id).name} needed {worker.target_roll}: "
        f"{' '.join(map(str, totals[:50]))}"
        for worker in workers
        if (totals := work_result.rolls[worker.id])
    )
    entry = f"{text}. {dice} ({'typed' if rolls else 'rolled'})"
    record_transaction(db, team_id, "pit work", entry, postings)
    if is_during_stage:
        _extend_salvage_stop(db, vehicle, elapsed)
    return JobReport(is_complete, text)


def record_quick_transaction(db: Database, *, team_id: TeamId, text: str) -> None:
    """Post a cash change from `text`, a signed amount and a reason such as `-1200 tires`."""
    amount, _, description = re.sub(r"^([-−+])\s+", r"\1", text.strip()).partition(" ")
    if not amount.startswith(("-", "−", "+")):
        raise ValidationError("Start with a sign: -1200 tires pays, and +500 side bet earns.")
    reason = description.strip() or "Pit stop"
    teams.adjust_account(
        db, account=ledger.get_cash_account(team_id), amount=parse_money(amount), reason=reason
    )


def _extend_salvage_stop(db: Database, vehicle: Vehicle, minutes: int) -> None:
    """Add `minutes` to the salvage stop. A stop of the minimum length is replaced instead."""
    entrant = roster.find_vehicle_entrant(db, vehicle)
    assert entrant is not None
    stage_state, key = (
        get_latest_stage_state(db, entrant.event_id),
        answer_keys.get_salvage_key(entrant.id),
    )
    min_minutes = get_rally_rules(db).salvage_stop.min_minutes
    if stage_state and (stop_question := stage_state.context.questions.get(key)):
        previous_minutes = stop_question.value if (stop_question.value or 0) > min_minutes else 0
        submit_answers(
            db,
            stage_id=stage_state.stage.id,
            values={key: max(previous_minutes + minutes, min_minutes)},
        )
    elif not _is_non_finisher(db, vehicle):  # A non-finisher's time takes no delay.
        tenths = max(minutes, min_minutes) * MINUTE
        rallies.adjust_time(db, entrant_id=entrant.id, tenths=tenths, reason="Salvage")


def _is_non_finisher(db: Database, vehicle: Vehicle) -> bool:
    entrant = roster.find_vehicle_entrant(db, vehicle)
    stage_state = get_latest_stage_state(db, entrant.event_id) if entrant else None
    return bool(entrant and stage_state and entrant.id in stage_state.result.unfinished)


def _find_job_violations(
    db: Database, job: PitJob, vehicle: Vehicle, mechanics: Sequence[CharacterId], overtime: bool
) -> list[str]:
    rules, violations = get_rally_rules(db), []
    if not mechanics or set(mechanics) - {
        c.id for c in roster.get_available_characters(db, (vehicle.team_id,))
    }:
        raise ValidationError("Select the mechanics from the team's living, free members.")
    if len(mechanics) > (max_mechanics := rules.mechanic.max_workers_per_job):
        violations.append(f"At most {max_mechanics} mechanics can work on one item.")
    if overtime and find_preceding_stage(db, vehicle.team_id):
        violations.append("That is work beyond their hours.")
    if job.task is JobType.SALVAGE:
        rally = roster.find_unsettled_rally(db, vehicle.team_id)
        if not rally or not rallies.get_rally_terms(rally).plan.salvage:
            violations.append("Salvage is only for a rally whose terms allow it.")
        if (crew := get_salvage_crew(db, job)) and set(mechanics) - set(crew):
            violations.append(f"Only the crew of {vehicle.name} is at the wreck.")
        if crew and _is_non_finisher(db, vehicle):
            violations.append(f"{vehicle.name} is out of the stage, and can't stop at a wreck.")
    elif characters.get_racing_character_ids(db, vehicle.team_id) and roster.find_vehicle_entrant(
        db, vehicle
    ):
        violations.append(f"{vehicle.name} is out on the stage until that is closed.")
    knocked_out_names = (
        db.get_row(Character, character_id).name
        for character_id in mechanics
        if roster.is_knocked_out(db, character_id)
    )
    return [*violations, *(f"{name} is knocked out." for name in knocked_out_names)]
