"""The race screen of Neon Burn: the Segment table above the choice pad and the slot board."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import StageState
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.rule_context import Question
from rallymarshal.games.neon_burn.commands import races
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.pools import PoolAnswer
from rallymarshal.games.neon_burn.rules.result import SegmentResult, Step
from rallymarshal.games.neon_burn.rules.setup import TRAFFIC
from rallymarshal.storage.rows import EventState
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.game_plugin import GameScreen
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.neon_burn.race import attacks, segment_rows
from rallymarshal_ui.games.neon_burn.race.adjust_dialog import AdjustDialog
from rallymarshal_ui.games.neon_burn.race.dice_board import ChoicePad, SlotBoard
from rallymarshal_ui.games.neon_burn.race.drawing import add_traffic_entrant
from rallymarshal_ui.games.neon_burn.race.formatting import (
    KIND_DESCRIPTIONS,
    describe_kind_and_lap,
    format_effect,
)
from rallymarshal_ui.games.neon_burn.race.new_race import NewRaceDialog
from rallymarshal_ui.games.neon_burn.race.segment_rows import ColumnIndex
from rallymarshal_ui.games.neon_burn.race.tricks import TrickController, get_visible_result
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.pages.race import casualties
from rallymarshal_ui.pages.race.heading import create_heading, create_notice_label, show_notices
from rallymarshal_ui.pages.race.widgets import StepBar
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    create_hbox,
    create_label,
    create_vbox,
    show_popup_menu,
    wrap_layout,
)
from rallymarshal_ui.widgets.table_view import TableView

_STEP_BAR_STEPS = (Step.ROLL, Step.PAY, Step.PLACE, Step.ELIMINATE, Step.SPEND, Step.CLOSE)
_STEP_BY_COLUMN: dict[int, Step] = {
    ColumnIndex.POOL: Step.ROLL,
    ColumnIndex.FAILURES: Step.PAY,
    ColumnIndex.BONUSES: Step.PLACE,
}
_NEAREST_BAR_STEP = {Step.LINE_UP: Step.ROLL, Step.ROLL_OFF: Step.CLOSE}


class _SegmentTable(TableView):
    row_height = 34


class BurnScreen(GameScreen):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.title, self.summary = create_label(role="title"), create_label(role="muted")
        self.difficulty, self.track_width = create_label(role="title"), create_label(role="title")
        self.rules, self.notice = create_notice_label(), create_notice_label("bad")
        self.steps = StepBar([step.capitalize() for step in _STEP_BAR_STEPS])
        self.table = _SegmentTable(
            "Segment", segment_rows.COLUMNS, placeholder_text="No Segment was raced."
        )
        self.table.current_cell_changed.connect(self._on_cell_selected)
        self.table.row_activated.connect(self._prompt_attack)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_racer_menu)
        self.pad, self.slots = ChoicePad(input_controller), SlotBoard(input_controller)
        self.slots.setMaximumHeight(theme.scale_pixels(280))
        stat_layouts = [
            create_vbox(stat_label, create_label(name, "caption"), spacing=0)
            for name, stat_label in (("Difficulty", self.difficulty), ("Width", self.track_width))
        ]
        self._stats_panel = wrap_layout(create_hbox(*stat_layouts, spacing=16))
        for stat_label in (self.difficulty, self.track_width):
            stat_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        header = create_heading(self.title, self.summary, self._stats_panel, self.steps)
        parts = header, self.rules, self.notice, (self.table, 2), self.pad, (self.slots, 1)
        self.setLayout(create_vbox(*parts, spacing=0, margin=4))
        self.setFocusProxy(self.table)
        self._last_synced: object = None

    def refresh_view(self) -> None:
        stage_state, event = self.session.stage_state, self.session.current_event
        assert event is not None
        for part in (self.steps, self._stats_panel, self.pad):
            part.setVisible(stage_state is not None)
        if stage_state is None:
            self.title.setText(event.name)
            self.summary.setText("Ended before its first Segment")
            self.table.set_rows([])
            for widget in (self.rules, self.notice, self.slots):
                widget.hide()
            return
        result = get_visible_result(self.session)
        entrant_infos = add_traffic_entrant(entrants.get_entrant_infos(self.session.db, event.id))
        self._show_heading(stage_state, result)
        self.table.set_rows(
            segment_rows.SegmentRowBuilder(stage_state, result, self.input_controller).build_rows()
        )
        self.slots.setVisible(bool(result.slot_count))
        self.slots.show_result(result, entrant_infos)
        self.pad.show_result(result, entrant_infos)
        self._sync_selection()

    def get_key_bindings(self) -> Sequence[KeyBinding]:
        event, stage_state = self.session.current_event, self.session.stage_state
        question = self.input_controller.question
        if event and event.state is EventState.SETTLED:
            return [
                KeyBinding(
                    "N", "New Neon Burn race…", partial(self.session.open_dialog, NewRaceDialog)
                ),
                *casualties.get_casualty_key_bindings(self.input_controller),
            ]
        if stage_state is None or question is None:
            return casualties.get_casualty_key_bindings(self.input_controller)
        key_bindings = [
            *self._get_proposal_bindings(stage_state, question),
            *self._get_pool_bindings(stage_state, question),
            *attacks.get_attack_bindings(self.input_controller, self.session.entrant_infos),
        ]
        if self._list_attacks(self.table.current_key):
            key_bindings.append(
                KeyBinding(
                    "A",
                    "Attack selected rival",
                    lambda: self._prompt_attack(self.table.current_key),
                )
            )
        if (tricks := TrickController(self.input_controller)).list_playable_tricks():
            key_bindings.append(KeyBinding("T", "Trick", tricks.prompt_for_trick))
        return [
            *key_bindings,
            KeyBinding("R", "Adjust racer…", self._open_adjust_dialog, is_visible=False),
        ]

    def get_required_dock(self, stage_state: StageState) -> str | None:
        return "standings"

    def _get_proposal_bindings(
        self, stage_state: StageState, question: Question
    ) -> list[KeyBinding]:
        if not question.is_open or question.step not in (Step.PAY, Step.PLACE, Step.SPEND):
            return []
        if question.default is None:
            return []

        def accept_proposals(racer: int | None) -> None:
            self.input_controller.select_question(None)
            self.session.run_command(
                races.accept_proposals,
                stage_id=stage_state.stage.id,
                step=question.step,
                racer=racer,
            )

        accept_all_binding = KeyBinding(
            "Shift+Enter", "Accept all suggestions", partial(accept_proposals, None)
        )
        if question.step != Step.PLACE:
            accept_proposal = partial(self.input_controller.submit_answer, question.default)
            return [
                KeyBinding(
                    "Enter", question.answer_type.format_value(question.default), accept_proposal
                ),
                accept_all_binding,
            ]
        return [
            KeyBinding(
                "Enter", "Accept suggested slots", partial(accept_proposals, question.entrant)
            ),
            accept_all_binding,
        ]

    def _get_pool_bindings(self, stage_state: StageState, question: Question) -> list[KeyBinding]:
        """Return the bindings that resize the pool of a named racer or of Traffic."""
        racer = question.entrant
        if (
            racer is None
            or not isinstance(question.answer_type, PoolAnswer)
            or not question.is_open
        ):
            return []
        if (
            size_question := stage_state.context.questions.get(answer_keys.build_dice_key(racer))
        ) is None:
            return []
        dice_count = question.answer_type.roll_count
        can_grow = racer == TRAFFIC or size_question.value is not None
        return [
            KeyBinding(
                "-", "Fewer dice", partial(self._resize_pool, size_question.key, dice_count - 1)
            ),
            KeyBinding(
                "+",
                "More dice",
                partial(self._resize_pool, size_question.key, dice_count + 1),
                can_grow,
            ),
        ]

    def _resize_pool(self, key: str, dice_count: int) -> None:
        pool_key = self.input_controller.key
        self.input_controller.submit_answer(dice_count, key)
        self.input_controller.select_question(pool_key)

    def _list_attacks(self, rival: int | None) -> list[tuple[str, partial[bool]]]:
        options = attacks.group_attacks(self.input_controller.question).get(rival or 0, [])
        return [(o.label, partial(self.input_controller.submit_answer, o.value)) for o in options]

    def _prompt_attack(self, rival: int | None) -> None:
        attacks.prompt_for_weapon(self.input_controller, rival)

    def _open_adjust_dialog(self) -> None:
        self.session.open_dialog(AdjustDialog, self.table.current_key)

    def _show_heading(self, stage_state: StageState, result: SegmentResult) -> None:
        self.title.setText(" · ".join(filter(None, (result.title, result.name))))
        state = {EventState.OVER: ["finished"], EventState.SETTLED: ["settled"]}
        parts = [
            stage_state.event.name,
            *describe_kind_and_lap(result),
            *state.get(stage_state.event.state, []),
        ]
        self.summary.setText(" · ".join(parts))
        self.summary.setToolTip(format_tooltip(KIND_DESCRIPTIONS[result.kind]))
        explanations: tuple[Explanation | None, ...] = result.difficulty, result.width
        for value_label, explanation, placeholder in zip(
            (self.difficulty, self.track_width), explanations, "?∞", strict=True
        ):
            value_label.setText(str(explanation.total) if explanation else placeholder)
            value_label.setToolTip(
                format_tooltip(format_explanation(explanation) if explanation else "")
            )
        step = _STEP_BAR_STEPS.index(_NEAREST_BAR_STEP.get(result.step, result.step))
        self.steps.set_current_step(len(_STEP_BAR_STEPS) if stage_state.closed else step)
        rules = {"Special rule": result.special, "Environment": result.environment}
        lines = [f"{name}: {text}" for name, r in rules.items() if (text := format_effect(r))]
        show_notices(self.rules, lines, prefix="")
        notices = (
            []
            if self.session.is_privacy_mode
            else [*stage_state.context.notices, *stage_state.context.invalid_inputs.values()]
        )
        show_notices(self.notice, [*notices, *casualties.get_casualty_notices(self.session)])

    def _sync_selection(self) -> None:
        """Select the input cell only on a new question or typed text, so the user can browse."""
        question = self.input_controller.question
        if self.input_controller.key != self._last_synced or self.input_controller.input_text:
            self._last_synced = self.input_controller.key
            column_index = (
                segment_rows.COLUMN_BY_STEP.get(Step(question.step), ColumnIndex.RACER)
                if question
                else ColumnIndex.RACER
            )
            self.table.select_key(question.entrant if question else None, column_index)

    def _on_cell_selected(self) -> None:
        """Select the cell's question, so that answers can be entered in any order or corrected."""
        stage_state, racer = self.session.stage_state, self.table.current_key
        column_index = self.table.currentIndex().column()
        if stage_state is None or racer is None:
            return
        current_step = stage_state.result.step
        step = _STEP_BY_COLUMN.get(column_index, current_step)
        if current_step in (Step.LINE_UP, Step.ROLL, Step.ROLL_OFF):
            step = current_step
        racer_questions = [
            question
            for question in stage_state.context.questions.values()
            if question.entrant == racer and question.step == step and not question.optional
        ]
        if current_step is Step.SPEND and step is not Step.ROLL:
            racer_questions = []  # The selection chooses the target of an attack.
        question = next(
            (q for q in racer_questions if q.is_open),
            racer_questions[0] if racer_questions else None,
        )
        self._last_synced = (
            question.key if question else races.get_open_question_key(stage_state) or None
        )
        self.input_controller.select_question(question.key if question else None)

    def _show_racer_menu(self, point: QPoint) -> None:
        items = self.table.get_menu_items()
        if self.input_controller.question:
            items.append(("Adjust racer…", self._open_adjust_dialog))
        show_popup_menu(
            self.table.viewport(), point, [*items, *self._list_attacks(self.table.current_key)]
        )
