"""The season's grid of results, and the campaign's records."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from rallymarshal.campaign.views.public_view import CampaignRecord, SeasonResults
from rallymarshal.core.text import format_count
from rallymarshal_ui.framework.canvas import Canvas, draw_column_headers, split_columns
from rallymarshal_ui.projector.scenes import (
    MAX_ROW_HEIGHT,
    MEDAL_COLOURS,
    draw_position,
    scale_text_size,
)
from rallymarshal_ui.theme.painting import CENTRE, RIGHT

SEASON_SCENE_NAME = "Season"

_EVENT_WIDTH, _MAX_EVENT_WIDTH, _NON_GRID_WIDTH = 58, 110, 660


def draw_season(season: SeasonResults, campaign: str, canvas: Canvas) -> None:
    """Draw each competitor's best position in as many of the latest events as fit."""
    available_width = canvas.body.width() - _NON_GRID_WIDTH
    events = season.events[-int(available_width // _EVENT_WIDTH) :]
    scope = format_count(len(season.events), "event")
    if len(events) < len(season.events):
        scope = f"latest {len(events)} of {scope}"
    canvas.draw_heading(
        season.name,
        f"{campaign} · Best position in each of the {scope}" if events[1:] else campaign,
    )
    pitch = min(available_width / len(events), _MAX_EVENT_WIDTH)
    widths = (50, 0, pitch * len(events), 124)
    table = draw_column_headers(canvas, canvas.body, widths, "", ">Event", "", ">Points")

    def split_grid(row_area: QRectF) -> list[QRectF]:
        return split_columns(split_columns(row_area, *widths)[2], *[0] * len(events), gap=0)

    header = QRectF(table.left() + 20, canvas.body.top(), table.width() - 40, 36)
    for cell, event in zip(split_grid(header), events, strict=True):
        canvas.draw_caption(cell, str(event.number), align=CENTRE)
    for area, row in canvas.draw_rows(table, season.rows, max_height=MAX_ROW_HEIGHT):
        position_rect, name_rect, _, points_rect = split_columns(area, *widths)
        size = scale_text_size(area, 30) if name_rect.width() > 520 else 30
        draw_position(canvas, position_rect, row.position)
        canvas.draw_entrant(name_rect, row.entrant_info, size)
        chip_size = min(area.height(), pitch) - 8
        digit_size = max(int(chip_size / 2), 28)
        for cell, event in zip(split_grid(area), events, strict=True):
            if (positions := row.finishes.get(event.id)) is None:
                continue
            if positions and positions[0] in MEDAL_COLOURS:
                chip = QRectF(0, 0, chip_size, chip_size)
                chip.moveCenter(cell.center())
                canvas.draw_chip(chip, str(positions[0]), MEDAL_COLOURS[positions[0]], digit_size)
            else:
                canvas.draw_text(
                    cell, str(positions[0]) if positions else "–", digit_size, align=CENTRE
                )
        canvas.draw_fitted_text(
            points_rect, str(row.points), scale_text_size(area, 34), align=RIGHT
        )


def draw_records(records: Sequence[CampaignRecord], campaign: str, canvas: Canvas) -> None:
    canvas.draw_heading("Records", campaign)
    for area, record in canvas.draw_rows(canvas.body, records, max_height=MAX_ROW_HEIGHT):
        title_rect, value_rect, holder_rect = split_columns(area, 300, 220, 0, gap=28)
        canvas.draw_text(title_rect, record.title, 30, "muted")
        canvas.draw_fitted_text(value_rect, record.value, 42, "accent", align=RIGHT)
        canvas.draw_fitted_text(holder_rect, record.holder, 36)
