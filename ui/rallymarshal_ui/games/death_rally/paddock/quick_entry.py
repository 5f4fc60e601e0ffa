"""The dialog that adds a team from the minimum data that the rules require."""

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit

from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.money import format_money, parse_money
from rallymarshal.games.death_rally.commands import new_teams
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import Team
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.paddock.builder import CharacterGrid
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import parse_optional
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_label,
    create_line_edit,
)

_CAR_ROW_COUNT = 3
_TITLES = ("Car", "HC", "Driver's level", "Second crew", "Type")


def generate_team(session: CampaignSession) -> None:
    if session.run_command(new_teams.add_sample_team):
        session.show_message(
            f"Added {session.db.find_newest_rows(Team)[0].name}, with its cars and characters."
        )


class QuickEntryDialog(CommandDialog):
    def __init__(self, session: CampaignSession) -> None:
        intro = "Its characters are generated unless you enter them. Cars can be designed later."
        super().__init__(session, "Add team", ok_text="Add", intro=intro, width=620)
        self.name = self.add_field("Team", create_line_edit())
        self.cash = self.add_field("Cash left", create_line_edit())
        rules = get_active_rules(session.db, Rules)
        self._rules = rules
        levels = skills.list_named_levels(rules)
        grid = QGridLayout()
        grid.setColumnStretch(0, 1)
        grid.setHorizontalSpacing(10)
        for index, title in enumerate(_TITLES):
            grid.addWidget(create_label(title, "caption"), 0, index)
        self.cars: list[
            tuple[
                QLineEdit,
                QLineEdit,
                ValueComboBox[int | None],
                QCheckBox,
                ValueComboBox[VehicleKind],
            ]
        ]
        self.cars = []
        for row_index in range(1, _CAR_ROW_COUNT + 1):
            name = create_line_edit(
                placeholder="Name" if row_index == 1 else "Leave empty for none"
            )
            hc, gunner = create_line_edit(), QCheckBox()
            hc.setFixedWidth(theme.scale_pixels(52))
            gunner.setChecked(row_index < _CAR_ROW_COUNT)
            vehicle_type = ValueComboBox(
                [(vehicle_type.capitalize(), vehicle_type) for vehicle_type in VehicleKind]
            )
            self.cars.append((name, hc, ValueComboBox[int | None](levels, 2), gunner, vehicle_type))
            for index, widget in enumerate(self.cars[-1]):
                widget.setAccessibleName(f"{_TITLES[index]} {row_index}")
                grid.addWidget(widget, row_index, index)
        self.body.addLayout(grid)
        self.characters_checkbox = QCheckBox(
            f"Enter c&haracters ({rules.team.creation_points} points each, "
            f"at most {rules.team.max_points_per_skill} in one skill)"
        )
        self.character_grid = CharacterGrid(rules)
        self.body.addWidget(self.characters_checkbox)
        self.body.addWidget(self.character_grid)
        self.character_grid.hide()
        self.characters_checkbox.toggled.connect(self._toggle_characters)
        for _, hc, level, gunner, vehicle_type in self.cars:
            for signal in (hc.textChanged, level.activated, gunner.toggled, vehicle_type.activated):
                signal.connect(lambda: self._update_characters())
            hc.textChanged.connect(self._update_cash_placeholder)
        self._update_cash_placeholder()
        self.status_label = create_label(role="good")
        self.button_layout.insertWidget(0, self.status_label)
        self.add_another_button = create_button("Add another", self._submit_and_reset)
        self.button_layout.insertWidget(self.button_layout.count() - 1, self.add_another_button)

    def submit_form(self) -> None:
        cars = []
        for name, hc, level, gunner, vehicle_type in self.cars:
            if name.text().strip() and not hc.text().strip():
                raise ValidationError(f"{name.text()} needs its handling class (HC).")
            if hc.text().strip():
                handling = parse_integer(hc.text())
                cars.append(
                    new_teams.QuickCar(
                        name.text(), handling, level.value, gunner.isChecked(), vehicle_type.value
                    )
                )
        cash = parse_optional(self.cash, parse_money)
        self.session.campaign.execute_command(
            new_teams.add_quick_team,
            name=self.name.text(),
            cash=self._get_default_cash() if cash is None else cash,
            cars=cars,
            characters=self.character_grid.get_characters()
            if self.characters_checkbox.isChecked()
            else (),
            override=self.override_reason,
        )

    def _get_default_cash(self) -> int:
        has_cars = any(hc.text().strip() for _, hc, *_ in self.cars)
        return new_teams.get_default_cash(self._rules, has_cars=has_cars)

    def _update_cash_placeholder(self) -> None:
        cash = self._get_default_cash()
        note = (
            "the whole loan, with no cars" if cash else "what remains of the loan after buying cars"
        )
        self.cash.setPlaceholderText(f"{format_money(cash)} ({note})")

    def _toggle_characters(self, is_checked: bool) -> None:
        self._update_characters()
        self.character_grid.setVisible(is_checked)
        center = self.geometry().center()
        self.setMinimumWidth(self.character_grid.sizeHint().width() + theme.scale_pixels(40))
        self.body.activate()
        self.adjustSize()
        self.move(self.pos() + center - self.geometry().center())

    def _update_characters(self, *, reset: bool = False) -> None:
        if reset or self.characters_checkbox.isChecked():
            cars = [
                new_teams.QuickCar("", 0, level.value, gunner.isChecked(), vehicle_type.value)
                for _, hc, level, gunner, vehicle_type in self.cars
                if hc.text().strip()
            ]
            defaults = new_teams.generate_characters(self.session.db, cars)
            self.character_grid.set_defaults(defaults, reset=reset)

    def _submit_and_reset(self) -> None:
        if self.try_submit():
            self.status_label.setText(f"Added {self.name.text()}")
            for field in (self.name, self.cash, *(edit for car in self.cars for edit in car[:2])):
                field.clear()
            self._update_characters(reset=True)
            self.name.setFocus()
