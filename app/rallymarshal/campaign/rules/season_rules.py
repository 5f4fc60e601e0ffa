"""The rule table that scores a season."""

from typing import Annotated, ClassVar

from msgspec import Meta

from rallymarshal.core.rule_tables import Rulebook, RuleTable


class PointsScale(RuleTable, frozen=True):
    points: tuple[Annotated[int, Meta(ge=0, le=1_000_000)], ...]
    best_entrant_only: bool

    def get_points(self, position: int) -> int:
        return self.points[position - 1] if position <= len(self.points) else 0


class SeasonRules(Rulebook, frozen=True, kw_only=True):
    game: ClassVar[str] = "season"

    scale: PointsScale
