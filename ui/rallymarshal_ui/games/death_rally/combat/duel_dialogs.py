"""The dialogs that start and resume a duel, which is a fight outside any rally."""

from functools import partial

from PySide6.QtWidgets import QSpinBox, QWidget

from rallymarshal.car_wars.combat.actions import MAX_SPEED
from rallymarshal.car_wars.combat.setup import Conditions
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands.tracked_fights import queries, start
from rallymarshal.games.death_rally.commands.tracked_fights.combatants import FightEntry
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.combat.entry_sources import list_entry_sources
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_checkbox,
    create_hbox,
    create_line_edit,
    create_scroll_area,
    create_vbox,
    wrap_layout,
)

_DEFAULT_SPEED, _SIDE_COUNT = 60, 4


class _EntryRow(QWidget):
    def __init__(self, session: CampaignSession, index: int) -> None:
        super().__init__()
        self.source = ValueComboBox(list_entry_sources(session.db))
        self.source.setCurrentIndex(index % self.source.count())
        self.source.setAccessibleName("Vehicle")
        sides = (f"Side {number}" for number in range(1, _SIDE_COUNT + 1))
        self.side = ValueComboBox([("No allies", ""), *((side, side) for side in sides)])
        self.side.setAccessibleName("Side")
        self.speed = QSpinBox(maximum=MAX_SPEED, singleStep=5, suffix=" mph")
        self.speed.setValue(_DEFAULT_SPEED)
        self.speed.setAccessibleName("Speed")
        self.remove_button = create_button("Remove", role="quiet")
        self.setLayout(
            create_hbox((self.source, 5), (self.side, 2), self.speed, self.remove_button)
        )

    def build_entry(self) -> FightEntry:
        return FightEntry(self.source.value, self.speed.value(), side=self.side.value)


class NewDuelDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        intro = "The first vehicle starts in front. A duel changes no garage and no ledger."
        super().__init__(session.window, "New duel", ok_text="Start", intro=intro, width=640)
        self._session = session
        self.rows: list[_EntryRow] = []
        self._row_layout = create_vbox(STRETCH, spacing=6)
        area = create_scroll_area(wrap_layout(self._row_layout))
        area.setMinimumHeight(170)
        self.body.insertWidget(0, area, 1)
        self.add_button = create_button("Add vehicle", self.add_row)
        self.body.insertLayout(1, create_hbox(self.add_button, STRETCH))
        self.name_edit = self.add_field("Name", create_line_edit(placeholder="Optional"))
        self.arena_checkbox = create_checkbox("Arena: no curves, getaway or proposed contacts")
        self.form.addRow("", self.arena_checkbox)
        self.add_row()
        self.add_row()

    def add_row(self) -> None:
        row = _EntryRow(self._session, len(self.rows))
        row.remove_button.clicked.connect(partial(self._remove_row, row))
        self._row_layout.insertWidget(len(self.rows), row)
        self.rows.append(row)

    def submit_form(self) -> None:
        event_id = self._session.campaign.execute_command(
            start.start_duel,
            entries=[row.build_entry() for row in self.rows],
            conditions=Conditions(is_arena=self.arena_checkbox.isChecked()),
            name=self.name_edit.text().strip(),
        )
        self._session.show_event(event_id)

    def _remove_row(self, row: _EntryRow, _is_checked: bool = False) -> None:
        self.rows.remove(row)
        row.deleteLater()


class ResumeFightDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        fights = queries.list_open_fights(session.db)
        if not fights:
            raise ValidationError("No fight or duel is in progress.")
        super().__init__(session.window, "Resume fight or duel", ok_text="Resume")
        self._session = session
        options = [(event.name, event.id) for event in reversed(fights)]
        self.fight_combo = self.add_field("Fight", ValueComboBox(options))

    def submit_form(self) -> None:
        self._session.show_event(self.fight_combo.value)
