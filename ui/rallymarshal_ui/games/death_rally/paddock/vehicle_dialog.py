"""The dialogs that add, edit, sell and remove a vehicle, and edit its parts."""

from collections.abc import Mapping

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout, QWidget

from rallymarshal.campaign.roster import deletion
from rallymarshal.car_wars.vehicles import (
    FACES,
    SIDECAR_PREFIX,
    Design,
    Part,
    VehicleKind,
    format_armor,
    get_wheel_names,
    parse_armor,
)
from rallymarshal.core.answer_types import parse_integer, parse_number
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId, VehicleId
from rallymarshal.core.money import parse_money
from rallymarshal.games.death_rally.commands import characters, garage, vehicle_validation
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules.repairs import replace_tires
from rallymarshal.games.death_rally.rules.vehicle_state import is_sheet_newly_complete
from rallymarshal.storage.rows import Vehicle
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.paddock.part_fields import PartFields, TireSelector
from rallymarshal_ui.pages.teams.forms import (
    CommandDialog,
    PriceEdit,
    format_optional_number,
    is_team_data_hidden,
)
from rallymarshal_ui.widgets.dialog import parse_optional
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_checkbox,
    create_hbox,
    create_label,
    create_line_edit,
)

_EXTINGUISHERS = (("None", ""), ("Standard", "standard"), ("Improved", "improved"))
_DESIGN_FLAGS = {
    "ram_plate": "Ram plate",
    "gas_engine": "Gas engine",
    "fireproof_armor": "Fireproof armor",
    "reflective_armor": "Reflective armor",
}
_VEHICLE_FLAGS = {
    "snow_tires": "Snow tires",
    "earth_station": "Portable Earth Station",
    "tracked": "Track damage",
}


class VehicleDialog(CommandDialog):
    def __init__(self, session: CampaignSession, vehicle: Vehicle) -> None:
        intro = "Only a name and an HC are required. Editing the record sheet uses no work hours."
        if vehicle.driver_id in characters.get_racing_character_ids(session.db, vehicle.team_id):
            intro = (
                "Changes apply from the next stage. To change HC now, press F2 on the race page."
            )
        title = "Edit vehicle" if vehicle.id else "Add vehicle"
        super().__init__(session, title, "Save", intro, 700)
        self.vehicle, design = vehicle, vehicle.design
        self.name = create_line_edit(vehicle.name)
        self.vehicle_type = ValueComboBox(
            [(vehicle_type.capitalize(), vehicle_type) for vehicle_type in VehicleKind],
            vehicle.kind,
        )
        self.extinguisher = ValueComboBox(_EXTINGUISHERS, design.extinguisher)
        self.number_edits = {
            "HC": create_line_edit(format_optional_number(vehicle.hc)),
            "HC above 60 mph": create_line_edit(format_optional_number(vehicle.hc_fast)),
            "HC off-road": create_line_edit(format_optional_number(vehicle.hc_off_road)),
            "Top speed": create_line_edit(format_optional_number(vehicle.top_speed)),
            "Weight, lb": create_line_edit(format_optional_number(vehicle.weight)),
            "Cost": create_line_edit(format_optional_number(vehicle.cost)),
        }
        self.wheels, self.payment_edit = (
            create_line_edit(format_optional_number(design.wheels)),
            create_line_edit(placeholder="$0"),
        )
        self.armor = {
            face: create_line_edit(format_armor(design.armor.get(face))) for face in FACES
        }
        header_fields: dict[str, QWidget] = {
            "Name": self.name,
            "Type": self.vehicle_type,
            "Wheels": self.wheels,
        }
        header_fields |= {"Extinguisher": self.extinguisher} | (
            {} if vehicle.id else {"Pay now": self.payment_edit}
        )
        faces = {f"{face.capitalize()} armor": edit for face, edit in self.armor.items()}
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        field_rows: list[Mapping[str, QWidget]] = [header_fields, self.number_edits, faces]
        for row_index, fields in enumerate(field_rows):
            for index, (caption, widget) in enumerate(fields.items()):
                widget.setAccessibleName(caption)
                start, span = (
                    (index + (index > 0), 1 + (index == 0)) if row_index == 0 else (index, 1)
                )
                grid.addWidget(create_label(caption, "caption"), row_index * 2, start, 1, span)
                grid.addWidget(widget, row_index * 2 + 1, start, 1, span)
                grid.setColumnStretch(index, 1)
        self.body.insertLayout(0, grid)
        tire_names = ", ".join(dict.fromkeys(tire.name for tire in design.tires.values()))
        self.tires = TireSelector(
            self, get_rally_rules(self.db), f"Unchanged: {tire_names or 'not specified'}"
        )
        wheel_groups = [
            ("All wheels", ""),
            ("Front wheels", "front"),
            ("Back wheels", "back"),
        ]
        wheels = get_wheel_names(vehicle.kind, design.wheels, design.is_reversed)
        self.target_wheels = self.add_field(
            "Apply to",
            ValueComboBox([*wheel_groups, *((w.capitalize(), w) for w in wheels if " " in w)]),
        )
        self.target_wheels.setEnabled(False)
        self.tires.tire_type.currentIndexChanged.connect(
            lambda index: self.target_wheels.setEnabled(bool(index))
        )
        self.checkboxes = {
            name: create_checkbox(text, getattr(design, name))
            for name, text in _DESIGN_FLAGS.items()
        }
        self.checkboxes |= {
            n: create_checkbox(text, getattr(vehicle, n)) for n, text in _VEHICLE_FLAGS.items()
        }
        self._is_tracking_toggled = False
        self.checkboxes["tracked"].toggled.connect(self._on_tracking_toggled)
        for edit in (self.wheels, *self.armor.values()):
            edit.textChanged.connect(self._update_default_tracking)
        for combo in (self.vehicle_type, self.tires.tire_type, self.target_wheels):
            combo.currentIndexChanged.connect(self._update_default_tracking)
        for group in (_DESIGN_FLAGS, _VEHICLE_FLAGS):
            self.body.addLayout(
                create_hbox(*(self.checkboxes[name] for name in group), STRETCH, spacing=16)
            )

    def _on_tracking_toggled(self) -> None:
        self._is_tracking_toggled = True

    def _update_default_tracking(self) -> None:
        """Check Track damage while the input completes the sheet, unless the user has set it."""
        if self._is_tracking_toggled or self.vehicle.tracked:
            return
        kind, focus_widget = self.vehicle_type.value, self.focusWidget()
        try:
            design, _ = self._read_design()
        except ValidationError:
            if focus_widget:  # parse_optional has moved the focus to the invalid field.
                focus_widget.setFocus()
            return
        with QSignalBlocker(checkbox := self.checkboxes["tracked"]):
            checkbox.setChecked(is_sheet_newly_complete(kind, self.vehicle.design, design))

    def _read_design(self) -> tuple[Design, bool | None]:
        """Return the design and any new snow-tire flag. A cycle keeps its sidecar."""
        wheel_count, old_design = parse_optional(self.wheels, parse_integer), self.vehicle.design
        kind = self.vehicle_type.value
        wheels = get_wheel_names(
            kind, min(wheel_count or 0, vehicle_validation.MAX_WHEELS), old_design.is_reversed
        )
        armor = {f: a for f, edit in self.armor.items() if (a := parse_optional(edit, parse_armor))}
        if kind is VehicleKind.CYCLE:
            wheels += tuple(w for w in old_design.tires if w.startswith(SIDECAR_PREFIX))
            armor |= {f: a for f, a in old_design.armor.items() if f.startswith(SIDECAR_PREFIX)}
        tires, has_snow_tires = replace_tires(
            old_design.tires, wheels, self.tires.tire, self.target_wheels.value
        )
        design = replace(
            old_design,
            wheels=wheel_count,
            tires=tires,
            armor=armor,
            extinguisher=self.extinguisher.value,
            **{name: self.checkboxes[name].isChecked() for name in _DESIGN_FLAGS},
        )
        return design, has_snow_tires

    def submit_form(self) -> None:
        self._update_default_tracking()
        number_edits, (design, has_snow_tires) = self.number_edits, self._read_design()
        flags = {name: self.checkboxes[name].isChecked() for name in _VEHICLE_FLAGS}
        if has_snow_tires is not None:
            flags["snow_tires"] = has_snow_tires
        vehicle = replace(
            self.vehicle,
            name=self.name.text(),
            kind=self.vehicle_type.value,
            hc=parse_optional(number_edits["HC"], parse_integer),
            hc_fast=parse_optional(number_edits["HC above 60 mph"], parse_integer),
            hc_off_road=parse_optional(number_edits["HC off-road"], parse_integer),
            top_speed=parse_optional(number_edits["Top speed"], parse_number),
            weight=parse_optional(number_edits["Weight, lb"], parse_number),
            cost=parse_optional(number_edits["Cost"], parse_money),
            design=design,
            **flags,
        )
        payment = parse_optional(self.payment_edit, parse_money)
        if payment and is_team_data_hidden(self.session, vehicle.team_id):
            raise ValidationError(
                "Paying could reveal the team's cash, so privacy mode prevents it."
            )
        self.execute_command(
            garage.buy_vehicle, vehicle=vehicle, cost=payment or 0, override=self.override_reason
        )


def create_add_vehicle_dialog(session: CampaignSession, team_id: TeamId) -> CommandDialog:
    return VehicleDialog(session, Vehicle(team_id=team_id, name=""))


def create_edit_vehicle_dialog(session: CampaignSession, vehicle_id: VehicleId) -> CommandDialog:
    dialog = VehicleDialog(session, vehicle := session.db.get_row(Vehicle, vehicle_id))
    dialog.require_private_access(vehicle.team_id)
    return dialog


def create_edit_part_dialog(
    session: CampaignSession, vehicle_id: VehicleId, part: Part | None = None
) -> CommandDialog:
    intro = "For parts that the vehicle already has. Buy and install new ones on the Pit stop tab."
    dialog = CommandDialog(session, "Edit part" if part else "Add part", "Save", intro)
    fields, old_name = PartFields(dialog, part or Part("", "weapon")), part.name if part else ""

    def save_part(new_part: Part | None) -> None:
        dialog.execute_command(
            garage.save_part, vehicle_id=vehicle_id, part=new_part, old_name=old_name
        )

    def delete_part() -> None:
        dialog.on_submit = lambda: save_part(None)
        dialog.accept()

    if part:
        dialog.button_layout.insertWidget(0, create_button("Remove", delete_part))
    dialog.on_submit = lambda: save_part(fields.part)
    return dialog


def create_sell_vehicle_dialog(session: CampaignSession, vehicle_id: VehicleId) -> CommandDialog:
    vehicle = session.db.get_row(Vehicle, vehicle_id)
    dialog = CommandDialog(
        session, f"Sell {vehicle.name}", "Sell", "Its results stay in the team's career."
    )
    dialog.require_private_access(vehicle.team_id)
    price = dialog.add_field(
        "Price", PriceEdit(garage.compute_vehicle_resale_price(session.db, vehicle_id))
    )
    dialog.on_submit = lambda: dialog.execute_command(
        garage.sell_vehicle, vehicle_id=vehicle_id, price=price.value
    )
    return dialog


def create_remove_vehicle_dialog(session: CampaignSession, vehicle_id: VehicleId) -> CommandDialog:
    intro = "Only a vehicle that has never raced can be removed."
    dialog = CommandDialog(
        session, f"Remove {session.db.get_row(Vehicle, vehicle_id).name}", "Remove", intro
    )
    refund = dialog.add_field(
        "Refund", create_line_edit(placeholder="Amount to return to the team")
    )
    dialog.on_submit = lambda: dialog.execute_command(
        deletion.remove_vehicle,
        vehicle_id=vehicle_id,
        refund=parse_optional(refund, parse_money) or 0,
    )
    return dialog
