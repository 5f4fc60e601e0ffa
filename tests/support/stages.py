"""Test functions for stages with encounters and tracked cars."""

from msgspec.structs import replace

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.car_wars.vehicles import (
    FACES,
    Armor,
    Design,
    Part,
    Tire,
    VehicleKind,
    get_wheel_names,
)
from rallymarshal.core import ledger
from rallymarshal.core.ledger import OwnerType
from rallymarshal.games.death_rally.commands import encounters, roster
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.storage.rows import LedgerLine, LogEntry


def force_car_encounter(rally, car, name):
    rally.run_stage_command(encounters.force_encounter, car=rally.ids[car], name=name)
    return rally.result.encounters[rally.ids[car]]


def get_crew_ids(rally, car):
    vehicle = rally.get_vehicle(car)
    return [vehicle.driver_id, vehicle.gunner_id]


def get_crew_prestige(rally, car):
    return [
        rally.get_balance(ledger.get_prestige_account(seat)) for seat in get_crew_ids(rally, car)
    ]


def get_member_ids(rally, car):
    return [
        member.id
        for member in teams.get_living_characters(rally.db, (rally.get_vehicle(car).team_id,))
    ]


def get_team_cash(rally, car):
    return rally.get_balance(ledger.get_cash_account(rally.get_vehicle(car).team_id))


def enable_damage_tracking(
    rally, car, *, tire=9, armor=20, metal=0, weight=5000, kind=VehicleKind.CAR, **design
):
    faces = FACES if kind is VehicleKind.CAR else FACES[:2]
    default_design = {
        "tires": {
            w: Tire("Tire", tire)
            for w in get_wheel_names(kind, design.get("wheels"), design.get("is_reversed", False))
        },
        "armor": dict.fromkeys(faces, Armor(armor, metal)),
        "parts": (Part("MG", "weapon", 3),),
    }
    vehicle = replace(
        rally.get_vehicle(car),
        tracked=True,
        weight=weight,
        kind=kind,
        design=Design(**default_design | design),
    )
    rally.campaign.execute_command(roster.save_vehicle, vehicle=vehicle)


def trigger_hazard(rally, total, mph=60, **conditions):
    """Set the hazard total of A1 to `total`. B1 has no hazard."""
    rally.announce_conditions(**conditions)
    rally.reveal_speeds(A1=mph, B1=55)
    rally.submit_answers(
        {q.key: q.default for q in rally.stage_state.context.open_questions if "off-road" in q.key}
    )
    rally.submit_answers(
        {
            answer_keys.get_hazard_key(2): 2,
            answer_keys.get_hazard_key(1): 2,
            answer_keys.get_hazard_key(1, "total"): total,
        }
    )


def get_vehicle_damage(rally, car):
    balances = postings.get_balances(rally.db, OwnerType.VEHICLE, [rally.get_vehicle(car).id])
    return {
        account.detail: points for account, points in balances.items() if account.kind == "damage"
    }


def get_open_question(rally):
    return rally.stage_state.context.open_questions[0]


def enter_answers(rally, *texts):
    """Parse each text and submit it to the first open question."""
    for text in texts:
        question = get_open_question(rally)
        rally.submit_answers({question.key: question.answer_type.parse_text(str(text))})


def snapshot_public_data(rally):
    """Return the public view, the published stage input, and the public postings and log."""
    db = rally.db
    return (
        build_public_view(db, rally.event_id),
        load_stage_input(db, rally.stage_state.stage, published=True),
        postings.to_postings(db, db.find_rows(LedgerLine.Filter(public=True))),
        [entry.text for entry in db.find_rows(LogEntry.Filter(public=True))],
    )
