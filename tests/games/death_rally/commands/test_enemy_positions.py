import pytest

from rallymarshal.car_wars.combat.geometry import get_box, measure_range
from rallymarshal.games.death_rally.commands.tracked_fights import start
from rallymarshal.games.death_rally.rules import answer_keys
from support.tracked_fights import FightDriver, create_armed_rally


def create_encounter(campaign, car, name, second_speed=60, road="Good road"):
    rally = create_armed_rally(campaign, encounters=True)
    rally.announce_conditions(road=road)
    rally.reveal_speeds(A1=60, B1=second_speed)
    rally.roll_hazards()
    rally.submit_answers({answer_keys.get_encounter_key(rally.ids[car], "forced"): name})
    return rally


def build_setup(rally):
    fight_id = rally.result.fights[0].fight.id
    return start.build_fight_terms(rally.db, rally.stage_state.stage.id, fight_id).setup


@pytest.mark.parametrize(
    ("car", "name", "expected_positions", "expected_text"),
    [
        ("A1", "Bandits", {-23, -25}, 'just behind B1, which is 20" behind A1, at 80 mph'),
        ("A1", "Punks", {-23}, 'just behind B1, which is 20" behind A1, at 80 mph'),
        ("B1", "Bandits", {-42, -44}, '20" behind B1, at 80 mph'),
    ],
)
def test_enemies_start_clear_of_every_car(campaign, car, name, expected_positions, expected_text):
    rally = create_encounter(campaign, car, name)
    assert {enemy.position for enemy in build_setup(rally).combatants[2:]} == expected_positions
    assert rally.result.encounters[rally.ids[car]].start == expected_text


@pytest.mark.parametrize(
    ("name", "expected_range"), [("Bandits", 20), ("Local ace", 24), ("Drunken fans", 20)]
)
def test_starting_range_is_between_nearest_edges(campaign, name, expected_range):
    rally = create_encounter(campaign, "A1", name, second_speed=50)
    fight_id = answer_keys.get_solo_fight_id(rally.ids["A1"])
    event_id = rally.run_stage_command(start.start_tracked_fight, fight_id=fight_id, roll_dice=True)
    fight = FightDriver(campaign, event_id).live.fight
    car_box, enemy_box = (get_box(fight, fight.combatants[number]) for number in (1, 2))
    assert measure_range(car_box, enemy_box) == expected_range


def test_enemy_vehicles_start_within_two_lanes(campaign):
    rally = create_encounter(campaign, "A1", "Bandits", second_speed=50, road="Back road")
    assert [enemy.offset for enemy in build_setup(rally).combatants[1:]] == [0, 1] * 3
