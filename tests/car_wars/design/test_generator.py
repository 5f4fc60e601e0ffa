import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.generation_request import GenerationRequest, Role
from rallymarshal.car_wars.design.generator import generate_design
from rallymarshal.car_wars.design.stat_line.parser import list_differences, parse_stat_line
from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.design.stock import list_stock_designs
from rallymarshal.car_wars.design.validation import validate_design
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.dice import create_rng
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_tables import load_rules

CATALOG = load_rules(Catalog)
MAX_BUDGETS = {VehicleKind.CAR: 90_000, VehicleKind.CYCLE: 25_000, VehicleKind.TRIKE: 45_000}


def generate_vehicle(budget, seed="1", **fields):
    return generate_design(CATALOG, GenerationRequest(budget, **fields), create_rng(seed))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(VehicleKind), st.sampled_from(Role), st.booleans(), st.data())
def test_generated_vehicle_is_legal_within_budget_and_reads_back(kind, role, allows_dropped, data):
    budget, seed = data.draw(st.integers(4500, MAX_BUDGETS[kind])), data.draw(st.integers())
    design = generate_vehicle(
        budget, seed, kind=kind, role=role, allows_dropped_weapons=allows_dropped
    )
    weapons = [
        CATALOG.weapons[p.catalog_id] for p in design.parts if p.catalog_id in CATALOG.weapons
    ]
    assert validate_design(CATALOG, design) == []
    assert 0.9 * budget <= compute_stats(CATALOG, design).total_cost <= budget
    assert all(armor.points for armor in design.armor.values())
    assert any(weapon.damage for weapon in weapons)
    assert allows_dropped or all(weapon.family != "dropped" for weapon in weapons)
    assert parse_stat_line(CATALOG, format_stat_line(CATALOG, design)).design == design


def test_required_parts_crew_and_passengers_are_installed():
    parts = ("van", "RL", "RL", "solid tires", "Ram plate")
    design = generate_vehicle(
        25_000, required_parts=parts, crew_count=2, fills_with_passengers=True
    )
    ids = {part.id for part in design.parts}
    assert {"Rocket launcher 2", "Ram plate", "Gunner", "Passenger 2"} <= ids
    assert (design.body_id, design.tires["front left"].type_id) == ("van", "solid")


def test_seed_decides_the_vehicle():
    assert generate_vehicle(20_000) == generate_vehicle(20_000) != generate_vehicle(20_000, "2")


@pytest.mark.parametrize(
    ("budget", "parts", "message"),
    [
        (900, (), r"No legal car was found for \$900. The budget is too low."),
        (5000, ("laser",), "with laser was found .* The budget is too low."),
        (900_000, (), "It can't use 90% of the budget."),
        (9000, ("phaser",), "The catalog has no part “phaser”."),
    ],
)
def test_impossible_request_names_the_cause(budget, parts, message):
    with pytest.raises(ValidationError, match=message):
        generate_vehicle(budget, required_parts=parts)


def test_stock_designs_are_legal_and_read_back():
    assert len(list_stock_designs()) == 20
    for stock in list_stock_designs():
        line = parse_stat_line(CATALOG, format_stat_line(CATALOG, stock.design))
        assert (line.design, list_differences(CATALOG, line)) == (stock.design, [])
        assert validate_design(CATALOG, stock.design) == []
