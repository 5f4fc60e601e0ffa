"""The dialog that records vehicle damage from typed text or the diagram's buttons."""

from collections.abc import Collection

from rallymarshal.campaign.ledger import postings
from rallymarshal.car_wars.damage.resolver import DamageType
from rallymarshal.car_wars.vehicles import get_armor_part_name, get_metal_part_name
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EntrantId, VehicleId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.core.text import join_names
from rallymarshal.games.death_rally.commands import crew_damage, garage, hits
from rallymarshal.games.death_rally.rules.damage_parser import abbreviate_part_name
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Entrant, Team, Vehicle
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.paddock.diagram import DamageDiagram
from rallymarshal_ui.pages.teams.forms import CommandDialog, is_team_data_hidden
from rallymarshal_ui.widgets.factories import ValueComboBox, create_label, create_line_edit

_DAMAGE_TYPES = (
    ("Weapon hit", DamageType.WEAPON),
    ("Burst weapon hit", DamageType.BURST),
    ("Laser hit", DamageType.LASER),
    ("Collision", DamageType.COLLISION),
    ("Points lost", None),
)


def _format_intro(components: Collection[garage.ComponentState]) -> str:
    armor, tires = (
        ", ".join(
            abbreviate_part_name(component.name)
            for component in components
            if component.component_type is component_type
        )
        for component_type in (garage.ComponentType.ARMOR, garage.ComponentType.TIRE)
    )
    metal_hint = " Metal loses 1 for each 6 rolled (5 or 6 for a burst weapon): enter the dice."
    return (
        f"Armor: {armor}. Tires: {tires}. For a part, the driver or the gunner, type the start of "
        "the name; for shots fired, “mg ammunition 3”. You can also click the diagram."
        + metal_hint
        * any(component.is_metal for component in components)
    )


def _format_report(report: hits.HitReport) -> str:
    losses = [f"{name} {points}" for name, points in report.losses.items()]
    unplaced = [f"{points} through the {face} armor" for face, points in report.unplaced.items()]
    return join_names([*losses, *unplaced]) or "no damage"


def _is_behind_metal(db: Database, vehicle_id: VehicleId, name: str) -> bool:
    """Return whether metal would stop a click's damage if it were a hit on the component."""
    components = garage.get_components(db, vehicle_id)
    metal = components.get(get_metal_part_name(components[name].location))
    return name == get_armor_part_name(components[name].location) and bool(
        metal and metal.remaining
    )


def record_click(session: CampaignSession, vehicle_id: VehicleId, name: str, points: int) -> None:
    """Record the damage of a click on the diagram's button for the component `name`."""
    is_tire = (
        garage.get_component(session.db, vehicle_id, name).component_type
        is garage.ComponentType.TIRE
    )
    is_exact = is_tire or _is_behind_metal(session.db, vehicle_id, name)
    _record_hits(session, vehicle_id, [(name, points)], None if is_exact else DamageType.WEAPON)


def _record_hits(
    session: CampaignSession,
    vehicle_id: VehicleId,
    entries: hits.Entries,
    damage_type: DamageType | None,
    dice_faces: hits.DiceFaces = (),
) -> None:
    report = session.campaign.execute_command(
        hits.apply_hits,
        vehicle_id=vehicle_id,
        entries=entries,
        damage_type=damage_type,
        dice_faces=dice_faces,
    )
    vehicle = session.db.get_row(Vehicle, vehicle_id)
    messages = [
        f"{points} gets through the {face} armor: place it from the Pending list."
        for face, points in report.unplaced.items()
    ]
    if report.losses.keys() - dict(entries).keys():
        messages.insert(
            0, f"{vehicle.name} takes: {_format_report(hits.HitReport(report.losses, {}))}."
        )
    accounts = postings.get_balances(session.db, OwnerType.VEHICLE, (vehicle_id,))
    if garage.is_immobilized(vehicle, accounts):
        messages.append(f"{vehicle.name} has lost too many wheels to be driven.")
    if messages and not is_team_data_hidden(session, vehicle.team_id):
        session.show_message(" ".join(messages), "warn")


def create_entrant_damage_dialog(session: CampaignSession, entrant_id: EntrantId) -> CommandDialog:
    return DamageDialog(session, session.db.get_row(Entrant, entrant_id).vehicle_id or VehicleId(0))


def create_placement_dialog(session: CampaignSession, account: Account) -> CommandDialog:
    """Return the dialog that places the unplaced damage in `account`."""
    db, vehicle = session.db, session.db.get_row(Vehicle, account.id)
    summary = hits.describe_unplaced_damage(vehicle, account, postings.get_balance(db, account))
    names = [part.name for part in vehicle.design.parts if part.dp != 0]
    names += [occupant.name for occupant in crew_damage.get_occupants(db, vehicle).values()]
    intro = f"{summary}. Type what it hits. Damage that you don't place hits nothing."
    intro += f"\nInside: {join_names(names)}." * bool(names)
    dialog = CommandDialog(session, "Place damage", "Apply", intro)
    dialog.require_private_access(vehicle.team_id)
    edit = dialog.add_field("Damage", create_line_edit(placeholder="mg 2 driver 1"))
    dialog.on_submit = lambda: dialog.execute_command(
        hits.place_damage,
        account=account,
        entries=hits.parse_hits(db, vehicle.id, edit.text()) if edit.text().strip() else (),
    )
    return dialog


class DamageDialog(CommandDialog):
    def __init__(self, session: CampaignSession, vehicle_id: VehicleId) -> None:
        self.vehicle = session.db.get_row(Vehicle, vehicle_id)
        components = garage.get_components(session.db, vehicle_id).values()
        intro = _format_intro(components)
        super().__init__(session, f"Damage to {self.vehicle.name}", "Apply", intro)
        self.damage_edit = self.add_field("Damage", create_line_edit(placeholder="f12 l5 fl3"))
        self.damage_type = self.add_field(
            "Type", ValueComboBox[DamageType | None](_DAMAGE_TYPES, DamageType.WEAPON)
        )
        self.dice_edit = create_line_edit(placeholder="6 5 1, with a comma between hits")
        if any(component.is_metal for component in components):
            self.add_field("Dice", self.dice_edit)
        self.dice_edit.textChanged.connect(self._update_preview)
        self.preview_label, self.diagram = create_label(role="muted", wrap=True), DamageDiagram()
        self.body.addWidget(self.preview_label)
        self.body.addWidget(self.diagram, 1)
        self.damage_edit.textChanged.connect(self._update_preview)
        self.damage_type.currentIndexChanged.connect(self._update_preview)
        self.diagram.damage_requested.connect(self._add_damage)
        session.view_changed.connect(self._update_preview)
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))
        self._update_preview()

    def submit_form(self) -> None:
        entries = hits.parse_hits(self.db, self.vehicle.id, self.damage_edit.text())
        dice_faces = hits.parse_dice_faces(self.dice_edit.text())
        try:
            _record_hits(self.session, self.vehicle.id, entries, self.damage_type.value, dice_faces)
        except hits.DiceRequiredError:
            self.dice_edit.setFocus()
            raise

    def _parse_entries(self) -> list[tuple[str, int]]:
        try:
            return hits.parse_hits(self.db, self.vehicle.id, self.damage_edit.text())
        except ValidationError:
            return []  # The input may be incomplete. submit_form reports the error.

    def _update_preview(self) -> None:
        entries, vehicle = self._parse_entries(), self.vehicle
        if is_team_data_hidden(self.session, vehicle.team_id):
            self.preview_label.setText(join_names(f"{name} {points}" for name, points in entries))
            self.diagram.show_placeholder(PRIVACY_MODE_MESSAGE)
            return
        try:
            faces = hits.parse_dice_faces(self.dice_edit.text())
            report = hits.resolve_hits(self.db, vehicle.id, entries, self.damage_type.value, faces)
            self.preview_label.setText(_format_report(report) if entries else "")
        except ValidationError as error:
            report = hits.HitReport({}, {})
            self.preview_label.setText(str(error))
        components = list(garage.get_components(self.db, vehicle.id).values())
        colour = self.db.get_row(Team, vehicle.team_id).colour
        self.diagram.show_vehicle(vehicle, colour, components, report.losses)

    def _add_damage(self, name: str, points: int) -> None:
        entries = self._parse_entries()
        if _is_behind_metal(self.db, self.vehicle.id, name):
            self.damage_type.setCurrentIndex(len(_DAMAGE_TYPES) - 1)
        index = next((i for i, entry in enumerate(entries) if entry[0] == name), len(entries))
        entries[index : index + 1] = [
            (name, points + sum(n for _, n in entries[index : index + 1]))
        ]
        exterior_names, _ = garage.list_damage_targets(self.db, self.vehicle.id)
        self.damage_edit.setText(
            "  ".join(
                f"{abbreviate_part_name(part) if part in exterior_names else part} {amount}"
                for part, amount in entries
                if amount
            )
        )
