"""Shots, their damage, fire and dropped weapons. A die that is not given shows 3."""

from fractions import Fraction

import pytest

from rallymarshal.car_wars.combat import actions as a
from rallymarshal.car_wars.combat import queries
from rallymarshal.car_wars.combat.aiming import plan_fire
from rallymarshal.car_wars.combat.enums import CounterKind, ManeuverType, Outcome, TargetPart
from rallymarshal.car_wars.combat.state import Attacker
from rallymarshal.car_wars.combat.summary import Condition, summarize_fight
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.combat.to_hit import explain_shot
from rallymarshal.car_wars.vehicles import Location
from rallymarshal.core.errors import OverrideRequiredError
from rallymarshal.core.rule_tables import load_rules
from support.combat import (
    FINISH,
    FLAME,
    FLAMING_OIL,
    HIT,
    LASER,
    LINKED_GUNS,
    MINES,
    NEXT,
    ROCKET,
    SMOKE,
    SPIKES,
    create_car,
    create_walker,
    create_weapon,
    get_state,
    play_actions,
    start_duel,
    start_fight,
)


def test_shot_is_proposed_and_itemized_with_sustained_fire():
    fight = start_duel(features=("night",))
    play_actions(fight, a.Fire(1, "Link", 2), FINISH, NEXT)
    action, plan = queries.propose_fire(fight, 1)
    assert (action, len(plan.shots), plan.shots[0].chance) == (
        a.Fire(1, "Link", 2),
        2,
        Fraction(1, 12),
    )
    assert (
        explain_shot(fight, plan.shots[0]).format_breakdown()
        == "7 weapon + 1 range − 1 sustained fire + 1 target size + 3 night = 11"
    )


def test_typed_range_moves_the_marker():
    fight = start_duel()
    play_actions(fight, a.Fire(1, "MG", 2, distance=12))
    assert get_state(fight, 1).position == -5


def test_impossible_shot_asks_for_no_roll():
    fight = start_duel()
    play_actions(fight, a.Fire(1, "MG", 2, modifier=-9))
    assert [key for key in fight.roller.keys if "MG" in key] == []


@pytest.mark.parametrize(("is_one_hazard", "handling"), [(False, -1), (True, 0)])
def test_linked_hits_are_hazards(is_one_hazard, handling):
    fight = start_duel(
        rolls=HIT | {"damage": 6},
        rules=load_rules(CombatRules, {"switches.one_hazard_for_volley": is_one_hazard}),
    )
    play_actions(fight, a.Fire(1, "Link", 2), NEXT)
    assert (get_state(fight, 2).handling, [c.kind for c in fight.state.counters]) == (
        handling,
        [CounterKind.DEBRIS],
    )


def test_damage_is_simultaneous_and_credits_the_kill():
    guns = (create_weapon("RL", ROCKET, Location.TURRET),)
    fight = start_fight(
        create_car(1, 0, 0, guns, 0), create_car(2, 3, 0, guns, 0), rolls=HIT | {"damage": 12}
    )
    play_actions(fight, a.Fire(1, "RL", 2), a.Fire(2, "RL", 1), a.EndFight())
    summary = summarize_fight(fight)
    assert [(v.killer, v.shots_fired) for v in summary.vehicles] == [
        (Attacker(1, "Ajax driver"), {"RL": 1}),
        (Attacker(2, "Bolt driver"), {"RL": 1}),
    ]
    assert (summary.outcome, [p.condition for p in summary.people]) == (
        Outcome.ONE_SIDE_LEFT,
        [Condition.DEAD] * 2,
    )


def test_shot_tire_takes_its_wheel_and_costs_hc_next_turn():
    fight = start_fight(
        create_car(1, 0, 30),
        create_car(2, 3, 30, losses={"back left tire": 8}),
        rolls=HIT | {"control": 6},
    )
    play_actions(fight, a.Fire(1, "MG", 2, part=TargetPart.TIRE), NEXT)
    assert (get_state(fight, 2).handling, get_state(fight, 2).hc_loss) == (-6, 0)
    play_actions(fight, FINISH, NEXT)
    assert get_state(fight, 2).hc_loss == 3


def test_automatic_fire_comes_at_the_end_of_the_turn():
    assert (
        play_actions(start_duel(), a.SetAutomatic(1, "MG"), FINISH)[1]
        == "Ajax fires MG at Bolt's back, 5\": needs 9, rolled 6, misses"
    )


def test_gunner_stands_in_and_saves_the_driver():
    fight = start_fight(create_car(1, 0, has_gunner=True), rolls={"paramedic/Ajax driver": 7})
    play_actions(
        fight,
        a.ApplyDamage(1, 3, item="Ajax driver"),
        a.StandIn(1, "Ajax gunner"),
        a.GiveFirstAid(1, "Ajax gunner", "Ajax driver"),
    )
    assert queries.assess_maneuver(fight, a.Maneuver(1, ManeuverType.DRIFT)).difficulty == 3
    assert summarize_fight(fight).people[0].condition is Condition.UNCONSCIOUS


def test_flame_ignites_burns_and_explodes():
    flamer = (create_weapon("FT", FLAME),)
    fight = start_fight(
        create_car(1, 0, parts=flamer),
        create_car(2, 6, parts=flamer),
        rolls=HIT | {"fire points": 4, "explosion": 1},
    )
    texts = play_actions(fight, a.Fire(1, "FT", 2), FINISH)
    assert [
        t
        for t in texts
        if t in ("Bolt catches fire", "Bolt burns", "Bolt explodes", "Bolt driver is killed")
    ] == ["Bolt catches fire", "Bolt burns", "Bolt explodes", "Bolt driver is killed"]
    assert (get_state(fight, 2).losses["top armor"], get_state(fight, 2).attacker) == (
        1,
        Attacker(1, "Ajax driver"),
    )


@pytest.mark.parametrize(
    ("stats", "underbody", "tire", "handling", "counters"),
    [
        (SPIKES, None, 3, 3, ["spikes"]),
        (MINES, 6, 3, 0, ["debris"]),
        (FLAMING_OIL, 1, 1, 0, ["flaming oil"]),
    ],
)
def test_dropped_counter_strikes_the_follower(stats, underbody, tire, handling, counters):
    fight = start_fight(
        create_car(1, 0), create_car(2, 3, parts=(create_weapon("D", stats, Location.BACK),))
    )
    play_actions(fight, a.Drop(2, "D"), NEXT, NEXT, NEXT)
    state = get_state(fight, 1)
    assert (
        state.losses.get("underbody armor"),
        state.losses["back left tire"],
        state.handling,
    ) == (underbody, tire, handling)
    assert [counter.kind for counter in fight.state.counters] == counters


def test_smoke_blocks_a_laser_and_hinders_a_gun():
    fight = start_fight(
        create_car(1, 0, parts=(*LINKED_GUNS, create_weapon("L", LASER))),
        create_car(2, 6, parts=(create_weapon("SS", SMOKE, Location.BACK),)),
    )
    play_actions(fight, a.Drop(2, "SS"))
    assert plan_fire(fight, a.Fire(1, "MG", 2)).shots[0].needed == 11
    with pytest.raises(OverrideRequiredError, match="smoke"):
        plan_fire(fight, a.Fire(1, "L", 2))


def test_hand_weapon_does_half_damage_to_a_vehicle():
    fight = start_fight(
        create_car(1, 0, 10),
        create_walker(2, 5, 0, hand_weapons=("smg",)),
        rolls=HIT | {"damage": 5},
    )
    play_actions(fight, a.Fire(2, "smg", 1), NEXT)
    assert (get_state(fight, 1).losses, summarize_fight(fight).people[1].has_attacked_on_foot) == (
        {"front armor": 2},
        True,
    )


def test_area_weapon_halves_its_damage_among_pedestrians():
    fight = start_fight(
        create_car(1, 0, 0),
        create_walker(2, 4, 0),
        create_walker(3, 4, 0.5),
        rolls={"damage": 3, "to hit": 11},
    )
    play_actions(fight, a.Fire(1, "MG", 2, other_targets=(3,)), NEXT)
    assert [s.losses for s in fight.state.combatants.values()] == [{}, {"Fan 2": 2}, {"Fan 3": 2}]
    assert get_state(fight, 1).shots_fired == {"MG": 1}


def test_grenade_lands_a_turn_later_and_explodes_as_that_turn_ends():
    fight = start_fight(
        create_car(1, 0, 0), create_walker(2, 4, grenades=("explosive",)), rolls={"to hit": 12}
    )
    play_actions(fight, a.ThrowGrenade(2, "explosive", 1), FINISH)
    assert play_actions(fight, FINISH)[:3] == [
        'The grenade of Fan 2: needs 8, rolled 12; it lands 0" from its mark',
        "The explosive grenade of Fan 2 goes off",
        "Ajax takes 3 on the front (explosive grenade)",
    ]
