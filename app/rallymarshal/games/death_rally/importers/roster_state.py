"""The roster cells that carry designs, damage, stock and clones between campaigns, as JSON."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.vehicles import Design
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.games.death_rally.commands import designs
from rallymarshal.games.death_rally.rules.accounts import get_stock_account
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Spare, Vehicle

_BALANCE_KINDS = {
    "clones": ("clone", "lost body"),
    "condition": ("wounds", "worn", "general points"),
    "damage": ("damage", "fired", "rigged", "unplaced hit", "unplaced collision"),
}
"""The account kinds in each column. A cell holds amounts by kind and then by account detail."""


class _DesignCell(Struct, omit_defaults=True):
    sheet: Design
    parts: VehicleDesign | None = None
    tracked: bool = False


class _StockCell(Struct, omit_defaults=True):
    counts: dict[str, int]
    spares: list[dict[str, object]] = []
    """The fields of each Spare row, without its ids."""


def encode_balances(db: Database, column: str, owner_type: OwnerType, owner_id: int) -> str:
    amounts: dict[str, dict[str, int]] = {}
    for account, amount in postings.get_balances(db, owner_type, [owner_id]).items():
        if amount and account.kind in _BALANCE_KINDS[column]:
            amounts.setdefault(account.kind, {})[account.detail] = amount
    return _encode_cell(amounts) if amounts else ""


def restore_balances(
    db: Database, cells: Mapping[str, str], owner_type: OwnerType, owner_id: int
) -> None:
    for column, kinds in ((c, k) for c, k in _BALANCE_KINDS.items() if c in cells):
        amounts = _decode_cell(cells[column], column, dict[str, dict[str, int]])
        if unknown_kinds := amounts.keys() - kinds:
            raise ValidationError(f"The {column} cell can't hold “{min(unknown_kinds)[:40]}”.")
        existing = postings.get_balances(db, owner_type, [owner_id])
        balances = {account: 0 for account in existing if account.kind in kinds} | {
            Account(kind, owner_type, owner_id, detail): amount
            for kind, details in amounts.items()
            for detail, amount in details.items()
        }
        teams.set_opening_balances(db, balances=balances)


def encode_design(db: Database, vehicle: Vehicle) -> str:
    if vehicle.design == Design() and not vehicle.tracked:
        return ""
    sheet = replace(vehicle.design, revision_id=None)
    return _encode_cell(
        _DesignCell(sheet, designs.get_vehicle_design(db, vehicle), vehicle.tracked)
    )


def restore_design(db: Database, vehicle: Vehicle, text: str) -> Vehicle:
    """Return vehicle with the design in text. The caller stores it."""
    if text == encode_design(db, vehicle):
        return vehicle
    cell = _decode_cell(text, "design", _DesignCell)
    revision_id = (
        designs.apply_design(db, vehicle, cell.parts).design.revision_id if cell.parts else None
    )
    return replace(
        vehicle, design=replace(cell.sheet, revision_id=revision_id), tracked=cell.tracked
    )


def encode_stock(db: Database, team_id: TeamId) -> str:
    balances = postings.get_balances(db, OwnerType.TEAM, [team_id])
    counts = {a.detail: count for a, count in balances.items() if a.kind == "stock" and count}
    spares = [
        {
            key: value
            for key, value in msgspec.to_builtins(spare).items()
            if key not in ("id", "team_id")
        }
        for spare in db.find_rows(Spare.Filter(team_id=team_id))
    ]
    return _encode_cell(_StockCell(counts, spares)) if counts or spares else ""


def restore_stock(db: Database, team_id: TeamId, text: str) -> None:
    cell = _decode_cell(text, "stock", _StockCell)
    for fields in cell.spares:
        spare = _decode_cell(_encode_cell(fields | {"id": 0, "team_id": team_id}), "stock", Spare)
        existing = db.find_last_row(Spare.Filter(team_id=team_id, name=spare.name))
        if existing is None:
            db.insert_row(spare)
        elif replace(spare, id=existing.id) != existing:
            raise ValidationError(f"The team already has a different spare called {spare.name}.")
    existing_balances = postings.get_balances(db, OwnerType.TEAM, [team_id])
    balances = {account: 0 for account in existing_balances if account.kind == "stock"}
    balances |= {get_stock_account(team_id, name): count for name, count in cell.counts.items()}
    teams.set_opening_balances(db, balances=balances)


def _encode_cell(value: object) -> str:
    return msgspec.json.encode(value, order="deterministic").decode()


def _decode_cell[T](text: str, column: str, cell_type: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=cell_type)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValidationError(
            f"The {column} cell isn't as a roster export writes it: {error}. Clear it to skip it."
        ) from error
