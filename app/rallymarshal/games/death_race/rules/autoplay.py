"""Generates the tabletop actions of a simulated race."""

from rallymarshal.core.dice import Dice, RandomSource
from rallymarshal.games.death_race.rules import answer_keys
from rallymarshal.games.death_race.rules.result import KillMethod, RaceResult, RacerState
from rallymarshal.games.death_race.rules.setup import (
    AnyRaceAction,
    Hit,
    LoseControl,
    RegainControl,
    SetState,
)
from rallymarshal.games.death_race.rules.tables import AutoplayProbabilities, PieceType

_D100 = Dice(1, 100)


def generate_incidents(
    probabilities: AutoplayProbabilities, result: RaceResult, rng: RandomSource
) -> tuple[AnyRaceAction, ...]:
    """Return random actions for one section.

    Each piece takes part in at most one incident, so the actions can't conflict.
    """
    actions: list[AnyRaceAction] = []
    available_targets = [
        p for p in result.pieces.values() if p.racer is None and p.living_people and not p.gone
    ]
    for racer in sorted(result.running, key=lambda _: rng.random()):
        car, roll = answer_keys.build_racer_key(racer), _D100.roll_total(rng)
        if (roll := roll - probabilities.crashes) <= 0:
            state = RacerState.DESTROYED if rng.random() < 0.5 else RacerState.IMMOBILIZED
            actions.append(SetState(racer, state))
        elif available_targets:
            target = available_targets.pop(int(rng.random() * len(available_targets)))
            if (roll := roll - probabilities.rams) <= 0:
                actions.append(Hit(target.id, KillMethod.RAMMED, car))
            elif (roll := roll - probabilities.shoots) <= 0:
                actions.append(Hit(target.id, KillMethod.SHOT))
            elif (
                roll <= probabilities.sends_out_of_control
                and target.kind is not PieceType.PEDESTRIAN
            ):
                crash = Hit(target.id, KillMethod.INDIRECT, target.id)
                actions += [LoseControl(target.id, racer), crash, RegainControl(target.id)]
    return tuple(actions)
