"""The forms for a racer's tricks and weapons."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from rallymarshal.core.text import format_count
from rallymarshal.games.neon_burn.commands import kits
from rallymarshal.games.neon_burn.rules.setup import MAX_KIT_ITEMS
from rallymarshal.games.neon_burn.rules.tables import (
    MAX_POINTS,
    Direction,
    Rules,
    Trick,
    TrickType,
    Weapon,
)
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.form_field import FormField

_TRICK_LABELS = {
    TrickType.REROLL: "Reroll a die",
    TrickType.CHANGE: "Change a die",
    TrickType.MOVE: "Move a placed die",
    TrickType.TRADE: "Trade resources",
    TrickType.NOTE: "Note an effect",
}


class _Editor[ItemT](NamedTuple):
    name_edit: QLineEdit
    fields: Sequence[tuple[str, QWidget]]
    """The other controls, each with its label."""
    read_item: Callable[[], ItemT]


def create_tricks_field(rules: Rules) -> FormField[tuple[Trick, ...]]:
    presets = [*rules.tricks.values(), Trick("Custom trick", TrickType.REROLL, 1)]
    create_form = partial(KitDialog, "trick", presets, _create_trick_editor)
    return FormField[tuple[Trick, ...]]((), partial(_format_items, "trick"), create_form)


def create_weapons_field(rules: Rules) -> FormField[tuple[Weapon, ...]]:
    presets = [*rules.weapons.values(), Weapon("Custom weapon", Direction.AHEAD, 1, "Integrity", 1)]
    create_form = partial(KitDialog, "weapon", presets, _create_weapon_editor)
    return FormField[tuple[Weapon, ...]]((), partial(_format_items, "weapon"), create_form)


def _format_items(noun: str, items: Sequence[Trick | Weapon]) -> str:
    if len(items) == 1 and len(items[0].name) <= 16:
        return items[0].name
    return format_count(len(items), noun) if items else ""


class KitDialog[ItemT: (Trick, Weapon)](FormDialog):
    """A list of editable items. Each new row starts as a copy of one of `presets`."""

    def __init__(
        self,
        noun: str,
        presets: Iterable[ItemT],
        create_editor: Callable[[ItemT], _Editor[ItemT]],
        field: FormField[tuple[ItemT, ...]],
    ) -> None:
        intro = f"Select a {noun} and click Add. Every value can then be edited."
        super().__init__(field.window(), f"{noun.capitalize()}s", intro=intro, width=860)
        self._field: FormField[tuple[ItemT, ...]] = field
        self._create_editor: Callable[[ItemT], _Editor[ItemT]] = create_editor
        self.editors: dict[QWidget, _Editor[ItemT]] = {}
        self.preset: ValueComboBox[ItemT] = ValueComboBox((item.name, item) for item in presets)
        self.preset.setAccessibleName(noun.capitalize())
        self.add_button = create_button("Add", lambda: self._add_row(self.preset.value))
        self._rows_layout = create_vbox(spacing=4)
        self.body.addLayout(create_hbox((self.preset, 1), self.add_button))
        self.body.addLayout(create_vbox(self._rows_layout, STRETCH), 1)
        for item in field.value:
            self._add_row(item)

    def submit_form(self) -> None:
        items = [editor.read_item() for editor in self.editors.values()]
        self._field.set_value(kits.validate_items(items))

    def _add_row(self, item: ItemT) -> None:
        editor = self._create_editor(item)
        row = wrap_layout(layout := create_hbox((editor.name_edit, 1)))
        for title, control in editor.fields:
            control.setAccessibleName(title)
            control.setFixedWidth(
                theme.scale_pixels(
                    64 if isinstance(control, QSpinBox) else 150 if len(editor.fields) < 3 else 96
                )
            )
            layout.addWidget(create_label(title, "muted"))
            layout.addWidget(control)
        layout.addWidget(create_button("Remove", partial(self._remove_row, row)))
        self.editors[row] = editor
        self._rows_layout.addWidget(row)
        self.add_button.setEnabled(len(self.editors) < MAX_KIT_ITEMS)

    def _remove_row(self, row: QWidget) -> None:
        del self.editors[row]
        row.hide()
        row.deleteLater()
        self.add_button.setEnabled(True)


def _create_spin_box(value: int, minimum: int) -> QSpinBox:
    spin_box = QSpinBox()
    spin_box.setRange(minimum, MAX_POINTS)
    spin_box.setValue(value)
    return spin_box


def _create_trick_editor(trick: Trick) -> _Editor[Trick]:
    name, uses = create_line_edit(trick.name, "Name"), _create_spin_box(trick.uses, 1)
    kind = ValueComboBox(((label, kind) for kind, label in _TRICK_LABELS.items()), trick.kind)
    return _Editor(
        name,
        [("Effect", kind), ("Uses", uses)],
        lambda: Trick(name.text().strip(), kind.value, uses.value()),
    )


def _create_weapon_editor(weapon: Weapon) -> _Editor[Weapon]:
    name, resource = create_line_edit(weapon.name, "Name"), create_line_edit(weapon.resource)
    direction = ValueComboBox(((d.capitalize(), d) for d in Direction), weapon.direction)
    reach, amount = _create_spin_box(weapon.reach, 0), _create_spin_box(weapon.amount, 1)
    return _Editor(
        name,
        [("Direction", direction), ("Reach", reach), ("Takes", amount), ("Resource", resource)],
        lambda: Weapon(
            name.text().strip(),
            direction.value,
            reach.value(),
            kits.normalize_resource_name(resource.text()),
            amount.value(),
        ),
    )
