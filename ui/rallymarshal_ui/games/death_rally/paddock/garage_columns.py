"""Item types and column definitions for the tables of the Garage tab."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.money import format_money
from rallymarshal.core.text import capitalize_first, join_names
from rallymarshal.games.death_rally.commands.garage import (
    ComponentState,
    ComponentType,
    DamagedHandling,
)
from rallymarshal.storage.rows import Vehicle
from rallymarshal_ui.games.death_rally.paddock.component_button import get_damage_tone
from rallymarshal_ui.models.cells import Cell, Column
from rallymarshal_ui.models.item_table import ItemColumn
from rallymarshal_ui.pages.teams.forms import format_optional_number


class VehicleItem(Struct, frozen=True):
    vehicle: Vehicle
    crew_names: Sequence[str]
    handling: DamagedHandling


class EquipmentItem(Struct, frozen=True):
    component: ComponentState
    explain_loss: Callable[[], Explanation]


def create_component_cell(component: ComponentState) -> Cell:
    """Return a cell with the remaining points of component, or its loss if it has no capacity."""
    if component.capacity is None:
        return Cell(f"{component.loss} lost", "warn") if component.loss else Cell("–", "faint")
    tone = get_damage_tone(component.remaining, component.capacity)
    note = "jury-rigged" * component.is_jury_rigged
    return Cell(f"{component.remaining}/{component.capacity}", tone, True, note)


def _create_stat_column[N: float](
    title: str,
    width: int,
    get_value: Callable[[Vehicle], N | None],
    format_value: Callable[[N], str] = format_optional_number,
) -> ItemColumn[VehicleItem]:
    def create_cell(item: VehicleItem) -> Cell:
        value = get_value(item.vehicle)
        return Cell("–", "faint") if value is None else Cell(format_value(value).replace("-", "−"))

    header = Column(title, width, align_right=True)
    return ItemColumn(header, create_cell, lambda item: get_value(item.vehicle))


def explain_hc(item: VehicleItem, hc: int | None, *, is_fast: bool = False) -> Explanation | None:
    """Return the undamaged value hc with its penalties, or None if hc is unknown."""
    if hc is None:
        return None
    terms = [Term(hc, "undamaged"), *item.handling.terms]
    if is_fast and item.handling.has_lost_fast_hc:
        terms.append(Term((item.vehicle.hc or 0) - hc, "lost spoiler or airdam"))
    return Explanation("Handling class", terms=tuple(terms))


def _create_hc_column(
    title: str, width: int, get_hc: Callable[[Vehicle], int | None], *, is_fast: bool = False
) -> ItemColumn[VehicleItem]:
    def get_total(item: VehicleItem) -> int | None:
        explanation = explain_hc(item, get_hc(item.vehicle), is_fast=is_fast)
        return explanation.total if explanation else None

    def create_cell(item: VehicleItem) -> Cell:
        if (explanation := explain_hc(item, get_hc(item.vehicle), is_fast=is_fast)) is None:
            return Cell("–", "faint")
        text = str(explanation.total).replace("-", "−")
        is_lowered = len(explanation.terms) > 1
        return Cell(text, "warn", True, explanation=explanation) if is_lowered else Cell(text)

    return ItemColumn(Column(title, width, align_right=True), create_cell, get_total)


def _create_name_cell(item: VehicleItem) -> Cell:
    vehicle = item.vehicle
    return Cell(vehicle.name, bold=True, note=vehicle.kind + ", snow tires" * vehicle.snow_tires)


def _create_type_cell(item: EquipmentItem) -> Cell:
    part, is_tire = item.component.part, item.component.component_type is ComponentType.TIRE
    return Cell(part.name if is_tire else part.category, "muted", note="dropped" * part.dropped)


def _create_price_cell(item: EquipmentItem) -> Cell:
    price = item.component.part.price
    return Cell("" if price is None else format_money(price))


def _create_remaining_cell(item: EquipmentItem) -> Cell:
    return replace(create_component_cell(item.component), explanation=item.explain_loss)


VEHICLE_COLUMNS: list[ItemColumn[VehicleItem]] = [
    ItemColumn(Column("Vehicle"), _create_name_cell),
    _create_hc_column("HC", 38, lambda vehicle: vehicle.hc),
    _create_hc_column("HC >60", 60, lambda vehicle: vehicle.hc_fast, is_fast=True),
    _create_hc_column("Off-road", 66, lambda vehicle: vehicle.hc_off_road),
    _create_stat_column("Top", 50, lambda vehicle: vehicle.top_speed),
    _create_stat_column("Weight", 60, lambda vehicle: vehicle.weight, "{:,.0f}".format),
    _create_stat_column("Cost", 76, lambda vehicle: vehicle.cost, format_money),
    ItemColumn(Column("Crew"), lambda item: Cell(join_names(item.crew_names) or "Nobody", "muted")),
]
EQUIPMENT_COLUMNS: list[ItemColumn[EquipmentItem]] = [
    ItemColumn(Column("Item"), lambda item: Cell(capitalize_first(item.component.name))),
    ItemColumn(Column("Type"), _create_type_cell),
    ItemColumn(
        Column("Price", 76, True), _create_price_cell, lambda item: item.component.part.price
    ),
    ItemColumn(
        Column("Remaining", 130, True),
        _create_remaining_cell,
        lambda item: item.component.remaining,
    ),
]
