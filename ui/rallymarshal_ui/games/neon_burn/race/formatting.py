"""Formats a Segment's state as text, for both the referee window and the projector."""

from rallymarshal.core.text import format_signed
from rallymarshal.games.neon_burn.rules.result import SegmentResult, Step
from rallymarshal.games.neon_burn.rules.setup import RaceType
from rallymarshal.games.neon_burn.rules.tables import SpecialRule

KIND_DESCRIPTIONS = {
    RaceType.REGULAR: "Racers fight over the slots, and can ram a rival on the same Position.",
    RaceType.RALLY: "Each vehicle runs alone. Bonuses that fit the Width become Position.",
    RaceType.COMBAT: "As a regular race, but a Bonus can also fire a weapon.",
    RaceType.STREET: "Traffic gets in the way, or changes the Difficulty, or both.",
    RaceType.DRAG: "The Difficulty is 0 or 1, and there are no slots to fight over.",
}


def describe_kind_and_lap(result: SegmentResult) -> list[str]:
    lap = [f"lap {result.lap} of {result.laps}"] if result.laps > 1 else []
    return [f"{result.kind.capitalize()} race", *lap]


def format_modifiers(rule: SpecialRule) -> str:
    """Return the non-zero modifiers of `rule`, as in `Difficulty +1, Width −1`."""
    modifiers = {"Difficulty": rule.difficulty, "Width": rule.width, "dice": rule.dice}
    return ", ".join(
        f"{name} {format_signed(modifier)}" for name, modifier in modifiers.items() if modifier
    )


def format_effect(rule: SpecialRule) -> str:
    """Return the text and modifiers of `rule`, as in `Crosswind (Difficulty +1)`."""
    changes = format_modifiers(rule)
    return f"{rule.text} ({changes})" if rule.text and changes else rule.text or changes


def describe_step(result: SegmentResult) -> str:
    """Return a caption for the current step of `result`."""
    if result.step is Step.ELIMINATE:
        return ("All placed", "Matching dice are removed")[result.elimination_steps]
    if result.step is Step.CLOSE:
        return (
            "The highest in each slot survives"
            if result.elimination_steps == 2
            else "Bonuses are spent"
        )
    return {
        Step.LINE_UP: "Roll-off for the order" if result.difficulty else "Roll for traffic",
        Step.ROLL: "Roll your pools",
        Step.PAY: "Pay for Failures",
        Step.PLACE: "Place Bonuses",
        Step.SPEND: "Spend Bonuses",
        Step.ROLL_OFF: "Roll-off for the finish",
    }[result.step]
