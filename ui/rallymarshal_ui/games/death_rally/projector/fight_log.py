"""Draws the latest rolls, hits and effects of a tracked fight on the projector."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from rallymarshal.car_wars.combat.events import Event, EventKind
from rallymarshal_ui.framework.canvas import LINE_SPACING, Canvas, wrap_text
from rallymarshal_ui.theme.painting import RIGHT

type TurnEvent = tuple[int, Event]
"""An event, after the number of its turn."""

_BADGE_WIDTH, _PADDING, _MAX_LINE_COUNT = 70, 7, 4
_ALERT_KINDS = (
    EventKind.CRASH,
    EventKind.EFFECT,
    EventKind.CASUALTY,
    EventKind.KILL,
    EventKind.FIRE,
)


def draw_fight_log(
    canvas: Canvas, area: QRectF, events: Sequence[TurnEvent], size: int, *, is_paged: bool
) -> None:
    """Draw the last of events that fit, oldest first, with those of earlier phases muted.

    If is_paged, the events of the latest phase that don't fit are on further pages.
    """
    canvas.draw_box(area)
    area = area.adjusted(14, 8, -14, -8)
    if not events:
        canvas.draw_caption(area.adjusted(6, 0, 0, 50 - area.height()), "No rolls yet")
        return
    text_width, latest = area.width() - _BADGE_WIDTH - 14, (events[-1][0], events[-1][1].phase)
    pages: list[list[tuple[Event, float, bool]]] = [[]]
    free_height = area.height()
    for turn, event in reversed(events):
        line_count = len(wrap_text(event.text, size, text_width, _MAX_LINE_COUNT))
        height = line_count * size * LINE_SPACING + _PADDING
        is_latest = (turn, event.phase) == latest or not is_paged
        if height > free_height:
            if not (is_latest and is_paged):
                break
            pages.append([])
            free_height = area.height()
        pages[-1].insert(0, (event, height, is_latest))
        free_height -= height
    canvas.page_count = max(canvas.page_count, len(pages))
    top = area.top()
    for event, height, is_latest in pages[canvas.page % len(pages)]:
        canvas.display_list.opacity = 1 if is_latest else 0.7
        if badge := _get_badge(event):
            canvas.draw_chip(QRectF(area.left(), top, _BADGE_WIDTH, size * LINE_SPACING), *badge)
        line = QRectF(area.right() - text_width, top, text_width, height)
        canvas.draw_paragraph(
            line, event.text, size, "warn" if event.kind in _ALERT_KINDS else "text"
        )
        top += height
    canvas.display_list.opacity = 1
    if pages[1:]:
        corner = QRectF(area.left(), area.bottom() + 8, area.width(), 30)
        text = f"Earlier in this phase ({canvas.page % len(pages)} of {len(pages) - 1})"
        canvas.draw_caption(corner, text if canvas.page % len(pages) else "", align=RIGHT)


def _get_badge(event: Event) -> tuple[str, str] | None:
    """Return the text and tone of the event's roll, or of its damage."""
    if event.roll and event.roll.total is not None:
        mark, tone = {True: ("✓", "good"), False: ("✗", "muted"), None: ("", "text")}[
            event.roll.is_success
        ]
        return f"{event.roll.total}{mark}", tone
    if event.kind is EventKind.HIT and event.amount:
        return f"−{event.amount}", "bad"
    return None
