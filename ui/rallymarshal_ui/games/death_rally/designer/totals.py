"""The rows of the totals table, each with the explanation of its figure."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial

from rallymarshal.car_wars.design.stats import DesignStats, Totals
from rallymarshal.car_wars.design.validation import format_number
from rallymarshal.core.explanations import Basis, Explanation
from rallymarshal.core.money import format_money
from rallymarshal.games.death_rally.commands.enemies import EnemyQuote
from rallymarshal_ui.models.cells import Cell, Column, Row

TOTALS_COLUMNS = Column("Total", 132, is_fixed_width=True), Column("Value", align_right=True)


def build_total_rows(stats: DesignStats, payment_cells: Iterable[tuple[str, Cell]]) -> list[Row]:
    """payment_cells are the titles and cells that follow the design's own figures."""
    cells = *_iter_design_cells(stats), *payment_cells
    return [Row(title, [Cell(title, "muted", explanation=c.explanation), c]) for title, c in cells]


def iter_cash_cells(cash: int, price: int) -> Iterator[tuple[str, Cell]]:
    yield "Team cash", Cell(format_money(cash), bold=True)
    hint = f"{format_money(cash)} cash − {format_money(price)} to pay"
    tone = "bad" if price > cash else "text"
    yield "After paying", Cell(format_money(cash - price), tone, True, explanation=hint)


def iter_budget_cells(quote: EnemyQuote) -> Iterator[tuple[str, Cell]]:
    yield "Encounter budget", Cell(format_money(quote.budget), bold=True)
    hint = f"{format_money(quote.budget)} budget − {format_money(quote.cost)} for this vehicle"
    if quote.other_cost is not None:
        yield "Other enemies", Cell(format_money(quote.other_cost), bold=True)
        hint += f" − {format_money(quote.other_cost)} for the others"
    tone = "bad" if quote.remaining_budget < 0 else "text"
    yield "Budget left", Cell(format_money(quote.remaining_budget), tone, True, explanation=hint)


def _iter_design_cells(stats: DesignStats) -> Iterator[tuple[str, Cell]]:
    units = {"": stats.totals} | (
        {"Sidecar ": stats.sidecar_totals} if stats.sidecar_totals else {}
    )
    explain_cost = partial(_itemize_figure, units.values(), "cost", "${}")
    yield "Cost", Cell(format_money(stats.total_cost), bold=True, explanation=explain_cost)
    for prefix, totals in units.items():
        weight_cell = _create_limit_cell(totals, "weight", totals.weight, totals.load, " lb")
        yield f"{prefix}weight".capitalize(), weight_cell
        spaces = totals.used_non_cargo_spaces if totals.cargo_spaces else totals.used_spaces
        yield (
            f"{prefix}spaces".capitalize(),
            _create_limit_cell(totals, "spaces", spaces, totals.spaces),
        )
        if totals.cargo_spaces:
            text = f"{format_number(totals.used_spaces - spaces)} of {totals.cargo_spaces}"
            hint = "Cargo spaces take only passengers, spares and cargo."
            yield "Cargo spaces", Cell(text, bold=True, explanation=hint)
    hc = Explanation("Handling class", basis=Basis.RULE, terms=stats.hc_terms)
    yield "HC", Cell(str(stats.hc), bold=True, explanation=hc)
    hint = f"HC {stats.hc}, and 1 more with a spoiler or an airdam."
    yield "HC over 60 mph", Cell(str(stats.hc_fast), bold=True, explanation=hint)
    hint = (
        f"HC {stats.hc}, without radials and active suspension, with 1 for off-road tires, "
        "and lower without off-road suspension."
    )
    yield "HC off-road", Cell(str(stats.hc_off_road).replace("-", "−"), bold=True, explanation=hint)
    ratio = f"Power {format_number(stats.power)} moves {stats.total_weight:,} lb."
    hint = f"{ratio} Acceleration is 15, 10 or 5 up to 1, 2 or 3 lb for each point of power."
    tone = "text" if stats.acceleration else "bad"
    yield "Acceleration", Cell(f"{stats.acceleration:g} mph", tone, True, explanation=hint)
    hint = f"{ratio} Top speed is in proportion to power ÷ (power + weight), in steps of 2.5."
    yield "Top speed", Cell(f"{stats.top_speed:g} mph", bold=True, explanation=hint)


def _create_limit_cell(
    totals: Totals, figure_name: str, value: Fraction | int, limit: int, unit: str = ""
) -> Cell:
    def explain_figure() -> str:
        difference = format_number(float(abs(limit - value)))
        remainder = f"{difference}{unit} {'over' if value > limit else 'left'}"
        return f"{remainder}\n{_itemize_figure([totals], figure_name, '{}' + unit)}"

    text = f"{format_number(value)} of {limit:,}{unit}"
    return Cell(text, "bad" if value > limit else "text", True, explanation=explain_figure)


def _itemize_figure(units: Iterable[Totals], figure_name: str, template: str) -> str:
    amounts = ((i.name, getattr(i.figures, figure_name)) for unit in units for i in unit.items)
    return "\n".join(
        f"{name[0].upper()}{name[1:]}: {template.format(format_number(amount))}"
        for name, amount in amounts
        if amount
    )
