"""The race screen of Death's Chase: the card table, the fact strip and the round table."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import StageState, load_stage_input
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules import answer_keys
from rallymarshal.games.deaths_chase.rules.result import RoundResult, Step
from rallymarshal.storage.rows import EventState
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.game_plugin import GameScreen
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.deaths_chase.race import card_table, chase_keys, facts, round_rows
from rallymarshal_ui.games.deaths_chase.race.formatting import Fact
from rallymarshal_ui.games.deaths_chase.race.new_chase import NewChaseDialog
from rallymarshal_ui.games.deaths_chase.race.round_rows import ColumnIndex
from rallymarshal_ui.games.deaths_chase.race.ruling_dialog import RulingDialog
from rallymarshal_ui.models.cells import Row
from rallymarshal_ui.pages.race import casualties
from rallymarshal_ui.pages.race.heading import create_heading, create_notice_label, show_notices
from rallymarshal_ui.pages.race.widgets import StepBar
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_label, create_scroll_area, create_vbox
from rallymarshal_ui.widgets.table_view import TableView

_STEPS = (Step.PILOTING, Step.CARDS, Step.TURNS, Step.CLOSE)
_COLUMN_BY_STEP: dict[str, ColumnIndex] = {
    Step.PILOTING: ColumnIndex.ROLL,
    Step.TURNS: ColumnIndex.TURN,
}


class ChaseScreen(GameScreen):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.title = create_label(role="title")
        self.summary = create_label(role="muted")
        self.notice = create_notice_label()
        self.steps = StepBar([])
        self.card_table = card_table.CardTable()
        self.card_table.clicked.connect(self._on_card_clicked)
        self._card_scroll_area = create_scroll_area(self.card_table)
        self._card_scroll_area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.fact_strip = facts.FactStrip()
        self.table = TableView("Round", round_rows.COLUMNS, placeholder_text="No round was flown.")
        self.table.current_cell_changed.connect(self._on_cell_selected)
        self.table.row_activated.connect(self._open_ruling_dialog)
        header = create_heading(self.title, self.summary, self.steps)
        parts = header, self._card_scroll_area, self.fact_strip, (self.table, 1), self.notice
        self.setLayout(create_vbox(*parts, spacing=4, margin=4))
        self.setFocusProxy(self.table)
        self._last_synced: object = None

    def refresh_view(self) -> None:
        db, stage_state = self.session.db, self.session.stage_state
        event = self.session.current_event
        assert event is not None
        for part in (self.steps, self._card_scroll_area, self.fact_strip, self.summary):
            part.setVisible(stage_state is not None)
        if stage_state is None:
            self.title.setText(event.name)
            self.notice.hide()
            self.table.set_rows([])
            return
        result: RoundResult = self.session.result
        stage_input = load_stage_input(db, stage_state.stage)
        entrant_infos = entrants.get_entrant_infos(db, event.id)
        question = self.input_controller.question
        current_racer = result.active_racer or (question.entrant if question else None)
        self._show_heading(stage_state, result)
        self._card_scroll_area.setFixedHeight(theme.scale_pixels(card_table.HEIGHT))
        self.card_table.show_round(result, entrant_infos, current_racer)
        if event.state is not EventState.OPEN and not result.is_last:
            ending = f"{entrant_infos[result.order[0]].name} wins"
            self.fact_strip.show_facts([Fact("The race was ended early", ending, tone="accent")])
        else:
            selected_racer = question.entrant if question else None
            self.fact_strip.show_facts(
                facts.build_facts(
                    stage_input.rules,
                    result,
                    entrant_infos,
                    selected_racer,
                    self.input_controller.key,
                )
            )
        self.table.set_rows(
            [
                self._outline_input_cell(r)
                for r in round_rows.build_round_rows(stage_input, result, entrant_infos)
            ]
        )
        self._sync_selection(current_racer)

    def get_key_bindings(self) -> Sequence[KeyBinding]:
        stage_state, event = self.session.stage_state, self.session.current_event
        if event and event.state is EventState.SETTLED:
            restart_binding = KeyBinding(
                "N", "New Death's Chase…", partial(self.session.open_dialog, NewChaseDialog)
            )
            return [restart_binding, *casualties.get_casualty_key_bindings(self.input_controller)]
        if stage_state is None or stage_state.event.state is not EventState.OPEN:
            return casualties.get_casualty_key_bindings(self.input_controller)
        key_bindings = list(chase_keys.get_round_bindings(self.input_controller, stage_state))
        if not stage_state.closed and stage_state.result.order:
            key_bindings.append(
                KeyBinding("M", "Modifier or crash…", self._open_ruling_dialog, is_secondary=True)
            )
        return key_bindings

    def _show_heading(self, stage_state: StageState, result: RoundResult) -> None:
        self.title.setText(result.title)
        parts = [
            stage_state.event.name,
            "weapons free" if result.is_armed else "the sounding lap: no attacks",
        ]
        parts += ["difficult terrain"] * result.difficult_terrain
        parts += ["settled"] * (stage_state.event.state is EventState.SETTLED)
        self.summary.setText(" · ".join(parts))
        steps = [Step.DEAL if result.lap == 1 else Step.PITS] * (result.round == 1) + [*_STEPS]
        self.steps.set_steps([step.capitalize() for step in steps])
        self.steps.set_current_step(len(steps) if stage_state.closed else steps.index(result.step))
        notices = [] if self.session.is_privacy_mode else stage_state.context.notices
        show_notices(self.notice, [*notices, *casualties.get_casualty_notices(self.session)])

    def _get_input_cell(self) -> tuple[int, ColumnIndex] | None:
        question = self.input_controller.question
        if question is None or question.entrant is None:
            return None
        return question.entrant, _COLUMN_BY_STEP.get(question.step, ColumnIndex.CARD)

    def _outline_input_cell(self, row: Row) -> Row:
        cell = self._get_input_cell()
        if cell is None or cell[0] != row.key:
            return row
        cells = list(row.cells)
        cells[cell[1]] = self.input_controller.highlight_cell(cells[cell[1]])
        return Row(row.key, cells)

    def _sync_selection(self, current_racer: int | None) -> None:
        """Select the input cell only when the question changes, so that the user can browse."""
        if (current_racer, self.input_controller.key) != self._last_synced:
            self._last_synced = current_racer, self.input_controller.key
            self.table.select_key(*self._get_input_cell() or (None,))
            if seat_rect := self.card_table.compute_seat_rects().get(current_racer or 0):
                self._card_scroll_area.ensureVisible(
                    int(seat_rect.center().x()), 0, int(seat_rect.width() * 1.5), 0
                )

    def _on_cell_selected(self) -> None:
        racer, column_index = self.table.current_key, self.table.currentIndex().column()
        candidate_keys = {
            ColumnIndex.ROLL: [answer_keys.build_piloting_key(racer)],
            ColumnIndex.CARD: [
                answer_keys.build_draw_key(racer),
                answer_keys.build_deal_key(racer),
            ],
        }
        self._select_first_question(
            candidate_keys.get(ColumnIndex(column_index), []) if racer else []
        )
        self.table.select_key(racer, column_index)

    def _select_first_question(self, candidate_keys: list[str]) -> None:
        questions = self.session.stage_state.context.questions if self.session.stage_state else {}
        self.input_controller.select_question(
            next((key for key in candidate_keys if key in questions), None)
        )

    def _on_card_clicked(self, racer: int, card: str) -> None:
        stage_state = self.session.stage_state
        if (
            stage_state
            and card in stage_state.result.hands.get(racer, ())
            and chases.can_choose_card(stage_state, racer)
        ):
            self.input_controller.submit_answer(card, self.session.result.get_keep_key(racer))
        elif stage_state and racer not in stage_state.result.hands:
            deal_keys = [answer_keys.build_deal_key(racer)] * (stage_state.result.step is Step.DEAL)
            self._select_first_question(
                [
                    *deal_keys,
                    answer_keys.build_draw_key(racer),
                    answer_keys.build_piloting_key(racer),
                ]
            )

    def _open_ruling_dialog(self, racer: int | None = None) -> None:
        self.session.open_dialog(RulingDialog, racer or self.table.current_key)
