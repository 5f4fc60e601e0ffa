"""The form for one installed part: its location, ammunition, DP, armor type and targets."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QSpinBox

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import Category, Pricing
from rallymarshal.car_wars.design import editing, selection
from rallymarshal.car_wars.design.model import AmmunitionLoad, InstalledPart
from rallymarshal.car_wars.vehicles import WeaponFamily
from rallymarshal.games.death_rally.commands.vehicle_validation import MAX_DP
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.designer.diagram import LOCATION_KEYS
from rallymarshal_ui.games.death_rally.designer.draft import DraftEditor
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    LayoutItem,
    ValueComboBox,
    create_button,
    create_checkbox,
    create_hbox,
    create_vbox,
    escape_mnemonics,
    wrap_layout,
)


def _create_spin_box(name: str, value: int, suffix: str = "") -> QSpinBox:
    spin_box = QSpinBox(maximum=MAX_DP, suffix=suffix, value=value)
    spin_box.setAccessibleName(name)
    spin_box.setButtonSymbols(spin_box.ButtonSymbols.NoButtons)
    return spin_box


class LoadRow(QFrame):
    """Edits one load of a weapon."""

    def __init__(self, catalog: Catalog, weapon_id: str, load: AmmunitionLoad) -> None:
        super().__init__()
        entries = {id_: a for id_, a in catalog.ammunition.items() if weapon_id in a.weapons}
        types = [(entry.name, id_) for id_, entry in entries.items() if not entry.is_option]
        type_id = next((id_ for _, id_ in types if id_ in load.ammunition_ids), "")
        self.shots_field = _create_spin_box("Shots", load.shots, " shots")
        self.type_combo = ValueComboBox([("Plain", ""), *types], type_id)
        self.type_combo.setAccessibleName("Ammunition")
        self._option_boxes = {
            id_: create_checkbox(escape_mnemonics(entry.name), id_ in load.ammunition_ids)
            for id_, entry in entries.items()
            if entry.is_option
        }
        fields: list[LayoutItem] = [
            self.shots_field,
            (self.type_combo, 1),
            *self._option_boxes.values(),
        ]
        self.setLayout(create_hbox(*fields, create_button("Remove", self.hide, "small")))

    def get_load(self) -> AmmunitionLoad:
        """Return the load, with no shots if the row was removed."""
        option_ids = (id_ for id_, box in self._option_boxes.items() if box.isChecked())
        shots = 0 if self.isHidden() else self.shots_field.value()
        return AmmunitionLoad(shots, tuple(filter(None, (self.type_combo.value, *option_ids))))


class PartDialog(CommandDialog):
    def __init__(self, session: CampaignSession, part: InstalledPart) -> None:
        super().__init__(session, part.id, "Apply", width=540)
        self._editor, self._part = DraftEditor.get_instance(session), part
        catalog, design = self._editor.catalog, self._editor.design
        weapon, accessory = (
            catalog.weapons.get(part.catalog_id),
            catalog.accessories.get(part.catalog_id),
        )
        self.location_combo = ValueComboBox(
            [(at.capitalize(), at) for at in LOCATION_KEYS], part.location
        )
        self.points_field = _create_spin_box("DP", part.points)
        armor_types = [(entry.name, id_) for id_, entry in catalog.armor_types.items()]
        self.armor_combo = ValueComboBox([("Default", ""), *armor_types], part.armor_type_id)
        self.infrared_box = create_checkbox("Infrared", part.is_infrared)
        self.load_rows: list[LoadRow] = []
        self._loads_layout = create_vbox(spacing=4)
        add_load = partial(self._add_load_row, AmmunitionLoad(weapon.shots if weapon else 0))
        add_button = create_hbox(create_button("Add load", add_load, "small"), STRETCH)
        self.target_boxes: dict[str, QCheckBox] = {}
        targets = QGridLayout()
        targets.setContentsMargins(0, 0, 0, 0)
        for index, target_id in enumerate(selection.list_target_ids(catalog, design, part)):
            box = create_checkbox(escape_mnemonics(target_id), target_id in part.target_ids)
            self.target_boxes[target_id] = box
            targets.addWidget(box, *divmod(index, 2))
        has_shots = bool(weapon and weapon.shots)
        capacity = editing.count_capacity(catalog, design, part) if has_shots else 0
        for title, widget, is_visible in (
            ("Location", self.location_combo, weapon or part.location in LOCATION_KEYS),
            ("", self.infrared_box, weapon and weapon.family is WeaponFamily.LASER),
            (
                f"Loads ({capacity} shots)",
                wrap_layout(create_vbox(self._loads_layout, add_button)),
                has_shots,
            ),
            (
                "DP",
                self.points_field,
                accessory and accessory.pricing in (Pricing.DP, Pricing.DP_AND_SPACE),
            ),
            ("Armor type", self.armor_combo, accessory and accessory.category is Category.ARMOR),
            ("Applies to", wrap_layout(targets), self.target_boxes),
        ):
            self.form.setRowVisible(self.add_field(title, widget), bool(is_visible))
        for load in part.loads:
            self._add_load_row(load)
        if not any(map(self.form.isRowVisible, range(self.form.rowCount()))):
            self.intro_label.setText("This part has no settings.")
            self.intro_label.show()

    def submit_form(self) -> None:
        catalog = self._editor.catalog
        part = replace(
            self._part,
            points=self.points_field.value(),
            armor_type_id=self.armor_combo.value,
            is_infrared=self.infrared_box.isChecked(),
            target_ids=tuple(id_ for id_, box in self.target_boxes.items() if box.isChecked()),
        )
        design = editing.replace_part(self._editor.design, part)
        design = editing.set_loads(design, part.id, (row.get_load() for row in self.load_rows))
        if (
            self.form.isRowVisible(self.location_combo)
            and self.location_combo.value != part.location
        ):
            design = editing.move_part(catalog, design, part.id, self.location_combo.value)
        self._editor.set_design(design)

    def _add_load_row(self, load: AmmunitionLoad) -> None:
        self.load_rows.append(LoadRow(self._editor.catalog, self._part.catalog_id, load))
        self._loads_layout.addWidget(self.load_rows[-1])
