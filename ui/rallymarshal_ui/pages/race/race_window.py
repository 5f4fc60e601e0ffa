"""One game's race window: its screen, its docks and its input controller."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget

from rallymarshal_ui.framework import settings
from rallymarshal_ui.framework.first_paint import call_after_first_paint
from rallymarshal_ui.framework.game_plugin import DockSpec, GameScreen, RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.registry import get_ui_plugin
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.race.entry_router import EntryRouter
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_vbox, wrap_layout
from rallymarshal_ui.widgets.layout_boundary import LayoutBoundary
lazy from rallymarshal_ui.charts.dock import ChartsPanel
lazy from rallymarshal_ui.pages.race.dice_box import DicePanel
lazy from rallymarshal_ui.pages.race.log import LogPanel
lazy from rallymarshal_ui.pages.race.next_race import create_next_race_dialog
lazy from rallymarshal_ui.pages.race.pending import PendingPanel
lazy from rallymarshal_ui.pages.race.standings import StandingsPanel
lazy from rallymarshal_ui.pages.teams.notes import NotesPanel
lazy from rallymarshal_ui.projector.preview import PreviewPanel

COMMON_DOCKS = (
    DockSpec("standings", "Standings", lambda: StandingsPanel, "top right"),
    DockSpec("charts", "Charts", lambda: ChartsPanel, "top right"),
    DockSpec("log", "Log", lambda: LogPanel, "bottom right"),
    DockSpec("projector", "Projector", lambda: PreviewPanel, "bottom right"),
    DockSpec("pending", "Pending", lambda: PendingPanel, "bottom right"),
    DockSpec("notes", "Notes", lambda: NotesPanel, "top right"),
    DockSpec("dice-box", "Tables", lambda: DicePanel, "bottom right"),
)

_RIGHT, _BOTTOM = Qt.DockWidgetArea.RightDockWidgetArea, Qt.DockWidgetArea.BottomDockWidgetArea
_SIDE_DOCK_WIDTH, _BOTTOM_DOCK_HEIGHT = 360, 300
_MIN_MAXIMIZED_RATIO = 0.9
"""The fraction of the available screen size that a maximized window has inside its frame."""


class PanelDock(QDockWidget):
    """Creates its panel when first shown, and hides it while another tab is current."""

    def __init__(self, race_window: RaceWindow, spec: DockSpec) -> None:
        super().__init__(spec.title, race_window)
        self.setObjectName(spec.id)
        self.spec = spec
        self.panel: RacePanel | None = None
        self._race_window, self._is_shown = race_window, False
        self._panel_layout = create_vbox()
        self.setWidget(LayoutBoundary(wrap_layout(self._panel_layout, "dock")))
        self.setMinimumSize(theme.scale_pixels(200), theme.scale_pixels(110))
        self.visibilityChanged.connect(self._on_visibility_changed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._race_window.keyPressEvent(event)  # Keys do not propagate from a floating dock.

    def create_panel(self) -> None:
        """Create the panel, hidden, unless it exists."""
        race_window = self._race_window
        if self.panel is None:
            self.panel = self.spec.load_target()(
                race_window.session, race_window.input_controller, race_window.game
            )
            self.panel.hide()
            self._panel_layout.addWidget(self.panel)
            race_window.entry_router.watch_tables(self.panel)

    def _on_visibility_changed(self, visible: bool) -> None:
        self._is_shown = visible
        call_after_first_paint(self._race_window.session.window, self._sync_panel)

    def _sync_panel(self) -> None:
        if self._is_shown:
            self.create_panel()
        if self.panel:
            if not self._is_shown and self.panel.isAncestorOf(self.window().focusWidget() or self):
                self._race_window.setFocus()  # Otherwise Qt focuses the next button in tab order.
            self.panel.setVisible(self._is_shown)


class RaceWindow(QMainWindow):
    def __init__(self, session: CampaignSession, game: str) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.session, self.game = session, game
        self.input_controller = InputController(session, self)
        self._raised_dock_id: str | None = None
        self._is_layout_restored = False
        self._is_restore_pending = False
        """Whether the layout was restored before the window reached its maximized size."""
        self._layout_screen_size = QSize()
        """The size of the screen that the docks were sized on. Invalid if unknown."""
        self._floating_docks: list[PanelDock] = []
        # The controller must handle a change before the panels that display its state.
        session.about_to_refresh.connect(self.input_controller.on_campaign_changed)
        plugin = get_ui_plugin(game)
        self.race_screen: GameScreen = plugin.load_screen()(session, self.input_controller, game)
        self.input_controller.get_game_key_bindings = self.race_screen.get_key_bindings
        self.entry_router = EntryRouter(self, self.input_controller)
        self.entry_router.watch_tables(self.race_screen)
        self.setCentralWidget(LayoutBoundary(self.race_screen))
        self.setFocusProxy(self.race_screen)
        self.setContentsMargins(8, 0, 8, 0)
        self.setCorner(Qt.Corner.BottomRightCorner, _RIGHT)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        self.setDockOptions(self.DockOption.AllowTabbedDocks | self.DockOption.AllowNestedDocks)
        # The first dock of each area is raised: the standings, or else the game's own dock.
        standings, *common = COMMON_DOCKS
        self.docks = {
            dock.id: PanelDock(self, dock)
            for dock in (standings, *plugin.docks, *common)
            if dock.id not in plugin.excluded_dock_ids
        }
        self._arrange_docks()
        self.input_controller.state_changed.connect(self._sync_with_input)
        self.input_controller.dock_requested.connect(self.raise_dock)
        self.input_controller.next_race_requested.connect(
            lambda: session.open_dialog(create_next_race_dialog)
        )
        session.changed.connect(self._sync_with_input)
        session.view_changed.connect(self._reset_selection)
        session.closing.connect(self._save_layout)

    def raise_dock(self, dock_id: str) -> RacePanel | None:
        dock = self.docks[dock_id]
        dock.create_panel()
        dock.show()
        dock.raise_()
        return dock.panel

    def reset_layout(self) -> None:
        self._arrange_docks()
        self._size_docks()
        self._raised_dock_id = None
        self._sync_with_input()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.input_controller.handle_key(event))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self._is_layout_restored:
            self._is_layout_restored = True
            self._restore_layout()
        self._fit_docks_to_screen()
        for dock in self._floating_docks:
            dock.show()
        self._floating_docks = []
        self._sync_with_input()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._is_restore_pending and not self._is_window_maximizing():
            self._restore_layout()
            self._sync_with_input()
        if self._is_layout_restored:
            self._fit_docks_to_screen()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._save_layout()
            self._floating_docks = [
                dock for dock in self.docks.values() if dock.isFloating() and dock.isVisible()
            ]
            for dock in self._floating_docks:
                dock.hide()
            self.session.command_bar.show_prompt()

    def _is_window_maximizing(self) -> bool:
        """A maximized window has its normal size until the window manager resizes it."""
        size, min_size = self.window().size(), self.screen().availableSize() * _MIN_MAXIMIZED_RATIO
        return self.window().isMaximized() and size.expandedTo(min_size) != size

    def _restore_layout(self) -> None:
        """Docks that are restored into too small a window shrink, and do not grow back."""
        self._is_restore_pending, self._raised_dock_id = self._is_window_maximizing(), None
        self._layout_screen_size = settings.read_setting(f"layout-screen/{self.game}", QSize())
        if not self.restoreState(settings.read_setting(f"layout/{self.game}", QByteArray())):
            self._size_docks()
            self._layout_screen_size = self.screen().size()
        # A QStackedWidget disables updates while it shows a page, and enables them again only
        # for widgets that are not windows, which excludes a dock that has just started to float.
        for dock in self.docks.values():
            if dock.isFloating():
                dock.setUpdatesEnabled(True)

    def _arrange_docks(self) -> None:
        first_by_area: dict[str, PanelDock] = {}
        for area in ("top right", "bottom right", "bottom"):
            for dock in (dock for dock in self.docks.values() if dock.spec.area == area):
                dock.setFloating(False)
                self.addDockWidget(_BOTTOM if area == "bottom" else _RIGHT, dock)
                if first_by_area.setdefault(area, dock) is not dock:
                    self.tabifyDockWidget(first_by_area[area], dock)
                dock.show()
        for dock in first_by_area.values():
            dock.raise_()
        self._first_dock_by_area = first_by_area

    def _size_docks(self) -> None:
        sizes = {"top right": 300, "bottom right": 380, "bottom": _BOTTOM_DOCK_HEIGHT}
        # These ignore the text scale, or they would leave a small screen no room for the table.
        heights = [d.spec.height or sizes[area] for area, d in self._first_dock_by_area.items()]
        self.resizeDocks(list(self._first_dock_by_area.values()), heights, Qt.Orientation.Vertical)
        self.resizeDocks(
            [self._first_dock_by_area["top right"]], [_SIDE_DOCK_WIDTH], Qt.Orientation.Horizontal
        )

    def _fit_docks_to_screen(self) -> None:
        """Shrink docks that were sized on a larger or unknown screen, keeping their arrangement."""
        previous_size, size = self._layout_screen_size, self.screen().size()
        self._layout_screen_size = size
        if previous_size.isValid() and previous_size.boundedTo(size) == previous_size:
            return
        if layout := self.layout():
            layout.activate()
        side_docks: list[QDockWidget] = []
        edge_docks: list[QDockWidget] = []
        for dock in self.docks.values():
            if dock.isFloating():
                available = self.screen().availableGeometry()
                dock.resize(dock.size().boundedTo(available.size() / 2))
                if not available.contains(dock.geometry()):
                    dock.move(available.center() - dock.rect().center())
            elif not dock.isHidden() and self.rect().intersects(dock.geometry()):
                is_side = self.dockWidgetArea(dock) in (
                    _RIGHT,
                    Qt.DockWidgetArea.LeftDockWidgetArea,
                )
                (side_docks if is_side else edge_docks).append(dock)
        docks_size = self.contentsRect().size() - self.race_screen.size()
        widths = [
            dock.width() * _SIDE_DOCK_WIDTH // max(docks_size.width(), _SIDE_DOCK_WIDTH)
            for dock in side_docks
        ]
        heights = [
            dock.height() * _BOTTOM_DOCK_HEIGHT // max(docks_size.height(), _BOTTOM_DOCK_HEIGHT)
            for dock in edge_docks
        ]
        self.resizeDocks(side_docks, widths, Qt.Orientation.Horizontal)
        self.resizeDocks(edge_docks, heights, Qt.Orientation.Vertical)

    def _save_layout(self) -> None:
        if self._is_layout_restored and not self._floating_docks:
            settings.write_setting(f"layout/{self.game}", self.saveState())
            settings.write_setting(f"layout-screen/{self.game}", self._layout_screen_size)

    def _reset_selection(self) -> None:
        if self.race_screen.is_applicable():
            self.input_controller.select_question(None)

    def _sync_with_input(self) -> None:
        """Update the command bar and the raised dock from the input controller's state."""
        if not self.isVisible() or not self.race_screen.is_applicable():
            return
        controller, stage_state = self.input_controller, self.session.stage_state
        self.session.selected_question_key = self.race_screen.get_selected_key() or ""
        self.entry_router.sync_focus()
        self.session.command_bar.show_prompt(
            controller.get_prompt(), controller.get_key_bindings(), controller.get_entry_state()
        )
        dock_id = self.race_screen.get_required_dock(stage_state) if stage_state else None
        if dock_id and dock_id != self._raised_dock_id and not self.docks[dock_id].isFloating():
            self.docks[dock_id].raise_()
        self._raised_dock_id = dock_id
