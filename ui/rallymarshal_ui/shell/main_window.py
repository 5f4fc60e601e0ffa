"""The main window, which owns the open campaign's session."""

from contextlib import ExitStack, suppress
from pathlib import Path

from PySide6.QtCore import QByteArray, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QDockWidget, QStackedWidget, QWidget

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.service import CAMPAIGN_SUFFIX, Campaign
from rallymarshal.campaign.stages.state import describe_event_progress
from rallymarshal.core.directories import get_user_directories
from rallymarshal.core.errors import StorageError, UserError
from rallymarshal.storage.error_mapping import translate_errors
from rallymarshal_ui.framework import settings
from rallymarshal_ui.framework.actions import ActionSpec, PageSpec
from rallymarshal_ui.framework.command_bar import CommandBar
from rallymarshal_ui.framework.exception_hook import report_exceptions
from rallymarshal_ui.framework.first_paint import call_after_first_paint
from rallymarshal_ui.framework.registry import UI_PLUGINS
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.window import CampaignWindow, WindowActionSpec
from rallymarshal_ui.pages.race.page import RacePage
from rallymarshal_ui.projector.privacy_mode import PrivacyMode
from rallymarshal_ui.shell.actions import list_actions, list_pages
from rallymarshal_ui.shell.fault_monitor import FaultMonitor
from rallymarshal_ui.shell.menus import MenuBar
from rallymarshal_ui.shell.workspace import Workspace
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import STRETCH, create_hbox, create_vbox, wrap_layout
lazy from rallymarshal_ui.dialogs.backup.recovery import create_open_error_dialog
lazy from rallymarshal_ui.dialogs.import_export.drag_drop import handle_drop
lazy from rallymarshal_ui.shell.start_screen import StartScreen


class MainWindow(CampaignWindow):
    campaign_opened = Signal()

    def __init__(self) -> None:
        theme.apply_theme(
            settings.read_setting("theme", "dark"), settings.read_setting("text-scale", 1.0)
        )
        super().__init__()
        self.session: CampaignSession | None = None
        self.workspace: Workspace | None = None
        self.action_specs, self.page_specs = list_actions(), list_pages()
        self.command_bar = CommandBar()
        self.fault_monitor = FaultMonitor(self)
        self.menu_bar = MenuBar(self)
        self._stack = QStackedWidget()
        self._start_screen: StartScreen | None = None
        self._top_layout = create_hbox(STRETCH, spacing=14)
        self._top_layout.insertWidget(0, self.menu_bar, 0, Qt.AlignmentFlag.AlignVCenter)
        self._top_layout.setContentsMargins(6, 2, 8, 4)
        self.setCentralWidget(
            wrap_layout(
                create_vbox(
                    self._top_layout,
                    self.fault_monitor.error_banner,
                    self.fault_monitor.warning_banner,
                    (self._stack, 1),
                    self.command_bar,
                    spacing=0,
                )
            )
        )
        self.setWindowTitle("Rally Marshal")
        self.setAcceptDrops(True)
        if not self.restoreGeometry(settings.read_setting("geometry", QByteArray())):
            self.resize(1366, 768)
            if not self.screen().availableGeometry().contains(QRect(0, 0, 1400, 820)):
                self.setWindowState(Qt.WindowState.WindowMaximized)

    @property
    def race_page(self) -> RacePage | None:
        page = self.workspace.pages["race"] if self.workspace else None
        return page if isinstance(page, RacePage) else None

    def open_campaign(self, path: Path, *, accept_conflict: bool = False) -> None:
        if self.session and self.session.campaign.file.path == path.resolve():
            if not self.session.fault:
                return
            self.close_campaign()
        try:
            with ExitStack() as on_failure:
                campaign = on_failure.enter_context(
                    Campaign.open_file(path, back_up=False, accept_conflict=accept_conflict)
                )
                # Detect corruption in the current event before the open campaign is closed.
                if event := lifecycle.get_current_event(campaign.db):
                    for is_published in (False, True):
                        describe_event_progress(campaign.db, event.id, published=is_published)
                self.set_campaign(campaign)
                on_failure.pop_all()
        except StorageError as error:
            self.command_bar.show_message(str(error).partition("\n")[0], "bad")
            dialog = create_open_error_dialog(self, path, error)
            QTimer.singleShot(0, dialog, dialog.open)  # The window is hidden at launch.
        else:
            assert self.session is not None
            self.fault_monitor.schedule_opening_backup(self.session)

    def open_demo(self) -> None:
        path = get_user_directories().user_data_path / f"Demo{CAMPAIGN_SUFFIX}"
        if not path.exists():
            create_demo_campaign = next(
                plugin.load_demo_factory()
                for plugin in UI_PLUGINS.values()
                if plugin.load_demo_factory
            )
            try:
                with translate_errors(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                create_demo_campaign(path).close()
            except StorageError as error:
                self.command_bar.show_message(str(error), "bad")
                return
        self.open_campaign(path)

    def set_campaign(self, campaign: Campaign) -> None:
        self.close_campaign()
        self.session = CampaignSession(campaign, self, self.command_bar)
        self.fault_monitor.attach_session(self.session)
        PrivacyMode.get_instance(self.session)
        for plugin in UI_PLUGINS.values():
            for load_hook in plugin.session_hooks:
                load_hook()(self.session)
        self.workspace = Workspace(self.session, self.page_specs)
        self._top_layout.insertWidget(1, self.workspace.navigation_bar, 1000)
        self._stack.addWidget(self.workspace)
        self._stack.setCurrentWidget(self.workspace)
        self.workspace.show_page("race")
        self.setWindowTitle(f"{campaign.info.name} – Rally Marshal")
        call_after_first_paint(self, self._save_recent_campaign)
        self.campaign_opened.emit()

    def close_campaign(self) -> None:
        if self.session is None or self.workspace is None:
            return
        self._save_recent_campaign()
        self.session.closing.emit()
        for widget in (self.workspace.navigation_bar, self.workspace):
            widget.hide()
            widget.deleteLater()
        self._stack.removeWidget(self.workspace)
        self.session.campaign.close()
        self.session.blockSignals(True)
        self.session.deleteLater()
        self.session = self.workspace = None
        self.command_bar.show_prompt()
        self.command_bar.show_message("", "muted")
        self.setWindowTitle("Rally Marshal")
        self._add_start_screen()

    def get_current_page(self) -> tuple[PageSpec, QWidget] | None:
        if self.workspace is None:
            return None
        return self.workspace.page_spec, self.workspace.get_page(self.workspace.page_spec)

    def show_page(self, page_id: str) -> None:
        if self.workspace:
            self.workspace.show_page(page_id)

    def get_docks(self) -> list[QDockWidget]:
        race_window = self.race_page.race_window if self.race_page else None
        return list(race_window.docks.values()) if race_window else []

    def show_dock(self, dock: QDockWidget) -> None:
        self.show_page("race")
        dock.show()
        dock.raise_()

    def reset_layout(self) -> None:
        if self.race_page and self.race_page.race_window:
            self.race_page.race_window.reset_layout()

    def is_action_enabled(self, action: WindowActionSpec | ActionSpec) -> bool:
        if isinstance(action, WindowActionSpec):
            return not action.is_enabled or action.is_enabled(self)
        return self.session is not None and (
            not action.is_enabled or action.is_enabled(self.session)
        )

    def is_action_checked(self, action: WindowActionSpec | ActionSpec) -> bool:
        if isinstance(action, WindowActionSpec):
            return bool(action.is_checked and action.is_checked(self))
        return bool(self.session and action.is_checked and action.is_checked(self.session))

    def trigger_action(self, action: WindowActionSpec | ActionSpec) -> None:
        try:
            if not self.is_action_enabled(action):
                raise UserError(f"“{action.text.rstrip('…')}” is not available right now.")
            if isinstance(action, WindowActionSpec):
                result = action.load_target()(self)
            else:
                assert self.session is not None
                result = action.load_target()(self.session)
        except UserError as error:
            self.command_bar.show_message(str(error), "bad")
        else:
            if isinstance(result, QDialog):
                result.open()

    def set_theme(self, palette: str, scale: float) -> None:
        settings.write_setting("theme", palette)
        settings.write_setting("text-scale", scale)
        theme.apply_theme(palette, scale)
        if self.session:
            self.session.view_changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._add_start_screen()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasText())

    def dropEvent(self, event: QDropEvent) -> None:
        handle_drop(self, event)

    def closeEvent(self, event: QCloseEvent) -> None:
        settings.write_setting("geometry", self.saveGeometry())
        self.close_campaign()
        super().closeEvent(event)

    def _add_start_screen(self) -> None:
        """Create the start screen when it is first needed, which a launch with a file avoids."""
        if self._start_screen is None and self.workspace is None:
            self._start_screen = StartScreen(self)
            self._stack.addWidget(self._start_screen)

    def _save_recent_campaign(self) -> None:
        if self.session is None:
            return
        session, progress = self.session, "No event yet"
        if session.event_id:
            progress = ""
            with report_exceptions(), suppress(StorageError):  # Closing must never fail.
                progress = describe_event_progress(session.db, session.event_id, published=True)
        settings.add_recent_campaign(session.campaign.file.path, progress)
