"""Rolls a fight's awaited dice in one evaluation of each turn, however many there are."""

from collections.abc import Callable
from typing import Unpack, override

from rallymarshal.campaign.stages.answers import AnswerInput, roll_answer, store_answers
from rallymarshal.campaign.stages.persistence import persist_stage_outcome
from rallymarshal.campaign.stages.state import StageState, load_stage_input
from rallymarshal.core.answer_types import AnswerType
from rallymarshal.core.ids import EventId
from rallymarshal.core.rule_context import (
    AnswerRequiredError,
    Question,
    QuestionOptions,
    RuleContext,
)
from rallymarshal.games.death_rally.commands.tracked_fights.queries import get_live_fight
from rallymarshal.games.death_rally.rules.fight_game import CAR_WARS_FIGHT
from rallymarshal.storage.database import Database

type QuestionFilter = Callable[[Question], bool]


class _AnsweringContext(RuleContext):
    """Answers each required question that is_answered selects, with the dice or its default."""

    def __init__(self, db: Database, turn_state: StageState, is_answered: QuestionFilter) -> None:
        stored_values = {key: answer.value for key, answer in turn_state.answers.items()}
        super().__init__(stored_values, turn_state.context.actions)
        self._db, self._stage, self._is_answered = db, turn_state.stage, is_answered
        self.new_answers: dict[str, AnswerInput] = {}

    @override
    def require_answer[T](
        self,
        key: str,
        answer_type: AnswerType[T],
        prompt: str,
        *,
        default: T | None = None,
        **options: Unpack[QuestionOptions],
    ) -> T:
        try:
            return super().require_answer(key, answer_type, prompt, default=default, **options)
        except AnswerRequiredError:
            if not self._is_answered(question := self.questions[key]):
                raise
        answer = self.new_answers[key] = (
            roll_answer(self._db, self._stage, question)
            if answer_type.rollable
            else AnswerInput(question, default)
        )
        return answer_type.validate_value(answer.value)


def answer_fight_questions(db: Database, event_id: EventId, is_answered: QuestionFilter) -> None:
    """Answer until an action, or a question that is_answered rejects, is awaited."""
    while (live := get_live_fight(db, event_id)).question and is_answered(live.question):
        stage = live.turn_state.stage
        context = _AnsweringContext(db, live.turn_state, is_answered)
        CAR_WARS_FIGHT.evaluate_stage(load_stage_input(db, stage), context)
        store_answers(db, stage.id, list(context.new_answers.values()))
        persist_stage_outcome(db, stage.id)


def roll_automatic_dice(db: Database, event_id: EventId) -> None:
    """Roll the awaited dice of automatic combatants, up to the first roll of anyone else."""
    combatants = get_live_fight(db, event_id).fight.combatants.values()
    if owners := {str(c.id) for c in combatants if c.state.tactic}:
        if len(owners) == len(combatants):
            owners.add("road")
        # A key is `phase/owner/purpose`.
        answer_fight_questions(db, event_id, lambda question: question.key.split("/")[1] in owners)
