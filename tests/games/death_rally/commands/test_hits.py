"""Damage from hazards, mines and typed hits: its layers, and its effects on later play."""

import pytest
from msgspec.structs import replace

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.corrections.commands import Correction, apply_correction
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.snapshots import replace_stage_setup
from rallymarshal.campaign.stages.state import (
    get_latest_result,
    load_stage_input,
    load_stored_result,
)
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.car_wars.damage.resolver import DamageType
from rallymarshal.car_wars.vehicles import (
    DEFAULT_COMPARTMENTS,
    FACES,
    Armor,
    Location,
    Part,
    VehicleKind,
)
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import (
    auto_maintenance,
    body_armor,
    characters,
    garage,
    hits,
    pit_stop,
    referee_teams,
    roster,
)
from rallymarshal.games.death_rally.commands.pit_jobs import JobType, PitJob
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.accounts import get_damage_account, get_wounds_account
from rallymarshal.storage.rows import Stage
from support.paddock import PaddockDriver
from support.rallies import RallyDriver
from support.stages import (
    enable_damage_tracking,
    enter_answers,
    force_car_encounter,
    get_crew_ids,
    get_member_ids,
    get_open_question,
    get_team_cash,
    get_vehicle_damage,
    trigger_hazard,
)

LAYOUT = {
    "compartments": DEFAULT_COMPARTMENTS,
    "parts": (
        Part("MG", "weapon", 3, location=Location.FRONT),
        Part("Plant", dp=5, location=Location.PLANT),
    ),
}


@pytest.fixture
def rally(campaign):
    return RallyDriver(campaign, "A1 B1")


def type_hits(rally, text, damage_type=DamageType.WEAPON, dice=""):
    vehicle_id = rally.get_vehicle("A1").id
    entries = hits.parse_hits(rally.db, vehicle_id, text)
    return rally.campaign.execute_command(
        hits.apply_hits,
        vehicle_id=vehicle_id,
        entries=entries,
        damage_type=damage_type,
        dice_faces=hits.parse_dice_faces(dice),
    )


def get_wounds(rally):
    return [rally.get_balance(get_wounds_account(member)) for member in get_crew_ids(rally, "A1")]


def count_deaths(rally, crew_ids):
    return sum(rally.get_balance(ledger.get_dead_account(member)) for member in crew_ids)


def buy_suit(rally, name, dp):
    rally.campaign.execute_command(
        body_armor.update_body_armor,
        character_id=get_crew_ids(rally, "A1")[0],
        suit=Part(name, "body armor", dp, 250),
    )


def get_modifier_terms(rally):
    return {term.label: term.amount for term in rally.result.modifiers[1].terms}


@pytest.mark.parametrize(
    ("is_legacy", "expected"), [(False, {"front metal armor": 4}), (True, {"front armor": 8})]
)
def test_metal_armor_stops_tree_unless_stage_is_legacy(rally, is_legacy, expected):
    enable_damage_tracking(rally, "A1", armor=0, metal=8)
    rally.announce_conditions()
    rally.reveal_speeds(A1=60, B1=55)
    stage = rally.stage_state.stage
    setup = replace(load_stage_input(rally.db, stage).setup, is_legacy=is_legacy)

    def store_setup(db):
        db.command.label = "Store the setup"
        replace_stage_setup(db, stage, setup)

    rally.campaign.execute_command(store_setup)
    rally.submit_answers({"hazard/2/roll": 2, "hazard/1/roll": 2, "hazard/1/total": 18})
    enter_answers(rally, 30)
    assert (get_vehicle_damage(rally, "A1"), list_pending_items(rally.db)) == (expected, [])


def test_tree_damage_passes_through_known_layout_to_crew(rally):
    enable_damage_tracking(rally, "A1", armor=10, **LAYOUT)
    trigger_hazard(rally, 18)
    enter_answers(rally, 30)
    assert get_vehicle_damage(rally, "A1") == {"front armor": 10, "MG": 3, "Plant": 5}
    assert get_wounds(rally) == [1, 1]


def test_unplaced_damage_stays_pending_after_close_until_placed(rally):
    enable_damage_tracking(rally, "A1", armor=15)
    trigger_hazard(rally, 18)
    enter_answers(rally, 30, "y")
    rally.close_stage()
    (item,) = list_pending_items(rally.db)
    assert item.text == "A1: 5 collision damage got through the front armor"
    with pytest.raises(ValidationError, match=r"at most 5\. These total 6"):
        rally.campaign.execute_command(hits.place_damage, account=item.account, entries=[("MG", 6)])
    rally.campaign.execute_command(
        hits.place_damage, account=item.account, entries=[("MG", 3), ("driver", 1)]
    )
    assert (get_vehicle_damage(rally, "A1")["MG"], get_wounds(rally)) == (3, [1, 0])
    assert (list_pending_items(rally.db), audit_campaign(rally.db)) == ([], [])


def test_mine_is_burst_hit_on_metal(rally):
    enable_damage_tracking(rally, "A1", armor=5, metal=4)
    trigger_hazard(rally, 2)
    force_car_encounter(rally, "A1", "Limpet mine")
    enter_answers(rally, 5)
    assert get_vehicle_damage(rally, "A1") == {"underbody metal armor": 1, "underbody armor": 2}


def test_fire_extinguished_on_first_roll_does_no_damage(rally):
    enable_damage_tracking(rally, "A1", extinguisher="standard")
    trigger_hazard(rally, 20, 10)
    enter_answers(rally, "6", 3)
    enter_answers(rally, get_open_question(rally).default)
    assert (get_vehicle_damage(rally, "A1"), get_wounds(rally)) == ({"right armor": 6}, [0, 0])


def test_fire_damages_body_armor_and_wounds_crew(rally):
    enable_damage_tracking(rally, "A1")
    buy_suit(rally, "Improved Body Armor", 6)
    trigger_hazard(rally, 20, 10)
    enter_answers(rally, "6", 2, "34", "n")
    rally.close_stage()
    suit = body_armor.get_worn_suit(rally.db, get_crew_ids(rally, "A1")[0])
    assert (suit.hits, get_wounds(rally)) == (1, [0, 2])


def test_explosion_kills_crew_in_ledger_and_public_result(rally):
    enable_damage_tracking(rally, "A1", parts=(Part("Rocket launcher", "weapon", 3),))
    crew_ids = get_crew_ids(rally, "A1")
    trigger_hazard(rally, 20, 10)
    enter_answers(rally, "6", 3, 2, 1, "n")
    assert rally.result.hazards[1].damage.stop_reason == "it has exploded"
    stage = rally.stage_state.stage
    rally.close_stage()
    published = load_stored_result(rally.db, rally.db.get_row(Stage, stage.id), published=True)
    assert (count_deaths(rally, crew_ids), published.fates) == (
        2,
        dict.fromkeys(crew_ids, "mundane"),
    )
    assert (get_vehicle_damage(rally, "A1")["Rocket launcher"], audit_campaign(rally.db)) == (2, [])


def test_destroyed_tire_and_wound_raise_hazard_total_without_publishing_cause(rally):
    enable_damage_tracking(rally, "A1")
    type_hits(rally, "fl9 driver 1")
    rally.announce_conditions()
    rally.reveal_speeds(A1=55, B1=55)
    rally.roll_hazards(A1=7)
    assert get_modifier_terms(rally) == {
        "HC": -3,
        "skill": -2,
        "destroyed tire": 2,
        "wounded": 2,
        "navigator": -1,
    }
    hazard = get_latest_result(rally.db, rally.event_id, published=True).hazards[1]
    assert (hazard.total, [term.label for term in hazard.breakdown.terms]) == (
        5,
        ["rolled", "HC", "skill", "penalty", "navigator"],
    )


def test_wounds_lower_gunner_level_in_fight_settled_by_dice(rally):
    type_hits(rally, "driver 1 gunner 1")
    rally.play_until_fights(A1=50, B1=50)
    fight_id = rally.result.fights[0].fight.id
    rally.submit_answers({answer_keys.get_done_key(fight_id): "dice"})
    enter_answers(rally, 7, 7)
    penalty = rally.stage_state.answers[answer_keys.get_result_key(fight_id, "penalty", 1)]
    assert (penalty.value, penalty.public) == (-2, True)


def test_car_without_wheels_cannot_start(rally):
    enable_damage_tracking(rally, "A1")
    type_hits(rally, "fl9 fr9")
    rally.announce_conditions()
    assert get_open_question(rally).default == "no start"
    with pytest.raises(ValidationError, match="too many wheels"):
        rally.submit_answers({answer_keys.get_speed_key(1): 60})


def test_reversed_trike_uses_driver_skill(rally):
    enable_damage_tracking(rally, "A1", kind=VehicleKind.TRIKE, is_reversed=True)
    trigger_hazard(rally, 2, 55)
    assert get_modifier_terms(rally) == {"HC": -3, "skill": -2, "navigator": -1}


@pytest.mark.parametrize(("wounds", "expected"), [(0, 2), (1, 0)])
def test_wound_lowers_mechanic_level(campaign, wounds, expected):
    paddock = PaddockDriver(campaign)
    member = paddock.support_ids[0]
    if wounds:
        paddock.execute_command(characters.set_wounds, character_id=member, wounds=wounds)
    assert characters.get_mechanic_level(paddock.db, member) == expected


def test_off_road_hc_is_bounded_and_its_correction_reaches_later_stages(rally):
    key, stage_id = answer_keys.get_off_road_hc_key(1), rally.stage_state.stage.id
    for number in (1, 2):
        rally.announce_conditions(road="Off-road")
        rally.reveal_speeds(A1=50, B1=45)
        if number == 1:
            with pytest.raises(ValidationError, match="4"):
                rally.submit_answers({key: 9})
            rally.submit_answers({key: 4, answer_keys.get_off_road_hc_key(2): 0})
            rally.roll_hazards()
            rally.close_stage()
    rally.campaign.execute_command(apply_correction, correction=Correction(stage_id, {key: 1}))
    assert (rally.get_vehicle("A1").hc_off_road, get_modifier_terms(rally)["HC (off-road)"]) == (
        1,
        -1,
    )


def test_prestige_adjusted_during_stage_counts_for_sponsors_challenge(rally):
    rally.play_until_fights(A1=50, B1=55)
    force_car_encounter(rally, "A1", "Sponsor's challenge")
    account = ledger.get_prestige_account(get_member_ids(rally, "A1")[-1])
    rally.campaign.execute_command(teams.adjust_account, account=account, amount=1, reason="Style")
    rally.close_stage()
    assert get_team_cash(rally, "A1") == 20_000


@pytest.mark.parametrize(
    ("text", "damage_type", "expected_losses", "expected_unplaced"),
    [
        ("f5 f5", DamageType.WEAPON, {}, {}),
        ("f9 fm1", DamageType.WEAPON, {"front armor": 3, "front metal armor": 1}, {}),
        ("f13", DamageType.WEAPON, {"front armor": 5}, {"front": 2}),
        ("f20", DamageType.COLLISION, {"front metal armor": 3, "front armor": 2}, {}),
        ("f2", None, {"front armor": 2}, {}),
    ],
)
def test_typed_hits_pass_metal_then_plastic(
    rally, text, damage_type, expected_losses, expected_unplaced
):
    enable_damage_tracking(rally, "A1", armor=5, metal=6)
    assert type_hits(rally, text, damage_type, "4 1, 3 2").unplaced == expected_unplaced
    assert get_vehicle_damage(rally, "A1") == expected_losses


def test_typed_hit_passes_body_armor_and_kills(rally):
    enable_damage_tracking(rally, "A1")
    buy_suit(rally, "Body Armor", 3)
    crew_ids = get_crew_ids(rally, "A1")
    type_hits(rally, "driver 4 gunner 3")
    assert (get_wounds(rally)[0], count_deaths(rally, crew_ids)) == (1, 1)
    assert body_armor.get_worn_suit(rally.db, crew_ids[0]) is None


def test_combined_damage_of_released_campaign_counts_on_both_layers(campaign):
    paddock = PaddockDriver(campaign)
    design = replace(paddock.vehicle.design, armor=dict.fromkeys(FACES, Armor(5, 6)))
    paddock.execute_command(roster.save_vehicle, vehicle=replace(paddock.vehicle, design=design))
    paddock.set_balance(get_damage_account(paddock.vehicle_id, "front armor"), 8)

    def get_remaining():
        components = garage.get_components(paddock.db, paddock.vehicle_id)
        return components["front metal armor"].remaining, components["front armor"].remaining

    assert get_remaining() == (3, 0)
    job = PitJob(JobType.REPAIR, paddock.vehicle_id, "front armor")
    paddock.execute_command(
        pit_stop.perform_job, job=job, mechanics=paddock.support_ids[:1], rolls=[12, 12]
    )
    assert get_remaining() == (3, 5)


@pytest.mark.parametrize(
    ("damage_type", "expected"), [(DamageType.WEAPON, 1), (DamageType.BURST, 2)]
)
def test_typed_hit_on_metal_requires_its_dice(rally, damage_type, expected):
    enable_damage_tracking(rally, "A1", armor=9, metal=6)
    with pytest.raises(ValidationError, match="dice of the 12 damage to the front metal armor"):
        type_hits(rally, "f12", damage_type)
    with pytest.raises(ValidationError, match="from 1 to 6"):
        type_hits(rally, "f12", damage_type, "7 5")
    type_hits(rally, "f12", damage_type, "6 5 1")
    assert get_vehicle_damage(rally, "A1") == {"front metal armor": expected, "front armor": 6}


@pytest.mark.parametrize(
    ("dp", "dice", "corrected_dice", "expected"),
    [(6, "34", (1, 1), 0), (6, "34", (6, 6), 2), (6, "66", (1, 6), 1), (1, "34", (1, 1), 0)],
)
def test_correction_of_closed_stage_revises_body_armor(rally, dp, dice, corrected_dice, expected):
    enable_damage_tracking(rally, "A1")
    buy_suit(rally, "Improved Body Armor", dp)
    trigger_hazard(rally, 20, 10)
    enter_answers(rally, "6", 2)
    key, stage_id = get_open_question(rally).key, rally.stage_state.stage.id
    enter_answers(rally, dice, "n")
    rally.close_stage()
    for values in ({key: corrected_dice}, {}):
        rally.campaign.execute_command(apply_correction, correction=Correction(stage_id, values))
        assert body_armor.get_worn_suit(rally.db, get_crew_ids(rally, "A1")[0]).hits == expected
        assert rally.campaign.undo_label.startswith("Correct")
    assert audit_campaign(rally.db) == []


def test_referee_team_is_tracked_and_places_its_own_damage(campaign):
    team_id = campaign.execute_command(referee_teams.add_referee_team)
    vehicles = teams.get_team_vehicles(campaign.db, team_id)
    assert [vehicle.tracked for vehicle in vehicles] == [True, True]
    damage = {"top armor": vehicles[0].design.armor["top"].plastic + 1}
    campaign.execute_command(garage.apply_damage, vehicle_id=vehicles[0].id, damage=damage)
    assert [item.kind for item in list_pending_items(campaign.db)] == ["damage"]
    campaign.execute_command(auto_maintenance.maintain_between_stages, team_id=team_id)
    assert list_pending_items(campaign.db) == []
