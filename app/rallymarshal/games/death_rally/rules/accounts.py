"""Death Rally's ledger accounts, and the declaration of their kinds."""

from rallymarshal.core.account_kinds import AccountKind
from rallymarshal.core.explanations import Unit
from rallymarshal.core.ledger import Account, OwnerType

UNPLACED_HIT, UNPLACED_COLLISION = "unplaced hit", "unplaced collision"

ACCOUNT_KINDS = (
    AccountKind(
        "owed",
        unit=Unit.MONEY,
        alias="debt",
        is_private=True,
        is_non_negative=True,
        is_charted=True,
    ),
    AccountKind(
        "arrears", unit=Unit.MONEY, is_private=True, is_non_negative=True, subtotal_of="owed"
    ),
    AccountKind("captive", is_counted=True, is_flag=True, prevents_racing=True),
    AccountKind("clone", is_private=True, is_non_negative=True, is_counted=True),
    AccountKind("stock", is_private=True, is_non_negative=True, is_counted=True),
    AccountKind("wounds", is_private=True, is_non_negative=True, is_counted=True),
    AccountKind(
        "damage", is_private=True, is_non_negative=True, is_counted=True, export_field="damage"
    ),
    AccountKind(UNPLACED_HIT, is_private=True, is_non_negative=True, is_counted=True),
    AccountKind(UNPLACED_COLLISION, is_private=True, is_non_negative=True, is_counted=True),
    AccountKind("skill", is_non_negative=True, export_field="skills"),
    AccountKind("kills", is_non_negative=True, export_field="kills"),
    AccountKind("general points", is_non_negative=True),
    AccountKind("lost body"),
    AccountKind("work", is_private=True),
    AccountKind("lost wheel", is_private=True),
    AccountKind("fired", is_private=True),
    AccountKind("rigged", is_private=True),
    AccountKind("worn", is_private=True),
    AccountKind("mount", is_private=True),
    AccountKind("ordered", is_private=True),
)


def get_debt_account(team: int) -> Account:
    return Account("owed", OwnerType.TEAM, team)


def get_arrears_account(team: int) -> Account:
    """Return the account of the overdue part of the debt."""
    return Account("arrears", OwnerType.TEAM, team)


def get_stock_account(team: int, item: str) -> Account:
    return Account("stock", OwnerType.TEAM, team, item)


def get_skill_account(character: int, name: str) -> Account:
    return Account("skill", OwnerType.CHARACTER, character, name)


def get_kills_account(character: int) -> Account:
    return Account("kills", OwnerType.CHARACTER, character)


def get_wounds_account(character: int) -> Account:
    return Account("wounds", OwnerType.CHARACTER, character)


def get_captive_account(character: int) -> Account:
    """Return the account that is 1 while the character, or their body, is held for ransom."""
    return Account("captive", OwnerType.CHARACTER, character)


def get_clone_account(character: int, state: str) -> Account:
    """Return the clone count account for state: `blank`, `programmed` or `free` (programmed)."""
    return Account("clone", OwnerType.CHARACTER, character, state)


def get_unplaced_account(vehicle: int, face: str, *, is_collision: bool) -> Account:
    """Return the account of damage that passed the armor of `face`, for the referee to place.

    `face` is empty for the total of a tracked fight.
    """
    kind = UNPLACED_COLLISION if is_collision else UNPLACED_HIT
    return Account(kind, OwnerType.VEHICLE, vehicle, face)


def get_shots_fired_account(vehicle: int, weapon: str) -> Account:
    return Account("fired", OwnerType.VEHICLE, vehicle, weapon)


def get_damage_account(vehicle: int, part: str) -> Account:
    return Account("damage", OwnerType.VEHICLE, vehicle, part)


def get_lost_wheel_account(vehicle: int, tire: str) -> Account:
    """Return the account that is positive while the wheel of the part `tire` is shot off."""
    return Account("lost wheel", OwnerType.VEHICLE, vehicle, tire)
