import pytest

from rallymarshal.car_wars.vehicles import Armor, Effect, Part, Tire
from rallymarshal.core.errors import OverrideRequiredError
from rallymarshal.games.death_rally.commands import new_teams
from rallymarshal.storage.rows import Team, Vehicle
from support.importing import HORNET_STAT_BLOCK, list_diagnostics, prepare_import, run_import
from support.rallies import RallyDriver


def parse_vehicles(campaign, text):
    return prepare_import(campaign, "vehicle", text).to_json()["vehicles"]


def build_armor(*points):
    return dict(zip(("front", "back", "left", "right", "top", "underbody"), points, strict=False))


CASES = {
    "Moth -- Light Trike, 3 Motorcycle Solid tires, Gear Allocation: [400 lbs. @ Top Speed 140], "
    "Top Speed 175 +20 w/Overdrive, HC 2, 1020 lbs., $4800": {
        "name": "Moth", "kind": "trike", "top_speed": 175, "weight": 1020, "wheels": 3,
    },
    "Sedan, 2 PR tires front, 2 solid tires back, spare PR tire, HC 2/3 OR. Cargo capacity: "
    "2 spaces, 150 lbs. 5,100 lbs., $12,345.50.": {
        "name": None, "wheels": 4, "hc_off_road": 3, "weight": 5100, "cost": 12345.5, "armor": None,
    },
    "Van Helsing: van, six HD tires. Armor: front 40 (ramplate), rear 30, sides 25, top 5, "
    "bottom 10. HC: 2 (1 off-road)": {
        "name": "Van Helsing", "wheels": 6, "hc_off_road": 1,
        "armor": build_armor(40, 30, 25, 25, 5, 10),
    },
    "**Brick** — luxury, solid tires. Metal armor: F5, B4, L3, R3. Plastic armor: F10, B10, L/R 8, "
    "T2, U2. HC 3 (+1 over 60 mph)": {
        "name": "Brick", "wheels": None, "hc_fast": 4, "armor": build_armor(15, 14, 11, 11, 2, 2),
    },
    "Wasp\nHvy. cycle, 2 PR tires, 20 pts. sloped armor\n"
    "Handling class 2\nWeight: 1,300\nCost: 6500": {
        "name": "Wasp", "kind": "cycle", "hc": 2, "weight": 1300, "cost": 6500, "armor": None,
    },
    "Pair: med. cycle. Armor F20 B15. HC 3, 1075 lbs., $5000 Heavy Sidecar, Armor: F9, R9, B9, "
    "700 lbs., $3500": {"weight": 1075, "cost": 5000, "armor": build_armor(20, 15)},
    "Mystery: HC 3, armor 20 front, 15 back, 10 each side": {
        "name": "Mystery", "kind": None, "cost": None, "armor": build_armor(20, 15, 10, 10),
    },
    "Skunk: med. cycle, dischargers (1 front, 1 left, 1 right), Plastic Armor: F20, B15, HC 3": {
        "armor": build_armor(20, 15),
    },
    "F40 R2: mid-size, 2 RLs front, 4 solids, HC 3, TS 100": {
        "name": "F40 R2", "wheels": 4, "top_speed": 100, "armor": None,
    },
}  # fmt: skip


@pytest.mark.parametrize("text", CASES, ids=lambda text: text[:8])
def test_stat_line_yields_only_stated_fields(campaign, text):
    (vehicle,) = parse_vehicles(campaign, text)
    assert {key: vehicle[key] for key in CASES[text]} == CASES[text]


@pytest.mark.parametrize("separator", ["\n", "\n\n", "\r\n\r\nAnd here is another one.\r\n\r\n"])
def test_concatenated_stat_lines_parse_independently(campaign, separator):
    vehicles = parse_vehicles(campaign, separator.join(CASES))
    for vehicle, expected in zip(vehicles, CASES.values(), strict=True):
        assert {key: vehicle[key] for key in expected} == expected


def test_vehicle_is_stored_with_design_and_source_text(campaign):
    text = HORNET_STAT_BLOCK.replace("F30", "F6/5").replace(", 4 PR", ",\n4 PR")
    run_import(campaign, "vehicle", text)
    (car,) = campaign.db.find_rows(Vehicle)
    assert (car.hc, car.hc_fast, car.hc_off_road, car.cost, car.stat_line) == (
        3,
        4,
        None,
        9800,
        text,
    )
    assert car.design.armor["front"] == Armor(plastic=5, metal=6)
    assert car.design.tires["back left"] == Tire(
        "Puncture-resistant radial", 8, 500, effects=(Effect.RADIAL,)
    )
    assert campaign.db.get_row(Team, car.team_id).name == "Imported vehicles"


def test_import_merges_into_quick_car_and_never_overwrites_full_car(campaign):
    campaign.execute_command(
        new_teams.add_quick_team, name="Red", cash=0, cars=[new_teams.QuickCar("Hornet", 1)]
    )
    run_import(campaign, "vehicle", f"{HORNET_STAT_BLOCK}\n{HORNET_STAT_BLOCK}")
    cars = [(car.name, car.hc, car.driver_id) for car in campaign.db.find_rows(Vehicle)]
    assert cars == [("Hornet", 3, 1), ("Hornet 2", 3, 3)]


def test_adding_car_during_rally_requires_override(campaign):
    RallyDriver(campaign)
    with pytest.raises(OverrideRequiredError):
        run_import(campaign, "vehicle", HORNET_STAT_BLOCK, team="A")


def test_ambiguous_cost_is_left_unset(campaign):
    prepared = prepare_import(
        campaign, "vehicle", "Ant: compact, HC 3, $5,000 bare or $7,000 armed"
    )
    assert prepared.to_json()["vehicles"][0]["cost"] is None
    assert list_diagnostics(prepared)[:2] == [
        "Row 1: More than one cost is given, so it is left blank.",
        "Row 1: No part matches: bare or, armed.",
    ]


@pytest.mark.parametrize(
    ("text", "weapons"),
    [
        ("two linked FTs rear", ["Flamethrower (back)", "Flamethrower (back) 2"]),
        ("MG front and back", ["Machine gun (front)", "Machine gun (back)"]),
        ("hvy. rocket left and OJ back", ["Heavy rocket (left)", "Oil jet (back)"]),
        ("universal turret w/Vulcan MG", ["Vulcan machine gun (turret)"]),
        ("MD back linked to the front RL and MG", ["Minedropper (back)"]),
        ("gunner w/laser, targeting laser, laser-reflective armor, link (MG, RL), MG ammo", None),
        ("$900. Personal equipment: hatchet, laser, LMG", None),
    ],
)
def test_only_mounted_weapons_are_parsed(campaign, text, weapons):
    assert parse_vehicles(campaign, f"Ant: sedan, HC 3, {text}")[0]["weapons"] == weapons


def test_weapon_becomes_part_without_inferred_stats(campaign):
    run_import(campaign, "vehicle", "Ant: sedan, RR front, spikedropper back, HC 3")
    assert campaign.db.find_rows(Vehicle)[0].design.parts == (
        Part("Recoilless rifle (front)", "weapon"),
        Part("Spikedropper (back)", "weapon", dropped=True),
    )


def test_parses_labelled_blocks_options_and_thousands_suffix(campaign):
    text = (
        "Ant: van, HC 2, 7200 lbs., $31.5k.\nAnt II option: add armor. 7,300 lbs., $32,000.\n\n"
        "Bee\nBody: compact, hvy. chassis\nHC: 3\nCost: $900\n\nCat\nBody: light trike\nHC: 4"
    )
    assert [(v["name"], v["kind"], v["hc"], v["cost"]) for v in parse_vehicles(campaign, text)] == [
        ("Ant", "car", 2, 31500),
        ("Bee", "car", 3, 900),
        ("Cat", "trike", 4, None),
    ]


@pytest.mark.parametrize(
    ("fields", "expected", "note_count"),
    [
        ("top speed 92,5, HC 3, 3.690 lbs., $9.800.", (92.5, 3690, 9800), 0),
        ("top speed 95, HC 3, 3 690 lbs, $12 500.", (95, 3690, 12500), 0),
        ("HC 2, top speed 95,3,690 lbs., $950 800 lbs. cargo", (95, None, 950), 0),
        ("top speed 100,4 PR tires, HC: 2 795 lbs., $900 (9 points in all)", (100, 795, 900), 0),
        ("top speed 160 km/h, HC 3, weight 2,000 kg, $9,800.", (99, 4409, 9800), 0),
        ("top speed 153 kmph, HC 3, cargo 200 kg, 1 500 kg, $9,800.", (95, 3307, 9800), 0),
        ("top speed 95 mph (150 km/h), HC 3, 1,670 kg (3,690 lbs.), $950", (95, 3690, 950), 0),
        ("HC 3, 3,690 lbs., cost $9,800 (ammo $500 extra).", (None, 3690, 9800), 0),
        ("HC 3, $9,800 or $9,900.", (None, None, None), 1),
    ],
)
def test_european_number_formats_are_parsed_or_left_unset(campaign, fields, expected, note_count):
    prepared = prepare_import(campaign, "vehicle", f"Comet: compact, {fields}")
    (car,) = prepared.to_json()["vehicles"]
    assert (car["top_speed"], car["weight"], car["cost"]) == expected
    assert sum("left blank" in note for note in list_diagnostics(prepared)) == note_count


def test_metric_conversions_are_noted(campaign):
    text = "Comet: compact, top speed 160 km/h, HC 3, 2,000 kilograms, $9,800."
    assert list_diagnostics(prepare_import(campaign, "vehicle", text)) == [
        "Row 1: 2,000 kg is converted to 4,409 lbs.",
        "Row 1: 160 km/h is converted to 99 mph.",
    ]


def test_explicit_tire_dp_and_labelled_name_are_preserved(campaign):
    (car,) = parse_vehicles(campaign, "Name: Mule\nBody: Van\n4 solid tires (14 DP), HC 2, $18,500")
    assert (car["name"], car["tires"]["front left"]["dp"]) == ("Mule", 14)


def test_vehicles_of_one_name_skip_numbers_in_use(campaign):
    blocks = [HORNET_STAT_BLOCK.replace("Hornet", "Hornet 3", 1), *[HORNET_STAT_BLOCK] * 3]
    run_import(campaign, "vehicle", "\n".join(blocks))
    names = [car.name for car in campaign.db.find_rows(Vehicle)]
    assert names == ["Hornet 3", "Hornet", "Hornet 2", "Hornet 4"]
