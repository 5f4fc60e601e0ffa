"""Automatic play of a stage or an event in any game."""

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.rules import seeds
from rallymarshal.campaign.stages.commands import (
    ROLL,
    AnswerChooser,
    answer_open_questions,
    close_stage,
    open_stage,
)
from rallymarshal.campaign.stages.state import get_event_game, load_stage_input
from rallymarshal.core.dice import choose_random
from rallymarshal.core.ids import EventId
from rallymarshal.core.rule_context import Question
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, EventState, Stage


def create_default_chooser(db: Database, stage: Stage) -> AnswerChooser:
    """Return a chooser of the game's answer, else a roll, the default, or a random option."""
    game, stage_input = get_event_game(db, stage.event_id), load_stage_input(db, stage)

    def choose_answer(result: object, question: Question) -> object | None:
        rng = seeds.create_stage_rng(db, stage, question.key, "unattended")
        if (value := game.choose_auto_answer(stage_input, result, question, rng)) is not None:
            return value
        if question.answer_type.rollable:
            return ROLL
        options = question.answer_type.get_options()
        if question.default is not None or not options:
            return question.default  # type: ignore[no-any-return]
        return choose_random(options, rng).value  # type: ignore[no-any-return]

    return choose_answer


def play_stage(db: Database, *, event_id: EventId, plays_out_fights: bool = False) -> None:
    """Play the open stage to its close, opening the next one if none is open."""
    stage = db.find_last_row(Stage.Filter(event_id=event_id))
    if stage is None or stage.result is not None:
        event = db.get_row(Event, event_id)
        get_adapter(event.game).run_between_stages(db, event)
        stage = db.get_row(Stage, open_stage(db, event_id=event_id))
    adapter = get_adapter(db.get_row(Event, event_id).game)
    adapter.prepare_auto_play(db, stage)
    if plays_out_fights:
        adapter.play_out_fights(db, stage)
    answer_open_questions(db, stage_id=stage.id, choose=create_default_chooser(db, stage))
    if db.get_row(Stage, stage.id).result is None:
        close_stage(db, stage_id=stage.id)


def play_event(db: Database, *, event_id: EventId, plays_out_fights: bool = False) -> None:
    while db.get_row(Event, event_id).state is EventState.OPEN:
        play_stage(db, event_id=event_id, plays_out_fights=plays_out_fights)
    event = db.get_row(Event, event_id)
    get_adapter(event.game).run_between_stages(db, event)
    lifecycle.settle_event(db, event_id=event_id)
