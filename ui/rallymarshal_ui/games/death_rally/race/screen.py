"""Death Rally's race screen: the stage table, or the settlement once the rally is over."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QStackedWidget

from rallymarshal.campaign.stages.state import StageState
from rallymarshal.core.ids import EventId
from rallymarshal.core.rule_context import CLOSE
from rallymarshal.core.times import format_time
from rallymarshal.games.death_rally.commands import rallies
from rallymarshal.games.death_rally.rules import answer_keys, conditions
from rallymarshal.games.death_rally.rules.result import StageResult, Step
from rallymarshal.storage.rows import EventState
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.game_plugin import GameScreen
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.analysis.forecaster import Forecaster
from rallymarshal_ui.games.death_rally.race import sheet_rows
from rallymarshal_ui.games.death_rally.race.encounter_keys import EncounterKeys
from rallymarshal_ui.games.death_rally.race.fight_keys import FightKeys
from rallymarshal_ui.games.death_rally.race.sheet_rows import ColumnIndex
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.pages.race.heading import create_heading, create_notice_label, show_notices
from rallymarshal_ui.pages.race.widgets import StepBar
from rallymarshal_ui.widgets.factories import create_label, create_vbox, show_popup_menu
from rallymarshal_ui.widgets.table_view import TableView
lazy from rallymarshal_ui.games.death_rally.combat.launcher import FightLauncher
lazy from rallymarshal_ui.games.death_rally.race import car_dialogs
lazy from rallymarshal_ui.games.death_rally.race.new_rally import NewRallyDialog
lazy from rallymarshal_ui.games.death_rally.race.settlement import SettlementView

_DOCK_ID_BY_STEP = {
    Step.CONDITIONS: "setup",
    Step.SPEEDS: "odds",
    Step.HAZARDS: "roller",
    Step.ENCOUNTERS: "roller",
    Step.FIGHTS: "planner",
    Step.CLOSE: "awards",
}


class RallyScreen(GameScreen):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.fight_keys = FightKeys.get_instance(input_controller)
        self.encounter_keys = EncounterKeys.get_instance(input_controller)
        Forecaster.get_instance(session)  # Once created, it recomputes after each stage.
        self.title = create_label(role="title")
        self.summary = create_label(role="muted")
        self.notice = create_notice_label()
        self.steps = StepBar([step.capitalize() for step in Step])
        self.table = TableView(
            "Stage sheet", sheet_rows.COLUMNS, placeholder_text="Every car has withdrawn."
        )
        self.table.current_cell_changed.connect(self._on_cell_selected)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_car_menu)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.table)
        top = create_heading(self.title, self.summary, self.steps)
        self._layout = create_vbox(top, (self._stack, 1), self.notice, spacing=0, margin=4)
        self.setLayout(self._layout)
        self.launcher: FightLauncher | None = None
        self.fight_keys.tracking_requested.connect(self._track_fight)
        self.setFocusProxy(self.table)
        self._last_position: object = None
        self._payout_event_id: EventId | None = None

    @cached_property
    def settlement(self) -> SettlementView:
        settlement = SettlementView(self.session)
        self._stack.addWidget(settlement)
        return settlement

    def refresh_view(self) -> None:
        stage_state, event = self.session.stage_state, self.session.current_event
        assert event is not None
        is_settlement = self._is_settlement_shown()
        active_table = self.settlement.teams if is_settlement else self.table
        if self.focusProxy() is not active_table:
            had_focus = self.hasFocus()
            self._stack.setCurrentWidget(self.settlement if is_settlement else self.table)
            self.setFocusProxy(active_table)
            if had_focus:
                active_table.setFocus()
        self.steps.setVisible(not is_settlement)
        if is_settlement or stage_state is None:
            is_settled = event.state is EventState.SETTLED
            self.title.setText(f"{event.name} · {'settled' if is_settled else 'settlement'}")
            self.summary.setText(self.settlement.show_event(event))
            self.notice.hide()
            return
        self._show_heading(stage_state)
        self.table.set_rows(
            sheet_rows.StageRowBuilder(stage_state, self.input_controller).build_rows()
        )
        self._sync_selection()

    def get_key_bindings(self) -> Sequence[KeyBinding]:
        event = self.session.current_event
        if event and event.state is EventState.SETTLED:
            return [
                KeyBinding(
                    "Ctrl+N",
                    "New rally",
                    partial(self.session.open_dialog, NewRallyDialog),
                )
            ]
        if event and event.state is EventState.OVER and not self._is_settlement_shown():
            return [
                KeyBinding("Enter", "Show settlement", self._show_payout),
                KeyBinding("Ctrl+Enter", "", self._show_payout, is_visible=False),
                *self._get_tie_bindings(event.id),
            ]
        if event and event.state is EventState.OVER:
            return self._get_tie_bindings(event.id)
        fight_bindings, encounter_bindings = (
            self.fight_keys.get_key_bindings(),
            self.encounter_keys.get_key_bindings(),
        )
        bindings = [
            *(
                binding
                for binding in encounter_bindings
                if all(binding.key != other.key for other in fight_bindings)
            ),
            *fight_bindings,
        ]
        if undrivable_options := self._list_undrivable_options():
            prompt = partial(
                self.input_controller.show_numbered_menu,
                "Select the undrivable car",
                undrivable_options,
                always_show=True,
            )
            bindings.append(
                KeyBinding("U", "Undrivable", prompt, not self.fight_keys.card, is_secondary=True)
            )
        if self.input_controller.key == CLOSE or self.fight_keys.card:
            bindings.append(
                KeyBinding(
                    "A",
                    "Edit fight plan",
                    self._request_plan_menu,
                    self.input_controller.key == CLOSE,
                )
            )
        return bindings

    def get_selected_key(self) -> str | None:
        car, column_index = self.table.current_key, self.table.currentIndex().column()
        return (
            answer_keys.get_stage_time_key(car)
            if car and column_index >= ColumnIndex.TIME
            else self.input_controller.key
        )

    def get_required_dock(self, stage_state: StageState) -> str | None:
        question = self.input_controller.question
        if self.encounter_keys.needs_card():
            return "encounter"
        return _DOCK_ID_BY_STEP[Step(question.step) if question else Step.CLOSE]

    def _track_fight(self, fight_id: str, cars: tuple[int, ...]) -> None:
        if self.launcher is None:
            self.launcher = FightLauncher(self.input_controller, self.table)
            self.launcher.form_toggled.connect(self._stack.setHidden)
            self._layout.insertWidget(1, self.launcher, 1)
        self.launcher.track_fight(fight_id, cars)

    def _is_settlement_shown(self) -> bool:
        event = self.session.current_event
        if event is None or event.state is EventState.OPEN:
            self._payout_event_id = None
            return False
        is_requested = self._payout_event_id == event.id
        return is_requested or event.state is EventState.SETTLED or self.session.stage_state is None

    def _show_payout(self) -> None:
        self._payout_event_id = self.session.event_id
        self.input_controller.select_question(None)

    def _get_tie_bindings(self, event_id: EventId) -> list[KeyBinding]:
        tied_cars = rallies.find_tied_entrants(self.session.db, event_id)
        prompt = partial(self.session.open_dialog, car_dialogs.BreakTieDialog)
        return [KeyBinding("T", "Break tie", prompt)] if tied_cars else []

    def _list_undrivable_options(self) -> list[tuple[str, Callable[[], object]]]:
        """Return a menu option for each running car whose hazard did not ask if it is drivable.

        A player's own record sheet may show that such a hazard destroyed a tire.
        """
        stage_state = self.session.stage_state
        hazards = self.session.result.hazards if stage_state and not stage_state.closed else {}
        mark_undrivable = partial(self.input_controller.submit_answer, False)
        return [
            (
                self.session.entrant_infos[car].name,
                partial(mark_undrivable, answer_keys.get_drivable_key(car, hazard.row.name)),
            )
            for car, hazard in hazards.items()
            if hazard.row.effect and not hazard.row.ask and hazard.drivable
        ]

    def _request_plan_menu(self) -> None:
        self.input_controller.dock_requested.emit("planner")
        self.fight_keys.plan_requested.emit()

    def _show_heading(self, stage_state: StageState) -> None:
        result: StageResult = stage_state.result
        title = f"Stage {result.number} of {result.stage_count}"
        self.title.setText(" · ".join(filter(None, (title, result.name))))
        parts = []
        if result.conditions:
            parts.append(conditions.describe_conditions(result.conditions))
        if result.non_finisher:
            parts.append(f"non-finisher {format_time(result.non_finisher.total)}")
        self.summary.setText(" · ".join([*parts, stage_state.event.name]))
        sources = [result.conditions.dh if result.conditions else None, result.non_finisher]
        self.summary.setToolTip(
            format_tooltip("\n\n".join(format_explanation(source) for source in sources if source))
        )
        self.steps.set_current_step(
            len(Step) if stage_state.closed else list(Step).index(result.step)
        )
        notices = [
            *(f"{conflict}." for conflict in stage_state.context.conflicts),
            *stage_state.context.notices,
        ]
        show_notices(self.notice, [] if self.session.is_privacy_mode else notices)

    def _get_current_cell(self) -> tuple[int, ColumnIndex] | None:
        car = self.fight_keys.car
        return (
            (car, ColumnIndex.FIGHT) if car else sheet_rows.find_current_cell(self.input_controller)
        )

    def _sync_selection(self) -> None:
        """Select the current question's cell, but only after the question or input text changes.

        Otherwise a refresh would discard a selection that the user made with the arrow keys.
        """
        cell = self._get_current_cell()
        if (
            cell,
            self.input_controller.key,
        ) != self._last_position or self.input_controller.input_text:
            self._last_position = cell, self.input_controller.key
            self.table.select_key(*cell or (None,))

    def _on_cell_selected(self) -> None:
        stage_state, car, column_index = (
            self.session.stage_state,
            self.table.current_key,
            self.table.currentIndex().column(),
        )
        if stage_state is None or car is None:
            return
        fight_card = self.fight_keys.card
        in_fight = fight_card is not None and car in fight_card.fight.cars
        key = sheet_rows.find_cell_key(stage_state, car, column_index)
        if in_fight and (key is None or column_index == ColumnIndex.FIGHT):
            key = self.input_controller.key
        self.fight_keys.selected_car = car
        self.input_controller.select_question(key)
        self._last_position = self._get_current_cell(), self.input_controller.key
        self.table.select_key(car, column_index)

    def _show_car_menu(self, point: QPoint) -> None:
        if car := self.table.current_key:
            explain_item = ("Explain value", self.table.show_explanation)
            items = [
                explain_item,
                self.table.copy_menu_item,
                None,
                *car_dialogs.build_car_menu(self.session, car),
            ]
            show_popup_menu(self.table.viewport(), point, items)
