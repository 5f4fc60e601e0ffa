"""The base class of team tabs. One KeyBinding defines both a button and its shortcut."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from rallymarshal.core.ids import TeamId
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.team_panel import TeamPage, TeamPanel
from rallymarshal_ui.models.cells import Row
from rallymarshal_ui.pages.teams.forms import is_team_data_hidden
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    LayoutItem,
    create_button,
    create_card_frame,
    create_hbox,
    create_label,
)
from rallymarshal_ui.widgets.keyboard import format_key
from rallymarshal_ui.widgets.table_view import BaseTableView, CellSource, TableView


class TeamTab(TeamPanel):
    def __init__(self, page: TeamPage) -> None:
        super().__init__(page)
        self.db = page.session.db
        self.buttons: dict[str, QPushButton] = {}

    @property
    def team_id(self) -> TeamId:
        return self.page.team_id

    @property
    def is_data_hidden(self) -> bool:
        return is_team_data_hidden(self.session, self.team_id)

    def is_applicable(self) -> bool:
        return bool(self.team_id)

    def bind_team_dialog(
        self, dialog_factory: Callable[[CampaignSession, TeamId], FormDialog]
    ) -> Callable[[], object]:
        return lambda: self.session.open_dialog(dialog_factory, self.team_id)

    def bind_row_dialog[M: CellSource, K](
        self, table: BaseTableView[M], dialog_factory: Callable[[CampaignSession, K], FormDialog]
    ) -> Callable[[], object]:
        """Return a callback that opens a dialog for the key of the row selected in table."""

        def open_dialog() -> None:
            if table.current_key is None:
                self.session.show_message(f"No row is selected in {table.accessibleName()}.", "bad")
            else:
                self.session.open_dialog(dialog_factory, table.current_key)

        return open_dialog

    def create_button_bar(self, *bindings: KeyBinding) -> QBoxLayout:
        self.key_bindings += bindings
        for binding in bindings:
            self.buttons[binding.key] = create_button(
                binding.text, partial(self.page.trigger_binding, binding), "small"
            )
            self.buttons[binding.key].setToolTip(format_key(binding.key))
        return create_hbox(*(self.buttons[binding.key] for binding in bindings), STRETCH, spacing=6)


def create_card(title: str, *items: LayoutItem) -> QWidget:
    caption = create_label(title, "caption")
    caption.setContentsMargins(7, 2, 0, 0)
    return create_card_frame(caption, *items, spacing=6, margin=6)


def set_rows_with_selection(table: TableView, rows: Sequence[Row]) -> None:
    """Replace the rows and keep one selected, because the tab's shortcuts act on it."""
    table.set_rows(rows)
    table.ensure_selection()
