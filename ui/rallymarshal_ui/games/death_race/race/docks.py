"""The Dice, Road and Scores panels of Death Race."""

from msgspec import Struct
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QPainter

from rallymarshal.core.rule_context import Question
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules import answer_keys, setup
from rallymarshal.games.death_race.rules.result import RaceResult
from rallymarshal.games.death_race.rules.setup import AnyRaceAction, Step
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_race.race import score_rows
from rallymarshal_ui.games.death_race.race.plant_dialog import PlantDialog
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.race.widgets import DicePad
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import draw_text, measure_text
from rallymarshal_ui.widgets.factories import STRETCH, create_button, create_hbox, create_vbox
from rallymarshal_ui.widgets.table_view import TableView


def get_current_race(session: CampaignSession) -> RaceResult | None:
    """Return the session's result, which is the published one in privacy mode."""
    race: RaceResult | None = session.result
    return race


def _is_race_open(session: CampaignSession) -> bool:
    return session.stage_state is not None and not session.stage_state.closed


def _report_action(session: CampaignSession, action: AnyRaceAction) -> None:
    session.run_command(races.record_race_action, stage_id=session.stage_id, action=action)


class _PromptPainter(Struct, frozen=True):
    """Draws `prompt`, on two lines that break at its last colon if one line is too narrow."""

    prompt: str
    tone: str

    def __call__(self, painter: QPainter, area: QRectF) -> None:
        subject, colon, roll_name = self.prompt.rpartition(": ")
        if not colon or measure_text(self.prompt, theme.get_font()) <= area.width():
            draw_text(painter, area, self.prompt, self.tone)
            return
        font, offset = theme.get_font(11), theme.scale_pixels(6)
        draw_text(painter, area.translated(0, -offset), f"{subject}:", self.tone, font)
        draw_text(painter, area.translated(0, offset), roll_name, self.tone, font)


class _DiceTable(TableView):
    row_height = 30
    """Fits the two lines of a wrapped prompt."""


class DicePanel(RacePanel):
    """Lists the dice of the last laid section and the current one. Selecting a row edits it."""

    refreshes_on_input = True

    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.table = _DiceTable("Dice", [Column("Roll"), Column("Result", 200)])
        self.table.horizontalHeader().hide()
        self.table.current_cell_changed.connect(
            lambda: input_controller.select_question(self.table.current_key)
        )
        self.pad = DicePad(input_controller)
        self._layout = create_vbox((self.table, 1), self.pad, spacing=4, margin=2)
        self.setLayout(self._layout)

    def refresh_view(self) -> None:
        is_privacy_mode, question = self.session.is_privacy_mode, self.input_controller.question
        empty_text = (
            "No rolls are pending. To edit a section's, select it in the Road panel and click "
            "Show rolls."
            if _is_race_open(self.session)
            else "The race is over. Use the Timeline page to correct a roll."
        )
        self.table.placeholder_text = PRIVACY_MODE_MESSAGE if is_privacy_mode else empty_text
        self.table.set_rows(
            []
            if is_privacy_mode
            else [self._build_row(candidate) for candidate in self._list_current_questions()]
        )
        self.table.select_key(self.input_controller.key, 1)
        self.pad.update_faces()
        self.pad.setVisible(
            bool(not is_privacy_mode and question and question.answer_type.rollable)
        )
        self._layout.activate()  # A taller pad shortens the table.
        self.table.scrollTo(self.table.currentIndex())

    def _list_current_questions(self) -> list[Question]:
        stage_state, question = self.session.stage_state, self.input_controller.question
        if stage_state is None or question is None:
            return []
        questions = stage_state.context.questions.values()
        if question.step in (Step.RACERS, Step.NEWCOMERS):
            return [q for q in questions if q.step == question.step and q.answer_type.rollable]
        section_numbers = {
            answer_keys.parse_section_number(question.key),
            stage_state.result.laid_count,
        } - {0}
        prefixes = tuple(map(answer_keys.build_section_key, section_numbers))
        return [q for q in questions if q.key.startswith(prefixes) and q.answer_type.rollable]

    def _build_row(self, question: Question) -> Row:
        is_current = question.key == self.input_controller.key
        text = (
            self.input_controller.get_display_text() if is_current else ""
        ) or self.input_controller.format_value(question)
        value = Cell(
            text or question.answer_type.get_input_hint(),
            "text" if text else "faint",
            outline=("bad" if self.input_controller.is_input_invalid else "accent")
            if is_current
            else "",
        )
        prompt = question.prompt.removeprefix("Section ")
        tone = "text" if question.is_open else "muted"
        label = Cell(prompt, tone, paint_callback=_PromptPainter(prompt, tone))
        return Row(question.key, [label, value])


class RoadPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        columns = [Column("#", 36, align_right=True), Column("Shape", 96), Column("Contents")]
        self.table = TableView("Road sections", columns, placeholder_text="No road was laid.")
        self.plant_button = create_button("Plant event…", self._open_plant_dialog, "small")
        self.remove_button = create_button("Remove event", self._remove_planted_event, "small")
        self.dice_button = create_button("Show rolls", self._show_dice, "small")
        self.table.current_cell_changed.connect(self.invalidate_view)
        self.table.row_activated.connect(self._open_plant_dialog)
        buttons = create_hbox(
            self.plant_button, self.remove_button, STRETCH, self.dice_button, margin=4
        )
        self.setLayout(create_vbox((self.table, 1), buttons, spacing=0))
        self._laid_count = 0

    def refresh_view(self) -> None:
        race = get_current_race(self.session)
        self.table.set_rows(
            [_build_road_row(race, n + 1) for n in range(race.length)] if race else []
        )
        if race and race.laid_count != self._laid_count:
            self._laid_count = race.laid_count
            self.table.select_key(min(race.laid_count + 1, race.length))
            # Deferred, because a new dock has no size until the layout has run.
            QTimer.singleShot(0, self, self._centre_current_row)
        is_editable = _is_race_open(self.session) and not self.session.is_privacy_mode
        self.plant_button.setEnabled(is_editable)
        self.remove_button.setEnabled(is_editable and bool(self._list_selected_plant_ids()))
        self.dice_button.setEnabled(is_editable and bool(self._list_selected_dice_keys()))

    def _centre_current_row(self) -> None:
        self.table.scrollTo(self.table.currentIndex(), TableView.ScrollHint.PositionAtCenter)

    def _list_selected_plant_ids(self) -> list[int]:
        race = get_current_race(self.session)
        return (
            [p.id for p in race.planted_events if p.section == self.table.current_key]
            if race
            else []
        )

    def _list_selected_dice_keys(self) -> list[str]:
        questions = self.session.stage_state.context.questions if self.session.stage_state else {}
        number = self.table.current_key
        return [
            k
            for k, q in questions.items()
            if q.answer_type.rollable and answer_keys.parse_section_number(k) == number
        ]

    def _open_plant_dialog(self) -> None:
        if _is_race_open(self.session):
            self.session.open_dialog(PlantDialog, self.table.current_key)

    def _remove_planted_event(self) -> None:
        _report_action(self.session, setup.UnplantEvent(self._list_selected_plant_ids()[-1]))

    def _show_dice(self) -> None:
        self.input_controller.select_question(self._list_selected_dice_keys()[0])


def _build_road_row(race: RaceResult, number: int) -> Row:
    sections = (*race.road, *race.prerolled_sections)
    section = sections[number - 1] if number <= len(sections) else None
    planted_events = [plant for plant in race.planted_events if plant.section == number]
    labels = [f"▲ {plant.road_event.name}" for plant in planted_events]
    labels += [*section.events, *section.contents] if section else []
    tone = "faint" if number < race.rearmost else "text" if number <= race.laid_count else "muted"
    state = "Removed from the table" if number < race.rearmost else "On the table"
    explanation = [state if number <= race.laid_count else "Not yet revealed", *labels]
    explanation += [plant.note for plant in planted_events if plant.note]
    cells = [
        Cell(str(number), tone, tone == "text"),
        Cell(section.title if section else "", tone, explanation=explanation[0]),
        Cell(
            ", ".join(labels),
            "warn" if planted_events else tone,
            explanation="\n".join(explanation),
        ),
    ]
    return Row(number, cells)


class ScoresPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        empty = "No scores yet. Press R, the racer's number, and the victim's letter."
        self.table = TableView("Scores", score_rows.COLUMNS, placeholder_text=empty)
        self.table.current_cell_changed.connect(self.invalidate_view)
        self.delete_button = create_button("Remove kill", self._delete_score, "small")
        self.edit_age_button = create_button("Edit age", self._edit_age, "small")
        buttons = create_hbox(STRETCH, self.edit_age_button, self.delete_button, margin=4)
        self.setLayout(create_vbox((self.table, 1), buttons, spacing=0))

    def refresh_view(self) -> None:
        race, entrant_infos = get_current_race(self.session), self.session.entrant_infos
        scores = reversed(race.scores if race else ())
        self.table.set_rows(
            [score_rows.build_score_row(s, entrant_infos.get(s.racer or 0)) for s in scores]
        )
        for control in (self.delete_button, self.edit_age_button):
            control.setEnabled(
                _is_race_open(self.session) and isinstance(self.table.current_key, str)
            )

    def _delete_score(self) -> None:
        _report_action(self.session, setup.RevokeDeath(self.table.current_key))

    def _edit_age(self) -> None:
        self.input_controller.select_question(self.table.current_key)
