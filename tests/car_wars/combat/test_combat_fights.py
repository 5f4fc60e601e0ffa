"""Whole fights: random legal actions, and one transcript."""

from pathlib import Path
from random import Random

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from rallymarshal.car_wars.combat import actions as a
from rallymarshal.car_wars.combat import queries
from rallymarshal.car_wars.combat.engine import apply_action, begin_turn, create_fight, replay_turn
from rallymarshal.car_wars.combat.enums import (
    CollisionType,
    CounterKind,
    HazardType,
    ManeuverType,
    Posture,
    TargetPart,
)
from rallymarshal.car_wars.combat.lineup import find_escaping
from rallymarshal.car_wars.combat.public_view import redact_fight
from rallymarshal.car_wars.combat.reminders import list_reminders
from rallymarshal.car_wars.combat.setup import Conditions, FightSetup
from rallymarshal.car_wars.combat.state import FightState
from rallymarshal.car_wars.combat.summary import summarize_fight
from rallymarshal.car_wars.combat.turn import propose_outcome
from rallymarshal.car_wars.vehicles import Location, VehicleKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_context import Audience
from support.combat import (
    FLAME,
    FLAMING_OIL,
    LASER,
    LINKED_GUNS,
    MINES,
    OIL,
    ROCKET,
    RULES,
    SMOKE,
    SPIKES,
    KeyedRoller,
    create_car,
    create_walker,
    create_weapon,
)

SHORT_RULES = replace(RULES, road=replace(RULES.road, max_turns=8))


def create_random_setup(rng):
    def create_vehicle(number):
        weapons = [
            create_weapon(
                f"W{i}",
                stats,
                rng.choice([Location.FRONT, Location.BACK, Location.LEFT, Location.TURRET]),
                3,
            )
            for i, stats in enumerate(
                rng.sample([FLAME, FLAMING_OIL, LASER, MINES, OIL, ROCKET, SMOKE, SPIKES], 3)
            )
        ]
        return create_car(
            number,
            4 * number,
            5 * rng.randrange(22),
            (*LINKED_GUNS, *weapons),
            rng.randrange(15),
            rng.choice(list(VehicleKind)),
            rng.random() < 0.5,
            direction=rng.choice([1, 1, 1, -1]),
        )

    walker = create_walker(
        4,
        14,
        hand_weapons=tuple(RULES.hand_weapons),
        reloads=("law",),
        grenades=tuple(RULES.grenades),
    )
    conditions = Conditions(
        tuple(rng.sample(["night", "rain", "gravel"], rng.randrange(2))),
        is_off_road=rng.random() < 0.2,
        has_debris=rng.random() < 0.3,
        is_arena=rng.random() < 0.1,
    )
    return FightSetup((*map(create_vehicle, (1, 2, 3)), walker), conditions)


def choose_action(fight, rng):
    actor, other = (rng.choice(list(fight.combatants.values())) for _ in range(2))
    number, people = actor.id, list(fight.people)
    person, weapon = (
        rng.choice([*actor.state.crew] or people),
        rng.choice(queries.list_weapon_ids(actor) or ["fist"]),
    )
    counter = rng.choice([c.id for c in fight.state.counters] or [""])
    common = [
        a.NextPhase(),
        a.ChangeSpeed(
            number, max(actor.state.speed + rng.randrange(-45, 15), 0), rng.random() < 0.2
        ),
        a.Maneuver(
            number,
            rng.choice(list(ManeuverType)),
            rng.randrange(1, 91),
            skid_squares=rng.choice([0, 0, 2, 4]),
        ),
        a.Fire(number, weapon, other.id, part=rng.choice([None, None, None, None, *TargetPart])),
        a.Fire(number, weapon, other.id),
        a.Drop(number, weapon),
        a.RegainControl(number),
        a.ThrowGrenade(
            number, rng.choice(list(RULES.grenades)), other.id, fuse_turns=rng.choice([None, 1, 2])
        ),
    ]
    rare = [
        a.Fire(number, weapon, distance=3),
        a.Hazard(number, rng.choice(list(HazardType)), rng.choice([None, 4])),
        a.Collide(number, rng.choice(list(CollisionType)), rng.choice([None, other.id]), 20),
        a.SetAutomatic(number, weapon),
        a.Operate(number, counter),
        a.Reload(number, "law"),
        a.SetPosture(number, rng.choice(list(Posture))),
        a.Dismount(number, person),
        a.Board(number, other.id),
        a.StandIn(number, person, rng.random() < 0.5),
        a.GiveFirstAid(number, person, rng.choice(people)),
        a.Surrender(number, other.id),
        a.Leave(number),
        a.Join(create_walker(max(fight.combatants) + 1, actor.state.position + 3)),
        a.MoveMarker(number, other.state.position + 2),
        a.CrossCounter(number, counter),
        a.RemoveCounter(counter),
        a.PlaceCounter(rng.choice(list(CounterKind)), actor.state.position + 2),
        a.ApplyDamage(number, 9, rng.choice(list(Location))),
        a.ApplyDamage(number, 3, item=person),
        a.SetValue(
            number, rng.choice(list(a.Field)), rng.randrange(3), rng.choice([person, weapon])
        ),
        a.Getaway(rng.random() < 0.3),
        a.FinishTurn(),
    ]
    return replace(
        rng.choice(rare if rng.random() < 0.2 else common), override="test" * (rng.random() < 0.1)
    )


def play_random_fight(seed):
    rng, roller, checkpoint = Random(seed), KeyedRoller(seed), None
    setup = create_random_setup(rng)
    fight = create_fight(SHORT_RULES, setup, None, roller)
    while not fight.state.outcome:
        roller.turn, actions = fight.state.turn, []
        begin_turn(fight)
        while fight.is_turn_open:
            action = a.EndFight() if propose_outcome(fight) else choose_action(fight, rng)
            try:
                apply_action(fight, action)
                actions.append(action)
            except ValidationError:
                pass  # The replay below omits it, and so shows that it changed nothing.
        stored_actions = msgspec.json.decode(msgspec.json.encode(actions), type=list[a.Action])
        result = replay_turn(SHORT_RULES, setup, checkpoint, stored_actions, roller)
        assert (result.is_complete, result.state, result.events) == (
            True,
            fight.state,
            fight.events,
        )
        assert redact_fight(result.fight) == redact_fight(fight)
        checkpoint = msgspec.json.decode(msgspec.json.encode(fight.state), type=FightState)
        for combatant in fight.combatants.values():
            state = combatant.state
            assert (
                min(
                    state.speed,
                    state.handling + 6,
                    *state.losses.values(),
                    *state.shots_fired.values(),
                )
                >= 0
            )
            assert all(
                state.losses.get(name, 0) <= dp for name, dp in combatant.layout.max_dp.items()
            )
            assert all(
                count <= combatant.weapons[name].shots for name, count in state.shots_fired.items()
            )
            assert all(list_reminders(fight, combatant.id))
    return fight


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 10**9))
def test_random_fight_ends_and_replays_to_the_same_state(seed):
    fight = play_random_fight(seed)
    summary = summarize_fight(fight)
    assert summary.turn_count <= 9
    assert len(summary.people) == len(fight.people)


def play_duel(roller, armor=12):
    """Yield the fight after each turn. Ajax chases Bolt, and both fire as proposed in phase 3."""
    rear_guns = (
        create_weapon("Rocket launcher", ROCKET, Location.BACK),
        create_weapon("Spikedropper", SPIKES, Location.BACK),
    )
    setup = FightSetup(
        (
            create_car(1, -12, 80, armor=armor, has_gunner=True),
            create_car(2, 0, 70, rear_guns, armor),
        )
    )
    fight = create_fight(RULES, setup, None, roller)
    while not fight.state.outcome:
        roller.turn = fight.state.turn
        begin_turn(fight)
        if propose_outcome(fight) or find_escaping(fight):
            apply_action(
                fight, a.EndFight() if propose_outcome(fight) else a.Getaway(is_yield=True)
            )
        elif fight.turn == 2:
            apply_action(fight, a.Drop(2, "Spikedropper"))
        while fight.is_turn_open:
            for number in (1, 2) if fight.state.phase == 3 else ():
                if proposal := queries.propose_fire(fight, number):
                    apply_action(fight, proposal[0])
            apply_action(fight, a.NextPhase())
        yield fight


def format_transcript():
    lines = []
    for fight in play_duel(KeyedRoller("duel")):
        lines.append(f"Turn {fight.turn}")
        lines += [
            f"  {e.phase} {'  (private) ' * (e.audience is Audience.REFEREE)}{e.text}"
            for e in fight.events
        ]
    return "\n".join(lines) + "\n"


def test_transcript_of_a_duel():
    assert format_transcript() == Path(__file__).with_name("duel.txt").read_text(encoding="utf-8")
