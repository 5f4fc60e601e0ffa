"""The What if dialog, which evaluates trial speeds without modifying the campaign."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QLineEdit

from rallymarshal.campaign.roster import entrants
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.standings import compute_positions
from rallymarshal.core.text import join_names
from rallymarshal.core.times import format_gap, format_time
from rallymarshal.games.death_rally.analysis import what_if
from rallymarshal.games.death_rally.rules import conditions, speeds
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.analysis.fight_odds import OddsTable
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    create_hbox,
    create_label,
    create_line_edit,
    create_scroll_area,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.table_view import TableView
lazy from rallymarshal.games.death_rally.analysis.odds_inputs import load_trial_odds_input

_COLUMNS = (
    Column("Pos", 40, align_right=True),
    Column("", 44),
    Column("Car"),
    Column("ETA", 88, align_right=True),
    Column("Total", 92, align_right=True),
    Column("Gap", 92, align_right=True),
    Column("Fight", 56, align_right=True),
)
_MIN_ODDS_ROWS, _MAX_ODDS_ROWS = 3, 6
"""With more than the maximum, the dialog would be taller than a screen of 768 pixels."""
_ODDS_HEADER_HEIGHT = 52


class WhatIfDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        event = session.current_event
        if event is None or event.game != Rules.game:
            raise ValidationError("What if is available only in a Death Rally.")
        self._baseline = baseline = what_if.load_what_if_input(
            session.db, event.id, published=session.is_privacy_mode
        )
        self._entrant_infos = entrants.get_entrant_infos(session.db, event.id)
        intro = (
            "Nothing here is saved. Existing hazard rolls are kept, and fights have no effect. "
            "A car with no speed doesn't start."
        )
        title = f"What if: stage {baseline.number}"
        super().__init__(session.window, title, ok_text="Close", intro=intro, width=900)
        self.cancel_button.hide()
        self.miles = create_line_edit(f"{what_if.get_default_miles(baseline):g}", "Miles")
        self.speeds: dict[int, QLineEdit] = {}
        field_rows = [(create_label("Miles", "muted"), self.miles)]
        for car in baseline.starts:
            mph, name = baseline.speeds.get(car), self._entrant_infos[car].name
            self.speeds[car] = create_line_edit(f"{mph:g}" if isinstance(mph, float) else "", "mph")
            self.speeds[car].setAccessibleName(f"Speed for {name}")
            field_rows.append((create_label(name), self.speeds[car]))
        fields = QGridLayout()
        fields.setContentsMargins(0, 0, 6, 0)
        fields.setVerticalSpacing(3)
        for index, (caption, edit) in enumerate(field_rows):
            edit.setFixedWidth(theme.scale_pixels(70))
            edit.textChanged.connect(self._update_results)
            fields.addWidget(caption, index, 0)
            fields.addWidget(edit, index, 1)
        fields.setRowStretch(len(field_rows), 1)
        input_area = create_scroll_area(wrap_layout(fields))
        input_area.setFixedWidth(theme.scale_pixels(240))
        self.table = TableView("Standings", _COLUMNS)
        self.table.setMinimumHeight(theme.scale_pixels(244))
        self.fights = TableView("Fights", [Column("Fights")], placeholder_text="No fights.")
        self.fights.setFixedHeight(theme.scale_pixels(84))
        self.odds = OddsTable()
        self.odds.setVisible(not session.is_privacy_mode)
        self._session, self._event_id = session, event.id
        self._fight_speeds: list[dict[int, float]] = []
        self.fights.current_cell_changed.connect(self._show_odds)
        self.finished.connect(lambda: self.odds.show_notice(""))
        self.body.addLayout(
            create_hbox(
                input_area, (create_vbox((self.table, 1), self.fights, self.odds), 1), spacing=12
            ),
            1,
        )
        session.view_changed.connect(self.reject)  # Privacy mode may have been enabled.
        session.closing.connect(self.reject)
        self._update_results()

    def open(self) -> None:
        """Open the dialog, with every speed field before the results in the tab order."""
        super().open()
        self.set_tab_order(
            self.miles, *self.speeds.values(), self.table, self.fights, self.ok_button
        )
        self.miles.setFocus()
        self.miles.selectAll()

    def _update_results(self) -> None:
        try:
            miles = self._parse_miles()
            trial_speeds = {car: mph for car in self.speeds if (mph := self._parse_speed(car))}
            simulation = what_if.evaluate_what_if(self._baseline, miles, trial_speeds)
        except ValidationError as error:
            self.table.placeholder_text, self.fights.placeholder_text = str(error), ""
            self.table.set_rows([])
            self._fight_speeds = []
            self.fights.set_rows([])
            self._show_odds()
            return
        played_fights = [fight for fight in simulation.fights if not fight.peaceful]
        starts, leader_total = self._baseline.starts, min(simulation.totals.values())
        start_positions, rows = compute_positions(starts), []
        for car, position in simulation.positions.items():
            total, positions_gained = simulation.totals[car], start_positions[car] - position
            terms = Term(starts[car], "so far"), Term(total - starts[car], "this stage")
            eta = Cell("no start", "muted")
            if car in trial_speeds:
                explanation = speeds.explain_eta(self._baseline.rules, miles, trial_speeds[car])
                eta = Cell(format_time(simulation.etas[car]), explanation=explanation)
            change_text = f"{'▲' if positions_gained > 0 else '▼'}{abs(positions_gained)}"
            cells = [
                Cell(str(position), "accent" if position == 1 else "muted", True),
                Cell(
                    change_text if positions_gained and any(starts.values()) else "",
                    "good" if positions_gained > 0 else "bad",
                ),
                create_entrant_cell(self._entrant_infos[car]),
                eta,
                Cell(
                    format_time(total),
                    explanation=Explanation("Total", terms=terms, unit=Unit.TIME),
                ),
                Cell(format_gap(total - leader_total) if total > leader_total else "", "muted"),
                Cell(
                    ", ".join(str(n) for n, f in enumerate(played_fights, 1) if car in f.cars),
                    "warn",
                ),
            ]
            rows.append(Row(car, cells))
        self.table.set_rows(rows)
        line_ups = (
            join_names(self._entrant_infos[car].name for car in fight.cars)
            for fight in played_fights
        )
        self._fight_speeds = [{car: trial_speeds[car] for car in f.cars} for f in played_fights]
        self.fights.placeholder_text = "No fights."
        self.fights.set_rows(
            [Row(n, [Cell(f"{n}. {names}")]) for n, names in enumerate(line_ups, 1)]
        )
        self._show_odds()

    def _show_odds(self) -> None:
        """Show the odds of the selected fight, or of the first."""
        row_count = min(max([_MIN_ODDS_ROWS, *map(len, self._fight_speeds)]), _MAX_ODDS_ROWS)
        height = _ODDS_HEADER_HEIGHT + row_count * self.odds.table.row_height
        self.odds.setFixedHeight(theme.scale_pixels(height))
        if self._session.is_privacy_mode or not self._fight_speeds:
            self.odds.show_notice("")
            return
        number = min(self.fights.current_key or 1, len(self._fight_speeds))
        car_speeds = self._fight_speeds[number - 1]
        secret_cars = self._baseline.unrevealed_cars & car_speeds.keys()
        if any(not self.speeds[car].isModified() for car in secret_cars):
            self.odds.show_notice("Odds never use an unrevealed speed. Type a trial speed over it.")
            return
        load_input = partial(load_trial_odds_input, self._session.db, self._event_id, car_speeds)
        self.odds.show_odds(load_input, f"Fight {number}")

    def _parse_miles(self) -> float:
        if not self.miles.text().strip():
            raise ValidationError("Enter the stage length in miles.")
        return conditions.MILES_TYPE.parse_text(self.miles.text())

    def _parse_speed(self, car: int) -> float | None:
        text = self.speeds[car].text().strip()
        try:
            mph = speeds.SPEED_TYPE.parse_text(text) if text else speeds.NO_START
        except ValidationError as error:
            raise ValidationError(f"{self._entrant_infos[car].name}: {error}") from error
        return None if isinstance(mph, str) else mph
