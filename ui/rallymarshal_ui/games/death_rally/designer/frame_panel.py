"""The controls for the selected unit's frame, plant, tires, armor types and layout."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import permutations
from typing import Concatenate

from msgspec.structs import replace
from PySide6.QtWidgets import QFrame, QGridLayout, QMenu, QPushButton, QWidget

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import BodyKind, Entry, PlantKind
from rallymarshal.car_wars.design import editing, selection
from rallymarshal.car_wars.design.model import TireSpec, VehicleDesign
from rallymarshal.car_wars.vehicles import DEFAULT_COMPARTMENTS, Location
from rallymarshal_ui.games.death_rally.designer.diagram import NumberField
from rallymarshal_ui.games.death_rally.designer.draft import DraftEditor
from rallymarshal_ui.widgets.factories import ValueComboBox, escape_mnemonics

_MAX_GALLONS = 200
_COLUMN_COUNT = 4
_MAX_CHOICE_LENGTH = 20
_FLAG_TITLES = {
    "has_carbon_frame": "Carbon-aluminum frame",
    "is_streamlined": "Streamlined",
    "is_sloped": "Sloped armor",
    "gear_has_weight": "Personal gear has weight",
}
_COMPARTMENT_ORDERS = {", ".join(order): order for order in permutations(DEFAULT_COMPARTMENTS)}

type UnitEdit[**P] = Callable[Concatenate[Catalog, VehicleDesign, P], VehicleDesign]
type Option = tuple[str, bool, Callable[[bool], object]]
"""A checkable menu item's text, state and setter."""


def _list_choices(
    table: Mapping[str, Entry], suffix: str = "", prefix: str = ""
) -> list[tuple[str, str]]:
    return [(_format_choice(entry, suffix, prefix), id_) for id_, entry in table.items()]


def _format_choice(entry: Entry, suffix: str, prefix: str) -> str:
    """Return the first text that fits a combo box: with suffix, without it, or with an alias."""
    texts = [
        text.strip()
        for name in (entry.name, *entry.aliases[:1])
        for text in (f"{prefix}{name} {suffix}", prefix + name)
    ]
    return next((text for text in texts if len(text) <= _MAX_CHOICE_LENGTH), texts[1])


def _toggle_id(ids: tuple[str, ...], id_: str, is_checked: bool) -> tuple[str, ...]:
    return tuple(sorted({*ids, id_} if is_checked else {*ids} - {id_}))


class OptionsButton(QPushButton):
    """A menu of checkable items. Its text names those that are checked."""

    def __init__(self, title: str, iter_options: Callable[[], Iterator[Option]]) -> None:
        super().__init__()
        self._title, self._iter_options = title, iter_options
        self.setAccessibleName(title)
        self.setAutoDefault(False)
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._populate_menu)

    def update_text(self) -> None:
        names = [text for text, is_checked, _ in self._iter_options() if is_checked]
        text = names[0] if len(names) == 1 else self._title + f" ({len(names)})" * bool(names)
        self.setText(f"{escape_mnemonics(text, 17)} ▾")
        self.setToolTip(escape_mnemonics(", ".join(names)))

    def _populate_menu(self) -> None:
        self.menu().clear()
        for text, is_checked, set_checked in self._iter_options():
            action = self.menu().addAction(escape_mnemonics(text))
            action.setCheckable(True)
            action.setChecked(is_checked)
            action.triggered.connect(lambda checked, setter=set_checked: setter(checked))


class FramePanel(QFrame):
    def __init__(self, editor: DraftEditor) -> None:
        super().__init__()
        self._editor = editor
        self._metal_design_name: str | None = None
        """The design for which metal armor was selected, until it has metal points."""
        self.body_combo = self._create_combo("Body", self._set_body)
        self.chassis_combo = self._create_combo("Chassis", self._set_chassis)
        self.sidecar_combo = self._create_combo("Sidecar", self._set_sidecar)
        self.suspension_combo = self._create_field_combo("Suspension", "suspension_id")
        self.plant_combo = self._create_combo("Power plant", self._set_plant)
        self.tank_combo = self._create_field_combo("Gas tank", "fuel_tank_id")
        self.gallons_field = NumberField("Gallons", _MAX_GALLONS)
        self.gallons_field.setProperty("role", "cell")
        self.gallons_field.setSuffix(" gallons")
        self.gallons_field.valueChanged.connect(partial(self._set_field, "fuel_gallons"))
        self.tires_combo = self._create_combo("Tires", partial(self._set_tire_type, False))
        self.back_tires_combo = self._create_combo("Back tires", partial(self._set_tire_type, True))
        self.plastic_combo = self._create_field_combo("Armor type", "plastic_type_id")
        self.metal_combo = self._create_combo("Metal armor", self._set_metal)
        self.turret_combo = self._create_field_combo("Turret", "turret_id")
        self.order_combo = self._create_combo("Compartments, from front to back", self._set_order)
        self.frame_options = OptionsButton("Frame options", self._iter_frame_options)
        self.plant_options = OptionsButton("Plant upgrades", self._iter_plant_options)
        self.tire_options = OptionsButton("Tire options", partial(self._iter_tire_options, False))
        self.back_options = OptionsButton("Back options", partial(self._iter_tire_options, True))
        self.controls: list[QWidget] = [
            *(self.body_combo, self.chassis_combo, self.suspension_combo, self.frame_options),
            *(self.plant_combo, self.plant_options, self.tank_combo, self.gallons_field),
            *(self.tires_combo, self.tire_options, self.back_tires_combo, self.back_options),
            *(self.plastic_combo, self.metal_combo, self.turret_combo, self.order_combo),
        ]
        grid = QGridLayout(self)
        grid.setContentsMargins(6, 6, 6, 6)
        grid.setSpacing(4)
        for index, control in enumerate(self.controls):
            grid.addWidget(control, *divmod(index, _COLUMN_COUNT))
            grid.setColumnStretch(index % _COLUMN_COUNT, 1)
            control.setMinimumWidth(1)
        grid.addWidget(self.sidecar_combo, 0, 1)  # A cycle has no choice of chassis.
        self.controls.insert(1, self.sidecar_combo)
        self.setProperty("role", "card")

    @property
    def has_metal(self) -> bool:
        is_requested = self._metal_design_name == self._editor.design.name
        return is_requested or any(a.metal for a in self._editor.unit.armor.values())

    def request_metal(self) -> None:
        """Show the metal armor fields, although no face has metal yet."""
        self._metal_design_name = self._editor.design.name
        self._editor.changed.emit()

    def cancel_metal_request(self) -> None:
        self._metal_design_name = None

    def update_controls(self) -> None:
        catalog, design, unit = self._editor.catalog, self._editor.design, self._editor.unit
        body, is_sidecar = catalog.bodies[unit.body_id], self._editor.is_sidecar_selected
        sidecars = {i: b for i, b in catalog.bodies.items() if b.kind is BodyKind.SIDECAR}
        bodies = {i: b for i, b in catalog.bodies.items() if (i in sidecars) == is_sidecar}
        metals = {id_: armor for id_, armor in catalog.armor_types.items() if armor.is_metal}
        plastics = {i: armor for i, armor in catalog.armor_types.items() if i not in metals}
        front, back = self._get_tire_spec(False), self._get_tire_spec(True)
        has_sidecar_choice = body.kind in (BodyKind.CYCLE, BodyKind.SIDECAR)
        is_gas = bool(unit.plant_id) and catalog.plants[unit.plant_id].kind is PlantKind.GAS
        is_frame_editable = self._editor.find_refitted_vehicle() is None
        back_tires = _list_choices(catalog.tires, prefix="Back: ")
        orders = [(text.capitalize(), text) for text in _COMPARTMENT_ORDERS]
        for combo, blank_text, choices, value, is_enabled in (
            (self.body_combo, "", _list_choices(bodies), unit.body_id, is_frame_editable),
            (
                self.chassis_combo,
                "",
                _list_choices(catalog.chassis, "chassis"),
                unit.chassis_id,
                is_frame_editable,
            ),
            (
                self.sidecar_combo,
                "No sidecar",
                _list_choices(sidecars),
                design.sidecar.body_id if design.sidecar else "",
                body.pulls_sidecar or is_sidecar,
            ),
            (
                self.suspension_combo,
                "",
                _list_choices(catalog.suspensions, "suspension"),
                unit.suspension_id,
                is_frame_editable,
            ),
            (
                self.plant_combo,
                "" if unit.plant_id else "No plant",
                _list_choices(catalog.plants, "plant"),
                unit.plant_id,
                not is_sidecar,
            ),
            (
                self.tank_combo,
                "No gas tank",
                _list_choices(catalog.fuel_tanks, "tank"),
                unit.fuel_tank_id,
                is_gas or bool(unit.fuel_tank_id),
            ),
            (self.tires_combo, "", _list_choices(catalog.tires, "tires"), front.type_id, True),
            (
                self.back_tires_combo,
                "Back: same tires",
                back_tires,
                back.type_id * (back != front),
                not has_sidecar_choice,
            ),
            (self.plastic_combo, "", _list_choices(plastics, "armor"), unit.plastic_type_id, True),
            (
                self.metal_combo,
                "No metal armor",
                _list_choices(metals, "armor"),
                unit.metal_type_id * self.has_metal,
                True,
            ),
            (
                self.turret_combo,
                "No turret",
                _list_choices(catalog.turrets),
                unit.turret_id,
                bool(body.turret_size or unit.turret_id),
            ),
            (self.order_combo, "", orders, ", ".join(unit.compartments), not has_sidecar_choice),
        ):
            combo.set_options([(blank_text, "")] * bool(blank_text) + choices, value)
            combo.setEnabled(is_enabled)
        self.chassis_combo.setVisible(not has_sidecar_choice)
        self.sidecar_combo.setVisible(has_sidecar_choice)
        self.gallons_field.show_value(unit.fuel_gallons)
        self.gallons_field.setEnabled(bool(unit.fuel_tank_id))
        self.plant_options.setEnabled(not is_sidecar)
        self.back_options.setEnabled(not has_sidecar_choice)
        for button in (
            self.frame_options,
            self.plant_options,
            self.tire_options,
            self.back_options,
        ):
            button.update_text()

    def _create_combo(self, name: str, set_value: Callable[[str], object]) -> ValueComboBox[str]:
        combo = ValueComboBox[str]()
        combo.setAccessibleName(name)
        combo.setToolTip(name)
        combo.activated.connect(lambda: set_value(combo.value))
        return combo

    def _create_field_combo(self, name: str, field_name: str) -> ValueComboBox[str]:
        return self._create_combo(name, partial(self._set_field, field_name))

    def _set_field(self, field_name: str, value: object) -> None:
        self._editor.apply_unit_edit(lambda unit: replace(unit, **{field_name: value}))

    def _edit_unit[**P](self, edit: UnitEdit[P], /, *args: P.args, **kwargs: P.kwargs) -> None:
        self._editor.apply_unit_edit(lambda unit: edit(self._editor.catalog, unit, *args, **kwargs))

    def _set_body(self, body_id: str) -> None:
        self._edit_unit(editing.change_body, body_id)

    def _set_chassis(self, chassis_id: str) -> None:
        catalog = self._editor.catalog
        self._editor.apply_unit_edit(
            lambda unit: editing.change_body(
                catalog, replace(unit, chassis_id=chassis_id), unit.body_id
            )
        )

    def _set_plant(self, plant_id: str) -> None:
        self._edit_unit(selection.change_plant, plant_id)

    def _set_sidecar(self, body_id: str) -> None:
        add_sidecar = partial(editing.add_sidecar, self._editor.catalog, body_id=body_id)
        self._editor.apply_edit(add_sidecar if body_id else editing.remove_sidecar)

    def _set_order(self, text: str) -> None:
        self._set_field("compartments", _COMPARTMENT_ORDERS[text])

    def _set_metal(self, type_id: str) -> None:
        self.cancel_metal_request()
        if type_id:
            self._set_field("metal_type_id", type_id)
            self.request_metal()
        else:
            armor = self._editor.unit.armor
            self._set_field("armor", {face: replace(a, metal=0) for face, a in armor.items()})
            self._editor.changed.emit()

    def _get_tire_spec(self, is_back: bool) -> TireSpec:
        specs = list(self._editor.unit.tires.values())
        return specs[-is_back] if specs else TireSpec(next(iter(self._editor.catalog.tires)))

    def _set_tires(self, is_back: bool, spec: TireSpec) -> None:
        """Set the back tires, or the front ones and any others that match them."""
        catalog, tires = self._editor.catalog, self._editor.design.tires

        def set_tires(design: VehicleDesign) -> VehicleDesign:
            if not is_back and len({*tires.values()}) < 2:
                design = design if tires else editing.set_wheel_count(catalog, design, None)
                return editing.set_tires(design, spec)
            axle = Location.BACK if is_back else Location.FRONT
            return editing.set_tires(design, spec, [w for w in tires if w.startswith(axle)])

        self._editor.apply_edit(set_tires)

    def _set_tire_type(self, is_back: bool, type_id: str) -> None:
        spec = replace(self._get_tire_spec(is_back), type_id=type_id)
        self._set_tires(is_back, spec if type_id else self._get_tire_spec(False))

    def _iter_tire_options(self, is_back: bool) -> Iterator[Option]:
        spec = self._get_tire_spec(is_back)

        def set_option(option_id: str, is_checked: bool) -> None:
            option_ids = _toggle_id(spec.option_ids, option_id, is_checked)
            self._set_tires(is_back, TireSpec(spec.type_id, option_ids))

        for id_, option in self._editor.catalog.tire_options.items():
            yield option.name, id_ in spec.option_ids, partial(set_option, id_)

    def _iter_plant_options(self) -> Iterator[Option]:
        catalog, ids = self._editor.catalog, self._editor.unit.plant_upgrade_ids
        plant = catalog.plants.get(self._editor.unit.plant_id)

        def set_upgrade(upgrade_id: str, is_checked: bool) -> None:
            self._set_field("plant_upgrade_ids", _toggle_id(ids, upgrade_id, is_checked))

        for id_, upgrade in catalog.plant_upgrades.items():
            if id_ in ids or (plant and upgrade.is_for_gas == (plant.kind is PlantKind.GAS)):
                yield upgrade.name, id_ in ids, partial(set_upgrade, id_)

    def _iter_frame_options(self) -> Iterator[Option]:
        unit = self._editor.unit
        body = self._editor.catalog.bodies[unit.body_id]
        if body.allows_six_wheels:
            yield (
                "Six wheels",
                len(unit.tires) > 4,
                lambda on: self._edit_unit(editing.set_wheel_count, 6 if on else None),
            )
        if body.kind is BodyKind.TRIKE:
            yield (
                "Reversed",
                unit.is_reversed,
                lambda on: self._edit_unit(editing.change_body, unit.body_id, is_reversed=on),
            )
        titles = _FLAG_TITLES | (
            {"is_turret_universal": "Universal turret"} if unit.turret_id else {}
        )
        for name, title in titles.items():
            yield title, getattr(unit, name), partial(self._set_field, name)
