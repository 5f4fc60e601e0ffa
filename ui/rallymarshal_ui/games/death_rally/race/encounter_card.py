"""The Encounter panel: an encounter's setup, equipment, endings and effects."""

from collections.abc import Iterator, Mapping
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QStackedWidget, QTabBar

from rallymarshal.campaign.stages.state import StageState, load_stage_input
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.ledger import OwnerType
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_signed, join_names
from rallymarshal.games.death_rally.commands.enemies import get_enemies
from rallymarshal.games.death_rally.commands.public_schedule import get_visibility
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.briefing import format_fight_conditions
from rallymarshal.games.death_rally.rules.result import Encounter, StageResult
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.race.diagram import RoadStrip
from rallymarshal_ui.games.death_rally.race.encounter_keys import EncounterKeys
from rallymarshal_ui.games.death_rally.race.enemy_rows import (
    build_enemy_rows,
    describe_individual_gear,
)
from rallymarshal_ui.games.death_rally.race.sheet_rows import create_hit_cell
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.race.widgets import set_tab_titles
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    create_button,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
    escape_mnemonics,
    wrap_layout,
)
from rallymarshal_ui.widgets.table_view import TableView


def describe_encounter(
    result: StageResult, car: int, entrant_infos: Mapping[int, EntrantInfo]
) -> str:
    """Return sentences that say which car the encounter affects, and when it is resolved."""
    encounter, name = result.encounters[car], entrant_infos[car].name
    if encounter.row.blast:
        if encounter.blast is not None:
            return f"Under {name}. It has gone off."
        return f"Under {name}. It goes off {result.describe_blast_time(car)}."
    for card in result.fights:
        if car in card.encounters:
            others = [entrant_infos[other].name for other in card.fight.cars if other != car]
            fight_text = (
                f"joins its fight with {join_names(others)}" if others else "is a fight of its own"
            )
            return f"Against {name}. It {fight_text}."
    return f"For {name}."


class EncounterPanel(RacePanel):
    refreshes_on_input = True

    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self._keys = EncounterKeys.get_instance(input_controller)
        self.tabs = QTabBar()
        self.tabs.setExpanding(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.tabBarClicked.connect(self._on_tab_clicked)
        self.secrecy_label = create_label(role="muted")
        self.reveal_button = create_button("V  Reveal", self._reveal_encounter, "small")
        self.set_button = create_button(
            "E  Set encounter…", self._keys.open_encounter_dialog, "small"
        )
        self.enemies_button = create_button(
            "J  Change enemies", self._keys.show_enemy_menu, "small"
        )
        self.target_label = create_label(wrap=True)
        self.start_label = create_label(role="strong", wrap=True)
        self.text = create_label(role="muted", wrap=True)
        self.gear_label = create_label(wrap=True)
        self.terms_label = create_label(role="strong")
        self.road = RoadStrip()
        self.ending_buttons: list[QPushButton] = []
        self._endings_layout = create_hbox(STRETCH)
        self.entries = TableView(
            "Kit and effects", (Column("Item"), Column("Amount", 125, align_right=True))
        )
        self.entries.horizontalHeader().hide()
        self.entries.current_cell_changed.connect(
            lambda: input_controller.select_question(self.entries.current_key)
        )
        text_area = create_scroll_area(
            wrap_layout(
                create_vbox(
                    self.target_label,
                    self.start_label,
                    self.text,
                    self.gear_label,
                    STRETCH,
                    spacing=5,
                )
            )
        )
        left = create_vbox(
            (text_area, 1),
            create_hbox(self.terms_label, (self.road, 1), spacing=12),
            self._endings_layout,
            spacing=4,
        )
        self.card = wrap_layout(create_hbox((left, 5), (self.entries, 4), spacing=14))
        self.empty_label = create_label(role="muted", wrap=True)
        self.empty_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty_label)
        self._stack.addWidget(self.card)
        top = create_hbox(
            (self.tabs, 1),
            self.secrecy_label,
            self.reveal_button,
            self.enemies_button,
            self.set_button,
        )
        self.setLayout(create_vbox(top, (self._stack, 1), spacing=6, margin=8))

    def refresh_view(self) -> None:
        stage_state = self.session.stage_state
        if stage_state is None:
            return
        result, car = self._keys.result, self._keys.car
        entrant_infos = self.session.entrant_infos
        titles = [f"{entrant_infos[c].number} · {e.row.name}" for c, e in result.encounters.items()]
        set_tab_titles(self.tabs, [escape_mnemonics(title, 28) for title in titles])
        self.set_button.setEnabled(bool(result.totals) and not stage_state.closed)
        self.enemies_button.setVisible(car is not None and self._keys.can_change_enemies(car))
        self._stack.setCurrentWidget(self.empty_label if car is None else self.card)
        if car is None:
            prefix = "A revealed" if self.session.is_privacy_mode else "An"
            self.empty_label.setText(
                f"{prefix} encounter appears here.\n"
                "Once the hazards are rolled, press E to set one."
            )
            self.secrecy_label.clear()
            self.reveal_button.hide()
            return
        encounter = result.encounters[car]
        self.tabs.setCurrentIndex(list(result.encounters).index(car))
        secret_text = "Never shown to the players" if encounter.row.secret else "Secret"
        self.secrecy_label.setText("Revealed" if encounter.revealed else secret_text)
        self.reveal_button.setVisible(not (encounter.revealed or encounter.row.secret))
        self.target_label.setText(describe_encounter(result, car, entrant_infos))
        self.start_label.setText(f"Starts {encounter.start}." if encounter.start else "")
        self.start_label.setVisible(bool(encounter.start))
        self.text.setText(encounter.row.text)
        fight = next((card for card in result.fights if car in card.encounters), None)
        self.terms_label.setText(
            format_fight_conditions(
                result.conditions, get_visibility(self.session.db, result.conditions)
            )
            if fight and result.conditions
            else ""
        )
        self.road.show_road(fight.road if fight else ())
        self.road.setVisible(fight is not None)
        self._show_endings(encounter, enabled=not stage_state.closed)
        rows = [
            self._outline_if_current(entry)
            for entry in self._iter_entry_rows(stage_state, result, car)
        ]
        self.entries.placeholder_text = (
            "Nothing to roll or award beyond the fight's own results." * bool(fight)
        )
        if encounter.row.endings and encounter.ending is None:
            self.entries.placeholder_text = "Select an ending to see its effects."
        enemies = None
        if not self.session.is_privacy_mode:
            enemies = get_enemies(self.session.db, stage_state.stage.id, car)
        rows += build_enemy_rows(enemies) if enemies else []
        self.gear_label.setText(describe_individual_gear(enemies) if enemies else "")
        self.gear_label.setVisible(bool(self.gear_label.text()))
        self.entries.set_rows(rows)
        self.entries.select_key(self.input_controller.key, 1)

    def _show_endings(self, encounter: Encounter, *, enabled: bool) -> None:
        while len(self.ending_buttons) < len(encounter.row.endings):
            self.ending_buttons.append(
                create_button("", partial(self._select_ending, len(self.ending_buttons)))
            )
            self._endings_layout.insertWidget(len(self.ending_buttons) - 1, self.ending_buttons[-1])
        for ending_button in self.ending_buttons[len(encounter.row.endings) :]:
            ending_button.hide()
        for ending_button, ending in zip(self.ending_buttons, encounter.row.endings, strict=False):
            text = f"{ending.key.upper()}  {ending.name}{' ✓' * (ending == encounter.ending)}"
            ending_button.setText(escape_mnemonics(text.strip(), 30))
            ending_button.setEnabled(enabled)
            ending_button.show()

    def _iter_entry_rows(
        self, stage_state: StageState, result: StageResult, car: int
    ) -> Iterator[Row]:
        encounter, stage_input = result.encounters[car], self._load_stage_input(stage_state)
        names = {member: person.name for member, person in stage_input.setup.people.items()}
        for item in () if self.session.is_privacy_mode else encounter.row.kit:
            key = answer_keys.get_kit_key(car, item.name, item.dice)
            yield Row(
                key, [Cell(item.name), _create_roll_cell(encounter.kit.get(item.name), item.dice)]
            )
        if encounter.row.blast:
            dice = _create_roll_cell(encounter.blast, encounter.row.blast)
            yield Row(answer_keys.get_blast_key(car), [Cell("Damage to the underbody"), dice])
            for hit in encounter.damage.hits if encounter.damage else ():
                yield Row(hit.key, [Cell(hit.part.capitalize()), create_hit_cell(hit)])
        for effect in (effect for effect in encounter.effects if effect.tally):
            for seat, tally_count in encounter.tallies[effect.tally].items():
                amount_text = (
                    str(tally_count) if effect.max_count > 1 else "Yes" if tally_count else "No"
                )
                cells = [Cell(effect.tally, note=names[seat]), Cell(amount_text, bold=True)]
                yield Row(answer_keys.get_tally_key(car, effect.tally, seat), cells)
        for award in (*result.awards, *result.payments):
            if award.encounter == car:
                account, tone = award.account, "good" if award.amount > 0 else "bad"
                is_team = account.owner_type is OwnerType.TEAM
                owner_name = (
                    stage_input.entrants[car].team if is_team else names[CharacterId(account.id)]
                )
                timing = "at once" if award.is_immediate else "when the stage closes"
                label_cell = Cell(
                    owner_name,
                    note=f"cash, {timing}" if is_team else account.detail or account.kind,
                )
                amount_text = (
                    account.unit.format_amount(award.amount)
                    if is_team
                    else format_signed(award.amount)
                )
                amount = Cell(
                    amount_text,
                    tone if award.amount else "muted",
                    True,
                    explanation=award.explanation,
                )
                yield Row(award.key, [label_cell, amount])
        if encounter.ending and encounter.ending.stops:
            yield Row("stops", [Cell(stage_input.entrants[car].name), Cell("Non-finisher", "bad")])
        for seat in result.crews[car] if encounter.ending and encounter.ending.captures else ():
            yield Row(f"captive {seat}", [Cell(names[seat]), Cell("Held for ransom", "bad")])

    def _load_stage_input(self, stage_state: StageState) -> RallyStageInput:
        return load_stage_input(self.session.db, stage_state.stage)

    def _outline_if_current(self, entry: Row) -> Row:
        if entry.key != self.input_controller.key:
            return entry
        label_cell, amount = entry.cells
        return replace(entry, cells=[label_cell, self.input_controller.highlight_cell(amount)])

    def _on_tab_clicked(self, index: int) -> None:
        if index >= 0:
            self._keys.select_car(list(self._keys.result.encounters)[index])

    def _reveal_encounter(self) -> None:
        if (car := self._keys.car) is not None:
            self._keys.reveal_encounter(car)

    def _select_ending(self, index: int) -> None:
        if (car := self._keys.car) is not None:
            self._keys.select_ending(car, self._keys.result.encounters[car].row.endings[index].name)


def _create_roll_cell(total: int | None, dice: str) -> Cell:
    if total is None:
        return Cell(dice, "faint")
    return Cell(str(total), bold=True, explanation=f"Rolled on {dice}")
