"""Projector scenes for the speed reveal, hazard rolls, encounters and fights."""

from PySide6.QtCore import QRectF

from rallymarshal.campaign.views.public_view import EventView
from rallymarshal.core.standings import compute_positions
from rallymarshal.core.text import format_signed
from rallymarshal.core.times import format_gap, format_time
from rallymarshal.games.death_rally.rules import conditions, fights
from rallymarshal.games.death_rally.rules.result import (
    Encounter,
    FightState,
    Hazard,
    Outcome,
    StageResult,
)
from rallymarshal_ui.framework.canvas import (
    SLIDE_START,
    Canvas,
    draw_column_headers,
    split_columns,
    split_rows,
)
from rallymarshal_ui.games.death_rally.projector.pre_race_scenes import draw_stage_heading
from rallymarshal_ui.projector import scenes
from rallymarshal_ui.theme.painting import CENTRE, RIGHT


def draw_speed_reveal(event: EventView, canvas: Canvas) -> None:
    result: StageResult = event.result
    draw_stage_heading(
        canvas, event, result, "The speeds are in" if result.speeds else "Nobody starts"
    )
    totals = {car: result.starts[car] + eta for car, eta in result.etas.items()}
    projected_positions, start_positions = (
        compute_positions(totals),
        compute_positions(result.starts),
    )
    order = [
        *projected_positions,
        *(car for car in result.starts if car not in projected_positions),
    ]
    table, footer = split_rows(canvas.body, 0, 40, gap=0)
    widths = (50, 66, 0, 110, 170, 190)
    table = draw_column_headers(
        canvas, table, widths, "", "", "Projected order", ">mph", ">ETA", ">Gap"
    )
    start_indexes, best_total = (
        {car: index for index, car in enumerate(result.starts)},
        min(totals.values(), default=0),
    )
    for area, car in canvas.draw_rows(
        table, order, previous_indexes=[start_indexes[car] for car in order]
    ):
        position_rect, movement_rect, name, mph, eta, gap = split_columns(area, *widths)
        canvas.draw_entrant(name, event.entrants[car], show_team=True)
        if car not in projected_positions:
            canvas.draw_text(gap, "no start", 30, "muted", align=RIGHT)
            continue
        scenes.draw_position(
            canvas,
            position_rect,
            projected_positions[car] if canvas.ease_progress(SLIDE_START) else None,
        )
        if any(result.starts.values()):
            scenes.draw_movement(
                canvas, movement_rect, start_positions[car] - projected_positions[car]
            )
        count_up_progress = canvas.ease_progress(0, SLIDE_START)
        speed = (
            result.speeds[car]
            if count_up_progress == 1
            else round(result.speeds[car] * count_up_progress)
        )
        canvas.draw_fitted_text(mph, f"{speed:g}", 40, "accent", align=RIGHT)
        canvas.draw_text(eta, format_time(result.etas[car]), 30, align=RIGHT)
        gap_text = format_gap(totals[car] - best_total) if totals[car] > best_total else "–"
        canvas.draw_text(gap, gap_text, 30, "muted", align=RIGHT)
    if result.non_finisher:
        text = f"Non-finisher time {format_time(result.non_finisher.total)}"
        canvas.draw_text(footer.adjusted(0, 0, -20, 0), text, 28, "warn", bold=True, align=RIGHT)


def draw_hazards(event: EventView, canvas: Canvas) -> None:
    result: StageResult = event.result
    draw_stage_heading(canvas, event, result, "Hazards")
    widths = (0, 70, 70, 104, 64, canvas.body.width() * 0.33)
    headers = ("", ">mph", ">2d6", ">Modifier", ">Sum", "   Result")
    table = draw_column_headers(canvas, canvas.body, widths, *headers)
    for area, (car, speed) in canvas.draw_rows(table, list(result.speeds.items())):
        name, mph, dice, modifier, total, outcome = split_columns(area, *widths)
        canvas.draw_entrant(name, event.entrants[car], 30)
        canvas.draw_text(mph, f"{speed:g}", 28, "muted", align=RIGHT)
        side = min(area.height() - 8, 56)
        face = QRectF(dice.right() - side, dice.center().y() - side / 2, side, side)
        if (hazard := result.hazards.get(car)) is None:
            canvas.draw_box(face, "ground", "line")
            if car in result.modifiers:
                canvas.draw_text(
                    modifier, format_signed(result.modifiers[car].total), 30, "muted", align=RIGHT
                )
            continue
        canvas.draw_box(face.translated(-7, -2), "faint")
        canvas.draw_chip(face, str(hazard.roll), "text", int(side * 0.64))
        canvas.draw_text(
            modifier, format_signed(hazard.total - hazard.roll), 30, "muted", align=RIGHT
        )
        text, tone = _describe_outcome(hazard)
        canvas.draw_text(total, str(hazard.total).replace("-", "−"), 34, bold=True, align=RIGHT)
        canvas.draw_fitted_text(outcome.adjusted(20, 0, 0, 0), text, 30, tone)


def _describe_outcome(hazard: Hazard) -> tuple[str, str]:
    if hazard.drivable is False:
        return f"{hazard.row.name}: out", "bad"
    if hazard.delay:
        return f"{hazard.row.name}, {format_gap(hazard.delay).removesuffix('.0')}", "warn"
    row = hazard.row
    causes_damage = row.ask or row.random_tires or row.every_tire or row.underbody or row.rams_dp
    return row.name, "bad" if row.ask else "warn" if causes_damage else "good"


def _list_encounter_details(encounter: Encounter) -> list[str]:
    """Return the public lines. Text after the row's first sentence is for the referee only."""
    first, separator, _ = encounter.row.text.partition(". ")
    kit = ", ".join(f"{number} {name}" for name, number in encounter.kit.items())
    lines = (
        first + separator.strip(),
        encounter.start,
        kit,
        encounter.ending.name if encounter.ending else "",
    )
    return [line for line in lines if line]


def draw_encounter(event: EventView, car: int, canvas: Canvas) -> None:
    result: StageResult = event.result
    draw_stage_heading(canvas, event, result, "Encounter")
    encounter = result.encounters[car]
    margin = max(130 - 35 * len(_list_encounter_details(encounter)), 0)
    card = canvas.body.adjusted(0, margin, 0, -margin - 20)
    canvas.draw_box(card, outline="accent")
    entrant_rect, title_rect, body = split_rows(card.adjusted(50, 40, -50, -30), 80, 130, 0)
    canvas.draw_entrant(entrant_rect, event.entrants[car], 48, show_team=True)
    canvas.draw_fitted_text(title_rect, encounter.row.name, 96, "accent")
    for line in _list_encounter_details(encounter):
        body.setTop(body.top() + canvas.draw_paragraph(body, line, 38) + 14)


def draw_fight(event: EventView, card: FightState, canvas: Canvas) -> None:
    result: StageResult = event.result
    stage_conditions, terms = result.conditions, event.public_schedule.fight
    assert stage_conditions is not None
    cars = card.fight.cars
    miles = [
        round(stage_conditions.miles * overtake.fraction, 1)
        for overtake in result.passes
        if overtake.ahead in cars and overtake.behind in cars
    ]
    title = (
        "The fight is over" if card.done else f"Fight at mile {miles[0]:g}" if miles else "Fight"
    )
    draw_stage_heading(canvas, event, result, title)
    enemies = [
        (c, encounter) for c in card.encounters if (encounter := result.encounters[c]).revealed
    ]
    tiles, body = split_rows(canvas.body, 104, 0)
    facts = {
        "Road": stage_conditions.road.name,
        "Lanes": str(stage_conditions.road.lanes or "–"),
        "Weather" + ", night" * stage_conditions.night: stage_conditions.weather.name,
        "D": format_signed(stage_conditions.d),
        "Visibility": format_signed(event.public_schedule.visibility),
        "Getaway": f'{terms.escape_gap}"',
    }
    for area, fact in zip(
        split_columns(tiles, 0, 120, 0, 100, 150, 150, gap=10), facts.items(), strict=True
    ):
        canvas.draw_tile(area, *fact)
    if len(cars) <= 4:
        road, body = split_rows(body, 110, 0)
        _draw_road(canvas, road, event, card)
    if enemies:
        body, side = split_columns(body, 0, body.width() * 0.36)
        for area, (car, encounter) in zip(
            split_rows(side, *[0] * len(enemies)), enemies, strict=True
        ):
            _draw_enemies(canvas, area, event.entrants[car].name, encounter)
    if len(cars) <= 8:
        body, footer = split_rows(body, 0, 36, gap=2)
        canvas.draw_caption(footer, " ".join(conditions.list_reminders(stage_conditions)[:1]))
    _draw_line_up(canvas, body, event, card, is_full_width=not enemies)


def _draw_line_up(
    canvas: Canvas, area: QRectF, event: EventView, card: FightState, *, is_full_width: bool
) -> None:
    result: StageResult = event.result
    # Beside the enemy card, the table has room for either the starting gaps or the outcomes.
    has_started = card.done or any(outcome != Outcome() for outcome in card.outcomes.values())
    show_gaps = is_full_width or not has_started
    widths = (
        0,
        70 if show_gaps else 1,
        64,
        area.width() * (0.46 if is_full_width else 0.35 if has_started else 0.2),
    )
    table = draw_column_headers(canvas, area, widths, "Line-up", ">Back" * show_gaps, ">mph", "")
    for row_rect, (index, car) in canvas.draw_rows(table, list(enumerate(card.fight.cars))):
        name, gap_rect, mph, outcome_rect = split_columns(row_rect, *widths)
        canvas.draw_entrant(name, event.entrants[car], 30)
        gap = f'{index * event.public_schedule.fight.start_gap}"' if index else "front"
        canvas.draw_text(gap_rect, gap * show_gaps, 28, "muted", align=RIGHT)
        speed = f"{result.speeds[car]:g}" if car in result.speeds else "–"
        canvas.draw_fitted_text(mph, speed, 32, align=RIGHT)
        outcome = card.outcomes[car]
        description = fights.describe_outcome(outcome, lambda other: event.entrants[other].name)
        dead_seats = [
            s for s in result.crews[car] if s in result.fates and result.fates[s].is_fatal
        ]
        description += "".join(f"; {result.people[seat]} died" for seat in dead_seats)
        if card.done or dead_seats or outcome != Outcome():
            tone = "bad" if outcome.wrecked or dead_seats else "good" if outcome.kills else "text"
            canvas.draw_paragraph(
                outcome_rect.adjusted(10, 0, 0, 0), description, 26, tone, centred=True
            )


def _draw_road(canvas: Canvas, area: QRectF, event: EventView, card: FightState) -> None:
    """Draw the cars in their starting order, with the front car on the right."""
    canvas.draw_box(area, "raised")
    for left in range(int(area.left()) + 20, int(area.right()) - 50, 90):
        canvas.draw_box(QRectF(left, area.center().y() - 2, 46, 4), "faint")
    for index, car in enumerate(card.fight.cars):
        entrant_info, pitch = event.entrants[car], min(area.width() / 4.4, 300)
        centre_x = area.center().x() + pitch * ((len(card.fight.cars) - 1) / 2 - index)
        centre_x -= 120 * (1 - canvas.ease_progress()) * (not card.done)
        body = QRectF(centre_x - 55, area.center().y() - 28, 110, 56)
        canvas.draw_chip(body, entrant_info.number, entrant_info.colour, 34)
        wrecked = card.outcomes[car].wrecked
        symbol_rect = QRectF(body.right(), body.top(), 50, 56)
        canvas.draw_text(
            symbol_rect, "✗" if wrecked else "▶", 34, "bad" if wrecked else "text", align=CENTRE
        )


def _draw_enemies(canvas: Canvas, area: QRectF, target_name: str, encounter: Encounter) -> None:
    canvas.draw_box(area, outline="bad")
    header, name, body = split_rows(area.adjusted(20, 10, -16, -8), 34, 54, 0, gap=0)
    canvas.draw_caption(header, f"{target_name} meets")
    canvas.draw_fitted_text(name, encounter.row.name, 42, "bad")
    for line in _list_encounter_details(encounter):
        body.setTop(body.top() + canvas.draw_paragraph(body, line, 26) + 8)
