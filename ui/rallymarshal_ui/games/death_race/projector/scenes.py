"""The projector scenes of Death Race."""

import math
from functools import partial

from PySide6.QtCore import QRectF

from rallymarshal.campaign.views.public_view import EventView
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count, format_ordinal, format_signed
from rallymarshal.games.death_race.rules import answer_keys
from rallymarshal.games.death_race.rules.result import RaceResult, Section
from rallymarshal.games.death_race.rules.tables import PieceType
from rallymarshal_ui.framework.canvas import ROWS_PER_PAGE, Canvas, Scene, split_columns, split_rows
from rallymarshal_ui.games.death_race.race import road_map
from rallymarshal_ui.projector import scenes
from rallymarshal_ui.projector.playlist import Playlist, PlaylistItem
from rallymarshal_ui.theme.painting import RIGHT

_MAX_TOKEN_PITCH, _MIN_SECTION_WIDTH, _EVENT_WIDTH = 130, 124, 540


def build_scene(event: EventView) -> Scene:
    standings_scene = partial(scenes.draw_standings, event)
    if event.result is None:
        return standings_scene
    route_item = PlaylistItem("Route overview", partial(draw_route_scene, event))
    if event.finished:
        return Playlist(
            [PlaylistItem("Standings", standings_scene, event.id, repeats=True)], [route_item]
        )
    return Playlist(
        [
            PlaylistItem(
                "Current sections",
                partial(draw_table_scene, event),
                (event.id, len(event.result.scores)),
            )
        ],
        [route_item],
    )


def draw_table_scene(event: EventView, canvas: Canvas) -> None:
    """Draw the sections on the table, their legend, the latest events and the scores."""
    _draw_heading(event, canvas)
    row_count = math.ceil(min(len(event.standings), ROWS_PER_PAGE) / 3)
    road, legend, events, scores = split_rows(
        canvas.body, 0, 36, 52, max(row_count * 52, 96), gap=10
    )
    _draw_road(event, canvas, road)
    _draw_legend(canvas, legend)
    _draw_events(event, canvas, events)
    _draw_scores(event, canvas, scores)


def draw_route_scene(event: EventView, canvas: Canvas) -> None:
    _draw_heading(event, canvas)
    canvas.draw_box(canvas.body)
    road_map.draw_route(canvas.display_list, canvas.body, event.result, 22)


def _draw_heading(event: EventView, canvas: Canvas) -> None:
    race: RaceResult = event.result
    section = race.leader_section
    title = f"Leader on section {section} of {race.length}"
    if section == 1:
        title = f"At the start · {format_count(race.length, 'section')}"
    elif section < race.length:
        title += f" · {race.length - section} to go"
    canvas.draw_heading(race.end_reason.capitalize() if race.end_reason else title, event.name)
    canvas.draw_progress_bar(section - 1, race.length, is_racing=True)


def _draw_road(event: EventView, canvas: Canvas, area: QRectF) -> None:
    """Draw the road straightened, which leaves room for large tokens. Full sections are wider."""
    race: RaceResult = event.result
    sections = race.sections_on_table
    slot_lists = [road_map.assign_slots(race, section.number) for section in sections]
    pitch = area.width() / len(sections)
    min_width = min(pitch, _MIN_SECTION_WIDTH)
    weights = [math.sqrt(len(slots)) - 0.9 for slots in slot_lists]
    spare_width = (pitch - min_width) * len(sections)
    widths = [min_width - 4 + spare_width * weight / sum(weights) for weight in weights]
    columns = split_columns(area, *widths, gap=4)
    for section, slots, column in zip(sections, slot_lists, columns, strict=True):
        header, tarmac = split_rows(column, 34, 0, gap=2)
        _draw_section_header(canvas, header, section)
        road_map.draw_straightened_section(
            canvas.display_list, tarmac, section, is_last=section.number == race.length
        )
        if section.events:
            label, tarmac = split_rows(tarmac.adjusted(0, 10, 0, 0), 36, 0, gap=0)
            canvas.draw_chip(label, ", ".join(dict.fromkeys(section.events)), "accent")
        rects = _compute_token_rects(tarmac.adjusted(4, 10, -4, -10), len(slots))
        for piece, rect in zip(slots, rects, strict=True):
            if piece:
                road_map.draw_piece(canvas.display_list, rect, race, piece, event.entrants)


def _draw_section_header(canvas: Canvas, area: QRectF, section: Section) -> None:
    number_width = canvas.draw_text(area.adjusted(4, 0, 0, 0), str(section.number), 28, bold=True)
    if section.turn:
        text = f"{'L' if section.turn < 0 else 'R'} {abs(section.turn)}°"
        is_wide = area.width() > 220
        canvas.draw_caption(
            area.adjusted(number_width + 12, 0, 0, 0), section.title if is_wide else text
        )


def _compute_token_rects(area: QRectF, count: int) -> list[QRectF]:
    """Return `count` squares centred in `area`, in the grid that makes them largest."""

    def compute_pitch(column_count: int) -> float:
        row_pitch = area.height() / math.ceil(count / column_count)
        return min(area.width() / column_count, row_pitch, _MAX_TOKEN_PITCH)

    column_count = max(range(1, count + 1), key=compute_pitch)
    pitch, row_count = compute_pitch(column_count), math.ceil(count / column_count)
    left = area.center().x() - (column_count / 2 - 0.1) * pitch
    top = area.center().y() - (row_count / 2 - 0.1) * pitch
    return [
        QRectF(left + column * pitch, top + row * pitch, pitch * 0.8, pitch * 0.8)
        for column, row in (divmod(index, row_count) for index in range(count))
    ]


def _draw_legend(canvas: Canvas, area: QRectF) -> None:
    for kind in (*PieceType, None):
        token = QRectF(area.left() + 4, area.center().y() - 14, 28, 28)
        if kind:
            canvas.display_list.add_command(road_map.paint_token, token, kind)
        else:
            road_map.draw_control_ring(canvas.display_list, token)
        area.adjust(46, 0, 0, 0)
        text = kind.capitalize() if kind else "Out of control"
        area.adjust(canvas.draw_text(area, text, 26, "muted") + 30, 0, 0, 0)
    canvas.draw_caption(area, "Direction of race →", align=RIGHT)


def _draw_events(event: EventView, canvas: Canvas, area: QRectF) -> None:
    """Draw the newest score, then the out-of-control pieces, then the earlier scores."""
    race: RaceResult = event.result
    cell_count = int(area.width() // _EVENT_WIDTH)
    scores = [
        (score.racer, f"{format_signed(score.points)} {score.description}", "good")
        for score in reversed(race.scores)
        if score.racer
    ]
    credits = [
        (p.rammer, f"{p.name} out of control", "bad") for p in race.out_of_control if p.rammer
    ]
    events = [*scores[:1], *credits, *scores[1:]][:cell_count]
    if not events:
        canvas.draw_box(area)
        canvas.draw_caption(area.adjusted(20, 0, 0, 0), "No score yet. Only ramming scores.")
        return
    cells = split_columns(area, *[0] * len(events), gap=6)
    for index, (cell, (racer, text, tone)) in enumerate(zip(cells, events, strict=True)):
        canvas.display_list.opacity = 1 if index else canvas.ease_progress()
        canvas.draw_box(cell, "raised", "" if index else tone)
        plate, text_rect = split_columns(cell.adjusted(12, 9, -12, -9), 54, 0, gap=12)
        entrant_info = event.entrants[racer]
        canvas.display_list.add_plate(plate, entrant_info.number, entrant_info.colour)
        canvas.draw_fitted_text(text_rect, text, 30, tone)
    canvas.display_list.opacity = 1


def _draw_scores(event: EventView, canvas: Canvas, area: QRectF) -> None:
    race: RaceResult = event.result
    rows = event.standings[canvas.select_page(len(event.standings)) :][:ROWS_PER_PAGE]
    column_count = 2 if len(rows) in (2, 4) else 3
    lines = split_rows(area, *[0] * math.ceil(len(rows) / column_count), gap=6)
    cells = (cell for line in lines for cell in split_columns(line, *[0] * column_count, gap=6))
    for cell, row in zip(cells, rows, strict=False):
        canvas.draw_box(cell)
        cell.adjust(12, 0, -14, 0)
        racer, is_tall = race.racers[row.entrant], cell.height() > 80
        tone = "accent" if row.position == 1 and row.total else "text"
        total = event.total_unit.format_amount(row.total or 0)
        width = canvas.draw_text(cell, total, 52 if is_tall else 32, tone, bold=True, align=RIGHT)
        cell.adjust(0, 0, -width - 12, 0)
        if is_tall:
            cell, note_rect = split_rows(cell.adjusted(0, 6, 0, -6), 0, 34, gap=0)
            canvas.draw_caption(note_rect, row.status or _describe_racer(race, row.entrant))
        elif row.status:
            note = format_ordinal(racer.place) if racer.place else "out"
            cell.adjust(0, 0, -canvas.draw_text(cell, note, 26, "warn", align=RIGHT) - 8, 0)
        canvas.draw_entrant(cell, event.entrants[row.entrant], 28)


def _describe_racer(race: RaceResult, racer: int) -> str:
    if bounty := race.racers[racer].bounty:
        return f"{format_money(bounty)} bounty"
    skill = race.pieces[answer_keys.build_racer_key(racer)].skill
    return f"Drive skill {skill}" if skill else ""
