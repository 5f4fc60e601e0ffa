"""Commands and queries for vehicle designs, damage, purchases and sales."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger.postings import get_balance, get_balances, post_action
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.damage.layout import Layout
from rallymarshal.car_wars.vehicles import (
    AERODYNAMIC_EFFECTS,
    Part,
    get_armor_part_name,
    get_metal_part_name,
    get_tire_part_name,
    list_wheels,
)
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.ids import VehicleId
from rallymarshal.core.ledger import Account, Balances, OwnerType
from rallymarshal.core.money import format_money
from rallymarshal.core.text import clean_text, join_names
from rallymarshal.games.death_rally.commands import fights, roster, vehicle_validation
from rallymarshal.games.death_rally.commands.transactions import (
    create_payment_posting,
    create_posting,
    get_rally_rules,
    record_transaction,
    resolve_price,
)
from rallymarshal.games.death_rally.rules import personal_gear, repairs, vehicle_state
from rallymarshal.games.death_rally.rules.accounts import get_damage_account, get_unplaced_account
from rallymarshal.games.death_rally.rules.accounts import (
    get_shots_fired_account as get_shots_fired_account,
)
from rallymarshal.games.death_rally.rules.damage_parser import MAX_DAMAGE
from rallymarshal.games.death_rally.rules.setup import Car
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Vehicle


class ComponentType(StrEnum):
    ARMOR = "armor"
    TIRE = "tire"
    PART = "part"
    SHOTS = "shots"


class ComponentState(Struct, frozen=True):
    """The state of one armor face, tire, part or ammunition supply."""

    name: str
    component_type: ComponentType
    location: str
    """The face, the wheel, or the part's name."""
    part: Part
    capacity: int | None
    """Its DP, points or shots when new, if they are known."""
    account: Account
    loss: int
    is_jury_rigged: bool = False

    @property
    def remaining(self) -> int | None:
        return None if self.capacity is None else self.capacity - self.loss

    @property
    def is_metal(self) -> bool:
        return self.name == get_metal_part_name(self.location)

    @property
    def is_exterior(self) -> bool:
        return self.component_type in (ComponentType.ARMOR, ComponentType.TIRE)

    @property
    def is_destroyed(self) -> bool:
        return self.remaining == 0 and self.loss > 0


def get_jury_rigged_account(vehicle_id: VehicleId, part: str) -> Account:
    return Account("rigged", OwnerType.VEHICLE, vehicle_id, part)


def get_armor_faces(vehicle: Vehicle) -> tuple[str, ...]:
    return vehicle_state.list_faces(vehicle.kind, vehicle.design)


@cached_query
def get_components(db: Database, vehicle_id: VehicleId) -> dict[str, ComponentState]:
    vehicle = db.get_row(Vehicle, vehicle_id)
    design, balances = vehicle.design, get_balances(db, OwnerType.VEHICLE, (vehicle_id,))
    components, losses = {}, vehicle_state.compute_losses(vehicle_id, design, balances)

    def add_component(
        name: str, component_type: ComponentType, location: str, part: Part, capacity: int | None
    ) -> None:
        if component_type is ComponentType.SHOTS:
            account = get_shots_fired_account(vehicle_id, location)
            loss = balances.get(account, 0)
        else:
            account, loss = get_damage_account(vehicle_id, name), losses[name]
        loss = loss if capacity is None else min(loss, capacity)
        is_jury_rigged = get_jury_rigged_account(vehicle_id, name) in balances
        components[name] = ComponentState(
            name, component_type, location, part, capacity, account, loss, is_jury_rigged
        )

    for face in get_armor_faces(vehicle):
        armor = design.armor.get(face)
        if armor and armor.metal:
            metal = Part(get_metal_part_name(face), repairs.ARMOR)
            add_component(metal.name, ComponentType.ARMOR, face, metal, armor.metal)
        plate = Part(get_armor_part_name(face), repairs.ARMOR)
        add_component(
            plate.name, ComponentType.ARMOR, face, plate, armor.plastic if armor else None
        )
    for wheel in list_wheels(vehicle.kind, design):
        tire = design.tires.get(wheel)
        part = Part(tire.name, repairs.TIRE, tire.dp, tire.price) if tire else Part("", "tire")
        add_component(get_tire_part_name(wheel), ComponentType.TIRE, wheel, part, part.dp)
    for part in design.parts:
        capacity = 1 if part.effect in AERODYNAMIC_EFFECTS and losses[part.name] else part.dp
        add_component(part.name, ComponentType.PART, part.name, part, capacity)
        shots = part.shots
        if not shots and part.effect in personal_gear.EXPENDABLE_EFFECTS:
            shots = personal_gear.get_capacity(get_active_rules(db, CombatRules), part)
        if shots:
            rounds = Part(f"{part.name} ammunition", repairs.AMMUNITION)
            add_component(rounds.name, ComponentType.SHOTS, part.name, rounds, shots)
    return components


def get_component(db: Database, vehicle_id: VehicleId, name: str) -> ComponentState:
    if component := get_components(db, vehicle_id).get(name):
        return component
    raise ValidationError(f"{db.get_row(Vehicle, vehicle_id).name} has no “{name[:60]}”.")


def require_unsold_vehicle(db: Database, vehicle_id: VehicleId) -> Vehicle:
    vehicle = db.get_row(Vehicle, vehicle_id)
    if vehicle.sold:
        raise ValidationError(f"{vehicle.name} has been sold.")
    return vehicle


def list_damage_targets(db: Database, vehicle_id: VehicleId) -> tuple[list[str], list[str]]:
    """Return the names of the armor and tires, and the names of the other components."""
    components = get_components(db, vehicle_id)
    exterior_names = [name for name, component in components.items() if component.is_exterior]
    return exterior_names, [name for name in components if name not in exterior_names]


def split_combined_armor_damage(db: Database, vehicle: Vehicle) -> None:
    """Post to each face's metal account the loss that exceeds its plastic. See compute_losses."""
    balances = get_balances(db, OwnerType.VEHICLE, (vehicle.id,))
    postings = []
    for name, loss in vehicle_state.compute_losses(vehicle.id, vehicle.design, balances).items():
        account = get_damage_account(vehicle.id, name)
        if change := loss - balances.get(account, 0):
            postings.append(create_posting(account, change, "Metal armor is recorded separately"))
    if postings:
        post_action(db, "record sheet", postings)


def apply_damage(
    db: Database, *, vehicle_id: VehicleId, damage: Mapping[str, int], cause: str = ""
) -> dict[str, int]:
    """Subtract exactly `damage` from each named component, and return the excess by name.

    The excess of a face's plastic armor becomes a pending item. Negative points revert damage.
    Destroying the front or back armor also destroys the airdam or spoiler on it.
    """
    vehicle, explanation = (
        require_unsold_vehicle(db, vehicle_id),
        clean_text(cause) or "Fight damage",
    )
    split_combined_armor_damage(db, vehicle)
    postings, excess_damage, descriptions = [], {}, []
    for name, points in damage.items():
        component = get_component(db, vehicle_id, name)
        if abs(points) > MAX_DAMAGE:
            raise ValidationError(
                f"Damage to the {name} is limited to {MAX_DAMAGE:,}, not {abs(points):,}."
            )
        if component.loss + points < 0:
            raise ValidationError(
                f"Can't remove {-points} damage: the {name} has lost only {component.loss}."
            )
        absorbed_points = (
            points if component.remaining is None else min(points, component.remaining)
        )
        if points > absorbed_points and component.component_type is not ComponentType.SHOTS:
            excess_damage[name] = points - absorbed_points
            if name == get_armor_part_name(component.location):
                account = get_unplaced_account(vehicle_id, component.location, is_collision=False)
                postings.append(create_posting(account, excess_damage[name], explanation))
        if absorbed_points:
            stored_loss = get_balance(db, component.account)
            postings.append(
                create_posting(
                    component.account, component.loss + absorbed_points - stored_loss, explanation
                )
            )
        descriptions.append(f"{name} {points}")
    if not any(damage.values()):
        raise ValidationError("Enter a damage amount other than 0.")
    losses = {name: component.loss for name, component in get_components(db, vehicle_id).items()}
    losses |= {name: losses[name] + points for name, points in damage.items()}
    damaged_names = [name for name, points in damage.items() if points > excess_damage.get(name, 0)]
    for part in Layout(vehicle.kind, vehicle.design).list_detached_parts(losses, damaged_names):
        postings.append(create_posting(get_damage_account(vehicle_id, part.name), 1, explanation))
        descriptions.append(f"{part.name} lost")
    # Entering damage implies that the referee wants this vehicle's damage tracked.
    db.update_row(vehicle, tracked=True)
    record_transaction(
        db,
        vehicle.team_id,
        "an entry",
        f"{vehicle.name}, {explanation}: {join_names(descriptions)}",
        postings,
    )
    fights.apply_damage_to_stage_input(db, vehicle, postings)
    return excess_damage


class DamagedHandling(Struct, frozen=True):
    """What a vehicle's damage does to its HCs."""

    terms: tuple[Term, ...] = ()
    """The change to every HC, by cause."""
    has_lost_fast_hc: bool = False
    """Whether its spoilers and airdams are lost, so that the ordinary HC applies at any speed."""
    is_disabled: bool = False


def compute_damaged_handling(db: Database, vehicle: Vehicle) -> DamagedHandling:
    """Return the penalties with which `vehicle` would start a stage, apart from its crew's."""
    car = Car(
        id=0,
        vehicle=vehicle.id,
        team=vehicle.team_id,
        hc=vehicle.hc or 0,
        kind=vehicle.kind,
        hc_fast=vehicle.hc_fast,
        design=vehicle.design if vehicle.tracked else None,
    )
    balances = get_balances(db, OwnerType.VEHICLE, (vehicle.id,))
    car = vehicle_state.apply_existing_damage(get_rally_rules(db), car, balances)
    terms = tuple(Term(-penalty.amount, penalty.label) for penalty in car.penalties)
    return DamagedHandling(terms, car.hc_fast != vehicle.hc_fast, car.is_disabled)


def is_immobilized(vehicle: Vehicle, accounts: Balances) -> bool:
    losses = vehicle_state.compute_losses(vehicle.id, vehicle.design, accounts)
    return vehicle_state.is_disabled(vehicle.kind, vehicle.design, losses)


def find_destroyed_plant(vehicle: Vehicle, accounts: Balances) -> Part | None:
    losses = vehicle_state.compute_losses(vehicle.id, vehicle.design, accounts)
    return vehicle_state.find_destroyed_plant(vehicle.design, losses)


def save_part(
    db: Database, *, vehicle_id: VehicleId, part: Part | None, old_name: str = ""
) -> None:
    """Add `part`, or replace the part `old_name`, with no job or cost. None deletes `old_name`."""
    vehicle = require_unsold_vehicle(db, vehicle_id)
    parts = [part if old_part.name == old_name else old_part for old_part in vehicle.design.parts]
    remaining_parts = tuple(filter(None, parts if old_name else [*parts, part]))
    roster.save_vehicle(
        db, vehicle=replace(vehicle, design=replace(vehicle.design, parts=remaining_parts))
    )
    new_name = " ".join(part.name.split()) if part else ""
    if old_name and new_name != old_name:
        postings = []
        for account in (
            get_damage_account,
            get_shots_fired_account,
            get_jury_rigged_account,
        ):
            amount = get_balance(db, account(vehicle_id, old_name))
            postings.append(create_posting(account(vehicle_id, old_name), -amount, "Struck out"))
            if part:
                postings.append(create_posting(account(vehicle_id, new_name), amount, "Renamed"))
        if postings := [posting for posting in postings if posting.amount]:
            post_action(db, "record sheet", postings)


def buy_vehicle(db: Database, *, vehicle: Vehicle, cost: int, override: str = "") -> VehicleId:
    text = f"Bought {vehicle_validation.validate_vehicle(db, vehicle).name}"
    cost, explanation = resolve_price(text, Explanation(text), cost)
    violations = roster.find_new_vehicle_violations(db, vehicle)
    postings = [
        create_payment_posting(db, vehicle.team_id, cost, explanation, override, violations)
    ]
    vehicle_id = roster.store_vehicle(db, vehicle)
    if cost:
        record_transaction(
            db, vehicle.team_id, "an entry", f"{text}, for {format_money(cost)}", postings
        )
    return vehicle_id


def compute_vehicle_resale_price(db: Database, vehicle_id: VehicleId) -> Explanation:
    rules, vehicle, repair_cost = get_rally_rules(db), db.get_row(Vehicle, vehicle_id), 0
    for component in get_components(db, vehicle_id).values():
        price = component.part.price or 0
        if component.component_type is ComponentType.ARMOR:
            repair_cost += repairs.compute_armor_repair_cost(
                rules, vehicle.design, component.loss, is_metal=component.is_metal
            )
        else:
            part_cost = (
                price
                if component.is_destroyed
                else repairs.compute_part_repair_cost(rules, price, component.loss)
            )
            repair_cost += min(part_cost, price)
    return repairs.compute_sale_price(rules, vehicle.cost or 0, repair_cost)


def sell_vehicle(db: Database, *, vehicle_id: VehicleId, price: int | None = None) -> None:
    vehicle = require_unsold_vehicle(db, vehicle_id)
    if entrant := roster.find_vehicle_entrant(db, vehicle):
        raise ValidationError(
            f"{entrant.name} is in a rally. Withdraw it first, or settle the rally."
        )
    price, explanation = resolve_price(
        f"Sold {vehicle.name}", compute_vehicle_resale_price(db, vehicle_id), price
    )
    log.set_undo_label(db, f"Sell {vehicle.name}")
    db.update_row(vehicle, sold=True, driver_id=None, gunner_id=None)
    postings = [create_posting(ledger.get_cash_account(vehicle.team_id), price, explanation)]
    record_transaction(
        db, vehicle.team_id, "sale", f"{explanation.text}, for {format_money(price)}", postings
    )
