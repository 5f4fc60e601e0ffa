"""Modifiers that depend on private damage, and apply to a public roll."""

from rallymarshal.core.answer_types import IntegerAnswer
from rallymarshal.core.rule_context import Audience, RuleContext

_MODIFIER_TYPE = IntegerAnswer(-1000, 1000)


def publish_modifier(
    key: str, prompt: str, modifier: int, car: int, context: RuleContext, *, is_rolled: bool
) -> int:
    """Return `modifier` or its override, and store it as a public answer once `is_rolled`.

    The public view then computes the same total, without the cause of the modifier.
    """
    if not modifier and not context.has_answer(key):
        return 0
    audience = Audience.PLAYERS if is_rolled else Audience.REFEREE
    return context.freeze_value(
        key,
        _MODIFIER_TYPE,
        prompt,
        modifier,
        has_occurred=is_rolled,
        entrant=car,
        audience=audience,
    )
