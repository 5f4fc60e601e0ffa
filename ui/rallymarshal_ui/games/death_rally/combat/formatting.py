"""Puts the figures of a fight into words."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

from rallymarshal.car_wars.combat.aiming import FirePlan
from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.formulas.driving import Certainty
from rallymarshal.car_wars.combat.geometry import format_range
from rallymarshal.car_wars.combat.queries import Risk, compute_road_difficulty, compute_visibility
from rallymarshal.core.text import format_count, format_signed
from rallymarshal.games.death_rally.rules.fight_game import FightTerms
from rallymarshal_ui.games.death_rally.combat.inline_form import format_label


def format_chance(chance: Fraction) -> str:
    return f"{float(chance):.0%}"


def format_control_roll(risk: Risk) -> str:
    """Return `safe`, `crash` or, for example, `4+ (50%)`."""
    if isinstance(risk.target, Certainty):
        return "safe" if risk.target is Certainty.SAFE else "crash"
    return f"{risk.target}+ ({format_chance(risk.chance)})"


def format_risk(risk: Risk) -> str:
    return f"D{risk.difficulty} · {format_control_roll(risk)}"


def get_risk_tone(risk: Risk) -> str:
    return "good" if risk.chance == 1 else "warn" if risk.chance > Fraction(1, 2) else "bad"


def format_fire_plan(plan: FirePlan) -> str:
    """Return, for example, `2 × MG at Hellhound's back, 7.5": needs 9 (28%)`."""
    shot = plan.shots[0]
    target, weapon_count = shot.line.target, len({each.weapon.id for each in plan.shots})
    aim = target.name if target else "the scenery"
    if target and not target.is_pedestrian:
        aim += f"'s {shot.part.replace('_', ' ') if shot.part else shot.line.face}"
    roll = (
        "can't miss" if shot.is_certain else f"needs {shot.needed} ({format_chance(shot.chance)})"
    )
    weapons = f"{weapon_count} × " * (weapon_count > 1) + shot.weapon.name
    return f"{weapons} at {aim}, {format_range(shot.line.distance)}: {roll}"


def format_conditions(fight: Fight, terms: FightTerms) -> str:
    """Return, for example, `Bad road, 3 lanes, light rain: D+2, visibility −2`."""
    conditions, visibility = fight.conditions, compute_visibility(fight)
    is_unchanged = conditions == terms.setup.conditions
    weather = terms.weather_name.lower() * is_unchanged
    names = [
        "arena" * conditions.is_arena,
        terms.road_name.lower() * is_unchanged,
        "off-road" if conditions.is_off_road else format_count(conditions.lanes, "lane"),
        *(name.replace("_", " ") for name in conditions.features),
        "debris" * conditions.has_debris,
        weather * bool(conditions.weather_difficulty or conditions.visibility),
    ]
    text = f"{', '.join(dict.fromkeys(filter(None, names)))}: D{compute_road_difficulty(fight):+}"
    return format_label(text) + f", visibility {format_signed(visibility)}" * bool(visibility)


def format_items(names: Iterable[str]) -> str:
    """Join names, with a count for those that repeat."""
    return ", ".join(f"{count} × " * (count > 1) + name for name, count in Counter(names).items())


def list_combatant_options(combatants: Iterable[Combatant]) -> list[tuple[str, int]]:
    """Each label starts with the combatant's number, so typing that number selects it."""
    return [(f"{combatant.id} {combatant.name}", combatant.id) for combatant in combatants]
