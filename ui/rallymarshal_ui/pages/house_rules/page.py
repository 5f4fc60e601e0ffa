"""The house rules page: every switch, table, price and award of every game."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent

from rallymarshal.campaign.extensions import ADAPTERS, get_adapter
from rallymarshal.campaign.rules import house_rule_edits, house_rules, setting_text
from rallymarshal.campaign.rules.house_rules import ABSENT, Section, Setting
from rallymarshal.core.rule_tables import Rulebook
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.keyed_page import KeyBindingPage
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.explanations import BASIS_LABELS
from rallymarshal_ui.pages.house_rules import search
from rallymarshal_ui.pages.house_rules.columns import SettingRow, create_columns, has_key_column
from rallymarshal_ui.pages.house_rules.new_row import NewRowDialog
from rallymarshal_ui.pages.house_rules.rescoring import change_rules
from rallymarshal_ui.pages.house_rules.section_tree import SectionTree
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_card_frame,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.item_view import ItemTableView
from rallymarshal_ui.widgets.keyboard import get_key_name, get_typed_text

_SCOPE_NOTE = "Changes apply from the next stage. Rescoring a Death Race in play asks first."


class HouseRulesPage(KeyBindingPage):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self.game_combo = ValueComboBox[type[Rulebook]](house_rules.get_rulebook_types().items())
        self.game_combo.setAccessibleName("Game")
        self.game_combo.currentIndexChanged.connect(self.invalidate_view)
        self.search_edit = create_line_edit(placeholder="Search all games")
        self.search_edit.textChanged.connect(self.invalidate_view)
        self.section_tree = SectionTree()
        self.section_tree.currentItemChanged.connect(self.invalidate_view)
        self._synced_game = ""
        self._search_origin = self.game_combo.value
        """The game in view when the search began, whose matches are listed first."""
        self.title_label = create_label(role="title")
        self.row_label = create_label(role="muted")
        """Names the current row, whose first column may be scrolled out of view."""
        self.description_label = create_label(role="muted", wrap=True)
        self.description_label.setMinimumHeight(theme.scale_pixels(54))
        self.description_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.settings_table = ItemTableView[SettingRow](
            "Settings",
            [],
            lambda row: [setting.path for setting in row],
            placeholder_text="This table has no rows.",
        )
        self.settings_table.current_cell_changed.connect(self._show_setting)
        self.settings_table.row_activated.connect(self._edit_setting)
        self.settings_table.edit_rejected.connect(self._report_error)
        self.add_button = create_button("Add row", self._add_row)
        self.remove_button = create_button("Remove row", self._remove_row)
        self.restore_button = create_button("Reset to default", self._restore_default)
        self._section: Section | None = None
        left = create_card_frame(
            self.game_combo, self.search_edit, (self.section_tree, 1), margin=8
        )
        left.setFixedWidth(theme.scale_pixels(340))
        toolbar = create_hbox(
            (create_label(_SCOPE_NOTE, "muted"), 1),
            self.add_button,
            self.remove_button,
            self.restore_button,
        )
        right = create_vbox(
            create_hbox((self.title_label, 1), self.row_label),
            self.description_label,
            (self.settings_table, 1),
            toolbar,
            margin=12,
        )
        self.setLayout(create_hbox(left, (wrap_layout(right, "card"), 1), spacing=6))
        self.setContentsMargins(8, 0, 8, 0)
        self.setFocusProxy(self.section_tree)

    def refresh_view(self) -> None:
        self._follow_current_game()
        search_terms = self.search_edit.text().casefold().split()
        previous, section = self._section, self._update_tree(search_terms)
        self._section = section
        if not (section and previous and section.path == previous.path):
            self.settings_table.set_items(())
            self.settings_table.horizontalScrollBar().setValue(0)
        self.settings_table.placeholder_text = (
            "This table has no rows." if section else "No tables match the search."
        )
        self.settings_table.set_item_columns(create_columns(section, self._commit_setting))
        self.settings_table.set_items(search.find_rows(section, search_terms) if section else ())
        self.settings_table.ensure_selection()
        for control in (self.add_button, self.remove_button):
            control.setVisible(self._has_table_rows)
        self._show_setting()
        if self.isVisible():
            self.session.command_bar.show_prompt(key_bindings=self.get_key_bindings())

    @property
    def _has_table_rows(self) -> bool:
        return bool(self._section and self._section.is_table and self._section.rows)

    def _follow_current_game(self) -> None:
        """Select the current event's game, once each time that it changes."""
        event = self.session.current_event
        if event and event.game in ADAPTERS and event.game != self._synced_game:
            self._synced_game = event.game
            with QSignalBlocker(self.game_combo):
                self.game_combo.set_value(get_adapter(event.game).game.rules_type)

    def _update_tree(self, search_terms: list[str]) -> Section | None:
        """List the game's sections, or every game's matches, and return the current one."""
        db, selected_type = self.session.db, self.game_combo.value
        games = [
            game
            for game in house_rules.get_rulebook_types().items()
            if search_terms or game[1] is selected_type
        ]
        if search_terms and self.game_combo.isEnabled():
            self._search_origin = selected_type
        games.sort(key=lambda game: game[1] is not self._search_origin)
        self.game_combo.setEnabled(not search_terms)
        self.section_tree.set_sections(
            {
                game: search.find_sections(db, game[1], search_terms)
                if search_terms
                else house_rules.build_sections(db, game[1])
                for game in games
            },
            is_search=bool(search_terms),
        )
        if (key := self.section_tree.current_key) is None:
            return None
        rules_type, path = key
        with QSignalBlocker(self.game_combo):
            self.game_combo.set_value(rules_type)
        return next(s for s in house_rules.build_sections(db, rules_type) if s.path == path)

    def get_key_bindings(self) -> list[KeyBinding]:
        row_bindings = [
            KeyBinding("Ctrl+Enter", "Add row", self._add_row),
            KeyBinding("Ctrl+Delete", "Remove row", self._remove_row),
        ]
        return [
            KeyBinding("Enter", "Open table or edit value", self._handle_enter),
            KeyBinding("Esc", "Back", self.section_tree.setFocus),
            KeyBinding("/", "Search", self.search_edit.setFocus),
            *(row_bindings if self._has_table_rows else ()),
        ]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_editable = self.settings_table.hasFocus()
        if is_editable and get_key_name(event) == "Space":
            self._edit_setting()
        elif is_editable and get_typed_text(event) not in ("", "/"):
            self.settings_table.edit_current_cell(event)
        else:
            super().keyPressEvent(event)

    def _handle_enter(self) -> None:
        if self.settings_table.hasFocus():
            self._edit_setting()
        else:
            self.settings_table.setFocus()

    @property
    def _setting(self) -> Setting | None:
        row, column_index = (
            self.settings_table.current_item,
            self.settings_table.currentIndex().column(),
        )
        if self._section is None or row is None:
            return None
        column_index = max(column_index - has_key_column(self._section), 0)
        return row[column_index if self._section.is_table else 0]

    @property
    def _entry(self) -> Setting | None:
        """The current row as a whole, in a table of named entries."""
        section, row = self._section, self.settings_table.current_item
        return section.entries[row[0].path[-2]] if section and section.entries and row else None

    def _show_setting(self) -> None:
        setting, section = self._setting, self._section
        metadata = (
            house_rules.find_setting_metadata(self.game_combo.value, setting.path)
            if setting
            else None
        )
        metadata = metadata or (section.metadata if section else None)
        basis = BASIS_LABELS[metadata.basis] if metadata else ""
        self.description_label.setText(
            f"{basis[:1].upper()}{basis[1:]}. {metadata.text}" if metadata else ""
        )
        entry, target = self._entry, self._reset_target
        self.title_label.setText(section.title if section else "")
        self.row_label.setText(f"Selected row: {entry.title}" if entry else "")
        is_table = section is not None and section.is_table
        self.restore_button.setText(
            "Reset row" if entry else "Reset table" if is_table else "Reset to default"
        )
        is_added = entry is not None and entry.default is ABSENT
        self.restore_button.setEnabled(target is not None and target.changed and not is_added)

    def _edit_setting(self) -> None:
        self.settings_table.edit_current_cell()

    def _commit_setting(self, setting: Setting, text: str) -> None:
        value = setting_text.parse_setting(setting.value_type, text)
        self._change_rules(partial(house_rule_edits.edit_setting, path=setting.path, value=value))
        self.session.show_message("")

    def _report_error(self, message: str) -> None:
        """Repeat message in the command bar, which announces it to screen readers."""
        self.session.show_message(message, "bad")

    def _change_rules(self, command: partial[None]) -> None:
        change_rules(self.session, partial(command, rules_type=self.game_combo.value))

    def _try_change(self, command: partial[None]) -> bool:
        return self.session.try_operation(partial(self._change_rules, command))

    def _add_row(self) -> None:
        if entry := self._entry:
            self.session.open_dialog(NewRowDialog, entry.title, partial(self._add_entry, entry))
        elif setting := self._setting:
            self._try_change(partial(house_rule_edits.duplicate_row, path=setting.path[:-1]))

    def _add_entry(self, source: Setting, name: str) -> None:
        self._change_rules(partial(house_rule_edits.duplicate_row, path=source.path, name=name))
        self.search_edit.clear()
        if self._section and (rows := self._section.rows):
            self.settings_table.select_key([setting.path for setting in rows[-1]])
            self.settings_table.setFocus()
            self._show_setting()

    def _remove_row(self) -> None:
        if (setting := self._setting) and self._try_change(
            partial(house_rule_edits.remove_row, path=setting.path[:-1])
        ):
            self.settings_table.setFocus()

    @property
    def _reset_target(self) -> Section | Setting | None:
        section = self._section
        return self._entry or (section if section and section.is_table else self._setting)

    def _restore_default(self) -> None:
        if target := self._reset_target:
            self._try_change(partial(house_rule_edits.restore_default, path=target.path))
