"""Form fields for a tire or a part, shared by the vehicle, purchase and salvage dialogs."""

from msgspec.structs import replace
from PySide6.QtWidgets import QCompleter, QLineEdit

from rallymarshal.car_wars.vehicles import Part, Tire
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.money import format_money, parse_money
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules.repairs import ARMOR, TIRE, create_tire
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal_ui.pages.teams.forms import CommandDialog, format_optional_number
from rallymarshal_ui.widgets.dialog import parse_optional
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_checkbox,
    create_hbox,
    create_label,
    create_line_edit,
    wrap_layout,
)


class TireSelector:
    """Fields for a tire type and its options, with the resulting price and DP."""

    def __init__(self, dialog: CommandDialog, rules: Rules, empty_label: str = "") -> None:
        self._rules = rules
        type_options = [(empty_label, "")] * bool(empty_label) + [
            (tire_type, tire_type) for tire_type in rules.tires.types
        ]
        self.tire_type, self.summary_label = ValueComboBox(type_options), create_label(role="muted")
        self.tire_type.setAccessibleName("Tire type")
        self.options = {name: create_checkbox(name.capitalize()) for name in rules.tires.options}
        dialog.add_field(
            "Tire", wrap_layout(create_hbox((self.tire_type, 1), (self.summary_label, 1)))
        )
        dialog.add_field("", wrap_layout(create_hbox(*self.options.values(), STRETCH, spacing=12)))
        self.change_signals = [
            self.tire_type.currentIndexChanged,
            *(b.toggled for b in self.options.values()),
        ]
        for signal in self.change_signals:
            signal.connect(lambda: self._update_summary())
        self._update_summary()

    @property
    def tire(self) -> Tire | None:
        checked_options = [name for name, box in self.options.items() if box.isChecked()]
        return (
            create_tire(self._rules, self.tire_type.value, checked_options)
            if self.tire_type.value
            else None
        )

    def _update_summary(self) -> None:
        for box in self.options.values():
            box.setEnabled(bool(self.tire_type.value))
        try:
            tire = self.tire
            self.summary_label.setText(
                f"{format_money(tire.price or 0)}, {tire.dp} DP" if tire else ""
            )
        except ValidationError as error:
            self.summary_label.setText(str(error))


class PartFields:
    def __init__(self, dialog: CommandDialog, part: Part, *, is_spare: bool = False) -> None:
        """Add the fields to dialog. The tire category is offered only if is_spare is true."""
        self._rules, self._part = get_rally_rules(dialog.db), part
        excluded = (ARMOR,) if is_spare else (ARMOR, TIRE)
        categories = [category for category in self._rules.jobs if category not in excluded]
        self.name = dialog.add_field("Part", create_line_edit(part.name))
        self.name.setCompleter(QCompleter(list(self._rules.price_list), self.name))
        self.name.textChanged.connect(lambda: self._apply_price_list())
        options = [
            (category.capitalize(), category)
            for category in dict.fromkeys([*categories, part.category])
        ]
        self.category = dialog.add_field("Category", ValueComboBox(options, part.category))
        self.price: QLineEdit = dialog.add_field(
            "Price", create_line_edit(format_optional_number(part.price))
        )
        self.dp = dialog.add_field("DP", create_line_edit(format_optional_number(part.dp)))
        self.shots = dialog.add_field(
            "Shots", create_line_edit(format_optional_number(part.shots), "When fully loaded")
        )
        self.dropped = dialog.add_field(
            "", create_checkbox("Dropped weapon (illegal on an autobahn)", part.dropped)
        )
        self.widgets = self.name, self.category, self.price, self.dp, self.shots, self.dropped

    @property
    def part(self) -> Part:
        return replace(
            self._part,
            name=self.name.text(),
            category=self.category.value,
            dp=parse_optional(self.dp, parse_integer),
            price=parse_optional(self.price, parse_money),
            shots=parse_optional(self.shots, parse_integer),
            dropped=self.dropped.isChecked(),
        )

    def _apply_price_list(self) -> None:
        if list_entry := self._rules.price_list.get(self.name.text()):
            self.category.set_value(list_entry.category)
            self.price.setText(format_optional_number(list_entry.price))
            self.dp.setText(format_optional_number(list_entry.dp))
