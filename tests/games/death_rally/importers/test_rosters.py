import csv
import io

import pytest

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.service import Campaign
from rallymarshal.car_wars.vehicles import Part
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import escape_formula
from rallymarshal.games.death_rally.commands import designs, new_teams
from rallymarshal.games.death_rally.importers.roster_sync import (
    build_roster_rows,
    save_roster_template,
)
from rallymarshal.games.death_rally.rules.accounts import (
    get_arrears_account,
    get_clone_account,
    get_damage_account,
    get_debt_account,
    get_kills_account,
    get_skill_account,
    get_stock_account,
)
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import Character, Spare, Team, Vehicle
from support.importing import (
    HORNET_STAT_BLOCK,
    ROSTER_CSV,
    build_workbook,
    list_diagnostics,
    prepare_import,
    run_import,
)


def to_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(
        [escape_formula(c) if isinstance(c, str) else c for c in r] for r in rows
    )
    return text.getvalue()


def test_roster_imports_teams_characters_balances_and_seats(campaign):
    run_import(campaign, "roster", ROSTER_CSV.encode("cp1252"))
    db = campaign.db
    assert [team.name for team in db.find_rows(Team)] == ["Café Noir", "=1+1"]
    assert [character.name for character in db.find_rows(Character)] == ["Zoë", "Max", "<script>"]
    accounts = (
        ledger.get_cash_account(1),
        get_debt_account(1),
        get_arrears_account(1),
        ledger.get_cash_account(2),
    )
    assert [postings.get_balance(db, account) for account in accounts] == [12500, 75000, 5000, -300]
    accounts = (
        ledger.get_prestige_account(1),
        get_kills_account(1),
        get_skill_account(1, "Driver"),
        ledger.get_prestige_account(2),
    )
    assert [postings.get_balance(db, account) for account in accounts] == [7, 2, 30, -1]
    (car,) = db.find_rows(Vehicle)
    assert (car.hc, car.top_speed, car.driver_id, car.gunner_id) == (3, 92.5, 1, 2)


def test_roster_import_is_idempotent(campaign):
    run_import(campaign, "roster", ROSTER_CSV)
    before = build_roster_rows(campaign.db)
    run_import(campaign, "roster", ROSTER_CSV)
    assert build_roster_rows(campaign.db) == before


@pytest.mark.parametrize("encode_rows", [to_csv, build_workbook])
def test_exported_roster_round_trips(campaign, tmp_path, encode_rows):
    run_import(campaign, "roster", ROSTER_CSV)
    run_import(campaign, "vehicle", HORNET_STAT_BLOCK, team="=1+1")
    campaign.execute_command(new_teams.add_sample_team)
    campaign.execute_command(
        new_teams.add_character, team_id=1, name="-Dash", points={"Fast-Talk": 3}
    )
    campaign.execute_command(new_teams.add_character, team_id=1, name="Ada (Ace)", points={})
    with Campaign.create_file(tmp_path / "other.rally") as other:
        run_import(other, "roster", encode_rows(build_roster_rows(campaign.db)))
        assert build_roster_rows(other.db) == build_roster_rows(campaign.db)
        assert (
            other.db.find_last_row(Vehicle.Filter(name="Hornet")).design.armor["front"].points == 30
        )


@pytest.mark.parametrize("name", ["Roster.csv", "Roster.xlsx"])
def test_template_imports_without_diagnostics(campaign, tmp_path, name):
    save_roster_template(tmp_path / name, get_active_rules(campaign.db, Rules))
    prepared = prepare_import(campaign, "roster", (tmp_path / name).read_bytes())
    assert (prepared.preview.summary, list_diagnostics(prepared)) == (
        "1 team, 3 characters and 1 car",
        [],
    )


def test_driver_and_gunner_columns_assign_seats(campaign):
    sheet = "team;car;driver;gunner;cash\nRed;Ant;Zoë;Max;1.200,00 €\n"
    (team,) = prepare_import(campaign, "roster", sheet).to_json()["teams"]
    assert team["cars"] == [{"name": "Ant", "driver": "Zoë", "gunner": "Max"}]
    assert team["cash"] == 1200


def test_ambiguous_skill_values_require_unit(campaign):
    sheet = "Team,Name,Driver\nRed,Zoë,2\n"
    assert "levels or points" in list_diagnostics(prepare_import(campaign, "roster", sheet))[0]
    (team,) = prepare_import(campaign, "roster", sheet, skills="levels").to_json()["teams"]
    assert team["characters"][0]["skills"] == {"Driver": 30}


def test_error_in_later_row_rolls_back_import(campaign):
    with pytest.raises(ValidationError, match=r"Row 3: The arrears of .* must be between"):
        run_import(campaign, "roster", "Team,Debt,Arrears\nRed,100,0\nBlue,100,200\n")
    assert campaign.db.find_rows(Team) == ()


def test_pasted_sheet_parses_decimal_commas_and_skill_list(campaign):
    pasted_text = (
        "Team\tCash\tCharacter\tSkills\tCar\tTop speed\n"
        "Red\t5.000\tAnn\tdriver +2, Gunner 25, Mechanic\tHornet\t92,5"
    )
    (team,) = prepare_import(campaign, "roster", pasted_text).to_json()["teams"]
    assert (team["cash"], team["cars"][0]["top_speed"]) == (5000, 92.5)
    assert team["characters"][0]["skills"] == {"Driver": 30, "Gunner": 25, "Mechanic": 10}


def test_unicode_equivalent_names_merge_and_similar_name_is_reported(campaign):
    prepared = prepare_import(
        campaign, "roster", "Team,Car\nRed,Zo\u00eb\nRed,ZOE\u0308\nRed,Zo\u00eb."
    )
    assert [car["name"] for car in prepared.to_json()["teams"][0]["cars"]] == ["Zoë", "Zoë."]
    assert list_diagnostics(prepared) == ["Row 4: “Zoë.” is imported as well as “Zoë” of row 2."]


@pytest.mark.parametrize("encode_rows", [to_csv, build_workbook])
def test_roster_carries_designs_damage_stock_and_clones(campaign, tmp_path, encode_rows):
    run_import(campaign, "roster", "Team,Name\nRed,Ada")
    run_import(
        campaign, "vehicle", HORNET_STAT_BLOCK.replace("driver", "large plant, driver, MG front")
    )
    balances = {
        get_damage_account(1, "front armor"): 7,
        get_stock_account(1, "Old gun"): 2,
        get_clone_account(1, "programmed"): 1,
    }

    def add_state(db):
        db.insert_row(Spare(team_id=1, name="Old gun", part=Part("Gun", "weapon"), hits=1))
        teams.set_opening_balances(db, balances=balances)

    campaign.execute_command(add_state)
    (car,) = campaign.db.find_rows(Vehicle)
    assert "Design" not in build_roster_rows(campaign.db, published=True)[0]
    with Campaign.create_file(tmp_path / "other.rally") as other:
        for _ in range(2):
            run_import(other, "roster", encode_rows(build_roster_rows(campaign.db)))
        assert other.db.find_rows(Vehicle) == (car,)
        design = designs.get_vehicle_design(other.db, car)
        assert design.body_id == "compact"
        assert design == designs.get_vehicle_design(campaign.db, car)
        assert other.db.find_rows(Spare) == campaign.db.find_rows(Spare)
        assert [postings.get_balance(other.db, account) for account in balances] == [7, 2, 1]
