"""Loan repayments, reprisals and the team's ledger."""

import pytest

from rallymarshal.campaign.views import statements
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import clones, loans, pit_stop
from rallymarshal.games.death_rally.rules.accounts import (
    get_arrears_account,
    get_damage_account,
    get_debt_account,
    get_wounds_account,
)
from support.paddock import PaddockDriver, list_pending_types
from support.rallies import RallyDriver


@pytest.fixture
def paddock(campaign):
    return PaddockDriver(campaign)


def test_repayment_clears_arrears_first_and_rejects_overpayment(paddock):
    paddock.set_balance(get_debt_account(paddock.team_id), 30_000)
    paddock.set_balance(get_arrears_account(paddock.team_id), 4000)
    paddock.execute_command(loans.repay_loan, team_id=paddock.team_id, amount=5000)
    assert (
        paddock.cash,
        paddock.get_balance(get_debt_account(paddock.team_id)),
        list_pending_types(paddock),
    ) == (45_000, 25_000, [])
    with pytest.raises(ValidationError, match=r"owes \$25,000"):
        paddock.execute_command(loans.repay_loan, team_id=paddock.team_id, amount=25_001)


def test_reprisals_require_arrears_and_use_generic_undo_label(paddock, campaign):
    paddock.execute_command(clones.order_clone, character_id=paddock.driver_id)
    assert loans.list_reprisals(paddock.db, paddock.team_id) == []
    paddock.set_balance(get_arrears_account(paddock.team_id), 1)
    for reprisal in loans.list_reprisals(paddock.db, paddock.team_id)[:4]:
        paddock.execute_command(loans.apply_reprisal, team_id=paddock.team_id, reprisal=reprisal)
        assert campaign.undo_label == "An entry for A"
    assert clones.get_clone_counts(paddock.db, paddock.driver_id) == {}
    assert paddock.get_balance(get_damage_account(paddock.vehicle_id, "front left tire")) == 12
    assert paddock.get_balance(get_wounds_account(paddock.driver_id)) == 1


def test_running_balance_is_correct_with_filter_and_pagination(paddock, monkeypatch):
    monkeypatch.setattr(statements, "PAGE_SIZE", 2)
    for text in ("-1200 tires", "+$500 side bet", "-300 more Tires", "-1"):
        paddock.execute_command(
            pit_stop.record_quick_transaction, team_id=paddock.team_id, text=text
        )

    def list_balances(**filters):
        return [
            e.balance
            for e in statements.iter_statement(
                paddock.db, ledger.get_cash_account(paddock.team_id), **filters
            )
        ]

    assert list_balances() == [48_999, 49_000, 49_300, 48_800, 50_000]
    assert list_balances(search="tires") == [49_000, 48_800]
    assert list_balances(sign=1) == [49_300, 50_000]
    with pytest.raises(ValidationError, match="Start with a sign"):
        paddock.execute_command(
            pit_stop.record_quick_transaction, team_id=paddock.team_id, text="1200 tires"
        )


@pytest.mark.parametrize(
    ("search", "balances"),
    [
        ("$1,200", [48_800]),
        ("1200 between", [48_800]),
        ("ÖL", [48_793]),
        ("custom stage 1", [48_743]),
        ("%", [48_743]),
        ("nothing", []),
    ],
)
def test_ledger_search_matches_text_amount_and_period(paddock, campaign, search, balances):
    for line in ("- 1200 tires", "-7 öl"):
        paddock.execute_command(
            pit_stop.record_quick_transaction, team_id=paddock.team_id, text=line
        )
    rally = RallyDriver(campaign, "A1")
    rally.play_until_fights(A1=60)
    rally.close_stage()
    paddock.execute_command(
        pit_stop.record_quick_transaction, team_id=paddock.team_id, text="-50 10% tip"
    )
    entries = statements.iter_statement(
        paddock.db, ledger.get_cash_account(paddock.team_id), search=search
    )
    assert [entry.balance for entry in entries] == balances


@pytest.mark.parametrize(
    ("cash", "arrears", "expected_amount"),
    [(900, 0, 900), (9000, 0, 5000), (9000, 700, 700), (-5, 700, 0)],
)
def test_default_repayment_is_arrears_or_loan_capped_by_cash(
    paddock, cash, arrears, expected_amount
):
    paddock.set_balance(get_debt_account(paddock.team_id), 5000)
    paddock.set_balance(get_arrears_account(paddock.team_id), arrears)
    paddock.set_balance(ledger.get_cash_account(paddock.team_id), cash)
    assert loans.get_default_repayment(paddock.db, paddock.team_id) == expected_amount
