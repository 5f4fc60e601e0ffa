"""Computes forecasts in a worker process, and keeps them current."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.views import event_charts
from rallymarshal.games.death_rally.analysis import forecast_data
from rallymarshal.games.death_rally.analysis.forecast import (
    FULL_RUN_COUNT,
    INITIAL_RUN_COUNT,
    Estimate,
    Forecast,
    compute_forecast_estimate,
)
from rallymarshal.games.death_rally.analysis.forecast_data import ForecastSummary
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.file import ChangeSet
from rallymarshal.storage.rows import Row, Stage
from rallymarshal_ui.framework.background_job import BackgroundJob
from rallymarshal_ui.framework.session import CampaignSession

_PAUSE_MS = 120
"""The delay after a change, which lets its repaint run first."""


class Forecaster(QObject):
    changed = Signal()
    """Emitted when a forecast has a new estimate."""

    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self._session = session
        self._forecasts: dict[int, Forecast] = {}
        """Keyed by the number of the last closed stage that the forecast includes."""
        self._validated_stages: set[int] = set()
        """Stage numbers whose forecast input is known to match the database."""
        self._rows: dict[int, tuple[Stage, ...]] = {}
        self._read_tables: set[type[Row]] = set()
        self._cached_result: tuple[object, ForecastSummary | None] = None, None
        self._is_chart_requested = self._is_closed = False
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._start_next_job)
        self._job = BackgroundJob[Estimate](self, self._store_estimate)
        self._running_forecast: Forecast | None = None
        self._event_id = session.event_id
        # Run first, so that stale forecasts are invalidated before any panel refreshes.
        session.campaign.listeners.insert(0, self._on_campaign_changed)
        session.view_changed.connect(self._schedule_work)
        session.closing.connect(self._on_closing)
        self._schedule_work()

    @classmethod
    def get_instance(cls, session: CampaignSession) -> Forecaster:
        return session.findChild(cls) or cls(session)

    @property
    def is_busy(self) -> bool:
        return self._timer.isActive() or self._job.is_running

    def get_forecast_data(self) -> ForecastSummary | None:
        """Return the summary for the current database state, or None until one is computed."""
        numbers = self._get_stage_numbers()
        event_id = self._event_id
        if not numbers or event_id is None:
            return None
        if not self._is_chart_requested:  # Earlier stages are computed only on demand.
            self._is_chart_requested = True
            self._schedule_work()
        if numbers[-1] not in self._forecasts:  # Not started: don't delay closing a stage.
            return None
        self._get_forecast(numbers[-1])
        # A cache hit, called so that the calling panel's read tracker records the source tables.
        forecast_data.load_forecast_input(self._session.db, event_id, numbers[-1])
        forecasts = [self._get_forecast(n) for n in numbers if n in self._forecasts]
        entrant_infos = entrants.get_entrant_infos(self._session.db, event_id)
        sources = entrant_infos, [forecast.estimate for forecast in forecasts], forecasts
        if sources != self._cached_result[0]:
            self._cached_result = (
                sources,
                forecast_data.summarize_forecasts(forecasts, entrant_infos),
            )
        return self._cached_result[1]

    def _get_stage_numbers(self) -> range:
        session = self._session
        if self._event_id != session.event_id:
            self._event_id = session.event_id
            self._validated_stages.clear()
            self._rows.clear()
            self._forecasts.clear()
        with session.db.tracker.track_reads() as read_tables:
            event = None if self._is_closed else session.current_event
            rally = event if event and event.game == Rules.game else None
            closed_count = len(event_charts.get_closed_stages(session.db, rally.id)) if rally else 0
        self._read_tables |= read_tables
        return range(max(closed_count - forecast_data.MAX_CHARTED_STAGES, 0) + 1, closed_count + 1)

    def _get_forecast(self, number: int) -> Forecast:
        db, event_id = self._session.db, self._session.event_id
        assert event_id is not None
        if number not in self._validated_stages:
            self._validated_stages.add(number)
            # Once the following stage is closed, the forecast input depends only on these rows.
            rows = event_charts.get_closed_stages(db, event_id)[: number + 1]
            if len(rows) == number or rows != self._rows.get(number):
                self._rows[number] = rows
                with db.tracker.track_reads() as read_tables:
                    forecast_input = forecast_data.load_forecast_input(db, event_id, number)
                self._read_tables |= read_tables
                if (
                    number not in self._forecasts
                    or self._forecasts[number].forecast_input != forecast_input
                ):
                    self._forecasts[number] = Forecast(forecast_input)
        return self._forecasts[number]

    def _find_pending_forecast(self) -> Forecast | None:
        """Return the next forecast to advance: all initial estimates first, then the full runs."""
        numbers = self._get_stage_numbers()[::-1]
        for runs in (INITIAL_RUN_COUNT, FULL_RUN_COUNT):
            for number in numbers if self._is_chart_requested else numbers[:1]:
                if (forecast := self._get_forecast(number)).run_count < runs:
                    return forecast
        return None

    def _start_next_job(self) -> None:
        """Start the pending forecast, in place of a running one that has become stale."""
        forecast = self._find_pending_forecast()
        if forecast is None:
            self._job.cancel_task()
        elif forecast is not self._running_forecast or not self._job.is_running:
            run_count = FULL_RUN_COUNT if forecast.run_count else INITIAL_RUN_COUNT
            self._job.start_task(
                partial(compute_forecast_estimate, forecast.forecast_input, run_count)
            )
        self._running_forecast = forecast

    def _store_estimate(self, estimate: Estimate | None) -> None:
        """estimate is None after a failure. The next change of the input tries again."""
        if estimate and self._running_forecast:
            self._running_forecast.estimate = estimate
            self._timer.start(0)
            self.changed.emit()

    def _on_campaign_changed(self, change_set: ChangeSet) -> None:
        if not self._read_tables.isdisjoint(change_set.tables):
            self._validated_stages.clear()
            self._schedule_work()
        elif self._timer.isActive():
            self._schedule_work()

    def _schedule_work(self) -> None:
        if not self._is_closed:
            self._timer.start(_PAUSE_MS)

    def _on_closing(self) -> None:
        self._is_closed = True
        self._timer.stop()
        self._job.cancel_task()
        self._forecasts.clear()
