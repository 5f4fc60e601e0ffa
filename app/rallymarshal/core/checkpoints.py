"""Memoizes partial evaluations of a stage, so that an entry doesn't replay the whole stage."""

from collections import deque
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass

from rallymarshal.core.rule_context import RuleContext

_MAX_CHECKPOINTS = 8
_CONTEXT_OUTPUTS = (
    "step",
    "questions",
    "postings",
    "messages",
    "notices",
    "conflicts",
    "invalid_inputs",
    "new_frozen_values",
    "probed_keys",
    "probed_prefixes",
)


def copy_attributes(source: object, target: object, names: Iterable[str]) -> None:
    """Set each attribute in names on target to a shallow copy of that of source."""
    for name in names:
        setattr(target, name, copy(getattr(source, name)))


@dataclass(frozen=True)
class _Checkpoint[StateT]:
    state: StateT
    context: RuleContext
    keys: list[str]
    answers: list[object]
    """The raw answer for each of keys, which are all that the evaluation had read."""


class CheckpointCache[StateT]:
    """Recent checkpoints, in memory only. Restoring one never changes an evaluation's output."""

    def __init__(self) -> None:
        self._checkpoints = deque[_Checkpoint[StateT]](maxlen=_MAX_CHECKPOINTS)

    def save_state(self, state: StateT, context: RuleContext) -> None:
        """Store state, which the caller must not mutate, with the outputs of context."""
        outputs, keys = RuleContext({}), [*context.questions, *context.probed_keys]
        copy_attributes(context, outputs, _CONTEXT_OUTPUTS)
        self._checkpoints.appendleft(
            _Checkpoint(state, outputs, keys, context.get_raw_answers(keys))
        )

    def restore_state(
        self, context: RuleContext, has_same_inputs: Callable[[StateT], bool]
    ) -> StateT | None:
        """Return the newest state that is valid for context, and copy its outputs into context.

        has_same_inputs compares the stage input and the actions. The answers are compared here.
        """
        for checkpoint in tuple(self._checkpoints):
            if (
                has_same_inputs(checkpoint.state)
                and context.get_raw_answers(checkpoint.keys) == checkpoint.answers
                and all(
                    context.has_raw_answer_with_prefix(prefix) == has_answer
                    for prefix, has_answer in checkpoint.context.probed_prefixes.items()
                )
            ):
                copy_attributes(checkpoint.context, context, _CONTEXT_OUTPUTS)
                return checkpoint.state
        return None
