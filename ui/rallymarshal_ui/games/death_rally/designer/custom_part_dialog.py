"""The form for a custom weapon or accessory, which becomes a house rule of the catalog."""

from collections.abc import Callable

from PySide6.QtWidgets import QDoubleSpinBox

from rallymarshal.car_wars.vehicles import WeaponFamily
from rallymarshal.games.death_rally.commands import custom_parts
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.widgets.factories import ValueComboBox, create_line_edit

_COMMON_FIELDS = {
    "cost": ("Cost ($)", 1_000_000, 0),
    "weight": ("Weight (lb)", 1_000_000, 1),
    "spaces": ("Spaces", 1000, 2),
    "dp": ("DP", 1000, 0),
}
_WEAPON_FIELDS = {
    "to_hit": ("To hit", 100, 0),
    "shots": ("Shots", 1000, 0),
    "shot_cost": ("Cost per shot ($)", 1_000_000, 0),
    "shot_weight": ("Weight per shot (lb)", 1_000_000, 1),
}
"""The title, maximum and decimal places of each numeric field of a catalog entry."""


class CustomPartDialog(CommandDialog):
    def __init__(self, session: CampaignSession, on_added: Callable[[str], object]) -> None:
        intro = "It joins this campaign's catalog. Edit it later in House rules ▸ Car Wars parts."
        super().__init__(session, "Custom part", "Add to catalog", intro)
        self._on_added = on_added
        self.name_edit = self.add_field("Name", create_line_edit())
        families = [(f"Weapon: {family}", family) for family in WeaponFamily]
        self.type_combo = ValueComboBox[WeaponFamily | None]([("Accessory", None), *families])
        self.add_field("Type", self.type_combo)
        self.number_fields = {
            name: self.add_field(title, QDoubleSpinBox(maximum=maximum, decimals=decimals))
            for name, (title, maximum, decimals) in (_COMMON_FIELDS | _WEAPON_FIELDS).items()
        }
        for field in self.number_fields.values():
            field.setButtonSymbols(field.ButtonSymbols.NoButtons)
        self.damage_edit = self.add_field("Damage", create_line_edit(placeholder="Such as 2d6+1"))
        self.type_combo.currentIndexChanged.connect(self._show_weapon_fields)
        self._show_weapon_fields()

    def submit_form(self) -> None:
        family, name = self.type_combo.value, self.name_edit.text()
        names = _COMMON_FIELDS | (_WEAPON_FIELDS if family else {})
        figures: dict[str, object] = {n: v for n in names if (v := self.number_fields[n].value())}
        if family:
            figures |= {"family": family, "damage": self.damage_edit.text().strip()}
        self.execute_command(custom_parts.add_custom_part, name=name, figures=figures)
        self._on_added(name)

    def _show_weapon_fields(self) -> None:
        for field in (*(self.number_fields[name] for name in _WEAPON_FIELDS), self.damage_edit):
            self.form.setRowVisible(field, self.type_combo.value is not None)
        self.adjustSize()
