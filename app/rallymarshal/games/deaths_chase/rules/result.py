"""The result types of a round. Only the rules mutate them, during evaluation."""

from enum import StrEnum

import msgspec
from msgspec import Struct

from rallymarshal.core.explanations import Explanation
from rallymarshal.core.text import format_signed, join_names
from rallymarshal.games.deaths_chase.rules import answer_keys
from rallymarshal.games.deaths_chase.rules.cards import Card
from rallymarshal.games.deaths_chase.rules.tables import CardRow
from rallymarshal.games.deaths_chase.rules.traits import DieTotals, Outcome

# The sequence indexes at which a ruling can apply. After n turns the index is AFTER_ROLLS + n.
AT_START, BEFORE_OWN_ROLL, AFTER_ROLLS = range(3)


class Step(StrEnum):
    DEAL = "deal"
    PITS = "pits"
    PILOTING = "Piloting"
    CARDS = "cards"
    TURNS = "turns"
    CLOSE = "close"


class Declaration(StrEnum):
    POSITION = "position"
    COMBAT = "combat"
    ATTACK = "attack"
    """An attack without advantage."""
    HOLD = "hold"


class ActiveModifier(Struct, frozen=True):
    """A roll modifier from a `Ruling`."""

    piloting: int
    attack: int
    reason: str
    last_round: int | None
    """The stage number of the last round in which it applies, or None for the whole race."""

    def __str__(self) -> str:
        rolls = {"Piloting": self.piloting, "to attack": self.attack}
        descriptions = (
            f"{format_signed(amount)} {label}" for label, amount in rolls.items() if amount
        )
        return f"{join_names(descriptions)}, {self.reason}"


class RacerState(Struct, frozen=True):
    """The state of a racer that persists between rounds."""

    bennies: int
    wounds: int = 0
    notes: tuple[ActiveModifier, ...] = ()
    out: str = ""
    """Either "crashed" or "wrecked" once the racer is eliminated, and empty until then."""
    speed_halvings: int = 0
    lost_weapons: int = 0


class Check(Struct, frozen=True):
    """A Piloting or Shooting roll, with any rerolls."""

    dice: tuple[int, ...]
    modifiers: Explanation
    rolls: tuple[DieTotals, ...] = msgspec.field(default=(), name="throws")
    outcome: Outcome | None = None
    breakdown: Explanation | None = msgspec.field(default=None, name="working")
    is_final: bool = msgspec.field(default=False, name="settled")
    """False while a roll, a reroll or a Benny decision is unanswered."""
    benny_key: str = msgspec.field(default="", name="benny")
    """The key of the answer that spends a Benny on this check, if that is possible."""


class Turn(Struct):
    racer_ahead: int | None = msgspec.field(name="ahead")
    """The racer directly in front: the only one who can be passed or attacked."""
    rival: int | None
    """The racer whose card is compared to decide advantage."""
    advantage: bool
    attack: Explanation | None = None
    """The attack modifiers, or None if no attack is allowed."""
    no_attack_reason: str = msgspec.field(default="", name="no_attack")
    """The explanation shown when `attack` is None."""
    declaration: Declaration | None = msgspec.field(default=None, name="declared")
    checks: list[Check] = []
    """The trait rolls made in this turn. A complication's roll is first."""
    events: list[str] = []
    damage_rolls: list[Explanation] = []


class OrderSnapshot(Struct, frozen=True):
    """The Race Order after a round. Round 0 is the deal."""

    lap: int
    round: int
    order: tuple[int, ...]
    eliminated: tuple[int, ...] = msgspec.field(default=(), name="fallen")
    """The racers who were eliminated in this round."""


class RoundResult(Struct, kw_only=True):
    lap: int
    laps: int
    round: int
    rounds: int
    is_armed: bool = msgspec.field(name="armed")
    difficult_terrain: bool
    order: list[int]
    """The Race Order, or the entry order until the deal is complete."""
    states: dict[int, RacerState]
    crashed: list[int] = []
    """The eliminated racers, most recent first."""
    history: list[OrderSnapshot] = []
    step: Step = Step.DEAL
    deal: dict[int, Card] = {}
    checks: dict[int, Check] = {}
    draws: dict[int, int] = {}
    """The number of cards that each racer's roll earned."""
    hands: dict[int, tuple[Card, ...]] = {}
    kept_cards: dict[int, Card] = msgspec.field(default={}, name="kept")
    card_rows: dict[int, CardRow] = msgspec.field(default={}, name="meanings")
    """The row of the `cards` table for each racer's kept card."""
    turns: dict[int, Turn] = {}
    """The turns in the order taken, including the current one."""
    turn_queue: list[int] = msgspec.field(default=[], name="to_act")
    """The racers who have yet to act, in turn order."""
    active_racer: int | None = msgspec.field(default=None, name="acting")
    sequence_index: int = msgspec.field(default=AT_START, name="moment")
    closed: bool = False
    incidents: dict[int, tuple[str, ...]] = {}
    """Short descriptions of what each racer did or suffered in this round, oldest first."""

    @property
    def is_dealt(self) -> bool:
        return bool(self.history)

    @property
    def is_last(self) -> bool:
        return not self.order or (self.lap >= self.laps and self.round >= self.rounds)

    @property
    def title(self) -> str:
        return f"Lap {self.lap} of {self.laps} · Round {self.round} of {self.rounds}"

    @property
    def next_lap_and_round(self) -> tuple[int, int]:
        """The lap and round numbers of the next stage."""
        return (self.lap + 1, 1) if self.round >= self.rounds else (self.lap, self.round + 1)

    def get_keep_key(self, racer: int) -> str:
        return answer_keys.build_keep_key(racer, self.hands.get(racer, ()))

    def find_racer_ahead(self, racer: int) -> int | None:
        index = self.order.index(racer)
        return self.order[index - 1] if index else None

    def count_places_gained(self, racer: int) -> int:
        """Return the places that `racer` has gained in this round. Negative means lost."""
        earlier_orders = [
            snapshot
            for snapshot in self.history
            if (snapshot.lap, snapshot.round) < (self.lap, self.round)
        ]
        if not earlier_orders or racer not in self.order:
            return 0
        return earlier_orders[-1].order.index(racer) - self.order.index(racer)

    def get_ruling_sequence_index(self, racer: int) -> int:
        """Return the sequence index at which a new ruling on `racer` applies."""
        check = self.checks.get(racer)
        is_unrolled = check is not None and not check.rolls
        return min(self.sequence_index, BEFORE_OWN_ROLL) if is_unrolled else self.sequence_index
