"""The dialog that plans and runs all of a team's pit jobs."""

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.commands import pit_plan
from rallymarshal.games.death_rally.commands.pit_plan import PlannedJob
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.paddock.job_dialog import create_tools_combo_box
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_checkbox, create_label
from rallymarshal_ui.widgets.table_view import TableView

_COLUMNS = (
    Column("Job"),
    Column("Difficulty", 110, True),
    Column("Cost", 80, True),
    Column("Chance to finish", 260),
)


class PitPlanDialog(CommandDialog):
    def __init__(self, session: CampaignSession, team_id: TeamId) -> None:
        pit_plan.require_team_not_racing(session.db, team_id)
        intro = "The jobs share the crew's hours, most important first."
        super().__init__(session, "Repair and reload everything", "Perform jobs", intro, 900)
        self.require_private_access(team_id)
        self.team_id = team_id
        self.tools = self.add_field("Tools", create_tools_combo_box(self.db))
        self.worn_tires = self.add_field(
            "", create_checkbox("Also replace tires that have over half of their DP")
        )
        self.replace_parts = self.add_field(
            "", create_checkbox("Replace destroyed and jury-rigged parts, if cash is left", True)
        )
        self.table, self.summary = TableView("Planned jobs", _COLUMNS), create_label(role="strong")
        self.table.placeholder_text = "Nothing needs repairing or reloading."
        self.table.setMinimumHeight(theme.scale_pixels(280))
        self.table.row_activated.connect(self.accept)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.summary)
        self.tools.currentIndexChanged.connect(self._show_plan)
        self.worn_tires.toggled.connect(self._show_plan)
        self.replace_parts.toggled.connect(self._show_plan)
        self._show_plan()

    def submit_form(self) -> None:
        if not self._job_count:
            raise ValidationError("There is no job that the team can do now.")
        report = self.execute_command(
            pit_plan.perform_all_jobs,
            team_id=self.team_id,
            tools=self.tools.value,
            replaces_worn_tires=self.worn_tires.isChecked(),
            replaces_parts=self.replace_parts.isChecked(),
        )
        self.session.show_message(report.text, "good" if report.is_complete else "warn")

    def _show_plan(self) -> None:
        tools, replaces_worn_tires = self.tools.value, self.worn_tires.isChecked()
        plan = pit_plan.plan_jobs(
            self.db,
            self.team_id,
            tools,
            replaces_worn_tires=replaces_worn_tires,
            replaces_parts=self.replace_parts.isChecked(),
        )
        chances, total_chance = pit_plan.estimate_odds(self.db, self.team_id, plan, tools)
        self._job_count = sum(not planned.skip_reason for planned in plan)
        self.table.set_rows([_build_row(*pair) for pair in zip(plan, chances, strict=True)])
        cost = format_money(pit_plan.sum_planned_cost(plan))
        self.summary.setText(
            f"{format_count(self._job_count, 'job')}, for {cost}. "
            f"Chance to finish all: about {total_chance:.0%}."
            if self._job_count
            else ""
        )


def _build_row(planned: PlannedJob, chance: float) -> Row:
    if planned.skip_reason:
        cells = [Cell(planned.title, "faint"), Cell(), Cell(), Cell(planned.skip_reason, "warn")]
    else:
        cells = [
            Cell(planned.title),
            Cell(f"{planned.difficulty} × {planned.required_successes}"),
            Cell(format_money(planned.cost.total), explanation=planned.cost),
            Cell(f"{chance:.0%}", explanation=f"Estimated from {pit_plan.TRIAL_COUNT} trials."),
        ]
    return Row(planned.job, cells)
