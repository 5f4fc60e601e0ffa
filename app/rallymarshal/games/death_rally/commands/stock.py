"""Commands and queries for a team's stock of spares."""

from msgspec.structs import replace

from rallymarshal.campaign.ledger.postings import get_balances
from rallymarshal.car_wars.vehicles import Part, Tire
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.ids import TeamId
from rallymarshal.core.ledger import OwnerType, Posting
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.commands import vehicle_validation
from rallymarshal.games.death_rally.commands.transactions import (
    create_payment_posting,
    create_posting,
    get_rally_rules,
    record_transaction,
    resolve_price,
)
from rallymarshal.games.death_rally.rules.accounts import get_stock_account
from rallymarshal.games.death_rally.rules.repairs import (
    TIRE,
    compute_part_repair_cost,
    compute_sale_price,
)
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import Spare

MAX_PURCHASE_QUANTITY = 10_000


def get_stock_counts(db: Database, team_id: TeamId) -> dict[str, int]:
    accounts = get_balances(db, OwnerType.TEAM, (team_id,))
    return dict(sorted((a.detail, n) for a, n in accounts.items() if a.kind == "stock" and n > 0))


def get_spare(db: Database, team_id: TeamId, name: str) -> Spare:
    """Return the stored spare `name`. A gift has no row, so it is built from the price list."""
    if existing_spare := db.find_last_row(Spare.Filter(team_id=team_id, name=name)):
        return existing_spare
    for listed_name, entry in get_rally_rules(db).price_list.items():
        if listed_name.casefold() == name.casefold():
            part = Part(name, entry.category, entry.dp, entry.price)
            return Spare(team_id=team_id, name=name, part=part)
    return Spare(team_id=team_id, name=name, part=Part(name))


@cached_query
def list_spares(db: Database, team_id: TeamId) -> list[Spare]:
    """Return the spares in stock, least damaged first."""
    spares = (get_spare(db, team_id, name) for name in get_stock_counts(db, team_id))
    return sorted(spares, key=lambda spare: spare.hits)


def convert_tire_to_part(tire: Tire) -> Part:
    return Part(tire.name, TIRE, tire.dp, tire.price)


def format_spare_name(part: Part, hits: int = 0, is_jury_rigged: bool = False) -> str:
    name = f"{part.name} tire" if part.category == TIRE else part.name
    details = (part.size, format_count(hits, "hit") * bool(hits), "jury-rigged" * is_jury_rigged)
    return f"{name} ({', '.join(filter(None, details))})" if any(details) else name


def validate_quantity(quantity: int) -> None:
    if not 1 <= quantity <= MAX_PURCHASE_QUANTITY:
        raise ValidationError(
            f"The quantity must be from 1 to {MAX_PURCHASE_QUANTITY:,}, not {quantity:,}."
        )


def move_spare(db: Database, spare: Spare, quantity: int, explanation: str) -> Posting:
    """Return the posting that adds `quantity` of `spare`, which may have no row yet."""
    is_gift = quantity < 0 and get_spare(db, spare.team_id, spare.name) == spare
    if spare.id or is_gift:
        return create_posting(get_stock_account(spare.team_id, spare.name), quantity, explanation)
    return add_to_stock(
        db,
        spare.team_id,
        spare.part,
        quantity,
        explanation,
        hits=spare.hits,
        is_jury_rigged=spare.rigged,
    )


def add_to_stock(
    db: Database,
    team_id: TeamId,
    part: Part,
    quantity: int,
    explanation: str,
    *,
    hits: int = 0,
    is_jury_rigged: bool = False,
) -> Posting:
    """Return the posting that adds `quantity` of `part`. Spares that differ get distinct names."""
    base_name = format_spare_name(part, hits, is_jury_rigged)
    candidate, suffix_number = (
        Spare(team_id=team_id, name=base_name, part=part, hits=hits, rigged=is_jury_rigged),
        1,
    )
    while existing_spare := db.find_last_row(Spare.Filter(team_id=team_id, name=candidate.name)):
        if replace(existing_spare, id=0) == candidate:
            break
        suffix_number += 1
        candidate = replace(candidate, name=f"{base_name} #{suffix_number}")
    else:
        db.insert_row(candidate)
    return create_posting(get_stock_account(team_id, candidate.name), quantity, explanation)


def take_from_stock(
    db: Database, team_id: TeamId, name: str, quantity: int, explanation: str
) -> Posting:
    stock_count = get_stock_counts(db, team_id).get(name, 0)
    if not 1 <= quantity <= stock_count:
        raise ValidationError(
            f"That takes {quantity} of “{name[:60]}”, and the team has {stock_count} in stock."
        )
    return create_posting(get_stock_account(team_id, name), -quantity, explanation)


def compute_list_price(part: Part, quantity: int) -> Explanation:
    term = Term(quantity * (part.price or 0), f"({quantity} × {format_money(part.price or 0)})")
    return Explanation("List price", terms=(term,), unit=Unit.MONEY)


def buy_spares(
    db: Database,
    *,
    team_id: TeamId,
    part: Part,
    number: int = 1,
    cost: int | None = None,
    override: str = "",
) -> str:
    """Buy `number` of `part`, and return its name in stock."""
    part = vehicle_validation.validate_part(part)
    validate_quantity(number)
    if cost is None and part.price is None:
        raise ValidationError(f"Enter a price for {part.name}.")
    if part.price is None:  # Without a price, its repair cost and resale price would be 0.
        part = vehicle_validation.validate_part(replace(part, price=(cost or 0) // number))
    stock_posting = add_to_stock(db, team_id, part, number, "Bought")
    text = f"Bought {number} × {stock_posting.account.detail}"
    cost, explanation = resolve_price(text, compute_list_price(part, number), cost)
    postings = [create_payment_posting(db, team_id, cost, explanation, override), stock_posting]
    record_transaction(db, team_id, "an entry", f"{text}, for {format_money(cost)}", postings)
    return stock_posting.account.detail


def compute_spare_resale_price(
    db: Database, team_id: TeamId, name: str, quantity: int
) -> Explanation:
    rules, spare = get_rally_rules(db), get_spare(db, team_id, name)
    price = spare.part.price or 0
    repair_cost = compute_part_repair_cost(rules, price, spare.hits)
    return compute_sale_price(rules, price * quantity, repair_cost * quantity)


def sell_spares(
    db: Database, *, team_id: TeamId, name: str, number: int, price: int | None = None
) -> None:
    stock_posting, text = (
        take_from_stock(db, team_id, name, number, "Sold"),
        f"Sold {number} × {name}",
    )
    if price is None and get_spare(db, team_id, name).part.price is None:
        raise ValidationError(f"{name} has no known price. Enter the price that it sells for.")
    price, explanation = resolve_price(
        text, compute_spare_resale_price(db, team_id, name, number), price
    )
    postings = [stock_posting, create_posting(ledger.get_cash_account(team_id), price, explanation)]
    record_transaction(db, team_id, "an entry", f"{text}, for {format_money(price)}", postings)
