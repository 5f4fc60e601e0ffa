"""Projector scenes for the rally overview, briefing, speed choice and earnings."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QRectF

from rallymarshal.campaign.views.public_view import EventView
from rallymarshal.core.charts import get_team_number
from rallymarshal.core.money import format_money
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_count, format_signed
from rallymarshal.core.times import format_gap, format_time
from rallymarshal.games.death_rally.rules import conditions
from rallymarshal.games.death_rally.rules.public_schedule import PublicSchedule
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal_ui.framework.canvas import Canvas, draw_column_headers, split_columns, split_rows
from rallymarshal_ui.theme.painting import RIGHT


def draw_stage_heading(canvas: Canvas, event: EventView, result: StageResult, title: str) -> None:
    canvas.draw_heading(title, f"Stage {result.number} of {result.stage_count} · {event.name}")
    canvas.draw_progress_bar(result.number - 1, result.stage_count, is_racing=True)


def format_route(names: Sequence[str]) -> str:
    """Join stage names, merging `A to B` and `B to C` into `A › B › C` and counting repeats."""
    stops: list[str] = []
    for name, group in groupby(filter(None, names)):
        start, separator, end = name.partition(" to ")
        if (repeat_count := len(list(group))) > 1:
            stops.append(f"{name} ×{repeat_count}")
        else:
            stops += (
                [end]
                if separator and stops[-1:] == [start]
                else [start, end]
                if separator
                else [name]
            )
    return " › ".join(stops)


def draw_rally_overview(event: EventView, canvas: Canvas) -> None:
    schedule: PublicSchedule = event.public_schedule
    canvas.draw_heading(
        event.name, "Death Rally" if event.closed_stages or event.finished else "Coming up"
    )
    facts, entrants_area = split_columns(canvas.body, 0, 0, gap=24)
    notes = {"Route": format_route(schedule.route), "Entry terms": schedule.terms}
    notes = {caption: text for caption, text in notes.items() if text}
    tiles, *boxes = split_rows(facts, 140, *[0] * len(notes))
    stages, purse_rect = split_columns(tiles, 200, 0, gap=12)
    canvas.draw_tile(stages, "Stages", str(len(schedule.route)))
    shares = " / ".join(map(str, schedule.shares[:4]))
    canvas.draw_tile(purse_rect, f"Purse, {shares}%", format_money(schedule.purse), "accent")
    for box, (caption, text) in zip(boxes, notes.items(), strict=True):
        canvas.draw_box(box)
        header, body = split_rows(box.adjusted(20, 12, -16, -8), 36, 0, gap=2)
        canvas.draw_caption(header, caption)
        canvas.draw_paragraph(body, text, 26 if len(text) > canvas.width / 8 else 30)
    active_entrants = [
        entrant_info for entrant_info in event.entrants.values() if not entrant_info.withdrawn
    ]
    for area, entrant_info in canvas.draw_rows(entrants_area, active_entrants):
        canvas.draw_entrant(area, entrant_info, 30, show_team=True)


def draw_briefing(event: EventView, canvas: Canvas) -> None:
    result: StageResult = event.result
    stage_conditions = result.conditions
    assert stage_conditions is not None
    title = f"Stage {result.number} of {result.stage_count}"
    canvas.draw_heading(" · ".join(filter(None, (title, result.name))), event.name)
    canvas.draw_progress_bar(result.number - 1, result.stage_count, is_racing=True)
    facts, order = split_columns(canvas.body, 0, 0, gap=24)
    upper, lower, notes = split_rows(facts, 140, 140, 0)
    length, road = split_columns(upper, 0, 0, gap=12)
    weather, dh = split_columns(lower, 0, 170, gap=12)
    canvas.draw_tile(
        length,
        "Length",
        f"{stage_conditions.miles:g} {'mile' if stage_conditions.miles == 1 else 'miles'}",
    )
    canvas.draw_tile(road, "Road", stage_conditions.road.name)
    canvas.draw_tile(
        weather, "Weather" + ", at night" * stage_conditions.night, stage_conditions.weather.name
    )
    canvas.draw_tile(dh, "Total DH", format_signed(stage_conditions.dh.total), "accent")
    canvas.draw_box(notes)
    notes.adjust(20, 14, -16, -8)
    for reminder in conditions.list_reminders(stage_conditions) or ["No weapon is banned."]:
        tone = "warn" if "illegal here" in reminder else "text"
        notes.setTop(notes.top() + canvas.draw_paragraph(notes, reminder, 30, tone) + 14)
    earliest_start, widths = min(result.starts.values(), default=0), (0, 170)
    table = draw_column_headers(canvas, order, widths, "Start order", ">Gap")
    for area, (car, start) in canvas.draw_rows(table, list(result.starts.items())):
        name, gap = split_columns(area, *widths)
        canvas.draw_entrant(name, event.entrants[car], 30)
        canvas.draw_text(
            gap,
            format_gap(start - earliest_start) if start > earliest_start else "–",
            30,
            "muted",
            align=RIGHT,
        )


def draw_speed_choice(event: EventView, canvas: Canvas) -> None:
    result: StageResult = event.result
    assert result.conditions is not None
    draw_stage_heading(canvas, event, result, "Choose your speeds")
    line, body = split_rows(canvas.body.adjusted(0, -16, 0, 0), 44, 0, gap=6)
    canvas.draw_fitted_text(
        line.adjusted(30, 0, 0, 0), conditions.describe_conditions(result.conditions), 32, "accent"
    )
    speeds_area, entrants_area = split_columns(body, body.width() * 0.39, 0, gap=24)
    widths = (80, 0, 116)
    table = draw_column_headers(canvas, speeds_area, widths, ">mph", ">ETA", ">Modifier")
    for area, speed_option in canvas.draw_rows(table, event.public_schedule.speed_rows):
        mph, eta, modifier = split_columns(area, *widths)
        canvas.draw_text(mph, str(speed_option.mph), 32, bold=True, align=RIGHT)
        canvas.draw_text(eta, format_time(speed_option.eta), 30, align=RIGHT)
        canvas.draw_text(
            modifier, format_signed(speed_option.modifier), 30, "muted", bold=True, align=RIGHT
        )
    earliest_start, widths = min(result.starts.values(), default=0), (0, 150, 136)
    locked_cars = event.sealed_entrants | result.speeds.keys()
    summary = f"{len(locked_cars)} of {format_count(len(result.starts), 'car')} locked in"
    table = draw_column_headers(canvas, entrants_area, widths, summary, ">Gap", "")
    for area, (car, start) in canvas.draw_rows(table, list(result.starts.items())):
        name, gap, state = split_columns(area, *widths)
        canvas.draw_entrant(name, event.entrants[car], 30)
        canvas.draw_text(
            gap,
            format_gap(start - earliest_start) if start > earliest_start else "–",
            26,
            "muted",
            align=RIGHT,
        )
        if car in locked_cars:
            canvas.draw_chip(
                QRectF(state.left(), state.center().y() - 18, 146, 36), "Locked in", "good"
            )
        else:
            canvas.draw_text(state, "choosing", 26, "muted", align=RIGHT)


def draw_earnings(event: EventView, canvas: Canvas) -> None:
    canvas.draw_heading("Prizes and sponsorship", event.name)
    teams = {
        info.team_id: EntrantInfo(0, info.team, get_team_number(info.number), info.colour)
        for info in event.entrants.values()
    }
    widths = (0, 190, 190, 210)
    table = draw_column_headers(
        canvas, canvas.body, widths, "", ">Prizes", ">Sponsorship", ">Total"
    )
    for area, earnings in canvas.draw_rows(table, event.public_schedule.earnings):
        name, *amount_rects, total = split_columns(area, *widths)
        canvas.draw_entrant(name, teams[earnings.team_id])
        for part, amount in zip(amount_rects, (earnings.prizes, earnings.sponsorship), strict=True):
            canvas.draw_text(
                part, format_money(amount) if amount else "–", 30, "muted", align=RIGHT
            )
        animated_total = round((earnings.prizes + earnings.sponsorship) * canvas.ease_progress())
        canvas.draw_fitted_text(total, format_money(animated_total), 34, "good", align=RIGHT)
