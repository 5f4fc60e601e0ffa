"""The quote of a pit job, and the quotes of jobs that fit catalog parts."""

import dataclasses
from collections.abc import Callable
from functools import cache
from math import ceil

from rallymarshal.car_wars.design import editing, refit, spares
from rallymarshal.car_wars.design.model import AmmunitionLoad, VehicleDesign
from rallymarshal.car_wars.vehicles import Part
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ledger import Posting
from rallymarshal.games.death_rally.commands import (
    design_jobs,
    designs,
    fittings,
    garage,
    refit_orders,
)
from rallymarshal.games.death_rally.commands.fittings import Fitting, Inventory
from rallymarshal.games.death_rally.commands.garage import ComponentState
from rallymarshal.games.death_rally.commands.transactions import (
    create_posting,
    get_rally_rules,
)
from rallymarshal.games.death_rally.rules.paddock_tables import Difficulty
from rallymarshal.games.death_rally.rules.repairs import (
    ARMOR,
    get_part_jobs,
)
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Spare, Vehicle


@dataclasses.dataclass(frozen=True)
class JobQuote:
    title: str
    difficulty: Difficulty
    required_successes: int
    apply_result: Callable[[int], list[Posting]]
    """Takes a success count, updates the vehicle, and returns the resulting postings."""
    compute_cost: Callable[[int], Explanation] = lambda _: Explanation("No parts are used")
    """Takes a success count, and returns the cost."""
    missing_figures: str = ""
    """If not empty, the cost is unknown, and this message asks for what is missing."""
    violations: tuple[str, ...] = ()
    """The design limits that the job would break."""


def require_difficulty(difficulty: Difficulty | None, title: str) -> Difficulty:
    if difficulty is None:
        raise ValidationError(f"{title}: no mechanic can do that.")
    return difficulty


def quote_fitting(
    db: Database,
    vehicle: Vehicle,
    title: str,
    difficulty: Difficulty | None,
    fitting: Fitting,
    *,
    successes: int = 1,
    price_partial_work: Callable[[int], Fitting] | None = None,
) -> JobQuote:
    """Return the quote of fitting. price_partial_work takes a count below successes."""

    @cache
    def get_fitting(count: int) -> Fitting:
        if count == successes:
            return fitting
        return price_partial_work(count) if count and price_partial_work else Fitting()

    violations: tuple[str, ...] = ()
    if fitting.design and (old := designs.get_vehicle_design(db, vehicle)) != fitting.design:
        catalog = designs.get_catalog(db)
        old_violations = fittings.list_design_violations(catalog, old) if old else []
        new_violations = fittings.list_design_violations(catalog, fitting.design)
        violations = tuple(text for text in new_violations if text not in old_violations)
    return JobQuote(
        title,
        require_difficulty(difficulty, title),
        successes,
        lambda count: fittings.apply_fitting(db, vehicle, get_fitting(count), title),
        lambda count: get_fitting(count).cost,
        violations=violations,
    )


def quote_armor_fitting(
    db: Database, vehicle: Vehicle, title: str, old: VehicleDesign, new: VehicleDesign
) -> JobQuote:
    rules = get_rally_rules(db)
    points = rules.mechanic.armor_per_success

    def price_work(count: int) -> Fitting:
        design = refit.apply_partial_armor(old, new, count * points)
        return fittings.price_armor_fitting(db, vehicle, old, design, is_stripped=False)

    successes = ceil(refit.count_armor_changes(old, new) / points)
    difficulty = get_part_jobs(rules, Part(ARMOR, ARMOR)).install
    return quote_fitting(
        db,
        vehicle,
        title,
        difficulty,
        price_work(successes),
        successes=successes,
        price_partial_work=price_work,
    )


def quote_refit_step(
    db: Database, vehicle: Vehicle, step_key: str, inventory: Inventory
) -> JobQuote:
    steps = {step.key: step for step in refit_orders.list_ordered_steps(db, vehicle)}
    step, design = steps.get(step_key), designs.get_vehicle_design(db, vehicle)
    if step is None or design is None:
        raise ValidationError(f"{vehicle.name} has no such refit job. Order one in the designer.")
    if required_keys := refit_orders.list_prerequisite_keys(db, vehicle, step):
        raise ValidationError(f"“{required_keys[0]}” must be done first.")
    title = f"{vehicle.name}: {step.key}"
    if step.action is refit.RefitAction.ARMOR:
        quote = quote_armor_fitting(db, vehicle, title, design, step.edit(design))
    else:
        fitting = fittings.price_refit_step(db, vehicle, design, step, inventory)
        difficulty, _ = refit_orders.get_step_work(db, design, step)
        quote = quote_fitting(db, vehicle, title, difficulty, fitting)

    def apply_result(successes: int) -> list[Posting]:
        account = refit_orders.get_step_account(vehicle.id, step.key)
        is_finished = successes == quote.required_successes
        return [*quote.apply_result(successes), create_posting(account, -is_finished, title)]

    # The limits were checked, for the finished design, when the refit was ordered.
    return dataclasses.replace(quote, apply_result=apply_result, violations=())


def list_fired_rounds(
    db: Database, vehicle: Vehicle, component: ComponentState
) -> list[spares.Rounds]:
    """Return the shots to replace. Empty for a typed weapon whose name is not in the catalog."""
    catalog, name = designs.get_catalog(db), component.location
    if design := designs.get_vehicle_design(db, vehicle):
        return spares.list_rounds(catalog, editing.get_part(design, name), stop=component.loss)
    weapon = garage.get_component(db, vehicle.id, name).part
    weapon_id = weapon.catalog_id or spares.find_catalog_id(catalog, name)
    if weapon_id not in catalog.weapons or not catalog.weapons[weapon_id].shots:
        return []
    return [spares.create_rounds(catalog, weapon_id, AmmunitionLoad(component.loss))]


def quote_designed_tire_change(
    db: Database,
    vehicle: Vehicle,
    title: str,
    wheels: list[ComponentState],
    spare: Spare | None,
    inventory: Inventory,
) -> JobQuote:
    catalog, old = designs.get_catalog(db), designs.get_vehicle_design(db, vehicle)
    assert old is not None

    def price_work(count: int, inventory: Inventory) -> Fitting:
        new, names = old, [wheel.name for wheel in wheels[:count]]
        for wheel in wheels[:count]:
            new = design_jobs.fit_tire(catalog, new, wheel.location, spare.part) if spare else new
        return fittings.price_fitting(
            db, vehicle, old, new, inventory, replaced_names=names, spare=spare
        )

    return quote_fitting(
        db,
        vehicle,
        title,
        get_part_jobs(get_rally_rules(db), wheels[0].part).install,
        price_work(len(wheels), inventory),
        successes=len(wheels),
        price_partial_work=lambda count: price_work(count, Inventory(db, vehicle.team_id)),
    )
