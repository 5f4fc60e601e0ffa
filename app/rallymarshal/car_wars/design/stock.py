"""The ready-made designs that ship with the product."""

import tomllib
from functools import cache

from msgspec import Struct

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.stat_line.parser import parse_stat_line
from rallymarshal.core.rule_tables import load_rules
from rallymarshal_resources import ROOT


class StockDesign(Struct, frozen=True):
    role: str
    """`leader`, `enforcer`, `off-road`, `cycle`, `trike` or `general`."""
    description: str
    design: VehicleDesign


@cache
def list_stock_designs() -> tuple[StockDesign, ...]:
    """Return the designs from the cheapest up. Each is legal under the default catalog."""
    catalog = load_rules(Catalog)
    rows = tomllib.loads((ROOT / "stock-designs.toml").read_text(encoding="utf-8"))["designs"]
    return tuple(
        StockDesign(row["role"], row["description"], design)
        for row in rows
        if (design := parse_stat_line(catalog, row["stat_line"]).design)
    )
