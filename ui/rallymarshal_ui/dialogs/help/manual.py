"""The offline manual viewer, and context-sensitive help for F1."""

import re
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QTabWidget, QTextBrowser, QWidget

from rallymarshal.storage.rows import EventState
from rallymarshal_resources import MANUAL
from rallymarshal_ui.framework.registry import get_ui_plugin
from rallymarshal_ui.framework.window import CampaignWindow
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.race.page import RacePage
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_hbox, create_line_edit, create_vbox
from rallymarshal_ui.widgets.keyboard import format_shortcuts
from rallymarshal_ui.widgets.table_view import TableView

FIRST_PAGE = "first-rally"


def open_context_help(window: CampaignWindow) -> None:
    manual = window.findChild(ManualDialog) or ManualDialog(window)
    manual.show()
    manual.show_page(*_get_context_topic(window))
    manual.activateWindow()


def _get_context_topic(window: CampaignWindow) -> tuple[str, ...]:
    """Return the manual page for the current view, followed by candidate headings."""
    page_spec, page = window.get_current_page() or (None, window)
    if page_spec and page_spec.help_topic:
        tabs = page.findChild(QTabWidget)
        tab = [tabs.tabText(tabs.currentIndex())] if tabs else []
        return (*page_spec.help_topic, *tab)
    if (
        isinstance(page, RacePage)
        and (race_window := page.race_window)
        and (stage_state := race_window.session.stage_state)
    ):
        if help_page := get_ui_plugin(race_window.game).help_page:
            return (help_page,)
        if stage_state.event.state is not EventState.OPEN:
            return race_window.game, "settle", stage_state.game.unit
        question = race_window.input_controller.question
        step = [question.step] if question else []
        return race_window.game, *step, stage_state.game.unit
    return (FIRST_PAGE,)


def read_page_titles() -> dict[str, str]:
    """Return each page's title by file stem, in the order of the manual's README.md."""
    index = (MANUAL / "README.md").read_text(encoding="utf-8")
    return {name: title for title, name in re.findall(r"\[([^]]+)]\(([\w-]+)\.md\)", index)}


class _ManualBrowser(QTextBrowser):
    def loadResource(self, resource_type: int, name: QUrl | str) -> object:
        image = QImage(str(MANUAL / QUrl(name).path()))
        image.setDevicePixelRatio(max(image.width() / theme.scale_pixels(680), 1))
        return image


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Manual")
        self.resize(min(theme.scale_pixels(1000), parent.width() - 60), parent.height() - 90)
        self.pages_table = TableView("Pages", [Column("Page")])
        self.pages_table.horizontalHeader().hide()
        self.pages_table.setFixedWidth(theme.scale_pixels(210))
        self.pages_table.set_rows(
            [Row(name, [Cell(title)]) for name, title in read_page_titles().items()]
        )
        self.pages_table.current_cell_changed.connect(
            lambda: self.show_page(self.pages_table.current_key)
        )
        self.search_edit = create_line_edit(placeholder="Find on this page")
        self.search_edit.returnPressed.connect(self._find_next)
        self.browser = _ManualBrowser()
        self.browser.setAccessibleName("Manual")
        self.browser.setOpenLinks(False)
        self.browser.anchorClicked.connect(self._open_link)
        self.setLayout(
            create_hbox(
                self.pages_table,
                (create_vbox(self.search_edit, self.browser), 1),
                spacing=14,
                margin=12,
            )
        )
        self.browser.setFocus()

    def show_page(self, page: str, *headings: str) -> None:
        """Show page, scrolled to the first heading that contains the stem of one of headings."""
        file = MANUAL / f"{page}.md"
        if not file.is_file():
            return
        self.pages_table.select_key(page)
        self.browser.setFont(theme.get_font(14))
        dialect = QTextDocument.MarkdownFeature
        document = self.browser.document()
        markdown = format_shortcuts(file.read_text(encoding="utf-8"))
        document.setMarkdown(markdown, dialect.MarkdownDialectGitHub)
        _apply_spacing(document)
        if not any(map(self._scroll_to_heading, headings)):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)

    def _scroll_to_heading(self, heading: str) -> bool:
        search_text = heading.casefold().removesuffix("s").removesuffix("e")
        block = self.browser.document().begin()
        while search_text and block.isValid():
            if block.blockFormat().headingLevel() > 1 and search_text in block.text().casefold():
                # Scrolling up from the end puts the heading at the top of the viewport.
                self.browser.moveCursor(QTextCursor.MoveOperation.End)
                self.browser.setTextCursor(QTextCursor(block))
                return True
            block = block.next()
        return False

    def _find_next(self) -> None:
        if not self.browser.find(self.search_edit.text()):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self.browser.find(self.search_edit.text())

    def _open_link(self, link: QUrl) -> None:
        if link.isRelative():
            page = Path(link.path()).stem or self.pages_table.current_key
            self.show_page(page, link.fragment().replace("-", " "))


def _apply_spacing(document: QTextDocument) -> None:
    """Add block margins and cell padding, since Qt applies no style sheet to Markdown."""
    block = document.begin()
    while block.isValid():
        text_cursor, block_format = QTextCursor(block), block.blockFormat()
        if not (text_cursor.currentTable() or block.textList() or block_format.nonBreakableLines()):
            block_format.setTopMargin(20 if block_format.headingLevel() else 8)
            block_format.setBottomMargin(8)
            text_cursor.setBlockFormat(block_format)
        block = block.next()
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            table = frame.format()
            table.setCellPadding(5)
            table.setBorderCollapse(True)
            table.setBorderBrush(theme.get_colour("line"))
            frame.setFormat(table)
