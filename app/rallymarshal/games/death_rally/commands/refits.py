"""Refits of a designed vehicle: the jobs, hours and cost of a new design, and ordering it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from rallymarshal.campaign import log
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.refit import RefitStep, list_fixed_changes, list_refit_steps
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Unit
from rallymarshal.core.ids import VehicleId
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.commands import (
    designs,
    fittings,
    garage,
    pit_stop,
    refit_orders,
    roster,
)
from rallymarshal.games.death_rally.commands.fittings import Fitting, Inventory
from rallymarshal.games.death_rally.commands.transactions import (
    create_payment_posting,
    get_rally_rules,
    record_transaction,
)
from rallymarshal.games.death_rally.rules.paddock_tables import Difficulty
from rallymarshal.games.death_rally.rules.repairs import compute_expected_hours, select_workers
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Team, Vehicle


class RefitJob(Struct, frozen=True):
    title: str
    difficulty: Difficulty
    required_successes: int
    expected_hours: float | None
    """With the team's best mechanics. None if nobody can do it."""
    cost: Explanation


class RefitPlan(Struct, frozen=True):
    jobs: tuple[RefitJob, ...]
    cost: Explanation
    """Has a term for each purchase and each surcharge."""
    from_stock: dict[str, int]
    to_stock: dict[str, int]
    """Both are net quantities by name, so a part that is only moved is in neither."""
    fixed_changes: tuple[str, ...]
    """What can't be done. `order_refit` refuses a plan that has any."""
    violations: tuple[str, ...]
    """The limits that the result breaks, which need an override."""
    is_immediate: bool
    """True outside a rally, where the work needs no hours or rolls."""

    @property
    def expected_hours(self) -> float:
        return sum(job.expected_hours or 0 for job in self.jobs)


def plan_refit(db: Database, vehicle_id: VehicleId, design: VehicleDesign) -> RefitPlan:
    vehicle = garage.require_unsold_vehicle(db, vehicle_id)
    catalog, old = designs.get_catalog(db), _require_design(db, vehicle)
    fixed_changes = list_fixed_changes(catalog, old, design)
    steps, inventory = list_refit_steps(old, design), Inventory(db, vehicle.team_id)
    initial_counts, jobs = Counter(inventory.counts), []
    try:
        for job, _ in iter_refit_jobs(db, vehicle, steps, inventory):
            jobs.append(job)
    except ValidationError as error:
        fixed_changes.append(str(error))
    terms = tuple(term for job in jobs for term in job.cost.terms)
    return RefitPlan(
        jobs=tuple(jobs),
        cost=Explanation("Refit", terms=terms, unit=Unit.MONEY),
        from_stock=dict(initial_counts - inventory.counts),
        to_stock=dict(inventory.counts - initial_counts),
        fixed_changes=tuple(fixed_changes),
        violations=tuple(fittings.list_design_violations(catalog, design)),
        is_immediate=roster.find_unsettled_rally(db, vehicle.team_id) is None,
    )


def iter_refit_jobs(
    db: Database, vehicle: Vehicle, steps: Sequence[RefitStep], inventory: Inventory
) -> Iterator[tuple[RefitJob, Fitting]]:
    """Price steps in sequence, each on the result of the previous one, and update inventory."""
    design, rules = _require_design(db, vehicle), get_rally_rules(db)
    crew_ids = pit_stop.list_fit_character_ids(db, vehicle.team_id)
    tools = pit_stop.get_default_tools(db)
    for step in steps:
        difficulty, successes = refit_orders.get_step_work(db, design, step)
        fitting = fittings.price_refit_step(db, vehicle, design, step, inventory)
        workers = pit_stop.create_workers(db, difficulty, crew_ids, tools, overtime=True)
        hours = compute_expected_hours(select_workers(rules, workers), successes)
        yield RefitJob(step.key, difficulty, successes, hours, fitting.cost), fitting
        design = step.edit(design)


def order_refit(
    db: Database, *, vehicle_id: VehicleId, design: VehicleDesign, override: str = ""
) -> None:
    """Replace the vehicle's ordered jobs with those of design. Each is paid for when it is done.

    Outside a rally, all of them are done and paid for at once.
    """
    plan, vehicle = plan_refit(db, vehicle_id, design), db.get_row(Vehicle, vehicle_id)
    if plan.fixed_changes:
        raise ValidationError(" ".join(plan.fixed_changes))
    if not plan.jobs:
        raise ValidationError(f"{vehicle.name} is already built to that design.")
    team_id, steps = vehicle.team_id, list_refit_steps(_require_design(db, vehicle), design)
    text = f"Refit {vehicle.name}: {format_count(len(steps), 'job')}"
    text += f", for {format_money(plan.cost.total)}"
    reason = Explanation(f"Refit {vehicle.name}", terms=plan.cost.terms, unit=Unit.MONEY)
    payment = create_payment_posting(
        db, team_id, plan.cost.total, reason, override, plan.violations
    )
    order = refit_orders.RefitOrder(vehicle_id, design)
    refit_orders.store_order(db, order, () if plan.is_immediate else steps)
    if not plan.is_immediate:
        _write_order_entry(db, vehicle, f"Ordered: {text}")
        return
    record_transaction(db, team_id, "pit work", text, [payment])
    for step in steps:
        vehicle = db.get_row(Vehicle, vehicle_id)
        old, inventory = _require_design(db, vehicle), Inventory(db, team_id)
        fitting = fittings.price_refit_step(db, vehicle, old, step, inventory)
        postings = fittings.apply_fitting(db, vehicle, fitting, step.key)
        record_transaction(db, team_id, "pit work", f"{vehicle.name}: {step.key}", postings)


def cancel_refit(db: Database, *, vehicle_id: VehicleId) -> None:
    """Drop the vehicle's ordered jobs. The work already done stays."""
    vehicle = garage.require_unsold_vehicle(db, vehicle_id)
    if (design := refit_orders.find_ordered_design(db, vehicle_id)) is None:
        raise ValidationError(f"{vehicle.name} has no refit on order.")
    refit_orders.store_order(db, refit_orders.RefitOrder(vehicle_id, design), ())
    _write_order_entry(db, vehicle, f"Cancel the refit of {vehicle.name}")


def _write_order_entry(db: Database, vehicle: Vehicle, text: str) -> None:
    log.write_log_entry(db, text, label=f"Refit order for {db.get_row(Team, vehicle.team_id).name}")


def _require_design(db: Database, vehicle: Vehicle) -> VehicleDesign:
    if (design := designs.get_vehicle_design(db, vehicle)) is None:
        raise ValidationError(f"{vehicle.name} has no design. Convert it from its stat line first.")
    return design
