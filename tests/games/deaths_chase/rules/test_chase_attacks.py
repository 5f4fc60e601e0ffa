"""Shooting, damage, wounds, critical hits and collisions, from literal dice."""

import pytest

from rallymarshal.core.dice import Dice
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.deaths_chase.rules.setup import CombatStats, Pilot
from support.chases import WEAPONS_FREE_RULES, ChaseDriver

GUNNER = Pilot(8, combat=CombatStats(shooting=8, damage=Dice(2, 8, 1), ap=2))
TARGET = Pilot(8, top_speed=58, combat=CombatStats(toughness=12, armor=3))


def start_attack(campaign, hands="5S KH", attacker=GUNNER, target=TARGET, key="c"):
    """B attacks A. By default it is at +2, against Toughness 10 after AP."""
    chase = ChaseDriver(campaign, "AB", WEAPONS_FREE_RULES, A=target, B=attacker)
    chase.pass_checks_and_draw(hands)
    chase.enter_answers(key)
    return chase


@pytest.mark.parametrize(
    ("hands", "key", "roll", "expected_total", "expected_hint"),
    [
        ("5S KH", "c", "2 1", 4, "total of 2d8, unmodified"),
        ("5S KH", "c", "5 1", 7, "total of 2d8, unmodified"),
        ("5S KH", "c", "6 1", 8, "total of 2d8 + 1d6, unmodified"),
        ("5S KH", "c", "1 1", 3, ""),
        ("5S QH", "c", "3 2", 3, ""),
        ("5S 9H", "c", "2 6+1", 5, "total of 2d8, unmodified"),
        ("AS 9H", "a", "7 2", 3, ""),
    ],
)
def test_shooting_hits_on_4_and_raise_adds_d6(
    campaign, hands, key, roll, expected_total, expected_hint
):
    chase = start_attack(campaign, hands, key=key)
    assert chase.question.prompt == "Shooting roll for B"
    chase.enter_answers(roll)
    assert chase.result.turns[2].checks[0].outcome.total == expected_total
    assert chase.question.answer_type.get_input_hint() == expected_hint


@pytest.mark.parametrize(
    ("dice", "expected_message", "expected_prompt"),
    [
        ("8", "A is unharmed", "Close round 1"),
        ("9", "A is Shaken", "Control roll for A"),
        ("12", "A is Shaken", "Control roll for A"),
        ("8+2 3", "A takes 1 wound", "Critical hit on A"),
        ("17", "A takes 2 wounds", "Critical hit on A"),
    ],
)
def test_damage_is_compared_with_toughness(campaign, dice, expected_message, expected_prompt):
    chase = start_attack(campaign)
    chase.enter_answers("3", dice)
    assert (chase.messages[-1], chase.question.prompt) == (expected_message, expected_prompt)


def test_ap_removes_only_armor_and_joker_adds_2(campaign):
    attacker = Pilot(8, combat=CombatStats(8, Dice(2, 8), ap=9))
    chase = start_attack(campaign, "5S RJ", attacker)
    chase.enter_answers("2", "7")
    assert chase.messages[-2:] == ["9 damage against Toughness 9", "A is Shaken"]


@pytest.mark.parametrize(
    ("roll", "expected_wounds", "expected_incident"),
    [
        ("2", 0, "Wound cancelled"),
        ("3", 1, "Acceleration halved"),
        ("4", 1, "Top Speed halved"),
        ("5", 1, "Controls hit"),
        ("6", 1, "1 wound"),
        ("8", 1, "1 wound"),
        ("9", 1, "Crew member hit"),
        ("10", 1, "Crew member hit"),
        ("11", 1, "Weapon lost"),
        ("12", 4, "Wrecked"),
    ],
)
def test_critical_hit_table(campaign, roll, expected_wounds, expected_incident):
    chase = start_attack(campaign)
    chase.enter_answers("3", "13", roll)
    assert chase.get_state("A").wounds == expected_wounds
    assert chase.result.incidents[1][-1] == expected_incident
    assert chase.order == ("B" if roll == "12" else "AB")


def test_fourth_wound_wrecks_and_ends_critical_hits(campaign):
    chase = start_attack(campaign)
    chase.enter_answers("3", "40", "7", "2", "7", "7", "7")
    assert (chase.get_state("A").out, chase.question.key) == ("wrecked", "close")


def test_lost_weapon_prevents_attacks(campaign):
    chase = start_attack(campaign)
    chase.enter_answers("3", "13", "11", "7")
    assert chase.result.turns[1].no_attack_reason == "No weapon left"


def test_collision_rolls_d6_for_each_full_5_of_half_top_speed(campaign):
    chase = ChaseDriver(campaign, "AB", A=TARGET)
    chase.pass_checks_and_draw("QC 3S")
    chase.enter_answers("3")
    assert chase.question.prompt == "Collision damage to A, at speed 29"
    assert chase.question.answer_type.dice == (6, 6, 6, 6, 6)
    chase.enter_answers("16", "4", "3", "7")
    assert chase.result.incidents[1] == ("collides", "1 wound", "Top Speed halved", "skid")
    chase.start_next_round()
    chase.pass_checks_and_draw("QC 3S")
    chase.enter_answers("3")
    assert chase.question.answer_type.dice == (6, 6)


@pytest.mark.parametrize(
    ("attacker", "target", "rolls"), [(Pilot(8), Pilot(8), ()), (GUNNER, Pilot(8), ("3",))]
)
def test_missing_figures_request_table_result(campaign, attacker, target, rolls):
    chase = start_attack(campaign, attacker=attacker, target=target)
    chase.enter_answers(*rolls, "1")
    assert (chase.get_state("A").wounds, chase.question.prompt) == (1, "Control roll for A")


@pytest.mark.parametrize(
    ("stats", "message"),
    [
        (CombatStats(damage=Dice(2, 1)), "damage can't be 2d1"),
        (CombatStats(toughness=4, armor=4), "Armor is part of Toughness"),
        (CombatStats(shooting=7), "Shooting must be d4"),
    ],
)
def test_impossible_figures_are_rejected(campaign, stats, message):
    with pytest.raises(ValidationError, match=message):
        ChaseDriver(campaign, A=Pilot(8, combat=stats))
