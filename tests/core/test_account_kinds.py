"""The account kinds that the shared code and the game plugins declare."""

import pytest

from rallymarshal.campaign.roster import teams
from rallymarshal.core import ledger
from rallymarshal.core.account_kinds import AccountKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Unit
from rallymarshal.core.registry import Registry


def find_kind_names(predicate):
    return {name for name, kind in ledger.get_account_kinds().items() if predicate(kind)}


def register_kinds(monkeypatch, game_id, *kinds):
    registry = Registry()
    registry.register_loader(game_id, lambda: kinds)
    monkeypatch.setattr(ledger, "GAME_ACCOUNT_KINDS", registry)


def test_builtin_kinds_have_released_units_and_constraints():
    money, counts = {"cash", "owed", "arrears"}, {"clone", "stock", "damage", "wounds"}
    counts |= {"unplaced hit", "unplaced collision"}
    assert find_kind_names(lambda kind: kind.unit is Unit.MONEY) == money
    assert find_kind_names(lambda kind: kind.unit is Unit.TIME) == {"time"}
    assert find_kind_names(lambda kind: kind.is_flag) == {"dead", "captive"}
    assert find_kind_names(lambda kind: kind.is_counted) == {"dead", "captive", *counts}
    non_negative = {"owed", "arrears", "skill", "kills", "general points", *counts}
    assert find_kind_names(lambda kind: kind.is_non_negative) == non_negative
    private = {"work", "fired", "rigged", "worn", "mount", "ordered", "lost wheel", *money, *counts}
    assert find_kind_names(lambda kind: kind.is_private) == private


def test_adjustment_enforces_constraints_of_plugin_kinds(campaign, monkeypatch):
    register_kinds(
        monkeypatch,
        "bank",
        AccountKind("savings", unit=Unit.MONEY, is_non_negative=True),
        AccountKind("reserve", unit=Unit.MONEY, subtotal_of="savings"),
    )
    team = campaign.execute_command(teams.create_team, name="A")

    def adjust_balance(kind, amount):
        account = ledger.Account(kind, ledger.OwnerType.TEAM, team.id)
        campaign.execute_command(teams.adjust_account, account=account, amount=amount, reason="R")

    with pytest.raises(ValidationError, match="A's savings below 0"):
        adjust_balance("savings", -1)
    adjust_balance("savings", 50)
    adjust_balance("reserve", 50)
    with pytest.raises(ValidationError) as error:
        adjust_balance("savings", -10)
    assert str(error.value) == "The reserve of A ($50) must be between $0 and its savings ($40)."


def test_conflicting_declaration_is_rejected(monkeypatch):
    register_kinds(monkeypatch, "barter", AccountKind("cash"))
    with pytest.raises(ValueError, match="Game 'barter' redefines the account kind 'cash'"):
        ledger.get_account_kinds()
