"""The Export dialog's preview of pages, tables or text."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QFontMetrics, QPixmap, QResizeEvent
from PySide6.QtWidgets import QLabel, QPlainTextEdit, QStackedWidget, QWidget

from rallymarshal.exporters.document import Table, format_value
from rallymarshal_ui.dialogs.import_export.page_layout import PageCommands
from rallymarshal_ui.dialogs.import_export.printing import render_page_image
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
)
from rallymarshal_ui.widgets.table_view import TableView

_MAX_ROWS = 200
_MAX_TEXT_LENGTH = 40_000
_CELL_PADDING, _MAX_COLUMN_WIDTH = 24, 420


def _measure_column(texts: Sequence[str]) -> int:
    """Return the width that fits all of texts, in pixels at 100% zoom."""
    metrics = QFontMetrics(theme.get_font())
    text_width = max(map(metrics.horizontalAdvance, set(texts))) * 100 // theme.scale_pixels(100)
    return min(text_width + _CELL_PADDING, _MAX_COLUMN_WIDTH)


class ExportPreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._parts: Sequence[PageCommands | Table] = ()
        self._paper = ""
        self.part_combo = ValueComboBox[int]()
        self.part_combo.setAccessibleName("Page or sheet")
        self.part_combo.setMinimumWidth(theme.scale_pixels(150))
        self.part_combo.activated.connect(self._show_part)
        self.caption_label = create_label(role="muted")
        self.caption_label.setMinimumHeight(self.part_combo.sizeHint().height())
        self.message_label = create_label(role="muted", wrap=True)
        self.message_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.image_label = QLabel(
            alignment=Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter
        )
        self._page_scroll_area = create_scroll_area(self.image_label)
        self._page_scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._page_scroll_area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table = TableView("Preview", [], placeholder_text="There are no rows yet.")
        self.text_edit = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text_edit.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text_edit.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._stack = QStackedWidget()
        for view in (self.message_label, self._page_scroll_area, self.table, self.text_edit):
            self._stack.addWidget(view)
        self.setLayout(
            create_vbox(create_hbox((self.caption_label, 1), self.part_combo), (self._stack, 1))
        )

    @property
    def is_blank(self) -> bool:
        return self._stack.currentWidget() is self.message_label

    def show_message(self, text: str) -> None:
        self._set_parts([], [], is_partial=False)
        self.message_label.setText(text)
        self._stack.setCurrentWidget(self.message_label)

    def show_text(self, text: str, is_partial: bool) -> None:
        self._set_parts([], [], is_partial or len(text) > _MAX_TEXT_LENGTH)
        self.text_edit.setPlainText(text[:_MAX_TEXT_LENGTH])
        self._stack.setCurrentWidget(self.text_edit)

    def show_pages(self, pages: Sequence[PageCommands], is_partial: bool, paper: str) -> None:
        self._paper = paper
        self._set_parts(
            pages, [f"Page {n + 1} of {len(pages)}" for n in range(len(pages))], is_partial
        )

    def show_tables(self, tables: Sequence[Table], is_partial: bool) -> None:
        is_partial = is_partial or any(len(table.rows) > _MAX_ROWS for table in tables)
        self._set_parts(tables, [table.title for table in tables], is_partial)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_part()

    def _set_parts(
        self, parts: Sequence[PageCommands | Table], titles: Sequence[str], is_partial: bool
    ) -> None:
        self._parts = parts
        self.part_combo.set_options(
            [(title, index) for index, title in enumerate(titles)] or [("", 0)]
        )
        self.part_combo.setVisible(len(parts) > 1)
        self.caption_label.setText("Partial preview" if is_partial else "Preview")
        self._show_part()

    def _show_part(self) -> None:
        if not self._parts:
            return
        part = self._parts[self.part_combo.value]
        if isinstance(part, Table):
            rows = [[format_value(value) for value in line] for line in part.rows[:_MAX_ROWS]]
            widths = map(_measure_column, zip(part.columns, *rows, strict=True))
            self.table.set_columns(
                [
                    Column(title, width, part.is_numeric_column(index), is_fixed_width=True)
                    for index, (title, width) in enumerate(zip(part.columns, widths, strict=True))
                ]
            )
            self.table.set_rows([Row(n, [*map(Cell, line)]) for n, line in enumerate(rows)])
            self._stack.setCurrentWidget(self.table)
        else:
            ratio = self.devicePixelRatioF()
            image = render_page_image(part, round(max(self.width() - 20, 200) * ratio), self._paper)
            image.setDevicePixelRatio(ratio)
            self.image_label.setPixmap(QPixmap.fromImage(image))
            self._stack.setCurrentWidget(self._page_scroll_area)
