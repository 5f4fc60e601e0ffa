"""Scenes that every game shares."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPixmap

from rallymarshal.campaign.views.public_view import EventView, PublicView
from rallymarshal.core.charts import Chart
from rallymarshal.core.explanations import Unit
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count, format_ordinal, format_signed
from rallymarshal.core.times import format_gap
from rallymarshal_ui.framework.canvas import (
    ROWS_PER_PAGE,
    SLIDE_START,
    Canvas,
    draw_column_headers,
    split_columns,
    split_rows,
)
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, RIGHT
lazy from rallymarshal_ui.charts.line_chart import render_chart

JERSEY_COLOUR = "#ffd60a"
MAX_UNPAGED_ROWS = 14
"""Twelve racers, with room for Neon Burn's Field and Traffic."""
MAX_ROW_HEIGHT = 240
"""Three rows of this height fill the screen."""

MEDAL_COLOURS = {1: "#ffc23d", 2: "#c3cbd9", 3: "#d08a4f"}


def draw_title(view: PublicView, canvas: Canvas) -> None:
    if not (view.season or view.headlines):
        line = QRectF(50, 330, canvas.width - 100, 140)
        canvas.draw_fitted_text(line, view.campaign, 96, align=CENTRE)
        width = 320 * canvas.ease_progress()
        canvas.draw_box(QRectF((canvas.width - width) / 2, 484, width, 10), "accent")
        subtitle = view.event.name if view.event else "The teams are gathering"
        canvas.draw_text(line.translated(0, 150), subtitle, 40, "muted", align=CENTRE)
        return
    canvas.draw_heading(view.campaign, view.event.name if view.event else "Rally Marshal")
    recap = canvas.body
    if view.season:
        table, recap = split_columns(canvas.body, canvas.body.width() * 0.56, 0, gap=30)
        widths = (46, 0, 64, 80)
        table = draw_column_headers(
            canvas, table, widths, "", "Campaign standings", ">Wins", ">Points"
        )
        for area, row in canvas.draw_rows(table, view.season):
            position_rect, name, wins, points = split_columns(area, *widths)
            draw_position(canvas, position_rect, row.position)
            canvas.draw_entrant(name, row.team, 30)
            canvas.draw_text(wins, str(row.wins or "–"), 30, "muted", align=RIGHT)
            canvas.draw_fitted_text(points, str(row.points), 34, align=RIGHT)
    _draw_recap(canvas, recap, view.headlines)


def _draw_recap(canvas: Canvas, area: QRectF, headlines: Collection[str]) -> None:
    header, body = split_rows(area, 36, 0, gap=4)
    canvas.draw_text(header, "Previously on…" if headlines else "", 26, "accent", bold=True)
    height = min(body.height() / max(len(headlines), 1), 150)
    for index, headline in enumerate(headlines):
        canvas.display_list.opacity = canvas.ease_progress(index * 0.1, index * 0.1 + 0.5)
        card = QRectF(body.left(), body.top() + index * height, body.width(), height - 6)
        canvas.draw_box(card)
        size = 28 if card.width() < 700 else 34
        canvas.draw_paragraph(card.adjusted(20, 6, -16, -6), headline, size, centred=True)
    canvas.display_list.opacity = 1


def scale_text_size(row: QRectF, size: int) -> int:
    """Return `size`, enlarged by up to 40% if `row` is taller than usual."""
    return int(size * min(max(row.height() / 100, 1), 1.4))


def draw_position(canvas: Canvas, area: QRectF, position: int | None) -> None:
    tone = "accent" if position == 1 else "muted"
    size = 26 if (position or 0) >= 100 else scale_text_size(area, 34)
    canvas.draw_text(area, str(position or "–"), size, tone, bold=True, align=RIGHT)


def draw_movement(canvas: Canvas, area: QRectF, position_gain: int) -> None:
    if position_gain:
        canvas.display_list.opacity = canvas.ease_progress(0.6)
        text, tone = (
            (f"▲{position_gain}", "good") if position_gain > 0 else (f"▼{-position_gain}", "bad")
        )
        canvas.draw_text(area, text, 26, tone, bold=True)
        canvas.display_list.opacity = 1


def get_previous_positions(event: EventView) -> Mapping[int, int]:
    """Return each entrant's position before the latest change to the standings."""
    current_positions = {row.entrant: row.position for row in event.standings if row.position}
    position_history = [stage.positions for stage in event.closed_stages]
    if position_history and (event.stage_closed or position_history[-1] == current_positions):
        position_history.pop()
    return position_history[-1] if position_history else {}


def draw_standings(
    event: EventView,
    canvas: Canvas,
    *,
    name: str = "Standings",
    prestige: Mapping[int, int] | None = None,
    jersey: Collection[int] = (),
) -> None:
    canvas.draw_heading("Final standings" if event.finished else name, event.name)
    previous_positions, is_timed = get_previous_positions(event), event.total_unit is Unit.TIME
    best_total = event.standings[0].total if event.standings else None
    widths = (
        50,
        66,
        0,
        190 if event.total_name else 1,
        190 if is_timed else 260,
        110 if prestige else 1,
    )
    headers = (f">{event.total_name}", ">Gap" * is_timed, ">Prestige" * bool(prestige))
    table = draw_column_headers(canvas, canvas.body, widths, "", "", "", *headers)
    order = {entrant: index for index, entrant in enumerate(previous_positions)}
    previous_indexes = [order.get(row.entrant, index) for index, row in enumerate(event.standings)]
    for area, row in canvas.draw_rows(
        table,
        event.standings,
        previous_indexes=previous_indexes,
        max_height=MAX_ROW_HEIGHT,
        rows_per_page=MAX_UNPAGED_ROWS
        if len(event.standings) <= MAX_UNPAGED_ROWS
        else ROWS_PER_PAGE,
    ):
        position_rect, movement_rect, name_rect, total, gap, prestige_rect = split_columns(
            area, *widths
        )
        is_sliding = canvas.ease_progress(SLIDE_START) or not previous_positions
        draw_position(
            canvas,
            position_rect,
            row.position if is_sliding else previous_positions.get(row.entrant),
        )
        if row.position:
            draw_movement(
                canvas,
                movement_rect,
                previous_positions.get(row.entrant, row.position) - row.position,
            )
        if row.entrant in jersey:
            name_rect, jersey_rect = split_columns(name_rect, 0, 112, gap=6)
            canvas.draw_chip(
                QRectF(jersey_rect.left(), jersey_rect.center().y() - 18, 112, 36),
                "Jersey",
                JERSEY_COLOUR,
            )
        canvas.draw_entrant(
            name_rect, event.entrants[row.entrant], scale_text_size(area, 32), show_team=True
        )
        if row.total is not None:
            canvas.draw_fitted_text(
                total,
                event.total_unit.format_amount(row.total),
                scale_text_size(area, 34),
                align=RIGHT,
            )
        is_behind = is_timed and row.position and row.total != best_total
        gap_text = format_gap((row.total or 0) - (best_total or 0)) if is_behind else ""
        canvas.draw_text(gap, row.status or gap_text, 30, "muted", align=RIGHT)
        if points := (prestige or {}).get(row.entrant):
            canvas.draw_text(
                prestige_rect,
                format_signed(points),
                30,
                "good" if points > 0 else "bad",
                align=RIGHT,
            )


def draw_podium(event: EventView, canvas: Canvas) -> None:
    medallists = [row for row in event.standings if row.position in MEDAL_COLOURS]
    tie_text = (
        f" · {len(medallists) - 3} more tied for {format_ordinal(medallists[-1].position or 0)}"
        if medallists[3:]
        else ""
    )
    canvas.draw_heading(event.name, f"The podium{tie_text}")
    width = min(canvas.body.width(), 1320)
    podium_area = QRectF((canvas.width - width) / 2, canvas.body.top(), width, canvas.body.height())
    second, first, third = split_columns(podium_area, 0, 0, 0, gap=14)
    if len(medallists) == 2:  # Centre the pair of blocks.
        offset = (third.left() - first.left()) / 2
        second, first = second.translated(offset, 0), first.translated(offset, 0)
    for index, (area, row) in enumerate(zip((first, second, third), medallists, strict=False)):
        position, entrant_info = row.position or 0, event.entrants[row.entrant]
        rise_progress = canvas.ease_progress(0.4 - index * 0.2, 1 - index * 0.2)
        block = QRectF(area)
        block.setTop(area.bottom() - (630 - 90 * position) * rise_progress)
        canvas.display_list.opacity = rise_progress
        canvas.draw_box(block)
        canvas.draw_box(
            QRectF(block.left(), block.top(), block.width(), 14), MEDAL_COLOURS[position]
        )
        line = QRectF(block.left() + 8, block.top(), block.width() - 16, 0)

        def get_text_rect(y_offset: float, height: float, line: QRectF = line) -> QRectF:
            return line.adjusted(0, y_offset, 0, y_offset + height)

        canvas.draw_fitted_text(get_text_rect(-132, 70), entrant_info.name, 54, align=CENTRE)
        canvas.draw_text(get_text_rect(-62, 44), entrant_info.team, 30, "muted", align=CENTRE)
        canvas.draw_fitted_text(get_text_rect(24, 140), format_ordinal(position), 120, align=CENTRE)
        plate = QRectF(line.center().x() - 70, line.top() + 176, 140, 44)
        canvas.draw_chip(plate, f"No. {entrant_info.number}", entrant_info.colour)
        total = "" if row.total is None else event.total_unit.format_amount(row.total)
        if total and event.total_unit is not Unit.TIME:
            total = f"{event.total_name} {total}"
        canvas.draw_text(get_text_rect(238, 50), total, 38, "muted", bold=True, align=CENTRE)
        canvas.draw_text(
            get_text_rect(292, 44), _format_prize(event, position), 28, "good", align=CENTRE
        )
    canvas.display_list.opacity = 1


def _format_prize(event: EventView, position: int) -> str:
    prize = event.get_prize(position)
    parts = [format_money(prize.cash)] if prize.cash else []
    if prize.prestige:
        parts.append(format_count(prize.prestige, "prestige", "prestige"))
    return " and ".join(parts)


def draw_chart(chart_data: Chart, overline: str, canvas: Canvas) -> None:
    canvas.draw_heading(chart_data.title, overline)
    canvas.draw_box(canvas.body)
    area = canvas.body.adjusted(10, 10, -10, -6)
    scale = canvas.display_list.transform.m11()
    size = (area.size() * scale).toSize()
    pixmap = _render_cached_chart(
        chart_data,
        size.width(),
        size.height(),
        max(round(26 * scale), 4),
        canvas.highlighted_team,
        theme.name,
    )
    canvas.display_list.add_command(_draw_pixmap, area, pixmap)
    hidden_width = area.width() * (1 - canvas.ease_progress())
    canvas.display_list.add_fill(area.adjusted(area.width() - hidden_width, 0, 0, 0), "panel")


def _draw_pixmap(painter: QPainter, area: QRectF, pixmap: QPixmap) -> None:
    painter.drawPixmap(area, pixmap, QRectF(pixmap.rect()))


@lru_cache(maxsize=2)
def _render_cached_chart(
    chart_data: Chart,
    width: int,
    height: int,
    text_size: int,
    highlighted_team: str,
    _theme_name: str,
) -> QPixmap:
    """Cached for the projector and its preview. `_theme_name` is only part of the cache key."""
    return render_chart(chart_data, QSize(width, height), text_size, highlighted_team)
