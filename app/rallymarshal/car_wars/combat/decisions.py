"""How the engine asks what only the table knows. Every question carries a proposal."""

from enum import StrEnum
from typing import NamedTuple, Protocol

from rallymarshal.core.answer_types import ChoiceAnswer, Option
from rallymarshal.core.rule_context import RuleContext


class Topic(StrEnum):
    OVERLAP = "overlap"
    COUNTER = "counter"
    BLAST = "blast"
    LINE_OF_FIRE = "line of fire"


class Choice(StrEnum):
    DRIFT = "drift past"
    BRAKE = "brake"
    RAM = "ram"
    NO_CONTACT = "no contact"
    CROSSED = "crossed"
    ADJACENT = "next square"
    MISSED = "missed"
    YES = "yes"
    NO = "no"


class Decision(NamedTuple):
    key: str
    topic: Topic
    combatant: int
    """Who chooses, or is affected."""
    prompt: str
    choices: tuple[Choice, ...]
    proposal: Choice
    is_optional: bool = False
    """If true, play goes on with the proposal, and the referee may correct it afterwards."""


class Decider(Protocol):
    def request_decision(self, decision: Decision) -> Choice:
        """Return one of decision.choices. The same key must give the same answer."""


class ProposalDecider:
    def request_decision(self, decision: Decision) -> Choice:
        return decision.proposal


class ContextDecider:
    """Requests each decision as a question. Raises AnswerRequiredError while one has no answer."""

    def __init__(self, context: RuleContext) -> None:
        self._context = context

    def request_decision(self, decision: Decision) -> Choice:
        options = (Option(c.value, c.capitalize(), c.value[0]) for c in decision.choices)
        question = decision.key, ChoiceAnswer(tuple(options)), decision.prompt
        if decision.is_optional:
            return Choice(self._context.get_overridable_value(*question, decision.proposal.value))
        return Choice(self._context.require_answer(*question, default=decision.proposal.value))
