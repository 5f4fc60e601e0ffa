"""The bottom of the tracker: the actions, a menu, a form, the awaited roll or the summary."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from rallymarshal.car_wars.combat.lineup import find_escaping
from rallymarshal.car_wars.combat.reminders import list_reminders
from rallymarshal.core.rule_context import Question
from rallymarshal.core.text import format_count, join_names
from rallymarshal_ui.games.death_rally.combat import summary_rows
from rallymarshal_ui.games.death_rally.combat.choice_panel import ChoicePanel, Tile
from rallymarshal_ui.games.death_rally.combat.form_host import FormHost
from rallymarshal_ui.games.death_rally.combat.tracker import Tracker
from rallymarshal_ui.games.death_rally.combat.tracker_keys import build_idle_tiles
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.pages.race.widgets import DicePad
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import STRETCH, create_label, create_vbox, wrap_layout
from rallymarshal_ui.widgets.table_view import TableView

_HEIGHT = 206
_SUMMARY_MARGIN = 26
_MAX_NAMED_MOVERS = 4


class ActionPanel(QStackedWidget):
    def __init__(self, tracker: Tracker, focus_target: QWidget) -> None:
        super().__init__()
        self._tracker, self._controller = tracker, tracker.input_controller
        self.headline = create_label(role="prompt")
        """What is awaited. While an action is, it is the proposal line."""
        self.reminders = create_label(role="muted")
        self.choices = ChoicePanel(self._trigger_key)
        self.dice_pad = DicePad(self._controller)
        self.summary = TableView("Summary of the fight", summary_rows.COLUMNS)
        self.summary.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tracker.form_host = FormHost(self._controller, focus_target)
        tracker.form_host.form_toggled.connect(self.setCurrentIndex)
        self._body = QStackedWidget()
        self._dice_page = wrap_layout(create_vbox(self.dice_pad, STRETCH))
        for page in (self.choices, self._dice_page, self.summary):
            self._body.addWidget(page)
        for label in (self.headline, self.reminders):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.addWidget(
            wrap_layout(
                create_vbox(self.headline, self.reminders, (self._body, 1), spacing=4, margin=6)
            )
        )
        self.addWidget(wrap_layout(create_vbox(tracker.form_host, margin=6)))

    def refresh_content(self, colours: Mapping[int, str]) -> None:
        tracker, question = self._tracker, self._controller.question
        height = min(theme.scale_pixels(_HEIGHT), max(self.window().height() // 3, _HEIGHT))
        if (tiles := tracker.menu_tiles) is not None:
            self._show_page(self.choices, self._controller.get_prompt(), self._format_reminders())
            self.choices.set_tiles(tiles)
        elif question:
            self._show_question(question)
        elif tracker.live.is_over:
            self._show_summary(colours)
            height = max(height, min(self._measure_summary(), self.window().height() // 2))
        else:
            self._show_page(self.choices, self._format_proposal(), self._format_reminders())
            self.choices.set_tiles(build_idle_tiles(tracker))
        self.setFixedHeight(height)

    def _measure_summary(self) -> int:
        """Return the height at which the panel shows every row of the summary."""
        widgets = self.headline, self.reminders, self.summary.horizontalHeader()
        fixed_height = sum(widget.sizeHint().height() for widget in widgets) + _SUMMARY_MARGIN
        return fixed_height + self.summary.verticalHeader().length()

    def _show_page(self, page: QWidget, headline: str, note: str) -> None:
        self._body.setCurrentWidget(page)
        for label, text in ((self.headline, headline), (self.reminders, note)):
            if label.text() != text:
                label.setText(text)
                label.setToolTip(format_tooltip(text))

    def _show_question(self, question: Question) -> None:
        controller, events = self._controller, self._tracker.view.events
        self.dice_pad.update_faces()
        page = self._dice_page if self.dice_pad.has_faces else self.choices
        self._show_page(page, controller.get_prompt(), events[-1].text if events else "")
        if controller.is_question_hidden(question) or question.answer_type.rollable:
            hint = (
                ""
                if controller.is_question_hidden(question)
                else question.answer_type.get_input_hint()
            )
            tiles = [
                Tile("Space", "Roll", controller.roll_question, f"Or type {hint}" * bool(hint))
            ]
        else:
            tiles = [
                Tile(
                    option.key.upper(),
                    option.label,
                    partial(controller.submit_answer, option.value),
                    "Proposed" * (option.value == question.default),
                )
                for option in question.answer_type.get_options()
            ]
        if page is self.choices:
            self.choices.set_tiles(tiles)

    def _show_summary(self, colours: Mapping[int, str]) -> None:
        fight, view = self._tracker.fight, self._tracker.view
        live, note = self._tracker.live, "A duel changes no garage and no ledger."
        if live.terms.link:
            names = join_names(car.name for car in live.cars.values())
            note = f"Now on the stage: the result, damage, ammunition and casualties of {names}."
        headline = f"The fight ended after {format_count(view.turn, 'turn')}: {view.outcome}"
        self._show_page(self.summary, headline, note)
        self.summary.placeholder_text = "The damage is hidden in privacy mode."
        self.summary.set_rows(summary_rows.build_summary_rows(fight, colours) if fight else [])
        self.summary.select_key(self._tracker.selected_id)

    def _format_proposal(self) -> str:
        tracker = self._tracker
        if tracker.fight and (leader := find_escaping(tracker.fight)):
            return f"{leader.name} is getting away. Does the pursuit yield (Y), or restart (R)?"
        movers = [c for c in tracker.proposed_view.combatants if c.distance]
        if len(movers) > _MAX_NAMED_MOVERS:
            return f"Move order: {', '.join(str(combatant.id) for combatant in movers)}"
        moves = [f'{combatant.name} {combatant.distance:g}"' for combatant in movers]
        return f"Moves: {', '.join(moves)}" if moves else "Nobody moves in this phase"

    def _format_reminders(self) -> str:
        fight, combatant = self._tracker.fight, self._tracker.combatant
        if fight is None or combatant is None:
            return "Privacy mode: only phases and dice can be entered."
        return " · ".join(
            (f"{combatant.id} {combatant.name}", *list_reminders(fight, combatant.id))
        )

    def _trigger_key(self, key: str) -> None:
        self._tracker.session.show_message("")
        for binding in self._controller.get_key_bindings():
            if binding.key == key:
                binding.callback()
                return
