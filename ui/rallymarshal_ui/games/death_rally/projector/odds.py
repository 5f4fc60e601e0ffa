"""Projector scenes for the risk table and the forecast."""

from fractions import Fraction

from PySide6.QtCore import QRectF

from rallymarshal.campaign.views.public_view import EventView
from rallymarshal.core.text import format_count, format_rounded_percent
from rallymarshal.games.death_rally.analysis.forecast import MODEL_DESCRIPTION
from rallymarshal.games.death_rally.analysis.forecast_data import ForecastSummary
from rallymarshal.games.death_rally.analysis.hazard_odds import (
    compute_hazard_odds,
)
from rallymarshal.games.death_rally.rules.public_schedule import PublicSchedule
from rallymarshal_ui.framework.canvas import (
    ROWS_PER_PAGE,
    Canvas,
    draw_column_headers,
    split_columns,
    split_rows,
)
from rallymarshal_ui.games.death_rally.projector import pre_race_scenes
from rallymarshal_ui.theme.painting import CENTRE, RIGHT


def draw_speed_choice_pages(event: EventView, canvas: Canvas) -> None:
    """Alternate between the pages of the speed choice scene and those of the risk table."""
    if event.public_schedule.risks is None:
        pre_race_scenes.draw_speed_choice(event, canvas)
        return
    page_count = max(-(-len(event.result.starts) // ROWS_PER_PAGE), 1)
    if canvas.page % (2 * page_count) < page_count:
        pre_race_scenes.draw_speed_choice(event, canvas)
    else:
        draw_risk_table(event, canvas)
    canvas.page_count = 2 * page_count


def draw_risk_table(event: EventView, canvas: Canvas) -> None:
    schedule: PublicSchedule = event.public_schedule
    assert schedule.risks is not None
    table, modifiers_by_car = schedule.risks.table, schedule.risks.modifiers
    pre_race_scenes.draw_stage_heading(canvas, event, event.result, "Chance of a crash, by mph")
    crashes = {
        car: [compute_hazard_odds(table, m).crash for m in modifiers]
        for car, modifiers in modifiers_by_car.items()
    }
    column_count = min(int((canvas.body.width() - 460) / 82), len(schedule.speed_rows))
    # If not all columns fit, start one below the lowest speed with a nonzero crash probability.
    safe_count = min(
        (probabilities.count(Fraction(0)) for probabilities in crashes.values()), default=0
    )
    first_index = max(min(safe_count - 1, len(schedule.speed_rows) - column_count), 0)
    visible_slice = slice(first_index, first_index + column_count)
    widths = (0, 130, 82 * column_count)
    rows = draw_column_headers(canvas, canvas.body, widths, "", ">To catch", "")
    headers = split_columns(
        QRectF(rows.left() + 20, rows.top() - 40, rows.width() - 40, 36), *widths
    )[2]
    for area, speed_option in zip(
        split_columns(headers, *[0] * column_count, gap=4),
        schedule.speed_rows[visible_slice],
        strict=True,
    ):
        canvas.draw_text(area, str(speed_option.mph), 28, bold=True, align=CENTRE)
    for area, car in canvas.draw_rows(rows, list(event.result.starts)):
        name, catch_up_rect, cells_rect = split_columns(area, *widths)
        canvas.draw_entrant(name, event.entrants[car], 28)
        catch_up = schedule.risks.catch_ups.get(car)
        speed_text = "–" if catch_up is None else f"{catch_up.mph:g}" if catch_up.mph else "too far"
        tone = "accent" if catch_up and catch_up.mph else "muted"
        canvas.draw_text(catch_up_rect, speed_text, 28, tone, bold=True, align=RIGHT)
        cells = split_columns(cells_rect.adjusted(0, 4, 0, -4), *[0] * column_count, gap=4)
        for cell, probability in zip(cells, crashes.get(car, [])[visible_slice], strict=False):
            if probability:
                canvas.display_list.opacity = 0.14 + 0.5 * float(probability)
                canvas.draw_box(cell, "bad")
                canvas.display_list.opacity = 1
            canvas.draw_text(
                cell,
                format_rounded_percent(probability),
                26,
                "text" if probability else "faint",
                align=CENTRE,
            )


def draw_forecast(event: EventView, canvas: Canvas) -> None:
    forecast_data: ForecastSummary = event.forecast
    estimate, remaining_text = (
        forecast_data.estimate,
        format_count(forecast_data.stages_left, "stage"),
    )
    canvas.draw_heading("Who will win? An estimate", f"{remaining_text} to go · {event.name}")
    body, footer = split_rows(canvas.body.adjusted(0, -14, 0, 24), 0, 70, gap=4)
    canvas.draw_paragraph(footer, f"{estimate.run_count:,} runs. {MODEL_DESCRIPTION}", 26, "muted")
    widths = (0, 0, 110, 130)
    table = draw_column_headers(canvas, body, widths, "", "", ">Win", ">Podium")
    for area, car in canvas.draw_rows(table, forecast_data.rank_cars()):
        name, bar, win, podium = split_columns(area, *widths)
        canvas.draw_entrant(name, event.entrants[car], 30)
        length = bar.width() * estimate.win[car] * canvas.ease_progress()
        if length >= 2:
            canvas.draw_box(
                QRectF(bar.left(), bar.center().y() - 12, length, 24), event.entrants[car].colour
            )
        canvas.draw_text(win, format_rounded_percent(estimate.win[car]), 32, bold=True, align=RIGHT)
        canvas.draw_text(
            podium, format_rounded_percent(estimate.podium[car]), 30, "muted", align=RIGHT
        )
