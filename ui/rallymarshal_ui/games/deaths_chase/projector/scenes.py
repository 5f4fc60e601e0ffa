"""The projector scenes of Death's Chase: the Race Order, the current turn and the pits."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from rallymarshal.campaign.views.public_view import EventView
from rallymarshal.core.text import capitalize_first
from rallymarshal.games.deaths_chase.rules.cards import Card
from rallymarshal.games.deaths_chase.rules.result import Declaration, RoundResult, Step
from rallymarshal_ui.framework.canvas import (
    ROWS_PER_PAGE,
    Canvas,
    Scene,
    draw_column_headers,
    split_columns,
    split_rows,
)
from rallymarshal_ui.games.deaths_chase.race import card_faces
from rallymarshal_ui.games.deaths_chase.race.formatting import (
    build_turn_facts,
    describe_action,
    describe_card,
    describe_incidents,
    format_dice,
    format_movement,
    format_total,
    get_visible_cards,
)
from rallymarshal_ui.projector import scenes
from rallymarshal_ui.projector.playlist import Playlist, PlaylistItem
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import RIGHT, measure_text

_AIRCRAFT_HALF = (
    (0.5, 0),
    (0.4, 0.12),
    (0.2, 0.15),
    (0.06, 0.5),
    (-0.1, 0.5),
    (-0.12, 0.14),
    (-0.36, 0.08),
    (-0.44, 0.28),
    (-0.5, 0.28),
    (-0.48, 0),
)
"""One side of an aircraft's outline, from nose to tail, in a unit square around the origin."""


def build_scene(event: EventView) -> Scene:
    result: RoundResult | None = event.result
    if result is None or event.finished:
        return partial(scenes.draw_standings, event)
    if result.step is not Step.PITS:
        return Playlist(
            [
                PlaylistItem(
                    "Race Order", partial(draw_race_order, event), (event.id, tuple(result.order))
                )
            ]
        )
    revision = event.id, result.lap
    charts = [
        PlaylistItem(
            chart.title, partial(scenes.draw_chart, chart, event.name), revision, repeats=True
        )
        for chart in event.charts
        if chart.id == "positions"
    ]
    return Playlist(
        [*charts, PlaylistItem("Pits", partial(draw_pits, event), revision, 15, repeats=True)]
    )


def draw_race_order(event: EventView, canvas: Canvas) -> None:
    result: RoundResult = event.result
    overline = [event.name, "Weapons free" if result.is_armed else "Sounding lap"]
    overline += ["Difficult terrain"] * result.difficult_terrain
    canvas.draw_heading(result.title if result.is_dealt else "The deal", " · ".join(overline))
    course, body = split_rows(canvas.body, _get_course_height(result), 0, gap=8)
    _draw_course(event, canvas, course)
    racers = [*result.order, *result.crashed]
    if result.active_racer is not None:
        turn_rect, body = split_rows(body, 44, 0, gap=4)
        _draw_turn(event, canvas, turn_rect)
        # If the racers don't fit on one page, show the rows around the active racer.
        first_index = min(
            racers.index(result.active_racer) - ROWS_PER_PAGE // 2, len(racers) - ROWS_PER_PAGE
        )
        racers = racers[max(first_index, 0) :][:ROWS_PER_PAGE]
    for area, racer in _draw_racer_rows(
        event, canvas, body, racers, _compute_previous_indexes(result, racers)
    ):
        _draw_round_cells(result, canvas, area, racer)


def draw_pits(event: EventView, canvas: Canvas) -> None:
    result: RoundResult = event.result
    next_lap_text = (
        f"Lap {result.lap} of {result.laps} is next" + " · Weapons free" * result.is_armed
    )
    canvas.draw_heading("In the pits", f"{event.name} · {next_lap_text}")
    course, body = split_rows(canvas.body, _get_course_height(result), 0, gap=8)
    _draw_course(event, canvas, course)
    *_, previous_lap = (s for s in result.history if s.lap < result.lap - 1 or not s.round)
    for area, racer in _draw_racer_rows(event, canvas, body, [*result.order, *result.crashed]):
        if racer in result.crashed:
            canvas.draw_text(area, describe_action(result, racer), 28, "bad")
        elif gain := previous_lap.order.index(racer) - result.order.index(racer):
            text = f"{format_movement(gain)} on lap {result.lap - 1}"
            canvas.draw_text(area, text, 28, "good" if gain > 0 else "bad")
        else:
            canvas.draw_caption(area, f"Same place as before lap {result.lap - 1}")


def _compute_previous_indexes(result: RoundResult, racers: list[int]) -> list[int]:
    passes = [
        (r, t.racer_ahead) for r, t in result.turns.items() if t.declaration is Declaration.POSITION
    ]
    previous_indexes = list(range(len(racers)))
    for racer, passed_racer in passes[-1:]:
        if racer in racers and passed_racer in racers:
            index, other_index = racers.index(racer), racers.index(passed_racer)
            previous_indexes[index], previous_indexes[other_index] = other_index, index
    return previous_indexes


def _get_course_height(result: RoundResult) -> int:
    return 170 if len(result.states) <= 6 else 84


def _draw_course(event: EventView, canvas: Canvas, area: QRectF) -> None:
    """Draw the aircraft in Race Order, flying to the right, above the rounds of each lap."""
    result: RoundResult = event.result
    canvas.draw_box(area)
    sky, laps = split_rows(area.adjusted(20, 6, -20, -2), 0, 30, gap=0)
    for lap, lap_rect in enumerate(split_columns(laps, *[0] * result.laps), 1):
        tone = "accent" if lap == result.lap else "muted"
        text_width = canvas.draw_text(lap_rect, f"Lap {lap}", 26, tone) if result.laps < 7 else 0
        bar = lap_rect.adjusted(text_width + 10, 11, 0, -11)
        for number, part in enumerate(split_columns(bar, *[0] * result.rounds, gap=2), 1):
            step, current_step = (lap, number), (result.lap, result.round)
            tone = "muted" if step < current_step else "accent" if step == current_step else "line"
            canvas.draw_box(part, tone)
    pitch = sky.width() / max(len(result.order), 1)
    height = min(sky.height() - 4, pitch / 2)
    for index, racer in enumerate(result.order):
        rect = QRectF(0, 0, height * 1.8, height)
        rect.moveCenter(QPointF(sky.right() - (index + 0.5) * pitch, sky.center().y()))
        entrant_info = event.entrants[racer]
        canvas.display_list.add_command(_paint_aircraft, rect, entrant_info.colour)
        plate = QRectF(0, 0, height * 0.85, height * 0.62)
        plate.moveCenter(rect.center())
        canvas.display_list.add_plate(plate, entrant_info.number, entrant_info.colour)


def _paint_aircraft(painter: QPainter, area: QRectF, colour: str) -> None:
    outline = [*_AIRCRAFT_HALF, *((x, -y) for x, y in reversed(_AIRCRAFT_HALF))]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.get_colour(colour))
    painter.drawPolygon(
        [area.center() + QPointF(x * area.width(), y * area.height()) for x, y in outline]
    )


def _draw_racer_rows(
    event: EventView,
    canvas: Canvas,
    body: QRectF,
    racers: list[int],
    previous_indexes: Sequence[int] = (),
) -> Iterator[tuple[QRectF, int]]:
    """Draw each racer's position, name, wounds and Bennies, and yield the rest of the row."""
    result: RoundResult = event.result
    widths = (40, canvas.width * 0.2, 0, 100, 100)
    body = draw_column_headers(canvas, body, widths, "", "", "", ">Wounds", ">Bennies")
    for area, racer in canvas.draw_rows(
        body, racers, previous_indexes=previous_indexes, max_height=scenes.MAX_ROW_HEIGHT
    ):
        if racer == result.active_racer:
            canvas.draw_box(area.adjusted(-20, 0, 20, 0), "chosen", "accent")
        number, name, remaining_rect, wounds, bennies = split_columns(area, *widths)
        is_ranked, state = result.is_dealt and racer in result.order, result.states[racer]
        position = result.order.index(racer) + 1 if is_ranked else None
        scenes.draw_position(canvas, number.adjusted(-16, 0, 0, 0), position)
        size = scenes.scale_text_size(area, 27)
        canvas.draw_entrant(name, event.entrants[racer], size)
        for rect, count, tone in ((wounds, state.wounds, "bad"), (bennies, state.bennies, "text")):
            canvas.draw_text(
                rect,
                str(count or "–"),
                size + 3,
                tone if count else "muted",
                bold=True,
                align=RIGHT,
            )
        yield remaining_rect, racer


def _draw_round_cells(result: RoundResult, canvas: Canvas, area: QRectF, racer: int) -> None:
    is_tall = area.height() > 75
    cards_rect, text_rect = split_columns(area, 120 if is_tall else 104, 0, gap=12)
    kept_card = result.kept_cards.get(racer)
    hand = (kept_card,) if result.turns and kept_card else get_visible_cards(result, racer)
    if is_tall:
        inset = max(area.height() - 130, 8) / 2
        rects = card_faces.compute_hand_rects(cards_rect.adjusted(0, inset, 0, -inset), len(hand))
        for rect, card in zip(rects, hand, strict=True):
            card_faces.draw_hand_card(canvas.display_list, rect, card, kept_card)
    elif hand:
        _draw_card_label(canvas, cards_rect, hand[-1], len(hand) - 1)
    if incidents := describe_incidents(result, racer):
        text, state = ", ".join(incidents), result.states[racer]
        tone = "bad" if state.out else "text" if racer in result.incidents else "muted"
        # Drop the oldest incidents, not the newest, if the text is too long.
        capacity = text_rect.width() * (int(area.height() / 34) * 0.85 if is_tall else 1)
        while incidents[1:] and measure_text(text, theme.get_pixel_font(26)) > capacity:
            incidents = incidents[1:]
            text = "… " + ", ".join(incidents)
    else:
        text, tone = describe_card(result, racer)
        if (check := result.checks.get(racer)) and check.outcome and not kept_card:
            text = f"Rolled {format_total(check.outcome)}: {check.outcome}"
    if is_tall:
        canvas.draw_paragraph(text_rect, capitalize_first(text), 26, tone, centred=True)
    else:
        canvas.draw_text(text_rect, capitalize_first(text), 26, tone)


def _draw_card_label(canvas: Canvas, area: QRectF, card: Card | None, other_count: int) -> None:
    """Draw `card` as text, for a row in which its face would be illegible."""
    label, count_rect = split_columns(area.adjusted(0, 1, 0, -1), 72, 0, gap=2)
    canvas.display_list.add_command(card_faces.draw_card_label, label, card)
    canvas.draw_caption(count_rect.adjusted(0, 0, 12, 0), f"+{other_count}" if other_count else "")


def _draw_turn(event: EventView, canvas: Canvas, area: QRectF) -> None:
    """Draw one line with what the active racer decides with, or the roll that is awaited."""
    result: RoundResult = event.result
    assert result.active_racer is not None
    turn = result.turns[result.active_racer]
    advantage, target, range_fact, complication = build_turn_facts(result, event.entrants)
    parts = [f"{'Advantage' if turn.advantage else 'No advantage'}: {advantage.detail}"]
    parts.append(range_fact.detail if turn.attack else target.detail)
    if turn.checks and not (check := turn.checks[-1]).is_final:
        parts = [f"{check.modifiers.text}: {format_dice(check)}"]
        if check.outcome:
            parts.append(f"rolled {format_total(check.outcome)}")
        elif turn.declaration is None and len(turn.checks) == 1:
            parts.append(complication.detail)
    elif turn.events and (turn.declaration or turn.checks[1:] or turn.damage_rolls):
        parts = turn.events[-1:]
    name_rect = area.adjusted(0, 0, -area.width() * 0.72, 0)
    name = event.entrants[result.active_racer].name
    area.adjust(canvas.draw_text(name_rect, name, 32, "accent", bold=True) + 20, 0, 0, 0)
    canvas.draw_text(area, " · ".join(parts), 28)
