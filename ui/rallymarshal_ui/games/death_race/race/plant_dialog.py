"""The dialog that plants an event on a section."""

from PySide6.QtWidgets import QCheckBox

from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules.result import RaceResult
from rallymarshal.games.death_race.rules.tables import PieceType, RoadEvent, Rules
from rallymarshal_ui.framework.drafts import bind_draft
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_hbox,
    create_line_edit,
    wrap_layout,
)

_KINDS = (
    ("on foot", PieceType.PEDESTRIAN),
    ("on bikes", PieceType.BIKE),
    ("in vehicles", PieceType.VEHICLE),
)


class PlantDialog(FormDialog):
    def __init__(self, session: CampaignSession, section: int | None = None) -> None:
        if session.is_privacy_mode:
            raise ValidationError("Events can't be planted in privacy mode.")
        intro = (
            "The event is hidden from the players until it is triggered. The note stays private."
        )
        super().__init__(session.window, "Plant event", ok_text="Plant", intro=intro, width=500)
        assert session.stage_state is not None
        race: RaceResult = session.stage_state.result
        self._session, self._stage_id = session, session.stage_state.stage.id
        events = (*get_active_rules(session.db, Rules).events, RoadEvent("Custom event"))
        self.preset = self.add_field(
            "Event", ValueComboBox([(event.name, event) for event in events])
        )
        section = section or min(race.laid_count + 1, race.length)
        self.section = self.add_field("Section", create_line_edit(str(section)))
        self.name = self.add_field("Name", create_line_edit())
        self.count, self.kind = create_line_edit(placeholder="Count"), ValueComboBox(_KINDS)
        self.kind.setAccessibleName("Transport")
        self.add_field("People", wrap_layout(create_hbox((self.count, 1), (self.kind, 2))))
        self.in_view = self.add_field("", QCheckBox("Trigger when the section is laid"))
        self.note = self.add_field("Private note", create_line_edit())
        bind_draft(session, "plant", self.note)
        self.preset.currentIndexChanged.connect(self._show_preset)
        self._show_preset()

    def submit_form(self) -> None:
        count = parse_integer(self.count.text())
        self._session.campaign.execute_command(
            races.plant_event,
            stage_id=self._stage_id,
            section=parse_integer(self.section.text()),
            road_event=RoadEvent(
                self.name.text(), self.kind.value, count, self.in_view.isChecked()
            ),
            note=self.note.text(),
        )
        self.note.clear()

    def _show_preset(self) -> None:
        event = self.preset.value
        self.name.setText(event.name)
        self.count.setText(str(event.count))
        self.kind.set_value(event.kind)
        self.in_view.setChecked(event.in_view)
