"""What automatic combatants propose, and that going on applies it."""

import pytest
from msgspec.structs import replace

from rallymarshal.car_wars.combat.actions import (
    ChangeSpeed,
    EndFight,
    FinishTurn,
    Getaway,
    NextPhase,
    SetTactic,
)
from rallymarshal.car_wars.combat.enums import CrashResult, Outcome
from rallymarshal.car_wars.combat.state import copy_state
from rallymarshal.car_wars.combat.tactics.instructions import describe_proposals
from rallymarshal.car_wars.combat.tactics.proposals import propose_ending
from rallymarshal.car_wars.vehicles import Location
from rallymarshal.core.errors import ValidationError
from support.combat import (
    LASER,
    LINKED_GUNS,
    MINES,
    create_car,
    create_walker,
    create_weapon,
    play_actions,
    start_fight,
)


def start_chase(gap=3, leader=None, **follower):
    follower = {"tactic": "balanced"} | follower
    return start_fight(leader or create_car(1, 0), create_car(2, -gap - 1, **follower))


def test_instruction_names_speed_move_and_shot_without_changing_fight():
    fight = start_chase()
    state = copy_state(fight.state)
    assert describe_proposals(fight) == {
        2: 'Accelerate to 70 mph to pass Ajax; move 2" straight ahead; '
        "fire 2 × MG at Ajax (needs 8)."
    }
    assert fight.state == state


def test_next_phase_applies_proposal():
    texts = play_actions(start_chase(), NextPhase())
    assert texts[:2] == [
        "Bolt accelerates to 70 mph",
        "Bolt fires MG at Ajax's back, 3\": needs 8, rolled 6, misses",
    ]


def test_typed_action_replaces_proposed_one():
    fight = start_chase()
    play_actions(fight, ChangeSpeed(2, 55), FinishTurn())
    assert fight.combatants[2].state.speed == 55


def test_combatant_set_to_manual_does_nothing():
    assert play_actions(start_chase(), SetTactic(2), NextPhase()) == []


def test_unknown_tactic_is_rejected():
    with pytest.raises(ValidationError, match=r"There is no tactic “sly”. Pick one of: cautious"):
        play_actions(start_chase(), SetTactic(2, "sly"))


def test_proposal_ignores_enemy_armor_and_unfired_weapons():
    weak = create_car(1, 0, parts=(), losses={"back armor": 19})
    strong = create_car(1, 0, parts=(create_weapon("Laser", LASER, Location.BACK),), armor=90)
    assert play_actions(start_chase(leader=weak), FinishTurn()) == play_actions(
        start_chase(leader=strong), FinishTurn()
    )


@pytest.mark.parametrize(
    ("tactic", "loss", "expected_speed"),
    [
        ("cautious", 10, 70),
        ("cautious", 11, 40),
        ("balanced", 15, 70),
        ("balanced", 16, 40),
        ("reckless", 19, 70),
        ("reckless", 20, 40),
    ],
)
def test_follower_yields_below_armor_limit(tactic, loss, expected_speed):
    fight = start_chase(10, tactic=tactic, losses={"front armor": loss})
    play_actions(fight, NextPhase())
    assert fight.combatants[2].state.speed == expected_speed


@pytest.mark.parametrize(
    ("parts", "expected_speed"),
    [(LINKED_GUNS, 70), ((create_weapon("Mines", MINES, Location.BACK),), 60)],
)
def test_leader_holds_speed_only_with_weapon_in_arc(parts, expected_speed):
    fight = start_chase(leader=create_car(1, 0, parts=parts, tactic="balanced"), tactic="")
    play_actions(fight, NextPhase())
    assert fight.combatants[1].state.speed == expected_speed


@pytest.mark.parametrize("has_ram_plate", [False, True])
def test_follower_rams_only_with_ram_plate(has_ram_plate):
    sheet = replace(create_car(2, 0, parts=()).sheet, ram_plate=has_ram_plate)
    texts = play_actions(start_chase(2, speed=90, sheet=sheet), FinishTurn())
    assert any("rear-end" in text for text in texts) is has_ram_plate


def test_bandit_aims_at_tire():
    assert "at Ajax's tire" in describe_proposals(start_chase(0.5, tactic="bandits"))[2]


@pytest.mark.parametrize(("position", "expected_ids"), [(14, []), (5, [2])])
def test_barricade_holds_fire_beyond_range(position, expected_ids):
    fan = replace(create_walker(2, position, hand_weapons=("law",)), tactic="barricade")
    assert list(describe_proposals(start_fight(create_car(1, 0, speed=0), fan))) == expected_ids


def test_getaway_needs_a_pursuer_and_no_other_engagement():
    assert propose_ending(start_chase(24)) == Getaway(is_yield=True)
    assert propose_ending(start_fight(create_car(1, 30), create_walker(2, 0))) == EndFight(
        Outcome.DISENGAGED
    )
    assert (
        propose_ending(start_fight(create_car(1, 50), create_car(2, 5), create_car(3, 0))) is None
    )


@pytest.mark.parametrize("tactic", ["bandits", "punks"])
def test_pursuer_that_can_neither_gain_nor_hit_leaves(tactic):
    pursuer = create_car(2, -9, tactic=tactic, top_speed=60)
    fight = start_fight(create_car(1, 0), pursuer, visibility=-6)
    assert play_actions(fight, *[FinishTurn()] * 8) == []
    assert play_actions(fight, NextPhase()) == ["Bolt leaves the fight"]


def test_idle_pursuer_stays_while_an_ally_gains():
    stragglers = create_car(2, -9, tactic="punks", top_speed=60)
    gaining = create_car(3, -19, tactic="punks", top_speed=65, side="Bolt", offset=1)
    fight = start_fight(create_car(1, 0), stragglers, gaining, visibility=-6)
    assert play_actions(fight, *[FinishTurn()] * 10) == ["Comet accelerates to 65 mph"]


def test_pursuer_drifts_until_its_front_weapon_bears():
    fight = start_chase(0.5, tactic="punks", offset=1)
    assert describe_proposals(fight)[2] == 'Move 2" and drift 0.25" left to aim at Ajax.'
    play_actions(fight, *[FinishTurn()] * 3)
    state = fight.combatants[2].state
    assert (state.offset, state.shots_fired) == (0.5, {"MG": 2, "MG 2": 2})


def test_racer_that_faces_back_turns_round():
    fight = start_fight(create_car(1, 0, 0, tactic="balanced"), create_car(2, 40))
    fight.combatants[1].state.direction = -1
    assert describe_proposals(fight) == {
        1: 'Accelerate to 5 mph to turn round; move 0.5" and pivot to face the other way.'
    }
    assert (
        play_actions(fight, FinishTurn())[-1]
        == 'Ajax is at -0.5", offset 0", heading with the race'
    )


def test_punk_that_overshoots_a_parked_car_turns_round_and_fires():
    fight = start_fight(create_car(1, 0, 0), create_car(2, 4, 0, tactic="punks"))
    assert play_actions(fight, FinishTurn())[3].startswith("Bolt fires MG at Ajax's front")


def test_local_ace_accelerates_whatever_its_handling():
    ace = create_car(2, 25, speed=55, direction=-1, tactic="local ace", hc=-2)
    fight = start_fight(create_car(1, 0), ace, has_curves=True)
    play_actions(fight, NextPhase())
    assert fight.combatants[2].state.speed == 60


@pytest.mark.parametrize(("speed", "expected"), [(90, None), (35, Getaway(is_yield=True))])
def test_getaway_waits_while_a_pursuer_is_faster(speed, expected):
    assert propose_ending(start_chase(34, create_car(1, 0, 35), speed=speed)) == expected


@pytest.mark.parametrize(
    ("gap", "speed", "expected"),
    [
        (20, 60, "Accelerate to 70 mph to close in;"),
        (0.5, 80, "mph to stay in close range;"),
        (4, 100, "mph to avoid overshooting;"),
    ],
)
def test_reason_of_pursuer_depends_on_range(gap, speed, expected):
    assert expected in describe_proposals(start_chase(gap, tactic="bandits", speed=speed))[2]


@pytest.mark.parametrize(
    ("crash", "fishtail", "expected"),
    [
        (CrashResult.SEVERE_SKID, 0, 'Skid 1" on its old heading (severe skid).'),
        (
            CrashResult.MINOR_SKID,
            -1,
            (
                'Swing its tail 0.25" to the left; skid 0.5" on its old heading (minor skid); '
                'move 0.5" straight ahead.'
            ),
        ),
        (CrashResult.SPINOUT, 0, 'Move 1" on its old heading, and spin 90°.'),
        (CrashResult.ROLL, 0, 'Move 1" sideways, rolling.'),
    ],
)
def test_instruction_includes_pending_crash(crash, fishtail, expected):
    fight = start_chase(20, parts=(), speed=50, top_speed=50)
    state = fight.combatants[2].state
    state.crash, state.fishtail = crash, fishtail
    assert describe_proposals(fight) == {2: expected}
