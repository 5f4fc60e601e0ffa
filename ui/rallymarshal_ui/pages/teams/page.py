"""The teams page: the list of teams, and the tabs of the selected team."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QTabWidget

from rallymarshal.campaign.ledger import postings
from rallymarshal.core import ledger
from rallymarshal.core.ids import TeamId
from rallymarshal.core.money import format_money
from rallymarshal.storage.rows import Team
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.keyed_page import KeyBindingPage
from rallymarshal_ui.framework.registry import UI_PLUGINS, get_roster_spec
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.team_panel import TeamPanel
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.teams.careers import CareerTab, MemorialTab
from rallymarshal_ui.pages.teams.forms import is_team_data_hidden
from rallymarshal_ui.pages.teams.notes import NotesTab
from rallymarshal_ui.pages.teams.tab import set_rows_with_selection
from rallymarshal_ui.pages.teams.team_dialogs import create_edit_team_dialog
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    create_button,
    create_card_frame,
    create_hbox,
    create_label,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.keyboard import find_binding, get_key_name
from rallymarshal_ui.widgets.table_view import TableView

_NO_TEAM = TeamId(0)
_SHARED_TABS = (CareerTab, NotesTab, MemorialTab)


class PaddockPage(KeyBindingPage):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self.team_id = _NO_TEAM
        self.teams = TableView("Teams", [Column("Team")], placeholder_text="No teams yet.")
        self.teams.current_cell_changed.connect(self.invalidate_view)
        self.teams.row_activated.connect(self._edit_team)
        self._add_team = partial(session.open_dialog, get_roster_spec().load_add_team_dialog())
        self._generate_team = partial(get_roster_spec().load_team_generator(), session)
        generate = create_button("Generate", self._generate_team, "small")
        buttons = create_hbox(
            (create_button("Add team…", self._add_team, "small"), 1), generate, spacing=6
        )
        sidebar = create_card_frame((self.teams, 1), buttons, margin=6)
        sidebar.setFixedWidth(theme.scale_pixels(230))
        self.name, self.status, self.balances_label = (
            create_label(role="title"),
            create_label(role="muted"),
            create_label(),
        )
        self.name.setMaximumWidth(theme.scale_pixels(380))
        self.status.setMaximumWidth(theme.scale_pixels(300))
        self.tabs = QTabWidget()
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        game_tabs = [load_tab() for plugin in UI_PLUGINS.values() for load_tab in plugin.team_tabs]
        self.all_tabs: list[TeamPanel] = [
            tab_type(self) for tab_type in (*game_tabs, *_SHARED_TABS)
        ]
        for number, tab in enumerate(self.all_tabs, 1):
            self.tabs.setTabToolTip(self.tabs.addTab(tab, tab.title), f"Shortcut: {number}")
        self.tabs.currentChanged.connect(self._on_tab_changed)
        edit = create_button("Edit team…", self._edit_team, "small")
        header = create_hbox(self.name, self.status, STRETCH, self.balances_label, edit, spacing=12)
        header.setContentsMargins(8, 2, 0, 0)
        self.main = wrap_layout(create_vbox(header, (self.tabs, 1), spacing=2))
        self.empty_label = create_label("Add or generate a team to get started.", "muted")
        self.empty_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(create_hbox(sidebar, (self.main, 1), (self.empty_label, 1)))
        self.setContentsMargins(8, 0, 8, 0)
        self.setFocusProxy(self.teams)
        # Runs before the tabs refresh, so that none reads a team that an undo has deleted.
        session.about_to_refresh.connect(self._deselect_deleted_team)

    @property
    def tab(self) -> TeamPanel:
        return self.all_tabs[self.tabs.currentIndex()]

    def refresh_view(self) -> None:
        db = self.session.db
        rows = [
            Row(t.id, [Cell(t.name, "muted" if t.retired else "text", True, note, plate)])
            for t in sorted(db.find_rows(Team), key=lambda team: team.retired)
            for note, plate in [("retired" if t.retired else "", (str(t.number), t.colour))]
        ]
        set_rows_with_selection(self.teams, rows)
        previous_id, self.team_id = self.team_id, self.teams.current_key or _NO_TEAM
        self.session.selected_team_id = self.team_id or None
        if self.team_id != previous_id:
            for tab in self.all_tabs:
                tab.invalidate_view()
        self.main.setVisible(bool(self.team_id))
        self.empty_label.setVisible(not self.team_id)
        if self.team_id:
            self._show_header(db.get_row(Team, self.team_id))
        if bool(previous_id) != bool(self.team_id):
            self._on_tab_changed()

    def trigger_binding(self, binding: KeyBinding) -> None:
        self.session.show_message("")
        binding.callback()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = get_key_name(event)
        binding = find_binding(event, self.get_key_bindings())
        if binding and (not event.isAutoRepeat() or name in "[]"):
            self.trigger_binding(binding)
        elif name == "Esc":
            self.tab.setFocus()
        else:
            event.ignore()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._on_tab_changed()

    def _deselect_deleted_team(self) -> None:
        if self.team_id and not self.session.db.find_last_row(Team.Filter(id=self.team_id)):
            self.team_id = _NO_TEAM
            self.invalidate_view()
            self._on_tab_changed()

    def _show_header(self, team: Team) -> None:
        db, format_status = self.session.db, get_roster_spec().load_status_formatter()
        status = "Retired" if team.retired else format_status(db, team.id)
        self.name.setText(team.name)
        self.status.setText(status + (f" · referee-run, {team.style}" if team.style else ""))
        accounts = {
            "Cash": ledger.get_cash_account(team.id),
            **get_roster_spec().load_liability_accounts()(team.id),
        }
        balance_texts = [
            f"{title} {format_money(amount)}"
            for title, account in accounts.items()
            if (amount := postings.get_balance(db, account)) or title == "Cash"
        ]
        self.balances_label.setText(
            "" if is_team_data_hidden(self.session, team.id) else "   ·   ".join(balance_texts)
        )

    def get_key_bindings(self) -> list[KeyBinding]:
        if not self.team_id:
            return [
                KeyBinding("Enter", "Add team", self._add_team),
                KeyBinding("G", "Generate team", self._generate_team),
            ]
        select_tab = self.tabs.setCurrentIndex
        return [
            *self.tab.key_bindings,
            KeyBinding(
                f"1–{len(self.all_tabs)}",
                "Tabs",
                lambda: select_tab((self.tabs.currentIndex() + 1) % len(self.all_tabs)),
            ),
            KeyBinding("]", "Next team", partial(self._cycle_team, 1)),
            KeyBinding("[", "", partial(self._cycle_team, -1), is_visible=False),
            KeyBinding("T", "Edit team", self._edit_team),
            *(
                KeyBinding(str(index + 1), "", partial(select_tab, index), is_visible=False)
                for index in range(len(self.all_tabs))
            ),
        ]

    def _on_tab_changed(self) -> None:
        self.setFocusProxy(self.tab if self.team_id else self.teams)
        if self.isVisible():
            self.setFocus()
            self.session.command_bar.show_prompt(key_bindings=self.get_key_bindings())

    def _cycle_team(self, offset: int) -> None:
        ids = [row.key for row in self.teams.cell_model.rows]
        self.teams.select_key(ids[(ids.index(self.team_id) + offset) % len(ids)])
        self.invalidate_view()

    def _edit_team(self) -> None:
        self.session.open_dialog(create_edit_team_dialog, self.team_id)
