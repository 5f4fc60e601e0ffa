"""Chart data, which the referee window, the projector and the exports render.

A game declares its charts in `Game.build_charts`, from its closed stages:

    def build_charts(self, history, entrants):
        fuel = build_stage_chart(
            "fuel", "Fuel left", self.unit, history, entrants, lambda stage: stage.result.fuel
        )
        return [*super().build_charts(history, entrants), fuel]

`build_stage_chart` adds the wins, wrecks and deaths of `Game.list_markers` to every series.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum

from msgspec import Struct

from rallymarshal.core.explanations import Unit
from rallymarshal.core.standings import EntrantInfo, Standing
from rallymarshal.core.text import capitalize_first


class MarkerType(StrEnum):
    WIN = "win"
    WRECK = "wreck"
    DEATH = "death"


class Marker(Struct, frozen=True):
    kind: MarkerType
    text: str = ""


class Series(Struct, frozen=True):
    name: str
    number: str
    """The racing number, which also identifies the team."""
    colour: str
    points: tuple[float | None, ...]
    """One value for each of Chart.steps. None is a gap."""
    markers: tuple[tuple[int, Marker], ...] = ()
    """Pairs of a step index and its marker."""

    @property
    def last_value(self) -> float | None:
        return next((point for point in reversed(self.points) if point is not None), None)


class Chart(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    step_name: str
    """The title of the x axis, such as `Stage`."""
    steps: tuple[str, ...]
    series: tuple[Series, ...]
    unit: Unit = Unit.NUMBER
    inverted: bool = False
    """If true, lower values are better, and the y axis is inverted."""
    suffix: str = ""
    """Appended to each formatted value, such as `%`."""
    step_titles: tuple[str, ...] = ()
    """Optional long names, one for each step."""
    is_in_json: bool = True
    """False for a chart of figures that the JSON export already has under another key."""
    step_tooltips: tuple[str, ...] = ()
    """If not empty, tooltips show these in place of step_titles, which the JSON export has."""

    def format_value(self, value: float) -> str:
        if self.unit is Unit.NUMBER and value != round(value):
            return f"{value:.1f}{self.suffix}".replace("-", "−")
        return self.unit.format_amount(round(value)) + self.suffix

    def get_step_title(self, step: int) -> str:
        if self.step_titles:
            return self.step_titles[step]
        name = self.steps[step]
        return f"{self.step_name} {name}" if name.isdigit() else name

    def get_step_tooltip(self, step: int) -> str:
        return self.step_tooltips[step] if self.step_tooltips else self.get_step_title(step)

    def get_ranked_series(self) -> list[Series]:
        """Return the non-empty series, best last value first. Those that end early come last."""
        sign = 1 if self.inverted else -1
        non_empty = (series for series in self.series if series.last_value is not None)
        return sorted(non_empty, key=lambda s: (s.points[-1] is None, sign * (s.last_value or 0)))


class StageSummary[ResultT](Struct, frozen=True):
    """A closed stage, with the standings as they were after it."""

    number: int
    result: ResultT
    standings: Sequence[Standing]
    markers: Sequence[tuple[int, Marker]] = ()
    """Pairs of an entrant id and its marker."""

    @property
    def positions(self) -> dict[int, int]:
        return {row.entrant: row.position for row in self.standings if row.position}

    @property
    def totals(self) -> dict[int, int]:
        ranked = (row for row in self.standings if row.position)
        return {row.entrant: row.total for row in ranked if row.total is not None}

    @property
    def gaps(self) -> dict[int, int]:
        totals = self.totals
        leader_total = next(iter(totals.values()), 0)
        return {entrant: abs(total - leader_total) for entrant, total in totals.items()}


def build_stage_chart[ResultT](
    chart_id: str,
    title: str,
    step_name: str,
    history: Sequence[StageSummary[ResultT]],
    entrants: Mapping[int, EntrantInfo],
    get_values: Callable[[StageSummary[ResultT]], Mapping[int, float]],
    *,
    unit: Unit = Unit.NUMBER,
    inverted: bool = False,
) -> Chart:
    """Return a chart with a series for each entrant.

    get_values returns one stage's values by entrant id.
    """
    columns = [get_values(stage) for stage in history]
    markers: dict[int, list[tuple[int, Marker]]] = {}
    for index, stage in enumerate(history):
        for entrant, marker in stage.markers:
            markers.setdefault(entrant, []).append((index, marker))
    return Chart(
        id=chart_id,
        title=title,
        step_name=capitalize_first(step_name),
        steps=tuple(str(stage.number) for stage in history),
        series=tuple(
            Series(
                entrant_info.name,
                entrant_info.number,
                entrant_info.colour,
                tuple(column.get(entrant) for column in columns),
                tuple(markers.get(entrant, ())),
            )
            for entrant, entrant_info in entrants.items()
        ),
        unit=unit,
        inverted=inverted,
    )


def get_team_number(number: str) -> str:
    """Return the team part of a racing number: `3` for 3, 3A and 3B."""
    return number.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
