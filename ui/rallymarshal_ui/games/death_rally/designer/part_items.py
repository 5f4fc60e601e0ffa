"""The rows and columns of the list of installed parts."""

from typing import NamedTuple

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.model import InstalledPart, VehicleDesign
from rallymarshal.car_wars.design.pricing import Figures
from rallymarshal.car_wars.design.stats import Totals
from rallymarshal.car_wars.design.validation import format_number
from rallymarshal_ui.games.death_rally.designer.catalog_items import create_number_column
from rallymarshal_ui.models.cells import Cell, Column
from rallymarshal_ui.models.item_table import ItemColumn


class PartItem(NamedTuple):
    part: InstalledPart
    details: str
    figures: Figures


def list_part_items(catalog: Catalog, unit: VehicleDesign, totals: Totals) -> list[PartItem]:
    figures = {item.name: item.figures for item in totals.items}
    return [PartItem(part, _describe_part(catalog, part), figures[part.id]) for part in unit.parts]


def _describe_part(catalog: Catalog, part: InstalledPart) -> str:
    loads = (
        f"{load.shots} "
        + (" ".join(catalog.ammunition[id_].name for id_ in load.ammunition_ids) or "shots")
        for load in part.loads
    )
    facts = (
        part.location,
        "infrared" * part.is_infrared,
        part.points and f"{part.points} DP",
        *loads,
        *part.target_ids,
    )
    return ", ".join(str(fact) for fact in facts if fact)


def _create_name_cell(item: PartItem) -> Cell:
    cost, weight, spaces = map(format_number, item.figures)
    explanation = f"{item.part.id}\n{item.details}\n${cost}, {weight} lb, {spaces} spaces"
    return Cell(item.part.id, note=item.details, explanation=explanation.replace("\n\n", "\n"))


PART_COLUMNS: tuple[ItemColumn[PartItem], ...] = (
    ItemColumn(Column("Installed part"), _create_name_cell),
    create_number_column("Cost", 68, lambda item: float(item.figures.cost), "$"),
    create_number_column("Sp", 44, lambda item: float(item.figures.spaces)),
)
