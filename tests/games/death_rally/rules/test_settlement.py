import pytest

from rallymarshal.core import ledger
from rallymarshal.core.ledger import sum_postings
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.rules import settlement
from rallymarshal.games.death_rally.rules.settlement import Finisher, Survivor, TeamFinances
from rallymarshal.games.death_rally.rules.tables import Rules

RULES = load_rules(Rules)


@pytest.mark.parametrize(
    ("positions", "expected_dollars"),
    [
        ([1, 2, 3, 4], [5000, 3000, 2000]),
        ([1, 1, 1, 4], [3333, 3333, 3333]),
        ([1, 2, 3, 3], [5000, 3000, 1000, 1000]),
        ([1, None, None], [5000]),
    ],
)
def test_prizes_are_split_among_tied_positions(positions, expected_dollars):
    prizes = settlement.compute_prizes(RULES, 1, dict(enumerate(positions)))
    assert [prize.total for prize in prizes.values()] == expected_dollars


def settle_sample_rally(stage_count=1, **switches):
    rules = load_rules(
        Rules, {f"switches.{name}": is_enabled for name, is_enabled in switches.items()}
    )
    survivors = {7: Survivor("Driver", 10, 2), 8: Survivor("Mechanic", -1, 0)}
    finances = {1: TeamFinances(0, 100_000, 0, survivors)}
    return settlement.compute_settlement(
        rules, stage_count, {1: Finisher("Car", 1, 1, (7,))}, finances
    )


@pytest.mark.parametrize(("is_enabled", "expected_dollars"), [(False, 45_000), (True, 10_000)])
def test_sponsorship_uses_total_or_gained_prestige(is_enabled, expected_dollars):
    assert (
        settle_sample_rally(sponsorship_on_gain=is_enabled)[0].payouts[1].sponsorship.total
        == expected_dollars
    )


@pytest.mark.parametrize(
    ("is_enabled", "prestige", "expected_dollars"), [(False, 0, 45_000), (True, 2, 55_000)]
)
def test_event_win_prestige_follows_switch(is_enabled, prestige, expected_dollars):
    result, postings = settle_sample_rally(event_win_prestige=is_enabled)
    assert sum_postings(postings).get(ledger.get_prestige_account(7), 0) == prestige
    assert result.payouts[1].sponsorship.total == expected_dollars


def test_rally_without_completed_stage_creates_no_postings():
    assert settle_sample_rally(stage_count=0)[1] == []
