"""Queries of a tracked fight: its live state, its history, and its link to a rally stage."""

from dataclasses import dataclass

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages import state
from rallymarshal.car_wars.combat import engine
from rallymarshal.car_wars.combat.fight import TURN_END, Fight
from rallymarshal.car_wars.combat.public_view import PublicFight, redact_fight
from rallymarshal.car_wars.roller import ContextRoller
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.core.rule_context import Question, RuleContext
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.death_rally.rules import answer_keys, tracked_results
from rallymarshal.games.death_rally.rules.fight_game import CAR_WARS_FIGHT, FightTerms, TurnRecord
from rallymarshal.games.death_rally.rules.tracked_results import CarLosses
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.encoding import unpack_value
from rallymarshal.storage.rows import Event, EventState, Stage


@dataclass(frozen=True)
class LiveFight:
    terms: FightTerms
    turn_state: state.StageState
    """Of the latest turn. Its stage's id is the stage_id of the commands that answer questions."""
    fight: Fight
    """Shared with the cache, so never change it. `fight.events` are those of this turn."""
    cars: dict[int, EntrantInfo]
    """As `terms.cars`, and also the rally cars that have joined."""

    @property
    def question(self) -> Question | None:
        """The awaited roll or decision. If None, and not is_over, an action is awaited."""
        return self.turn_state.first_open_question

    @property
    def is_over(self) -> bool:
        return self.turn_state.closed


def get_fight_terms(db: Database, event_id: EventId) -> FightTerms:
    """Raise ValidationError unless event_id is a tracked fight."""
    event = db.find_last_row(Event.Filter(id=event_id, game=CAR_WARS_FIGHT.id))
    if event is None:
        raise ValidationError("That fight is no longer tracked.")
    return unpack_value(event.terms, FightTerms)


@cached_query
def get_live_fight(db: Database, event_id: EventId) -> LiveFight:
    terms, turn_state = get_fight_terms(db, event_id), state.get_latest_stage_state(db, event_id)
    assert turn_state is not None
    return build_live_fight(db, terms, turn_state)


def build_live_fight(db: Database, terms: FightTerms, turn_state: state.StageState) -> LiveFight:
    """Use it directly for a previewed turn_state, such as that of `preview_secret_rolls`."""
    record: TurnRecord = turn_state.result
    if record.replay:
        fight = record.replay.fight
        return LiveFight(terms, turn_state, fight, _get_cars(db, terms, fight))
    rules = state.load_stage_input(db, turn_state.stage).rules
    roller = ContextRoller(RuleContext({}))
    fight = engine.create_fight(rules, terms.setup, record.checkpoint, roller)
    fight.turn, fight.step, fight.events = record.number, TURN_END, list(record.events)
    return LiveFight(terms, turn_state, fight, _get_cars(db, terms, fight))


def _get_cars(db: Database, terms: FightTerms, fight: Fight) -> dict[int, EntrantInfo]:
    joined = {setup.id: setup.entrant_id for setup in fight.state.joined if setup.entrant_id}
    if not joined or terms.link is None:
        return terms.cars
    infos = entrants.get_entrant_infos(db, db.get_row(Stage, terms.link.stage_id).event_id)
    return terms.cars | {number: infos[car] for number, car in joined.items()}


@cached_query
def get_public_fight(db: Database, event_id: EventId) -> PublicFight:
    return redact_fight(get_live_fight(db, event_id).fight)


def list_turn_records(
    db: Database, event_id: EventId, *, published: bool = False, limit: int | None = None
) -> list[TurnRecord]:
    """Return the turns with their events, oldest first, including the open one.

    limit selects the latest turns, which keeps the cost constant in a long fight.
    """
    selection = Stage.Filter(event_id=event_id)
    turns = db.find_rows(selection) if limit is None else db.find_newest_rows(selection, limit)
    return [
        state.load_stored_result(db, turn, published=published)
        or state.evaluate_rules(db, turn, published=published)[0]
        for turn in sorted(turns, key=lambda turn: turn.number)
    ]


def get_tracked_losses(db: Database, stage_id: StageId, fight_id: str) -> dict[int, CarLosses]:
    answer = state.get_answers(db, stage_id).get(answer_keys.get_losses_key(fight_id))
    return tracked_results.LOSSES_TYPE.validate_value(answer.value) if answer else {}


def list_open_fights(db: Database) -> tuple[Event, ...]:
    """Return the unfinished fights and duels, oldest first."""
    return db.find_rows(Event.Filter(game=CAR_WARS_FIGHT.id, state=EventState.OPEN))
