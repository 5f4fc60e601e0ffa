"""Chart markers for a stage's wins, wrecks and deaths."""

from collections.abc import Iterator

from rallymarshal.core.charts import Marker, MarkerType
from rallymarshal.games.death_rally.rules.result import NonFinishReason, StageResult


def find_fastest_cars(result: StageResult) -> list[int]:
    """Return the finishers with the lowest stage time."""
    times = {car: t.total for car, t in result.times.items() if car not in result.unfinished}
    best_time = min(times.values(), default=0)
    return [car for car, time in times.items() if time == best_time]


def iter_chart_markers(result: StageResult) -> Iterator[tuple[int, Marker]]:
    for car in find_fastest_cars(result):
        yield car, Marker(MarkerType.WIN, "Fastest on the stage")
    for car, reason in result.unfinished.items():
        if reason in (NonFinishReason.WRECKED, NonFinishReason.IMMOBILIZED):
            yield car, Marker(MarkerType.WRECK, reason.capitalize())
    for car, crew in result.crews.items():
        for character_id in crew:
            if character_id in result.fates and result.fates[character_id].is_fatal:
                yield car, Marker(MarkerType.DEATH, f"{result.people[character_id]} died")
