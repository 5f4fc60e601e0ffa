"""The cells of a fight card that show a car's HC, skills, weapons and armor."""

from collections import Counter

from rallymarshal.campaign.ledger.postings import get_balances
from rallymarshal.car_wars.catalog.names import find_entry_id
from rallymarshal.car_wars.vehicles import (
    FACES,
    Armor,
    Design,
    Part,
    format_armor,
    get_armor_part_name,
    get_metal_part_name,
    is_weapon,
)
from rallymarshal.core.ledger import Balances, OwnerType
from rallymarshal.games.death_rally.commands.designs import get_catalog
from rallymarshal.games.death_rally.rules import hazards, skills, vehicle_state
from rallymarshal.games.death_rally.rules.accounts import get_skill_account
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.setup import Car, RallyStageInput
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Vehicle
from rallymarshal_ui.models.cells import Cell, Column

COLUMNS = (
    Column("HC", 36, align_right=True),
    Column("Skills", 82, tooltip="The driver's skill, and the crew's best Gunner skill"),
    Column("Weapons", 130, tooltip="Those that can still fire"),
    Column("Armor", 224, tooltip="What remains of each face, with metal before plastic"),
)


def build_figure_cells(
    db: Database, stage_input: RallyStageInput, result: StageResult, car_id: int, *, is_public: bool
) -> list[Cell]:
    """Return a cell for each of COLUMNS. If is_public, the weapons and armor are empty."""
    car = stage_input.setup.cars[car_id]
    cells = [_build_hc_cell(result, car), _build_skills_cell(stage_input, car)]
    vehicle = None if is_public else db.find_last_row(Vehicle.Filter(id=car.vehicle))
    if vehicle is None:
        return [*cells, Cell(), Cell()]
    balances = get_balances(db, OwnerType.VEHICLE, (vehicle.id,))
    losses = vehicle_state.compute_losses(vehicle.id, vehicle.design, balances)
    return [
        *cells,
        _build_weapons_cell(db, vehicle, balances),
        _build_armor_cell(vehicle.design, losses),
    ]


def _build_hc_cell(result: StageResult, car: Car) -> Cell:
    """Show the HC that the hazard roll used, which includes any override."""
    if car.id not in result.modifiers:
        return Cell("–", "faint")
    hc, label = hazards.find_applied_hc(result.modifiers[car.id].terms)
    return Cell(str(hc).replace("-", "−"), explanation=f"{label}, before damage and reflexes")


def _build_skills_cell(stage_input: RallyStageInput, car: Car) -> Cell:
    points = (stage_input.balances.get(get_skill_account(c, skills.GUNNER), 0) for c in car.crew)
    driving_skill = skills.get_driving_skill(car.kind, car.is_reversed)
    levels = {
        driving_skill: hazards.get_driver_level(stage_input, car),
        skills.GUNNER: skills.get_skill_level(stage_input.rules, max(points, default=0)),
    }
    return Cell(
        " ".join(f"{name[0]}{'–' if n is None else f'{n:+}'}" for name, n in levels.items()),
        explanation=", ".join(f"{k} {skills.format_skill_level(n)}" for k, n in levels.items()),
    )


def _build_weapons_cell(db: Database, vehicle: Vehicle, balances: Balances) -> Cell:
    weapons = list(filter(is_weapon, vehicle.design.parts))
    if not weapons and vehicle.design.revision_id is None:
        return Cell("–", "faint", explanation="The garage lists no weapons for it.")
    working = vehicle_state.list_working_weapons(vehicle.id, vehicle.design, balances)
    counts = Counter(_get_short_name(db, part) for part in working)
    text = ", ".join(f"{count} " * (count > 1) + name for name, count in counts.items())
    details = (
        part.name
        + f", {part.location}" * bool(part.location)
        + ": destroyed or empty" * (part not in working)
        for part in weapons
    )
    return Cell(text or "None", "text" if working else "bad", explanation="\n".join(details))


def _get_short_name(db: Database, part: Part) -> str:
    weapons = get_catalog(db).weapons
    entry = weapons.get(part.catalog_id or find_entry_id(weapons, part.name) or "")
    return (*entry.aliases, entry.name)[0] if entry else part.name


def _build_armor_cell(design: Design, losses: Counter[str]) -> Cell:
    remaining = {
        face: Armor(
            max(armor.plastic - losses[get_armor_part_name(face)], 0),
            max(armor.metal - losses[get_metal_part_name(face)], 0),
        )
        for face in FACES
        if (armor := design.armor.get(face)) is not None
    }
    if not remaining:
        return Cell("–", "faint", explanation="The garage lists no armor for it.")
    return Cell(" ".join(face[0].upper() + format_armor(a) for face, a in remaining.items()))
