"""A grid of tiles, each with its key, its name and what it would cost."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF

from rallymarshal.core.explanations import Explanation
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, measure_text
from rallymarshal_ui.widgets.button_panel import ButtonPanel, ButtonSpec
from rallymarshal_ui.widgets.display_list import DisplayList

_MAX_TILE_HEIGHT, _MIN_TILE_WIDTH, _GAP = 50, 186, 4
_MIN_COLUMN_COUNT = 3


class Tile(NamedTuple):
    key: str
    title: str
    callback: Callable[[], object]
    detail: str = ""
    tone: str = "muted"
    """Of detail."""
    explanation: Explanation | str = ""

    def format_description(self) -> str:
        heading = " · ".join(filter(None, (f"{self.key}: {self.title}", self.detail)))
        return f"{heading}\n{format_explanation(self.explanation)}".strip()


class ChoicePanel(ButtonPanel):
    def __init__(self, trigger_key: Callable[[str], object]) -> None:
        """A click calls trigger_key with the tile's key."""
        super().__init__("Actions")
        self._trigger_key = trigger_key
        self.tiles: Sequence[Tile] = ()
        self._appearance: list[object] = []

    def set_tiles(self, tiles: Sequence[Tile]) -> None:
        self.tiles = tiles
        appearance = [theme.name, theme.scale, *(tile._replace(callback=tuple) for tile in tiles)]
        if appearance != self._appearance:
            self._appearance = appearance
            self.update_content()

    def build_content(self, background: DisplayList) -> Iterator[ButtonSpec]:
        column_count = max(self.width() // theme.scale_pixels(_MIN_TILE_WIDTH), 4)
        column_count = min(column_count, max(len(self.tiles), _MIN_COLUMN_COUNT))
        row_count = max(-(-len(self.tiles) // column_count), 1)
        width = self.width() // column_count
        height = min(self.height() // row_count, theme.scale_pixels(_MAX_TILE_HEIGHT))
        for index, tile in enumerate(self.tiles):
            row, column = divmod(index, column_count)
            rect = QRectF(column * width + 1, row * height + 1, width - _GAP, height - _GAP)
            yield ButtonSpec(
                tile.format_description(),
                rect,
                partial(_draw_tile, rect, tile),
                partial(self._trigger_key, tile.key),
            )


def _draw_tile(rect: QRectF, tile: Tile, display_list: DisplayList) -> None:
    size, key_font = theme.scale_pixels(20), theme.get_font(11, bold=True)
    cap_width = max(size, measure_text(tile.key, key_font) + 8)
    cap = QRectF(rect.left() + 7, rect.center().y() - size / 2, cap_width, size)
    display_list.add_box(rect, "ground", radius=6)
    display_list.add_box(cap, "raised", "line")
    display_list.add_text(cap, tile.key, "text", key_font, CENTRE)
    text_area = rect.adjusted(cap_width + 15, 0, -4, 0)
    if tile.detail:
        line_height = min(theme.scale_pixels(17), rect.height() / 2)
        text_area.setTop(rect.center().y() - line_height)
        text_area.setHeight(line_height)
        detail_area = text_area.translated(0, line_height)
        display_list.add_text(detail_area, tile.detail, tile.tone, theme.get_font(12))
    display_list.add_text(text_area, tile.title, "text", theme.get_font(bold=bool(tile.detail)))
