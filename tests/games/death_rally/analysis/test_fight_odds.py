"""Whole automatic fights, and the odds that are counted from them."""

from itertools import islice

import pytest
from msgspec.structs import replace

from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.vehicles import Armor
from rallymarshal.core.dice import create_rng
from rallymarshal.games.death_rally.analysis.automatic_fights import count_turns, play_fight
from rallymarshal.games.death_rally.analysis.duels import BACK_ID, FRONT_ID, build_duel
from rallymarshal.games.death_rally.analysis.fight_odds import OddsInput, tally_fight, tally_fights
from support.automatic_fights import OPPONENTS, RALLY_RULES, generate_duelist, iter_fight_setups
from support.combat import RULES, create_car, play_actions, start_fight


def tally_duels(front, back, indexes=range(20), seed="test"):
    return tally_fights(OddsInput(RALLY_RULES, RULES, build_duel(front, back), seed=seed), indexes)


def test_fight_with_each_opponent_ends_without_illegal_action():
    for index, (_, setup) in enumerate(islice(iter_fight_setups("test"), 3 * len(OPPONENTS))):
        fight = play_fight(RULES, setup, create_rng("test", index))
        assert 0 < count_turns(fight) <= RULES.road.max_turns


def test_same_seed_gives_same_fights_in_any_batches():
    cars = generate_duelist("A", 20_000), generate_duelist("B", 20_000)
    tally = tally_duels(*cars, range(8))
    assert tally == tally_duels(*cars, range(3)) + tally_duels(*cars, range(3, 8))
    assert tally != tally_duels(*cars, range(8), seed="other")
    assert {s.drove_on + s.yielded + s.wrecked for s in tally.sides.values()} == {8}


def test_much_better_car_wins_from_either_position():
    strong, weak = generate_duelist("Strong", 45_000), generate_duelist("Weak", 7_000)
    assert tally_duels(strong, weak).sides[FRONT_ID].drove_on >= 17
    assert tally_duels(weak, strong).sides[BACK_ID].drove_on >= 17


def double_armor(car):
    armor = {face: Armor(2 * a.plastic, a.metal) for face, a in car.sheet.armor.items()}
    return replace(car, sheet=replace(car.sheet, armor=armor))


def train_gunners(car):
    return replace(car, crew=tuple(replace(person, gunner=3) for person in car.crew))


@pytest.mark.parametrize("improve_car", [double_armor, train_gunners])
def test_improvement_does_not_lower_odds_in_either_position(improve_car):
    car = generate_duelist("A", 20_000)
    sides = tally_duels(car, car).sides
    assert tally_duels(improve_car(car), car).sides[FRONT_ID].drove_on >= sides[FRONT_ID].drove_on
    assert tally_duels(car, improve_car(car)).sides[BACK_ID].drove_on >= sides[BACK_ID].drove_on


@pytest.mark.parametrize(("is_getaway", "expected"), [(False, 1), (True, 0)])
def test_prestige_estimate_counts_getaway_before_restart(is_getaway, expected):
    fight = start_fight(create_car(1, 100), create_car(2, 0))
    play_actions(fight, *[actions.Getaway(is_yield=False)] * is_getaway, actions.EndFight())
    assert tally_fight(RALLY_RULES, fight).sides[1].prestige == expected
