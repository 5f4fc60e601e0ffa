"""Accounts and postings. Every total in a campaign is a sum of postings."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from rallymarshal.core.account_kinds import GAME_ACCOUNT_KINDS, AccountKind
from rallymarshal.core.explanations import Explanation, Unit


class OwnerType(StrEnum):
    TEAM = "team"
    CHARACTER = "character"
    VEHICLE = "vehicle"
    ENTRANT = "entrant"


class Account(NamedTuple):
    """The key of a balance: its kind, its owner, and an optional detail such as a part name."""

    kind: str
    owner_type: OwnerType
    id: int
    detail: str = ""

    @property
    def unit(self) -> Unit:
        return get_account_kind(self.kind).unit


type Balances = Mapping[Account, int]

_SHARED_KINDS = (
    AccountKind("time", unit=Unit.TIME),
    AccountKind("cash", unit=Unit.MONEY, is_private=True, is_charted=True),
    AccountKind("prestige"),
    AccountKind("dead", is_counted=True, is_flag=True, prevents_racing=True),
)


def get_account_kinds() -> Mapping[str, AccountKind]:
    """Return the shared kinds, then those of each registered game, by name."""
    return _index_account_kinds(tuple(GAME_ACCOUNT_KINDS))


def get_account_kind(name: str) -> AccountKind:
    """Return the declaration of name. An undeclared kind is a public, unbounded number."""
    return get_account_kinds().get(name) or AccountKind(name)


@cache
def _index_account_kinds(game_ids: tuple[str, ...]) -> dict[str, AccountKind]:
    kinds = {kind.name: kind for kind in _SHARED_KINDS}
    for game_id in game_ids:
        for kind in GAME_ACCOUNT_KINDS[game_id]:
            if kinds.setdefault(kind.name, kind) != kind:
                raise ValueError(f"Game {game_id!r} redefines the account kind {kind.name!r}.")
    return kinds


class Posting(Struct, frozen=True):
    account: Account
    amount: int
    reason: Explanation
    public: bool = False
    is_irreversible: bool = False
    """If true, a correction keeps the stored amount instead of recomputing it."""


def sum_postings(postings: Iterable[Posting]) -> dict[Account, int]:
    sums: dict[Account, int] = {}
    for posting in postings:
        sums[posting.account] = sums.get(posting.account, 0) + posting.amount
    return sums


def get_time_account(entrant: int) -> Account:
    return Account("time", OwnerType.ENTRANT, entrant)


def get_cash_account(team: int) -> Account:
    return Account("cash", OwnerType.TEAM, team)


def get_prestige_account(character: int) -> Account:
    return Account("prestige", OwnerType.CHARACTER, character)


def get_dead_account(character: int) -> Account:
    """Return the account that is 1 while the character is dead, and otherwise 0."""
    return Account("dead", OwnerType.CHARACTER, character)
