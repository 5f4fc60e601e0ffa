"""The keys under which a round's answers are stored. They are part of the file format."""

from collections import Counter
from collections.abc import Iterable

PITS = "pits"
TERRAIN = "terrain"
PILOTING_PREFIX, JOKER_PREFIX, TURN_PREFIX = "piloting/", "joker/", "turn/"


def build_deal_key(racer: int) -> str:
    return f"deal/{racer}"


def build_piloting_key(racer: int) -> str:
    return f"{PILOTING_PREFIX}{racer}"


def build_benny_key(roll_key: str, number: int) -> str:
    return f"{roll_key}/benny/{number}"


def build_reroll_key(roll_key: str, number: int) -> str:
    return f"{roll_key}/reroll/{number}"


def build_draw_key(racer: int) -> str:
    return f"draw/{racer}"


def build_keep_key(racer: int, hand: Iterable[str]) -> str:
    """Return the key of a card choice. It includes `hand`, so a new hand discards the choice."""
    return f"keep/{racer}/{'-'.join(hand)}"


def build_joker_key(racer: int) -> str:
    """Return the key of the number of turns by which `racer` delays a Joker."""
    return f"{JOKER_PREFIX}{racer}"


def build_turn_key(racer: int, part: str = "") -> str:
    return f"{TURN_PREFIX}{racer}/{part}"


def build_complication_key(racer: int) -> str:
    return build_turn_key(racer, "complication")


def build_collision_key(racer: int) -> str:
    return build_turn_key(racer, "collision")


def build_declaration_key(racer: int) -> str:
    return build_turn_key(racer, "declare")


def build_hit_key(racer: int, target: int) -> str:
    return build_turn_key(racer, f"hit/{target}")


def build_control_key(damage_key: str) -> str:
    return f"{damage_key}/control"


def build_out_of_control_key(damage_key: str) -> str:
    return f"{damage_key}/out-of-control"


def build_tumble_key(damage_key: str) -> str:
    return f"{damage_key}/tumble"


def build_shooting_key(damage_key: str) -> str:
    return f"{damage_key}/shooting"


def build_damage_roll_key(damage_key: str, dice: Iterable[int]) -> str:
    """Return the key of a damage roll. It includes `dice`, so other dice discard the total."""
    return f"{damage_key}/damage/{'+'.join(f'{n}d{sides}' for sides, n in Counter(dice).items())}"


def build_critical_key(damage_key: str, wound: int) -> str:
    return f"{damage_key}/critical/{wound}"
