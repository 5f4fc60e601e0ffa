"""The full-window screen on which each team in turn enters its secret speeds."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMenuBar, QPushButton, QToolTip, QWidget

from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.core.errors import UserError, ValidationError
from rallymarshal.core.rule_context import Audience, Question
from rallymarshal.core.standings import EntrantInfo
from rallymarshal_ui.framework.canvas import Canvas
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.race.privacy_screen_guard import SecretEntryGuard
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, LEFT, RIGHT
from rallymarshal_ui.widgets.accessibility import announce_text
from rallymarshal_ui.widgets.factories import create_button, create_label, set_style_role
from rallymarshal_ui.widgets.keyboard import format_key, get_latin_text, get_primary_key_name
from rallymarshal_ui.widgets.redactable_edit import REDACTED_TEXT, RedactableLineEdit

_UNLOCK_WORD = "referee"
"""Must be typed to close the screen, so that no accidental key press closes it."""
_MAX_INPUT_LENGTH = 20
_MAX_VISIBLE_CARS = 5

PlayerTurn = list[tuple[EntrantInfo, Question]]


def _get_sealed_questions(session: CampaignSession) -> list[Question]:
    questions = session.stage_state.context.questions.values() if session.stage_state else ()
    return [question for question in questions if question.audience is Audience.SEALED]


def list_player_turns(session: CampaignSession) -> list[PlayerTurn]:
    """Return the open sealed questions by team, without the teams that the referee plays."""
    if session.event_id is None:
        return []
    entrant_infos = entrants.get_entrant_infos(session.db, session.event_id)
    referee_team_ids = {team.id for team in teams.get_active_teams(session.db) if team.style}
    turns_by_team: dict[int, PlayerTurn] = {}
    for question in _get_sealed_questions(session):
        entrant_info = entrant_infos.get(question.entrant or 0)
        if entrant_info and question.is_open and entrant_info.team_id not in referee_team_ids:
            turns_by_team.setdefault(entrant_info.team_id or -entrant_info.id, []).append(
                (entrant_info, question)
            )
    return list(turns_by_team.values())


def open_privacy_screen(session: CampaignSession) -> None:
    if not list_player_turns(session):
        raise ValidationError("No player has a secret speed to enter. Announce the stage first.")
    PrivacyScreen(session)


class PrivacyScreen(QWidget):
    """Covers the window and consumes every key. A typed speed is never displayed."""

    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session.window)
        self._session = session
        self.turns = list_player_turns(session)
        self.is_team_ready = False
        """Whether the team of turns[0] has confirmed that it has the laptop."""
        self.is_unlocking = False
        """Whether the prompt for _UNLOCK_WORD is shown."""
        self.error = ""
        self._announced_text = ""
        self._answers: dict[str, object] = {}
        self._canvas = Canvas(session.window.size())
        self.entry = RedactableLineEdit(self, _MAX_INPUT_LENGTH)
        self.entry.setObjectName("secret-entry")
        self.entry.setAlignment(CENTRE)
        self.entry.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.entry.installEventFilter(self)
        self.entry.textChanged.connect(self._update_redaction)
        self.message_label = create_label()
        self.message_label.setParent(self)
        self.confirm_button = create_button("", self._confirm_step, "primary")
        self.unlock_button = create_button("", lambda: self._set_unlocking(not self.is_unlocking))
        for button in (self.confirm_button, self.unlock_button):
            button.setParent(self)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Secret speeds")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        window = session.window
        self._previous_focus = window.focusWidget()
        SecretEntryGuard.get_instance(session).protect_answers(
            [question.key for question in _get_sealed_questions(session)]
        )
        QToolTip.hideText()
        children = window.findChildren(QWidget)
        self._hidden_widgets = [
            child
            for child in children
            if child.isVisible() and (child.parentWidget() is window or child.isWindow())
        ]
        for child in self._hidden_widgets:
            child.hide()
        self._menu_bars = window.findChildren(QMenuBar)
        for menu_bar in self._menu_bars:
            menu_bar.setEnabled(False)  # On macOS the menu bar is outside the window.
        window.installEventFilter(self)
        session.closing.connect(self.close_screen)
        self.setGeometry(window.rect())
        self.show()
        self.setFocus()

    def close_screen(self) -> None:
        self._session.window.removeEventFilter(self)
        self.hide()
        for child in self._hidden_widgets:
            child.show()
        for menu_bar in self._menu_bars:
            menu_bar.setEnabled(True)
        self._hidden_widgets = []
        if self._previous_focus:
            self._previous_focus.setFocus()
        self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.entry:
            return isinstance(event, QKeyEvent) and self.event(event)
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._session.window.rect())
        elif event.type() == QEvent.Type.Close and event.spontaneous():
            # Alt+F4 is close to F4, and the campaign would reopen without the privacy screen.
            self._set_unlocking(True)
            event.ignore()
            return True
        return False

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # Deliver the key as a key press, so that it triggers no menu action.
            return True
        return super().event(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_view()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._canvas.display_list.paint_commands(painter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat():
            return
        name, self.error = get_primary_key_name(event), ""
        if name == "F4":
            self._set_unlocking(True)
        elif self.is_unlocking and name == "Esc":
            self._set_unlocking(False)
        elif name == "Enter":
            self._confirm_step()
        else:
            self._edit_entry(event)
            self._update_view()

    def _edit_entry(self, event: QKeyEvent) -> None:
        if self.is_unlocking and self.entry.is_edit_key(event):
            self.entry.keyPressEvent(event)
        elif get_primary_key_name(event) in ("Backspace", "Delete", "Esc"):
            # The digits are invisible, so clear the whole speed rather than one character.
            if self._answers and not (self.entry.text() or self.is_unlocking):
                self._answers.popitem()
            self.entry.clear()
        elif self.entry.isVisible():
            if event.matches(QKeySequence.StandardKey.Paste):
                self.entry.paste()
            elif text := get_latin_text(event):
                self.entry.insert(text)
        event.accept()

    def _update_redaction(self) -> None:
        # A player who opened the unlock prompt by accident may be typing a speed into it.
        is_unlock_prefix = _UNLOCK_WORD.startswith(self.entry.text().casefold())
        self.entry.set_redacted(not (self.is_unlocking and is_unlock_prefix))
        # An input method would display the text. setEchoMode enables it again.
        self.entry.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, False)
        self.entry.update()

    def _set_unlocking(self, is_unlocking: bool) -> None:
        self.entry.clear()
        self.is_unlocking, self.error = is_unlocking, ""
        self._update_view()

    def _confirm_step(self) -> None:
        text, self.error = self.entry.text(), ""
        self.entry.setText("")  # Unlike clear(), this also discards the undo history.
        if self.is_unlocking and text.strip().casefold() == _UNLOCK_WORD:
            self.close_screen()
            return
        if self.is_unlocking:
            self.error = "Incorrect word."
        elif not self.turns:
            self.is_unlocking = True
        elif self.is_team_ready:
            self._accept_speed(text)
        else:
            self.is_team_ready = True
        self._update_view()

    def _accept_speed(self, text: str) -> None:
        _, question = self.turns[0][len(self._answers)]
        try:
            value = question.answer_type.parse_text(text) if text else question.default
        except UserError:
            value = None
        if value is None:
            self.error = f"Invalid speed. Type {question.answer_type.get_input_hint()}."
            return
        self._answers[question.key] = value
        if len(self._answers) == len(self.turns[0]):
            self._submit_answers()

    def _submit_answers(self) -> None:
        values, self._answers, stage_state = self._answers, {}, self._session.stage_state
        assert stage_state is not None
        try:
            self._session.campaign.execute_command(
                submit_answers, stage_id=stage_state.stage.id, values=values
            )
        except UserError:
            self.error = "The speeds were not saved. Return the laptop to the referee."
        else:
            self.turns, self.is_team_ready = list_player_turns(self._session), False

    def _update_view(self) -> None:
        """Rebuild the background, position the widgets on it, and announce a new prompt."""
        self._canvas = canvas = Canvas(self.size())
        has_entry = self.is_unlocking or self.is_team_ready
        if self.is_unlocking:
            prompt = self._lay_out_unlock_prompt(canvas)
        elif self.is_team_ready:
            prompt = self._lay_out_cars(canvas, self.turns[0])
        else:
            prompt = self._lay_out_next_team_prompt(canvas)
        text = "Cancel (Esc)" if self.is_unlocking else f"Return to referee ({format_key('F4')})"
        area = QRectF(canvas.body.right() - 330, 810, 330, 54)
        self._place_button(self.unlock_button, area, text, 22)
        self._update_redaction()
        self.confirm_button.setVisible(has_entry or bool(self.turns))
        self.message_label.setVisible(has_entry)
        self.entry.setVisible(has_entry)
        self.setFocusProxy(self.entry if has_entry else None)  # type: ignore[arg-type]
        self.setFocus()
        self.update()
        if (text := self.error or prompt) != self._announced_text:
            self._announced_text = text
            self.setAccessibleDescription(prompt)
            announce_text(self, text, is_urgent=bool(self.error))

    def _lay_out_unlock_prompt(self, canvas: Canvas) -> str:
        line_rect = QRectF(canvas.body.left(), 230, canvas.body.width(), 90)
        canvas.draw_text(line_rect, "Referee only", 64, bold=True, align=CENTRE)
        prompt = f"Type “{_UNLOCK_WORD}” to return to the referee window."
        self._place_message(line_rect.translated(0, 84), f"{self.error} {prompt}".strip(), CENTRE)
        entry_rect = QRectF(canvas.width / 2 - 220, 430, 440, 90)
        self.entry.setAccessibleName("Unlock word")
        self._place_widget(self.entry, entry_rect, 44, bold=True)
        self._place_confirm_button(QRectF(entry_rect.left(), 560, 440, 80), "Unlock")
        return prompt

    def _lay_out_next_team_prompt(self, canvas: Canvas) -> str:
        line_rect = QRectF(canvas.body.left(), 270, canvas.body.width(), 60)
        entrant_info = self.turns[0][0][0] if self.turns else None
        caption = f"{'' if entrant_info else 'All speeds are entered. '}Pass the laptop to"
        canvas.draw_text(line_rect, caption, 40, "muted", align=CENTRE)
        name = (entrant_info.team or entrant_info.name) if entrant_info else "the referee"
        canvas.draw_text(line_rect.adjusted(0, 70, 0, 130), name, 84, bold=True, align=CENTRE)
        if entrant_info:
            canvas.draw_box(QRectF(canvas.width / 2 - 120, 474, 240, 12), entrant_info.colour)
            self._place_confirm_button(QRectF(canvas.width / 2 - 220, 560, 440, 80), "Continue")
        return f"{caption} {name}"

    def _lay_out_cars(self, canvas: Canvas, turn: PlayerTurn) -> str:
        first_entrant, current_index = turn[0][0], len(self._answers)
        canvas.draw_heading(
            first_entrant.team or first_entrant.name, "Nobody else should be watching"
        )
        start = max(current_index - _MAX_VISIBLE_CARS + 1, 0)
        visible_rows = list(enumerate(turn))[start : start + _MAX_VISIBLE_CARS]
        for area, (index, (entrant_info, question)) in canvas.draw_rows(
            canvas.body.adjusted(0, 20, 0, 0), visible_rows
        ):
            canvas.draw_entrant(area.adjusted(0, 0, -560, 0), entrant_info, 38)
            box = QRectF(area.right() - 200, area.top() + 10, 200, area.height() - 20)
            if index == current_index:
                self._place_widget(self.entry, box, 40)
            else:
                canvas.draw_box(box, "ground")
            if index < current_index:
                canvas.draw_text(box, REDACTED_TEXT, 40, "good", align=CENTRE)
            if question.default is not None:
                previous_text = f"Previous: {question.answer_type.format_value(question.default)}"
                canvas.draw_text(
                    area.adjusted(0, 0, -224, 0), previous_text, 26, "muted", align=RIGHT
                )
        entrant_info, question = turn[current_index]
        self.entry.setAccessibleName(f"Speed of {entrant_info.name}")
        enter_key = format_key("Enter")
        instructions = f"Type {question.answer_type.get_input_hint()}, then {enter_key}."
        if question.default is not None:
            instructions += f" {enter_key} alone repeats the previous speed."
        line_rect = QRectF(canvas.body.left(), 640, canvas.body.width(), 46)
        self._place_message(line_rect, self.error or instructions, LEFT)
        help_text = f"{format_key('Backspace')} clears the speed, or returns to the previous car."
        canvas.draw_text(line_rect.translated(0, 46), help_text, 26, "muted")
        text = "Submit" if current_index == len(turn) - 1 else "Next car"
        self._place_confirm_button(QRectF(line_rect.left(), 784, 340, 80), text)
        return f"{self.entry.accessibleName()}. {instructions}"

    def _place_message(self, area: QRectF, text: str, alignment: Qt.AlignmentFlag) -> None:
        set_style_role(self.message_label, "bad" if self.error else "")
        self.message_label.setText(text)
        self.message_label.setAlignment(alignment)
        self._place_widget(self.message_label, area, 28)

    def _place_confirm_button(self, area: QRectF, text: str) -> None:
        self._place_button(self.confirm_button, area, f"{text} ({format_key('Enter')})", 32)

    def _place_button(self, button: QPushButton, area: QRectF, text: str, font_size: int) -> None:
        button.setText(text)
        self._place_widget(button, area, font_size)

    def _place_widget(
        self, widget: QWidget, area: QRectF, font_size: int, *, bold: bool = False
    ) -> None:
        """area and font_size are in canvas units."""
        transform = self._canvas.display_list.transform
        widget.setFont(theme.get_pixel_font(round(font_size * transform.m11()), bold))
        widget.setGeometry(transform.mapRect(area).toRect())
