"""The stage replay scene. Each car starts at its gap and moves at a constant speed."""

from PySide6.QtCore import QRectF

from rallymarshal.campaign.views.public_view import EventView
from rallymarshal.core.standings import compute_positions
from rallymarshal.core.text import format_ordinal
from rallymarshal.core.times import format_time
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal_ui.framework.canvas import ROWS_PER_PAGE, Canvas, split_columns, split_rows
from rallymarshal_ui.theme.painting import RIGHT

REPLAY_SECONDS = 10

_DEFAULT_STOP_FRACTION = 0.5
"""The fraction of the stage at which a car is drawn stopping, if the result gives none."""


def _find_fight_fraction(result: StageResult, car: int) -> float | None:
    fighting_cars = {
        c for card in result.fights if not card.fight.peaceful for c in card.fight.cars
    }
    pass_fractions = (p.fraction for p in result.passes if car in (p.ahead, p.behind))
    return next(pass_fractions, _DEFAULT_STOP_FRACTION) if car in fighting_cars else None


def _compute_run(result: StageResult, car: int) -> tuple[int, float, float]:
    """Return the car's start time, its duration for the full stage, and the fraction covered."""
    if car not in result.unfinished:
        return result.starts[car], max(result.times[car].total, 1), 1
    if car not in result.etas:
        return result.starts[car], 1, 0
    fight_fraction = _find_fight_fraction(result, car)
    return (
        result.starts[car],
        max(result.etas[car], 1),
        _DEFAULT_STOP_FRACTION if fight_fraction is None else fight_fraction,
    )


def _compute_race_time(runs: list[tuple[int, float, float]], progress: float) -> float:
    """Map progress (0 to 1) to a race time, skipping intervals in which no car is moving."""
    spans: list[list[float]] = []
    for start, duration, end_fraction in sorted(runs):
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], start + duration * end_fraction)
        else:
            spans.append([start, start + duration * end_fraction])
    remaining = progress * sum(end - start for start, end in spans)
    for begin, end in spans:
        if remaining < end - begin:
            return begin + remaining
        remaining -= end - begin
    return spans[-1][1] + 1


def draw_replay(event: EventView, result: StageResult, canvas: Canvas) -> None:
    assert result.conditions is not None
    leaders = set(
        [*result.positions, *result.starts][: min(ROWS_PER_PAGE, len(result.positions) or 1)]
    )
    runs = {car: _compute_run(result, car) for car in result.starts if car in leaders}
    now = _compute_race_time(list(runs.values()), canvas.progress)
    subset_text = f" · the leading {len(runs)}" if len(result.positions) > len(runs) else ""
    canvas.draw_heading(
        "Replay", f"Stage {result.number} of {result.stage_count}{subset_text} · {event.name}"
    )
    canvas.draw_progress_bar(result.number, result.stage_count)
    elapsed = format_time(int(now - min(start for start, _, _ in runs.values()))).partition(".")[0]
    canvas.draw_text(QRectF(0, 74, canvas.body.right(), 72), elapsed, 58, "accent", align=RIGHT)
    widths = (canvas.body.width() * 0.2, 0, 240)
    header, table = split_rows(canvas.body, 36, 0, gap=4)
    _, scale, times = split_columns(header.adjusted(20, 0, -20, 0), *widths)
    canvas.draw_caption(times, "Stage time", align=RIGHT)
    canvas.draw_caption(scale, "Start")
    if any(_find_fight_fraction(result, car) is not None for car in runs):
        legend_rect = QRectF(scale.center().x() - 56, scale.top() + 2, 30, 30)
        canvas.draw_chip(legend_rect, "!", "bad")
        canvas.draw_caption(
            QRectF(legend_rect.right() + 10, scale.top(), 100, scale.height()), "Fight"
        )
    canvas.draw_caption(scale, f"Mile {result.conditions.miles:g}", align=RIGHT)
    positions_by_car = compute_positions(
        {c: t.total for c, t in result.times.items() if c not in result.unfinished}
    )
    for area, (car, (start, duration, end_fraction)) in canvas.draw_rows(table, list(runs.items())):
        name, lane, result_rect = split_columns(area, *widths)
        entrant_info, fraction = (
            event.entrants[car],
            min(max((now - start) / duration, 0), end_fraction),
        )
        canvas.draw_text(name, entrant_info.name, 28, bold=True)
        _draw_finish_line(canvas, lane)
        lane_width, centre_y = lane.width() - 86, lane.center().y()
        canvas.draw_box(QRectF(lane.left(), centre_y - 2, lane_width + 66, 4), "line")
        canvas.draw_box(
            QRectF(lane.left(), centre_y - 4, lane_width * fraction + 8, 8), entrant_info.colour
        )
        fight_fraction = _find_fight_fraction(result, car)
        if fight_fraction is not None and fraction >= fight_fraction:
            marker_rect = QRectF(
                lane.left() + lane_width * fight_fraction - 34, centre_y - 17, 34, 34
            )
            canvas.draw_chip(marker_rect, "!", "bad")
        canvas.draw_chip(
            QRectF(lane.left() + lane_width * fraction, centre_y - 19, 66, 38),
            entrant_info.number,
            entrant_info.colour,
        )
        if fraction < end_fraction:
            continue
        if car in result.unfinished:
            canvas.draw_text(result_rect, result.unfinished[car], 28, "bad", bold=True, align=RIGHT)
        else:
            tone = "accent" if positions_by_car[car] == 1 else "text"
            canvas.draw_text(
                result_rect, format_ordinal(positions_by_car[car]), 28, tone, bold=True
            )
            canvas.draw_text(
                result_rect, format_time(result.times[car].total), 28, tone, align=RIGHT
            )


def _draw_finish_line(canvas: Canvas, lane: QRectF) -> None:
    side = lane.height() / 8
    for row_index in range(8):
        square = QRectF(
            lane.right() - side * (1 + row_index % 2), lane.top() + row_index * side, side, side
        )
        canvas.display_list.add_fill(square, "muted")
