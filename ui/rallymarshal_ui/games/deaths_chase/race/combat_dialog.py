"""The form for a pilot's Shooting, weapon and Toughness."""

from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.dice import Dice
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules.setup import TRAIT_DICE, UNTRAINED, CombatStats
from rallymarshal_ui.widgets.dialog import FormDialog, parse_optional
from rallymarshal_ui.widgets.factories import ValueComboBox, create_line_edit
from rallymarshal_ui.widgets.form_field import FormField

TRAIT_OPTIONS = (("Untrained", UNTRAINED), *((f"d{sides}", sides) for sides in TRAIT_DICE))

_INTRO = (
    "With Damage, this pilot's attacks ask for a Shooting roll. With Toughness, damage to this "
    "aircraft is worked out. Otherwise you enter the result."
)


def create_combat_field() -> FormField[CombatStats]:
    return FormField(CombatStats(), _format_stats, CombatDialog)


def _format_stats(stats: CombatStats) -> str:
    toughness = f"{stats.toughness} ({stats.armor})" if stats.toughness else ""
    return " · ".join(filter(None, (str(stats.damage or ""), toughness)))


class CombatDialog(FormDialog):
    def __init__(self, field: FormField[CombatStats]) -> None:
        super().__init__(field.window(), "Combat figures", intro=_INTRO)
        self._field, stats = field, field.value
        self.shooting = self.add_field("Shooting", ValueComboBox(TRAIT_OPTIONS, stats.shooting))
        self.damage = self.add_field("Damage", create_line_edit(str(stats.damage or ""), "2d8+1"))
        self.ap = self.add_field("AP", create_line_edit(str(stats.ap or ""), "0"))
        self.weapon_count = self.add_field("Weapons", create_line_edit(str(stats.weapon_count)))
        self.toughness = self.add_field(
            "Toughness", create_line_edit(str(stats.toughness or ""), "Including Armor")
        )
        self.armor = self.add_field("Armor", create_line_edit(str(stats.armor or ""), "0"))

    def submit_form(self) -> None:
        weapon_count = parse_optional(self.weapon_count, parse_integer)
        stats = CombatStats(
            shooting=self.shooting.value,
            damage=parse_optional(self.damage, Dice.from_notation),
            ap=parse_optional(self.ap, parse_integer) or 0,
            weapon_count=1 if weapon_count is None else weapon_count,
            toughness=parse_optional(self.toughness, parse_integer),
            armor=parse_optional(self.armor, parse_integer) or 0,
        )
        chases.validate_combat_stats("This pilot", stats)
        self._field.set_value(stats)
