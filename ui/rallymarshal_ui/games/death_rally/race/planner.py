"""The overtake planner panel: the time-distance diagram, and a tab for each fight."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar

from rallymarshal.campaign.stages.state import StageState, load_stage_input
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.death_rally.commands.public_schedule import get_visibility
from rallymarshal.games.death_rally.rules import answer_keys, conditions, fights, hazards
from rallymarshal.games.death_rally.rules.briefing import format_fight_conditions, list_fight_causes
from rallymarshal.games.death_rally.rules.result import FightState, Outcome, StageResult
from rallymarshal_ui.framework import settings
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.analysis.fight_odds import ODDS_COLUMNS, OddsEstimator
from rallymarshal_ui.games.death_rally.race import car_figures, plan_menu
from rallymarshal_ui.games.death_rally.race.diagram import RoadStrip, TimeDistanceDiagram
from rallymarshal_ui.games.death_rally.race.fight_keys import FightKeys
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.pages.race.widgets import KeyBindingButtons, set_tab_titles
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.clamped_label import ClampedLabel
from rallymarshal_ui.widgets.factories import (
    create_button,
    create_checkbox,
    create_hbox,
    create_label,
    create_menu_button,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.table_view import TableView
lazy from rallymarshal.games.death_rally.analysis.odds_inputs import load_fight_odds_input

_CAR_COLUMNS = (
    Column("Key", 38, align_right=True),
    Column("Line-up", 140),
    Column("Back", 50, align_right=True),
    Column("mph", 48, align_right=True),
)
_LINE_UP_COLUMNS = (*_CAR_COLUMNS, *car_figures.COLUMNS, Column("Result"))
_ODDS_COLUMNS = (*_CAR_COLUMNS, *ODDS_COLUMNS, Column(""))
_MIN_VISIBLE_ROWS = 4
_DIAGRAM_SETTING = "planner/show-diagram"
_WIDE_SCREEN_WIDTH = 1800
"""From this width, the diagram fits beside the card, and is shown by default."""


class PlannerPanel(RacePanel):
    refreshes_on_input = True

    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self._keys = FightKeys.get_instance(input_controller)
        self._cards: tuple[FightState, ...] = ()
        self._last_key: str | None = None
        self.diagram = TimeDistanceDiagram()
        self.tabs = QTabBar()
        self.tabs.setExpanding(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.tabBarClicked.connect(self._on_tab_clicked)
        self.plan_button = create_menu_button("A  Edit plan", self._build_plan_items, "small")
        self._keys.plan_requested.connect(self._show_plan_menu)
        is_wide = session.window.screen().size().width() >= _WIDE_SCREEN_WIDTH
        self.diagram_checkbox = create_checkbox(
            "Show diagram", settings.read_setting(_DIAGRAM_SETTING, is_wide)
        )
        self.diagram_checkbox.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.diagram_checkbox.toggled.connect(self._on_diagram_toggled)
        self.cause_label = ClampedLabel()
        self.line_up = TableView("Line-up", _LINE_UP_COLUMNS)
        self.line_up.current_cell_changed.connect(self._on_car_selected)
        self.odds = OddsEstimator(self)
        self.odds.changed.connect(self.invalidate_view)
        self.odds_label = create_label(role="muted")
        self.odds_checkbox = create_checkbox("Show all odds")
        self.odds_checkbox.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.odds_checkbox.toggled.connect(self.invalidate_view)
        self.terms = create_label(role="strong")
        self.reminders = ClampedLabel("muted")
        self.outcome_buttons = KeyBindingButtons(align_right=True)
        self.road = RoadStrip()
        self.road_button = create_button("N  Enter section", self._select_road_question, "small")
        footer = create_hbox(
            self.terms,
            (self.road, 1),
            self.odds_label,
            self.odds_checkbox,
            self.road_button,
            spacing=12,
        )
        self.card = wrap_layout(
            create_vbox(
                self.cause_label,
                (self.line_up, 1),
                footer,
                spacing=3,
            )
        )
        self.empty_label = create_label(role="muted", wrap=True)
        self.empty_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty_label)
        self._stack.addWidget(self.card)
        right = create_vbox(
            create_hbox((self.tabs, 1), self.diagram_checkbox, self.plan_button),
            (self._stack, 1),
            spacing=5,
        )
        main_layout = create_hbox((self.diagram, 1), (right, 3), spacing=14)
        self.setLayout(
            create_vbox((main_layout, 1), self.outcome_buttons, self.reminders, spacing=3, margin=6)
        )

    def refresh_view(self) -> None:
        stage_state = self.session.stage_state
        if stage_state is None:
            return
        result: StageResult = self.session.result
        entrant_infos = self.session.entrant_infos
        self._cards = result.fights
        self._show_tabs()
        card = self._get_current_card()
        combatant_ids = self._request_odds(stage_state, card)
        self.plan_button.setEnabled(bool(result.totals) and not stage_state.closed)
        self.diagram.show_stage(result, entrant_infos, card.fight.cars if card else ())
        self._stack.setCurrentWidget(self.card if card else self.empty_label)
        self.diagram.setVisible(card is None or self.diagram_checkbox.isChecked())
        self.diagram_checkbox.setVisible(card is not None)
        self.reminders.setVisible(card is not None)
        self.outcome_buttons.setVisible(card is not None)
        if card:
            self._show_card(stage_state, result, card, entrant_infos, combatant_ids)
        elif result.projected:
            self.empty_label.setText("No overtakes, so this stage has no fights.")
        else:
            self.empty_label.setText("Fights are planned here once every hazard is rolled.")

    def _request_odds(self, stage_state: StageState, card: FightState | None) -> Mapping[int, int]:
        """Estimate the fight of card if it is still to play. Return combatant ids by entrant id."""
        odds_input, combatant_ids, notice = None, dict[int, int](), ""
        is_pending = (
            card
            and not card.done
            and card.outcomes
            and all(o == Outcome() for o in card.outcomes.values())
        )
        if card and is_pending and not stage_state.closed and not self.session.is_privacy_mode:
            try:
                odds_input, combatant_ids = load_fight_odds_input(
                    self.session.db, stage_state.stage.id, card.fight.id
                )
            except ValidationError as error:
                notice = str(error)
        self.odds.set_input(odds_input)
        self.odds_label.setText(self.odds.describe_status() if odds_input else "")
        self.odds_label.setToolTip(
            format_tooltip(self.odds.describe_model() if odds_input else notice)
        )
        return combatant_ids

    def _get_current_card(self) -> FightState | None:
        return self._cards[self.tabs.currentIndex()] if self._cards else None

    def _show_tabs(self) -> None:
        titles, number = [], 0
        for card in self._cards:
            number += not card.fight.peaceful
            unplayed_title = "Cancelled" if card.lapsed else "No fight"
            titles.append(
                unplayed_title if card.fight.peaceful else f"Fight {number}{' ✓' * card.done}"
            )
        set_tab_titles(self.tabs, titles)
        key = self.input_controller.key or ""
        if key != self._last_key:
            self._last_key = key
            for index, card in enumerate(self._cards):
                if key.startswith(answer_keys.get_result_key(card.fight.id, "")):
                    self.tabs.setCurrentIndex(index)

    def _show_card(
        self,
        stage_state: StageState,
        result: StageResult,
        card: FightState,
        entrant_infos: Mapping[int, EntrantInfo],
        combatant_ids: Mapping[int, int],
    ) -> None:
        stage_conditions, stage_input = (
            result.conditions,
            load_stage_input(self.session.db, stage_state.stage),
        )
        assert stage_conditions is not None
        terms = stage_input.rules.fight
        causes = list_fight_causes(result, card, entrant_infos)
        restart_notes = [f"Restarted {card.restarts}×"] if card.restarts else []
        self.cause_label.set_full_text(
            "; ".join(self._keys.describe_tracking(card.fight.id) + restart_notes + causes)
        )
        self.odds_checkbox.setVisible(self.odds.tally is not None)
        shows_odds = self.odds.tally is not None and self.odds_checkbox.isChecked()
        columns = _ODDS_COLUMNS if shows_odds else _LINE_UP_COLUMNS
        if list(columns) != self.line_up.cell_model.columns:
            self.line_up.set_columns(columns)
        rows = []
        for index, car in enumerate(card.fight.cars):
            outcome = card.outcomes.get(car)
            description = "no opponent remains" if card.lapsed else "passes without a fight"
            if outcome:
                description = fights.describe_outcome(
                    outcome, lambda c: entrant_infos[c].name, finishes=car not in result.unfinished
                )
            relief = hazards.compute_snow_relief(
                stage_input.rules,
                stage_input.setup.cars[car],
                stage_conditions,
                stage_conditions.weather.d,
            )
            notes = [f"snow tires: D −{relief}"] if relief else []
            format_fate = fights.FATE_CHOICE.format_value
            notes += [
                f"{result.people[seat]}: {format_fate(result.fates[seat]).lower()}"
                for seat in result.crews[car]
                if seat in result.fates
            ]
            speed = result.speeds.get(car)
            tone = "bad" if outcome and outcome.wrecked else "text" if card.done else "muted"
            cells = [
                Cell(str(index + 1), "faint"),
                create_entrant_cell(entrant_infos[car]),
                Cell(
                    f'{index * terms.start_gap}"' if index else "front",
                    "muted",
                    explanation="Behind the front car",
                ),
                Cell(f"{speed:g}" if speed else "–"),
                *car_figures.build_figure_cells(
                    self.session.db,
                    stage_input,
                    result,
                    car,
                    is_public=self.session.is_privacy_mode,
                ),
                Cell(description, tone, note="; ".join(notes)),
            ]
            combatant_id = combatant_ids.get(car, 0)
            if shows_odds:
                odds_cells = self.odds.build_cells(combatant_id) or [Cell()] * len(ODDS_COLUMNS)
                cells[len(_CAR_COLUMNS) :] = [*odds_cells, Cell(note="; ".join(notes))]
            elif not notes and (
                summary := self.odds.build_summary_cell(combatant_id, is_brief=True)
            ):
                cells[-1] = summary
            rows.append(Row(car, cells))
        self.line_up.set_rows(rows)
        self.line_up.select_key(self._keys.car if self._keys.card == card else None, 1)
        visibility = get_visibility(self.session.db, stage_conditions)
        self.terms.setText(format_fight_conditions(stage_conditions, visibility))
        self.road.show_road(card.road)
        self.road_button.setEnabled(bool(card.outcomes) and not stage_state.closed)
        reminders = [
            f'A gap of {terms.escape_gap}" is a getaway.',
            *conditions.list_reminders(stage_conditions),
        ]
        self.reminders.set_full_text(" ".join(reminders))
        self._reserve_table_height()
        self.outcome_buttons.set_key_bindings(
            self._get_outcome_bindings(card) if card.outcomes and not stage_state.closed else []
        )

    def _reserve_table_height(self) -> None:
        table, row_count = self.line_up, min(len(self.line_up.cell_model.rows), _MIN_VISIBLE_ROWS)
        height = (
            table.horizontalHeader().sizeHint().height()
            + table.verticalHeader().defaultSectionSize() * row_count
            + 2 * table.frameWidth()
        )
        # Unscaled, so that large text leaves a small screen room for the stage table.
        table.setMinimumHeight(round(height / max(theme.scale, 1)))

    def _get_outcome_bindings(self, card: FightState) -> list[KeyBinding]:
        if self.input_controller.is_menu_open:
            return [item for item in self.input_controller.get_key_bindings() if item.is_visible]
        car = (
            self._keys.selected_car
            if self._keys.selected_car in card.fight.cars
            else card.fight.cars[0]
        )

        def record_outcome(binding: KeyBinding) -> None:
            self._keys.select_car(card.fight.id, car)
            binding.callback()

        return [
            KeyBinding(binding.key, binding.text, partial(record_outcome, binding))
            for binding in self._keys.get_outcome_bindings(card, car)
            if binding.is_visible
        ]

    def _on_diagram_toggled(self, is_checked: bool) -> None:
        settings.write_setting(_DIAGRAM_SETTING, is_checked)
        self.invalidate_view()

    def _on_tab_clicked(self, index: int) -> None:
        if index >= 0:
            self.tabs.setCurrentIndex(index)
            if not self._cards[index].fight.peaceful:
                self._keys.select_car(self._cards[index].fight.id, None)
            self.invalidate_view()

    def _on_car_selected(self) -> None:
        if (card := self._get_current_card()) and not card.fight.peaceful:
            self._keys.select_car(card.fight.id, self.line_up.current_key)

    def _select_road_question(self) -> None:
        if card := self._get_current_card():
            self._keys.select_road_question(card)

    def _show_plan_menu(self) -> None:
        if (plan := self.plan_button).isEnabled():
            plan.menu().popup(plan.mapToGlobal(plan.rect().bottomLeft()))

    def _build_plan_items(self) -> list[tuple[str, Callable[[], object]] | None]:
        return plan_menu.build_plan_menu(self.session, self._get_current_card())
