"""Imports and builds the hidden views in idle time after a campaign opens."""

import gc
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QTimer

from rallymarshal_ui.framework.first_paint import call_after_first_paint
from rallymarshal_ui.framework.registry import get_ui_plugin
from rallymarshal_ui.pages.race.page import RacePage
from rallymarshal_ui.pages.race.race_window import COMMON_DOCKS
from rallymarshal_ui.shell.main_window import MainWindow
from rallymarshal_ui.shell.workspace import Workspace

_IDLE_INTERVAL_MS = 300


class Preloader(QTimer):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, interval=_IDLE_INTERVAL_MS)
        self._window = window
        self._workspace: Workspace | None = None
        self._jobs: Iterator[Callable[[], object]] = iter(())
        self.timeout.connect(self.run_next_job)
        window.campaign_opened.connect(self.start)
        call_after_first_paint(window, self._start_timer)

    def run_next_job(self) -> bool:
        """Run one job. Return False if none was left."""
        workspace = self._window.workspace
        if workspace is not self._workspace:
            self._workspace = workspace
            self._jobs = _generate_jobs(workspace) if workspace else iter(())
            if workspace:
                workspace.session.changed.connect(self._restart_timer)
        if job := next(self._jobs, None):
            job()
        else:
            self.stop()
        return job is not None

    def _start_timer(self) -> None:
        self.start()

    def _restart_timer(self) -> None:
        if self.isActive():
            self.start()


def _generate_jobs(workspace: Workspace) -> Iterator[Callable[[], object]]:
    yield from _generate_game_jobs(workspace)
    yield from (dock.load_target for dock in COMMON_DOCKS)
    yield from (partial(workspace.get_page, page) for page in workspace.page_specs)
    yield _freeze_gc_objects


def _generate_game_jobs(workspace: Workspace) -> Iterator[Callable[[], object]]:
    """Yield the work that an entry in the current game would otherwise do on its first use."""
    page = workspace.pages["race"]
    if isinstance(page, RacePage) and (race_window := page.race_window):
        plugin = get_ui_plugin(race_window.game)
        yield from plugin.idle_loaders
        for dock in plugin.docks:
            if race_window.race_screen.is_applicable():  # The event can change between jobs.
                yield race_window.docks[dock.id].create_panel


def _freeze_gc_objects() -> None:
    """Exclude Qt's and SQLAlchemy's objects from full collections, which stall input for 40 ms."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
