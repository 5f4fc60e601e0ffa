"""The dialog for a ruling on a racer: a modifier, wounds, Bennies, places or a crash."""

from PySide6.QtWidgets import QCheckBox, QLineEdit

from rallymarshal.campaign.roster import entrants
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules.game import DEATHS_CHASE
from rallymarshal.games.deaths_chase.rules.setup import Duration, Ruling
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog, parse_optional
from rallymarshal_ui.widgets.factories import ValueComboBox, create_line_edit

_INTRO = (
    "Completed rolls don't change. During a turn, the ruling applies when the turn ends. "
    "The players never see the reason."
)


class RulingDialog(FormDialog):
    def __init__(self, session: CampaignSession, racer: int | None = None) -> None:
        stage_state = session.stage_state
        if (
            stage_state is None
            or stage_state.game is not DEATHS_CHASE
            or stage_state.closed
            or not stage_state.result.order
        ):
            raise ValidationError(
                "A ruling needs an open round of Death's Chase with a racer still in it."
            )
        super().__init__(session.window, "Referee ruling", ok_text="Apply", intro=_INTRO)
        self._session, self._stage_id = session, stage_state.stage.id
        entrant_infos = entrants.get_entrant_infos(session.db, stage_state.event.id)
        racer_options = [
            (entrant_infos[racer_id].name, racer_id) for racer_id in stage_state.result.order
        ]
        self.racer = self.add_field("Racer", ValueComboBox[int](racer_options, racer))
        self.piloting = self.add_field("Piloting", create_line_edit(placeholder="+2 or -1"))
        self.attack = self.add_field("Attacks", create_line_edit(placeholder="+2 or -1"))
        duration_options = [(duration.capitalize(), duration) for duration in Duration]
        self.duration = self.add_field(
            "Duration", ValueComboBox[Duration](duration_options, Duration.LAP)
        )
        self.wounds = self.add_field(
            "Wounds", create_line_edit(placeholder="1 to add one, -1 to repair one")
        )
        self.bennies = self.add_field(
            "Bennies", create_line_edit(placeholder="1 to give one, -1 to spend one")
        )
        self.places = self.add_field(
            "Places", create_line_edit(placeholder="1 to move up, -1 to drop back")
        )
        self.crashes = self.add_field("", QCheckBox("Crashes out of the race"))
        self.reason = self.add_field("Reason", create_line_edit(placeholder="Sugar in the tank"))

    def submit_form(self) -> None:
        ruling = Ruling(
            self.racer.value,
            piloting=_parse_delta(self.piloting),
            attack=_parse_delta(self.attack),
            lasts=self.duration.value,
            wounds=_parse_delta(self.wounds),
            bennies=_parse_delta(self.bennies),
            places=_parse_delta(self.places),
            crashes=self.crashes.isChecked(),
        )
        self._session.campaign.execute_command(
            chases.record_ruling, stage_id=self._stage_id, ruling=ruling, reason=self.reason.text()
        )


def _parse_delta(field: QLineEdit) -> int:
    return parse_optional(field, parse_integer) or 0
