"""The Rolls panel: dice input for hazards and encounters, and the resulting damage."""

from collections.abc import Iterator
from functools import partial

from rallymarshal.core.rule_context import Question
from rallymarshal.core.text import format_signed
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.result import StageResult, Step
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.race.sheet_rows import create_hit_cell
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.pages.race import dice_box
from rallymarshal_ui.pages.race.widgets import DicePad, KeyBindingButtons
from rallymarshal_ui.widgets.factories import create_button, create_hbox, create_label, create_vbox
from rallymarshal_ui.widgets.table_view import TableView


class RollerPanel(RacePanel):
    refreshes_on_input = True

    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.prompt = create_label(role="strong")
        self.breakdown = create_label(role="muted")
        self.dice_pad = DicePad(input_controller)
        self.roll_button = create_button("Roll", input_controller.roll_question, "small")
        self.roll_remaining_button = create_button(
            "Roll remaining", partial(input_controller.roll_question, roll_remaining=True), "small"
        )
        self.reroll_button = create_button("Reroll", input_controller.reroll_question, "small")
        columns = [Column("Car", 140), Column("Total"), Column("Effect", 364)]
        self.hazard_table = TableView(
            "Hazards", columns, placeholder_text="Cars that meet a hazard are listed here."
        )
        self.hazard_table.horizontalHeader().hide()
        self.hazard_table.current_cell_changed.connect(self._on_row_selected)
        self.tables_button = create_button(
            "Dice and tables", partial(dice_box.show_dice_box, session), "small"
        )
        self.choices = KeyBindingButtons()
        top = create_hbox(
            self.prompt,
            (self.breakdown, 1),
            self.roll_button,
            self.roll_remaining_button,
            self.reroll_button,
            self.tables_button,
        )
        self.setLayout(
            create_vbox(
                top, self.dice_pad, self.choices, (self.hazard_table, 1), spacing=6, margin=8
            )
        )

    def refresh_view(self) -> None:
        stage_state, question = self.session.stage_state, self.input_controller.question
        is_secret = question is not None and self.input_controller.is_question_hidden(question)
        rollable = question is not None and (question.answer_type.rollable or is_secret)
        unrolled = rollable and question is not None and question.value is None
        self.roll_button.setEnabled(unrolled)
        self.roll_remaining_button.setEnabled(unrolled)
        self.reroll_button.setEnabled(rollable and not unrolled)
        self.prompt.setText(self.input_controller.get_prompt() or "Nothing to roll")
        self.dice_pad.update_faces()
        self.dice_pad.setVisible(question is not None and not is_secret and self.dice_pad.has_faces)
        options = question.answer_type.get_options() if question and not is_secret else ()
        answer = self.input_controller.submit_answer
        bindings = [
            KeyBinding(o.key.upper(), o.label, partial(answer, o.value)) for o in options if o.key
        ]
        self.choices.set_key_bindings(bindings)
        self.choices.setVisible(bool(bindings))
        if stage_state is None:
            return
        result: StageResult = self.session.result
        car = (
            question.entrant
            if question and question.step == Step.HAZARDS and not is_secret
            else None
        )
        terms = result.modifiers[car].terms if rollable and car in result.modifiers else None
        term_texts = (f"{format_signed(term.amount)} {term.label}" for term in terms or ())
        self.breakdown.setText("" if terms is None else "  ".join(["2d6", *term_texts]))
        detail = self._describe_question(question, result)
        self.breakdown.setText(detail or self.breakdown.text())
        self.hazard_table.set_rows(list(self._iter_hazard_rows(result)))
        if car and result.list_hits(car) and question and question.is_open:
            self.hazard_table.scrollTo(
                self.hazard_table.cell_model.index(self._find_last_damage_row(car), 0)
            )

    def _describe_question(self, question: Question | None, result: StageResult) -> str:
        hazard = result.hazards.get(question.entrant or 0) if question else None
        if question is None or hazard is None or hazard.damage is None:
            return ""
        if question.key.startswith(answer_keys.get_damage_key(question.entrant or 0, "")):
            return question.answer_type.get_input_hint()
        if question.key == answer_keys.get_drivable_key(question.entrant or 0, hazard.row.name):
            stop_reason = hazard.damage.stop_reason
            return (
                f"Suggested: no, {stop_reason}"
                if stop_reason
                else "Suggested: yes, it has enough wheels"
            )
        return ""

    def _iter_hazard_rows(self, result: StageResult) -> Iterator[Row]:
        entrant_infos = self.session.entrant_infos
        for car, hazard in result.hazards.items():
            hits = hazard.damage.hits if hazard.damage else ()
            if hazard.row.effect or hits:
                breakdown = Cell(
                    hazard.breakdown.format_breakdown(), "muted", explanation=hazard.breakdown
                )
                result_cell = Cell(
                    f"{hazard.total}  {hazard.row.name}", "warn", note=hazard.row.effect
                )
                yield Row(car, [create_entrant_cell(entrant_infos[car]), breakdown, result_cell])
            for hit in hits:
                part = Cell(
                    hit.part.capitalize(),
                    note=hit.explanation.text.lower(),
                    explanation=hit.explanation,
                )
                amount = create_hit_cell(hit)
                is_current = hit.key == self.input_controller.key
                yield Row(
                    hit.key,
                    [
                        Cell(),
                        part,
                        self.input_controller.highlight_cell(amount) if is_current else amount,
                    ],
                )

            for note in hazard.damage.notes if hazard.damage else ():
                yield Row((car, note), [Cell(), Cell("Also", "muted"), Cell(note, "warn")])

    def _find_last_damage_row(self, car: int) -> int:
        rows, prefix = self.hazard_table.cell_model.rows, answer_keys.get_damage_key(car, "")
        return max(
            (index for index, r in enumerate(rows) if str(r.key).startswith(prefix)), default=0
        )

    def _on_row_selected(self) -> None:
        """Select a damage row's question, so that its amount can be overwritten."""
        key = self.hazard_table.current_key
        self.input_controller.select_question(key if isinstance(key, str) else None)
