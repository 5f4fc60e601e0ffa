"""The race screen of Death Race: the road map above the piece table."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QSplitter, QWidget

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import StageState, get_standings, load_stage_input
from rallymarshal.core.text import format_count, join_names
from rallymarshal.games.death_race.rules import answer_keys, setup
from rallymarshal.games.death_race.rules.result import RaceResult
from rallymarshal.games.death_race.rules.setup import Step
from rallymarshal.storage.rows import EventState
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.game_plugin import GameScreen
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_race.race import bounty_keys, piece_rows
from rallymarshal_ui.games.death_race.race.docks import get_current_race
from rallymarshal_ui.games.death_race.race.map_view import MapView
from rallymarshal_ui.games.death_race.race.new_race import NewRaceDialog
from rallymarshal_ui.games.death_race.race.race_keys import MenuItem, RaceKeyBindings
from rallymarshal_ui.pages.race import casualties
from rallymarshal_ui.pages.race.heading import create_heading, create_notice_label, show_notices
from rallymarshal_ui.pages.race.widgets import StepBar
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import create_label, create_vbox, show_popup_menu
from rallymarshal_ui.widgets.table_view import TableView

_STEPS = ("Racers", "Road", "Finish", "Close")
_TIE_NOTICE = (
    "Ties go to whoever got further: check their sections, or press M, M to put one ahead."
)


class DeathRaceScreen(GameScreen):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.title, self.summary = create_label(role="title"), create_label(role="muted")
        self.control_warning, self.notice = create_notice_label("bad"), create_notice_label()
        self.steps = StepBar(_STEPS)
        self.map = MapView()
        empty_text = "The race was ended before anything had happened."
        self.table = TableView(
            "Pieces on the road", piece_rows.COLUMNS, placeholder_text=empty_text
        )
        self.key_bindings = RaceKeyBindings(input_controller, lambda: self.table.current_key)
        self.map.clicked.connect(self._on_piece_clicked)
        self.map.dragged.connect(self._on_piece_dragged)
        self.table.current_cell_changed.connect(self._on_row_selected)
        self.table.clicked.connect(lambda: self._submit_piece_choice(self.table.current_key))
        for widget in (self.map, self.table):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(partial(self._show_context_menu, widget))
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(self.map)
        splitter.addWidget(self.table)
        splitter.setChildrenCollapsible(False)
        splitter.setSizes([theme.scale_pixels(330), theme.scale_pixels(270)])
        header = create_heading(self.title, self.summary, self.steps)
        self.setLayout(
            create_vbox(
                header, (splitter, 1), self.control_warning, self.notice, spacing=0, margin=4
            )
        )
        self.setFocusProxy(self.table)

    def refresh_view(self) -> None:
        stage_state, event = self.session.stage_state, self.session.current_event
        race = get_current_race(self.session)
        assert event is not None
        self.map.setVisible(race is not None)
        if stage_state is None or race is None:
            self.title.setText(event.name)
            self.summary.setText("Ended early")
            self.steps.set_current_step(len(_STEPS))
            self.table.set_rows([])
            self.control_warning.hide()
            self.notice.hide()
            return
        entrant_infos = entrants.get_entrant_infos(self.session.db, event.id)
        rules = load_stage_input(self.session.db, stage_state.stage).rules
        selected = self.table.current_key
        self.table.set_rows(
            piece_rows.build_piece_rows(race, entrant_infos, rules, stage_state.context.questions)
        )
        if selected not in race.pieces:
            self.table.select_key(None)
        choices = self.key_bindings.choices
        self.map.show_race(race, entrant_infos, self.table.current_key, choices and set(choices))
        self._show_heading(stage_state, race)
        self._show_warnings(stage_state, race)

    def get_key_bindings(self) -> Sequence[KeyBinding]:
        event, stage_state = self.session.current_event, self.session.stage_state
        aftermath_bindings = [
            *casualties.get_casualty_key_bindings(self.input_controller),
            *bounty_keys.get_bounty_key_bindings(self.input_controller),
        ]
        if event and event.state is EventState.SETTLED:
            return [
                KeyBinding(
                    "N",
                    "New Death Race…",
                    partial(self.session.open_dialog, NewRaceDialog),
                ),
                *aftermath_bindings,
            ]
        return (
            self.key_bindings.get_key_bindings()
            if stage_state and not stage_state.closed
            else aftermath_bindings
        )

    def get_required_dock(self, stage_state: StageState) -> str | None:
        race: RaceResult = stage_state.result
        return "standings" if race.end_reason else "dice"

    def _show_heading(self, stage_state: StageState, race: RaceResult) -> None:
        title = f"Leader on section {race.leader_section} of {race.length}"
        remaining_count = race.length - race.laid_count
        state = (
            f"{format_count(remaining_count, 'section')} to lay"
            if remaining_count
            else "finish line in view"
        )
        step_index = 1 if remaining_count else 2
        if race.end_reason:
            state, step_index = race.end_reason.value, 3
            if race.running and race.finisher_count and not stage_state.closed:
                state += ": play out the turn, and press F for anyone else who finishes"
        if any(question.step == Step.RACERS for question in stage_state.context.open_questions):
            state, step_index = "the cars stand side by side, at 0 mph", 0
        if stage_state.closed:
            standings = get_standings(
                self.session.db, stage_state.event.id, published=self.session.is_privacy_mode
            )
            names = [
                race.pieces[answer_keys.build_racer_key(r.entrant)].name
                for r in standings
                if r.position == 1
            ]
            title = f"{join_names(names)} {'wins' if len(names) == 1 else 'share the win'}"
            title = f"{title} with {format_count(standings[0].total or 0, 'point')}"
            step_index = len(_STEPS)
        self.title.setText(title)
        self.summary.setText(f"{stage_state.event.name} · {state}")
        self.steps.set_current_step(step_index)

    def _show_warnings(self, stage_state: StageState, race: RaceResult) -> None:
        control_warnings = [
            f"{piece.name}{f' ({piece.tag})' * bool(piece.tag)} is out of control, and scores for "
            f"{race.pieces[answer_keys.build_racer_key(piece.rammer or 0)].name}"
            for piece in race.out_of_control
            if not stage_state.closed
        ]
        notices = (
            []
            if self.session.is_privacy_mode
            else [*stage_state.context.notices, *stage_state.context.invalid_inputs.values()]
        )
        if race.end_reason and not stage_state.closed and race.has_points_tie:
            notices.append(_TIE_NOTICE)
        notices += bounty_keys.get_bounty_notices(self.session)
        show_notices(self.control_warning, control_warnings)
        show_notices(self.notice, [*notices, *casualties.get_casualty_notices(self.session)])

    def _submit_piece_choice(self, piece: str | None) -> bool:
        """Answer the open piece prompt with `piece`, and return whether it was accepted."""
        callback = (self.key_bindings.choices or {}).get(piece or "")
        if callback:
            self.input_controller.select_question(None)
            callback()
        return callback is not None

    def _on_piece_clicked(self, piece: str) -> None:
        if not self._submit_piece_choice(piece):
            self.table.select_key(piece)
            self.invalidate_view()

    def _on_piece_dragged(self, piece: str, section: int) -> None:
        self.key_bindings.report_action(setup.Move(piece, section))

    def _on_row_selected(self) -> None:
        piece = self.key_bindings.race.pieces.get(self.table.current_key)
        if piece and self.key_bindings.choices is None:
            self.input_controller.select_question(
                piece_rows.get_answer_key(piece, self.table.currentIndex().column())
            )
        else:
            self.invalidate_view()

    def _show_context_menu(self, widget: QWidget, point: QPoint) -> None:
        stage_state, items = self.session.stage_state, list[MenuItem | None]()
        if stage_state is None or stage_state.closed:
            return
        is_on_map, position = widget is self.map, point.toPointF()
        key = self.map.hit_regions.find_piece(position) if is_on_map else self.table.current_key
        if piece := self.key_bindings.race.pieces.get(key or ""):
            items += [*self.key_bindings.list_menu_items(piece), None]
        section = self.map.hit_regions.find_section(position) if is_on_map else None
        items.append(("Plant event…", partial(self.key_bindings.open_plant_dialog, section)))
        items += [] if is_on_map else [self.table.copy_menu_item]
        show_popup_menu(widget if is_on_map else self.table.viewport(), point, items)
