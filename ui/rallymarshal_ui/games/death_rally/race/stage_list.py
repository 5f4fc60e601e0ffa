"""The event editor's stage table, with input fields for the selected stage."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import clean_name, clean_text, format_signed
from rallymarshal.games.death_rally.rules.conditions import MILES_TYPE, get_length_dice
from rallymarshal.games.death_rally.rules.event_tables import MAX_STAGES, StagePlan
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from rallymarshal_ui.widgets.table_view import TableView

_COLUMNS = (
    Column("#", 36, align_right=True),
    Column("Name"),
    Column("Length", 110),
    Column("Road", 110),
    Column("Weather", 190),
    Column("Reminder"),
)


class StageList(QFrame):
    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self._rules = rules
        self._drafts: list[tuple[StagePlan, str]] = []
        """Each stage plan, with the unparsed text of its Miles field."""
        self._current_index = 0
        self.table = TableView("Stages", _COLUMNS)
        self.table.setMinimumHeight(theme.scale_pixels(190))
        self.table.current_cell_changed.connect(
            lambda: self._show_stage(self.table.current_key or 0)
        )
        self.name = create_line_edit(placeholder="Stage name")
        self.miles = create_line_edit(placeholder="Rolled")
        self.reminder = create_line_edit(placeholder="Reminder for this stage")
        self.short, self.night = QCheckBox("Short roll"), QCheckBox("Night")
        self.road = ValueComboBox[str | None](
            [("Rolled", None), *((r.name, r.name) for r in rules.roads)]
        )
        self.climate = ValueComboBox([(name.capitalize(), name) for name in rules.climates])
        self.weather = ValueComboBox[str | None]()
        self.road_modifier, self.weather_modifier = ValueComboBox[int](), ValueComboBox[int]()
        fields = QGridLayout()
        field_specs = (
            ("Stage name", self.name, 4),
            ("Miles", self.miles, 2),
            ("Road", self.road, 3),
            ("Road roll", self.road_modifier, 2),
            ("Climate", self.climate, 3),
            ("Weather", self.weather, 3),
            ("Weather roll", self.weather_modifier, 2),
        )
        for index, (title, widget, stretch) in enumerate(field_specs):
            widget.setAccessibleName(title)
            fields.addWidget(create_label(title, "caption"), 0, index)
            fields.addWidget(widget, 1, index)
            fields.setColumnStretch(index, stretch)
        for edit in (self.name, self.miles, self.reminder):
            edit.textEdited.connect(self._save_draft)
        for combo_box in (
            self.road,
            self.road_modifier,
            self.climate,
            self.weather,
            self.weather_modifier,
        ):
            combo_box.activated.connect(self._save_draft)
        for box in (self.short, self.night):
            box.clicked.connect(self._save_draft)
        self.add_button = create_button("Duplicate", self._duplicate_stage, "small")
        self.remove_button = create_button("Remove", self._remove_stage, "small")
        self.up_button = create_button("Move up", partial(self._move_stage, -1), "small")
        self.down_button = create_button("Move down", partial(self._move_stage, 1), "small")
        top = create_hbox(
            create_label("Stages", "strong"),
            STRETCH,
            self.add_button,
            self.remove_button,
            self.up_button,
            self.down_button,
        )
        options_row = create_hbox((self.reminder, 1), self.short, self.night, spacing=14)
        self.setLayout(create_vbox(top, (self.table, 1), fields, options_row, spacing=6))

    def show_stages(self, stages: Sequence[StagePlan]) -> None:
        self._drafts = [(stage, f"{stage.miles:g}" if stage.miles else "") for stage in stages]
        self._show_stage(0)

    def get_stages(self) -> tuple[StagePlan, ...]:
        """Return the edited plans, or select the first invalid one and raise ValidationError."""
        plans = []
        for index, (stage, miles) in enumerate(self._drafts):
            try:
                stage = replace(
                    stage,
                    name=stage.name.strip() and clean_name(stage.name, "stage"),
                    miles=MILES_TYPE.parse_text(miles) if miles.strip() else None,
                    reminder=clean_text(stage.reminder),
                )
            except ValidationError as error:
                self._show_stage(index)
                raise ValidationError(f"Stage {index + 1}: {error}") from error
            plans.append(stage)
        return tuple(plans)

    def _show_stage(self, index: int) -> None:
        self._current_index = index
        stage, miles = self._drafts[index]
        for edit, text in (
            (self.name, stage.name),
            (self.miles, miles),
            (self.reminder, stage.reminder),
        ):
            edit.setText(text)
        self.short.setChecked(stage.short)
        self.night.setChecked(stage.night)
        self.road.set_value(stage.road)
        self.climate.set_value(stage.climate)
        self._populate_weather(stage.weather)
        for combo_box, modifier in (
            (self.road_modifier, stage.road_modifier),
            (self.weather_modifier, stage.weather_modifier),
        ):
            combo_box.set_options(
                [(format_signed(n), n) for n in sorted({*range(-5, 6), modifier})], modifier
            )
        self._refresh_table()

    def _populate_weather(self, selected: str | None) -> None:
        rows = self._rules.climates[self.climate.value].weather
        self.weather.set_options(
            [("Rolled", None), *((row.name, row.name) for row in rows)], selected
        )

    def _save_draft(self) -> None:
        self._populate_weather(self.weather.value)
        stage = StagePlan(
            name=self.name.text(),
            short=self.short.isChecked(),
            road=self.road.value,
            road_modifier=self.road_modifier.value,
            climate=self.climate.value,
            weather=self.weather.value,
            weather_modifier=self.weather_modifier.value,
            night=self.night.isChecked(),
            reminder=self.reminder.text(),
        )
        self._drafts[self._current_index] = stage, self.miles.text()
        self._refresh_table()

    def _refresh_table(self) -> None:
        self.table.set_rows(
            [Row(index, self._build_cells(index)) for index in range(len(self._drafts))]
        )
        self.table.select_key(self._current_index, 1)
        self.add_button.setEnabled(len(self._drafts) < MAX_STAGES)
        self.remove_button.setEnabled(len(self._drafts) > 1)
        self.up_button.setEnabled(self._current_index > 0)
        self.down_button.setEnabled(self._current_index < len(self._drafts) - 1)

    def _build_cells(self, index: int) -> list[Cell]:
        stage, miles = self._drafts[index]
        dice, scale = get_length_dice(self._rules, stage)

        def format_roll(modifier: int) -> str:
            return f"1d6{format_signed(modifier) if modifier else ''}"

        weather = (
            f"{stage.climate.capitalize()}, {stage.weather or format_roll(stage.weather_modifier)}"
        )
        return [
            Cell(str(index + 1), "muted"),
            Cell(stage.name, bold=True),
            Cell(f"{miles.strip() or (f'{dice} × {scale}' if scale > 1 else dice)} miles"),
            Cell(stage.road or format_roll(stage.road_modifier)),
            Cell(weather, note="night" * stage.night),
            Cell(stage.reminder, "muted"),
        ]

    def _duplicate_stage(self) -> None:
        self._drafts.insert(self._current_index, self._drafts[self._current_index])
        self._show_stage(self._current_index + 1)

    def _remove_stage(self) -> None:
        del self._drafts[self._current_index]
        self._show_stage(min(self._current_index, len(self._drafts) - 1))

    def _move_stage(self, offset: int) -> None:
        self._drafts.insert(self._current_index + offset, self._drafts.pop(self._current_index))
        self._show_stage(self._current_index + offset)
