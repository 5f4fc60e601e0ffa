"""The menu bar, built from the window's action and page declarations."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenuBar

from rallymarshal_ui.framework import settings
from rallymarshal_ui.framework.actions import ActionSpec, MenuSection
from rallymarshal_ui.framework.window import CampaignWindow, WindowActionSpec
from rallymarshal_ui.shell.actions import REDO_ACTION, UNDO_ACTION
from rallymarshal_ui.widgets.factories import escape_mnemonics, populate_menu
from rallymarshal_ui.widgets.keyboard import LatinShortcutFilter, list_equivalent_keys

_MENU_TITLES = ("&File", "&Edit", "Eve&nt", "&Teams", "&View", "&Projector", "&Help")


class MenuBar(QMenuBar):
    def __init__(self, window: CampaignWindow) -> None:
        super().__init__(window)
        self._window = window
        LatinShortcutFilter(self)
        self.menus = {title.replace("&", ""): self.addMenu(title) for title in _MENU_TITLES}
        self.items: dict[WindowActionSpec | ActionSpec, QAction] = {}
        for section in MenuSection:
            if section.has_separator:
                self.menus[section.menu].addSeparator()
            for action in window.action_specs:
                if action.section is section:
                    self._add_item(action)
        view_menu = self.menus["View"]
        view_menu.addSeparator()
        for number, page in enumerate(window.page_specs, 1):
            item = view_menu.addAction(page.title, QKeySequence(f"Ctrl+{number}"))
            item.triggered.connect(partial(window.show_page, page.id))
        self._panels_menu = view_menu.addMenu("Panels")
        self._recent_menu = self.menus["File"].addMenu("Open recent")
        self.menus["File"].insertMenu(self.menus["File"].actions()[2], self._recent_menu)
        for menu in self.menus.values():
            menu.aboutToShow.connect(self._update_items)
            # A disabled QAction ignores its shortcut, and that state is stale once the menu hides.
            menu.aboutToHide.connect(self._enable_all_items)

    def _add_item(self, action: WindowActionSpec | ActionSpec) -> None:
        self.items[action] = item = self.menus[action.menu].addAction(action.text)
        names = filter(None, action.shortcut.split(", "))
        item.setShortcuts([QKeySequence(k) for name in names for k in list_equivalent_keys(name)])
        item.setCheckable(action.is_checked is not None)
        item.triggered.connect(lambda: self._window.trigger_action(action))

    def _update_items(self) -> None:
        window, session = self._window, self._window.session
        for action, item in self.items.items():
            item.setEnabled(window.is_action_enabled(action))
            item.setChecked(window.is_action_checked(action))
            item.setText(action.text)
        if session:
            for action, step_label in (
                (UNDO_ACTION, session.campaign.undo_label),
                (REDO_ACTION, session.campaign.redo_label),
            ):
                text = session.format_undo_label(action.text, step_label)
                self.items[action].setEnabled(step_label is not None)
                self.items[action].setText(escape_mnemonics(text))
        recent_paths = [path for path, _ in settings.list_recent_campaigns()]
        populate_menu(
            self._recent_menu,
            [(path.stem, partial(window.open_campaign, path)) for path in recent_paths],
        )
        self._recent_menu.setEnabled(bool(recent_paths))
        self._panels_menu.clear()
        self._panels_menu.addActions([dock.toggleViewAction() for dock in window.get_docks()])
        self._panels_menu.setEnabled(not self._panels_menu.isEmpty())

    def _enable_all_items(self) -> None:
        for item in self.items.values():
            item.setEnabled(True)
