"""Plays whole fights automatically, with seeded dice and no storage."""

from collections.abc import Callable

from rallymarshal.car_wars.combat.actions import FinishTurn
from rallymarshal.car_wars.combat.engine import apply_action, begin_turn, create_fight
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.setup import FightSetup
from rallymarshal.car_wars.combat.state import FightState
from rallymarshal.car_wars.combat.tables import DEFAULT_TACTIC, CombatRules
from rallymarshal.car_wars.combat.tactics.proposals import propose_ending
from rallymarshal.car_wars.roller import RandomRoller
from rallymarshal.core.dice import RandomSource


def play_fight(
    rules: CombatRules,
    setup: FightSetup,
    rng: RandomSource,
    checkpoint: FightState | None = None,
    on_turn_end: Callable[[Fight], object] | None = None,
) -> Fight:
    """Return the finished fight. A combatant with no tactic plays DEFAULT_TACTIC."""
    fight = create_fight(rules, setup, checkpoint, RandomRoller(rng))
    for state in fight.state.combatants.values():
        state.tactic = state.tactic or DEFAULT_TACTIC
    while not fight.state.outcome:
        begin_turn(fight)
        apply_action(fight, propose_ending(fight) or FinishTurn())
        if on_turn_end:
            on_turn_end(fight)
    return fight


def count_turns(fight: Fight) -> int:
    """Return the turns that a fight from play_fight took, without the one that only ends it."""
    return fight.turn - 1
