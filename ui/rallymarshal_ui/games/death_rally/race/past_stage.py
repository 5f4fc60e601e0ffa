"""Timeline support: a closed stage's table, and the editor for a fight outcome."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from rallymarshal.campaign.stages.state import StageState, StoredStageInput
from rallymarshal.core.rule_context import Question
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.result import Escape, Kill, Outcome
from rallymarshal.storage.encoding import unpack_value
from rallymarshal_ui.framework.answer_editor import AnswerEditor
from rallymarshal_ui.framework.input_controller import NullInputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.race.sheet_rows import COLUMNS, StageRowBuilder
from rallymarshal_ui.models.cells import Column, Row
from rallymarshal_ui.widgets.factories import ValueComboBox, create_checkbox, create_hbox


def build_past_stage_table(
    session: CampaignSession, stage_state: StageState
) -> tuple[Sequence[Column], list[Row]]:
    builder = StageRowBuilder(stage_state, NullInputController(session, None))
    builder.result = stage_state.result
    return COLUMNS, builder.build_rows()


def find_outcome_editor(
    stage_state: StageState, question: Question
) -> Callable[[], AnswerEditor] | None:
    """Return an editor factory if question is a fight outcome, else None."""
    for card in stage_state.result.fights:
        if question.key == answer_keys.get_result_key(card.fight.id, question.entrant):
            others = [car for car in card.fight.cars if car != question.entrant]
            return lambda: OutcomeEditor(stage_state, question.value or question.default, others)
    return None


class OutcomeEditor(AnswerEditor):
    def __init__(self, stage_state: StageState, outcome: Outcome, others: Sequence[int]) -> None:
        super().__init__()
        self._outcome = outcome
        names = {
            info.id: info.name
            for info in unpack_value(stage_state.stage.stage_input, StoredStageInput).entrants
        }
        self.wrecked = create_checkbox("Wrecked", outcome.wrecked)
        self.wrecked.toggled.connect(self.edited)
        self.abandoned = create_checkbox("Abandoned", outcome.abandoned)
        self.abandoned.toggled.connect(self.edited)
        escapes = ("Didn't get away", "Got away armed", "Got away unarmed")
        self.escape = ValueComboBox(zip(escapes, Escape, strict=True), outcome.got_away)
        yields = [(f"Yields to {names[car]}", car) for car in others]
        self.yields = ValueComboBox[int | None](
            [("Doesn't yield", None), *yields], outcome.yields_to
        )
        kills = [("Kills as recorded", outcome.kills), ("No kill", ())]
        kills += [
            (f"Also killed {names[car] if car else 'an enemy'}", (*outcome.kills, Kill(car)))
            for car in (*others, None)
            if car is None or all(kill.victim != car for kill in outcome.kills)
        ]
        self.kills = ValueComboBox(kills)
        for combo_box in (self.escape, self.yields, self.kills):
            combo_box.currentIndexChanged.connect(self.edited)
        combo_boxes = (self.escape, 1), (self.yields, 1), (self.kills, 1)
        self.setLayout(create_hbox(self.wrecked, self.abandoned, *combo_boxes))
        self.setFocusProxy(self.wrecked)

    def get_value(self) -> Outcome | None:
        """Return the edited outcome, or None if it is unchanged."""
        outcome = replace(
            self._outcome,
            wrecked=self.wrecked.isChecked(),
            abandoned=self.abandoned.isChecked(),
            got_away=self.escape.value,
            yields_to=self.yields.value,
            kills=self.kills.value,
        )
        return None if outcome == self._outcome else outcome
