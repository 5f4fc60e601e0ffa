"""The nested game of a tracked Car Wars fight. Each of its stages is one turn."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from rallymarshal.car_wars.combat import engine
from rallymarshal.car_wars.combat.actions import Action
from rallymarshal.car_wars.combat.events import Event, EventKind
from rallymarshal.car_wars.combat.setup import FightSetup
from rallymarshal.car_wars.combat.state import FightState
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.core.game import Game, StageInput
from rallymarshal.core.ids import StageId
from rallymarshal.core.ledger import Balances
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.core.standings import EntrantInfo, Standing

_LOGGED_KINDS = frozenset(
    {
        EventKind.CRASH,
        EventKind.COLLISION,
        EventKind.HIT,
        EventKind.CASUALTY,
        EventKind.KILL,
        EventKind.FIRE,
        EventKind.OVERRIDE,
        EventKind.END,
    }
)


class FightLink(Struct, frozen=True):
    """Identifies a fight of a rally stage."""

    stage_id: StageId
    fight_id: str


class FightTerms(Struct, frozen=True, omit_defaults=True):
    setup: FightSetup
    link: FightLink | None = None
    """None for a duel."""
    cars: dict[int, EntrantInfo] = {}
    """The rally's entrants, by combatant id."""
    encounters: dict[int, int] = {}
    """By an enemy's combatant id, the entrant id of the car whose encounter it belongs to."""
    road_name: str = ""
    weather_name: str = ""
    """Both are the stage's names for `setup.conditions`, and empty for a duel."""


class TurnRecord(Struct, omit_defaults=True, dict=True):
    number: int
    events: tuple[Event, ...] = ()
    checkpoint: FightState | None = None
    """None while the turn is open, and in the public result."""
    is_last: bool = False

    @cached_property
    def replay(self) -> engine.TurnResult | None:
        """Set by the evaluation that produced this record. It is never stored or published."""
        return None


class CarWarsFight(Game[CombatRules, FightTerms, TurnRecord]):
    id = "car-wars-fight"
    title = "Car Wars fight"
    unit = "turn"
    total_name = ""
    is_nested = True
    has_static_input = True
    has_redacted_results = True
    logs_inputs = False

    rules_type = CombatRules
    setup_type = FightTerms
    result_type = TurnRecord
    action_type = Action

    def evaluate_stage(
        self, stage_input: StageInput[CombatRules, FightTerms, TurnRecord], context: RuleContext
    ) -> TurnRecord:
        context.step, context.locked = self.unit, True
        checkpoint = stage_input.previous.checkpoint if stage_input.previous else None
        replay = engine.replay_turn_in_context(
            stage_input.rules, stage_input.setup.setup, checkpoint, context
        )
        record = TurnRecord(stage_input.number, tuple(replay.events))
        record.replay = replay
        if replay.is_complete:
            record.checkpoint, record.is_last = replay.state, replay.state.outcome is not None
            _add_turn_messages(record, context)
            context.close_stage()
        return record

    def is_last_stage(self, result: TurnRecord) -> bool:
        return result.is_last

    def compute_standings(
        self, result: TurnRecord | None, entrants: Mapping[int, EntrantInfo], balances: Balances
    ) -> Sequence[Standing]:
        return ()

    def describe_progress(self, result: TurnRecord) -> str:
        return f"turn {result.number}"

    def redact_result(self, result: TurnRecord) -> TurnRecord:
        events = tuple(event for event in result.events if event.audience is Audience.PLAYERS)
        return TurnRecord(result.number, events, is_last=result.is_last)


def _add_turn_messages(record: TurnRecord, context: RuleContext) -> None:
    """Log the turn's main events, in at most one message for each audience."""
    for audience in (Audience.PLAYERS, Audience.REFEREE):
        texts = [
            e.text for e in record.events if e.audience is audience and e.kind in _LOGGED_KINDS
        ]
        if texts:
            context.add_message(
                f"Turn {record.number}: {'. '.join(texts)}", public=audience is Audience.PLAYERS
            )


CAR_WARS_FIGHT = CarWarsFight()
