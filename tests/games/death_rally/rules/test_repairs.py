from fractions import Fraction
from itertools import product

import pytest

from rallymarshal.car_wars.vehicles import Design, Part
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.analysis.repair_odds import compute_completion_probability
from rallymarshal.games.death_rally.rules.damage_parser import parse_damage
from rallymarshal.games.death_rally.rules.repairs import (
    Worker,
    compute_armor_repair_cost,
    compute_own_repair_cost,
    compute_part_repair_cost,
    compute_sale_price,
    create_tire,
    create_worker,
    get_part_jobs,
    run_repair_attempts,
)
from rallymarshal.games.death_rally.rules.tables import Rules

RULES = load_rules(Rules)
DIFFICULTIES = ("trivial", "easy", "medium", "hard", "very hard")


@pytest.mark.parametrize(
    ("tire_type", "options", "price", "dp"),
    [
        ("Standard", "", 50, 4),
        ("Heavy-duty", "", 100, 6),
        ("Puncture-resistant", "", 200, 9),
        ("Solid", "", 500, 12),
        ("Plasticore", "", 1000, 25),
        ("Puncture-resistant", "steelbelted", 300, 11),
        ("Heavy-duty", "radial", 250, 5),
        ("Heavy-duty", "off-road", 120, 6),
        ("Solid", "fireproof", 1000, 12),
        ("Solid", "snow", 1250, 12),
        ("Solid", "fireproof radial steelbelted", 3750, 14),
        ("Standard", "steelbelted radial", 188, 4),
    ],
)
def test_tire_price_and_dp_depend_on_type_and_options(tire_type, options, price, dp):
    tire = create_tire(RULES, tire_type, options.split())
    assert (tire.price, tire.dp) == (price, dp)


def test_radial_and_off_road_options_are_mutually_exclusive():
    with pytest.raises(ValidationError, match="not both"):
        create_tire(RULES, "Solid", ["off-road", "radial"])


@pytest.mark.parametrize(
    ("level", "target_rolls", "minutes"),
    [
        (None, [2, 11, None, None, None], 60),
        (0, [1, 9, 11, 12, None], 60),
        (1, [1, 7, 9, 11, 14], 60),
        (2, [1, 5, 7, 9, 11], 60),
        (3, [1, 3, 5, 7, 11], 30),
    ],
)
def test_mechanic_level_sets_target_roll_and_attempt_time(level, target_rolls, minutes):
    workers = [create_worker(RULES, 1, level, job, "tool kit", 720) for job in DIFFICULTIES]
    assert [worker.target_roll for worker in workers] == target_rolls
    assert {(worker.minutes, worker.attempts) for worker in workers} == {(minutes, 720 // minutes)}


def test_tools_modify_target_roll():
    kits = "improvised", "mini-mechanic", "tool kit", "portable shop", "garage"
    workers = [create_worker(RULES, 1, 1, "very hard", tools, None) for tools in kits]
    assert [worker.target_roll for worker in workers] == [16, 15, 14, 13, 12]
    assert [worker.is_capable for worker in workers] == [False, False, False, False, True]


@pytest.mark.parametrize(
    ("part", "repair", "install", "salvage", "jury_rig"),
    [
        (Part("x", "armor"), "medium", "medium", None, None),
        (Part("x", "tire"), None, "trivial", "trivial", None),
        (Part("x", "ammunition"), None, "trivial", "trivial", None),
        (Part("Weapon link"), "easy", "easy", "easy", "hard"),
        (Part("Targeting computer"), None, "medium", "medium", "hard"),
        (Part("Heavy laser", "weapon"), "hard", "hard", "easy", "very hard"),
        (Part("x", "rocket"), "hard", "hard", "easy", "very hard"),
        (Part("Long-distance radio"), "hard", "hard", "medium", "hard"),
        (Part("x", "power plant"), "hard", "hard", "medium", "hard"),
        (Part("MG", "weapon"), "medium", "medium", "easy", "hard"),
        (Part("Spoiler"), "medium", "medium", "easy", "hard"),
        (Part("x", "body armor"), None, None, "easy", None),
    ],
)
def test_job_difficulty_depends_on_part(part, repair, install, salvage, jury_rig):
    jobs = get_part_jobs(RULES, part)
    assert (jobs.repair, jobs.install) == (repair, install)
    assert (jobs.salvage, jobs.jury_rig) == (salvage, jury_rig)


def test_repair_costs_and_sale_prices_match_tables():
    designs = [Design(fireproof_armor=a, reflective_armor=b) for a, b in product([0, 1], repeat=2)]
    assert [compute_armor_repair_cost(RULES, design, 3) for design in designs] == [
        150,
        300,
        300,
        600,
    ]
    assert [compute_part_repair_cost(RULES, 1000, hits) for hits in range(5)] == [
        0,
        100,
        300,
        500,
        700,
    ]
    assert compute_own_repair_cost(RULES, 600, "armor").total == 400
    assert [compute_sale_price(RULES, 1000, n).total for n in (0, 300, 1100)] == [500, 350, 0]
    assert {name: (row.price, row.dp) for name, row in RULES.price_list.items()} == {
        "Body armor": (250, 3),
        "Improved Body Armor": (1500, 6),
        "Thundercat power plant": (12_000, None),
    }


def test_attempts_run_in_time_order_until_required_successes():
    dice = iter([4, 5, 6, 9, 12])
    result = run_repair_attempts(
        [Worker(1, 7, 60, 12), Worker(2, 5, 30, 32)], 2, lambda *_: next(dice)
    )
    assert (result.successes, result.rolls) == (2, {1: (5,), 2: (4, 6, 9)})


@pytest.mark.parametrize("successes", [1, 2, 3, 4])
def test_completion_probability_matches_enumeration(successes):
    workers = [
        Worker(1, 7, 60, 2),
        Worker(2, 11, 60, 1),
        Worker(3, None, 60, 9),
        Worker(4, 5, 30, 0),
    ]
    totals, success_count = [a + b for a in range(1, 7) for b in range(1, 7)], 0
    for a, b, c in product(totals, repeat=3):
        success_count += (a >= 7) + (b >= 7) + (c >= 11) >= successes
    assert compute_completion_probability(workers, successes) == Fraction(success_count, 36**3)


def test_feasible_job_has_probability_one_without_time_limit():
    assert compute_completion_probability([Worker(1, 12, 60, None)], 9) == 1
    assert compute_completion_probability([Worker(1, 13, 60, None)], 1) == 0


EXTERIOR_PARTS = ["front armor", "left armor", "front left tire", "back left 2 tire", "back tire"]
OTHER_PARTS = ["MG", "MG ammunition", "MG 2", "Laser", "Large power plant"]


@pytest.mark.parametrize(
    ("text", "damage"),
    [
        ("f12 l5 fl3", {"front armor": 12, "left armor": 5, "front left tire": 3}),
        ("bl#2 4 bt1 l-2", {"back left 2 tire": 4, "back tire": 1, "left armor": -2}),
        ("mg 2 1 las 2 mg amm 8", {"MG 2": 1, "Laser": 2, "MG ammunition": 8}),
        ("mg 2 f3", {"MG": 2, "front armor": 3}),
    ],
)
def test_damage_text_is_parsed_by_part(text, damage):
    assert parse_damage(text, EXTERIOR_PARTS, OTHER_PARTS) == list(damage.items())


@pytest.mark.parametrize(
    ("text", "damage"),
    [
        ("mg amm 8", [("Machine gun ammunition", 8)]),
        ("mg 2 f3", [("Machine gun", 2), ("front armor", 3)]),
        ("mg 2 1 mg 2 amm 4", [("Machine gun 2", 1), ("Machine gun 2 ammunition", 4)]),
        ("atg 1 ft 2", [("Anti-tank gun", 1), ("Flamethrower", 2)]),
        ("dr 1 fl 2", [("driver", 1), ("front left tire", 2)]),
    ],
)
def test_part_matches_initials_and_synonyms(text, damage):
    guns = [f"Machine gun{number}{kind}" for number in ("", " 2") for kind in ("", " ammunition")]
    parts = [*guns, "Anti-tank gun", "Flamethrower", "Dual radar", "Front laser", "driver"]
    assert parse_damage(text, EXTERIOR_PARTS, parts, {"flamethrower": ["FT"]}) == damage


def test_repeated_part_gives_separate_entries():
    entries = parse_damage("F 2, f3; front 1", EXTERIOR_PARTS, OTHER_PARTS)
    assert entries == [("front armor", 2), ("front armor", 3), ("front armor", 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "like f12"), ("f", "needs a location"), ("q3", "no part called"), ("la 2", "could be")],
)
def test_invalid_damage_text_error_states_cause(text, message):
    with pytest.raises(ValidationError, match=message):
        parse_damage(text, EXTERIOR_PARTS, OTHER_PARTS)
