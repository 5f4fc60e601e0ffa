"""The projector scenes of Neon Burn."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QRectF

from rallymarshal.campaign.views.public_view import EventView
from rallymarshal.core.explanations import Unit
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_signed
from rallymarshal.games.neon_burn.rules.result import DieStatus, Grade, Racer, SegmentResult, Step
from rallymarshal.games.neon_burn.rules.setup import FOCUS, FUEL, INTEGRITY, POSITION
from rallymarshal.games.neon_burn.rules.slots import find_surviving_die
from rallymarshal_ui.framework.canvas import (
    Canvas,
    Scene,
    draw_column_headers,
    split_columns,
    split_rows,
)
from rallymarshal_ui.games.neon_burn.race import drawing
from rallymarshal_ui.games.neon_burn.race.drawing import add_traffic_entrant
from rallymarshal_ui.games.neon_burn.race.formatting import describe_kind_and_lap, describe_step
from rallymarshal_ui.projector import scenes
from rallymarshal_ui.theme.painting import RIGHT

_RESOURCE_TITLES = {FUEL: "Fuel", INTEGRITY: "Int.", FOCUS: "Foc."}
_MAX_STACKED_RACERS = 6
"""With more racers, the slots are beside the table instead of below it."""
_MAX_NUMBERED_SEGMENTS = 20


def build_scene(event: EventView) -> Scene:
    result: SegmentResult | None = event.result
    if result is None or event.stage_closed:
        return partial(scenes.draw_standings, event)
    return partial(draw_segment, event)


def draw_segment(event: EventView, canvas: Canvas) -> None:
    """Draw the track, every racer's pool and resources, and the slots."""
    result: SegmentResult = event.result
    table = _draw_header(event, canvas)
    if result.slot_count:
        if len(result.racers) <= _MAX_STACKED_RACERS:
            table, slots_area = split_rows(table, 0, 220, gap=4)
            column_count = result.slot_count
        else:
            table, slots_area = split_columns(table, max(table.width() * 0.62, 750), 0, gap=10)
            slots_area.adjust(0, 0, 0, -6)
            column_count = 1 if result.slot_count <= 3 else 2
        _draw_slots(event, canvas, slots_area, column_count)
    _draw_table(event, canvas, table)


def _draw_slots(event: EventView, canvas: Canvas, area: QRectF, column_count: int) -> None:
    result: SegmentResult = event.result
    entrant_infos, slots = add_traffic_entrant(event.entrants), result.get_slots()
    rects = drawing.compute_grid_rects(area, len(slots), column_count, 8)
    for rect, (number, dice) in zip(rects, slots.items(), strict=True):
        text, tone = drawing.describe_survivor(result, dice, entrant_infos)
        if text and rect.width() < 260:
            survivor = find_surviving_die(dice)
            text = f"#{entrant_infos[survivor.owner].number}" if survivor else "None"
        drawing.draw_slot_frame(canvas.display_list, rect, number, (text, tone), 26, "panel")
        for cell, die in zip(drawing.compute_die_cells(rect, len(dice), 26), dice, strict=True):
            drawing.draw_placed_die(canvas.display_list, cell, die, entrant_infos[die.owner], 26)


def _draw_table(event: EventView, canvas: Canvas, area: QRectF) -> None:
    result: SegmentResult = event.result
    entrant_infos, is_wide = add_traffic_entrant(event.entrants), area.width() > 1000
    is_roll_off = result.step in (Step.LINE_UP, Step.ROLL_OFF)
    resource_widths = (60, 110, 80) if is_wide else (54, 42, 54)
    widths = (area.width() * 0.27, 0, *resource_widths, 104)
    titles = (f">{name if is_wide else title}" for name, title in _RESOURCE_TITLES.items())
    dice_title = "Roll-off" if is_roll_off else "Pool (solid: Bonus in hand)" if is_wide else "Pool"
    area = draw_column_headers(canvas, area, widths, "", dice_title, *titles, f">{POSITION}")
    for row, (racer, state) in canvas.draw_rows(
        area,
        _list_racers(result),
        max_height=scenes.MAX_ROW_HEIGHT,
        rows_per_page=scenes.MAX_UNPAGED_ROWS,
    ):
        if racer == result.turn:
            canvas.draw_box(row.adjusted(-20, 0, 20, 0), "chosen", "accent")
        name, dice, *resource_rects, position = split_columns(row, *widths)
        size = 26 if row.height() < 50 else scenes.scale_text_size(row, 30)
        canvas.draw_entrant(name.adjusted(-12, 0, 12, 0), entrant_infos[racer], size)
        if state.out_reason:
            canvas.draw_text(dice, f"Out: {state.out_reason}", 26, "bad")
        elif is_roll_off:
            canvas.draw_text(dice, ", ".join(map(str, state.roll_off)), size, bold=True)
        elif state.dice:
            _draw_pool(canvas, dice.adjusted(0, 0, 12, 0), result, state, entrant_infos[racer])
        elif state.pool:
            canvas.draw_text(dice, f"{state.pool.total}d6 to roll", size, "muted")
        for rect, resource in zip(resource_rects, _RESOURCE_TITLES, strict=True):
            if (points := state.resources.get(resource)) is not None:
                tone = "text" if points > 2 else "bad"
                canvas.draw_text(rect.adjusted(-14, 0, 0, 0), str(points), size, tone, align=RIGHT)
        _draw_position(canvas, position, state)


def _draw_pool(
    canvas: Canvas, area: QRectF, result: SegmentResult, state: Racer, entrant_info: EntrantInfo
) -> None:
    """Draw every die of a pool. Only a Bonus that isn't in a slot is solid."""
    pitch = min(area.width() / len(state.dice), area.height(), 84)
    for index, die in enumerate(state.dice):
        grade, size = result.grade_die(die), pitch * 0.86
        colour = {Grade.FAILURE: "bad", Grade.BASIC: "muted"}.get(grade, entrant_info.colour)
        canvas.display_list.add_command(
            drawing.draw_die,
            QRectF(area.left() + index * pitch, area.center().y() - size / 2, size, size),
            die.face,
            colour,
            DieStatus.OPEN if die.slot else die.status,
            is_hollow=grade is not Grade.BONUS or die.slot is not None,
        )


def _list_racers(result: SegmentResult) -> list[tuple[int, Racer]]:
    return list(result.racers.items())


def _draw_position(canvas: Canvas, area: QRectF, state: Racer) -> None:
    if POSITION in state.resources:
        canvas.draw_text(
            area, Unit.NUMBER.format_amount(state.position), 32, bold=True, align=RIGHT
        )
        if position_change := state.position - state.start_position:
            tone = "good" if position_change > 0 else "bad"
            canvas.draw_text(
                area.adjusted(0, 0, -54, 0), format_signed(position_change), 26, tone, align=RIGHT
            )


def _draw_header(event: EventView, canvas: Canvas) -> QRectF:
    """Draw the heading and the strip below it, and return the remaining area."""
    result: SegmentResult = event.result
    overline = " · ".join([event.name, *describe_kind_and_lap(result)])
    canvas.draw_heading(" · ".join(filter(None, (result.title, result.name))), overline)
    track, strip, body = split_rows(canvas.body.adjusted(0, -14, 0, 26), 34, 54, 0, gap=6)
    _draw_track(canvas, track, result)
    facts = {
        "Difficulty": str(result.difficulty.total) if result.difficulty else "?",
        "Width": str(result.width.total) if result.width else "∞",
    }
    *fact_rects, turn_rect = split_columns(strip, 200, 160, 0, gap=10)
    for area, (name, value) in zip(fact_rects, facts.items(), strict=True):
        canvas.draw_box(area, "raised")
        canvas.draw_text(area.adjusted(16, 0, 0, 0), name, 26, "muted")
        canvas.draw_text(area.adjusted(0, 0, -16, 0), value, 42, bold=True, align=RIGHT)
    _draw_turn(canvas, turn_rect, result, add_traffic_entrant(event.entrants))
    return body


def _draw_track(canvas: Canvas, area: QRectF, result: SegmentResult) -> None:
    """Draw a cell for each Segment, grouped by lap. The Segments ahead are secret, so are blank."""
    lap_length = result.segment_count // result.laps
    is_numbered = result.segment_count <= _MAX_NUMBERED_SEGMENTS
    for lap, lap_rect in enumerate(split_columns(area, *[0] * result.laps, gap=20)):
        cells = split_columns(lap_rect, *[0] * lap_length, gap=4 * is_numbered)
        for number, cell in enumerate(cells, lap * lap_length + 1):
            fill = (
                "accent"
                if number == result.number
                else "faint"
                if number < result.number
                else "raised"
            )
            canvas.draw_chip(cell, str(number) if is_numbered else "", fill)


def _draw_turn(
    canvas: Canvas, area: QRectF, result: SegmentResult, entrant_infos: Mapping[int, EntrantInfo]
) -> None:
    """Draw whose turn or which step it is, followed by the latest attack."""
    text = describe_step(result)
    if result.turn is not None:
        verb = "places" if result.step is Step.PLACE else "spends"
        text = f"{entrant_infos[result.turn].name} {verb}"
    area.adjust(canvas.draw_fitted_text(area, text, 34, "accent") + 20, 0, 0, 0)
    attacks = [
        f"{entrant_infos[racer].name} {attack}"
        for racer, state in _list_racers(result)
        for attack in state.attacks
    ]
    if attacks and area.width() > 200:
        canvas.draw_text(area, attacks[-1], 26, "warn", align=RIGHT)
