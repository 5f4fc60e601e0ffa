"""The dialog that assigns a table encounter or a custom encounter to a car."""

from enum import Enum, auto
from typing import Literal

from PySide6.QtWidgets import QCheckBox

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.core.answer_types import IntegerAnswer
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import encounters
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.encounter_tables import (
    MAX_CASH,
    MAX_POINTS,
    Effect,
    EncounterRow,
)
from rallymarshal.games.death_rally.rules.encounters import NO_ENCOUNTER, get_encounter_rows
from rallymarshal.games.death_rally.rules.payments import MoneyAnswer
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog, parse_optional
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_hbox,
    create_line_edit,
    wrap_layout,
)


class _Source(Enum):
    CUSTOM = auto()
    AS_ROLLED = auto()


class EncounterDialog(FormDialog):
    def __init__(self, session: CampaignSession, car: int | None = None) -> None:
        stage_state = session.stage_state
        if stage_state is None or answer_keys.ENCOUNTERS not in stage_state.context.questions:
            raise ValidationError("An encounter can be set once every hazard of a stage is rolled.")
        intro = "Replaces the car's rolled encounter, and stays secret until revealed."
        super().__init__(session.window, "Set encounter", ok_text="Apply", intro=intro, width=560)
        self._session, self._stage_id = session, stage_state.stage.id
        stage_input: RallyStageInput = load_stage_input(session.db, stage_state.stage)
        entrant_infos = entrants.get_entrant_infos(session.db, stage_state.event.id)
        cars = [
            (f"{entrant_infos[c].number}  {entrant_infos[c].name}", c)
            for c in stage_state.result.speeds
        ]
        self.car = self.add_field("Car", ValueComboBox(cars, car))
        table = [(name, name) for name in get_encounter_rows(stage_input.rules)]
        options: list[tuple[str, str | _Source]] = [
            ("Custom", _Source.CUSTOM),
            *table,
            ("No encounter", NO_ENCOUNTER),
            ("As rolled", _Source.AS_ROLLED),
        ]
        self.encounter = self.add_field(
            "Encounter", ValueComboBox[str | _Source](options, stage_input.setup.event.offers)
        )
        self.name = self.add_field("Name", create_line_edit())
        self.text = self.add_field(
            "Setup", create_line_edit(placeholder="Who they are, and how it starts")
        )
        self.fight = self.add_field("", QCheckBox("Fight (joins the car's other fight, if any)"))
        groups = [(f"Same as {name}", name) for name in stage_input.rules.enemies]
        self.enemies = self.add_field("Enemies", ValueComboBox([("None", ""), *groups]))
        self.prestige = create_line_edit(placeholder="Example: 2 or -1")
        self.prestige.setAccessibleName("Prestige")
        self.recipient = ValueComboBox[Literal["driver", "crew", "team"]](
            [
                ("For each crew member", "crew"),
                ("For the driver", "driver"),
                ("For the whole team", "team"),
            ]
        )
        self.recipient.setAccessibleName("Prestige recipient")
        points = self.add_field(
            "Prestige", wrap_layout(create_hbox((self.prestige, 1), (self.recipient, 1)))
        )
        self.cash = self.add_field("Cash", create_line_edit(placeholder="Example: 5000 or -$1,200"))
        self._custom_fields = self.name, self.text, self.fight, self.enemies, points, self.cash
        self.encounter.currentIndexChanged.connect(self._update_custom_fields)
        self._update_custom_fields()

    def submit_form(self) -> None:
        execute, selection, car = (
            self._session.campaign.execute_command,
            self.encounter.value,
            self.car.value,
        )
        if selection == _Source.CUSTOM:
            execute(
                encounters.set_custom_encounter,
                stage_id=self._stage_id,
                car=car,
                row=self._build_encounter_row(),
            )
        else:
            name = selection if isinstance(selection, str) else None
            execute(encounters.force_encounter, stage_id=self._stage_id, car=car, name=name)

    def _build_encounter_row(self) -> EncounterRow:
        prestige = (
            parse_optional(self.prestige, IntegerAnswer(-MAX_POINTS, MAX_POINTS).parse_text) or 0
        )
        cash = parse_optional(self.cash, MoneyAnswer(-MAX_CASH, MAX_CASH).parse_text) or 0
        effects = Effect(prestige, to=self.recipient.value), Effect(cash, gives="cash")
        return EncounterRow(
            name=self.name.text(),
            text=self.text.text(),
            fight=self.fight.isChecked(),
            enemies=self.enemies.value,
            effects=tuple(effect for effect in effects if effect.amount),
        )

    def _update_custom_fields(self) -> None:
        for widget in self._custom_fields:
            widget.setEnabled(self.encounter.value == _Source.CUSTOM)
