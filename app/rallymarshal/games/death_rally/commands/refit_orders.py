"""Refits that have been ordered and not yet finished.

An action holds the target design, and each unfinished step has a balance of 1.
"""

from collections.abc import Sequence
from itertools import takewhile
from math import ceil

import msgspec

from rallymarshal.campaign.ledger.postings import get_balances, post_action
from rallymarshal.car_wars.catalog.entries import Category
from rallymarshal.car_wars.design import refit, spares
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.refit import RefitAction, RefitStep
from rallymarshal.car_wars.vehicles import Location, Part
from rallymarshal.core.ids import VehicleId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.games.death_rally.commands import designs
from rallymarshal.games.death_rally.commands.transactions import create_posting, get_rally_rules
from rallymarshal.games.death_rally.rules.paddock_tables import Difficulty
from rallymarshal.games.death_rally.rules.repairs import ARMOR, get_part_jobs
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import RefereeAction, Vehicle

_ORDER_KIND = "refit order"
_PREREQUISITE_ACTIONS = {
    RefitAction.INSTALL: RefitAction.REMOVE,
    RefitAction.LOAD: RefitAction.INSTALL,
    RefitAction.ARMOR: RefitAction.STRIP,
}


class RefitOrder(msgspec.Struct, frozen=True):
    vehicle_id: VehicleId
    design: VehicleDesign


def get_step_account(vehicle_id: VehicleId, step_key: str) -> Account:
    return Account("ordered", OwnerType.VEHICLE, vehicle_id, step_key)


def get_ordered_keys(db: Database, vehicle_id: VehicleId) -> list[str]:
    accounts = get_balances(db, OwnerType.VEHICLE, (vehicle_id,))
    return [account.detail for account in accounts if account.kind == "ordered"]


def find_ordered_design(db: Database, vehicle_id: VehicleId) -> VehicleDesign | None:
    """Return the target of the vehicle's unfinished refit."""
    if not get_ordered_keys(db, vehicle_id):
        return None
    actions = reversed(db.find_rows(RefereeAction.Filter(event_id=None, kind=_ORDER_KIND)))
    orders = (msgspec.convert(action.detail, RefitOrder) for action in actions)
    return next((order.design for order in orders if order.vehicle_id == vehicle_id), None)


def list_ordered_steps(db: Database, vehicle: Vehicle) -> list[RefitStep]:
    target = find_ordered_design(db, vehicle.id)
    if target is None or (design := designs.get_vehicle_design(db, vehicle)) is None:
        return []
    keys = get_ordered_keys(db, vehicle.id)
    return [step for step in refit.list_refit_steps(design, target) if step.key in keys]


def list_prerequisite_keys(db: Database, vehicle: Vehicle, step: RefitStep) -> list[str]:
    """Return the keys of the ordered steps that must be finished before step."""
    target = find_ordered_design(db, vehicle.id)
    part = next((p for p in target.list_all_parts() if p.id == step.item), None) if target else None
    required_items = {*part.target_ids} if part else set()
    if part and part.location is Location.TURRET:
        required_items.add(refit.TURRET_NAME)
    required_action = _PREREQUISITE_ACTIONS.get(step.action)
    return [
        other.key
        for other in takewhile(lambda other: other.key != step.key, list_ordered_steps(db, vehicle))
        if other.action is required_action
        or (step.action is RefitAction.INSTALL and other.item in required_items)
    ]


def store_order(db: Database, order: RefitOrder, steps: Sequence[RefitStep]) -> None:
    """Replace the vehicle's order. With no steps, this cancels it."""
    old_keys, new_keys = get_ordered_keys(db, order.vehicle_id), [step.key for step in steps]
    postings = [
        create_posting(get_step_account(order.vehicle_id, key), change, "Refit order")
        for key in dict.fromkeys([*old_keys, *new_keys])
        if (change := (key in new_keys) - (key in old_keys))
    ]
    if old_keys or new_keys:
        post_action(db, _ORDER_KIND, postings, detail=order)


def get_step_work(db: Database, old: VehicleDesign, step: RefitStep) -> tuple[Difficulty, int]:
    """Return the difficulty of step and the successes that it needs."""
    rules, new, successes = get_rally_rules(db), step.edit(old), 1
    is_removal = step.action in (RefitAction.REMOVE, RefitAction.STRIP)
    items = spares.get_design_spares(designs.get_catalog(db), old if is_removal else new)
    part = items.get(step.item, Part(step.item))
    if step.action is RefitAction.ARMOR:
        part = Part(step.item, ARMOR)
        successes = ceil(refit.count_armor_changes(old, new) / rules.mechanic.armor_per_success)
    elif step.action is RefitAction.LOAD or part.category in (Category.GEAR, spares.BODY_ARMOR):
        part = Part(step.item, spares.AMMUNITION)
    jobs = get_part_jobs(rules, part)
    return (jobs.salvage if is_removal else jobs.install) or "medium", successes
