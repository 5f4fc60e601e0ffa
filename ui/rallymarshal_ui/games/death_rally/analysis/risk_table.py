"""The risk table panel: one car's hazard probabilities at each speed on this stage."""

from fractions import Fraction
from functools import lru_cache, partial
from math import ceil

from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.core.text import format_rounded_percent, format_signed
from rallymarshal.core.times import format_time
from rallymarshal.games.death_rally.analysis import hazard_odds
from rallymarshal.games.death_rally.analysis.hazard_odds import RiskRow
from rallymarshal.games.death_rally.rules import answer_keys, catch_up_speed, hazards, speeds
from rallymarshal.games.death_rally.rules.catch_up_speed import CatchUp
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.road_tables import HazardRow
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.analysis.fight_odds import OddsLine
from rallymarshal_ui.games.death_rally.analysis.what_if import WhatIfDialog
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.table_view import TableView
lazy from rallymarshal.games.death_rally.analysis.odds_inputs import load_trial_odds_input

_MIN_MPH, _MAX_MPH, _STEP_MPH = 30, 200, 5


class RiskTablePanel(RacePanel):
    """Shows the current question's car. It never displays an unrevealed speed."""

    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.car = ValueComboBox[int]()
        self.car.setAccessibleName("Car")
        self.car.setFixedWidth(theme.scale_pixels(170))
        self.car.activated.connect(self._on_car_selected)
        self.catch_up_label = create_label(role="strong")
        self.encounter = create_label(role="muted")
        what_if_button = create_button(
            "What if…", partial(session.open_dialog, WhatIfDialog), "small"
        )
        self.bar = wrap_layout(
            create_hbox(
                self.car,
                (self.catch_up_label, 1),
                self.encounter,
                what_if_button,
                spacing=12,
                margin=4,
            )
        )
        self.table = TableView(
            "Risk table", [], placeholder_text="Announce a stage to see each car's odds."
        )
        self.table.clicked.connect(self._submit_speed)
        self.fight_odds = OddsLine()
        self.setLayout(create_vbox(self.bar, self.fight_odds, (self.table, 1), spacing=0))
        self._last_car: int | None = None
        self._render_key: object = None
        input_controller.state_changed.connect(self._on_question_changed)

    def refresh_view(self) -> None:
        db, stage_state = self.session.db, self.session.stage_state
        # Announced conditions and the start order are public, so the full result is safe to read.
        result: StageResult | None = (
            stage_state.result if stage_state and not stage_state.closed else None
        )
        if stage_state is None or result is None or result.conditions is None or not result.starts:
            self._render_key = None
            self.bar.hide()
            self.fight_odds.show_notice("")
            self.table.set_columns([])
            return
        stage_input: RallyStageInput = load_stage_input(
            db, stage_state.stage, published=self.session.is_privacy_mode
        )
        current_car = self._get_current_car()
        has_changed = current_car != self._last_car and current_car in result.starts
        selected_car = current_car if has_changed else self.car.value if self.car.count() else None
        self._last_car = current_car
        self.car.set_options(
            [(stage_input.entrants[car].name, car) for car in result.starts], selected_car
        )
        self.bar.show()
        self._show_fight_odds(stage_input, result, self.car.value)
        render_key = (
            self.car.value,
            stage_state.stage,
            result.conditions,
            result.last_speeds,
            self.session.is_privacy_mode,
        )
        if render_key != self._render_key:
            self._render_key = render_key
            self._show_risks(stage_input, result, self.car.value)

    def _show_fight_odds(self, stage_input: RallyStageInput, result: StageResult, car: int) -> None:
        """Show the odds at the catching speed, with the car ahead at its published speed."""
        catch_up, cars = (
            catch_up_speed.find_catch_up(stage_input, result, car),
            stage_input.setup.cars,
        )
        event_id = self.session.event_id
        if (
            self.session.is_privacy_mode
            or event_id is None
            or catch_up is None
            or catch_up.mph is None
            or catch_up.mph > (cars[car].top_speed or catch_up.mph)
            or cars[car].team == cars[catch_up.car_ahead].team
        ):
            self.fight_odds.show_notice("")
            return
        car_speeds = {catch_up.car_ahead: catch_up.ahead_mph, car: catch_up.mph}
        self.fight_odds.show_odds(
            partial(load_trial_odds_input, self.session.db, event_id, car_speeds), "That fight"
        )

    def _get_current_car(self) -> int | None:
        question = self.input_controller.question
        return (
            question.entrant
            if question and not self.input_controller.is_question_hidden(question)
            else None
        )

    def _on_question_changed(self) -> None:
        if self.isVisible() and self.is_applicable() and self._get_current_car() != self._last_car:
            self.invalidate_view()

    def _submit_speed(self) -> None:
        """Submit the clicked row's speed, except in privacy mode, where players could see it."""
        if (
            self.input_controller.key == answer_keys.get_speed_key(self.car.value)
            and not self.session.is_privacy_mode
        ):
            self.input_controller.submit_answer(self.table.current_key)

    def _on_car_selected(self) -> None:
        self.invalidate_view()
        self.table.setFocus()  # Otherwise the combo box would receive the next digits.

    def _show_risks(self, stage_input: RallyStageInput, result: StageResult, entrant: int) -> None:
        rules, car, stage_conditions = (
            stage_input.rules,
            stage_input.setup.cars[entrant],
            result.conditions,
        )
        assert stage_conditions is not None
        catch_up, last_mph = (
            catch_up_speed.find_catch_up(stage_input, result, entrant),
            result.last_speeds.get(entrant),
        )
        self.catch_up_label.setText(_format_catch_up(stage_input, result, entrant, catch_up))
        self.catch_up_label.setToolTip(format_tooltip(self.catch_up_label.text()))
        probability, reason = hazard_odds.compute_encounter_probability(stage_input, result, car)
        self.encounter.setText(
            f"Encounter {format_rounded_percent(probability)}" if probability else "No encounter"
        )
        self.encounter.setToolTip(
            format_tooltip(f"Chance of an encounter: {probability}\n{format_explanation(reason)}")
        )
        self.encounter.setVisible(rules.switches.encounters)

        catch_up_mph = catch_up.mph if catch_up else None
        top_mph = min(car.top_speed or max(_MAX_MPH, last_mph or 0), 1000)
        notes = {top_mph: "top"} if car.top_speed else {}
        notes |= {mph: note for mph, note in ((last_mph, "last"), (catch_up_mph, "catches")) if mph}
        steps = sorted({*range(_MIN_MPH, ceil(top_mph) + 1, _STEP_MPH), *notes})
        steps = [mph for mph in steps if mph <= top_mph or mph in notes]
        risks = hazard_odds.build_risk_rows(
            rules, car, hazards.get_driver_level(stage_input, car), stage_conditions, steps
        )
        result_columns = (
            Column(name, align_right=True) for name in hazard_odds.format_row_ranges(rules.hazards)
        )
        fixed_columns = Column("ETA", 84, True), Column("Mod", 50, True)
        self.table.set_columns(
            [Column("mph", 110), *fixed_columns, *result_columns, Column("Mean delay", 90, True)]
        )
        self.table.set_rows(
            [_build_risk_row(rules, stage_conditions.miles, r, notes.get(r.mph, "")) for r in risks]
        )
        default_mph = last_mph or next((r.mph for r in risks if r.odds.crash), risks[-1].mph)
        self.table.select_key(default_mph)
        self.table.scrollTo(self.table.currentIndex(), TableView.ScrollHint.PositionAtCenter)


def _format_catch_up(
    stage_input: RallyStageInput, result: StageResult, car: int, catch_up: CatchUp | None
) -> str:
    if catch_up is None:
        is_leader = result.starts[car] == min(result.starts.values())
        return "Nobody starts ahead" if is_leader else "No car ahead has published a speed"
    name, speed_text = (
        stage_input.entrants[catch_up.car_ahead].name,
        f"{catch_up.mph:g} mph" if catch_up.mph else "Nothing",
    )
    gap_text = format_time(catch_up.gap)
    return f"{speed_text} catches {name}, {gap_text} ahead at {catch_up.ahead_mph:g} mph"


def _build_risk_row(rules: Rules, miles: float, risk: RiskRow, note: str) -> Row:
    explain_modifier = partial(
        rules.build_explanation, "hazard_roll", "Hazard modifier", *risk.terms
    )
    eta = format_time(speeds.compute_eta(miles, risk.mph))
    cells = [
        Cell(f"{risk.mph:g}", "accent" if note == "catches" else "text", True, note),
        Cell(eta, explanation=partial(speeds.explain_eta, rules, miles, risk.mph)),
        Cell(format_signed(risk.modifier), bold=True, explanation=explain_modifier),
        *_build_odds_cells(rules.hazards, risk.modifier),
    ]
    return Row(risk.mph, cells)


@lru_cache(maxsize=128)
def _build_odds_cells(table: tuple[HazardRow, ...], modifier: int) -> tuple[Cell, ...]:
    odds = hazard_odds.compute_hazard_odds(table, modifier)

    def create_cell(result: HazardRow, probability: Fraction) -> Cell:
        tone = "bad" if result.ask or result.delay else "warn" if result.stops_in_six else "text"
        explanation = (
            f"{result.name}: exactly {probability} on 2d6, "
            f"with a modifier of {format_signed(modifier)}."
        )
        return Cell(
            format_rounded_percent(probability),
            tone if probability else "faint",
            explanation=f"{explanation}\n{result.effect}",
        )

    terms = (
        f"{p} × {r.delay} min"
        for r, p in zip(table, odds.probabilities, strict=True)
        if p * r.delay
    )
    explanation = f"Mean delay, if the car drives on: {' + '.join(terms) or 'none'}"
    delay = (
        Cell(format_time(round(odds.delay)), explanation=explanation)
        if odds.delay
        else Cell("–", "faint", explanation=explanation)
    )
    return (*map(create_cell, table, odds.probabilities, strict=False), delay)
