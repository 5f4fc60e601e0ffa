"""The shop: designs, parts, tires and ammunition at catalog prices."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Category, Pricing
from rallymarshal.car_wars.design import spares
from rallymarshal.car_wars.design.model import (
    AmmunitionLoad,
    InstalledPart,
    TireSpec,
    VehicleDesign,
)
from rallymarshal.car_wars.design.pricing import round_half_up
from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.design.stock import list_stock_designs
from rallymarshal.car_wars.vehicles import Part
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.ids import TeamId, VehicleId
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count, make_unique_name
from rallymarshal.games.death_rally.commands import designs, fittings, roster, seating, stock
from rallymarshal.games.death_rally.commands.transactions import (
    create_payment_posting,
    record_transaction,
    resolve_price,
)
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import SavedDesign, Vehicle


class Offer(Struct, frozen=True):
    """One unit of sale: a design, a part, a full load of ammunition, or a loaded weapon."""

    name: str
    category: str
    price: int
    note: str
    contents: tuple[tuple[Part, int], ...] = ()
    design: VehicleDesign | None = None


def buy_design(
    db: Database,
    *,
    team_id: TeamId,
    design: VehicleDesign,
    is_paid: bool = True,
    override: str = "",
) -> VehicleId:
    """Add a vehicle built to design, and fill the design's seats from the unseated characters."""
    used_names = {vehicle.name.casefold() for vehicle in teams.get_team_vehicles(db, team_id)}
    name = make_unique_name(design.name.strip() or "New vehicle", used_names)
    stat_line = format_stat_line(designs.get_catalog(db), design)
    vehicle = Vehicle(team_id=team_id, name=name, stat_line=stat_line)
    vehicle = designs.apply_design(db, vehicle, design)
    violations = [
        *fittings.list_design_violations(designs.get_catalog(db), design),
        *roster.find_new_vehicle_violations(db, vehicle),
    ]
    cost, text = (vehicle.cost or 0) * is_paid, f"Bought {name}"
    payment = create_payment_posting(db, team_id, cost, text, override, violations)
    vehicle_id = roster.store_vehicle(db, vehicle)
    if cost:
        record_transaction(db, team_id, "an entry", f"{text}, for {format_money(cost)}", [payment])
    seating.fill_seats(db, vehicle_id, {part.effect for part in vehicle.design.parts})
    return vehicle_id


def list_design_offers(db: Database) -> list[Offer]:
    """Return the saved and stock designs, other than any that the catalog can't price."""
    catalog, offers = designs.get_catalog(db), []
    saved_designs = [saved.content for saved in db.find_rows(SavedDesign)]
    for design in (*saved_designs, *(entry.design for entry in list_stock_designs())):
        with suppress(ValidationError):
            stats = compute_stats(catalog, design)
            note = f"{catalog.bodies[design.body_id].name}, HC {stats.hc}, {stats.top_speed:g} mph"
            offers.append(Offer(design.name, "design", stats.total_cost, note, design=design))
    return offers


def list_offers(catalog: Catalog) -> list[Offer]:
    """Return everything whose price is the same for every body, other than tires."""
    design = VehicleDesign(body_id=next(iter(catalog.bodies)))
    offers = [*_iter_weapon_offers(catalog, design)]
    for plant_id, plant in catalog.plants.items():
        part = spares.create_plant_spare(
            catalog, VehicleDesign(body_id=design.body_id, plant_id=plant_id)
        )
        offers.append(_create_offer(part, f"Power {plant.power:,.0f}"))
    for catalog_id, entry in catalog.accessories.items():
        if entry.pricing is Pricing.EACH and entry.category is not Category.OCCUPANT:
            part = spares.create_part_spare(catalog, design, InstalledPart("", catalog_id))
            offers.append(_create_offer(part, entry.text))
    return offers


def create_tire_offer(catalog: Catalog, body_id: str, spec: TireSpec) -> Offer:
    part = spares.create_tire_spare(catalog, body_id, spec)
    for entry in (catalog.tires[spec.type_id], *map(catalog.tire_options.get, spec.option_ids)):
        if entry and (excluded_ids := set(entry.excludes) & set(spec.option_ids)):
            excluded_name = catalog.tire_options[min(excluded_ids)].name.lower()
            raise ValidationError(f"A tire can't be both {entry.name.lower()} and {excluded_name}.")
    return _create_offer(part, f"{part.dp} DP")


def compute_offer_price(offer: Offer, quantity: int) -> Explanation:
    term = Term(offer.price * quantity, f"({quantity} × {format_money(offer.price)})")
    return Explanation("Catalog price", terms=(term,), unit=Unit.MONEY)


def buy_offer(
    db: Database,
    *,
    team_id: TeamId,
    offer: Offer,
    quantity: int = 1,
    cost: int | None = None,
    override: str = "",
) -> None:
    """Buy quantity of offer. cost replaces the catalog price, except for a design."""
    stock.validate_quantity(quantity)
    if offer.design:
        if quantity != 1:
            raise ValidationError(f"Vehicles are bought one at a time, not {quantity:,}.")
        buy_design(db, team_id=team_id, design=offer.design, override=override)
        return
    text = f"Bought {quantity} × {offer.name}"
    cost, explanation = resolve_price(text, compute_offer_price(offer, quantity), cost)
    postings = [create_payment_posting(db, team_id, cost, explanation, override)]
    for part, count in offer.contents:
        postings.append(stock.add_to_stock(db, team_id, part, count * quantity, "Bought"))
    record_transaction(db, team_id, "an entry", f"{text}, for {format_money(cost)}", postings)


def _create_offer(part: Part, note: str) -> Offer:
    return Offer(stock.format_spare_name(part), part.category, part.price or 0, note, ((part, 1),))


def _iter_weapon_offers(catalog: Catalog, design: VehicleDesign) -> Iterator[Offer]:
    for weapon_id, weapon in catalog.weapons.items():
        part = spares.create_part_spare(catalog, design, InstalledPart("", weapon_id))
        shots_text, code = format_count(weapon.shots, "shot"), next(iter(weapon.aliases), "")
        type_ids = [
            (id_,) for id_, entry in catalog.ammunition.items() if weapon_id in entry.weapons
        ]
        loads = []
        for ammunition_ids in ((), *type_ids) if weapon.shots else ():
            load = AmmunitionLoad(weapon.shots, ammunition_ids)
            rounds = spares.create_rounds(catalog, weapon_id, load)
            price = round_half_up(rounds.shot_price * rounds.shots)
            contents = ((rounds.part, rounds.shots),)
            note = ", ".join(filter(None, (code, shots_text)))
            loads.append(Offer(rounds.part.name, spares.AMMUNITION, price, note, contents))
        price = (part.price or 0) + sum(offer.price for offer in loads[:1])
        note = ", ".join(filter(None, (code, weapon.damage, f"with {shots_text}" * bool(loads))))
        yield Offer(
            part.name, "weapon", price, note, ((part, 1), *(loads[0].contents if loads else ()))
        )
        yield from loads
