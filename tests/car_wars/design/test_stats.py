import pytest
from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.model import (
    AmmunitionLoad,
    InstalledPart,
    TireSpec,
    VehicleDesign,
    remove_part,
)
from rallymarshal.car_wars.design.record_sheet import build_record_sheet
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.design.validation import validate_design
from rallymarshal.car_wars.vehicles import FACES, Armor, Location, VehicleKind, get_wheel_names
from rallymarshal.core.rule_tables import load_rules

CATALOG = load_rules(Catalog)
RIFLE = InstalledPart("RR", "recoilless-rifle", Location.FRONT, (AmmunitionLoad(10),))
COMPACT = VehicleDesign(
    body_id="compact",
    chassis_id="extra-heavy",
    suspension_id="heavy",
    plant_id="medium",
    tires=dict.fromkeys(get_wheel_names(VehicleKind.CAR), TireSpec("puncture-resistant")),
    armor=dict(zip(FACES, map(Armor, (50, 30, 30, 30, 10, 15)), strict=True)),
    parts=(InstalledPart("Driver", "driver"), RIFLE, InstalledPart("Ram plate", "ram-plate")),
)


def add_parts(design, *parts):
    return replace(design, parts=(*design.parts, *parts))


def set_tires(design, *option_ids):
    return replace(design, tires=dict.fromkeys(design.tires, TireSpec("solid", option_ids)))


def test_totals_of_a_ram_car():
    stats = compute_stats(CATALOG, COMPACT)
    assert (stats.total_cost, stats.total_weight, stats.totals.used_spaces) == (8170, 3840, 8)
    assert (stats.acceleration, stats.top_speed) == (5, 95)
    assert validate_design(CATALOG, COMPACT) == []


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        (COMPACT, (3, 3, 0)),
        (add_parts(COMPACT, InstalledPart("Spoiler", "spoiler")), (3, 4, 0)),
        (set_tires(COMPACT, "radial"), (4, 4, 0)),
        (set_tires(COMPACT, "snow"), (2, 2, -1)),
        (replace(set_tires(COMPACT, "off-road"), suspension_id="off-road"), (2, 2, 3)),
        (
            add_parts(COMPACT, InstalledPart("WG", "wheelguard", target_ids=("front left",))),
            (2, 2, -1),
        ),
    ],
)
def test_three_forms_of_hc(design, expected):
    stats = compute_stats(CATALOG, design)
    assert (stats.hc, stats.hc_fast, stats.hc_off_road) == expected


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        (replace(COMPACT, chassis_id="standard"), "It weighs 3,840 lb, and its load is 3,700 lb."),
        (
            replace(COMPACT, plant_id="small"),
            "It weighs 3,640 lb, and its plant moves at most 2,400 lb.",
        ),
        (
            add_parts(COMPACT, replace(RIFLE, id="RR 2")),
            "The front weapons take 4 spaces, and one face may have 3.",
        ),
        (remove_part(COMPACT, "Driver"), "It needs exactly 1 driver, and has 0."),
        (
            replace(COMPACT, turret_id="turret-2"),
            "Its turret is size 2, and a compact takes at most size 1.",
        ),
        (replace(COMPACT, plant_id="100-cid"), "A gas engine needs a tank."),
        (
            add_parts(COMPACT, InstalledPart("Brushcutter", "brushcutter")),
            "The front takes only 1 of Ram plate and Brushcutter.",
        ),
    ],
)
def test_violation_states_its_figures(design, expected):
    assert validate_design(CATALOG, design) == [expected]


def test_removing_a_weapon_removes_its_magazine():
    design = add_parts(COMPACT, InstalledPart("Magazine", "extra-magazine", target_ids=("RR",)))
    assert [part.id for part in remove_part(design, "RR").parts] == ["Driver", "Ram plate"]


def test_record_sheet_has_the_figures_of_the_loaded_ammunition():
    rifle = replace(RIFLE, loads=(AmmunitionLoad(10, ("heat",)),))
    sheet = build_record_sheet(CATALOG, replace(set_tires(COMPACT, "steelbelted"), parts=(rifle,)))
    plant, weapon = sheet.parts
    assert (plant.dp, weapon.dp, weapon.price, weapon.shots) == (8, 4, 1500, 10)
    assert (str(weapon.loads[0].stats.damage), weapon.loads[0].shot_price) == ("2d6+2", 52.5)
    assert (sheet.tires["front left"].dp, sheet.tires["front left"].price) == (15, 750)
