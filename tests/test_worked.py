"""Plays every rally in `worked/` through the product's commands, on a real file."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.rules.versions import set_house_rule
from rallymarshal.campaign.stages import commands as stage_commands
from rallymarshal.campaign.stages.state import (
    get_latest_result,
    get_latest_stage_state,
    get_stage_state,
    get_standings,
)
from rallymarshal.core import ledger
from rallymarshal.games.death_rally.commands import new_teams, rallies, roster, settlements
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.accounts import (
    get_arrears_account,
    get_debt_account,
    get_skill_account,
)
from rallymarshal.games.death_rally.rules.result import Escape, Outcome
from rallymarshal.games.death_rally.rules.speeds import NO_START
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import Vehicle

CASE_PATHS = sorted((Path(__file__).parent / "worked").glob("*.json"))


def create_teams(campaign, case):
    """Return the team ids and the vehicles, each keyed by name."""
    db, team_ids, vehicles = campaign.db, {}, {}
    for team in case["teams"]:
        cars = [car for car in case["cars"] if car["team"] == team["name"]]
        quick_cars = [
            new_teams.QuickCar(c["name"], c["hc"], 0, len(c["crew_prestige"]) > 1) for c in cars
        ]
        team_id = team_ids[team["name"]] = campaign.execute_command(
            new_teams.add_quick_team, name=team["name"], cash=0, cars=quick_cars
        )
        opening_balances = {
            ledger.get_cash_account(team_id): team["cash"],
            get_debt_account(team_id): team["owed"],
            get_arrears_account(team_id): team["arrears"],
            ledger.get_prestige_account(teams.get_living_characters(db, (team_id,))[-1].id): team[
                "support_prestige"
            ],
        }
        for car, vehicle in zip(cars, teams.get_team_vehicles(db, team_id), strict=True):
            vehicles[car["name"]] = vehicle = replace(
                vehicle,
                hc_off_road=car["hc"],
                snow_tires=car.get("snow_tires", False),
                earth_station=car.get("earth_station", False),
            )
            campaign.execute_command(roster.save_vehicle, vehicle=vehicle)
            opening_balances[get_skill_account(vehicle.driver_id, "Driver")] = car["driver_points"]
            for character_id, prestige in zip(
                list_crew_ids(vehicle), car["crew_prestige"], strict=True
            ):
                opening_balances[ledger.get_prestige_account(character_id)] = prestige
        campaign.execute_command(teams.set_opening_balances, balances=opening_balances)
    return team_ids, vehicles


def list_crew_ids(vehicle: Vehicle):
    return [character_id for character_id in (vehicle.driver_id, vehicle.gunner_id) if character_id]


def play_stage(campaign, stage_id, stage, ids):
    def submit_answers(values):
        campaign.execute_command(stage_commands.submit_answers, stage_id=stage_id, values=values)

    submit_answers(
        {
            answer_keys.CLIMATE: stage["climate"],
            answer_keys.MILES: stage["miles"],
            answer_keys.ROAD: stage["road"].capitalize(),
            answer_keys.WEATHER: stage["weather"].capitalize(),
            answer_keys.ANNOUNCE: True,
        }
    )
    submit_answers(
        {
            answer_keys.get_speed_key(car): stage["speeds"].get(name, NO_START)
            for name, car in ids.items()
        }
    )
    submit_answers({answer_keys.REVEAL: True})
    submit_answers(
        {
            answer_keys.get_hazard_key(ids[name]): roll
            for name, roll in stage["hazard_rolls"].items()
        }
    )
    immobilized = stage.get("immobilized", [])
    names = {car: name for name, car in ids.items()}
    hazards = get_stage_state(campaign.db, stage_id).result.hazards
    submit_answers(
        {
            answer_keys.get_drivable_key(c, h.row.name): names[c] not in immobilized
            for c, h in hazards.items()
        }
    )
    for card in get_stage_state(campaign.db, stage_id).result.fights:
        if not card.fight.peaceful:
            for car in card.fight.cars:
                outcome = Outcome(
                    wrecked=names[car] in stage.get("wrecked", []),
                    got_away=Escape.ARMED if names[car] in stage.get("got_away", []) else Escape.NO,
                    yields_to=ids.get(stage.get("yields", {}).get(names[car])),
                )
                submit_answers({answer_keys.get_result_key(card.fight.id, car): outcome})
            submit_answers({answer_keys.get_done_key(card.fight.id): "played"})
    campaign.execute_command(stage_commands.close_stage, stage_id=stage_id)


def get_stage_summary(db, event_id, names):
    result = get_latest_result(db, event_id)
    standings = get_standings(db, event_id)
    assert standings == get_standings(db, event_id, published=True)
    fights = [card.fight for card in result.fights if not card.fight.peaceful]
    return {
        "etas": {names[car]: eta / 10 for car, eta in result.etas.items()},
        "non_finisher": result.non_finisher.total / 10,
        "hazard_totals": {names[car]: hazard.total for car, hazard in result.hazards.items()},
        "fights": [[names[car] for car in fight.cars] for fight in fights],
        "totals": {names[row.entrant]: row.total / 10 for row in standings},
        "positions": {names[row.entrant]: row.position for row in standings},
    }


@pytest.mark.parametrize("path", CASE_PATHS, ids=lambda path: path.stem)
def test_worked_rally_matches_expected_values(campaign, path):
    case, db = json.loads(path.read_text()), campaign.db
    campaign.execute_command(
        set_house_rule, rules_type=Rules, path="switches.encounters", value=False
    )
    team_ids, vehicles = create_teams(campaign, case)
    event_id = campaign.execute_command(
        rallies.start_rally,
        plan=rallies.create_custom_plan(stage_count=len(case["stages"])),
        vehicle_ids=[vehicles[car["name"]].id for car in case["cars"]],
    )
    names = {
        entrant_info.id: entrant_info.name
        for entrant_info in entrants.get_entrant_infos(db, event_id).values()
    }
    ids = {name: car for car, name in names.items()}

    for number, stage in enumerate(case["stages"], 1):
        if number > 1:
            campaign.execute_command(stage_commands.open_stage, event_id=event_id)
        play_stage(campaign, get_latest_stage_state(db, event_id).stage.id, stage, ids)
        assert get_stage_summary(db, event_id, names) == stage["expect"], f"stage {number}"

    campaign.execute_command(lifecycle.settle_event, event_id=event_id)
    settlement = settlements.get_settlement(db, event_id)
    assert {
        "prizes": {
            n: settlement.prizes[c].total if c in settlement.prizes else 0 for n, c in ids.items()
        },
        "crew_prestige": {
            name: [
                postings.get_balance(db, ledger.get_prestige_account(character_id))
                for character_id in list_crew_ids(vehicle)
            ]
            for name, vehicle in vehicles.items()
        },
        "driver_points": {
            name: postings.get_balance(db, get_skill_account(vehicle.driver_id, "Driver"))
            for name, vehicle in vehicles.items()
        },
        "teams": {
            name: {
                "sponsorship": settlement.payouts[team].sponsorship.total,
                "repaid": settlement.payouts[team].repaid,
                "cash": postings.get_balance(db, ledger.get_cash_account(team)),
                "owed": postings.get_balance(db, get_debt_account(team)),
                "arrears": postings.get_balance(db, get_arrears_account(team)),
            }
            for name, team in team_ids.items()
        },
    } == case["expect"]
    assert audit_campaign(db) == []
