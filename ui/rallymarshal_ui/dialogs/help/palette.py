"""The command palette and the keyboard shortcuts dialog, built from the declared actions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Protocol, runtime_checkable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog

from rallymarshal_ui.framework.actions import ActionSpec
from rallymarshal_ui.framework.window import CampaignWindow, WindowActionSpec
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.race.page import RacePage
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from rallymarshal_ui.widgets.keyboard import (
    format_equivalent_keys,
    format_key,
    forward_key_event,
    get_key_name,
)
from rallymarshal_ui.widgets.table_view import TableView


class PaletteCommand(NamedTuple):
    category: str
    text: str
    key: str
    callback: Callable[[], object]
    is_checked: bool | None = None
    """None unless the action is checkable."""


@runtime_checkable
class ShortcutSource(Protocol):
    """A game screen whose keys replace those of a stage in the shortcuts dialog."""

    def list_shortcuts(self) -> Sequence[tuple[str, str]]: ...


_STATE_LABELS = {None: "", True: "✓ on", False: "off"}
_COMMON_KEYS = (
    ("Enter", "Submit the input, or run the default action"),
    ("Space", "Roll the current dice"),
    ("Shift+Space", "Roll the remaining dice in this step"),
    ("Ctrl+R", "Reroll the selected roll"),
    ("Delete", "Clear the selected answer"),
    ("Esc", "Clear the input, or go back"),
    ("Ctrl+Enter", "Close the stage, or settle the event"),
    ("Arrows", "Move between cells"),
    ("?", "Explain the number in this cell"),
    ("Ctrl+C", "Copy table"),
)


def _list_screen_keys(window: CampaignWindow) -> Sequence[tuple[str, str]]:
    _, page = window.get_current_page() or (None, None)
    screen = (
        page.race_window.race_screen if isinstance(page, RacePage) and page.race_window else None
    )
    return screen.list_shortcuts() if isinstance(screen, ShortcutSource) else _COMMON_KEYS


def _list_binding_commands(window: CampaignWindow) -> list[PaletteCommand]:
    return [
        PaletteCommand("Current", binding.text, binding.key, binding.callback)
        for binding in window.command_bar.key_bindings
    ]


def _list_page_commands(window: CampaignWindow) -> list[PaletteCommand]:
    return [
        PaletteCommand("Page", page.title, f"Ctrl+{number}", partial(window.show_page, page.id))
        for number, page in enumerate(window.page_specs, 1)
    ]


def _list_action_commands(
    window: CampaignWindow, actions: list[WindowActionSpec | ActionSpec]
) -> list[PaletteCommand]:
    return [
        PaletteCommand(
            action.menu,
            action.text,
            action.shortcut.split(", ")[0],
            partial(window.trigger_action, action),
            window.is_action_checked(action) if action.is_checked else None,
        )
        for action in actions
    ]


class CommandPalette(QDialog):
    def __init__(self, window: CampaignWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Commands")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(theme.scale_pixels(620), theme.scale_pixels(420))
        enabled_actions = [
            action for action in window.action_specs if window.is_action_enabled(action)
        ]
        self._commands = _list_binding_commands(window) + _list_action_commands(
            window, enabled_actions
        )
        if window.session:
            self._commands += _list_page_commands(window)
            self._commands += [
                PaletteCommand("Panel", dock.windowTitle(), "", partial(window.show_dock, dock))
                for dock in window.get_docks()
            ]
        self.search_edit = create_line_edit(placeholder="Search commands")
        self.search_edit.textChanged.connect(self._filter_commands)
        columns = [Column("Category", 84), Column("Command"), Column("Key", 130, align_right=True)]
        self.results_table = TableView(
            "Commands", columns, placeholder_text="No matching commands."
        )
        self.results_table.horizontalHeader().hide()
        self.results_table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.results_table.clicked.connect(self._run_selected_command)
        self.setLayout(create_vbox(self.search_edit, self.results_table, margin=12))
        self._filter_commands()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = get_key_name(event)
        if name in ("Up", "Down"):
            forward_key_event(self, self.results_table, event)
        elif name == "Enter":
            self._run_selected_command()
        else:
            super().keyPressEvent(event)

    def _filter_commands(self) -> None:
        query = self.search_edit.text().casefold()
        matches = [
            command
            for command in self._commands
            if all(
                term in f"{command.category} {command.text}".casefold() for term in query.split()
            )
        ]
        matches.sort(key=lambda command: not command.text.casefold().startswith(query))
        self.results_table.set_rows(
            [
                Row(
                    callback,
                    [
                        Cell(category, "muted"),
                        Cell(text, note=_STATE_LABELS[is_checked]),
                        Cell(format_key(key), "muted"),
                    ],
                )
                for category, text, key, callback, is_checked in matches
            ]
        )
        self.results_table.select_key(matches[0].callback if matches else None, 1)

    def _run_selected_command(self) -> None:
        if callback := self.results_table.current_key:
            self.accept()
            callback()


class ShortcutsDialog(QDialog):
    def __init__(self, window: CampaignWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(min(theme.scale_pixels(1260), window.width() - 40), window.height() - 110)
        screen_keys = _list_screen_keys(window)
        listed_keys = {key for key, _ in screen_keys}
        current_keys = [
            (key, text)
            for _, text, key, *_ in _list_binding_commands(window)
            if key not in listed_keys
        ]
        shortcuts = _list_action_commands(
            window, [action for action in window.action_specs if action.shortcut]
        )
        sections = {
            "While playing": [
                *screen_keys,
                *((key, f"{text} (at this step)") for key, text in current_keys),
            ],
            "Anywhere": [
                (key, text.rstrip("…"))
                for _, text, key, *_ in _list_page_commands(window) + shortcuts
            ],
        }
        self.tables, section_layouts = {}, []
        for title, keys in sections.items():
            table = self.tables[title] = TableView(title, [Column("Key", 280), Column("Action")])
            table.horizontalHeader().hide()
            table.set_rows(
                [
                    Row(key, [Cell(format_equivalent_keys(key), "accent", True), Cell(text)])
                    for key, text in keys
                ]
            )
            section_layouts.append((create_vbox(create_label(title, "title"), table), 1))
        self.setLayout(create_hbox(*section_layouts, spacing=20, margin=18))
