import pytest
from msgspec.structs import replace

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.events.autoplay import play_stage
from rallymarshal.campaign.stages.commands import roll_question
from rallymarshal.campaign.stages.state import evaluate_rules
from rallymarshal.car_wars.damage import crashes
from rallymarshal.car_wars.vehicles import Effect, Part, VehicleKind, get_wheel_names
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.commands import garage, roster
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import LedgerLine
from support.rallies import RallyDriver
from support.stages import (
    enable_damage_tracking,
    enter_answers,
    force_car_encounter,
    get_open_question,
    get_vehicle_damage,
    snapshot_public_data,
    trigger_hazard,
)

RULES = load_rules(Rules)
TIRES = ["front left tire", "front right tire", "back left tire", "back right tire"]


@pytest.fixture
def rally(campaign):
    return RallyDriver(campaign, "A1 B1")


@pytest.mark.parametrize(
    ("mph", "dice"),
    [
        (5, (1, -4)),
        (10, (1, -2)),
        (15, (1, -1)),
        (20, (1, 0)),
        (25, (1, 0)),
        (30, (1, 0)),
        (31, (2, 0)),
        (92.5, (14, 0)),
    ],
)
def test_ram_dice_depend_on_speed(mph, dice):
    assert crashes.compute_ram_dice(RULES.ram, mph) == dice


def test_damage_modifier_is_in_thirds_by_weight():
    weights = (2000, 2001, 4000, 4001, 8000, 8001, 12_000, 12_001)
    assert [crashes.compute_damage_modifier(RULES.ram, w) for w in weights] == [
        1,
        2,
        2,
        3,
        3,
        6,
        6,
        9,
    ]


def test_quarter_roll_count_depends_on_speed():
    speeds = (10, 20, 30, 40, 45, 60, 92.5, 100)
    assert [len(crashes.list_landing_faces(RULES.rollover, mph)) for mph in speeds] == [
        1,
        2,
        4,
        6,
        9,
        11,
        21,
        21,
    ]


@pytest.mark.parametrize(
    ("kind", "wheels", "lost_wheels", "is_disabled"),
    [
        (VehicleKind.CAR, 4, ["front left"], False),
        (VehicleKind.CAR, 4, ["front left", "back left"], True),
        (VehicleKind.CAR, 6, ["front left", "back left", "back right 2"], False),
        (VehicleKind.CAR, 6, ["front left", "back left", "back left 2"], True),
        (VehicleKind.TRIKE, 3, ["front"], True),
        (VehicleKind.CYCLE, 2, [], False),
    ],
)
def test_wheel_loss_disables_by_vehicle_kind(kind, wheels, lost_wheels, is_disabled):
    assert (
        crashes.is_disabled_by_wheel_loss(kind, get_wheel_names(kind, wheels), lost_wheels)
        is is_disabled
    )


@pytest.mark.parametrize(
    ("total", "entries", "expected_damage"),
    [
        (9, [], {}),
        (10, [3, 5], {"back left tire": 5}),
        (13, [1, 1, "26"], {"front left tire": 2, "front right tire": 6}),
        (14, ["1234"], dict(zip(TIRES, (1, 2, 3, 4), strict=True))),
        (17, ["11116"], dict.fromkeys(TIRES, 1) | {"underbody armor": 6}),
    ],
)
def test_each_tire_rolls_separate_damage_die(rally, total, entries, expected_damage):
    enable_damage_tracking(rally, "A1")
    trigger_hazard(rally, total)
    enter_answers(rally, *entries)
    assert (get_vehicle_damage(rally, "A1"), get_open_question(rally).key) == (
        expected_damage,
        "close",
    )
    postings = [posting for posting in rally.db.find_rows(LedgerLine) if posting.stage_id]
    assert [(posting.public, posting.is_irreversible) for posting in postings] == [
        (False, True)
    ] * len(expected_damage)


def test_six_wheels_roll_six_dice_and_untracked_car_rolls_none(rally):
    enable_damage_tracking(rally, "A1", wheels=6)
    trigger_hazard(rally, 14)
    rally.submit_answers({answer_keys.get_hazard_key(2, "total"): 17})
    assert [
        question.answer_type.get_input_hint()
        for question in rally.stage_state.context.open_questions
    ] == ["each face of 6d6"]


def test_cycle_underbody_damage_penetrates_with_notice(rally):
    enable_damage_tracking(rally, "A1", kind=VehicleKind.CYCLE)
    trigger_hazard(rally, 16)
    enter_answers(rally, "124")
    assert get_vehicle_damage(rally, "A1") == {"front tire": 1, "back tire": 2}
    assert rally.stage_state.context.notices == [
        "A1: 4 damage gets through the underbody armor, for you to place."
    ]


@pytest.mark.parametrize(("faces", "expected_default"), [("6111", True), ("6511", False)])
def test_destroyed_tire_opens_drivable_question(rally, faces, expected_default):
    enable_damage_tracking(rally, "A1", tire=4)
    trigger_hazard(rally, 14)
    enter_answers(rally, faces)
    assert get_vehicle_damage(rally, "A1")["front left tire"] == 4
    assert (get_open_question(rally).key, get_open_question(rally).default) == (
        rally.get_drivable_key("A1"),
        expected_default,
    )


@pytest.mark.parametrize(
    ("weight", "has_ram_plate", "roll", "expected_damage"),
    [
        (5000, False, 15, 15),
        (5000, False, 30, 20),
        (3000, False, 20, 13),
        (5000, True, 30, 10),
        (9000, False, 7, 14),
    ],
)
def test_tree_ram_damage_depends_on_weight_and_ram_plate(
    rally, weight, has_ram_plate, roll, expected_damage
):
    enable_damage_tracking(rally, "A1", armor=30, weight=weight, ram_plate=has_ram_plate)
    trigger_hazard(rally, 18)
    assert get_open_question(rally).answer_type.get_input_hint() == "7d6"
    enter_answers(rally, roll)
    assert get_vehicle_damage(rally, "A1") == {"front armor": expected_damage}
    assert (get_open_question(rally).key, get_open_question(rally).default) == (
        rally.get_drivable_key("A1"),
        True,
    )


def test_rollover_damages_faces_in_order_and_can_end_upright(rally):
    enable_damage_tracking(rally, "A1")
    trigger_hazard(rally, 19, 30)
    enter_answers(rally, "123", "4444")
    side_damage = {"right armor": 1, "top armor": 2, "left armor": 3}
    assert get_vehicle_damage(rally, "A1") == side_damage | dict.fromkeys(TIRES, 4)
    assert get_open_question(rally).default is True


def test_rollover_damages_underbody_only_after_tires_are_destroyed(rally):
    enable_damage_tracking(rally, "A1", tire=4)
    trigger_hazard(rally, 19, 45)
    enter_answers(rally, "1111111", "4566", "3")
    assert get_vehicle_damage(rally, "A1")["underbody armor"] == 3
    assert rally.result.hazards[1].damage.stop_reason == "it comes to rest on its right side"


def test_off_road_landing_damage_is_reduced_by_two_and_clamped(rally):
    enable_damage_tracking(rally, "A1")
    trigger_hazard(rally, 19, 20, road="Off-road")
    enter_answers(rally, "15")
    assert (get_vehicle_damage(rally, "A1"), get_open_question(rally).default) == (
        {"top armor": 3},
        False,
    )


@pytest.mark.parametrize(
    ("kind", "dice", "turns"), [("", [], 3), ("standard", [4, 3], 1), ("improved", [4], 0)]
)
def test_fire_damages_all_parts_for_entered_turn_count(rally, kind, dice, turns):
    enable_damage_tracking(rally, "A1", extinguisher=kind)
    trigger_hazard(rally, 20, 10)
    enter_answers(rally, "6", *dice)
    assert get_open_question(rally).default == turns
    enter_answers(rally, 4)
    part_damage = get_vehicle_damage(rally, "A1")
    assert (
        part_damage.pop("right armor"),
        part_damage.pop("MG"),
        len(part_damage),
        set(part_damage.values()),
    ) == (
        10,
        3,
        9,
        {4},
    )
    assert rally.result.hazards[1].damage.notes == ("the driver is killed", "the gunner is killed")


def test_roll_remaining_rolls_damage_and_amounts_are_overridable(rally):
    enable_damage_tracking(rally, "A1")
    trigger_hazard(rally, 12)
    rally.run_stage_command(roll_question, key=get_open_question(rally).key, include_step=True)
    first, second = rally.result.list_hits(1)
    rally.submit_answers({first.key: 0, second.key: 8})
    assert get_vehicle_damage(rally, "A1") == {second.part: 8}


def test_damage_is_capped_at_remaining_dp_and_undrivable_car_is_flagged(rally):
    enable_damage_tracking(rally, "A1")
    for _ in range(2):
        trigger_hazard(rally, 14)
        enter_answers(rally, "6611")
        rally.submit_answers({rally.get_drivable_key("A1"): True})
        rally.close_stage()
    assert list(get_vehicle_damage(rally, "A1").values()) == [9, 9, 2, 2]
    rally.announce_conditions()
    assert rally.stage_state.context.notices == ["A1 has lost too many wheels to start."]
    rally.campaign.execute_command(play_stage, event_id=rally.event_id)
    assert rally.result.unfinished[1] == "did not start"


def test_public_view_is_independent_of_damage(rally):
    enable_damage_tracking(rally, "A1", tire=4)
    trigger_hazard(rally, 14)
    before = snapshot_public_data(rally)
    assert before[1].setup.cars[1].design is None
    enter_answers(rally, "1111")
    assert snapshot_public_data(rally) == before
    rally.close_stage()
    baseline_view = snapshot_public_data(rally)
    rally.campaign.undo_step()
    rally.submit_answers({"damage/1/dice/road/4": (6, 1, 1, 1)})
    assert snapshot_public_data(rally) == before
    enter_answers(rally, "y")
    assert "drivable" not in rally.campaign.undo_label
    rally.close_stage()
    assert snapshot_public_data(rally) == baseline_view


@pytest.mark.parametrize(
    ("mph", "corrected_mph", "entries"), [(80, 55, ["1234"]), (80, 120, ["1234"]), (55, 120, [])]
)
def test_speed_correction_preserves_damage(rally, mph, corrected_mph, entries):
    enable_damage_tracking(rally, "A1")
    rally.announce_conditions(road="Back road", weather="Light rain")
    rally.reveal_speeds(A1=mph, B1=50)
    rally.roll_hazards(A1=12)
    enter_answers(rally, *entries)
    rally.close_stage()
    stage = rally.stage_state.stage
    postings = [
        posting
        for posting in evaluate_rules(rally.db, stage)[1].postings
        if posting.is_irreversible
    ]
    _, context = evaluate_rules(
        rally.db, stage, trial_answers={answer_keys.get_speed_key(1): corrected_mph}
    )
    assert [posting for posting in context.postings if posting.is_irreversible] == postings
    assert len(postings) == 4 * len(entries)
    assert [q.key for q in context.open_questions if q.key.startswith("damage/")] == []
    assert "A1 keeps the damage of" in context.conflicts[0]


def test_changing_hazard_roll_reverts_its_damage(rally):
    enable_damage_tracking(rally, "A1")
    rally.announce_conditions()
    rally.reveal_speeds(A1=100, B1=50)
    rally.roll_hazards(A1=12)
    enter_answers(rally, "1234")
    rally.submit_answers({answer_keys.get_hazard_key(1): 2})
    assert (get_vehicle_damage(rally, "A1"), rally.stage_state.context.conflicts) == ({}, [])


@pytest.mark.parametrize(
    ("road", "notice_count"), [("Autobahn", 2), ("Good road", 1), ("Off-road", 0)]
)
def test_illegal_dropped_weapons_and_gas_engines_add_notices(rally, road, notice_count):
    enable_damage_tracking(
        rally, "A1", gas_engine=True, parts=(Part("Oil jet", "weapon", dropped=True),)
    )
    rally.announce_conditions(road=road)
    warnings = [
        "A1 may not use dropped weapons here: Oil jet.",
        "A1 has a gas engine, which is illegal on European roads.",
    ]
    assert rally.stage_state.context.notices == warnings[2 - notice_count :]


def test_parts_with_unknown_dp_accumulate_damage_without_destruction(rally):
    enable_damage_tracking(rally, "A1", tires={})
    vehicle = rally.get_vehicle("A1")
    unarmored = replace(vehicle, design=replace(vehicle.design, armor={}))
    rally.campaign.execute_command(roster.save_vehicle, vehicle=unarmored)
    trigger_hazard(rally, 16)
    enter_answers(rally, "66665")
    assert get_vehicle_damage(rally, "A1") == dict.fromkeys(TIRES, 6) | {"underbody armor": 5}
    assert (get_open_question(rally).key, rally.stage_state.context.notices) == ("close", [])


def test_mid_stage_damage_reduces_dp_for_hazard_and_mine(rally):
    def apply_damage(part, points):
        vehicle = rally.get_vehicle("A1").id
        rally.campaign.execute_command(
            garage.apply_damage, vehicle_id=vehicle, damage={part: points}
        )

    enable_damage_tracking(rally, "A1", armor=10)
    rally.announce_conditions()
    rally.reveal_speeds(A1=60, B1=55)
    apply_damage("front left tire", 7)
    rally.submit_answers(
        {
            answer_keys.get_hazard_key(2): 2,
            answer_keys.get_hazard_key(1): 2,
            answer_keys.get_hazard_key(1, "total"): 16,
        }
    )
    enter_answers(rally, "51113", "y")
    apply_damage("underbody armor", 5)
    apply_damage("back left tire", 9)
    force_car_encounter(rally, "A1", "Limpet mine")
    enter_answers(rally, 6)
    assert get_vehicle_damage(rally, "A1") == dict(zip(TIRES, (9, 1, 9, 1), strict=True)) | {
        "underbody armor": 10
    }
    assert "A1: 5 damage gets through the underbody armor, for you to place." in (
        rally.stage_state.context.notices
    )
    rally.close_stage()
    assert audit_campaign(rally.db) == []


@pytest.mark.parametrize(
    ("roll", "expected"), [(9, {"front armor": 9}), (10, {"front armor": 10, "Airdam": 1})]
)
def test_hazard_that_destroys_front_armor_destroys_airdam(rally, roll, expected):
    parts = Part("Airdam", effect=Effect.AIRDAM), Part("Spoiler", effect=Effect.SPOILER)
    enable_damage_tracking(rally, "A1", armor=10, parts=parts)
    trigger_hazard(rally, 18)
    enter_answers(rally, roll)
    assert get_vehicle_damage(rally, "A1") == expected
