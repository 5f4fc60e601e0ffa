import pytest

from rallymarshal.analysis.simulation import simulate_events
from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core import ledger
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.analysis.demo import create_demo_campaign
from rallymarshal.games.death_rally.commands import garage, new_teams
from rallymarshal.games.death_rally.commands.adapter import ADAPTER
from rallymarshal.games.death_rally.importers.stat_lines import parse_stat_line
from rallymarshal.games.death_rally.importers.vehicles import merge_stat_line
from rallymarshal.importers.sources import Diagnostics
from rallymarshal.storage.rows import LedgerLine, Team, Vehicle


@pytest.mark.parametrize("kind", VehicleKind)
def test_generated_team_buys_complete_tracked_vehicles(campaign, kind):
    team = campaign.execute_command(new_teams.add_sample_team, kind=kind)
    vehicles = teams.get_team_vehicles(campaign.db, team)
    assert (
        postings.get_balance(campaign.db, ledger.get_cash_account(team))
        + sum(v.cost for v in vehicles)
        == 100_000
    )
    for vehicle in vehicles:
        assert (vehicle.kind, vehicle.tracked) == (kind, True)
        assert None not in (vehicle.top_speed, vehicle.weight, vehicle.hc_off_road)
        components = garage.get_components(campaign.db, vehicle.id).values()
        assert vehicle.design.revision_id
        assert any(item.capacity for item in components)
        assert {item.component_type for item in components} == set(garage.ComponentType)


def test_simulated_teams_repair_damage_and_activate_clones(tmp_path):
    for event_key in ("bombard-rac", "death-de-france", "paris-dakar", "munich-stockholm"):
        simulation = simulate_events(
            tmp_path / "s.rally", event_key=event_key, team_count=4, event_count=1, seed=4
        )
        for campaign, _ in simulation:
            reason_texts = {line.reason.text for line in campaign.db.find_rows(LedgerLine)}
            tracked_flags = [
                vehicle.tracked for vehicle in campaign.db.find_rows(Vehicle.Filter(sold=False))
            ]
            audit_errors = audit_campaign(campaign.db)
    assert {"Panic stop", "Repaired", "Ordered", "Activated"} <= reason_texts
    assert any(text.startswith("Change") and "tire" in text for text in reason_texts)
    assert sum(tracked_flags) * 2 >= len(tracked_flags)
    assert audit_errors == []


def test_demo_has_damaged_vehicles_and_player_teams_in_fight(tmp_path):
    with create_demo_campaign(tmp_path / "demo.rally") as campaign:
        db = campaign.db
        components = [
            i for v in db.find_rows(Vehicle) for i in garage.get_components(db, v.id).values()
        ]
        assert any(item.loss for item in components)
        assert {team.style for team in db.find_rows(Team)} == {""}
        assert get_latest_stage_state(db, 2).result.fights
        assert "wheels" not in [item.kind for item in list_pending_items(db)]


def test_simulated_team_tracks_only_its_first_vehicle(campaign):
    def add_team(db):
        ADAPTER.add_auto_team(db, VehicleKind.CAR)

    campaign.execute_command(add_team)
    assert [vehicle.tracked for vehicle in campaign.db.find_rows(Vehicle)] == [True, False]


@pytest.mark.parametrize(("armor", "expected"), [("R10, L10, B10, T5, U5", True), ("B10", False)])
def test_pasted_manual_vehicle_is_tracked_if_armor_and_tires_are_complete(armor, expected):
    text = f"Relic: 4 PR tires, driver, warp drive. Armor: F10, {armor}. HC 3."
    line = parse_stat_line(1, text, load_rules(Catalog), Diagnostics())
    assert merge_stat_line(Vehicle(team_id=1, name="Relic"), line).tracked is expected
