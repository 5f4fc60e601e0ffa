"""The shared pages and actions, and the merged lists that include the games'."""

from rallymarshal.storage.rows import EventState
from rallymarshal_ui.framework.actions import ActionSpec, MenuSection, PageSpec, is_stage_open
from rallymarshal_ui.framework.registry import UI_PLUGINS
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.window import CampaignWindow, WindowActionSpec
from rallymarshal_ui.projector.actions import PROJECTOR_ACTIONS
from rallymarshal_ui.shell import appearance
lazy from rallymarshal_ui.charts.page import ChartsPage
lazy from rallymarshal_ui.dialogs.backup.browser import BackupsDialog
lazy from rallymarshal_ui.dialogs.backup.check_dialog import IntegrityCheckDialog
lazy from rallymarshal_ui.dialogs.backup.recovery import create_recovery_dialog
lazy from rallymarshal_ui.dialogs.backup.save_copy import SaveCopyDialog
lazy from rallymarshal_ui.dialogs.help.about import AboutDialog
lazy from rallymarshal_ui.dialogs.help.manual import open_context_help
lazy from rallymarshal_ui.dialogs.help.palette import CommandPalette, ShortcutsDialog
lazy from rallymarshal_ui.dialogs.import_export.export_dialog import (
    ExportDialog,
    create_print_dialog,
)
lazy from rallymarshal_ui.dialogs.import_export.export_rules import SaveRulesDialog
lazy from rallymarshal_ui.dialogs.import_export.import_dialog import (
    ImportDialog,
    import_from_clipboard,
)
lazy from rallymarshal_ui.pages.house_rules.page import HouseRulesPage
lazy from rallymarshal_ui.pages.race.dice_box import show_dice_box
lazy from rallymarshal_ui.pages.race.end_early import EndEarlyDialog
lazy from rallymarshal_ui.pages.race.next_race import create_next_race_dialog
lazy from rallymarshal_ui.pages.race.override import OverrideDialog
lazy from rallymarshal_ui.pages.race.page import RacePage
lazy from rallymarshal_ui.pages.race.pending import create_pending_dialog
lazy from rallymarshal_ui.pages.season.event_date import EventDateDialog
lazy from rallymarshal_ui.pages.season.page import SeasonPage
lazy from rallymarshal_ui.pages.season.prizes import PrizesDialog
lazy from rallymarshal_ui.pages.teams.notes import NoteDialog
lazy from rallymarshal_ui.pages.teams.page import PaddockPage
lazy from rallymarshal_ui.pages.timeline.page import TimelinePage, open_log_search
lazy from rallymarshal_ui.shell.start_screen import NewCampaignDialog, create_open_dialog


def _is_event_open(session: CampaignSession) -> bool:
    event = session.current_event
    return event is not None and event.state is EventState.OPEN


def _open_demo(window: CampaignWindow) -> None:
    window.open_demo()


def _close_campaign(window: CampaignWindow) -> None:
    window.close_campaign()


_PAGES = (
    PageSpec("race", "Race", lambda: RacePage),
    PageSpec("paddock", "Paddock", lambda: PaddockPage, ("paddock",)),
    PageSpec("charts", "Charts", lambda: ChartsPage, ("projector", "charts")),
    PageSpec("season", "Season", lambda: SeasonPage, ("season", "season table")),
    PageSpec("timeline", "Timeline", lambda: TimelinePage, ("corrections", "closed stage")),
    PageSpec("rules", "House rules", lambda: HouseRulesPage, ("house-rules",)),
)

UNDO_ACTION = ActionSpec(MenuSection.EDIT, "Undo", lambda: CampaignSession.undo_step, "Ctrl+Z")
REDO_ACTION = ActionSpec(
    MenuSection.EDIT, "Redo", lambda: CampaignSession.redo_step, "Ctrl+Shift+Z, Ctrl+Y"
)

_ACTIONS: tuple[WindowActionSpec | ActionSpec, ...] = (
    WindowActionSpec(
        MenuSection.FILE_OPEN, "New campaign…", lambda: NewCampaignDialog, "Ctrl+Shift+N"
    ),
    WindowActionSpec(MenuSection.FILE_OPEN, "Open…", lambda: create_open_dialog, "Ctrl+O"),
    WindowActionSpec(MenuSection.FILE_OPEN, "Open demo", lambda: _open_demo),
    ActionSpec(MenuSection.FILE_BACKUP, "Save a copy…", lambda: SaveCopyDialog, "Ctrl+Shift+S"),
    ActionSpec(MenuSection.FILE_BACKUP, "Backups…", lambda: BackupsDialog, "Ctrl+Shift+B"),
    ActionSpec(MenuSection.FILE_BACKUP, "Check campaign…", lambda: IntegrityCheckDialog),
    ActionSpec(
        MenuSection.FILE_BACKUP,
        "Continue in new file…",
        lambda: create_recovery_dialog,
        is_enabled=lambda session: session.fault is not None,
    ),
    ActionSpec(MenuSection.FILE_EXCHANGE, "Import…", lambda: ImportDialog, "Ctrl+I"),
    ActionSpec(MenuSection.FILE_EXCHANGE, "Export…", lambda: ExportDialog, "Ctrl+E"),
    ActionSpec(MenuSection.FILE_EXCHANGE, "Print…", lambda: create_print_dialog, "Ctrl+P"),
    ActionSpec(MenuSection.FILE_EXCHANGE, "Export rules…", lambda: SaveRulesDialog),
    WindowActionSpec(MenuSection.FILE_CLOSE, "Close campaign", lambda: _close_campaign, "Ctrl+W"),
    WindowActionSpec(MenuSection.FILE_CLOSE, "Quit", lambda: CampaignWindow.close, "Ctrl+Q"),
    UNDO_ACTION,
    REDO_ACTION,
    ActionSpec(MenuSection.EDIT, "Import from clipboard…", lambda: import_from_clipboard, "Ctrl+V"),
    ActionSpec(MenuSection.EDIT, "Search log", lambda: open_log_search, "Ctrl+F"),
    ActionSpec(
        MenuSection.EVENT_STAGE,
        "Override roll, result or award…",
        lambda: OverrideDialog,
        "F2",
        is_stage_open,
    ),
    ActionSpec(MenuSection.EVENT_TOOLS, "Start the next race…", lambda: create_next_race_dialog),
    ActionSpec(MenuSection.EVENT_TOOLS, "Prizes…", lambda: PrizesDialog),
    ActionSpec(MenuSection.EVENT_TOOLS, "Date played…", lambda: EventDateDialog),
    ActionSpec(MenuSection.EVENT_TOOLS, "Dice and tables", lambda: show_dice_box, "Ctrl+D"),
    ActionSpec(
        MenuSection.EVENT_END, "End early…", lambda: EndEarlyDialog, is_enabled=_is_event_open
    ),
    ActionSpec(
        MenuSection.TEAMS_TOOLS, "Resolve pending item…", lambda: create_pending_dialog, "Ctrl+G"
    ),
    ActionSpec(MenuSection.TEAMS_TOOLS, "Private note…", lambda: NoteDialog, "Ctrl+J"),
    WindowActionSpec(
        MenuSection.VIEW,
        "Dark theme",
        lambda: appearance.toggle_dark_theme,
        is_checked=lambda _: appearance.is_dark_theme(),
    ),
    WindowActionSpec(
        MenuSection.VIEW, "Zoom in", lambda: appearance.increase_zoom, "Ctrl+=, Ctrl++"
    ),
    WindowActionSpec(MenuSection.VIEW, "Zoom out", lambda: appearance.decrease_zoom, "Ctrl+-"),
    WindowActionSpec(MenuSection.VIEW, "Reset zoom", lambda: appearance.reset_zoom, "Ctrl+0"),
    WindowActionSpec(MenuSection.VIEW, "Reset layout", lambda: appearance.reset_layout),
    *PROJECTOR_ACTIONS,
    WindowActionSpec(MenuSection.HELP, "Rules and manual", lambda: open_context_help, "F1"),
    WindowActionSpec(MenuSection.HELP, "Command palette…", lambda: CommandPalette, "Ctrl+K"),
    WindowActionSpec(MenuSection.HELP, "Keyboard shortcuts", lambda: ShortcutsDialog, "Ctrl+/"),
    WindowActionSpec(MenuSection.HELP, "About", lambda: AboutDialog),
)


def list_pages() -> list[PageSpec]:
    """Return the shared pages, followed by each registered game's."""
    return [*_PAGES, *(page for plugin in UI_PLUGINS.values() for page in plugin.pages)]


def list_actions() -> list[WindowActionSpec | ActionSpec]:
    """Return the shared actions and each registered game's, in menu order."""
    actions = list(_ACTIONS)
    for plugin in UI_PLUGINS.values():
        actions += plugin.actions
    return [action for section in MenuSection for action in actions if action.section is section]
