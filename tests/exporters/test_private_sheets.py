import pytest

from rallymarshal.campaign.roster import teams
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import clones, encounters, garage, new_teams
from rallymarshal.games.death_rally.rules.encounter_tables import Effect, EncounterRow
from rallymarshal.storage.rows import Team, Vehicle
from support.exports import render_export
from support.rallies import RallyDriver


def render_sheets(campaign, team):
    return [render_export(campaign, "team", suffix, team=team) for suffix in (".md", ".html")]


def change_secrets(campaign, team_id):
    vehicle = teams.get_team_vehicles(campaign.db, team_id)[0]
    campaign.execute_command(
        teams.set_opening_balances, balances={ledger.get_cash_account(team_id): 31_000}
    )
    campaign.execute_command(clones.order_clone, character_id=vehicle.driver_id)
    campaign.execute_command(garage.apply_damage, vehicle_id=vehicle.id, damage={"front armor": 3})


def test_sheets_have_own_secrets_and_no_other_teams(campaign):
    own_id, other_id = (campaign.execute_command(new_teams.add_sample_team) for _ in range(2))
    before = render_sheets(campaign, "1")
    change_secrets(campaign, other_id)
    assert render_sheets(campaign, "1") == before
    change_secrets(campaign, own_id)
    text = render_sheets(campaign, campaign.db.get_row(Team, own_id).name.upper())[0].decode()
    for expected in ("$21,000", "1 blank", "■■■□□ □", "Acceleration", "HC off-road", "Shots"):
        assert expected in text
    other_names = [v.name for v in campaign.db.find_rows(Vehicle.Filter(team_id=other_id))]
    assert [name for name in other_names if name in text] == []


def test_own_unrevealed_encounters_leave_sheets_unchanged(campaign):
    rally = RallyDriver(campaign, cars="A1 A2")
    rally.play_until_fights(A1=60, A2=70)
    before = render_sheets(campaign, "A")
    row = EncounterRow(name="Gift", effects=(Effect(700, gives="cash"),))
    rally.run_stage_command(encounters.set_custom_encounter, car=rally.ids["A1"], row=row)
    rally.run_stage_command(encounters.force_encounter, car=rally.ids["A2"], name="Limpet mine")
    assert render_sheets(campaign, "A") == before
    rally.run_stage_command(encounters.reveal_encounter, car=rally.ids["A1"])
    assert b"$10,700" in render_sheets(campaign, "A")[0]


def test_unknown_team_error_lists_teams(campaign):
    RallyDriver(campaign, cars="A1 B1")
    with pytest.raises(ValidationError, match=r"no team “Z”\. The teams are A and B\."):
        render_sheets(campaign, "Z")
