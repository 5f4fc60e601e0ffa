"""Plans and runs all of a team's repairs, reloads and ordered refit jobs."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger.postings import get_balance
from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.vehicles import POWER_PLANT
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.commands import (
    characters,
    pit_jobs,
    pit_stop,
    pit_suggestions,
    refit_orders,
    refits,
)
from rallymarshal.games.death_rally.commands.fittings import Inventory
from rallymarshal.games.death_rally.commands.garage import ComponentState, ComponentType
from rallymarshal.games.death_rally.commands.pit_jobs import JobType, PitJob
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules.paddock_tables import Difficulty
from rallymarshal.games.death_rally.rules.repairs import Worker, run_repair_attempts, select_workers
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Team, Vehicle

TRIAL_COUNT = 200

_TIRE, _PLANT, _RELOAD, _ARMOR, _REFIT, _OTHER = range(6)
"""The priorities of jobs, most important first."""


class PlannedJob(Struct, frozen=True):
    job: PitJob
    title: str
    difficulty: Difficulty = "trivial"
    required_successes: int = 1
    cost: Explanation = Explanation("No parts are used")
    skip_reason: str = ""
    """Empty if the job will be attempted."""
    prerequisites: tuple[PitJob, ...] = ()


def plan_jobs(
    db: Database,
    team_id: TeamId,
    tools: str,
    *,
    replaces_worn_tires: bool = False,
    replaces_parts: bool = True,
) -> list[PlannedJob]:
    """Return the team's jobs, most important first, with the reason for any that is skipped.

    A tire with more than half of its DP is kept unless replaces_worn_tires is true. If
    replaces_parts is true, a part that is beyond repair is replaced, unless the replacement or
    any other job would then be skipped.
    """
    replacements = set[PitJob]()
    plan = _build_plan(db, team_id, tools, replaces_worn_tires, replacements)
    for planned in tuple(plan) if replaces_parts else ():
        if job := pit_suggestions.get_replacement_job(planned.job):
            candidate = _build_plan(db, team_id, tools, replaces_worn_tires, {*replacements, job})
            if _get_skipped_jobs(candidate) <= _get_skipped_jobs(plan):
                plan = candidate
                replacements.add(job)
    return plan


def _get_skipped_jobs(plan: Sequence[PlannedJob]) -> set[PitJob]:
    return {planned.job for planned in plan if planned.skip_reason}


def _build_plan(
    db: Database,
    team_id: TeamId,
    tools: str,
    replaces_worn_tires: bool,
    replacements: Collection[PitJob],
) -> list[PlannedJob]:
    vehicles = [
        vehicle
        for vehicle in teams.get_team_vehicles(db, team_id)
        if refit_orders.get_ordered_keys(db, vehicle.id)
        or (vehicle.tracked and pit_suggestions.list_suggested_jobs(db, vehicle.id))
    ]
    if not vehicles:
        return []
    inventory, ranked_jobs = Inventory(db, team_id), list[tuple[float, PlannedJob]]()
    for vehicle in vehicles:
        ranked_jobs += _iter_vehicle_jobs(db, vehicle, inventory, replaces_worn_tires, replacements)
    cash, plan = max(get_balance(db, ledger.get_cash_account(team_id)), 0), []
    for _, planned in sorted(ranked_jobs, key=lambda pair: pair[0]):
        reason = planned.skip_reason
        if not reason and not _select_crew(db, team_id, planned.difficulty, tools):
            reason = "No mechanic has the skill and the hours."
        if not reason and planned.cost.total > cash:
            reason = f"Only {format_money(cash)} is left."
        cash -= 0 if reason else planned.cost.total
        plan.append(replace(planned, skip_reason=reason))
    return plan


def sum_planned_cost(plan: Sequence[PlannedJob]) -> int:
    return sum(planned.cost.total for planned in plan if not planned.skip_reason)


def estimate_odds(
    db: Database, team_id: TeamId, plan: Sequence[PlannedJob], tools: str
) -> tuple[list[float], float]:
    """Return the chance of finishing each job, and all that aren't skipped, in the shared hours.

    The trials use their own fixed dice, so they reveal nothing of the campaign's.
    """
    rules, crew_ids = get_rally_rules(db), pit_stop.list_fit_character_ids(db, team_id)
    jobs = [planned for planned in plan if not planned.skip_reason]
    crews = {
        difficulty: pit_stop.create_workers(db, difficulty, crew_ids, tools)
        for difficulty in {planned.difficulty for planned in jobs}
    }
    hours = {id_: pit_stop.compute_remaining_minutes(db, id_) for id_ in crew_ids}
    minutes = {id_: max(left.total, 0) for id_, left in hours.items() if left}
    rng = Random(0)
    trials = [
        _run_trial(rules, jobs, crews, dict(minutes), rng)
        for _ in range(TRIAL_COUNT if minutes else 1)
    ]
    chances = [sum(planned.job in trial for trial in trials) / len(trials) for planned in plan]
    return chances, sum(len(trial) == len(jobs) for trial in trials) / len(trials)


def require_team_not_racing(db: Database, team_id: TeamId) -> None:
    if characters.get_racing_character_ids(db, team_id):
        name = db.get_row(Team, team_id).name
        raise ValidationError(f"{name} is out on the stage. Close the stage first.")


def perform_all_jobs(
    db: Database,
    *,
    team_id: TeamId,
    tools: str = "",
    replaces_worn_tires: bool = False,
    replaces_parts: bool = True,
) -> pit_stop.JobReport:
    """Roll each planned job in turn, with the best mechanics who still have hours."""
    name, tools = db.get_row(Team, team_id).name, tools or pit_stop.get_default_tools(db)
    require_team_not_racing(db, team_id)
    plan = plan_jobs(
        db, team_id, tools, replaces_worn_tires=replaces_worn_tires, replaces_parts=replaces_parts
    )
    jobs = [planned for planned in plan if not planned.skip_reason]
    account, finished_jobs = ledger.get_cash_account(team_id), set[PitJob]()
    initial_cash = get_balance(db, account)
    for planned in jobs:
        crew_ids = _select_crew(db, team_id, planned.difficulty, tools)
        if (
            crew_ids
            and finished_jobs >= {*planned.prerequisites}
            and _is_ready(db, team_id, planned)
        ):
            log.set_undo_label(db, f"Repair and reload for {name}")
            if pit_stop.perform_job(
                db, job=planned.job, mechanics=crew_ids, tools=tools
            ).is_complete:
                finished_jobs.add(planned.job)
    cost = format_money(initial_cash - get_balance(db, account))
    text = f"{len(finished_jobs)} of {format_count(len(jobs), 'job')} done, for {cost}."
    return pit_stop.JobReport(len(finished_jobs) == len(jobs), text)


def _is_ready(db: Database, team_id: TeamId, planned: PlannedJob) -> bool:
    """Return whether the job is still possible and affordable after the earlier jobs' results."""
    try:
        quote = pit_jobs.quote_job(db, planned.job)
    except ValidationError:
        return False
    cash = max(get_balance(db, ledger.get_cash_account(team_id)), 0)
    return quote.compute_cost(quote.required_successes).total <= cash


@cached_query
def _select_crew(
    db: Database, team_id: TeamId, difficulty: Difficulty, tools: str
) -> list[CharacterId]:
    crew_ids = pit_stop.list_fit_character_ids(db, team_id)
    workers = pit_stop.create_workers(db, difficulty, crew_ids, tools)
    return [worker.id for worker in _assign_workers(get_rally_rules(db), workers)]


def _assign_workers(rules: Rules, workers: Sequence[Worker]) -> list[Worker]:
    """Give a certain job to the least skilled worker, which saves the mechanics' hours."""
    certain = [w for w in workers if w.is_capable and (w.target_roll or 0) <= 2 and w.attempts != 0]
    if certain:
        return [max(certain, key=lambda w: (w.target_roll or 0, w.minutes, w.attempts or 0))]
    return select_workers(rules, workers)


def _run_trial(
    rules: Rules,
    jobs: Sequence[PlannedJob],
    crews: dict[Difficulty, list[Worker]],
    minutes: dict[CharacterId, int],
    rng: Random,
) -> set[PitJob]:
    """Return the jobs that are finished. Characters who are not in minutes have no limit."""
    finished_jobs = set[PitJob]()

    def roll_attempt(worker: Worker, _attempt: int) -> int:
        if minutes:
            minutes[worker.id] -= worker.minutes
        return int(rng.random() * 6) + int(rng.random() * 6) + 2

    for planned in jobs:
        if finished_jobs.issuperset(planned.prerequisites):
            crew = [
                replace(worker, attempts=minutes[worker.id] // worker.minutes)
                if minutes
                else worker
                for worker in crews[planned.difficulty]
            ]
            workers, successes = _assign_workers(rules, crew), planned.required_successes
            if run_repair_attempts(workers, successes, roll_attempt).successes == successes:
                finished_jobs.add(planned.job)
    return finished_jobs


def _iter_vehicle_jobs(
    db: Database,
    vehicle: Vehicle,
    inventory: Inventory,
    replaces_worn_tires: bool,
    replacements: Collection[PitJob],
) -> Iterator[tuple[float, PlannedJob]]:
    steps = refit_orders.list_ordered_steps(db, vehicle)
    refitted_names = {step.item for step in steps}
    for job, component in (
        pit_suggestions.list_suggested_jobs(db, vehicle.id) if vehicle.tracked else ()
    ):
        if (replacement := PitJob(JobType.REPLACE, vehicle.id, component.location)) in replacements:
            if component.component_type is ComponentType.PART:
                job = replacement
            elif component.component_type is ComponentType.SHOTS and vehicle.design.revision_id:
                continue  # The new weapon is fitted with its loads.
        if not refitted_names & {component.name, component.location}:
            planned = _plan_job(db, vehicle, job, component, inventory, replaces_worn_tires)
            yield _rank_job(component), planned
    if not (pending_steps := list(steps)):
        return
    with suppress(ValidationError):  # The remaining steps are listed as skipped.
        for priced, _ in refits.iter_refit_jobs(db, vehicle, steps, inventory):
            step = pending_steps.pop(0)
            required_keys = refit_orders.list_prerequisite_keys(db, vehicle, step)
            planned = PlannedJob(
                PitJob(JobType.REFIT, vehicle.id, step.key),
                f"{vehicle.name}: {step.key}",
                priced.difficulty,
                priced.required_successes,
                priced.cost,
                prerequisites=tuple(PitJob(JobType.REFIT, vehicle.id, k) for k in required_keys),
            )
            yield _REFIT, planned
    for step in pending_steps:
        job, title = PitJob(JobType.REFIT, vehicle.id, step.key), f"{vehicle.name}: {step.key}"
        yield _REFIT, PlannedJob(job, title, skip_reason="Repair the armor first.")


def _rank_job(component: ComponentState) -> float:
    """Return the priority, plus a fraction that puts the worst damage first."""
    priority = {
        ComponentType.TIRE: _TIRE,
        ComponentType.SHOTS: _RELOAD,
        ComponentType.ARMOR: _ARMOR,
    }.get(component.component_type, _PLANT if component.part.category == POWER_PLANT else _OTHER)
    return priority + (component.remaining or 0) / (component.capacity or 1)


def _plan_job(
    db: Database,
    vehicle: Vehicle,
    job: PitJob,
    component: ComponentState,
    inventory: Inventory,
    replaces_worn_tires: bool,
) -> PlannedJob:
    title = f"{job.task}: {component.name} of {vehicle.name}"
    if job.task is JobType.REMOVE:
        return PlannedJob(job, title, skip_reason="It can't be repaired.")
    if job.task is JobType.TIRES:
        is_usable = component.remaining is None or component.remaining > component.loss
        if is_usable and not replaces_worn_tires:
            return PlannedJob(job, title, skip_reason="It has over half of its DP.")
        if not vehicle.design.revision_id:
            taken = inventory.take_spares(component.part, 1, 0)
            job = replace(job, spare=taken[0][0].name if taken else "")
    try:
        quote = pit_jobs.quote_job(db, job, inventory)
    except ValidationError as error:
        return PlannedJob(job, title, skip_reason=str(error))
    successes = quote.required_successes
    cost = quote.compute_cost(successes)
    return PlannedJob(job, quote.title, quote.difficulty, successes, cost, quote.missing_figures)
