"""The right column: the team, the totals, the broken limits and a refit's jobs."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.design.stats import DesignStats
from rallymarshal.car_wars.design.validation import validate_design
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId, VehicleId
from rallymarshal.core.ledger import get_cash_account
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.commands import enemies, refits
from rallymarshal.storage.rows import Vehicle
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.designer import totals
from rallymarshal_ui.games.death_rally.designer.dialogs import format_refit_summary
from rallymarshal_ui.games.death_rally.designer.draft import DraftEditor
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_card_frame,
    create_label,
    create_scroll_area,
    create_vbox,
    escape_mnemonics,
    set_style_role,
)
from rallymarshal_ui.widgets.table_view import TableView
from rallymarshal_ui.widgets.wrapped_text import WrappedText

_JOB_COLUMNS = Column("Job"), Column("Hours", 50, True, True), Column("Cost", 68, True, True)
_CELL_PADDING = 7


class TotalsTable(TableView):
    row_height = 22


class JobsTable(TableView):
    """Makes each row as tall as its wrapped job name."""

    def fit_row_heights(self) -> None:
        width = self.columnWidth(0) - 2 * _CELL_PADDING
        for index, row in enumerate(self.cell_model.rows):
            height = WrappedText(row.cells[0].text).measure_height(width) + _CELL_PADDING
            self.setRowHeight(index, max(height, theme.scale_pixels(self.row_height)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_row_heights()


class SummaryPanel(QFrame):
    def __init__(self, session: CampaignSession, submit_design: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._editor = session, DraftEditor.get_instance(session)
        self.team_combo = ValueComboBox[TeamId | None]()
        self.team_combo.setAccessibleName("Team")
        self.team_combo.activated.connect(self._select_team)
        self.vehicle_combo = ValueComboBox[VehicleId | None]()
        self.vehicle_combo.setAccessibleName("Vehicle to refit")
        self.vehicle_combo.activated.connect(self._select_vehicle)
        self.totals_table = TotalsTable("Totals", totals.TOTALS_COLUMNS)
        self.totals_table.horizontalHeader().hide()
        self.limits_label = create_label(wrap=True)
        self.limits_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.limits_label.setContentsMargins(7, 2, 7, 2)
        self.jobs_table = JobsTable(
            "Refit jobs", _JOB_COLUMNS, placeholder_text="Change the design to list its jobs."
        )
        self.jobs_label = create_label(role="strong")
        self.jobs_label.setContentsMargins(7, 0, 7, 2)
        self._jobs_card = create_card_frame(
            (self.jobs_table, 1), self.jobs_label, spacing=4, margin=4
        )
        self.submit_button = create_button("Buy…", submit_design, "primary")
        limits = create_scroll_area(self.limits_label)
        limits.setMinimumHeight(theme.scale_pixels(44))
        self.setLayout(
            create_vbox(
                self.team_combo,
                self.vehicle_combo,
                create_card_frame(self.totals_table, margin=4),
                (create_card_frame(limits, margin=4), 1),
                (self._jobs_card, 2),
                self.submit_button,
                spacing=6,
            )
        )

    def show_stats(self, stats: DesignStats) -> None:
        db, editor = self._session.db, self._editor
        vehicle = editor.find_refitted_vehicle()
        team_id = self._update_owner(vehicle)
        violations, price = validate_design(editor.catalog, editor.design, stats), stats.total_cost
        if vehicle:
            plan = refits.plan_refit(db, vehicle.id, editor.design)
            violations, price = [*plan.fixed_changes, *plan.violations], plan.cost.total
            self.jobs_table.set_rows([_create_job_row(job, plan.is_immediate) for job in plan.jobs])
            self.jobs_table.fit_row_heights()
            self.jobs_label.setText(format_refit_summary(plan))
        self._jobs_card.setVisible(vehicle is not None)
        self.submit_button.setText("Refit…" if vehicle else "Buy…")
        self.submit_button.setEnabled(self.team_combo.count() > 1)
        payment_cells: Iterable[tuple[str, Cell]] = ()
        if enemy := editor.draft.enemy:
            self.submit_button.setText(escape_mnemonics(f"Apply to {enemy.name}…", 30))
            try:
                quote = enemies.quote_enemy_design(
                    db, enemy.stage_id, enemy.car, enemy.number, editor.design
                )
                violations, payment_cells = [*quote.violations], totals.iter_budget_cells(quote)
            except ValidationError as error:
                violations = [*violations, str(error)]
        elif team_id:
            cash = postings.get_balance(db, get_cash_account(team_id))
            payment_cells = totals.iter_cash_cells(cash, price)
        self.totals_table.set_rows(rows := totals.build_total_rows(stats, payment_cells))
        self.totals_table.setFixedHeight(len(rows) * self.totals_table.rowHeight(0) + 2)
        lines = [f"✕ {violation}" for violation in violations]
        heading = format_count(len(lines), "broken limit") if lines else "✓ Within all limits"
        self.limits_label.setText("\n".join((heading, *lines)))
        set_style_role(self.limits_label, "bad" if lines else "good")

    def _update_owner(self, vehicle: Vehicle | None) -> TeamId | None:
        """Fill both combo boxes, and return the selected team's id. An enemy has no team."""
        db, enemy = self._session.db, self._editor.draft.enemy
        blank_text = f"Enemy: {enemy.name}" if enemy else "No team"
        default_id = None if enemy else self._session.selected_team_id
        self.team_combo.set_options(
            [(blank_text, None), *((team.name, team.id) for team in teams.get_active_teams(db))],
            vehicle.team_id if vehicle else default_id,
        )
        team_id = self.team_combo.value
        vehicles = teams.get_team_vehicles(db, team_id) if team_id else ()
        options = [
            (f"Refit {other.name}", other.id) for other in vehicles if other.design.revision_id
        ]
        self.vehicle_combo.set_options(
            [("New vehicle", None), *options], vehicle.id if vehicle else None
        )
        self.vehicle_combo.setEnabled(bool(options))
        self.vehicle_combo.setVisible(enemy is None)
        return team_id

    def _select_team(self) -> None:
        if self._editor.draft.enemy and self.team_combo.value is None:
            return
        self._session.show_message("")
        self._session.selected_team_id = self.team_combo.value
        self._editor.set_draft(replace(self._editor.draft, vehicle_id=None, enemy=None))
        self._editor.changed.emit()

    def _select_vehicle(self) -> None:
        editor = self._editor
        if vehicle_id := self.vehicle_combo.value:
            self._session.try_operation(lambda: editor.start_refit(vehicle_id))
        else:
            editor.set_draft(replace(editor.draft, vehicle_id=None))


def _create_job_row(job: refits.RefitJob, is_immediate: bool) -> Row:
    hours = "–" if is_immediate or job.expected_hours is None else f"{job.expected_hours:.1f}"
    work = f"Difficulty: {job.difficulty}. Successes needed: {job.required_successes}."
    cost = Cell(format_money(job.cost.total), explanation=job.cost)
    title = Cell(job.title, paint_callback=WrappedText(job.title))
    return Row(job.title, [title, Cell(hours, explanation=work), cost])
