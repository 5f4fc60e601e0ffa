"""Random campaigns, with random commands between the stages."""

import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.autoplay import play_stage
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.ledger.postings import find_ledger_lines
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import get_latest_result
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import (
    auto_maintenance,
    characters,
    clones,
    garage,
    loans,
    roster,
)
from rallymarshal.games.death_rally.rules.accounts import get_captive_account, get_debt_account
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.storage.rows import Balance, Character, Event, EventState, LedgerLine
from support.paddock import PaddockDriver
from support.rallies import RallyDriver

ADAPTER = get_adapter("death-rally")
NON_NEGATIVE_ACCOUNT_KINDS = (
    "owed",
    "arrears",
    "clone",
    "stock",
    "damage",
    "wounds",
    "dead",
    "captive",
)


def run_random_command(paddock, rng):
    character_id = rng.choice(
        paddock.db.find_rows(Character.Filter(team_id=paddock.team_id, dismissed=False))
    ).id
    component_name = rng.choice(list(garage.get_components(paddock.db, paddock.vehicle_id)))
    reprisal = rng.choice(loans.list_reprisals(paddock.db, paddock.team_id) or [loans.Reprisal("")])
    command, arguments = rng.choice(
        [
            (characters.record_death, {"character_id": character_id, "fate": Fate.MUNDANE}),
            (clones.order_clone, {"character_id": character_id, "override": "Testing"}),
            (clones.activate_clone, {"character_id": character_id}),
            (
                teams.set_opening_balances,
                {"balances": {get_captive_account(character_id): 1}},
            ),
            (
                loans.repay_loan,
                {"team_id": paddock.team_id, "amount": rng.choice([1, 9000, 60_000])},
            ),
            (loans.apply_reprisal, {"team_id": paddock.team_id, "reprisal": reprisal}),
            (
                garage.apply_damage,
                {"vehicle_id": paddock.vehicle_id, "damage": {component_name: 11}},
            ),
        ]
    )
    with suppress(ValidationError):
        paddock.execute_command(command, **arguments)


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_ledger_is_consistent_and_dead_characters_never_race(seed):
    rng = Random(seed)
    with (
        tempfile.TemporaryDirectory() as directory,
        Campaign.create_file(Path(directory) / "long.rally", seed=str(seed)) as campaign,
    ):
        db = campaign.db
        paddocks = [
            PaddockDriver(campaign, rng.randrange(100_000), name, "balanced") for name in "ABC"
        ]
        for _ in range(3):
            event_key = rng.choice(["bombard-rac", "munich-stockholm"])
            event_id = campaign.execute_command(ADAPTER.start_auto_event, event_key, rng)
            assert all(
                len(teams.get_living_characters(db, (paddock.team_id,))) == 6
                for paddock in paddocks
            )
            for _ in range(3):
                for _ in range(4):
                    run_random_command(rng.choice(paddocks), rng)
                campaign.execute_command(ADAPTER.run_between_stages, db.get_row(Event, event_id))
                available_ids = {
                    c.id
                    for c in roster.get_available_characters(db, tuple(p.team_id for p in paddocks))
                }
                campaign.execute_command(play_stage, event_id=event_id)
                crews = get_latest_result(db, event_id).crews.values()
                assert {seat for crew in crews for seat in crew} <= available_ids
            assert db.get_row(Event, event_id).state is EventState.OPEN
            campaign.execute_command(lifecycle.end_event, event_id=event_id)
            campaign.execute_command(lifecycle.settle_event, event_id=event_id)
        sums = db.sum_column(LedgerLine, "amount", ["balance_id"])
        for account in db.find_rows(Balance):
            assert account.total == sums.get((account.id,), 0)
            assert account.total >= 0 or account.kind not in NON_NEGATIVE_ACCOUNT_KINDS
        for paddock in paddocks:
            postings = find_ledger_lines(db, get_debt_account(paddock.team_id))
            assert -sum(posting.amount for posting in postings if posting.amount < 0) <= 100_000
        assert audit_campaign(db) == []


def test_auto_maintenance_spends_only_referee_team_cash(campaign):
    referee_team, player_team = (
        PaddockDriver(campaign, style="balanced"),
        PaddockDriver(campaign, name="B"),
    )
    for paddock in (referee_team, player_team):
        campaign.execute_command(auto_maintenance.prepare_for_rally, paddock.team_id)
    assert (referee_team.cash, player_team.cash) == (20_000, 50_000)
    rally = RallyDriver(campaign, "A1 B1")
    for paddock in (referee_team, player_team):
        campaign.execute_command(
            characters.record_death, character_id=paddock.driver_id, fate=Fate.COMBAT
        )
        paddock.set_balance(ledger.get_prestige_account(paddock.gunner_id), 2)
        paddock.set_balance(get_captive_account(paddock.gunner_id), 1)
        damage = {"front armor": 6, "back left tire": 12}
        campaign.execute_command(garage.apply_damage, vehicle_id=paddock.vehicle_id, damage=damage)
    campaign.execute_command(ADAPTER.run_between_stages, campaign.db.get_row(Event, rally.event_id))
    assert (referee_team.vehicle.driver_id, referee_team.vehicle.gunner_id) == (
        referee_team.driver_id,
        referee_team.gunner_id,
    )
    assert not any(
        item.loss for item in garage.get_components(campaign.db, referee_team.vehicle_id).values()
    )
    assert (referee_team.cash, player_team.cash) == (20_000 - 2000 - 500 - 200, 50_000)
    assert player_team.vehicle.driver_id in player_team.support_ids
