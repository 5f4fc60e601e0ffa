import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design import editing
from rallymarshal.car_wars.design.canonical import canonicalize_design
from rallymarshal.car_wars.design.stat_line.figures import StatedFigures
from rallymarshal.car_wars.design.stat_line.parser import list_differences, parse_stat_line
from rallymarshal.car_wars.design.stat_line.splitter import split_stat_lines
from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.vehicles import Armor, Location
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_tables import load_rules

CATALOG = load_rules(Catalog)
RAM_CAR = (
    "Ox: compact, x-hvy. chassis, hvy. suspension, medium power plant, 4 PR tires, driver, "
    "RR front, ram plate. Armor: F50, R30, L30, B30, T10, U15. Accel. 5, top speed 95, HC 3; "
    "3,840 lbs., $8,170."
)


def test_line_computes_to_its_figures_and_is_written_back():
    line = parse_stat_line(CATALOG, RAM_CAR)
    assert line.stated == StatedFigures(8170, 3840, 5, 95, 3)
    assert (list_differences(CATALOG, line), line.unmatched, line.notes) == ([], (), ())
    assert format_stat_line(CATALOG, line.design) == RAM_CAR


@pytest.mark.parametrize(
    "text",
    [
        RAM_CAR.upper(),
        RAM_CAR.replace(", ", ",\n"),
        RAM_CAR + " A second RR front costs $1,850.",
        RAM_CAR + "\n\nLaser option: laser in turret, HC 2, 4,000 lbs., $17,000.",
        "Ox -- Compact, Extra-Heavy chassis, Heavy suspension, Medium power plant, "
        "4 Puncture-Resistant tires, Driver, Recoilless Rifle Front, Plastic Armor: F50 "
        "(Ramplate), L30, R30, B30, T10, U15, Cargo: [2 spaces, 80 lbs.], 3840 lbs., $8170",
        "Ox\nBody: compact\nChassis: ext hvy\nSuspension: heavy\nPower plant: medium\nTires: 4 PR\n"
        "Weapons: front RR\nArmor (F/L/R/B/T/U): 50/30/30/30/10/15\nAccessories: ramplate\n"
        "Cost: $8,170",
    ],
    ids=["upper case", "wrapped", "remark", "option", "long names", "labelled"],
)
def test_style_and_prose_do_not_change_the_design(text):
    line, expected = parse_stat_line(CATALOG, text), parse_stat_line(CATALOG, RAM_CAR).design
    assert format_stat_line(CATALOG, line.design)[2:] == format_stat_line(CATALOG, expected)[2:]
    assert (line.stated.cost, line.unmatched) == (8170, ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 MGs linked front", "2 linked MGs front"),
        ("3x L/G HR front", "3 HRs front each w/L/G ammo"),
        ("MG front and back", "MG front, MG back"),
        ("2 linked MDs (L and R)", "MD left, MD right, link (MD left, MD right)"),
        ("RL on each side", "RL left, RL right"),
        ("2 linked MGs on each side", "2 linked MGs left, 2 linked MGs right"),
        ("AT front, MG at the back, accelerates at 5", "ATG front, MG back"),
        ("gunner, gunner has BA", "gunner w/BA"),
        ("MD w/bumper trigger left", "MD left, bumper trigger left"),
        ("oil jet back left", "OJ back"),
        ("L in turret w/10 pt CA", "laser in turret w/10-pt. CA"),
        ("turreted infrared laser", "IR laser in turret"),
        (
            "MG in a universal pop-up turret",
            "universal one-space pop-up turret, driver, MG in turret",
        ),
        ("RL front w/9 shots incend.", "RL front w/9 shots incendiary"),
        ("MG front w/extra magazine, HD ammo", "MG front w/extra magazine and HD ammo"),
        ("SS back linked to OJ back", "OJ back, SS back, link (OJ, SS)"),
        ("4 10-pt. WGs", "2 10-pt. wheelguards back, 2 10-pt. wheelguards front"),
        ("2 bumper-triggered HRs front", "2 HRs front, bumper trigger front"),
        ("FCDs (1 left, 1 right)", "flame cloud discharger left, flame cloud discharger right"),
        ("gunner w/HR computer", "gunner w/hi-res computer"),
        ("10 pts CA around the plant", "10-pt. CA (power plant)"),
        ("2 MGs front, 1 back", "2 MGs front, MG back"),
        ("MG front, another back", "MG front, MG back"),
        ("twin MGs front", "2 MGs front"),
        ("2 MGs front, no spoiler, without a link, room for 2 passengers", "2 MGs front"),
        ("driver, driver's targeting computer", "driver w/targeting computer"),
        ("driver, fire extinguisher for the driver", "fire extinguisher"),
        ("MG front, 30 pts. of plastic armor (F20, B10)", "MG front"),
        ("MD back w/radio and contact detonated mines", "MD back w/radio-detonated ammo"),
        ("tripod MG", "MG in cargo w/tripod"),
    ],
)
def test_phrase_resolves_to_parts(text, expected):
    line = parse_stat_line(CATALOG, f"Sedan, large plant, 4 HD tires, {text}")
    written = format_stat_line(CATALOG, line.design).split("4 HD tires, ")[1].split(". Armor")[0]
    assert (written.removeprefix("driver, "), line.unmatched) == (expected, ())


def test_unknown_words_are_named_and_add_no_part():
    line = parse_stat_line(CATALOG, "Van, radar jammer, X-ray laser front, RL back w/HESH")
    assert line.unmatched == ("radar jammer", "X-ray laser", "HESH")
    assert [part.id for part in line.design.parts] == ["Driver", "Rocket launcher"]


@pytest.mark.parametrize("body", ["Rev. x-hvy. trike", "extra heavy reversed trike"])
def test_reversed_trike_has_two_front_wheels(body):
    design = parse_stat_line(CATALOG, f"Ox: {body}, 3 HD tires").design
    assert (design.body_id, *design.tires) == (
        "extra-heavy-trike",
        "front left",
        "front right",
        "back",
    )


def test_line_without_a_body_has_no_design():
    line = parse_stat_line(CATALOG, "Ox: HC 3, armor F6/5, LR25")
    assert (line.design, line.name, line.stated.hc) == (None, "Ox", 3)
    assert line.draft.armor == {"front": Armor(5, 6), "left": Armor(25), "right": Armor(25)}


def test_custom_part_resolves_by_its_alias():
    coil_gun = {"name": "Coil gun", "aliases": ["CG"], "dp": 2, "cost": 900}
    line = parse_stat_line(load_rules(Catalog, {"weapons.coil": coil_gun}), "Van, 2 CGs back")
    assert line.weapons == (("coil", Location.BACK), ("coil", Location.BACK))


@pytest.mark.parametrize(
    ("text", "cost", "weight"),
    [
        ("driver w/BA. Armor: F10. 2,130 lbs., $1,480.", 1480, 2130),
        ("driver w/BA. Armor: F10. 2,140 lbs., $1,480.", 1480, 2140),
        ("spoiler. FP armor: F10. 2,190 lbs., $2,010.", 2010, 2190),
        ("spoiler. FP armor: F10. 2,190 lbs., $1,685.", 1685, 2190),
    ],
)
def test_stated_totals_select_the_reading(text, cost, weight):
    line = parse_stat_line(CATALOG, f"Compact, small plant, 4 standard tires, {text}")
    totals = compute_stats(CATALOG, line.design).totals
    assert (totals.cost, totals.weight) == (cost, weight)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from(["luxury", "heavy-cycle", "heavy-trike"]),
    st.lists(
        st.tuples(st.sampled_from(list(CATALOG.weapons)), st.sampled_from(list(Location)[:7])),
        min_size=2,
        max_size=4,
    ),
    st.lists(st.sampled_from(list(CATALOG.accessories)), max_size=5, unique=True),
)
def test_edited_design_keeps_its_totals_through_its_line(body_id, weapons, accessory_ids):
    design = editing.create_design(CATALOG, body_id)
    for catalog_id, location in (*weapons, *((id_, None) for id_ in accessory_ids)):
        design = editing.add_part(CATALOG, design, catalog_id, location)
    text = format_stat_line(CATALOG, canonicalize_design(CATALOG, design))
    line = parse_stat_line(CATALOG, text)
    assert (list_differences(CATALOG, line), line.unmatched) == ([], ()), text


WORDS = st.sampled_from(
    [
        *RAM_CAR.split(),
        *[
            "w/",
            "linked",
            "to",
            "(",
            ")",
            "turret",
            "each",
            "0",
            "99",
            "CA",
            "sidecar",
            "heavy",
            "cycle",
            "#2",
            "x2",
            "shots",
        ],
        "\n",
    ]
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.text()
    | st.lists(WORDS | st.sampled_from(list(CATALOG.accessories)), max_size=40).map(" ".join)
)
def test_any_text_gives_a_result_or_a_message(text):
    try:
        for _, line_text in split_stat_lines(CATALOG, f"Van, {text}").stat_lines:
            design = parse_stat_line(CATALOG, line_text).design
            assert design is None or "lbs." in format_stat_line(CATALOG, design)
    except ValidationError as error:
        message = str(error)
    else:
        return
    assert "stat line" in message
