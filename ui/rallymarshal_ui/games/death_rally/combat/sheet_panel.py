"""The dock with the record sheet of the selected combatant."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QRectF

from rallymarshal.car_wars.combat.actions import Field
from rallymarshal.car_wars.combat.combatant import Combatant, Person
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.grenades import count_grenades
from rallymarshal.car_wars.combat.weapons import count_hand_shots, get_mounted_weapon
from rallymarshal.car_wars.vehicles import (
    Part,
    VehicleKind,
    get_armor_part_name,
    get_metal_part_name,
    get_tire_part_name,
)
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.combat.inline_form import format_label
from rallymarshal_ui.games.death_rally.combat.referee_forms import ValueKey, create_value_form
from rallymarshal_ui.games.death_rally.combat.tracker import Tracker
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import RIGHT
from rallymarshal_ui.widgets.button_panel import ButtonPanel, ButtonSpec
from rallymarshal_ui.widgets.display_list import DisplayList
from rallymarshal_ui.widgets.factories import create_label, create_vbox
from rallymarshal_ui.widgets.table_view import TableView

type _Slot = tuple[int, int, int]
"""The row, the first column and the column count, with the vehicle facing right."""

_FACE_SLOTS: dict[str, _Slot] = {
    "left": (0, 1, 2),
    "back": (1, 0, 1),
    "top": (1, 1, 1),
    "underbody": (1, 2, 1),
    "front": (1, 3, 1),
    "right": (2, 1, 2),
}
_WHEEL_SLOTS: dict[str, _Slot] = {
    "back left": (0, 0, 1),
    "back": (0, 0, 1),
    "front left": (0, 3, 1),
    "front": (0, 3, 1),
    "back right": (2, 0, 1),
    "front right": (2, 3, 1),
}
_CYCLE_FACE_SLOTS: dict[str, _Slot] = {"back": (0, 0, 1), "front": (0, 3, 1)}
_CYCLE_WHEEL_SLOTS: dict[str, _Slot] = {"back": (0, 1, 1), "front": (0, 2, 1)}
_SLOT_HEIGHT = 32
_COLUMNS = (
    Column("Item"),
    Column("Shots", 62, align_right=True),
    Column("DP", 62, align_right=True),
)


class ArmorDiagram(ButtonPanel):
    """The armor and the tires, from above. A click edits the value."""

    def __init__(self, edit_value: Callable[[ValueKey], object]) -> None:
        super().__init__("Armor and tires")
        self._edit_value = edit_value
        self._vehicle: Combatant | None = None
        self._appearance: tuple[object, ...] = ()

    def show_vehicle(self, vehicle: Combatant | None) -> None:
        self._vehicle = vehicle
        self.setVisible(vehicle is not None and not vehicle.is_pedestrian)
        figures = (vehicle.wheels, vehicle.layout.max_dp, vehicle.state.losses) if vehicle else ()
        if (appearance := (theme.name, theme.scale, figures)) != self._appearance:
            self._appearance = appearance
            self.setFixedHeight(self._count_rows() * theme.scale_pixels(_SLOT_HEIGHT))
            self.update_content()

    def build_content(self, background: DisplayList) -> Iterator[ButtonSpec]:
        if (vehicle := self._vehicle) is None:
            return
        width, height = self.width() / 4, self.height() / self._count_rows()
        for name, (label, (row, column, span)) in _get_slots(vehicle).items():
            rect = QRectF(column * width + 2, row * height + 1, span * width - 4, height - 3)
            remaining, max_dp = vehicle.get_remaining_dp(name), vehicle.layout.max_dp.get(name)
            metal = vehicle.get_remaining_dp(get_metal_part_name(name.removesuffix(" armor")))
            text = "?" if remaining is None else f"{metal}/" * (metal is not None) + str(remaining)
            yield ButtonSpec(
                f"{format_label(name)}: {text}" + f" of {max_dp}" * (max_dp is not None),
                rect,
                partial(_draw_slot, rect, label, text, (remaining or 0) / (max_dp or 1)),
                partial(self._edit_value, (Field.DP, name)),
            )

    def _count_rows(self) -> int:
        return 1 if self._vehicle and self._vehicle.kind is VehicleKind.CYCLE else 3


class SheetPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self._tracker = Tracker.get_instance(input_controller)
        self._tracker.selection_changed.connect(self.invalidate_view)
        self.title = create_label(role="strong")
        self.title.setContentsMargins(4, 0, 4, 0)
        self.diagram = ArmorDiagram(self._edit_value)
        self.table = _SheetTable("Record sheet", _COLUMNS)
        self.table.row_activated.connect(self._edit_value)
        self.setLayout(create_vbox(self.title, self.diagram, (self.table, 1), spacing=3, margin=4))

    def refresh_view(self) -> None:
        fight, combatant = self._tracker.fight, self._tracker.combatant
        self.diagram.show_vehicle(combatant)
        self.title.setText(f"{combatant.id} {combatant.name}" if combatant else "")
        self.table.placeholder_text = (
            PRIVACY_MODE_MESSAGE if self.session.is_privacy_mode else "Select a combatant."
        )
        self.table.set_rows(list(_build_rows(fight, combatant)) if fight and combatant else [])

    def _edit_value(self, key: ValueKey) -> None:
        self._tracker.open_form(partial(create_value_form, selected=key))


class _SheetTable(TableView):
    row_height = 22


def _get_slots(vehicle: Combatant) -> dict[str, tuple[str, _Slot]]:
    """Return the label and the slot of each item of the diagram, by the item's name."""
    if vehicle.is_pedestrian:
        return {}
    is_cycle = vehicle.kind is VehicleKind.CYCLE
    faces = {
        get_armor_part_name(face): (face.removesuffix("body").capitalize(), slot)
        for face, slot in (_CYCLE_FACE_SLOTS if is_cycle else _FACE_SLOTS).items()
        if face in vehicle.sheet.armor or not vehicle.sheet.compartments
    }
    slots = _CYCLE_WHEEL_SLOTS if is_cycle else _WHEEL_SLOTS
    wheels = (wheel for wheel in vehicle.wheels if wheel in slots)
    return faces | {get_tire_part_name(wheel): ("Tire", slots[wheel]) for wheel in wheels}


def _get_tone(fraction: float) -> str:
    return "good" if fraction >= 1 else "warn" if fraction > 0 else "bad"


def _draw_slot(
    rect: QRectF, label: str, text: str, fraction: float, display_list: DisplayList
) -> None:
    display_list.add_box(rect, "ground" if label == "Tire" else "raised")
    inner = rect.adjusted(6, 0, -6, -4)
    font = theme.get_font(14, bold=True)
    width = display_list.add_text(inner, text, "bad" if text == "0" else "text", font, RIGHT)
    display_list.add_text(inner.adjusted(0, 0, -width, 0), label, "muted", theme.get_font(11))
    bar = QRectF(inner.left(), rect.bottom() - 5, inner.width(), 2)
    display_list.add_fill(bar, "line")
    bar.setWidth(bar.width() * fraction)
    display_list.add_fill(bar, _get_tone(fraction))


def _build_rows(fight: Fight, combatant: Combatant) -> Iterator[Row]:
    for weapon in combatant.weapons.values():
        yield _build_weapon_row(combatant, weapon)
    for person in combatant.crew:
        yield from _build_person_rows(fight, combatant, person)
    people = {person.name: person for person in combatant.crew}
    shown = {*_get_slots(combatant), *combatant.weapons, *people}
    shown |= {person.setup.armor_name for person in combatant.crew}
    for name in sorted(combatant.layout.max_dp, key=lambda name: name.endswith("armor")):
        if name not in shown and name.replace(" metal armor", " armor") not in shown:
            yield Row(
                (Field.DP, name),
                [Cell(format_label(name)), Cell(), _build_dp_cell(combatant, name)],
            )


def _build_dp_cell(combatant: Combatant, name: str) -> Cell:
    remaining, max_dp = combatant.get_remaining_dp(name), combatant.layout.max_dp.get(name)
    if remaining is None or not max_dp:
        return Cell()
    return Cell(
        f"{remaining}/{max_dp}",
        "text" if remaining == max_dp else _get_tone(remaining / max_dp),
        explanation=f"{max_dp} DP − {max_dp - remaining} lost. Double-click to set it.",
    )


def _build_weapon_row(combatant: Combatant, weapon: Part) -> Row:
    stats, shots = (
        get_mounted_weapon(combatant, weapon).stats,
        combatant.get_remaining_shots(weapon),
    )
    fault = combatant.find_weapon_fault(weapon)
    figures = [f"to hit {stats.to_hit}" if stats.to_hit else "", str(stats.damage or "")]
    details = ", ".join(filter(None, (weapon.location, *figures, fault)))
    cells = [
        Cell(
            weapon.name,
            "faint" if fault else "text",
            note=weapon.location or "",
            explanation=f"{weapon.name}: {details}",
        ),
        Cell("" if shots is None else f"{shots}/{weapon.shots}", "bad" if shots == 0 else "text"),
        _build_dp_cell(combatant, weapon.name),
    ]
    return Row((Field.DP if shots is None else Field.SHOTS, weapon.name), cells)


def _build_person_rows(fight: Fight, combatant: Combatant, person: Person) -> Iterator[Row]:
    setup = person.setup
    skills = {"Driver": setup.driving, "Gunner": setup.gunner, "Handgunner": setup.handgunner}
    levels = ", ".join(f"{name} {level:+}" for name, level in skills.items() if level is not None)
    note = "" if combatant.is_pedestrian else str(person.state.role)
    if not person.is_conscious:
        note = "dead" if person.is_dead else "unconscious"
    tone = "text" if person.is_conscious else "bad"
    name_cell = Cell(person.name, tone, True, note, explanation=f"{person.name}: {levels}")
    yield Row((Field.DP, person.name), [name_cell, Cell(), _build_dp_cell(combatant, person.name)])
    if setup.armor_dp:
        dp_cell = _build_dp_cell(combatant, setup.armor_name)
        yield Row((Field.DP, setup.armor_name), [Cell("   Body armor", "muted"), Cell(), dp_cell])
    counts = {
        fight.rules.hand_weapons[w].name: count_hand_shots(fight, person, w)
        for w in setup.hand_weapons
    }
    counts |= {f"{g} grenade": count_grenades(person, g) for g in setup.grenades}
    for name, count in counts.items():
        cells = [
            Cell(f"   {format_label(name)}", "muted"),
            Cell("" if count is None else str(count)),
        ]
        yield Row((Field.SHOTS, f"{person.name}/{name}"), [*cells, Cell()])
