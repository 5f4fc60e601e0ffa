"""The interface through which a game's rules request answers and emit their effects."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import Any, TypedDict, Unpack

from msgspec import Struct

from rallymarshal.core.answer_types import CONFIRMATION, AnswerType
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ledger import Account, Posting

CLOSE = "close"


def get_action_key(index: int) -> str:
    """Return the key in RuleContext.invalid_inputs of the action at index."""
    return f"act/{index + 1}"


class Audience(Enum):
    REFEREE = "referee"
    SEALED = "sealed"
    """The players may know that the question is answered, but not the value."""
    PLAYERS = "players"


class Question(Struct, frozen=True):
    key: str
    """A stable path such as `hazard/12`, which never contains a list index."""
    answer_type: AnswerType[Any]
    prompt: str
    step: str
    value: Any = None
    """The answer, or None if it is unanswered."""
    entrant: int | None = None
    default: Any = None
    """The value that Enter submits on empty input, and that an optional question assumes."""
    optional: bool = False
    audience: Audience = Audience.REFEREE
    rolls_with_step: bool = False
    """If true, rolling this question also rolls the other questions of its step."""
    is_asked_in_autoplay: bool = False
    """If true, automatic play answers this question although it is optional."""
    is_direct: bool = False
    """If true, correcting this answer also recomputes the stage's irreversible postings."""
    reveals_secret: bool = False
    """If true, showing the prompt of this roll would reveal a secret."""

    @property
    def is_open(self) -> bool:
        return self.value is None and not self.optional


class QuestionOptions(TypedDict, total=False):
    entrant: int | None
    audience: Audience
    rolls_with_step: bool
    is_asked_in_autoplay: bool
    is_direct: bool
    reveals_secret: bool


class LogMessage(Struct, frozen=True):
    text: str
    public: bool = False
    headline: bool = False
    """If true, recaps include the message."""


class AnswerRequiredError(Exception):
    """Raised by RuleContext.require_answer when the question is unanswered."""


class RuleContext:
    """One evaluation of a stage's rules: its questions, postings and messages.

    The public view is an evaluation of the published answers only, so a missing secret answer
    must never suppress a public result.
    """

    def __init__(
        self,
        answers: Mapping[str, object],
        actions: Sequence[Any] = (),
        *,
        notes: Mapping[str, str] | None = None,
    ) -> None:
        self._answers = answers
        self.actions = actions
        self.notes = notes or {}
        """The referee's override reasons, by answer key."""
        self.step = ""
        """The step that is assigned to subsequent questions."""
        self.questions: dict[str, Question] = {}
        self.postings: list[Posting] = []
        self.messages: list[LogMessage] = []
        self.notices: list[str] = []
        """Private warnings and reminders for the referee."""
        self.conflicts: list[str] = []
        """A message for each frozen value that differs from the value derived now."""
        self.invalid_inputs: dict[str, str] = {}
        """The error message of each stored answer or action that is no longer valid, by key."""
        self.new_frozen_values: dict[str, object] = {}
        self.probed_keys: set[str] = set()
        """The keys that were passed to has_answer."""
        self.probed_prefixes: dict[str, bool] = {}
        """The result of each call of has_answer_with_prefix."""
        self._is_self_closed = False
        self.locked = bool(answers or actions)
        """If true, roster changes no longer update the stage's input."""

    def get_raw_answers(self, keys: Iterable[str]) -> list[object]:
        """Return the unvalidated answer for each of keys, or None where there is none."""
        return list(map(self._answers.get, keys))

    def has_answer(self, key: str) -> bool:
        self.probed_keys.add(key)
        return key in self._answers

    def has_answer_with_prefix(self, prefix: str) -> bool:
        self.probed_prefixes[prefix] = has_answer = self.has_raw_answer_with_prefix(prefix)
        return has_answer

    def has_raw_answer_with_prefix(self, prefix: str) -> bool:
        """Like has_answer_with_prefix, but not recorded in probed_prefixes."""
        index = bisect_left(self._sorted_keys, prefix)
        return index < len(self._sorted_keys) and self._sorted_keys[index].startswith(prefix)

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._answers)

    def request_answer[T](
        self,
        key: str,
        answer_type: AnswerType[T],
        prompt: str,
        *,
        default: T | None = None,
        optional: bool = False,
        **options: Unpack[QuestionOptions],
    ) -> T | None:
        """Register a question, and return its validated answer, or None if missing or invalid."""
        value = None
        if key in self._answers:
            try:
                value = answer_type.validate_value(self._answers[key])
            except ValidationError as error:
                self.invalid_inputs[key] = f"{prompt}: {error}"
        self.questions[key] = Question(
            key,
            answer_type,
            prompt,
            self.step,
            value,
            default=default,
            optional=optional,
            **options,
        )
        return value

    def require_answer[T](
        self,
        key: str,
        answer_type: AnswerType[T],
        prompt: str,
        *,
        default: T | None = None,
        **options: Unpack[QuestionOptions],
    ) -> T:
        """Like request_answer, but raise AnswerRequiredError instead of returning None."""
        value = self.request_answer(key, answer_type, prompt, default=default, **options)
        if value is None:
            raise AnswerRequiredError(key)
        return value

    def get_overridable_value[T](
        self,
        key: str,
        answer_type: AnswerType[T],
        prompt: str,
        default: T,
        **options: Unpack[QuestionOptions],
    ) -> T:
        """Register an optional question, and return its answer, or default if it has none."""
        value = self.request_answer(
            key, answer_type, prompt, default=default, optional=True, **options
        )
        return default if value is None else value

    def freeze_value[T](
        self,
        key: str,
        answer_type: AnswerType[T],
        prompt: str,
        derived_value: T,
        *,
        has_occurred: bool,
        **options: Unpack[QuestionOptions],
    ) -> T:
        """Return the answer for key, or else derived_value, which is stored if has_occurred."""
        if has_occurred and key not in self._answers:
            self.new_frozen_values[key] = derived_value
        return self.get_overridable_value(key, answer_type, prompt, derived_value, **options)

    def request_confirmation(self, key: str, prompt: str) -> bool:
        """Return whether the referee has confirmed key. prompt names the effect of Enter."""
        return bool(
            self.request_answer(key, CONFIRMATION, prompt, default=True, audience=Audience.PLAYERS)
        )

    def request_close(self, prompt: str) -> bool:
        """Return whether closing is confirmed. It is requested once no other question is open."""
        self.step = CLOSE
        return (self.has_answer(CLOSE) or not self.open_questions) and self.request_confirmation(
            CLOSE, prompt
        )

    def close_stage(self) -> None:
        """Close the stage without a confirmation."""
        self._is_self_closed = True

    def add_posting(
        self,
        account: Account,
        amount: int,
        reason: Explanation,
        *,
        public: bool = False,
        is_irreversible: bool = False,
    ) -> None:
        if amount:
            self.postings.append(Posting(account, amount, reason, public, is_irreversible))

    def add_message(self, text: str, *, public: bool = False, headline: bool = False) -> None:
        self.messages.append(LogMessage(text, public, headline))

    @property
    def open_questions(self) -> list[Question]:
        return [q for q in self.questions.values() if q.value is None and not q.optional]

    @property
    def closed(self) -> bool:
        return (self._is_self_closed or CLOSE in self.questions) and not self.open_questions
