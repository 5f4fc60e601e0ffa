"""The Log tab: searches and sorts the whole log, and undoes to any entry."""

from collections.abc import Iterator

from msgspec import Struct
from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeyEvent

from rallymarshal.campaign import event_index
from rallymarshal.core.text import format_count
from rallymarshal.storage.log_search import LogSortField, search_log
from rallymarshal.storage.rows import Event, LogEntry, Stage, UndoStep
from rallymarshal_ui.framework.panel import Panel
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column
from rallymarshal_ui.models.item_table import ItemColumn, ItemOrder
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    create_button,
    create_card_frame,
    create_hbox,
    create_line_edit,
    create_vbox,
)
from rallymarshal_ui.widgets.item_view import ItemTableView
from rallymarshal_ui.widgets.keyboard import get_key_name

_PAGE_SIZE = 60


class LogItem(Struct, frozen=True):
    entry: LogEntry
    event_name: str
    stage_number: int | None


_SORT_FIELDS: dict[ItemColumn[LogItem], LogSortField] = {
    ItemColumn(
        Column("Step", 70, align_right=True), lambda item: Cell(str(item.entry.step), "faint")
    ): LogSortField.STEP,
    ItemColumn(
        Column("Event", 220), lambda item: Cell(item.event_name, "muted")
    ): LogSortField.EVENT_NAME,
    ItemColumn(
        Column("No.", 50, align_right=True),
        lambda item: Cell(str(item.stage_number or ""), "muted"),
    ): LogSortField.STAGE_NUMBER,
    ItemColumn(
        Column("Entry"), lambda item: Cell(item.entry.text, bold=item.entry.headline)
    ): LogSortField.TEXT,
    ItemColumn(
        Column("Visible to", 90),
        lambda item: Cell("Everyone" if item.entry.public else "Referee", "muted"),
    ): LogSortField.IS_PRIVATE,
}
"""The columns, each with the field that sorts it in SQL: the log is too long to load whole."""


class LogSearchTab(Panel):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self.search_edit = create_line_edit(placeholder="Search the log")
        debounce_timer = QTimer(self, singleShot=True, interval=150)
        debounce_timer.timeout.connect(self.invalidate_view)
        self.search_edit.textChanged.connect(lambda: debounce_timer.start())
        self.undo_button = create_button("Undo to here…", self._undo_to_selected_entry)
        self.table = ItemTableView(
            "Log",
            list(_SORT_FIELDS),
            lambda item: item.entry.id,
            placeholder_text="No entries match the search.",
        )
        self.table.row_activated.connect(self._undo_to_selected_entry)
        toolbar = create_hbox((self.search_edit, 1), self.undo_button, margin=4)
        self.setLayout(
            create_vbox(create_card_frame(toolbar, (self.table, 1), spacing=2, margin=4))
        )
        self.setContentsMargins(8, 6, 8, 0)

    def refresh_view(self) -> None:
        self.table.set_query(self._query_entries, _PAGE_SIZE)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if get_key_name(event) in ("Enter", "Down") and self.search_edit.hasFocus():
            self.invalidate_view()
            self.table.setFocus()
            self.table.selectRow(0)
        elif get_key_name(event) == "Enter":
            self._undo_to_selected_entry()
        else:
            event.ignore()

    def _query_entries(self, order: ItemOrder[LogItem] | None) -> Iterator[LogItem]:
        db = self.session.db
        for entry in search_log(
            db,
            self.search_edit.text(),
            page_size=_PAGE_SIZE,
            public_only=self.session.is_privacy_mode,
            sort_field=_SORT_FIELDS[order.column] if order else None,
            is_descending=order is not None and order.is_descending,
        ):
            event = db.get_row(Event, entry.event_id) if entry.event_id else None
            event_name = event_index.format_event_name(db, event) if event else ""
            stage_number = db.get_row(Stage, entry.stage_id).number if entry.stage_id else None
            yield LogItem(entry, event_name, stage_number)

    def _undo_to_selected_entry(self) -> None:
        entry = item.entry if (item := self.table.current_item) else None
        if entry is None:
            self.session.show_message("Select the last entry to keep.", "bad")
        elif not self.session.db.find_last_row(UndoStep.Filter(id=entry.step + 1, undone=False)):
            self.session.show_message("There are no steps to undo after that entry.", "bad")
        else:
            self.session.open_dialog(UndoToDialog, entry)


class UndoToDialog(FormDialog):
    def __init__(self, session: CampaignSession, entry: LogEntry) -> None:
        step_count = session.db.count_rows(UndoStep.Filter(undone=False)) - entry.step
        intro = (
            f"This undoes the {format_count(step_count, 'step')} after “{entry.text[:200]}”. "
            "Redo restores them until you make a new entry."
        )
        super().__init__(session.window, "Undo to here", ok_text="Undo", intro=intro)
        self._session, self._step = session, entry.step

    def submit_form(self) -> None:
        self._session.campaign.undo_step(to_step_id=self._step)
