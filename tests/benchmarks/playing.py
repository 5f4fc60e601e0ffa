"""Entries, closing, undo and opening views, through the real window with the projector on."""

import gc
import sqlite3
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from benchmarks.table import Measurement, compute_p95, measure_median_time, measure_time
from rallymarshal.campaign import log
from rallymarshal.campaign.corrections.commands import Correction, evaluate_correction
from rallymarshal.campaign.events.autoplay import create_default_chooser, play_event, play_stage
from rallymarshal.campaign.extensions import ADAPTERS, get_adapter
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import ROLL, open_stage
from rallymarshal.campaign.stages.state import load_stored_result
from rallymarshal.core.dice import create_rng
from rallymarshal.core.rule_context import CLOSE
from rallymarshal.storage.backups import BackupTrigger
from rallymarshal.storage.commits import matches_digest
from rallymarshal.storage.rows import Event, EventState, Stage, Team
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.projector.privacy_mode import PrivacyMode
from rallymarshal_ui.shell.actions import list_pages
from rallymarshal_ui.shell.application import GC_THRESHOLD
from rallymarshal_ui.shell.main_window import MainWindow
from rallymarshal_ui.shell.preload import Preloader
from support.window_driver import WindowDriver, process_paint_events

EVENTS = {"death-rally": "munich-stockholm"}
ENTRY_COUNT, CLOSE_COUNT = 250, 7


def make_teams_player_controlled(db):
    """Clear each team's style, since a referee-run team's speeds are never typed."""
    log.write_log_entry(db, "Players take over the teams")
    for team in db.find_rows(Team):
        db.update_row(team, style="")


class PaintClock(QObject):
    """Records when a top-level window last finished painting."""

    def __init__(self, window):
        super().__init__(window)
        self.last_paint_time = 0
        window.installEventFilter(self)

    def eventFilter(self, window, event):
        if event.type() != QEvent.Type.UpdateRequest:
            return False
        window.event(event)
        self.last_paint_time = time.perf_counter()
        return True


class WindowHarness:
    """A main window on a copy of a campaign, with the projector on.

    By operation name, `times` has the durations until the referee window is painted, and
    `projector_times` those until the projector is painted too.
    """

    def __init__(self, environment, size, raised_dock=""):
        self.environment, self.size, self.raised_dock = environment, size, raised_dock
        self.window = MainWindow()
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.campaign = Campaign.open_file(environment.copy_campaign(size), back_up=False)
        self.campaign.backups.automatic = False  # Entries during a backup have their own row.
        self.campaign.execute_command(make_teams_player_controlled)
        self.window.set_campaign(self.campaign)
        self.driver, self.session = WindowDriver(self.window), self.window.session
        projector = Projector.get_instance(self.session)
        projector.set_animated(False)
        projector.toggle_window()
        # The projector shares the only screen, which turns privacy mode on.
        PrivacyMode.get_instance(self.session).disable_mode()
        projector.window.resize(1920, 1080)
        self.times, self.projector_times = defaultdict(list), defaultdict(list)
        self._paint_clock = PaintClock(self.window)
        gc.set_threshold(GC_THRESHOLD)
        preloader = Preloader(self.window)  # As in the first idle moments after a launch.
        while preloader.run_next_job():
            pass
        preloader.deleteLater()

    def close(self):
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def measure_operation(self, name, operation):
        assert not self.session.is_privacy_mode
        process_paint_events()
        start_time = time.perf_counter()
        operation()
        saved_time = time.perf_counter()
        process_paint_events()
        self.projector_times[name].append(time.perf_counter() - start_time)
        self.times[name].append(max(saved_time, self._paint_clock.last_paint_time) - start_time)

    def measure_baseline(self):
        with closing(
            sqlite3.connect(self.environment.create_temp_path(".db"), isolation_level=None)
        ) as connection:
            connection.executescript("PRAGMA synchronous = EXTRA; CREATE TABLE entry (value)")
            for _ in range(15):
                seconds = measure_time(
                    lambda: (connection.execute("INSERT INTO entry VALUES (1)"), self.window.grab())
                )
                self.times["floor"].append(seconds)

    def start_event(self, game):
        event_key = "dublin-athens" if self.size == "wide" else EVENTS.get(game, game)
        rng = create_rng(str(self.environment.seed), game)
        self.session.show_event(
            self.campaign.execute_command(get_adapter(game).start_auto_event, event_key, rng)
        )
        self.window.reset_layout()  # Discard the layout saved by an earlier benchmark.
        if self.raised_dock:
            self.window.show_dock(self.driver.race_window.docks[self.raised_dock])

    def make_next_entry(self, game, name="entry"):
        """Submit the autoplay answer through the input controller, and time it under name."""
        event, stage_state, db = (
            self.session.current_event,
            self.session.stage_state,
            self.session.db,
        )
        if event.game != game or event.state is not EventState.OPEN:
            if event.state is not EventState.SETTLED:
                self.campaign.execute_command(play_event, event_id=event.id)
            return self.start_event(game)
        input_controller = self.driver.race_window.input_controller
        if stage_state.closed:
            self.campaign.execute_command(
                lambda db: get_adapter(game).run_between_stages(db, event)
            )
            return self.measure_operation(
                "open", lambda: self.session.run_command(open_stage, event_id=event.id)
            )
        if input_controller.key == CLOSE:
            self.measure_baseline()
            self.measure_operation("close", input_controller.close_stage)
            self.measure_operation("undo", self.session.undo_step)
            return self.measure_operation("redo", self.session.redo_step)
        value = create_default_chooser(db, stage_state.stage)(
            stage_state.result, input_controller.question
        )
        if value is None:
            return self.campaign.execute_command(play_stage, event_id=event.id)
        return self.measure_operation(
            name,
            input_controller.roll_question
            if value is ROLL
            else lambda: input_controller.submit_answer(value),
        )

    def open_views(self):
        for _ in range(3):
            for dock in self.window.get_docks():
                self.measure_operation(
                    f"{dock.windowTitle()} dock", lambda d=dock: self.window.show_dock(d)
                )
            self.window.reset_layout()
            for page in (*list_pages()[1:], list_pages()[0]):
                self.measure_operation(
                    f"{page.title} page", lambda p=page: self.window.show_page(p.id)
                )
            self.campaign.undo_step()
            self.campaign.redo_step()

    def get_median_time(self, name):
        return statistics.median(self.times[name])


def run_harness(
    environment, size, game, entry_count=ENTRY_COUNT, close_count=CLOSE_COUNT, raised_dock=""
):
    harness = WindowHarness(environment, size, raised_dock)
    while len(harness.times["entry"]) < entry_count or len(harness.times["close"]) < close_count:
        harness.make_next_entry(game)
    return harness


def measure_entries_during_digest(harness):
    """Time entries while another thread hashes every row, as the last phase of a backup does."""

    def verify_digest():
        with closing(sqlite3.connect(harness.environment.get_campaign_path("long"))) as connection:
            assert matches_digest(connection)

    with ThreadPoolExecutor(1) as executor:
        while len(harness.times["digest"]) < 40:
            future = executor.submit(verify_digest)
            while not future.done():
                harness.make_next_entry("death-rally", "digest")
            future.result()


def run_benchmarks(environment):
    _application = QApplication.instance() or QApplication([])
    for game in reversed(list(ADAPTERS)):
        title = get_adapter(game).game.title
        harnesses = {}
        for size in ("usual", "long"):
            harness = harnesses[size] = run_harness(environment, size, game)
            if game == "death-rally":
                harness.open_views()
            if (game, size) == ("death-rally", "long"):
                measure_entries_during_digest(harness)
                while len(harness.times["backup"]) < 40:
                    harness.campaign.backups.start_backup(BackupTrigger.OPENING)
                    harness.make_next_entry(game, "backup")
            harness.close()
        usual, long = harnesses.values()
        baseline, entry_p95 = usual.get_median_time("floor"), compute_p95(usual.times["entry"])
        yield Measurement(
            f"{title}: an entry, median", usual.get_median_time("entry"), baseline, 1, "floor"
        )
        yield Measurement(f"{title}: an entry, p95", entry_p95, baseline, 1, "floor")
        projector_p95 = compute_p95(usual.projector_times["entry"])
        yield Measurement(f"{title}: projector painted, p95", projector_p95, baseline, 2, "floor")
        yield Measurement(
            f"{title}: an entry, p95, long",
            compute_p95(long.times["entry"]),
            entry_p95,
            1.2,
            "usual",
        )
        slowest = max(("close", "undo", "redo"), key=usual.get_median_time)
        label = f"{title}: slowest of close, undo, redo ({slowest})"
        yield Measurement(label, usual.get_median_time(slowest), baseline, 3, "floor")
        yield Measurement(
            f"{title}: the same, long",
            long.get_median_time(slowest),
            usual.get_median_time(slowest),
            1.25,
            "usual",
        )
    for name, activity in (("backup", "a backup"), ("digest", "a backup's digest pass")):
        label = f"An entry during {activity}, p95, long"
        yield Measurement(label, compute_p95(long.times[name]), baseline, 2, "floor")
    yield from measure_views(usual, long, baseline)

    charts_harness = run_harness(environment, "usual", "death-rally", raised_dock="charts")
    charts_harness.close()
    label = "Closing a stage with the Charts dock showing"
    yield Measurement(
        label,
        charts_harness.get_median_time("close"),
        charts_harness.get_median_time("floor"),
        3,
        "floor",
    )
    wide_harness = run_harness(environment, "wide", "death-rally", entry_count=600, close_count=2)
    wide_harness.close()
    yield Measurement(
        "Closing a stage, wide",
        wide_harness.get_median_time("close"),
        usual.get_median_time("close"),
        100 / 12,
        "usual",
    )
    yield Measurement(
        "Preview of a correction to stage 1 of 15",
        measure_correction_preview(environment),
        baseline,
        20,
        "floor",
    )


def measure_views(usual, long, baseline):
    names = [name for name in usual.times if name.endswith((" dock", " page"))]
    slowest_first_open = max(names, key=lambda name: usual.times[name][0])
    yield Measurement(
        f"Slowest view to open, first time ({slowest_first_open})",
        usual.times[slowest_first_open][0],
        baseline,
        3,
        "floor",
    )
    slowest_reopen = max(names, key=usual.get_median_time)
    yield Measurement(
        f"Slowest view to open again ({slowest_reopen})",
        usual.get_median_time(slowest_reopen),
        baseline,
        3,
        "floor",
    )
    totals = [sum(harness.get_median_time(name) for name in names) for harness in (long, usual)]
    yield Measurement(f"Opening all {len(names)} views, long", *totals, 1.25, "usual")


def measure_correction_preview(environment):
    with Campaign.open_file(environment.copy_campaign("twelve"), back_up=False) as campaign:
        stage = campaign.db.find_last_row(
            Stage.Filter(event_id=campaign.db.find_last_row(Event).id, number=1)
        )
        car, mph = next(iter(load_stored_result(campaign.db, stage).speeds.items()))
        speed_correction = Correction(stage.id, {f"speed/{car}": mph - 1})
        preview = campaign.preview_command(evaluate_correction, correction=speed_correction)
        assert preview.is_ready, "the preview has open questions, so its time isn't comparable"
        return measure_median_time(
            lambda: campaign.preview_command(evaluate_correction, correction=speed_correction)
        )
