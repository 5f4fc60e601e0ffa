"""Pit stop jobs: the difficulty, cost and effect of each type."""

import dataclasses
from collections.abc import Callable
from enum import StrEnum
from math import ceil

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign.ledger.postings import get_balance
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.design import spares
from rallymarshal.car_wars.design.model import PLANT_ID
from rallymarshal.car_wars.vehicles import POWER_PLANT, Armor, Load, Part, Tire, WeaponStats
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.ids import VehicleId
from rallymarshal.core.ledger import Posting
from rallymarshal.core.text import format_count, make_unique_name
from rallymarshal.games.death_rally.commands import (
    design_jobs,
    designs,
    fittings,
    garage,
    manual_refits,
    stock,
    vehicle_validation,
)
from rallymarshal.games.death_rally.commands.fittings import Fitting, Inventory
from rallymarshal.games.death_rally.commands.garage import ComponentState, ComponentType
from rallymarshal.games.death_rally.commands.job_quotes import (
    JobQuote,
    list_fired_rounds,
    quote_armor_fitting,
    quote_designed_tire_change,
    quote_fitting,
    quote_refit_step,
    require_difficulty,
)
from rallymarshal.games.death_rally.commands.transactions import (
    create_posting,
    create_zeroing_posting,
    get_rally_rules,
)
from rallymarshal.games.death_rally.rules import personal_gear
from rallymarshal.games.death_rally.rules.accounts import get_damage_account
from rallymarshal.games.death_rally.rules.repairs import (
    AMMUNITION,
    TIRE,
    compute_armor_repair_cost,
    compute_own_repair_cost,
    compute_part_repair_cost,
    get_part_jobs,
    is_snow_tire,
)
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Spare, Vehicle


class JobType(StrEnum):
    REPAIR = "Repair"
    TIRES = "Change tires"
    RELOAD = "Reload"
    JURY_RIG = "Jury-rig"
    INSTALL = "Install"
    REMOVE = "Remove"
    REPLACE = "Replace"
    MOVE_ARMOR = "Move armor"
    SALVAGE = "Salvage"
    REFIT = "Refit"


COMPONENT_TYPES_BY_JOB_TYPE = {
    JobType.REPAIR: (ComponentType.ARMOR, ComponentType.PART),
    JobType.TIRES: (ComponentType.TIRE,),
    JobType.RELOAD: (ComponentType.SHOTS,),
    JobType.JURY_RIG: (ComponentType.PART,),
    JobType.REMOVE: (ComponentType.PART,),
    JobType.REPLACE: (ComponentType.PART,),
    JobType.MOVE_ARMOR: (ComponentType.ARMOR,),
}


class PitJob(Struct, frozen=True):
    task: JobType
    vehicle_id: VehicleId
    item: str = ""
    """The component's name, or a refit step's key. For a tire change, empty is every wheel."""
    spare: str = ""
    """The name of the stock item to fit. If empty, the same ammunition or tires are bought."""
    to_face: str = ""
    """The face that receives the armor, or the location of an installed weapon."""
    points: int = 0
    """The armor points to move."""
    found: Part | None = None
    """The part to salvage."""
    hits: int = 0
    """The damage that `found` has taken."""
    price: int | None = None
    dp: int | None = None
    """Both supply a figure that the component's part lacks, which the job then stores."""


def quote_job(db: Database, job: PitJob, inventory: Inventory | None = None) -> JobQuote:
    """Return the quote, and deduct from inventory the stock that the job selects by itself."""
    vehicle = garage.require_unsold_vehicle(db, job.vehicle_id)
    return _QUOTE_BUILDERS[job.task](db, vehicle, job, inventory or Inventory(db, vehicle.team_id))


def store_entered_figures(db: Database, job: PitJob) -> None:
    """Write the job's price and DP to the vehicle's record sheet."""
    if job.price is not None or job.dp is not None:
        part = _require_component(db, job, ComponentType.PART).part
        vehicle = db.get_row(Vehicle, job.vehicle_id)
        parts = tuple(part if other.name == part.name else other for other in vehicle.design.parts)
        db.update_row(vehicle, design=replace(vehicle.design, parts=parts))


def _require_component(
    db: Database, job: PitJob, *component_types: ComponentType
) -> ComponentState:
    component = garage.get_component(db, job.vehicle_id, job.item)
    if component.component_type not in component_types:
        raise ValidationError(f"{job.task} isn't a job for the {component.name}.")
    if job.price is None and job.dp is None:
        return component
    part = component.part
    price, dp = job.price if part.price is None else part.price, part.dp or job.dp
    part, loss = vehicle_validation.validate_part(replace(part, price=price, dp=dp)), component.loss
    return replace(component, part=part, capacity=dp, loss=min(loss, dp or loss))


def _get_repair_price(part: Part) -> int:
    """Return the price that repairs are a percentage of. A single rocket's is that of its shot."""
    return part.price or round(sum(load.shot_price * load.shots for load in part.loads))


def _create_loss_posting(
    db: Database, component: ComponentState, loss: int, explanation: str
) -> Posting:
    return create_posting(component.account, loss - get_balance(db, component.account), explanation)


def _quote_repair(db: Database, vehicle: Vehicle, job: PitJob, _inventory: Inventory) -> JobQuote:
    rules, component = (
        get_rally_rules(db),
        _require_component(db, job, ComponentType.ARMOR, ComponentType.PART, ComponentType.TIRE),
    )
    title, is_armor = (
        f"Repair the {component.name} of {vehicle.name}",
        component.component_type is ComponentType.ARMOR,
    )
    difficulty = require_difficulty(get_part_jobs(rules, component.part).repair, title)
    if not component.loss:
        raise ValidationError(f"The {component.name} isn't damaged.")
    if not is_armor and (component.is_destroyed or component.is_jury_rigged):
        raise ValidationError(
            f"The {component.name} was destroyed, so it can only be jury-rigged, once, or replaced."
        )
    points_per_success = rules.mechanic.armor_per_success if is_armor else 1

    def compute_cost(successes: int) -> Explanation:
        repaired_points, price = (
            min(successes * points_per_success, component.loss),
            _get_repair_price(component.part),
        )
        if is_armor:
            full_cost = compute_armor_repair_cost(
                rules, vehicle.design, repaired_points, is_metal=component.is_metal
            )
        else:
            full_cost = compute_part_repair_cost(rules, price, component.loss)
            full_cost -= compute_part_repair_cost(rules, price, component.loss - repaired_points)
        return compute_own_repair_cost(
            rules, full_cost, f"for {format_count(repaired_points, 'point')}"
        )

    def apply_result(successes: int) -> list[Posting]:
        return [
            _create_loss_posting(
                db, component, max(component.loss - successes * points_per_success, 0), "Repaired"
            )
        ]

    figures = {"price": component.part.price, "DP": component.part.dp}
    missing = "" if is_armor else " and ".join(name for name, n in figures.items() if n is None)
    return JobQuote(
        title,
        difficulty,
        ceil(component.loss / points_per_success),
        apply_result,
        compute_cost,
        missing and f"Enter the {missing} of the {component.name}.",
    )


def _quote_jury_rig(db: Database, vehicle: Vehicle, job: PitJob, _inventory: Inventory) -> JobQuote:
    component = _require_component(db, job, ComponentType.PART)
    title = f"Jury-rig the {component.name} of {vehicle.name}"
    if not component.is_destroyed or component.is_jury_rigged:
        raise ValidationError("Only a destroyed part can be jury-rigged, and only once.")
    postings = [
        _create_loss_posting(db, component, component.loss - 1, "Jury-rigged"),
        create_posting(
            garage.get_jury_rigged_account(vehicle.id, component.name), 1, "Jury-rigged"
        ),
    ]
    difficulties = get_part_jobs(get_rally_rules(db), component.part)
    return JobQuote(title, require_difficulty(difficulties.jury_rig, title), 1, lambda _: postings)


def _quote_reload(db: Database, vehicle: Vehicle, job: PitJob, inventory: Inventory) -> JobQuote:
    component = _require_component(db, job, ComponentType.SHOTS)
    if not component.loss:
        raise ValidationError(f"The {component.location} is fully loaded.")
    title, shots, fitting = (
        f"Reload the {component.location} of {vehicle.name}",
        component.loss,
        Fitting(),
    )
    weapon = garage.get_component(db, vehicle.id, component.location).part
    is_personal_gear = weapon.effect in personal_gear.EXPENDABLE_EFFECTS
    rounds = [] if is_personal_gear else list_fired_rounds(db, vehicle, component)
    spare = stock.get_spare(db, vehicle.team_id, job.spare)
    if spare.part.catalog_id and rounds:
        if not any(spares.is_interchangeable(spare.part, needed.part) for needed in rounds):
            raise ValidationError(f"The {component.location} needs {rounds[0].part.name}.")
        fitting.supply_rounds(inventory, rounds)
    elif job.spare:
        shots = min(shots, inventory.counts[job.spare] or 1)
        stock.take_from_stock(db, vehicle.team_id, job.spare, shots, title)
        fitting.taken.append((spare, shots))
    else:
        fitting.supply_rounds(inventory, rounds)
    fitting.balances[component.account] = component.loss - shots
    difficulty = get_part_jobs(get_rally_rules(db), component.part).install
    quote = quote_fitting(db, vehicle, title, difficulty, fitting)
    if rounds or job.spare:
        return quote
    if is_personal_gear:
        price = personal_gear.get_shot_price(get_active_rules(db, CombatRules), weapon)
        cost = Explanation(title, terms=(Term(shots * price, format_count(shots, "shot")),))
        return dataclasses.replace(
            quote, compute_cost=lambda successes: cost if successes else Explanation(title)
        )
    return dataclasses.replace(quote, missing_figures="Enter the cost of the ammunition.")


def _quote_tire_change(
    db: Database, vehicle: Vehicle, job: PitJob, inventory: Inventory
) -> JobQuote:
    team_id, components = vehicle.team_id, garage.get_components(db, vehicle.id).values()
    wheels = [
        component for component in components if component.component_type is ComponentType.TIRE
    ]
    selected_wheels = [_require_component(db, job, ComponentType.TIRE)] if job.item else wheels
    title = f"Change {f'the {job.item}' if job.item else 'every tire'} of {vehicle.name}"
    spare = stock.get_spare(db, team_id, job.spare) if job.spare else None
    if spare:
        if spare.part.category != TIRE:
            raise ValidationError(f"“{job.spare[:60]}” isn't a tire.")
        stock.take_from_stock(db, team_id, job.spare, len(selected_wheels), title)
        parts, hits = [spare.part] * len(selected_wheels), spare.hits
    else:
        parts, hits = [component.part for component in selected_wheels], 0
        if any(part.price is None for part in parts):
            raise ValidationError(
                "That tire has no price in the vehicle's design. Press Y to buy one for stock."
            )
    if vehicle.design.revision_id:
        return quote_designed_tire_change(db, vehicle, title, selected_wheels, spare, inventory)

    def compute_cost(successes: int) -> Explanation:
        purchased_parts = () if job.spare else parts[:successes]
        terms = (Term(part.price or 0, f"{part.name} tire") for part in purchased_parts)
        return Explanation(
            "From stock" if job.spare else "New tires", terms=(*terms,), unit=Unit.MONEY
        )

    def apply_result(successes: int) -> list[Posting]:
        postings = (
            [stock.take_from_stock(db, team_id, job.spare, successes, title)] if job.spare else []
        )
        tires = vehicle.design.tires
        for component, part in zip(selected_wheels[:successes], parts, strict=False):
            postings.append(_create_loss_posting(db, component, hits, "Tire changed"))
            if component.part.name and not component.is_destroyed:
                postings.append(
                    stock.add_to_stock(
                        db, team_id, component.part, 1, "Taken off", hits=component.loss
                    )
                )
            tires = tires | {component.location: Tire(part.name, part.dp, part.price)}
        snow_flags = [is_snow_tire(tires.get(component.location)) for component in wheels]
        has_named_snow_tire = any(snow_flags) or any(
            map(is_snow_tire, vehicle.design.tires.values())
        )
        has_snow_tires = (
            all(snow_flags)
            if has_named_snow_tire or successes == len(wheels)
            else vehicle.snow_tires
        )
        db.update_row(
            manual_refits.update_design(db, vehicle, tires=tires), snow_tires=has_snow_tires
        )
        return postings

    difficulties = get_part_jobs(get_rally_rules(db), parts[0])
    return JobQuote(
        title,
        require_difficulty(difficulties.install, title),
        len(selected_wheels),
        apply_result,
        compute_cost,
    )


def _quote_installation(
    db: Database, vehicle: Vehicle, job: PitJob, inventory: Inventory
) -> JobQuote:
    spare = stock.get_spare(db, vehicle.team_id, job.spare)
    part, title = spare.part, f"Install {job.spare} in {vehicle.name}"
    if not job.spare or part.category in (TIRE, AMMUNITION):
        raise ValidationError(
            "That needs a weapon or accessory from the team's stock. Buy one first."
        )
    stock_posting = stock.take_from_stock(db, vehicle.team_id, job.spare, 1, title)
    difficulties = get_part_jobs(get_rally_rules(db), part)
    if old := designs.get_vehicle_design(db, vehicle):
        new = design_jobs.fit_part(designs.get_catalog(db), old, part, job.to_face)
        names = [PLANT_ID] * (part.category == POWER_PLANT)
        fitting = fittings.price_fitting(
            db, vehicle, old, new, inventory, replaced_names=names, spare=spare, is_loaded=False
        )
        return quote_fitting(db, vehicle, title, difficulties.install, fitting)
    # A spare's loads hold the shots that are still in it. A typed spare without any is full.
    capacity = part.shots or 0
    fired_shots = capacity - sum(load.shots for load in part.loads) if part.loads else 0
    loads = tuple(replace(load, shots=capacity) for load in part.loads[:1] if part.catalog_id)
    part = replace(part, loads=loads)
    for old_part in vehicle.design.parts:
        if old_part.category == part.category == POWER_PLANT:
            raise ValidationError(f"Remove the {old_part.name} first.")
    name = make_unique_name(
        part.name,
        {existing_name.casefold() for existing_name in garage.get_components(db, vehicle.id)},
    )

    def apply_result(_: int) -> list[Posting]:
        manual_refits.refit_vehicle(
            db, vehicle, part, (*vehicle.design.parts, replace(part, name=name))
        )
        return [
            stock_posting,
            create_posting(garage.get_shots_fired_account(vehicle.id, name), fired_shots, title),
            create_posting(get_damage_account(vehicle.id, name), spare.hits, "Installed damaged"),
            create_posting(
                garage.get_jury_rigged_account(vehicle.id, name),
                int(spare.rigged),
                "Installed damaged",
            ),
        ]

    return JobQuote(title, require_difficulty(difficulties.install, title), 1, apply_result)


def _quote_removal(db: Database, vehicle: Vehicle, job: PitJob, inventory: Inventory) -> JobQuote:
    component = _require_component(db, job, ComponentType.PART)
    title, part = f"Remove the {component.name} of {vehicle.name}", component.part
    difficulties = get_part_jobs(get_rally_rules(db), part)
    if old := designs.get_vehicle_design(db, vehicle):
        new = design_jobs.remove_part(designs.get_catalog(db), old, part)
        fitting = fittings.price_fitting(db, vehicle, old, new, inventory)
        return quote_fitting(db, vehicle, title, difficulties.salvage, fitting)
    if fired_shots := get_balance(db, garage.get_shots_fired_account(vehicle.id, part.name)):
        load = part.loads[0] if part.loads else Load(WeaponStats())
        part = replace(part, loads=(replace(load, shots=max((part.shots or 0) - fired_shots, 0)),))

    def apply_result(_: int) -> list[Posting]:
        manual_refits.refit_vehicle(
            db,
            vehicle,
            component.part,
            tuple(p for p in vehicle.design.parts if p != component.part),
        )
        accounts = (
            get_damage_account,
            garage.get_shots_fired_account,
            garage.get_jury_rigged_account,
        )
        postings = [
            create_zeroing_posting(db, account(vehicle.id, component.name), title)
            for account in accounts
        ]
        if not component.is_destroyed:
            team_id, hits = vehicle.team_id, component.loss
            postings.append(
                stock.add_to_stock(
                    db,
                    team_id,
                    part,
                    1,
                    title,
                    hits=hits,
                    is_jury_rigged=component.is_jury_rigged,
                )
            )
        return postings

    return JobQuote(title, require_difficulty(difficulties.salvage, title), 1, apply_result)


def _quote_replacement(
    db: Database, vehicle: Vehicle, job: PitJob, inventory: Inventory
) -> JobQuote:
    """Quote two successes: one removes the part, and one installs an undamaged one."""
    component = _require_component(db, job, ComponentType.PART)
    title = f"Replace the {component.name} of {vehicle.name}"
    if not component.loss:
        raise ValidationError(f"The {component.name} isn't damaged.")
    difficulty = require_difficulty(
        get_part_jobs(get_rally_rules(db), component.part).install, title
    )
    if design := designs.get_vehicle_design(db, vehicle):
        if component.name not in spares.get_design_spares(designs.get_catalog(db), design):
            raise ValidationError(f"The {component.name} is not a removable part of the design.")
        fitting = fittings.price_fitting(
            db, vehicle, design, design, inventory, replaced_names=[job.item], max_spare_hits=0
        )
        return quote_fitting(db, vehicle, title, difficulty, fitting, successes=2)
    fitting = _price_manual_replacement(db, vehicle, component, inventory)
    quote = quote_fitting(db, vehicle, title, difficulty, fitting, successes=2)
    if fitting.taken or fitting.terms:
        return quote
    return dataclasses.replace(quote, missing_figures=f"Enter the price of the {component.name}.")


def _price_manual_replacement(
    db: Database, vehicle: Vehicle, component: ComponentState, inventory: Inventory
) -> Fitting:
    """Price a part of the same name, from stock or new. The recorded shots stay in the vehicle."""
    part, rigged_account = (
        component.part,
        garage.get_jury_rigged_account(vehicle.id, component.name),
    )
    fitting = Fitting(balances={component.account: 0, rigged_account: 0})
    catalog_id = part.catalog_id or spares.find_catalog_id(designs.get_catalog(db), part.name)
    for spare in inventory.spares.values():
        is_match = spare.part.name == part.name or spare.part.catalog_id == (catalog_id or None)
        if is_match and spare.part.category not in (TIRE, AMMUNITION) and not fitting.taken:
            fitting.taken = inventory.take_spares(spare.part, 1, 0)
    if not fitting.taken and (price := _get_repair_price(part)):
        fitting.terms.append(Term(price, part.name))
    if not component.is_destroyed:
        load = part.loads[0] if part.loads else Load(WeaponStats())
        unloaded = replace(part, loads=(replace(load, shots=0),) * bool(part.shots))
        hits, is_rigged = component.loss, component.is_jury_rigged
        name = stock.format_spare_name(part, hits, is_rigged)
        old = Spare(team_id=vehicle.team_id, name=name, part=unloaded, hits=hits, rigged=is_rigged)
        fitting.returned.append((old, 1))
    return fitting


def _quote_armor_move(
    db: Database, vehicle: Vehicle, job: PitJob, _inventory: Inventory
) -> JobQuote:
    rules, component, armor = (
        get_rally_rules(db),
        _require_component(db, job, ComponentType.ARMOR),
        vehicle.design.armor,
    )
    source, target = armor.get(component.location, Armor()), armor.get(job.to_face, Armor())
    if job.to_face not in garage.get_armor_faces(vehicle) or job.to_face == component.location:
        raise ValidationError("Select a different face to move the armor to.")
    if not 1 <= job.points <= (intact_points := component.remaining or 0):
        raise ValidationError(
            f"The {component.name} has {format_count(intact_points, 'undamaged point')} to move."
        )
    title = f"Move {job.points} of the {component.name} of {vehicle.name} to the {job.to_face}"
    points_per_success = rules.mechanic.armor_per_success

    def move_points(points: int) -> dict[str, Armor]:
        plastic, metal = (0, points) if component.is_metal else (points, 0)
        return {
            component.location: Armor(source.plastic - plastic, source.metal - metal),
            job.to_face: Armor(target.plastic + plastic, target.metal + metal),
        }

    if old := designs.get_vehicle_design(db, vehicle):
        new = design_jobs.set_armor(old, list(move_points(job.points).items()))
        return quote_armor_fitting(db, vehicle, title, old, new)

    def apply_result(successes: int) -> list[Posting]:
        changed_armor = move_points(min(successes * points_per_success, job.points))
        manual_refits.update_design(db, vehicle, armor=armor | changed_armor)
        return []

    difficulty = require_difficulty(get_part_jobs(rules, component.part).install, title)
    return JobQuote(title, difficulty, ceil(job.points / points_per_success), apply_result)


def _quote_salvage(db: Database, vehicle: Vehicle, job: PitJob, _inventory: Inventory) -> JobQuote:
    part = vehicle_validation.validate_part(job.found or Part(""))
    title = f"Salvage {part.name} with {vehicle.name}"
    difficulty = require_difficulty(get_part_jobs(get_rally_rules(db), part).salvage, title)
    quantity, team_id = 1, vehicle.team_id
    if part.category == AMMUNITION:  # Ammunition is stocked by the shot.
        quantity, part = part.shots or 1, replace(part, shots=None)
    max_hits = (part.dp or vehicle_validation.MAX_DP) - 1
    if not 0 <= job.hits <= max_hits:
        raise ValidationError(f"A salvaged part can have 0 to {max_hits} hits, not {job.hits}.")

    def apply_result(_: int) -> list[Posting]:
        return [stock.add_to_stock(db, team_id, part, quantity, "Salvaged", hits=job.hits)]

    return JobQuote(title, difficulty, 1, apply_result)


_QUOTE_BUILDERS: dict[JobType, Callable[[Database, Vehicle, PitJob, Inventory], JobQuote]] = {
    JobType.REFIT: lambda db, vehicle, job, inventory: quote_refit_step(
        db, vehicle, job.item, inventory
    ),
    JobType.REPAIR: _quote_repair,
    JobType.TIRES: _quote_tire_change,
    JobType.RELOAD: _quote_reload,
    JobType.JURY_RIG: _quote_jury_rig,
    JobType.INSTALL: _quote_installation,
    JobType.REMOVE: _quote_removal,
    JobType.REPLACE: _quote_replacement,
    JobType.MOVE_ARMOR: _quote_armor_move,
    JobType.SALVAGE: _quote_salvage,
}
