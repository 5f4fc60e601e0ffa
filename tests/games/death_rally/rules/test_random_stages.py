"""Random play with high prestige and tracked cars, which makes encounters and damage frequent."""

import pytest

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import evaluate_rules, load_stored_result
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core import ledger
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.event_tables import EventPlan, StagePlan
from rallymarshal.storage.rows import LedgerLine, Stage
from support import random_play
from support.rallies import RallyDriver, set_house_rule
from support.stages import enable_damage_tracking, get_crew_ids, get_vehicle_damage

CARS = ("A1", "A2", "B1", "B2", "C1", "C2")


@pytest.mark.parametrize("seed", range(5))
def test_public_view_and_ledger_stay_consistent_in_random_play(tmp_path, seed):
    with Campaign.create_file(tmp_path / "random.rally", seed=str(seed)) as campaign:
        set_house_rule(campaign, "night.dh", 8)
        plan = EventPlan("Rough", (StagePlan(night=True),) * 3, salvage=True, jersey=True)
        rally = RallyDriver(campaign, " ".join(CARS), plan=plan, encounters=True)
        prestige_balances = {
            ledger.get_prestige_account(get_crew_ids(rally, car)[0]): 40 for car in CARS
        }
        campaign.execute_command(teams.set_opening_balances, balances=prestige_balances)
        enable_damage_tracking(rally, "A1", tire=6, armor=9)
        enable_damage_tracking(rally, "B1", tire=9, armor=9, wheels=6, extinguisher="standard")
        enable_damage_tracking(rally, "C1", tire=9, armor=9, kind=VehicleKind.CYCLE)
        random_play.play_randomly(campaign, rally.event_id)

        for stage in campaign.db.find_rows(Stage):
            full_result = load_stored_result(campaign.db, stage)
            public_result = load_stored_result(campaign.db, stage, published=True)
            for field in ("totals", "unfinished", "fights", "fates", "awards", "payments"):
                assert getattr(public_result, field) == getattr(full_result, field)
            assert public_result.closed
            assert not public_result.checks
            assert not any(public_result.list_hits(car) for car in full_result.starts)
            assert not any(encounter.row.secret for encounter in public_result.encounters.values())
            stored_postings = postings.to_postings(
                campaign.db, campaign.db.find_rows(LedgerLine.Filter(stage_id=stage.id))
            )
            damage_postings = {
                posting for posting in stored_postings if posting.account.kind == "damage"
            }
            slower_speeds = {answer_keys.get_speed_key(car): 30 for car in full_result.speeds}
            _, context = evaluate_rules(campaign.db, stage, trial_answers=slower_speeds)
            assert {
                posting for posting in context.postings if posting.account.kind == "damage"
            } == damage_postings
        assert all(
            0 < points <= 9 for car in CARS for points in get_vehicle_damage(rally, car).values()
        )
        assert audit_campaign(campaign.db) == []
