"""The drawing surface of projector scenes, which is 900 units high on every display."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QTransform

from rallymarshal.core.charts import get_team_number
from rallymarshal.core.standings import EntrantInfo
from rallymarshal_ui.theme import painting, theme
from rallymarshal_ui.theme.painting import LEFT
from rallymarshal_ui.widgets.display_list import DisplayList

HEIGHT = 900
MIN_WIDTH = 1200
MARGIN = 50
ROWS_PER_PAGE = 12
LINE_SPACING = 1.3
SLIDE_START = 0.35
"""The animation progress at which rows begin to slide."""

_MIN_TEAM_COLUMN_WIDTH = 560
"""In a narrower column, every row omits its team, even if that name is short enough."""


class Canvas:
    """At least 1,200 units wide (4:3). Text under 26 units is illegible from three metres."""

    def __init__(
        self, size: QSize, *, page: int = 0, progress: float = 1, highlighted_team: str = ""
    ) -> None:
        scale = min(size.height() / HEIGHT, size.width() / MIN_WIDTH)
        top_offset = (size.height() - HEIGHT * scale) / 2
        self.display_list = DisplayList(QTransform(scale, 0, 0, scale, 0, top_offset))
        self.width = size.width() / scale
        self._bounds = QRectF(0, -top_offset / scale, self.width, size.height() / scale)
        self.draw_overlay("ground")
        self._progress = progress
        self.uses_progress = False
        """Whether the scene read `progress`. If not, it is painted only once."""
        self.body = QRectF(MARGIN, 170, self.width - 2 * MARGIN, HEIGHT - 170 - 40)
        """The area below the heading."""
        self.page_count = 1
        self.highlighted_team = highlighted_team
        """The number of the team to highlight, or ""."""
        self.page = page

    @property
    def progress(self) -> float:
        """The progress of the scene's entry animation, from 0 to 1."""
        self.uses_progress = True
        return self._progress

    def draw_overlay(self, tone: str, opacity: float = 1) -> None:
        """Fill the whole display with `tone`, over everything drawn so far."""
        self.display_list.opacity = opacity
        self.display_list.add_fill(self._bounds, tone)
        self.display_list.opacity = 1

    def ease_progress(self, start: float = 0, end: float = 1) -> float:
        """Map `progress` between `start` and `end` to 0..1, with a cubic ease-out."""
        return 1 - (1 - min(max((self.progress - start) / (end - start), 0), 1)) ** 3

    def draw_text(
        self,
        area: QRectF,
        text: str,
        size: int = 32,
        tone: str = "text",
        *,
        bold: bool = False,
        align: Qt.AlignmentFlag = LEFT,
    ) -> float:
        font = theme.get_pixel_font(size, bold)
        return self.display_list.add_text(area, text, tone, font, align)

    def draw_fitted_text(
        self,
        area: QRectF,
        text: str,
        size: int,
        tone: str = "text",
        *,
        align: Qt.AlignmentFlag = LEFT,
    ) -> float:
        """Draw bold `text`, shrunk down to a legible minimum and then elided. Return its width."""
        text_width = QFontMetrics(theme.get_pixel_font(size, True)).horizontalAdvance(text)
        if text_width > area.width():
            size = max(int(size * area.width() / text_width) - 1, min(size, 28), size // 2)
        return self.draw_text(area, text, size, tone, bold=True, align=align)

    def draw_paragraph(
        self, area: QRectF, text: str, size: int = 28, tone: str = "text", *, centred: bool = False
    ) -> float:
        """Wrap `text` to as many lines as fit in `area`, and return their height."""
        line_height = size * LINE_SPACING
        max_lines = int(area.height() / line_height)
        lines = wrap_text(text, size, area.width(), max_lines)
        height = len(lines[:max_lines]) * line_height
        top = area.center().y() - height / 2 if centred else area.top()
        for index, line in enumerate(lines[:max_lines]):
            self.draw_text(
                QRectF(area.left(), top + index * line_height, area.width(), line_height),
                line,
                size,
                tone,
            )
        return height

    def draw_caption(self, area: QRectF, text: str, *, align: Qt.AlignmentFlag = LEFT) -> None:
        self.draw_text(area, text, 26, "muted", align=align)

    def draw_tile(self, area: QRectF, caption: str, value: str, tone: str = "text") -> None:
        """Draw `caption` above `value` in a box."""
        self.draw_box(area)
        inner = area.adjusted(20, 0, -16, 0)
        size = min(int(area.height() * 0.38), 52)
        top = area.center().y() - (34 + size * 1.25) / 2
        self.draw_caption(QRectF(inner.left(), top, inner.width(), 34), caption)
        self.draw_fitted_text(
            QRectF(inner.left(), top + 34, inner.width(), size * 1.25), value, size, tone
        )

    def draw_chip(self, area: QRectF, text: str, fill: str, size: int = 26) -> None:
        self.display_list.add_box(area, fill, radius=8)
        text_colour = theme.get_contrast_colour(theme.get_colour(fill)).name()
        self.draw_text(area, text, size, text_colour, bold=True, align=painting.CENTRE)

    def draw_progress_bar(
        self, completed_count: int, total: int, *, is_racing: bool = False
    ) -> None:
        """Draw `total` segments along the bottom edge, with `completed_count` of them filled."""
        pitch = self.body.width() / total
        for index in range(total):
            tone = (
                "muted"
                if index < completed_count
                else "accent"
                if index == completed_count and is_racing
                else "line"
            )
            part = QRectF(MARGIN + index * pitch, HEIGHT - 30, pitch - min(6, pitch / 3), 8)
            self.display_list.add_box(part, tone, radius=3)

    def draw_box(self, area: QRectF, fill: str = "panel", outline: str = "") -> None:
        self.display_list.add_box(area, fill, outline, min(10, area.height() / 2))

    def draw_heading(self, title: str, overline: str = "") -> None:
        self.display_list.add_box(QRectF(MARGIN, 44, 10, 96), "accent", radius=3)
        width = self.body.width() - 150
        self.draw_text(QRectF(MARGIN + 32, 38, width, 40), overline, 26, "muted", bold=True)
        self.draw_fitted_text(QRectF(MARGIN + 30, 74, width, 72), title, 58)

    def draw_entrant(
        self, area: QRectF, entrant_info: EntrantInfo, size: int = 32, *, show_team: bool = False
    ) -> None:
        """Draw the number plate and the name, and the team if `show_team` and it fits."""
        plate = QRectF(area.left(), area.center().y() - size * 0.6, size * 1.9, size * 1.2)
        self.display_list.add_plate(plate, entrant_info.number, entrant_info.colour)
        remaining_rect = area.adjusted(plate.width() + size / 2, 0, 0, 0)
        is_highlighted = (
            bool(self.highlighted_team)
            and get_team_number(entrant_info.number) == self.highlighted_team
        )
        if is_highlighted:
            self.display_list.add_box(plate.adjusted(-4, -4, 4, 4), "", "accent", 10)
        text_width = self.draw_text(
            remaining_rect,
            entrant_info.name,
            size,
            "accent" if is_highlighted else "text",
            bold=True,
        )
        remaining_rect.adjust(text_width + size / 2, 0, 0, 0)
        if show_team and area.width() >= _MIN_TEAM_COLUMN_WIDTH and remaining_rect.width() >= 120:
            self.draw_text(remaining_rect, entrant_info.team, 26, "muted")

    def select_page(self, item_count: int, page_size: int = ROWS_PER_PAGE) -> int:
        """Return the index of this page's first item, and draw the page number if needed."""
        page_count = max(-(-item_count // page_size), 1)
        self.page_count = max(self.page_count, page_count)
        page = self.page % page_count
        if page_count > 1:
            corner = QRectF(self.body.right() - 140, 90, 140, 50)
            self.draw_text(corner, f"{page + 1} / {page_count}", 28, "muted", align=painting.RIGHT)
        return page * page_size

    def draw_rows[T](
        self,
        area: QRectF,
        items: Sequence[T],
        *,
        previous_indexes: Sequence[int] = (),
        max_height: float = 84,
        rows_per_page: int = ROWS_PER_PAGE,
    ) -> Iterator[tuple[QRectF, T]]:
        """Draw a row background for each of `items` on this page, and yield (area, item).

        Each row slides in from its index in `previous_indexes`.
        """
        first_index = self.select_page(len(items), rows_per_page)
        height = min(area.height() / max(min(len(items), rows_per_page), 1), max_height)
        page_items = list(enumerate(items[first_index : first_index + rows_per_page]))
        row_rects = [
            QRectF(area.left(), area.top() + index * height, area.width(), height - 6)
            for index, _ in page_items
        ]
        for row_rect in row_rects:
            self.draw_box(row_rect)
        remaining_fraction = 1 - self.ease_progress(SLIDE_START) if previous_indexes else 0
        if not remaining_fraction:
            yield from (
                (row_rects[index].adjusted(20, 0, -20, 0), item) for index, item in page_items
            )
            return
        # Higher rows are drawn over lower ones. A row from another page enters at the edge.
        self.display_list.clip = row_rects[0].united(row_rects[-1])
        for index, item in reversed(page_items):
            previous_index = min(
                max(previous_indexes[first_index + index] - first_index, -1), len(page_items)
            )
            card = row_rects[index].translated(
                0, (previous_index - index) * height * remaining_fraction
            )
            self.draw_box(
                card, outline="line" if previous_index != index and remaining_fraction < 1 else ""
            )
            yield card.adjusted(20, 0, -20, 0), item
        self.display_list.clip = None


@lru_cache(maxsize=256)
def wrap_text(text: str, size: int, width: float, max_lines: int) -> tuple[str, ...]:
    """Split `text` into lines of `width`. Line number `max_lines` takes all that remains."""
    metrics, lines = QFontMetrics(theme.get_pixel_font(size)), list[str]()
    for word in text.split():
        candidate_line = f"{lines[-1]} {word}" if lines else ""
        if lines and (
            len(lines) >= max_lines or metrics.horizontalAdvance(candidate_line) <= width
        ):
            lines[-1] = candidate_line
        else:
            lines.append(word)
    return tuple(lines)


def split_columns(area: QRectF, *widths: float, gap: float = 16) -> list[QRectF]:
    """Split `area` horizontally. Zero `widths` share the remaining space equally."""
    flexible_width = area.width() - sum(widths) - gap * (len(widths) - 1)
    parts, left = [], area.left()
    for width in widths:
        parts.append(
            QRectF(left, area.top(), width or flexible_width / widths.count(0), area.height())
        )
        left = parts[-1].right() + gap
    return parts


def split_rows(area: QRectF, *heights: float, gap: float = 12) -> list[QRectF]:
    """Split `area` vertically. Zero `heights` share the remaining space equally."""
    parts = split_columns(QRectF(area.top(), 0, area.height(), 0), *heights, gap=gap)
    return [QRectF(area.left(), part.left(), area.width(), part.width()) for part in parts]


def draw_column_headers(
    canvas: Canvas, area: QRectF, widths: Sequence[float], *captions: str
) -> QRectF:
    """Draw `captions` and return the rest of `area`. A leading `>` right-aligns a caption."""
    header, remaining_rect = split_rows(area, 36, 0, gap=4)
    for part, text in zip(
        split_columns(header.adjusted(20, 0, -20, 0), *widths), captions, strict=True
    ):
        align = painting.RIGHT if text.startswith(">") else LEFT
        canvas.draw_caption(part, text.removeprefix(">"), align=align)
    return remaining_rect


Scene = Callable[[Canvas], None]
