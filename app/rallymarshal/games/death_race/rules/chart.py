"""Builds the chart of cumulative scores by section."""

from collections.abc import Mapping
from itertools import accumulate

from rallymarshal.core.charts import Chart, Marker, MarkerType, Series, StageSummary
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.death_race.rules.result import RaceResult


def build_score_chart(race: StageSummary[RaceResult], entrants: Mapping[int, EntrantInfo]) -> Chart:
    """Return one series per racer.

    Adjustments are added to the last section, so that each series ends on the racer's total.
    """
    result, totals, series = race.result, race.totals, []
    for racer in result.racers.values():
        gains, markers, entrant_info = [0] * result.laid_count, [], entrants[racer.id]
        for score in result.scores:
            if score.racer == racer.id:
                gains[score.section - 1] += score.points
        gains[-1] += totals[racer.id] - sum(gains)
        if racer.out_section_count:
            markers.append(
                (racer.out_section_count - 1, Marker(MarkerType.WRECK, racer.state.capitalize()))
            )
        if result.closed and race.positions[racer.id] == 1:
            markers.append((result.laid_count - 1, Marker(MarkerType.WIN, "Wins the race")))
        points = tuple(accumulate(gains))
        series.append(
            Series(
                entrant_info.name, entrant_info.number, entrant_info.colour, points, tuple(markers)
            )
        )
    steps = tuple(str(section.number) for section in result.road)
    return Chart(id="total", title="Scores", step_name="Section", steps=steps, series=tuple(series))
