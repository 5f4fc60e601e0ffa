"""The New Death Rally dialog."""

from PySide6.QtWidgets import QCheckBox, QGridLayout

from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import VehicleId
from rallymarshal.games.death_rally.commands import rallies, referee_teams, roster
from rallymarshal.games.death_rally.rules.event_tables import EventPlan
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.race.event_editor import EventEditor
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_scroll_area,
    escape_mnemonics,
    wrap_layout,
)
from rallymarshal_ui.widgets.keyboard import format_shortcuts


class NewRallyDialog(CommandDialog):
    def __init__(self, session: CampaignSession) -> None:
        db = session.db
        available_teams = [
            team
            for team in teams.get_active_teams(db)
            if not roster.find_unsettled_rally(db, team.id)
        ]
        if not teams.get_active_teams(db):
            raise ValidationError(
                format_shortcuts("A rally needs teams. Add one first, with Ctrl+T.")
            )
        if not available_teams:
            raise ValidationError(
                "Every team is still in a rally. Finish and settle that rally first."
            )
        super().__init__(session, "New Death Rally", ok_text="Start", width=620)
        rules = get_active_rules(db, Rules)
        self.plan = self.add_field("Event", ValueComboBox[EventPlan | None]())
        self.edit_button = create_button("Edit events…", self._open_event_editor)
        self.button_layout.insertWidget(0, self.edit_button)
        self.terms = self.add_field("", create_label(role="muted", wrap=True))
        self.terms.setFixedHeight(theme.scale_pixels(36))
        self.name = self.add_field("Name", create_line_edit())
        self.stages = create_line_edit(placeholder="Stages")
        self.roll_button = create_button("Roll 2d6", self._roll_stage_count)
        self.climate = ValueComboBox([(name.capitalize(), name) for name in rules.climates])
        self.climate.setAccessibleName("Climate")
        climate = create_label("Climate", "muted")
        self.add_field(
            "Stages",
            wrap_layout(
                create_hbox((self.stages, 1), self.roll_button, climate, (self.climate, 2))
            ),
        )
        self.cars: dict[VehicleId, QCheckBox] = {}
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        row_index = 0
        for team in available_teams:
            grid.addWidget(create_label(team.name, "strong"), row_index, 0)
            vehicles = teams.get_team_vehicles(db, team.id)
            for index, vehicle in enumerate(vehicles):
                box = self.cars[vehicle.id] = QCheckBox(escape_mnemonics(vehicle.name, 24))
                box.setChecked(vehicle.driver_id is not None or bool(team.style))
                grid.addWidget(box, row_index + index // 2, 1 + index % 2)
            row_index += max((len(vehicles) + 1) // 2, 1)
        for index in range(3):
            grid.setColumnStretch(index, 1)
        grid.setRowStretch(row_index, 1)
        entries = create_scroll_area(wrap_layout(grid))
        entries.setFixedHeight(theme.scale_pixels(min(row_index, 9) * 26 + 6))
        self.body.addWidget(create_label("Entrants", "caption"))
        self.body.addWidget(entries)
        self._populate_plans()
        self.plan.currentIndexChanged.connect(self._show_plan)

    def submit_form(self) -> None:
        plan, stage_count = self.plan.value, parse_integer(self.stages.text())
        if plan is None:
            plan = rallies.create_custom_plan(stage_count=stage_count, climate=self.climate.value)
        event_id = self.session.campaign.execute_command(
            referee_teams.prepare_and_start_rally,
            plan=rallies.extend_plan(plan, stage_count),
            name=self.name.text().strip(),
            vehicle_ids=[vehicle for vehicle, box in self.cars.items() if box.isChecked()],
            override=self.override_reason,
        )
        self.session.show_event(event_id)

    def _populate_plans(self, selected_key: str = "") -> None:
        events = get_active_rules(self.session.db, Rules).events
        plans = [("Custom rally", None), *((plan.name, plan) for plan in events.values())]
        self.plan.set_options(plans, events.get(selected_key))
        self._show_plan()

    def _open_event_editor(self) -> None:
        events = get_active_rules(self.session.db, Rules).events
        template_key = next((key for key, plan in events.items() if plan == self.plan.value), None)
        editor = EventEditor(self.session, template_key, self)
        editor.saved.connect(self._populate_plans)
        editor.open()

    def _show_plan(self) -> None:
        plan = self.plan.value
        custom_text = "Every stage rolls its own length, road and weather, unless you set them."
        self.terms.setText(plan.terms if plan else custom_text)
        self.name.setPlaceholderText(plan.name if plan else "Custom rally")
        self.stages.setEnabled(plan is None or plan.can_be_longer)
        self.climate.setEnabled(plan is None)
        self.roll_button.setEnabled(plan is None)
        if plan:
            self.stages.setText(str(len(plan.stages)))
            self.climate.set_value(plan.stages[0].climate)
        else:
            self._roll_stage_count()

    def _roll_stage_count(self) -> None:
        self.stages.setText(str(rallies.roll_stage_count(self.session.db)))
