"""The combat tracker: the turn and phase, the road, the combatants and their actions."""

from collections.abc import Sequence

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSizePolicy

from rallymarshal.campaign.stages.state import StageState
from rallymarshal.car_wars.combat.state import PHASE_COUNT
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.game_plugin import GameScreen
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.combat import combatant_rows
from rallymarshal_ui.games.death_rally.combat.action_panel import ActionPanel
from rallymarshal_ui.games.death_rally.combat.formatting import format_conditions
from rallymarshal_ui.games.death_rally.combat.proposal_panel import ProposalPanel
from rallymarshal_ui.games.death_rally.combat.road_panel import RoadPanel
from rallymarshal_ui.games.death_rally.combat.tracker import Tracker
from rallymarshal_ui.games.death_rally.combat.tracker_keys import SHORTCUTS, build_key_bindings
from rallymarshal_ui.games.death_rally.road_view import assign_colours
from rallymarshal_ui.pages.race.heading import create_heading, create_notice_label, show_notices
from rallymarshal_ui.pages.race.widgets import StepBar
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_label, create_vbox
from rallymarshal_ui.widgets.table_view import TableView

_MAX_ROAD_HEIGHT, _SCROLL_BAR_HEIGHT = 230, 12


class TrackerScreen(GameScreen):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.tracker = Tracker.get_instance(input_controller)
        self.title, self.summary = create_label(role="title"), create_label(role="muted")
        self.notice = create_notice_label()
        self.steps = StepBar([f"Phase {phase}" for phase in range(1, PHASE_COUNT + 1)])
        self.road = RoadPanel()
        self.road.combatant_clicked.connect(self.tracker.select_combatant)
        self.table = _CombatantTable(
            "Combatants", combatant_rows.COLUMNS, placeholder_text="Everyone has left the fight."
        )
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.table.current_cell_changed.connect(self._on_row_selected)
        self.proposals = ProposalPanel()
        self.action_panel = ActionPanel(self.tracker, self.table)
        layout = create_vbox(
            create_heading(self.title, self.summary, self.steps),
            (self.road, 1),  # It takes the height that the other widgets don't need.
            self.table,
            self.proposals,
            self.notice,
            self.action_panel,
            spacing=0,
            margin=4,
        )
        self.setLayout(layout)
        self.setFocusProxy(self.table)
        self._shown_state: tuple[object, ...] = ()
        self._colours: dict[int, str] = {}
        session.view_changed.connect(self._redraw_all)

    def refresh_view(self) -> None:
        tracker = self.tracker
        state = tracker.live, tracker.view, tracker.selected_id, self.session.is_privacy_mode
        # Typing a roll or opening a menu changes none of state.
        if not self._shown_state or any(
            old is not new for old, new in zip(self._shown_state, state, strict=True)
        ):
            self._show_fight()
            self._shown_state = state
        self.action_panel.refresh_content(self._colours)

    def get_key_bindings(self) -> Sequence[KeyBinding]:
        return build_key_bindings(self.tracker) if self.is_applicable() else ()

    def list_shortcuts(self) -> Sequence[tuple[str, str]]:
        return SHORTCUTS

    def get_required_dock(self, stage_state: StageState) -> str | None:
        return "sheet"

    def _redraw_all(self) -> None:
        self._shown_state = ()
        self.invalidate_view()

    def _show_fight(self) -> None:
        live, view, selected_id = self.tracker.live, self.tracker.view, self.tracker.selected_id
        car_colours = {number: car.colour for number, car in live.cars.items()}
        self._colours = car_colours | assign_colours(view, car_colours)
        phase = min(max(view.phase, 1), PHASE_COUNT)
        self.title.setText(f"Turn {view.turn} · {'ended' if live.is_over else f'phase {phase}'}")
        conditions = format_conditions(live.fight, live.terms)
        self.summary.setText(f"{conditions} · {live.turn_state.event.name}")
        self.steps.set_current_step(PHASE_COUNT if live.is_over else phase - 1)
        rows = combatant_rows.build_combatant_rows(
            self.tracker.proposed_view, self.tracker.fight, self._colours
        )
        self.proposals.show_proposals(None if live.question else self.tracker.fight, selected_id)
        self.road.setMaximumHeight(theme.scale_pixels(_MAX_ROAD_HEIGHT))
        self.road.show_fight(view, self._colours, selected_id)
        row_count = len(self.table.cell_model.rows)
        self.table.set_rows(rows)
        if len(rows) != row_count:
            self.table.updateGeometry()
        if self.table.current_key != selected_id:
            self.table.select_key(selected_id, max(self.table.currentIndex().column(), 0))
        invalid_inputs = live.turn_state.context.invalid_inputs if self.tracker.fight else {}
        show_notices(self.notice, [f"Skipped: {text}" for text in invalid_inputs.values()])

    def _on_row_selected(self) -> None:
        if (combatant_id := self.table.current_key) is not None:
            self.tracker.select_combatant(combatant_id)


class _CombatantTable(TableView):
    row_height = 25

    def sizeHint(self) -> QSize:
        height = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length()
        return QSize(0, height + _SCROLL_BAR_HEIGHT)
