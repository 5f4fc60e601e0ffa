"""Grenades, people on foot and changes of driver. A die that is not given shows 3."""

import pytest
from msgspec.structs import replace

from rallymarshal.car_wars.combat import actions as a
from rallymarshal.car_wars.combat.enums import CounterKind, CrashResult, Posture, Role
from rallymarshal.car_wars.combat.reminders import list_reminders
from rallymarshal.car_wars.combat.state import FirePoints
from rallymarshal.car_wars.combat.weapons import count_hand_shots
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.errors import OverrideRequiredError, ValidationError
from support.combat import FINISH, NEXT, create_car, create_walker, play_actions, start_fight


def play_grenade_throw(target, grenade, **rolls):
    """Return the fight after combatant 2 has thrown grenade exactly onto target."""
    thrower = create_walker(2, 4, grenades=(grenade,))
    fight = start_fight(target, thrower, rolls={"to hit": 12} | rolls)
    play_actions(fight, a.ThrowGrenade(2, grenade, 1, fuse_turns=None), FINISH, NEXT)
    return fight


@pytest.mark.parametrize(
    ("grenade", "expected"),
    [
        ("explosive", {"Fan 1": 2}),
        ("thermite", {"Fan 1": 2}),
        ("white-phosphorus", {"Fan 1": 2}),
        ("flechette", {}),
        ("concussion", {}),
    ],
)
def test_cover_stops_only_flechettes_and_concussion(grenade, expected):
    target = replace(create_walker(1, 0), posture=Posture.IN_COVER)
    assert play_grenade_throw(target, grenade, damage=2).combatants[1].state.losses == expected


def test_thermite_gives_a_cycle_its_fire_points_once():
    fight = play_grenade_throw(create_car(1, 0, 0, kind=VehicleKind.CYCLE), "thermite", damage=1)
    assert fight.combatants[1].state.fire_points == [FirePoints(2, 3)]


def test_thermite_dropped_inside_gives_fire_points_once():
    car = create_car(1, 0, 0, has_gunner=True)
    car = replace(car, crew=tuple(replace(p, grenades=("thermite",)) for p in car.crew))
    fight = start_fight(car, rolls={"to hit": 2, "damage": 1})
    play_actions(fight, a.ThrowGrenade(1, "thermite", position=4, fuse_turns=None), FINISH, NEXT)
    state = fight.combatants[1].state
    assert state.losses == {"Ajax driver": 1, "Ajax gunner": 1}
    assert state.fire_points == [FirePoints(2, 3)]


@pytest.mark.parametrize("grenade", ["paint", "foam"])
def test_paint_that_lands_on_a_vehicle_paints_its_windows(grenade):
    assert play_grenade_throw(create_car(1, 0, 0), grenade).combatants[1].state.painted_until == 5


def test_smoke_hinders_a_throw():
    fight = start_fight(create_walker(1, 0, grenades=("smoke",)))
    play_actions(
        fight, a.PlaceCounter(CounterKind.SMOKE, 2, 1), a.ThrowGrenade(1, "smoke", position=3)
    )
    assert fight.state.grenades[0].needed == 10


@pytest.mark.parametrize(("roll", "expected"), [(4, CrashResult.SEVERE_SKID), (5, None)])
def test_helpless_rider_crashes_and_stunned_rider_coasts(roll, expected):
    cycle = create_car(1, -2.5, 10, kind=VehicleKind.CYCLE)
    thrower = create_walker(2, 4, grenades=("concussion",))
    fight = start_fight(cycle, thrower, rolls={"to hit": 12, "stun/Ajax driver": roll})
    play_actions(fight, a.ThrowGrenade(2, "concussion", position=1.5, offset=0, fuse_turns=None))
    play_actions(fight, FINISH, NEXT)
    assert (fight.combatants[1].driver, fight.combatants[1].state.crash) == (None, expected)


def test_cycle_crashes_when_its_rider_jumps_off():
    fight = start_fight(create_car(1, 0, 10, kind=VehicleKind.CYCLE))
    play_actions(fight, a.Dismount(1, "Ajax driver"))
    assert fight.combatants[1].state.crash is CrashResult.SEVERE_SKID


@pytest.mark.parametrize(("has_fired", "expected"), [(False, 1), (True, 2)])
def test_standing_up_takes_a_turn_without_fire(has_fired, expected):
    walker = replace(create_walker(2, 5, hand_weapons=("smg",)), posture=Posture.PRONE)
    fight = start_fight(create_car(1, 0, 0), walker)
    play_actions(fight, *[a.Fire(2, "smg", 1)] * has_fired, a.SetPosture(2, Posture.STANDING))
    assert fight.combatants[2].crew[0].state.busy_until == expected


def test_getting_out_and_in_take_separate_turns():
    fight = start_fight(create_car(1, 0, 0))
    play_actions(fight, a.Dismount(1, "Ajax driver"), a.Board(2, 1))
    assert fight.combatants[1].state.parked_until == 6


def test_reload_without_a_recorded_spare_takes_an_override():
    fight = start_fight(create_car(1, 0, 0), create_walker(2, 5, hand_weapons=("bazooka", "knife")))
    with pytest.raises(OverrideRequiredError, match="The Bazooka of Fan 2 is not empty"):
        play_actions(fight, a.Reload(2, "bazooka"))
    with pytest.raises(ValidationError, match="A Knife needs no ammunition"):
        play_actions(fight, a.Reload(2, "knife"))
    play_actions(fight, a.Fire(2, "bazooka", 1), FINISH)
    with pytest.raises(OverrideRequiredError, match="Fan 2 has no spare load for the Bazooka"):
        play_actions(fight, a.Reload(2, "bazooka"))
    play_actions(fight, a.Reload(2, "bazooka", override="He has one"))
    person = fight.combatants[2].crew[0]
    assert (count_hand_shots(fight, person, "bazooka"), person.state.busy_until) == (1, 3)


def test_joining_pedestrian_carries_at_most_6_grenade_equivalents():
    fight = start_fight(create_car(1, 0))
    play_actions(
        fight, a.Join(create_walker(2, 9, hand_weapons=("bazooka",), grenades=("smoke",) * 2))
    )
    with pytest.raises(OverrideRequiredError, match="Fan 3 can carry 6 grenade equivalents, not 7"):
        play_actions(
            fight, a.Join(create_walker(3, 9, hand_weapons=("bazooka",), grenades=("smoke",) * 3))
        )


@pytest.mark.parametrize(("weapon", "expected"), [("fist", {}), ("rifle", {"front armor": 1})])
def test_only_a_weapon_always_damages_a_parked_vehicle(weapon, expected):
    fight = start_fight(create_car(1, 0, 0), create_walker(2, 0.75, 0, hand_weapons=("rifle",)))
    play_actions(fight, a.Fire(2, weapon, 1), NEXT)
    assert fight.combatants[1].state.losses == expected


def test_standing_in_flaming_oil_burns_without_a_roll_to_stay_upright():
    fight = start_fight(create_walker(1, 0))
    play_actions(fight, a.PlaceCounter(CounterKind.FLAMING_OIL, 0, 1), FINISH)
    state = fight.combatants[1].state
    assert (state.losses, state.posture) == ({"Fan 1": 1}, Posture.STANDING)


def test_each_driver_rolls_reflexes_once_and_seats_are_swapped():
    fight = start_fight(create_car(1, 0, 0, has_gunner=True), rolls={"0/1/reflexes": 5})
    car = fight.combatants[1]
    assert (
        play_actions(fight, a.StandIn(1, "Ajax gunner", takes_seat=True))[0]
        == "Ajax: reflexes 3, HC +0"
    )
    assert ([p.state.role for p in car.crew], car.reflex_bonus) == ([Role.GUNNER, Role.DRIVER], 0)
    play_actions(fight, a.StandIn(1, "Ajax driver", takes_seat=True))
    assert car.reflex_bonus == 1


def test_cycle_steered_from_its_sidecar_coasts():
    cycle = create_car(1, 0, kind=VehicleKind.CYCLE, has_gunner=True, losses={"Ajax driver": 2})
    fight = start_fight(replace(cycle, sheet=replace(cycle.sheet, sidecar_spaces=2)))
    play_actions(fight, a.StandIn(1, "Ajax gunner"), FINISH)
    assert fight.combatants[1].state.speed == 55


def test_parked_vehicle_does_not_strike_a_running_pedestrian():
    runner = replace(create_walker(2, 0.75, 0), speed=12.5, direction=-1)
    assert play_actions(start_fight(create_car(1, 0, 0), runner), FINISH) == []


def test_sustained_fire_reminder_names_hand_weapon():
    walker = create_walker(2, 4, hand_weapons=("machine-pistol",))
    fight = start_fight(create_car(1, 0, speed=0), walker)
    play_actions(fight, a.Fire(2, "machine-pistol", 1), FINISH)
    assert list_reminders(fight, 2)[0] == "Sustained fire: Machine pistol of Fan 2 at Ajax"
