"""The dialog for one pit job: its type, mechanics, rolls and cost."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.vehicles import FACES, Location, Part
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, VehicleId
from rallymarshal.core.money import parse_money
from rallymarshal.core.text import format_count, format_signed
from rallymarshal.games.death_rally.analysis.repair_odds import compute_completion_probability
from rallymarshal.games.death_rally.commands import (
    garage,
    pit_jobs,
    pit_stop,
    pit_suggestions,
    refit_orders,
    roster,
    stock,
)
from rallymarshal.games.death_rally.commands.garage import ComponentType
from rallymarshal.games.death_rally.commands.job_quotes import JobQuote
from rallymarshal.games.death_rally.commands.pit_jobs import JobType, PitJob
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules.repairs import Worker
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Vehicle
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.paddock.part_fields import PartFields
from rallymarshal_ui.pages.teams.forms import CommandDialog, PriceEdit
from rallymarshal_ui.widgets.dialog import parse_optional
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_checkbox,
    create_hbox,
    create_label,
    create_line_edit,
    escape_mnemonics,
    wrap_layout,
)


def format_job_odds(workers: Sequence[Worker], successes: int) -> str:
    """Format the completion probability, never rounding it to 100% or 0%."""
    probability = compute_completion_probability(workers, successes)
    if probability in (0, 1):
        return f"{probability * 100}%"
    return (
        "over 99.9%"
        if probability > 0.999
        else "under 0.1%"
        if probability < 0.001
        else f"{float(probability):.1%}"
    )


def create_tools_combo_box(db: Database) -> ValueComboBox[str]:
    tools = get_rally_rules(db).mechanic.tools.items()
    kits = [(f"{name.capitalize()} ({format_signed(bonus)})", name) for name, bonus in tools]
    return ValueComboBox(kits, pit_stop.get_default_tools(db))


class JobDialog(CommandDialog):
    def __init__(self, session: CampaignSession, job: PitJob) -> None:
        super().__init__(session, "Pit job", "Perform job", width=700)
        self.team_id = self.db.get_row(Vehicle, job.vehicle_id).team_id
        self.require_private_access(self.team_id)
        self._is_populating = False
        self.task = ValueComboBox([(task.value, task) for task in JobType], job.task)
        vehicles = teams.get_team_vehicles(self.db, self.team_id)
        self.vehicle = ValueComboBox(
            [(vehicle.name, vehicle.id) for vehicle in vehicles], job.vehicle_id
        )
        self.tools = create_tools_combo_box(self.db)
        for name, combo_box in (
            ("Job", self.task),
            ("Vehicle", self.vehicle),
            ("Tools", self.tools),
        ):
            combo_box.setAccessibleName(name)
        self.add_field(
            "Job", wrap_layout(create_hbox((self.task, 1), (self.vehicle, 1), (self.tools, 1)))
        )
        self.item, self.spare = (
            self.add_field("Item", ValueComboBox[str]()),
            self.add_field("Spare", ValueComboBox[str]()),
        )
        self.target_face, self.points = (
            self.add_field("Location", ValueComboBox[str]()),
            self.add_field("Points", create_line_edit("3")),
        )
        self.part_price = self.add_field("Part's price", create_line_edit())
        self.part_dp = self.add_field("Part's DP", create_line_edit())
        self.salvage_fields = PartFields(self, Part("", "weapon"), is_spare=True)
        self.hits = self.add_field("Hits", create_line_edit(placeholder="Existing damage"))
        self.crew: dict[CharacterId, tuple[str, QCheckBox]] = {}
        grid = QGridLayout()
        grid.setContentsMargins(0, 2, 0, 2)
        for index, member in enumerate(roster.get_available_characters(self.db, (self.team_id,))):
            self.crew[member.id] = (
                member.name,
                (box := create_checkbox(escape_mnemonics(member.name, 20))),
            )
            grid.addWidget(box, index // 2, index % 2)
            box.clicked.connect(self._show_quote)
        self.add_field("Mechanics", wrap_layout(grid))
        self.overtime = self.add_field("", create_checkbox("Allow overtime"))
        self.rolls = self.add_field(
            "Rolls",
            create_line_edit(placeholder="2d6 totals, such as 7 9 4. Leave empty to roll"),
        )
        self.cost, self.summary = (
            self.add_field("Cost", PriceEdit()),
            create_label(role="strong", wrap=True),
        )
        self.body.addWidget(self.summary)
        self._populate_options(job.item, job.spare if job.item else None)
        for selector in (self.task, self.vehicle):
            selector.currentIndexChanged.connect(lambda: self._populate_options(""))
        for combo_box in (
            self.item,
            self.spare,
            self.target_face,
            self.tools,
            self.salvage_fields.category,
        ):
            combo_box.currentIndexChanged.connect(self._select_best_crew)
        for edit in (
            self.points,
            self.salvage_fields.name,
            self.salvage_fields.dp,
            self.hits,
            self.part_price,
            self.part_dp,
        ):
            edit.textChanged.connect(self._select_best_crew)
        self.overtime.toggled.connect(self._show_quote)
        first_widget = self.salvage_fields.name if job.task is JobType.SALVAGE else self.task
        next(iter(self._list_figure_edits()), self.rolls if job.item else first_widget).setFocus()

    @property
    def job(self) -> PitJob:
        task = self.task.value
        figure_edits = self._list_figure_edits()
        is_armor_move = task is JobType.MOVE_ARMOR
        return PitJob(
            task,
            self.vehicle.value,
            self.item.value,
            self.spare.value,
            self.target_face.value,
            (parse_optional(self.points, parse_integer) or 0) if is_armor_move else 0,
            self.salvage_fields.part if task is JobType.SALVAGE else None,
            (parse_optional(self.hits, parse_integer) or 0) if task is JobType.SALVAGE else 0,
            parse_optional(self.part_price, parse_money)
            if self.part_price in figure_edits
            else None,
            parse_optional(self.part_dp, parse_integer) if self.part_dp in figure_edits else None,
        )

    @property
    def mechanics(self) -> list[CharacterId]:
        return [character_id for character_id, (_, box) in self.crew.items() if box.isChecked()]

    def submit_form(self) -> None:
        report = self.execute_command(
            pit_stop.perform_job,
            job=self.job,
            mechanics=self.mechanics,
            tools=self.tools.value,
            rolls=[parse_integer(total) for total in self.rolls.text().replace(",", " ").split()],
            overtime=self.overtime.isChecked(),
            cost=self.cost.value,
            override=self.override_reason,
        )
        self.session.show_message(report.text, "good" if report.is_complete else "warn")

    def _list_figure_edits(self) -> list[QLineEdit]:
        """Return the fields for the figures that the selected part lacks."""
        component = garage.get_components(self.db, self.vehicle.value).get(self.item.value)
        is_repair = self.task.value in (JobType.REPAIR, JobType.JURY_RIG, JobType.REPLACE)
        if not (is_repair and component and component.component_type is ComponentType.PART):
            return []
        figures = {self.part_price: component.part.price, self.part_dp: component.part.dp}
        return [edit for edit, figure in figures.items() if figure is None]

    def _populate_options(self, selected_item: str, spare: str | None = None) -> None:
        self._is_populating, task = True, self.task.value
        components = garage.get_components(self.db, self.vehicle.value).values()
        items = sorted(
            (
                i
                for i in components
                if i.component_type in pit_jobs.COMPONENT_TYPES_BY_JOB_TYPE.get(task, ())
            ),
            key=lambda i: not i.loss,
        )
        options = [(i.name + f" ({i.loss} lost)" * bool(i.loss), i.name) for i in items]
        vehicle = self.db.get_row(Vehicle, self.vehicle.value)
        if task is JobType.REFIT:
            options = [(s.key, s.key) for s in refit_orders.list_ordered_steps(self.db, vehicle)]
        all_tires_option = [("All tires", "")] * (task is JobType.TIRES)
        self.item.set_options(all_tires_option + options or [("No items", "")], selected_item)
        self.spare.set_options(self._list_spare_options(task), spare)
        has_mount = task is JobType.INSTALL and bool(vehicle.design.revision_id)
        faces = (*FACES, Location.TURRET.value) if has_mount else garage.get_armor_faces(vehicle)
        self.target_face.set_options([(f, f) for f in faces], "front" if has_mount else "back")
        row_visibility: dict[QWidget, bool] = {
            self.item: task in (*pit_jobs.COMPONENT_TYPES_BY_JOB_TYPE, JobType.REFIT),
            self.spare: task in (JobType.TIRES, JobType.RELOAD, JobType.INSTALL),
            self.target_face: has_mount or task is JobType.MOVE_ARMOR,
            self.points: task is JobType.MOVE_ARMOR,
            **dict.fromkeys((*self.salvage_fields.widgets, self.hits), task is JobType.SALVAGE),
            self.overtime: task is not JobType.SALVAGE
            and bool(pit_stop.find_preceding_stage(self.db, self.team_id)),
        }
        for widget, visible in row_visibility.items():
            self.form.setRowVisible(widget, visible)
        self._is_populating = False
        self._select_best_crew()

    def _list_spare_options(self, task: JobType) -> list[tuple[str, str]]:
        quantities = stock.get_stock_counts(self.db, self.team_id)
        spares = pit_suggestions.list_usable_spares(self.db, self.team_id, task)
        options = [
            (f"{spare.name} ({quantities[spare.name]} in stock)", spare.name) for spare in spares
        ]
        if task is JobType.RELOAD:
            return [("The same ammunition, from stock or bought", ""), *options]
        if task is JobType.TIRES:
            undamaged_count = sum(not spare.hits for spare in spares)
            options.insert(undamaged_count, ("New tires of the same type", ""))
        return options or [("Nothing in stock", "")]

    def _select_best_crew(self) -> None:
        if self._is_populating:
            return
        for edit in (self.part_price, self.part_dp):
            self.form.setRowVisible(edit, edit in self._list_figure_edits())
        if quote := self._compute_quote():
            present_crew = pit_stop.get_salvage_crew(self.db, self.job)
            best_ids = pit_stop.select_best_mechanics(
                self.db, self.team_id, quote, self.tools.value, present_crew
            )
            for character_id, (_, box) in self.crew.items():
                box.setChecked(character_id in best_ids)
            self._show_quote()

    def _compute_quote(self) -> JobQuote | None:
        try:
            return pit_jobs.quote_job(self.db, self.job)
        except ValidationError as error:
            self.summary.setText(str(error))
            return None

    def _show_quote(self) -> None:
        if (quote := self._compute_quote()) is None:
            return
        overtime = self.overtime.isChecked() or bool(pit_stop.get_salvage_crew(self.db, self.job))
        workers = pit_stop.build_workers(
            self.db, quote, list(self.crew), self.tools.value, overtime=overtime
        )
        for worker in workers:
            name, box = self.crew[worker.id]
            attempts_text = (
                ""
                if worker.attempts is None
                else f", {format_count(worker.attempts, 'try', 'tries')}"
            )
            skill = (
                f"needs {max(worker.target_roll or 0, 2)}{attempts_text}"
                if worker.is_capable
                else "not qualified"
            )
            skill = "knocked out" if roster.is_knocked_out(self.db, worker.id) else skill
            box.setText(f"{escape_mnemonics(name, 20)}: {skill}")
        odds = format_job_odds(
            [worker for worker in workers if worker.id in self.mechanics], quote.required_successes
        )
        successes = format_count(quote.required_successes, "success", "successes")
        self.summary.setText(
            f"{quote.difficulty.capitalize()}; it takes {successes}. Chance to finish: {odds}."
        )
        self.cost.set_default_price(quote.compute_cost(quote.required_successes))
        if quote.missing_figures:
            self.cost.setPlaceholderText(quote.missing_figures)


def create_plant_job_dialog(session: CampaignSession, vehicle_id: VehicleId) -> CommandDialog:
    return JobDialog(session, pit_suggestions.find_plant_job(session.db, vehicle_id))


def create_tire_change_dialog(session: CampaignSession, vehicle_id: VehicleId) -> CommandDialog:
    return JobDialog(session, pit_suggestions.find_worst_tire_job(session.db, vehicle_id))
