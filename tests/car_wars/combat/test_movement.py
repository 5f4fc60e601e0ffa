"""Movement, handling, crashes and collisions. A die that is not given shows 3."""

from fractions import Fraction
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from rallymarshal.car_wars.combat import actions as a
from rallymarshal.car_wars.combat import queries
from rallymarshal.car_wars.combat.decisions import Choice
from rallymarshal.car_wars.combat.enums import (
    CollisionType,
    CrashResult,
    HazardType,
    ManeuverType,
    Motion,
)
from rallymarshal.car_wars.combat.reminders import list_reminders
from rallymarshal.car_wars.combat.setup import PersonSetup
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.vehicles import Effect, Part
from rallymarshal.core.errors import OverrideRequiredError
from rallymarshal.core.rule_tables import load_rules
from support.combat import (
    FINISH,
    NEXT,
    create_car,
    create_metal_car,
    get_state,
    play_actions,
    start_duel,
    start_fight,
)


def test_fastest_moves_first_and_reflexes_break_ties():
    fight = start_fight(
        create_car(1, 0), create_car(2, 9), create_car(3, 50, 125), rolls={"2/reflexes": 6}
    )
    assert [(m.combatant, m.distance, m.handling) for m in queries.list_moves(fight)] == [
        (3, 3, 3),
        (2, 2, 5),
        (1, 2, 3),
    ]


def test_hard_braking_is_rolled_at_the_old_speed_and_damages_tires():
    fight = start_duel()
    risk = queries.assess_speed_change(fight, a.ChangeSpeed(1, 25))
    assert (risk.difficulty, risk.target, risk.chance, risk.tire_damage) == (
        7,
        4,
        Fraction(1, 2),
        "2",
    )
    play_actions(fight, a.ChangeSpeed(1, 25))
    assert (get_state(fight, 1).crash, get_state(fight, 1).losses["front left tire"]) == (
        CrashResult.ROLL,
        2,
    )


def test_maneuver_adds_the_surface_and_handling_recovers():
    fight = start_duel(features=("rain",), is_off_road=True, rolls={"control": 6})
    bend = a.Maneuver(1, ManeuverType.BEND, 30)
    assert (
        queries.assess_maneuver(fight, bend).explanation.format_breakdown()
        == "2 30° bend + 1 rain + 1 off-road = 4"
    )
    assert play_actions(fight, bend, FINISH)[-1] == "Ajax: handling -4 to -3"


def test_skid_opens_the_next_move_and_a_lesser_one_follows():
    fight = start_duel(rolls={"control": 1, "crash 1": 2})
    play_actions(fight, a.Maneuver(1, ManeuverType.BEND, 90))
    assert list_reminders(fight, 1) == [
        "Next move: moderate skid",
        "-6 to hit this turn",
        "1 firing action left",
    ]
    assert play_actions(fight, NEXT, NEXT, NEXT) == [
        'Ajax skids 0.75" on its old heading (moderate skid)',
        "Ajax slows to 50 mph (moderate skid)",
        "The tires of Ajax take 1, 1, 1, 1 (moderate skid)",
        "Ajax: front left tire -1 (8 left); front right tire -1 (8 left); "
        "back left tire -1 (8 left); back right tire -1 (8 left)",
        'Ajax skids 0.25" on its old heading (trivial skid)',
    ]


def test_roll_lands_on_each_face_until_rest():
    fight = start_fight(create_car(1, 0, 40), rolls={"control": 1, "crash 1": 7})
    play_actions(fight, a.Maneuver(1, ManeuverType.OTHER, difficulty=7), FINISH, FINISH)
    state = get_state(fight, 1)
    assert (
        state.speed,
        state.is_wrecked,
        state.losses["right armor"],
        state.losses["back left tire"],
    ) == (0, True, 6, 3)


def test_spinout_can_end_in_a_t_stop():
    fight = start_fight(
        create_car(1, 0, 40), rolls={"maneuver/control": 1, "crash 1": 5, "spinout/control": 6}
    )
    play_actions(
        fight, a.Maneuver(1, ManeuverType.OTHER, difficulty=7), NEXT, NEXT, a.RegainControl(1)
    )
    assert get_state(fight, 1).motion is Motion.T_STOP


def test_bootlegger_ends_at_rest_facing_back():
    fight = start_fight(create_car(1, 0, 30))
    play_actions(fight, a.Maneuver(1, ManeuverType.BOOTLEGGER), FINISH)
    assert (get_state(fight, 1).speed, get_state(fight, 1).direction) == (0, -1)


def test_jump_lands_after_its_distance():
    texts = play_actions(start_fight(create_car(1, 0, 50)), a.Hazard(1, HazardType.JUMP), FINISH)
    assert texts[:2] == ['Ajax jumps 3"', "Ajax: landing, D2; handling 1"]


def test_rear_end_collision_sets_damage_and_speeds():
    fight = start_fight(
        create_car(1, 0, 130), create_car(2, 9, 90, weight=3700), rolls={"ram": 11, "control": 6}
    )
    play_actions(fight, a.Collide(1, CollisionType.REAR_END, 2))
    assert [(s.speed, s.losses, s.handling) for s in fight.state.combatants.values()] == [
        (110, {"front armor": 7}, 1),
        (110, {"back armor": 11}, 1),
    ]


def test_concussion_switch_stuns_the_driver():
    rules = load_rules(CombatRules, {"switches.concussion": True})
    fight = start_fight(create_car(1, 0, 80, armor=99), rules=rules)
    assert "Ajax driver is stunned" in play_actions(fight, a.Collide(1, CollisionType.HEAD_ON))


def test_level_cars_line_up_by_reflexes():
    fight = start_fight(create_car(1, None), create_car(2, None), rolls={"2/reflexes": 5})
    assert [s.position for s in fight.state.combatants.values()] == [-21, 0]


@pytest.mark.parametrize(
    ("choice", "offset", "speed", "losses"),
    [
        (Choice.DRIFT, -0.5, 70, {}),
        (Choice.BRAKE, 0, 50, {}),
        (Choice.RAM, 0, 60, {"front armor": 3}),
    ],
)
def test_faster_vehicle_chooses_at_an_overlap(choice, offset, speed, losses):
    fight = start_fight(
        create_car(1, 0, 70),
        create_car(2, 1.5, 50),
        decider=SimpleNamespace(request_decision=lambda _: choice),
    )
    play_actions(fight, NEXT)
    assert (get_state(fight, 1).offset, get_state(fight, 1).speed, get_state(fight, 1).losses) == (
        offset,
        speed,
        losses,
    )


def test_curve_is_laid_ahead_and_needs_one_bend():
    fight = start_fight(create_car(1, 0, 100), has_curves=True, rolls={"section 2": 6})
    assert play_actions(fight, FINISH, FINISH, FINISH) == [
        'A curve begins at 20"',
        "Ajax: 30° bend, D2; handling 1",
        "Ajax: handling 1 to 3",
    ]


@pytest.mark.parametrize(("roll", "item"), [(2, "underbody armor"), (4, "front left tire")])
def test_off_road_wear_is_logged_with_its_cause(roll, item):
    fight = start_fight(create_car(1, 0, 20), is_off_road=True, rolls={"off-road wear": roll})
    assert f"Ajax takes 1 on the {item} (off-road wear)" in [event.text for event in fight.events]


def test_roll_cage_halves_the_landing_damage_of_a_vault():
    car = create_car(1, 0, 50, [Part("Cage", effect=Effect.ROLL_CAGE)], armor=6)
    fight = start_fight(car, rolls={"vault/ram": 18})
    get_state(fight, 1).crash = CrashResult.VAULT
    play_actions(fight, NEXT)
    assert get_state(fight, 1).losses["Plant"] == 2


def test_metal_underbody_stops_off_road_wear():
    car = create_metal_car("underbody", 20)
    fight = start_fight(car, is_off_road=True, rolls={"off-road wear": 2})
    assert get_state(fight, 1).losses == {}


def test_vault_wounds_an_occupant_in_impact_armor():
    driver = PersonSetup("Max", armor_dp=6, gear=(Effect.IMPACT_ARMOR,))
    fight = start_fight(create_car(1, 0, 50, armor=99, crew=(driver,)))
    get_state(fight, 1).crash = CrashResult.VAULT
    play_actions(fight, NEXT)
    losses = get_state(fight, 1).losses
    assert (losses["Max"], losses.get("Max's body armor")) == (1, None)


@pytest.mark.parametrize(("has_ram_plate", "expected"), [(False, (0, 12)), (True, (25, 6))])
def test_ram_plate_breaks_an_object_and_halves_what_it_gives_back(has_ram_plate, expected):
    car = create_car(1, 0, 50)
    car = replace(car, sheet=replace(car.sheet, ram_plate=has_ram_plate))
    fight = start_fight(car, rolls={"ram": 12, "control": 6})
    play_actions(fight, a.Collide(1, CollisionType.HEAD_ON, object_dp=20))
    assert (get_state(fight, 1).speed, get_state(fight, 1).losses["front armor"]) == expected


def test_vehicle_on_the_roadside_can_drift_only_toward_the_road():
    fight = start_fight(create_car(1, 0, offset=-2))
    with pytest.raises(OverrideRequiredError, match="no room"):
        play_actions(fight, a.Maneuver(1, ManeuverType.DRIFT, side=-1))
    play_actions(fight, a.Maneuver(1, ManeuverType.DRIFT, side=1))
    assert get_state(fight, 1).offset == -1.75
