"""Builds the views of a tracked fight that the projector receives."""

from msgspec.structs import replace

from rallymarshal.campaign.stages.state import get_stage_state
from rallymarshal.car_wars.combat.enums import Outcome
from rallymarshal.car_wars.combat.events import Event, EventKind
from rallymarshal.car_wars.combat.public_view import redact_fight
from rallymarshal.car_wars.combat.queries import compute_visibility
from rallymarshal.core.ids import EventId
from rallymarshal.core.rule_context import Audience
from rallymarshal.games.death_rally.commands.tracked_fights import queries
from rallymarshal.games.death_rally.rules.fight_view import FightView
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Stage

_MAX_REPLAY_TURNS = 5
_HIGHLIGHT_WEIGHTS = {
    EventKind.SHOT: 0,
    EventKind.HIT: 1,
    EventKind.FIRE: 1,
    EventKind.EFFECT: 3,
    EventKind.COLLISION: 3,
    EventKind.CRASH: 3,
    EventKind.CASUALTY: 5,
    EventKind.KILL: 20,
}


def build_fight_view(live: queries.LiveFight) -> FightView:
    fight, question = live.fight, live.question
    is_won = fight.state.outcome is Outcome.ONE_SIDE_LEFT
    return FightView(
        live.turn_state.event.name,
        redact_fight(fight),
        {number: info.colour for number, info in live.cars.items()},
        compute_visibility(fight),
        question.prompt
        if question and question.audience is Audience.PLAYERS and question.answer_type.rollable
        else "",
        tuple(c.id for c in fight.combatants.values() if is_won and c.is_fighting),
    )


def list_replay_views(db: Database, event_id: EventId) -> list[FightView]:
    """Return the ends of the most eventful turns in order, and then the latest turn.

    Each but the last has only its shots, hits and their effects as events.
    """
    highlights: dict[int, tuple[Event, ...]] = {
        record.number: events
        for record in queries.list_turn_records(db, event_id, published=True)[:-1]
        if (events := tuple(event for event in record.events if event.kind in _HIGHLIGHT_WEIGHTS))
    }
    ranking = sorted(
        highlights,
        key=lambda turn: (sum(_HIGHLIGHT_WEIGHTS[e.kind] for e in highlights[turn]), turn),
    )
    live, views = queries.get_live_fight(db, event_id), []
    turn_ids = {turn.number: turn.id for turn in db.find_rows(Stage.Filter(event_id=event_id))}
    for turn in sorted(ranking[-_MAX_REPLAY_TURNS:]):
        turn_state = get_stage_state(db, turn_ids[turn])
        view = build_fight_view(queries.build_live_fight(db, live.terms, turn_state))
        views.append(replace(view, fight=replace(view.fight, events=highlights[turn])))
    return [*views, build_fight_view(live)]
