"""Puts a number's reason into words."""

from rallymarshal.core.explanations import Basis, Explanation
from rallymarshal.core.rule_tables import find_rule_metadata

BASIS_LABELS = {
    Basis.RULE: "the game's own rule",
    Basis.RULING: "a ruling",
    Basis.DEFAULT: "Rally Marshal's default",
    Basis.HOUSE_RULE: "a house rule",
    Basis.REFEREE: "the referee's call",
}


def format_explanation(explanation: Explanation | str) -> str:
    if isinstance(explanation, str):
        return explanation
    parts = [f"{explanation.text}\n{explanation.format_breakdown()}".strip()]
    if metadata := find_rule_metadata(explanation.rule):
        default_prefix = (
            "As shipped: " if explanation.basis in (Basis.HOUSE_RULE, Basis.REFEREE) else ""
        )
        parts.append(
            f"{metadata.title}, {BASIS_LABELS[explanation.basis]}. {default_prefix}{metadata.text}"
        )
    elif explanation.basis is Basis.REFEREE:
        parts.append(f"{BASIS_LABELS[explanation.basis].capitalize()}.")
    return "\n\n".join(parts)
