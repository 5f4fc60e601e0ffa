"""The Pit stop tab: suggested jobs, remaining work hours and stock."""

from dataclasses import replace
from functools import partial

from rallymarshal.campaign.roster import teams
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId
from rallymarshal.core.money import format_money
from rallymarshal.games.death_rally.commands import (
    characters,
    pit_jobs,
    pit_stop,
    pit_suggestions,
    refit_orders,
    refits,
    roster,
    stock,
)
from rallymarshal.games.death_rally.commands.pit_jobs import JobType, PitJob
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.repairs import format_hours
from rallymarshal.storage.rows import Character, Vehicle
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.team_panel import TeamPage
from rallymarshal_ui.games.death_rally.paddock import stock_dialogs
from rallymarshal_ui.games.death_rally.paddock.garage_columns import create_component_cell
from rallymarshal_ui.games.death_rally.paddock.job_dialog import JobDialog, format_job_odds
from rallymarshal_ui.games.death_rally.paddock.ledger_tab import QuickTransactionEdit
from rallymarshal_ui.games.death_rally.paddock.pit_plan_dialog import PitPlanDialog
from rallymarshal_ui.games.death_rally.paddock.shop_dialog import ShopDialog
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.pages.teams.tab import TeamTab, create_card, set_rows_with_selection
from rallymarshal_ui.widgets.factories import create_hbox, create_label, create_vbox
from rallymarshal_ui.widgets.table_view import TableView

_JOB_COLUMNS = (
    *(Column("Vehicle"), Column("Item"), Column("Job", 120), Column("Remaining", 110, True)),
    *(
        Column("Difficulty", 120, True),
        Column("Cost", 90, True),
        Column("Chance to finish", 120, True),
    ),
)
_HOURS_COLUMNS = (Column("Character"), Column("Mechanic", 90), Column("Time left", 110, True))
_STOCK_COLUMNS = (Column("Spare"), Column("Quantity", 76, True), Column("Resale price", 110, True))
_ERROR_TEXTS = {JobType.TIRES: "needs a spare", JobType.REFIT: "waiting"}


def _create_cancel_dialog(session: CampaignSession, job: PitJob) -> CommandDialog:
    name = session.db.get_row(Vehicle, job.vehicle_id).name
    intro = f"Remove the remaining refit jobs of {name}? The work already done stays."
    dialog = CommandDialog(session, "Cancel refit", "Remove jobs", intro)
    dialog.on_submit = lambda: dialog.execute_command(
        refits.cancel_refit, vehicle_id=job.vehicle_id
    )
    return dialog


class PitTab(TeamTab):
    title = "Pit stop"

    def __init__(self, page: TeamPage) -> None:
        super().__init__(page)
        self.jobs, self.hours = TableView("Jobs", _JOB_COLUMNS), TableView("Hours", _HOURS_COLUMNS)
        self.stock, self.period_label = (
            TableView("Stock", _STOCK_COLUMNS),
            create_label(role="muted"),
        )
        open_job = self.bind_row_dialog(self.jobs, JobDialog)
        jobs = self.create_button_bar(
            KeyBinding("Enter", "Perform job", open_job),
            KeyBinding("R", "Repair and reload everything", self.bind_team_dialog(PitPlanDialog)),
            KeyBinding(
                "J",
                "Other job",
                self.bind_team_dialog(partial(self._create_job_dialog, JobType.INSTALL)),
            ),
            KeyBinding(
                "C",
                "Change tires",
                self.bind_team_dialog(partial(self._create_job_dialog, JobType.TIRES)),
            ),
            KeyBinding(
                "V",
                "Salvage",
                self.bind_team_dialog(partial(self._create_job_dialog, JobType.SALVAGE)),
            ),
            KeyBinding("K", "Cancel refit", self.bind_row_dialog(self.jobs, _create_cancel_dialog)),
        )
        sell = self.bind_row_dialog(self.stock, self._create_sell_dialog)
        spares = self.create_button_bar(
            KeyBinding("S", "Shop", self.bind_team_dialog(ShopDialog)),
            KeyBinding(
                "B", "Buy custom part", self.bind_team_dialog(stock_dialogs.create_buy_part_dialog)
            ),
            KeyBinding(
                "Y", "Buy tires", self.bind_team_dialog(stock_dialogs.create_buy_tires_dialog)
            ),
            KeyBinding("X", "Sell", sell),
        )
        self.quick_edit = QuickTransactionEdit(self)
        self.jobs.row_activated.connect(open_job)
        self.stock.row_activated.connect(sell)
        self.period_label.setContentsMargins(7, 0, 0, 4)
        jobs_card = create_card("JOBS", self.jobs, create_hbox(jobs, (self.quick_edit, 1)))
        hours = create_card("HOURS", self.hours, self.period_label)
        self.setLayout(
            create_vbox(
                (jobs_card, 1),
                (create_hbox((hours, 1), (create_card("STOCK", self.stock, spares), 1)), 1),
            )
        )
        self.setFocusProxy(self.jobs)

    def refresh_view(self) -> None:
        db, is_hidden = self.db, self.is_data_hidden
        self._set_plan_available(not characters.get_racing_character_ids(db, self.team_id))
        self.jobs.placeholder_text = (
            PRIVACY_MODE_MESSAGE
            if is_hidden
            else "Nothing is damaged, so the pit stop can be skipped."
        )
        self.stock.placeholder_text = (
            PRIVACY_MODE_MESSAGE if is_hidden else "No spares. Press S to open the shop."
        )
        self.hours.placeholder_text = (
            PRIVACY_MODE_MESSAGE if is_hidden else "No crew members are available."
        )
        vehicles = () if is_hidden else teams.get_team_vehicles(db, self.team_id)
        pending_jobs = [
            (v, *pair) for v in vehicles for pair in pit_suggestions.list_suggested_jobs(db, v.id)
        ]
        rows = [
            self._build_job_row(vehicle, job, create_component_cell(component))
            for vehicle, default_job, component in pending_jobs
            for job in filter(None, (pit_suggestions.get_replacement_job(default_job), default_job))
        ]
        rows += [
            self._build_job_row(vehicle, PitJob(JobType.REFIT, vehicle.id, step.key), Cell())
            for vehicle in vehicles
            for step in refit_orders.list_ordered_steps(db, vehicle)
        ]
        set_rows_with_selection(self.jobs, rows)
        crew = [] if is_hidden else roster.get_available_characters(db, (self.team_id,))
        self.hours.set_rows([self._build_hours_row(member) for member in crew])
        quantities = {} if is_hidden else stock.get_stock_counts(db, self.team_id)
        set_rows_with_selection(
            self.stock, [self._build_stock_row(name, n) for name, n in quantities.items()]
        )
        stage = pit_stop.find_preceding_stage(db, self.team_id)
        self.period_label.setText(
            f"After stage {stage.number}" if stage else "Hours count only between stages"
        )

    def _set_plan_available(self, is_available: bool) -> None:
        """Offer or withdraw the pit plan. Its key stays bound, to report why it is unavailable."""
        self.buttons["R"].setEnabled(is_available)
        self.key_bindings = [
            replace(binding, is_visible=is_available) if binding.key == "R" else binding
            for binding in self.key_bindings
        ]
        if self.isVisible():
            self.session.command_bar.show_prompt(key_bindings=self.page.get_key_bindings())

    def _create_sell_dialog(self, session: CampaignSession, name: str) -> CommandDialog:
        return stock_dialogs.create_sell_stock_dialog(session, self.team_id, name)

    def _create_job_dialog(
        self, task: JobType, session: CampaignSession, team_id: TeamId
    ) -> CommandDialog:
        if not (vehicles := teams.get_team_vehicles(self.db, team_id)):
            raise ValidationError("The team has no vehicle to work on. Add one in the garage.")
        return JobDialog(session, PitJob(task, vehicles[0].id))

    def _build_job_row(self, vehicle: Vehicle, job: PitJob, remaining_cell: Cell) -> Row:
        cells = [
            Cell(vehicle.name, bold=True),
            Cell(job.item),
            Cell(job.task),
            remaining_cell,
        ]
        try:
            quote, tools = pit_jobs.quote_job(self.db, job), pit_stop.get_default_tools(self.db)
        except ValidationError as error:
            error_text = _ERROR_TEXTS.get(job.task, "impossible")
            return Row(
                job, [*cells, Cell(error_text, "bad", explanation=str(error)), Cell(), Cell()]
            )
        best_ids = pit_stop.select_best_mechanics(self.db, self.team_id, quote, tools)
        workers, cost = (
            pit_stop.build_workers(self.db, quote, best_ids, tools),
            quote.compute_cost(quote.required_successes),
        )
        explanation = f"Exact, with the team's best mechanics and a {tools}."
        cells += [
            Cell(f"{quote.difficulty} × {quote.required_successes}"),
            Cell("unknown", "warn", explanation=quote.missing_figures)
            if quote.missing_figures
            else Cell(format_money(cost.total) if cost.terms else "–", explanation=cost),
            Cell(format_job_odds(workers, quote.required_successes), explanation=explanation),
        ]
        return Row(job, cells)

    def _build_hours_row(self, member: Character) -> Row:
        level = characters.get_mechanic_level(self.db, member.id)
        remaining = pit_stop.compute_remaining_minutes(self.db, member.id)
        time = (
            Cell(format_hours(max(remaining.total, 0)), explanation=remaining)
            if remaining
            else Cell("–", "faint")
        )
        skill = Cell(skills.format_skill_level(level), "faint" if level is None else "text")
        return Row(member.id, [Cell(member.name), skill, time])

    def _build_stock_row(self, name: str, quantity: int) -> Row:
        price = stock.compute_spare_resale_price(self.db, self.team_id, name, 1)
        price_cell = Cell(
            format_money(price.total), "text" if price.total else "faint", explanation=price
        )
        if stock.get_spare(self.db, self.team_id, name).part.price is None:
            price_cell = Cell("unknown", "faint")
        return Row(name, [Cell(name), Cell(f"{quantity:,}"), price_cell])
