"""Changes to a designed vehicle: what they take from stock, return to it and cost."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from rallymarshal.campaign.ledger.postings import get_balance
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Category
from rallymarshal.car_wars.design import refit, spares
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.pricing import round_half_up
from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.design.validation import validate_design
from rallymarshal.car_wars.vehicles import (
    AERODYNAMIC_EFFECTS,
    SIDECAR_PREFIX,
    Armor,
    Effect,
    Part,
    get_armor_part_name,
    get_metal_part_name,
)
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.ids import TeamId
from rallymarshal.core.ledger import Account, OwnerType, Posting
from rallymarshal.games.death_rally.commands import (
    designs,
    garage,
    roster,
    stock,
    vehicle_validation,
)
from rallymarshal.games.death_rally.commands.transactions import create_posting
from rallymarshal.games.death_rally.rules.accounts import get_damage_account
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Spare, Vehicle

MAX_CREW = 2

_NO_SURCHARGE_CATEGORIES = spares.TIRE, spares.BODY_ARMOR, Category.GEAR


class Inventory:
    """A working copy of a team's stock, so that several jobs can be priced in sequence."""

    def __init__(self, db: Database, team_id: TeamId) -> None:
        self.spares = {spare.name: spare for spare in stock.list_spares(db, team_id)}
        self.counts = Counter(stock.get_stock_counts(db, team_id))
        self.mount_changes: Counter[Account] = Counter()

    def add_spare(self, spare: Spare, quantity: int) -> None:
        while self.spares.setdefault(spare.name, spare).part != spare.part:
            spare = replace(spare, name=f"{spare.name} (used)")
        self.counts[spare.name] += quantity

    def take_spares(self, part: Part, quantity: int, max_hits: int) -> list[tuple[Spare, int]]:
        """Remove and return up to quantity spares that can serve as part, least damaged first."""
        taken = []
        for spare in sorted(self.spares.values(), key=lambda spare: spare.hits):
            is_match = spare.part == part or spares.is_interchangeable(spare.part, part)
            count = min(self.counts[spare.name], quantity)
            if count > 0 and is_match and spare.hits <= max_hits:
                taken.append((spare, count))
                self.counts[spare.name] -= count
                quantity -= count
        return taken


@dataclass
class Fitting:
    """A priced change. Nothing is stored until `apply_fitting`."""

    design: VehicleDesign | None = None
    """None leaves the design as it is."""
    terms: list[Term] = field(default_factory=list)
    taken: list[tuple[Spare, int]] = field(default_factory=list)
    returned: list[tuple[Spare, int]] = field(default_factory=list)
    balances: dict[Account, int] = field(default_factory=dict)
    """The new balances of the vehicle's accounts."""

    @property
    def cost(self) -> Explanation:
        title = "Parts" if self.terms else "From stock" if self.taken else "No parts are used"
        return Explanation(title, terms=tuple(self.terms), unit=Unit.MONEY)

    def supply_rounds(self, inventory: Inventory, rounds: Iterable[spares.Rounds]) -> None:
        """Take rounds from inventory, and charge for those that it lacks."""
        for part, shots, shot_price in rounds:
            self.taken += (taken := inventory.take_spares(part, shots, 0))
            if bought := shots - sum(count for _, count in taken):
                self.terms.append(
                    Term(round_half_up(shot_price * bought), f"{bought} × {part.name}")
                )


def list_design_violations(catalog: Catalog, design: VehicleDesign) -> list[str]:
    """Return the broken limits of Car Wars and of Death Rally."""
    entries = filter(None, (catalog.accessories.get(p.catalog_id) for p in design.list_all_parts()))
    crew_count = sum(e.effect in (Effect.DRIVER, Effect.GUNNER, Effect.PASSENGER) for e in entries)
    violations = validate_design(catalog, design)
    if crew_count > MAX_CREW:
        violations.append(f"It seats {crew_count}, and Death Rally allows a crew of {MAX_CREW}.")
    return violations


def price_fitting(
    db: Database,
    vehicle: Vehicle,
    old: VehicleDesign,
    new: VehicleDesign,
    inventory: Inventory,
    *,
    replaced_names: Collection[str] = (),
    spare: Spare | None = None,
    is_loaded: bool = True,
    max_spare_hits: int = vehicle_validation.MAX_DP,
) -> Fitting:
    """Price the change from old to new, and update inventory.

    replaced_names are exchanged even if both designs have them. spare is the stock item to fit;
    by default it is any match with up to max_spare_hits, or else a new part. If is_loaded is
    false, new weapons are empty.
    """
    catalog, fitting = designs.get_catalog(db), Fitting(new)
    old_items = db.cache.get_if_same_inputs(
        (price_fitting, vehicle.id), (catalog, old), lambda: spares.get_design_spares(catalog, old)
    )
    new_items = old_items if new == old else spares.get_design_spares(catalog, new)
    old_parts, new_parts = ({p.id: p for p in design.list_all_parts()} for design in (old, new))

    def return_spare(part: Part, quantity: int, hits: int = 0, is_rigged: bool = False) -> None:
        name = stock.format_spare_name(part, hits, is_rigged)
        item = Spare(team_id=vehicle.team_id, name=name, part=part, hits=hits, rigged=is_rigged)
        fitting.returned.append((item, quantity))
        inventory.add_spare(item, quantity)

    def change_mount_count(part: Part, change: int) -> bool:
        """Return false if no earlier part of that type has left a mount to fill."""
        account = Account("mount", OwnerType.VEHICLE, vehicle.id, part.catalog_id)
        count = get_balance(db, account) + inventory.mount_changes[account] + change
        if count >= 0:
            inventory.mount_changes[account] += change
            fitting.balances[account] = count
        return count >= 0

    for name in old_items | new_items:
        damage = get_damage_account(vehicle.id, name)
        fired = garage.get_shots_fired_account(vehicle.id, name)
        rigged = garage.get_jury_rigged_account(vehicle.id, name)
        old_item, new_item = old_items.get(name), new_items.get(name)
        old_part, new_part = old_parts.get(name), new_parts.get(name)
        hits = get_balance(db, damage)
        is_intact = not (old_item and _is_destroyed(old_item, hits))
        is_kept = (
            old_item and new_item and (old_part or spares.is_interchangeable(old_item, new_item))
        )
        is_exchanged = name in replaced_names or not is_kept
        if is_exchanged:
            fitting.balances |= {damage: 0, rigged: 0}
        if is_exchanged and old_item:
            if old_item.category not in _NO_SURCHARGE_CATEGORIES:
                change_mount_count(old_item, 1)
            if is_intact:
                return_spare(old_item, 1, hits, bool(get_balance(db, rigged)))
        if is_exchanged and new_item:
            max_hits = 0 if new_item.category == spares.TIRE else max_spare_hits
            is_selected = name != refit.TURRET_NAME
            taken = (
                [(spare, 1)]
                if spare and is_selected
                else inventory.take_spares(new_item, 1, max_hits)
            )
            fitting.taken += taken
            if taken:
                fitting.balances |= {damage: taken[0][0].hits, rigged: int(taken[0][0].rigged)}
            elif new_item.price:
                fitting.terms.append(Term(new_item.price, stock.format_spare_name(new_item)))
            is_exempt = new_item.category in _NO_SURCHARGE_CATEGORIES
            if not is_exempt and not change_mount_count(new_item, -1):
                fitting.terms += _list_surcharge_terms(catalog, new_item.price or 0, new_item.name)
        if is_exchanged or (old_part and new_part and old_part.loads != new_part.loads):
            if old_part and is_intact:
                for rounds in spares.list_rounds(catalog, old_part, get_balance(db, fired)):
                    return_spare(rounds.part, rounds.shots)
            load = spares.list_rounds(catalog, new_part) if new_part else []
            fitting.supply_rounds(inventory, load if is_loaded else ())
            fitting.balances[fired] = 0 if is_loaded else sum(rounds.shots for rounds in load)
    return fitting


def _is_destroyed(part: Part, hits: int) -> bool:
    """A spoiler or an airdam has no DP, and 1 hit records that it went with its armor."""
    return hits > 0 if part.effect in AERODYNAMIC_EFFECTS else bool(part.dp and hits >= part.dp)


def price_armor_fitting(
    db: Database, vehicle: Vehicle, old: VehicleDesign, new: VehicleDesign, *, is_stripped: bool
) -> Fitting:
    """Price a change of armor alone. Moved points are free, and damaged points can't move."""
    catalog, fitting = designs.get_catalog(db), Fitting(new)
    old_layers, new_layers = _get_armor_layers(old), _get_armor_layers(new)
    for name, old_points in old_layers.items():
        account, points = get_damage_account(vehicle.id, name), new_layers.get(name, 0)
        loss = min(get_balance(db, account), old_points)
        if is_stripped and not points:
            fitting.balances[account] = 0
        elif loss > points:
            raise ValidationError(
                f"The {name} has {old_points - loss} undamaged points, so "
                f"{old_points - points} can't be taken off. Repair it first."
            )
    price = compute_stats(catalog, new).total_cost - compute_stats(catalog, old).total_cost
    if price > 0:
        fitting.terms = [Term(price, "armor"), *_list_surcharge_terms(catalog, price, "armor")]
    return fitting


def price_refit_step(
    db: Database, vehicle: Vehicle, old: VehicleDesign, step: refit.RefitStep, inventory: Inventory
) -> Fitting:
    if step.action in (refit.RefitAction.STRIP, refit.RefitAction.ARMOR):
        is_stripped = step.action is refit.RefitAction.STRIP
        return price_armor_fitting(db, vehicle, old, step.edit(old), is_stripped=is_stripped)
    return price_fitting(db, vehicle, old, step.edit(old), inventory)


def apply_fitting(db: Database, vehicle: Vehicle, fitting: Fitting, reason: str) -> list[Posting]:
    """Store the new revision, and return the postings for stock and damage but not for cash."""
    if fitting.design and fitting.design != designs.get_vehicle_design(db, vehicle):
        refitted = designs.apply_design(db, vehicle, fitting.design)
        refitted = replace(
            refitted, stat_line=format_stat_line(designs.get_catalog(db), fitting.design)
        )
        roster.upsert_vehicle(db, vehicle_validation.validate_vehicle(db, refitted))
    postings = [
        create_posting(account, balance - get_balance(db, account), reason)
        for account, balance in fitting.balances.items()
    ]
    for sign, movements in ((1, fitting.returned), (-1, fitting.taken)):
        postings += [
            stock.move_spare(db, spare, sign * count, reason) for spare, count in movements
        ]
    return postings


def _list_surcharge_terms(catalog: Catalog, price: int, name: str) -> list[Term]:
    percent = catalog.design.refit_surcharge_percent * catalog.switches.refit_surcharge
    amount = (price * percent + 50) // 100
    return [Term(amount, f"{percent}% refit surcharge on {name}")] if amount else []


def _get_armor_layers(design: VehicleDesign) -> dict[str, int]:
    """Return the points of each layer, by the name that keys its damage."""
    sidecar_armor: dict[str, Armor] = design.sidecar.armor if design.sidecar else {}
    faces = design.armor | {SIDECAR_PREFIX + face: armor for face, armor in sidecar_armor.items()}
    plastic = {get_armor_part_name(face): armor.plastic for face, armor in faces.items()}
    return plastic | {get_metal_part_name(face): armor.metal for face, armor in faces.items()}
