from typing import ClassVar

from msgspec import Struct

from rallymarshal.core.answer_types import RollAnswer
from rallymarshal.core.dice import Dice
from rallymarshal.core.game import Game
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.core.rule_context import Audience
from rallymarshal.core.rule_tables import Rulebook
from rallymarshal.core.standings import Standing, compute_positions


class Rules(Rulebook, frozen=True):
    game: ClassVar[str] = "snail-race"
    heats: int
    bonus: int


class Setup(Struct, frozen=True):
    """The game has no options."""


class NoAction(Struct, frozen=True, tag=True):
    """The game has no referee actions."""


class HeatResult(Struct, frozen=True):
    number: int
    is_last: bool
    distances: dict[int, int]


def get_distance_account(entrant_id):
    return Account("inches", OwnerType.ENTRANT, entrant_id)


class SnailRace(Game[Rules, Setup, HeatResult]):
    id, title, unit, total_name = "snail-race", "Snail Race", "heat", "Inches"
    rules_type, setup_type, result_type, action_type = Rules, Setup, HeatResult, NoAction

    def evaluate_stage(self, stage_input, context):
        rules, distances = stage_input.rules, {}
        context.step = "rolls"
        for entrant_id, entrant in stage_input.entrants.items():
            roll = context.request_answer(
                f"roll/{entrant_id}",
                RollAnswer(Dice(1, 6)),
                f"Roll for {entrant.name}",
                entrant=entrant_id,
                audience=Audience.PLAYERS,
            )
            if roll:
                distances[entrant_id] = roll + rules.bonus
                context.add_posting(
                    get_distance_account(entrant_id),
                    distances[entrant_id],
                    rules.build_explanation("bonus", f"Rolled {roll}"),
                    public=True,
                )
        context.request_close("Close the heat")
        return HeatResult(stage_input.number, stage_input.number == rules.heats, distances)

    def is_last_stage(self, result):
        return result.is_last

    def compute_standings(self, result, entrants, balances):
        totals = {key: balances.get(get_distance_account(key), 0) for key in entrants}
        positions = compute_positions({key: -total for key, total in totals.items()})
        return [Standing(key, position, totals[key]) for key, position in positions.items()]

    def describe_progress(self, result):
        return f"heat {result.number}"
