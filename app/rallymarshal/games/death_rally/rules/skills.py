"""Car Wars skills and levels."""

from bisect import bisect_right

from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.games.death_rally.rules.tables import Rules

DRIVER, CYCLIST, GUNNER = "Driver", "Cyclist", "Gunner"
HANDGUNNER, MECHANIC, PARAMEDIC = "Handgunner", "Mechanic", "Paramedic"


def get_skill_level(rules: Rules, points: int, skill: str = "") -> int | None:
    """Return the level for `points`: 0 is base level, and None is untrained."""
    skill_level = bisect_right(rules.skills.levels, points) - 1
    if skill_level < 0:
        return None
    return min(skill_level, rules.skills.highest_mechanic) if skill == MECHANIC else skill_level


def get_next_level_points(rules: Rules, points: int, skill: str) -> int | None:
    """Return the next level's threshold. None at the maximum, and for Mechanic, which is fixed."""
    higher_thresholds = (threshold for threshold in rules.skills.levels if threshold > points)
    return None if skill == MECHANIC else next(higher_thresholds, None)


def list_named_levels(rules: Rules) -> list[tuple[str, int | None]]:
    return [
        (format_skill_level(skill_level), skill_level)
        for skill_level in (None, *range(len(rules.skills.levels)))
    ]


def get_level_points(rules: Rules, skill_level: int | None) -> int:
    return 0 if skill_level is None else rules.skills.levels[skill_level]


def format_skill_level(skill_level: int | None) -> str:
    return "untrained" if skill_level is None else f"+{skill_level}" if skill_level else "base"


def get_driving_skill(kind: VehicleKind, is_reversed: bool = False) -> str:
    return DRIVER if kind is VehicleKind.CAR or is_reversed else CYCLIST
