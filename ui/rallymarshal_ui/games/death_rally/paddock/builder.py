"""Allocation of creation points: the dialog for one hire, and the grid for a new team."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QSpinBox, QWidget

from rallymarshal.core.ids import TeamId
from rallymarshal.games.death_rally.commands import characters, new_teams
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    wrap_layout,
)

_CUSTOM_SKILL_COUNT = 2


def _create_points_box(rules: Rules, accessible_name: str) -> QSpinBox:
    spin = QSpinBox()
    spin.setAccessibleName(accessible_name)
    spin.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    spin.setRange(0, characters.MAX_POINTS)
    spin.setSingleStep(rules.skills.levels[0])
    spin.setFixedWidth(theme.scale_pixels(70))
    return spin


def _format_remaining_points(rules: Rules, spent_points: int) -> str:
    remaining = rules.team.creation_points - spent_points
    return f"{remaining} points left" if remaining >= 0 else f"{-remaining} points too many"


class CharacterGrid(QWidget):
    """One row for each character of a new team: role, name, points by skill and points left."""

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self._rules = rules
        self._edited_indices: set[int] = set()
        self.rows: list[tuple[QLabel, QLineEdit, dict[str, QSpinBox], QLabel]] = []
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.setColumnStretch(1, 1)
        for column, title in enumerate(("Seat", "Name", *rules.skills.names)):
            grid.addWidget(create_label(title, "caption"), 0, column)
        for index in range(rules.team.characters):
            role, name, remaining = create_label(role="muted"), create_line_edit(), create_label()
            name.setAccessibleName(f"Character {index + 1}")
            name.setMinimumWidth(theme.scale_pixels(170))
            remaining.setMinimumWidth(theme.scale_pixels(130))
            boxes = {
                skill: _create_points_box(rules, f"{skill} points of character {index + 1}")
                for skill in rules.skills.names
            }
            for box in boxes.values():
                box.valueChanged.connect(partial(self._on_points_edited, index))
            for column, widget in enumerate((role, name, *boxes.values(), remaining)):
                grid.addWidget(widget, index + 1, column)
            self.rows.append((role, name, boxes, remaining))

    def set_defaults(
        self, defaults: Sequence[new_teams.NewCharacter], *, reset: bool = False
    ) -> None:
        """Show defaults. Edited names and points are kept unless reset is true."""
        if reset:
            self._edited_indices.clear()
        for index, (row, default) in enumerate(zip(self.rows, defaults, strict=False)):
            role, name, boxes, _ = row
            role.setText(default.role)
            if reset or not name.isModified():
                name.setText(default.name)
            if index not in self._edited_indices:
                for skill, box in boxes.items():
                    with QSignalBlocker(box):
                        box.setValue(default.points.get(skill, 0))
                self._update_remaining_points(index)

    def get_characters(self) -> list[new_teams.NewCharacter]:
        return [
            new_teams.NewCharacter(
                name.text(), {s: b.value() for s, b in boxes.items() if b.value()}
            )
            for _, name, boxes, _ in self.rows
        ]

    def _on_points_edited(self, index: int, _points: int) -> None:
        self._edited_indices.add(index)
        self._update_remaining_points(index)

    def _update_remaining_points(self, index: int) -> None:
        _, _, boxes, remaining = self.rows[index]
        spent_points = sum(box.value() for box in boxes.values())
        remaining.setText(_format_remaining_points(self._rules, spent_points))


class CharacterBuilderDialog(CommandDialog):
    def __init__(self, session: CampaignSession, team_id: TeamId) -> None:
        self.rules = get_rally_rules(session.db)
        terms = self.rules.team
        intro = (
            f"{terms.creation_points} points, at most {terms.max_points_per_skill} in one skill."
        )
        super().__init__(session, "Hire character", "Hire", intro)
        self.team_id = team_id
        self.name = self.add_field(
            "Name", create_line_edit(new_teams.generate_name_and_skills(self.db, {}, ())[0])
        )
        self.name.selectAll()
        self.skill_rows: list[tuple[QLabel | QLineEdit, QSpinBox, QLabel]] = []
        for name in (*self.rules.skills.names, *[""] * _CUSTOM_SKILL_COUNT):
            title = (
                create_label(name, "muted") if name else create_line_edit(placeholder="Other skill")
            )
            spin = _create_points_box(self.rules, name or "Points in another skill")
            level = create_label()
            spin.valueChanged.connect(self._update_points)
            decrement, increment = (
                create_button("−", spin.stepDown, "small"),
                create_button("+", spin.stepUp, "small"),
            )
            for stepper in (decrement, increment):
                stepper.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.form.addRow(
                title, wrap_layout(create_hbox(spin, decrement, increment, (level, 1), spacing=6))
            )
            self.skill_rows.append((title, spin, level))
        self.remaining_label = create_label(role="strong")
        self.button_layout.insertWidget(0, self.remaining_label)
        self._update_points()

    def submit_form(self) -> None:
        points: dict[str, int] = {}
        for title, spin, _ in self.skill_rows:
            if spin.value():
                points[title.text()] = points.get(title.text(), 0) + spin.value()
        self.execute_command(
            characters.hire_character,
            team_id=self.team_id,
            name=self.name.text(),
            points=points,
            override=self.override_reason,
        )

    def _update_points(self) -> None:
        for title, spin, level in self.skill_rows:
            bonus = skills.get_skill_level(self.rules, spin.value(), title.text())
            level.setText(skills.format_skill_level(bonus) if spin.value() else "")
        spent_points = sum(spin.value() for _, spin, _ in self.skill_rows)
        self.remaining_label.setText(_format_remaining_points(self.rules, spent_points))
