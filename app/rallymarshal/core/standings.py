"""The public data of an entrant, and its rank in an event."""

from collections.abc import Mapping

from msgspec import Struct

from rallymarshal.core.ids import TeamId


class EntrantInfo(Struct, frozen=True):
    """The public data of an entrant."""

    id: int
    name: str
    number: str = ""
    colour: str = "#8a94a6"
    team_id: TeamId | None = None
    team: str = ""
    withdrawn: bool = False
    tiebreak: int = 0
    """The referee's order among equal totals: lower is better."""


class Standing(Struct, frozen=True):
    entrant: int
    position: int | None
    """None for an unranked entrant."""
    total: int | None
    status: str = ""


def compute_positions[I: int, K: (int, tuple[int, ...])](scores: Mapping[I, K]) -> dict[I, int]:
    """Return positions by id, lowest score first. Equal scores share a position: 1, 2, 2, 4."""
    ranked: dict[I, int] = {}
    position, last_score = 0, None
    for rank, (entrant, score) in enumerate(sorted(scores.items(), key=lambda e: e[1]), 1):
        if score != last_score:
            position, last_score = rank, score
        ranked[entrant] = position
    return ranked
