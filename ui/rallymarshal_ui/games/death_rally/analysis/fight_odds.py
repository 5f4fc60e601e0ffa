"""Fight odds for the referee: computed in a worker process, and refined as batches arrive."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count
from rallymarshal_ui.framework.background_job import BackgroundJob
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.widgets.factories import create_label, create_vbox
from rallymarshal_ui.widgets.table_view import TableView
lazy from rallymarshal.games.death_rally.analysis.fight_odds import (
    FULL_FIGHT_COUNT,
    MODEL_DESCRIPTION,
    FightTally,
    OddsInput,
    tally_fights,
)

_BATCH_COMBATANT_COUNT = 100
"""The fights in a batch times their combatants: 50 duels, or fewer large fights."""

ODDS_COLUMNS = (
    Column("Drives on", 72, align_right=True),
    Column("Yields", 52, align_right=True),
    Column("Wrecked", 68, align_right=True),
    Column("Loses crew", 80, align_right=True),
    Column("Repairs", 72, align_right=True),
    Column("Prestige", 64, align_right=True),
)


class OddsEstimator(QObject):
    """Estimates one fight at a time."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.odds_input: OddsInput | None = None
        self.tally: FightTally | None = None
        self._has_failed = False
        self._job = BackgroundJob(self, self._add_batch)

    @property
    def is_busy(self) -> bool:
        return self._job.is_running

    def set_input(self, odds_input: OddsInput | None) -> None:
        """Discard the estimate and start again, unless odds_input is unchanged. None stops."""
        if odds_input != self.odds_input:
            self.odds_input, self.tally, self._has_failed = odds_input, None, False
            self._job.cancel_task()
            self._start_batch()

    def describe_status(self) -> str:
        if self._has_failed and not self.tally:
            return "The fight odds could not be computed"
        if not self.tally:
            return "Estimating the fight odds…"
        return f"Estimates from {format_count(self.tally.fight_count, 'automatic fight')}"

    def describe_model(self) -> str:
        return f"{self.describe_status()}. {MODEL_DESCRIPTION}"

    def build_summary_cell(self, combatant_id: int, *, is_brief: bool = False) -> Cell | None:
        """Return the figures of build_cells as one phrase, or None while there are none."""
        if not (cells := self.build_cells(combatant_id)):
            return None
        on, yields, wrecked, crew, repairs, prestige = (cell.text for cell in cells)
        details = (f"{c.title}: {cell.text}" for c, cell in zip(ODDS_COLUMNS, cells, strict=True))
        explanation = "\n".join((*details, self.describe_model()))
        if is_brief:
            return Cell(f"drives on {on}, wrecked {wrecked}", "muted", explanation=explanation)
        return Cell(
            f"drives on {on}, yields {yields}, wrecked {wrecked}, loses crew {crew}",
            note=f"{repairs}, prestige {prestige}",
            explanation=explanation,
        )

    def build_cells(self, combatant_id: int) -> list[Cell]:
        """Return a cell for each of ODDS_COLUMNS, or none while there is no estimate."""
        if self.tally is None or (side := self.tally.sides.get(combatant_id)) is None:
            return []
        count, source = self.tally.fight_count, self.describe_model()
        chances = (
            (side.drove_on, "text", "Gets past or stays ahead, still drivable,"),
            (side.yielded, "text", "Lets the front car get away"),
            (side.wrecked, "bad", "Ends unable to drive on"),
            (side.lost_crew, "bad", "Has someone aboard killed"),
        )
        return [
            *(
                Cell(
                    f"{n / count:.0%}",
                    tone if n else "faint",
                    explanation=f"{text} in {n} of {count}.\n{source}",
                )
                for n, tone, text in chances
            ),
            Cell(
                format_money(round(side.repair_cost // count, -1)),
                explanation=f"The mean repair bill at full price, without ammunition.\n{source}",
            ),
            Cell(
                f"{side.prestige / count:+z.1f}".replace("-", "−"),
                explanation=f"The driver's mean prestige, without fame and ace awards.\n{source}",
            ),
        ]

    def _start_batch(self) -> None:
        start = self.tally.fight_count if self.tally else 0
        if self.odds_input and start < FULL_FIGHT_COUNT:
            size = max(_BATCH_COMBATANT_COUNT // len(self.odds_input.setup.combatants), 1)
            indexes = range(start, min(start + size, FULL_FIGHT_COUNT))
            self._job.start_task(partial(tally_fights, self.odds_input, indexes))

    def _add_batch(self, batch: FightTally | None) -> None:
        self._has_failed = batch is None
        if batch is not None:
            self.tally = self.tally + batch if self.tally else batch
            self._start_batch()
        self.changed.emit()


class _OddsView(QWidget):
    """A caption with the number of fights, above figures that a subclass shows."""

    def __init__(self) -> None:
        super().__init__()
        self.estimator = OddsEstimator(self)
        self.estimator.changed.connect(self._update_figures)
        self.caption = create_label(role="muted")
        self._title = ""

    def show_odds(self, load_input: Callable[[], OddsInput], title: str) -> None:
        """Estimate the fight that load_input returns, or show its ValidationError."""
        try:
            self.estimator.set_input(load_input())
        except ValidationError as error:
            self.show_notice(str(error))
        else:
            self._title = title
            self._update_figures()

    def show_notice(self, text: str) -> None:
        """Stop estimating, and show only text."""
        self.estimator.set_input(None)
        self._title = text
        self._update_figures()

    def _update_figures(self) -> None:
        estimator, vehicles = self.estimator, []
        if estimator.odds_input:
            self.caption.setText(f"{self._title}: {estimator.describe_status().lower()}")
            self.caption.setToolTip(format_tooltip(estimator.describe_model()))
            vehicles = [(c.id, c.name) for c in estimator.odds_input.setup.combatants]
        else:
            self.caption.setText(self._title)
            self.caption.setToolTip("")
        self._show_vehicles(vehicles if estimator.tally else [])

    def _show_vehicles(self, vehicles: list[tuple[int, str]]) -> None:
        """Show the figures of vehicles, each a combatant id and a name."""
        raise NotImplementedError


class OddsTable(_OddsView):
    def __init__(self) -> None:
        super().__init__()
        self.table = TableView("Fight odds", [Column("Line-up"), *ODDS_COLUMNS])
        self.setLayout(create_vbox(self.caption, (self.table, 1), spacing=3))

    def _show_vehicles(self, vehicles: list[tuple[int, str]]) -> None:
        self.table.set_rows(
            [Row(id_, [Cell(name), *self.estimator.build_cells(id_)]) for id_, name in vehicles]
        )


class OddsLine(_OddsView):
    """One line with the figures of the last vehicle. Its tooltip has those of all."""

    def __init__(self) -> None:
        super().__init__()
        self.setLayout(create_vbox(self.caption))
        self.setContentsMargins(6, 0, 6, 2)

    def _show_vehicles(self, vehicles: list[tuple[int, str]]) -> None:
        lines = [
            f"{name} {cell.text}; repairs {cell.note}"
            for id_, name in vehicles
            if (cell := self.estimator.build_summary_cell(id_))
        ]
        if lines:
            self.caption.setText(f"{self.caption.text()}. {lines[-1]}")
            self.caption.setToolTip(
                format_tooltip("\n".join((*lines, self.estimator.describe_model())))
            )
        self.setVisible(bool(self.caption.text()))
