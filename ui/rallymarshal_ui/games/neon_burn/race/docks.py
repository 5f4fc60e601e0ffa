"""The Track, Kit and Odds panels of Neon Burn."""

from collections.abc import Iterator
from fractions import Fraction

from rallymarshal.campaign.ledger import postings
from rallymarshal.core.text import format_count, format_rounded_percent
from rallymarshal.games.neon_burn.analysis import pool_odds
from rallymarshal.games.neon_burn.commands import races
from rallymarshal.games.neon_burn.rules.result import Grade, Racer
from rallymarshal.games.neon_burn.rules.setup import RESOURCES, Kit, RaceType, get_resource_account
from rallymarshal.games.neon_burn.rules.tables import MAX_DIFFICULTY, Direction
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.neon_burn.race.formatting import format_modifiers
from rallymarshal_ui.games.neon_burn.race.tricks import TrickController, get_visible_result
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.widgets.factories import ValueComboBox, create_hbox, create_vbox
from rallymarshal_ui.widgets.table_view import TableView

_EXACT_COUNT_COLUMNS = 4
_MIN_POOL_ROWS = 8


class TrackPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        columns = [Column("No.", 38, True), Column("Segment")]
        self.table = TableView(
            "Track", [*columns, Column("Diff.", 46, True), Column("Width", 54, True)]
        )
        self.setLayout(create_vbox(self.table))

    def refresh_view(self) -> None:
        event, stage_state = self.session.current_event, self.session.stage_state
        is_privacy_mode = self.session.is_privacy_mode
        assert event is not None
        terms = races.load_race_terms(event)
        current_number = stage_state.stage.number if stage_state else 0
        result, rows = self.session.result, []
        for number, segment in enumerate(terms.track.segments * terms.track.laps, 1):
            tone = (
                "accent"
                if number == current_number
                else "muted"
                if number < current_number
                else "text"
            )
            # The modifiers come first, so that a narrow panel elides only the rule's text.
            rule_parts = format_modifiers(segment.special), segment.special.text
            rule = "" if is_privacy_mode else " · ".join(filter(None, rule_parts))
            explanation = "The track's value, before special rules, traffic and the race type."
            cells = [
                Cell(segment.name or "Segment", tone, number == current_number, rule),
                Cell(str(segment.difficulty), tone, explanation=explanation),
                Cell(
                    "∞" if terms.kind is RaceType.DRAG else str(segment.width),
                    tone,
                    explanation=explanation,
                ),
            ]
            if number == current_number and result.difficulty:
                width = result.width
                cells[1] = Cell(str(result.difficulty.total), tone, explanation=result.difficulty)
                cells[2] = Cell(str(width.total) if width else "∞", tone, explanation=width)
            if is_privacy_mode and number > current_number:
                cells = [Cell("Hidden", "faint"), Cell(), Cell()]
            rows.append(Row(number, [Cell(str(number), tone), *cells]))
        has_advanced = self.table.current_key != current_number
        self.table.set_rows(rows)
        if has_advanced:
            self.table.select_key(current_number, 1)


class KitPanel(RacePanel):
    """Lists each racer's stats, tricks and weapons. Activating a trick's row plays it."""

    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.table = TableView(
            "Kit",
            [Column("Racer", 140), Column("Item"), Column("Left", 44, True)],
            placeholder_text="No stats, tricks or weapons were entered. Press R to add a stat.",
        )
        self.table.row_activated.connect(self._play_trick)
        self.setLayout(create_vbox(self.table))

    def refresh_view(self) -> None:
        stage_state, rows = self.session.stage_state, []
        if stage_state:
            entrant_infos, racers = self.session.entrant_infos, get_visible_result(self.session)
            rows = [
                Row((racer, key), [create_entrant_cell(entrant_infos[racer]), item_cell, remaining])
                for racer, kit in races.load_race_terms(stage_state.event).kits.items()
                for key, item_cell, remaining in self._list_kit_items(
                    racer, kit, racers.racers[racer]
                )
            ]
        self.table.set_rows(rows)

    def _list_kit_items(
        self, racer: int, kit: Kit, state: Racer
    ) -> Iterator[tuple[object, Cell, Cell]]:
        for name, remaining in state.resources.items():
            if name not in RESOURCES:
                explanation = postings.explain_balance(
                    self.session.db,
                    get_resource_account(racer, name),
                    name,
                    published=self.session.is_privacy_mode,
                )
                yield name, Cell(name, note="stat"), Cell(str(remaining), explanation=explanation)
        for trick in kit.tricks:
            remaining = state.tricks[trick.name]
            uses_text = (
                f"{remaining} of {format_count(trick.uses, 'use')} left. "
                "Press T or double-click to play it."
            )
            tone = "text" if remaining else "faint"
            yield (
                trick,
                Cell(trick.name, tone, note=trick.kind),
                Cell(str(remaining), tone, explanation=uses_text),
            )
        for weapon in kit.weapons:
            direction = "either way" if weapon.direction is Direction.BOTH else weapon.direction
            range_text = f"up to {weapon.reach} {direction}" if weapon.reach else "same Position"
            note = f"−{weapon.amount} {weapon.resource}, {range_text}"
            yield weapon, Cell(weapon.name, note=note), Cell()

    def _play_trick(self, key: object) -> None:
        tricks = TrickController(self.input_controller)
        if matches := [playable for playable in tricks.list_playable_tricks() if playable == key]:
            tricks.begin_trick(*matches[0])
        else:
            self.session.show_message("The selected item isn't a trick that can be played now.")


class OddsPanel(RacePanel):
    """Shows the exact probability of each number of Failures or Bonuses, by pool size."""

    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.grade = ValueComboBox([("Failures", Grade.FAILURE), ("Bonuses", Grade.BONUS)])
        self.grade.setAccessibleName("Die grade")
        difficulty_options = [
            (f"At Difficulty {difficulty}", difficulty) for difficulty in range(MAX_DIFFICULTY + 1)
        ]
        self.difficulty = ValueComboBox[int | None](
            [("Current Segment", None), *difficulty_options]
        )
        self.difficulty.setAccessibleName("Difficulty")
        counts = [*map(str, range(_EXACT_COUNT_COLUMNS)), f"{_EXACT_COUNT_COLUMNS}+", "Mean"]
        self.table = TableView(
            "Odds",
            [Column("Dice", 44, True), *(Column(title, align_right=True) for title in counts)],
            placeholder_text="The Difficulty isn't known yet. Select one above.",
        )
        for combo_box in (self.grade, self.difficulty):
            combo_box.activated.connect(self._on_filter_changed)
        self.setLayout(
            create_vbox(
                create_hbox((self.grade, 2), (self.difficulty, 3), margin=4), self.table, spacing=0
            )
        )

    def refresh_view(self) -> None:
        result = get_visible_result(self.session) if self.session.stage_state else None
        difficulty = self.difficulty.value
        if difficulty is None and result and result.difficulty:
            difficulty = result.difficulty.total
        active_sizes = {s.pool.total for s in result.racers.values() if s.pool} if result else set()
        sizes = range(1, max({_MIN_POOL_ROWS, *active_sizes}) + 1)
        rows = (
            []
            if difficulty is None
            else [self._build_row(n, difficulty, n in active_sizes) for n in sizes]
        )
        self.table.set_rows(rows)

    def _on_filter_changed(self) -> None:
        self.invalidate_view()
        self.session.page_requested.emit("race")  # Returns the focus to the race screen.

    def _build_row(self, dice_count: int, difficulty: int, is_active: bool) -> Row:
        grade, tone = self.grade.value, "text" if is_active else "muted"
        probabilities = (
            pool_odds.compute_grade_probabilities(dice_count, difficulty, grade)
            + (Fraction(),) * _EXACT_COUNT_COLUMNS
        )
        column_values = [
            *probabilities[:_EXACT_COUNT_COLUMNS],
            sum(probabilities[_EXACT_COUNT_COLUMNS:], Fraction()),
        ]
        description = f"on {dice_count}d6 at Difficulty {difficulty}"
        mean = pool_odds.compute_mean_grade_count(dice_count, difficulty, grade)
        cells = [
            Cell(format_rounded_percent(p), tone, explanation=f"Exactly {p}, {description}")
            for p in column_values
        ]
        average = Cell(f"{float(mean):.2f}", tone, explanation=f"Exactly {mean}, {description}")
        return Row(dice_count, [Cell(str(dice_count), tone, is_active), *cells, average])
