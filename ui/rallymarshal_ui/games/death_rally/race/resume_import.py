"""Dialogs that resume an imported rally, or close it without a payout."""

from PySide6.QtWidgets import QGridLayout, QLineEdit

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import join_names
from rallymarshal.games.death_rally.commands import past_rallies, rallies
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import Event, EventState, Vehicle
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_label,
    create_line_edit,
    create_scroll_area,
    wrap_layout,
)

_COLUMN_TITLES = ("Car", "Missing", "Team", "HC", "Driver level")


def _require_imported_rally(session: CampaignSession) -> Event:
    event = session.current_event
    if event is None or not past_rallies.is_imported_rally(session.db, event.id):
        raise ValidationError("This command requires a rally with imported stages.")
    return event


class ResumeImportDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        db, event = session.db, _require_imported_rally(session)
        incomplete_entrants, entrant_infos = (
            past_rallies.find_incomplete_entrants(db, event.id),
            entrants.get_entrant_infos(db, event.id),
        )
        intro = (
            "To resume, a car needs a team, an HC and a driver. Enter its HC to create a driver of "
            "the selected level. A car left blank can't start, and takes the non-finisher time."
        )
        intro = intro if incomplete_entrants else "Every car is ready to race."
        super().__init__(
            session.window, "Resume imported rally", ok_text="Resume", intro=intro, width=780
        )
        self._session, self._event_id = session, event.id
        stage_count = len(rallies.get_rally_terms(event).plan.stages) + (
            event.state is EventState.OVER
        )
        self.stage_count_edit = self.add_field("Total stages", create_line_edit(str(stage_count)))
        self.stage_count_edit.setFixedWidth(theme.scale_pixels(64))
        levels = skills.list_named_levels(get_active_rules(db, Rules))
        grid_layout = QGridLayout()
        grid_layout.setHorizontalSpacing(10)
        grid_layout.setContentsMargins(0, 0, 6, 0)
        for index, title in enumerate(_COLUMN_TITLES):
            grid_layout.addWidget(create_label(title, "caption"), 0, index)
            grid_layout.setColumnStretch(index, index < 3)
        self.car_fields: dict[int, tuple[QLineEdit, QLineEdit, ValueComboBox[int | None]]] = {}
        for row_index, (entrant, missing_items) in enumerate(incomplete_entrants.items(), 1):
            entrant_info = entrant_infos[entrant.id]
            stored_hc = db.get_row(Vehicle, entrant.vehicle_id).hc if entrant.vehicle_id else None
            team, hc = (
                create_line_edit(entrant_info.team or entrant_info.name),
                create_line_edit(f"{stored_hc}" * (stored_hc is not None)),
            )
            level = ValueComboBox[int | None](levels, 0)
            team.setEnabled("a team" in missing_items)
            level.setEnabled("a driver" in missing_items)
            hc.setFixedWidth(theme.scale_pixels(52))
            self.car_fields[entrant.id] = team, hc, level
            widgets = (
                create_label(entrant_info.name, "strong"),
                create_label(join_names(missing_items), "muted"),
                team,
                hc,
                level,
            )
            for index, widget in enumerate(widgets):
                widget.setAccessibleName(f"{_COLUMN_TITLES[index]} {entrant_info.name}")
                grid_layout.addWidget(widget, row_index, index)
        grid_layout.setRowStretch(len(incomplete_entrants) + 1, 1)
        scroll_area = create_scroll_area(wrap_layout(grid_layout))
        self.body.addWidget(scroll_area, 1)
        self.resize(
            theme.scale_pixels(780), theme.scale_pixels(250 + min(len(incomplete_entrants), 9) * 38)
        )
        scroll_area.setVisible(bool(incomplete_entrants))

    def submit_form(self) -> None:
        cars = {
            car: past_rallies.EntrantDetails(team.text(), parse_integer(hc.text()), level.value)
            for car, (team, hc, level) in self.car_fields.items()
            if hc.text().strip()
        }
        self._session.campaign.execute_command(
            past_rallies.resume_rally,
            event_id=self._event_id,
            stage_count=parse_integer(self.stage_count_edit.text()),
            cars=cars,
        )


class ClosePaidDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        self._session, self._event_id = session, _require_imported_rally(session).id
        intro = (
            "Its positions are recorded, and no prize, sponsorship or loan payment is made. Do "
            "this when the teams' cash already includes them."
        )
        super().__init__(
            session.window, "Close imported rally as paid", ok_text="Close rally", intro=intro
        )

    def submit_form(self) -> None:
        self._session.campaign.execute_command(
            past_rallies.settle_without_payout, event_id=self._event_id
        )
