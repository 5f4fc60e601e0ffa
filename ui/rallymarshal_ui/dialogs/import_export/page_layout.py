"""Lays out a document on Letter or A4 pages, for the preview, the PDF and the printer alike.

QTextDocument is unsuitable because it has no keep-together or keep-with-next setting: it splits
table rows and cut-out slips across pages, and leaves a heading on the page before its chart or
table. It also takes 1.5 to 1.8 times as long to render a report or a yearbook.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen
from PySide6.QtSvg import QSvgRenderer

from rallymarshal.core.charts import Chart
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import add_bidi_marks
from rallymarshal.exporters import svg
from rallymarshal.exporters.document import (
    Block,
    CellValue,
    Document,
    MessageList,
    Panel,
    PanelGrid,
    Podium,
    Slip,
    Slips,
    Table,
    Text,
    format_value,
    get_contrast_colour,
)
from rallymarshal_ui.dialogs.import_export.paper import get_page_size
from rallymarshal_ui.theme import theme

PageCommands = list[Callable[[QPainter], object]]

PAGE_WIDTH = 794

_LEFT, _WIDTH, _TOP, _BOTTOM_MARGIN = 52, 690, 76, 63
_CELL_PADDING, _PLATE_WIDTH, _LINE_HEIGHT = 6, 32, 16
_PANEL_GAP, _BOX_PITCH, _BOX_GROUP_WIDTH = 5, 13, 69
_TEXT_COLOUR, _MUTED_COLOUR, _BORDER_COLOUR, _STRIPE_COLOUR, _SECRET_COLOUR = (
    "#1b2130",
    "#667085",
    "#b8bfcc",
    "#f3f5f8",
    "#b42318",
)


class _TextStyle:
    def __init__(self, size: int, *, bold: bool = False) -> None:
        self.font = QFont(theme.get_pixel_font(size, bold))
        self.font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self.font.unsetFeature(QFont.Tag("tnum"))  # Tabular digits can't be copied from a PDF.
        self.size = size
        self.measure_width = QFontMetricsF(self.font).horizontalAdvance

    def wrap_text(self, text: str, available_width: float) -> list[str]:
        """Split text into lines of available_width, breaking a word only if it can't fit."""
        if self.measure_width(text := " ".join(text.split())) <= available_width:
            return [text]
        lines = [""]
        for word in text.split():
            if self.measure_width(joined := f"{lines[-1]} {word}".lstrip()) <= available_width:
                lines[-1] = joined
                continue
            lines += [""] if lines[-1] else []
            for fragment in [word] if self.measure_width(word) <= available_width else word:
                lines += (
                    [""]
                    if lines[-1] and self.measure_width(lines[-1] + fragment) > available_width
                    else []
                )
                lines[-1] += fragment
        return lines

    def elide_text(self, text: str, available_width: float) -> str:
        return QFontMetricsF(self.font).elidedText(
            text, Qt.TextElideMode.ElideRight, available_width
        )


def _draw_text(position: QPointF, text: str, font: QFont, colour: str, painter: QPainter) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(position, add_bidi_marks(text))


def _draw_box(area: QRectF, fill: str, pen: QPen, radius: float, painter: QPainter) -> None:
    painter.setPen(pen)
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(area, radius, radius)


def _draw_chart(area: QRectF, chart: Chart, painter: QPainter) -> None:
    QSvgRenderer(svg.render_svg(chart).encode()).render(painter, area)


def get_page_height(paper: str) -> int:
    size = get_page_size(paper).sizePoints()
    return round(PAGE_WIDTH * size.height() / size.width())


def layout_document(document: Document, progress: Callable[[int, int], None]) -> list[PageCommands]:
    """Return the draw commands of each page, on a page that is PAGE_WIDTH wide."""
    builder = _PageBuilder(document)
    for index, chapter in enumerate(document.chapters):
        progress(index, len(document.chapters))
        builder.start_page()
        builder.add_box(_LEFT, builder.y, 56, 5, chapter.colour)
        builder.y += 14
        builder.add_paragraph(chapter.title, builder.title_style)
        builder.add_paragraph(chapter.subtitle, builder.lead_style, _MUTED_COLOUR)
        builder.y += 12
        for block in chapter.blocks:
            builder.add_block(block)
    return builder.pages


class _PageBuilder:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._bottom = get_page_height(document.paper) - _BOTTOM_MARGIN
        self.pages: list[PageCommands] = []
        self.y = 0.0
        self.title_style, self.lead_style = _TextStyle(26, bold=True), _TextStyle(13)
        self.strong_style, self.small_style = _TextStyle(14, bold=True), _TextStyle(10, bold=True)
        self.plain_style, self.bold_style = _TextStyle(11), _TextStyle(11, bold=True)
        self.caption_style = _TextStyle(10)

    def start_page(self) -> None:
        self.pages.append([])
        document, small, right = self._document, self.small_style, _LEFT + _WIDTH
        self.add_text(_LEFT, 36, small.elide_text(document.title, 480), small, _MUTED_COLOUR)
        colour = _SECRET_COLOUR if document.referee or document.recipient else _MUTED_COLOUR
        self.add_text(
            right - small.measure_width(document.edition), 36, document.edition, small, colour
        )
        number = str(len(self.pages))
        self.add_text(
            right - small.measure_width(number), self._bottom + 16, number, small, _MUTED_COLOUR
        )
        self.y = _TOP

    def ensure_space(self, height: float) -> None:
        """Start a new page unless height fits on this one, or this one is empty."""
        if self.y + height > self._bottom and self.y > _TOP:
            self.start_page()

    def add_text(
        self, x: float, top: float, text: str, style: _TextStyle, colour: str = _TEXT_COLOUR
    ) -> None:
        if text:
            position = QPointF(x, top + style.size)
            self.pages[-1].append(partial(_draw_text, position, text, style.font, colour))

    def add_box(
        self, x: float, y: float, width: float, height: float, fill: str = "", *, radius: float = 0
    ) -> None:
        """Add a rectangle, which is outlined if fill is empty."""
        pen = QPen(Qt.PenStyle.NoPen) if fill else QPen(QColor(_BORDER_COLOUR), 0.7)
        self.pages[-1].append(partial(_draw_box, QRectF(x, y, width, height), fill, pen, radius))

    def add_plate(self, x: float, top: float, entrant_info: EntrantInfo) -> None:
        self.add_box(x, top, 26, 14, entrant_info.colour, radius=3)
        start = x + 13 - self.small_style.measure_width(entrant_info.number) / 2
        self.add_text(
            start,
            top + 0.6,
            entrant_info.number,
            self.small_style,
            get_contrast_colour(entrant_info.colour),
        )

    def add_paragraph(
        self, text: str, style: _TextStyle, colour: str = _TEXT_COLOUR, indent: float = 0
    ) -> None:
        for line in style.wrap_text(text, _WIDTH - indent):
            self.ensure_space(style.size * 1.45)
            self.add_text(_LEFT + indent, self.y, line, style, colour)
            self.y += style.size * 1.45

    def add_heading(self, title: str, following_height: float) -> None:
        """Add title on a page that also has room for following_height below it."""
        self.ensure_space(34 + following_height)
        if title:
            self.y += 6
            self.add_paragraph(title, self.strong_style)
            self.y += 2

    def add_block(self, block: Block) -> None:
        match block:
            case Text():
                self.add_paragraph(block.text, self.lead_style)
                return
            case Table():
                self._add_table(block)
            case MessageList():
                self._add_messages(block)
            case Podium():
                self._add_podium(block)
            case Slips():
                for index in range(0, len(block.slips), 2):
                    self._add_slips(block.slips[index : index + 2])
            case PanelGrid():
                for index, panels in enumerate(block.rows):
                    self._add_panels("" if index else block.title, panels)
                return
            case Chart():
                height = _WIDTH * svg.HEIGHT / svg.WIDTH
                self.add_heading(block.title, height)
                self.pages[-1].append(
                    partial(_draw_chart, QRectF(_LEFT, self.y, _WIDTH, height), block)
                )
                self.y += height
        self.y += 10

    def _add_messages(self, message_block: MessageList) -> None:
        self.add_heading(message_block.title, _LINE_HEIGHT)
        for line in message_block.lines:
            self.ensure_space(_LINE_HEIGHT)
            self.add_box(_LEFT + 3, self.y + 5.5, 3, 3, _MUTED_COLOUR, radius=1.5)
            text, colour = (
                (f"Secret: {line.text}", _SECRET_COLOUR)
                if line.secret
                else (line.text, _TEXT_COLOUR)
            )
            self.add_paragraph(
                text, self.bold_style if line.headline else self.plain_style, colour, 14
            )

    def _add_podium(self, podium: Podium) -> None:
        width = (_WIDTH - 20) / 3
        for index, (position, entrant_info, total) in enumerate(podium.places):
            x, available_width = _LEFT + index * (width + 10), width - 24
            self.add_box(x, self.y, width, 68, _STRIPE_COLOUR)
            self.add_box(x, self.y, 4, 68, entrant_info.colour)
            self.add_text(
                x + 14, self.y + 8, f"{position}   {total}", self.small_style, _MUTED_COLOUR
            )
            self.add_text(
                x + 14,
                self.y + 24,
                self.strong_style.elide_text(entrant_info.name, available_width),
                self.strong_style,
            )
            self.add_text(
                x + 14,
                self.y + 45,
                self.plain_style.elide_text(entrant_info.team, available_width),
                self.plain_style,
                _MUTED_COLOUR,
            )
        self.y += 68

    def _add_slips(self, pair: Sequence[Slip]) -> None:
        width, height = _WIDTH / 2, 146
        self.ensure_space(height)
        for index, slip in enumerate(pair):
            x, available_width = _LEFT + index * width + 16, width - 32
            self.add_box(x - 16, self.y, width, height)
            self.add_plate(x, self.y + 17, slip.entrant_info)
            name = self.strong_style.elide_text(
                slip.entrant_info.name, available_width - _PLATE_WIDTH
            )
            self.add_text(x + _PLATE_WIDTH, self.y + 15, name, self.strong_style)
            for n, line in enumerate(slip.lines):
                top = self.y + 40 + n * _LINE_HEIGHT
                self.add_text(
                    x,
                    top,
                    self.plain_style.elide_text(line, available_width),
                    self.plain_style,
                    _MUTED_COLOUR,
                )
            self.add_text(x, self.y + 114, slip.blank, self.bold_style)
            self.add_box(x, self.y + 130, available_width, 0.8, _TEXT_COLOUR)
        self.y += height

    def _add_panels(self, title: str, panels: Sequence[Panel | None]) -> None:
        """Add one row of panels, on one page with title."""
        width = (_WIDTH + _PANEL_GAP) / len(panels) - _PANEL_GAP
        height = max(self._layout_panel(panel, 0, width)[1] for panel in panels if panel)
        if title:
            self.add_heading(title, height)
        self.ensure_space(height)
        for index, panel in enumerate(panels):
            if panel:
                x = _LEFT + index * (width + _PANEL_GAP)
                self.add_box(
                    x, self.y, width, height, _STRIPE_COLOUR * bool(panel.figure), radius=4
                )
                self.pages[-1] += self._layout_panel(panel, x, width)[0]
        self.y += height + _PANEL_GAP

    def _layout_panel(self, panel: Panel, left: float, width: float) -> tuple[PageCommands, float]:
        """Return the commands that draw the content of panel at self.y, and its height."""
        commands: PageCommands = []
        x, y, inner_width = left + _CELL_PADDING, self.y + 4, width - 2 * _CELL_PADDING
        boxes_per_line = 5 * max(int((inner_width + 3) // _BOX_GROUP_WIDTH), 1)
        pen = QPen(QColor(_MUTED_COLOUR), 0.6)

        def add_lines(text: str, style: _TextStyle, colour: str) -> None:
            nonlocal y
            for line in style.wrap_text(text, inner_width) if text else ():
                position = QPointF(x, y + style.size)
                commands.append(partial(_draw_text, position, line, style.font, colour))
                y += style.size + 3

        add_lines(panel.title, self.small_style if panel.figure else self.bold_style, _TEXT_COLOUR)
        add_lines(panel.figure, self.strong_style, _TEXT_COLOUR)
        add_lines(panel.detail, self.caption_style, _MUTED_COLOUR)
        for track in panel.tracks:
            add_lines(track.caption, self.caption_style, _TEXT_COLOUR)
            for index in range(track.box_count):
                line_index, column = divmod(index, boxes_per_line)
                box_x = x + column // 5 * _BOX_GROUP_WIDTH + column % 5 * _BOX_PITCH
                area = QRectF(box_x, y + 1 + line_index * (_BOX_PITCH + 1), 12, 12)
                fill = _MUTED_COLOUR * (index < track.marked)
                commands.append(partial(_draw_box, area, fill, pen, 1))
            y += max(ceil(track.box_count / boxes_per_line), 1) * (_BOX_PITCH + 1) + 1
        return commands, y + 4 - self.y

    def _get_cell_style(self, value: CellValue) -> tuple[_TextStyle, int]:
        return (
            (self.bold_style, _PLATE_WIDTH)
            if isinstance(value, EntrantInfo)
            else (self.plain_style, 0)
        )

    def _compute_column_widths(self, table: Table, numeric_flags: Sequence[bool]) -> list[float]:
        """Return widths that fill the page: text columns grow most, and the widest shrink first."""
        widths = []
        for index, title in enumerate(table.columns):
            styles = ((row[index], *self._get_cell_style(row[index])) for row in table.rows)
            cells = (
                style.measure_width(format_value(value)) + indent for value, style, indent in styles
            )
            min_width = 24 if table.ruled else 0
            widths.append(
                max(self.small_style.measure_width(title), min_width, *cells)
                + 2 * _CELL_PADDING
                + 1
            )
        if (extra_width := _WIDTH - sum(widths)) >= 0:
            weights = [1 if is_numeric else 3 for is_numeric in numeric_flags]
            weights[0] = 0 if numeric_flags[0] and not all(numeric_flags) else weights[0]
            return [
                w + extra_width * n / sum(weights) for w, n in zip(widths, weights, strict=True)
            ]
        available_width = float(_WIDTH)
        for rank, index in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
            widths[index] = min(widths[index], available_width / (len(widths) - rank))
            available_width -= widths[index]
        return widths

    def _add_table(self, table: Table) -> None:
        numeric_flags = [table.is_numeric_column(index) for index in range(len(table.columns))]
        widths = self._compute_column_widths(table, numeric_flags)
        x_offsets = [_LEFT + sum(widths[:index]) for index in range(len(widths))]
        margin = 8 if table.ruled else 2

        def add_cell(
            index: int, top: float, text: str, style: _TextStyle, indent: float, colour: str
        ) -> None:
            offset = (
                widths[index] - _CELL_PADDING - style.measure_width(text)
                if numeric_flags[index]
                else _CELL_PADDING + indent
            )
            self.add_text(x_offsets[index] + offset, top, text, style, colour)

        def add_header() -> None:
            for index, title in enumerate(table.columns):
                add_cell(index, self.y + 2, title, self.small_style, 0, _MUTED_COLOUR)
            self.add_box(_LEFT, self.y + 18, _WIDTH, 1.2, _TEXT_COLOUR)
            self.y += 19

        self.add_heading(table.title, 20 + min(len(table.rows), 12) * (_LINE_HEIGHT + 2 * margin))
        add_header()
        for number, row in enumerate(table.rows):
            styles = [self._get_cell_style(value) for value in row]
            texts = [
                style.wrap_text(format_value(value), width - 2 * _CELL_PADDING - indent)
                for value, (style, indent), width in zip(row, styles, widths, strict=True)
            ]
            height = max(map(len, texts)) * _LINE_HEIGHT + 2 * margin
            if self.y + height > self._bottom:
                self.start_page()
                add_header()
            if number % 2 and not table.ruled:
                self.add_box(_LEFT, self.y, _WIDTH, height, _STRIPE_COLOUR)
            for index, value in enumerate(row):
                if table.ruled:
                    self.add_box(x_offsets[index], self.y, widths[index], height)
                if isinstance(value, EntrantInfo):
                    self.add_plate(x_offsets[index] + _CELL_PADDING, self.y + margin + 1, value)
                for n, line in enumerate(texts[index]):
                    add_cell(
                        index,
                        self.y + margin + 1 + n * _LINE_HEIGHT,
                        line,
                        *styles[index],
                        _TEXT_COLOUR,
                    )
            self.y += height
