"""The Stage setup panel, where the conditions are rolled, typed or selected."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout

from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.core.text import format_signed
from rallymarshal.games.death_rally.commands.public_schedule import get_visibility
from rallymarshal.games.death_rally.rules import answer_keys, conditions
from rallymarshal.games.death_rally.rules.briefing import format_fight_conditions
from rallymarshal.games.death_rally.rules.result import Conditions
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.pages.race.widgets import QuestionTile
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from rallymarshal_ui.widgets.keyboard import format_key, get_key_name
from rallymarshal_ui.widgets.redactable_edit import REDACTED_TEXT

_ROLL_KEYS = {
    answer_keys.MILES: answer_keys.MILES_ROLL,
    answer_keys.ROAD: answer_keys.ROAD_ROLL,
    answer_keys.WEATHER: answer_keys.WEATHER_ROLL,
}


class SetupPanel(RacePanel):
    refreshes_on_input = True

    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        titles = ("Length", "Road", "Weather")
        self.tiles = {
            key: QuestionTile(input_controller, title)
            for key, title in zip(_ROLL_KEYS, titles, strict=True)
        }
        self.total = QuestionTile(input_controller, "Hazard modifier")
        self.miles = create_line_edit(placeholder="Set miles")
        self.miles.editingFinished.connect(self._set_miles)
        self.combo_boxes = {
            key: ValueComboBox[object]()
            for key in (answer_keys.ROAD, answer_keys.WEATHER, answer_keys.CLIMATE)
        }
        for key, combo_box in self.combo_boxes.items():
            combo_box.setAccessibleName(f"Set {key}")
            combo_box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            combo_box.activated.connect(partial(self._on_option_selected, key))
        self.night = QCheckBox("Night")
        self.night.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.night.clicked.connect(lambda checked: self._submit_answer(answer_keys.NIGHT, checked))
        self.briefing = create_label(role="muted", wrap=True)
        grid = QGridLayout()
        for index, tile in enumerate((*self.tiles.values(), self.total)):
            grid.addWidget(tile, 0, index)
            grid.setColumnStretch(index, 1)
        for index, input_widget in enumerate(
            (self.miles, self.combo_boxes[answer_keys.ROAD], self.combo_boxes[answer_keys.WEATHER])
        ):
            grid.addWidget(input_widget, 1, index)
        grid.addLayout(create_hbox((self.combo_boxes[answer_keys.CLIMATE], 1), self.night), 1, 3)
        self.setLayout(create_vbox(grid, self.briefing, STRETCH, spacing=10, margin=10))

    def refresh_view(self) -> None:
        stage_state = self.session.stage_state
        questions = stage_state.context.questions if stage_state else {}
        stage_conditions: Conditions | None = stage_state.result.conditions if stage_state else None
        is_hidden = self.session.is_privacy_mode and stage_conditions is None
        announced_names = {}
        if stage_conditions:
            names = (
                f"{stage_conditions.miles:g} miles",
                stage_conditions.road.name,
                stage_conditions.weather.name,
            )
            announced_names = dict(zip(_ROLL_KEYS, names, strict=True))
        for key, tile in self.tiles.items():
            fixed_value = (
                questions[key].value or questions[key].default if key in questions else None
            )
            text = (
                f"{fixed_value:g} miles"
                if isinstance(fixed_value, float)
                else fixed_value or announced_names.get(key, "")
            )
            tile.set_question(questions.get(_ROLL_KEYS[key]), REDACTED_TEXT if is_hidden else text)
        rolled_conditions = stage_conditions
        if stage_state and questions and not stage_conditions and not is_hidden:
            rolled_conditions = conditions.get_unannounced_conditions(
                load_stage_input(self.session.db, stage_state.stage), stage_state.context
            )
        self.total.set_question(
            None, f"DH {format_signed(rolled_conditions.dh.total)}" if rolled_conditions else ""
        )
        self.total.setToolTip(
            format_tooltip(format_explanation(rolled_conditions.dh) if rolled_conditions else "")
        )
        for widget in (self.miles, self.night, *self.combo_boxes.values()):
            widget.setEnabled(bool(questions) and not is_hidden)
        if is_hidden:
            self.miles.clear()
            self.night.setChecked(False)
            for combo_box in self.combo_boxes.values():
                combo_box.set_options([(REDACTED_TEXT, None)])
        elif questions:
            for key, combo_box in self.combo_boxes.items():
                question = questions[key]
                default_label = (
                    f"{question.default.capitalize()} (default)" if question.default else ""
                )
                options = [
                    (option.label, option.value) for option in question.answer_type.get_options()
                ]
                combo_box.set_options(
                    [(default_label or f"Set {key}", None), *options], question.value
                )
            night = questions[answer_keys.NIGHT]
            self.night.setChecked(night.default if night.value is None else night.value)
            if not self.miles.hasFocus():
                self.miles.setText(self.input_controller.format_value(questions[answer_keys.MILES]))
        if stage_conditions:
            self.briefing.setText(
                "\n".join(
                    [
                        format_fight_conditions(
                            stage_conditions, get_visibility(self.session.db, stage_conditions)
                        ),
                        *conditions.list_reminders(stage_conditions),
                    ]
                )
            )
        else:
            self.briefing.setText(
                f"Press Space to roll all three, or type each die and press {format_key('Enter')}. "
                "The players see nothing until you announce."
            )

    def _on_option_selected(self, key: str, _: int) -> None:
        self._submit_answer(key, self.combo_boxes[key].value)

    def _set_miles(self) -> None:
        stage_state, text = self.session.stage_state, self.miles.text().strip()
        if stage_state and self.miles.isModified():
            self.miles.setModified(False)
            answer_type = stage_state.context.questions[answer_keys.MILES].answer_type
            self.session.try_operation(
                lambda: self._submit_answer(
                    answer_keys.MILES, answer_type.parse_text(text) if text else None
                )
            )

    def _submit_answer(self, key: str, value: object) -> None:
        if stage_state := self.session.stage_state:
            self.session.run_command(
                submit_answers, stage_id=stage_state.stage.id, values={key: value}
            )
            self.session.page_requested.emit("race")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Consume the Enter that commits the miles field, or it would also announce the conditions.
        event.setAccepted(get_key_name(event) == "Enter")
