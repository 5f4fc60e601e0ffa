"""The projector scene of a tracked fight."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from PySide6.QtCore import QRectF

from rallymarshal.car_wars.combat.enums import Motion, Outcome, Posture, Presence
from rallymarshal.car_wars.combat.events import EventKind
from rallymarshal.car_wars.combat.fight import TURN_END
from rallymarshal.car_wars.combat.public_view import PublicCombatant, PublicFight
from rallymarshal.core.text import format_count, format_signed, join_names
from rallymarshal.games.death_rally.rules.fight_view import FightView
from rallymarshal_ui.framework.canvas import HEIGHT, Canvas, split_columns, split_rows
from rallymarshal_ui.games.death_rally.projector.fight_log import TurnEvent, draw_fight_log
from rallymarshal_ui.games.death_rally.road_view import assign_colours, draw_road
from rallymarshal_ui.theme.painting import CENTRE, LEFT, RIGHT

_MARGIN = 30
_MAX_STACKED_COUNT = 4
"""With more combatants, the log is beside their table instead of below it."""
_ROWS_PER_PAGE = 12
_HEADER_HEIGHT = 36
_MAX_WRECK_DISTANCE = 24
"""In inches."""


def draw_tracked_fight(
    view: FightView, history: Sequence[TurnEvent], canvas: Canvas, *, is_replay: bool = False
) -> None:
    """history holds the events of earlier turns, which fill the log behind those of this turn."""
    fight = view.fight
    colours, count = assign_colours(fight, view.colours), len(fight.combatants)
    is_stacked = count <= _MAX_STACKED_COUNT
    area = QRectF(_MARGIN, 18, canvas.width - 2 * _MARGIN, HEIGHT - 18 - 32)
    heading, road, body = split_rows(area, 104, 210 if count <= 8 else 200, 0, gap=8)
    _draw_heading(canvas, heading, view, is_replay=is_replay)
    canvas.draw_box(road)
    road.adjust(10, 2, -10, 0)
    draw_road(canvas.display_list, road, _omit_distant_wrecks(fight), colours, text_size=26)
    if is_stacked:
        table, log = split_rows(body, _HEADER_HEIGHT + count * (76 if count <= 2 else 56), 0, gap=4)
    else:
        table, log = split_columns(body, 690 + (body.width() - 1140) * 0.45, 0, gap=12)
    _draw_combatants(canvas, table, view, colours)
    if view.awaited_roll:
        log, prompt = split_rows(log, 0, 52 if is_stacked else 112, gap=6)
        canvas.draw_box(prompt, "raised", "accent")
        text_area = prompt.adjusted(16, 0, -10, 0)
        canvas.draw_paragraph(text_area, view.awaited_roll, 28, "accent", centred=True)
    events = [*history, *((fight.turn, event) for event in fight.events)]
    # The table shows the results of these.
    omitted_kinds = [EventKind.RECOVERY, *[EventKind.SPEED] * (not is_stacked)]
    events = [item for item in events if item[1].kind not in omitted_kinds]
    draw_fight_log(canvas, log, events, 30 if count <= 2 else 26, is_paged=not is_replay)


def _is_stopped_wreck(combatant: PublicCombatant) -> bool:
    return combatant.is_wrecked and not combatant.speed


def _omit_distant_wrecks(fight: PublicFight) -> PublicFight:
    """Return fight without the wrecks that it has left behind, which would shrink the scale."""
    positions = [c.box.position for c in fight.combatants if not _is_stopped_wreck(c)]
    if not positions:
        return fight
    start, end = min(positions) - _MAX_WRECK_DISTANCE, max(positions) + _MAX_WRECK_DISTANCE
    nearby = tuple(c for c in fight.combatants if start <= c.box.position <= end)
    return replace(fight, combatants=nearby)


def _draw_heading(canvas: Canvas, area: QRectF, view: FightView, *, is_replay: bool) -> None:
    fight, (overline, line) = view.fight, split_rows(area, 34, 0, gap=0)
    terms = _format_conditions(view)
    terms_width = canvas.draw_text(overline, terms, 26, "muted", align=RIGHT)
    name_area = overline.adjusted(0, 0, -terms_width - 30, 0)
    canvas.draw_text(name_area, "Replay · " * is_replay + view.name, 26, "muted", bold=True)
    if fight.outcome:
        canvas.draw_fitted_text(line, _describe_ending(view), 58, "accent")
        return
    turn_area, label, phases = split_columns(line, 0, 130, 5 * 76, gap=14)
    suffix = "" if is_replay else {0: ": start", TURN_END: ": end"}.get(fight.phase, "")
    canvas.draw_fitted_text(turn_area, f"Turn {fight.turn}{suffix}", 58)
    if is_replay:
        return
    if any(combatant.is_speed_pending for combatant in fight.combatants):
        canvas.draw_text(turn_area, "? Speed change pending", 26, "muted", align=RIGHT)
    canvas.draw_text(label, "Phase", 36, "muted", bold=True, align=RIGHT)
    boxes = split_columns(phases.adjusted(0, 6, 0, -4), *[0] * (TURN_END - 1), gap=8)
    for phase, box in enumerate(boxes, 1):
        if phase == fight.phase:
            canvas.draw_chip(box, str(phase), "accent", 48)
        else:
            canvas.draw_box(box)
            canvas.draw_text(box, str(phase), 30, "muted", align=CENTRE)


def _format_conditions(view: FightView) -> str:
    conditions = view.fight.conditions
    parts = [
        "off-road" * conditions.is_off_road,
        *(name.replace("_", " ") for name in conditions.features),
        f"weather D{conditions.weather_difficulty:+}" * bool(conditions.weather_difficulty),
        f"visibility {format_signed(view.visibility)}" * bool(view.visibility),
    ]
    text = " · ".join(filter(None, parts))
    return text[:1].upper() + text[1:]


def _describe_ending(view: FightView) -> str:
    fight = view.fight
    if fight.outcome is Outcome.ONE_SIDE_LEFT:
        winners = [c for c in fight.combatants if c.id in view.winner_ids]
        if len(winners) > 2:
            return f"Winner: {winners[0].side}"
        names = join_names(c.name for c in sorted(winners, key=lambda c: c.id))
        return f"{names} win{'s' * (len(winners) == 1)}" if winners else "Nobody is left fighting"
    endings = (event.text for event in reversed(fight.events) if event.kind is EventKind.END)
    return next(endings, "The fight is over")


def _draw_combatants(
    canvas: Canvas, area: QRectF, view: FightView, colours: Mapping[int, str]
) -> None:
    """Draw a row for each combatant in the order of moving, with the stopped wrecks last."""
    combatants = sorted(view.fight.combatants, key=_is_stopped_wreck)
    page_count = max(-(-len(combatants) // _ROWS_PER_PAGE), 1)
    canvas.page_count, page = max(canvas.page_count, page_count), canvas.page % page_count
    header, body = split_rows(area, _HEADER_HEIGHT, 0, gap=0)
    height = min(body.height() / max(min(len(combatants), _ROWS_PER_PAGE), 1), 84)
    is_wide = area.width() > 1000
    size = min(int(height * 0.62), 44) if is_wide else 28
    widths = (
        (0, 120, 130, 200, area.width() * 0.27)
        if is_wide
        else (0, 72, 72, 130, area.width() * 0.22)
    )
    title = f"Order ({page + 1} / {page_count})" if page_count > 1 else "Order of moving"
    captions = zip(
        split_columns(header.adjusted(10, 0, -6, 0), *widths, gap=10),
        (title, "mph", "Move", "Handling", ""),
        (LEFT, RIGHT, CENTRE, CENTRE, LEFT),
        strict=True,
    )
    for caption_area, caption, align in captions:
        canvas.draw_caption(caption_area, caption, align=align)
    for index, combatant in enumerate(combatants[page * _ROWS_PER_PAGE :][:_ROWS_PER_PAGE]):
        row = QRectF(body.left(), body.top() + index * height, body.width(), height - 4)
        canvas.draw_box(row)
        name, mph, move, handling, status = split_columns(
            row.adjusted(10, 0, -6, 0), *widths, gap=10
        )
        plate = QRectF(name.left(), name.center().y() - size * 0.58, size * 1.6, size * 1.16)
        canvas.display_list.add_plate(plate, str(combatant.id), colours[combatant.id])
        name.setLeft(plate.right() + 10)
        tone = "muted" if combatant.is_wrecked else "text"
        canvas.draw_fitted_text(name, combatant.name, size, tone)
        canvas.draw_fitted_text(mph, f"{combatant.speed:g}", size, tone, align=RIGHT)
        if not view.fight.outcome and 0 < view.fight.phase < TURN_END:
            _draw_move(canvas, move.adjusted(0, 3, 0, -3), combatant, size)
        if combatant.kind and not _is_stopped_wreck(combatant):
            text = f"{combatant.handling} of {combatant.max_handling}".replace("-", "−")
            tone = "warn" if combatant.handling < 0 else tone
            canvas.draw_fitted_text(handling, text, size, tone, align=CENTRE)
        statuses = _list_statuses(view, combatant)
        if statuses:
            text = ", ".join(text for text, _ in statuses[: 2 if is_wide else 1])
            canvas.draw_text(
                status, text[0].upper() + text[1:], 28 if is_wide else 26, statuses[0][1]
            )


def _draw_move(canvas: Canvas, area: QRectF, combatant: PublicCombatant, size: int) -> None:
    whole, fraction = divmod(combatant.distance, 1)
    symbol = {0.25: "¼", 0.5: "½", 0.75: "¾"}.get(fraction)
    text = f'{int(whole) or ""}{symbol}"' if symbol else f'{combatant.distance:.2g}"'
    if combatant.is_speed_pending:
        canvas.draw_fitted_text(area, f"{text}?", size, "muted", align=CENTRE)
    elif combatant.distance and not combatant.has_moved:
        canvas.draw_chip(area, text, "accent", size)
    else:
        canvas.draw_fitted_text(area, text if combatant.distance else "–", size, align=CENTRE)


def _list_statuses(view: FightView, combatant: PublicCombatant) -> list[tuple[str, str]]:
    """Return the text and tone of each status that applies, the most urgent first."""
    crash = combatant.crash.verb if combatant.crash else ""
    statuses: list[tuple[object, str, str]] = [
        (combatant.id in view.winner_ids, "winner", "good"),
        (combatant.presence is not Presence.ACTIVE, combatant.presence, "muted"),
        (combatant.motion is not Motion.NORMAL, combatant.motion, "warn"),
        (combatant.is_wrecked, "wrecked" if combatant.kind else "down", "bad"),
        (crash, f"must {crash}", "warn"),
        (combatant.is_burning, "on fire", "warn"),
        (combatant.flat_wheels, f"{format_count(len(combatant.flat_wheels), 'tire')} lost", "warn"),
        (combatant.has_fired and not view.fight.outcome, "fired", "muted"),
        (combatant.posture is not Posture.STANDING, combatant.posture.replace("_", " "), "muted"),
        (combatant.kind is None, "on foot", "muted"),
    ]
    return [(text, tone) for applies, text, tone in statuses if applies]
