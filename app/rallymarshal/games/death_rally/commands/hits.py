"""Hits that the referee types, and the placing of damage that got through armor."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign.ledger.postings import get_balances
from rallymarshal.campaign.rules.seeds import create_campaign_rng
from rallymarshal.car_wars.damage.formulas import split_collision_damage
from rallymarshal.car_wars.damage.layout import Layout
from rallymarshal.car_wars.damage.resolver import Attack, DamageResolver, DamageType
from rallymarshal.car_wars.roller import RandomRoller
from rallymarshal.car_wars.vehicles import (
    SIDECAR_PREFIX,
    Location,
    get_armor_part_name,
    get_metal_part_name,
)
from rallymarshal.core.dice import RandomSource
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import VehicleId
from rallymarshal.core.ledger import Account, Balances, OwnerType
from rallymarshal.core.text import join_names
from rallymarshal.games.death_rally.commands import crew_damage, designs, garage
from rallymarshal.games.death_rally.commands.garage import ComponentType
from rallymarshal.games.death_rally.commands.transactions import (
    create_posting,
    record_transaction,
)
from rallymarshal.games.death_rally.rules import vehicle_state
from rallymarshal.games.death_rally.rules.accounts import (
    UNPLACED_COLLISION,
    UNPLACED_HIT,
    get_unplaced_account,
)
from rallymarshal.games.death_rally.rules.damage_parser import MAX_DAMAGE, parse_damage
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import LedgerLine, Vehicle

type Entries = Sequence[tuple[str, int]]
"""Pairs of a component or occupant name, and an amount of damage."""


type DiceFaces = Sequence[tuple[int, ...]]
"""The damage dice of each weapon hit on metal armor, in order."""


class HitReport(Struct, frozen=True):
    losses: dict[str, int]
    """The change in the loss of each component, occupant and suit, by name."""
    unplaced: dict[str, int]
    """The damage that got inside a vehicle of unknown layout, by face."""


class DiceRequiredError(ValidationError):
    """A weapon hit on metal armor lacks its damage dice."""


def parse_dice_faces(text: str) -> list[tuple[int, ...]]:
    """Return the dice of each hit in `text`, such as `6 5 1, 43`. A comma separates two hits."""
    groups = ["".join(group.split()) for group in text.split(",") if group.strip()]
    if not all(set(group) <= set("123456") for group in groups):
        raise ValidationError(f"Each damage die must be from 1 to 6, not “{text[:40]}”.")
    return [tuple(map(int, group)) for group in groups]


def parse_hits(db: Database, vehicle_id: VehicleId, text: str) -> list[tuple[str, int]]:
    exterior_names, other_names = garage.list_damage_targets(db, vehicle_id)
    occupants = crew_damage.get_occupants(db, db.get_row(Vehicle, vehicle_id)).values()
    synonyms = {
        name.casefold(): (weapon.name, *weapon.aliases)
        for weapon in designs.get_catalog(db).weapons.values()
        for name in (weapon.name, *weapon.aliases)
    }
    other_names += (occupant.name for occupant in occupants)
    return parse_damage(text, exterior_names, other_names, synonyms)


def resolve_hits(
    db: Database,
    vehicle_id: VehicleId,
    entries: Entries,
    damage_type: DamageType | None,
    dice_faces: DiceFaces = (),
) -> HitReport:
    """Return what `entries` would do, without storing it.

    An entry for plastic armor is a hit on that face, outer layer first. Metal armor, a part and a
    negative amount are exact, as is every entry if `damage_type` is None.

    Raise DiceRequiredError if a weapon hits metal, `dice_faces` has no item left for it, and no
    entry states the metal's loss.
    """
    vehicle, components = db.get_row(Vehicle, vehicle_id), garage.get_components(db, vehicle_id)
    occupants = {o.name: o for o in crew_damage.get_occupants(db, vehicle).values()}
    layout = Layout(vehicle.kind, vehicle.design, list(occupants.values()))
    balances = get_balances(db, OwnerType.VEHICLE, (vehicle_id,))
    totals = vehicle_state.compute_losses(vehicle_id, vehicle.design, balances)
    roller = RandomRoller(_create_hit_rng(db, vehicle_id))
    losses, unplaced = Counter[str](), Counter[str]()
    remaining_faces, entry_names = iter(dice_faces), {name for name, _ in entries}
    for name, amount in entries:
        minimum = 0 if name in occupants else -MAX_DAMAGE
        if not minimum <= amount <= MAX_DAMAGE:
            raise ValidationError(
                f"Damage to the {name} must be from {minimum:,} to {MAX_DAMAGE:,}, not {amount:,}."
            )
        resolver = DamageResolver(layout, totals, roller, name)
        report, attack = resolver.report, Attack(amount, damage_type or DamageType.WEAPON)
        if name in occupants and damage_type:
            resolver.hit_occupant(name, attack)
        elif name in occupants:
            resolver.hit_item(name, amount)
        else:
            component = components.get(name) or garage.get_component(db, vehicle_id, name)
            location = component.location
            if amount <= 0 or not damage_type or component.is_metal or not component.is_exterior:
                report.losses[name] = amount
            elif component.component_type is ComponentType.TIRE:
                resolver.hit_tire(location, attack)
            else:
                metal_name = get_metal_part_name(location)
                has_metal = layout.get_remaining_dp(totals, metal_name)
                if has_metal and not attack.is_shared and metal_name not in entry_names:
                    if not (faces := next(remaining_faces, ())):
                        raise DiceRequiredError(
                            f"Enter the dice of the {amount} damage to the {metal_name}."
                        )
                    attack = replace(attack, faces=faces)
                if location.startswith(SIDECAR_PREFIX):
                    resolver.hit_sidecar(location, attack)
                elif resolver.hit_face(Location(location), attack, can_hit_wheel=False).unplaced:
                    unplaced[location] += report.unplaced
        totals.update(report.losses)
        losses.update(report.losses)
    return HitReport({name: loss for name, loss in losses.items() if loss}, dict(unplaced))


def apply_hits(
    db: Database,
    *,
    vehicle_id: VehicleId,
    entries: Entries,
    damage_type: DamageType | None = DamageType.WEAPON,
    dice_faces: DiceFaces = (),
) -> HitReport:
    """Store the result of resolve_hits. Unplaced damage becomes a pending item."""
    vehicle = garage.require_unsold_vehicle(db, vehicle_id)
    if not any(amount for _, amount in entries):
        raise ValidationError("Enter a damage amount other than 0.")
    report = resolve_hits(db, vehicle_id, entries, damage_type, dice_faces)
    is_collision = damage_type is DamageType.COLLISION
    cause, fate = ("Collision", Fate.MUNDANE) if is_collision else ("Fight damage", Fate.COMBAT)
    postings = [
        create_posting(get_unplaced_account(vehicle_id, face, is_collision=is_collision), n, cause)
        for face, n in report.unplaced.items()
    ]
    text = f"{vehicle.name} is hit: {join_names(f'{name} {n}' for name, n in entries)}"
    record_transaction(db, vehicle.team_id, "an entry", text, postings)
    components = garage.get_components(db, vehicle_id)
    if damage := {name: loss for name, loss in report.losses.items() if name in components}:
        garage.apply_damage(db, vehicle_id=vehicle_id, damage=damage, cause=cause)
    crew_damage.apply_crew_losses(db, vehicle, report.losses, cause, fate)
    return report


def get_unplaced_damage(vehicle_id: VehicleId, balances: Balances) -> dict[Account, int]:
    accounts = (
        account
        for account, amount in balances.items()
        if account.id == vehicle_id
        and account.kind in (UNPLACED_HIT, UNPLACED_COLLISION)
        and amount > 0
    )
    return {account: balances[account] for account in sorted(accounts)}


def get_unplaced_damage_type(account: Account) -> DamageType:
    return DamageType.COLLISION if account.kind == UNPLACED_COLLISION else DamageType.WEAPON


def describe_unplaced_damage(vehicle: Vehicle, account: Account, amount: int) -> str:
    noun = "collision damage" if account.kind == UNPLACED_COLLISION else "damage"
    armor = get_armor_part_name(account.detail).strip()
    return f"{vehicle.name}: {amount} {noun} got through the {armor}"


def place_damage(db: Database, *, account: Account, entries: Entries) -> HitReport:
    """Apply `entries` from the balance of `account`, and discard the rest of that balance."""
    vehicle = db.get_row(Vehicle, account.id)
    amount = get_balances(db, OwnerType.VEHICLE, (vehicle.id,)).get(account, 0)
    if (total := sum(n for _, n in entries)) > amount or any(n < 0 for _, n in entries):
        raise ValidationError(
            f"Enter positive amounts that total at most {amount}. These total {total}."
        )
    text = f"{describe_unplaced_damage(vehicle, account, amount)}, and {total} is placed"
    postings = [create_posting(account, -amount, "Placed")]
    record_transaction(db, vehicle.team_id, "an entry", text, postings)
    if not total:
        return HitReport({}, {})
    damage_type = get_unplaced_damage_type(account)
    return apply_hits(db, vehicle_id=vehicle.id, entries=entries, damage_type=damage_type)


def place_damage_randomly(db: Database, vehicle: Vehicle) -> None:
    """Place the unplaced damage of vehicle among its working parts and its crew.

    One random item takes a weapon's damage, and all share a collision's.
    """
    balances = get_balances(db, OwnerType.VEHICLE, (vehicle.id,))
    for account, amount in get_unplaced_damage(vehicle.id, balances).items():
        names = [
            component.name
            for component in garage.get_components(db, vehicle.id).values()
            if component.component_type is ComponentType.PART
            and component.remaining
            and component.part.location is not Location.CREW
        ]
        names += (occupant.name for occupant in crew_damage.get_occupants(db, vehicle).values())
        rng = _create_hit_rng(db, vehicle.id)
        names.sort(key=lambda _: rng.random())
        names = names if account.kind == UNPLACED_COLLISION else names[:1]
        shares = split_collision_damage(min(amount, MAX_DAMAGE), len(names)) if names else []
        entries = [(name, share) for name, share in zip(names, shares, strict=True) if share]
        place_damage(db, account=account, entries=entries)


def _create_hit_rng(db: Database, vehicle_id: VehicleId) -> RandomSource:
    last_line = db.find_last_row(LedgerLine.Filter())
    return create_campaign_rng(db, "hit", vehicle_id, last_line and last_line.id)
