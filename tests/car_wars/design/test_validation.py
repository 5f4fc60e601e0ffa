import pytest

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.stat_line.parser import parse_stat_line
from rallymarshal.car_wars.design.validation import validate_design
from rallymarshal.core.rule_tables import load_rules

CATALOG = load_rules(Catalog)
CAR = "luxury, x-hvy chassis, super plant, 4 HD tires"
CYCLE = "heavy cycle, super cycle plant, 2 HD tires"
SIDECAR = ". Armor: F1. Heavy sidecar"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "sub, medium plant, 4 HD tires. Armor: F59",
            "It weighs 2,305 lb, and its load is 2,300 lb.",
        ),
        (
            "compact, small plant, 4 HD tires. Armor: F49",
            "It weighs 2,404 lb, and its plant moves at most 2,400 lb.",
        ),
        (
            "sub, medium plant, 4 HD tires, gunner",
            "Its parts and crew need 8 spaces, and it has 7.",
        ),
        (
            "wagon, super plant, 4 HD tires, 14 spare tires",
            "With its cargo it needs 22 spaces, and it has 21.",
        ),
        (
            f"{CAR}, 3 RLs front w/extra magazine",
            "The front weapons take 7 spaces, and one face may have 6.",
        ),
        (f"{CAR}, 2 drivers", "It needs exactly 1 driver, and has 2."),
        (
            f"{CAR}, MG front, driver w/TC and cyberlink",
            "Driver has 2 aiming aids, and only 1 may add to a shot.",
        ),
        ("compact, large plant, 6 HD tires", "It has 6 tires, and a compact needs 4."),
        (
            "van, x-hvy chassis, super plant, 4 HD tires",
            "It has 4 tires, and a van with an extra-heavy chassis needs 6.",
        ),
        ("sub, super cycle plant, 4 HD tires", "A car can't use the super cycle plant."),
        ("heavy trike, small car plant, 3 HD tires", "A trike can't use the small plant."),
        ("sub, 100 cid, 4 HD tires", "A gas engine needs a tank."),
        (
            "sub, 100 cid, 5 gal. HD tank, 4 HD tires, LL front",
            "A laser on a gas vehicle needs a laser battery.",
        ),
        (
            "sub, 100 cid, 5 gal. HD tank, 4 HD tires, HTMs",
            "High-torque motors: only for electric plants.",
        ),
        (f"{CAR}, turbo", "Turbocharger: only for gas plants."),
        (f"{CYCLE}, MG left", "Machine gun is on the left, where a cycle has no weapons."),
        (f"{CYCLE}. Armor: F1, T1", "It has top armor, and a cycle has only front and back armor."),
        (f"{CYCLE}, hvy chassis", "A cycle has the standard chassis."),
        (f"{CYCLE}, safety seat", "Safety seat can't be fitted to a heavy cycle."),
        (f"{CYCLE}{SIDECAR}, PR tire", "A cycle's tires must match, and it has 2 types."),
        (f"{CYCLE}{SIDECAR}, driver", "A sidecar can't have a driver."),
        (
            f"light cycle, super cycle plant, 2 HD tires{SIDECAR}",
            "A light cycle can't pull a sidecar.",
        ),
        (
            f"{CYCLE}, MG front{SIDECAR}, RL front linked to MG",
            "Link joins cycle and sidecar, so it takes only dropped weapons.",
        ),
        (
            "light trike, super cycle plant, 3 HD tires, airdam",
            "Airdam can't be fitted to a trike that is not reversed.",
        ),
        (
            "compact, large plant, 4 HD tires, RL in turret",
            "Its turret is size 2, and a compact takes at most size 1.",
        ),
        (f"{CAR}, RL in one-space turret", "The turret's weapons take 2 spaces, and it holds 1."),
        (f"{CAR}, 11-pt wheelguard", "Wheelguard weighs 44 lb, and its limit is 40 lb."),
        (f"{CAR}, 2 hubs front left", "The front left wheel has 2 hubs, and takes 1."),
        (f"{CAR}, driver w/11-pt CA", "Component armor weighs 44 lb, and its limit is 40 lb."),
        ("van, super plant, 4 OR PR radials", "A tire can't be both radial and off-road."),
        ("van, super plant, 4 SB PC tires", "A tire can't be both plasticore and steelbelted."),
        (f"{CAR}, ram plate, brushcutter", "The front takes only 1 of Brushcutter and Ram plate."),
        (f"{CAR}, OR suspension, airdam", "An airdam can't be used with off-road suspension."),
        (
            "van, super plant, 4 HD tires, HD transmission",
            "An HD transmission needs a car with a heavy or extra-heavy chassis.",
        ),
        (
            "van, hvy chassis, T-Cat, 4 HD tires, HD transmission",
            "An HD transmission can't be used with the Thundercat plant.",
        ),
        (f"{CAR}, tripod ATG", "Tripod carries 3 spaces of weapons, and holds 2."),
        (f"{CAR}, MG front w/21 shots", "Machine gun has 21 shots, and holds 20."),
    ],
)
def test_each_broken_limit_is_reported(text, expected):
    assert validate_design(CATALOG, parse_stat_line(CATALOG, text).design) == [expected]
